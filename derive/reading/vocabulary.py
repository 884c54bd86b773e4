"""The commands, characters and words that the reader knows."""

from derive.expressions.functions import FUNCTIONS


def _table(**spellings: str) -> dict[str, str]:
    return _inverted(spellings)


def _inverted(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, row in spellings.items() for spelling in row.split()}


FONTS = _table(
    bold=r"\mathbf \boldsymbol \bm \pmb \textbf \bold \mathbfit \symbf \boldmath",
    vec=r"\vec \overrightarrow \underline",
    cal=r"\mathcal \mathscr \mathfrak",
    bb=r"\mathbb \mathds \mathbbm \Bbb",
    upright=r"\mathrm \mathsf \mathtt \operatorname \operatorname* \mathop",
    italic=r"\mathit \mathnormal",
)
FONT_SWITCHES = _table(bold=r"\bf", cal=r"\cal", upright=r"\rm \sf \tt", italic=r"\it")
TEXT = frozenset(
    [
        r"\text",
        r"\textrm",
        r"\textit",
        r"\textsf",
        r"\texttt",
        r"\textnormal",
        r"\textup",
        r"\textsc",
        r"\mbox",
        r"\hbox",
        r"\emph",
    ]
)
ACCENTS = _inverted({
    "hat": "\\hat \\widehat \u0302", "bar": "\\bar \\overline \u0304 \u0305", "tilde": "\\tilde \\widetilde \u0303",
    "dot": "\\dot \u0307",
})  # fmt: skip
SKIPPED = frozenset(
    [
        r"\,",
        r"\;",
        r"\:",
        r"\!",
        r"\>",
        r"\/",
        r"~",
        r"$",
        r"\displaystyle",
        r"\textstyle",
        r"\scriptstyle",
        r"\scriptscriptstyle",
        r"\limits",
        r"\nolimits",
        r"\nonumber",
        r"\notag",
        r"\thinspace",
        r"\enspace",
        r"\medspace",
        r"\thickspace",
        r"\negthinspace",
        r"\hfill",
        r"\small",
        r"\footnotesize",
        r"\scriptsize",
        r"\tiny",
        r"\large",
        r"\Large",
        r"\normalsize",
        r"\strut",
        r"\mathstrut",
        r"\allowbreak",
        r"\hline",
        r"\qedhere",
        r"\middle",
        r"\big",
        r"\Big",
        r"\bigg",
        r"\Bigg",
        r"\bigm",
        r"\Bigm",
        r"\biggm",
        r"\Biggm",
        r"\boxed",
        r"\ensuremath",
        r"\smash",
        r"\mathclap",
        r"\mathrel",
        r"\mathbin",
        r"\mathord",
        r"\cancel",
        r"\bcancel",
        r"\xcancel",
        r"\lefteqn",
        r"\[",
        r"\]",
        r"\(",
        r"\)",
    ]
)
SKIPPED_WITH_ARGUMENT = frozenset(
    [
        r"\label",
        r"\tag",
        r"\tag*",
        r"\color",
        r"\textcolor",
        r"\hspace",
        r"\hspace*",
        r"\vspace",
        r"\phantom",
        r"\hphantom",
        r"\vphantom",
        r"\mspace",
    ]
)
SIDES = _table(left=r"\left \bigl \Bigl \biggl \Biggl \mleft", right=r"\right \bigr \Bigr \biggr \Biggr \mright")
SIDED_BARS = {r"\lvert": ("|", "left"), r"\rvert": ("|", "right"), r"\lVert": ("‖", "left"), r"\rVert": ("‖", "right")}
LAYOUTS = frozenset(
    [
        "align",
        "aligned",
        "alignat",
        "alignedat",
        "split",
        "equation",
        "gather",
        "gathered",
        "eqnarray",
        "multline",
        "flalign",
    ]
)
MATRICES = frozenset(
    ["matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "smallmatrix", "psmallmatrix", "bsmallmatrix", "array"]
)
CASES = frozenset({"cases", "dcases"})

RELATIONS = _inverted({
    "=": r"= \equiv ≡", ":=": r":= \coloneqq \triangleq \doteq \defeq ≔ ≜", "=:": r"=: \eqqcolon",
    "!=": r"\neq \ne ≠", "<": r"< \lt", ">": r"> \gt", "<=": r"<= \le \leq \leqslant \leqq ≤ ⩽",
    ">=": r">= \ge \geq \geqslant \geqq ≥ ⩾", "succ": r"\succ ≻", "succeq": r"\succeq \succcurlyeq ⪰ ≽",
    "prec": r"\prec ≺", "preceq": r"\preceq \preccurlyeq ⪯ ≼", "in": r"\in ∈", "~": r"\sim \thicksim ∼",
    "perp": r"\perp \bot \indep \Perp ⊥ ⟂ ⫫", "approx": r"\approx \simeq \cong ≈ ≃", "propto": r"\propto ∝",
    "gets": r"\gets \leftarrow \longleftarrow ←", "to": r"\to \rightarrow \mapsto \longrightarrow → ↦",
})  # fmt: skip
SIGNS = _inverted({
    "+": "+", "-": "- − –", "·": r"\cdot \cdotp \bullet · ⋅ ∙", "×": r"\times ×", "*": r"* \ast \star ∗ ⋆",
    "/": r"/ \div ÷", "⊙": r"\odot \circ ⊙ ∘", "⊘": r"\oslash ⊘", "⊤": r"\top \intercal ⊤ ⊺", "'": r"' \prime ′ ’",
    "†": r"\dagger \dag †", "∞": r"\infty ∞", ":": r": \colon", ",": ",", ";": ";", ".": ".", "^": "^", "_": "_",
    "…": r"... \dots \ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \hdots … ⋯ ⋮", "±": r"\pm ±", "&": "&",
    "(": "(", ")": ")", "[": r"[ \lbrack", "]": r"] \rbrack", "{": "{", "}": "}", r"\{": r"\{ \lbrace",
    r"\}": r"\} \rbrace", "⟨": r"\langle ⟨ 〈", "⟩": r"\rangle ⟩ 〉", "|": r"| \vert \mid ∣", "‖": r"\| \Vert \parallel ‖ ∥",
    "row": r"\\ \cr \newline", "gap": r"\quad \qquad", "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
    "over": r"\over", "root": r"\sqrt √", "substack": r"\substack", "norm": r"\norm", "abs": r"\abs",
})  # fmt: skip
CONNECTIVES = _inverted({
    "⇒": r"\Rightarrow \implies \Longrightarrow \therefore ⇒ ⟹ ∴", "∀": r"\forall ∀", "because": r"\because ∵",
    "⇔": r"\Leftrightarrow \iff \Longleftrightarrow ⇔ ⟺", "and": r"\land \wedge ∧",
})  # fmt: skip
BIG_OPERATORS = _table(
    sum=r"\sum ∑",
    prod=r"\prod ∏",
    nabla=r"\nabla \triangledown \bigtriangledown ∇",
    partial=r"\partial ∂",
    int=r"\int ∫",
)
# Read with or without a backslash; after \operatorname or \mathrm, in any letter case.
FUNCTION_WORDS = {name: name for name in FUNCTIONS} | _table(
    log="ln", sign="sgn", relu="ReLU", sigmoid="sigm logistic expit", loggamma="lgamma", arctan="atan",
    trace="tr Tr trace Trace", det="det Det", rank="rank Rank rk", diag="diag Diag", softmax="softmax Softmax",
    logsumexp="logsumexp LSE lse", max="max", min="min", var="Var var", cov="Cov cov", corr="Corr corr", sd="sd SD std",
    sech="sech", argmin="argmin", argmax="argmax", arg="arg", lim="lim", sup="sup", inf="inf", vec="vec",
)  # fmt: skip
# Names of several letters that authors leave in italics. Four or more small letters that spell a word are one too.
ACRONYMS = frozenset(
    [
        "RSS",
        "TSS",
        "ESS",
        "SSE",
        "SSR",
        "SST",
        "MSE",
        "RMSE",
        "MAE",
        "NLL",
        "BCE",
        "OLS",
        "GLS",
        "WLS",
        "MLE",
        "MAP",
        "PRESS",
        "ELBO",
        "new",
        "old",
    ]
)
CONSTANT_WORDS = frozenset({"const", "constant", "constants", "cst", "cte"})
LETTER_VARIANTS = {"varSigma": "Sigma", "varPhi": "Phi", "varOmega": "Omega", "varTheta": "Theta", "varGamma": "Gamma"}
SHORTHANDS = {r"\R": "R", r"\Reals": "R", r"\reals": "R", r"\Re": "R", r"\E": "E"}  # of blackboard letters
UNSUPPORTED = {
    r"\otimes": "Kronecker products", "⊗": "Kronecker products", r"\binom": "binomial coefficients", "!": "factorials",
    r"\mp": "∓", r"\cup": "unions", r"\cap": "intersections", r"\subset": "subsets", r"\subseteq": "subsets",
    r"\Pr": "probabilities of events", r"\lfloor": "rounding", r"\lceil": "rounding", r"\notin": "∉",
}  # fmt: skip

COMMANDS = sorted(
    spelling
    for table in (FONTS, TEXT, ACCENTS, SIDES, SIDED_BARS, RELATIONS, SIGNS, BIG_OPERATORS)
    for spelling in table
    if spelling.startswith("\\")
) + [f"\\{word}" for word in FUNCTION_WORDS]
