"""Sliders and the like, with one look."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets
from traitlets import TraitError

from derive.errors import InputError


def _look(label: str, width: str = "272px") -> dict[str, Any]:
    return {"description": label, "style": {"description_width": "initial"}, "layout": {"width": width}}


def round_range(low: float, high: float) -> tuple[float, float, float]:
    """A round step that cuts the range into 150 to 750 parts, and limits that are multiples of it."""
    most = (high - low) / 150
    power = 10.0 ** math.floor(math.log10(most))
    step = power * (5 if most >= 5 * power else 1)
    return (
        on_step(math.floor(low / step + 1e-6) * step, step),
        on_step(math.ceil(high / step - 1e-6) * step, step),
        step,
    )


def on_step(value: float, step: float) -> float:
    return float(f"{round(value / step) * step:.15g}")


def readout(step: float) -> str:
    """A format that shows a change of one step."""
    return f".{len(f'{step:g}'.partition('.')[2])}f" if 1e-4 <= step <= 1e3 else ".3g"


def slider(label: str, low: float = 0, high: float = 1, value: float = 0, step: float = 0.1) -> ipywidgets.FloatSlider:
    return ipywidgets.FloatSlider(value, min=low, max=high, step=step, readout_format=readout(step), **_look(label))


def counter(label: str, low: int, high: int, value: int) -> ipywidgets.IntSlider:
    return ipywidgets.IntSlider(value, min=low, max=high, **_look(label))


def labelled(values: Iterable[float]) -> list[tuple[str, float]]:
    return [(f"{value:g}", value) for value in values]


def ladder(label: str, values: Iterable[float], value: float) -> ipywidgets.SelectionSlider:
    """A slider over unevenly spaced values."""
    return ipywidgets.SelectionSlider(options=labelled(values), value=value, **_look(label))


def menu(label: str, options: Iterable[Any], width: str = "272px") -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(options=list(options), **_look(label, width))


def tick(label: str) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(False, indent=False, **_look(label, "auto"))


def seed() -> ipywidgets.BoundedIntText:
    return ipywidgets.BoundedIntText(0, min=0, max=9999, **_look("seed", "110px"))


def button(label: str, action: Callable[[], None]) -> ipywidgets.Button:
    made = ipywidgets.Button(description=label, layout={"width": "auto", "min_width": "80px"})
    made.on_click(lambda _: action())
    return made


def choices(control: Any) -> str:
    """The values that a control takes, in words."""
    if hasattr(control, "min"):
        kind = "whole numbers" if isinstance(control.value, int) else "numbers"
        return f"{kind} from {control.min:.15g} to {control.max:.15g}"
    if hasattr(control, "options"):
        return ", ".join(repr(option[1] if isinstance(option, tuple) else option) for option in control.options)
    return "True or False" if isinstance(control.value, bool) else "text"


def assign(control: Any, name: str, value: Any) -> None:
    """Refuse a value out of range, which ipywidgets would cut silently. A slider goes to its nearest step."""
    try:
        if hasattr(control, "min") and not control.min <= value <= control.max:
            raise TraitError
        is_stepped = isinstance(control, ipywidgets.FloatSlider)
        control.value = control.min + on_step(value - control.min, control.step) if is_stepped else value
    except (TraitError, TypeError):
        raise InputError(f"{name} cannot be {value!r}; it takes {choices(control)}") from None


def discard(control: Any) -> None:
    """ipywidgets keeps every widget until it is closed."""
    for part in (control, control.layout, control.style):
        part.close()
