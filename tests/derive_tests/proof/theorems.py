"""Textbook results for the prover, each with a false twin: (given, claim, the text to change, what it becomes)."""

DATA = [r"X \in \mathbb{R}^{N \times p}", r"y \in \mathbb{R}^N", r"w \in \mathbb{R}^p", r"v \in \mathbb{R}^p"]
ROWS = [*DATA, r"X = [x_1, \dots, x_N]^\top"]
HAT = [*DATA, r"\operatorname{rank}(X) = p", r"H = X(X^\top X)^{-1}X^\top"]
SQUARE = [rf"{name} \in \mathbb{{R}}^{{n \times n}}" for name in "AB"] + [
    rf"{name} \in \mathbb{{R}}^n" for name in "uv"
]
DEFINITE = [*SQUARE, r"A \succ 0", r"B \succ 0"]
SAMPLE = [r"x \in \mathbb{R}^n", r"\bar{x} = \frac{1}{n}\sum_i x_i"]
IID = [*SAMPLE, r"x_i \overset{iid}{\sim} \mathcal{N}(\mu, \sigma^2)"]
NORMAL = [*SQUARE, r"z \in \mathbb{R}^n", r"\mu \in \mathbb{R}^n", r"A \succ 0", r"z \sim \mathcal{N}(\mu, A)"]
MOMENTS = [*SQUARE, r"z \in \mathbb{R}^n", r"\mathbb{E}[z] = u", r"\operatorname{Cov}(z) = A"]
LINEAR = [*HAT, r"\epsilon \in \mathbb{R}^N", r"\epsilon \sim \mathcal{N}(0, \sigma^2 I)", r"y = Xw + \epsilon"]
BLOCKS = [
    r"A \in \mathbb{R}^{n \times n}",
    r"B \in \mathbb{R}^{n \times m}",
    r"C \in \mathbb{R}^{m \times n}",
    r"D \in \mathbb{R}^{m \times m}",
    r"M = \begin{pmatrix} A & B \\ C & D \end{pmatrix}",
]
SIMPLEX = [line for p in "pq" for line in (rf"{p} \in \mathbb{{R}}^K", f"{p}_k > 0", rf"\sum_k {p}_k = 1")]
RIDGE = [*DATA, r"\alpha > 0"]

# fmt: off
THEOREMS = [
    (ROWS, r"X^\top X = \sum_i x_i x_i^\top", r"x_i x_i^\top", r"2 x_i x_i^\top"),
    (ROWS, r"\sum_i y_i x_i x_i^\top = X^\top \operatorname{diag}(y) X", r"(y)", r"(y \odot y)"),
    (HAT, r"\operatorname{tr}(H) = p", "= p", "= N"),
    (HAT, r"(I - H)^2 = I - H", "= I - H", "= I + H"),
    (HAT, r"I - H \succeq 0", "I - H", "H - I"),
    (HAT, r"\|Hy\|^2 \leq \|y\|^2", r"\leq", r"\geq"),
    (HAT, r"\|Hy\| \leq \|y\|", r"\leq", r"\geq"),
    (HAT, r"\sum_j H_{ij}^2 = H_{ii}", "= H_{ii}", "= 1"),
    (RIDGE, r"X^\top X + \alpha I \succ 0", r"+ \alpha", r"- \alpha"),
    (RIDGE, r"(X^\top X + \alpha I)^{-1} X^\top X = I - \alpha (X^\top X + \alpha I)^{-1}", "= I -", "= I +"),
    (RIDGE, r"X (X^\top X + \alpha I)^{-1} X^\top = I - \alpha (X X^\top + \alpha I)^{-1}", r"- \alpha (", "- ("),
    ([*RIDGE, r"(X^\top X + \alpha I) w = X^\top y"], r"w = \frac{1}{\alpha} X^\top (y - Xw)", "(y - Xw)", "(Xw - y)"),
    ([*RIDGE, r"(X^\top X + \alpha I) w = X^\top y"],
     r"\|y - Xw\|^2 + \alpha \|w\|^2 \leq \|y - Xv\|^2 + \alpha \|v\|^2", r"+ \alpha \|v\|^2", ""),
    ([*RIDGE, r"X^\top X = I"], r"(X^\top X + \alpha I)^{-1} = \frac{1}{1 + \alpha} I", r"1 + \alpha", r"\alpha"),
    (["1 - 2ab/c = -1", "b > 0"], "a = c/b", "c/b", "b/c"),
    ([r"2 \sigma(z) = 1"], "z = 0", "0", "1"),
    ([r"\log\frac{p}{1 - p} = z"], r"p = \sigma(z)", "(z)", "(-z)"),
    (SQUARE, r"(A + uv^\top)^{-1} = A^{-1} - \frac{A^{-1} u v^\top A^{-1}}{1 + v^\top A^{-1} u}", "1 + v", "1 - v"),
    (SQUARE, r"A^{-1} - B^{-1} = A^{-1} (B - A) B^{-1}", "(B - A)", "(A - B)"),
    (SQUARE, r"(A^{-1} + B^{-1})^{-1} = A (A + B)^{-1} B", "A (A + B)^{-1} B", "A B (A + B)^{-1}"),
    (SQUARE, r"(I + AB)^{-1} A = A (I + BA)^{-1}", "I + BA", "I + AB"),
    (SQUARE, r"\det(AB) = \det(A) \det(B)", r"\det(A) \det", r"\det(A) + \det"),
    (SQUARE, r"\det(I + uv^\top) = 1 + u^\top v", "1 + u", "1 - u"),
    (DATA, r"\det(I + X X^\top) = \det(I + X^\top X)", r"\det(I + X^\top X)", r"\det(X^\top X)"),
    ([*SQUARE, r"A^\top A = I"], r"\|A^\top u\| = \|u\|", r"A^\top u", r"B u"),
    ([*SQUARE, r"A^\top A = I"], r"\det(A)^2 = 1", "^2", ""),
    ([*SQUARE, r"A^\top = -A"], r"u^\top A u = 0", "A u", "A v"),
    ([*SQUARE, r"Au = \lambda u"], r"A^3 u = \lambda^3 u", r"\lambda^3", r"\lambda^2"),
    ([*SQUARE, r"Au = \lambda u", r"\lambda \neq 0"], r"A^{-1} u = \frac{1}{\lambda} u", r"\frac{1}{\lambda}",
     r"\lambda"),
    (DEFINITE, r"\log\det(A^{-1} B) = \log\det(B) - \log\det(A)", ") - ", ") + "),
    (DEFINITE, r"u^\top A u + v^\top A v \geq 2 u^\top A v", "2 u", "3 u"),
    (DEFINITE, r"\frac{1}{2} u^\top A u - v^\top u \geq -\frac{1}{2} v^\top A^{-1} v", r"-\frac{1}{2} v",
     r"-\frac{1}{4} v"),
    (DEFINITE, r"\nabla_A \left(\log\det A - \operatorname{tr}(AB)\right) = A^{-1} - B", "} - B", "} + B"),
    (SQUARE, r"\nabla_A u^\top A^{-1} v = -A^{-\top} u v^\top A^{-\top}", r"u v^\top", r"v u^\top"),
    (SQUARE, r"\nabla_A \det(A) = \det(A) A^{-\top}", r"A^{-\top}", "A^{-1}"),
    (SQUARE, r"\nabla_u \|u - v\| = \frac{u - v}{\|u - v\|}", r"\frac{u - v}", r"\frac{v - u}"),
    (SQUARE, r"\nabla_u \|u\|_1 = \operatorname{sign}(u)", r"\operatorname{sign}(u)", "u"),
    (ROWS,
     r"\nabla^2_w \sum_i \log(1 + e^{x_i^\top w}) = \sum_i \sigma(x_i^\top w) \sigma(-x_i^\top w) x_i x_i^\top",
     r"(-x", "(x"),
    ([*ROWS, r"y_i \in \{-1, 1\}"],
     r"\sum_i \sigma(y_i x_i^\top w) = \sum_i \left(\frac{1 - y_i}{2} + y_i \sigma(x_i^\top w)\right)", "1 - y_i",
     "1 + y_i"),
    ([r"y \in \{0, 1\}", "p > 0", "p < 1"], r"p^y (1 - p)^{1 - y} = y p + (1 - y)(1 - p)", "= y p", "= p"),
    (SQUARE, r"\operatorname{softmax}(u + c \mathbf{1}) = \operatorname{softmax}(u)", r"u + c \mathbf{1}", "c u"),
    ([r"Z \in \mathbb{R}^{N \times K}"], r"\sum_k \sum_i \frac{e^{Z_{ik}}}{\sum_j e^{Z_{ij}}} = N", "= N", "= K"),
    (SAMPLE, r"\sum_i (x_i - c)^2 \geq \sum_i (x_i - \bar{x})^2", r"\geq", r"\leq"),
    (SAMPLE, r"\bar{x}^2 \leq \frac{1}{n} \sum_i x_i^2", r"\frac{1}{n} \sum", r"\frac{1}{n^2} \sum"),
    (SAMPLE, r"\sum_i \sum_{j < i} (x_i - x_j)^2 = n \sum_i (x_i - \bar{x})^2", "= n", "= 2n"),
    (SAMPLE, r"\log \prod_i e^{-x_i^2 / 2} = -\frac{1}{2} \|x\|^2", r"-\frac{1}{2} \|", r"-\|"),
    (SQUARE, r"|u^\top v| \leq \|u\| \|v\|", r"\|u\| \|v\|", r"\|u\|^2 \|v\|^2"),
    (SQUARE, r"\|u + v\| \leq \|u\| + \|v\|", r"\|u\| + \|v\|", r"\|u\| - \|v\|"),
    (SQUARE, r"\|u + v\|_1 \leq \|u\|_1 + \|v\|_1", r"\leq", r"\geq"),
    (SAMPLE, r"\sum_i x_i (2t)^{i + 1} = 2t \sum_i 2^i t^i x_i", "= 2t", "= t"),
    ([], r"\max(a, b) + \min(a, b) = a + b", "= a + b", "= a - b"),
    ([], r"\sigma(z)(1 - \sigma(z)) \leq \frac{1}{4}", "{4}", "{5}"),
    ([], r"\sqrt{a^2} = |a|", "|a|", "a"),
    ([], r"e^a \geq 1 + a", "1 + a", "1 + 2a"),
    (["a > 0", "b > 0"], r"\sqrt{ab} \leq \frac{a + b}{2}", "{2}", "{3}"),
    ([r"t \geq 0", r"t \leq 1"], r"(ta + (1 - t)b)^2 \leq t a^2 + (1 - t) b^2", r"\leq", r"\geq"),
    ([], r"a^2 - 14.6a + 53.3 > 0", "53.3", "53.2"),
    ([], r"\log(1 + e^{-z}) \geq \max(0, -z)", "0, -z", "0, z"),
    (SIMPLEX, r"\sum_k p_k \log\frac{p_k}{q_k} \geq 0", r"\geq", r"\leq"),
    (SIMPLEX, r"-\sum_k p_k \log p_k \leq \log K", r"\log K", "1"),
    (SIMPLEX, r"\operatorname{diag}(p) - p p^\top \succeq 0", "- p p", "- 2 p p"),
    (DEFINITE, r"\operatorname{tr}(AB) > 0", "AB", "ABAAB - A"),
    (DEFINITE, r"(u^\top u)^2 \leq (u^\top A u)(u^\top A^{-1} u)", "A^{-1}", "A"),
    ([*DATA, r"X^\top X = I"], r"\|X^\top y\| \leq \|y\|", r"\leq", r"\geq"),
    ([*SQUARE, r"\|v\| = 1"], r"(I - 2 v v^\top)^2 = I", "2 v v", "v v"),
    ([*SQUARE, r"\|u\| \leq a", r"\|v\| \leq b"], r"u^\top v \leq ab", "ab", "a"),
    ([r"\mathbb{E}[z] = m"], r"\mathbb{E}[e^z] \geq e^m", r"\geq", r"\leq"),
    ([*LINEAR, r"X^\top X v = X^\top y"], r"\operatorname{Cov}(v) = \sigma^2 (X^\top X)^{-1}", r"\sigma^2", "0"),
    (IID, r"\operatorname{Var}(\bar{x}) = \frac{\sigma^2}{n}", "{n}", "{n - 1}"),
    (IID, r"\mathbb{E}\left[\sum_i (x_i - \bar{x})^2\right] = (n - 1) \sigma^2", "(n - 1)", "n"),
    (IID, r"\operatorname{Var}\left(\sum_i (x_i - \bar{x})^2\right) = 2 (n - 1) \sigma^4", "2 (n", "(n"),
    (IID, r"\bar{x} \sim \mathcal{N}(\mu, \sigma^2 / n)", " / n", ""),
    (NORMAL, r"\mathbb{E}[e^{u^\top z}] = e^{u^\top \mu + \frac{1}{2} u^\top A u}", r"\frac{1}{2} u", "u"),
    (NORMAL, r"\mathbb{E}[(z - \mu)^\top A^{-1} (z - \mu)] = n", "= n", "= 1"),
    (NORMAL, r"Bz + u \sim \mathcal{N}(B \mu + u, B A B^\top)", r"B A B^\top", r"B^\top A B"),
    (MOMENTS, r"\mathbb{E}[z^\top B z] = \operatorname{tr}(BA) + u^\top B u", r" + u^\top B u", ""),
    (LINEAR, r"\operatorname{Cov}(Hy, (I - H) y) = 0", "(I - H) y", "y"),
    ([*BLOCKS, r"\det(D) \neq 0"], r"\det(M) = \det(D) \det(A - B D^{-1} C)", "A - B", "A + B"),
    ([r"A \in \mathbb{R}^{2 \times 2}"], r"A^2 - \operatorname{tr}(A) A + \det(A) I = 0", r"+ \det", r"- \det"),
]
# fmt: on
