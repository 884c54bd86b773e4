"""Whether a submission's value is the key's. Only the key's hypotheses count."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from derive import expressions as e
from derive.binding import customs
from derive.binding.usage import names_in
from derive.documents import forms
from derive.documents.ledger import Fact, Sort, definition_in
from derive.elaboration.readings import Manner, readings_of
from derive.errors import InputError, LimitError, ShapeError
from derive.tex import syntax as s
from derive.tex.source import Span
from numeric.checking import Result, rounding
from numeric.checking.judging import judge
from numeric.documents.trials import Trial, relevant, trial
from numeric.documents.unknowns import of_error
from numeric.marking.keys import Key, Question
from numeric.marking.lines import DERIVATIVE, Line, gist, is_name, names, rewritten, stems

_MOST_RENAMINGS, _LARGEST = 120, 5000
_THOROUGH = Manner(whole_scope=False)
_CONSTANTS = {"I", "T", "e", "d", "pi", "E"}
_PLAIN_FONTS = ("", "bold", "vec")
# An answer that still holds one of these, where the key's does not, restates the question.
_TASKS = (e.Derivative, e.Optimum, e.Integral, e.Limit, e.Series, e.Expectation, e.Covariance, e.Information)


class Mark(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    MISSING = "missing"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Answer:
    mark: Mark
    reason: str  # which gives nothing of the key away
    span: Span | None = None
    latex: str = ""
    result: Result | None = None  # with the key's value on the left, and the submission's on the right


@dataclass(frozen=True)
class Comparison:
    key: Key
    question: Question
    lines: Sequence[Line]  # all of the submission's

    def answer(self, line: Line) -> Answer:
        try:
            found = self._answer(line)
        except LimitError as error:
            found = Answer(Mark.UNCHECKED, str(error))
        return replace(found, span=line.span, latex=line.latex)

    def _answer(self, line: Line) -> Answer:
        given = line.value if self.question.line.is_about_a_quantity else line.whole
        if unread := s.unread_in(given):
            return Answer(Mark.UNCHECKED, of_error(unread.error).cause)
        value, definitions = self._closed(line, given)
        found: list[tuple[dict[str, str], Answer]] = []
        for letters, is_likely in self._renamings(value, definitions):
            own = [self._renamed(each, letters) for each in definitions]
            answer = self._compared(self._renamed(value, letters), own)
            if is_likely or answer.mark is Mark.RIGHT:
                found.append((letters, answer))
        # Letters that do not fit the key's shapes were not meant so.
        fitting = [each for each in found if each[1].mark is Mark.RIGHT or each[1].result] or found
        if len({answer.mark for _, answer in fitting}) > 1:
            fitting = [each for each in fitting if self._is_same_problem(each[0])] or fitting
        if len({answer.mark for _, answer in fitting}) != 1:
            return Answer(Mark.UNCHECKED, "it is not clear which of its letters stand for which of the problem's")
        answer = fitting[0][1]
        if answer.result and answer.result.statement and answer.mark is Mark.WRONG:
            return replace(answer, result=judge(answer.result.statement, answer.result.conditions))
        return answer

    def _closed(self, line: Line, value: s.Syntax) -> tuple[s.Syntax, list[s.Syntax]]:
        """The value with the submission's own abbreviations written out, and its own functions under new names."""
        ledger = self.question.ledger
        defined = {name for fact in ledger.having(Sort.DEFINITION) for name in fact.subjects}
        given = ledger.reach([self.question.wanted]) - defined
        place = self.lines.index(line) if line in self.lines else len(self.lines)
        unused = (stem for stem in "QZUVWFGHKLMCBRS" if stem not in self._own_stems() | stems(self.key.clauses))
        parts = [value]
        # The latest earlier line about a name gives its meaning; failing that, a later one.
        for other in (*self.lines[:place][::-1], *self.lines[place + 1 :]):
            head = other.subject
            if head is None or other.relation != "=" or s.unread_in(other.value) or head == line.subject:
                continue
            found = definition_in(s.equation(head, other.value))
            if (
                found is None
                or found.reference.name in given
                or (core := s.core_of(s.factors_of(head)[0])) not in names(*parts)
            ):
                continue
            if is_name(head) and not any(name.stem in customs.INDICES for name in names(head) - {core}):
                body = s.Group(other.value.span, "(", (other.value,), closing=")")
                parts = [rewritten(part, {head: body}.get) for part in parts]
            elif stem := next(unused, ""):
                fresh: dict[s.Syntax, s.Syntax] = {core: s.Name(core.span, stem)}
                parts = [rewritten(part, fresh.get) for part in (*parts, s.equation(head, other.value))]
            if sum(1 for part in parts for _ in itertools.islice(part.walk(), _LARGEST + 1)) > _LARGEST:
                raise LimitError("with its definitions written out, it is too long")
        return parts[0], parts[1:]

    def _own_stems(self) -> set[str]:
        return stems(part for line in self.lines for part in (line.subject, line.value))

    def _renamings(self, value: s.Syntax, definitions: Sequence[s.Syntax]) -> Iterator[tuple[dict[str, str], bool]]:
        """Each way to take the letters that the key lacks for those that the submission lacks, and if it is likely."""
        ledger, wanted = self.question.ledger, self.question.wanted
        foreign = _free(value, definitions) - stems(self.key.clauses)
        reached, own = ledger.reach([wanted]), self._own_stems()
        needed = _free(wanted, [fact.clause for fact in ledger.about(reached, Sort.DEFINITION)]) - own
        sizes = stems(fact.clause.children[-1] for fact in ledger.about(reached, Sort.DECLARATION)) - own - {"R"}
        sure = {stem: stem.swapcase() for stem in foreign if stem.swapcase() in needed | sizes}
        foreign, needed, sizes = foreign - set(sure), needed - set(sure.values()), sizes - set(sure.values())
        spare = needed if len(foreign) <= len(needed) else needed | sizes
        orders = itertools.permutations(sorted(spare), len(foreign)) if len(foreign) <= len(spare) else [()]
        for order in itertools.islice(orders, _MOST_RENAMINGS):
            letters = dict(zip(sorted(foreign), order, strict=False))
            yield sure | letters, all(new in needed and old.islower() == new.islower() for old, new in letters.items())

    def _renamed(self, item: s.Syntax, letters: dict[str, str]) -> s.Syntax:
        """In the key's letters and fonts."""
        fonts: dict[str, set[str]] = {}
        for name in names(*self.key.clauses):
            fonts.setdefault(name.stem, set()).update({name.font} & {*_PLAIN_FONTS})

        def change(part: s.Syntax) -> s.Syntax | None:
            if not isinstance(part, s.Name) or part.font not in _PLAIN_FONTS:
                return None
            stem = letters.get(part.stem, part.stem)
            return replace(part, stem=stem, font=min(fonts[stem]) if len(fonts.get(stem, ())) == 1 else part.font)

        return rewritten(item, change)

    def _is_same_problem(self, letters: dict[str, str]) -> bool:
        """Whether, in these letters, a function of the submission's is one of the key's, such as its loss."""
        for fact, line in itertools.product(self.question.ledger.having(Sort.DEFINITION), self.lines):
            head, body = fact.clause.children[0], fact.clause.children[1]
            theirs, ours = (s.factors_of(each)[1:] if each else () for each in (line.subject, head))
            if len(theirs) == len(ours) == 1 and not forms.is_derivative(line.subject):  # type: ignore[arg-type]
                parameters = dict(
                    zip(*([s.stem_of(each) for each in part[0].children] for part in (theirs, ours)), strict=False)
                )
                if self._trial(body, self._renamed(line.value, letters | parameters), []).holds:
                    return True
        return False

    def _trial(self, wanted: s.Syntax, value: s.Syntax, definitions: Sequence[s.Syntax]) -> Trial:
        return self._trial_of(s.Chain(value.span, (wanted, value), ("=",)), definitions)

    def _trial_of(self, link: s.Chain, definitions: Sequence[s.Syntax], premise: s.Chain | None = None) -> Trial:
        ledger, subject = self.question.ledger, self.question.line.subject
        ledger = replace(ledger, facts=list(ledger.facts), kinds=dict(ledger.kinds))
        for clause in definitions:
            ledger.add(Sort.DEFINITION, clause, stems([s.core_of(s.factors_of(clause.children[0])[0])]))
        # The equations that were solved on the way to the answer are no hypotheses.
        solved = stems([subject]) - stems([self.question.wanted]) if is_name(subject) else set()
        equations = [
            fact
            for fact in ledger.about(ledger.reach([link]), Sort.EQUATION)
            if not stems([fact.clause]) & solved and not _is_stationary(fact, subject)
        ]
        if not self.question.line.is_about_a_quantity:
            equations = [*equations, ledger.add(Sort.EQUATION, premise, ())] if premise else []
        reached = ledger.reach([link, *(fact.clause for fact in equations)])
        return trial(link, [*ledger.about(reached, Sort.DEFINITION, Sort.PROPERTY), *equations], ledger)

    def _compared(self, value: s.Syntax, definitions: Sequence[s.Syntax]) -> Answer:
        wanted, pairs = self.question.wanted, [(self.question.wanted, value)]
        if isinstance(wanted, s.Chain) and isinstance(value, s.Chain):
            return self._compared_whole(wanted, value, definitions)
        if self.question.line.relation == "~":  # a law's parameters are compared one by one
            laws = [s.factors_of(each) for each in (wanted, value)]
            ours, theirs = (law[-1].children for law in laws)
            if len(ours) != len(theirs) or {s.stem_of(law[0])[:1] for law in laws} != {s.stem_of(laws[0][0])[:1]}:
                return Answer(Mark.UNCHECKED, "it names another law")
            pairs = list(zip(ours, theirs, strict=True))
        answer = worst([self._judged(self._trial(*pair, definitions), definitions) for pair in pairs])
        if answer.mark is Mark.WRONG and answer.result is None and DERIVATIVE in gist(self.question.line.subject):
            row = s.Sup(value.span, s.Group(value.span, "(", (value,), closing=")"), s.Mark(value.span, "⊤"))
            found = self._trial(wanted, row, definitions)
            if found.reading and len(found.reading.members[0].shape) == 1:  # a derivative by a vector may be a row
                return self._judged(found, definitions)
        return answer

    def _compared_whole(self, wanted: s.Chain, given: s.Chain, definitions: Sequence[s.Syntax]) -> Answer:
        """An equation or an inequality is the key's if its sides are, or if it is a rearrangement or a multiple."""
        if wanted.relations == given.relations:
            sides = [self._trial(*pair, definitions) for pair in zip(wanted.members, given.members, strict=True)]
            if all(side.holds for side in sides):
                return self._judged(sides[1], definitions)
            is_identity = self._trial(wanted.members[0], wanted.members[1], []).holds
            for sign, factors in itertools.product("+-" if given.relations == ("=",) else "+", ("11", "12", "21")):
                gaps = _gap(wanted, "+", factors[0]), _gap(given, sign, factors[1])
                if not is_identity and self._trial(*gaps, definitions).holds:
                    return Answer(Mark.RIGHT, "it agrees with the key")
        is_condition = not self._trial_of(wanted, []).holds
        found = self._trial_of(given, definitions, wanted if is_condition else None)
        return (
            Answer(Mark.UNCHECKED, "it is true, but may not be what was asked")
            if found.holds
            else self._judged(found, definitions)
        )

    def _is_misshapen(self, found: Trial, definitions: Sequence[s.Syntax]) -> bool:
        """Whether it has no value under any reading. A vector divided by a matrix has none."""
        for part in found.link.members[1].walk():
            if isinstance(part, s.Fraction):
                top, bottom = (self._trial(each, each, definitions).reading for each in (part.top, part.bottom))
                if top and bottom and (len(top.members[0].shape), len(bottom.members[0].shape)) == (1, 2):
                    return True
        try:
            next(readings_of((found.link,), self.question.ledger.scope([found.link], found.facts), _THOROUGH))
        except InputError as error:
            return isinstance(error, ShapeError)
        return False

    def _judged(self, found: Trial, definitions: Sequence[s.Syntax]) -> Answer:
        known = frozenset[str]().union(*map(names_in, self.key.clauses))
        if found.error:
            strangers = stems([found.link]) - stems([*self.key.clauses, *(each.children[0] for each in definitions)])
            if not strangers - _CONSTANTS - _indices([found.link]) and self._is_misshapen(found, definitions):
                return Answer(Mark.WRONG, "its shapes do not fit")
            return Answer(Mark.UNCHECKED, "it cannot be read in the problem's terms")
        assert found.reading and found.result
        claim = found.reading.links[-1]
        wanted, given = ({type(part) for part in side.walk() if isinstance(part, _TASKS)} for side in claim.args[:2])
        gaps = rounding.excess(claim, False) if found.fails else None
        if found.holds or (gaps and gaps[0] <= 1 + 1e-9):
            if given - wanted:
                return Answer(Mark.UNCHECKED, "it is true, but not worked out")
            return Answer(Mark.RIGHT, "it agrees with the key")
        letters = {each.name for each in (*claim.args[1].symbols, *e.function_symbols(claim.args[1]))}
        own = {each.name for each in claim.args[0].symbols}
        letters = letters - own if self.question.line.is_about_a_quantity else letters | own
        if unknown := sorted(letters - known):
            return Answer(Mark.UNCHECKED, f"it is not known what {unknown[0]} stands for")
        if not found.fails or found.reading.doubts or self.question.ledger.about(letters, Sort.REMARK):
            return Answer(Mark.UNCHECKED, "it could not be compared with the key")
        return Answer(
            Mark.WRONG, "it differs from the key", result=replace(found.result, conditions=relevant(found.reading))
        )


def _gap(chain: s.Chain, sign: str, factor: str) -> s.Syntax:
    """A multiple of the difference between the sides."""
    span = chain.span
    signs = zip(chain.members, "+-" if sign == "+" else "-+", strict=True)
    sides, kept = zip(
        *(
            (s.Group(span, "(", (side,), closing=")"), each)
            for side, each in signs
            if not forms.is_zero(side) or each == sign
        ),
        strict=True,
    )
    return s.Factors(span, (s.Numeral(span, factor), s.Group(span, "(", (s.Terms(span, sides, kept),), closing=")")))


def worst(answers: Sequence[Answer]) -> Answer:
    order = (Mark.WRONG, Mark.MISSING, Mark.UNCHECKED, Mark.RIGHT)
    return min(answers, key=lambda answer: order.index(answer.mark))


def _is_stationary(fact: Fact, subject: s.Syntax | None) -> bool:
    """Whether an equation sets a derivative to zero, or is about the variable of the derivative that is asked for."""
    if any(map(forms.is_derivative, fact.clause.children)):
        return True
    return subject is not None and forms.is_derivative(subject) and bool(stems([fact.clause]) & stems([subject]))


def _indices(items: Sequence[s.Syntax]) -> set[str]:
    below = (each for item in items for part in item.walk() if isinstance(part, s.Sub) for each in part.items)
    return stems(below) & set(customs.INDICES)


def _free(value: s.Syntax, definitions: Sequence[s.Syntax]) -> set[str]:
    """The letters that a value depends on, through definitions too."""
    sides = [(s.factors_of(each.children[0]), each.children[1]) for each in definitions]
    found = stems([value]).union(*(stems([body]) - stems(head[1:]) for head, body in sides))
    heads = {name.stem for head, _ in sides if isinstance(name := s.core_of(head[0]), s.Name) and not name.accents}
    return found - heads - _CONSTANTS - _indices([value, *definitions])
