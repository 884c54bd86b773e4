"""Sort the clauses of a claim or of a given: what it states, what it supposes, and which indices it is about."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from derive.binding import customs
from derive.binding.heads import Definition, head_of, range_of
from derive.binding.references import index_name, plain_reference, reference_of
from derive.binding.scope import Scope
from derive.binding.sets import Space, size_of, space_of
from derive.binding.usage import free_letters, names_in, usage_of
from derive.errors import InputError, UnsupportedError
from derive.tex import syntax as s
from derive.tex.clauses import clauses
from derive.tex.source import Source

_SUPPOSES = re.compile(r"if|when|whenever|provided( that)?|⇒")
_QUANTIFIES = re.compile(r"for (all|any|each|every)|∀")
_ADDS = re.compile(r"where|with|given|for|let|suppose( that)?|assume( that)?")
_CONCLUDES = re.compile(r"so|then|hence|thus")
_JOINS = re.compile(r"and|(by|since|because|using|as|from)\b.*|\(.*\)")
_ASSUMES_NOTHING = re.compile(
    r"and|\(?(by )?(the )?(\w+ rule|algebra|linearity|(expand|simplify|rearrang|factor|collect)\w*( terms)?)\)?"
)
_ORDERS = {"!=", "<", "<=", ">", ">="}


@dataclass
class Sorted:
    main: list[s.Syntax] = field(default_factory=list)
    conditions: list[s.Syntax] = field(default_factory=list)  # after "where", or before ⇒
    restrictions: list[s.Chain] = field(default_factory=list)  # of indices, with no clause here to apply to
    unused: list[InputError] = field(default_factory=list)  # what a proof can do without, and a counterexample cannot
    are_listed: bool = False  # only punctuation parts the clauses


def _restricts(clause: s.Syntax) -> bool:
    """Whether a clause such as i ≠ j could only narrow the free indices."""
    if not isinstance(clause, s.Chain) or not set(clause.relations) <= {"=", *_ORDERS}:
        return False
    names = set(map(index_name, clause.members))
    return (
        len(names) > 1 and names <= customs.INDICES and bool(customs.PLAIN_INDICES & names or "!=" in clause.relations)
    )


def _is_condition(clause: s.Chain, main: list[s.Syntax]) -> bool:
    """Whether a clause after a claim only bounds one of its letters, as the end of `x^2 > 0, \\quad x \\neq 0` does."""
    letters = [member for member in clause.members if not isinstance(member, s.Numeral)]
    is_bound = bool(clause.relations) and set(clause.relations) <= _ORDERS
    known = frozenset[str]().union(*map(names_in, main))
    return is_bound and all((found := plain_reference(each)) and found.name in known for each in letters)


def _is_declaration(clause: s.Chain) -> bool:
    return clause.relations == ("in",) and all(
        plain_reference(s.factors_of(each)[0]) for each in s.listed(clause.members[0])
    )


def _free_scripts(clause: s.Syntax) -> set[str]:
    return {name for fact, name in usage_of(clause) if fact == "script"} & set(free_letters(clause))


def _narrows(clause: s.Syntax, main: list[s.Syntax]) -> bool:
    """Whether a comparison such as i > 1 leaves out some values of a free index."""
    if not isinstance(clause, s.Chain) or range_of(clause) or not set(clause.relations) <= {"=", *_ORDERS}:
        return False
    indices = customs.PLAIN_INDICES & set().union(*map(_free_scripts, main)) & set(map(index_name, clause.members))
    says_nothing = (clause.relations, getattr(clause.members[-1], "digits", "")) in (((">=",), "1"), ((">=",), "0"))
    return bool(clause.relations and indices) and not says_nothing


def restricted(main: list[s.Syntax], restrictions: list[s.Chain]) -> tuple[list[s.Syntax], list[s.Chain]]:
    """The clauses, each with the restrictions on its own indices; and those that apply to none."""

    def applying(clause: s.Syntax) -> tuple[s.Chain, ...]:
        used = {name for fact, name in usage_of(clause) if fact == "script"}
        return tuple(
            each
            for each in restrictions
            if (used >= set(map(index_name, each.members)) if _restricts(each) else _narrows(each, [clause]))
        )

    found = [
        replace(clause, where=clause.where + applying(clause)) if isinstance(clause, s.Chain) else clause
        for clause in main
    ]
    return found, [each for each in restrictions if not any(each in getattr(clause, "where", ()) for clause in found)]


def _heads(clauses: list[s.Syntax]) -> list[Definition]:
    equations = (each for each in clauses if isinstance(each, s.Chain) and each.relations[:1] in (("=",), (":=",)))
    return [head for each in equations if (head := head_of(each, customs.INDICES.__contains__))]


def take_definitions(claim: Sorted, facts: list[s.Syntax]) -> None:
    """In `y² = 4x², y = 2x`, the equation that gives a new letter of the others its meaning is not claimed."""
    for clause in claim.main[::-1] if claim.are_listed else ():
        known = [fact for fact in (*facts, *claim.conditions) if getattr(fact, "relations", ()) != ("in",)]
        others = [each for each in claim.main if each is not clause]
        for head in _heads([clause]) if len(clause.children) == 2 else ():
            name = head.reference.name
            is_used = any(name in names_in(each) for each in others)
            is_rival = any(other.reference.name == name for other in _heads(others))
            is_new = not (is_rival or any(name in names_in(each) for each in (*known, head.body)))
            if is_used and is_new:
                claim.main = others
                claim.conditions.append(clause)


def _is_shape(clause: s.Syntax) -> bool:
    if not isinstance(clause, s.Chain) or clause.relations != ("in",) or range_of(clause):
        return False
    space = space_of(clause.members[1])
    return space == Space(space.axes)


def _is_about_indices(clause: s.Syntax, main: list[s.Syntax]) -> bool:
    """Whether what follows "if" or "for all" only says which entries or arguments are meant, or gives a shape."""
    if not isinstance(clause, s.Chain):
        return False
    own = {parameter.name for head in _heads(main) for parameter in head.parameters or ()}
    own |= set().union(*map(_free_scripts, main))
    subjects = found.subjects if (found := range_of(clause)) else s.listed(clause.members[0])
    return all((reference := plain_reference(each)) and reference.name in own for each in subjects)


def _opens_a_case(found: Sorted, word: s.Remark, last: s.Syntax) -> bool:
    """Whether a second "if" shows that the clause before it was claimed, as in `a = 1 if x > 0, a = 2 if x < 0`."""
    is_condition = _SUPPOSES.fullmatch(word.words) or word.words == "for"
    return bool(is_condition and found.main and found.conditions[1:] and last is found.conditions[-1])


def sorted_clauses(latex: str, is_given: bool = False) -> Sorted:
    if not isinstance(latex, str):
        raise InputError(f"{latex!r} is not LaTeX; pass a string")
    if percent := re.search(r"(?<=\d)%", latex):
        raise s.Span(Source(latex), *percent.span()).error("this % starts a comment", r"Write \% for per cent.")
    found, word, is_claimed = Sorted(), None, False
    introduced: list[tuple[s.Remark, s.Syntax]] = []  # each condition, with the word before it
    parts = clauses(latex)
    for before, clause in pairwise((*parts[:1], *parts)):
        if unread := s.unread_in(clause):
            raise unread.error.with_traceback(None)
        if isinstance(clause, s.Remark):
            said = replace(clause, words=clause.words.strip(" ,.").lower())
            if said.words == "⇒" and found.main and not found.conditions:
                introduced += [(said, each) for each in found.main]
                found.conditions, found.main, word = found.main, [], None
            elif said.words != "⇒" and any(kind.fullmatch(said.words) for kind in (_SUPPOSES, _QUANTIFIES, _ADDS)):
                if _opens_a_case(found, said, before):
                    raise clause.span.error(
                        "each case needs a claim of its own", "Check them one at a time.", UnsupportedError
                    )
                word = said
            elif _CONCLUDES.fullmatch(said.words) or (said.words == "and" and not (word or found.conditions)):
                word, is_claimed = None, not is_given
            elif not _JOINS.fullmatch(said.words) or re.search(r"\b(if|when|for|assum\w+|only)\b", said.words):
                hint = "Give each condition as a formula of its own, and check one implication at a time."
                raise clause.span.error("these words are not understood", hint, UnsupportedError)
            elif not _ASSUMES_NOTHING.fullmatch(said.words):
                found.unused.append(_unused(clause, "this note may state a condition", "Give it as a formula."))
        elif (is_claimed and not word) or (clause is parts[-1] and found.conditions and not found.main):
            found.main.append(clause)
            is_claimed = False
        elif (_restricts(clause) and (found.main or is_given)) or (is_given and _narrows(clause, found.main)):
            found.restrictions.append(clause)  # type: ignore[arg-type]
        elif isinstance(clause, s.Property) and found.main and not (word or is_given):
            found.conditions.append(clause)
        elif word or (
            isinstance(clause, s.Chain)
            and found.main
            and (range_of(clause) or _is_declaration(clause) or _is_condition(clause, found.main))
        ):
            subjects = [each for each in clause.children if not isinstance(each, s.Numeral)][:1]
            is_simple = not isinstance(clause, s.Chain) or any(plain_reference(s.listed(x)[0]) for x in subjects)
            is_set_off = "quad" in latex[before.span.end : clause.span.start] and not isinstance(before, s.Remark)
            is_set_off |= bool(word and found.conditions and not found.main and _QUANTIFIES.fullmatch(word.words))
            if (
                word
                and (found.main or found.conditions)
                and is_set_off
                and not (is_simple or is_given or _heads([clause]))
            ):
                raise clause.span.error(
                    "this could be a condition or a claim", "Give it, or check it apart.", UnsupportedError
                )
            introduced += [(word, clause)] if word else []
            found.conditions += [clause] if getattr(clause, "relations", True) else []
        else:
            found.main.append(clause)
    found.main, found.restrictions = restricted(found.main, found.restrictions)
    found.are_listed = not any(isinstance(clause, s.Remark) for clause in parts)
    return _as_given(found, introduced) if is_given else found


def _unused(clause: s.Syntax, cause: str, hint: str) -> InputError:
    return clause.span.error(cause, hint, UnsupportedError)


def _as_given(found: Sorted, introduced: list[tuple[s.Remark, s.Syntax]]) -> Sorted:
    """A given that holds under a condition asserts neither part. One about every x is used for the x of the claim."""
    for word, clause in introduced:
        if _SUPPOSES.fullmatch(word.words) and not (isinstance(clause, s.Chain) and range_of(clause)):
            hint = "Give the part that holds here."
            return Sorted(unused=[_unused(word, "a given that holds only under a condition is not used", hint)])
        if _QUANTIFIES.fullmatch(word.words) and not _is_about_indices(clause, found.main):
            cause = "a given about all values of a letter is used for one value only"
            found.unused.append(_unused(word, cause, "State it as a property, as in A \\succeq 0."))
    return found


def _leaves_out(stated: s.Chain, clause: s.Syntax, scope: Scope) -> bool:
    """Whether a range such as i = 2, …, n covers only some entries of an array that the clause picks from."""
    found = range_of(stated)
    assert found is not None
    letters = set(map(index_name, found.subjects)) & _free_scripts(clause)
    first = getattr(found.first, "digits", "")
    if not letters or first not in ("0", "1"):
        return bool(letters)
    for part in clause.walk():
        reference = each[0].split(letters.__contains__) if (each := reference_of(part)) else None
        declared = reference and reference.places and scope.declarations.get((reference.name, ""))
        if declared and any(declared.axes) and size_of(found.last) + 1 - int(first) not in declared.axes:
            return True
    return first == "1" and getattr(found.last, "signs", ())[1:] == ("-",)


def within_ranges(clause: s.Syntax, ranges: list[s.Chain], scope: Scope) -> s.Syntax:
    """The clause, restricted to those of the ranges that leave some of its entries out."""
    if not isinstance(clause, s.Chain) or range_of(clause):
        return clause
    narrow = (range_of(each) for each in ranges if _leaves_out(each, clause, scope))
    bounds = tuple(
        s.Chain(index.span, (found.first, index, found.last), ("<=", "<="))
        for found in filter(None, narrow)
        for index in found.subjects
        if index_name(index) in _free_scripts(clause)
    )
    if bounds and _is_shape(clause):
        return clause
    if bounds and "in" in clause.relations:
        raise _unused(clause, "a set cannot be given for only some entries", "State it as inequalities.")
    return replace(clause, where=clause.where + bounds)


def outside_domains(given: Sorted, formulas: list[s.Syntax]) -> InputError | None:
    """After `f(x) = x for x > 0`, f is known at that x alone: nothing shows that another argument is positive."""
    for head in _heads(given.main):
        own = {parameter.name for parameter in head.parameters or ()}
        if not (head.head and any(own & names_in(each) and not _is_shape(each) for each in given.conditions)):
            continue
        rows = (pairwise(s.factors_of(part)) for formula in formulas for part in formula.walk())
        for letter, after in (pair for row in rows for pair in row):
            bracket = s.bracket_of(after)
            if bracket and s.stem_of(letter) == head.reference.letter.stem and bracket.items != head.head[1].items:
                cause = f"{head.reference.text} is defined only under a condition, which is not known to hold here"
                return _unused(bracket, cause, "Define it without the condition, or by cases.")
    return None
