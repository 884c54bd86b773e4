"""Everything that one attempt at a proof knows: the hypotheses and the conditions, in the index form."""

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator, Sequence

from derive import expressions as e
from derive.expressions.building import transpose
from derive.expressions.forms import has
from derive.proof.analysis.lowering import lower_analysis
from derive.proof.domain import domain_conditions
from derive.proof.indexform import arrays, scalars
from derive.proof.indexform.atoms import Head, NoProofError, Rational
from derive.proof.indexform.factoring import without_denominators
from derive.proof.indexform.ring import Poly, Ring
from derive.proof.lowering import Lowering, Rule
from derive.proof.matrix_rules import chain, determinant_factors, product
from derive.proof.operators.criteria import polynomial_of
from derive.proof.operators.lemmas import Lemma
from derive.proof.operators.lowering import lower_operators
from derive.proof.properties import ALLOWED_SIGNS, Properties, difference, symmetric_symbols
from derive.proof.structured_matrices import consequences
from derive.proof.tactics.rewriting import Rewriter


class Theory:
    def __init__(
        self,
        goal: e.Statement,
        hypotheses: Sequence[e.Statement],
        unroll: bool,
        budget: int,
        chances: Callable[[Lowering], Rule] | None = None,
    ) -> None:
        self.ring = Ring(budget, scalars.power)
        self.lower = Lowering(self.ring, goal, hypotheses, symmetric_symbols(hypotheses), unroll)
        self.properties = Properties(self.lower)
        self.lower.rules += [chances(self.lower)] if chances else []
        self.lower.rules.append(functools.partial(lower_analysis, self.properties, hypotheses))
        self._operators = functools.partial(lower_operators, self.properties)
        if chances or any(has(item, e.Operation | e.Rank) for item in (goal, *hypotheses)):
            self.use_operators()
        self._has_determinant = has(goal, e.Determinant)
        # A hypothesis is true, so it is defined.
        self.facts = [
            fact
            for given in hypotheses
            if not is_masked(given)
            for fact in (*domain_conditions(given, self.lower.integers), given, *consequences(given))
        ]
        for fact in sorted(self.facts, key=lambda fact: sum(1 for _ in fact.walk())):
            with self.if_possible():
                self.properties.learn(fact)
        self.conditions = list(filter(self._assume, domain_conditions(goal, self.lower.integers)))
        self._refuse_hidden_conditions(goal)

    def use_operators(self) -> None:
        """They come before analysis, which has no closed form for a series of matrices."""
        if self._operators not in self.lower.rules:
            self.lower.rules.insert(-1, self._operators)

    @contextlib.contextmanager
    def if_possible(self) -> Iterator[None]:
        """Leaving a hypothesis out is always safe."""
        with contextlib.suppress(NoProofError):
            yield
        self.ring.spend(0)

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        """One way to a proof, which leaves half of the budget for the next."""
        kept = self.ring.budget // 2
        self.ring.budget -= kept
        try:
            with contextlib.suppress(NoProofError):
                yield
        finally:
            self.ring.budget = max(self.ring.budget, 0) + kept

    def _assume(self, condition: e.Statement) -> bool:
        """Learn a condition, and say whether it was news."""
        news = not self.properties.holds(condition)
        if isinstance(condition, e.Relation) and not (
            self.properties.signs(difference(condition)) & ALLOWED_SIGNS[condition.operator]
        ):
            raise NoProofError  # the claim is defined nowhere
        self.properties.learn(condition)
        return news

    def _refuse_hidden_conditions(self, goal: e.Statement) -> None:
        """Give up where the index form would need more than makes the claim defined."""
        if is_masked(goal) and any(condition.free_indices for condition in self.conditions):
            raise NoProofError
        # ∑ λᵢ² has a real value for any matrix, so its sign must not be proved from real eigenvalues.
        spectra = (
            part.operands[0] for part in goal.walk() if isinstance(part, e.Operation) and part.name == "eigenvalues"
        )
        is_bound = isinstance(goal, e.Relation) and goal.operator != "="
        if is_bound and any(e.HasProperty(matrix, "real_spectrum") in self.conditions for matrix in spectra):
            raise NoProofError
        for matrix in (matrix for item in (goal, *self.facts) for matrix in _varied_determinants(item)):
            if None not in self.lower.parts[matrix.rows] and not self.properties.is_invertible(matrix):
                raise NoProofError

    def _equations(self, facts: Sequence[e.Statement]) -> list[Poly]:
        equations: list[Poly] = []
        for expression in (expression for fact in facts for expression in _vanishing(fact, self._has_determinant)):
            with self.if_possible():
                for equation in map(without_denominators, self.lower.everywhere(expression)):
                    equations += [equation, *_logarithm(equation)]
        return sorted(filter(None, equations), key=lambda poly: len(poly.terms))

    @functools.cached_property
    def rewriter(self) -> Rewriter:
        return Rewriter(self.ring, self._equations(self.facts))

    def _knows(self, premise: e.Statement) -> bool:
        if isinstance(premise, e.Relation) and premise.operator == "=":
            return not any(map(self.rewriter.remainder, self.lower.everywhere(difference(premise))))
        return self.properties.holds(premise)

    def admit(self, lemmas: Iterable[Lemma]) -> bool:
        """Take as facts the conclusions whose premises are plain, and say whether there were any."""
        rewriter, count = self.rewriter, len(self.facts)
        for conclusion, premises in lemmas:
            with self.if_possible():
                if conclusion not in self.facts and all(map(self._knows, premises)):
                    self.properties.learn(conclusion)
                    self.facts.append(conclusion)
                    for equation in self._equations([conclusion]):
                        rewriter.add(equation)
        return len(self.facts) > count

    def admit_known_inverses(self) -> None:
        """Bring in the inverses that exist but that the claim does not mention."""
        for matrix in list(self.lower.nonsingular):
            with self.if_possible():
                for cell in arrays.inverse(matrix, self.lower.is_invertible) if None not in matrix.rows else []:
                    self.rewriter.admit(cell)

    def comparisons(self) -> Iterator[tuple[Poly, bool]]:
        """What the hypotheses say is not negative, and whether it is positive."""
        relations = (fact for fact in (*self.facts, *self.conditions) if isinstance(fact, e.Relation))
        for fact in (fact for fact in relations if fact.operator in ("<", "<=", ">", ">=")):
            with self.if_possible():
                side, strict = 1 if ">" in fact.operator else -1, "=" not in fact.operator
                yield from [(cell * side, strict) for cell in self.lower.everywhere(difference(fact))]

    def labels(self) -> Iterator[tuple[Head, list[Rational]]]:
        """The symbols whose every entry is one of a few numbers."""
        for fact in self.facts:
            if isinstance(fact, e.InSet):
                values = [self.lower(value).poly.value for value in fact.values]
                for cell in self.lower.everywhere(fact.element):
                    if (
                        cell.atom
                        and cell.atom[0].kind == "symbol"
                        and len(cell.slots) == len(cell.atom[1])
                        and None not in values
                    ):
                        yield cell.atom[0], sorted({value for value in values if value is not None})


def _vanishing(fact: e.Statement, with_determinants: bool) -> Iterator[e.Expression]:
    """What the fact makes zero."""
    match fact:
        case e.Relation(left, "=", right):
            yield difference(fact)
            if with_determinants and left.rows == left.cols is not None:
                yield e.Determinant(left) - e.Determinant(right)
            yield from (*_following_from(left, right), *_following_from(right, left))
        case e.Relation(_, "succ" | "succeq"):
            yield difference(fact) - transpose(difference(fact))
        case e.InSet():
            yield polynomial_of(fact)
        case e.Gaussian(variable, mean, covariance):
            yield covariance - transpose(covariance)
            yield e.Expectation(variable) - mean
            yield e.Covariance(variable, variable) - covariance


def _following_from(one: e.Expression, other: e.Expression) -> Iterator[e.Expression]:
    """What else is zero if these are equal."""
    scales, factors = chain(one)
    if isinstance(other, e.Identity) and len(factors) > 1 and factors[0].rows == factors[0].cols:
        yield product([*scales, *factors[1:], factors[0]]) - other  # a square one-sided inverse is two-sided
    if isinstance(other, e.Covariance) and other.left == other.right:
        yield one - transpose(one)
    match e.unfold(one):
        case e.Apply("log", operand):
            yield operand - e.Apply("exp", other)
        case e.Norm() | e.Apply("sqrt" | "abs"):
            yield one * one - other * other


def _varied_determinants(item: e.Node) -> set[e.Expression]:
    """The matrices whose determinants are differentiated, at the points where that is done."""
    done: dict[tuple[e.Node, frozenset[e.Symbol]], set[e.Expression]] = {}

    def visit(part: e.Node, varied: frozenset[e.Symbol]) -> set[e.Expression]:
        if (part, varied) not in done:
            match part:
                case e.Derivative(body, variable):
                    found = visit(body, varied | {e.base_symbol(variable)})
                case e.At(body, symbol, value):
                    inside = visit(body, varied | {symbol} if varied & value.symbols else varied)
                    found = {e.substitute(matrix, {symbol: value}) for matrix in inside} | visit(value, varied)
                case _:
                    found = set().union(*(visit(child, varied) for child in part.args))
                    factors = (
                        determinant_factors(part.operand, lambda _: False) if isinstance(part, e.Determinant) else []
                    )
                    found |= {factor for factor, _ in factors if varied & factor.symbols}
            done[part, varied] = found
        return done[part, varied]

    return visit(item, frozenset()) if has(item, e.Derivative) else set()


def _logarithm(equation: Poly) -> list[Poly]:
    """The logarithm of an equation between two terms, one of them an exponential."""
    terms = equation.summands
    if len(terms) == 2 and any(term and all(head.kind == "exp" for head, _, _ in term) for term in equation.terms):
        return [scalars.log_absolute(terms[0]) - scalars.log_absolute(terms[1])]
    return []


def is_masked(item: e.Node) -> bool:
    """Whether a sum skips places at which its term may be undefined."""
    reductions = (part for part in item.walk() if isinstance(part, e.Reduction) and part.conditions)
    return any(
        part.index in condition.free_indices for part in reductions for condition in domain_conditions(part.body)
    )
