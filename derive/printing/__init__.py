"""Print expressions and statements as LaTeX or as terminal text."""

from typing import Any

from derive.expressions import Expression, Node
from derive.expressions.building import as_expression
from derive.printing.dialects import LATEX, TEXT, Dialect
from derive.printing.printer import Printer, label_of

__all__ = ["LATEX", "TEXT", "label_of", "latex", "signed_terms", "text"]


def _printed(item: Any, dialect: Dialect) -> str:
    node = item if isinstance(item, Node) else as_expression(item)
    return Printer(dialect, node).show(node)


def latex(item: Any) -> str:
    """The LaTeX of an expression or a statement, or of anything with `to_latex`, such as a derivation or a lesson."""
    return item.to_latex() if hasattr(item, "to_latex") else _printed(item, LATEX)


def text(item: Any) -> str:
    """The same as Unicode for a terminal; larger things supply `to_text`."""
    return item.to_text() if hasattr(item, "to_text") else _printed(item, TEXT)


def signed_terms(expression: Expression, dialect: Dialect) -> list[str]:
    """The printed terms of a sum, between which a long line may break."""
    return Printer(dialect).signed_terms(expression)
