"""How LaTeX and terminal text spell each construct. The layout rules that they share are in `printer`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from derive.expressions.functions import FUNCTIONS
from derive.expressions.laws import LAWS
from derive.expressions.names import ACCENTS, LETTERS
from derive.expressions.operators import OPERATORS

# Each row: LaTeX, then text. #1, #2, #3 stand for the parts.
_SPELLINGS = {
    "bracket": (r"(#1)", "(#1)"),
    "tall bracket": (r"\left(#1\right)", "(#1)"),
    "minus": ("-", "−"),
    "pi": (r"\pi", "π"),
    "identity": (r"\mathbf{I}", "I"),
    "ones": (r"\mathbf{1}", "𝟏"),
    "zeros": (r"\mathbf{0}", "𝟎"),
    "dot": (r"#1 \cdot #2", "#1·#2"),
    "hadamard": (r"#1 \odot #2", "#1 ⊙ #2"),
    "elementwise power": (r"\odot #1", "⊙#1"),
    "transpose": (r"#1^\top", "#1ᵀ"),
    "inverse transpose": (r"#1^{-\top}", "#1⁻ᵀ"),
    "by": (r" \times ", "×"),
    "abs": (r"\operatorname{abs}", "abs"),
    "trace": (r"\operatorname{tr}", "tr"),
    "det": (r"\det", "det"),
    "rank": (r"\operatorname{rank}", "rank"),
    "diag": (r"\operatorname{diag}", "diag"),
    "softmax": (r"\operatorname{softmax}", "softmax"),
    "max": (r"\max", "max"),
    "min": (r"\min", "min"),
    "var": (r"\operatorname{Var}", "Var"),
    "cov": (r"\operatorname{Cov}", "Cov"),
    "normal": (r"\mathcal{N}", "𝒩"),
    "norm": (r"\|#1\|", "‖#1‖"),
    "tall norm": (r"\left\|#1\right\|", "‖#1‖"),
    "infinity": (r"\infty", "∞"),
    "inner": (r"\langle #1, #2 \rangle", "⟨#1, #2⟩"),
    "tall inner": (r"\left\langle #1, #2 \right\rangle", "⟨#1, #2⟩"),
    "expectation": (r"\mathbb{E}[#1]", "𝔼[#1]"),
    "tall expectation": (r"\mathbb{E}\left[#1\right]", "𝔼[#1]"),
    "indicator": (r"\mathbb{I}[#1]", "𝕀[#1]"),
    "tall indicator": (r"\mathbb{I}\left[#1\right]", "𝕀[#1]"),
    "delta": (r"\delta", "δ"),
    "sum": (r"\sum", "∑"),
    "product": (r"\prod", "∏"),
    "integral": (r"\int", "∫"),
    "differential": (r"\, d#1", "d#1"),
    "limit": (r"\lim", "lim"),
    "tends": (r"#1 \to #2", "#1→#2"),
    "argmin": (r"\arg\min", "argmin"),
    "argmax": (r"\arg\max", "argmax"),
    "order": ("O", "O"),
    "little order": ("o", "o"),
    "up to a factor": (r"#1 \propto #2", "#1 ∝ #2"),
    "up to a term": (r"#1 = #2 + \text{const}", "#1 = #2 + const"),
    "nabla": (r"\nabla", "∇"),
    "partial": (r"\partial ", "∂"),
    "at": (r"\left.#1\right|_{#2}", "(#1 at #2)"),
    "matrix": (r"\begin{pmatrix} #1 \end{pmatrix}", "[#1]"),
    "next cell": (" & ", ", "),
    "next row": (r" \\ ", "; "),
    "in set": (r"#1 \in \{#2\}", "#1 ∈ {#2}"),
    "words": (r"#1 \text{ #2}", "#1 #2"),
    "given": (r"#1 \mid #2", "#1 | #2"),
    "average": (r"\mathbb{E}#1[#2]", "𝔼#1[#2]"),
    "tall average": (r"\mathbb{E}#1\left[#2\right]", "𝔼#1[#2]"),
    "divergence": (r"\operatorname{KL}", "KL"),
    "against": (r"#1 \,\|\, #2", "#1 ‖ #2"),
    "independent": (r" \perp ", " ⊥ "),
    "event not": ("#1^{c}", "#1ᶜ"),
    "event and": (r"#1 \cap #2", "#1 ∩ #2"),
    "event or": (r"#1 \cup #2", "#1 ∪ #2"),
    "event without": (r"#1 \setminus #2", "#1 ∖ #2"),
    "union": (r"\bigcup", "⋃"),
    "intersection": (r"\bigcap", "⋂"),
    "run": (r"#1, \dots, #2", "#1, …, #2"),
    "~": (r"\sim", "∼"),
    "=": ("=", "="),
    "!=": (r"\neq", "≠"),
    "<": ("<", "<"),
    "<=": (r"\leq", "≤"),
    ">": (">", ">"),
    ">=": (r"\geq", "≥"),
    "succ": (r"\succ", "≻"),
    "succeq": (r"\succeq", "⪰"),
}
_SPELLINGS |= {f"function {row.name}": (row.latex, row.text) for row in FUNCTIONS.values()}
_SPELLINGS |= {f"law {row.name}": (row.latex, row.text) for row in LAWS.values()}
_SPELLINGS |= {f"operator {row.name}": (row.latex, row.text) for row in OPERATORS.values()}

_SCRIPTS = {
    "_": dict(zip("0123456789+-−=()aehijklmnoprstuvxβγρφχ,", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ,", strict=True)),
    "^": dict(zip("0123456789+-−=()dijkmnptKNT*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵈⁱʲᵏᵐⁿᵖᵗᴷᴺᵀ*", strict=True)),
}
_CHARACTERS = LETTERS | {
    "star": "*",
    "ast": "*",
    "prime": "′",
    "top": "T",
    "mid": "| ",
    "partial": "∂",
    "Pr": "Pr",
    "langle": "⟨",
    "rangle": "⟩",
}


def fill(template: str, *parts: str) -> str:
    return _as_format(template).format(None, *parts)


@lru_cache(4096)
def _as_format(template: str) -> str:
    return re.sub(r"#(\d)", r"{\1}", template.replace("{", "{{").replace("}", "}}"))


def _text_script(mark: str, content: str) -> str:
    tight = content.replace(" ", "")
    if all(character in _SCRIPTS[mark] for character in tight):
        return "".join(_SCRIPTS[mark][character] for character in tight)
    is_bracketed = content[:1] + content[-1:] == "()" and content.count("(") == 1
    return f"{mark}{content}" if content.isalnum() or is_bracketed else f"{mark}({content})"


@lru_cache(4096)
def _text_label(label: str, *parts: str) -> str:
    """Turn the LaTeX of a name into text: fonts go, accents combine and scripts shrink."""
    text = re.sub(r"\\([A-Za-z]+) ?", lambda command: _CHARACTERS.get(command[1], command[0]), label)
    accent = re.compile(rf"\\(?:wide)?({'|'.join(ACCENTS)}|overline)\s*((?:\\[A-Za-z]+|[{{\s])*[^\W\d_])")
    while found := accent.search(text):
        text = text.replace(found[0], found[2] + ACCENTS.get(found[1], ACCENTS["bar"]), 1)
    text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"\1/\2 ", text)
    text = re.sub(r"\\[A-Za-z]+ ?|\\.", "", text)
    text = re.sub(r"([_^])(#\d|[^{])", r"\1{\2}", text)

    def close(group: re.Match[str]) -> str:
        return _text_script(group[1], fill(group[2], *parts)) if group[1] else group[2]

    groups = 1
    while groups:
        text, groups = re.subn(r"([_^]?)\{([^{}]*)\}", close, text)
    return fill(text, *parts)


@dataclass(frozen=True)
class Dialect:
    spellings: Mapping[str, str]
    label: Callable[..., str]  # fills a name's LaTeX with its printed arguments
    script: Callable[[str, str], str]  # a subscript ("_") or a superscript ("^")
    stacks_fractions: bool


LATEX = Dialect(
    {key: row[0] for key, row in _SPELLINGS.items()}, fill, lambda mark, content: f"{mark}{{{content}}}", True
)
TEXT = Dialect({key: row[1] for key, row in _SPELLINGS.items()}, _text_label, _text_script, False)
