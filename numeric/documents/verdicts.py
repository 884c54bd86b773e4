"""The one rule that gives a step with a counterexample its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from derive import expressions as e
from derive.binding import customs
from derive.binding.references import letters_of, plain_reference, references_in
from derive.binding.usage import names_in
from derive.documents import forms, prose
from derive.documents.differences import dropped_part
from derive.documents.ledger import Fact, Sort
from derive.documents.prose import Cue
from derive.documents.roles import Role
from derive.expressions.forms import has
from derive.tex import syntax as s
from numeric.checking import Repair, Verdict
from numeric.documents.outcomes import Outcome, flagged, unchecked
from numeric.documents.slips import convention_of, occurrences, rescue_of, slip_in
from numeric.documents.steps import Step
from numeric.documents.trials import Trial, relevant
from numeric.documents.unknowns import (
    Unknown,
    could_cancel,
    has_open_means,
    has_same_letters,
    is_for_one_letter,
    misgivings,
    one_sided,
)


def _only_counts(unknowns: Sequence[Unknown]) -> bool:
    """Whether all that is unknown is one number of samples, which no definition would remove."""
    first, *others = [each for each in unknowns if each.code not in ("not-understood", "set-aside")] or [
        Unknown("", "")
    ]
    return first.code == "one-sided" and first.missing[0][0] in customs.COUNTS and not others


def _only_misplaced(found: Trial, unknowns: Sequence[Unknown]) -> bool:
    """Whether all that is unknown is a wᵢ whose index does not fit the w on the other side."""
    gone, come = one_sided(found)
    left = names_in(found.link.members[0])
    is_shared = all(isinstance(each, e.Symbol) and each.name.partition("_")[0] in left for each in come)
    return is_shared and bool(come) and all(each.code == "one-sided" for each in unknowns) and len(gone) <= len(come)


def _are_arbitrary(found: Trial, unknowns: Sequence[Unknown], repair: Repair) -> bool:
    """Whether the letters that one side lacks cancel once it is repaired, as B does in P(A) = P(A, B) + P(A, ¬B)."""
    lone = [letter for side in one_sided(found) for letter in side]
    counts = ([occurrences(letter, side) for side in repair.statement.args] for letter in lone)
    is_idle = all(max(count) > 1 and not min(count) for count in counts)
    return bool(lone) and is_idle and repair.kind != "term" and all(each.code == "one-sided" for each in unknowns)


def _is_copy(earlier: Fact, link: s.Chain) -> bool:
    """Whether a definition is written again with its letters in the same order, so that nothing was worked out."""
    old, new = (list(references_in(each.children[-1])) for each in (earlier.clause, link))
    return earlier.sort is Sort.DEFINITION and old == new


@dataclass(frozen=True)
class Failure:
    step: Step
    first: Trial  # the failure with the fewest facts
    found: Trial  # and that with the most

    @property
    def left(self) -> s.Syntax:
        return self.found.link.members[0]

    @property
    def is_equation(self) -> bool:
        return self.found.link.relations == ("=",)

    @property
    def ends_in_number(self) -> bool:
        return forms.is_constant(self.found.link.members[1])

    @property
    def has_number_as_side(self) -> bool:
        return any(map(forms.is_constant, self.found.link.members))

    @property
    def is_arithmetic(self) -> bool:
        return self.ends_in_number and forms.is_constant(self.left)

    @cached_property
    def functions(self) -> set[str]:
        return {fact.key[0] for fact in self.found.used if fact.is_function}

    @cached_property
    def works_out(self) -> bool:
        """Whether the right side carries out what the left side only writes down."""
        is_proportion = (
            self.step.ledger.varying and self.found.result and isinstance(self.found.result.statement, e.UpTo)
        )
        is_operation = forms.is_operation(self.left) and not self.step.plan.restates
        is_evaluation = forms.is_evaluation(self.left, self.functions)
        return self.is_arithmetic or (self.is_equation and bool(is_proportion or is_operation or is_evaluation))

    @property
    def is_clear(self) -> bool:
        """Whether it is surely a claim, and no condition or new definition."""
        is_worked_out = self.works_out and not self.ends_in_number and self.step.statement.cue is not Cue.SUPPOSES
        return self.step.plan.role is Role.DERIVES or self.is_arithmetic or is_worked_out or self._is_example

    @property
    def _is_example(self) -> bool:
        """Whether its own sentence has given a number to each of its letters."""
        own = {
            name
            for fact in self.found.used
            if fact.region.sentence == self.step.ledger.region.sentence
            for name in fact.subjects
        }
        return (
            self.is_equation and self.ends_in_number and names_in(self.left) <= own and not plain_reference(self.left)
        )

    @property
    def equates_formulas(self) -> bool:
        """With neither a name nor a number as a side, an equation is seldom anything but a claim."""
        return self.is_equation and not (self.step.plan.definition or plain_reference(self.left) or self.ends_in_number)

    def outcome(self, unknowns: list[Unknown]) -> Outcome:
        """It is refuted only if it is clearly claimed, and nothing unknown takes part."""
        found, is_clear = self.found, self.is_clear
        is_loose = found.link.relations[0] in ("!=", "approx") and not self.is_arithmetic
        if is_loose or not self.step.statement.is_claimed:
            return unchecked(
                unknowns[0] if unknowns else Unknown("unclear-role", "it is not claimed in general"), found
            )
        if self.is_arithmetic and any("." in getattr(side, "digits", "") for side in found.link.members):
            unknowns = [each for each in unknowns if each.code != "approximate"]  # its digits state its error
        uses_function = self.is_equation and self.functions and not self.ends_in_number
        if uses_function and _only_counts(unknowns) and slip_in(found, True, self.step):
            is_clear, unknowns = True, []
        is_formal = self.step.statement.display or not (
            any(one_sided(self.first)) or plain_reference(found.link.members[1])
        )
        if unknowns and not (is_clear or (is_formal and self.equates_formulas)):
            return unchecked(unknowns[0], found)
        if convention := convention_of(found):
            return unchecked(Unknown("convention", f"it holds if {convention}, which is not stated"), found)
        repair = slip_in(found, bool(unknowns), self.step)
        if unknown := self._left_open(unknowns, repair):
            return unchecked(unknown, found)
        if repair and repair.kind != "term":
            unknowns = [unknown for unknown in unknowns if not unknown.is_role]
        if repair and _are_arbitrary(found, unknowns, repair) and (is_clear or self.equates_formulas):
            is_clear, unknowns = True, []
        if is_clear and self._are_harmless(unknowns, repair):
            unknowns = []
        may_rescue = repair or all(unknown.code == "one-sided" for unknown in unknowns)
        if may_rescue and (rescue := rescue_of(found, self.step.ledger, bool(repair))):
            cause = f"{rescue.text}, which is not stated"
            is_open = unknowns and (not repair or repair.kind == "term" or forms.has_probability(found.link))
            if is_clear and not (is_open or self._goes_without_saying(rescue)):
                return flagged(Verdict.DOUBTFUL, "unstated-condition", cause, found, repair)
            return unchecked(Unknown("unstated-condition", cause), found)
        if self.step.plan.solves and self._is_a_solution():
            return unchecked(Unknown("one-solution", "it is a solution, but not the only one"), found)
        if repair and is_clear and (earlier := self.step.plan.restates) and _is_copy(earlier, found.link):
            cause = f"it differs from {earlier.span.seen_from(self.step.statement.span)}, and is not said to be new"
            return flagged(Verdict.DOUBTFUL, "changed-definition", cause, found, repair)
        return self._with_unknown(unknowns, repair) if unknowns else self._with_all_known(is_clear, repair)

    def _with_all_known(self, is_clear: bool, repair: Repair | None) -> Outcome:
        """An edit that mends it is strong evidence. Without one, the step may still rest on something said in words."""
        found, weak = self.found, ("term", "symbol", "index") if has_open_means(self.found) else ("term",)
        is_expansion = self.step.plan.restates and has_same_letters(found) and not has_open_means(found)
        is_edit = repair is not None and bool(repair.kind not in weak or is_expansion)
        is_self_contained = self.equates_formulas and not (self.step.plan.restates or any(one_sided(self.first)))
        if (is_edit and (is_clear or is_self_contained)) or (is_clear and self._needs_nothing_else()):
            return flagged(Verdict.REFUTED, "counterexample", "it does not hold", found, repair)
        if is_clear and (premise := self._line_before()):
            cause = f"it does not follow from {premise.span.seen_from(self.step.statement.span)} alone"
            return flagged(Verdict.DOUBTFUL, "does-not-follow", cause, found, repair)
        if not self.has_number_as_side and ((is_clear and self.works_out) or (repair and is_self_contained)):
            return flagged(Verdict.DOUBTFUL, "does-not-follow", "it does not follow from what is stated", found, repair)
        is_rule = forms.has_probability(self.left) and forms.probabilities_in(found.link.members[1])[1:]
        if is_rule and (rule := prose.NAMED_RULE.search(self.step.statement.words)):
            cause = f"it does not follow from {rule[0]} alone"
            return flagged(Verdict.DOUBTFUL, "does-not-follow", cause, found, repair)
        if is_clear:
            return unchecked(Unknown("no-reason", "it is no identity, and what else it rests on was not found"), found)
        cause = "it is no identity, and may be a condition or a new definition"
        return unchecked(Unknown("unclear-role", cause), found)

    def _needs_nothing_else(self) -> bool:
        """Whether it is arithmetic, plain algebra, a solution or the working out of an operation."""
        assert self.found.reading
        if has_open_means(self.found) or has(self.found.reading.links[-1], e.Probability | e.Information):
            return False
        if self.is_arithmetic or (self.step.plan.solves and self.step.statement.cue is Cue.CONCLUDES):
            return True
        is_algebra = self.equates_formulas and not self.has_number_as_side and has_same_letters(self.found)
        is_slope = forms.is_derivative(self.left) or forms.is_evaluation(self.left, self.functions)
        return is_algebra or (self.works_out and (is_slope or not self.has_number_as_side))

    def _line_before(self) -> Fact | None:
        """The equation that this one is solved from, or that an arrow leads from, if it has all the same letters."""
        equations = [fact for fact in self.found.used if fact.sort is Sort.EQUATION]
        before = (fact for fact in equations if fact.number == self.step.ledger.number - 1)
        is_drawn = self.step.statement.implied or self.step.plan.solves
        return next((fact for fact in before if is_drawn and names_in(self.found.link) <= fact.names), None)

    def _with_unknown(self, unknowns: Sequence[Unknown], repair: Repair | None) -> Outcome:
        unknown, is_plain = unknowns[0], all(each.code == "one-sided" or each.is_role for each in unknowns)
        gives_value = self.ends_in_number or (
            plain_reference(self.left) and not (self.step.plan.solves or self.step.plan.restates)
        )
        if (
            self.is_clear
            and is_plain
            and not (repair or self.step.plan.restates or plain_reference(self.found.link.members[1]))
            and (part := dropped_part(self.found.link))
        ):
            cause = f"it leaves out {' '.join(part.span.text.split())}, and nothing says why"
            return flagged(Verdict.DOUBTFUL, "left-out", cause, self.found, None)
        is_property = len(names_in(self.found.link)) == 1  # as in P² = P
        if (
            gives_value
            or is_property
            or not repair
            or (repair.kind == "direction" and unknown.code == "unusable-premise")
        ):
            return unchecked(unknown, self.found)
        cause = f"it does not hold as written, though {unknown.cause}"
        return flagged(Verdict.DOUBTFUL, "likely-slip", cause, self.found, repair)

    def _are_harmless(self, unknowns: Sequence[Unknown], repair: Repair | None) -> bool:
        """Whether the letters that stand on one side only are arbitrary ones, or come of a wrong index."""
        if repair and repair.kind == "index" and _only_misplaced(self.found, unknowns):
            return True
        if (
            repair
            and repair.kind == "symbol"
            and not self.step.plan.definition
            and self._only_mistyped(unknowns, repair)
        ):
            return True
        if repair and repair.kind == "term" and not self.works_out:
            return False  # such as a bias that is no longer written
        is_evident = repair or (self.works_out and not self.ends_in_number)
        return bool(is_evident) and could_cancel(
            self.found, unknowns, self.step.ledger, bool(repair and self.works_out)
        )

    def _only_mistyped(self, unknowns: Sequence[Unknown], repair: Repair) -> bool:
        """Whether the repair leaves no letter on one side only. One that goes may have been equal to another."""
        gone, come = one_sided(self.found)
        is_misspelt = come and any(map(self.step.ledger.habits.is_singular, self.found.link.walk()))
        is_mended = not set(come) & repair.statement.symbols and set(gone) <= repair.statement.args[-1].symbols
        return all(each.code == "one-sided" for each in unknowns) and bool(is_misspelt if gone and come else is_mended)

    def _left_open(self, unknowns: Sequence[Unknown], repair: Repair | None) -> Unknown | None:
        """Why the premises that were found may not be all that the step rests on."""
        (gone, come), is_solution = one_sided(self.first), self.step.plan.solves and self.step.statement.display
        decorated = {each.name for each in letters_of(self.found.link) if forms.is_decorated(each)}
        is_shaky = any(fact.claimed for fact in self.found.used) or any(
            getattr(each, "name", "") in decorated for each in come
        )
        if (
            (come or (gone and not self.works_out))
            and is_shaky
            and not (unknowns or is_solution or (repair and repair.kind != "term"))
        ):
            return Unknown("no-reason", f"it is not known what ties {(come or gone)[0]} to the other side")
        if has_open_means(self.found) and repair and repair.kind in ("symbol", "index") and self._has_unread_law():
            return unknowns[0] if unknowns else Unknown("not-understood", "it may rest on a law that was not read")
        is_unexplained = not unknowns and (not repair or repair.kind in ("term", "symbol", "derivative"))
        if is_unexplained and (doubt := next(misgivings(self.found, self.step.ledger), None)):
            return doubt
        is_special = self.has_number_as_side or not has_same_letters(self.found)
        if (
            repair
            and repair.kind == "direction"
            and is_special
            and (plain_reference(self.left) or not self.step.statement.display)
        ):
            return Unknown("unclear-role", "it does not always hold, and may be a condition")
        is_shown = is_solution or prose.SETS_TO_ZERO.search(self.step.statement.words)
        is_root = self._has_one_unknown and (repair or "." not in self.found.link.members[1].span.text.rstrip("."))
        if self.step.plan.solves and self.ends_in_number and not ((repair and is_shown) or is_root):
            return Unknown("no-reason", "it may be one of several cases")
        return None

    @property
    def _has_one_unknown(self) -> bool:
        assert self.found.reading
        equations = [fact for fact in relevant(self.found.reading) if getattr(fact, "operator", "") == "="]
        return bool(equations) and all(map(is_for_one_letter, equations))

    def _has_unread_law(self) -> bool:
        ledger, names = self.step.ledger, names_in(self.found.link)
        laws = (
            fact for fact in ledger.having(Sort.PROPERTY, Sort.REMARK) if "~" in getattr(fact.clause, "relations", ())
        )
        return any(fact.names & names and fact not in self.found.used for fact in laws)

    def _is_a_solution(self) -> bool:
        """Whether the last equation holds with this value put in."""
        equations = [fact for fact in self.found.used if fact.sort is Sort.EQUATION]
        if not (equations and self.step.plan.definition and isinstance(equation := equations[-1].clause, s.Chain)):
            return False
        variable = forms.undecorated(self.step.plan.definition.reference)
        value = replace(self.found.link, members=(variable.syntax, self.step.plan.definition.body))
        given = replace(equations[-1], sort=Sort.DEFINITION, clause=value, subjects=frozenset({variable.name}))
        others = [
            fact for fact in self.found.facts if fact.sort is not Sort.EQUATION and variable.name not in fact.names
        ]
        return self.step.retry(equation, [*others, given]).holds

    def _goes_without_saying(self, rescue: Repair) -> bool:
        """Whether nobody would state the condition, as that a deviation or a parameter of a law is positive."""
        laws = [
            fact
            for fact in self.step.ledger.having(Sort.PROPERTY, Sort.REMARK)
            if self.step.ledger.is_of_chance(fact.clause)
        ]
        parameters = set(customs.DEVIATIONS).union(*(fact.names - fact.subjects for fact in laws))
        return rescue.kind == "tacit" or all(
            getattr(fact, "operator", "") == ">"
            and all(each.name.partition("_")[0] in parameters for each in fact.symbols)
            for fact in rescue.assuming
        )
