"""Read a widget as its user does."""

import json
import re

import numpy as np

_NUMBER = re.compile(r"(?<![\w^{.])([-−] ?)?(\d+(?:\.\d+)?)(?:\s×\s10<sup>(−?\d+)</sup>)?|<su[bp]>.*?</su[bp]>|<[^>]*>")


def _by_vector(table):
    """A table whose vectors run down the page, as if they ran across."""
    rows = [re.findall(r"<td>.*?</td>", row) for row in table[0].split("<tr>")[2:]]
    return " ".join(map(" ".join, zip(*rows, strict=True) if len(rows) > 6 else rows))


def shown(widget):
    """The numbers in the rows under the picture, in order."""
    text = re.sub(r'<table class="vectors">.*?</table>', _by_vector, " ".join(widget.formulas))
    found = (f"{sign.strip()}{digits}e{power or 0}" for sign, digits, power in _NUMBER.findall(text) if digits)
    return np.array([float(number.replace("−", "-")) for number in found])


def shows(widget, *values, times=1):
    """Whether the values stand in a row, as often as `times`, to the five digits that are printed."""
    wanted, found = np.hstack(values), shown(widget)
    runs = np.lib.stride_tricks.sliding_window_view(found, len(wanted))
    return np.isclose(runs, wanted, rtol=1e-4, atol=1e-9).all(axis=1).sum() >= times


def ends(control):
    if control.kind == "slider":
        return [control.stops[0], control.stops[-1]]
    return {"tick": [True, False], "number": [0, 9999]}.get(control.kind) or list(control.options)


def sliders(widget):
    return {name: control for name, control in widget.controls.items() if control.kind == "slider"}


def send(widget, do, **details):
    """An event, as the browser sends it. What goes back must be fit to send."""
    widget.handle({"do": do, **details})
    json.dumps(widget.get_state() | {"picture": None}, allow_nan=False)


def enter(widget, name, entered):
    send(widget, "set", name=name, entered=entered)


def press(widget, label):
    send(widget, "press", label=label)


def edit(widget, text, box=None):
    send(widget, "write", box=box or next(iter(widget.data)), text=text)
    send(widget, "use")


def drag(widget, point, *places, plane=0):
    for place in places:
        send(widget, "move", plane=plane, point=point, place=place, held=True)
    send(widget, "move", plane=plane, point=point, place=places[-1], held=False)


def box_text(widget, number=0):
    return widget.get_state()["_editor"]["boxes"][number]["text"]
