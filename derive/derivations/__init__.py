"""Derivations and lessons: how they are written, and how they are printed."""

from derive.derivations.blocks import Block, Bullets, Display, Figure, Fold, Heading, Paragraph
from derive.derivations.derivation import Derivation
from derive.derivations.lesson import Exercise, Lesson, Pitfall
from derive.derivations.markdown import MarkdownWriter
from derive.derivations.outlines import exercise_outline, outline
from derive.derivations.renaming import renamed
from derive.derivations.steps import Kind, Link, Step
from derive.derivations.wording import Prose, prose
from derive.derivations.writers import PREAMBLE, LatexWriter, TextWriter, Writer

__all__ = [
    "PREAMBLE",
    "Block",
    "Bullets",
    "Derivation",
    "Display",
    "Exercise",
    "Figure",
    "Fold",
    "Heading",
    "Kind",
    "LatexWriter",
    "Lesson",
    "Link",
    "MarkdownWriter",
    "Paragraph",
    "Pitfall",
    "Prose",
    "Step",
    "TextWriter",
    "Writer",
    "exercise_outline",
    "outline",
    "prose",
    "renamed",
]
