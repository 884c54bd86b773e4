"""Symbolic proofs, for all sizes."""

from derive.proof.domain import domain_conditions
from derive.proof.prover import Proof, prove, prove_best

__all__ = ["Proof", "domain_conditions", "prove", "prove_best"]
