"""What is printed for a lesson or a derivation, and in which order."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from derive.derivations.blocks import Block, Bullets, Display, Fold, Heading, Paragraph
from derive.derivations.derivation import Derivation
from derive.derivations.introductions import Introduced, key_of, mentioned
from derive.derivations.lesson import Exercise, Lesson, Pitfall
from derive.derivations.printable import blocks_of
from derive.derivations.steps import Kind
from derive.derivations.verbatim import Unread
from derive.derivations.wording import Declaration, Prose, joined, prose, with_maths
from derive.expressions import Named, Statement, Symbol


@blocks_of.register(Derivation)
@blocks_of.register(Lesson)
def outline(item: Any, exercises: bool = True, folded: bool = False) -> list[Block]:
    """The blocks of a lesson or of a derivation. Where a solution can be `folded`, it stands under its question."""
    if isinstance(item, Derivation):
        return _derivation(item.read(), ())
    blocks: list[Block] = [Heading(with_maths(item.title), 1), *_notation(item)]
    introduced = Introduced(item.symbols)
    for part in item.body:
        match part:
            case Prose():
                blocks.append(Paragraph(part))
            case Derivation():
                blocks += _derivation(part, item.assumptions, _new_in(part, introduced))
            case Pitfall():
                blocks += _pitfall(part, item.assumptions, introduced.new_in([part.claim, *part.given]))
            case _:
                blocks.append(part)
    if exercises and item.exercises:
        pairs = [exercise_outline(item, each, number) for number, each in enumerate(item.exercises, 1)]
        blocks.append(Heading("Exercises"))
        blocks += [block for question, solution in pairs for block in [*question, *[solution] * folded]]
        blocks += [] if folded else [Heading("Solutions"), *(solution for _, solution in pairs)]
    return blocks


def exercise_outline(lesson: Lesson, exercise: Exercise, number: int, alone: bool = False) -> tuple[list[Block], Fold]:
    """The question and its solution. One that stands `alone`, on a sheet, says what each of its symbols is."""
    question, hint = prose(exercise.question), prose(exercise.hint)
    meanings = {key_of(symbol): (symbol, prose(meaning)) for symbol, meaning in lesson.symbols.items()}
    used = mentioned([*question.formulas, *hint.formulas])
    # The lesson's own form of a definition may bring further symbols: the θ of E(θ), where the question has E(v).
    used = mentioned(meanings.get(key_of(item), (item,))[0] for item in used)
    letters = {item for item in used if isinstance(item, Symbol)}

    def bears_on_it(fact: Statement) -> bool:
        return fact.symbols <= letters or (fact in exercise.solution.given and bool(fact.symbols & letters))

    assumed = [fact for fact in lesson.assumptions if not alone or bears_on_it(fact)]
    introduced = Introduced(() if alone else lesson.symbols)

    def explained(item: Symbol | Named) -> Prose:
        _, meaning = meanings.get(key_of(item), (item, Prose()))
        return Prose((Declaration(item),)) + (Prose((" (",)) + meaning + ")" if meaning else "")

    blocks: list[Block] = [Paragraph(question, f"Exercise {number}.")]
    new = introduced.new_in([*used, *assumed])
    new = [item for item in new if key_of(item) in meanings or isinstance(item, Named) or item.shape]  # not x ∈ ℝ
    sentences = [joined(map(explained, new), "; ", "; ") + "."] if new else []
    sentences += [_supposing((), assumed, ())] if alone and assumed else []
    blocks += [Paragraph(joined(sentences, " "), "Notation:", aside=True)] if sentences else []
    blocks += [Fold("Hint:", (Paragraph(hint, aside=True),))] if hint else []
    solution = _derivation(exercise.solution, assumed, _new_in(exercise.solution, introduced), titled=False)
    solution += [Paragraph(prose(exercise.remark))] if exercise.remark else []
    return blocks, Fold(f"Solution {number}.", tuple(solution))


def _notation(lesson: Lesson) -> list[Block]:
    """The symbols with their shapes, and the assumptions."""
    items = tuple(Prose((Declaration(symbol), ", ")) + meaning for symbol, meaning in lesson.symbols.items())
    blocks: list[Block] = [Bullets(items)] if items else []
    if lesson.assumptions:
        blocks.append(Paragraph(Prose(("Throughout, assume that ",)) + joined(lesson.assumptions) + "."))
    return blocks


def _new_in(derivation: Derivation, introduced: Introduced) -> list[Symbol | Named]:
    defined: list[Any] = [step.statement for step in derivation.steps if step.kind is Kind.DEFINITION]
    introduced.add(line.left for line in defined)
    return introduced.new_in([*(step.statement for step in derivation.steps), *derivation.given])


def _declarations(items: Sequence[Symbol | Named]) -> Iterator[Prose]:
    """Symbols of one shape stand together: a, b ∈ ℝ."""
    groups: dict[Any, list[Symbol | Named]] = {}
    for item in items:
        groups.setdefault(item.axes if isinstance(item, Symbol) and not item.family else item, []).append(item)
    for *others, last in groups.values():
        yield joined([*others, Declaration(last)], ", ")


def _supposing(new: Sequence[Symbol | Named], facts: Iterable[Statement], known: Sequence[Statement]) -> Prose:
    """Let these be so. Assume that these hold."""
    unknown = [fact for fact in dict.fromkeys(facts) if fact not in known]
    sentences = [Prose(("Let ",)) + joined(_declarations(new)) + "."] if new else []
    sentences += [Prose(("Assume that ",)) + joined(unknown) + "."] if unknown else []
    return joined(sentences, " ")


def _derivation(
    derivation: Derivation, known: Sequence[Statement], new: Sequence[Symbol | Named] = (), titled: bool = True
) -> list[Block]:
    shown = [step.statement for step in derivation.steps]
    facts = (*derivation.given, *(fact for step in derivation.steps for fact in (*step.hypotheses, *step.conditions)))
    supposing = _supposing(new, facts, [*known, *shown])
    title = derivation.title if titled else ""
    lead = title and title + ("" if title[-1] in ".?!:" else ".")
    blocks: list[Block] = [Paragraph(supposing, lead)] if lead or supposing else []
    blocks += [Display(derivation.steps)] if derivation.steps else []
    remark = prose(derivation.remark).filled(shown)
    return [*blocks, Paragraph(remark)] if remark else blocks


def _pitfall(pitfall: Pitfall, known: Sequence[Statement], new: Sequence[Symbol | Named]) -> list[Block]:
    supposing = _supposing(new, pitfall.given, known)
    blocks: list[Block] = [
        Paragraph(supposing + (" " if supposing else "") + "It is tempting, but wrong, to write", "Pitfall."),
        Display(false=pitfall.claim),
    ]
    if isinstance(pitfall.claim, Unread):
        return [*blocks, Paragraph(prose(pitfall.explanation) + " The shapes of its parts do not even agree.")]
    if not pitfall.counterexample:
        return [*blocks, Paragraph(prose(pitfall.explanation))]
    explanation = prose(pitfall.explanation) + " Here is a counterexample:"
    return [*blocks, Paragraph(explanation), Display(values=pitfall.counterexample)]
