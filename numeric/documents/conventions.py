"""What authors take for granted: which letters are random, what a bar means, that a covariance is symmetric."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from derive import expressions as e
from derive.expressions.building import number, relation

_LOOKALIKES = {"B": "beta", "omega": "w", "Y": "y"}


@dataclass(frozen=True)
class Case:
    """A statement with its hypotheses, and in words whatever was added to what the document says."""

    statement: e.Statement
    hypotheses: tuple[e.Statement, ...]
    notes: tuple[str, ...] = ()

    def adding(self, note: str, *hypotheses: e.Statement) -> "Case":
        return Case(self.statement, self.hypotheses + hypotheses, (*self.notes, note))


def _symbols(item: e.Node) -> list[e.Symbol]:
    return sorted(item.symbols, key=lambda symbol: (symbol.name, str(symbol.axes)))


def _listed(symbols: list[e.Symbol]) -> str:
    return ", ".join(map(str, symbols))


def _moments(item: e.Node) -> list[e.Node]:
    return [part for part in item.walk() if isinstance(part, e.Expectation | e.Covariance)]


def usual(case: Case) -> Iterator[Case]:
    """The readings that need no word from the author: under a moment, z̄ is the expectation of z."""
    symbols = _symbols(case.statement) if _moments(case.statement) else []
    means = {
        bar: e.Named(bar.name, e.Expectation(plain), label=bar.label)
        for bar in symbols
        for plain in symbols
        if bar.name == f"{plain.name}_bar" and plain.axes == bar.axes and not plain.family
    }
    yield case
    yield from _with_one_spelling(case)
    if means:
        random = [e.Random(symbol) for mean in means.values() for symbol in mean.symbols]
        others = (e.substitute(fact, means) for fact in case.hypotheses if fact not in map(e.Random, means))
        note = ", ".join(f"{bar} is {mean.body}" for bar, mean in means.items())
        yield Case(e.substitute(case.statement, means), tuple(dict.fromkeys([*others, *random])), (*case.notes, note))


def _look(symbol: e.Symbol) -> tuple:
    stem, *marks = symbol.name.split("_")
    stem = stem.removeprefix("var")
    return (
        _LOOKALIKES.get(stem, stem),
        [mark for mark in marks if mark not in ("hat", "star")],
        symbol.axes,
        symbol.family,
    )


def _with_one_spelling(case: Case) -> Iterator[Case]:
    """A letter that is on one side only may be its lookalike on the other: β̂ for β, or ϵ for ε."""
    if isinstance(link := case.statement, e.Relation):
        left, right = link.left.symbols, link.right.symbols
        same = {
            old: new
            for old in _symbols(link.right)
            for new in left - right
            if old not in left and _look(old) == _look(new)
        }
        if same and e.substitute(link.right, same) != link.left:
            note = ", ".join(f"{old} is {new}" for old, new in same.items())
            hypotheses = tuple(e.substitute(fact, same) for fact in case.hypotheses)
            yield Case(
                e.Relation(link.left, link.operator, e.substitute(link.right, same)), hypotheses, (*case.notes, note)
            )


def _is_square(symbol: e.Symbol) -> bool:
    return len(symbol.shape) == 2 and symbol.rows == symbol.cols and not symbol.family


def symmetric(case: Case) -> Iterator[Case]:
    square = [symbol for symbol in _symbols(case.statement) if _is_square(symbol)]
    for group in [*([symbol] for symbol in square[:3]), *([square] if len(square) > 1 else [])]:
        yield case.adding(f"{_listed(group)} symmetric", *(relation(symbol.T, "=", symbol) for symbol in group))


def orthonormal(case: Case) -> Iterator[Case]:
    """As in a decomposition UΣVᵀ or QΛQᵀ: the columns of U, V and Q, then with the middle factor diagonal."""
    matrices = [symbol for symbol in _symbols(case.statement) if len(symbol.shape) == 2 and not symbol.family]
    bases = [symbol for symbol in matrices if symbol.name in ("U", "V", "Q")]
    middles = [symbol for symbol in matrices if symbol.name in ("S", "D", "Sigma", "Lambda") and _is_square(symbol)]
    if bases:
        products = (e.Relation(e.MatMul(basis.T, basis), "=", e.Identity(basis.cols)) for basis in bases)
        yield (case := case.adding(f"the columns of {_listed(bases)} are orthonormal", *products))
        diagonals = [e.Relation(middle, "=", e.Diag(e.Diag(middle))) for middle in middles]
        yield from [case.adding(f"{_listed(middles)} diagonal", *diagonals)] if middles else ()


def unstated(case: Case, of_sizes: bool) -> Iterator[Case]:
    """Common assumptions that the document may state in words that were not understood."""
    symbols = [symbol for symbol in _symbols(case.statement) if not symbol.family]
    for symbol in symbols:
        if symbol.name in ("y", "t", "Y", "T", "I", "z", "x"):
            for values in ((0, 1), (-1, 1)):
                yield case.adding(
                    f"{symbol} in {{{values[0]}, {values[1]}}}", e.InSet(symbol, tuple(map(number, values)))
                )
        if symbol.name[0] in "ytpqYTIPwr" and symbol.shape:
            column = symbol if symbol.cols else symbol.T
            total = e.MatMul(column, e.Ones(column.cols))
            ones = number(1) if total.is_scalar else e.Ones(total.rows)
            yield case.adding(f"{'each row of ' * len(total.shape)}{symbol} sums to 1", e.Relation(total, "=", ones))
    if any(isinstance(part, e.Apply) and part.function in ("abs", "sqrt", "log") for part in case.statement.walk()):
        scalars = [symbol for symbol in symbols if symbol.is_scalar]
        if scalars:
            yield case.adding(f"{_listed(scalars)} positive", *(relation(symbol, ">", 0) for symbol in scalars))
    match sorted(case.statement.free_indices, key=str):
        case [first, second] if first.size == second.size:
            yield case.adding(f"{first} ≠ {second}", relation(first, "!=", second))
    sizes = sorted(e.size_symbols(case.statement), key=str) if of_sizes else []
    for counted in (size for size in sizes if e.Count(size) in case.statement.walk()):
        for other in (size for size in sizes if size != counted):
            same = {counted: other}
            hypotheses = tuple(e.resize(fact, same) for fact in case.hypotheses)
            yield replace(case, statement=e.resize(case.statement, same), hypotheses=hypotheses).adding(
                f"{counted} = {other}"
            )
