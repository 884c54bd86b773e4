"""What is printed for a lesson or a derivation, and in which order."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

from derive.derivations.blocks import Block, Bullets, Display, Heading, Paragraph
from derive.derivations.derivation import Derivation
from derive.derivations.lesson import Lesson, Pitfall
from derive.derivations.wording import Declaration, Prose, joined, prose
from derive.expressions import Node, Statement, Symbol, context_of


def outline(item: Any, exercises: bool = True) -> list[Block]:
    """The blocks of a lesson or of a derivation."""
    if isinstance(item, Derivation):
        return _derivation(item, ())
    blocks: list[Block] = [Heading(Prose((item.title,)), 1), *notation_outline(item)]
    introduced = set(item.symbols)
    for part in item.body:
        match part:
            case Prose():
                blocks.append(Paragraph(part))
            case Derivation():
                blocks += _derivation(part, item.assumptions, new=_new_symbols(part, introduced))
                introduced.update(_new_symbols(part, introduced))
            case Pitfall():
                blocks += _pitfall(part, item.assumptions)
            case _:
                blocks.append(part)
    if exercises and item.exercises:
        blocks += [Heading("Exercises"), *exercise_outline(item), Heading("Solutions"), *solution_outline(item)]
    return blocks


def notation_outline(lesson: Lesson) -> list[Block]:
    """The symbols with their shapes, and the assumptions."""
    items = tuple(Prose((Declaration(symbol), ", ")) + meaning for symbol, meaning in lesson.symbols.items())
    blocks: list[Block] = [Bullets(items)] if items else []
    if lesson.assumptions:
        blocks.append(Paragraph(Prose(("Throughout, assume that ",)) + joined(lesson.assumptions) + "."))
    return blocks


def exercise_outline(lesson: Lesson) -> list[Block]:
    numbered = enumerate(lesson.exercises, 1)
    return [Paragraph(prose(exercise.question), f"Exercise {number}.") for number, exercise in numbered]


def solution_outline(lesson: Lesson) -> list[Block]:
    blocks: list[Block] = []
    for number, exercise in enumerate(lesson.exercises, 1):
        new = _new_symbols(exercise.solution, lesson.symbols)
        blocks += _derivation(exercise.solution, lesson.assumptions, f"Solution {number}.", new)
        blocks += [Paragraph(prose(exercise.remark))] if exercise.remark else []
    return blocks


def _new_symbols(derivation: Derivation, introduced: Container[Node]) -> list[Symbol]:
    used = context_of(*(step.statement for step in derivation.steps)).symbols
    return [symbol for symbol in used if symbol not in introduced]


def _supposing(facts: Iterable[Statement], known: Sequence[Statement]) -> Prose:
    new = [fact for fact in dict.fromkeys(facts) if fact not in known]
    return Prose(("Assume that ",)) + joined(new) + "." if new else Prose()


def _derivation(
    derivation: Derivation, known: Sequence[Statement], lead: str = "", new: Sequence[Symbol] = ()
) -> list[Block]:
    shown = [step.statement for step in derivation.steps]
    facts = (*derivation.given, *(fact for step in derivation.steps for fact in (*step.hypotheses, *step.conditions)))
    supposing = _supposing(facts, [*known, *shown])
    if new:
        supposing = Prose(("Let ",)) + joined(map(Declaration, new)) + (". " if supposing else ".") + supposing
    title = derivation.title and derivation.title + ("" if derivation.title[-1] in ".?!:" else ".")
    lead = lead or title
    blocks: list[Block] = [Paragraph(supposing, lead)] if lead or supposing else []
    blocks += [Display(derivation.steps)] if derivation.steps else []
    remark = prose(derivation.remark).filled(shown)
    return [*blocks, Paragraph(remark)] if remark else blocks


def _pitfall(pitfall: Pitfall, known: Sequence[Statement]) -> list[Block]:
    supposing = _supposing(pitfall.given, known)
    blocks: list[Block] = [
        Paragraph(supposing + (" " if supposing else "") + "It is tempting, but wrong, to write", "Pitfall."),
        Display(false=pitfall.claim),
    ]
    if not pitfall.counterexample:
        return [*blocks, Paragraph(prose(pitfall.explanation))]
    explanation = prose(pitfall.explanation) + " The checker finds a counterexample:"
    return [*blocks, Paragraph(explanation), Display(values=pitfall.counterexample)]
