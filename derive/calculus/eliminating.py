"""Put the best value of one variable back into a loss. For an intercept, that centres the data."""

from typing import Any

from derive import expressions as e
from derive.algebra import collect, expand, fold, vectorise
from derive.algebra.rewriting import opened
from derive.calculus.explaining import label_like
from derive.errors import UnsupportedError
from derive.expressions import Context, Expression, Named, Symbol


def with_means(value: Expression, context: Context) -> tuple[Expression, list[Named]]:
    """𝟏ᵀ(y − Xw)/N as ȳ − x̄ᵀw, and the definitions of those means."""
    taken = {item.name for item in (*context.symbols, *context.definitions)}
    means = []
    for symbol in (symbol for symbol in context.symbols if symbol in value.symbols and symbol.rows is not None):
        name = f"{symbol.name.lower()}_bar"
        if name not in taken and not symbol.family:
            taken.add(name)
            total = symbol.T @ e.Ones(symbol.rows) if symbol.cols else e.Ones(symbol.rows).T @ symbol
            means.append(Named(name, 1 / e.building.count(symbol.rows) * total, label=label_like(symbol, name)))
    folded = fold(expand(value), *means)
    used = [mean for mean in means if mean in folded.walk()]
    return (folded, used) if used else (value, [])


def eliminated(loss: Expression, variable: Symbol, value: Expression, remaining: Symbol) -> Expression:
    """With each residual that held the variable collected in the remaining one: y − ȳ𝟏 − (X − 𝟏x̄ᵀ)w."""

    def visit(part: Any) -> Any:
        if variable not in part.symbols:
            return part
        if isinstance(part, e.Add) and part.cols is None and part.rows is not None:
            try:
                return collect(e.substitute(part, {variable: value}), remaining)
            except UnsupportedError:
                pass  # it is no polynomial in the remaining variable, so it stays as it is
        return value if part == variable else part.map_children(visit)

    return visit(vectorise(opened(opened(loss, variable), remaining)))
