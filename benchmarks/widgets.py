"""The widgets against `ipywidgets.interact`: time in the kernel, key press to repaint, and memory over 1,000 moves.

The peer gets the widget's own figure, already built, and only has to draw it as the inline backend would, at two thirds
of the resolution and without the formulas. Run from the root: python -m benchmarks.widgets [--no-browser]
"""

import contextlib
import gc
import io
import statistics
import sys
import tempfile
import time
from pathlib import Path

import ipywidgets
import nbformat
import psutil
from IPython.core.pylabtools import print_figure
from IPython.display import Image, display

from numeric import widgets
from tests.chalkproof_tests.jupyterlab import CHROMIUM, chromium, jupyterlab, running, widgets_on

NAMES = [name for name in widgets.__all__ if name not in ("OwnFormula", "explore")]
MOVES = 6

# Resolves one frame after the new picture is decoded and, where there are formulas, they are typeset anew.
WATCH = """node => {
    const formulas = () => [...node.querySelectorAll('mjx-math')];
    const picture = node.querySelector('img').src, before = new Set(formulas());
    window.repainted = new Promise((resolve, reject) => document.addEventListener('keydown', event => {
        const look = () => {
            const image = node.querySelector('img');
            const typeset = !before.size || formulas().some(math => !before.has(math));
            if (image && image.src !== picture && image.complete && typeset)
                setTimeout(() => resolve(performance.now() - event.timeStamp));
            else if (performance.now() > event.timeStamp + 30000) reject(new Error('nothing was repainted'));
            else requestAnimationFrame(look);
        };
        requestAnimationFrame(look);
    }, {once: true, capture: true}));
}"""


def first_slider(widget):
    return next(control for control in widget.controls.values() if "Slider" in type(control).__name__)


def nudge(slider, steps):
    if hasattr(slider, "index"):
        slider.index += steps
    else:
        slider.value += steps * slider.step


def peer(name):
    widget = getattr(widgets, name)()
    slider = first_slider(widget)
    slider.unobserve_all("value")
    widget._exact.clear()  # so that the widget reads the slider, although it no longer listens to it
    widget.plot.figure.set_dpi(100)

    def redraw(value):
        widget.report()
        display(Image(print_figure(widget.plot.figure, "png")))

    return ipywidgets.interactive(redraw, value=slider)


def kernel_time(slider):
    times = []
    for move in range(MOVES):
        start = time.process_time()
        nudge(slider, (-1) ** move)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def repaint_time(widget):
    widget.locator("img").wait_for()
    widget.page.wait_for_timeout(300)
    times = []
    for move in range(MOVES):
        widget.evaluate(WATCH)
        widget.locator(".noUi-handle").first.press("ArrowLeft" if move % 2 else "ArrowRight")
        times.append(widget.page.evaluate("window.repainted"))
        widget.page.wait_for_timeout(100)
    return statistics.median(times)


def repaint_times():
    setup = f"import sys; sys.path.insert(0, {str(Path.cwd())!r})\nfrom benchmarks.widgets import peer, widgets"
    cells = [setup, *(cell for name in NAMES for cell in (f"widgets.{name}()", f"peer({name!r})"))]
    notebook = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, cells)),
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(notebook, Path(folder, "timing.ipynb"))
        with jupyterlab(folder) as server, chromium() as browser, running(browser, server, "timing.ipynb") as page:
            times = [repaint_time(widget) for widget in widgets_on(page)]
    return list(zip(times[::2], times[1::2], strict=True))


def memory_growth():
    """Megabytes of resident memory gained over 1,000 moves, spread over all widgets, after 200 to warm up."""
    sliders = [first_slider(getattr(widgets, name)()) for name in NAMES]

    def after(moves):
        for move in range(moves):
            nudge(sliders[move // 2 % len(sliders)], (-1) ** move)
        gc.collect()
        return psutil.Process().memory_info().rss / 1e6

    return -after(200) + after(1000)


def table(title, times):
    print(f"| {title} | Widget, ms | interact, ms | Ratio |\n|---|---|---|---|")
    for name, (ours, theirs) in zip(NAMES, times, strict=True):
        print(f"| {name} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} |")
    print(f"| Median | | | {statistics.median(theirs / ours for ours, theirs in times):.1f} |\n", flush=True)


if __name__ == "__main__":
    pairs = ((first_slider(getattr(widgets, name)()), peer(name).children[0]) for name in NAMES)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        in_kernel = [tuple(map(kernel_time, pair)) for pair in pairs]
    table("CPU time in the kernel", in_kernel)
    if CHROMIUM and "--no-browser" not in sys.argv:
        table("Key press to repaint", repaint_times())
    print(f"Resident memory grew by {memory_growth():.1f} MB over 1,000 moves.")
