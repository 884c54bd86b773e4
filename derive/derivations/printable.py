"""Printing for whatever has an outline."""

import importlib
from typing import Any

NOTEBOOK_WIDTH = 62  # what JupyterLab has room for in a window of 1024 pixels, beside its file browser


class Printable:
    def _written(self, writer: str, width: int | None) -> str:
        # Outlines are built on derivations and lessons, so they load late.
        package: Any = importlib.import_module("derive.derivations")
        chosen = getattr(package, writer)(width)
        return chosen.write(package.outline(self, folded=chosen.folds))

    def to_text(self, width: int | None = None) -> str:
        """Unicode for a terminal that is `width` columns wide."""
        return self._written("TextWriter", width)

    def to_latex(self, width: int | None = None) -> str:
        """LaTeX that needs amsmath and amssymb. `width` counts half-ems, which are about one character each."""
        return self._written("LatexWriter", width)

    def to_markdown(self, width: int | None = None) -> str:
        return self._written("MarkdownWriter", width)

    def _repr_markdown_(self) -> str:
        return self.to_markdown(NOTEBOOK_WIDTH)

    def _repr_latex_(self) -> str | None:
        """Only a bare `align` block, since front ends typeset no other LaTeX."""
        written = self.to_latex()
        return written if written.startswith(r"\begin{align") and written.endswith(r"\end{align*}") else None

    def __repr__(self) -> str:
        return self.to_text()
