"""Eigenvalues and functions of a matrix, enclosed rigorously, for matrices of rationals, balls or jets."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

from flint import acb, acb_mat, acb_poly, arb, arb_mat, fmpq, fmpq_mat

from derive.errors import UnsupportedError
from numeric.oracle.values import matrices
from numeric.oracle.values.budget import Imprecise, NotReal, Undefined
from numeric.oracle.values.jets import ONE, ZERO, Jet, primal
from numeric.oracle.values.matrices import Array, Spend, each, single
from numeric.oracle.values.scalars import absolute, is_nonzero, reciprocal, sign
from numeric.oracle.values.variates import Variate

_MOST_BITS = 1500  # with longer coefficients, FLINT can take minutes to part a cluster of roots
Taylor = Callable[[acb, int], acb]  # the coefficient of that order in a function's series at a point


class Root(NamedTuple):
    value: Any  # a rational, a real ball, or an `acb` that is surely not real
    times: int


def plain(matrix: Array) -> Array:
    """Without derivatives."""
    values = each(primal, matrix)
    if any(type(entry) is Variate for entry in values.flat):
        raise UnsupportedError("the numeric check cannot take the spectrum of a random matrix")
    return values


def order_of(values: Array) -> int:
    """The highest order of derivative that the entries can carry."""
    return max((entry.level for entry in values.flat if type(entry) is Jet), default=0)


def _exact_roots(factors: list[tuple[Any, int]]) -> list[Root]:
    found = []
    for factor, times in factors:
        if factor.degree() == 1:
            found.append(Root(-factor[0] / factor[1], times))
        else:
            found += [Root(root.real if root.imag == 0 else root, times) for root, _ in factor.complex_roots()]
    return found


def _isolated_roots(matrix: Array) -> list[Root]:
    try:
        balls = acb_mat(arb_mat(matrix.tolist())).eig()
    except ValueError:
        raise Imprecise("its eigenvalues cannot be told apart") from None
    # The conjugate of an eigenvalue is one too, so a ball whose mirror image meets no other holds a real one.
    for ball in (ball for ball in balls if ball.imag.contains(0)):
        if sum(ball.conjugate().overlaps(other) for other in balls) > 1:
            raise Imprecise("its eigenvalues cannot be told apart")
    return [Root(ball.real if ball.imag.contains(0) else ball, 1) for ball in balls]


def roots(matrix: Array, spend: Spend, minimal: bool = False) -> list[Root]:
    """Of the characteristic polynomial, or of the minimal one."""
    values = plain(matrix)
    spend(600 + 4 * len(values) ** 4)
    if not matrices.is_exact(values):
        return _isolated_roots(values)
    native = fmpq_mat(values.tolist())
    bits = max(entry.height_bits() for entry in values.flat) * len(values)
    spend(bits * len(values) // 4)
    factors = (native.minpoly() if minimal else native.charpoly()).factor()[1]
    is_short = all(factor.degree() == 1 or factor.numer().height_bits() <= _MOST_BITS for factor, _ in factors)
    return _exact_roots(factors) if is_short else _isolated_roots(values)


def projector(matrix: Array, value: Any, spend: Spend) -> Array:
    """On the eigenvector of a simple eigenvalue: the adjugate of λI − A, over its trace."""
    adjugate, volume = matrices.leverrier(matrices.diagonal(matrices.filled(value, len(matrix))) - matrix, spend)
    if is_nonzero(primal(volume)):
        raise Undefined("it takes the eigenvector of a number that is no eigenvalue")
    return adjugate * single(reciprocal(adjugate.trace()))


def eigenvalues(matrix: Array, spend: Spend, wanted: slice = slice(None)) -> Array:
    """Some of them, in decreasing order, as a column."""
    found = roots(matrix, spend)
    if any(type(root.value) is acb for root in found):
        raise NotReal("a matrix has eigenvalues that are not real")
    found.sort(key=lambda root: -arb(root.value).mid())
    if not all(first.value > second.value for first, second in pairwise(found)):
        raise Imprecise("its eigenvalues cannot be told apart")
    chosen = [root for root in found for _ in range(root.times)][wanted]
    return matrices.array([_following(matrix, root, spend) for root in chosen], -1, 1)


def moduli(matrix: Array, spend: Spend) -> Array:
    """Of the eigenvalues, in the decreasing order of their real parts."""
    found = roots(matrix, spend)
    if order_of(matrix) or not any(type(root.value) is acb for root in found):
        return each(absolute, eigenvalues(matrix, spend))
    found.sort(key=lambda root: -acb(root.value).real.mid())
    return matrices.array([abs(root.value) for root in found for _ in range(root.times)], -1, 1)


def _following(matrix: Array, root: Root, spend: Spend) -> Any:
    """The eigenvalue with its derivatives: each Newton step on det(λI − A) doubles the orders that are right."""
    value, order = root.value, order_of(matrix)
    if order and root.times > 1:
        raise Undefined("it is differentiated at a repeated eigenvalue")
    for _ in range(order.bit_length()):
        adjugate, volume = matrices.leverrier(matrices.diagonal(matrices.filled(value, len(matrix))) - matrix, spend)
        value = value - volume * reciprocal(adjugate.trace())
    return value


def function_of(matrix: Array, taylor: Taylor, spend: Spend) -> Array:
    """f(A) is p(A), for the polynomial p that agrees with f at the roots of the minimal polynomial.

    For derivatives of order k, each root counts k + 1 times as often.
    """
    found, order = roots(matrix, spend, minimal=True), order_of(matrix)
    owners = [place for place, root in enumerate(found) for _ in range(root.times * (order + 1))]
    nodes = [acb(found[owner].value) for owner in owners]
    differences, basis, polynomial = [taylor(node, 0) for node in nodes], acb_poly([1]), acb_poly([0])
    for step, node in enumerate(nodes, 1):
        polynomial, basis = polynomial + basis * differences[0], basis * acb_poly([-node, 1])
        differences = [
            taylor(nodes[at], step)
            if owners[at] == owners[at + step]
            else (differences[at + 1] - differences[at]) / (nodes[at + step] - nodes[at])
            for at in range(len(nodes) - step)
        ]
    spend(len(nodes) * (20 * len(nodes) + 2 * len(matrix) ** 3))
    result = matrices.filled(ZERO, *matrix.shape)
    for coefficient in reversed(polynomial.coeffs()):
        if not coefficient.is_finite():
            raise Imprecise("its eigenvalues cannot be told apart")
        result = result @ matrix + matrices.diagonal(matrices.filled(coefficient.real, len(matrix)))
    return result


def exponential(matrix: Array, spend: Spend) -> Array:
    if order_of(matrix):
        return function_of(matrix, lambda at, order: at.exp() / arb.fac_ui(order), spend)
    spend(40 * len(matrix) ** 3)
    return matrices.array(arb_mat(plain(matrix).tolist()).exp().entries(), *matrix.shape)


def sine(matrix: Array, quarters: int, spend: Spend) -> Array:
    """Of the matrix plus so many quarter turns."""
    return function_of(
        matrix, lambda at, order: (at + arb.pi() * (order + quarters) / 2).sin() / arb.fac_ui(order), spend
    )


def _off_the_cut(at: acb) -> None:
    if at.imag == 0 and sign(at.real) <= 0:
        raise Undefined("it takes a logarithm or a root of a matrix with an eigenvalue that is not positive")


def logarithm(matrix: Array, spend: Spend) -> Array:
    def taylor(at: acb, order: int) -> acb:
        _off_the_cut(at)
        return -((-at) ** -order) / order if order else at.log()

    return function_of(matrix, taylor, spend)


def real_power(matrix: Array, exponent: fmpq | arb, spend: Spend) -> Array:
    def taylor(at: acb, order: int) -> acb:
        if at == 0 and not order and exponent > 0:
            return at
        _off_the_cut(at)
        falling: Any = ONE
        for step in range(order):
            falling = falling * (exponent - step) / (step + 1)
        return at ** acb(exponent - order) * acb(falling)

    return function_of(matrix, taylor, spend)
