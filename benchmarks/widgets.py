"""The widgets against `ipywidgets.interact`: time in the kernel, pointer or key to repaint, and memory.

The peer gets the widget's own figure, already built, and only has to draw it as the inline backend would, at two thirds
of the resolution and without the formulas. Run from the root: python -m benchmarks.widgets [--no-browser]
"""

import contextlib
import gc
import io
import itertools
import statistics
import sys
import tempfile
import time
from pathlib import Path

import ipywidgets
import numpy as np
import psutil
from IPython.core.pylabtools import print_figure
from IPython.display import Image, display

from numeric import widgets
from numeric.data import Dataset
from numeric.widgets.datasets import written
from tests.chalkproof_tests.jupyterlab import CHROMIUM, Notebook, blank_notebook, chromium, jupyterlab

NAMES = [name for name in widgets.__all__ if name not in ("OwnFormula", "explore")]
MOVES = 9

# Resolves after the frame in which the new picture is shown. The numbers come in the same message as the picture.
WATCH = """(node, type) => {
    const picture = node.querySelector('img').src;
    window.repainted = new Promise((resolve, reject) => document.addEventListener(type, event => {
        const look = () => {
            const image = node.querySelector('img');
            if (image && image.src !== picture && image.complete)
                setTimeout(() => resolve(performance.now() - event.timeStamp));
            else if (performance.now() > event.timeStamp + 30000) reject(new Error('nothing was repainted'));
            else requestAnimationFrame(look);
        };
        requestAnimationFrame(look);
    }, {once: true, capture: true}));
}"""


def slide(widget):
    """A function that moves the first slider to and fro."""
    name, slider = next(iter(widget.controls.items()))
    stop = slider.to_json()["stop"]
    stops = itertools.cycle([stop - 1, stop])
    return lambda: widget.handle({"do": "set", "name": name, "entered": next(stops)})


def drag(widget):
    plane = widget.get_state()["_planes"][0]
    point = len(plane["places"]) // 2
    shifts = itertools.cycle(np.outer([0.02, -0.02], plane["limits"][2:]))
    event = {"do": "move", "plane": 0, "point": point, "held": True}
    return lambda: widget.handle(event | {"place": plane["places"][point] + next(shifts)})


def paste(widget):
    """Each paste is of other sizes, so that every axis is drawn anew."""
    (box, points), *_ = widget.data.items()
    scales = itertools.cycle([30, 1])

    def use():
        scale = next(scales)
        scaled = Dataset(points.X * scale, points.y * (1 if points.classes else scale), classes=points.classes)
        widget.handle({"do": "write", "box": box, "text": written(scaled)})
        widget.handle({"do": "use"})

    return use


def peer(name):
    widget = getattr(widgets, name)()
    slider, figure = next(iter(widget.controls.values())), widget.plot.figure
    figure.set(dpi=100, layout_engine="constrained")

    def redraw(stop):
        slider.assign(slider.stops[stop])
        widget.report()
        display(Image(print_figure(figure, "png")))

    return ipywidgets.interactive(
        redraw, stop=ipywidgets.IntSlider(slider.to_json()["stop"], max=len(slider.stops) - 1)
    )


def cpu_time(move):
    times = []
    for _ in range(MOVES):
        start = time.process_time()
        move()
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def kernel_times(name):
    widget, slider = getattr(widgets, name)(), peer(name).children[0]
    stops = itertools.cycle([slider.value - 1, slider.value])
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        theirs = cpu_time(lambda: setattr(slider, "value", next(stops)))
    ours = cpu_time(slide(widget))
    pasted = cpu_time(paste(getattr(widgets, name)())) if widget.data else None
    return ours, cpu_time(drag(widget)) if widget.planes() else None, pasted, theirs


def repaint_time(node, event, act):
    node.locator("img").wait_for()
    node.page.wait_for_timeout(300)
    times = []
    for move in range(MOVES):
        node.evaluate(WATCH, event)
        act(move % 2)
        times.append(node.page.evaluate("window.repainted"))
        node.page.wait_for_timeout(100)
    return statistics.median(times)


def repaint_times(book, name):
    def by_key(node, handle):
        return repaint_time(node, "keydown", lambda back: handle.first.press("ArrowRight" if back else "ArrowLeft"))

    widget, mouse, dragged = book.show(f"w = widgets.{name}(); w"), book.page.mouse, None
    ours = by_key(widget, widget.get_by_role("slider"))
    if book.ask("bool(w.planes())") == "True":
        panel = book.ask("w.plot.axes.index(w.planes()[0].axes)")
        x, y = book.pixel(widget, "w", panel, *book.ask("w.get_state()['_planes'][0]['places'][0]")[1:-1].split(","))
        mouse.move(x, y)
        mouse.down()
        dragged = repaint_time(widget, "pointermove", lambda back: mouse.move(x + 8, y + (6 if back else -6)))
        mouse.up()
    output = book.run(f"peer({name!r})")
    return ours, dragged, by_key(output, output.locator(".noUi-handle"))


def in_the_browser():
    with tempfile.TemporaryDirectory() as folder:
        blank_notebook(Path(folder, "timing.ipynb"))
        with jupyterlab(folder) as server, chromium() as browser:
            book = Notebook(browser, server, "timing.ipynb", viewport={"width": 1400, "height": 1000})
            book.run(
                f"import sys; sys.path.insert(0, {str(Path.cwd())!r})\nfrom benchmarks.widgets import peer, widgets"
            )
            return [repaint_times(book, name) for name in NAMES]


def memory_growth():
    """Megabytes of resident memory gained over 1,000 moves, spread over all widgets, after 200 to warm up."""
    made = [getattr(widgets, name)() for name in NAMES]
    moves = itertools.cycle([*map(slide, made), *(drag(widget) for widget in made if widget.planes())])

    def after(count):
        for move in itertools.islice(moves, count):
            move()
        gc.collect()
        return psutil.Process().memory_info().rss / 1e6

    return -after(200) + after(1000)


def table(title, columns, rows):
    """The ratio is that of the slower of a slider's move and a drag."""
    print(f"| {title}, ms | {' | '.join(columns)} | interact | Ratio |\n{'|---' * (len(columns) + 3)}|")
    ratios = [row[-1] / max(filter(None, row[:2])) for row in rows]
    for name, row, ratio in zip(NAMES, rows, ratios, strict=True):
        print(f"| {name} | {' | '.join(f'{ms:.0f}' if ms else '' for ms in row)} | {ratio:.1f} |")
    print(f"\nRatio: median {statistics.median(ratios):.1f}, least {min(ratios):.1f}\n", flush=True)


if __name__ == "__main__":
    table("CPU time in the kernel", ["Slider", "Drag", "Paste"], [kernel_times(name) for name in NAMES])
    if CHROMIUM and "--no-browser" not in sys.argv:
        table("To the repaint", ["Key", "Pointer"], in_the_browser())
    print(f"Resident memory grew by {memory_growth():.1f} MB over 1,000 moves.")
