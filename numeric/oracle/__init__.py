"""The numeric check. It evaluates nodes as written, in exact or ball arithmetic, at points that meet the hypotheses.

It shares no code with the prover, the calculus or the compiler, so that it cannot share their faults.
"""

from numeric.oracle.counterexamples import Counterexample
from numeric.oracle.examining import Evidence, examine
from numeric.oracle.points import Point
from numeric.oracle.probing import Probe
from numeric.oracle.shrinking import shrunk
from numeric.oracle.values import evaluate, sample

__all__ = ["Counterexample", "Evidence", "Point", "Probe", "evaluate", "examine", "sample", "shrunk"]
