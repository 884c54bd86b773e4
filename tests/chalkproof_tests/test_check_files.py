import json
import subprocess
import sys
from pathlib import Path

import pytest

from chalkproof.documents import Options, check_files
from derive.lessons import CORE, lesson
from numeric.documents import check_document

ROOT = Path(__file__).parents[2]
RIGHT, WRONG, UNREAD = "$$(a+b)^2 = a^2 + 2ab + b^2$$", "$$(a+b)^2 = a^2 - 2ab + b^2$$", r"$$\mystery = a + b$$"


@pytest.fixture
def run(tmp_path, capsys):
    def run(files, strict=False, as_json=False, **options):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        status = check_files([tmp_path], Options([], strict, as_json, lists_all=True, **options))
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (RIGHT + UNREAD, {}, 0),
        (RIGHT + UNREAD, {"strict": True}, 1),
        (RIGHT + WRONG, {}, 1),
        (UNREAD, {}, 2),
        ("No formulas.", {"allow_empty": True}, 0),
    ],
)
def test_the_exit_status_tells_the_outcome(run, text, options, status):
    assert run({"a.md": text}, **options)[0] == status


def test_the_report_names_the_place_and_ends_with_the_counts(run):
    _, out, _ = run({"a.md": f"{RIGHT}\n{WRONG}\n{UNREAD}"})
    assert "a.md:2: refuted" in out and "a.md:3: unchecked" in out
    assert out.splitlines()[-1].startswith("1 proved, 0 tested, 1 refuted, 0 doubtful, 1 unchecked")


def test_json_gives_the_cell_and_the_line(run):
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": f"Text\n{WRONG}"}]})
    (finding,) = json.loads(run({"a.ipynb": notebook}, as_json=True)[1])["findings"]
    assert (finding["cell"], finding["line"], finding["verdict"]) == (1, 2, "refuted")


def test_a_broken_file_does_not_hide_the_others(run):
    status, out, err = run({"a.ipynb": "{", "b.md": WRONG})
    assert status == 2 and "a.ipynb:1: not a notebook" in err and "b.md:1: refuted" in out


def test_an_included_file_is_checked_once(run):
    out = run({"a.tex": WRONG, "main.tex": r"\input{a}"}, as_json=True)[1]
    assert len(json.loads(out)["findings"]) == 1


def refutations(path):
    return [finding.to_text() for finding in check_document(path).findings if finding.verdict == "refuted"]


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_no_formula_of_the_manual_is_refuted(page):
    assert refutations(page) == []


@pytest.mark.parametrize("name", CORE)
def test_no_formula_of_a_lesson_is_refuted(name, tmp_path):
    path = tmp_path / "lesson.md"
    path.write_text(lesson(name).to_markdown(), "utf-8")
    report = check_document(path)
    assert report.ok, report.to_text()


@pytest.mark.slow
def test_no_formula_of_the_whole_handout_is_refuted(tmp_path):
    path = tmp_path / "handout.md"
    subprocess.run([sys.executable, "-m", "chalkproof", "handout", "-o", path], check=True)
    verdicts = [finding.verdict for finding in check_document(path).findings]
    assert "refuted" not in verdicts
    assert verdicts.count("proved") >= 190
