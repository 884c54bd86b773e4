"""Random formulas as tokens, in many people's spellings, with values that owe nothing to chalkproof's printer."""

import random
from dataclasses import dataclass

import numpy as np

LETTERS = {"s": "ab", "v": "uv", "m": "AB"}  # scalars, vectors and matrices
_RNG = np.random.default_rng(0)
VALUES = {
    letter: _RNG.uniform(0.5, 1.5, shape) + (np.eye(3) if kind == "m" else 0)
    for (kind, letters), shape in zip(LETTERS.items(), [(), 3, (3, 3)], strict=True)
    for letter in letters
}


def given(names=None):
    sets = {"s": "", "v": "^n", "m": r"^{n \times n}"}
    return [
        rf"{(names or {}).get(letter, letter)} \in \mathbb{{R}}{sets[kind]}"
        for kind, letters in LETTERS.items()
        for letter in letters
    ]


BRACKETS = ["( # )", r"\left( # \right)", r"\bigl( # \bigr)", r"\Big[ # \Big]"]
TURNS = ["^ T", r"^ \top", r"^ \mathsf{T}", r"^ \intercal"]
FRACTIONS = [r"\frac { #0 } { #1 }", r"\dfrac { #0 } { #1 }", r"{ #0 \over #1 }", "#0 / #1"]
# The kind of the result, those of the operands, the value, and the spellings.
RULES = [
    *((kind, kind * 2, np.add, ["#0 + #1", r"#0 \,+\, #1", r"#0 \textcolor{red}{ + #1 }"]) for kind in "svm"),
    *((kind, kind * 2, np.subtract, ["#0 - #1", "#0 − #1", r"#0 {\color{blue} - #1 }"]) for kind in "svm"),
    *((kind, "s" + kind, np.multiply, [r"#0 \cdot #1", r"#0 \times #1", "#0 · #1"]) for kind in "svm"),
    ("s", "ss", np.divide, FRACTIONS),
    ("s", "s", np.square, ["#0 ^ 2", "#0 ^ { 2 }", "#0 ²"]),
    ("s", "s", np.tanh, [r"\tanh ( #0 )", r"\operatorname{tanh} \left( #0 \right)", "tanh ( #0 )"]),
    ("s", "vv", np.dot, [*(f"#0 {turn} #1" for turn in TURNS), r"\langle #0 , #1 \rangle", r"#0 \cdot #1"]),
    ("s", "v", np.linalg.norm, [r"\| #0 \|", r"\lVert #0 \rVert _ 2", r"\left\| #0 \right\|", "‖ #0 ‖"]),
    ("s", "v", lambda u: np.abs(u).sum(), [r"\| #0 \| _ 1", r"\Vert #0 \Vert _ { 1 }"]),
    ("s", "m", np.trace, [r"\operatorname{tr} ( #0 )", r"\mathrm{Tr} \left[ #0 \right]", r"\text{trace} ( #0 )"]),
    ("s", "m", np.linalg.det, [r"\det ( #0 )", r"\left| #0 \right|", r"\mathrm{det} ( #0 )"]),
    ("v", "mv", np.matmul, ["#0 #1", r"#0 \, #1", r"#0 \cdot #1"]),
    ("v", "vv", np.multiply, [r"#0 \odot #1", "#0 ⊙ #1"]),
    ("m", "mm", np.matmul, ["#0 #1", r"#0 \; #1", r"#0 \cdot #1"]),
    ("m", "m", np.transpose, [f"#0 {turn}" for turn in TURNS]),
    ("m", "vv", np.outer, [f"#0 #1 {turn}" for turn in TURNS]),
]


@dataclass
class Formula:
    kind: str
    letter: str = ""
    rule: tuple = ()
    operands: tuple = ()

    @property
    def value(self):
        return VALUES[self.letter] if self.letter else self.rule[2](*(each.value for each in self.operands))

    def tokens(self, rng, names=None):
        if self.letter:
            fonts = ["#"] if self.kind == "s" else ["#", r"\mathbf{#}", r"\boldsymbol{#}", r"{\bf #}"]
            return [rng.choice(fonts).replace("#", (names or {}).get(self.letter, self.letter))]
        found = []
        for token in rng.choice(self.rule[3]).split():
            if token[0] != "#":
                found.append(token)
                continue
            operand = self.operands[int(token[1])]
            inner = operand.tokens(rng, names)
            *opening, _ = (bracket := rng.choice(BRACKETS).split())[:2]
            found += inner if operand.letter else [*opening, *inner, bracket[-1]]
        return found

    def latex(self, seed, names=None):
        return " ".join(self.tokens(random.Random(seed), names))


def random_formula(seed, kind="s", depth=2):
    rng = random.Random(seed)

    def build(kind, depth):
        if not depth:
            return Formula(kind, rng.choice(LETTERS[kind]))
        rule = rng.choice([rule for rule in RULES if rule[0] == kind])
        return Formula(kind, "", rule, tuple(build(each, rng.randint(depth // 2, depth - 1)) for each in rule[1]))

    return build(kind, depth)
