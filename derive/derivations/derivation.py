"""A derivation, written one line a step. Each method checks its step and returns a longer derivation.

LaTeX means nothing without a scope. From its first line of LaTeX on, a derivation only notes its steps, and checks them
when a lesson, or `read`, supplies one.
"""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

from derive.derivations.places import Place, callers_place, written_at
from derive.derivations.printable import Printable
from derive.derivations.scope import Awaited, Scope
from derive.derivations.steps import Kind, Link, Step
from derive.derivations.verbatim import Maths, Unread
from derive.derivations.wording import Prose, prose
from derive.errors import InputError, ShapeError, StepError
from derive.expressions import Expression, Named, Node, Relation, Statement, context_of
from derive.expressions.building import Operand, as_expression, relation
from derive.expressions.statements import Operator
from derive.proof import prove

Latex: TypeAlias = str | Awaited
Side: TypeAlias = Operand | Latex | Callable[[Expression], Expression]
Line: TypeAlias = Statement | Latex | Callable[[Any], Statement]
Reason: TypeAlias = str | Prose

_LEMMAS = 3  # earlier lines to try, one at a time, when the hypotheses alone give no proof

# The weak and the strict comparison of each direction that a chain can take.
_DIRECTIONS: tuple[tuple[Operator, Operator], ...] = (("<=", "<"), (">=", ">"), ("succeq", "succ"))


class Waiting(NamedTuple):
    add: Callable[[Any, Scope], Any]
    place: Place


@dataclass(frozen=True, repr=False)
class Derivation(Printable):
    """Steps under the hypotheses `given`.

    Where a method takes a line, it also takes LaTeX, or a function that computes the line from the one before. A
    reason is `prose`, and the arguments after it are its formulas.
    """

    title: str = ""
    given: Sequence[Any] = ()  # statements or LaTeX; once read, statements only
    steps: tuple[Step, ...] = ()
    remark: str | Prose = ""  # printed after the steps
    opening: Expression | Maths | None = None  # the left side of a chain that has no step yet
    waiting: tuple[Waiting, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "given", tuple(self.given))
        object.__setattr__(self, "remark", prose(self.remark))
        for fact in self.given:
            if not isinstance(fact, Latex):
                _require_statement(fact)

    # Chains: a = b ≤ c.

    def start(self, expression: Operand | Latex) -> Self:
        """Open a chain."""

        def add(above: Self, scope: Scope) -> Self:
            found = scope.line(expression, above.hypotheses)
            return dataclasses.replace(above, opening=found if isinstance(found, Maths) else _require_side(found))

        return self._next(expression, add)

    def then(self, operator: Operator, side: Side, reason: Reason, *formulas: Any) -> Self:
        """Continue the chain with any comparison."""
        why = prose(reason, *formulas)
        return self._next(side, lambda above, scope: above._proved(*above._link(operator, side, scope), why))

    def equals(self, side: Side, reason: Reason, *formulas: Any) -> Self:
        return self.then("=", side, reason, *formulas)

    def at_least(self, side: Side, reason: Reason, *formulas: Any) -> Self:
        return self.then(">=", side, reason, *formulas)

    def at_most(self, side: Side, reason: Reason, *formulas: Any) -> Self:
        return self.then("<=", side, reason, *formulas)

    # Whole lines.

    def state(self, line: Line, reason: Reason, *formulas: Any) -> Self:
        """A line of its own."""
        why = prose(reason, *formulas)
        return self._next(line, lambda above, scope: above._proved(above._line(line, scope), Link.OPENS, why))

    def hence(self, line: Line, reason: Reason, *formulas: Any) -> Self:
        """A line that follows from those above."""
        why = prose(reason, *formulas)
        return self._next(line, lambda above, scope: above._proved(above._line(line, scope), Link.FOLLOWS, why))

    def define(self, named: Named | str, reason: Reason = "", *formulas: Any) -> Self:
        """Show what a name from `derive.define` or `derive.function` stands for, or give one: `r := Xw - y`."""
        why = prose(reason, *formulas)

        def add(above: Self, scope: Scope) -> Self:
            found = scope.declare(named) if isinstance(named, str) else named
            if not isinstance(found, Named):
                raise InputError(f"{named} is not a definition; make one with derive.define or derive.function")
            return above._accepted(Relation(found, "=", found.body), Kind.DEFINITION, why)

        return self._next(named, add)

    def assume(self, line: Line, reason: Reason = "", *formulas: Any) -> Self:
        """A hypothesis of the steps below."""
        why = prose(reason, *formulas)
        return self._next(line, lambda above, scope: above._accepted(above._line(line, scope), Kind.ASSUMPTION, why))

    def argue(self, line: Line, reason: Reason, *formulas: Any) -> Self:
        """A line that rests on reasoning in words. It is marked so, and is a hypothesis of the steps below."""
        why = prose(reason, *formulas)
        return self._next(line, lambda above, scope: above._accepted(above._line(line, scope), Kind.ARGUED, why))

    def with_step(self, step: Step) -> Self:
        return dataclasses.replace(self, steps=(*self.steps, step), opening=None)

    # Reading LaTeX.

    def read(self, given: Sequence[Any] = ()) -> Self:
        """With its LaTeX read and its steps checked, outside a lesson. `given` is as for `derive.parse`."""
        scope = Scope()
        entries = [given] if isinstance(given, str) else given
        scope.learn(*(entry for entry in entries if isinstance(entry, Expression)))
        scope.assumptions = scope.facts(entry for entry in entries if not isinstance(entry, Expression))
        return self.read_in(scope)

    def read_in(self, scope: Scope) -> Self:
        scope.learn(*(step.statement for step in self.steps))
        if self._waits and id(self) not in scope.derivations:
            given = dict.fromkeys((*scope.assumptions, *scope.facts(self.given)))
            done = dataclasses.replace(self, given=tuple(given), waiting=())
            for add, place in self.waiting:
                with written_at(place):
                    done = add(done, scope)
                scope.learn(done.steps[-1].statement if done.opening is None else done.opening)
            scope.derivations[id(self)] = done
        return scope.derivations.get(id(self), self)

    @property
    def _waits(self) -> bool:
        return bool(self.waiting) or any(isinstance(fact, Latex) for fact in self.given)

    def _next(self, line: Any, add: Callable[[Self, Scope], Self]) -> Self:
        if self._waits or isinstance(line, Latex):
            return dataclasses.replace(self, waiting=(*self.waiting, Waiting(add, callers_place())))
        return add(self, Scope())

    def _awaited(self, part: str) -> Any:
        return Awaited(lambda scope: getattr(self.read_in(scope), part))

    # What has been derived.

    @property
    def hypotheses(self) -> tuple[Statement, ...]:
        """What the next step may rest on."""
        accepted = (step.statement for step in self.steps if step.kind in (Kind.ASSUMPTION, Kind.ARGUED))
        return tuple(dict.fromkeys((*self.given, *accepted)))

    @property
    def statement(self) -> Any:
        """The last line."""
        if self._waits:
            return self._awaited("statement")
        if not self.steps:
            raise InputError(f"{self._name} has no step yet; open a chain with start()")
        return self.steps[-1].statement

    @property
    def result(self) -> Expression:
        """The right side of the last line."""
        if self._waits:
            return self._awaited("result")
        if isinstance(self.statement, Unread):
            raise InputError(
                f"the last line of {self._name} is unchecked, so it gives no result: {self.statement.cause}"
            )
        if not isinstance(self.statement, Relation):
            raise InputError(f"{self.statement} has no right side; open a chain with start()")
        return self.statement.right

    @property
    def conclusion(self) -> Relation:
        """What the last chain says of its two ends."""
        if self._waits:
            return self._awaited("conclusion")
        right = self.result
        first = max(place for place, step in enumerate(self.steps) if step.link is not Link.CONTINUES)
        links: list[Any] = [step.statement for step in self.steps[first:]]
        if any(isinstance(link, Unread) for link in links):
            raise InputError(f"the last chain of {self._name} has an unchecked link, so it has no conclusion")
        operators = [link.operator for link in links if link.operator != "="]
        if len(operators) < 2:
            return Relation(links[0].left, operators[0] if operators else "=", right)
        for weak, strict in _DIRECTIONS:
            if {weak, strict}.issuperset(operators):
                return Relation(links[0].left, strict if strict in operators else weak, right)
        raise InputError(f"the last chain of {self._name} mixes {' and '.join(operators)}, so it has no conclusion")

    @property
    def _name(self) -> str:
        return repr(self.title) if self.title else "the derivation"

    def _failure(self, reason: Prose | str, cause: str) -> StepError:
        return StepError(f"step {len(self.steps) + 1} of {self._name}{f' ({reason})' if reason else ''}: {cause}")

    def _link(self, operator: Operator, side: Side, scope: Scope) -> tuple[Statement, Link]:
        left: Any = self.opening
        if left is None:
            is_link = isinstance(self.statement, Unread) and self.statement.left is not None
            left = self.statement.right if is_link else self.result
        link = Link.CONTINUES if self.opening is None else Link.OPENS
        right = scope.side(side, left, self.hypotheses)
        if callable(right) and not isinstance(right, Node):
            if isinstance(left, Maths):
                raise InputError(f"nothing can be computed from {left.source}, which was not read: {left.cause}")
            right = right(left)
        right = right if isinstance(right, Maths) else _require_side(right)
        if isinstance(left, Maths) or isinstance(right, Maths):
            return Unread(right, left, operator), link
        try:
            return relation(left, operator, right), link
        except ShapeError as error:
            raise self._failure("", str(error)) from None

    def _line(self, line: Line, scope: Scope) -> Statement:
        found = scope.line(line, self.hypotheses)
        if isinstance(found, Maths):
            return Unread.whole(found.source, found.cause)
        return _require_statement(found if isinstance(found, Node) or not callable(found) else found(self.statement))

    def _step(self, statement: Statement, kind: Kind, link: Link, reason: Prose) -> Step:
        hypotheses = tuple(dict.fromkeys((*self.hypotheses, *context_of(statement).hypotheses)))
        scope = (statement, *(step.statement for step in self.steps), *hypotheses)
        kind = Kind.UNCHECKED if isinstance(statement, Unread) else kind
        return Step(statement, reason.filled(scope), kind, hypotheses, None, link)

    def _accepted(self, statement: Statement, kind: Kind, reason: Prose) -> Self:
        return self.with_step(self._step(statement, kind, Link.OPENS, reason))

    def _lemmas(self, hypotheses: Sequence[Statement]) -> list[Statement]:
        """The last few proved lines. One that needed more than these hypotheses would smuggle it in."""
        known, lemmas = set(hypotheses), []
        for step in self.steps:
            if step.proof and known.issuperset((*step.hypotheses, *step.conditions)):
                known.add(step.statement)
                lemmas.append(step.statement)
        return lemmas[::-1][:_LEMMAS]

    def _proved(self, statement: Statement, link: Link, reason: Prose) -> Self:
        step = self._step(statement, Kind.PROVED, link, reason)
        if step.kind is Kind.UNCHECKED:
            return self.with_step(step)
        proof = prove(statement, step.hypotheses)
        for lemma in self._lemmas(step.hypotheses) if proof is None else ():
            if proof := prove(statement, (*step.hypotheses, lemma)):
                return self.with_step(dataclasses.replace(step, hypotheses=(*step.hypotheses, lemma), proof=proof))
        if proof is None:
            under = f"\n  given {'; '.join(map(str, step.hypotheses))}" if step.hypotheses else ""
            advice = "Check the line, or take a smaller step."
            raise self._failure(step.reason, f"cannot prove\n  {statement}{under}\n{advice}")
        return self.with_step(dataclasses.replace(step, proof=proof))


def _require_side(item: Any) -> Expression:
    if isinstance(item, Statement):
        raise InputError(f"{item} is a whole line, where one side is needed; give it to state() or hence()")
    return as_expression(item)


def _require_statement(item: Any) -> Statement:
    if not isinstance(item, Statement):
        raise InputError(f"{item!r} is not a statement; write a whole line, in LaTeX or with derive.relation")
    return item
