"""Prove a statement for all sizes, or say nothing."""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.randomness import has_means
from derive.proof.analysis.classes import with_classes_used
from derive.proof.analysis.minimisers import is_best_point
from derive.proof.analysis.restating import by_reduction, by_restating
from derive.proof.argument import Argument
from derive.proof.indexform.atoms import NoProofError
from derive.proof.integers import Integers
from derive.proof.ladder import establish
from derive.proof.preparation import (
    Problem,
    restricted,
    with_estimates_solved,
    with_names_opaque,
    without_solved_symbols,
)
from derive.proof.probability.search import by_probability
from derive.proof.theory import Theory

BUDGET = 120_000  # products and renamings of monomials: about a second
BRIEF_BUDGET = BUDGET // 20


@dataclass(frozen=True)
class Proof:
    """The statement holds wherever the hypotheses and the conditions do, which may be nowhere."""

    tactic: str
    conditions: tuple[e.Statement, ...]  # they make both sides defined, and the hypotheses do not plainly give them
    statement: e.Statement = field(repr=False)
    hypotheses: tuple[e.Statement, ...] = field(repr=False)

    @cached_property
    def used(self) -> tuple[e.Statement, ...]:
        """Hypotheses that suffice, of which none can be left out."""
        kept = list(self.hypotheses)
        random = e.random_symbols(kept)
        for hypothesis in reversed(self.hypotheses):
            fewer = [other for other in kept if other is not hypothesis]
            # A symbol that is no longer random would make its moments trivial.
            if e.random_symbols(fewer) == random or not has_means(self.statement):
                kept = fewer if prove(self.statement, fewer) else kept
        return tuple(kept)


def prove(
    statement: e.Statement, hypotheses: Iterable[e.Statement] | None = None, *, brief: bool = False
) -> Proof | None:
    """None means that no proof was found, not that the statement is false.

    By default the hypotheses are those that the statement carries. A `brief` search gives up much sooner.
    """
    if not isinstance(statement, e.Statement):
        raise InputError(f"only a statement can be proved, such as derive.relation(a, '=', b), not {statement!r}")
    given = tuple(e.context_of(statement).hypotheses if hypotheses is None else hypotheses)
    further = functools.partial(_further, brief)
    if argument := by_reduction(statement, given, further):
        return Proof(*argument, statement, given)
    stated = restricted(with_classes_used(Problem(statement, given), _plainly))
    problem, outline = without_solved_symbols(stated), with_names_opaque(stated)
    budget = BRIEF_BUDGET if brief else BUDGET
    for unroll in (False, True) if _has_known_sizes([statement, *given]) else (False,):
        with contextlib.suppress(NoProofError, RecursionError):
            theory = Theory(*problem, unroll=unroll, budget=budget)
            if theory.lower.laws.random != e.random_symbols(problem.facts):
                problem = with_estimates_solved(problem, theory.properties.is_invertible)
                theory = Theory(*problem, unroll=unroll, budget=budget)
            tactic = "a hypothesis" if statement in given else None
            if tactic := tactic or (outline and _by_outline(outline)) or establish(problem.goal, theory):
                proof = Proof(tactic, (*theory.conditions, *theory.lower.needed), statement, given)
                return proof if _holds_for_whole_exponents(proof, theory.lower.integers, brief) else None
    argument = by_probability(statement, given, further, budget) or by_restating(statement, given, further)
    return None if argument is None else Proof(*argument, statement, given)


def prove_best(claim: e.Relation, hypotheses: Sequence[e.Statement]) -> Proof | None:
    """That an argmin or an argmax is a point, with the reason why it is the best as the tactic."""
    assert isinstance(claim.left, e.Optimum)
    argument = is_best_point(claim.left, claim.right, hypotheses, functools.partial(_further, False))
    return None if argument is None else Proof(*argument, claim, tuple(hypotheses))


def _further(brief: bool, claim: e.Statement, facts: Sequence[e.Statement], briefly: bool = False) -> Argument | None:
    found = prove(claim, facts, brief=brief or briefly)
    return None if found is None else Argument(found.tactic, found.conditions)


def _holds_for_whole_exponents(proof: Proof, integers: Integers, brief: bool) -> bool:
    """xᵃ needs x > 0 only if a is no integer, so a proof that assumes it must not hide a failure such as |x|ᵃ = xᵃ."""
    assumed = {part for condition in proof.conditions for part in condition.walk()}
    powers = (
        part.args
        for part in (proof.statement.walk() if assumed else ())
        if isinstance(part, e.Power) or (isinstance(part, e.Operation) and part.name in ("matrix_power", "root"))
    )
    exponents = [exponent for base, exponent in powers if base in assumed and exponent not in integers]
    labels = (fact.symbols for fact in proof.hypotheses if isinstance(fact, e.InSet))
    free = frozenset().union(*(exponent.symbols for exponent in exponents)).difference(*labels)
    facts = [*proof.hypotheses, *(e.HasProperty(symbol, "integer") for symbol in sorted(free, key=str))]
    whole = Integers.of(proof.statement, facts)
    return not any(exponent in whole for exponent in exponents) or bool(prove(proof.statement, facts, brief=brief))


def _plainly(claim: e.Statement, facts: Sequence[e.Statement]) -> bool:
    found = prove(claim, facts, brief=True)
    return found is not None and not found.conditions


def _by_outline(outline: Problem) -> str | None:
    goal, facts = without_solved_symbols(outline)
    with contextlib.suppress(NoProofError):
        theory = Theory(goal, facts, unroll=False, budget=BRIEF_BUDGET)
        tactic = establish(goal, theory)
        return None if theory.lower.needed else tactic
    return None


def _has_known_sizes(items: Sequence[e.Node]) -> bool:
    parts = (part for item in items for part in item.walk() if isinstance(part, e.Expression))
    return any(
        size.is_Integer for part in parts for size in ((part.size,) if isinstance(part, e.Index) else part.shape)
    )
