"""One look for every figure. Nothing here touches pyplot or Matplotlib's global settings."""

import html
import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
INK, GREY, FAINT = "#222222", "#777777", "#CCCCCC"
COLOURS = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)
# Colour is never the only cue: series also differ in their dashes or markers.
DASHES = ("-", "--", "-.", ":")
MARKERS = ("o", "^", "s", "D", "v", "P")
# From class 0 through the boundary to class 1, pale enough to draw points on.
PROBABILITY = LinearSegmentedColormap.from_list("probability", ["#A9D0EB", "#FFFFFF", "#F7CBAB"])

# In a dark notebook a picture's light and dark swap, and its hues stay.
DARK_THEME_CSS = (
    ':is([data-jp-theme-light="false"], .vscode-dark, html[theme="dark"]) .chalkproof-picture'
    " {filter: invert(0.945) hue-rotate(180deg) brightness(1.2)}"
)

TEXT_SIZE, SMALL_SIZE = 10, 8.5


def new_figure(width: float = 5.0, height: float = 3.3) -> Figure:
    """An empty figure, sized in inches, that lays itself out."""
    layout = ConstrainedLayoutEngine(h_pad=0.07, w_pad=0.08)
    figure = Figure(figsize=(width, height), dpi=100, layout=layout, facecolor="white")
    FigureCanvasAgg(figure)
    return figure


def literal(text: str) -> str:
    """A user's text for a label, where dollar signs would start mathematics. A single letter is set as a symbol."""
    return f"${text}$" if len(text) == 1 and text.isascii() and text.isalpha() else text.replace("$", r"\$")


def label(axes: Axes, x: str, y: str, title: str = "") -> Axes:
    """Name the axes and give them the common style."""
    axes.set_xlabel(x, fontsize=TEXT_SIZE)
    axes.set_ylabel(y, fontsize=TEXT_SIZE)
    axes.set_title(title, fontsize=TEXT_SIZE, loc="left")
    axes.tick_params(which="both", labelsize=SMALL_SIZE, color=GREY)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    return axes


def legend(axes: Axes, columns: int = 3, **options: Any) -> None:
    """A legend above the axes, where no curve can run into it."""
    place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1.0), "borderaxespad": 0.2, "borderpad": 0.1}
    place |= {"columnspacing": 1.1, "handlelength": 1.8, "handletextpad": 0.5, "labelspacing": 0.25}
    axes.legend(ncols=columns, fontsize=SMALL_SIZE, frameon=False, **(place | options))


def themed_picture(source: str, width: int, description: str) -> str:
    """HTML for a notebook, in whose dark theme the picture is dark too."""
    image = f'<img class="chalkproof-picture" src="{source}" width="{width}" alt="{html.escape(description)}">'
    return f"<style>{DARK_THEME_CSS}</style>{image}"


def render(figure: Figure, format: str = "png") -> bytes:
    """The figure as the bytes of a file: png, pdf, svg, or any other format of Matplotlib's."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, dpi=160)
    return buffer.getvalue()
