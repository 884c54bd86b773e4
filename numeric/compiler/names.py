"""Names in generated code. A user's name is only ever text: it is made an identifier that clashes with nothing."""

import keyword
import re
from collections.abc import Iterable

from numeric.compiler.matrix_functions import MATRIX_FUNCTIONS
from numeric.compiler.tensors import Tensor

# All that generated code refers to by name.
_RESERVED = {"np", "special", "kernels", "constant", "programs", "general", "ndarray", "float64", "double", "reals"}
_RESERVED |= {"scipy", "abs", *MATRIX_FUNCTIONS, "float", "int", "len", "type", "isinstance", "ValueError"}
_BY_OPERATION = {
    "exp": "exponential",
    "inverse": "inverse",
    "max": "largest",
    "maximum": "larger",
    "pass": "sums",
    "sigmoid": "probability",
    "slogdet": "determinant",
    "slope": "slope",
    "solve": "solution",
    "tanh": "activation",
    "join": "joined",
    "where": "selected",
} | dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "&"), "mask")


class Names:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def new(self, wanted: str) -> str:
        stem = re.sub(r"\W|^(?=\d)|^$", "_", wanted, flags=re.ASCII)
        if keyword.iskeyword(stem) or stem in _RESERVED or stem.startswith("__"):
            stem = f"{stem.strip('_')}_"
        name, number = stem, 1
        while name in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name)
        return name


def gram_weights(tensors: Iterable[Tensor]) -> set[Tensor]:
    """The s of each Xᵀ diag(s) X."""
    products = (tensor.operation for tensor in tensors if tensor.operation.name == "product")
    return {product.operands[1].tensor for product in products if product.core and len(product.operands) == 3}


def suggested_name(tensor: Tensor) -> str:
    """What a person might call a term, to judge by its last operation."""
    name, operands, core, _, parameter = tensor.operation
    if name == "add":
        if all(operand.scale > 0 for operand in operands):
            return "score" if any(operand.tensor.operation.core for operand in operands) and tensor.axes else "total"
        kinds = {operand.name for operand in operands}
        if kinds & {"max", "maximum"}:
            return "shifted"
        return "residual" if kinds >= {"input", "product"} else "difference"
    if name == "product" and core:
        if len(operands) == 1 or not tensor.axes:
            return "total"
        if operands[0].tensor == operands[-1].tensor:
            return "gram"
        return "score" if all(operand.name == "input" for operand in operands) else "product"
    if name == "power" and parameter.denominator == 2:
        return "root"
    return _BY_OPERATION.get(name, "term")
