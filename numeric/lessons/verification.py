"""Verify one lesson."""

import importlib
import math
import os
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np

from derive.derivations import Kind, Lesson, Step
from derive.derivations.loading import authors_code, file_of
from derive.derivations.verbatim import Unread
from derive.errors import InputError, UnsupportedError
from derive.expressions import Expression, context_of
from derive.lessons import NAMES, Source
from derive.lessons import lesson as lesson_of
from derive.printing import latex
from numeric.checking import Result, Verdict, judge
from numeric.lessons.comparing import ITERATION, Check, Formulas, Tolerance, compare
from numeric.lessons.report import Judged, Report
from numeric.oracle import evaluate, sample

Checks: TypeAlias = Callable[[Formulas], Iterable[Check]]

_UNKNOWN_CONDITION = Tolerance(ITERATION.limit, "a random point: √ε, since its condition number is unknown")


def verify(lesson: Source, checks: Checks | None = None) -> Report:
    """Judge every step and pitfall, and compare the lambdified results with references.

    `checks` takes the lesson's `Formulas` and yields a `compare` for each. Without it, a lesson gets its own
    checks. If it has none, each result is compared with the oracle's value at a random point.
    """
    if not isinstance(lesson, Lesson | str | os.PathLike):
        raise InputError(f"verify takes a lesson or its name, not a {type(lesson).__name__}; for a claim, call check")
    taught = lesson_of(lesson)
    compared = tuple(comparisons(taught, checks))
    if not (taught.steps or taught.pitfalls or compared):
        raise InputError(f"the lesson {taught.name} has no step, pitfall or result to verify")
    return Report(taught.name, tuple(_steps(taught)), tuple(_pitfalls(taught)), compared)


def comparisons(lesson: Lesson, checks: Checks | None = None) -> Iterator[Check]:
    """The numeric layer of `verify` alone."""
    if checks is None and lesson.checks:
        with authors_code(file_of(lesson.checks)):
            found = list(lesson.checks(Formulas(lesson)))
            if not all(isinstance(check, Check) for check in found):
                raise InputError("the function given as checks must yield what numeric.lessons.compare returns")
        yield from found
        return
    if checks is None and lesson.name in NAMES and lesson.results.keys() == lesson_of(lesson.name).results.keys():
        checks = importlib.import_module(f"numeric.lessons.checks.{lesson.name.replace('-', '_')}").checks
    try:
        yield from checks(Formulas(lesson)) if checks else _against_the_oracle(lesson)
    except np.linalg.LinAlgError as error:  # a wrong formula can lead an iteration anywhere
        yield Check("the next result", f"stopped: {error}", "", math.inf, 0, "nothing: the result has no value")


def _steps(lesson: Lesson) -> Iterator[Judged]:
    first_solution = len(lesson.derivations) - len(lesson.exercises)
    for place, derivation in enumerate(lesson.derivations):
        name = repr(derivation.title) if derivation.title else f"derivation {place + 1}"
        name = name if place < first_solution else f"solution {place - first_solution + 1}"
        for number, step in enumerate(derivation.steps, 1):
            yield Judged(f"step {number} of {name}", latex(step.statement), str(step.reason), *_verdict(step))


def _verdict(step: Step) -> tuple[Verdict, bool, str]:
    if step.kind in (Kind.DEFINITION, Kind.ASSUMPTION):
        return Verdict(step.kind), True, ""
    if isinstance(step.statement, Unread):
        return Verdict.UNCHECKED, True, step.statement.cause
    result = judge(step.statement, step.hypotheses)
    if step.kind is Kind.ARGUED and result.ok:
        return Verdict.ARGUED, True, result.message
    return result.verdict, result.verdict is Verdict.PROVED, result.message


def _pitfalls(lesson: Lesson) -> Iterator[Judged]:
    for number, pitfall in enumerate(lesson.pitfalls, 1):
        if isinstance(pitfall.claim, Unread):  # LaTeX whose shapes clash
            result = Result(Verdict.REFUTED, pitfall.claim.cause)
        else:
            result = judge(pitfall.claim, lesson.hypotheses_of(pitfall), explain=False)
        refuted = result.verdict is Verdict.REFUTED
        message = result.message if refuted else f"a pitfall must be refuted. {result.message}"
        yield Judged(
            f"pitfall {number}", latex(pitfall.claim), str(pitfall.explanation), result.verdict, refuted, message
        )


def _against_the_oracle(lesson: Lesson) -> Iterator[Check]:
    from numeric.compiler import lambdify

    for name, result in lesson.results.items():
        if isinstance(result, Expression) and not result.free_indices:
            point = sample(result, *context_of(result).symbols)
            values = point.arrays() | point.lengths()
            try:
                derived = lambdify(list(values), result)(*values.values())
            except UnsupportedError:  # an expectation has no NumPy form; the steps that led to it are still judged
                continue
            yield compare(name, derived, "ball arithmetic", evaluate(result, point), "random", _UNKNOWN_CONDITION)
