"""The scales that a claim speaks of: where its behaviour may change, and how many bits it takes to see all of it."""

import contextlib
from collections.abc import Sequence

import sympy
from flint import arb, fmpq

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.functions import t
from numeric.oracle.chance.hypotheses import parts_outside
from numeric.oracle.values.budget import PRECISIONS, Budget, precision
from numeric.oracle.values.evaluator import Evaluator
from numeric.oracle.values.point import Point, Sizes
from numeric.oracle.values.scalars import to_float

_BITS_A_UNIT = 6  # e⁻²ᵗ has 2.9·t leading zero bits, and only half of the working bits count


def landmarks(nodes: Sequence[e.Node]) -> list[fmpq]:
    """The sizes of the constants, such as 5000 or 10¹², and roughly their square roots."""
    at, found = Evaluator(Point(Sizes({}), {}), Budget(20_000)), set()
    for part in (part for node in nodes for part in node.walk()):
        if isinstance(part, e.Expression) and not (
            part.shape or part.symbols or part.free_indices or e.size_symbols(part)
        ):
            with contextlib.suppress(InputError), precision(PRECISIONS[0]):
                size = abs(at.number(part))
                if 1e-300 < to_float(size) < 1e300:
                    exact = size if type(size) is fmpq else fmpq(*to_float(size).as_integer_ratio())
                    found |= {exact, fmpq(*to_float(arb(size).sqrt()).as_integer_ratio())} if size > 100 else {exact}
    return sorted(found)


def bits_needed(statement: e.Statement, at: Evaluator) -> float:
    """With fewer, a term as small as the exponentials here could vanish in rounding: tanh(5000) would pass for 1."""
    parts = list(parts_outside(statement, e.At | e.Binder))
    for limit in (part for part in statement.walk() if isinstance(part, e.Limit)):
        parts += [
            part
            for part in parts_outside(limit.body, e.At | e.Binder)
            if part.symbols <= statement.symbols - {limit.variable}
        ]
    total = 0.0
    for part in parts:
        formula = e.FUNCTIONS[part.function].formula if isinstance(part, e.Apply) else sympy.S.Zero
        if formula.has(sympy.exp, sympy.erf, sympy.erfc):
            largest = max(abs(to_float(entry)) for entry in at.everywhere(part.args[0]).flat)
            total += largest * largest if formula.has(sympy.erf, sympy.erfc, t**2) else largest
        elif isinstance(part, e.Power) and not part.symbols:  # such as 10⁻²⁰⁰⁰
            sizes = (abs(arb(entry)) for entry in at.everywhere(part).flat)
            total += max((abs(to_float(size.log())) for size in sizes if size > 0), default=0)
    return _BITS_A_UNIT * total
