import pytest

from derive.documents.habits import Habits
from derive.documents.malformations import malformation_in
from derive.documents.statements import Region, Statement
from derive.tex.clauses import clauses


def slip_in(latex, *elsewhere):
    statement, *others = (Statement(clauses(text)[0], Region()) for text in (latex, *elsewhere))
    return malformation_in(statement.clause, statement, others[0] if others else None, Habits.of([statement, *others]))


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
        ("miscounted-mean", r"R = \frac{1}{n} \sum_{i=1}^{#} r_i", "n", "3", r"\sum_{i=1}^{3}"),
        ("unmatched-index", r"g_j = 2 / r_#^2", "j", "i", "2 / r_i^2"),
        ("indexed-limit", r"T = \sum_{j=1}^m \log #_j", "r", "m", "m_j"),
        ("vanishing-sum", r"b = \frac{c}{\sum_i (u_i - \bar{u})#}", "^2", "", r"\sum_i (u_i - \bar{u})"),
        ("bound-twice", r"T = \sum_{u_1} \sum_{u_#} g(u_1, u_2)", "2", "1", r"\sum_{u_1}"),
        ("stray-differential", r"T = \sum_u u g(u) #", "", "du", "u"),
        ("self-difference", r"T = (u_{1j} - u_{#j})^2", "2", "1", "u_{1j} - u_{1j}"),
        ("idle-variable", r"V = r + \max_{a'} Q(s, #)", "a'", "a", r"\max_{a'}"),
        ("idle-variable", r"g(x) = 1 + e^{-#}", "x", "t", "1 + e^{-t}"),
        ("repeated-term", r"T = p_0 \log(p_0 / q_0 r) + p_# \log(p_# / q_# r)", "1", "0", r"p_0 \log(p_0 / q_0 r)"),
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


def test_a_product_that_lacks_a_mark_which_it_has_twice_nearby_stands_out():
    elsewhere = [r"C = Z S^{-1} Z^T + I", r"D = 2 Z S^{-1} Z^T"]
    assert slip_in(r"F = I - Z S Z^T", *elsewhere).code == "unusual-product"
    assert slip_in(r"F = I - Z S Z^T", elsewhere[0]) is None
    assert slip_in(r"F = I - Z S^{-1} Z^T", *elsewhere) is None


def test_one_name_for_two_results_stands_out():
    assert slip_in(r"r_1 = c + m u", r"r_1 = c + m v").code == "two-values"
    assert slip_in(r"r_2 = c + m u", r"r_1 = c + m v") is None
