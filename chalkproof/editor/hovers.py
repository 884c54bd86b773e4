"""How a step, or one of its symbols, was read."""

from collections.abc import Iterator

from chalkproof.editor.drafts import Draft
from derive import expressions as e
from derive.binding.references import plain_reference
from derive.documents.ledger import Sort
from derive.printing import text
from derive.tex import syntax as s
from derive.tex.source import Span
from numeric.documents import Finding


def hover_at(draft: Draft, offset: int) -> tuple[Span, str] | None:
    if (finding := draft.at(offset)) is None:
        return None
    read = finding.reading
    shown = [f"read as: {text(link)}" for link in (read.links if read else ())]
    step = "\n".join([f"{finding.verdict}: {finding.message}", *shown])
    for part in finding.link.walk() if finding.link else ():
        span = part.span.origin
        is_name = span.start <= offset < span.end and isinstance(s.core_of(part), s.Name)
        if is_name and (said := next(_descriptions(part, finding, draft), None)):
            return span, f"{said}\n\n{step}"
    return finding.extent, step


def _descriptions(part: s.Syntax, finding: Finding, draft: Draft) -> Iterator[str]:
    """From the step's own reading. A definition has none, and takes that of the next step with the name."""
    if (reference := plain_reference(part)) is None:
        return
    later = [] if finding.reading else draft.findings[draft.findings.index(finding) :]
    for each in (finding, *later):
        nodes = (node for link in (each.reading.links if each.reading else ()) for node in link.walk())
        for node in nodes:
            if isinstance(node, e.Symbol | e.Named) and node.name == reference.name and each.reading:
                facts = each.outcome.trial.facts if each.outcome and each.outcome.trial else ()
                places = (
                    f.span.seen_from(finding.span)
                    for f in facts
                    if f.sort is Sort.DEFINITION and node.name in f.subjects
                )
                if isinstance(node, e.Named):
                    yield ", from ".join([f"{text(node)} = {text(node.body)}: {_kind(node)}", *places][:2])
                else:
                    origin = (
                        "inferred from its use"
                        if any(name == node.name for name, _ in each.reading.kinds)
                        else "as declared"
                    )
                    said = [text(fact) for fact in each.reading.context.hypotheses if node in fact.symbols]
                    yield "; ".join([f"{text(node)}: {_kind(node)}, {origin}", *said[:3]])


def _kind(node: e.Expression) -> str:
    if node.rows is not None and node.cols is not None:
        return f"a matrix of shape {node.rows} × {node.cols}"
    if node.is_scalar:
        return "a scalar"
    return f"a vector of length {node.rows}" if node.cols is None else f"a row of length {node.cols}"
