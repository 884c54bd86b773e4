"""Gather the lemmas that bear on a claim."""

from collections.abc import Iterator, Sequence

from derive import expressions as e
from derive.expressions.building import number
from derive.proof.domain import domain_conditions
from derive.proof.operators.identities import restated
from derive.proof.operators.lemmas import Lemma, at_most, lemmas_about
from derive.proof.operators.ranks import rank_lemmas
from derive.proof.properties import Properties

# Inside these, a part need not have a value at the symbols' own values.
_CLOSED = e.At | e.Binder


def _parts(nodes: Sequence[e.Node], known: Properties) -> list[e.Expression]:
    found, pending = dict[e.Node, None](), list(nodes)
    for part in pending:
        skips_terms = isinstance(part, e.Reduction) and part.conditions and domain_conditions(part.body)
        if part not in found and not isinstance(part, _CLOSED) and not skips_terms:
            found[part] = None
            pending += [part.body] if isinstance(part, e.Notation) else part.args
            if isinstance(part, e.Operation) and part.name == "matrix_power":
                pending += filter(None, [restated(part, known)])
    return [part for part in found if isinstance(part, e.Expression)]


def theorems(claim: e.Statement, facts: Sequence[e.Statement], known: Properties) -> Iterator[Lemma]:
    """`facts` are the hypotheses, whose operators matter as much as the claim's."""
    own, parts = _parts([claim], known), _parts([claim, *facts], known)
    is_bound = isinstance(claim, e.Relation) and claim.operator != "="
    for part in parts:
        if isinstance(part, e.Operation) or part in own:
            for lemma in lemmas_about(part, parts):
                if is_bound or getattr(lemma.conclusion, "operator", "") == "=":
                    yield lemma
    if any(isinstance(part, e.Rank) for part in own):
        yield from rank_lemmas([part.operand for part in parts if isinstance(part, e.Rank)])
    for part in own if is_bound else ():
        yield from _scalar_bounds(part, facts)


def _scalar_bounds(part: e.Expression, facts: Sequence[e.Statement]) -> Iterator[Lemma]:
    match part:
        case e.Apply("sin" | "cos") if part.is_scalar:
            yield at_most(part**2, number(1))
            yield from (at_most(side, number(1)) for side in (part, -part))
        case e.Apply("floor" | "ceil" as name, operand) if part.is_scalar:
            gap = operand - part if name == "floor" else part - operand
            yield from (at_most(number(0), gap), Lemma(e.Relation(gap, "<", number(1))))
        case e.Symbol() if part.is_scalar and e.HasProperty(part, "integer") in facts:
            yield from (at_most(side, part**2) for side in (part, -part))
            for edge in (0, 1):
                yield at_most(number(edge + 1), part, e.Relation(part, ">", number(edge)))
