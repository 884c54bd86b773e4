"""A box in which to type a claim or a loss."""

from typing import Any

import ipywidgets

import derive
from derive.errors import InputError
from derive.expressions import Derivative, Expression, Relation, context_of, declared
from derive.reading import plain_name
from numeric.checking import Result, Verdict, check, judge
from numeric.widgets import controls
from numeric.widgets.frame import Frame, Report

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


def _box(label: str, rows: int) -> ipywidgets.Textarea:
    look = {"style": {"description_width": "90px"}, "layout": {"width": "98%"}}
    return ipywidgets.Textarea(description=label, rows=rows, continuous_update=False, **look)


class OwnFormula(Frame):
    """Type a `formula` in LaTeX, and what is `given`, to get its verdict or else its derivative by `wrt`."""

    def __init__(self, formula: str | None = None, given: Any = None, wrt: str = "w") -> None:
        inputs = {
            "formula": _box("formula", 2),
            "given": _box("given", 4),
            "wrt": ipywidgets.Text(wrt, description="gradient by", continuous_update=False, layout={"width": "190px"}),
            "example": controls.menu("example", EXAMPLES, "220px"),
        }
        inputs["example"].value = None
        inputs["example"].observe(lambda change: self.set(**EXAMPLES.get(change.new, {})), "value")
        lines = given if isinstance(given, str) else "\n".join(given or ())
        settings = EXAMPLES["a true claim"] if formula is None else {"formula": formula, "given": lines}
        # Leaving a box sends its text, so the button has nothing more to do than to be somewhere else to click.
        super().__init__(settings, inputs, {"Check": self.set})

    def report(self) -> Report:
        text, given = self["formula"], [line for line in self["given"].splitlines() if line.strip()]
        if not text.strip():
            raise InputError(r"Type a claim, such as (AB)^\top = B^\top A^\top, or a loss to differentiate.")
        try:
            item = derive.parse(text, given)
        except InputError:
            item = None  # the checker says why, and it also reads chains and refutes clashing shapes
        if not isinstance(item, Expression):
            return _shown(check(text, given))
        context = context_of(item)
        variable = context.symbol(plain_name(self["wrt"].strip()))
        gradient = (derive.gradient if item.is_scalar else derive.jacobian)(item, variable)
        return _shown(judge(declared(Relation(Derivative(item, variable), "=", gradient), context)), gradient=gradient)


def _shown(result: Result, **more: Any) -> Report:
    """A result typesets what the printer makes of the parsed formula, never the typed text."""
    numbers = {"verdict": result.verdict, **more}
    if result.verdict is Verdict.UNCHECKED:
        return Report(numbers, [], f"Not checked: {result.message}")
    return Report(numbers, [[result._repr_html_()]])
