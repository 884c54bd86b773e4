"""The commands, characters and words that the reader knows."""

from derive.expressions.functions import FUNCTIONS


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def inverted(**spellings: str) -> dict[str, str]:
    """From each meaning's spellings, parted by spaces, to the meaning of each spelling."""
    return _by_spelling(spellings)


def _by_spelling(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, row in spellings.items() for spelling in row.split()}


FONTS = inverted(
    bold=r"\mathbf \boldsymbol \bm \pmb \textbf \bold \mathbfit \symbf \boldmath",
    vec=r"\vec \overrightarrow \underline",
    cal=r"\mathcal \mathscr \mathfrak",
    bb=r"\mathbb \mathds \mathbbm \Bbb",
    upright=r"\mathrm \mathsf \mathtt \operatorname \operatorname* \mathop",
    italic=r"\mathit \mathnormal",
)
FONT_SWITCHES = inverted(bold=r"\bf", cal=r"\cal", upright=r"\rm \sf \tt", italic=r"\it")
TEXT = words(r"\text \textrm \textit \textsf \texttt \textnormal \textup \textsc \mbox \hbox \emph")
ACCENTS = _by_spelling({
    "hat": "\\hat \\widehat \u0302", "bar": "\\bar \\overline \u0304 \u0305", "tilde": "\\tilde \\widetilde \u0303",
    "dot": "\\dot \u0307",
})  # fmt: skip
SKIPPED = words(
    r"\, \; \: \! \> \/ ~ $ \displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \nonumber "
    r"\notag \thinspace \enspace \medspace \thickspace \negthinspace \hfill \small \footnotesize \scriptsize \tiny "
    r"\large \Large \normalsize \strut \mathstrut \allowbreak \hline \qedhere \middle \big \Big \bigg \Bigg \bigm "
    r"\Bigm \biggm \Biggm \boxed \ensuremath \smash \mathclap \mathrel \mathbin \mathord \cancel \bcancel \xcancel "
    r"\lefteqn \[ \] \( \)"
)
SKIPPED_WITH_ARGUMENT = words(
    r"\label \tag \tag* \color \textcolor \hspace \hspace* \vspace \phantom \hphantom \vphantom \mspace"
)
SIDES = inverted(left=r"\left \bigl \Bigl \biggl \Biggl \mleft", right=r"\right \bigr \Bigr \biggr \Biggr \mright")
SIDED_BARS = {r"\lvert": ("|", "left"), r"\rvert": ("|", "right"), r"\lVert": ("‖", "left"), r"\rVert": ("‖", "right")}
LAYOUTS = words("align aligned alignat alignedat split equation gather gathered eqnarray multline flalign")
MATRICES = words("matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix psmallmatrix bsmallmatrix array")
CASES = frozenset({"cases", "dcases"})

RELATIONS = _by_spelling({
    "=": r"= \equiv ≡", ":=": r":= \coloneqq \triangleq \doteq \defeq ≔ ≜", "=:": r"=: \eqqcolon",
    "!=": r"\neq \ne ≠", "<": r"< \lt", ">": r"> \gt", "<=": r"<= \le \leq \leqslant \leqq ≤ ⩽",
    ">=": r">= \ge \geq \geqslant \geqq ≥ ⩾", "succ": r"\succ ≻", "succeq": r"\succeq \succcurlyeq ⪰ ≽",
    "prec": r"\prec ≺", "preceq": r"\preceq \preccurlyeq ⪯ ≼", "in": r"\in ∈", "~": r"\sim \thicksim ∼",
    "perp": r"\perp \bot \indep \Perp ⊥ ⟂ ⫫", "approx": r"\approx \simeq \cong ≈ ≃", "propto": r"\propto ∝",
    "gets": r"\gets \leftarrow \longleftarrow ←", "to": r"\to \rightarrow \mapsto \longrightarrow → ↦",
})  # fmt: skip
SIGNS = _by_spelling({
    "+": "+", "-": "- − –", "·": r"\cdot \cdotp \bullet · ⋅ ∙", "×": r"\times ×", "*": r"* \ast \star ∗ ⋆",
    "/": r"/ \div ÷", "⊙": r"\odot \circ ⊙ ∘", "⊘": r"\oslash ⊘", "⊤": r"\top \intercal ⊤ ⊺", "'": r"' \prime ′ ’",
    "†": r"\dagger \dag †", "∞": r"\infty ∞", ":": r": \colon", ",": ",", ";": ";", ".": ".", "^": "^", "_": "_",
    "…": r"... \dots \ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \hdots … ⋯ ⋮", "±": r"\pm ±", "&": "&",
    "(": "(", ")": ")", "[": r"[ \lbrack", "]": r"] \rbrack", "{": "{", "}": "}", r"\{": r"\{ \lbrace",
    r"\}": r"\} \rbrace", "⟨": r"\langle ⟨ 〈", "⟩": r"\rangle ⟩ 〉", "|": r"| \vert \mid ∣",
    "‖": r"\| \Vert \parallel ‖ ∥",
    "row": r"\\ \cr \newline", "gap": r"\quad \qquad", "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
    "over": r"\over", "root": r"\sqrt √", "substack": r"\substack",
    "!": "!", "binom": r"\binom \dbinom \tbinom", "norm": r"\norm", "abs": r"\abs",
})  # fmt: skip
CONNECTIVES = _by_spelling({
    "⇒": r"\Rightarrow \implies \Longrightarrow \therefore ⇒ ⟹ ∴", "∀": r"\forall ∀", "because": r"\because ∵",
    "⇔": r"\Leftrightarrow \iff \Longleftrightarrow ⇔ ⟺", "and": r"\land \wedge ∧",
})  # fmt: skip
BIG_OPERATORS = inverted(
    sum=r"\sum ∑",
    prod=r"\prod ∏",
    nabla=r"\nabla \triangledown \bigtriangledown ∇",
    partial=r"\partial ∂",
    int=r"\int ∫",
)
# Read with or without a backslash; after \operatorname or \mathrm, in any letter case.
FUNCTION_WORDS = {name: name for name in FUNCTIONS} | inverted(
    log="ln", sign="sgn", relu="ReLU", sigmoid="sigm logistic expit", loggamma="lgamma", arctan="atan",
    trace="tr Tr trace Trace", det="det Det", rank="rank Rank rk", diag="diag Diag", softmax="softmax Softmax",
    logsumexp="logsumexp LSE lse", max="max", min="min", var="Var var", cov="Cov cov", corr="Corr corr", sd="sd SD std",
    sech="sech", argmin="argmin", argmax="argmax", arg="arg", lim="lim", sup="sup", inf="inf", vec="vec",
)  # fmt: skip
# Names of several letters that authors leave in italics. Four or more small letters that spell a word are one too.
ACRONYMS = words("RSS TSS ESS SSE SSR SST MSE RMSE MAE NLL BCE OLS GLS WLS MLE MAP PRESS ELBO new old LL( KL( CE( SS_")
CONSTANT_WORDS = frozenset({"const", "constant", "constants", "cst", "cte"})
LETTER_VARIANTS = {"varSigma": "Sigma", "varPhi": "Phi", "varOmega": "Omega", "varTheta": "Theta", "varGamma": "Gamma"}
SHORTHANDS = {r"\R": "R", r"\Reals": "R", r"\reals": "R", r"\Re": "R", r"\E": "E"}  # of blackboard letters
UNSUPPORTED = {
    r"\otimes": "Kronecker products", "⊗": "Kronecker products",
    r"\mp": "∓", r"\cup": "unions", r"\cap": "intersections", r"\subset": "subsets", r"\subseteq": "subsets",
    r"\lfloor": "rounding", r"\lceil": "rounding", r"\notin": "∉",
}  # fmt: skip

COMMANDS = sorted(
    spelling
    for table in (FONTS, TEXT, ACCENTS, SIDES, SIDED_BARS, RELATIONS, SIGNS, BIG_OPERATORS)
    for spelling in table
    if spelling.startswith("\\")
) + [f"\\{word}" for word in FUNCTION_WORDS]
