"""Turn a figure into pictures quickly, by drawing again only what moves."""

import base64
import io
import threading

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

DPI = 150  # half as much again as the picture's size on the page, for dense screens
# Jupyter answers a widget in one thread while a cell runs in another, and Matplotlib shares its parser of formulas.
_DRAWING = threading.Lock()


def _names(axes: Axes) -> tuple:
    return axes.get_xlabel(), axes.get_ylabel(), axes.get_legend(), *axes.figure.legends


def _margins(axes: Axes) -> tuple:
    """What decides how much room the labels of these axes need."""
    ticks = axes.yaxis.get_major_formatter().format_ticks(list(axes.yaxis.get_majorticklocs()))
    return _names(axes), max(map(len, ticks), default=0)


class Painter:
    """Keeps the still part of a figure as pixels, until the limits or the names of its axes change."""

    def __init__(self, figure: Figure) -> None:
        figure.set_dpi(DPI)
        self.figure, self.canvas, self.layout = figure, FigureCanvasAgg(figure), figure.get_layout_engine()
        figure.set_layout_engine("none")  # it takes as long as the drawing, so it runs only when it must
        moving = [artist for axes in figure.axes for artist in axes.get_children() if artist.get_animated()]
        self.moving = sorted(moving, key=lambda artist: artist.get_zorder())
        self.scene: list[tuple] = []
        self.margins: list[tuple] = []

    def paint(self, moving: bool = True, steady: bool = False) -> str:
        """The picture as a data URL. With `steady`, no panel shifts, as none may under the pointer."""
        scene = [(steady, axes.viewLim.bounds, _names(axes)) for axes in self.figure.axes]
        if scene != self.scene:
            with _DRAWING:
                self._draw_still(scene, steady)
        self.canvas.restore_region(self.still)
        for artist in self.moving if moving else ():
            self.figure.draw_artist(artist)
        # Encoding a PNG would take longer than all the rest of a move.
        pixels = Image.frombuffer(
            "RGBX", self.canvas.get_width_height(), self.canvas.buffer_rgba(), "raw", "RGBX", 0, 1
        )
        picture = io.BytesIO()
        pixels.save(picture, "jpeg", quality=92, subsampling=0)
        return f"data:image/jpeg;base64,{base64.b64encode(picture.getvalue()).decode()}"

    def _draw_still(self, scene: list[tuple], steady: bool) -> None:
        margins = self.margins if steady else [_margins(axes) for axes in self.figure.axes]
        if margins != self.margins and self.layout:
            self.layout.execute(self.figure)
        if margins != self.margins or [part[1:] for part in scene] != [part[1:] for part in self.scene]:
            self.canvas.draw()
            self.still = self.canvas.copy_from_bbox(self.figure.bbox)
        self.scene, self.margins = scene, margins
