"""The elementwise functions, one row each."""

from dataclasses import dataclass
from typing import Final, Literal

import sympy
from sympy import Abs, Expr, cos, erf, erfc, exp, log, pi, sign, sin, sqrt

t = sympy.Symbol("t", real=True)


@dataclass(frozen=True)
class Function:
    name: str
    latex: str  # #1 stands for the argument; without it, the argument follows in brackets
    text: str
    formula: Expr  # its meaning, in t and SymPy's own functions
    derivative: Expr | None  # in t and `call`s of this table, as a textbook writes it
    numpy: str  # the path of a NumPy or SciPy function, or code with {} for the argument
    domain: tuple[tuple[Literal[">", ">=", "<", "<="], int], ...] = ()  # comparisons that the argument must meet
    smooth_at_zero: bool = True
    aliases: tuple[str, ...] = ()
    divisor: str = ""  # the function at whose zeros it has poles

    @property
    def spellings(self) -> tuple[str, ...]:
        """The words that call it, as in \\word(…) or \\operatorname{word}(…)."""
        return self.name, *self.aliases


def call(name: str, argument: Expr = t) -> Expr:
    """A function of the table as an opaque SymPy function, which SymPy leaves as it is written."""
    return sympy.Function(name, real=True)(argument)


_sigma = call("sigmoid")
_POSITIVE: Final = ((">", 0),)
_PROBABILITY: Final = ((">", 0), ("<", 1))
_SINE: Final = ((">=", -1), ("<=", 1))
_NORMAL_CDF = erfc(-t / sqrt(2), evaluate=False) / 2  # 2 − erfc would cancel in the lower tail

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
             _PROBABILITY),
    Function("tanh", r"\tanh", "tanh", (exp(2 * t) - 1) / (exp(2 * t) + 1), 1 - call("tanh") ** 2, "numpy.tanh"),
    Function("sinh", r"\sinh", "sinh", (exp(t) - exp(-t)) / 2, call("cosh"), "numpy.sinh"),
    Function("cosh", r"\cosh", "cosh", (exp(t) + exp(-t)) / 2, call("sinh"), "numpy.cosh"),
    Function("sin", r"\sin", "sin", sin(t), call("cos"), "numpy.sin"),
    Function("cos", r"\cos", "cos", cos(t), -call("sin"), "numpy.cos"),
    Function("tan", r"\tan", "tan", sin(t) / cos(t), 1 + call("tan") ** 2, "numpy.tan", divisor="cos"),
    Function("arctan", r"\arctan", "arctan", sympy.atan(t), 1 / (1 + t**2), "numpy.arctan",
             aliases=("atan",)),
    Function("erf", r"\operatorname{erf}", "erf", erf(t), 2 * call("exp", -(t**2)) / sqrt(pi), "scipy.special.erf"),
    Function("erfc", r"\operatorname{erfc}", "erfc", erfc(t), -2 * call("exp", -(t**2)) / sqrt(pi),
             "scipy.special.erfc"),
    Function("normal_cdf", r"\Phi", "Φ", _NORMAL_CDF, call("normal_pdf"), "scipy.special.ndtr", aliases=("ndtr",)),
    Function("normal_pdf", r"\varphi", "φ", exp(-(t**2) / 2) / sqrt(2 * pi), -t * call("normal_pdf"),
             "(numpy.exp(-numpy.square({}) / 2) / numpy.sqrt(2 * numpy.pi))"),
    Function("probit", r"\operatorname{probit}", "probit", sqrt(2) * sympy.erfinv(2 * t - 1),
             1 / call("normal_pdf", call("probit")), "scipy.special.ndtri", _PROBABILITY),
    Function("gelu", r"\operatorname{GELU}", "GELU", t * _NORMAL_CDF, call("normal_cdf") + t * call("normal_pdf"),
             "numpy.multiply({}, scipy.special.ndtr({}))", aliases=("GELU", "GeLU")),
    Function("silu", r"\operatorname{SiLU}", "SiLU", t / (1 + exp(-t)), _sigma + t * _sigma * (1 - _sigma),
             "numpy.multiply({}, scipy.special.expit({}))", aliases=("SiLU", "swish")),
    Function("sec", r"\sec", "sec", 1 / cos(t), call("sec") * call("tan"), "(1 / numpy.cos({}))", divisor="cos"),
    Function("csc", r"\csc", "csc", 1 / sin(t), -call("csc") * call("cot"), "(1 / numpy.sin({}))", aliases=("cosec",),
             divisor="sin"),
    Function("cot", r"\cot", "cot", cos(t) / sin(t), -call("csc") ** 2, "(1 / numpy.tan({}))", divisor="sin"),
    Function("sech", r"\operatorname{sech}", "sech", 2 / (exp(t) + exp(-t)), -call("sech") * call("tanh"),
             "(1 / numpy.cosh({}))"),
    Function("coth", r"\coth", "coth", (exp(2 * t) + 1) / (exp(2 * t) - 1), 1 - call("coth") ** 2,
             "(1 / numpy.tanh({}))", divisor="sinh"),
    Function("arcsin", r"\arcsin", "arcsin", sympy.asin(t), 1 / sqrt(1 - t**2), "numpy.arcsin", _SINE,
             aliases=("asin",)),
    Function("arccos", r"\arccos", "arccos", sympy.acos(t), -1 / sqrt(1 - t**2), "numpy.arccos", _SINE,
             aliases=("acos",)),
    Function("arsinh", r"\operatorname{arsinh}", "arsinh", log(t + sqrt(t**2 + 1)), 1 / sqrt(t**2 + 1),
             "numpy.arcsinh", aliases=("arcsinh", "asinh")),
    Function("arcosh", r"\operatorname{arcosh}", "arcosh", log(t + sqrt(t**2 - 1)), 1 / sqrt(t**2 - 1),
             "numpy.arccosh", ((">=", 1),), aliases=("arccosh", "acosh")),
    Function("artanh", r"\operatorname{artanh}", "artanh", log((1 + t) / (1 - t)) / 2, 1 / (1 - t**2),
             "numpy.arctanh", ((">", -1), ("<", 1)), aliases=("arctanh", "atanh")),
    # The gamma function and its relatives are taken to the right of their poles only.
    Function("gamma", r"\Gamma", "Γ", sympy.gamma(t), call("gamma") * call("digamma"), "scipy.special.gamma",
             _POSITIVE),
    Function("factorial", r"\operatorname{factorial}", "factorial", sympy.gamma(t + 1),
             call("factorial") * call("digamma", t + 1), "scipy.special.gamma(1 + ({}))", ((">", -1),)),
    Function("loggamma", r"\operatorname{lgamma}", "lgamma", sympy.loggamma(t), call("digamma"),
             "scipy.special.gammaln", _POSITIVE, aliases=("lgamma", "gammaln")),
    Function("digamma", r"\psi", "ψ", sympy.polygamma(0, t), call("trigamma"), "scipy.special.digamma", _POSITIVE),
    Function("trigamma", r"\operatorname{trigamma}", "trigamma", sympy.polygamma(1, t), call("tetragamma"),
             "scipy.special.polygamma(1, {})", _POSITIVE),
    Function("tetragamma", r"\operatorname{tetragamma}", "tetragamma", sympy.polygamma(2, t), None,
             "scipy.special.polygamma(2, {})", _POSITIVE),
    Function("floor", r"\left\lfloor #1 \right\rfloor", "⌊#1⌋", sympy.floor(t), None, "numpy.floor"),
    Function("ceil", r"\left\lceil #1 \right\rceil", "⌈#1⌉", -sympy.floor(-t), None, "numpy.ceil"),
)}
# fmt: on
