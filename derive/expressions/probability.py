"""Probabilities, densities, conditional moments and measures of information.

A random variable's symbol has two uses, as in most texts. Under an `Expectation`, a conditional moment or in an event
it is the variable, provided that the hypotheses make it random. Anywhere else it is any one of the variable's values.

An event is a scalar that is 1 where it happens and 0 elsewhere: an `Indicator`, a random symbol that is `InSet`
{0, 1}, an `Event` of these, or a `Product` of them over an index.
"""

from dataclasses import field, replace
from functools import cached_property
from typing import Literal

from derive.errors import ShapeError, UnsupportedError
from derive.expressions.base import Expression, Node, clash, node
from derive.expressions.binders import Binder
from derive.expressions.calls import FunctionSymbol
from derive.expressions.indexed import Product
from derive.expressions.laws import LAWS, Family
from derive.expressions.laws.family import ONE
from derive.expressions.leaves import Index, Symbol
from derive.expressions.notation import Named, Notation
from derive.expressions.operations import Apply, common_axes
from derive.expressions.properties import HasProperty
from derive.expressions.sizes import SCALAR, Axes, describe
from derive.expressions.statements import Statement

MODEL = "p"  # the measure that P, Pr, p, f_X and a plain 𝔼 all speak of
REGULAR = HasProperty(FunctionSymbol(MODEL), "regular")


@node
class Law(Node):
    """A law of the table `LAWS`, with its parameters in the order of that row's fields."""

    name: str
    parameters: tuple[Expression, ...]

    def __post_init__(self) -> None:
        for parameter, wanted in zip(self.parameters, self.family.parameter_axes(), strict=True):
            if parameter.axes != wanted:
                raise clash(
                    f"give a {self.name} law the parameter {{}}", parameter, hint=f"it takes {describe(wanted)}"
                )

    @cached_property
    def family(self) -> Family:
        return LAWS[self.name](*self.parameters)

    def check_value(self, value: Expression) -> None:
        if value.axes != self.family.axes():
            raise ShapeError(
                f"{value} is {describe(value.axes)}, but a value of {self} is {describe(self.family.axes())}"
            )


@node
class Density(Notation):
    """The density or mass of a named law at a point of its support: 𝒩(x | μ, Σ). Elsewhere it is undefined.

    Without `shows_point` it prints as the law alone, as in KL(𝒩(0, 1) ‖ 𝒩(μ, 1)), where the point is a dummy.
    """

    law: Law
    point: Expression
    shows_point: bool = field(default=True, compare=False)

    def _axes(self) -> Axes:
        self.law.check_value(self.point)
        return SCALAR

    @cached_property
    def body(self) -> Expression:  # type: ignore[override]
        return self.law.family.density(self.point)

    @cached_property
    def requires(self) -> tuple[Statement, ...]:
        return *self.law.family.requires(), *self.law.family.support(self.point)


@node
class Takes(Expression):
    """That a variable has a value. It stands only among the outcomes and conditions of the nodes below.

    `variable` is a symbol, an entry or a member. It is only a name, which substitution leaves alone, so the x of p(x)
    is `Takes(x, x)`, and the x′ of ∑ p(x′) is `Takes(x, x′)`. A `Product` of these over an index is x₁, …, xₙ.
    `label` has #1 for the variable and #2 for the value; "" hides both, as in KL(p ‖ q).
    """

    variable: Expression
    value: Expression
    label: str = field(default="#2", compare=False)

    def _axes(self) -> Axes:
        common_axes("give {} the value {}", self.variable, self.value)
        return SCALAR

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return self.value.symbols


@node
class Event(Notation):
    """The complement of an event, or the intersection, the union or the difference of two."""

    operator: Literal["not", "and", "or", "without"]
    operands: tuple[Expression, ...]

    def _axes(self) -> Axes:
        return SCALAR

    @cached_property
    def body(self) -> Expression:  # type: ignore[override]
        first, last = self.operands[0], self.operands[-1]
        if self.operator == "not":
            return ONE - first
        return {"and": first * last, "or": first + last - first * last, "without": first * (1 - last)}[self.operator]


@node
class Probability(Expression):
    """p(outcomes | given): each part is a `Takes`, a `Product` of them, or an event.

    It is a mass in the discrete variables of the outcomes, and a density in the others. A measure is known by its name
    and the number of its parameters: p_θ(x) and p(x; θ′) are of one family, while p(x) and q(x) are unrelated to it.
    `label` is the LaTeX before the bracket. Parameters that it does not place, as #1, #2, follow a semicolon,
    unless it ends in #0.
    """

    outcomes: tuple[Expression, ...]
    given: tuple[Expression, ...] = ()
    measure: str = MODEL
    parameters: tuple[Expression, ...] = ()
    label: str = field(default="", compare=False)


def points_of(weight: Expression) -> tuple[Symbol, ...]:
    """The symbols that a `Density` or a `Probability` is the law of."""
    match weight:
        case Density(point=Symbol() as symbol) | Takes(value=Symbol() as symbol):
            return (symbol,)
        case Product(Takes(value=value)) if len(value.symbols) == 1:
            return tuple(value.symbols)
        case Probability(outcomes):
            return tuple(symbol for outcome in outcomes for symbol in points_of(outcome))
        case Notation(body=body) if not isinstance(weight, Density):
            return points_of(body)
    raise UnsupportedError(f"{weight} is not the law of a variable")


@node
class Average(Binder):
    """𝔼 under a `weight`, which is a `Probability` or a `Density` at symbols. It binds those symbols and no others."""

    body: Expression
    weight: Expression

    def _axes(self) -> Axes:
        points_of(self.weight)
        return self.body.axes

    @cached_property
    def bound(self) -> tuple[Symbol, ...]:
        return points_of(self.weight)


@node
class ConditionalMean(Expression):
    """𝔼[operand | given], with conditions as in `Probability`. 𝔼[Y | X] has `Takes(X, X)`, so it varies with X."""

    operand: Expression
    given: tuple[Expression, ...]

    def _axes(self) -> Axes:
        return self.operand.axes


@node
class ConditionalCovariance(Expression):
    """As `Covariance`, with both means conditional."""

    left: Expression
    right: Expression
    given: tuple[Expression, ...]

    def _axes(self) -> Axes:
        if self.left.cols is not None or self.right.cols is not None:
            raise clash("take the covariance of {} and {}", self.left, self.right)
        return self.left.rows, self.right.rows


class Information(Notation):
    """Its `average` of logarithms, in nats. Its `body` is a closed form instead, where the table of laws has one."""

    average: Average

    def _axes(self) -> Axes:
        return self.average.axes

    def _closed_form(self) -> Expression | None:
        return None

    @cached_property
    def body(self) -> Expression:  # type: ignore[override]
        return self._closed_form() or self.average

    @property
    def bound(self) -> tuple[Symbol, ...]:
        return self.average.bound

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return self.average.symbols


def _families(*weights: Expression) -> list[Family] | None:
    """If the weights are named laws of one row, at one point."""
    found = [weight.body if isinstance(weight, Named) else weight for weight in weights]
    densities = [weight for weight in found if isinstance(weight, Density)]
    is_alike = len(densities) == len(found) and len({(x.law.name, x.point) for x in densities}) == 1
    return (
        [x.law.family for x in densities] if is_alike and not any(x.point in x.law.symbols for x in densities) else None
    )


@node
class Divergence(Information):
    """KL(left ‖ right), of two weights at the same symbols."""

    left: Expression
    right: Expression

    @cached_property
    def average(self) -> Average:  # type: ignore[override]
        return Average(Apply("log", self.left) - Apply("log", self.right), self.left)

    def _closed_form(self) -> Expression | None:
        laws = _families(self.left, self.right)
        return laws[0].divergence(laws[1]) if laws else None


@node
class CrossEntropy(Information):
    """H(left, right), of two weights at the same symbols. The entropy of a law has it on both sides."""

    left: Expression
    right: Expression

    @cached_property
    def average(self) -> Average:  # type: ignore[override]
        return Average(-Apply("log", self.right), self.left)

    def _closed_form(self) -> Expression | None:
        laws = _families(self.left, self.right)
        if not laws or (entropy := laws[0].entropy()) is None:
            return None
        return entropy if laws[0] == laws[1] else (divergence := laws[0].divergence(laws[1])) and entropy + divergence


def _over_all(law: Probability) -> Probability:
    """The joint law of the outcomes and of the conditions that have no value of their own."""
    loose = [part for part in law.given if all(t.variable == t.value for t in part.walk() if isinstance(t, Takes))]
    loose = [part for part in loose if any(isinstance(inner, Takes) for inner in part.walk())]
    return replace(law, outcomes=(*law.outcomes, *loose), given=tuple(part for part in law.given if part not in loose))


@node
class Entropy(Information):
    """H(X, Y | Z, W = w) for the law p(X, Y | Z, W = w). It averages over Z too, but not over W."""

    law: Probability

    @cached_property
    def average(self) -> Average:  # type: ignore[override]
        return Average(-Apply("log", self.law), _over_all(self.law))


@node
class MutualInformation(Information):
    """I(left; right | given), each being `Takes`. Conditions are averaged over as in `Entropy`."""

    left: tuple[Expression, ...]
    right: tuple[Expression, ...]
    given: tuple[Expression, ...] = ()

    @cached_property
    def average(self) -> Average:  # type: ignore[override]
        both, first, second = (
            Probability(part, self.given) for part in (self.left + self.right, self.left, self.right)
        )
        return Average(Apply("log", both) - Apply("log", first) - Apply("log", second), _over_all(both))


@node
class Distributed(Statement):
    """variable | given ∼ law, with conditions as in `Probability`. Without any, a normal law is a `Gaussian`."""

    variable: Expression
    law: Law
    given: tuple[Expression, ...] = ()

    def __post_init__(self) -> None:
        self.law.check_value(self.variable)


@node
class IndependentGiven(Statement):
    """Groups of variables or events that are mutually independent, given the values of some variables or events.

    X ⊥ (Y, Z) | W has the groups (X,) and (Y, Z). One group with a free index is independent across that index.
    """

    groups: tuple[tuple[Expression, ...], ...]
    given: tuple[Expression, ...] = ()
    identical: bool = False  # they also share one law


@node
class Valued(Statement):
    """What kind of values a variable has. It does not make the variable random for a plain 𝔼.

    With `index`, the values are exactly those of that index, as for the class C of p(Cₖ), which is `Takes(C, k)`.
    """

    variable: Expression
    discrete: bool
    index: Index | None = None

    @cached_property
    def free_indices(self) -> frozenset[Index]:
        return self.variable.free_indices
