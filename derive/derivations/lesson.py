"""A lesson: symbols, prose, derivations, pitfalls and exercises."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from derive.derivations.blocks import Figure, Heading
from derive.derivations.derivation import Derivation
from derive.derivations.places import Place, callers_place, written_at
from derive.derivations.printable import Printable
from derive.derivations.scope import Scope
from derive.derivations.steps import Step
from derive.derivations.verbatim import Unread
from derive.derivations.wording import Prose, prose
from derive.errors import InputError, ShapeError
from derive.expressions import Context, Node, Statement, Symbol, context_of, declared


@dataclass(frozen=True)
class Pitfall:
    """A tempting statement that is false. `numeric.verify` passes it only if the checker refutes it."""

    claim: Any  # a statement or LaTeX; in a lesson, a statement
    explanation: str | Prose
    given: Sequence[Any] = ()
    counterexample: tuple[tuple[Statement, ...], ...] = ()  # rows of values, from numeric.lessons.with_counterexamples
    place: Place = field(default_factory=callers_place, compare=False, repr=False)


@dataclass(frozen=True)
class Exercise:
    question: str | Prose
    solution: Derivation
    remark: str | Prose = ""  # follows the solution
    hint: str | Prose = ""


Part: TypeAlias = str | Prose | Heading | Derivation | Pitfall | Figure


@dataclass(frozen=True, repr=False, eq=False)
class Lesson(Printable):
    """In any of its texts, {name} stands for one of its symbols, definitions or sizes, and $…$ is LaTeX.

    A symbol, an assumption or a result may be given as LaTeX too. The lesson reads it, and keeps the node.
    """

    name: str
    title: str
    symbols: Mapping[Any, str | Prose] = field(default_factory=dict)  # each with its meaning
    assumptions: Sequence[Any] = ()
    body: Sequence[Part] = ()
    results: Mapping[str, Any] = field(default_factory=dict)
    exercises: Sequence[Exercise] = ()
    notation: Mapping[str, str] = field(default_factory=dict)  # the new name of each symbol that was renamed
    checks: Callable[..., Any] | None = None  # as for numeric.verify

    def __post_init__(self) -> None:
        scope = Scope()
        symbols = {scope.declare(symbol): meaning for symbol, meaning in self.symbols.items()}
        scope.assumptions = scope.facts(self.assumptions)
        self.__dict__.update(
            symbols=symbols,
            assumptions=scope.assumptions,
            body=tuple(_with_formulas_read(part, scope) for part in self.body),
            exercises=tuple(_with_formulas_read(exercise, scope) for exercise in self.exercises),
        )
        # Results carry every symbol, so that lambdify accepts arguments that one of them does not use.
        context = Context(tuple(key for key in symbols if isinstance(key, Symbol)), scope.assumptions)
        results = {name: scope.formula(result) for name, result in self.results.items()}
        for name, result in results.items():
            if not isinstance(result, Node):
                raise InputError(f"the result {name!r} is not an expression; use a derivation's .result")

        formulas = (*symbols, *(step.statement for step in self.steps), *(pitfall.claim for pitfall in self.pitfalls))

        def filled(part: Any) -> Any:
            match part:
                case str() | Prose():
                    return scope.prose(prose(part).filled(formulas))
                case Heading(text, level):
                    return Heading(filled(text), level)
                case Pitfall(explanation=explanation):
                    return dataclasses.replace(part, explanation=filled(explanation))
                case Exercise(question, solution, remark, hint):
                    return Exercise(filled(question), filled(solution), filled(remark), filled(hint))
                case Derivation(steps=steps, remark=remark):
                    steps = tuple(dataclasses.replace(step, reason=scope.prose(step.reason)) for step in steps)
                    return dataclasses.replace(part, steps=steps, remark=scope.prose(prose(remark)))
                case Figure():
                    return part
            raise InputError(f"a lesson holds text, headings, derivations, pitfalls and figures, not {part!r}")

        self.__dict__.update(
            symbols={symbol: filled(meaning) for symbol, meaning in symbols.items()},
            body=tuple(map(filled, self.body)),
            results={name: declared(result, context) for name, result in results.items()},
            exercises=tuple(map(filled, self.exercises)),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lesson) and self.__dict__ == other.__dict__

    def __hash__(self) -> int:
        return hash((self.name, self.title))

    @property
    def derivations(self) -> tuple[Derivation, ...]:
        """Those of the body, then the solutions."""
        taught = (part for part in self.body if isinstance(part, Derivation))
        return *taught, *(exercise.solution for exercise in self.exercises)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for derivation in self.derivations for step in derivation.steps)

    @property
    def pitfalls(self) -> tuple[Pitfall, ...]:
        return tuple(part for part in self.body if isinstance(part, Pitfall))

    @property
    def figures(self) -> tuple[str, ...]:
        return tuple(part.name for part in self.body if isinstance(part, Figure))

    def hypotheses_of(self, pitfall: Pitfall) -> tuple[Statement, ...]:
        """All that a counterexample must meet."""
        return tuple(dict.fromkeys((*self.assumptions, *pitfall.given, *context_of(pitfall.claim).hypotheses)))


def _with_formulas_read(part: Any, scope: Scope) -> Any:
    match part:
        case Derivation():
            return part.read_in(scope)
        case Exercise(solution=Derivation() as solution):
            return dataclasses.replace(part, solution=solution.read_in(scope))
        case Exercise(question):
            raise InputError(f"the solution of {str(question)!r} must be a Derivation; words go in its remark")
        case Pitfall(claim, given=given):
            with written_at(part.place):
                facts = scope.facts(given)
                try:
                    claim = scope.formula(claim, (*scope.assumptions, *facts))
                except ShapeError as error:  # it has no node, and is refuted already
                    claim = Unread.whole(claim, str(error).splitlines()[0])
                if not isinstance(claim, Statement):
                    raise InputError(f"a pitfall is a false statement, and {claim} states nothing")
            return dataclasses.replace(part, claim=claim, given=facts)
    return part
