"""Read one formula, under what is given: a claim, a loss, or an expression of stock SymPy."""

from derive.binding.naming import plain_name
from derive.elaboration.readings import Reading
from derive.reading.claims import parse, read_claim, read_expression, readings_of_claim
from derive.reading.stock import from_sympy
from derive.tex.source import fault_of

__all__ = [
    "Reading",
    "fault_of",
    "from_sympy",
    "parse",
    "plain_name",
    "read_claim",
    "read_expression",
    "readings_of_claim",
]
