import pytest

from derive.errors import InputError
from derive.scanning import scan
from numeric.marking import marked, read_key

DATA = r"Let $X \in \mathbb{R}^{n \times p}$, $y \in \mathbb{R}^n$, $w \in \mathbb{R}^p$ and $\lambda > 0$. "
RIDGE = (
    DATA + r"The minimiser of $J(w) = \|y - Xw\|^2 + \lambda\|w\|^2$ is $$\hat w = (X^T X + \lambda I)^{-1} X^T y.$$"
)
LOGISTIC = (
    r"Let $x, w \in \mathbb{R}^p$, $y \in \{0, 1\}$, $\sigma(z) = 1/(1 + e^{-z})$ and "
    r"$L(w) = -y \log \sigma(w^T x) - (1 - y) \log(1 - \sigma(w^T x))$. Then $$\nabla_w L = (\sigma(w^T x) - y) x.$$"
)
LINE = (
    r"Let $x, y \in \mathbb{R}^n$, $\bar x = \frac1n \sum_{i=1}^n x_i$ and $\bar y = \frac1n \sum_{i=1}^n y_i$."
    "\n<!-- chalkproof: answer -->\n"
    r"$$\hat b = \frac{\sum_{i=1}^n (x_i - \bar x)(y_i - \bar y)}{\sum_{i=1}^n (x_i - \bar x)^2}$$"
    "\n<!-- chalkproof: answer -->\n"
    r"$$\hat a = \bar y - \hat b \bar x$$"
)
SPREAD = (
    r"Let $X \in \mathbb{R}^{n \times p}$, $\beta \in \mathbb{R}^p$, $\varepsilon \sim \mathcal{N}(0, \sigma^2 I_n)$, "
    r"$y = X\beta + \varepsilon$ and $\hat\beta = (X^T X)^{-1} X^T y$. Then "
)
VARIANCE = SPREAD + r"$$\operatorname{Cov}(\hat\beta) = \sigma^2 (X^T X)^{-1}.$$"
LAW = SPREAD + r"$$\hat\beta \sim \mathcal{N}(\beta, \sigma^2 (X^T X)^{-1}).$$"
QUADRATIC = (
    r"Let $A \in \mathbb{R}^{n \times n}$ and $x \in \mathbb{R}^n$. The matrix $A$ is "
    r"symmetric. $$\nabla_x x^T A x = 2Ax$$"
)
ORTHOGONAL = DATA + r"Suppose that $X^T X = I$. Ridge regression gives $$\hat w = \frac{1}{1 + \lambda} X^T y.$$"
NORMAL = DATA + r"The minimiser satisfies $$X^T X w = X^T y.$$"
BOUND = r"Let $a, b \in \mathbb{R}$. Then $$2ab \le a^2 + b^2.$$"
SLOPE = r"$$\hat b = \frac{\sum_i x_i y_i - n \bar x \bar y}{\sum_i x_i^2 - n \bar x^2}$$"


@pytest.fixture
def mark(tmp_path):
    def mark(key, submission):
        (tmp_path / "key.md").write_text(key)
        return marked(read_key(tmp_path / "key.md"), scan(tmp_path / "a.md", submission, directives=False))

    return mark


@pytest.mark.parametrize(
    ("key", "submission", "expected"),
    [
        (RIDGE, r"$$w^* = X^T (X X^T + \lambda I)^{-1} y$$", "right"),
        (
            RIDGE,
            (
                r"$$\hat{\mathbf{w}}_{\text{ridge}} = (\lambda I_p + \mathbf{X}^\top \mathbf{X})^{-1} "
                r"\mathbf{X}^\top \mathbf{y}$$"
            ),
            "right",
        ),
        (RIDGE, r"$$\hat\theta = (\Phi^T \Phi + \alpha I)^{-1} \Phi^T t$$", "right"),
        (RIDGE, r"$$\hat\theta = (\Phi^T \Phi - \alpha I)^{-1} \Phi^T t$$", "wrong"),
        (RIDGE, r"$$\hat\beta = G^{-1} b,$$ where $G = X^T X + \lambda I$ and $b = X^T y$.", "right"),
        (RIDGE, r"$$\hat w = G^{-1} X^T y,$$ where $G = X^T X$.", "wrong"),
        (RIDGE, r"$$(X^T X + \lambda I)^{-1} X^T y = \hat w$$ The Hessian is $H = 2X^T X + 2\lambda I$.", "right"),
        (RIDGE, r"$$(X^T X + \lambda I)^{-1} X^T y$$", "right"),
        (RIDGE, r"$$\hat w = (X^T X)^{-1} X^T y$$ No, it is $$\hat w = (X^T X + \lambda I)^{-1} X^T y$$", "right"),
        (RIDGE, r"$$\hat w = (X^T X + \lambda I)^{-1} X^T y$$ or else $$\hat w = (X^T X)^{-1} X^T y$$", "wrong"),
        (RIDGE, r"$$\hat w = X^T y (X^T X + \lambda I)^{-1}$$", "wrong"),
        (RIDGE, r"$$\hat w = \frac{X^T y}{X^T X + \lambda I}$$", "wrong"),
        (RIDGE, r"Let $\lambda = 0$. Then $$\hat w = (X^T X)^{-1} X^T y$$", "wrong"),
        (
            RIDGE,
            r"Assume $X^T X = I$. <!-- chalkproof: given X^T X = I --> $$\hat w = X^T y / (1 + \lambda)$$",
            "wrong",
        ),
        (RIDGE, r"<!-- chalkproof: skip --> $$\hat w = X^T y$$", "wrong"),
        (RIDGE, r"$$\hat w = K^{-1} X^T y + \lambda X^T y$$", "unchecked"),
        (RIDGE, r"$$\hat w = \mystery{X} y$$", "unchecked"),
        (RIDGE, r"$$\hat w = \arg\min_w J(w)$$", "unchecked"),
        (RIDGE, r"So $$(X^T X + \lambda I) w = X^T y$$", "missing"),
        (RIDGE, r"$$\hat w = (X^T X + \lambda I)^{-1} X^T y.$$ If $\lambda = 0$ then $\hat w = X^+ y$.", "right"),
        (RIDGE, r"$$w = (X^T X + \lambda I)^{-1} X^T y$$ Compare $w_{\text{OLS}} = X^T y$.", "right"),
        (RIDGE, r"$$\arg\min_w J(w) = X^T y$$", "wrong"),
        (RIDGE, r"The answer is $(X^T X)^{-1} X^T y$, as $\lambda > 0$.", "wrong"),
        (LOGISTIC, r"$$\frac{\partial L}{\partial w} = (\sigma(w^T x) - y) x^T$$", "right"),
        (r"Let $f(z) = z^3$. Then $$f'(z) = 3z^2$$", r"$$\frac{df}{dz} = z^2$$", "wrong"),
        (RIDGE, "I ran out of time.", "missing"),
        (LOGISTIC, r"$$\frac{\partial L}{\partial w} = \frac{x}{1 + e^{-w^T x}} - y x$$", "right"),
        (LOGISTIC, r"With $q = \sigma(x^T w)$, $$\nabla L(w) = -y(1 - q)x + (1 - y) q x$$", "right"),
        (LOGISTIC, r"Let $s(u) = \frac{e^u}{1 + e^u}$. $$\nabla_\theta L = (s(\theta^T x) - y) x$$", "right"),
        (LOGISTIC, r"$$\nabla_w L = (y - \sigma(w^T x)) x$$", "wrong"),
        (LOGISTIC, r"Let $\sigma(z) = z$. $$\nabla_w L = (w^T x - y) x$$", "wrong"),
        (LOGISTIC, r"$$\nabla_w L = (\sigma(w^T x) - y) x$$ At the optimum, $\nabla_w L = 0$.", "right"),
        (LINE, SLOPE + r"$$\hat a = \bar y - \hat b \bar x$$", "right right"),
        (LINE, SLOPE + r"$$\hat a = \bar y + \hat b \bar x$$", "right wrong"),
        (LINE, r"$$\hat b = \frac{\sum_i x_i y_i}{\sum_i x_i^2}$$", "wrong missing"),
        (
            LINE,
            (SLOPE + r"$$\hat a = \bar y - \hat b \bar x$$").replace(" b", r"\beta_1").replace(" a", r"\beta_0"),
            "right right",
        ),
        (VARIANCE, r"$$\mathrm{Var}(\hat\beta) = (X^T X)^{-1} X^T (\sigma^2 I) X (X^T X)^{-1}$$", "right"),
        (
            VARIANCE,
            (
                r"\begin{align}\mathrm{Cov}(\hat\beta) &= (X^T X)^{-1} X^T \mathrm{Cov}(y) X (X^T "
                r"X)^{-1} \\ &= \sigma (X^T X)^{-1}\end{align}"
            ),
            "wrong",
        ),
        (VARIANCE, r"$$\mathrm{Cov}(\hat\beta) = \mathrm{Cov}((X^T X)^{-1} X^T y)$$", "unchecked"),
        (LAW, r"$$\hat\beta \sim N(\beta, (X^T X / \sigma^2)^{-1})$$", "right"),
        (LAW, r"$$\hat\beta \sim N(\beta, \sigma^2 X^T X)$$", "wrong"),
        (QUADRATIC, r"$$\nabla_x x^T A x = (A + A^T) x$$", "right"),
        (QUADRATIC, r"$$\nabla_x x^T A x = A x$$", "wrong"),
        (ORTHOGONAL, r"$$\hat w = (X^T X + \lambda I)^{-1} X^T y$$", "right"),
        (ORTHOGONAL, r"$$\hat w = X^T y$$", "wrong"),
        (r"$$p = \frac{2}{3}$$", r"$$p \approx 0.667$$", "right"),
        (NORMAL, r"$$2 X^T (y - X\beta) = 0$$", "right"),
        (NORMAL, r"$$X^T X w + \lambda w = X^T y$$", "wrong"),
        (NORMAL, r"$$X^T y = X^T y$$", "unchecked"),
        (BOUND, r"$$a^2 + b^2 - 2ab \ge 0$$", "right"),
        (BOUND, r"$$2ab \ge a^2 + b^2$$", "wrong"),
        (r"$$(a + b)^2 = a^2 + 2ab + b^2$$", r"$$(a - b)^2 = a^2 + 2ab + b^2$$", "wrong"),
        (r"$$(a + b)^2 = a^2 + 2ab + b^2$$", r"$$(a + b)^2 = b^2 + a^2 + 2ba$$", "right"),
        (r"$$p = \frac{2}{3}$$", r"$$p = 0.61$$", "wrong"),
    ],
)
def test_an_answer_is_right_if_it_equals_the_keys_under_the_keys_hypotheses(mark, key, submission, expected):
    assert " ".join(answer.mark for answer in mark(key, submission).answers) == expected


def test_the_first_wrong_line_is_found_and_the_work_after_it_is_not_blamed(mark):
    found = mark(
        RIDGE,
        "The gradient is\n$$\\nabla_w J = -X^T y + 2 X^T X w + 2 \\lambda w.$$\n"
        "Setting it to zero,\n$$-X^T y + 2 X^T X w + 2 \\lambda w = 0,$$\n"
        "so\n$$\\hat w = \\frac12 (X^T X + \\lambda I)^{-1} X^T y.$$",
    )
    assert (found.answers[0].mark, found.slip.span.line, found.slip.kind, found.slip.is_followed) == (
        "wrong",
        2,
        "factor",
        True,
    )


def test_a_sound_answer_to_another_problem_is_wrong_with_no_wrong_line(mark):
    found = mark(
        RIDGE,
        "Let $K(w) = \\|y - Xw\\|^2$. Then $$\\nabla_w K = 2 X^T X w - 2 X^T y.$$ Setting $2 "
        "X^T X w - 2 X^T y = 0$ gives"
        "$$\\hat w = (X^T X)^{-1} X^T y.$$",
    )
    assert (found.answers[0].mark, found.slip) == ("wrong", None)


@pytest.mark.parametrize("key", ["Only words.", "$$a = b$$ <!-- chalkproof: answer -->", r"$$a = \mystery b$$"])
def test_a_key_without_a_readable_answer_is_refused(mark, key):
    with pytest.raises(InputError, match="answer"):
        mark(key, "")
