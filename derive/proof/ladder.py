"""The tactics for each kind of claim, cheapest first. Each returns its name if it succeeds."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator

from derive import expressions as e
from derive.expressions.building import relation, times, transpose
from derive.expressions.forms import has
from derive.proof.indexform.atoms import POSITIVE, NoProofError
from derive.proof.indexform.factoring import without_denominators
from derive.proof.indexform.moments import is_gaussian
from derive.proof.indexform.ring import Poly
from derive.proof.indexform.scalars import log_absolute
from derive.proof.indexform.signs import signs
from derive.proof.matrix_rules import chain
from derive.proof.operators.criteria import criteria
from derive.proof.operators.theorems import theorems
from derive.proof.properties import difference
from derive.proof.tactics.bounds import Parts, between_norms, evident, triangle
from derive.proof.tactics.cases import held_still, interpolated, sign_cases
from derive.proof.tactics.inequalities import is_combination
from derive.proof.tactics.rewriting import Rewriter
from derive.proof.tactics.squares import cauchy_schwarz, squares
from derive.proof.theory import Theory

MOST_NEW_RULES = 80


def establish(claim: e.Statement, theory: Theory) -> str | None:
    """Through other claims that imply it, or else directly, and then with standard theorems on its parts."""
    for name, claims in criteria(claim, theory.facts):
        with theory.attempt():
            if _is_evident(claim, theory):
                return "normal form"
            if all(_by_theorems(other, theory) for other in claims):
                return name
    return _by_theorems(claim, theory)


def _by_theorems(claim: e.Statement, theory: Theory) -> str | None:
    has_operators = has(claim, e.Operation | e.Rank)
    if has_operators:
        theory.use_operators()
    with theory.if_possible():
        if found := _is_evident(claim, theory) and "normal form" if has_operators else _directly(claim, theory):
            return found
    if theory.admit(theorems(claim, theory.facts, theory.properties)) or has_operators:
        return _directly(claim, theory) and "standard theorems"
    return None


def _is_evident(claim: e.Statement, theory: Theory) -> bool:
    if isinstance(claim, e.Relation) and claim.operator == "=":
        return not any(theory.lower.everywhere(difference(claim)))
    return False


def _directly(claim: e.Statement, theory: Theory) -> str | None:
    match claim:
        case e.Relation(_, "="):
            return _equation(theory.lower.everywhere(difference(claim)), theory, _multiplied_through(claim))
        case e.Relation() | e.HasProperty() if theory.properties.holds(claim):
            return "signs"
        case e.Relation(_, "succ" | "succeq"):
            return _definite(claim, theory)
        case e.Relation(left, "!=", right):
            return _directly(e.Relation(left, ">", right), theory) or _directly(e.Relation(left, "<", right), theory)
        case e.Relation(left, "<" | "<=" as operator, right):
            return _inequality(e.Relation(right, ">" if operator == "<" else ">=", left), theory)
        case e.Relation():
            return _inequality(claim, theory)
        case e.Gaussian(variable, mean, covariance):
            return _gaussian(variable, mean, covariance, theory)
    return None


def _equation(cells: list[Poly], theory: Theory, equivalents: Iterable[e.Expression] = ()) -> str | None:
    if not any(cells):
        return "normal form"
    if not any(map(without_denominators, cells)):
        return "common denominator"
    if all(map(_vanishes_in_logarithms, cells)):
        return "logarithms"
    rewriter = theory.rewriter
    if not (cells := list(filter(None, map(rewriter.remainder, cells)))):
        return "rewriting"
    if any(not any(map(rewriter.remainder, theory.lower.everywhere(other))) for other in equivalents):
        return "multiplying through"
    if all(_vanishes_by_cases(cell, theory) for cell in cells):
        return "cases"
    theory.admit_known_inverses()
    for _ in range(MOST_NEW_RULES):
        if not (cells := list(filter(None, map(rewriter.remainder, cells)))):
            return "completion"
        if not rewriter.complete():
            break
    return None


def _vanishes_in_logarithms(cell: Poly) -> bool:
    """Two products of opposite signs whose logarithms agree, as those of Gaussians do once a square is completed."""
    terms = cell.summands
    if len(terms) != 2 or set(map(signs, terms)) != {POSITIVE, frozenset({-1})}:
        return False
    return not without_denominators(log_absolute(terms[0]) - log_absolute(terms[1]))


def _multiplied_through(claim: e.Relation) -> Iterator[e.Expression]:
    """A side that starts or ends with M⁻¹ loses it when the claim is multiplied by M."""
    for side in (claim.left, claim.right):
        arrays = chain(side)[1]
        if isinstance(arrays[0], e.Inverse) and not side.is_scalar:
            yield times(arrays[0].operand, difference(claim))
        if isinstance(arrays[-1], e.Inverse) and len(arrays) > 1:
            yield times(difference(claim), arrays[-1].operand)


def _vanishes_by_cases(cell: Poly, theory: Theory) -> bool:
    try:
        for label, values in theory.labels():
            cell = theory.rewriter.remainder(interpolated(cell, label, values))
        cell = held_still(cell)
        cases = [equations for equations, _ in sign_cases(cell)]
        return not cell or all(
            case and not Rewriter(theory.ring, theory.rewriter.equations + case).remainder(cell) for case in cases
        )
    except NoProofError:
        theory.ring.spend(0)
        return False


def _gaussian(variable: e.Expression, mean: e.Expression, covariance: e.Expression, theory: Theory) -> str | None:
    lower = theory.lower
    if not all(is_gaussian(list(lower(variable, parting)), lower.laws) for parting in lower.parts.partings(variable)):
        return None
    moments = (e.Expectation(variable) - mean, e.Covariance(variable, variable) - covariance)
    found = _equation([cell for moment in moments for cell in lower.everywhere(moment)], theory)
    return found and "an affine map of a Gaussian, and its two moments"


def _definite(claim: e.Relation, theory: Theory) -> str | None:
    matrix = difference(claim)
    if not _equation(theory.lower.everywhere(matrix - transpose(matrix)), theory):
        return None
    direction = e.Symbol("any direction", matrix.rows)
    theory.properties.learn(relation(direction, "!=", 0))
    form = direction * matrix * direction if matrix.is_scalar else direction.T @ (matrix @ direction)
    return _inequality(relation(form, ">" if claim.operator == "succ" else ">=", 0), theory)


def _inequality(claim: e.Relation, theory: Theory) -> str | None:
    """For > and ≥."""
    for gap in _gaps(claim, theory):
        if len(theory.lower.everywhere(gap)) == 1 and _is_gap_non_negative(gap, theory, claim.operator == ">"):
            return "a combination of squares and known bounds"
    return None


def _gaps(claim: e.Relation, theory: Theory) -> Iterator[e.Expression]:
    """Differences, any one of which gives the claim if it has the claim's sign."""
    left, right = claim.left, claim.right
    yield difference(claim)
    has_roots = any(
        isinstance(part, e.Norm) or getattr(part, "function", "") in ("abs", "sqrt") for part in claim.walk()
    )
    if has_roots and -1 not in theory.properties.signs(left):
        yield e.Multiply(left, left) - e.Multiply(right, right)


def _is_gap_non_negative(gap: e.Expression, theory: Theory, strict: bool) -> bool:
    nearby = [fact for fact in theory.facts if isinstance(fact, e.Relation) and fact.symbols & gap.symbols]
    parts = Parts(gap, [side for fact in nearby for side in (fact.left, fact.right)], theory.properties)
    target = parts.target
    given = {poly: is_strict for fact, is_strict in theory.comparisons() for poly in (fact, parts.total(fact))}
    known = [*given, *(length - 1 for length in theory.ring.lengths)]
    positive = [poly for poly, is_strict in given.items() if is_strict] + list(map(parts.total, parts.signed(POSITIVE)))
    sizes = [poly for part, poly in parts.values.items() if isinstance(part, e.Norm)]
    products = (first * second for first, second in itertools.product(given, [*given, *sizes]))
    for more in (
        [theory.ring.one],
        evident(parts),
        triangle(parts),
        between_norms(parts),
        products,
        squares(parts),
        cauchy_schwarz(parts),
    ):
        if new := _as_many_as_possible(more):
            known += new
            if is_combination(target, known, positive, theory.rewriter.reduce, strict):
                return True
    cases = list(sign_cases(target))
    return len(cases) > 1 and all(
        is_combination(
            target,
            known,
            positive + assumed,
            Rewriter(theory.ring, theory.rewriter.equations + equations).reduce,
            strict,
        )
        for equations, assumed in cases
    )


def _as_many_as_possible(bounds: Iterable[Poly]) -> list[Poly]:
    found = []
    with contextlib.suppress(NoProofError):
        for bound in bounds:
            found.append(bound)
    return found
