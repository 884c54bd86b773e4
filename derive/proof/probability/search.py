"""The ways to prove a claim about chance, cheapest first."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive import expressions as e
from derive.errors import InputError
from derive.expressions.building import count, number, relation, times
from derive.expressions.forms import bare, has
from derive.expressions.randomness import Mean, has_means, is_variable, presupposed, variables_in
from derive.proof.argument import Argument, Prove
from derive.proof.indexform.atoms import NoProofError
from derive.proof.ladder import establish
from derive.proof.preparation import Problem, without_solved_symbols
from derive.proof.probability import bounds, gaussians
from derive.proof.probability.laws import with_laws_used
from derive.proof.probability.lowering import Chances
from derive.proof.probability.model import Model, has_chance, law_in
from derive.proof.properties import difference
from derive.proof.tactics.inequalities import is_combination
from derive.proof.theory import Theory

_ABSTRACT = e.Probability | e.Average | e.ConditionalMean | e.ConditionalCovariance | e.Entropy | e.MutualInformation
_LAWS = e.Gaussian | e.Distributed
_STEP = e.Symbol("a small number")


class Search:
    def __init__(self, claim: e.Statement, facts: Sequence[e.Statement], prove: Prove, budget: int) -> None:
        derived = [found for fact in facts for found in gaussians.of_two_parts(fact)]
        self.claim, self.facts, self.prove, self.budget = claim, list(dict.fromkeys([*facts, *derived])), prove, budget
        self.plain = [
            fact for fact in facts if isinstance(fact, e.Relation | e.InSet | e.HasProperty) and not has_chance(fact)
        ]
        self.plain += [
            need
            for fact in facts
            if (law := law_in(fact)) and not isinstance(fact, e.Gaussian)
            for need in law.law.family.requires()
        ]

    def holds(self, claim: e.Statement) -> bool:
        found = claim in self.plain or self.prove(claim, self.plain, briefly=True)
        return found is True or (isinstance(found, Argument) and not found.conditions)

    def needing(self, found: Argument | None, tactic: str, needs: Sequence[e.Statement]) -> Argument | None:
        if found is None:
            return None
        own = [x for x in (*needs, *found.conditions) if not any(" " in symbol.name for symbol in x.symbols)]
        return Argument(
            tactic or found.tactic, tuple(x for x in dict.fromkeys(own) if has_chance(x) or not self.holds(x))
        )

    def ways(self) -> Iterator[Argument | None]:
        claim = self.claim
        if isinstance(claim, e.Independent | e.IndependentGiven):
            yield self._of_independence(claim)
            return
        if law := law_in(claim):
            yield from self._of_a_law(law)
        if isinstance(claim, e.Distributed):
            return
        restated, premises = with_laws_used(claim, self.facts)
        goal, facts = restated.goal, [*restated.facts, *restated.needs]
        if not all(map(self.holds, premises)):
            return
        has_laws = any(isinstance(fact, e.Distributed) for fact in self.facts)
        if (has_laws or goal != claim) and not has(goal, _ABSTRACT):
            plain = [x for x in facts if not (isinstance(x, e.Gaussian) and isinstance(bare(x.variable), e.Block))]
            yield self.needing(self.prove(goal, plain), "the table of laws", restated.needs)
        if not isinstance(goal, e.Relation):
            return
        if has(goal, _ABSTRACT) or (
            has_means(goal) and any(has(fact, _ABSTRACT | e.IndependentGiven) for fact in self.facts)
        ):
            yield self.needing(self._by_the_rules(goal), "", restated.needs)
        if goal.operator in ("<=", ">=") and goal.left.is_scalar:
            yield self._by_jensen_or_markov(goal, facts)

    def _by_the_rules(self, claim: e.Relation) -> Argument | None:
        """The sum and product rules, with what is independent and without."""
        needs = [*presupposed(claim), *self._supports(claim)]
        stated = [fact for fact in self.facts if not isinstance(fact, _LAWS)] + self.plain
        stated += [e.Random(law.variable) for law in self.facts if isinstance(law, _LAWS)]
        stated += [
            e.Relation(e.Expectation(x.left.operand), "=", e.Expectation(x.right))
            for x in self.facts
            if isinstance(x, e.Relation)
            and x.operator == "="
            and isinstance(x.left, e.ConditionalMean)
            and all(isinstance(t, e.Takes) and t.value == t.variable for t in x.left.given)
            and variables_in(x.left) <= e.random_symbols(self.facts)
        ]
        laws = [fact for fact in self.facts if isinstance(fact, _LAWS)]
        goal, facts = without_solved_symbols(Problem(claim, [*laws, *stated, *needs]))
        model, facts = Model(facts), facts[len(laws) :]
        assert isinstance(goal, e.Relation)
        for splits in (True, False) if model.separations else (False,):
            with contextlib.suppress(NoProofError, RecursionError):
                theory = Theory(goal, facts, False, self.budget // 2, functools.partial(Chances, model, splits))
                if (
                    tactic := self._by_bounds(goal, facts, theory)
                    if goal.operator in ("<=", ">=")
                    else establish(goal, theory)
                ):
                    name = "the sum and product rules" if goal.operator == "=" else tactic
                    return Argument(name, (*needs, *_divisors(claim), *theory.conditions, *theory.lower.needed))
        return None

    def _supports(self, claim: e.Statement) -> Iterator[e.Statement]:
        for law in filter(None, map(law_in, self.facts)):
            if law.variable.symbols & variables_in(claim):
                yield from law.law.family.requires()  # a Gaussian need not have a density
            for takes in (
                x for x in claim.walk() if isinstance(x, e.Takes) and x.variable.symbols == law.variable.symbols
            ):
                if takes.value.axes == law.variable.axes and takes.value.symbols <= claim.symbols:
                    yield from law.law.family.support(takes.value)

    def _by_bounds(self, claim: e.Relation, facts: Sequence[e.Statement], theory: Theory) -> str | None:
        if not claim.left.is_scalar:
            return None
        gaps = theory.lower.everywhere(difference(claim) * (1 if claim.operator == ">=" else -1))
        known = [poly for poly, _ in theory.comparisons()]
        for part in bounds.non_negative_parts(claim, facts):
            with theory.if_possible():
                known += theory.lower.everywhere(part)
        if all(is_combination(gap, known, (), theory.rewriter.reduce, False) for gap in gaps):
            return "divergences and variances, which are not negative"
        return None

    def _by_jensen_or_markov(self, claim: e.Relation, facts: list[e.Statement]) -> Argument | None:
        """Each probability becomes a number that is only known to meet its bounds."""
        random, lemmas, names = (
            e.random_symbols(facts),
            list(bounds.jensen(claim, self.holds)),
            dict[e.Node, e.Symbol](),
        )
        if any(
            x.bound or isinstance(x, e.Derivative)
            for x in claim.walk()
            if has_chance(x) and not isinstance(x, e.Reduction)
        ):
            return None
        for chance in (x for x in dict.fromkeys(claim.walk()) if isinstance(x, e.Probability) and not x.free_indices):
            names[chance] = name = e.Symbol(f"chance {len(names)}")
            lemmas += [e.Relation(name, "<=", bound) for bound in bounds.tails(chance, claim, random, self.holds)]
        is_plain = not any(x in names for mean in claim.walk() if isinstance(mean, Mean) for x in mean.walk())
        if not is_plain or all(lemma in self.facts for lemma in lemmas):
            return None
        kept = [x for x in facts if not isinstance(x, e.Distributed)]
        found = self.prove(e.substitute(claim, names), [*kept, *lemmas])
        return self.needing(found, "Markov's inequality" if names else "Jensen's inequality", ())

    def _of_independence(self, claim: e.Independent | e.IndependentGiven) -> Argument | None:
        groups, given = (
            ([(x,) for x in claim.variables], ()) if isinstance(claim, e.Independent) else (claim.groups, claim.given)
        )
        names = [x for group in (*groups, given) for x in group]
        if claim.identical or claim.free_indices or len(groups) < 2 or not all(isinstance(x, e.Symbol) for x in names):
            return None

        def joint(*variables: e.Expression) -> e.Expression:
            return (
                e.Probability(tuple(e.Takes(x, e.Symbol(f"value of {x}", *x.axes)) for x in variables))
                if variables
                else number(1)
            )

        left = joint(*names) * joint(*given) ** (len(groups) - 1)
        equation = e.Relation(left, "=", functools.reduce(times, (joint(*group, *given) for group in groups)))
        return self._by_the_rules(equation) and Argument("the joint density, which factorises")

    def _of_a_law(self, claim: e.Distributed) -> Iterator[Argument | None]:
        needs = list(claim.law.family.requires()) if isinstance(self.claim, e.Relation) else []
        stated = [law for fact in self.facts if (law := law_in(fact))]
        for law in (
            x
            for x in stated
            if (x.variable, set(x.given), x.law.name) == (claim.variable, set(claim.given), claim.law.name)
        ):
            pairs = zip(law.law.parameters, claim.law.parameters, strict=True)
            found = [self.prove(e.Relation(mine, "=", theirs), self.plain) for mine, theirs in pairs]
            if all(found):
                yield self.needing(
                    Argument("", tuple(x for each in found if each for x in each.conditions)), "a stated law", needs
                )
        if claim.given:
            yield self.needing(self._of_a_posterior(claim, stated), "the kernel of its density", needs)
        elif claim.law.name == "normal":
            restated = gaussians.as_noise(e.Gaussian(claim.variable, *claim.law.parameters), self.facts)
            yield restated and self.needing(self.prove(*restated), "", needs)
        elif claim.variable.is_scalar:
            yield self._of_a_square(claim, stated) or self._by_its_generating_function(claim)

    def _of_a_posterior(self, claim: e.Distributed, stated: list[e.Distributed]) -> Argument | None:
        """Two densities on one support are equal if their ratio is constant."""
        x, family = claim.variable, claim.law.family
        prior = next((law for law in stated if law.variable == x), None)
        limits = [need for law in stated for need in law.law.family.support(law.variable) if law is not prior]
        if (
            not prior
            or not isinstance(x, e.Symbol)
            or x in claim.law.symbols
            or any(x in need.symbols for need in limits)
        ):
            return None
        if prior.law.family.discrete != family.discrete or list(prior.law.family.support(x)) != list(family.support(x)):
            return None
        posterior, density = e.Probability((e.Takes(x, x),), claim.given), e.Density(claim.law, x)
        found = self.prove(e.UpTo(e.Apply("log", posterior), e.Apply("log", density), "term", (x,)), self.facts)
        return found and Argument(
            "", tuple(need for need in found.conditions if x not in need.symbols and not has_chance(need))
        )

    def _of_a_square(self, claim: e.Distributed, stated: list[e.Distributed]) -> Argument | None:
        """The squared Mahalanobis distance of a Gaussian, or of independent ones, from the mean."""
        for law in (x for x in stated if claim.law.name == "chi-squared" and x.law.name == "normal" and not x.given):
            (mean, spread), x = law.law.parameters, law.variable
            square: e.Expression = times(times((x - mean).T, e.Inverse(spread)), x - mean)
            freedom = count(x.rows or 1)
            if len(x.free_indices) == 1 and any(
                isinstance(f, e.Independent) and f.variables == (x,) for f in self.facts
            ):
                (index,) = x.free_indices
                square, freedom = e.Sum(square, index), freedom * count(index.size)
            if square.free_indices or law.law.symbols & e.random_symbols(self.facts) or not is_variable(x):
                continue
            same = self.prove(e.Relation(claim.variable, "=", square), self.plain)
            if same and self.holds(e.Relation(claim.law.parameters[0], "=", freedom)):
                return Argument("a sum of squares of independent standard normal variables", same.conditions)
        return None

    def _by_its_generating_function(self, claim: e.Distributed) -> Argument | None:
        """Each law of the table has its own near 0, which is all that the step need be."""
        if (value := claim.law.family.mean_exp(_STEP)) is None or claim.law.symbols & e.random_symbols(self.facts):
            return None
        found = self.prove(e.Relation(e.Expectation(e.Apply("exp", _STEP * claim.variable)), "=", value), self.facts)
        return self.needing(found, "its moment generating function", ())


def _divisors(claim: e.Statement) -> Iterator[e.Statement]:
    """What must not be zero, also at the values that a sum runs over."""
    for part in claim.walk():
        if isinstance(part, e.Probability) and part.given:
            yield relation(replace(part, outcomes=part.given, given=()), ">", 0)
        elif isinstance(part, e.Divide) and isinstance(bare(part.denominator), e.Probability):
            yield relation(part.denominator, ">", 0)


def by_probability(claim: e.Statement, facts: Sequence[e.Statement], prove: Prove, budget: int) -> Argument | None:
    if not (has_chance(claim) or isinstance(claim, _LAWS | e.Independent | e.IndependentGiven)):
        return None
    with contextlib.suppress(InputError):  # a restatement whose shapes do not fit
        return next(filter(None, Search(claim, facts, prove, budget).ways()), None)
    return None
