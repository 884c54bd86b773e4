"""Read a widget as its user does."""

import re

import numpy as np

_NUMBER = re.compile(r"(?<![\w^{.])(- ?)?(\d+(?:\.\d+)?)(?: \\times 10\^\{(-?\d+)\})?")


def shown(widget):
    """The numbers in the typeset rows, in order."""
    text = re.sub(r"<[^>]*>", " ", " ".join(widget.formulas))
    return np.array([float(f"{sign.strip()}{digits}e{power or 0}") for sign, digits, power in _NUMBER.findall(text)])


def shows(widget, *values, times=1):
    """Whether the values stand in a row, as often as `times`, to the five digits that are printed."""
    wanted, found = np.hstack(values), shown(widget)
    runs = np.lib.stride_tricks.sliding_window_view(found, len(wanted))
    return np.isclose(runs, wanted, rtol=1e-4, atol=1e-9).all(axis=1).sum() >= times


def ends(control):
    if hasattr(control, "min"):
        return [control.min, control.max]
    if hasattr(control, "options"):
        values = [option[1] if isinstance(option, tuple) else option for option in control.options]
        return values if len(values) < 6 else [values[0], values[-1]]
    return [True, False]


def edit(widget, text, name=None):
    widget.editor.boxes[name or next(iter(widget.editor.boxes))].value = text
    widget.buttons["Use these points"].click()
