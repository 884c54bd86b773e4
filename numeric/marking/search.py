"""Which line of a submission is its answer to a question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from derive.documents.prose import Cue
from derive.scanning.document import Gap
from numeric.marking.comparison import Answer, Comparison, Mark
from numeric.marking.keys import Key, Question
from numeric.marking.lines import DERIVATIVE, Line, gist, is_name, names, stems

Gist = frozenset[str]
_MOST_CANDIDATES = 20
_UNCLEAR = Answer(Mark.UNCHECKED, "it is not clear which line is meant for this answer")


@dataclass(frozen=True)
class Search:
    key: Key
    question: Question
    lines: Sequence[Line]
    bare: Sequence[Line]  # the values without a left side with which the submission ends
    gap: Gap | None

    @cached_property
    def asked(self) -> list[Gist]:
        return [gist(each.line.subject) for answer in self.key.answers for each in answer]

    @cached_property
    def foreign(self) -> set[str]:
        return stems(line.subject for line in self.lines) - stems(self.key.clauses)

    def compared(self, line: Line) -> Answer:
        return Comparison(self.key, self.question, self.lines).answer(line)

    def answer(self) -> Answer:
        wanted = self.question.line
        stated = [line for line in self.lines if line.statement and not line.statement.is_aside]
        if stated and not wanted.is_about_a_quantity and len(self.asked) == 1:
            return self.compared(
                self._final([line for line in stated if line.statement and line.statement.display] or stated)
            )
        fitting = [line for line in self.lines if line.relation == wanted.relation and not _is_unsolved(line)]
        turned = [line.turned for line in self.lines if line.turned.relation == wanted.relation]
        for is_about in (self._same, self._renamed, self._shorter):
            for lines in (fitting, [line for line in turned if not _is_unsolved(line)]):
                if about := [line for line in lines if is_about(gist(line.subject), gist(wanted.subject))]:
                    if is_about == self._same:
                        return self.compared(self._final(about))
                    return (
                        self.compared(self._final(_results(about) or about))
                        if len(self.asked) == 1
                        else self._one_of(about, is_about)
                    )
        return self._unnamed(fitting)

    def _same(self, own: Gist, wanted: Gist) -> bool:
        return bool(own) and own == wanted

    def _renamed(self, own: Gist, wanted: Gist) -> bool:
        extra = {each for each in own - wanted if not each.isdigit()}
        lacking = {each for each in wanted - own if not each.isdigit() or DERIVATIVE in own}
        is_other_letters = bool(extra) and extra <= self.foreign and len(lacking) in (0, len(extra))
        return is_other_letters and DERIVATIVE not in lacking and own not in self.asked

    def _shorter(self, own: Gist, wanted: Gist) -> bool:
        """∇J for ∇_w J, or the other way round."""
        is_same_order = DERIVATIVE in own & wanted and ("2" in own) == ("2" in wanted)
        return is_same_order and (own - self.foreign < wanted or wanted < own) and own not in self.asked

    def _final(self, lines: Sequence[Line]) -> Line:
        """The last line that is in a box; or else the last that is no special case, and no gradient set to zero."""
        statements = [line.statement for line in self.lines if line.statement]
        restricted = {each.region.sentence for each in statements if each.cue is Cue.RESTRICTS and not each.is_aside}

        def rank(line: Line) -> tuple[bool, ...]:
            is_zeroed = DERIVATIVE in gist(line.subject) and not names(line.value)
            is_special = line.statement is not None and line.statement.region.sentence in restricted
            return r"\boxed" in line.value.span.source.text, not is_zeroed, not is_special

        return max(reversed(lines), key=rank)

    def _one_of(self, about: Sequence[Line], is_about: Callable[[Gist, Gist], bool]) -> Answer:
        """In other letters, a line may be meant for any of several questions."""
        wanted = gist(self.question.line.subject)
        rivals = [each for each in self.asked if is_about(gist(about[-1].subject), each)]
        found = [
            self.compared(line) for line in list({each.subject: each for each in about}.values())[-_MOST_CANDIDATES:]
        ]
        if right := next((answer for answer in found if answer.mark is Mark.RIGHT), None):
            return right
        if len(found) == len(rivals) and all(answer.mark is Mark.WRONG for answer in found):
            return found[rivals.index(wanted) if wanted in rivals else -1]
        return _UNCLEAR

    def _unnamed(self, fitting: Sequence[Line]) -> Answer:
        """No line has the quantity on its left, but the submission may end with its value."""
        wanted, is_alone = self.question.line, len(self.asked) == 1
        unclaimed = [line for line in fitting if gist(line.subject) not in self.asked]
        for line in (*self.bare[::-1], *unclaimed[::-1][: len(self.asked)]):
            answer = self.compared(line)
            is_meant = is_alone and (wanted.subject is None or (line.subject is None and answer.result is not None))
            if answer.mark is Mark.RIGHT or is_meant:
                return answer
        if self.gap:
            place = self.gap.span.seen_from(self.gap.span)
            return Answer(Mark.UNCHECKED, f"no answer was found, and {place} was not read: {self.gap.cause}")
        known = self.foreign | (stems([wanted.subject]) if is_name(wanted.subject) else set())
        named = [line for line in unclaimed if is_name(line.subject) and stems([line.subject]) & known]
        if any(line in _results(self.lines) or _is_update(line) for line in named):
            return _UNCLEAR
        return Answer(Mark.MISSING, "no line gives it")


def _is_update(line: Line) -> bool:
    return line.statement is not None and "gets" in getattr(line.statement.clause, "relations", ())


def _is_unsolved(line: Line) -> bool:
    """An equation that is still to be solved says nothing of what the unknown comes to."""
    return is_name(line.subject) and not _is_update(line) and any(part == line.subject for part in line.value.walk())


def _results(lines: Sequence[Line]) -> list[Line]:
    """Without the abbreviations that the others use."""
    used = {part for line in lines for part in line.value.walk()}
    return [line for line in lines if line.subject not in used]
