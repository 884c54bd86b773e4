"""Recognise the equations that give something a name: definitions, and listings of a matrix's rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from derive.reading import syntax as s
from derive.reading.references import Reference, index_name, plain_reference, reference_of

DENSITIES = ("p", "P", "q", "Pr")  # told apart by the letters of their arguments: p(x) is not p(y)


@dataclass(frozen=True)
class Definition:
    reference: Reference
    body: s.Syntax
    span: s.Span
    parameters: tuple[Reference, ...] | None = None  # None for a symbol
    conditioned: int = 0  # how many of the parameters follow a bar or a semicolon

    @property
    def signature(self) -> tuple:
        parameters = self.parameters or ()
        stems = [parameter.letter.stem for parameter in parameters] if self.reference.name in DENSITIES else []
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


def head_of(chain: s.Chain, is_index: Callable[[str], bool]) -> Definition | None:
    head, *rest = s.factors_of(chain.members[0])
    reference, body = plain_reference(head), chain.members[1]
    if reference is None or len(rest) > 1 or isinstance(body, s.Unread) or len(s.listed(body)) > 1:
        return None
    reference = reference.split(is_index)
    letters = [index_name(place) for place in reference.places]
    if not all(letters) or len(set(letters)) < len(letters):
        return None
    if not rest:
        return Definition(reference, body, chain.span)
    bracket = rest[0]
    if not isinstance(bracket, s.Group) or bracket.opening != "(" or reference.marks == "'":
        return None
    if reference.letter.stem in ("E", "V") and reference.letter.font in ("bb", "upright"):
        return None
    first, later = (list(map(plain_reference, items)) for items in (bracket.items, bracket.given))
    parameters = tuple(filter(None, first + later))
    if not all(first) or len({parameter.name for parameter in parameters}) < len(parameters):
        return None
    definition = Definition(reference, body, chain.span, parameters, len(parameters) - len(first))
    if reference.name in ("E", "V") and not _mentions_any(body, parameters):
        return None  # E(X) = μ states a mean
    return definition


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


def range_of(chain: s.Chain) -> tuple[list[str], s.Syntax] | None:
    """The letters and the last value in `i = 1, …, n`, `i, j ∈ {1, …, n}` or `1 ≤ i ≤ n`."""
    match chain.members, chain.relations:
        case (letters, values), ("=",) | ("in",) if (run := _run_in(values)) and run.template == run.index:
            last = run.last
        case (s.Numeral(digits="1"), letters, last), ("<=", "<=") if not isinstance(last, s.Numeral):
            if not all(index_name(letter) in ("i", "j") for letter in s.listed(letters)):
                return None
        case _:
            return None
    names = list(map(index_name, s.listed(letters)))
    return (names, last) if all(names) else None
