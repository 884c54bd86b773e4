"""A derivation, written one line a step. Each method checks its step and returns a longer derivation."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from derive.derivations.printable import Printable
from derive.derivations.steps import Kind, Link, Step
from derive.derivations.wording import Prose, prose
from derive.errors import InputError, ShapeError, StepError
from derive.expressions import Expression, Named, Node, Relation, Statement, context_of
from derive.expressions.building import Operand, as_expression, relation
from derive.expressions.statements import Operator
from derive.proof import prove

Side: TypeAlias = Operand | Callable[[Expression], Expression]
Line: TypeAlias = Statement | Callable[[Any], Statement]
Reason: TypeAlias = str | Prose

_LEMMAS = 3  # earlier lines to try, one at a time, when the hypotheses alone give no proof

# The weak and the strict comparison of each direction that a chain can take.
_DIRECTIONS: tuple[tuple[Operator, Operator], ...] = (("<=", "<"), (">=", ">"), ("succeq", "succ"))


@dataclass(frozen=True, repr=False)
class Derivation(Printable):
    """Steps under the hypotheses `given`.

    Where a method takes a line, it also takes a function that computes the line from the one before. A reason is
    `prose`, and the arguments after it are its formulas.
    """

    title: str = ""
    given: Sequence[Statement] = ()
    steps: tuple[Step, ...] = ()
    remark: str | Prose = ""  # printed after the steps
    opening: Expression | None = None  # the left side of a chain that has no step yet

    def __post_init__(self) -> None:
        object.__setattr__(self, "given", tuple(self.given))
        object.__setattr__(self, "remark", prose(self.remark))
        for fact in self.given:
            _require_statement(fact)

    # Chains: a = b ≤ c.

    def start(self, expression: Operand) -> Self:
        """Open a chain."""
        return dataclasses.replace(self, opening=as_expression(expression))

    def then(self, operator: Operator, side: Side, reason: Reason, *formulas: Any) -> Self:
        """Continue the chain with any comparison."""
        return self._proved(*self._link(operator, side), prose(reason, *formulas))

    def equals(self, side: Side, reason: Reason, *formulas: Any) -> Self:
        return self.then("=", side, reason, *formulas)

    def at_least(self, side: Side, reason: Reason, *formulas: Any) -> Self:
        return self.then(">=", side, reason, *formulas)

    def at_most(self, side: Side, reason: Reason, *formulas: Any) -> Self:
        return self.then("<=", side, reason, *formulas)

    # Whole lines.

    def state(self, line: Line, reason: Reason, *formulas: Any) -> Self:
        """A line of its own."""
        return self._proved(self._line(line), Link.OPENS, prose(reason, *formulas))

    def hence(self, line: Line, reason: Reason, *formulas: Any) -> Self:
        """A line that follows from those above."""
        return self._proved(self._line(line), Link.FOLLOWS, prose(reason, *formulas))

    def define(self, named: Named, reason: Reason = "", *formulas: Any) -> Self:
        """Show what a name from `derive.define` or `derive.function` stands for."""
        if not isinstance(named, Named):
            raise InputError(f"{named} is not a definition; make one with derive.define or derive.function")
        return self._accepted(Relation(named, "=", named.body), Kind.DEFINITION, prose(reason, *formulas))

    def assume(self, line: Line, reason: Reason = "", *formulas: Any) -> Self:
        """A hypothesis of the steps below."""
        return self._accepted(self._line(line), Kind.ASSUMPTION, prose(reason, *formulas))

    def argue(self, line: Line, reason: Reason, *formulas: Any) -> Self:
        """A line that rests on reasoning in words. It is marked so, and is a hypothesis of the steps below."""
        return self._accepted(self._line(line), Kind.ARGUED, prose(reason, *formulas))

    def with_step(self, step: Step) -> Self:
        return dataclasses.replace(self, steps=(*self.steps, step), opening=None)

    # What has been derived.

    @property
    def hypotheses(self) -> tuple[Statement, ...]:
        """What the next step may rest on."""
        accepted = (step.statement for step in self.steps if step.kind in (Kind.ASSUMPTION, Kind.ARGUED))
        return tuple(dict.fromkeys((*self.given, *accepted)))

    @property
    def statement(self) -> Any:
        """The last line."""
        if not self.steps:
            raise InputError(f"{self._name} has no step yet; open a chain with start()")
        return self.steps[-1].statement

    @property
    def result(self) -> Expression:
        """The right side of the last line."""
        if not isinstance(self.statement, Relation):
            raise InputError(f"{self.statement} has no right side; open a chain with start()")
        return self.statement.right

    @property
    def conclusion(self) -> Relation:
        """What the last chain says of its two ends."""
        right = self.result
        first = max(place for place, step in enumerate(self.steps) if step.link is not Link.CONTINUES)
        links: list[Any] = [step.statement for step in self.steps[first:]]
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

    def _link(self, operator: Operator, side: Side) -> tuple[Relation, Link]:
        left, link = (self.result, Link.CONTINUES) if self.opening is None else (self.opening, Link.OPENS)
        right = side if isinstance(side, Node) or not callable(side) else side(left)
        try:
            return relation(left, operator, right), link
        except ShapeError as error:
            raise self._failure("", str(error)) from None

    def _line(self, line: Line) -> Statement:
        return _require_statement(line if isinstance(line, Node) or not callable(line) else line(self.statement))

    def _step(self, statement: Statement, kind: Kind, link: Link, reason: Prose) -> Step:
        hypotheses = tuple(dict.fromkeys((*self.hypotheses, *context_of(statement).hypotheses)))
        scope = (statement, *(step.statement for step in self.steps), *hypotheses)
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
        proof = prove(statement, step.hypotheses)
        for lemma in self._lemmas(step.hypotheses) if proof is None else ():
            if proof := prove(statement, (*step.hypotheses, lemma)):
                return self.with_step(dataclasses.replace(step, hypotheses=(*step.hypotheses, lemma), proof=proof))
        if proof is None:
            under = f"\n  given {'; '.join(map(str, step.hypotheses))}" if step.hypotheses else ""
            advice = "Check the line, or take a smaller step."
            raise self._failure(step.reason, f"cannot prove\n  {statement}{under}\n{advice}")
        return self.with_step(dataclasses.replace(step, proof=proof))


def _require_statement(item: Any) -> Statement:
    if not isinstance(item, Statement):
        raise InputError(f"{item!r} is not a statement; write derive.relation(left, '=', right), or use derive.parse")
    return item
