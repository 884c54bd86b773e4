"""Send each kind of syntax to its rule."""

from derive import expressions as e
from derive.binding.references import Reference
from derive.elaboration import (
    arithmetic,
    binders,
    brackets,
    constants,
    dependence,
    differentials,
    holding,
    holes,
    products,
    scripts,
    statements,
    variables,
)
from derive.elaboration.context import Elaborator
from derive.elaboration.probability import outcomes
from derive.errors import InputError, UnsupportedError
from derive.tex import syntax as s
from derive.tex.limits import MAX_DEFINITIONS, MAX_DEPTH, MAX_EFFORT, past

_DELIMITED = (s.Name, s.Sub, s.Sup, s.Group, s.Table, s.Integral, s.Evaluated)


class Rules(Elaborator):
    def read(self, item: s.Syntax) -> e.Expression:
        if next(self.effort) > MAX_EFFORT:
            raise past(item.span, "the number of steps to read this", MAX_EFFORT)
        if len(self.frame.defining) > MAX_DEFINITIONS:
            raise past(item.span, "the depth of definitions", MAX_DEFINITIONS)
        mark = len(self.trail)
        try:
            return self._read(item)
        except InputError as error:
            located = self.locate(error, item.span, mark)
            if isinstance(error, UnsupportedError) and isinstance(item, _DELIMITED) and not s.operator_of(item):
                return holes.hole(self, item, located)
            raise located from None
        except RecursionError:
            raise past(item.span, "the depth of operations", MAX_DEPTH) from None

    def _read(self, item: s.Syntax) -> e.Expression:
        match item:
            case s.Numeral():
                return constants.numeral(self, item)
            case s.Name() | s.Sub() | s.Sup() if not s.operator_of(item):
                return outcomes.indicator_of(self, item) or scripts.scripted(self, item)
            case s.Factors() | s.Operator() | s.Sub() | s.Sup():
                return products.product(self, s.factors_of(item))
            case s.Terms():
                return arithmetic.terms(self, item)
            case s.Fraction() if differentials.is_derivative(self, item):
                return products.product(self, (item,))
            case s.Fraction(top=top, bottom=bottom):
                differentials.doubt_quotient(self, item)
                return arithmetic.quotient(self, self.read(top), self.read(bottom))
            case s.Root():
                return scripts.root(self, item)
            case s.Group():
                return brackets.group(self, item)
            case s.Table():
                return brackets.table(self, item)
            case s.Run():
                return brackets.run(self, item)
            case s.Evaluated():
                return holding.evaluated(self, item)
            case s.Integral():
                return binders.integral(self, item)
            case dependence.Dependent():
                return dependence.dependent(self, item)
            case s.Unread(error=error):
                raise error.with_traceback(None)
            case s.Mark(sign="…"):
                hint = r"Write the first and the last item alike, as in x_1, \dots, x_N, or use \sum."
                raise item.span.error("the pattern of these dots is not clear", hint, UnsupportedError, code="dots")
            case s.Mark(sign="∞"):
                return e.Infinity()
            case s.Logic() | s.Mark(sign="∅") | s.Chain():
                raise item.span.error("a set or an event has no value here", "", UnsupportedError)
        raise item.span.error("a value was expected here")

    def factor(self, items: s.Items) -> tuple[e.Expression, s.Items]:
        return products.first_factor(self, items)

    def variable(self, reference: Reference) -> e.Expression:
        return variables.variable(self, reference)

    def statements(self, clause: s.Syntax) -> list[e.Statement]:
        return statements.statements_of(self, clause)
