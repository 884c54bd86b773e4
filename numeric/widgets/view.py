"""The side of a widget that faces the notebook: what view.js is sent, and the picture that a saved notebook keeps."""

import html
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.display import display, update_display

from numeric.figures.style import DARK_THEME_CSS, themed_picture

# JupyterLab says "model not found" in the output before the saved picture.
_STILL_CSS = ".jp-OutputArea-child:has(+ * .chalkproof-still) > .jupyter-widgets:not(:has(*)) {display: none}"


class View(anywidget.AnyWidget):
    """The browser sends one event and waits for its answer, so no queue of stale frames can form."""

    _esm = Path(__file__).with_suffix(".js")
    _css = DARK_THEME_CSS + Path(__file__).with_suffix(".css").read_text("utf-8")

    picture = traitlets.Unicode().tag(sync=True)  # a data URL, which a browser shows sooner than a blob
    _width = traitlets.Int().tag(sync=True)
    _controls: Any = traitlets.Dict().tag(sync=True)
    _buttons: Any = traitlets.List().tag(sync=True)
    _planes: Any = traitlets.List().tag(sync=True)
    _rows: Any = traitlets.List().tag(sync=True)
    _editor: Any = traitlets.Dict().tag(sync=True)
    message = traitlets.Unicode().tag(sync=True)
    _answered = traitlets.Unicode().tag(sync=True)
    _still = traitlets.Unicode().tag(sync=True)  # the class of the saved picture, which a live view hides

    def __init__(self) -> None:
        super().__init__()
        self.on_msg(self._receive)

    def handle(self, event: dict[str, Any]) -> None:
        raise NotImplementedError

    def _receive(self, _: Any, event: dict[str, Any], __: Any) -> None:
        with self.hold_sync():
            self._answered = event["id"]
            if event["do"] != "rest":
                self.handle(event)
            elif self._still:
                update_display(self._saved(), raw=True, display_id=self._still)

    def __repr__(self) -> str:
        return f"{type(self).__name__}: run this cell to use the widget."

    def _ipython_display_(self) -> None:
        self._still = f"chalkproof-{self.model_id}"
        bundle, metadata = self._repr_mimebundle_() or ({}, {})
        display(bundle, metadata=metadata, raw=True)
        display(self._saved(), raw=True, display_id=self._still)

    def _saved(self) -> dict[str, str]:
        values = ", ".join(
            f"{control['label']} {control.get('text', control['value'])}"
            for control in self._controls.values()
            if control["value"] is not False and len(control.get("options", "..")) > 1
        )
        picture = themed_picture(self.picture, self._width, "The widget's last picture")
        page = (
            f'<div class="chalkproof-still {self._still}"><style>{_STILL_CSS}</style>{picture * bool(self.picture)}'
            f"<p><b>Run this cell to use the widget.</b> It was saved with:</p>"
            f'<pre style="white-space: pre-wrap; word-break: normal">{html.escape(values)}</pre></div>'
        )
        return {"text/html": page}
