import pytest

from derive.documents.malformations import malformation_in, sum_limits
from derive.tex.clauses import clauses


def slip_in(latex, elsewhere="0"):
    limits = {}
    for text in (latex, elsewhere):
        for letter, last in sum_limits(clauses(text)[0]):
            limits.setdefault(letter, set()).add(last)
    return malformation_in(clauses(latex)[0], limits)


@pytest.mark.parametrize(
    ("code", "formula", "right", "wrong", "place"),
    [
        ("idle-index", r"T = \sum_{#=1}^m r_j^2", "j", "k", r"\sum_{k=1}^m"),
        ("idle-index", r"q_j = \frac{s_j}{\sum_k s_#}", "k", "j", r"\sum_k"),
        ("miscounted-mean", r"R = \frac{1}{K} \sum_{k=1}^{#} r_k", "K", "m", r"\sum_{k=1}^{m}"),
        ("broken-pattern", r"s = c_1 u_1 + c_2 #_2 + c_3 u_3 + \dots + c_m u_m", "u", "v", "c_2 v_2"),
        ("idle-variable", r"b = \min_{#} \|y - Z \beta\|", r"\beta", r"\theta", r"\min_{\theta}"),
        ("idle-variable", r"g(u) = \int h(u, v) \, d#", "v", "u", "u"),
        ("idle-variable", r"p(u) = \mathcal{N}(# \mid m, S)", "u", "z", r"\mathcal{N}(z \mid m, S)"),
    ],
)
def test_a_slip_is_found_at_its_place_and_its_correction_passes(code, formula, right, wrong, place):
    slip = slip_in(formula.replace("#", wrong))
    assert (slip.code, slip.span.text) == (code, place)
    assert slip_in(formula.replace("#", right)) is None


def test_a_mean_is_miscounted_only_if_its_index_runs_to_the_divisor_elsewhere():
    mean = r"R = \frac{1}{m} \sum_{j=1}^{d} r_j"
    assert slip_in(mean) is None
    assert slip_in(mean, r"\sum_{j=1}^{m} r_j").code == "miscounted-mean"


@pytest.mark.parametrize("latex", [r"m c = \sum_{k=1}^m c", r"m r_j = \sum_{k=1}^m r_j", r"T = \sum_k r_j + \oops"])
def test_a_sum_of_a_constant_and_an_unread_formula_are_no_slips(latex):
    assert slip_in(latex) is None
