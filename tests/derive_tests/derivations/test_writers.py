import re

import pytest

import derive
from derive.derivations import Derivation, LatexWriter, Lesson, MarkdownWriter, Pitfall, Prose, outline
from derive.derivations.widths import latex_width, pieces, text_width

X, y, w = derive.matrix("X", "N", "p"), derive.vector("y", "N"), derive.vector("w", "p")
a, b = derive.scalar("a"), derive.scalar("b")
r = derive.define("r", X @ w - y)
SHORT = Derivation().define(r, "the residual").start(X.T @ r).equals(X.T @ X @ w - X.T @ y, "open {r}")
LONG = Derivation().start((a + b + 1) ** 4).equals(derive.expand, "multiply out, and then collect all the like terms")


def test_text_lines_up_the_equals_signs_and_the_reasons():
    assert SHORT.to_text().splitlines() == ["    r := Xw − y       the residual", "  Xᵀr  = XᵀXw − Xᵀy   open r"]


def test_latex_is_one_align_block_with_reasons_in_the_margin():
    assert derive.latex(SHORT).splitlines() == [
        r"\begin{align*}",
        r"  \mathbf{r} &:= \mathbf{X} \mathbf{w} - \mathbf{y} && \text{the residual} \\",
        r"  \mathbf{X}^\top \mathbf{r} &= \mathbf{X}^\top \mathbf{X} \mathbf{w} - \mathbf{X}^\top \mathbf{y}"
        r" && \text{open } \mathbf{r}",
        r"\end{align*}",
    ]


def test_a_notebook_gets_markdown_with_display_maths():
    assert SHORT._repr_markdown_() == SHORT.to_markdown() and SHORT.to_markdown().startswith("$$\n\\begin{aligned}")
    assert SHORT._repr_latex_() == SHORT.to_latex() and Lesson("mine", "Mine", body=[SHORT])._repr_latex_() is None


@pytest.mark.parametrize("width", [24, 40, 60, 100])
def test_long_lines_break_to_the_width_and_lose_nothing(width):
    lines = LONG.to_text(width).splitlines()
    assert max(map(text_width, lines)) <= width
    words = re.sub(r"[a-z,]{3,}|│", "", " ".join(lines)).split()
    assert words == str(LONG.statement).split()


def test_a_narrower_latex_width_gives_more_rows():
    rows = [len(LatexWriter(width).rows(outline(LONG)[-1])[0]) for width in (200, 70, 40)]
    assert rows[0] == 1 and rows == sorted(set(rows))


def test_formulas_never_break_inside_a_group():
    formula = r"\frac{a + b}{c} + \left(d - e\right) - (f + g)"
    assert pieces(formula) == [(0, r"\frac{a + b}{c} "), (0, r"+ \left(d - e\right) "), (0, "- (f "), (1, "+ g)")]


def test_a_fraction_is_as_wide_as_its_wider_part():
    assert latex_width(r"\frac{a + b}{c}") == latex_width(r"\frac{c}{a + b}") < latex_width("a + b + c")


def test_an_authors_text_never_becomes_markup():
    hostile = Prose((r"50% of \input{x} & $5_a <b>",))
    assert LatexWriter().prose(hostile) == r"50\% of $\backslash$input\{x\} \& \$5\_a $<$b$>$"
    assert MarkdownWriter().prose(hostile) == r"50% of \\input{x} \& \$5\_a \<b\>"
    assert r"\input" not in Derivation().start(a).equals(a, hostile).to_latex()


def test_a_pitfall_is_marked_false_in_every_format():
    lesson = Lesson("mine", "Mine", body=[Pitfall(derive.relation((a + b) ** 2, "=", a**2 + b**2), "A term is lost.")])
    assert "✗ (a + b)² = a² + b²   FALSE" in lesson.to_text()
    assert "% chalkproof: skip\n\\begin{align*}\n  (a + b)^{2} &\\overset{\\text{wrong}}{=}" in lesson.to_latex()
    assert (
        "<!-- chalkproof: skip -->\n\n$$\n\\begin{aligned}\n  (a + b)^{2} &\\overset{\\text{wrong}}"
        in lesson.to_markdown()
    )


def test_symbols_are_introduced_with_their_shapes():
    lesson = Lesson("mine", "Mine", {X: "the design", r: "the residual"}, [derive.relation(a, ">", 0)])
    assert r"- $\mathbf{X} \in \mathbb{R}^{N \times p}$, the design" in lesson.to_markdown()
    assert "r := Xw − y, the residual" in lesson.to_text() and "assume that a > 0." in lesson.to_text()


def test_a_zero_vector_needs_no_size_beside_a_side_that_has_one():
    assert Derivation().assume(derive.relation(X @ w, "=", 0)).to_text() == "  Xw = 𝟎   assume"


def test_a_symbol_that_is_not_listed_is_introduced_once():
    text = Lesson("mine", "Mine", {X: "the design"}, body=[SHORT, SHORT]).to_text()
    assert text.count("Let w ∈ ℝᵖ and y ∈ ℝᴺ.") == text.count("Let") == 1


def test_markdown_spells_formulas_so_that_github_leaves_them_alone():
    sentence = derive.derivations.prose(r"See $\operatorname{tr}(A) \|x\|_1 \{a^*\} [b](c)$ and θ².")
    assert MarkdownWriter().prose(sentence) == (
        r"See $\mathop{\mathrm{tr}}(A) \Vert x\Vert _ 1 \lbrace a^\ast \rbrace [b] (c)$ and $\theta {}^2 \text{.}$"
    )
