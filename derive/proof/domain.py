"""The conditions under which an expression is defined. They are read off before anything can cancel."""

from collections.abc import Iterator

from derive import expressions as e
from derive.expressions.building import entry, number, relation
from derive.expressions.forms import constant_value
from derive.expressions.statements import Operator
from derive.proof.integers import Integers


def _may_be_negative(exponent: e.Expression, integers: Integers) -> bool:
    """Also where it is not, as in xⁿ⁻¹: the index form divides by x to get that."""
    return integers.least(exponent) < 0 or any(integers.least(part) < 0 for part in exponent.walk() if part in integers)


def _each(operand: e.Expression, operator: Operator, limit: int = 0) -> e.Relation:
    """A comparison for every entry, which for `!=` takes indices."""
    if operand.is_scalar or (operator != "!=" and limit == 0):
        return relation(operand, operator, number(limit))
    used = [part for part in operand.walk() if isinstance(part, e.Index)]
    for length in operand.shape:
        first = e.Index("i", length)
        used.append(e.fresh(first, used) if any(index.name == "i" for index in used) else first)
    return relation(entry(operand, *used[-len(operand.shape) :]), operator, number(limit))


def _of_operation(item: e.Operation, smooth: bool, integers: Integers) -> Iterator[e.Statement]:
    if item.name != "matrix_power":
        row = e.OPERATORS[item.name]
        yield from row.domain(*item.operands) + (row.smooth(*item.operands) if smooth else [])
        return
    matrix, exponent = item.operands
    is_root = (constant_value(exponent) or 0) > 0 and not smooth
    if exponent not in integers:
        yield e.HasProperty(matrix, "principal_root")
    if integers.least(exponent) < 0 if exponent in integers else not is_root:
        yield relation(e.Determinant(matrix), "!=", 0)


def _own_conditions(item: e.Node, smooth: bool, integers: Integers) -> Iterator[e.Statement]:
    """`smooth` asks for a derivative as well as a value."""
    match item:
        case e.Divide(denominator=operand):
            yield _each(operand, "!=")
        case e.Inverse(operand):
            yield relation(operand if operand.is_scalar else e.Determinant(operand), "!=", 0)
        case e.Power(base, exponent):
            value = constant_value(exponent)
            if value is not None and value.denominator == 1:
                yield from [_each(base, "!=")] * (value < 0)
            elif exponent in integers:
                if _may_be_negative(exponent, integers):
                    yield _each(base, "!=")
            else:
                yield _each(base, ">=" if value is not None and value > 0 and not smooth else ">")
        case e.Apply(name, operand):
            row = e.FUNCTIONS[name]
            yield from (_each(operand, operator, limit) for operator, limit in row.domain)
            if row.divisor:
                yield _each(e.Apply(row.divisor, operand), "!=")
            if smooth:  # a closed end of the domain has a vertical tangent
                kinks = {limit for operator, limit in row.domain if "=" in operator}
                yield from (_each(operand, "!=", at) for at in sorted(kinks | (set() if row.smooth_at_zero else {0})))
        case e.Operation() if item.meaning is None:
            yield from _of_operation(item, smooth, integers)
        case e.Norm(operand, order) if smooth:
            yield relation(operand, "!=", 0) if order == 2 else _each(operand, "!=")
        case e.ExtremeEntry(_, operand) if smooth:  # only one entry attains it
            attains = e.Indicator(e.Relation(operand, "=", item * e.Ones(*operand.axes)))
            yield relation(e.Norm(attains, number(1).value), "<=", 1)
        case e.Extremum(_, left, right) | e.Indicator(e.Relation(left, _, right)) if smooth:
            if left.axes != right.axes and 0 not in (constant_value(left), constant_value(right)):
                left, right = (side if not side.is_scalar else side * e.Ones(*item.axes) for side in (left, right))
            yield _each(
                left if constant_value(right) == 0 else right if constant_value(left) == 0 else left - right, "!="
            )


def domain_conditions(item: e.Node, integers: Integers | None = None) -> tuple[e.Statement, ...]:
    """Inner parts come first. A condition under a sum holds for each value of its index."""
    whole = integers or Integers()
    done: dict[tuple[e.Node, frozenset[e.Symbol]], dict[e.Statement, None]] = {}

    def visit(part: e.Node, varied: frozenset[e.Symbol]) -> dict[e.Statement, None]:
        if (part, varied) in done:
            return done[part, varied]
        inside: list[e.Node] = list(part.args)
        found: dict[e.Statement, None] = {}
        match part:
            case e.Derivative(body, variable):
                found, inside = visit(body, varied | {e.base_symbol(variable)}), []
            case e.At(body, symbol, value):
                moving = varied | {symbol} if varied & value.symbols else varied - {symbol}
                found, inside = {e.substitute(fact, {symbol: value}): None for fact in visit(body, moving)}, [value]
            case e.Reduction(body, _, conditions):  # it jumps where a term enters or leaves
                inside = [body, *map(e.Indicator, conditions)]
            case e.Series(body, variable):
                counter = e.Index(f"{variable.name} counted", e.building.size("any"), 0)
                terms = e.substitute(body, {variable: counter if part.lower is None else part.lower + counter})
                found = {fact: None for fact in visit(terms, varied) if counter not in fact.free_indices}
                inside = [end for end in (part.lower, part.upper) if end is not None]
            case e.Optimum(_, body, (e.Index(),), ()):
                inside = [body]
            case e.Binder(bound=bound):
                # What the body needs of a bound variable is part of the binder's having a value.
                within = (fact for child in part.args for fact in visit(child, varied - set(bound)))
                found = {fact: None for fact in within if not (fact.symbols | fact.free_indices) & set(bound)}
                inside = [outer for name in part.outside if (outer := getattr(part, name))]
            case e.Operation(meaning=e.Expression() as meaning) if not whole.chooses_case(part):
                inside = [meaning]
            case e.Density() | e.Information():
                needs = (x.requires for x in (part, *part.args) if isinstance(x, e.Density))
                orders = (x for group in needs for x in group if isinstance(x, e.Relation) and x.operator != "=")
                found, inside = {x: None for x in orders if x.symbols and x.symbols <= part.symbols}, [part.body]
            case e.Notation(body=body) if not isinstance(part, e.ExtremeEntry):
                inside = [body]
            case e.Power(e.Norm(operand, order), exponent) if constant_value(exponent) == order and order > 1:
                inside = [operand]  # smooth, even where the norm is not
        for child in inside:
            found = found | visit(child, varied)
        done[part, varied] = found | dict.fromkeys(_own_conditions(part, bool(varied & part.symbols), whole))
        return done[part, varied]

    return tuple(visit(item, frozenset()))
