"""What is said of eigenvalues in words, and sums and products over all of them."""

from derive import expressions as e
from derive.elaboration.choices import Others
from derive.elaboration.context import Elaborator
from derive.errors import UnsupportedError
from derive.expressions.building import count, identity, relation
from derive.expressions.sizes import length_of
from derive.tex import syntax as s

SPECTRA = ("eigenvalues", "singular_values")


def over_spectrum(at: Elaborator, head: s.Syntax, items: s.Items) -> e.Expression | None:
    """∑ eig(A) and ∏ eig(A), which have no index."""
    if not isinstance(head, s.Operator) or s.operator_of(items[0]) not in SPECTRA or len(items) != 2:
        return None
    values = at.read(s.row_of(items))
    if values.rows is None:
        return None
    index = e.fresh(e.Index("i", values.rows), [part for part in values.walk() if isinstance(part, e.Index)])
    return (e.Sum if s.operator_of(head) == "sum" else e.Product)(e.Entry(values, index), index)


def pair_in(equation: e.Relation) -> tuple[e.Expression, e.Expression, e.Expression] | None:
    """The A, the v and the λ of Av = λv."""
    match equation.args:
        case (e.MatMul(matrix, vector), e.Multiply(value, same)) | (e.Multiply(value, same), e.MatMul(matrix, vector)):
            return (matrix, vector, value) if same == vector else None
    return None


def _eigenpair(at: Elaborator, value: e.Expression) -> tuple[e.Expression, ...] | None:
    equations = (clause for clause in at.scope.hypotheses if isinstance(clause, s.Chain) and clause.relations == ("=",))
    facts = (fact for clause in equations for fact in at.statements(at.scope.spelt_out(clause)))
    pairs = filter(None, (pair_in(fact) for fact in facts if isinstance(fact, e.Relation)))
    return next((pair for pair in pairs if pair[2] == value), None)


def eigenvalue(at: Elaborator, item: s.Property, value: e.Expression, simple: bool) -> list[e.Statement]:
    pair = _eigenpair(at, value)
    matrix = at.square(at.read(item.owner)) if item.owner else pair and pair[0]
    if not matrix or not value.is_scalar:
        raise item.span.error("say of which matrix this is an eigenvalue", r"Write Av = \lambda v.", UnsupportedError)
    shifted = matrix - value * identity(length_of(matrix.rows))
    found = [relation(pair[1], "!=", 0) if pair and pair[0] == matrix else relation(e.Determinant(shifted), "=", 0)]
    # Its square would lose one more rank at a Jordan block.
    return [*found, *[relation(e.Rank(shifted**2) + 1, ">=", count(length_of(matrix.rows)))] * simple]


def eigenvector(at: Elaborator, item: s.Property, vector: e.Expression) -> list[e.Statement]:
    found: list[e.Statement] = [relation(vector, "!=", 0)]
    if item.owner:
        matrix = at.square(at.read(item.owner))
        at.fit(matrix.cols, vector.rows)
        image, vector = e.MatMul(at.current(matrix), at.current(vector)), at.current(vector)
        found.append(e.Relation((vector.T @ vector) * image, "=", (vector.T @ image) * vector))
    return found


def refuse_rising_order(links: list[e.Statement], span: s.Span) -> None:
    """Assumed of values that fall, λ₁ ≤ λ₂ would make them all equal."""
    for link in (each for each in links if getattr(each, "operator", "=") != "="):
        match e.unfold(link):
            case e.Relation(e.Entry(e.Operation(name), e.Number(first)), sign, e.Entry(e.Operation(), e.Number(last))):
                if name in SPECTRA and ("<" if first < last else ">") in sign:
                    raise span.error("chalkproof numbers a spectrum from its largest value down", "", UnsupportedError)


def modulus(value: e.Expression) -> e.Expression | None:
    """|λᵢ(A)|, which has a value even where λᵢ is not real."""
    match e.unfold(value):
        case e.Operation("eigenvalues", operands):
            return e.Operation("eigenvalue_moduli", operands)
        case e.Entry(e.Operation("eigenvalues", operands), row):
            return e.Entry(e.Operation("eigenvalue_moduli", operands), row)
    return None


def _as_column(value: e.Expression) -> e.Expression | None:
    if value.is_scalar and len(value.free_indices) == 1:
        (index,) = value.free_indices
        return e.Sum(value * e.Entry(e.Identity(index.size), None, index), index)
    return e.operation("vec", value) if value.shape and not value.free_indices else None


def in_any_order(at: Elaborator, left: e.Expression, right: e.Expression) -> e.Relation | None:
    """An equation such as λᵢ(A⁻¹) = 1/λᵢ(A) may say only that two lists have the same numbers."""
    for side, other in ((left, right), (right, left)):
        values = side.operand if isinstance(side, e.Entry) and isinstance(side.row, e.Index) else side
        if not (isinstance(values, e.Operation) and values.name in SPECTRA and (column := _as_column(other))):
            continue
        is_listed = side.axes != other.axes
        if column.rows == values.rows and (is_listed or at.choose(("any order",), False, True, others=Others.USUAL)):
            at.note("the values may stand in any order")
            return e.Relation(values, "=", e.operation("eigenvalues", e.Diag(column)))
    return None
