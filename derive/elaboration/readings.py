"""The plausible readings of a formula in a scope."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from derive import expressions as e
from derive.binding import customs
from derive.binding.scope import Key, Scope
from derive.elaboration import definitions, dependence, parts, statements, unstated, variables
from derive.elaboration.choices import Choice, Choices, Failure, Search, release
from derive.elaboration.context import Doubt, Elaborator
from derive.elaboration.definitions import GivenError
from derive.elaboration.elaborator import Rules
from derive.elaboration.expansion import check_expansion
from derive.elaboration.guesses import kind_of
from derive.elaboration.open_sizes import settle_sizes
from derive.elaboration.probability.probabilities import read_definitions
from derive.elaboration.probability.settling import settled
from derive.elaboration.unknowns import Unknowns
from derive.errors import InputError, LimitError, RangeError, ShapeError, UnsupportedError
from derive.expressions.sizes import describe
from derive.tex import syntax as s
from derive.tex.source import Fault, fault_of

_MAX_PASSES = 12
_LAYOUTS = ("gradient", "jacobian", "tangent")


@dataclass(frozen=True)
class Manner:
    """How hard to look for readings."""

    tries: int = 120
    sloppy: bool = False  # also those that only running text excuses
    unusual: bool = True  # also those that would only make a claim doubtful
    whole_scope: bool = True  # read every declaration and definition, and not only those in use


CAREFUL = Manner()
RUNNING_TEXT = Manner(tries=20, sloppy=True, whole_scope=False)


@dataclass(frozen=True)
class Reading:
    """One way to understand a formula. A chain is its links."""

    links: tuple[e.Statement, ...]
    context: e.Context
    note: str = ""  # what was chosen, where the notation left a choice
    members: tuple[e.Expression, ...] = ()
    guessed: Mapping[str, str] = field(default_factory=dict)  # the shapes of undeclared names, by their LaTeX
    sources: Mapping[Any, s.Span] = field(default_factory=dict)  # of each hypothesis, and of each definition by name
    choices: Choices = field(default_factory=dict)  # the layout of derivatives, to keep for the rest of a chain
    doubts: tuple[Doubt, ...] = ()
    unusual: bool = False  # a claim that holds only under such readings is doubtful
    kinds: Mapping[Key, str] = field(default_factory=dict)  # of the undeclared names
    demoted: tuple[str, ...] = ()  # in words, those that are read with fewer axes than their use shows


@dataclass
class Pass:
    """What one pass over a formula and its scope built."""

    at: Elaborator
    symbols: list[e.Expression] = field(default_factory=list)
    hypotheses: list[e.Statement] = field(default_factory=list)
    members: list[e.Expression] = field(default_factory=list)
    links: list[e.Statement] = field(default_factory=list)

    def _guarded(self, formula: s.Syntax, action: Any, given: bool = True) -> Any:
        at, mark = self.at, len(self.at.trail)
        try:
            with at.within(formula=formula):
                return action()
        except InputError as error:
            located = at.locate(error, formula.span, mark)
            raise (definitions.in_given(located) if given else located) from None

    def read_scope(self, whole: bool) -> None:
        at, scope = self.at, self.at.scope
        for key, entry in {**scope.definitions, **scope.declarations}.items() if whole else ():
            if key[0] not in ("ones", "zeros", *customs.IDENTITY):
                reference = entry.reference
                formula = getattr(entry, "body", reference.letter)
                self.symbols.append(self._guarded(formula, lambda: variables.known(at, reference)))  # noqa: B023
        for clause in scope.hypotheses:
            found = self._guarded(clause, lambda: statements.statements_of(at, scope.spelt_out(clause)))  # noqa: B023
            self.hypotheses += found
            at.sources.update(dict.fromkeys(found, clause.span))

    def read_formula(self, item: s.Syntax) -> None:
        at = self.at
        if isinstance(item, s.Property):
            self.links += self._guarded(item, lambda: statements.statements_of(at, item), given=False)
            return
        chain = item if isinstance(item, s.Chain) else s.Chain(item.span, (item,))
        members, links = self._guarded(chain, lambda: statements.chain_of(at, chain), given=False)
        self.members += members
        self.links += links


def _sets_sizes(choice: Choice) -> bool:
    """Whether the choice fixes a size that may clash anywhere else, as that of X_j's being a row fixes j's."""
    return choice.key[0] in ("line", "listing", "filler", "singular values")


def _is_final(error: InputError, sizes: Unknowns) -> bool:
    """Whether shapes clash that have no stale size in them, so that another pass would only word it better."""
    shapes = getattr(fault_of(error), "shapes", None)
    return shapes is not None and all(sizes.axes(axes) == axes for axes in shapes)


def one_reading(
    items: s.Items,
    scope: Scope,
    choices: Choices,
    effort: Iterator[int],
    whole_scope: bool,
    settle: bool = True,
    is_shown: bool = True,
) -> Pass | Failure:
    """Read under one set of choices, again and again until no more sizes are learnt.

    Unless a clash of shapes `is_shown`, its message may have stale parts.
    """
    sizes, notes, doubts = Unknowns(scope.equal_sizes), dict[str, None](), list[Doubt]()
    for _ in range(_MAX_PASSES):
        sizes.changes = 0
        built = Pass(at := Rules(scope, choices, sizes, items[0], effort))
        at.notes.update(notes)
        at.doubts += doubts
        try:
            built.read_scope(whole_scope)
            for item in items:
                built.read_formula(item)
            if whole_scope:
                built.hypotheses += list(parts.defined_parts(at, [*built.members, *built.links]))
            if at.chance.is_used:
                read_definitions(at)
            if settle and sizes.open():
                at.notes.clear()
                at.doubts.clear()
                scope = settle_sizes(at)
                notes, doubts = notes | at.notes, doubts + at.doubts
        except InputError as error:
            release(error)
            if not sizes.changes or isinstance(error, LimitError) or (not is_shown and _is_final(error, sizes)):
                # Another choice can only mend what depends on shapes.
                blamed = [*(at.trail if at.blamed is None else at.blamed), *filter(_sets_sizes, at.trail)]
                blamed = [each for each in blamed if each.key[0] == "shape" or not isinstance(error, RangeError)]
                return Failure(
                    error,
                    blamed if isinstance(error, ShapeError | GivenError | RangeError | UnsupportedError) else [],
                    at,
                )
        if not sizes.changes:
            return built
    return Failure(items[0].span.error("the sizes in this formula cannot be worked out", "Declare the shapes."), [], at)


def _finished(built: Pass, span: s.Span, manner: Manner) -> Reading:
    at, scope = built.at, built.at.scope
    for node in (*built.members, *built.links, *built.hypotheses):
        check_expansion(node, span)
    hypotheses = [*scope.built.hypotheses, *built.hypotheses, *at.implied]
    hypotheses += unstated.customary_signs(at) if manner.whole_scope else []
    if at.chance.is_used:
        claimed, hypotheses = settled(at, span, [*built.members, *built.links], hypotheses)
        built.members, built.links = claimed[: len(built.members)], claimed[len(built.members) :]
    for link in built.links:
        unstated.doubt_functions(at, link, hypotheses, span)
        if manner.whole_scope:  # a document has its own rule, which knows the prose
            unstated.doubt_letters(at, link, hypotheses)
    used = [*built.symbols, *built.members, *built.links, *hypotheses]
    symbols = sorted(frozenset().union(*(node.symbols for node in used)), key=lambda symbol: symbol.name)
    named = {
        value.name: value
        for value, _ in reversed(at.named.values())
        if isinstance(value, e.Named) and _is_general(value)
    }
    context = scope.built | e.Context(tuple(symbols), tuple(dict.fromkeys(hypotheses)), tuple(reversed(named.values())))
    guessed = {label: describe(value.axes) for label, value in at.guessed.values()}
    notes = [f"{value} is {describe(value.axes)}" for _, value in at.guessed.values() if not value.is_scalar]
    capitals = [name for (name, _), (_, value) in at.guessed.items() if value.is_scalar and name in customs.MATRICES]
    notes += [f"{' and '.join(capitals)} are scalars, since no shape is given"] * (len(capitals) > 1)
    merged = [
        f"{old} is {new}"
        for old, new in at.sizes.known.items()
        if not old.is_Dummy and (old, new) not in scope.equal_sizes
    ]
    if at.choices.get(("gradient",)):
        notes.append("a gradient is a row")
    layout = {choice.key: at.choices.get(choice.key, 0) for choice in at.trail if choice.key[0] in _LAYOUTS}
    links = tuple(e.declared(link, context) for link in built.links)
    note = "; ".join([*notes, *merged, *at.notes])
    kinds = {key: kind_of(value.axes) for key, (_, value) in at.guessed.items()}
    return Reading(
        links,
        context,
        note,
        tuple(built.members),
        guessed,
        at.sources,
        layout,
        tuple(at.doubts),
        False,
        kinds,
        tuple(at.demoted),
    )


def _is_general(named: e.Named) -> bool:
    return all(isinstance(argument, e.Index | e.Symbol) for argument in named.arguments)


def _got_further(failure: Failure, first: Failure) -> bool:
    if isinstance(failure.error, ShapeError | GivenError):
        return False
    own, best = fault_of(failure.error), fault_of(first.error)
    stopped_sooner = own and best and own.span.source == best.span.source and own.span.end <= best.span.start
    return not (stopped_sooner and failure.blamed)


def _refusal(failures: list[Failure], exhausted: bool, manner: Manner) -> InputError:
    """The error of the best reading. A clash of shapes stays one only if no reading could escape it."""
    first = failures[0]
    fault = fault_of(first.error)
    # A reading that got past the shapes has the more telling fault.
    other = next((each.error for each in failures if _got_further(each, first)), None)
    if not isinstance(first.error, ShapeError) or fault is None:
        return other or first.error
    blamed = {choice.key[1:3] for choice in first.blamed if choice.key[0] == "shape" and choice.options > 1}
    guessed = first.at.guessed
    doubtful = tuple(
        label for key, (label, value) in guessed.items() if key in blamed and (manner.sloppy or value.shape)
    )
    if exhausted and not doubtful and other is None:
        return first.error
    hint = f"Declare the shape of {', '.join(doubtful)}." if doubtful else ""
    return other or InputError(Fault(fault.span, fault.cause, hint or fault.hint, doubtful, "guessed-shapes"))


def readings_of(
    items: s.Items, scope: Scope, manner: Manner = CAREFUL, choices: Choices | None = None
) -> Iterator[Reading]:
    """The plausible readings of some clauses, best first. If there is none, raises the error of the best attempt."""
    scope, effort = scope.noting(items), count()
    items = tuple(map(scope.spelt_out, items))
    scope = dependence.with_dependents(scope, items[0])

    search, seen = Search(choices or {}, manner.tries, manner.sloppy, manner.unusual), set[tuple]()

    def attempt(chosen: Choices) -> tuple[Reading, list[Choice]] | Failure:
        built = one_reading(items, scope, chosen, effort, manner.whole_scope, is_shown=not (seen or search.failures))
        if isinstance(built, Failure):
            return built
        try:
            return _finished(built, items[0].span, manner), built.at.trail
        except InputError as error:
            return Failure(error, [], built.at)

    for reading, unusual in search.results(attempt):
        if (meaning := (reading.links, reading.members, reading.context.hypotheses)) not in seen:
            seen.add(meaning)
            yield replace(reading, unusual=unusual)
    if not seen:
        raise _refusal(search.failures, search.is_exhausted, manner)
