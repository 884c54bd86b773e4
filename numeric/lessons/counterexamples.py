"""Show the checker's counterexample under each pitfall."""

import dataclasses
import re
from typing import Any

import sympy

from derive.derivations import Lesson, Pitfall
from derive.derivations.verbatim import Unread
from derive.expressions import Block, Expression, Number, Relation, Symbol
from numeric.checking import judge
from numeric.oracle.search.counterexamples import numeral


def with_counterexamples(lesson: Lesson) -> Lesson:
    """A copy of the lesson whose pitfalls print their counterexamples. Rename its symbols first."""
    body = [_refuted(part, lesson) if isinstance(part, Pitfall) else part for part in lesson.body]
    return dataclasses.replace(lesson, body=body)


def _refuted(pitfall: Pitfall, lesson: Lesson) -> Pitfall:
    if isinstance(pitfall.claim, Unread):
        return pitfall
    found = judge(pitfall.claim, lesson.hypotheses_of(pitfall)).counterexample
    if found is None:
        return pitfall  # verify reports it
    point = tuple(_equation(label, value) for label, value in found.settings())
    sides = tuple(_equation(rf"\text{{{words}}}", value) for words, value in found.sides())
    return dataclasses.replace(pitfall, counterexample=tuple(row for row in (point, sides) if row))


def _number(entry: Any) -> Number:
    written = numeral(entry)
    # As written, so that the fractions in a matrix stay on one line.
    return Number(sympy.Rational(written), "" if "e" in written else written)


def _equation(label: str, values: Any) -> Relation:
    label = re.sub(r"^(Var|Cov)\(", r"\\operatorname{\1}(", re.sub(r"^E\[", r"\\mathbb{E}[", label))
    rows = tuple(tuple(map(_number, row)) for row in values)
    value: Expression = rows[0][0] if values.size == 1 else Block(rows)
    return Relation(Symbol("value", *value.axes, label=label), "=", value)
