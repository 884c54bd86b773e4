"""Print the steps of a plan as NumPy code."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from derive.expressions.sizes import Size
from numeric.compiler.algebra import as_power, is_symmetric, length
from numeric.compiler.dialects import FAST, Dialect
from numeric.compiler.plans import Plan
from numeric.compiler.snippets import Binding, Code, call, chain, number, transposed
from numeric.compiler.tensors import Label, Operation, Rational, Tensor, View, labels_of, make

Order = Sequence[Label]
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
        self.names = {**plan.parameters, **plan.steps}

    def doprint(self, item: str | Tensor | Returned) -> str:
        """What `sympy.lambdify` calls: for the name of a step, for its value, and for a result."""
        if isinstance(item, Returned):
            return self._result(item.position).text
        return item if isinstance(item, str) else self._computed(item.view, item.axes).text

    def lines(self, is_list: bool = False) -> list[str]:
        """The body of a function."""
        results = ", ".join(self._result(position).text for position in range(len(self.plan.results)))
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
        if view.tensor in self.names:
            return transposed(Code(self.names[view.tensor]), view.labels, order)
        return self._computed(view, order)

    def _natural(self, view: View, order: Order) -> Code:
        """Computed with its axes in their own order, and transposed after."""
        code = self.show(view, view.labels)
        return code if is_symmetric(view.tensor) else transposed(code, view.labels, order)

    def _aligned(self, view: View, order: Order) -> Code:
        """Ready to broadcast against an array with these axes."""
        code = self.show(view, [label for label in order if label in view.labels])
        index = ", ".join(":" if label in view.labels else "None" for label in order)
        index = index[index.find(":") : index.rfind("None") + len("None")] if view.labels else ""
        return code.then(f"[{index}]") if "None" in index else code

    def _count(self, size: Size) -> Code:
        if size.is_Integer:
            return Code(str(size))
        code = self.show(length(size), ())
        return call("int", code) if self.dialect.fast else code

    def _computed(self, view: View, order: Order) -> Code:
        operation = name, operands, core, _, parameter = view.opened()
        match name:
            case "pi":
                return Code("np.pi")
            case "ones":
                return call("np.ones", self._count(view.tensor.shape[0]))
            case "range":
                return call("np.arange", self._count(view.tensor.shape[0]), "dtype=float")
            case "delta" if _is_identity(view):
                return call("np.eye", self._count(view.tensor.shape[0]))
            case "delta":
                return call("np.where", self.show(make(Operation("==", operands)), order), "1.0", "0.0")
            case "add":
                return self._sum(operands, order)
            case "product" if core:
                return self._contraction(operation, order)
            case "product":
                return self._multiplied(operands, 1, order)
            case "power":
                return self._power(operands[0], parameter, order)
            case "slope" if not self.dialect.fast:
                signed = (operands[0], operands[0].times(-1))
                return chain("*", [self.show(make(Operation("sigmoid", (side,))), order) for side in signed])
            case "pass":
                arguments = (self.show(operand, operand.labels) for operand in operands)
                return call(self.plan.passes[view.tensor][0], *arguments)
            case "item":
                return transposed(self.show(operands[0], ()).then(f"[{parameter}]"), view.labels, order)
            case _ if name in _COMPARISONS:
                sides = (self._aligned(operand, order).within(Binding.PRODUCT) for operand in operands)
                return Code(f" {name} ".join(sides), Binding.COMPARISON)
            case _ if core:
                return self._on_axes(operation, order)
        return Code(self.dialect.calls[name].format(*(self._aligned(operand, order).text for operand in operands)))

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
        first = self._aligned(terms[0], order)
        text = first.within(Binding.SUM)
        for term in terms[1:]:
            positive = self._aligned(term.times(-1) if term.scale < 0 else term, order)
            text += f" {'-' if term.scale < 0 else '+'} {positive.within(Binding.PRODUCT)}"
        return Code(text, Binding.SUM) if len(terms) > 1 else first

    def _factors(self, view: View) -> Sequence[View]:
        """Those of an elementwise product that is written in place."""
        if view.name == "product" and not view.tensor.operation.core and view.tensor not in self.names:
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
        above: list[list[Code]] = [[], []]
        below: list[list[Code]] = [[], []]
        size = Fraction(abs(scale))
        as_ratio = (
            not self.dialect.fast and 1 < size.denominator < 100 and (size.numerator == 1 or 100 % size.denominator)
        )
        for part, value in ((above, size.numerator), (below, size.denominator)) if as_ratio else ((above, size),):
            part[0] += [number(value, whole=not self.dialect.fast)] * (value != 1)
        for factor in factors:
            base, exponent = as_power(factor)
            if exponent < 0 and base.name != "one" and factor.tensor not in self.names:
                divisor = base if exponent == -1 else make(Operation("power", (base,), parameter=-exponent))
                below[bool(factor.labels)].append(self._aligned(divisor, order))
            else:
                above[bool(factor.labels)].append(self._aligned(factor, order))
        if above[0] and below[0] and (above[1] or below[1]):
            above[0], below[0] = [chain("/", [chain("*", above[0]), chain("*", below[0])])], []
        top, bottom = [*above[0], *above[1]] or [Code("1")], [*below[0], *below[1]]
        if scale < 0:
            leads = top[0].text[0].isdigit() and top[0].binding >= Binding.PRODUCT
            text = top[0].text if leads else top[0].within(Binding.POWER)
            top[0] = Code(f"-{text}", min(top[0].binding, Binding.SIGN) if leads else Binding.SIGN)
        return chain("/", [chain("*", top), chain("*", bottom)]) if bottom else chain("*", top)

    def _power(self, base: View, exponent: Rational, order: Order) -> Code:
        code = self.show(base, order)
        if exponent == Fraction(1, 2):
            return call("np.sqrt", code)
        if not base.labels and (base.name == "one" or exponent not in range(-8, 9)):  # Python's own power could raise
            return call("np.power", code, number(exponent))
        if exponent < 0:
            return chain("/", [Code("1"), code if exponent == -1 else self._power(base, -exponent, order)])
        if self.dialect.fast and base.labels and exponent != 2 and exponent.denominator <= 2 and exponent <= 8:
            return call("kernels.power", code, number(exponent))
        gap = "" if code.text.isidentifier() else " "
        return Code(f"{code.within(Binding.ATOM)}{gap}**{gap}{number(exponent, whole=True).text}", Binding.POWER)

    def _matmul(self, left: Code, right: Code) -> Code:
        # The method is the quicker to call, and always lets other threads run.
        return left.then(f".dot({right.text})") if self.dialect.fast else chain("@", [left, right])

    def _contraction(self, operation: Operation, order: Order) -> Code:
        factors, summed = operation.operands, list(operation.core)
        if len(factors) == 1:
            return self._on_axes(operation._replace(name="sum"), order)
        first, *weights, second = factors[::-1] if order and order[0] not in factors[0].labels else factors
        rows, cols = ([label for label in side.labels if label not in summed] for side in (first, second))
        if len(summed) == 1 and [*rows, *cols] == list(order) and len(rows) <= 1 and len(cols) <= 1:
            right = self._natural(second, summed + cols)
            if weights and self.dialect.fast and first.tensor == second.tensor:
                return call("kernels.weighted_gram", right, self.show(weights[0], summed))
            if weights:
                right = chain("*", [self._aligned(weights[0], summed + cols), right])
            return self._matmul(self._natural(first, rows + summed), right)
        if not self.dialect.fast and not weights and set(first.labels) == set(second.labels):
            return self._on_axes(Operation("sum", (make(Operation("product", factors)),), operation.core), order)
        if not order and first.labels == second.labels:
            return call("np.vdot", self.show(first, first.labels), self.show(second, first.labels))
        letters = dict(zip(labels_of(factors), string.ascii_letters[8:], strict=False))
        terms = ["".join(letters[label] for label in labels) for labels in (*(f.labels for f in factors), order)]
        operands = [self.show(factor, factor.labels) for factor in factors]
        options = ["optimize=True"] * (len(letters) > max(len(factor.labels) for factor in factors))
        return call("np.einsum", f'"{",".join(terms[:-1])}->{terms[-1]}"', *operands, *options)

    def _on_axes(self, operation: Operation, order: Order) -> Code:
        """An operation that takes some axes whole."""
        name, operands, core, kept, parameter = operation
        first, labels = operands[0], list(operands[0].labels)
        batch = [label for label in order if label not in core]
        left = [label for label in labels if label not in core]
        match name:
            case "sum" | "max" | "prod":
                axes = tuple(labels.index(label) for label in core)
                along = f"axis={axes[0] if len(axes) == 1 else axes}" if left else ""
                return transposed(self.show(first, labels).then(f".{name}({along})"), left, order)
            case "take":
                place = operands[1]
                at = str(place.scale) if place.name == "one" else call("int", self.show(place, ())).text
                index = ":, " * labels.index(next(iter(core))) + at
                return transposed(self.show(first, labels).then(f"[{index}]"), left, order)
            case "diagonal":
                axes = tuple(labels.index(label) for label in core)
                along = f"0, {axes[0]}, {axes[1]}" if left else ""
                return transposed(self.show(first, labels).then(f".diagonal({along})"), [*left, *kept], order)
            case "join":
                return self._joined(operation, order)
            case "solve":
                given = next(iter(core))
                sides = self._natural(first, list(core)), self._natural(operands[1], [given, *batch])
                return transposed(call("np.linalg.solve", *sides), [*kept, *batch], order)
        matrix = self._natural(first, [*batch, *core])
        if name == "matrix_power":
            code = call("np.linalg.matrix_power", matrix, str(parameter))
        else:
            code = Code(self.dialect.calls[name].format(matrix.text))
        return transposed(code, [*batch, *kept], order)

    def _joined(self, operation: Operation, order: Order) -> Code:
        axis = order.index(operation.kept[0])
        parts = []
        for part in operation.operands:
            own = [label for label in part.labels if label in operation.core]
            code = self.show(part, [*order[:axis], *own, *order[axis + 1 :]])
            parts.append(call("np.expand_dims", code, str(axis)) if len(order) > 2 and not own else code)
        listed = f"[{', '.join(part.text for part in parts)}]"
        if len(order) > 2:
            return call("np.concatenate", listed, f"axis={axis}")
        return call("np.hstack" if len(order) == 1 else ("np.vstack", "np.column_stack")[axis], listed)


def listing(plan: Plan, name: str = "compiled") -> str:
    """What a compiled function runs, with each pass over rows before it."""
    parts = []
    for tensor, (inner_name, inner) in plan.passes.items():
        work = tensor.operation.parameter
        parts.append(f"# On blocks of up to {work.rows} rows.\n{listing(inner, inner_name)}\n")
    lines = Printer(plan, FAST).lines(is_list=len(plan.results) != 1 or name != "compiled")
    return "".join([*parts, f"def {name}({', '.join(plan.parameters.values())}):\n", *(f"    {x}\n" for x in lines)])


def _is_identity(view: View) -> bool:
    return view.name == "delta" and all(operand.name == "range" for operand in view.tensor.operation.operands)
