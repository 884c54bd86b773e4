"""The one place where proof and testing meet."""

from collections.abc import Sequence

from derive.errors import InputError
from derive.expressions import Statement, size_symbols
from derive.proof import Proof, prove
from numeric.checking.results import Result, Verdict
from numeric.oracle import Evidence, examine


class Disagreement(RuntimeError):
    """The prover proved what the oracle refuted. One of them has a fault, so there is no verdict."""


def _proof(statement: Statement, hypotheses: Sequence[Statement], brief: bool) -> Proof | None:
    try:
        return prove(statement, hypotheses, brief=brief)
    except InputError:  # past a limit, or beyond the tactics: testing may still decide it
        return None


def decide(statement: Statement, hypotheses: Sequence[Statement], cross_check: bool) -> tuple[Result, Evidence]:
    """With `cross_check`, the prover is asked even about a refuted statement, and the oracle gives up later."""
    evidence = examine(statement, hypotheses, thorough=False)
    if cross_check and not (evidence.points or evidence.counterexample):
        evidence = examine(statement, hypotheses)  # which looks for a point for longer
    # Only a statement that has passed so far is worth the prover's whole budget.
    passed = evidence.points > 0 and not evidence.counterexample
    proof = (
        _proof(statement, hypotheses, brief=not passed) if passed or (cross_check and evidence.counterexample) else None
    )
    if passed and not proof:
        evidence = examine(statement, hypotheses)
    if found := evidence.counterexample:
        # A proof for x > 0 says nothing of the values that xᵃ has, for some a, at a negative x.
        if proof and not any(map(found.breaks, proof.conditions)):
            raise Disagreement(f"{statement} was proved ({proof.tactic}), yet it fails {found}")
        return Result(Verdict.REFUTED, "it does not hold", statement, counterexample=found), evidence
    if evidence.doubt:
        reason = evidence.doubt
    elif proof:
        reason = "it holds for all sizes" if size_symbols(statement) else "it holds"
        return Result(Verdict.PROVED, reason, statement, proof.conditions, proof.tactic), evidence
    elif evidence.tied:
        reason = "it is strict, but at some points rounding cannot tell its sides apart"
    else:
        where = (
            f"at all {evidence.points} points tried" if statement.symbols or size_symbols(statement) else "numerically"
        )
        return Result(Verdict.TESTED, f"no proof was found, but it holds {where}", statement), evidence
    return Result(Verdict.UNCHECKED, reason, statement), evidence
