"""Check derivatives and minimisers with the oracle, and turn them into NumPy source."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from derive import expressions as e
from derive.calculus.differentiating import unworked
from derive.derivations import Derivation, Kind
from derive.errors import StepError, UnsupportedError
from derive.expressions import Expression, Statement
from numeric.oracle import examine

if TYPE_CHECKING:
    from derive.calculus.outcomes import Minimisation


@dataclass(frozen=True)
class Backing:
    """What the oracle could say for a result. One that it refutes is never returned."""

    points: int
    doubts: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.doubts:
            return f"Not checked numerically in full: {'; '.join(dict.fromkeys(self.doubts))}."
        return f"Checked numerically at {self.points} random point{'s' * (self.points != 1)}."


def _backing(claims: Sequence[tuple[Statement, Sequence[Statement]]]) -> Backing:
    points, doubts = 0, []
    for statement, hypotheses in claims:
        evidence = examine(statement, hypotheses, thorough=False)
        if evidence.counterexample is not None:
            raise StepError(
                f"the numeric check refutes what was derived, which is a fault in chalkproof:\n  {statement}\n"
                f"{evidence.counterexample.to_text()}"
            )
        points += evidence.points
        doubts += [evidence.doubt] if evidence.doubt else []
    return Backing(points, tuple(doubts))


def check_derivative(loss: Expression, variable: Expression, result: Expression, order: int = 1) -> Backing:
    """Compare a gradient, or with order 2 a Hessian, with the oracle's own derivative. Raises StepError if wrong."""
    claim = e.Relation(unworked(loss, variable, order), "=", result)
    return _backing([(claim, e.context_of(loss).hypotheses)])


def check_steps(derivation: Derivation) -> Backing:
    """Test each step that is a claim, under its own hypotheses. Raises StepError if one is wrong."""
    claims = (step for step in derivation.steps if step.kind in (Kind.PROVED, Kind.ARGUED))
    return _backing([(step.statement, step.hypotheses) for step in claims])


def check_conditions(found: "Minimisation") -> None:
    """Refuse a solution whose conditions seem to contradict the hypotheses."""
    for condition in found.conditions if found.solutions else ():
        trivial = e.Relation(condition.args[0], "=", condition.args[0])
        if (
            not examine(trivial, (*found.given, condition), False).points
            and examine(trivial, found.given, False).points
        ):
            raise UnsupportedError(
                f"the closed form needs {condition}, and no point was found at which that and the hypotheses hold"
            )


def source_of(loss: Expression, variable: Expression, result: Expression, name: str) -> str:
    """A NumPy function with the variable first, as SciPy's optimisers call it, and then the loss's other symbols.

    The sizes and indices that those do not show come last.
    """
    from numeric.compiler import numpy_source

    symbols = sorted(loss.symbols | result.symbols, key=lambda s: (s not in variable.symbols, -len(s.shape), s.name))
    sizes = sorted(e.size_symbols(result) - e.size_symbols(*symbols), key=str)
    return numpy_source([*symbols, *map(str, sizes), *sorted(result.free_indices, key=str)], result, name)
