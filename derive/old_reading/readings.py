"""The plausible readings of a formula in a scope."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from derive import expressions as e
from derive.errors import InputError, LimitError, ShapeError, UnsupportedError
from derive.expressions.sizes import describe, size
from derive.old_reading import definitions, statements, variables
from derive.old_reading import syntax as s
from derive.old_reading.choices import MAX_READINGS, Choice, Choices, Failure, search
from derive.old_reading.definitions import GivenError
from derive.old_reading.elaborator import Elaborator
from derive.old_reading.limits import check_expansion
from derive.old_reading.randomness import check_loosely_known, random_hypotheses
from derive.old_reading.scope import Scope
from derive.old_reading.source import Fault, fault_of
from derive.old_reading.unknowns import Unknowns, is_open
from derive.old_reading.usage import SIZE_LETTERS

_MAX_PASSES = 12
_TRIES, _DOCUMENT_TRIES = 120, 40
_USUALLY_MATRICES = frozenset("ABCDHPQUVW")
_LAYOUTS = ("gradient", "jacobian", "tangent")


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

    def read_scope(self) -> None:
        at, scope = self.at, self.at.scope
        for key, entry in () if scope.document else {**scope.definitions, **scope.declarations}.items():
            if key[0] not in ("ones", "zeros", "I"):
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


def _count_letters(at: Elaborator) -> list[str]:
    """Undeclared letters that probably count something, as the n of 1/n."""
    scalars = {key[0] for key, (_, value) in at.guessed.items() if value.is_scalar and not key[1]}
    return [name for name in SIZE_LETTERS if name in scalars and (name in "nN" or at.scope.has("divisor", name))]


def _has_trace(at: Elaborator) -> bool:
    return any(s.operator_of(part) in ("trace", "rank") for part in at.frame.formula.walk())


def _settle_sizes(at: Elaborator) -> Scope:
    """Fix the sizes that no product or sum did. Returns the scope, in which a letter may now be a size."""
    sizes, scope = at.sizes, at.scope
    for _, unknown, value in sorted(at.defaults, key=lambda default: default[0]):
        if is_open(sizes.resolved(unknown)):
            sizes.unify(unknown, value)
    letters = _count_letters(at)
    wanted = [(sizes.resolved(length), item) for length, item in at.unsized if is_open(sizes.resolved(length))]
    lengths = list(dict.fromkeys(length for length, _ in wanted)) or (sizes.open() if len(sizes.open()) == 1 else [])
    data = [sizes.axis(value.rows) for name in "Xyt" for key, (_, value) in at.guessed.items() if key == (name, "")]
    if len(lengths) != 1 and (rows := [along for along in data if is_open(along)]):
        lengths = rows[:1]  # n counts the observations
    if letters and len(letters) == len(lengths) == 1:
        sizes.unify(lengths[0], size(letters[0]))
        at.note(f"{letters[0]} is the number of entries")
        return scope.changed(sizes=scope.sizes | {letters[0]})
    if letters and sizes.open():
        hint = "Give each sum its limits, and declare the shapes."
        raise at.frame.formula.span.error(f"it is not clear what {letters[0]} counts", hint, missing=(letters[0],))
    unsure = [name for name in "pdDk" if (name, "") in at.guessed and at.guessed[name, ""][1].is_scalar]
    if (
        unsure
        and any(value.shape for _, value in at.guessed.values() if any(map(is_open, sizes.axes(value.axes))))
        and _has_trace(at)
    ):
        hint = "Declare the shapes."
        raise at.frame.formula.span.error(f"it is not clear whether {unsure[0]} is a size", hint, missing=(unsure[0],))
    declared = {along for known in scope.declarations.values() for along in sizes.axes(known.axes) if along is not None}
    for length, item in wanted:
        in_use = any(length in sizes.axes(value.axes) for _, value in at.guessed.values())
        if is_open(sizes.resolved(length)) and not s.operator_of(item) and not in_use:
            if len(declared) > 1 and not scope.document:
                raise item.span.error(
                    f"the size of {item.span.text} does not follow from the formula",
                    f"Give it as a subscript: {item.span.text}_n.",
                )
            if len(declared) == 1:
                sizes.unify(length, *declared)
    sizes.name_the_rest(
        {name for _, name in scope.usage} | scope.sizes | {str(known) for known in e.size_symbols(*scope.built.symbols)}
    )
    return scope


def _sets_sizes(choice: Choice) -> bool:
    """Whether the choice fixes a size that may clash anywhere else, as that of X_j's being a row fixes j's."""
    return choice.key[0] in ("line", "listing", "filler")


def one_reading(
    items: s.Items, scope: Scope, choices: Choices, effort: Iterator[int], settle: bool = True
) -> Pass | Failure:
    """Read under one set of choices, again and again until no more sizes are learnt."""
    sizes, notes = Unknowns(scope.equal_sizes), dict[str, None]()
    for _ in range(_MAX_PASSES):
        sizes.changes = 0
        built = Pass(at := Elaborator(scope, choices, sizes, items[0], effort))
        at.notes.update(notes)
        try:
            built.read_scope()
            for item in items:
                built.read_formula(item)
            if settle and sizes.open():
                at.notes.clear()
                scope = _settle_sizes(at)
                notes |= at.notes
        except InputError as error:
            if not sizes.changes or isinstance(error, LimitError):
                # Another choice can only mend what depends on shapes.
                blamed = [*(at.trail if at.blamed is None else at.blamed), *filter(_sets_sizes, at.trail)]
                return Failure(
                    error, blamed if isinstance(error, ShapeError | GivenError | UnsupportedError) else [], at
                )
        if not sizes.changes:
            return built
    return Failure(items[0].span.error("the sizes in this formula cannot be worked out", "Declare the shapes."), [], at)


def _finished(built: Pass, span: s.Span) -> Reading:
    at, scope = built.at, built.at.scope
    for node in (*built.members, *built.links, *built.hypotheses):
        check_expansion(node, span)
    hypotheses = [*scope.built.hypotheses, *built.hypotheses, *at.implied]
    if at.loosely_known:
        check_loosely_known(at, [*built.members, *built.links])
    if at.moments:
        hypotheses += random_hypotheses(at, hypotheses, [*built.members, *built.links])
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
    capitals = [name for (name, _), (_, value) in at.guessed.items() if value.is_scalar and name in _USUALLY_MATRICES]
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
    return Reading(links, context, note, tuple(built.members), guessed, at.sources, layout)


def _is_general(named: e.Named) -> bool:
    return all(isinstance(argument, e.Index | e.Symbol) for argument in named.arguments)


def _got_further(failure: Failure, first: Failure) -> bool:
    if isinstance(failure.error, ShapeError | GivenError):
        return False
    own, best = fault_of(failure.error), fault_of(first.error)
    stopped_sooner = own and best and own.span.source == best.span.source and own.span.end <= best.span.start
    return not (stopped_sooner and failure.blamed)


def _refusal(failures: list[Failure], exhausted: bool, scope: Scope) -> InputError:
    """The error of the best reading. A clash of shapes stays one only if no reading could escape it."""
    first = failures[0]
    fault = fault_of(first.error)
    # A reading that got past the shapes has the more telling fault.
    other = next((each.error for each in failures if _got_further(each, first)), None)
    if not isinstance(first.error, ShapeError) or fault is None:
        return other or first.error
    blamed = {choice.key[1:3] for choice in first.blamed if choice.key[0] == "shape"}
    guessed = first.at.guessed
    doubtful = tuple(
        label for key, (label, value) in guessed.items() if key in blamed and (scope.document or value.shape)
    )
    if exhausted and not doubtful and other is None:
        return first.error
    hint = f"Declare the shape of {', '.join(doubtful)}." if doubtful else ""
    return other or InputError(Fault(fault.span, fault.cause, hint or fault.hint, doubtful))


def read_all(items: s.Items, scope: Scope, choices: Choices, to_judge: bool = True) -> tuple[Reading, ...]:
    """All plausible readings of what is to be judged, or else only the best one."""
    scope, effort = scope.noting(items), count()
    items = tuple(map(scope.spelt_out, items))

    def attempt(chosen: Choices) -> tuple[Reading, list[Choice]] | Failure:
        built = one_reading(items, scope, chosen, effort)
        if isinstance(built, Failure):
            return built
        if built.at.doubts and to_judge:
            return Failure(built.at.doubts[0], [], built.at)
        try:
            return _finished(built, items[0].span), built.at.trail
        except InputError as error:
            return Failure(error, [], built.at)

    found, failures, exhausted = search(
        attempt, choices, MAX_READINGS if to_judge else 1, _DOCUMENT_TRIES if scope.document else _TRIES
    )
    if not found:
        raise _refusal(failures, exhausted, scope)
    distinct = {(reading.links, reading.members, reading.context.hypotheses): reading for reading in reversed(found)}
    return tuple(reading for reading in found if any(reading is kept for kept in distinct.values()))


def read(item: s.Syntax, scope: Scope, choices: Choices | None = None) -> tuple[Reading, ...]:
    """The plausible readings of a clause, or of one member of a chain, best first."""
    return read_all((item,), scope, choices or {})
