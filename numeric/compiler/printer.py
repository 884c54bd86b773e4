"""Print the steps of a plan as NumPy code."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from derive.expressions.sizes import Size
from numeric.compiler.algebra import as_power, is_symmetric, length
from numeric.compiler.axes import contraction, on_axes
from numeric.compiler.dialects import FAST, READABLE, Dialect
from numeric.compiler.plans import Plan
from numeric.compiler.snippets import Binding, Code, Order, call, chain, negated, number, quotient, transposed
from numeric.compiler.tensors import ONE, Operation, Rational, Tensor, View, labels_of, make

_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "&")
_LONGEST_SUM = 200  # Python's compiler recurses once for each operator in a row


@dataclass(frozen=True)
class Returned:
    """Stands for a result of the plan, for `Printer.doprint`."""

    position: int


class Printer:
    """Prints a view as an array whose axes come in a given order of its labels."""

    def __init__(self, plan: Plan, dialect: Dialect) -> None:
        self.plan, self.dialect = plan, dialect
        self.positions = {tensor: position for position, tensor in enumerate(plan.steps)}
        self.position = len(plan.steps)  # of the step being printed

    def doprint(self, item: str | Tensor | Returned) -> str:
        """What `sympy.lambdify` calls: for the name of a step, for its value, and for a result."""
        if isinstance(item, str):
            return item
        if isinstance(item, Returned):
            self.position = len(self.positions)
            return self._result(item.position).text
        self.position = self.positions[item]
        return self._computed(item.view, item.axes).text

    def _name(self, tensor: Tensor) -> str | None:
        """What a tensor is called, if it has been computed by now."""
        if self.positions.get(tensor, self.position) < self.position:
            return self.plan.steps[tensor]
        return self.plan.parameters.get(tensor)

    def lines(self, is_list: bool = False) -> list[str]:
        """The body of a function."""
        results = ", ".join(self.doprint(Returned(position)) for position in range(len(self.plan.results)))
        steps = [f"{name} = {self.doprint(tensor)}" for tensor, name in self.plan.steps.items()]
        return [*steps, f"return [{results}]" if is_list else f"return {results}"]

    def _result(self, position: int) -> Code:
        view, axes = self.plan.results[position]
        code = self.show(view, list(axes))
        if not axes:
            return call("np.float64" if self.dialect.fast else "float", code)
        # A result shares its memory with no argument and no other result.
        earlier = any(other.view.tensor == view.tensor for other in self.plan.results[:position])
        borrowed = view.name in ("input", "take", "diagonal") or earlier
        return code.then(".copy()") if borrowed and view.scale == 1 else code

    def show(self, view: View, order: Order) -> Code:
        if view.name == "one":
            return number(view.scale)
        if view.scale != 1:
            return self._multiplied(self._factors(view), view.scale, order)
        if is_symmetric(view.tensor):
            order = view.labels
        if name := self._name(view.tensor):
            return transposed(Code(name), view.labels, order)
        return self._computed(view, order)

    def natural(self, view: View, order: Order) -> Code:
        """Computed with its axes in their own order, and transposed after."""
        code = self.show(view, view.labels)
        return code if is_symmetric(view.tensor) else transposed(code, view.labels, order)

    def aligned(self, view: View, order: Order) -> Code:
        """Ready to broadcast against an array with these axes."""
        if view.name == "one" and order:
            return self._beside_array(number(view.scale))
        code = self.show(view, [label for label in order if label in view.labels])
        index = ", ".join(":" if label in view.labels else "None" for label in order)
        index = index[index.find(":") : index.rfind("None") + len("None")] if view.labels else ""
        return code.then(f"[{index}]") if "None" in index else code

    def _beside_array(self, constant: Code) -> Code:
        return Code(f"constant[{constant.text}]") if self.dialect.fast else constant

    def _count(self, size: Size) -> Code:
        if size.is_Integer:
            return Code(str(size))
        code = self.show(length(size), ())
        return call("int", code) if self.dialect.fast else code

    def _constant(self, view: View) -> Code | None:
        match view.name:
            case "pi":
                return Code("np.pi")
            case "ones":
                return call("np.ones", self._count(view.tensor.shape[0]))
            case "range":
                return call("np.arange", self._count(view.tensor.shape[0]), "dtype=float")
            case "delta" if _is_identity(view):
                return call("np.eye", self._count(view.tensor.shape[0]))
        return None

    def _computed(self, view: View, order: Order) -> Code:
        if constant := self._constant(view):
            return constant
        operation = name, operands, core, _, parameter = view.opened()
        match name:
            case "delta":
                return call("np.where", self.show(make(Operation("==", operands)), order), "1.0", "0.0")
            case "add":
                return self._sum(operands, order)
            case "product":
                return contraction(self, operation, order) if core else self._multiplied(operands, 1, order)
            case "power":
                return self._power(operands[0], parameter, order)
            case "slope" if not (self.dialect.fast and order):
                signed = (operands[0], operands[0].times(-1))
                return chain("*", [self.show(make(Operation("sigmoid", (side,))), order) for side in signed])
            case "pass":
                arguments = (self.show(operand, operand.labels) for operand in operands)
                return call(self.plan.passes[view.tensor][0], *arguments)
            case "item":
                return transposed(self.show(operands[0], ()).then(f"[{parameter}]"), view.labels, order)
            case _ if name in _COMPARISONS:
                sides = (self.aligned(operand, order).within(Binding.PRODUCT) for operand in operands)
                return Code(f" {name} ".join(sides), Binding.COMPARISON)
            case _ if core:
                return on_axes(self, operation, order)
        spelling = (self.dialect if order else READABLE).calls[name]  # the kernels are for arrays
        return Code(spelling.format(*(self.aligned(operand, order).text for operand in operands)))

    def _sum(self, terms: Sequence[View], order: Order) -> Code:
        diagonal = [term for term in terms if len(order) == 2 and _is_identity(self._factors(term)[-1])]
        rest = [term for term in terms if term not in diagonal]
        if self.dialect.fast and diagonal and len(labels_of(rest)) == 2:
            total = self._sum(rest, order)
            for term in diagonal:
                total = call("kernels.plus_diagonal", total, self._diagonal(self._factors(term), term.scale))
            return total
        if len(terms) > _LONGEST_SUM:
            parts = (self._sum(terms[at : at + _LONGEST_SUM], order) for at in range(0, len(terms), _LONGEST_SUM))
            return Code(" + ".join(part.within(Binding.PRODUCT) for part in parts), Binding.SUM)
        if len(terms) > 1 and terms[0].scale < 0 < terms[1].scale:
            terms = [terms[1], terms[0], *terms[2:]]
        first = self.aligned(terms[0], order)
        text = first.within(Binding.SUM)
        for term in terms[1:]:
            positive = self.aligned(term.times(-1) if term.scale < 0 else term, order)
            text += f" {'-' if term.scale < 0 else '+'} {positive.within(Binding.PRODUCT)}"
        return Code(text, Binding.SUM) if len(terms) > 1 else first

    def _factors(self, view: View) -> Sequence[View]:
        """Those of an elementwise product that is written in place."""
        if view.name == "product" and not view.tensor.operation.core and not self._name(view.tensor):
            return view.operands
        return [view.unscaled]

    def _diagonal(self, factors: Sequence[View], scale: Rational) -> Code:
        """The entries of a product that ends in an identity matrix."""
        inner = [inner for factor in factors[:-1] for inner in self._factors(factor)]
        return self._multiplied(inner, scale, list(labels_of(inner))) if inner else number(scale)

    def _multiplied(self, factors: Sequence[View], scale: Rational, order: Order) -> Code:
        """Scalars come first, so that they meet each other before any array."""
        if len(order) == 2 and len(factors) == 2 and _is_identity(factors[1]) and len(factors[0].labels) == 1:
            return call("np.diag", self._diagonal(factors, scale))
        above, below = self._sides([factor for factor in factors if not factor.labels], order)
        arrays_above, arrays_below = self._sides([factor for factor in factors if factor.labels], order)
        vectors = {factor.labels: factor for factor in factors if len(factor.labels) == 1}
        if not self.dialect.fast and len(order) == len(vectors) == len(arrays_above) == 2 and not arrays_below:
            arrays_above = [call("np.outer", *(self.show(vectors[label,], [label]) for label in order))]
        if self.dialect.fast and not (above or below) and (abs(scale) != 1 or not arrays_above):
            above, scale = [self.aligned(ONE.times(scale), order)], 1
        size = abs(Fraction(scale))
        # People write x / 2 and 2 / 3 * x, but 0.3 * x.
        is_ratio = not self.dialect.fast and size.denominator < 100 and (size.numerator == 1 or 100 % size.denominator)
        for side, value in ((above, size.numerator), (below, size.denominator)) if is_ratio else ((above, size),):
            side[:0] = [number(value, whole=not self.dialect.fast)] * (value != 1)
        if above and below and order:
            above, below = [quotient(above, below)], []
        first, *rest = [*above, *arrays_above] or [Code("1")]
        return quotient([negated(first) if scale < 0 else first, *rest], [*below, *arrays_below])

    def _sides(self, factors: Sequence[View], order: Order) -> tuple[list[Code], list[Code]]:
        """What goes above the line, and what below."""
        above, below = [], []
        for factor in factors:
            base, exponent = as_power(factor)
            if exponent < 0 and base.name != "one" and not self._name(factor.tensor):
                divisor = base if exponent == -1 else make(Operation("power", (base,), parameter=-exponent))
                below.append(self.aligned(divisor, order))
            else:
                above.append(self.aligned(factor, order))
        return above, below

    def _power(self, base: View, exponent: Rational, order: Order) -> Code:
        code = self.show(base, order)
        if exponent == Fraction(1, 2):
            return call("np.sqrt", code)
        if not base.labels and (base.name == "one" or exponent not in range(-8, 9)):  # Python's own power could raise
            return call("np.power", code, number(exponent))
        if exponent < 0:
            divisor = code if exponent == -1 else self._power(base, -exponent, order)
            return quotient([self.aligned(ONE, order)], [divisor])
        if self.dialect.fast and base.labels and exponent != 2 and exponent.denominator <= 2 and exponent <= 8:
            return call("kernels.power", code, number(exponent))
        gap = "" if code.text.isidentifier() else " "
        return Code(f"{code.within(Binding.ATOM)}{gap}**{gap}{number(exponent, whole=True).text}", Binding.POWER)


def listing(plan: Plan, name: str = "compiled") -> str:
    """What a compiled function runs, with each pass over rows before it."""
    parts = [f"# On each block of rows.\n{listing(inner, called)}\n" for called, inner in plan.passes.values()]
    lines = Printer(plan, FAST).lines(is_list=len(plan.results) != 1 or name != "compiled")
    return "".join([*parts, f"def {name}({', '.join(plan.parameters.values())}):\n", *(f"    {x}\n" for x in lines)])


def _is_identity(view: View) -> bool:
    return view.name == "delta" and all(operand.name == "range" for operand in view.tensor.operation.operands)
