"""The elementwise functions, one row each."""

from dataclasses import dataclass
from typing import Final, Literal

import sympy
from sympy import Abs, Expr, cos, erf, exp, log, pi, sign, sin, sqrt

t = sympy.Symbol("t", real=True)


@dataclass(frozen=True)
class Function:
    name: str
    latex: str  # #1 stands for the argument; without it, the argument follows in brackets
    text: str
    formula: Expr  # its meaning, in t and SymPy's own functions
    derivative: Expr | None  # in t and `call`s of this table, as a textbook writes it
    numpy: str  # the path of a NumPy or SciPy function, or code with {} for the argument
    domain: tuple[tuple[Literal[">", ">=", "<"], int], ...] = ()  # comparisons that the argument must meet
    smooth_at_zero: bool = True
    aliases: tuple[str, ...] = ()

    @property
    def spellings(self) -> tuple[str, ...]:
        """The words that call it, as in \\word(…) or \\operatorname{word}(…)."""
        return self.name, *self.aliases


def call(name: str, argument: Expr = t) -> Expr:
    """A function of the table as an opaque SymPy function, which SymPy leaves as it is written."""
    return sympy.Function(name, real=True)(argument)


_sigma = call("sigmoid")
_POSITIVE: Final = ((">", 0),)

# fmt: off
FUNCTIONS = {row.name: row for row in (
    Function("exp", r"\exp", "exp", exp(t), call("exp"), "numpy.exp"),
    Function("log", r"\log", "log", log(t), 1 / t, "numpy.log", _POSITIVE, aliases=("ln",)),
    Function("sqrt", r"\sqrt{#1}", "√", sqrt(t), 1 / (2 * call("sqrt")), "numpy.sqrt", ((">=", 0),), False),
    Function("abs", r"\left|#1\right|", "|#1|", Abs(t), call("sign"), "numpy.abs", (), False),
    Function("sign", r"\operatorname{sign}", "sign", sign(t), sympy.S.Zero, "numpy.sign", (), False, ("sgn",)),
    Function("relu", r"\operatorname{ReLU}", "ReLU", (t + Abs(t)) / 2, (1 + call("sign")) / 2,
             "numpy.maximum({}, 0.0)", (), False, ("ReLU",)),
    Function("sigmoid", r"\sigma", "σ", 1 / (1 + exp(-t)), _sigma * (1 - _sigma), "scipy.special.expit",
             aliases=("sigm", "logistic", "expit")),
    Function("softplus", r"\operatorname{softplus}", "softplus", log(1 + exp(t)), _sigma, "numpy.logaddexp(0.0, {})"),
    Function("logit", r"\operatorname{logit}", "logit", log(t / (1 - t)), 1 / (t * (1 - t)), "scipy.special.logit",
             ((">", 0), ("<", 1))),
    Function("tanh", r"\tanh", "tanh", (exp(2 * t) - 1) / (exp(2 * t) + 1), 1 - call("tanh") ** 2, "numpy.tanh"),
    Function("sinh", r"\sinh", "sinh", (exp(t) - exp(-t)) / 2, call("cosh"), "numpy.sinh"),
    Function("cosh", r"\cosh", "cosh", (exp(t) + exp(-t)) / 2, call("sinh"), "numpy.cosh"),
    Function("sin", r"\sin", "sin", sin(t), call("cos"), "numpy.sin"),
    Function("cos", r"\cos", "cos", cos(t), -call("sin"), "numpy.cos"),
    Function("tan", r"\tan", "tan", sin(t) / cos(t), 1 + call("tan") ** 2, "numpy.tan"),
    Function("arctan", r"\arctan", "arctan", sympy.atan(t), 1 / (1 + t**2), "numpy.arctan",
             aliases=("atan",)),
    Function("erf", r"\operatorname{erf}", "erf", erf(t), 2 * call("exp", -(t**2)) / sqrt(pi), "scipy.special.erf"),
    Function("loggamma", r"\operatorname{lgamma}", "lgamma", sympy.loggamma(t), None, "scipy.special.gammaln",
             _POSITIVE, aliases=("lgamma", "gammaln")),
)}
# fmt: on
