"""Turn a figure into pictures quickly, by drawing again only what moves."""

import io

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

DPI = 150  # half as much again as the picture's size on the page, for dense screens


class Painter:
    """Keeps the still part of a figure as pixels, until the limits of its axes change."""

    def __init__(self, figure: Figure) -> None:
        figure.set_dpi(DPI)
        self.figure, self.canvas = figure, FigureCanvasAgg(figure)
        moving = [artist for axes in figure.axes for artist in axes.get_children() if artist.get_animated()]
        self.moving = sorted(moving, key=lambda artist: artist.get_zorder())
        self.limits: list[tuple] = []

    def paint(self, moving: bool = True) -> bytes:
        limits = [axes.viewLim.bounds for axes in self.figure.axes]
        if limits != self.limits:
            self.canvas.draw()
            self.limits, self.still = limits, self.canvas.copy_from_bbox(self.figure.bbox)
        self.canvas.restore_region(self.still)
        for artist in self.moving if moving else ():
            self.figure.draw_artist(artist)
        # Encoding a PNG would take longer than all the rest of a move.
        pixels = Image.frombuffer(
            "RGBX", self.canvas.get_width_height(), self.canvas.buffer_rgba(), "raw", "RGBX", 0, 1
        )
        picture = io.BytesIO()
        pixels.save(picture, "jpeg", quality=92, subsampling=0)
        return picture.getvalue()
