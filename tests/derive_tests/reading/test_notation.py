"""Spellings that mean the same, and what ambiguous ones are taken to mean."""

import pytest

import derive
from derive import expressions as e
from derive.errors import InputError, ShapeError
from derive.reading import parse, plain_name, read_claim

GIVEN = [
    r"X \in \mathbb{R}^{N \times p}",
    r"A \in \mathbb{R}^{p \times p}",
    r"y \in \mathbb{R}^N",
    r"w, v \in \mathbb{R}^p",
]
X, A = derive.matrix("X", "N", "p"), derive.matrix("A", "p", "p")
y, w, v = derive.vector("y", "N"), derive.vector("w", "p"), derive.vector("v", "p")
a, b, c = map(derive.scalar, "abc")
i, j = derive.index("i", "N"), derive.index("j", "p")

# fmt: off
SPELLINGS = [
    (X.T @ y, ["X^T y", r"X^\top y", r"{\bf X}^{\rm T} \vec y", "X'y", "Xᵀy", r"\mathbf{X^{\intercal}y}", "𝐗^⊤𝐲"]),
    (derive.norm(w) ** 2, [r"\|w\|^2", "||w||_2^2", r"\left\lVert w \right\rVert^{2}_{2}", "‖w‖₂²"]),
    (derive.inner(w, v), [r"\langle w, v \rangle", r"w \cdot v", "(w, v)", "<w, v>", "⟨w, v⟩"]),
    (derive.trace(A), ["tr A", "trA", r"\operatorname{Tr}(A)", r"\text{trace}[A]", r"\mathrm{tr}\{A\}"]),
    (derive.det(A), [r"\det A", "|A|", r"\left| A \right|", r"\mathrm{det}(A)"]),
    (derive.inverse(A).T, ["A^{-T}", r"A^{-\top}", "(A^{-1})^T", r"\mathbf{(A^{-1})^T}"]),
    (X[i, j], ["X_{ij}", "X_{i,j}", "x_{ij}", "[X]_{ij}", "Xᵢⱼ"]),
    (derive.total(y[i], i), [r"\sum_{i=1}^N y_i", r"\sum_i y^{(i)}", r"\sum y_i", r"y_1 + \dots + y_N"]),
    (a / b, [r"\frac{a}{b}", r"\tfrac ab", "a/b", r"{a \over b}"]),
    (a / (b * c), ["a/bc"]),
    ((w @ A @ w) / (w @ w), ["w^T A w / w^T w"]),
    (derive.log(a * b), [r"\log ab", r"\ln(ab)", "log(a b)"]),
    (derive.log(a) * derive.log(b), [r"\log a \log b"]),
    (a + b, [r"\underbrace{a}_{\text{first}} + {\color{red} b}", r"a \,+\; b \tag{3}", r"\boxed{a + b}."]),
    (X.T @ X + a * derive.identity("p"), ["X^T X + aI", r"X^T X + a \mathbf{I}_p", r"X^T X + a I_{p \times p}"]),
]
# fmt: on


@pytest.mark.parametrize(("meaning", "latex"), [(meaning, latex) for meaning, row in SPELLINGS for latex in row])
def test_a_spelling_has_its_meaning(meaning, latex):
    assert parse(latex, GIVEN) == meaning


@pytest.mark.parametrize(
    ("latex", "name"),
    [
        (r"\boldsymbol{\theta}", "theta"),
        ("W_1", "W_1"),
        (r"\hat{\mathbf{y}}", "y_hat"),
        ("w^*", "w_star"),
        ("λ", "lambda"),
    ],
)
def test_a_plain_name_drops_the_font(latex, name):
    assert plain_name(latex) == name


def test_shapes_follow_from_the_declared_ones():
    context = e.context_of(parse(r"\|Xu - t\|^2 + \lambda", GIVEN))
    assert [context.symbol(name).shape for name in ("u", "t", "lambda")] == [w.shape, y.shape, ()]


def test_the_order_of_the_givens_does_not_matter():
    given = ["r = y - Xw", r"L(w) = r^\top r", *GIVEN]
    assert parse("L(v)", given) == parse("L(v)", given[::-1])
    assert parse("L(v)", given).symbols == {X, y, v}


def test_a_bold_and_a_plain_letter_differ_only_if_both_are_declared():
    assert parse(r"\mathbf{w} - w", GIVEN).symbols == {w}
    assert len(parse(r"w \mathbf{w}", [r"w \in \mathbb{R}", r"\mathbf{w} \in \mathbb{R}^p"]).symbols) == 2


def test_an_index_that_is_passed_to_a_definition_is_not_captured():
    given = [r"z \in \mathbb{R}^K", r"p_i = z_i / \sum_j z_j"]
    (free,) = parse("p_j", given).free_indices
    assert free.name == "j"
    assert all(part.index != free for part in parse("p_j", given).walk() if isinstance(part, e.Sum))


def test_a_jacobian_has_two_layouts_each_kept_throughout_a_chain():
    readings = read_claim(r"\frac{\partial Aw}{\partial w} = A = \frac{\partial (Aw + v)}{\partial w}", GIVEN)
    layouts = [{type(reading.links[0].left), type(reading.links[1].right)} for reading in readings]
    assert layouts == [{e.Derivative}, {e.Transpose}]


def test_a_sum_takes_in_a_later_term_only_if_that_has_its_index():
    assert parse(r"\sum_i y_i + a y_i", GIVEN) == derive.total(y[i] + a * y[i], i)
    assert [reading.members[0] for reading in read_claim(r"\sum_i y_i + a = 0", GIVEN)] == [derive.total(y[i], i) + a]


def test_letters_under_a_moment_are_random_and_their_coefficients_are_not():
    (reading,) = read_claim(r"\operatorname{Var}(aX + b) = a^2 \operatorname{Var}(X)")
    assert {symbol.name for symbol in e.random_symbols(reading.context.hypotheses)} == {"X"}


def test_only_a_clash_in_the_claim_itself_is_a_shape_error():
    with pytest.raises(ShapeError):
        read_claim("Xy = w", GIVEN)
    for claim, more in [("w = v", "Xy = w + v"), ("u = v", "u = Xy"), (r"\|u\| = u^\top X", "u_1 > 0")]:
        with pytest.raises(InputError) as caught:
            read_claim(claim, [*GIVEN, more])
        assert not isinstance(caught.value, ShapeError)


def test_nodes_may_be_given():
    residual = derive.define("r", y - X @ w)
    assert parse(r"r^\top X", [residual]) == residual.T @ X
    (reading,) = read_claim(derive.relation(a, ">", 0), ["a > 1"])
    assert reading.context.hypotheses == (derive.relation(a, ">", 1),)


def test_a_vector_written_with_entries_0_to_n_minus_1_is_counted_from_zero():
    slope = derive.gradient(parse(r"\theta_0^2 \theta_1", [r"\theta \in \mathbb{R}^2"]), "theta")
    assert str(slope) == "[2θ₀θ₁; θ₀²]"
    apart = parse(r"\beta_0 + \beta_1 \beta_2", [r"\beta \in \mathbb{R}^2"])
    assert {symbol.name for symbol in apart.symbols} == {"beta", "beta_0"}


def test_a_derived_entry_is_numbered_as_the_written_ones_are():
    given = [r"w \in \mathbb{R}^{p+1}"]
    slope = derive.gradient(parse("w_0^3", given), "w")
    assert derive.latex(slope) == r"3 w_{0}^{2} \mathbf{I}_{:,0}"
    assert derive.prove(derive.relation(parse(derive.latex(slope), given), "=", slope))
