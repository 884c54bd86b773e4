"""What a handout holds, in any format."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, zip_longest
from typing import NamedTuple, TypeAlias

from matplotlib.figure import Figure as Drawing
from matplotlib.text import Text

from derive.derivations import (
    Block,
    Bullets,
    Display,
    Figure,
    Heading,
    Kind,
    Lesson,
    Link,
    Paragraph,
    Prose,
    exercise_outline,
    outline,
)
from derive.derivations.verbatim import DOLLARS, Maths, in_notation
from derive.derivations.wording import with_maths
from derive.errors import InputError
from derive.expressions.names import LETTERS, default_label
from derive.lessons.examples import SIX_POINTS
from numeric.figures.catalogue import Illustration, illustration_of
from numeric.lessons import Report, with_counterexamples
from numeric.lessons.report import HEADER, cells


@dataclass(frozen=True)
class Picture:
    name: str
    number: int
    illustration: Illustration
    notation: Mapping[str, str]

    @property
    def caption(self) -> Prose:
        return with_maths(_renamed_maths(self.illustration.caption, self.notation))

    def draw(self) -> Drawing:
        """A new drawing each time, since a format may lay it out afresh."""
        drawing = self.illustration.draw()
        for label in drawing.findobj(Text) if self.notation else ():
            label.set_text(_renamed_maths(label.get_text(), self.notation))
        return drawing


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple[Prose, ...], ...]  # the header first


Piece: TypeAlias = Block | Picture | Table


@dataclass(frozen=True)
class Chapter:
    """Starts a new page. It has no title if the handout's is enough."""

    title: str
    pieces: tuple[Piece, ...]


class Front(NamedTuple):
    title: str
    author: str = ""
    date: str = ""


@dataclass(frozen=True)
class Handout:
    front: Front
    chapters: tuple[Chapter, ...]
    listed: bool = False  # whether its chapters are numbered, and listed in a table of contents


def lecture_notes(lessons: Sequence[Lesson], front: Front, reports: Sequence[Report | None] = ()) -> Handout:
    """Each lesson's derivations, pitfalls and figures, and then what its report found."""
    several, figures, chapters = len(lessons) > 1, count(1), []
    names: dict[str, Illustration] = {}

    def picture(block: Figure, lesson: Lesson) -> Picture:
        illustration, number = illustration_of(block), next(figures)
        name = re.sub(r"[^A-Za-z0-9]+", "-", block.name)  # it names a file
        name = name if names.setdefault(name.lower(), illustration) is illustration else f"{name}-{number}"
        return Picture(name, number, illustration, lesson.notation)

    for place, (lesson, report) in enumerate(zip_longest(lessons, reports), 1):
        _, *blocks = outline(with_counterexamples(lesson), exercises=False)
        numbered = _numbered(blocks, f"{place}." if several else "")
        pieces: list[Piece] = [picture(block, lesson) if isinstance(block, Figure) else block for block in numbered]
        pieces += _verification(report, lesson.notation) if report else []
        chapters.append(Chapter(lesson.title if several or lesson.title != front.title else "", tuple(pieces)))
    return Handout(front, tuple(chapters), several)


def problem_sheet(lessons: Sequence[Lesson], front: Front, solutions: bool = True, folded: bool = False) -> Handout:
    """The questions, numbered through. Each solution is `folded` under its question, or they start a new page."""
    questions: list[Piece] = []
    answers: list[Piece] = []
    numbers = count(1)
    for lesson in (lesson for lesson in lessons if lesson.exercises):
        for part in (questions, answers):
            part.append(Heading(with_maths(lesson.title)))
        for exercise in lesson.exercises:
            question, solution = exercise_outline(lesson, exercise, next(numbers), alone=True)
            questions += question
            (questions if folded and solutions else answers).append(solution)
    if not questions:
        raise InputError(f"there is no exercise in {', '.join(lesson.name for lesson in lessons)}")
    chapters = Chapter("", tuple(questions)), Chapter("Solutions", tuple(answers))
    return Handout(front, chapters if solutions and not folded else chapters[:1])


def _numbered(blocks: Iterable[Block], prefix: str) -> Iterator[Block]:
    """Each line that states something has a number; of a chain, the last."""
    numbers = count(1)
    for block in blocks:
        if isinstance(block, Display) and block.steps:
            ends = (
                step.kind is not Kind.ASSUMPTION and not (below and below.link is Link.CONTINUES)
                for step, below in zip_longest(block.steps, block.steps[1:])
            )
            block = replace(block, numbers=tuple(f"{prefix}{next(numbers)}" if end else "" for end in ends))
        yield block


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
    if any(check.data == "six points" for check in report.checks):
        pieces.append(Paragraph(with_maths(_renamed_maths(SIX_POINTS, notation))))
    return pieces


def _renamed_words(text: str, notation: Mapping[str, str]) -> Prose:
    """Plain words in which a letter that stands alone, other than the article, is a symbol."""
    letters = {LETTERS.get(old, old): Maths(default_label(new)) for old, new in notation.items()}
    if not letters:
        return Prose((text,))
    parts = re.split(r"([α-ω]|(?<![A-Za-z0-9'])(?!a [a-z])[A-Za-z](?![A-Za-z]))", text)
    return Prose(tuple(letters.get(part, part) if place % 2 else part for place, part in enumerate(parts)))


def _renamed_maths(text: str, notation: Mapping[str, str]) -> str:
    """Rename the letters in the $formulas$ of a caption or a label."""
    return DOLLARS.sub(lambda maths: in_notation(maths[0], notation), text)
