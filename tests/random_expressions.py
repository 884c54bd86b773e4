"""Seeded, well-shaped random expressions for property tests. All are defined everywhere, and smooth unless asked."""

import random

import derive
from derive import expressions as e
from derive.expressions.building import filled, number, transpose
from derive.expressions.sizes import size

N, P = size("N"), size("p")
SYMBOLS = (
    derive.scalar("a"),
    derive.scalar("b"),
    derive.vector("w", P),
    derive.vector("v", P),
    derive.vector("y", N),
    derive.matrix("X", N, P),
    derive.matrix("A", P, P),
    derive.matrix("B", N, N),
)
GIVEN = [
    r"w \in \mathbb{R}^p",
    r"v \in \mathbb{R}^p",
    r"y \in \mathbb{R}^N",
    r"X \in \mathbb{R}^{N \times p}",
    r"A \in \mathbb{R}^{p \times p}",
    r"B \in \mathbb{R}^{N \times N}",
]
AXES = [(None, None), (P, None), (N, None), (N, P), (P, P)]


def random_expression(seed, axes=(None, None), depth=3, kinks=False):
    """An expression in `SYMBOLS` with the given (rows, cols); `GIVEN` declares them in LaTeX."""
    return _Builder(random.Random(seed), kinks).build(axes, depth, ())


class _Builder:
    def __init__(self, rng, kinks):
        self.rng, self.kinks = rng, kinks

    def leaf(self, axes, indices):
        choices = [symbol for symbol in SYMBOLS if symbol.axes == axes]
        choices += [transpose(symbol) for symbol in SYMBOLS if symbol.axes == axes[::-1] and symbol.shape]
        for index in indices:
            for symbol in (symbol for symbol in SYMBOLS if symbol.rows == index.size):
                row = e.Entry(symbol, index, None)
                choices += 2 * [part for part in (row, transpose(row)) if part.axes == axes]
        if axes == (None, None):
            choices += [number(self.rng.randint(2, 5)), e.Count(N)]
        return self.rng.choice(choices)

    def build(self, axes, depth, indices):
        if depth == 0:
            return self.leaf(axes, indices)
        rng, (rows, cols) = self.rng, axes
        inner, one = rng.choice([N, P]), filled(1, axes)

        def part(rows=rows, cols=cols):
            return self.build((rows, cols), rng.randint(max(0, depth - 2), depth - 1), indices)

        def scalar():
            return part(None, None)

        def summed():
            index = e.Index("ijklmn"[len(indices)], inner)
            return e.Sum(self.build(axes, depth - 1, (*indices, index)), index)

        def definite(size):
            root = part(inner, size)
            return root.T @ root + e.Identity(size)

        rules = [
            lambda: part() + part(),
            lambda: part() - part(),
            lambda: -part(),
            lambda: scalar() * part(),
            lambda: part() * part(),
            lambda: part() / (scalar() ** 2 + 1),
            lambda: e.Power(part(), number(2)),
            lambda: e.MatMul(part(rows, inner), part(inner, cols)),
            lambda: e.MatMul(part(rows, inner), part(inner, cols)),
            lambda: e.Apply(rng.choice(["sigmoid", "tanh", "softplus", "sin"]), part()),
            lambda: e.Apply("exp", e.Apply("tanh", part())),
            lambda: e.Apply(rng.choice(["log", "sqrt"]), one + e.Power(part(), number(2))),
            summed,
        ]
        if self.kinks:
            rules += [lambda: e.Apply("abs", part()), lambda: e.Extremum("max", part(), part())]
        if axes == (None, None):
            rules += [
                lambda: derive.norm(part(inner, rng.choice([None, P]))) ** 2,
                lambda: derive.inner(part(inner, None), part(inner, None)),
                lambda: derive.trace(part(inner, inner)),
                lambda: derive.log(derive.det(definite(P))),
            ]
        else:
            rules.append(lambda: transpose(part(cols, rows)))
        if rows is not None and cols is None:
            rules += [lambda: derive.softmax(part()), lambda: derive.diag(part(rows, rows))]
        if rows is not None and cols is not None:
            rules.append(lambda: e.MatMul(part(rows, None), part(None, cols)))
        if rows is not None and rows == cols:
            rules += [lambda: derive.diag(part(rows, None)), lambda: derive.inverse(definite(rows))]
        return rng.choice(rules)()
