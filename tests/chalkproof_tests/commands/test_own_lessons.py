import json
from pathlib import Path

import pytest

import chalkproof as package
import derive
import numeric
from tests.chalkproof_tests.running import chalkproof

SOURCE = r"""from matplotlib.figure import Figure as Drawing
from derive import Derivation, Exercise, Figure, Lesson, Pitfall
from numeric.lessons import compare

print("loading")
square = (
    Derivation("The square of $a + b$")
    .start("(a + b)^2")
    .equals("a^2 + 2ab + b^2", "multiply out")
)

def draw():
    drawing = Drawing()
    drawing.subplots().plot([0, 1, 4])
    return drawing

def checks(derived):
    yield compare("square", derived.square(a=1, b=2), "by hand", 9, "two numbers")

LESSON = Lesson(
    "squares",
    "Squares & $a$",
    symbols={"a": "a number", "b": "another"},
    body=[square, Pitfall("(a + b)^2 = a^2 + b^2", "A term is lost."), Figure("../a parabola", "Of $a$.", draw)],
    results={"square": square.result},
    exercises=[Exercise("Expand $(a + b)^2$.", square, hint="There are three terms.")],
    checks=checks,
)
"""


@pytest.fixture(autouse=True)
def own_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(SOURCE)


def test_a_file_stands_wherever_a_name_may():
    assert "(k + b)² = k² + 2kb + b²" in chalkproof("show", "mine.py", "sigmoid", "--notation", "a=k").out
    report = json.loads(chalkproof("verify", "mine.py", "--json").out)
    assert report["ok"] and report["lessons"][0]["checks"][0]["against"] == "by hand"
    assert chalkproof("handout", "mine.py", "-o", "mine.md").status == 0
    assert "**Figure 1.** Of $a$." in Path("mine.md").read_text("utf-8")
    assert [path.name for path in Path("mine-figures").iterdir()] == ["-a-parabola.png"]


def test_each_command_is_one_call_in_python():
    lesson = derive.lesson("mine.py")
    assert numeric.verify(Path("mine.py")).summary == "2 steps proved, 1 pitfall refuted"
    assert package.handout(lesson, "sheet.html", exercises=True, title="Week 3").ok
    assert "<title>Week 3</title>" in Path("sheet.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("right", "wrong", "status", "message"),
    [
        ("+ 2ab", "+ ab", 1, "mine.py:9: step 1 of"),
        ('"a^2 + 2ab + b^2"', "c", 2, "mine.py:9: NameError"),
        ("def draw():", "def draw()", 2, "mine.py:12: SyntaxError"),
        ("= a^2 + b^2", "= a^2 + ", 2, "mine.py:24: "),
        ("[0, 1, 4]", "[0, 1], [4]", 2, "mine.py:14: ValueError"),
        ("derived.square", "derived.cube", 2, "mine.py:18: the lesson squares has no result 'cube'"),
        ('print("loading")', "raise SystemExit(0)", 2, "mine.py:5: SystemExit"),
        ("LESSON =", "lesson =", 2, "add LESSON = lesson"),
    ],
)
def test_an_error_points_into_the_file(right, wrong, status, message):
    Path("mine.py").write_text(SOURCE.replace(right, wrong, 1))
    run = chalkproof("handout", "mine.py", "-o", "mine.md")
    assert (run.status, Path("mine.md").exists()) == (status, False)
    assert message in run.err


def test_an_unchecked_line_is_named_by_verify_and_by_handout():
    Path("mine.py").write_text(SOURCE.replace("body=[", r"body=[Derivation('C').state(r'\oint f = 0', 'Cauchy'), "))
    verified, written = chalkproof("verify", "mine.py"), chalkproof("handout", "mine.py", "-o", "mine.tex")
    assert verified.status == written.status == 0
    assert "1 unchecked" in verified.out and "step 1 of 'C' is unchecked" in written.err


@pytest.mark.parametrize(("name", "message"), [("mine", "did you mean mine.py"), ("yours.py", "no file yours.py")])
def test_a_wrong_name_is_explained(name, message):
    assert message in chalkproof("show", name).err
