"""Slips in formulas that claim nothing: definitions, lone displays and labels. Each text has # where it differs."""

import pytest

from numeric.documents import check_document


@pytest.fixture
def flags(tmp_path):
    def flags(text):
        path = tmp_path / "notes.md"
        path.write_text(text, "utf-8")
        return [finding.code for finding in check_document(path).findings if finding.is_flagged]

    return flags


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"The variance is defined as $$\mathrm{Var}(X) = E[(X - E[X])#]$$", "^2", ""),
        (r"The entropy is defined as $$H(X) = # \sum_x p(x) \log p(x)$$", "-", ""),
        (r"We define $$KL(p \| q) = \sum_x p(x) \log #$$", r"\frac{p(x)}{q(x)}", r"\frac{q(x)}{p(x)}"),
        (r"The mean is defined as $$E[X] = \sum_x # p(x)$$", "x", ""),
        (r"$$P(A \mid B) := \frac{P(A \cap B)}{P(#)}$$", "B", "A"),
        (r"Let $$\tanh(u) = \frac{1 - e^{-# u}}{1 + e^{-2u}}$$", "2", ""),
        (r"Let $$\sigma(u) = \frac{1}{1 + e^{# u}}$$", "-", ""),
        (r"We define $$\|u\|_1 = \sum_i #$$", "|u_i|", "u_i"),
        (r"$$\mathcal{N}(u; m, s^2) = \frac{1}{\sqrt{2\pi} s} e^{-(u - m)^2 / (# s^2)}$$", "2", ""),
        (r"$$\mathrm{MSE} = \frac1n \sum_{i=1}^n (y_i - \hat y_i)#$$", "^2", ""),
        (r"$$\mathrm{precision} = \frac{TP}{TP + #}$$", "FP", "FN"),
        (r"The hinge loss is $$\ell(y, u) = \max(0, 1 # y u)$$", "-", "+"),
        (r"The cross-entropy is $$L = -y \log q # (1 - y) \log(1 - q)$$", "-", "+"),
        (r"The RBF kernel is $$k(u, v) = \exp(-\gamma \|u # v\|^2)$$", "-", "+"),
        (r"The hat matrix is $$H = X (X^T X)# X^T$$", "^{-1}", ""),
        (r"The ridge estimator is $$\hat\beta = (X^T X # \lambda I)^{-1} X^T y$$", "+", "-"),
        (r"The F1 score is $$F_1 = \frac{# P R}{P + R}$$", "2", ""),
        (r"Poisson($r$) is a law for rare events. $$p(k) = e^{# r} \frac{r^k}{k!}$$", "-", ""),
    ],
)
def test_a_definition_is_compared_with_the_usual_meaning(flags, text, right, wrong):
    assert flags(text.replace("#", wrong)) == ["unusual-definition"]
    assert not flags(text.replace("#", right))


@pytest.mark.parametrize(
    "text",
    [
        r"The entropy is defined as $$H(X) = -\sum_x p(x) \log_2 p(x)$$",
        r"The entropy is defined as $$H(X) = -\sum_x p(x) \log_b p(x)$$",
        r"We define $$\|u\| = \sum_i |u_i|$$",
        r"Let $\sigma(u) = \max(0, u)$.",
        r"Take a Poisson count $Y$, where $\mathrm{Var}(Y) = E[Y]$.",
        r"$$Q(\theta \mid \theta_0) := E[\log p_\theta(x, Z)]$$",
        r"$$\mathrm{entropy}(j) = -\sum_{k=1}^K p_{j,k} \log p_{j,k}$$",
        r"$$p(x) = \begin{cases} q & \text{if x = 1} \\ 1 - q & \text{if x = 0} \end{cases}$$",
        r"The MSE loss is $$L = \sum_{i=1}^n (y_i - \hat y_i)^2$$",
        r"The half-normal density is $$p(u) = \frac{2}{\sqrt{2\pi}} \exp(-u^2/2)$$",
        r"The exponential distribution has the tail $$P(u) = \exp(-\lambda u)$$",
        r"Define the energy $$E(x) = -\log p(x)$$",
        r"Independence is defined by $$P(A \mid B) = P(A)$$",
        r"For centred data we define $$\mathrm{Cov}(X, Y) = E[XY]$$",
        r"$$T = \int f g$$",
        r"$$T = a + b +$$ $$c + d$$",
    ],
)
def test_another_convention_is_no_slip(flags, text):
    assert not flags(text)


@pytest.mark.parametrize(
    ("code", "text", "right", "wrong"),
    [
        ("self-difference", r"$$\sqrt{\sum_{j=1}^2 (U_{1,j} - U_{#,j})^2}$$", "2", "1"),
        ("dangling-sign", r"$$T = (a + b) c = a c + # \\ = c (b + a)$$", "b c", ""),
        ("unbalanced", r"$$T = \sum_i (u_i - t_i#^2$$", ")", "))"),
        ("idle-index", r"$$\min_w \sum_i (y_# - w)^2$$", "i", "j"),
        ("no-differential", r"$$p(x) = \int p(x, z) #$$", r"\, dz", ""),
        ("unmatched-index", r"Let $a_i > 0$. $$g(z) = \sum_i a_# k(z, x_i)$$", "i", "j"),
        ("own-parameter", r"$$p(x \mid z) = \mathcal{N}(x; m(z), s(#))$$", "z", "x"),
        (
            "miscounted-mean",
            r"$$m = \frac1N \sum_{i=1}^N u_i$$ $$v = \frac{1}{N - 1} \sum_{i=1}^# (u_i - m)^2$$",
            "N",
            "n",
        ),
        (
            "does-not-follow",
            r"By Bayes' rule, we get $$p(y \mid x) = #$$",
            r"\frac{p(x \mid y) p(y)}{\sum_{y'} p(x \mid y') p(y')}",
            r"\frac{p(x \mid y)}{\sum_{y'} p(x \mid y')}",
        ),
        ("counterexample", r"$$T = \underbrace{(a + b)^2}_{= a^2 + # ab + b^2} + 1$$", "2", ""),
        ("counterexample", r"$$T = (a + b)^2 = \unknown(a, b) = a^2 # 2ab + b^2$$", "+", "-"),
    ],
)
def test_a_slip_is_found_where_no_step_shows_it(flags, code, text, right, wrong):
    assert flags(text.replace("#", wrong)) == [code]
    assert not flags(text.replace("#", right))


@pytest.mark.parametrize(
    "text",
    [
        r"$$T = b^T \underbrace{X^T X}_{= I} b = b^T b$$",
        r"$$T = \underbrace{(a + b)^2}_{=: s} + 1 = s + 1$$",
    ],
)
def test_the_label_of_a_brace_is_a_premise(tmp_path, text):
    (path := tmp_path / "notes.md").write_text(text, "utf-8")
    assert [finding.verdict for finding in check_document(path).findings].count("proved") == 1


@pytest.mark.parametrize(("sign", "verdict"), [("", "proved"), ("-", "refuted")])
def test_a_likelihood_with_a_variance_behind_its_bar_is_used(tmp_path, sign, verdict):
    path = tmp_path / "notes.md"
    path.write_text(
        r"Let $$p(t \mid w, \sigma^2) = \mathcal{N}(t; Fw, \sigma^2 I)$$ and "
        r"$$J(w, \sigma^2) = \log p(t \mid w, \sigma^2)$$ Then "
        rf"$$\frac{{d J(w, \sigma^2)}}{{d w}} = {sign} \frac{{1}}{{\sigma^2}} F^T (t - Fw)$$"
    )
    assert check_document(path).findings[-1].verdict == verdict


def test_a_density_with_a_formula_is_not_said_to_be_stated_in_words(tmp_path):
    path = tmp_path / "notes.md"
    path.write_text(
        r"Let $x \in \mathbb{R}^d$ and $$p(x \mid \mu, A) = \exp(-\frac12 (x - \mu)^T A (x - \mu))$$ "
        r"Then $$\nabla_\mu \log p(x \mid \mu, A) = A (x - \mu)$$"
    )
    assert check_document(path).findings[-1].code == "unstated-condition"


def test_an_indicator_is_not_taken_for_the_identity_after_a_heading(tmp_path):
    path = tmp_path / "notes.md"
    path.write_text(
        "Let $I_{nk}$ be an indicator that equals 1 if point $n$ is in class $k$.\n\n## Next\n\n"
        r"So $$\sum_{k=1}^K I_{nk} u_k = u_n$$"
    )
    assert check_document(path).findings[-1].verdict not in ("proved", "tested")
