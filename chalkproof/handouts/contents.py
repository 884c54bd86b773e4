"""What a handout holds, in any format."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from matplotlib.figure import Figure as Drawing
from matplotlib.text import Text

from derive.derivations import (
    Block,
    Bullets,
    Figure,
    Heading,
    Lesson,
    Paragraph,
    Prose,
    exercise_outline,
    notation_outline,
    outline,
    solution_outline,
)
from derive.expressions import Node
from derive.expressions.base import node
from derive.expressions.names import LETTERS, default_label
from numeric.figures import figure
from numeric.lessons import Report, with_counterexamples
from numeric.lessons.report import HEADER, cells


@node
class Maths(Node):
    """A formula that is LaTeX already."""

    source: str

    def to_latex(self) -> str:
        return self.source


@dataclass(frozen=True)
class Picture:
    name: str
    caption: Prose
    drawing: Drawing


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple[Prose, ...], ...]  # the header first


Piece: TypeAlias = Block | Picture | Table


@dataclass(frozen=True)
class Chapter:
    """Starts a new page."""

    title: str
    pieces: tuple[Piece, ...]


@dataclass(frozen=True)
class Handout:
    title: str
    chapters: tuple[Chapter, ...]
    listed: bool = False  # whether it opens with its title and a table of contents


def lesson_chapter(lesson: Lesson, report: Report) -> Chapter:
    """The derivations, pitfalls and figures, then what was verified."""
    _, *blocks = outline(with_counterexamples(lesson), exercises=False)
    pieces = (_picture(block, lesson) if isinstance(block, Figure) else block for block in blocks)
    return Chapter(lesson.title, (*pieces, *_verification(report, lesson.notation)))


def lecture_notes(chapters: Sequence[Chapter]) -> Handout:
    several = len(chapters) > 1
    return Handout("The mathematics of regression" if several else chapters[0].title, tuple(chapters), several)


def problem_sheet(lessons: Sequence[Lesson], solutions: bool) -> Handout:
    """All the questions, and then all the solutions from a new page on."""
    questions: list[Piece] = []
    answers: list[Piece] = []
    for lesson in lessons:
        heading = Heading(Prose((lesson.title,)))
        questions += [heading, *notation_outline(lesson), *exercise_outline(lesson)]
        answers += [heading, *solution_outline(lesson)]
    chapters = Chapter("Exercises", tuple(questions)), Chapter("Solutions", tuple(answers))
    return Handout("Exercises", chapters if solutions else chapters[:1])


def _verification(report: Report, notation: Mapping[str, str]) -> list[Piece]:
    pieces: list[Piece] = [
        Heading("Verification"),
        Paragraph(Prose((f"In the lesson and its exercises: {report.summary}.",))),
    ]
    pieces += [Paragraph(Prose((f"{item.place} is {item.verdict}.",)), "FAILED.") for item in report.faults]
    if report.values:
        pieces.append(Bullets(tuple(_renamed_words(value, notation) for value in report.values)))
    if report.checks:
        rows = [(*HEADER, ""), *((*cells(check), "ok" if check.ok else "FAILED") for check in report.checks)]
        pieces.append(Paragraph(Prose(("The relative error of each result, against another route to it:",))))
        pieces.append(Table(tuple(tuple(_renamed_words(text, notation) for text in row) for row in rows)))
    return pieces


def _renamed_words(text: str, notation: Mapping[str, str]) -> Prose:
    """Plain words in which a letter that stands alone, other than the article, is a symbol."""
    letters = {LETTERS.get(old, old): Maths(default_label(new)) for old, new in notation.items()}
    parts = re.split(r"([α-ω]|(?<![A-Za-z0-9'])(?!a [a-z])[A-Za-z](?![A-Za-z]))", text)
    return Prose(tuple(letters.get(part, part) if place % 2 else part for place, part in enumerate(parts)))


def _picture(block: Figure, lesson: Lesson) -> Picture:
    illustration = figure(block.name)
    drawing = illustration.draw()
    if lesson.notation:
        for label in drawing.findobj(Text):
            label.set_text(in_notation(label.get_text(), lesson.notation))
    parts = in_notation(illustration.caption, lesson.notation).split("$")
    caption = Prose(tuple(Maths(part) if place % 2 else part for place, part in enumerate(parts)))
    return Picture(block.name, caption, drawing)


def in_notation(text: str, notation: Mapping[str, str]) -> str:
    """Rename the letters in the $formulas$ of a caption or a label."""
    letters = {default_label(old): f"{{{default_label(new)}}}" for old, new in notation.items()}
    token = re.compile(r"\\(?:mathrm|text|operatorname|mathdefault)\{[^}]*\}|\\[A-Za-z]+|[A-Za-z]")
    return re.sub(r"\$.*?\$", lambda maths: token.sub(lambda found: letters.get(found[0], found[0]), maths[0]), text)
