"""The index form has the value that the oracle finds for the expression as written."""

import itertools
import math
import random

import numpy as np
import pytest
import sympy

from derive import expressions as e
from derive.expressions.building import number, relation
from derive.proof import prove
from derive.proof.indexform.arrays import COL, ROW, slots
from derive.proof.indexform.atoms import Role
from derive.proof.prover import BUDGET
from derive.proof.theory import Theory
from numeric.oracle import evaluate, examine, sample
from tests.random_expressions import AXES, SYMBOLS, random_expression


class Values:
    """Evaluates polynomials in floats, straight from the meaning of each kind of atom."""

    def __init__(self, ring, point):
        self.ring, self.arrays, self.sizes, self.known = ring, point.arrays(), point.lengths(), {}

    def places(self, over):
        return itertools.product(*(range(round(self.poly(self.ring.lengths[slot.axis], {}))) for slot in over))

    def poly(self, poly, at):
        def place(slot):
            return slot.number - 1 if slot.role == Role.PLACE else at[slot]

        return math.fsum(
            float(value)
            * math.prod(self.atom(head, tuple(map(place, own))) ** float(power) for head, own, power in term)
            for term, value in poly.terms.items()
        )

    def atom(self, head, places):
        if (head, places) not in self.known:
            self.known[head, places] = float(self.work_out(head, places))
        return self.known[head, places]

    def work_out(self, head, places):
        if head.kind == "symbol":
            return np.asarray(self.arrays[head.name[0].name])[places]
        if head.kind in ("size", "delta"):
            return self.sizes[head.name.name] if head.kind == "size" else places[0] == places[1]
        outer = dict(zip(head.parameters, places[len(places) - len(head.parameters) :], strict=True))
        body = [self.poly(head.body, outer | dict(zip(head.bound, at, strict=True))) for at in self.places(head.bound)]
        if head.kind in ("inverse", "determinant"):
            matrix = np.reshape(body, (math.isqrt(len(body)), -1))
            return np.linalg.inv(matrix)[places[:2]] if head.kind == "inverse" else np.linalg.det(matrix)
        functions = {
            "exp": np.exp,
            "sign": np.sign,
            "log": lambda x: np.log(abs(x)),
            "apply": lambda x: head.name.subs(e.functions.t, x),
        }
        return functions.get(head.kind, float)(math.fsum(body))


def assert_same_value(expression, seed):
    theory = Theory(relation(expression, "=", expression), [], unroll=False, budget=BUDGET)
    array = theory.lower(expression)
    point = sample(expression, *SYMBOLS, seed=seed)
    values, sides = Values(theory.ring, point), slots((ROW, array.rows[0]), (COL, array.cols[0]))
    found = [values.poly(array.poly, dict(zip(sides, at, strict=True))) for at in values.places(sides)]
    wanted = np.ravel(evaluate(expression, point))
    np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-5 * (1 + abs(wanted).max()), err_msg=str(expression))


@pytest.mark.parametrize("seed", range(40))
def test_the_normal_form_keeps_the_value(seed):
    assert_same_value(random_expression(seed, AXES[seed % len(AXES)], depth=2, kinks=True), seed)


@pytest.mark.parametrize("seed", range(40))
def test_the_derivative_in_index_form_agrees_with_the_oracle(seed):
    loss = random_expression(seed, depth=2)
    variable = random.Random(seed).choice(sorted(loss.symbols, key=str) or SYMBOLS)
    assert_same_value(e.Derivative(loss, variable), seed)


def changed(expression, seed):
    rng = random.Random(seed)
    parts = [part for part in expression.walk() if isinstance(part, e.Expression) and not isinstance(part, e.Index)]
    part = rng.choice(parts)
    options = [-part, number(2) * part, number(sympy.Rational(1000001, 1000000)) * part]
    options += [e.Transpose(part)] * 3 * (part.rows == part.cols and not part.is_scalar)
    options += [symbol for symbol in SYMBOLS if symbol.axes == part.axes]
    new = rng.choice(options)

    def swap(node):
        return new if node is part else node.map_children(swap)

    return swap(expression)


@pytest.mark.parametrize("seed", range(80))
def test_a_changed_expression_is_proved_equal_only_if_it_is(seed):
    expression = random_expression(seed, AXES[seed % len(AXES)], depth=2, kinks=True)
    claim = relation(expression, "=", changed(expression, seed))
    assert prove(claim, brief=True) is None or examine(claim, thorough=False).counterexample is None
