import pytest

from derive import expressions as e
from derive.algebra import vectorise
from tests.derive_tests.algebra.notation import CLASSES, FAMILY, ROWS, SQUARE, SUM, assert_equal, compact, read


@pytest.mark.parametrize(
    ("latex", "given", "expected"),
    [
        (SUM + r"(x_i^\top w - y_i)^2", ROWS, "‖Xw−y‖²"),
        (SUM + r"(y_i - \sum_{j=1}^p X_{ij} w_j)^2", ROWS, "‖y−Xw‖²"),
        (SUM + r"y_i x_i", ROWS, "Xᵀy"),
        (SUM + r"y_i x_i x_i^\top", ROWS, "Xᵀdiag(y)X"),
        (SUM + r"|y_i|", ROWS, "‖y‖₁"),
        (SUM + r"\sum_{j=1}^N y_i y_j x_i^\top x_j", ROWS, "yᵀXXᵀy"),
        (SUM + r"\sum_{k=1}^K (Y_{ik} - (W x_i)_k)^2", CLASSES, "‖Y−XWᵀ‖_F²"),
        (
            SUM + r"\sum_{k=1}^K Y_{ik} \log\frac{e^{(Wx_i)_k}}{\sum_{j=1}^K e^{(Wx_i)_j}}",
            CLASSES,
            "tr(Yᵀlog(softmax(XWᵀ)))",
        ),
    ],
)
def test_a_sum_over_rows_becomes_its_matrix_form(latex, given, expected):
    total = read(latex, given)
    assert compact(vectorise(total)) == expected
    assert_equal(total, vectorise(total))


@pytest.mark.parametrize(
    ("latex", "given"),
    [
        (SUM + r"(x_i^\top w)^2", FAMILY),
        (r"\sum_{i=1}^n i x_i", SQUARE),
        (r"\sum_{i=1}^n \sum_{j<i} x_i x_j", SQUARE),
        (r"\sum_{i=1}^n \sum_{j \neq i} \frac{1}{(x_i - x_j)^2}", SQUARE),
    ],
)
def test_a_sum_without_a_matrix_form_stays_a_sum(latex, given):
    total = read(latex, given)
    assert any(isinstance(part, e.Sum) for part in vectorise(total).walk())
    assert_equal(total, vectorise(total))


def test_the_diagonal_is_left_out_of_a_polynomial_sum():
    total = read(r"\sum_{i=1}^n \sum_{j \neq i} A_{ij} x_i x_j", SQUARE)
    assert not any(isinstance(part, e.Sum) for part in vectorise(total).walk())
    assert_equal(total, vectorise(total))
