"""What the way a letter is written says about it, before any shape is known."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile

from derive.binding import customs
from derive.binding.chance import chance_facts
from derive.binding.references import index_name, reference_of, references_in
from derive.caching import kept
from derive.tex import syntax as s

# Facts are pairs such as ("array", "x"). The kinds:
#   alone      written without a bracket after it      called    written with one
#   array      bold, transposed or inside a norm       matrix    under tr, det or rank, or a capital inverted
#   summed     the index of a sum                      limit     in the upper limit of one
#   shifted    in a subscript such as t + 1            divisor   in a denominator
#   compared   in an inequality                        variable  after ∂, or subtracted from 1
#   random     on the left of ∼                       averaged  under 𝔼 or Var
#   index      compared with i, j or k                lettered, numbered  declared as z^L or W^1
#   form:_     written with these indices              font:cal  written in this font
#   entry:0    written with this number as a script     lowered   written with only subscripts
#   multiplied a customary matrix beside another        set       after ∈, under a sum
#   computed   called with more than a plain letter     conditional  called with a bar
#   composed   a function in (fg)′(x) or (f ∘ g)(x)     sequence  has the letter of a limit or a series as a subscript
#   intercept  a w_0 that is added to a term with w    turned    transposed, or the y of xᵀy
#   sign       a Σ that stands for a sum               spread    alone under Var or Cov
#   dimension  the size of an I or a 𝟏                 no sign   a Σ that is a value
#   beside:X   a capital that is written next to X     picked from  under a subscript, or after a matrix
#   measured   inside a norm or an inner product
#   inner      a transpose before a factor             outer     a transpose at the end of a product
Usage = frozenset[tuple[str, str]]
_DISTINCT_FONTS = ("cal", "bb", "frak")
BINDERS = ("sum", "prod", "max", "min", "argmin", "argmax", "sup", "inf", "lim", "union", "intersection")


def limits_of(item: s.Syntax) -> tuple[s.Items, s.Syntax | None]:
    """The subscripts and the superscript of an operator."""
    lower, uppers = s.scripts_of(item)
    match lower:
        case [s.Group(opening="{" | "", items=letters, given=conditions), *others] if conditions:  # {i : y_i = k}
            lower = (*letters, *conditions, *others)
    return lower, uppers[0] if uppers else None


def bound_letters(item: s.Syntax) -> list[str]:
    """The indices that the subscript of a sum introduces; the j of `i ≠ j` may or may not be one of them."""
    found = []
    for part in limits_of(item)[0]:
        members = part.members if isinstance(part, s.Chain) else (part,)
        is_equation = getattr(part, "relations", ()) == ("=",)  # zₙ = k binds no k
        found += [name for name in map(index_name, members[: 2 - is_equation]) if name][:1]
        if isinstance(part, s.Chain) and len(members) > 3:
            found += filter(None, map(index_name, members[2:-1]))
    match limits_of(item)[0]:
        case [s.Chain(members=(s.Sub(items=(place,)), _))] if not found and index_name(place):  # yᵢ = 1
            return [index_name(place)]
    return list(dict.fromkeys(found))


@kept
def free_letters(item: s.Syntax) -> list[str]:
    """The small letters that no sum within the item binds, in order."""
    if name := index_name(item):
        return [name]
    if isinstance(item, s.Run):
        return [name for name in free_letters(item.template) if name != item.index.stem]
    if isinstance(item, s.Integral):
        return [name for child in item.children for name in free_letters(child) if name != index_name(item.variable)]
    found: list[str] = []
    bound: set[str] = set()
    for child in item.children:
        if s.operator_of(child) in BINDERS and isinstance(item, s.Factors):
            if not limits_of(child)[0]:
                bound |= customs.INDICES
            bound.update(bound_letters(child))
        found += [name for name in free_letters(child) if name not in bound]
    return list(dict.fromkeys(found))


def _keys(item: s.Syntax) -> Iterator[str]:
    """The name, and the name with the form of its likely indices."""
    if found := reference_of(item):
        reference = found[0].split(customs.INDICES.__contains__)
        yield reference.name + " " * bool(reference.form) + reference.form
        if reference.form:
            yield found[0].name


@lru_cache(maxsize=4096)
def names_in(item: s.Syntax) -> frozenset[str]:
    """The plain names that are mentioned, each with and without its subscripts."""
    found = set()
    for part in item.walk():
        for primes in (False, True):
            if reference := reference_of(part, primes):
                found |= {reference[0].name, reference[0].split(customs.INDICES.__contains__).name}
    return frozenset(found)


def _marked(fact: str, item: s.Syntax | None) -> Iterator[tuple[str, str]]:
    for part in references_in(item) if item else ():
        yield from ((fact, key) for key in _keys(part))


def _arrays(item: s.Syntax, fact: str = "array") -> Iterator[tuple[str, str]]:
    """In something that is an array: the last factor of each term, and the capitals."""
    item = s.unbracketed(item)
    if isinstance(item, s.Terms):
        for term in item.items:
            yield from _arrays(term, fact)
        return
    if isinstance(item, s.Table):  # of blocks
        yield from (
            fact for cell in item.children for each in _matrices_in(cell) for fact in _marked("multiplied", each)
        )
    factors = s.factors_of(item)
    factors = tuple(takewhile(lambda factor: not s.is_mark(factor, "/"), factors)) or factors
    for factor, after in zip(factors, (*factors[1:], item), strict=True):
        core = s.core_of(factor)
        if after is not item and s.stem_of(after) in customs.IDENTITY and s.stem_of(factor) not in customs.MATRICES:
            continue  # the L of LI
        if isinstance(core, s.Group) and core.opening in ("(", "[", "") and not any(map(s.operator_of, factors)):
            is_number = isinstance(getattr(core.items[0], "items", (core,))[0], s.Numeral)  # as 1 − t is
            is_plain = len(core.children) == 1 and not (is_number and factors[1:])
            yield from _arrays(core.items[0], fact) if is_plain else ()
        elif isinstance(core, s.Name):
            capital = core.stem[0].isupper() and core.stem not in customs.COUNTS
            last = factor is factors[-1]
            is_alone = len(factors) == 1 and fact != "inverted" and core.stem not in customs.COEFFICIENTS
            if capital or (fact == "array" and last) or is_alone:
                yield from _marked("matrix" if fact == "inverted" else fact, factor)


def _turned(item: s.Syntax) -> Iterator[tuple[str, str]]:
    """The letter that is transposed, or that starts a sum of letters which is."""
    item = s.unbracketed(item)
    terms = item.items if isinstance(item, s.Terms) else (item,)
    return _marked("turned", terms[0] if all(map(reference_of, terms)) else None)


def _primed_names(bracket: s.Group) -> Iterator[tuple[str, str]]:
    """Nobody transposes a vector that stands alone in a call or a norm, so its prime is part of its name."""
    for item in bracket.children:
        if isinstance(item, s.Sup) and s.is_mark(item.script, "'") and s.stem_of(item).islower():
            yield "primed", s.stem_of(item)


def _normal_vectors(bracket: s.Group) -> Iterator[tuple[str, str]]:
    """The x of 𝒩(x | μ, σ²I) is a vector, as its covariance shows."""
    if len(bracket.children) == 3 and s.stem_of(s.factors_of(bracket.children[-1])[-1]) in customs.IDENTITY:
        yield from _arrays(bracket.children[0])


def _counts_examples(item: s.Syntax) -> bool:
    """Whether it looks like the xⁱ of a data set, which is no power if x is a vector."""
    return isinstance(item, s.Sup) and s.stem_of(item) in customs.EXAMPLES and s.is_letter(item.script, "i")


def _is_statistic(item: s.Syntax) -> bool:
    """Whether it is x² or has an x̄, so that a Σ before it is a sum."""
    is_square = (
        isinstance(item, s.Sup) and isinstance(item.script, s.Numeral) and s.is_letter(item.base, *customs.EXAMPLES)
    )
    return is_square or any("bar" in getattr(part, "accents", ()) for part in item.walk())


def _composed(head: s.Syntax) -> Iterator[tuple[str, str]]:
    parts = list(head.walk())
    letters = [part for part in parts if isinstance(part, s.Name)]
    if any(s.is_mark(part, "'∘") for part in parts) and all(s.is_letter(part, *customs.COMPOSED) for part in letters):
        yield from (("composed", letter.stem) for letter in letters)


def _unbounded_letters(head: s.Syntax) -> set[str]:
    """The letters that a sum or a limit takes to ∞."""
    is_endless = s.operator_of(head) in ("sum", "lim") and any(s.is_mark(part, "∞") for part in head.walk())
    return set(bound_letters(head)) if is_endless else set()


def _matrices_in(item: s.Syntax) -> list[s.Syntax]:
    """The customary matrices that a factor is, or is a sum of."""
    if isinstance(inner := s.unbracketed(s.core_of(item)), s.Terms) and not s.scripts_of(item)[0]:
        return [found for term in inner.items for found in _matrices_in(s.factors_of(term)[-1])]
    lower = s.scripts_of(item)[0]
    is_whole = len(lower) < 2 + (s.stem_of(item) in customs.PARTITIONED) and customs.INDICES.isdisjoint(
        map(index_name, lower)
    )
    return [item] if s.stem_of(item) in customs.MATRICES and is_whole else []


def _of_products(items: s.Items) -> Iterator[tuple[str, str]]:
    for first, second in pairwise(item for item in items if not s.is_mark(item, "·×")):
        is_call = s.stem_of(first) in customs.FUNCTIONS | {customs.VARIANCE} and s.bracket_of(second)
        for bracket, letter in ((first, second), (second, first)):
            has_identity = s.bracket_of(bracket) and any(
                s.is_letter(part, *customs.IDENTITY) for part in bracket.walk()
            )
            if has_identity and s.is_letter(letter, *customs.MATRICES, *customs.OTHER_MATRICES) and not is_call:
                yield from _marked("multiplied", letter)
        if _matrices_in(first) and _matrices_in(second) and not is_call:
            for matrix in (*_matrices_in(first), *_matrices_in(second)):
                yield from _marked("multiplied", matrix)


def _of_factors(items: s.Items) -> Iterator[tuple[str, str]]:
    yield from _of_products(items)
    for place, item in enumerate(items):
        following = items[place + 1] if place + 1 < len(items) else None
        before = s.operator_of(items[place - 1]) if place else ""
        bracket = s.core_of(following) if following else None
        called = isinstance(bracket, s.Group) and bracket.opening in ("(", "[")
        if isinstance(s.core_of(item), s.Name):
            if before in ("partial", "nabla") and not called:
                yield from _marked("variable", item)
                script = getattr(item, "script", item)
                first = script.items[0] if isinstance(script, s.Terms) else script
                if (
                    before == "partial"
                    and first is not item
                    and isinstance(first, s.Name)
                    and not s.is_transpose(first)
                ):
                    yield "layer", first.stem  # nobody differentiates by a power with a letter
            elif called or not (place and s.is_letter(items[place - 1], "d") and s.stem_of(item) in customs.COMPOSED):
                yield from _marked("called" if called else "alone", item)
            if called and isinstance(item, s.Name):
                yield from _marked("plainly called", item)
            if isinstance(bracket, s.Group) and called:
                yield from _marked("conditional", item if "|" in bracket.separators else None)
                plain = all((found := reference_of(each)) and not found[1] for each in bracket.children)
                yield from _marked("computed", None if plain else item)
                yield from _primed_names(bracket)
                yield from _normal_vectors(bracket) if s.stem_of(item) in customs.NORMAL else ()
                if isinstance(following, s.Sup) and s.is_transpose(following.script):
                    yield from _marked("array valued", item)
            yield from _of_neighbours(items[place - 1] if place else None, item, following)
        if called and isinstance(s.core_of(item), s.Group):
            yield from _composed(item)
        if letters := _unbounded_letters(item):
            scripted = (part for later in items[place + 1 :] for part in later.walk() if isinstance(part, s.Sub))
            indexed = (
                part for part in scripted if letters & {name for each in part.items for name in free_letters(each)}
            )
            yield from (("sequence", s.stem_of(part)) for part in indexed if s.stem_of(part))
        if following and (
            s.operator_of(item) in ("var", "cov")
            or (
                isinstance(bracket, s.Group)
                and bracket.opening in ("(", "[", "|", "‖")
                and s.is_letter(s.core_of(item), customs.EXPECTATION)
            )
        ):
            yield "moment", ""
            yield from _marked("averaged", bracket)
            if bracket and isinstance(s.unbracketed(bracket), s.Name):
                yield from _marked("averaged alone", bracket)
                yield from _marked("spread", bracket if s.operator_of(item) else None)
        if following and s.is_letter(item, "d") and not place and len(items) == 2 and not called:
            yield from _marked("variable", following)
        if (
            following
            and s.operator_of(item) in ("diag", "vec")
            and len(following.children) < 2
            and not any(isinstance(part, s.Sub) for part in following.walk())
        ):
            yield from _arrays(following)
        if following and s.is_mark(item, "⊙⊘⊗"):
            is_call = items[place + 2 :] and s.stem_of(following) and s.bracket_of(items[place + 2])
            yield from (*_arrays(items[place - 1]), *_arrays(items[place + 2] if is_call else following))
        starts_form = following and s.untransposed(following)[1] and s.stem_of(following).islower()  # tr wᵀAw
        if following and s.operator_of(item) in ("trace", "det", "rank") and not starts_form:
            yield from _arrays(bracket if called else following, "matrix")  # type: ignore[arg-type]
        if (
            isinstance(following, s.Name)
            and isinstance(item, s.Sup)
            and s.is_transpose(item.script)
            and following.stem.islower()
            and following.stem not in customs.COUNTS
        ):
            yield from (*_marked("array", following), *_arrays(item.base))
            yield from _marked("turned", None if following.stem in customs.COEFFICIENTS else following)
        if isinstance(item, s.Sup) and s.is_transpose(item.script) and len(items) > 1:
            yield "inner" if following else "outer", ""
        if following and isinstance(item, s.Sup) and s.is_transpose(item.script) and _counts_examples(following):
            yield from (("lettered", stem) for stem in customs.EXAMPLES)
        if not following and s.stem_of(item) in customs.SUMS:
            yield "no sign", s.stem_of(item)
        if following and s.is_letter(item, *customs.SUMS) and _is_statistic(following):
            yield "sign", s.stem_of(item)
        if following and s.is_mark(item, "/"):
            yield from _marked("divisor", following)
        if (
            following
            and isinstance(item, s.Sup)
            and s.is_mark(item.script, "'")
            and (not called or (isinstance(item.base, s.Group) and not any(_composed(item))))
        ):
            yield from _arrays(item.base)
            if s.stem_of(item) not in customs.FUNCTIONS and s.stem_of(following) not in customs.COEFFICIENTS:
                column = following if isinstance(following, s.Name) and following.stem.islower() else None
                yield from _marked("array", column if s.stem_of(following) != s.stem_of(item) else None)


def _of_neighbours(before: s.Syntax | None, item: s.Syntax, after: s.Syntax | None) -> Iterator[tuple[str, str]]:
    stem, following = s.stem_of(item), s.stem_of(after) if after else ""
    if (
        stem[0].isupper()
        and before
        and s.untransposed(before)[1]
        and (following or (after and s.bracket_of(after) and stem in customs.DETERMINED))
    ):
        yield from (*_marked("matrix", item), *_marked("array", item))  # as in xᵀAy
        if following and following not in customs.COUNTS:
            yield from _marked("array", after)
    if isinstance(after, s.Name) and stem[0].isupper() and stem not in customs.COUNTS:
        yield from _marked("picked from", after)  # the β of Xβ is a vector, if there is a βⱼ
    if after and stem[0].isupper() and following[:1].isupper():
        yield from (*_marked(f"beside:{following}", item), *_marked(f"beside:{stem}", after))


def _intercepts(terms: s.Items) -> list[tuple[str, str]]:
    """w_0 as a term of a sum in which w, or a general entry of it, stands too."""
    zeroth = [term for term in terms if isinstance(term, s.Sub) and term.items == (s.Numeral(term.span, "0"),)]
    found = (reference_of(part) for term in terms for part in (references_in(term) if zeroth else ()))
    general = {
        each[0].letter.stem
        for each in found
        if each and not any(isinstance(slot.item, s.Numeral) for slot in each[0].slots)
    }
    return [fact for term in zeroth if s.stem_of(term) in general for fact in _marked("intercept", term)]


def _facts(item: s.Syntax, scripted: bool = False) -> Iterator[tuple[str, str]]:
    core = s.core_of(item)
    if not scripted and (found := reference_of(item)):
        reference = found[0].split(customs.INDICES.__contains__)
        yield f"form:{reference.form}", reference.name
        yield f"font:{reference.letter.font if reference.letter.font in _DISTINCT_FONTS else ''}", reference.letter.stem
        if reference.letter.font in ("bold", "vec"):
            yield from _marked("array", item)
        if reference.slots and all(slot.position == "_" for slot in reference.slots):
            yield "lowered", found[0].name
        if len(reference.slots) == 2 and any(s.is_mark(slot.item, ":") for slot in reference.slots):
            yield from _marked("matrix", reference.letter)
        for slot in reference.slots:
            # The θ of p_θ or f_θ is a parameter, and no index.
            if not (
                s.stem_of(slot.item) in customs.LAW_PARAMETERS
                and reference.letter.stem in (*customs.DENSITIES, *customs.OTHER_DENSITIES, customs.EXPECTATION)
            ):
                yield "script", index_name(slot.item)
            if isinstance(slot.item, s.Numeral):
                yield f"entry:{slot.item.digits}", reference.letter.stem
            if isinstance(slot.item, s.Terms):
                yield "shifted", index_name(slot.item.items[0])
    match item:
        case s.Sup(base=base, script=script) if not isinstance(core, s.Operator):
            is_vector = getattr(core, "font", "") in ("bold", "vec") and s.stem_of(item).islower()  # 𝐗ⁱ is a power
            is_array = is_vector or (isinstance(base, s.Sub) and s.is_letter(base.items[0], "j", "k"))
            if is_array and _counts_examples(item):
                yield from (("lettered", stem) for stem in customs.EXAMPLES)
            if isinstance(script, s.Terms) and s.is_letter(script.items[0], *customs.LAYERS):
                yield from [("lettered", s.stem_of(item))] * (s.stem_of(item) in customs.LAYERED)
            if s.is_transpose(script):
                numbered = isinstance(terms := s.unbracketed(base), s.Terms) and isinstance(terms.items[0], s.Numeral)
                numbered = numbered or (base == s.Name(base.span, customs.EULER))
                if not (numbered and s.is_letter(script, "T")):
                    yield from (*_arrays(base), *_turned(base))
            elif isinstance(script, s.Terms) and script.signs == ("-",) and isinstance(script.items[0], s.Numeral):
                yield from _arrays(base, "inverted")
                yield from _marked("divisor", base)
        case s.Group(opening="‖", items=items) | s.Group(opening="⟨", items=(_, _) as items):  # ⟨x⟩ is a mean
            for part in items:
                yield from (*_arrays(part), *_arrays(part, "measured"))
            yield from _primed_names(item)
        case s.Group(opening="|", items=(part,)) if s.is_letter(part, *customs.DETERMINED, *customs.MATRICES):
            yield from _marked("multiplied", part if s.is_letter(part, *customs.DETERMINED) else None)
            yield from _marked("barred", part)
        case s.Sub(base=base, items=items) if isinstance(base, s.Numeral) or s.is_letter(base, *customs.IDENTITY):
            for part in items if len(items) == 1 or any(s.is_mark(other, "×") for other in items) else ():
                yield from _marked("limit", part if isinstance(part, s.Name | s.Terms) else None)
                yield from _marked("dimension", part)
        case s.Sub(base=s.Group(opening="(" | "[") as base, items=items):
            yield from _marked("picked from", base)
            yield from (("script", index_name(part)) for part in items)
        case s.Fraction(bottom=bottom):
            yield from _marked("divisor", bottom)
        case s.Terms(items=terms) if intercepts := _intercepts(terms):
            yield from intercepts
        case s.Terms(items=(s.Numeral(digits="1"), other), signs=("+", "-")) if isinstance(other, s.Name):
            yield from _marked("variable", other)
        case s.Property(subjects=subjects, words=said) if re.search("symm|defin|ps?d|invert|sing|diag|idem|rank", said):
            for subject in subjects:
                yield from _arrays(subject, "inverted")
        case s.Integral(variable=variable, dimension=dimension) if dimension:
            yield from (*_marked("array", variable), *_marked("limit", dimension))
        case s.Run(index=index, last=last):
            yield "summed", index.stem
            yield from _marked("limit", last)
        case s.Chain(members=members, relations=relations) if relations:
            yield from _of_chain(members, set(relations))
    if isinstance(core, s.Operator) and core.name in ("sum", "prod") and not scripted:
        yield from (("summed", name) for name in bound_letters(item))
        lower, upper = limits_of(item)
        for part in lower:
            if isinstance(part, s.Chain) and part.relations == ("in",) and reference_of(part.members[1]):
                yield from _marked("set", part.members[1])
            if isinstance(part, s.Chain) and part.relations == ("=",) and isinstance(part.members[1], s.Terms):
                yield from (*_marked("compared", part.members[1]), *_marked("compared", upper))  # from M + 1 to D
        ends = [part.members[-1] for part in lower if isinstance(part, s.Chain) and len(part.members) > 2]
        for end in filter(None, (upper, *ends)):
            yield from (fact for fact in _marked("limit", end) if fact[1] not in customs.PLAIN_INDICES - {"k"})
    elif isinstance(item, s.Factors):
        yield from _of_factors(item.items)
    for child in item.children:
        is_base = isinstance(item, s.Sub | s.Sup) and child is item.base
        if isinstance(item, s.Sub) and not is_base and (isinstance(core, s.Name) or index_name(child)):
            continue
        if isinstance(item, s.Sup) and not is_base and s.is_transpose(child):
            continue
        if not is_base and not isinstance(item, s.Factors | s.Property):
            yield from _of_factors((child,))
        yield from _facts(child, is_base)


def _of_chain(members: s.Items, relations: set[str]) -> Iterator[tuple[str, str]]:
    letters = set(map(index_name, members))
    if relations <= {"=", "!="} and letters & customs.PLAIN_INDICES and "" not in letters:
        yield from (("index", letter) for letter in letters)
    head = members[0]
    matrix, *vector = s.factors_of(head)
    if s.stem_of(matrix) in customs.SUMS and vector and vector[0] in s.factors_of(members[-1])[1:]:  # Σvᵢ = λᵢvᵢ
        yield from [("no sign", s.stem_of(matrix))] * (s.stem_of(s.factors_of(members[-1])[0]) in customs.SPECTRA)
    if isinstance(head, s.Sup) and isinstance(s.core_of(head), s.Name) and not s.is_transpose(head.script):
        is_array = relations == {"in"} and isinstance(members[-1], s.Sup) and not s.is_mark(members[-1].script, "+")
        is_next = isinstance(head.script, s.Terms) and bool(index_name(head.script.items[0]))
        if isinstance(head.script, s.Numeral) and is_array:
            yield "numbered", s.stem_of(head)
        elif is_next or (isinstance(head.script, s.Name) and relations == {"in"}):
            yield "lettered", s.stem_of(head)
            yield "label", getattr(head.script, "stem", "")
        elif isinstance(head.script, s.Name) and relations <= {"=", ":="}:
            yield f"equated with {head.script.stem}", s.stem_of(head)
    for member in members:
        if relations & {"succ", "succeq", "prec", "preceq"}:
            yield from _arrays(member, "inverted")
        elif relations & {"<", "<=", ">", ">="} and all(len(other.children) < 3 for other in members):
            yield from _marked("compared", member)
        if relations & {"~", "iid", "ind"} and member is members[0]:
            yield from _marked("random", member)


def _with_own_indices(item: s.Syntax, facts: Usage) -> Iterator[tuple[str, str]]:
    """What is said of t_q is said of a family, if the formula sums over that q."""
    own = {name for fact, name in facts if fact == "summed"} - customs.INDICES
    for whole, _ in filter(None, map(reference_of, references_in(item) if own else ())):
        usual, found = (whole.split(letters.__contains__) for letters in (customs.INDICES, customs.INDICES | own))
        if usual.form != found.form:
            yield f"form:{found.form}", found.name
            yield from [("array", f"{found.name} {found.form}")] * (("array", usual.name) in facts and not usual.form)


@lru_cache(maxsize=4096)
def usage_of(item: s.Syntax) -> Usage:
    facts = frozenset((*_facts(item), *_of_factors((item,)), *chance_facts(item)))
    return facts | frozenset(_with_own_indices(item, facts))
