"""Stand a drawn function in for each undefined one, and say when that cannot settle a claim."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from derive import expressions as e
from derive.errors import UnsupportedError
from derive.expressions.forms import bare, is_zero
from derive.expressions.randomness import Mean
from numeric.oracle.analysis.formulas import Formula, Growth
from numeric.oracle.points.requirements import is_variable

_SIGN_CLASSES = {">": "positive", ">=": "non_negative"}


def is_class(fact: e.Statement) -> bool:
    return isinstance(fact, e.HasProperty) and isinstance(fact.subject, e.FunctionSymbol)


def _calls(node: e.Node) -> list[e.Call]:
    return [part for part in node.walk() if isinstance(part, e.Call)]


def _kind(call: e.Call) -> tuple:
    return call.function, tuple(argument.axes for argument in call.arguments)


def _sign_fact(fact: e.Statement) -> tuple[e.FunctionSymbol, str] | None:
    """f(x) > 0, of plain variables."""
    match fact:
        case e.Relation(left, operator, right) if operator in _SIGN_CLASSES and is_zero(right):
            call = bare(left)
            if isinstance(call, e.Call) and all(is_variable(x) or isinstance(x, e.Index) for x in call.arguments):
                return call.function, _SIGN_CLASSES[operator]
    return None


class Functions:
    """The functions of some nodes and their hypotheses."""

    def __init__(self, nodes: Sequence[e.Node], hypotheses: Sequence[e.Statement]) -> None:
        self._hypotheses = hypotheses
        self._parts = [part for item in (*nodes, *hypotheses) for part in item.walk()]
        self.calls = [part for part in self._parts if isinstance(part, e.Call)]
        self._kinds = list(dict.fromkeys(map(_kind, self.calls)))
        self.meaning, self.drawn, self._manner = cache(self._meaning), cache(self._drawn), cache(self._find_manner)

    def _meaning(self, call: e.Call) -> e.Expression:
        if _kind(call) not in self._kinds:
            raise UnsupportedError(f"no function was drawn for {call}")
        classes, growth = self._manner(call.function)
        families = self._families(_kind(call)) if classes else {}
        return Formula(call, str(self._kinds.index(_kind(call))), classes, growth, families).value()

    def _drawn(self, item: Any) -> Any:
        """With each call written out, so that its coefficients count among the symbols."""
        new = item.map_children(self.drawn) if self.calls else item
        if not isinstance(new, e.Call):
            return new
        return e.Named(new.function.name + "_inverse" * new.inverted, self.meaning(new), new.arguments)

    def _families(self, kind: tuple) -> dict[int, e.sizes.Size]:
        """The positions at which every call has an index or a fixed place: a class is not about those."""
        found = {}
        for place, column in enumerate(zip(*(c.arguments for c in self.calls if _kind(c) == kind), strict=True)):
            sizes = {part.size for part in column if isinstance(part, e.Index)}
            others = [part for part in column if not isinstance(part, e.Index)]
            if len(sizes) == 1 and all(isinstance(x, e.Number) and x.value.is_Integer and x.value > 0 for x in others):
                found[place] = sizes.pop()
        return found

    def _find_manner(self, function: e.FunctionSymbol) -> tuple[frozenset[str], Growth]:
        def uses(node: e.Node, variables: Sequence[e.Node] = ()) -> bool:
            mine = [call for call in _calls(node) if call.function == function]
            return any(not variables or call.symbols & set(variables) for call in mine)

        facts = self._hypotheses
        classes = {fact.name for fact in facts if isinstance(fact, e.HasProperty) and fact.subject == function}
        classes -= {"smooth"}
        about = [fact for fact in facts if isinstance(fact, e.Relation) and uses(fact)]
        if not classes & {"concave", "strictly_concave", "linear", "affine", "odd"} and all(map(_sign_fact, about)):
            classes |= {found[1] for fact in about if (found := _sign_fact(fact)) and found[0] == function}
        if any(call.inverted and call.function == function for call in self.calls):
            classes = classes - {"positive", "non_negative"} | {"invertible"}
        binders = [part for part in self._parts if isinstance(part, e.Binder) and uses(part.body, part.bound)]
        logged = (part.operand for binder in binders for part in binder.walk() if _needs_positive(part))
        is_logged = any(call.function == function for operand in logged for call in _factors(operand))
        if not classes and is_logged:
            classes = {"positive"}
        optimum = next((part for part in binders if isinstance(part, e.Optimum)), None)
        if optimum and classes <= {"positive", "non_negative"}:  # draw one that has a best point
            if is_logged or optimum.is_least == isinstance(bare(optimum.body), e.Negate):
                classes = {"bell" if classes else "strictly_concave"}
            else:
                classes |= {"strictly_convex"}
        if any(isinstance(part, e.Accumulation) and _is_unbounded(part) for part in binders):
            parts = (part for binder in binders if isinstance(binder, e.Integral) for part in binder.walk())
            is_exponent = any(isinstance(part, e.Apply) and part.function == "exp" and uses(part) for part in parts)
            return frozenset(classes), Growth.QUADRATIC if is_exponent else Growth.DECAYING
        averaged = any(isinstance(part, Mean | e.Average) and uses(part) for part in self._parts)
        is_exact = averaged or any(isinstance(part, e.Integral) for part in binders)
        return frozenset(classes), Growth.POLYNOMIAL if is_exact else Growth.FREE

    def perhaps_everywhere(self, statement: e.Statement) -> e.Statement | None:
        """A hypothesis that was met at one point, but may be meant for all, where the statement could tell."""
        given = {piece for fact in self._hypotheses for piece in _pieces(fact)}
        beyond = e.function_symbols(*(set(_pieces(statement)) - given))
        for fact in self._hypotheses:
            lifted = (found := _sign_fact(fact)) and {found[1], "bell"} & self._manner(found[0])[0]
            if not lifted and e.function_symbols(fact) & beyond and _may_be_a_law(fact):
                return fact
        return None


def _needs_positive(part: Any) -> bool:
    return isinstance(part, e.Apply) and part.function in ("log", "sqrt")


def _factors(product: e.Node) -> Iterator[e.Call]:
    match product:
        case e.Call():
            yield product
        case e.Notation(body=inner) | e.Product(inner) | e.Power(inner):
            yield from _factors(inner)
        case e.Multiply() | e.Divide():
            yield from (call for part in product.args for call in _factors(part))


def _is_unbounded(part: e.Accumulation) -> bool:
    return any(end is None or e.Infinity() in end.walk() for end in (part.lower, part.upper))


def _pieces(node: e.Node) -> Iterator[e.Node]:
    """The values of functions that it speaks of. A derivative is another value than the call in it."""
    if isinstance(node, e.Call | e.Derivative | e.At | e.Binder | e.Expectation | e.Covariance):
        yield from [node] if _calls(node) else []
    elif _calls(node):
        yield from (piece for child in node.args for piece in _pieces(child))


def _may_be_a_law(fact: e.Statement) -> bool:
    """Unlike y = f(x) or ∇f(x) = 0, which can only be about one point."""
    if not isinstance(fact, e.Relation) or fact.operator == "!=":
        return False
    varied = fact.symbols & frozenset().union(*(piece.symbols for piece in _pieces(fact)))
    if fact.operator == "=":
        sides = ((bare(fact.left), fact.right), (bare(fact.right), fact.left))
        if any(isinstance(one, e.Binder) and one.symbols and not other.symbols for one, other in sides):
            return True  # ∫ f(x; θ) dx = 1
        if any(list(_pieces(one)) == [one] and not other.symbols & varied for one, other in sides):
            return False
        return bool(varied) and not any(is_variable(one) and not one.symbols & varied for one, _ in sides)
    return bool(varied)


def shown_values(statement: e.Statement) -> list[e.Node]:
    """The values of its functions that a reader needs to check a counterexample."""
    return [piece for piece in dict.fromkeys(_pieces(statement)) if not piece.free_indices - statement.free_indices]
