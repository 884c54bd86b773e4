"""All that the nodes need from the layers above them, which they may not import. `derive/__init__.py` supplies it."""

from collections.abc import Callable
from typing import Any

latex: Callable[[Any], str]  # for display in a notebook
text: Callable[[Any], str]  # for `str`
from_sympy: Callable[[Any], Any]  # for an operand that is SymPy's own, whose symbols may be named in LaTeX
