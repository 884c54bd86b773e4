"""From the expansion of a quadratic loss to its minimiser, or to the reason why it has none, or many."""

from dataclasses import dataclass, replace
from enum import StrEnum

from derive.algebra.equations import System
from derive.algebra.terms.atoms import Term, identity
from derive.algebra.terms.blocks import block
from derive.algebra.terms.orienting import oriented
from derive.algebra.terms.writing import write
from derive.calculus.curvature import Curvature, Sign, curvature, definite, holds, numbers_of, sign_of
from derive.calculus.explaining import concluded, continued, sentence
from derive.calculus.quadratics import Quadratic
from derive.derivations import Derivation, Prose
from derive.derivations.wording import joined
from derive.expressions import Expression, Named, Relation, Statement
from derive.expressions.building import count, number, relation

_SEMIDEFINITE = {Sign.POSITIVE, Sign.NON_NEGATIVE}


class Outcome(StrEnum):
    UNIQUE = "unique"  # where the `conditions` hold
    NOT_UNIQUE = "not unique"
    UNBOUNDED = "unbounded"  # likewise
    STATIONARY = "stationary"  # the solution was not shown to be a minimum
    NO_CLOSED_FORM = "no closed form"


@dataclass(frozen=True, repr=False)
class Minimisation(Derivation):
    """A derivation, with what it found. Its `remark` says the same in words."""

    outcome: Outcome = Outcome.NO_CLOSED_FORM
    normal_equations: Relation | None = None  # for a loss that is not quadratic, the stationarity condition
    solutions: tuple[Relation, ...] = ()  # w = …, for each variable
    conditions: tuple[Statement, ...] = ()

    @property
    def solution(self) -> Expression | None:
        """The minimiser in closed form; of several variables, the first."""
        return self.solutions[0].right if self.solutions else None


@dataclass(frozen=True)
class Expansion:
    """L(w + v), written out in `steps`."""

    steps: Minimisation
    quadratic: Quadratic
    loss: Named
    moved: Named

    @property
    def variable(self) -> Expression:
        return self.loss.arguments[0]

    @property
    def remainder(self) -> Expression:
        return self.quadratic.written(self.quadratic.remainder)

    def decided(self) -> Minimisation:
        quadratic = self.quadratic
        vanishing = relation(quadratic.written(_unscaled(quadratic.slope)), "=", 0)
        if not quadratic.remainder.number:
            return self.affine(vanishing)
        steps = self.steps
        if quadratic.slope.number:
            steps = steps.assume(vanishing, "needed for a minimum")
        if (system := quadratic.system()) is None:
            return self.unsolved(replace(steps, normal_equations=vanishing))
        equations = system.equation(self.variable, quadratic.written)
        steps = replace(concluded(steps, equations, vanishing, "the normal equations"), normal_equations=equations)
        if _is_solvable(system) is False:
            remark = sentence("The normal equations have no solution, so the loss is unbounded below.")
            return replace(steps, outcome=Outcome.UNBOUNDED, remark=remark)

        first, *others = [side for side in (system.before, system.after) if side.key != identity(side.rows).key] or [
            Term()
        ]
        first = -first if system.negated else first
        known = [self.curvature(matrix) for matrix in (first, *others)]
        if known[0].sign in (Sign.UNKNOWN, Sign.NON_NEGATIVE) and not others:
            known = [self.by_remainder(known[0])]
        signs = {each.sign for each in known}
        if signs <= _SEMIDEFINITE or known[0].sign in _SEMIDEFINITE:
            return self.convex(steps, system, [first, *others], known)
        reversed_signs = {sign_of(-first, steps.given), *(each.sign for each in known[1:])}
        if reversed_signs <= _SEMIDEFINITE:
            return self.concave(steps, system, [-first, *others], reversed_signs == {Sign.POSITIVE})
        if signs == {Sign.UNKNOWN} and not others and holds(relation(self.remainder, "<=", 0), steps.given):
            return self.concave(steps, system, [-first], strictly=False)
        if signs == {Sign.TRACELESS}:
            nonzero = relation(write(first), "!=", 0)
            remark = sentence("The loss is unbounded below if {}, as that matrix has zero trace.", nonzero)
            return replace(steps, outcome=Outcome.UNBOUNDED, conditions=(nonzero,), remark=remark)
        if signs == {Sign.INDEFINITE}:
            remark = sentence("The loss is unbounded below, since {} has a negative eigenvalue.", write(first))
            return replace(self.without_cross_term(steps), outcome=Outcome.UNBOUNDED, remark=remark)
        return self.convex(steps, system, [first, *others], known)

    def curvature(self, matrix: Term) -> Curvature:
        return curvature(matrix, self.steps.given, self.quadratic.calculus.tidy)

    def by_remainder(self, known: Curvature) -> Curvature:
        """The remainder may show what its matrix hides: it is still a sum of squares."""
        remainder, given = self.remainder, self.steps.given
        if not holds(relation(remainder, ">=", 0), given):
            return known
        strictly = not known.is_singular and holds(
            relation(remainder, ">", 0), [*given, relation(self.quadratic.step, "!=", 0)]
        )
        return replace(known, sign=Sign.POSITIVE if strictly else Sign.NON_NEGATIVE, by_remainder=True)

    def without_cross_term(self, steps: Minimisation) -> Minimisation:
        line = self.quadratic.beside(self.loss, self.quadratic.remainder)
        return continued(steps.start(self.moved), line, "the linear term vanishes")

    def bounded(self, steps: Minimisation) -> Minimisation:
        return continued(self.without_cross_term(steps), self.loss, "the remainder is not negative", operator=">=")

    def solved(self, steps: Minimisation, system: System) -> Minimisation:
        matrix, value, calculus = numbers_of(system.before), numbers_of(system.value), self.quadratic.calculus
        if matrix is None or value is None or system.after.chain or matrix.cols != value.rows:
            solution = oriented(calculus.tidy(system.solution()), calculus.written)
        else:
            solution = block([[calculus.read(number(cell)) for cell in row] for row in matrix.solve(value).tolist()])
        line = Relation(self.variable, "=", self.quadratic.written(solution))
        assert steps.normal_equations is not None
        return concluded(steps, line, steps.normal_equations, "solve the normal equations")

    def convex(self, steps: Minimisation, system: System, matrices: list[Term], known: list[Curvature]) -> Minimisation:
        """The remainder is not negative, by the hypotheses or by a condition."""
        pairs = list(zip(matrices, known, strict=True))
        doubtful = [definite(matrix, not each.is_singular) for matrix, each in pairs if each.sign not in _SEMIDEFINITE]
        for condition in doubtful:
            steps = steps.assume(condition, "the hypotheses do not show it")
        steps = self.bounded(steps)
        for matrix, each in pairs:
            if each.is_singular:
                return self.singular(steps, system, matrix, each, doubtful)
        regular = [definite(matrix) for matrix, each in pairs if each.sign is Sign.NON_NEGATIVE]
        for condition in regular:
            steps = steps.assume(condition, "for uniqueness")
        if len(known) == 1 and known[0].by_remainder and known[0].sign is Sign.POSITIVE:
            steps = steps.argue(definite(matrices[0]), "the remainder is its quadratic form")
        steps, conditions = self.solved(steps, system), (*doubtful, *regular)
        if not conditions:
            remark = sentence("The remainder is positive for every step but zero, so this is the one minimiser.")
        elif doubtful:
            otherwise = "Otherwise the loss is unbounded below, or its minimiser is not unique."
            remark = sentence("This is the one minimiser if {}. {}", joined(conditions), otherwise)
        else:
            remark = sentence("This is the one minimiser if {}{}.", joined(conditions), _as_independence(matrices))
            remark = sentence("{} Otherwise {}", remark, self.many_solutions(solvable=not system.value.number))
        line = steps.statement
        return replace(steps, outcome=Outcome.UNIQUE, solutions=(line,), conditions=conditions, remark=remark)

    def many_solutions(self, solvable: bool = False) -> str:
        # A quadratic that is bounded below attains its minimum.
        if solvable or holds(relation(self.loss, ">=", 0), self.steps.given):
            return "the normal equations have many solutions, and each is a minimiser."
        return (
            "the normal equations have many solutions, each a minimiser, or none, and then the loss is unbounded below."
        )

    def singular(
        self, steps: Minimisation, system: System, matrix: Term, known: Curvature, doubtful: list[Relation]
    ) -> Minimisation:
        if known.null is not None:
            cause = sentence("{} sends {} to zero", write(matrix), write(known.null))
        else:
            cause = sentence("{} has {} rows and a rank of at most {}", write(matrix), count(matrix.rows), known.rank)
        opening = sentence("For {} there", known.provided) if known.provided else "There"
        many = self.many_solutions(solvable=_is_solvable(system) is True)
        ending = sentence("If {}, {}", joined(doubtful), many) if doubtful else sentence("So {}", many)
        remark = sentence("{} is no unique minimiser: {}. {}", opening, cause, ending)
        conditions = (*doubtful, *filter(None, [known.provided]))
        return replace(steps, outcome=Outcome.NOT_UNIQUE, conditions=conditions, remark=remark)

    def concave(self, steps: Minimisation, system: System, matrices: list[Term], strictly: bool) -> Minimisation:
        steps = continued(self.without_cross_term(steps), self.loss, "the remainder is not positive", operator="<=")
        conditions = () if strictly else tuple(relation(write(matrix), "!=", 0) for matrix in matrices)
        remark = sentence(
            "The loss is unbounded below{}. The solutions of the normal equations maximise it: minimise its negative.",
            sentence(" if {}", joined(conditions)) if conditions else "",
        )
        steps = self.solved(steps, system) if strictly else steps
        return replace(steps, outcome=Outcome.UNBOUNDED, conditions=conditions, remark=remark)

    def affine(self, vanishing: Relation) -> Minimisation:
        if not self.quadratic.slope.number:
            remark = sentence("The loss is constant, so every {} is a minimiser.", self.variable)
            return replace(self.steps, outcome=Outcome.NOT_UNIQUE, remark=remark)
        sloping = Relation(vanishing.left, "!=", vanishing.right)
        conditions = () if holds(sloping, self.steps.given) else (sloping,)
        unless = sentence(", unless {}, when it is constant", vanishing) if conditions else ""
        remark = sentence("The loss is affine in {}, so it is unbounded below{}.", self.variable, unless)
        return replace(self.steps, outcome=Outcome.UNBOUNDED, conditions=conditions, remark=remark)

    def unsolved(self, steps: Minimisation) -> Minimisation:
        bound = relation(self.remainder, ">=", 0)
        opening = sentence("The normal equations are linear in {}, but no closed form was found.", self.variable)
        if holds(bound, self.steps.given):
            return replace(self.bounded(steps), remark=sentence("{} Each of their solutions is a minimiser.", opening))
        remark = sentence("{} Their solutions are minimisers if {} for every step.", opening, bound)
        return replace(self.without_cross_term(steps), remark=remark)


def _is_solvable(system: System) -> bool | None:
    """None where that is not plain from numbers."""
    if not system.value.number:
        return True
    matrix, value = numbers_of(system.before), numbers_of(system.value)
    if matrix is None or value is None or system.after.chain:
        return None
    return matrix.row_join(value).rank() == matrix.rank()


def _unscaled(slope: Term) -> Term:
    """Without the factors in front that cannot be zero."""
    kept = tuple((atom, n) for atom, n in slope.scalars if n > 0 and not atom.is_nonzero)
    return Term(1, kept, slope.chain, slope.axes) if slope.number and (kept or slope.chain) else slope


def _as_independence(matrices: list[Term]) -> Prose | str:
    chain = matrices[0].chain
    if len(matrices) > 1 or matrices[0].scalars or len(chain) != 2 or chain[0].T.key != chain[1].key:
        return ""
    which, matrix = ("rows", chain[0]) if chain[1].flipped else ("columns", chain[1])
    return sentence(", that is, if the {} of {} are independent", which, write(matrix.term))
