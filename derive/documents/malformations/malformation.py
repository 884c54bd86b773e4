"""What a slip of form is."""

from typing import NamedTuple

from derive.tex.source import Span


class Malformation(NamedTuple):
    span: Span
    code: str
    cause: str
