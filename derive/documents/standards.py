"""The usual formulas of things that have names, for comparing a definition with the one that its words promise."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import permutations
from typing import NamedTuple

from derive.binding import customs
from derive.binding.references import index_name, plain_reference, reference_of, references_in
from derive.binding.scope import Scope
from derive.binding.usage import bound_letters, limits_of
from derive.documents import forms
from derive.tex import syntax as s
from derive.tex.clauses import clauses

_DENSITY = r"\b(?! (?:process|kernel|function|regression|mixture|approximation))"
_SPREAD = r"\frac{1}{COUNT} \sum_{i=1}^n (x_i - a)^2"
_MOST_PERMUTED = 3  # letters; more are taken in the order in which they are written
_SQUARES = r"\sum_{i=1}^n (x_i - y_i)^2"


def _by_either_count(formula: str) -> list[str]:
    return [formula.replace("COUNT", count) for count in ("n - 1", "n")]


# The name, the words that call for it, and its forms. In these, x_i and y_i are data, and a, b and c are numbers.
_STANDARDS = (
    ("variance", r"(?:sample|empirical) variance", _by_either_count(_SPREAD)),
    ("standard deviation", r"standard deviation", _by_either_count(rf"\sqrt{{{_SPREAD}}}")),
    (
        "covariance",
        r"(?:sample|empirical) covariance",
        _by_either_count(r"\frac{1}{COUNT} \sum_{i=1}^n (x_i - a)(y_i - b)"),
    ),
    (
        "correlation",
        r"correlation",
        [r"\frac{\sum_{i=1}^n (x_i - a)(y_i - b)}{\sqrt{\sum_{i=1}^n (x_i - a)^2} \sqrt{\sum_{i=1}^n (y_i - b)^2}}"],
    ),
    ("entropy", r"(?<!cross.)(?<!relative )(?<!negative )entropy", [r"-\sum_{i=1}^n x_i \log x_i"]),
    ("cross-entropy", r"cross.entropy", [r"-\sum_{i=1}^n x_i \log y_i", r"-\frac{1}{n} \sum_{i=1}^n x_i \log y_i"]),
    ("Kullback–Leibler divergence", r"kullback|kl.divergence", [r"\sum_{i=1}^n x_i \log \frac{x_i}{y_i}"]),
    (
        "mean squared error",
        r"\bmse\b|(?<!root.)mean.squared? error",
        [rf"\frac{{1}}{{{n}}} {_SQUARES}" for n in ("n", "2n")],
    ),
    ("root mean squared error", r"\brmse\b|root.mean.square", [rf"\sqrt{{\frac{{1}}{{n}} {_SQUARES}}}"]),
    ("mean absolute error", r"\bmae\b|mean absolute error", [r"\frac{1}{n} \sum_{i=1}^n |x_i - y_i|"]),
    ("residual sum of squares", r"\b(?:rss|sse)\b", [_SQUARES, rf"\frac{{1}}{{2}} {_SQUARES}"]),
    ("precision", r"^(?:precision|ppv)$", [r"\frac{TP}{TP + FP}"]),
    ("recall", r"^(?:recall|sensitivity|tpr)$", [r"\frac{TP}{TP + FN}"]),
    ("specificity", r"^(?:specificity|tnr)$", [r"\frac{TN}{TN + FP}"]),
    ("false positive rate", r"^fpr$", [r"\frac{FP}{FP + TN}"]),
    ("accuracy", r"^acc(?:uracy)?$", [r"\frac{TP + TN}{TP + TN + FP + FN}"]),
    ("ReLU", r"^relu$", [r"\max(0, a)"]),
    ("logistic function", r"sigmoid|logistic function", [r"\frac{1}{1 + \exp(-a)}"]),
    ("softplus", r"softplus", [r"\log(1 + \exp(a))"]),
    ("leaky ReLU", r"\b(?:prelu|leaky.?relu)\b", [r"\max(0, a) + b \min(0, a)", r"\max(a, b a)"]),
    (
        "normal density",
        rf"(?:normal|gaussian){_DENSITY}",
        [
            r"\frac{1}{\sqrt{2 \pi}} \exp(-\frac{a^2}{2})",
            r"\frac{1}{\sqrt{2 \pi c^2}} \exp(-\frac{(a - b)^2}{2 c^2})",
            r"\frac{1}{\sqrt{2 \pi} c} \exp(-\frac{(a - b)^2}{2 c^2})",
            r"\frac{1}{\sqrt{2 \pi c}} \exp(-\frac{(a - b)^2}{2 c})",
            r"\sqrt{\frac{c}{2 \pi}} \exp(-\frac{c (a - b)^2}{2})",
            r"\frac{1}{(2 \pi)^{d/2} |C|^{1/2}} \exp(-\frac{1}{2} (a - b)^T C^{-1} (a - b))",
        ],
    ),
    ("exponential density", rf"exponential{_DENSITY}", [r"b \exp(-b a)", r"\frac{1}{b} \exp(-\frac{a}{b})"]),
    ("Laplace density", rf"laplace{_DENSITY}", [r"\frac{1}{2 c} \exp(-\frac{|a - b|}{c})"]),
    ("Poisson law", rf"poisson{_DENSITY}", [r"\frac{b^a \exp(-b)}{a!}"]),
    ("geometric law", rf"(?<!hyper)geometric{_DENSITY}", [r"b (1 - b)^{a - 1}", r"b (1 - b)^a", r"b^a (1 - b)"]),
    ("Cauchy density", rf"cauchy{_DENSITY}", [r"\frac{1}{\pi (1 + a^2)}", r"\frac{c}{\pi (c^2 + (a - b)^2)}"]),
    (
        "t density",
        rf"(?:student\W?s?|\bt.distribution){_DENSITY}",
        [r"\frac{\Gamma(\frac{b + 1}{2})}{\sqrt{b \pi} \Gamma(\frac{b}{2})} (1 + \frac{a^2}{b})^{-\frac{b + 1}{2}}"],
    ),
    ("Bernoulli law", rf"bernoulli{_DENSITY}", [r"b^a (1 - b)^{1 - a}"]),
    ("binomial law", rf"(?<!negative )binomial{_DENSITY}", [r"\binom{c}{a} b^a (1 - b)^{c - a}"]),
    (
        "gamma density",
        rf"(?<!inverse.)gamma{_DENSITY}",
        [
            r"\frac{c^b}{\Gamma(b)} a^{b - 1} \exp(-c a)",
            r"\frac{1}{c^b \Gamma(b)} a^{b - 1} \exp(-\frac{a}{c})",
        ],
    ),
    (
        "beta density",
        rf"beta{_DENSITY}",
        [r"\frac{\Gamma(b + c)}{\Gamma(b) \Gamma(c)} a^{b - 1} (1 - a)^{c - 1}"],
    ),
)


class Standard(NamedTuple):
    name: str
    formula: s.Syntax  # in the author's letters
    is_certain: bool  # the function itself bears the name


class _Letters(NamedTuple):
    data: list[s.Syntax]  # without their subscripts
    numbers: list[s.Syntax]
    last: s.Syntax | None  # the upper limit of its sums


def _letters_of(formula: s.Syntax) -> _Letters:
    sums = [part for part in formula.walk() if s.operator_of(part) == "sum" and isinstance(part, s.Sub | s.Sup)]
    indices, count = {letter for head in sums for letter in bound_letters(head)}, sums and limits_of(sums[0])[1]
    data, numbers = dict[s.Syntax, None](), dict[s.Syntax, None]()
    exponents = [part.script for part in formula.walk() if isinstance(part, s.Sup) and not s.operator_of(part)]
    exponents = [each for each in exponents if not s.is_transpose(each)]
    for item in (each for part in (formula, *exponents) for each in references_in(part)):
        found = reference_of(item)
        if found and any(index_name(slot.item) in indices for slot in found[0].slots):
            data[found[0].letter] = None
        elif found and found[0].letter != count and found[0].name not in (customs.EULER, customs.PI, "Gamma"):
            numbers[found[0].syntax] = None
    return _Letters(list(data), list(numbers), count or None)


@cache
def _parsed(latex: str) -> s.Syntax:
    return Scope().spelt_out(clauses(latex)[0].children[0])


def _in_letters(formula: s.Syntax, own: _Letters) -> Iterator[s.Syntax]:
    """The formula with the author's letters, in each order. Acronyms such as TP stand for themselves."""
    usual = _letters_of(formula)
    if all(s.stem_of(each) in customs.ACRONYMS for each in usual.numbers) and not usual.data:
        spelt = {s.stem_of(each): each for each in own.numbers}
        if spelt and spelt.keys() <= customs.ACRONYMS:
            yield _renamed(formula, {each: spelt.get(s.stem_of(each), each) for each in usual.numbers})
        return
    if (len(own.data), len(own.numbers)) != (len(usual.data), len(usual.numbers)):
        return
    for data in permutations(own.data):
        for numbers in permutations(own.numbers) if len(own.numbers) <= _MOST_PERMUTED else [own.numbers]:
            names = dict(zip((*usual.data, *usual.numbers), (*data, *numbers), strict=True))
            yield _renamed(formula, names | ({usual.last: own.last} if usual.last and own.last else {}))


def _renamed(item: s.Syntax, names: dict[s.Syntax, s.Syntax]) -> s.Syntax:
    if isinstance(item, s.Name):
        return names.get(item, item)
    return item.map_children(lambda child: _renamed(child, names))


def standards_for(link: s.Chain, words: str, earlier: str) -> list[Standard]:
    """What a definition would be, if it is of something that its name or its sentence calls for."""
    left, right = link.members
    head, own = s.factors_of(left)[0], _letters_of(Scope().spelt_out(right))
    is_changed = isinstance(left, s.Sup | s.Terms) or s.operator_of(head)  # s² = …, or log p(x) = …
    is_density = head is not left and s.stem_of(head) in (*customs.MODELS, *customs.NORMAL)
    if is_density:  # it may stand by itself, after a sentence about its law
        words = "normal" if s.stem_of(head) in customs.NORMAL else words if words.strip() else earlier
    if s.unread_in(right) or forms.is_of_chance(right):
        return []
    return [
        Standard(name, formula, is_named and not (is_density or own.data))
        for name, pattern, formulas in _STANDARDS
        if (is_named := bool(re.search(pattern, s.stem_of(head), re.I))) or re.search(pattern, words[-200:], re.I)
        if (is_density if _DENSITY in pattern else not is_changed or name == "variance")
        for latex in formulas
        for formula in _in_letters(_parsed(latex), own)
    ]


def has_usual_meaning(member: s.Syntax, meaning: s.Syntax) -> bool:
    """Whether it may be a known function of plain letters, such as tanh x, Var(X), H(X | Y) or ‖x‖₂."""
    row = s.factors_of(s.unbracketed(member))
    head = s.core_of(row[0])
    if isinstance(head, s.Group):
        return len(row) == 1 and head.opening == "‖" and bool(plain_reference(head.items[0]))
    stems = (*customs.ENTROPIES, customs.INFORMATION, customs.SIGMOID, *customs.SPECIAL_FUNCTIONS, *customs.NORMAL)
    bracket = s.bracket_of(row[1]) if len(row) == 2 else None
    if forms.is_probability(member):  # only a conditional one is defined by others
        return s.stem_of(head) in customs.MODELS and bool(bracket and bracket.given) and forms.has_probability(meaning)
    return bool(bracket) and (isinstance(head, s.Operator) or s.stem_of(head) in stems or forms.is_of_chance(member))
