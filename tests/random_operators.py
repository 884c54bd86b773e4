"""Seeded random expressions in the operators, which are defined everywhere."""

import random

import derive
from derive import expressions as e
from derive.expressions import operation
from tests.random_expressions import SYMBOLS, N, P

a, _, w, _, y, X, A, B = SYMBOLS
k = derive.scalar("k")
NATURAL = (e.HasProperty(k, "integer"), derive.relation(k, ">=", 0))


def random_matrix(rng, rows, cols, depth):
    plain = [matrix for matrix in (X, X.T, A, A.T, B) if matrix.axes == (rows, cols)]
    if not depth:
        return rng.choice(plain)

    def part(rows=rows, cols=cols):
        return random_matrix(rng, rows, cols, rng.randrange(depth))

    def gram():
        root = part(inner, cols)
        return root.T @ root

    inner = rng.choice([N, P])
    rules = [
        lambda: part() + part(),
        lambda: -part(),
        lambda: a * part(),
        lambda: part(rows, inner) @ part(inner, cols),
        lambda: operation("pinv", part(cols, rows)),
    ]
    if rows == cols:
        rules += [
            gram,
            lambda: part() + a * e.Identity(rows),
            lambda: operation(rng.choice(["expm", "sinm", "cosm"]), part() / 4),
            lambda: operation(rng.choice(["sqrtm", "logm"]), gram() + e.Identity(rows)),
            lambda: derive.inverse(operation("expm", part() / 4)),
            lambda: operation("matrix_power", part(), k + rng.randrange(2)),
        ]
    return rng.choice(rules)()


def random_measure(seed, depth=2):
    """A scalar that measures a random matrix."""
    rng = random.Random(seed)
    rows, cols = rng.choice([N, P]), rng.choice([N, P])

    def matrix(rows=rows, cols=cols):
        return random_matrix(rng, rows, cols, rng.randint(1, depth))

    def symmetric():
        square = matrix(cols)
        return rng.choice([square + square.T, square.T @ square, a * e.Identity(cols) - square.T @ square])

    def over(values):
        value = values[index := e.Index("i", values.rows)]
        body = rng.choice([value, value**2, value**2 / (value**2 + 1), 1 + value**2])
        return rng.choice([e.Sum, e.Product])(body, index)

    norms = ["spectral_norm", "nuclear_norm", "singular_min", "induced_1_norm", "induced_inf_norm"]
    rules = [
        lambda: operation(rng.choice(norms), matrix()),
        lambda: operation(rng.choice(norms), matrix()) * derive.norm(matrix()),
        lambda: operation(rng.choice(["eigenvalue_max", "eigenvalue_min"]), symmetric()),
        lambda: over(operation("eigenvalues", symmetric())),
        lambda: over(operation("singular_values", matrix())),
        lambda: e.Rank(matrix()),
        lambda: rng.choice([derive.trace, derive.det])(matrix(cols)),
        lambda: rng.choice([derive.trace, derive.det])(operation("kron", A, matrix(P, P))),
        lambda: derive.inner(operation("vec", X), operation("kron", A, B) @ operation("vec", matrix(N, P))),
    ]
    return rng.choice(rules)()
