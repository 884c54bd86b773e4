"""What takes part in a step without being known. A failure then need not be the author's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import Reference, index_name, letters_of
from derive.binding.usage import names_in
from derive.documents import forms, prose
from derive.documents.ledger import THEOREMS, Ledger, Sort
from derive.documents.premises import fixed_entries
from derive.documents.roles import Plan
from derive.documents.statements import Statement
from derive.expressions.randomness import MEANS
from derive.printing import latex
from derive.tex import syntax as s
from derive.tex.source import fault_of
from numeric.documents.trials import Trial, relevant


class Unknown(NamedTuple):
    code: str
    cause: str
    missing: tuple[str, ...] = ()  # the LaTeX of the names whose definition would help
    is_role: bool = False  # it is only what a letter stands for


def of_error(error: Exception) -> Unknown:
    if fault := fault_of(error):
        return Unknown(fault.code, fault.cause, fault.missing)
    return Unknown(getattr(error, "code", "unread"), str(error))


def unusable(why: Unknown) -> Unknown:
    return Unknown("unusable-premise", f"what it may rest on could not be used: {why.cause}")


def _letters(item: e.Node) -> set[e.Expression]:
    counts = {e.Count(size) for part in item.walk() if isinstance(part, e.Count) for size in part.size.free_symbols}
    laws = {part.measure for part in item.walk() if isinstance(part, e.Probability) and "_" in part.measure}
    return {*item.symbols, *map(e.Symbol, {*laws, *(function.name for function in e.function_symbols(item))}), *counts}


def _sizes(*items: e.Node) -> set[e.Expression]:
    return {e.Count(size) for size in e.size_symbols(*items)}


def _may_lose_letters(side: e.Node) -> bool:
    return any(isinstance(part, e.Derivative | e.Expectation | e.Covariance | e.Binder) for part in side.walk())


def is_for_one_letter(fact: e.Statement) -> bool:
    """Whether it is an equation in one number, such as 2u − 4 = 0, which only its roots satisfy."""
    letters = _letters(fact)
    is_equation = isinstance(fact, e.Relation) and fact.operator == "=" and not letters & set(fact.args)
    return is_equation and len(letters) == 1 and not any(each.shape for each in letters)


def _equations(found: Trial) -> list[e.Statement]:
    """The hypotheses that tie letters together."""
    assert found.reading
    stated = [fact for fact in relevant(found.reading) if fact in found.reading.sources or isinstance(fact, e.Relation)]
    ties = [fact for fact in stated if not isinstance(fact, e.Random | e.HasProperty)]
    return [fact for fact in ties if len(_letters(fact)) > 1 or is_for_one_letter(fact)]


def one_sided(found: Trial) -> tuple[list[e.Expression], list[e.Expression]]:
    """The letters that only the left side has, and those that only the right has, apart from those of the premises."""
    assert found.reading
    link, equations = found.reading.links[-1], _equations(found)
    left, right = (link.left, link.right) if isinstance(link, e.Relation | e.UpTo) else (link.args[0], link)
    tied = set[e.Expression]().union(*map(_letters, equations), _sizes(*equations))
    gone = (
        set()
        if _may_lose_letters(left) or isinstance(link, e.UpTo)
        else _letters(left) - _letters(right) - _sizes(right)
    )
    is_backwards = _may_lose_letters(right) and not (gone or _may_lose_letters(left))
    come = set() if is_backwards else _letters(right) - _letters(left) - _sizes(left)
    return sorted(gone - tied, key=str), sorted(come - tied, key=str)


def has_same_letters(found: Trial) -> bool:
    """Whether no letter comes or goes, once definitions are written out, so that it is plain algebra."""
    assert found.reading
    left, right = found.reading.links[-1].args[0], found.reading.links[-1].args[-1]
    counts = [names_in(member) & set(customs.COUNTS) for member in found.link.members]
    is_counted = not counts[1] - counts[0] or any(fact.sort is Sort.DEFINITION for fact in found.used)
    return is_counted and bool(_letters(right)) and _letters(left) | _sizes(left) == _letters(right) | _sizes(right)


def could_cancel(found: Trial, unknowns: Sequence[Unknown], ledger: Ledger, may_come: bool) -> bool:
    """Whether the only unknown is that letters go which were just declared as arbitrary, as X does in tr(H) = p."""
    gone, come = one_sided(found)
    declared = set[str]().union(*(fact.names for fact in ledger.having(Sort.DECLARATION) if ledger.is_near(fact)))
    names = {letter.name if isinstance(letter, e.Symbol) else str(letter) for letter in (*gone, *come)}
    is_only = all(unknown.code == "one-sided" for unknown in unknowns)
    is_new = any(isinstance(each, e.Symbol) for each in come)
    return is_only and names <= declared | ledger.parameters() and (may_come or not is_new)


def idle_derivative(found: Trial, ledger: Ledger) -> Unknown | None:
    """A derivative that is zero only because the letters in it are not known to depend on its variable."""
    links = found.reading.links if found.reading else ()
    derivatives = [part for link in links for part in link.walk() if isinstance(part, e.Derivative)]
    derivatives = [part for part in derivatives if not isinstance(part.body, e.Derivative)]
    idle = [part for part in derivatives if part.body.symbols and not part.body.symbols & part.variable.symbols]
    declared = set[str]().union(*(fact.subjects for fact in ledger.having(Sort.DECLARATION)))
    for part in idle if len(idle) == len(derivatives) else ():
        if not {symbol.name for symbol in part.body.symbols} <= declared:
            return Unknown("unknown-dependence", f"it is not known how {part.body} depends on {part.variable}")
    return None


def _eliminated(found: Trial, ledger: Ledger) -> Iterator[Unknown]:
    """The other variables of a solved equation, which further equations may have removed."""
    assert found.reading
    kept = frozenset[e.Symbol]().union(*(link.symbols for link in found.reading.links))
    for symbol in frozenset[e.Symbol]().union(*(fact.symbols for fact in _equations(found))) - kept:
        if symbol.name.partition("_")[0] in (*customs.WEIGHTS, *ledger.parameters()):
            yield Unknown("eliminated", f"it is not known how {symbol} was eliminated", is_role=True)


def _may_be_matrix(letter: e.Expression) -> bool:
    return bool(letter.shape) or getattr(letter, "name", "") in (*customs.MATRICES, *customs.OTHER_MATRICES)


def _in_words(found: Trial, statement: Statement, is_restated: bool, ledger: Ledger) -> Iterator[Unknown]:
    assert found.reading
    nodes = [part for link in found.reading.links for part in link.walk()]
    free = {part.name.removesuffix("_i") for part in nodes if isinstance(part, e.Symbol | e.FunctionSymbol)}
    free |= names_in(found.link) & {customs.KRONECKER}  # the text may give it another meaning
    equations = [fact for fact in found.used if fact.sort is Sort.EQUATION]
    remarks = [fact for fact in ledger.about(free, Sort.REMARK) if ledger.is_current(fact) or not fact.is_role]
    # "If ψ minimises E, then …" has put in a formula what is special about ψ.
    earlier = [fact for fact in equations if fact.number < ledger.number]
    explained = {
        fact.subjects
        for fact in remarks
        if any(each.region.sentence == fact.region.sentence and fact.subjects <= each.names for each in earlier)
    }
    told = {fact.subjects for fact in found.used if fact.sort is Sort.DEFINITION or ledger.is_of_chance(fact.clause)}
    remarks = [fact for fact in remarks if not (fact.is_role and fact.subjects in told)]
    for fact in (each for each in reversed(remarks) if each.subjects not in explained):
        name = e.Symbol(min(fact.subjects & free))
        cause = f"what {fact.span.seen_from(statement.span)} says of {name} was not understood"
        yield Unknown("not-understood", cause, is_role=fact.is_role)
    if (found.rules or equations or is_restated) and prose.names_another(statement.words):
        yield Unknown("not-understood", "it may be of another case than the lines before it")
    if prose.LIMITS.match(statement.after):
        yield Unknown(
            "not-understood", f"the text goes on '{' '.join(statement.after.split()[:5])}', which was not understood"
        )
    understood = " ".join([*(name for names in ledger.denied.values() for name in names), *ledger.properties_said()])
    letters = _letters(found.reading.links[-1]) - _sizes(found.reading.links[-1])
    is_one_number = len(letters) == 1 and letters <= set(nodes) and not ledger.is_of_chance(found.link)
    is_one_number &= not any(map(_may_be_matrix, letters))
    appeals = prose.LICENCES if is_one_number else prose.APPEALS
    for appeal in appeals.findall(f"{statement.words} {statement.after}"):
        if appeal[:6].lower() not in understood:
            yield Unknown("not-understood", f"the text says '{appeal}', which was not understood")


def _total_derivatives(found: Trial, ledger: Ledger) -> Iterator[Unknown]:
    """With an upright d, the other arguments of a function may vary too, if a formula ties them together."""
    is_total = any(
        isinstance(part, s.Fraction) and s.is_letter(s.factors_of(part.bottom)[0], "d") for part in found.link.walk()
    )
    for fact in (each for each in found.used if each.is_function and is_total):
        own = names_in(fact.clause.children[0]) - fact.subjects
        ties = (each for each in ledger.facts if each.sort is not Sort.STATED and not each.is_function)
        if any(
            len(own & each.names) > 1 and ledger.is_near(each) and each.sort is not Sort.DECLARATION for each in ties
        ):
            yield Unknown("unknown-dependence", f"it is not known how {' and '.join(sorted(own))} depend on each other")


def _recurrences(found: Trial) -> Iterator[Unknown]:
    """A derivative of hₜ also passes through the hₜ₋₁ in its definition."""
    for fact in (each for each in found.used if each.sort is Sort.DEFINITION and any(forms.derivatives_in(found.link))):
        head, body = fact.clause.children[0], fact.clause.children[-1]
        if any(each.slots and each.letter == s.core_of(head) for each in letters_of(body)):
            yield Unknown("unsupported", "chalkproof does not unroll a recurrence")


def _calls_as_products(found: Trial) -> Iterator[Unknown]:
    """Nobody writes a product of two letters as μ(β)."""
    assert found.reading
    values = (part for part in found.reading.links[-1].walk() if isinstance(part, e.Symbol | e.Named))
    names = {part.name for part in values if not getattr(part, "arguments", ())}
    for head, bracket in forms.calls_in(found.link):
        if (
            isinstance(head, s.Name)
            and head.stem in names
            and head.span.end == bracket.span.start
            and forms.is_argument(bracket)
        ):
            yield Unknown("undefined", f"{e.Symbol(head.stem)} may be a function here", (head.span.text,))


def _two_letter_names(link: s.Chain) -> Iterator[Unknown]:
    """AB_{ij}^2 may be the square of one thing, as in the analysis of variance."""
    for part in link.walk():
        for first, second in pairwise(s.factors_of(part)):
            name = s.stem_of(first) + s.stem_of(second)
            is_pair = isinstance(first, s.Name) and first.span.end == second.span.start and len(name) == 2
            lower, uppers = s.scripts_of(second)
            if is_pair and name.isupper() and lower and uppers and isinstance(uppers[0], s.Numeral):
                yield Unknown("two-letter-name", f"{name} may be one name")


def _two_fonts(link: s.Chain) -> Iterator[Unknown]:
    """A yₙ that is bold in one place and plain in another may be two things, or either of them."""
    fonts: dict[str, set[bool]] = {}
    for each in letters_of(link):
        fonts.setdefault(each.whole.name, set()).add(each.letter.font in ("bold", "vec"))
    for name in (name for name, seen in fonts.items() if len(seen) > 1):
        yield Unknown("two-fonts", f"{e.Symbol(name)} is written both bold and plain")


def _lawless(found: Trial) -> list[e.Symbol]:
    """The random letters of the step of which no law and no moment is given."""
    assert found.reading
    hypotheses = found.reading.context.hypotheses
    told = (fact.symbols for fact in hypotheses if not isinstance(fact, e.Random | e.Independent))
    return sorted(e.random_symbols(hypotheses) & found.reading.links[-1].symbols - frozenset().union(*told), key=str)


def has_open_means(found: Trial) -> bool:
    """Whether its means may rest on more than the formulas say: on a conditional law, or on what an estimate is."""
    assert found.reading
    claim = found.reading.links[-1]
    means = [part for part in claim.walk() if isinstance(part, (*MEANS, e.Average))]
    is_conditional = any(isinstance(part, e.ConditionalMean | e.ConditionalCovariance | e.Average) for part in means)
    estimates = {each.name for each in letters_of(found.link) if forms.is_decorated(each)}
    return is_conditional or bool(means and (_lawless(found)[1:] or estimates & {each.name for each in claim.symbols}))


def _no_law(symbol: e.Symbol) -> Unknown:
    return Unknown("undefined", f"no formula says how {symbol} is distributed", (latex(symbol),))


def _one_for_all(found: Trial) -> Iterator[Unknown]:
    """t ∈ {−1, 1} may be said of each tₖ."""
    assert found.reading
    idle = {
        each.name for fact in found.reading.context.hypotheses if isinstance(fact, e.InSet) for each in fact.symbols
    }
    for symbol in sorted(found.reading.links[-1].symbols, key=str):
        if (stem := symbol.name.removesuffix("_i")) != symbol.name and stem in idle:
            yield Unknown("not-understood", f"what is said of {e.Symbol(stem)} may be meant of each {symbol}")


def _two_cases(found: Trial) -> Iterator[Unknown]:
    """A step has Yₙ where what it rests on has yₙ, as a random variable stands for its value."""
    own = {each.whole.name for each in letters_of(found.link) if each.slots}
    others = {each.whole.name for fact in found.used for each in letters_of(fact.clause)} - own
    for name in sorted(own):
        if (twin := name[0].swapcase() + name[1:]) in others:
            yield Unknown("two-cases", f"{e.Symbol(name)} and {e.Symbol(twin)} may be one thing")


def _neighbouring_terms(found: Trial, ledger: Ledger) -> Iterator[Unknown]:
    """aₜ and aₜ₋₁ are read as two letters, but a formula for aₜ ties them."""
    assert found.reading
    free = {each.name for each in found.reading.links[-1].symbols}
    terms = [each for each in letters_of(found.link) if len(each.slots) == 1 and each.name in free]
    general = {each.letter: each for each in terms if index_name(each.slots[0].item)}
    for each in terms:
        if isinstance(each.slots[0].item, s.Terms) and (own := general.get(each.letter)):
            formulas = ledger.habits.values.get(own.split(customs.INDICES.__contains__).name, ())
            if any(s.operator_of(part) in ("sum", "prod") for x in formulas for part in x.clause.children[1].walk()):
                cause = f"{e.Symbol(own.name)} is a running total, and was not tied to {e.Symbol(each.name)}"
                yield Unknown("unsupported", cause)


def _undefined_twins(found: Trial) -> Iterator[Unknown]:
    """σ̂₀ may be defined as σ̂ is, and σᵢⱼ is no entry of σᵢ."""
    assert found.reading
    free = {each.name for each in found.reading.links[-1].symbols}
    defined = {x for fact in found.used if fact.sort is Sort.DEFINITION for x in fact.subjects if not fact.is_function}
    lower = {x.letter for fact in found.used for x in letters_of(fact.clause) if len(x.slots) == 1}
    for each in letters_of(found.link):
        is_numbered = any(forms.is_number(slot.item) for slot in each.slots) and each.name in free
        is_covariance = len(each.slots) == 2 and each.letter.stem in customs.DEVIATIONS and each.letter in lower
        if (is_numbered and each.letter.accents and Reference(each.letter).name in defined) or is_covariance:
            yield Unknown("undefined", f"nothing defines {each.text}", (each.text,))


def _undefined_means(found: Trial, is_of_chance: bool) -> Iterator[Unknown]:
    """x̄ or a μ_y beside a random letter, and the ȳᵢ of a group of yᵢⱼ."""
    assert found.reading
    free, letters = {each.name for each in found.reading.links[-1].symbols}, letters_of(found.link)
    told = frozenset[str]().union(*(fact.names for fact in found.used))
    stems = {name.removesuffix("_i") for name in free}
    for each in letters:
        is_of_letter = each.letter.stem in customs.MEANS and any(s.stem_of(slot.item) in free for slot in each.slots)
        is_mean = each.letter.accents == ("bar",) or (is_of_letter and each.name not in told)
        is_of_group = any(x.letter.stem == each.letter.stem and len(x.slots) > len(each.slots) > 0 for x in letters)
        if is_mean and (is_of_chance or is_of_group) and stems & names_in(each.syntax):
            yield Unknown("undefined", f"{e.Symbol(each.name)} may be a mean, but nothing defines it", (each.text,))


def _undefined_totals(found: Trial) -> Iterator[Unknown]:
    """An n that no sum runs to, beside the nᵢ."""
    clauses = [found.link, *(fact.clause for fact in found.used)]
    limits = [x.script for item in clauses for x in item.walk() if isinstance(x, s.Sup) and s.operator_of(x)]
    known = {x.stem for x in (*limits, *(fact.clause.children[0] for fact in found.used)) if isinstance(x, s.Name)}
    parted = {s.stem_of(x) for x in found.link.walk() if isinstance(x, s.Sub)} & set(customs.COUNTS)
    for name in sorted({each.name for each in letters_of(found.link)} & parted - known):
        yield Unknown("undefined", f"{name} may be a total, but nothing defines it", (name,))


def _without_arguments(found: Trial) -> Iterator[Unknown]:
    """In KL(P ‖ Q) = ∑ p log(p/q), only the prose ties P to p."""
    for fact in (each for each in found.used if each.is_function):
        head, body = fact.clause.children[0], fact.clause.children[-1]
        arguments = [name for _, bracket in forms.calls_in(head) for name in letters_of(bracket)]
        written = {each.letter.stem for each in letters_of(body)}
        if arguments and all(x.letter.stem not in written and x.letter.stem.lower() in written for x in arguments):
            yield Unknown("undefined", f"nothing says how {e.Symbol(min(fact.subjects))} depends on its arguments")


def unknowns_in(found: Trial, statement: Statement, plan: Plan, ledger: Ledger) -> Iterator[Unknown]:
    assert found.reading
    yield from (unusable(of_error(error))._replace(code="set-aside") for error in found.set_aside)
    yield from (of_error(doubt.error) for doubt in found.reading.doubts)
    yield from filter(None, [idle_derivative(found, ledger)])
    gone, come = one_sided(found)
    for letter in (*come, *gone):
        cause = f"{letter} stands only on the {'left' if letter in gone else 'right'}, and nothing defines it"
        yield Unknown("one-sided", cause, (latex(letter),))
    yield from _in_words(found, statement, bool(plan.restates), ledger)
    yield from _total_derivatives(found, ledger)
    yield from _recurrences(found)
    for fact in fixed_entries(found.link, ledger):
        yield Unknown(
            "unsupported", f"the entry that {fact.span.seen_from(statement.span)} fixes is not put into a sum"
        )
    yield from _calls_as_products(found)
    yield from _two_letter_names(found.link)
    yield from _two_fonts(found.link)
    yield from _two_cases(found)
    yield from _undefined_twins(found)
    yield from _neighbouring_terms(found, ledger)
    yield from _one_for_all(found)
    yield from (_no_law(each) for each in _lawless(found) if each not in found.reading.links[-1].args[-1].symbols)
    yield from _undefined_means(found, ledger.is_of_chance(found.link))
    yield from _undefined_totals(found)
    yield from _without_arguments(found)
    only, *others = _letters(found.reading.links[-1]) or {e.building.number(0)}
    if len(only.shape) == 2 and not (others or forms.is_operation(found.link.members[0])):
        yield Unknown("undefined", f"it may state a property of {only}, which nothing defines", (latex(only),))
    for fact in found.used:
        if fact.sort is Sort.DEFINITION and not ledger.is_current(fact):
            name, place = e.Symbol(min(fact.subjects)), fact.span.seen_from(statement.span)
            yield Unknown("distant-definition", f"{name} may no longer mean what it did at {place}")
    for function in sorted(e.function_symbols(*found.reading.links), key=str):
        name = e.Symbol(function.name)
        yield Unknown("undefined", f"the function {name} is not defined", (latex(name),))
    if plan.solves:
        yield from _eliminated(found, ledger)
    if plan.solves and plan.definition and plan.definition.reference.is_mean:
        yield Unknown("unclear-role", f"{e.Symbol(plan.definition.reference.name)} may be a mean of another kind")


def _spelt_out(general: s.Syntax, listed: s.Syntax) -> str:
    """A letter that one side has as a whole, and the other only by number, as in wᵀx = w₁x₁ + w₂x₂."""

    def stems(side: s.Syntax, numbered: bool) -> set[str]:
        letters = letters_of(side)
        return {x.letter.stem for x in letters if any(forms.is_number(slot.item) for slot in x.slots) == numbered}

    return min(
        (stems(listed, True) - stems(listed, False)) & (stems(general, False) - stems(general, True)), default=""
    )


def _stale_definitions(found: Trial, ledger: Ledger) -> Iterator[Unknown]:
    """Those of letters, which may have been part of an example that has ended."""
    place = found.link.span.origin
    for fact in found.used:
        is_stale = not ledger.is_near(replace(fact, number=ledger.confirmed.get(fact, fact.number)))
        if fact.sort is Sort.DEFINITION and is_stale and not (fact.is_function or fact.region.is_in(*THEOREMS)):
            yield Unknown("distant-definition", f"{fact.span.seen_from(place)} may no longer hold")


def _has_law(found: Trial, claim: e.Statement) -> bool:
    """Whether a property is in use, or a defined density leaves no probability open."""
    if any(fact.sort is Sort.PROPERTY for fact in found.used):
        return True
    is_defined = any(fact.is_function and fact.subjects & set(customs.DENSITIES) for fact in found.used)
    return is_defined and not any(isinstance(part, e.Probability) for part in e.unfold(claim, e.Named).walk())


def misgivings(found: Trial, ledger: Ledger) -> Iterator[Unknown]:
    """Other ways in which the author may be right. They count where no small edit would mend the step."""
    assert found.reading
    claim, (left, right) = found.reading.links[-1], found.link.members
    guessed = [x for x in sorted(claim.symbols, key=str) if found.reading.kinds.get((x.name, ""), "scalar") != "scalar"]
    symbols = claim.symbols.union(*(fact.symbols for fact in _equations(found)))
    for symbol in sorted(symbols, key=str) if guessed else ():
        if symbol.is_scalar and symbol.name in (*customs.COUNTS, *customs.DIMENSIONS):
            yield Unknown("guessed-shapes", f"{symbol} may be a size of {guessed[0]}", (latex(guessed[0]),))
    if name := _spelt_out(left, right) or _spelt_out(right, left):
        yield Unknown("guessed-shapes", f"it may be an example, in which {e.Symbol(name)} has only the parts shown")
    if isinstance(claim, e.Relation) and isinstance(claim.left, e.Expectation | e.Covariance):
        fixed = claim.left.symbols - claim.right.symbols - e.random_symbols(found.reading.context.hypotheses)
        yield from (Unknown("unclear-role", f"it may be a condition on {each}") for each in sorted(fixed, key=str))
    if forms.has_probability(left) and not (forms.is_of_chance(right) or _has_law(found, claim)):
        yield Unknown("undefined", "it may put in a law that is stated in words")
    yield from _stale_definitions(found, ledger)
    if (lawless := _lawless(found))[1:]:
        yield _no_law(lawless[0])
    variables = {name for by in forms.derivatives_in(left) for each in by for name in names_in(each)}
    for point in filter(forms.is_decorated, letters_of(right)):
        if forms.undecorated(point).name in variables - {each.name for each in letters_of(right)}:
            yield Unknown("unclear-role", f"the derivative may be taken at {e.Symbol(point.name)}")
