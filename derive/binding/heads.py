"""Recognise the equations that give something a name: definitions, and listings of a matrix's rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from derive.binding import customs
from derive.binding.references import Reference, Slot, index_name, plain_reference, reference_of
from derive.tex import syntax as s


@dataclass(frozen=True)
class Definition:
    reference: Reference
    body: s.Syntax
    span: s.Span
    parameters: tuple[Reference, ...] | None = None  # None for a symbol
    conditioned: int = 0  # how many of the parameters follow a bar or a semicolon
    squared: tuple[bool, ...] = ()  # which of them are written as the σ² of ℓ(μ, σ²)
    head: tuple[Reference, s.Group] | None = field(default=None, compare=False)  # a call, as it was written

    @property
    def signature(self) -> tuple:
        parameters = self.parameters or ()
        stems = [parameter.letter.stem for parameter in parameters] if self.reference.name in customs.DENSITIES else []
        return len(parameters), self.conditioned, *stems

    def mentions(self, is_index: Callable[[str], bool]) -> Iterator[Reference]:
        """The references in the body, other than the parameters."""
        own = {parameter.name for parameter in self.parameters or ()}
        pending = [self.body]
        while pending:
            item = pending.pop()
            if found := reference_of(item, primes=self.reference.marks == "'"):
                pending += found[1]
                reference = found[0].split(is_index)
                if not own & {reference.name, found[0].name}:
                    yield reference
            else:
                pending += item.children


@dataclass(frozen=True)
class Listing:
    """X = [x_1, …, x_N]ᵀ, which says what x_i means."""

    reference: Reference  # of a member
    parent: s.Syntax
    runs: tuple[s.Run, ...]  # one for each place
    along_rows: bool  # the first place picks a row of the parent
    as_row: bool  # a member is itself a row vector
    span: s.Span


@dataclass(frozen=True)
class Component:
    """θ_0 after θ = [θ_0, θ_1]ᵀ."""

    reference: Reference
    entry: s.Syntax
    span: s.Span


def without_square(item: s.Syntax) -> s.Syntax:
    return item.base if isinstance(item, s.Sup) and item.script == s.Numeral(item.span, "2") else item


def deviation_in(item: s.Syntax) -> s.Syntax:
    """To know σ² is to know σ."""
    return without_square(item) if s.stem_of(item) in customs.DEVIATIONS else item


def is_dependence(definition: Definition) -> bool:
    """Whether it only says what a name depends on, as x = x(t) does."""
    head, *rest = s.factors_of(definition.body)
    is_call = len(rest) == 1 and s.bracket_of(rest[0]) is rest[0]
    return (
        is_call and all(map(plain_reference, rest[0].children)) and plain_reference(head) == definition.reference.whole
    )


def _solved(head: s.Syntax, body: s.Syntax) -> tuple[s.Syntax, s.Syntax]:
    """S⁻¹ = … and σ² = … define S and σ; only a letter for a deviation is known not to be negative."""
    if isinstance(head, s.Sup) and s.is_inverse(head.script) and plain_reference(head.base):
        return head.base, s.Sup(body.span, s.Group(body.span, "(", (body,)), head.script)
    if (deviation := deviation_in(head)) is not head:
        return deviation, s.Root(body.span, body)
    return head, body


def _without_logarithm(left: s.Syntax, body: s.Syntax) -> tuple[s.Items, s.Syntax]:
    """log L(θ) = … and −log L(θ) = … define L."""
    negated = isinstance(left, s.Terms) and left.signs == ("-",)
    first, *rest = s.factors_of(left.children[0] if negated else left)
    inside = s.factors_of(s.unbracketed(s.row_of(tuple(rest)))) if rest else ()
    is_likelihood = bool(inside) and s.is_letter(s.core_of(inside[0]), *customs.LIKELIHOODS, *customs.DENSITIES)
    if first != s.Operator(first.span, "log") or not is_likelihood:
        return s.factors_of(left), body
    exponent = s.Terms(body.span, (s.Group(body.span, "(", (body,)),), ("-" if negated else "+",))
    return inside, s.Factors(body.span, (s.Operator(body.span, "exp"), s.Group(body.span, "(", (exponent,))))


def head_of(chain: s.Chain, is_index: Callable[[str], bool]) -> Definition | None:
    left, body = chain.members[:2]
    if len(s.listed(body)) > 1:
        return None
    (head, *rest), body = _without_logarithm(left, body)
    if len(rest) > 1:
        return None
    head, body = (head, body) if rest else _solved(head, body)
    if (reference := plain_reference(head)) is None:
        return None
    if rest and isinstance(rest[0], s.Group) and (event := probability_of(reference, rest[0])):
        is_formula = not isinstance(body, s.Numeral | s.Fraction) or any(isinstance(x, s.Name) for x in body.walk())
        return (
            Definition(event, body, chain.span, head=(reference, rest[0]))
            if is_formula and not _has_chances(body)
            else None
        )
    reference = reference.split(is_index)
    letters = [index_name(place) for place in reference.places]
    if not all(letters) or len(set(letters)) < len(letters):
        return None
    return _function(reference, rest[0], body, chain.span) if rest else Definition(reference, body, chain.span)


def _function(reference: Reference, bracket: s.Syntax, body: s.Syntax, span: s.Span) -> Definition | None:
    if not isinstance(bracket, s.Group) or bracket.opening != "(" or reference.marks == "'":
        return None
    named = [item for item in bracket.given if plain_reference(without_square(item))]
    written = [*bracket.items, *named]
    parameters = tuple(filter(None, (plain_reference(without_square(item)) for item in written)))
    squared = tuple(without_square(item) is not item for item in written)
    if len({parameter.name for parameter in parameters}) < len(written):
        return None
    if any(
        square and each.letter.stem not in customs.DEVIATIONS for square, each in zip(squared, parameters, strict=True)
    ):
        return None
    if (
        reference.letter.stem in (customs.EXPECTATION, customs.VARIANCE)
        and reference.letter.font != "cal"
        and not _is_loss(reference, parameters, body)
    ):
        return None
    if reference.letter.stem in customs.DENSITIES and not _is_density_formula(reference, parameters, body):
        return None
    is_capital = all(each.letter.stem[0].isupper() for each in parameters)
    if (
        reference.name in (*customs.ENTROPIES, customs.INFORMATION)
        and is_capital
        and not _mentions_any(body, parameters)
    ):
        return None
    return Definition(reference, body, span, parameters, len(named), squared, (reference, bracket))


def _has_chances(body: s.Syntax, stems: Sequence[str] = customs.DENSITIES) -> bool:
    rows = (pairwise(s.factors_of(part)) for part in body.walk())
    return any(
        s.stem_of(head) in stems and s.bracket_of(after) and not isinstance(s.unbracketed(s.core_of(after)), s.Terms)
        for row in rows
        for head, after in row
    )


def _is_density_formula(reference: Reference, parameters: tuple[Reference, ...], body: s.Syntax) -> bool:
    """P(A) = 0.3 and p(x, y) = p(x)p(y) are facts about one law, and no functions of their letters."""
    if reference.letter.stem.upper() == "Q" and not _has_chances(body):
        return True
    return _mentions_any(body, parameters[:1]) and not _has_chances(
        body, customs.DENSITIES if reference.letter.stem != "Q" else ()
    )


def _is_loss(reference: Reference, parameters: tuple[Reference, ...], body: s.Syntax) -> bool:
    """Whether E(w) = … defines a function, where E(X) = μ states a mean."""
    if reference.letter.font in ("bb", "upright"):
        return False
    if parameters[0].letter.stem in customs.RANDOM_SCALARS and not any(
        s.operator_of(part) == "sum" or getattr(part, "opening", "") == "‖" for part in body.walk()
    ):
        return False
    is_long = any(isinstance(part, s.Group | s.Operator | s.Terms) for part in body.walk())
    is_weight = s.is_letter(parameters[0].letter, *customs.WEIGHTS)
    return bool(reference.slots) or (is_weight and is_long) or _mentions_any(body, parameters)


def components_of(chain: s.Chain) -> tuple[tuple[int, int], list[Component]] | None:
    """The shape and the entries in x = [x_1, x_2]ᵀ or A = [a_11 a_12; a_21 a_22]."""
    parent, (table, turned) = plain_reference(chain.members[0]), s.untransposed(chain.members[1])
    if parent is None or not isinstance(table, s.Group | s.Table) or getattr(table, "cases", False):
        return None
    rows = table.rows if isinstance(table, s.Table) else (table.items,)
    rows = tuple(zip(*rows, strict=False)) if turned or isinstance(table, s.Group) else rows
    found = []
    for down, row in enumerate(rows, 1):
        for across, cell in enumerate(row, 1):
            part = plain_reference(cell)
            if not part or not part.slots or part.letter.font or part.letter.stem != parent.letter.stem.lower():
                return None
            places = [place for place, length in ((down, len(rows)), (across, len(row))) if length > 1]
            numerals = tuple(s.Numeral(cell.span, str(place)) for place in places)
            entry = s.Sub(cell.span, s.Group(cell.span, "(", (chain.members[0],)), numerals)
            found.append(Component(part, entry, chain.span))
    is_full = len({part.reference.name for part in found}) == len(rows) * len(rows[0]) > 1
    return ((len(rows), len(rows[0])), found) if is_full else None


def _mentions_any(body: s.Syntax, parameters: tuple[Reference, ...]) -> bool:
    letters = {(parameter.letter.stem, parameter.letter.accents) for parameter in parameters}
    return any(
        isinstance(part, s.Name) and (part.stem, part.accents) in letters and not _is_label(part, body)
        for part in body.walk()
    )


def _is_label(letter: s.Name, body: s.Syntax) -> bool:
    return any(isinstance(part, s.Sub) and any(letter is item for item in part.items) for part in body.walk())


def _run_in(item: s.Syntax) -> s.Run | None:
    match item:
        case s.Group(items=(s.Run() as run,), given=()) | s.Table(rows=((s.Run() as run,),)) | (s.Run() as run):
            return run
    return None


def listing_of(chain: s.Chain) -> Listing | None:
    (parent, parent_turned), (table, turned) = map(s.untransposed, chain.members[:2])
    run = _run_in(table)
    if run is None or not plain_reference(parent):
        return None
    runs = (run, inner) if (inner := _run_in(run.template)) else (run,)
    member, member_turned = s.untransposed(runs[-1].template)
    letters = [each.index.stem for each in runs]
    reference = plain_reference(member)
    reference = reference and reference.split(letters.__contains__)
    if not reference or sorted(map(index_name, reference.places)) != sorted(letters):
        return None
    along_rows = run.vertical ^ turned ^ parent_turned
    if list(map(index_name, reference.places)) != letters:
        runs, along_rows = runs[::-1], not along_rows
    as_row = run.vertical and not (member_turned or turned or parent_turned)
    return Listing(reference, parent, runs, along_rows, as_row, chain.span)


class Range(NamedTuple):
    subjects: s.Items
    first: s.Syntax
    last: s.Syntax


def range_of(chain: s.Chain) -> Range | None:
    """`i = 1, …, n`, `y_i ∈ {1, …, K}`, `i ∈ [n]` or `1 ≤ i ≤ n`."""
    match chain.members, chain.relations:
        case (subjects, values), ("=",) | ("in",) if (run := _run_in(values)) and run.template == run.index:
            if chain.relations == ("in",) or getattr(values, "opening", "") == "":
                return Range(s.listed(subjects), run.first, run.last)
        case (subjects, s.Group(opening="[", items=(s.Name() as last,), given=())), ("in",):
            return Range(s.listed(subjects), s.Numeral(last.span, "1"), last)
        case (s.Numeral(digits="1") as first, subjects, last), ("<=", "<=") if not isinstance(last, s.Numeral):
            if all(index_name(letter) in customs.PLAIN_INDICES for letter in s.listed(subjects)):
                return Range(s.listed(subjects), first, last)
    return None


def probability_of(reference: Reference, bracket: s.Syntax) -> Reference | None:
    """P(y = 1 | x) as one name, which only a definition in the same words gives a meaning."""
    is_event = isinstance(bracket, s.Group) and any(isinstance(item, s.Chain) for item in bracket.children)
    if not is_event or reference.letter.stem not in customs.DENSITIES:
        return None
    return Reference(
        s.Name(reference.letter.span, "P"), (Slot("(", bracket), *reference.slots), "", (False, *reference.taken)
    )
