"""Each text has # where it is right or wrong."""

import pytest

from numeric.documents import check_document


@pytest.fixture
def findings(tmp_path):
    def findings(text):
        path = tmp_path / "notes.md"
        path.write_text(text, "utf-8")
        return check_document(path).findings

    return findings


def flags(found):
    return [(str(finding.verdict), finding.code) for finding in found if finding.is_flagged]


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"Let $m$ be the mean. $$T = (u - m)^2 = u^2 # 2um + m^2$$", "-", "+"),
        (r"$$T = (a + b + c)^2 = a^2 + b^2 + c^2 + #$$", "2ab + 2bc + 2ac", "ab + 3bc"),
        (r"$$T = \frac{a}{a + b} = \frac{1}{1 # b/a}$$", "+", "-"),
        (r"$$T = k \cdot \frac{c}{k} = #$$", "c", "k"),
        (r"$$T = \sum_{i=1}^m \frac{c}{m} = m \cdot \frac{c}{m} = #$$", "c", "m"),
        (r"We make $\alpha$ small. So $$\nabla_w (\alpha w^T w) = # \alpha w$$", "2", ""),
        (r"We need $$P(A) = P(A \mid B) P(B) + P(A \mid \neg B)(1 - P(#))$$", "B", r"\neg B"),
        (r"So $$\log u - \log v = # \frac{u}{v}$$", r"\log", ""),
        (r"$$g(u) \propto u^{-k}$$ Hence $$\log g(u) = # k \log u + \text{const}$$", "-", ""),
        (r"$$\sum_i u_i^2 = \sum_i (2 v_i)^2$$ It is simple. $$\sum_i u_i^2 = # \sum_i v_i^2$$", "4", "2"),
        (r"Let $f(u) = u^2 - 4u$. Setting the derivative to zero gives $u = #$.", "2", "-2"),
        (r"Let $Z \in \mathbb{R}^{m \times d}$ and $G = Z(Z^TZ)^{-1}Z^T$. Then $$\mathrm{tr}(G) = #$$", "d", "m"),
        (r"We solve $$2u - 4 = 1$$ So $u = #$.", "5/2", "17/2"),
        (r"Let $X \sim \mathrm{Poisson}(r)$. Its mean is $E[X] = #$.", "r", "r^2"),
        (r"With $q = 0.2$ and $m = 10$, the mean is $m q = #$.", "2", "3"),
        (r"So $$\frac{3}{7} \approx #$$", "0.43", "0.52"),
        (r"Let $X \sim \mathrm{Bin}(n, q)$. Then $$P(X = 0) = #^n$$", "(1 - q)", "(1 + q)"),
        (r"Let $c = u + v$. So $$u = c # v$$", "-", "+"),
        (r"So $$I(X; Y) = H(X) # H(X \mid Y)$$", "-", "+"),
        (
            r"$C(w) = w^2 + c w$. If $u$ minimises $C$, then $2u + c = 0$. So $$C(u + v) = (u + v)^2 #$$",
            "+ c (u + v)",
            "",
        ),
        (r"So $0.02 \cdot 0.5 + 0.3 = #$.", "0.31", "0.315"),
        (r"Here $Z$ is an $n \times d$ matrix, and $V$ is in $\mathbb{R}^{d \times q}$. $$H = #$$", "ZV", "Z^T V"),
        (r"Let $X \sim \mathrm{Exp}(\lambda)$. Its density is $$f_X(x) = \lambda e^{# \lambda x}$$", "-", "-2"),
        (r"Let $X \sim \mathrm{Gam}(a, b)$. Then $$E[\ln X] = \psi(#) - \ln b$$", "a", "a + 1"),
        (r"$A, B \in \mathbb{R}^{n \times d}$, so $$T = (A + B)^T A = A^T A + # A$$", "B^T", "B"),
        (r"$$T = \frac{1}{\sqrt{v}} e^{u} = \exp(u - \tfrac12 \log #)$$", "v", "u"),
    ],
)
def test_a_slip_is_refuted_and_its_correction_is_not_flagged(findings, text, right, wrong):
    assert [verdict for verdict, _ in flags(findings(text.replace("#", wrong)))] == ["refuted"]
    corrected = findings(text.replace("#", right))
    assert not flags(corrected)
    assert corrected[-1].verdict in ("proved", "tested", "definition")


@pytest.mark.parametrize(
    ("code", "text", "right", "wrong"),
    [
        ("ill-formed", r"$$T = \log \frac{1}{1 - r^2} = -# \log(1 - r^2)$$", "", r"\log"),
        ("unusual-definition", r"The sample variance is $$v = \frac{1}{m-1} \sum_{j=1}^m (u_j - \bar u)#$$", "^2", ""),
        ("unusual-definition", r"The standard deviation is $$s = #{\frac1n \sum_{i=1}^n (x_i - c)^2}$$", r"\sqrt", ""),
        ("unusual-definition", r"A Poisson distribution has $$p(k) = \frac{r^k e^{#r}}{k!}$$", "-", ""),
        ("unusual-definition", r"$$\mathrm{PReLU}(u) = \max(0, u) + c #$$", r"\min(0, u)", "u"),
        ("two-values", r"We have $E[S] = n \mu$ and $#[S] = \sqrt{n} \sigma$.", "V", "E"),
        ("left-out", r"$$g = \sum_i t_i V^T (u_i - m) = \sum_i t_i # (u_i - m) $$", r"V^T \cdot", ""),
        ("does-not-follow", r"Suppose $$a u + b v = c \Rightarrow #$$", "a u - c = -b v", "a c + u = b v"),
    ],
)
def test_a_slip_is_doubtful_and_its_correction_is_not_flagged(findings, code, text, right, wrong):
    assert flags(findings(text.replace("#", wrong))) == [("doubtful", code)]
    assert not flags(findings(text.replace("#", right)))


@pytest.mark.parametrize(
    "text",
    [
        r"$$V(r, h) = r^2 h$$ Let $c = \tan \alpha$, then $r = c h$ and $$\frac{dV}{dr} = 2 r h + r^2 / c$$",
        r"$$T = \sum_{i=1}^n E[X_i / \lambda^2] = n / \lambda$$",
        r"$$T = E[(U + W)^2] = E[U^2] + E[W^2]$$",
        r"$$E[Y] = 2 q n$$ Then: $$E[c Y] = q$$",
        r"Suppose $2 c q n = q$. Hence $$c = \frac{1}{2n}$$",
        r"Let $f(x) = x^x$. Plot $y = f(x) = x^3 - 1/x$.",
        r"Suppose $\tan u = v$. So $$u = \arctan v$$",
        r"$$J(w) = \|Xw - y\|^2$$ $$w^* = X^T y$$ So $$\frac{dJ}{dw} = 2 X^T (X w^* - y)$$",
        r"$a \in \mathbb{R}^m$, $u \in \mathbb{R}^m$. Now $a$ is a scalar, so $$T = 2 a u = a u + a u$$",
        r"$u \in \mathbb{R}^d$, $v \in \mathbb{R}^k$. $$z = W [u, v]^T$$",
        r"Let $t \in \{-1, 1\}$. $$T = \|w + t_k x_k\|^2 = \|w\|^2 + 2 t_k x_k^T w + \|x_k\|^2$$",
        r"$$T = \det(c V) = c^n \det V$$",
        r"$$h_t = U h_{t-1} + w x_t$$ So $$\partial_w h_t = x_t + U x_{t-1}$$",
        r"We get $$L(a, b) = 20$$ Scaling the losses, we get $$L(a, b) = 2/9$$",
        r"$$M = \sum_i w_i m_i$$ Note that $\sum_i w_i (m_i - M) = 0$.",
        r"$$\begin{aligned} x &= r \cos u & r^2 &= x^2 + y^2 \\ y &= r \sin u \end{aligned}$$",
        r"$$p(y \mid m) = \prod_i p(y_i \mid m) = \prod_i e^{-(y_i - m)^2} / \sqrt{\pi}$$",
        r"We see that $q(x) > 0$.",
        r"Suppose $W V W = I$. So $$W = V^{-1/2}$$",
        r"$$E(X_t) = X_0$$ $$v = E(X_t - c X_t) = (1 - c) E(X_t)$$",
        r"$$m = E(E(X_t \mid X_{t-1})) = E(X_{t-1})$$",
        r"$$\sum_j \prod_k a_k^{I_{kj}} = \sum_j a_j$$ where $I_{kj} = 1$ if $k = j$.",
        r"$$q = \frac{m_k}{\sum_k m_k} = \frac{m_k}{N}$$",
        r"If there is no doubt about $z$, i.e., $E[z] = z$",
        r"Let $A \in \mathbb{R}^{n \times k}$. A useful rule is $$\nabla_A \log \det A = A^{-T}$$",
        r"Let $\mu = c b$ and $\mu \in \mathbb{R}$. So $$c b = \mu(b)$$",
        r"We need $$(a + b)^2 = a^2 + b^2$$",
        r"We use a $3 \times 3$ matrix $K$, and $x \in \mathbb{R}^n$. $$z = K * x$$",
        r"With $u$ a unit vector, $$T = (u^T u)^2 = u^T u$$",
        r"For small $h$, $$T = (x + h)^2 = x^2 + 2 x h$$",
        r"The vectors $u$ and $v$ are perpendicular. Then $$T = \|u + v\|^2 = \|u\|^2 + \|v\|^2$$",
        r"The update is $$w_{t+1} = w_t - \eta g_t$$ With momentum it becomes $$w_{t+1} = w_t - \eta v_t$$",
        r"We get $$\mathrm{Gap}[x] = 2 a$$ In the second model, $$\mathrm{Gap}[x] = 3 a$$",
        r"At first $\mathrm{Gap}[x] = 2 a$. In the second model, we get $$T = \mathrm{Gap}[x] + a = 4 a$$",
        r"Let $x \in \mathbb{R}^d$ and $y \in \mathbb{R}^d$. The entrywise product is $$z = x y$$",
        r"Then $$\frac{d}{dx} \max(0, x) = 1$$ for positive inputs.",
        r"With $x_0 = 1$, $$T = w_0 + \sum_{j=1}^d w_j x_j = \sum_{j=0}^d w_j x_j$$",
        r"Let $S = L L^T$ be the Cholesky factorisation. So $$\log \det S = 2 \sum_i \log L_{ii}$$",
        r"Assuming equal variances, $$T = s_1^2 + s_2^2 = 2 s_1^2$$",
        r"In a balanced design, $$R = n_1 + n_2 = 2 n_1$$",
        r"$$r = c + m = m$$ $$s = r + k = m + k$$",
        "So $$M(t) = q + c e^t$$\n\n## Sums\n\nSo $$M(t) = (q + c e^t)^n$$",
        r"Then $$E(X) = \frac{n + 1}{2}$$ Take a die. Then $E(X) = 3.5$.",
        r"$A \in \mathbb{R}^{n \times k}$. We assume that it is not unique, thus $\mathrm{rank}(A) < k$.",
        r"Say the model is $$f = \mathbf{u}^T \mathbf{c} = c_0 u_0 + c_1 u_1$$",
        r"Notice that $$T = \sum_{j=1}^p v_j v_j^T Y = v_1 v_1^T Y + v_2 v_2^T Y$$",
        r"$$L = \sum_{i=a}^b q_i^2$$ So $$\frac{\partial L}{\partial q_i} = 2 q_i$$",
        r"Suppose $c t < \|u\|$ first. For medium values (where $t < \|u\| \le c t$), it is quadratic.",
        r"$$T = 1 - \left(\begin{array}{c} m \\ 0 \end{array}\right) q^m = \sum_{i=1}^m "
        r"\left(\begin{array}{c} m \\ i \end{array}\right) q^{m-i} (1-q)^i$$",
        r"If $\mathbf{u} \perp \mathbf{v}$, then "
        r"$$\|\mathbf{u} - \mathbf{v}\|^2 = \|\mathbf{u}\|^2 + \|\mathbf{v}\|^2$$",
        r"$$r(u, v) = |u - v|$$ First, $$r(u, v) = 0 \iff u = v$$ $$T = |u - z| + |z - v| = r(u, z) + r(z, v)$$",
        r"$$t = \mathrm{tr}[(v(-\lambda; c) S + I)^{-1}]$$ $$T = (S + \lambda I)^{-2} S B = (S + \lambda I)^{-1} B "
        r"- \lambda (S + \lambda I)^{-2} B$$",
        r"$$T = q_1 (q_1 + q_2) + q_2 (q_1 + q_2) = q_1 + q_2 = 1$$",
        r"$$T = (a + c)^2 = a^2 + c^2,$$ which follows as $$a c = a (b - b) = 0$$",
        r"We set $c = 1$. Then the variance is $$v = c m + c k = m + k c^2$$",
        r"$$\frac{\partial L}{\partial u} = \frac{\partial}{\partial u} (u^2 - c u) = 0 = 2u - c = 0$$",
        r"$X \in \mathbb{R}^{n \times p}$, $u \in \mathbb{R}^p$. "
        r"$$u = \arg\max_u \mathrm{var}(X u) = \arg\max_u u^T S u$$",
        r"$X \in \mathbb{R}^{n \times d}$, $Z \in \mathbb{R}^{n \times q}$. $$T = [X; Z] [X; Z]^T = X X^T + Z Z^T$$",
        r"Let $A \in \mathbb{R}^{3 \times 3}$. For $x \in \mathbb{R}^n$, $$z = A x$$",
        r"$$L = (x_i - z_i w)(x_i - z_i w)^T = x_i x_i^T - 2 z_i x_i w^T + z_i^2 w w^T$$",
        r"Suppose $E[\beta \beta^T] = \frac{c}{d} I$. This implies $E \|\beta\|^2 = c$.",
        r"Let $u_{i1} = 1$ for men, and let $u_{i2} = 1$ for women. So $$u_{i2} = 1 - u_{i1}$$",
        r"Then, $$\sum_i c_i x_i = c_1 x_1 \implies \sum_i c_i x_i - c_1 x_1 = 0$$ $$T = 2 a = a + a$$",
        r"$$T = \mathop{\sum \sum}_{1 \le i < j \le n} a_i a_j = \frac12 ((\sum_i a_i)^2 - \sum_i a_i^2)$$",
    ],
)
def test_a_step_that_may_be_right_is_read_and_not_refuted(findings, text):
    found = findings(text)
    assert not any(finding.verdict == "refuted" for finding in found)
    assert found[-1].code not in ("unread", "internal-error")


def test_a_claim_is_not_proved_by_having_been_made_before(findings):
    step = r"$$(x - b)^T A (x - b) = x^T A x - 2 x^T A b + b^T A b$$"
    assert not any(finding.verdict in ("proved", "tested") for finding in findings(f"{step}\n\nAgain, {step}"))


def test_a_new_letter_in_place_of_some_factors_names_them(findings):
    found = findings(r"$$T = \exp(a u v) = \exp(a M_{uv})$$ So $$\log T = 2 a M_{uv}$$")
    assert [str(finding.verdict) for finding in found] == ["definition", "definition", "refuted"]


def test_the_n_of_a_posterior_is_a_label(findings):
    found = findings(r"$$a_n = a_0 + n \bar{y}$$ So $$2 a_n - 2 a_0 = 2 n \bar{y}$$")
    assert found[-1].verdict == "proved"


def test_a_malformed_member_is_one_finding(findings):
    found = findings(r"$$q_k = \log \frac{e^{z_k}}{\sum_j e^{z_k}} = z_k - \log \sum_j e^{z_j}$$")
    [finding] = [each for each in found if each.is_flagged]
    assert "runs over j" in finding.message


def test_an_idle_law_is_not_named_as_an_assumption(findings):
    found = findings(r"Let $u \sim \mathcal{N}(0, 1)$ and $v = 2u$. $$p(a, b) = p(a \mid b) p(b)$$")
    assert "assuming" not in found[-1].message


def test_a_step_holds_if_the_part_that_changes_does(findings):
    text = r"$$m = \arg\max_{c \in C} g(c, (a - b)^2) = \arg\max_{c \in C} g(c, a^2 # 2ab + b^2)$$"
    assert "in the part that changes" in findings(text.replace("#", "-"))[-1].message
    assert findings(text.replace("#", "+"))[-1].verdict == "doubtful"


def test_a_change_of_order_is_not_proved_for_scalars_where_the_rest_shows_matrices(findings):
    found = findings(r"$$m = \min_{C \in S} \|(AB)^T C\| = \min_{C \in S} \|(BA)^T C\|$$")
    assert found[-1].verdict not in ("proved", "tested")


EARLIER = r"$$\mathrm{Skew}[u] = 2a$$ $$\mathrm{Kurt}[u] = a + b$$ "


def test_earlier_lines_are_put_in_without_being_understood(findings):
    step = r"So $$\mathrm{Kurt}[u] - \mathrm{Skew}[u]^2 = a + b # 4a^2$$"
    assert findings(EARLIER + step.replace("#", "-"))[-1].verdict == "proved"
    assert findings(EARLIER + step.replace("#", "+"))[-1].verdict == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose $\sum_i u_i = 1$. So $$T = \sum_i u_i v_i = v_i$$",
        "In an example, $\\mathrm{Skew}[X] = 1$.\n\n# Next\n\nSo $$T = 2 \\mathrm{Skew}[X] = 2$$",
        r"$$\mathrm{Cov}(u_i, u_j) = 0, \quad i \neq j$$ So $$T = \sum_i \sum_j \mathrm{Cov}(u_i, u_j) = 0$$",
        r"At the optimum $f(w) = 0$. So $$T = \int f(w) \, dw + c = c$$",
        r"Suppose $e^{u} = 2$. So $$T = \lim_{u \to 0} e^{u} + c = 2 + c$$",
        r"In the special case of ties, $\mathrm{Gap}[x] = 0$. We get $$T = \mathrm{Gap}[x] + c = c$$",
        r"Suppose $x^2 = 1$. So $$T = \sum_{x=1}^3 x^2 + c = 3 + c$$",
        r"Suppose $\sin(w) = c$. So $$\frac{\partial \sin(w)}{\partial w} + c = c$$",
        r"**Theorem:** Then $$\mathrm{Skew}[u] = 2a$$" "\n\n" r"**Proof:** We have $$2 \mathrm{Skew}[u] = 4a$$",
    ],
)
def test_an_earlier_line_is_not_put_in_where_it_does_not_apply(findings, text):
    assert findings(text)[-1].verdict not in ("proved", "tested")


def test_a_definition_may_be_used_in_its_last_form(findings):
    text = r"$$L(w) = \log p(D \mid w) = -\sum_i (y_i - w)^2$$ So $$\frac{dL}{dw} = # \sum_i (y_i - w)$$"
    assert findings(text.replace("#", "2"))[-1].verdict == "proved"
    assert findings(text.replace("#", "-2"))[-1].verdict == "refuted"


def test_one_unstated_condition_is_one_finding(findings):
    found = findings(r"$$g = \nabla_x (x^T A x) = 2 A x$$ $$h = \nabla_u (u^T A u + u^T b) = 2 A u + b$$")
    assert [str(finding.verdict) for finding in found[1::2]] == ["doubtful", "unchecked"]


def test_a_condition_after_a_claim_belongs_to_it(findings):
    found = findings(r"We see that $\sqrt{u^2} + 1 = 1 + u$ if $u > 0$.")
    assert [str(finding.verdict) for finding in found] == ["proved", "assumption"]


def test_a_clash_of_declared_shapes_comes_with_its_repair(findings):
    found = findings(r"$X \in \mathbb{R}^{n \times p}$, $w \in \mathbb{R}^p$. $$L = \|Xw\|^2 = w^T X X w$$")
    assert (found[-1].verdict, found[-1].repair.kind) == ("refuted", "transpose")


def test_a_word_may_be_defined_in_the_next_formula(findings):
    text = r"$$T = \sum_i 2 (y_i - w)^2 = 2 \mathrm{RSS}(w).$$ We define $$\mathrm{RSS}(w) = \sum_i (y_i - w)^2$$"
    assert findings(text)[1].verdict == "proved"


def test_a_matrix_of_an_undefined_kernel_is_any_matrix(findings):
    text = r"Let $K \in \mathbb{R}^{n \times n}$, $K_{ij} = k(x_i, x_j)$. $$T = (K + I)^{-1} K = I # (K + I)^{-1}$$"
    assert findings(text.replace("#", "-"))[-1].verdict == "proved"
    assert findings(text.replace("#", "+"))[-1].is_flagged


@pytest.mark.parametrize("text", [r"Hence $Q u = u$ for all.", r"So $$T = c + \frac12 c = c (1 + \frac{r}{2})$$"])
def test_dividing_a_letter_out_is_no_repair(findings, text):
    assert findings(text)[-1].code == "one-sided"


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"So $$p(a \| b) = \frac{p(b \| a) p(a)}{p(#)}$$", "b", "a"),
        (r"\begin{align} T &= (a + b)^2 \\ &= a^2 + # ab + b^2 &\text{Algebra} \end{align}", "2", "3"),
        (r"$$T = (a + b)^2 = a^2 + # ab + b^2 \hspace{1cm} \textcolor{green}{\text{Algebra}}$$", "2", "3"),
        (r"$$T = (a + b)^2 = a^2 + # ab + b^2 \quad \textcircled{1}$$", "2", "3"),
        (r"So $$T = \sum_{u_3 \in \{0, 1\}} (c + u_3) = 2c + #$$", "1", "2"),
        (r"So $$T = \sum_{\text{all } u} p(u, v) = # p(v)$$", "", "2"),
        (r"So $$\mathrm{Beta}(a, b) \Gamma(a + b) = \Gamma(a) \Gamma(#)$$", "b", "b + 1"),
        (
            r"Let $N_k = \sum_{n=1}^N r_{nk}$. Suppose $$\sum_{n=1}^N r_{nk} (u_n - m_k) = 0$$ "
            r"This gives $$m_k = \frac{1}{#} \sum_{n=1}^N r_{nk} u_n$$",
            "N_k",
            "N",
        ),
        (r"So $$P(X > c) = 1 # F_X(c)$$", "-", "+"),
        (r"$$T = \sum_{q=1}^n \|t_q\|^2 = # \sum_{q=1}^n \sum_{j=1}^m t_{qj}^2$$", "", "2"),
        (r"$$T = \sum_{i=1}^n (y_i - \hat y_i)^2 = \|Y # \hat Y\|^2$$", "-", "+"),
        (r"$$T = \log \N(u \mid 0, 1) = -\frac12 \log(2 \pi) # \frac{u^2}{2}$$", "-", "+"),
        (
            r"Let $\begin{pmatrix} y \\ u \end{pmatrix} \sim "
            r"\mathcal{N}(0, \begin{pmatrix} a & c \\ c & b \end{pmatrix})$. "
            r"Suppose $a (y - a t) + t = 0$. So $$\mathrm{Var}(u \mid y) = b # c^2 / a$$",
            "-",
            "+",
        ),
    ],
)
def test_a_habit_of_notation_is_read(findings, text, right, wrong):
    assert findings(text.replace("#", right))[-1].verdict in ("proved", "tested")
    assert findings(text.replace("#", wrong))[-1].is_flagged


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        (r"Take the SVD $X = U D V^T$. Then $$T = X^T X = V D^T U^T U D V^T = V D^# V^T$$", "3"),
        (r"Take the QR decomposition $X = Q R$. Then $$T = X^T X = R^T R^#$$", "3"),
        (r"Take the eigendecomposition $A = Q \Lambda Q^T$. Then $$T = A A = Q \Lambda^# Q^T$$", "3"),
    ],
)
def test_the_factors_of_a_named_factorisation_have_their_properties(findings, text, wrong):
    assert findings(text.replace("#", "1" if "QR" in text else "2"))[-1].verdict in ("proved", "tested")
    assert findings(text.replace("#", wrong))[-1].verdict not in ("proved", "tested")


def test_a_slip_is_found_beside_an_unstated_symmetry(findings):
    [*_, last] = findings(r"$$T = \frac12 (u - m)^T S (u - m) = u^T S u - 2 u^T S m + m^T S m$$")
    assert last.is_flagged
    assert "if S is symmetric" in last.message


@pytest.mark.parametrize(
    "text",
    [
        r"$$H_0: \theta = c \quad \text{versus} \quad H_1: \theta \neq c$$",
        r"Let $u \sim \mathrm{Gumbel}(0, 1)$. The model is $$u \sim \mathcal{N}(m, v)$$",
        r"We get $$z := 2 u + c$$",
        r"Say $$a_1 = a_2 = \cdots = a_n$$",
        r"$$S = \{(u_1, v_1), (u_2, v_2)\}$$ $$S = \{u : u > 0\}$$",
    ],
)
def test_what_is_no_claim_is_not_unchecked(findings, text):
    assert {str(finding.verdict) for finding in findings(text)} <= {"definition", "assumption"}


@pytest.mark.parametrize(
    "text",
    [
        r"$$g(z) = \frac{1}{1 + e^{-z}}$$ Find where we need $g(z) = 0.5$. $$T = g'(z) = g(z) (1 - g(z))$$",
        r"Does it follow that $(a + b)^2 = a^2 + b^2$?",
        r"$$m = E[X]$$ In this case $m = a$. $$E[X^2] = a^2 + 8p$$ So $$T = E[X^2] - m^2 = a^2 + 8p - a^2$$",
        r"$$T = u^2 + u$$ $V = \log(u^2)$ $= 2 \log |u|$",
        r"$$L = \sum_{i=1}^n \log \mathcal{N}(x_i \mid \mu, \Sigma)$$ $$= -\frac{nd}{2} \log(2\pi) "
        r"- \frac{n}{2} \log |\Sigma| - \frac12 \sum_{i=1}^n (x_i - \mu)^T \Sigma^{-1} (x_i - \mu)$$",
        r"Let $X$ have a discrete uniform law, $X \sim \mathcal{U}(a, b)$. Then $$\mathrm{H}(X) = \ln(b - a + 1)$$",
        r"If $A$ and $B$ are mutually exclusive, then $$T = P(A) + P(B) - P(A, B) = P(A) + P(B)$$",
        r"Choose $u$ and $v$ such that $$u^2 - c = v^2 - c = \frac12 (v^2 - c)$$",
        r"$$S = \sum_i y_i f_i$$ Let $\sum_i y_i f_i > 1$. So we leave out the far points ($y_i f_i > 1$).",
        r"$$\mathbf{v} = (r, 0)$$ So $$T = 2 r = 2 \|\mathbf{v}\|$$",
        r"We solve $$3u - 1 = 0$$ So $u = 0.33$.",
        r"Let $g(X) = \Sigma X + \mu$ with $X \in \mathbb{R}^n$. So $$Z = g^{-1}(Y) = \Sigma^{-1}(Y - \mu)$$",
        r"$$T = \prod_{i=1}^n u_i \prod_{i=1}^n e^{-r} \cdot c = \prod_{i=1}^n (u_i) e^{-n r} \cdot c$$",
        r"Let $X \in \mathbb{R}^{n \times p}$ and $A \in \mathbb{R}^{p \times p}$. Recall the rule for "
        r"$A \in \mathbb{R}^{n \times m}$. So $$T = (X A X^T)^T = X A^T X^T$$",
        r"Let $X$ be an $n$-dimensional [random vector](/v), $Y$ be an $m$-dimensional vector, and $A$ be an "
        r"$n \times m$ matrix. Note that $X^T A Y = Y^T A^T X$.",
        r"$$g = \sum_n (y_{nj} (1 - p_{nj}) - \sum_{k \neq j} y_{nk} p_{nj}) x_n = \sum_n (y_{nj} - p_{nj}) x_n$$",
        r"Let $X \in \mathbb{R}^{n \times p}$ and $S \in \mathbb{R}^{n \times n}$, with $S_0 \succ 0$. "
        r"$$a = |S_n| + \mathrm{tr}(X^T S^{-1} X S_n)$$",
        r"$$\hat\sigma^2 = (u - c)^2 / n$$ So $$T = \hat\sigma_0^2 \frac{u^2}{\hat\sigma_0^2} + "
        r"\frac{(u - c)^2}{\hat\sigma^2} + c = n \hat\sigma_0^2 + n + c + u - u$$",
        r"$$T = \sum_{i=1}^k \sum_{j=1}^{n_i} (c + y_{ij}) = n c + \sum_{i=1}^k \sum_{j=1}^{n_i} y_{ij}$$",
        r"$$T = \sum_i \sum_j (y_{ij} - \bar y_i + c_i)^2 = \sum_i \sum_j ((y_{ij} - \bar y_i)^2 + c_i^2)$$",
        r"$$\tan \bar x = \frac{\sum_i \sin x_i}{\sum_i \cos x_i}$$ "
        r"So $$\bar x = \arctan \frac{\sum_i \sin x_i}{\sum_i \cos x_i}$$",
        r"Let $u_i \sim \mathcal{N}(0, \sigma^2)$ and $y_i = c + u_i$. "
        r"So $$\mathrm{Var}(y_i) = \mathrm{Var}(u_i) = \sigma^2$$ So $$\mathrm{Var}(2 y_1) = 4 \mathrm{Var}(y_2)$$",
        r"The projection is idempotent, so $$P^2 = P$$",
        r"$$\text{KL}(U_i \mid\mid V_i) = \sum_j u_{j|i} \log v_{j|i}$$ We have "
        r"$$C = \sum_i KL(U_i || V_i) = \sum_i \sum_{j \neq i} u_{j|i} \log v_{j|i}$$",
        r"Let $y \in \{0, 1\}$. $$\mu_x = \mathbb{E}[x]$$ "
        r"$$S = \mathbb{E}[(x - \mu_x)(y^T - \mu_y^T)] = \mathbb{E}[x y^T] - \mu_x \mu_y^T$$",
        "$$\\bar a_t = \\prod_{i=1}^t a_i$$\n\n# Later\n\n"
        r"$$T = \sqrt{\bar a_t a_t} + \bar a_{t-1} = \sqrt{\bar a_{t-1}} a_t + \bar a_{t-1}$$",
        r"Let $y \in \mathbb{R}$. $$L = \exp(-b (y - \mathbf{X} w)^T (y - \mathbf{X} w)) = "
        r"\exp(-b y^T y + 2 b (\mathbf{X}^T y)^T w - b w^T \mathbf{X}^T \mathbf{X} w)$$",
    ],
)
def test_a_step_that_rests_on_its_words_is_not_refuted(findings, text):
    assert not [code for verdict, code in flags(findings(text)) if code != "unstated-condition"]


def test_a_claim_after_a_condition_and_its_comma_is_no_assumption(findings):
    found = findings(r"With equality only if $u = 1$, we can say of the sum that $$(a + b)^2 = a^2 - 2ab + b^2$$")
    assert found[-1].verdict == "refuted"


def test_a_covariance_is_no_entry_of_a_deviation(findings):
    law = r"X \sim \mathcal{N}(\mu, \Sigma)"
    found = findings(
        rf"Let $X$ be an $n$-dimensional vector, and $${law}$$ Then $$\Sigma = \mathrm{{diag}}([\sigma^2_1, \ldots, "
        rf"\sigma^2_n])$$ So $${law} \Rightarrow X_i \sim \mathcal{{N}}(\mu_i, \sigma^2_{{ii}})$$"
    )
    assert (found[-1].verdict, found[-1].missing) == ("unchecked", (r"\sigma_{ii}",))


def test_a_vector_under_a_trace_without_brackets_stays_a_vector(findings):
    found = findings(
        r"$$J(\vec{u}) = \|\vec{Z} \vec{u}\|^2$$ $$c = tr \vec{u}^T \vec{Z}^T \vec{Z} \vec{u}$$ "
        r"So $$\nabla_u J = 2 \vec{Z}^T \vec{Z} \vec{u}$$ "
        r"$$\frac{\partial c}{\partial \vec{u}} = 2 \vec{Z}^T \vec{Z} \vec{u}$$"
    )
    assert "u is a vector" in found[-1].message
