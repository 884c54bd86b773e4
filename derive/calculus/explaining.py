"""What the derivations of gradients and minimisers share."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar

from derive import expressions as e
from derive.derivations import Derivation, Kind, Prose, Step, prose
from derive.derivations.steps import Link
from derive.errors import StepError
from derive.expressions import Expression, Named, Relation, Statement
from derive.expressions.names import default_label
from derive.expressions.statements import Operator
from derive.printing import latex
from derive.proof import prove

D = TypeVar("D", bound=Derivation)


def sentence(template: str, *items: Any) -> Prose:
    """Prose in which each {} is the next item: words, a formula or other prose."""
    first, *rest = template.split("{}")
    text = Prose((first,))
    for item, words in zip(items, rest, strict=True):
        text = text + (item if isinstance(item, Prose) else Prose((item,))) + words
    return Prose(tuple(part for part in text.parts if part != ""))


def label_like(model: e.Symbol, name: str) -> str:
    """The label of a new symbol: not bold, if the author's own is not."""
    return default_label(name) if model.label and not re.search(r"\\(mathbf|boldsymbol|bm)", model.label) else ""


def named_loss(loss: Expression, variable: Expression, used: Sequence[str] = ()) -> Named:
    """The loss under its own name if it has one, else as L(w)."""
    if isinstance(loss, Named) and not used and (not loss.arguments or loss.arguments == (variable,)):
        return loss if loss.arguments else Named(loss.name, loss.body, (variable,), f"{latex(loss)}(#1)")
    taken = {part.name for part in (*loss.walk(), *e.context_of(loss).symbols) if isinstance(part, e.Symbol | Named)}
    taken |= {size.name for size in e.size_symbols(loss)} | set(used)
    name = next((name for name in ("L", "J", "f", "F") if name not in taken), "loss")
    return Named(name, loss, (variable,))


def continued(derivation: D, side: Expression, reason: str | Prose, *formulas: Any, operator: Operator = "=") -> D:
    """One more link, unless it would repeat the line. A link that the prover misses is marked as argued."""
    left = derivation.result if derivation.opening is None else derivation.opening
    if latex(left) == latex(side):
        return derivation
    try:
        return derivation.then(operator, side, reason, *formulas)
    except StepError:
        link = Link.CONTINUES if derivation.opening is None else Link.OPENS
        line = Relation(left, operator, side)
        return derivation.with_step(
            Step(line, prose(reason, *formulas), Kind.ARGUED, derivation.hypotheses, None, link)
        )


def concluded(derivation: D, line: Statement, premise: Statement | list[Statement], reason: str | Prose) -> D:
    """A line that follows from an earlier one, on the same terms."""
    if latex(line) == latex(derivation.statement):
        return derivation
    # The premise is enough, and the other equations would only widen the search.
    facts = [fact for fact in derivation.hypotheses if fact in derivation.given or getattr(fact, "operator", "") != "="]
    proof = prove(line, [*facts, *(premise if isinstance(premise, list) else [premise])])
    kind = Kind.PROVED if proof else Kind.ARGUED
    return derivation.with_step(Step(line, prose(reason), kind, derivation.hypotheses, proof, Link.FOLLOWS))
