"""A box in which to type a claim or a loss."""

from dataclasses import replace
from typing import Any

import derive
from derive.calculus.variables import variable_in
from derive.errors import InputError
from derive.expressions import Call, Named, Symbol, context_of, declared
from derive.reading import read_expression
from numeric.checking import Result, Verdict, check
from numeric.widgets.controls import Menu, Text
from numeric.widgets.frame import Frame, Report

_YOURS = "your formula"
_REGRESSION = "\n".join([r"X \in \mathbb{R}^{N \times p}", r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^p"])
EXAMPLES = {
    "a true claim": {"formula": r"\nabla_w \|Xw - y\|^2 = 2 X^\top (Xw - y)", "given": _REGRESSION},
    "a false claim": {"formula": r"\nabla_w \|Xw - y\|^2 = X^\top (Xw - y)", "given": _REGRESSION},
    "the ridge cost": {"formula": r"\|Xw - y\|^2 + \alpha \|w\|^2", "given": _REGRESSION + "\n" + r"\alpha > 0"},
    "a logistic loss": {
        "formula": r"\log(1 + \exp(-y w^\top x))",
        "given": "\n".join([r"x, w \in \mathbb{R}^p", r"y \in \mathbb{R}"]),
    },
}


class OwnFormula(Frame):
    """Type a `formula` in LaTeX, and what is `given`, to get its verdict or else its derivative by `wrt`."""

    def __init__(self, formula: str | None = None, given: Any = None, wrt: str = "w") -> None:
        controls = {
            "formula": Text("formula", rows=2),
            "given": Text("given", rows=4),
            "wrt": Text("gradient by", wrt),
            "example": Menu("example", [_YOURS, *EXAMPLES]),
        }
        lines = given if isinstance(given, str) else "\n".join(given or ())
        self.yours = {"formula": formula or "", "given": lines, "wrt": wrt}
        start = {"example": "a true claim", "wrt": wrt} if formula is None else self.yours
        super().__init__(start, controls)
        # Leaving a box sends its text, so the button is only somewhere else to click. A Reset would erase the text.
        self.buttons = {"Check": lambda: None}
        self._publish()

    def reset(self) -> None:
        self.set(**self.settings)

    def set(self, **values: Any) -> None:
        """What was typed waits in the menu while an example is shown."""
        example = values.get("example", _YOURS)
        self.controls["example"].check("example", example)
        if "example" in values:
            values = (self.yours if example == _YOURS else {"wrt": "w"} | EXAMPLES[example]) | values
        super().set(**values | {"example": example})
        if example == _YOURS:
            self.yours = {name: self[name] for name in self.yours}

    def report(self) -> Report:
        text, given = self["formula"], [line for line in self["given"].splitlines() if line.strip()]
        if not text.strip():
            raise InputError(r"Type a claim, such as (AB)^\top = B^\top A^\top, or a loss to differentiate.")
        loss, notes = _loss(text, given)
        if loss is None:
            return _shown(check(text, given))
        variable = self._variable(loss)
        gradient = (derive.gradient if loss.is_scalar else derive.jacobian)(loss, variable)
        result = check(derive.relation(derive.derivative(loss, variable), "=", gradient))
        return _shown(replace(result, note="; ".join(notes)), gradient=gradient)

    def _variable(self, loss: derive.Expression) -> derive.Expression:
        """A derivative by what the loss does not hold is 0, which is true and never what was meant."""
        names = ", ".join(sorted(map(str, loss.symbols))) or "none"
        advice = f'Put one of its symbols in "gradient by": {names}.'
        try:
            variable = variable_in(loss, self["wrt"].strip())
        except InputError as error:
            raise InputError(f"No gradient was taken: {error}. {advice}") from None
        if not variable.symbols & loss.symbols:
            raise InputError(f"The loss does not depend on {variable}. {advice}")
        return variable


def _loss(text: str, given: list[str]) -> tuple[derive.Expression | None, tuple[str, ...]]:
    """The loss, and how it was read. An equation is a claim, unless its left side is a new name, as in L(w) = …"""
    try:
        item, read = derive.parse(text, given), read_expression(text, given)
    except InputError:
        return None, ()  # the checker says why, and it also reads chains and refutes clashing shapes
    if isinstance(item, derive.Expression):
        return read.expression, read.notes
    known = [symbol.name for symbol in context_of(derive.parse("0", given)).symbols]
    is_new = isinstance(item.left, Call) or (isinstance(item.left, Symbol) and item.left.name not in known)
    if is_new and isinstance(read.expression, Named):
        return declared(read.expression.body, context_of(read.expression)), read.notes
    return None, ()


def _shown(result: Result, **more: Any) -> Report:
    """A result typesets what the printer makes of the parsed formula, never the typed text."""
    numbers = {"verdict": result.verdict, **more}
    if result.verdict is Verdict.UNCHECKED:
        return Report(numbers, [], f"Not checked: {result.message}")
    return Report(numbers, [[result._repr_html_()]])
