import pytest
import sympy

import derive

X, y, theta = derive.matrix("X", "N", "p"), derive.vector("y", "N"), derive.vector("theta", "p")
a, b, c = map(derive.scalar, "abc")
i = derive.index("i", "N")


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (y - X @ theta, "y − Xθ"),
        (a - (b - c), "a − (b − c)"),
        (a * (-b), "a(−b)"),
        (-a * b, "−ab"),
        ((-a) ** 2, "(−a)²"),
        (a / (b * c), "a/(bc)"),
        (1 / a * b, "(1/a)b"),
        (a * 2, "a·2"),
        ((theta @ theta) * y, "(θᵀθ)y"),
        (X.T @ (y * y), "Xᵀ(y ⊙ y)"),
        (derive.inverse(X.T @ X).T, "(XᵀX)⁻ᵀ"),
        (derive.total(y[i], i) * a, "(∑ᵢ yᵢ)a"),
        (derive.norm(theta, 1) + derive.inner(y, y), "‖θ‖₁ + ⟨y, y⟩"),
        (derive.vector("beta_hat_1", "p"), "β̂₁"),
    ],
)
def test_text_keeps_the_order_and_the_meaning(expression, text):
    assert derive.text(expression) == str(expression) == text


def test_latex_has_bold_arrays_and_plain_entries():
    assert sympy.latex(derive.norm(y - X @ theta) ** 2) == r"\|\mathbf{y} - \mathbf{X} \boldsymbol{\theta}\|^{2}"
    assert derive.latex(derive.total(y[i] ** 2, i)) == r"\sum_{i=1}^{N} y_{i}^{2}"


def test_brackets_grow_only_around_tall_things():
    assert derive.latex(a * (b + c)) == "a (b + c)"
    assert derive.latex(a * (b + 1 / c)) == r"a \left(b + \frac{1}{c}\right)"


def test_constant_arrays_show_their_sizes_only_when_nothing_else_does():
    assert derive.latex(a * derive.identity("p")) == r"a \mathbf{I}_{p}"
    assert str(derive.relation(X.T @ y, "=", 0)) == "Xᵀy = 𝟎"


def test_an_expression_typesets_itself_in_a_notebook():
    assert (a + b)._repr_latex_() == r"$\displaystyle a + b$"


def test_a_label_in_brackets_gets_no_second_pair():
    assert str(derive.parse(r"h^{(L)}", given=[r"h^{(L)} \in \mathbb{R}^n"])) == "h^(L)"
