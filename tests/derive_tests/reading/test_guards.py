"""Properties of the reader, on seeded random formulas. The prover and the oracle both trust it, so these guard it."""

import contextlib
import random

import numpy as np
import pytest

import numeric
from derive.errors import InputError
from derive.reading import parse, read_claim
from derive.tex import vocabulary as v
from numeric.documents import check_document
from tests.derive_tests.reading.spellings import VALUES, given, random_formula


def value_of(latex):
    return numeric.lambdify(list(VALUES), parse(latex, given()))(*VALUES.values())


@pytest.mark.parametrize("seed", range(25))
def test_spelling_does_not_matter(seed):
    formula = random_formula(seed, "ssvm"[seed % 4], depth=3)
    for spelling in range(2):
        latex = formula.latex(f"{seed} {spelling}")
        np.testing.assert_allclose(value_of(latex), formula.value, rtol=1e-7, atol=1e-9, err_msg=latex)


def meanings(claim, givens):
    """All that a verdict could rest on; None if the text is refused."""
    with contextlib.suppress(InputError):
        readings = read_claim(claim, givens)
        return [(x.links, x.context.hypotheses, x.context.definitions, len(x.doubts)) for x in readings]
    return None


ARRAYS = [r"X \in \mathbb{R}^{n \times p}", r"u, v \in \mathbb{R}^n"]
# Tokens stand apart. None here is layout, or a second way to say what another one says.
WRITTEN = [
    r"\sum_{ i = 2 }^{ n - 1 } u _ i ^ 2 \leq \| v \| _ 1 ^ 3",
    r"X_{ : , 2 } ^ T u = \hat{ b }_{ \text{old} } ^ *",
    r"\frac{ \partial ^ 2 }{ \partial a ^ 2 } \log _ 2 ( a + b ) \neq \sqrt[ 3 ]{ - a }",
    r"\int _ 0 ^ b t ^ 2 d t = \binom{ b }{ 3 } !",
    r"\det \begin{pmatrix} a & 2 \\ 3 & b \end{pmatrix} > \lfloor 1 . 5 a \rfloor",
    r"\sum_{ i \neq j } u _ i v _ j = \max ( a , 2 ) \text{\ if\ } a > 1",
]
GIVEN = [r"X_{ : , 1 } = 2 X_{ : , 2 }", r"u _ 2 = a + 1", r"u _ i > 2 v _ i", r"u _ i = 3 , i > 2"]


def changes(text):
    """The text without one token, and with another letter or digit for one."""
    tokens = text.replace(r"\ ", "~").split()
    for place, token in enumerate(tokens):
        others = ["7"] if token.isdigit() else ["c"] if token in ("a", "b", "u", "v") else []
        for other in ["", *others]:
            yield " ".join([*tokens[:place], other, *tokens[place + 1 :]])


@pytest.mark.parametrize("claim", WRITTEN)
def test_no_token_of_a_claim_is_dropped(claim):
    whole = meanings(claim, ARRAYS)
    assert whole
    same = [changed for changed in changes(claim) if meanings(changed, ARRAYS) == whole]
    # A comma between two subscripts only parts them.
    assert [changed for changed in same if changed.count(",") == claim.count(",")] == []


@pytest.mark.parametrize("fact", GIVEN)
def test_no_token_of_a_given_is_dropped(fact):
    claim = r"\|X^T u\| = a"
    whole = meanings(claim, [*ARRAYS, fact])
    assert whole[0][1], "it is no hypothesis"
    same = [changed for changed in changes(fact) if meanings(claim, [*ARRAYS, changed]) == whole]
    assert [changed for changed in same if changed.count(",") == fact.count(",")] == []


def test_only_layout_can_be_added_without_effect():
    layout = {*v.LAYOUT, *v.SPACES, r"\quad", r"\qquad", r"\hfill", r"\eqno", r"\\", r"\cr", r"\newline", "&"}
    plain = meanings("a b = c", [])
    silent = {token for token in {*v.COMMANDS, *v.SIGNS, *layout} if meanings(f"a {token} b = c", []) == plain}
    respelt = {
        ".",
        r"\substack",
        r"\diag",
        r"\Diag",
        *v.FONTS,
        *v.TEXT,
        *v.SIDES,
        *(sign for sign, meaning in v.SIGNS.items() if meaning in "·×*⊙∘"),
    }
    assert v.LAYOUT <= silent <= layout | respelt


@pytest.mark.parametrize("seed", range(12))
def test_renaming_declared_letters_changes_no_verdict(seed):
    rng, formula = random.Random(seed), random_formula(seed)
    # Letters that mean something else where they are not declared.
    small, capital = rng.sample(["e", "d", "i", "x", r"\pi", r"\delta", r"\lambda", "f"], 4), rng.sample("EPHNOX", 2)
    names = dict(zip("abuvAB", small + capital, strict=True))
    for renaming in (None, names):
        claim = f"{formula.latex(1, renaming)} = {formula.latex(2, renaming)}"
        assert numeric.check(claim, given(renaming)).verdict == "proved", claim
    renamed = parse(formula.latex(1, names), given(names))
    value = numeric.lambdify([name.lstrip("\\") for name in names.values()], renamed)(*VALUES.values())
    np.testing.assert_allclose(value, formula.value, rtol=1e-7, atol=1e-9)


SETTING = (
    r"Let $X \in \mathbb{R}^{n \times p}$, $w \in \mathbb{R}^p$, $y \in \mathbb{R}^n$ and $c \in \mathbb{R}_{++}$."
)
LOSS = r"The loss is $$L(w) = \|Xw - y\|^2 + c \|w\|^2.$$"
GRADIENT = r"Then $$\nabla_w L(w) = 2 X^T (Xw - y) + 2 c w.$$"
STATIONARY = r"Setting it to zero, $$X^T X w + c w = X^T y.$$"
SOLUTION = r"Therefore $$w = (X^T X + c I)^{-1} X^T y.$$"
ENTRY = r"Hence $$(Xw)_i = \sum_{j=1}^p X_{ij} w_j.$$"
NOTES = [SETTING, ENTRY, LOSS, GRADIENT, STATIONARY, SOLUTION]
NEIGHBOURS = [
    r"The matrix $S$ is symmetric, and $z = 0$. Then $$(S + S)^T = 2 S^T.$$",
    r"Suppose that $q \sim \mathcal{N}(0, 1)$. For example, take $\lambda = 0$.",
    r"Define $$g(t) = t^2,$$ so that $$g'(t) = 3t.$$",
]


@pytest.fixture
def verdicts(tmp_path):
    def verdicts(paragraphs):
        path = tmp_path / "notes.md"
        path.write_text("\n\n".join(paragraphs), "utf-8")
        findings = check_document(path).findings
        return {text: [str(x.verdict) for x in findings if x.line == 2 * n + 1] for n, text in enumerate(paragraphs)}

    return verdicts


@pytest.mark.parametrize("neighbour", NEIGHBOURS)
def test_an_unrelated_section_changes_no_verdict(neighbour, verdicts):
    alone, beside = verdicts(NOTES), verdicts(["# One", neighbour, "# Two", *NOTES, "# Three", f"{neighbour} "])
    assert [alone[step] for step in (GRADIENT, SOLUTION, ENTRY)] == [["proved"]] * 3
    assert [beside[step] for step in NOTES] == list(alone.values())


@pytest.mark.parametrize(
    ("step", "right", "wrong"),
    [
        (GRADIENT, "- y", "+ y"),
        (GRADIENT, " + 2 c w", ""),
        (GRADIENT, "2 c w", "2 c^2 w"),
        (GRADIENT, "X^T", "X"),
        (SOLUTION, "^{-1}", ""),
        (SOLUTION, "+ c", "- c"),
        (SOLUTION, "X^T y", "X^T X y"),
        (SOLUTION, "c I", "n I"),
        (ENTRY, "w_j", "w_i"),
        (ENTRY, "w_j", "w_j^2"),
    ],
)
def test_a_spoilt_step_is_neither_accepted_nor_renamed(step, right, wrong, verdicts):
    spoilt = step.replace(right, wrong)
    (verdict,) = verdicts([*NOTES[: NOTES.index(step)], spoilt])[spoilt]
    # A step in which an entry stands on one side only may be left undecided.
    assert verdict in ("refuted", "doubtful") or (verdict, wrong) == ("unchecked", "w_i")


@pytest.mark.parametrize("seed", range(20))
def test_a_claim_between_unequal_values_is_never_accepted(seed):
    left, right = random_formula(seed), random_formula(seed + 100)
    claim = f"{left.latex(seed)} = {right.latex(seed)}"
    assert numeric.check(claim, given()).verdict == ("proved" if np.isclose(left.value, right.value) else "refuted")


def test_every_formula_with_a_relation_is_accounted_for(verdicts):
    rng = random.Random(0)
    frames = ["So $#$.", "Thus $$#$$", r"\begin{equation} # \end{equation}", "- hence $#$", "> $$#$$"]
    bodies = [f"{random_formula(seed).latex(1)} = {seed}" for seed in range(6)] + [r"\oops = 1", "(a = b", "a = b +"]
    found = verdicts([rng.choice(frames).replace("#", body) for body in bodies])
    assert [text for text, each in found.items() if not each] == []


PIECES = [
    *sorted({*v.COMMANDS, *v.SIGNS, *v.RELATIONS, *v.CONNECTIVES, *v.WRAPPERS, *v.LAYOUT_WITH_ARGUMENT}),
    *sorted(v.words(r"\begin{pmatrix} \end{pmatrix} \begin{cases} \end{cases} \overset \text{if} \text{s.t.}")),
    *sorted(v.words("\x00 \u0302 ² ₁ ½ 𝐱 ٣ % # $ \\ é")),
    *sorted(v.words("x y A i n d E p f 0 1 2 = = , _ ^ { } ( ) + -")) * 25,
]


def fuzzed(seed):
    """Noise, or a real formula with a little noise in it."""
    rng = random.Random(seed)
    tokens = rng.choice([*WRITTEN, *GIVEN]).split() if seed % 2 else []
    for _ in range(rng.randint(1, 2) if tokens else rng.randint(1, 9)):
        place = rng.randint(0, len(tokens))
        tokens[place : place + rng.randint(0, 1) * (seed % 2)] = [rng.choice(PIECES)]
    return " ".join(tokens)


def test_any_text_gives_a_reading_or_an_input_error():
    outcomes = [meanings(fuzzed(seed), ARRAYS) for seed in range(600)]
    outcomes += [meanings("u = v", [*ARRAYS, fuzzed(seed)]) for seed in range(600, 900)]
    assert 20 < sum(map(bool, outcomes)) < 600
