"""How each operation is spelt: once for people to read, and once for speed."""

from collections.abc import Mapping
from dataclasses import dataclass

from derive.expressions import FUNCTIONS, OPERATORS

ENTRYWISE_OPERATORS = ("binomial", "root")


@dataclass(frozen=True)
class Dialect:
    calls: Mapping[str, str]  # code with {0}, {1} for the operands
    fast: bool


def _call(spelling: str) -> str:
    code = spelling.replace("{}", "{0}") if "{" in spelling else f"{spelling}({{0}})"
    return code.replace("numpy.", "np.").replace("scipy.special.", "special.")


_PLAIN = {name: _call(row.numpy) for name, row in FUNCTIONS.items()}
_PLAIN |= {name: _call(row.numpy) for name, row in OPERATORS.items() if row.numpy}
_PLAIN |= {
    "expm1": "np.expm1({0})",
    "log1p": "np.log1p({0})",
    "log_ndtr": "special.log_ndtr({0})",
    "logaddexp": "np.logaddexp({0}, {1})",
    "maximum": "np.maximum({0}, {1})",
    "minimum": "np.minimum({0}, {1})",
    "pow": "np.power({0}, {1})",
    "where": "np.where({0}, {1}, {2})",
    "det": "np.linalg.det({0})",
    "slogdet": "np.linalg.slogdet({0})",
    "logabsdet": "{0}.logabsdet",
    "detsign": "{0}.sign",
    "inverse": "np.linalg.inv({0})",
    "rank": "np.float64(np.linalg.matrix_rank({0}))",
}

READABLE = Dialect(_PLAIN, fast=False)
FAST = Dialect(_PLAIN | {name: f"kernels.{name}({{0}})" for name in ("sigmoid", "slope", "softplus")}, fast=True)
