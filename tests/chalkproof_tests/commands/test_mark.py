import csv
import json
from pathlib import Path

import pytest

from chalkproof.pages.feedback import feedback_page
from derive.scanning import scan
from numeric.marking import marked, read_key
from tests.chalkproof_tests.running import chalkproof

KEY = r"Let $f(x) = x^3 - 7x$. Its slope is $$\frac{df}{dx} = 3x^2 - 7.$$"
RIGHT, WRONG = r"$$\frac{df}{dx} = -7 + 3x^2$$", "So\n" r"$$\frac{df}{dx} = 3x^2 + 7$$"


@pytest.fixture
def mark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def mark(files, *options):
        for name, text in {"key.md": KEY, **files}.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, "utf-8")
        return chalkproof("mark", "key.md", ".", *options)

    return mark


def marks(run):
    assert run.status == 0, run.err
    return {row["file"]: (*row["answers"], row["first_wrong_line"]) for row in json.loads(run.out)["submissions"]}


def test_each_submission_gets_a_row_and_a_broken_one_costs_only_its_own(mark):
    files = {"a.md": RIGHT, "b.md": WRONG, "c.ipynb": "{", "d.md": "", "e.md": "$a=a$ " * 2000, "f.md": "x" * 1_100_000}
    assert marks(mark(files, "--json")) == {
        "a.md": ("right", None),
        "b.md": ("wrong", 2),
        "c.ipynb": ("unchecked", None),
        "d.md": ("missing", None),
        "e.md": ("unchecked", None),
        "f.md": ("unchecked", None),
    }


def test_the_commonest_slips_follow_the_rows(mark):
    lines = mark({"a.md": WRONG, "b.md": WRONG, "c.md": RIGHT}).out.splitlines()
    assert lines[1].split(None, 2) == ["a.md", "wrong", "line 2: a wrong sign"]
    assert lines[-1] == r"   2  a wrong sign, 2 wrote: \frac{df}{dx} = 3x^2 + 7"


def test_a_submission_includes_only_its_own_files(mark, tmp_path):
    (tmp_path / "link.md").symlink_to("key.md")
    files = {
        "good.tex": RIGHT,
        "copy.tex": r"\input{good}",
        "peek.md": "{{< include key.md >}}",
        "ann/main.tex": r"\input{part}",
        "ann/part.tex": RIGHT,
        "bob/main.tex": r"\input{../ann/part}",
    }
    assert {name: row[0] for name, row in marks(mark(files, "--json")).items()} == {
        "good.tex": "right",
        "ann/main.tex": "right",
        **dict.fromkeys(["copy.tex", "peek.md", "link.md", "bob/main.tex"], "unchecked"),
    }


def test_the_table_keeps_names_and_formulas_as_text_and_edited_marks_stay(mark):
    assert mark({"=1+1.md": WRONG}, "--csv", "marks.csv").status == 0
    (row,) = csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines())
    assert (row["file"], row["answer 1"], row["formula 1"]) == ("'=1+1.md", "wrong", r"$\frac{df}{dx} = 3x^2 + 7$")
    Path("marks.csv").write_text("edited")
    assert mark({}, "--csv", "marks.csv").status == 2 and Path("marks.csv").read_text() == "edited"


def test_hints_give_the_place_the_kind_and_a_counterexample_but_not_the_answer(mark):
    mark({"a.md": WRONG}, "--feedback", "full")
    mark({}, "--feedback", "hinted", "--hints")
    full, hinted = (Path(folder, "a.html").read_text("utf-8") for folder in ("full", "hinted"))
    assert "3x^2 - 7" in full and "repair" in full
    assert all(part in hinted for part in ("line 2", "a wrong sign", "counterexample"))
    assert not any(part in hinted for part in ("- 7", "− 7", "repair", "<mark>"))


def test_hints_do_not_give_a_number_away_as_a_counterexample(mark):
    mark({"key.md": "$$p = 4321$$", "a.md": "$$p = 12$$"}, "--feedback", "hinted", "--hints")
    page = Path("hinted", "a.html").read_text("utf-8")
    assert "differs" in page and "= 4321" not in page


def test_feedback_does_not_tell_where_the_key_is_kept(tmp_path):
    secret, answer = tmp_path / "solutions.md", tmp_path / "a.md"
    secret.write_text("Let $f(x) = x^2$. Then $$f'(x) = 2x.$$")
    answer.write_text("So $$f'(x) = 3x.$$")
    key = read_key(secret)
    page = feedback_page("a.md", key, marked(key, scan(answer)), hints=False)
    assert "f from the problem" in page and "solutions.md" not in page
