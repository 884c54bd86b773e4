"""Symbolic proofs, for all sizes."""

from derive.proof.domain import domain_conditions
from derive.proof.prover import Proof, prove

__all__ = ["Proof", "domain_conditions", "prove"]
