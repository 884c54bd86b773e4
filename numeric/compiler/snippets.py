"""Pieces of Python code that know when they need brackets."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias

from numeric.compiler.tensors import Label, Rational

Order: TypeAlias = Sequence[Label]


class Binding(IntEnum):
    COMPARISON = 0
    SUM = 1
    PRODUCT = 2
    SIGN = 3
    POWER = 4
    ATOM = 5


class Code(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM

    def within(self, binding: Binding) -> str:
        """The text, as an operand that must bind at least so tightly."""
        return self.text if self.binding >= binding else f"({self.text})"

    def then(self, suffix: str) -> "Code":
        return Code(self.within(Binding.ATOM) + suffix)


def call(function: str, *arguments: Code | str) -> Code:
    return Code(f"{function}({', '.join(item if isinstance(item, str) else item.text for item in arguments)})")


def chain(operator: str, factors: Sequence[Code]) -> Code:
    """a * b * c, a / b or a @ b, worked from the left."""
    if len(factors) == 1:
        return factors[0]
    parts = [factors[0].within(Binding.PRODUCT), *(factor.within(Binding.SIGN) for factor in factors[1:])]
    return Code(f" {operator} ".join(parts), Binding.PRODUCT)


def quotient(above: Sequence[Code], below: Sequence[Code]) -> Code:
    return chain("/", [chain("*", above), chain("*", below)]) if below else chain("*", above)


def negated(code: Code) -> Code:
    """The sign goes on a leading number, but never on the matrix that leads a product."""
    if code.binding == Binding.PRODUCT and code.text[0].isdigit():
        return Code(f"-{code.text}", code.binding)
    return Code(f"-{code.within(Binding.POWER)}", Binding.SIGN)


def number(value: Rational, whole: bool = False) -> Code:
    """A float, or an integer if the value is one and that is allowed."""
    if whole and value.denominator == 1 and -(10**9) < value < 10**9:
        text = str(value)
    else:
        text = repr(float(value)) if -(2**1023) < value < 2**1023 else "np.inf" if value > 0 else "-np.inf"
    return Code(text, Binding.ATOM if value >= 0 else Binding.SIGN)


def transposed(code: Code, labels: Order, order: Order) -> Code:
    axes = [labels.index(label) for label in order]
    if axes == sorted(axes):
        return code
    return code.then(".T" if len(axes) == 2 else f".transpose({', '.join(map(str, axes))})")
