"""The numeric check. It evaluates nodes as written, in exact or ball arithmetic, at points that meet the hypotheses.

It shares no code with the prover, the calculus or the compiler, so that it cannot share their faults.
"""

from numeric.oracle.search.counterexamples import Counterexample
from numeric.oracle.search.evidence import Evidence, examine
from numeric.oracle.search.floats import evaluate, is_only_value, sample
from numeric.oracle.search.probe import Probe
from numeric.oracle.search.small_counterexamples import shrunk
from numeric.oracle.values.budget import hurried
from numeric.oracle.values.point import Point

__all__ = [
    "Counterexample",
    "Evidence",
    "Point",
    "Probe",
    "evaluate",
    "examine",
    "hurried",
    "is_only_value",
    "sample",
    "shrunk",
]
