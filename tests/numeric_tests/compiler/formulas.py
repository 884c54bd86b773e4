"""Random expressions that reach the compiler's rules: structure, exponentials, conditions, places and blocks."""

import random
from fractions import Fraction

import numpy as np

import derive
from derive import expressions as e
from derive.expressions.building import as_expression, filled, number
from numeric.compiler import numpy_source
from tests.random_expressions import AXES, SYMBOLS, N, P, _Builder

FAMILY = e.Symbol("M", P, P, family=(N,))
ARGUMENTS = [*SYMBOLS, FAMILY]


def random_formula(seed, depth=3):
    rng = random.Random(seed)
    return _WideBuilder(rng, kinks=True).build(rng.choice([*AXES, (N, N), (None, P)]), depth, ())


def random_arguments(seed, rows=7, cols=3):
    rng, lengths = np.random.default_rng(seed), {N: rows, P: cols}
    return [rng.normal(size=[lengths[n] for n in symbol.family + symbol.shape]) / 2 for symbol in ARGUMENTS]


class _WideBuilder(_Builder):
    def leaf(self, axes, indices):
        rows, cols = axes
        choices = [filled(1, axes), filled(self.rng.random() < 0.7, axes) if any(axes) else e.Pi()]
        if rows and rows == cols:
            choices += [e.Identity(rows)] * 3
        if axes == (P, P):
            choices += [e.Member(FAMILY, (place,)) for place in (number(2), *(i for i in indices if i.size == N))]
        if axes == (None, None):
            pairs = [(i, j) for i in indices for j in indices if i.size == j.size]
            choices += [*indices, as_expression(Fraction(3, 7))]
            choices += [e.Indicator(derive.relation(i, self.rng.choice("=<"), j)) for i, j in pairs]
        return self.rng.choice(choices) if self.rng.random() < 0.25 else super().leaf(axes, indices)

    def build(self, axes, depth, indices):
        rng, (rows, cols) = self.rng, axes
        if depth == 0 or rng.random() < 0.45:
            return super().build(axes, depth, indices)
        inner, one = rng.choice([N, P]), filled(1, axes)

        def part(rows=rows, cols=cols, more=()):
            return self.build((rows, cols), rng.randint(max(0, depth - 2), depth - 1), (*indices, *more))

        def place(size):
            return rng.choice([number(rng.randint(1, 2)), *2 * [index for index in indices if index.size == size]])

        def reduction(kind, body):
            index = e.Index("ijklmn"[len(indices)], inner, rng.randint(0, 1))
            others = [number(2), *2 * [other for other in indices if other.size == inner]]
            conditions = [derive.relation(index, rng.choice(["!=", "<="]), other) for other in rng.sample(others, 1)]
            return kind(body(part(more=(index,))), index, tuple(conditions[: rng.randint(0, 1)]))

        def mild(operand):
            return derive.tanh(operand) * 3

        def positive():
            t, u = mild(part()), mild(part())
            return rng.choice(
                [
                    derive.exp(t),
                    one + derive.exp(-t),
                    derive.exp(t) + 2 * derive.exp(u),
                    derive.exp(t) + derive.exp(u),
                    derive.exp(t) * (one + u * u),
                    derive.exp(t) / e.Power(one + derive.exp(t), number(rng.randint(1, 3))),
                    derive.exp(t) / (derive.exp(t) + derive.exp(-t)),
                    one - derive.sigmoid(t),
                    derive.sigmoid(t) * derive.sigmoid(-t),
                    (one / derive.sigmoid(t) + u * u) * derive.sigmoid(t),
                    e.Power(derive.sigmoid(t), mild(part(None, None))),
                    e.Apply("cosh", t),
                    derive.sigmoid(t) * u * u + derive.sigmoid(-t),
                    one - derive.tanh(t),
                    (one + e.Apply("erf", -t / 2)) / 2,
                    derive.exp(one + t * t) - one,
                    e.Apply("sinh", one + t * t),
                    one + reduction(e.Sum, lambda body: derive.exp(mild(body))),
                    e.MatMul(derive.exp(mild(part(rows, inner))), filled(1, (inner, cols))),
                ]
            )

        rules = [
            lambda: derive.log(positive()),
            lambda: derive.log(positive() * positive()),
            lambda: positive() / positive(),
            lambda: e.Power(positive(), as_expression(Fraction(rng.choice([-3, -2, 1, 3, 6]), 2))),
            lambda: reduction(e.Sum, lambda body: body),
            lambda: e.MatMul(part(rows, inner), e.MatMul(part(inner, inner), part(inner, cols))),
            lambda: e.MatMul(part(rows, inner), e.MatMul(e.Identity(inner) - part(inner, inner), part(inner, cols))),
            lambda: e.MatMul(
                e.Block(((part(rows, inner), part(rows, None)),)), e.Block(((part(inner, cols),), (part(None, cols),)))
            ),
        ]
        if rows is None:
            rules.append(lambda: e.Entry(part(inner, cols), place(inner), None))
        if cols is None:
            rules.append(lambda: e.Entry(part(rows, inner), None, place(inner)))
        if axes == (None, None):
            rules += [
                lambda: e.Entry(part(inner, inner), place(inner), place(inner)),
                lambda: reduction(e.Product, mild),
                lambda: derive.log(reduction(e.Product, lambda body: derive.sigmoid(mild(body)) * 2)),
                lambda: derive.norm(part(inner, rng.choice([None, P])), rng.choice([1, 2, 3, np.inf])),
                lambda: derive.det(part(P, P)),
            ]
        else:
            rules.append(lambda: derive.softmax(part()))
        if rows and rows == cols:
            rules += [
                lambda: e.MatrixPower(derive.tanh(part()) / 2, rng.choice([2, 3, 7])),
                lambda: derive.inverse(derive.tanh(part()) + 20 * e.Identity(rows)),
                lambda: derive.inverse(derive.diag(derive.exp(mild(part(rows, None))))),
            ]
        return rng.choice(rules)()


def from_source(arguments, expression):
    namespace = {}
    exec(numpy_source(arguments, expression, "written"), namespace)
    return namespace["written"]
