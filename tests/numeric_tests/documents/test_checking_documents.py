import pytest

from derive.errors import InputError
from numeric.documents import check_document, trials, walking

LOSS = r"The loss is $$L(w) = \|Xw - y\|^2.$$"
GRADIENT = r"Its gradient is $$\nabla_w L(w) = 2X^T(Xw - y).$$"


@pytest.fixture
def check(tmp_path):
    def check(*lines, given=()):
        path = tmp_path / "notes.md"
        path.write_text("\n".join(lines), "utf-8")
        return check_document(path, given)

    return check


def verdicts(report):
    return [(finding.line, str(finding.verdict)) for finding in report.findings]


def refuted(report):
    return [finding.line for finding in report.findings if finding.verdict == "refuted"]


def test_statements_are_sorted_and_a_solution_is_checked_under_its_assumption(check):
    report = check(
        LOSS,
        GRADIENT,
        r"Descent takes the step $w \leftarrow w - \eta \nabla_w L(w)$.",
        r"At the minimum, $$X^T(Xw - y) = 0",
        r"\Rightarrow \hat{w} = (X^T X)^{-1} X^T y.$$",
    )
    assert verdicts(report) == [(1, "definition"), (2, "proved"), (3, "definition"), (4, "assumption"), (5, "proved")]
    assert "assuming line 4" in report.findings[-1].message
    assert report.ok


def test_a_missing_factor_is_refuted_with_its_repair_and_a_counterexample(check):
    finding = check(LOSS, GRADIENT.replace("2X", "X")).findings[-1]
    assert finding.verdict == "refuted"
    assert all(part in finding.message for part in ("repair:", "counterexample:", "L from line 1"))


def test_a_wrong_solution_is_refuted(check):
    assert refuted(check(r"$$X^T(Xw - y) + \lambda w = 0$$", r"So $$w = (X^T X - \lambda I)^{-1} X^T y.$$")) == [2]


def test_a_gradient_of_a_wrong_expansion_is_not_a_second_finding(check):
    report = check(LOSS, r"So $$L(w) = w^TX^TXw - w^TX^Ty + y^Ty$$", r"Then $$\nabla_w L = 2X^TXw - X^Ty$$")
    assert [finding.code for finding in report.findings[1:]] == ["counterexample", "after-slip"]


def test_a_bad_member_of_a_chain_is_one_finding(check):
    report = check(r"\begin{align} (a+b)^2 &= (a+b)(a+b) \\", r"&= a^2 - 2ab + b^2 \\", r"&= a(a+2b) + b^2 \end{align}")
    assert verdicts(report) == [(1, "proved"), (2, "refuted"), (3, "proved")]


def test_an_unread_member_does_not_stop_the_other_links(check):
    report = check(r"\begin{align} (a+b)^2 &= \mystery{a} \\", r"&= a^2 + 2ab + b^2 \end{align}")
    assert verdicts(report) == [(1, "unchecked"), (2, "proved")]


def test_a_chain_goes_on_in_the_next_block(check):
    assert verdicts(check("$$(a+b)^2 - b^2$$", "which is", "$$= a^2 + 2ab$$")) == [(3, "proved")]


def test_a_definition_may_follow_its_use(check):
    assert verdicts(check("$$H H = H,$$", r"where $H = X(X^TX)^{-1}X^T$."))[0] == (1, "proved")


def test_a_redefinition_is_followed_and_not_refuted(check):
    report = check(LOSS, r"Now define $$L(w) = \frac12 \|Xw - y\|^2$$", GRADIENT.replace("2X", "X"))
    assert verdicts(report) == [(1, "definition"), (2, "definition"), (3, "proved")]


def test_rows_are_linked_with_their_matrix(check):
    lines = [r"$$L(w) = \sum_{i=1}^N (x_i^T w - y_i)^2$$", r"Hence $$L(w) = (Xw - y)^T(Xw - y).$$"]
    assert verdicts(check(*lines))[-1] == (2, "proved")
    assert refuted(check(lines[0], lines[1].replace("(Xw - y)^T", "(Xw + y)^T"))) == [2]


def test_an_assumption_ends_at_a_heading(check):
    assumption, step = "Suppose $$X^T(Xw - y) = 0.$$", r"$$\|Xw - y\|^2 = y^Ty - y^TXw$$"
    assert verdicts(check(assumption, step))[-1] == (2, "proved")
    assert verdicts(check(assumption, "# Next", step))[-1][1] not in ("proved", "tested", "refuted")


def test_an_assumption_does_not_rescue_a_step_by_making_both_sides_vanish(check):
    assert refuted(check(LOSS, "Suppose $$X^T(Xw - y) = 0.$$", GRADIENT.replace("2X", "X"))) == [3]


@pytest.mark.parametrize(
    "lines",
    [
        [r"A circle is $x^2 + y^2 = r$, and a hyperbola is $x^2 - y^2 = r$."],
        [r"Take $n = m = 2$."],
        [r"$A$ is skew if $A^T = -A$, and two matrices commute when $AB = BA$."],
        [r"$$f(x) = x^2 + 1$$", r"and then", r"$$f(x) = x^2 - 1$$"],
        [LOSS, r"If $\psi$ minimises it, $$L(\psi + v) = L(\psi) + \|Xv\|^2 \ge L(\psi).$$"],
        [r"$$f(x) = x^3$$ At one point, $$\frac{df}{dx} = 12.$$"],
        [r"Summing over repeats, $$\frac{d}{dx_k} x_i a_{ij} x_j = a_{kj} x_j + x_i a_{ik}.$$"],
        [r"$$\frac{2}{3} + 1 = \frac{5}{3} = 1.67$$"],
        [r"Start at $w^0 = -3$, and step to $$\|w^{k-1}\| = \|2w\| = 1.$$"],
        [r"$$(A_i + AB_{ij})^2 = (A_i + AB_{ij})(A_i + AB_{ij}) = A_i^2 + AB_{ij}^2 + 2A_i AB_{ij}$$"],
        [r"$$S(b) = \|y - Xb\|^2$$ $$\frac{\partial^2 S(\hat b)}{\partial \beta \partial \beta^T} = 2X^TX$$"],
        [r"$$\mathbb{E}[(z - c)^2] = \mathbb{E}[(z - \bar z)^2] + (\bar z - c)^2$$"],
        [r"$$(X^TX)^{-1}X^T y = \beta + (X^TX)^{-1}X^T \varepsilon$$"],
        [r"It is not true that $(a+b)^2 = a^2 - 2ab + b^2$."],
        [r"$$\frac{\partial L}{\partial w} = X^T(Xw - y)$$"],
    ],
)
def test_what_may_be_right_is_not_refuted(check, lines):
    assert refuted(check(*lines)) == []


@pytest.mark.parametrize(
    "lines",
    [
        [
            r"$$L(w) = -\sum_{i=1}^n [a_i w^2] + \lambda w^2$$",
            r"$$\frac{dL}{dw} = -\sum_{i=1}^n [2 a_i w] - 2\lambda w$$",
        ],
        [r"$$(AB)^T = A^T B^T$$"],
        [r"$$\|a + b\|^2 = \|a\|^2 + a^T b + \|b\|^2$$"],
        [
            r"Take $X \in \mathbb{R}^{N \times p}$, $w \in \mathbb{R}^p$ and $y \in \mathbb{R}^N$.",
            LOSS,
            GRADIENT.replace("X^T", "X"),
        ],
        [
            r"$$y = X\beta + \varepsilon, \quad \varepsilon \sim N(0, \sigma^2 I)$$",
            r"So $$y \sim N(X\beta, 2\sigma^2 I)$$",
        ],
        [r"$$3 \cdot 2.5 + 1 = 7.5 - 1$$"],
    ],
)
def test_common_slips_are_refuted(check, lines):
    assert refuted(check(*lines)) == [len(lines)]


def test_symmetry_counts_only_if_the_document_speaks_of_it(check):
    step = r"$$\nabla_x (x^T A x) = 2Ax$$"
    assert verdicts(check(step)) == [(1, "doubtful")]
    assert verdicts(check("Here $A$ is symmetric.", step)) == [(2, "proved")]


@pytest.mark.parametrize(
    "step",
    [
        r"\log \prod_{i=1}^n p(y_i \mid x_i) = \sum_{i=1}^n \log p(y_i \mid x_i)",
        r"\log \mathcal{N}(y \mid w^T x, \sigma^2) = -\frac{(y - w^T x)^2}{2\sigma^2} + \text{const}",
        r"\mathcal{N}(x \mid \mu, 1) \propto \exp(\mu x - x^2/2)",
    ],
)
def test_what_derivations_lean_on_is_understood(check, step):
    assert verdicts(check(f"$${step}$$")) in ([(1, "proved")], [(1, "tested")])


def test_a_condition_that_is_not_stated_is_named_and_not_assumed(check):
    (finding,) = check("By the SVD, $$V S^T U^T U S V^T = V S^T S V^T$$").findings
    assert finding.verdict in ("doubtful", "unchecked") and "orthonormal" in finding.message


def test_a_law_is_carried_through_a_model(check):
    model = r"$$y = X\beta + \varepsilon, \quad \varepsilon \sim \mathcal{N}(0, \sigma^2 I)$$"
    assert verdicts(check(model, r"$$y \sim \mathcal{N}(X\beta, \sigma^2 I)$$"))[-1] == (2, "proved")


def test_a_moment_of_two_different_entries_is_not_taken_for_all(check):
    lines = r"Let $\mathrm{Cov}(y_i, y_j) = 0$ for others.", r"$$\mathrm{Var}(2y_i) = 2\mathrm{Var}(y_i)$$"
    assert verdicts(check(*lines))[-1][1] != "proved"


def test_a_chain_rule_is_not_proved_by_derivatives_that_vanish(check):
    step = r"$$\frac{\partial C}{\partial a} \frac{\partial a}{\partial z} = 2 \frac{\partial C}{\partial z} b$$"
    assert verdicts(check("$$C(w) = w u + v$$", step))[-1] == (2, "unchecked")


def test_a_declaration_unlocks_a_step_and_is_asked_for(check):
    step, definition = r"$$\nabla_w J(w) = 2w$$", r"J(w) = w^T w"
    assert "defining J could unlock 1 line" in check(step).advice
    assert verdicts(check(step, given=[definition])) == [(1, "proved")]
    assert verdicts(check(f"<!-- chalkproof: given {definition} -->", step)) == [(2, "proved")]


def test_a_declaration_that_cannot_be_read_is_bad_input(check):
    with pytest.raises(InputError, match="cannot read"):
        check("$$a = b$$", given=[r"x \in \nonsense{"])


def test_a_skipped_formula_is_not_reported(check):
    assert refuted(check(LOSS, "<!-- chalkproof: skip -->", GRADIENT.replace("2X", "X"))) == []


def test_a_fault_in_one_formula_does_not_hide_the_rest(check, monkeypatch):
    judge = trials.judged

    def faulty(reading):
        if any(symbol.name == "q" for symbol in reading.links[0].symbols):
            raise KeyError("broken")
        return judge(reading)

    monkeypatch.setattr(trials, "judged", faulty)
    report = check("$$q + q = 2q$$", "$$a + a = 2a$$")
    assert verdicts(report) == [(1, "unchecked"), (2, "proved")]
    assert "internal error" in report.findings[0].message


def test_an_internal_error_at_the_end_of_a_proof_hides_no_step(check, monkeypatch):
    monkeypatch.setattr(walking, "_disagree", lambda *_: 1 / 0)
    report = check("**Theorem:** We have $$T = a + c$$", "**Proof:** So $$T = b + b = 2 b$$")
    assert {"internal-error", "proved"} <= {finding.code for finding in report.findings}


def test_a_step_for_distinct_indices_is_not_refuted_at_equal_ones(check):
    start = r"$$\frac{\partial}{\partial z_j} \frac{e^{z_i}}{\sum_k e^{z_k}} = "
    assert refuted(check("Off the diagonal,", start + r"-\frac{e^{z_i} e^{z_j}}{(\sum_k e^{z_k})^2}$$")) == []
    assert refuted(check(start + r"\frac{e^{z_i}}{\sum_k e^{z_k}} (\delta_{ij} + \frac{e^{z_j}}{\sum_k e^{z_k}})$$"))


def test_a_gradient_is_not_refuted_when_entry_0_may_belong_to_its_variable(check):
    loss = r"Let $\ell(\theta) = (y - \theta_0 - \theta_1 x)^2$, and $\theta_2 = 0$ for now."
    slopes = r"-2(y - \theta_0 - \theta_1 x) \\ -2x(y - \theta_0 - \theta_1 x)"
    assert refuted(check(loss, rf"$$\nabla_\theta \ell(\theta) = \begin{{bmatrix}} {slopes} \end{{bmatrix}}$$")) == []


@pytest.mark.parametrize(
    "text",
    [
        r"So $$u = x \frac{d g^{-1}(x)}{dx} = x \frac{d \ln x}{dx} = 1$$",
        r"If $w > 0$ is best, show that $w = (c - a)/b$. If $w < 0$ is best, show that $w = (c + a)/b$.",
        r"Let $f_\theta(x) = \theta^T x$. Then $$v = -y \nabla f_\theta(x) = -y x$$",
    ],
)
def test_a_guess_at_notation_refutes_nothing(check, text):
    assert refuted(check(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        r"So $$-\log \frac{1}{2^4} = 4$$",
        r"So $$\sum_j y_j \log \sum_k e^{o_k} - \sum_j y_j o_j = \log \sum_k e^{o_k} - \sum_j y_j o_j$$",
        r"Let $x \in \mathbb{R}^d$ and $f(x) = x_1^2 + 2x_2^2$. Then $\nabla f(x) = [2x_1, 4x_2]^T$.",
        r"So $$\sum_n \|x_n - \mu_{z_n}\|^2 = \sum_k \sum_{n : z_n = k} \|x_n - \mu_k\|^2$$",
        r"So $$\frac{e^{a_i}}{\sum_j e^{a_j}} = \mathrm{softmax}(a_i)$$",
        r"Show that $HH = H$.",
    ],
)
def test_a_convention_or_a_special_case_is_not_refuted(check, text):
    assert refuted(check(text)) == []


def test_a_count_on_the_wrong_side_is_refuted(check):
    assert refuted(check(r"The cost is $E(w) = N_p^{-1}\|y - Xw\|^2$.", r"Recall $N_p^{-1}E(w) = \|Xw - y\|^2$.")) == [
        2
    ]


def test_a_value_just_given_holds_inside_a_definition(check):
    cost, case = r"$$E(w) = \|w\|_p^p + c^Tw$$", "When $p = 2$ it is smooth. Then"
    assert verdicts(check(cost, case, r"$$E(w + v) = \|w + v\|^2 + c^T(w + v)$$"))[-1] == (3, "proved")
    assert refuted(check(cost, case, r"$$E(w + v) = \|w + v\|^2 + c^Tw$$")) == [3]


def test_two_cases_of_a_bound_do_not_contradict_each_other(check):
    cases = r"Here $a \ge 0$. Note that it makes no sense to allow $a < 0$."
    assert verdicts(check(cases, r"So $$|a| b = a b$$"))[-1] == (2, "proved")


def test_a_quoted_rule_does_not_end_the_model(check):
    report = check(
        r"Assume $y = X\beta + \varepsilon$ and $\varepsilon \sim \mathcal{N}(0, \sigma^2 I)$.",
        r"$$x \sim \mathcal{N}(\mu, \Sigma) \Rightarrow y = Ax + b \sim \mathcal{N}(A\mu + b, A\Sigma A^T).$$",
        r"Hence $$y \sim \mathcal{N}(X\beta, \sigma^2 I).$$",
    )
    assert verdicts(report)[-1] == (3, "proved")


def test_two_values_in_a_list_of_cases_are_not_compared(check):
    cases = [
        rf"- {name}: $\int_{{-\infty}}^{{\infty}} f(t)\,dt = {value}$" for name, value in (("Proper", 1), ("Not", 2))
    ]
    assert refuted(check(*cases)) == []


def test_an_indicator_that_the_text_names_is_no_identity_matrix(check):
    step = r"So $$\sum_{k=1}^K I_{nk} a_k = a_n$$"
    assert verdicts(check(r"Let $I_{nk}$ be an indicator of the class.", step)) == [(2, "unchecked")]


def test_a_wrong_index_on_a_declared_vector_is_refuted(check):
    shapes = r"Let $X \in \mathbb{R}^{N \times p}$ and $w \in \mathbb{R}^p$."
    assert refuted(check(shapes, r"Hence $$(Xw)_i = \sum_{j=1}^p X_{ij} w_i.$$")) == [2]


@pytest.mark.parametrize(
    "text",
    [
        r"Given $$e^{-a/2} = b$$ we get $$\begin{split} e^{-a/2} &= b \\ -a/2 &= \ln b \end{split}$$",
        r"Suppose $A^TAx = A^Ty$. Then $$A^TA\hat{x} + A^TAx_{\text{null}} = A^Ty + 0$$",
        r"So $$2\left[xe^{x} + \int x^2 e^x dx\right] = 2\left[xe^{x} + x^2e^x - \int 2x e^x dx\right]$$",
        r"We have $$\frac{a-1}{a+b-2} > 1, \quad \text{if} \quad b < 1 \quad \text{and} \quad a > 2 - b$$",
        r"Let $Y_n = w x_n + e_n$ and $L(w) = \sum_n (y_n - w x_n)^2$."
        r" So $$\hat{w} = \frac{\sum_n x_n Y_n}{\sum_n x_n^2}$$",
        r"Let $X \sim \mathrm{Exp}(\lambda)$. So $$\lim_{x \to \infty} (x e^{-\lambda x} + 1) = 1$$",
    ],
)
def test_right_steps_in_loose_notation_are_not_refuted(check, text):
    assert refuted(check(text)) == []


def test_a_clash_of_declared_shapes_is_not_blamed_on_a_positive_constant(check):
    shapes = r"Let $X \in \mathbb{R}^{N \times p}$, $y \in \mathbb{R}^N$, $w \in \mathbb{R}^p$ and $\lambda > 0$."
    assert refuted(check(shapes, r"Therefore $$w = (X^T X + \lambda I)^{-1} X^T X y$$")) == [2]


def test_a_wrong_sign_in_a_proportion_is_found(check):
    step = r"As a function of $m$, $$e^{-(x - m)^2/2} \propto e^{mx SIGN m^2/2 + 1}$$"
    assert verdicts(check(step.replace("SIGN", "-"))) == [(1, "proved")]
    assert refuted(check(step.replace("SIGN", "+").replace(", $$", ", we get $$"))) == [1]


def test_cancelling_a_matrix_needs_it_to_be_invertible(check):
    premise = r"Let $K \in \mathbb{R}^{n \times n}$ and $y, a \in \mathbb{R}^n$. Suppose $K(y - Ka) = \lambda K a$."
    finding = check(premise, r"Hence $$a = (K + \lambda I)^{-1} y.$$").findings[-1]
    assert finding.verdict == "doubtful" and "K is invertible" in finding.message


def test_a_misplaced_transpose_is_not_proved_for_scalars(check):
    step = r"$$Var(\hat\beta) = E[(\hat\beta - E(\hat\beta))(\hat\beta - E(\hat\beta)^T)]$$"
    assert verdicts(check(r"Let $\hat\beta$ be a random variable.", step))[-1][1] not in ("proved", "tested")


def test_a_layer_in_a_superscript_can_be_defined(check):
    report = check(r"Let $u^l = h^{l-1} W^l + b^l$.", "# Gradients", r"We need $\frac{\partial E}{\partial W^l} = G$.")
    assert verdicts(report)[0] == (1, "definition")


def test_a_theorem_that_lacks_a_factor_of_its_proof_is_doubtful(check):
    theorem = r"**Theorem:** The estimate is $$\hat{s} = \frac{1}{n} r^T r.$$"
    proof = r"**Proof:** Suppose $$n \hat{s} - r^T V^{-1} r = 0.$$ Hence $$\hat{s} = \frac{1}{n} r^T V^{-1} r.$$"
    assert check("Some words.", "", theorem, "", proof).findings[0].code == "differs-from-proof"


def test_a_bracket_may_stand_in_braces(check):
    assert verdicts(check(r"$$\Big{(} a + b \Big{)}^2 = a^2 + 2ab + b^2$$")) == [(1, "proved")]


def test_the_point_of_a_derivative_is_no_factor_whose_shape_could_clash(check):
    assert refuted(check(r"For $x \in \mathbb{R}^n$, $$\Big(\frac{df}{dx}(x)\Big)_k = \frac{df}{dx_k}(x)$$")) == []
