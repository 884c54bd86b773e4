"""Printing for whatever has an outline."""

from functools import singledispatch
from typing import Any

from derive.derivations.blocks import Block
from derive.derivations.markdown import MarkdownWriter
from derive.derivations.writers import LatexWriter, TextWriter, Writer

NOTEBOOK_WIDTH = 62  # what JupyterLab has room for in a window of 1024 pixels, beside its file browser


@singledispatch
def blocks_of(item: Any, exercises: bool = True, folded: bool = False) -> list[Block]:
    """`outlines` registers the kinds that it knows."""
    raise NotImplementedError


class Printable:
    def _written(self, writer: Writer) -> str:
        return writer.write(blocks_of(self, folded=writer.folds))

    def to_text(self, width: int | None = None) -> str:
        """Unicode for a terminal that is `width` columns wide."""
        return self._written(TextWriter(width))

    def to_latex(self, width: int | None = None) -> str:
        """LaTeX that needs amsmath and amssymb. `width` counts half-ems, which are about one character each."""
        return self._written(LatexWriter(width))

    def to_markdown(self, width: int | None = None) -> str:
        return self._written(MarkdownWriter(width))

    def _repr_markdown_(self) -> str:
        return self.to_markdown(NOTEBOOK_WIDTH)

    def _repr_latex_(self) -> str | None:
        """Only a bare `align` block, since front ends typeset no other LaTeX."""
        written = self.to_latex()
        return written if written.startswith(r"\begin{align") and written.endswith(r"\end{align*}") else None

    def __repr__(self) -> str:
        return self.to_text()
