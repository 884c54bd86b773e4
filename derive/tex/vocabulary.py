"""The commands, characters and words that the reader knows."""

from derive.expressions import FUNCTIONS, OPERATORS


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def commands(text: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in text.split())


def inverted(**spellings: str) -> dict[str, str]:
    """From each meaning's spellings, parted by spaces, to the meaning of each spelling."""
    return _by_spelling(spellings)


def _by_spelling(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, row in spellings.items() for spelling in row.split()}


FONTS = inverted(
    bold=r"\mathbf \boldsymbol \bm \pmb \textbf \bold \mathbfit \symbf \boldmath",
    vec=r"\vec \overrightarrow \underline",
    cal=r"\mathcal \mathscr",
    frak=r"\mathfrak",
    bb=r"\mathbb \mathds \mathbbm \Bbb",
    upright=r"\mathrm \mathsf \mathtt \operatorname \operatorname* \operatornamewithlimits \mathop",
    italic=r"\mathit \mathnormal",
)
FONT_SWITCHES = inverted(bold=r"\bf", cal=r"\cal", upright=r"\rm \sf \tt", italic=r"\it")
TEXT = commands("text textrm textit textsf texttt textnormal textup textsc mbox hbox emph intertext shortintertext")
ACCENTS = _by_spelling({
    "hat": "\\hat \\widehat \u0302", "bar": "\\bar \\overline \u0304 \u0305", "tilde": "\\tilde \\widetilde \u0303",
    "dot": "\\dot \u0307", "mathring": "\\mathring",
})  # fmt: skip

# Layout: the closed list of what has no part in a formula's meaning.
SPACES = words(r"\, \; \: \> ~") | {"\\ "}
LAYOUT = {"$", "\u200b"} | commands(
    r"! / [ ] ( ) displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag thinspace "
    "enspace medspace thickspace negthinspace space small footnotesize scriptsize tiny large Large LARGE "
    "huge Huge normalsize strut mathstrut allowbreak displaybreak hline qedhere qed square blacksquare checkmark "
    "relax xspace protect centering noindent pause big Big bigg Bigg"
)
LAYOUT_WITH_ARGUMENT = commands(
    "label tag tag* color textcolor mathcolor colorbox vspace phantom hphantom vphantom mspace cite footnote require "
    "htmlClass class textcircled"
)
WRAPPERS = commands(
    "boxed fbox ensuremath smash mathclap mathrlap mathllap mathrel mathbin mathord cancel bcancel xcancel lefteqn "
    "shoveleft shoveright alert bbox underbrace overbrace underbracket overbracket"
)
LAYOUT_ENVIRONMENTS = words(
    "align aligned alignat alignedat split equation gather gathered eqnarray multline multlined flalign subequations"
)

SIDES = inverted(
    left=r"\left \bigl \Bigl \biggl \Biggl \mleft",
    right=r"\right \bigr \Bigr \biggr \Biggr \mright",
    middle=r"\middle \bigm \Bigm \biggm \Biggm",
)
SIDED_BARS = {
    r"\lvert": ("|", "left"), r"\rvert": ("|", "right"), r"\lVert": ("‖", "left"), r"\rVert": ("‖", "right"),
}  # fmt: skip
MATRICES = words("matrix pmatrix bmatrix Bmatrix vmatrix smallmatrix psmallmatrix bsmallmatrix array")
PLAIN_TABLES = commands("matrix pmatrix cases")  # plain TeX's, which take their cells as an argument
CASES = frozenset({"cases", "dcases"})

RELATIONS = _by_spelling({
    "=": r"= == \equiv ≡", ":=": r":= \coloneqq \coloneq \triangleq \doteq \defeq \eqdef ≔ ≜ ≝", "=:": r"=: \eqqcolon",
    "!=": r"\neq \ne ≠", "<": r"< \lt", ">": r"> \gt", "<=": r"<= \le \leq \leqslant \leqq ≤ ⩽",
    ">=": r">= \ge \geq \geqslant \geqq ≥ ⩾", "succ": r"\succ ≻", "succeq": r"\succeq \succcurlyeq ⪰ ≽",
    "prec": r"\prec ≺", "preceq": r"\preceq \preccurlyeq ⪯ ≼", "in": r"\in ∈", "notin": r"\notin ∉",
    "subset": r"\subset \subseteq ⊂ ⊆", "~": r"\sim \thicksim ∼", "perp": r"\perp \bot \indep \Perp ⊥ ⟂ ⫫",
    "approx": r"\approx \simeq \cong \approxeq \lesssim \gtrsim \asymp ≈ ≃", "<<": r"\ll ≪", ">>": r"\gg ≫",
    "propto": r"\propto ∝",
    "gets": r"\gets \leftarrow \longleftarrow ←", "to": r"\to \rightarrow \mapsto \longrightarrow → ↦",
    "down to": r"\downarrow \searrow ↓", "up to": r"\uparrow \nearrow ↑",
})  # fmt: skip
SIGNS = _by_spelling({
    "+": "+", "-": "- − –", "·": r"\cdot \cdotp \bullet · ⋅ ∙", "×": r"\times ×", "*": r"* \ast \star ∗ ⋆",
    "/": r"/ \div ÷", "⊙": r"\odot ⊙", "∘": r"\circ ∘", "⊘": r"\oslash ⊘", "⊗": r"\otimes ⊗",
    "⊤": r"\top \intercal ⊤ ⊺", "'": r"' \prime ′ ’", "†": r"\dagger \dag †", "∞": r"\infty ∞", ":": r": \colon",
    ",": ", ，", ";": ";", ".": ".", "^": "^", "_": r"_ \_", "±": r"\pm ±", "&": "&", "!": "!", "%": r"\%",
    "…": r"... \dots \ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \hdots … ⋯ ⋮",
    "(": "(", ")": ")", "[": r"[ \lbrack \llbracket ⟦", "]": r"] \rbrack \rrbracket ⟧",
    "{": "{", "}": "}", r"\{": r"\{ \lbrace",
    r"\}": r"\} \rbrace", "⟨": r"\langle ⟨ 〈", "⟩": r"\rangle ⟩ 〉", "⌊": r"\lfloor ⌊", "⌋": r"\rfloor ⌋",
    "⌈": r"\lceil ⌈", "⌉": r"\rceil ⌉", "|": r"| \vert \mid \arrowvert ∣", "‖": r"\| \Vert \parallel ‖ ∥",
    "∪": r"\cup \vee \lor ∪ ∨", "∩": r"\cap ∩", "∖": r"\setminus \backslash ∖", "¬": r"\neg \lnot ¬",
    "∅": r"\emptyset \varnothing ∅", "row": r"\\ \cr \newline", "gap": r"\quad \qquad \hfill \eqno",
    "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac", "over": r"\over", "choose": r"\choose",
    "root": r"\sqrt √", "substack": r"\substack", "binom": r"\binom \dbinom \tbinom", "norm": r"\norm", "abs": r"\abs",
})  # fmt: skip
CONNECTIVES = _by_spelling({
    "⇒": r"\Rightarrow \implies \Longrightarrow \therefore => ⇒ ⟹ ∴", "∀": r"\forall ∀", "because": r"\because ∵",
    "⇔": r"\Leftrightarrow \iff \Longleftrightarrow ⇔ ⟺", "and": r"\land \wedge ∧",
})  # fmt: skip
BIG_OPERATORS = inverted(
    sum=r"\sum ∑",
    prod=r"\prod ∏",
    nabla=r"\nabla \triangledown \bigtriangledown ∇",
    partial=r"\partial ∂",
    int=r"\int ∫",
    union=r"\bigcup ⋃",
    intersection=r"\bigcap ⋂",
)
# Read with or without a backslash; after \operatorname or \mathrm, in any letter case.
FUNCTION_WORDS = {
    spelling: name for table in (FUNCTIONS, OPERATORS) for name in table for spelling in table[name].spellings
} | inverted(
    trace="tr Tr trace Trace", det="det Det", rank="rank Rank rk", diag="diag Diag", softmax="softmax Softmax",
    logsumexp="logsumexp LSE lse", max="max maximize maximise", min="min minimize minimise", var="Var var",
    cov="Cov cov", corr="Corr corr Cor cor", sd="sd SD std", argmin="argmin", argmax="argmax", arg="arg",
    lim="lim", sup="sup", inf="inf",
)  # fmt: skip
# Words that are prose even without \text, and even as the only word in it.
PROSE = words(
    "if iff is are for and or all any each with where when then so by since because otherwise else has have iid "
    "subject thus hence therefore gives let symmetric positive invertible orthogonal diagonal idempotent independent "
    "random full nonsingular"
)
# Names of several letters that authors leave in italics. Four or more small letters that spell a word are one too.
ACRONYMS = words("RSS TSS ESS SSE SSR SST MSE RMSE MAE NLL BCE OLS GLS WLS MLE MAP PRESS ELBO new old LL( KL( CE( SS_")
NUMBERED = words("a b h u v w x y z beta theta mu sigma")  # x2 is x₂
CONSTANT_WORDS = frozenset({"const", "constant", "constants", "cst", "cte"})
LETTER_VARIANTS = {f"var{name}": name for name in ("Sigma", "Phi", "Omega", "Theta", "Gamma", "Delta", "Lambda", "Psi")}
DOTLESS = {r"\imath": "i", r"\jmath": "j"}
SHORTHANDS = {r"\R": "R", r"\Reals": "R", r"\reals": "R", r"\Re": "R", r"\E": "E", r"\N": "N"}  # of blackboard letters

COMMANDS = sorted(
    spelling
    for table in (FONTS, TEXT, ACCENTS, SIDES, SIDED_BARS, RELATIONS, SIGNS, BIG_OPERATORS)
    for spelling in table
    if spelling.startswith("\\")
) + [f"\\{word}" for word in FUNCTION_WORDS]
