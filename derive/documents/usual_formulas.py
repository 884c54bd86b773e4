"""The one table of the usual formulas of things that have names.

In these, x_i and y_i are data, and the other letters are whatever the author has in their place.
"""

from typing import NamedTuple


class Usual(NamedTuple):
    name: str
    words: str  # a pattern for its sentence, or for the name on its left side
    formulas: tuple[str, ...]
    is_density: bool = False
    any_scale: bool = False  # authors multiply it by what suits them


def _named(name: str, words: str, *formulas: str) -> Usual:
    return Usual(name, words, formulas)


def _loss(name: str, words: str, *formulas: str) -> Usual:
    return Usual(name, words, formulas, any_scale=True)


def _law(name: str, words: str, *formulas: str) -> Usual:
    is_law = r"\b(?=\W*[(∎]|.{0,60}\b(?:distribut|densit|pdf|pmf|mass|random|law|prior))"
    return Usual(name, rf"(?<!half.)(?<!log.)(?<!inverse.)(?<!negative.)\b(?:{words}){is_law}", formulas, True)


def _by_either_count(formula: str) -> list[str]:
    return [formula.replace("COUNT", count) for count in ("n - 1", "n")]


_SPREAD = r"\frac{1}{COUNT} \sum_{i=1}^n (x_i - a)^2"
_SQUARES = r"\sum_{i=1}^n (x_i - y_i)^2"
_BINARY = r"-\sum_{i=1}^n (x_i \log y_i + (1 - x_i) \log(1 - y_i))"

_STATISTICS = (
    _named("mean", r"(?:sample|empirical|arithmetic) mean", r"\frac{1}{n} \sum_{i=1}^n x_i"),
    _named("variance", r"(?:sample|empirical) variance", *_by_either_count(_SPREAD)),
    _named("standard deviation", r"standard deviation", *_by_either_count(rf"\sqrt{{{_SPREAD}}}")),
    _named(
        "covariance",
        r"(?:sample|empirical) covariance",
        *_by_either_count(r"\frac{1}{COUNT} \sum_{i=1}^n (x_i - a)(y_i - b)"),
        *_by_either_count(r"\frac{1}{COUNT} \sum_{i=1}^n (x_i - a)(x_i - a)^\top"),
    ),
    _named(
        "correlation",
        r"correlation",
        r"\frac{\sum_{i=1}^n (x_i - a)(y_i - b)}{\sqrt{\sum_{i=1}^n (x_i - a)^2} \sqrt{\sum_{i=1}^n (y_i - b)^2}}",
    ),
    _named("z-score", r"z.score|standard score", r"\frac{a - b}{c}", r"\frac{a - b}{\sqrt{c}}"),
    _named(
        "standard error",
        r"standard error",
        r"\frac{a}{\sqrt{b}}",
        r"\sqrt{\frac{a}{b}}",
        r"\sqrt{\frac{a (1 - a)}{b}}",
    ),
    _named("odds", r"(?<!log.)odds(?! ratio)", r"\frac{a}{1 - a}", r"\frac{a}{b}", r"\frac{1 - a}{a}"),
    _named("AIC", r"^aic$", r"2 a - 2 \log b", r"2 a - 2 b", r"\log b - a", r"b - a"),
    _named("BIC", r"^bic$", r"a \log c - 2 \log b", r"a \log c - 2 b", r"\log b - \frac{a}{2} \log c"),
)
_ESTIMATORS = (
    _named("hat matrix", r"hat matrix", r"A (A^\top A)^{-1} A^\top"),
    _named("least-squares solution", r"(?:least.squares?|\bols) (?:estimat|solution)", r"(A^\top A)^{-1} A^\top b"),
    _named(
        "ridge solution",
        r"ridge (?:regression )?(?:estimat|solution)",
        r"(A^\top A + c I)^{-1} A^\top b",
        r"(A^\top A + c^2 I)^{-1} A^\top b",
        r"(A^\top A + 2 c I)^{-1} A^\top b",
        r"(A^\top A + \frac{c}{2} I)^{-1} A^\top b",
    ),
)
_INFORMATION = (
    _named("entropy", r"(?<!cross.)(?<!relative )(?<!negative )entropy", r"-\sum_{i=1}^n x_i \log x_i"),
    _loss(
        "cross-entropy",
        r"cross.entropy|log.loss",
        r"-\sum_{i=1}^n x_i \log y_i",
        _BINARY,
        r"-a \log b - (1 - a) \log(1 - b)",
    ),
    _named("Kullback–Leibler divergence", r"kullback|kl.divergence", r"\sum_{i=1}^n x_i \log \frac{x_i}{y_i}"),
    _named("Gini impurity", r"gini", r"1 - \sum_{i=1}^n x_i^2", r"\sum_{i=1}^n x_i (1 - x_i)"),
)
_LOSSES = (
    _loss("mean squared error", r"\bmse\b|(?<!root.)mean.squared? error", rf"\frac{{1}}{{n}} {_SQUARES}"),
    _named("root mean squared error", r"\brmse\b|root.mean.square", rf"\sqrt{{\frac{{1}}{{n}} {_SQUARES}}}"),
    _loss("mean absolute error", r"\bmae\b|mean absolute error", r"\frac{1}{n} \sum_{i=1}^n |x_i - y_i|"),
    _loss("residual sum of squares", r"\b(?:rss|sse)\b", _SQUARES),
    _loss("hinge loss", r"hinge", r"\max(0, 1 - a b)", r"\max(0, 1 - a)"),
    _loss("logistic loss", r"logistic loss", r"\log(1 + \exp(-a b))", r"\log(1 + \exp(-a))"),
    _named("precision", r"^(?:precision|ppv)$", r"\frac{TP}{TP + FP}"),
    _named("recall", r"^(?:recall|sensitivity|tpr)$", r"\frac{TP}{TP + FN}"),
    _named("specificity", r"^(?:specificity|tnr)$", r"\frac{TN}{TN + FP}"),
    _named("false positive rate", r"^fpr$", r"\frac{FP}{FP + TN}"),
    _named("accuracy", r"^acc(?:uracy)?$", r"\frac{TP + TN}{TP + TN + FP + FN}"),
    _named("F1 score", r"\bf\W?1.(?:score|measure)|harmonic mean", r"\frac{2 a b}{a + b}"),
)
_FUNCTIONS = (
    _named("logistic function", r"sigmoid|logistic function", r"\frac{1}{1 + \exp(-a)}"),
    _named("softplus", r"softplus", r"\log(1 + \exp(a))"),
    _named("leaky ReLU", r"\b(?:prelu|leaky.?relu)\b", r"\max(0, a) + b \min(0, a)", r"\max(a, b a)"),
    _named("Euclidean distance", r"(?<!squared )euclidean distance", rf"\sqrt{{{_SQUARES}}}", r"\|a - b\|"),
    _named(
        "Mahalanobis distance",
        r"(?<!squared )mahalanobis",
        r"\sqrt{(a - b)^\top C^{-1} (a - b)}",
        r"(a - b)^\top C^{-1} (a - b)",
    ),
    _named("cosine similarity", r"cosine similarity", r"\frac{a^\top b}{\|a\| \|b\|}"),
    _named(
        "Gaussian kernel",
        r"(?:gaussian|rbf|squared.exponential|radial basis(?: function)?) kernel",
        r"\exp(-\|a - b\|^2)",
        r"\exp(-\frac{1}{2} \|a - b\|^2)",
        *(rf"\exp(-{scale} \|a - b\|^2)" for scale in ("c", r"\frac{c}{2}", r"\frac{1}{c}", r"\frac{1}{2 c}")),
        *(rf"\exp(-\frac{{\|a - b\|^2}}{{{scale}}})" for scale in ("c^2", "2 c^2")),
    ),
)
_LAWS = (
    _law(
        "normal density",
        r"normal|gaussian",
        r"\frac{1}{\sqrt{2 \pi}} \exp(-\frac{a^2}{2})",
        r"\frac{1}{\sqrt{2 \pi c^2}} \exp(-\frac{(a - b)^2}{2 c^2})",
        r"\frac{1}{\sqrt{2 \pi} c} \exp(-\frac{(a - b)^2}{2 c^2})",
        r"\frac{1}{\sqrt{2 \pi c}} \exp(-\frac{(a - b)^2}{2 c})",
        r"\sqrt{\frac{c}{2 \pi}} \exp(-\frac{c (a - b)^2}{2})",
        r"\frac{1}{(2 \pi)^{d/2} |C|^{1/2}} \exp(-\frac{1}{2} (a - b)^\top C^{-1} (a - b))",
        r"\frac{|C|^{1/2}}{(2 \pi)^{d/2}} \exp(-\frac{1}{2} (a - b)^\top C (a - b))",
    ),
    _law("exponential density", r"exponential(?! famil)", r"b \exp(-b a)", r"\frac{1}{b} \exp(-\frac{a}{b})"),
    _law(
        "Laplace density",
        r"laplace",
        r"\frac{1}{2 c} \exp(-\frac{|a - b|}{c})",
        r"\frac{c}{2} \exp(-c |a - b|)",
    ),
    _law("Poisson law", r"poisson", r"\frac{b^a \exp(-b)}{a!}"),
    _law("geometric law", r"geometric", r"b (1 - b)^{a - 1}", r"b (1 - b)^a", r"b^a (1 - b)", r"b^{a - 1} (1 - b)"),
    _law("Cauchy density", r"cauchy", r"\frac{1}{\pi (1 + a^2)}", r"\frac{c}{\pi (c^2 + (a - b)^2)}"),
    _law(
        "t density",
        r"student\W?s?|t(?=.distribution)",
        r"\frac{\Gamma(\frac{b + 1}{2})}{\sqrt{b \pi} \Gamma(\frac{b}{2})} (1 + \frac{a^2}{b})^{-\frac{b + 1}{2}}",
    ),
    _law("chi-squared density", r"chi.squared?", r"\frac{a^{b/2 - 1} \exp(-a/2)}{2^{b/2} \Gamma(b/2)}"),
    _law("Bernoulli law", r"bernoulli", r"b^a (1 - b)^{1 - a}"),
    _law("binomial law", r"binomial", r"\binom{c}{a} b^a (1 - b)^{c - a}"),
    _law(
        "gamma density",
        r"gamma",
        r"\frac{c^b}{\Gamma(b)} a^{b - 1} \exp(-c a)",
        r"\frac{1}{c^b \Gamma(b)} a^{b - 1} \exp(-\frac{a}{c})",
    ),
    _law("beta density", r"beta", r"\frac{\Gamma(b + c)}{\Gamma(b) \Gamma(c)} a^{b - 1} (1 - a)^{c - 1}"),
)
USUAL = (*_STATISTICS, *_ESTIMATORS, *_INFORMATION, *_LOSSES, *_FUNCTIONS, *_LAWS)
