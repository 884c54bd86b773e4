import gc
import weakref

import pytest

from chalkproof.editor.drafts import Draft, Outdated
from chalkproof.editor.hovers import hover_at
from numeric.documents import trials
from numeric.documents.memory import Memory

DATA = (
    r"Let $X \in \mathbb{R}^{n \times p}$, $y \in \mathbb{R}^n$, $w \in \mathbb{R}^p$ and "
    r"$A, B \in \mathbb{R}^{n \times n}$. "
)
MACROS = r"\newcommand{\sq}[1]{(#1)^2}\newcommand{\bX}{\mathbf{X}}\newcommand{\tp}{^\top}\newcommand{\both}{a + b}"


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        (r"(a+b)^2 = a^2 + ab + b^2", r"(a+b)^2 = a^2 + 2ab + b^2"),
        (r"(a-b)^2 = a^2   +   2ab + b^2", r"(a-b)^2 = a^2   -   2ab + b^2"),
        (r"(a+b)^2 = a^2 + 3 a b + b^2", r"(a+b)^2 = a^2 + 2 a b + b^2"),
        (r"a^2 + 2ab + b^2 + c = \sq{a + c} + c", r"a^2 + 2ab + b^2 + c = \sq{a + b} + c"),
        (
            r"\nabla_w \|\bX w - y\|^2 = \bX\tp \left(\bX w - y\right)",
            r"\nabla_w \|\bX w - y\|^2 = 2\bX\tp \left(\bX w - y\right)",
        ),
        (r"\nabla_w \|Xw - y\|^2 = 2X^{T}(Xw + y)", r"\nabla_w \|Xw - y\|^2 = 2X^{T}(Xw - y)"),
        (r"(AB)^{-1} = B^{-1} \mathbf{A}", r"(AB)^{-1} = B^{-1} \mathbf{A}^{-1}"),
        (r"a^2 - b^2 = (\both)(\both)", r"a^2 - b^2 = (a - b)(\both)"),
    ],
)
def test_a_quick_fix_edits_only_the_wrong_part(tmp_path, wrong, right):
    before = MACROS + DATA.replace("X", r"\bX" if r"\bX" in wrong else "X").replace(
        "A,", r"\mathbf{A}," if "bf{A" in wrong else "A,"
    )
    wrong, right = (each.replace("(AB)^{", r"(\mathbf{A}B)^{") for each in (wrong, right))
    draft = Draft.checked(tmp_path / "a.tex", f"{before} Therefore ${wrong}$.")
    (finding,) = draft.flagged
    assert draft.fix_for(finding).text == f"{before} Therefore ${right}$."


def test_an_edit_is_not_offered_unless_the_step_then_holds(tmp_path):
    draft = Draft.checked(tmp_path / "a.tex", r"\newcommand{\all}{(a+b)^2 = a^2 + ab + b^2}So $\all$.")
    (finding,) = draft.flagged
    assert finding.repair and finding.fixes and draft.fix_for(finding) is None


@pytest.mark.parametrize(
    ("place", "said"),
    [
        ("X^T", "X: a matrix of shape n × p, as declared"),
        ("J =", "J(w) = ‖Xw − y‖²: a scalar, from line 1"),
        ("= 2", "read as: ∇_w J(w) = 2Xᵀ(Xw − y)"),
    ],
)
def test_a_hover_says_how_a_symbol_or_a_step_was_read(tmp_path, place, said):
    text = DATA + "Let $J(w) = \\|Xw - y\\|^2$.\nThen $\\nabla_w J = 2X^T(Xw - y)$."
    draft = Draft.checked(tmp_path / "a.md", text)
    assert said in hover_at(draft, text.rindex(place))[1]
    assert hover_at(draft, text.index("Then")) is None


def test_a_check_stops_when_its_text_is_outdated(tmp_path):
    with pytest.raises(Outdated):
        Draft.checked(tmp_path / "a.md", "$a + a = 2a$", is_outdated=lambda: True)


def test_a_check_that_remembers_finds_what_a_fresh_one_does_and_reads_less(tmp_path, monkeypatch):
    text = DATA + (
        "\nLet $J(w) = \\|Xw - y\\|^2$.\nSo $\\nabla_w J = 2X^T(Xw - y)$.\nAnd so $(AB)^T = "
        "A^T B^T$, $(a+b)^2 = a^2 + ab + b^2$."
    )
    path, memory = tmp_path / "a.md", Memory()
    edits = [
        ("", ""),
        ("Let $J", "\n\nLet $J"),
        ("- y\\|", "+ y\\|"),
        ("$A, B", "$A"),
        ("And so", "$A$ and $B$ are diagonal. So"),
        ("a^2", r"\mathbf{a}^2"),
    ]
    for edited in (text.replace(*edit) for edit in edits):
        found, fresh = (Draft.checked(path, edited, each).findings for each in (memory, None))
        assert [each.to_text() for each in found] == [each.to_text() for each in fresh]
    size = len(memory.recent)
    monkeypatch.setattr(trials, "_tried", None)
    assert [each.verdict for each in Draft.checked(path, f"Words.\n{edited}", memory).findings] == [
        each.verdict for each in fresh
    ]
    assert (len(memory.recent), len(memory.earlier)) == (size, 0)


def test_old_versions_of_the_text_are_let_go(tmp_path):
    memory, versions = Memory(), []
    for number in range(20):
        (finding,) = Draft.checked(tmp_path / "a.md", f"So ${number}(a + b) = {number}a + {number}b$", memory).findings
        versions.append(weakref.ref(finding.span.source))
    gc.collect()
    assert sum(version() is not None for version in versions) <= 2
