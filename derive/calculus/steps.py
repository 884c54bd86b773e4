"""A derivative as a derivation: the chain rule from the outside in, with a reason for each line."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from derive import expressions as e
from derive.algebra.terms.adjoints import Stage, slope
from derive.algebra.terms.arithmetic import add, inner, multiply, times
from derive.algebra.terms.atoms import Atom, Term
from derive.algebra.terms.operations import entry, summed
from derive.algebra.terms.tidying import oriented
from derive.algebra.terms.writing import write
from derive.calculus.differentiating import Differentiator, gradient, hessian, part_of, work_out
from derive.calculus.explaining import continued, named_loss
from derive.calculus.variables import is_defined, variable_in
from derive.derivations import Derivation, Prose, prose
from derive.derivations.wording import joined
from derive.errors import InputError
from derive.expressions import Derivative, Expression, Index
from derive.expressions.building import as_expression

_MOST_LINES = 24
_RULES = {
    "total": "the inner derivative",
    "product": "the product and power rules, entry by entry",
    "inner": "the product rule",
    "power": "the power rule",
    "extremum": "the derivative of whichever side is taken",
    "indicator": "an indicator is constant between its jumps",
    "norm": "the derivative of the norm",
    "softmax": "the Jacobian of softmax",
    "inverse": "the derivative of an inverse",
    "determinant": "Jacobi's formula",
    "sum": "term by term",
    "product over": "the product rule",
    "expectation": "differentiate under the expectation",
    "covariance": "differentiate under the expectation",
}


def _reason(atom: Atom) -> Prose:
    if atom.kind == "call":
        t = e.Symbol("t")
        rate = write(slope(atom.detail, Atom("leaf", detail=t).term))
        return prose("{} has the derivative {}", e.Apply(atom.detail, t), rate)
    if atom.kind == "inner" and "norm" in atom.traits:
        u = e.Symbol("u", *atom.parts[0].axes)
        return prose("{} has the gradient {}", e.Norm(u) ** 2, 2 * u)
    return prose(_RULES.get(atom.kind, "the chain rule"))


def _waiting(atom: Atom, weight: Term, variable: Expression, taken: Sequence[Index]) -> Term:
    """The weighted derivative of an atom, not yet worked out."""

    def unworked(term: Term) -> Term:
        node = Derivative(write(term), variable)
        return Atom("leaf", detail=node, shape=node.axes).term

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


def _lines(differentiator: Differentiator, term: Term) -> Iterator[tuple[Prose, Term]]:
    """The gradient after each rule. Under a sum that is the whole loss, the rules are applied to its term."""
    variable, scale, sums = differentiator.variable, Term(), []
    while term.scalars:
        varying = [(atom, n) for atom, n in term.scalars if differentiator.symbol in atom.symbols]
        if len(varying) != 1 or varying[0][0].kind != "sum" or varying[0][1] != 1:
            break
        atom, rest = varying[0][0], Term(term.number, tuple(pair for pair in term.scalars if pair != varying[0]))
        if atom.detail[0] in variable.free_indices | rest.indices | scale.indices:
            break
        scale, term, sums = multiply(scale, rest), atom.parts[0], [atom.detail, *sums]
    taken = [*variable.free_indices, *(detail[0] for detail in sums)]

    def shown(stage: Stage) -> Term:
        parts = {path: part_of(variable, share) for path, share in stage.found.items()}
        for atom, shares in stage.pending.values():
            parts[min(shares)] = _waiting(atom, add([shares[path] for path in sorted(shares)]), variable, taken)
        total = add([parts[path] for path in sorted(parts)], variable.axes)
        for detail in sums:
            total = summed(total, *detail)
        return oriented(multiply(scale, total), differentiator.written)

    found = 0
    for stage in differentiator.adjoint.stages(term):
        passed, grew, found = stage.passed, len(stage.found) > found, len(stage.found)
        if passed is None and sums:
            yield prose("term by term"), shown(stage)
        elif passed is None and not (term.only and stage.pending):
            yield prose("the chain rule" if stage.pending else "the loss is linear"), shown(stage)
        elif passed is not None and passed is term.only and passed.kind == "total":
            yield prose("term by term"), shown(stage)
        elif passed is not None and (grew or passed.kind not in ("total", "group") or not stage.pending):
            yield _reason(passed), shown(stage)


def gradient_steps(loss: Expression, wrt: Expression | str, *, with_hessian: bool = False) -> Derivation:
    """The derivation of a gradient, whose `result` is that of `gradient`, or with the Hessian that of `hessian`."""
    loss = as_expression(loss)
    context, variable = e.context_of(loss), variable_in(loss, wrt)
    result = gradient(loss, variable)
    second = hessian(loss, variable) if with_hessian else None
    if is_defined(variable):
        raise InputError(f"steps need a symbol to differentiate by, and {variable} is a definition")
    named = named_loss(loss, variable)
    title = (
        "The gradient and the Hessian" if with_hessian else "The derivative" if variable.is_scalar else "The gradient"
    )
    steps = Derivation(title, context.hypotheses).define(named, "the loss")

    differentiator = Differentiator(variable, context)
    term = differentiator.prepared(work_out(loss))
    steps = steps.start(Derivative(named, variable))
    if _count_sums(write(term)) < _count_sums(loss):
        steps = continued(steps, Derivative(write(term), variable), "write the sums as matrix products")
    lines = [list(run)[-1] for _, run in groupby(_lines(differentiator, term), key=lambda line: str(line[0]))]
    for reason, line in lines if len(lines) <= _MOST_LINES else [(prose("the chain rule"), lines[-1][1])]:
        steps = continued(steps, write(line), reason)
    free = write(oriented(differentiator.derivative(term), differentiator.written))
    on_variable = [fact for fact in context.hypotheses if fact not in differentiator.facts]
    if on_variable and result.free_indices == free.free_indices and e.unfold(result) != e.unfold(free):
        steps = continued(continued(steps, free, "simplify"), result, prose("use ") + joined(on_variable))
    steps = continued(steps, result, "simplify")
    if second is not None:
        steps = steps.start(Derivative(Derivative(named, variable), variable))
        steps = continued(steps, Derivative(free, variable), "differentiate the gradient")
        steps = continued(steps, second, "the chain rule")
    return steps


def _count_sums(item: Expression) -> int:
    return sum(isinstance(part, e.Sum) for part in item.walk())
