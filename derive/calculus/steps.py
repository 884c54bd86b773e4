"""A derivative as a derivation: the chain rule from the outside in, with a reason for each line."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby

from derive import expressions as e
from derive.algebra.rewriting import with_names
from derive.algebra.terms.adjoints import Stage, slope
from derive.algebra.terms.arithmetic import add, inner, multiply, times
from derive.algebra.terms.atoms import (
    Atom,
    Call,
    Covariance,
    Determinant,
    Expectation,
    ExtremeEntry,
    Extremum,
    Hadamard,
    Indicator,
    Inner,
    Inverse,
    Leaf,
    Norm,
    Power,
    Product,
    Softmax,
    Spelling,
    Sum,
    Term,
    Total,
    summands,
)
from derive.algebra.terms.operations import mapped
from derive.algebra.terms.orienting import oriented
from derive.algebra.terms.rebuilding import entry, summed
from derive.algebra.terms.tidying import content_outside
from derive.algebra.terms.writing import write
from derive.calculus.differentiating import Differentiator, gradient, hessian, names_in, part_of, scalar_loss, work_out
from derive.calculus.explaining import continued, named_loss, sentence
from derive.calculus.variables import is_defined, variable_in
from derive.derivations import Derivation, Prose, prose
from derive.derivations.wording import joined
from derive.errors import InputError
from derive.expressions import Derivative, Expression, Index

Limits = tuple[Index, tuple[e.Relation, ...]]

_MOST_LINES = 24
_RULES: dict[type[Atom], str] = {
    Hadamard: "the product and power rules, entry by entry",
    Inner: "the product rule",
    Power: "the power rule",
    Extremum: "the derivative of whichever side is taken",
    ExtremeEntry: "the derivative of whichever entry is taken",
    Indicator: "an indicator is constant between its jumps",
    Norm: "the derivative of the norm",
    Softmax: "the Jacobian of softmax",
    Inverse: "the derivative of an inverse",
    Determinant: "Jacobi's formula",
    Sum: "term by term",
    Product: "the product rule",
    Expectation: "differentiate under the expectation",
    Covariance: "differentiate under the expectation",
}


def _reason(atom: Atom) -> Prose:
    if isinstance(atom, Call):
        t = e.Symbol("t")
        rate = write(slope(atom.function, Leaf(node=t).term))
        return prose("{} has the derivative {}", e.Apply(atom.function, t), rate)
    if atom.is_spelt(Spelling.NORM):
        u = e.Symbol("u", *atom.parts[0].axes)
        return prose("{} has the gradient {}", e.Norm(u) ** 2, 2 * u)
    return prose(_RULES.get(type(atom), "the chain rule"))


def _waiting(atom: Atom, weight: Term, variable: Expression, taken: Sequence[Index]) -> Term:
    """The weighted derivative of an atom, not yet worked out."""

    def unworked(term: Term) -> Term:
        node = Derivative(write(term), variable)
        return Leaf(node=node, shape=node.axes).term

    value = atom.term
    if value.is_scalar:
        return multiply(weight, unworked(value))
    if variable.is_scalar:
        return inner(unworked(value), weight)
    if len(variable.shape) == 1 and value.cols is None:
        column = times(unworked(value).T, weight)
        return column if variable.rows else column.T
    used = [*taken, *(index for inside in (*value.walk(), *weight.walk()) for index in inside.indices)]
    places: list[Index | None] = []
    for along in value.axes:
        places.append(None if along is None else e.fresh(Index("h", along), [*used, *filter(None, places)]))
    found = multiply(entry(weight, *places), unworked(entry(value, *places)))
    for place in filter(None, reversed(places)):
        found = summed(found, place)
    return found


def _inside_sums(differentiator: Differentiator, term: Term) -> tuple[Term, list[Limits], Term]:
    """The term as a constant scale, times some sums, innermost first, of a body."""
    variable, scale, sums = differentiator.variable, Term(), list[Limits]()
    while term.scalars:
        varying = [(atom, n) for atom, n in term.scalars if differentiator.symbol in atom.symbols]
        if len(varying) != 1 or not isinstance(varying[0][0], Sum) or varying[0][1] != 1:
            break
        atom, rest = varying[0][0], Term(term.number, tuple(pair for pair in term.scalars if pair != varying[0]))
        if atom.index in variable.free_indices | rest.indices | scale.indices:
            break
        scale, term, sums = multiply(scale, rest), atom.parts[0], [atom.limits, *sums]
    return scale, sums, term


def _lines(differentiator: Differentiator, whole: Term) -> Iterator[tuple[Prose, Term]]:
    """The gradient after each rule. Under a sum that is the whole loss, the rules are applied to its term."""
    variable, (scale, sums, term) = differentiator.variable, _inside_sums(differentiator, whole)
    taken = [*variable.free_indices, *(index for index, _ in sums)]

    def shown(stage: Stage) -> Term:
        parts = {path: part_of(variable, share) for path, share in stage.found.items()}
        for atom, shares in stage.pending.values():
            parts[min(shares)] = _waiting(
                atom, mapped(add([shares[path] for path in sorted(shares)]), content_outside), variable, taken
            )
        total = add([parts[path] for path in sorted(parts)], variable.axes)
        for limits in sums:
            total = summed(total, *limits)
        return multiply(scale, total)

    found, waiting = 0, set[Hashable]()
    for stage in differentiator.adjoint.stages(term):
        passed, grew, found = stage.passed, len(stage.found) > found, len(stage.found)
        if passed is None and any(exponent != 1 for atom, exponent in term.scalars if atom.key in stage.pending):
            yield prose("the chain rule, term by term" if sums else "the chain rule"), shown(stage)
        elif passed is None and len(stage.pending) + found > 1:
            yield prose("the product rule"), shown(stage)
        elif passed is not None and _is_notable(passed, differentiator.symbol):
            yield _reason(passed), shown(stage)
        elif grew or not stage.pending:
            yield prose("the inner function is linear" if waiting else "it is linear"), shown(stage)
        elif isinstance(passed, Total) and len(stage.pending.keys() - waiting) > 1:
            yield prose("term by term"), shown(stage)
        waiting = set(stage.pending)


def _is_notable(atom: Atom, symbol: e.Symbol) -> bool:
    """Whether passing it takes more than linearity."""
    varying = [at for at, part in enumerate(atom.parts) if symbol in part.symbols]
    if isinstance(atom, Hadamard):
        return len(varying) > 1 or atom.exponents[varying[0]] != 1
    if isinstance(atom, Inner):
        return sum(symbol in link.symbols for link in atom.links) > 1
    return type(atom) in _RULES or isinstance(atom, Call)


class _Explainer:
    def __init__(self, loss: Expression, variable: Expression) -> None:
        self.variable, self.calculus = variable, Differentiator(variable, e.context_of(loss))
        self.rows = [named for named in names_in(loss) if named.free_indices]

    def written(self, term: Term) -> Expression:
        return write(with_names(oriented(term, self.calculus.written, keep_order=True), self.rows, self.calculus.read))

    def chain_rule(self, steps: Derivation, term: Term) -> Derivation:
        """Continue a chain that has reached the derivative of this term."""
        lines = [list(run)[-1] for _, run in groupby(_lines(self.calculus, term), key=lambda line: str(line[0]))]
        for reason, line in lines if len(lines) <= _MOST_LINES else [(prose("the chain rule"), lines[-1][1])]:
            steps = continued(steps, self.written(line), reason)
        return steps

    def gradient(self, steps: Derivation, named: e.Named, term: Term) -> Derivation:
        """A sum is done term by term, each in a chain of its own."""
        parts = [part for part in summands(term) if self.calculus.symbol in part.symbols]
        if len(parts) < 2:
            return self.chain_rule(steps.start(Derivative(named, self.variable)), parts[0] if parts else term)
        slopes = []
        for part in parts:
            varying = tuple(pair for pair in part.scalars if self.calculus.symbol in pair[0].symbols)
            bare, scale = Term(1, varying), Term(part.number, tuple(p for p in part.scalars if p not in varying))
            slope = self.calculus.derivative(bare)
            steps = self.chain_rule(steps.start(Derivative(self.written(bare), self.variable)), bare)
            steps = continued(steps, self.written(slope), "simplify")
            slopes.append(multiply(scale, slope))
        return continued(steps.start(Derivative(named, self.variable)), self.written(add(slopes)), "add the terms up")


def gradient_steps(loss: Expression, wrt: Expression | str, *, with_hessian: bool = False) -> Derivation:
    """The derivation of a gradient, whose `result` is that of `gradient`, or with the Hessian that of `hessian`."""
    loss = scalar_loss(loss)
    context, variable = e.context_of(loss), variable_in(loss, wrt)
    if is_defined(variable):
        raise InputError(f"steps need a symbol to differentiate by, and {variable} is a definition")
    result, second = gradient(loss, variable), hessian(loss, variable) if with_hessian else None
    explainer, named = _Explainer(loss, variable), named_loss(loss, e.base_symbol(variable))
    calculus = explainer.calculus
    first = "The derivative" if variable.is_scalar else "The gradient"
    steps = Derivation(first + " and the Hessian" * with_hessian, context.hypotheses).define(named, "the loss")
    plain, term = calculus.prepared(work_out(loss), same_value=True), calculus.prepared(work_out(loss))
    if _count_sums(write(plain)) < _count_sums(loss):
        steps = continued(steps, explainer.written(plain), "write the sums as matrix products")
    steps = explainer.gradient(steps, named, term)
    slope = calculus.derivative(term)
    free = explainer.written(slope)
    if calculus.with_hypotheses(slope).key != slope.key:
        used = [fact for fact in context.hypotheses if fact not in calculus.facts]
        steps = continued(continued(steps, free, "simplify"), result, sentence("use {}", joined(used)))
    steps = continued(steps, result, "simplify")
    if second is not None:
        steps = steps.start(Derivative(Derivative(named, variable), variable))
        steps = continued(steps, Derivative(free, variable), "differentiate the gradient")
        steps = continued(steps, second, "the chain rule")
    return steps


def _count_sums(item: Expression) -> int:
    return sum(isinstance(part, e.Sum) for part in item.walk())
