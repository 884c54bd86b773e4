"""The printer's part for operations that take whole axes: matrix products, reductions, solves and joins."""

import string
from typing import Protocol

from numeric.compiler.dialects import Dialect
from numeric.compiler.snippets import Code, Order, call, chain, transposed
from numeric.compiler.tensors import Operation, View, labels_of, make


class Printing(Protocol):
    """Prints the operands."""

    dialect: Dialect

    def show(self, view: View, order: Order) -> Code: ...
    def natural(self, view: View, order: Order) -> Code: ...
    def aligned(self, view: View, order: Order) -> Code: ...


def _matmul(printer: Printing, left: Code, right: Code) -> Code:
    # The method is the quicker to call, and always lets other threads run.
    return left.then(f".dot({right.text})") if printer.dialect.fast else chain("@", [left, right])


def contraction(printer: Printing, operation: Operation, order: Order) -> Code:
    factors, summed = operation.operands, list(operation.core)
    if len(factors) == 1:
        return on_axes(printer, operation._replace(name="sum"), order)
    first, *weights, second = factors[::-1] if order and order[0] not in factors[0].labels else factors
    rows, cols = ([label for label in side.labels if label not in summed] for side in (first, second))
    if len(summed) == 1 and [*rows, *cols] == list(order) and len(rows) <= 1 and len(cols) <= 1:
        if printer.dialect.fast and rows and not cols and first.labels[0] in summed:
            first, second, rows, cols = second, first, cols, rows  # rX is Xᵀr, with one step fewer
        right = printer.natural(second, summed + cols)
        if weights and printer.dialect.fast and first.tensor == second.tensor:
            return call("kernels.weighted_gram", right, printer.show(weights[0], summed))
        if weights:
            right = chain("*", [printer.aligned(weights[0], summed + cols), right])
        return _matmul(printer, printer.natural(first, rows + summed), right)
    if not printer.dialect.fast and not weights and set(first.labels) == set(second.labels):
        entries = Operation("power", (first,), parameter=2) if first == second else Operation("product", factors)
        return on_axes(printer, Operation("sum", (make(entries),), operation.core), order)
    if not order and first.labels == second.labels:
        return call("np.vdot", printer.show(first, first.labels), printer.show(second, first.labels))
    letters = dict(zip(labels_of(factors), string.ascii_letters[8:], strict=False))
    terms = ["".join(letters[label] for label in labels) for labels in (*(f.labels for f in factors), order)]
    operands = [printer.show(factor, factor.labels) for factor in factors]
    options = ["optimize=True"] * (len(letters) > max(len(factor.labels) for factor in factors))
    return call("np.einsum", f'"{",".join(terms[:-1])}->{terms[-1]}"', *operands, *options)


def on_axes(printer: Printing, operation: Operation, order: Order) -> Code:
    """An operation that takes some axes whole."""
    name, operands, core, kept, parameter = operation
    first, labels = operands[0], list(operands[0].labels)
    batch = [label for label in order if label not in core]
    left = [label for label in labels if label not in core]
    match name:
        case "sum" | "max" | "prod":
            axes = tuple(labels.index(label) for label in core)
            along = f"axis={axes[0] if len(axes) == 1 else axes}" if left else ""
            return transposed(printer.show(first, labels).then(f".{name}({along})"), left, order)
        case "take":
            place = operands[1]
            at = str(place.scale) if place.name == "one" else call("int", printer.show(place, ())).text
            index = ":, " * labels.index(next(iter(core))) + at
            return transposed(printer.show(first, labels).then(f"[{index}]"), left, order)
        case "diagonal":
            axes = tuple(labels.index(label) for label in core)
            along = f"0, {axes[0]}, {axes[1]}" if left else ""
            return transposed(printer.show(first, labels).then(f".diagonal({along})"), [*left, *kept], order)
        case "join":
            return _joined(printer, operation, order)
        case "operator":
            arguments = (
                printer.aligned(operand, [*batch, *(label for label in core if label in operand.labels)]).text
                for operand in operands
            )
            return transposed(Code(printer.dialect.calls[parameter].format(*arguments)), [*batch, *kept], order)
        case "solve":
            given = next(iter(core))
            sides = printer.natural(first, list(core)), printer.natural(operands[1], [given, *batch])
            return transposed(call("np.linalg.solve", *sides), [*kept, *batch], order)
    matrix = printer.natural(first, [*batch, *core])
    if name == "matrix_power":
        code = call("np.linalg.matrix_power", matrix, str(parameter))
    else:
        code = Code(printer.dialect.calls[name].format(matrix.text))
    return transposed(code, [*batch, *kept], order)


def _joined(printer: Printing, operation: Operation, order: Order) -> Code:
    axis = order.index(operation.kept[0])
    parts = []
    for part in operation.operands:
        own = [label for label in part.labels if label in operation.core]
        code = printer.show(part, [*order[:axis], *own, *order[axis + 1 :]])
        parts.append(call("np.expand_dims", code, str(axis)) if len(order) > 2 and not own else code)
    listed = f"[{', '.join(part.text for part in parts)}]"
    if len(order) > 2:
        return call("np.concatenate", listed, f"axis={axis}")
    return call("np.hstack" if len(order) == 1 else ("np.vstack", "np.column_stack")[axis], listed)
