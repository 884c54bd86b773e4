"""A lesson: symbols, prose, derivations, pitfalls and exercises."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from derive.derivations.blocks import Figure, Heading
from derive.derivations.derivation import Derivation
from derive.derivations.printable import Printable
from derive.derivations.steps import Step
from derive.derivations.wording import Prose, prose
from derive.errors import InputError
from derive.expressions import Context, Named, Node, Statement, Symbol, context_of, declared


@dataclass(frozen=True)
class Pitfall:
    """A tempting statement that is false. `numeric.verify` passes it only if the checker refutes it."""

    claim: Statement
    explanation: str | Prose
    given: Sequence[Statement] = ()
    counterexample: tuple[tuple[Statement, ...], ...] = ()  # rows of values, from numeric.lessons.with_counterexamples


@dataclass(frozen=True)
class Exercise:
    question: str | Prose
    solution: Derivation
    remark: str | Prose = ""  # follows the solution


Part: TypeAlias = str | Prose | Heading | Derivation | Pitfall | Figure


@dataclass(frozen=True, repr=False, eq=False)
class Lesson(Printable):
    """In any of its texts, {name} stands for one of its symbols, definitions or sizes."""

    name: str
    title: str
    symbols: Mapping[Symbol | Named, str | Prose] = field(default_factory=dict)  # each with its meaning
    assumptions: Sequence[Statement] = ()
    body: Sequence[Part] = ()
    results: Mapping[str, Any] = field(default_factory=dict)
    exercises: Sequence[Exercise] = ()
    notation: Mapping[str, str] = field(default_factory=dict)  # the new name of each symbol that was renamed

    def __post_init__(self) -> None:
        claims = (pitfall.claim for pitfall in self.pitfalls)
        scope = (*self.symbols, *(step.statement for step in self.steps), *claims)

        def filled(part: Any) -> Any:
            match part:
                case str() | Prose():
                    return prose(part).filled(scope)
                case Heading(text, level):
                    return Heading(filled(text), level)
                case Pitfall(explanation=explanation, given=given):
                    return dataclasses.replace(part, explanation=filled(explanation), given=tuple(given))
                case Exercise(question, solution, remark):
                    return Exercise(filled(question), solution, filled(remark))
                case Derivation() | Figure():
                    return part
            raise InputError(f"a lesson holds text, headings, derivations, pitfalls and figures, not {part!r}")

        # Results carry every symbol, so that lambdify accepts arguments that one of them does not use.
        context = Context(tuple(key for key in self.symbols if isinstance(key, Symbol)), tuple(self.assumptions))
        for name, result in self.results.items():
            if not isinstance(result, Node):
                raise InputError(f"the result {name!r} is not an expression; use a derivation's .result")
        self.__dict__.update(
            symbols={symbol: filled(meaning) for symbol, meaning in self.symbols.items()},
            assumptions=tuple(self.assumptions),
            body=tuple(map(filled, self.body)),
            results={name: declared(result, context) for name, result in self.results.items()},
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
