import os
import re
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from matplotlib.text import Text

import numeric
import numeric.lessons
from chalkproof.handouts.contents import Front, Picture, lecture_notes, problem_sheet
from chalkproof.handouts.output import rendered
from chalkproof.handouts.pdflatex import compile_pdf
from derive.derivations import renamed
from derive.derivations.verbatim import in_notation
from derive.errors import InputError
from derive.lessons import lesson, lessons
from tests.chalkproof_tests.jupyterlab import CHROMIUM, chromium
from tests.chalkproof_tests.running import chalkproof


def needs(program, name):
    """In CI a missing program is a failure."""
    return pytest.mark.skipif(not program and not os.environ.get("CI"), reason=f"{name} is not installed")


FRONT = Front("Regression", "The lecturer", "Week 3")
needs_pdflatex = needs(shutil.which("pdflatex"), "pdflatex")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@cache
def course():
    return lecture_notes(lessons(), FRONT, [numeric.verify(each) for each in lessons()])


@pytest.mark.slow
@needs_pdflatex
@pytest.mark.parametrize("slides", [False, True])
@pytest.mark.parametrize("exercises", [False, True])
def test_every_lesson_compiles_and_nothing_runs_off_the_page(exercises, slides):
    notes = lecture_notes(lessons(), FRONT) if slides else course()
    output = rendered(problem_sheet(lessons(), FRONT) if exercises else notes, Path("all.pdf"), slides)
    assert output.files[Path("all.pdf")].startswith(b"%PDF")
    assert output.overfull == ()


@pytest.mark.slow
@needs_pdflatex
def test_an_overfull_line_and_a_failure_are_both_noticed():
    page = r"\documentclass{article}%s\begin{document}\noindent\rule{2\linewidth}{1pt}\end{document}"
    assert len(compile_pdf(page % "", {}).overfull) == 1
    with pytest.raises(InputError, match=r"lacks absent\.sty"):
        compile_pdf(page % r"\usepackage{absent}", {})


@pytest.mark.slow
@needs(CHROMIUM, "Chromium")
def test_the_html_is_whole_in_itself_and_fits_any_screen():
    [page] = rendered(course(), Path("all.html"), slides=False).files.values()
    assert "<script" not in page
    assert not re.findall(r'(?:src|href)="(?!#|data:)', page)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r' id="([^"]+)"', page))
    with chromium() as browser:
        tab = browser.new_page()
        tab.set_content(page)
        for width in (360, 820, 1280):
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize(("name", "pattern"), [("week 1%.tex", r"\{([^{}]+\.pdf)\}"), ("week 1%.md", r"\]\((.+)\)")])
def test_the_figures_are_where_the_document_says(name, pattern):
    assert chalkproof("handout", "ridge", "-o", name).status == 0
    source = Path(name).read_text("utf-8")
    figures = re.findall(pattern, source)
    assert len(figures) == len(lesson("ridge").figures)
    assert all(Path(figure).is_file() and not set(figure) & set(" %") for figure in figures)
    assert "Verification" in source


def test_solutions_come_after_all_the_questions_or_not_at_all():
    arguments = "handout", "ridge", "log-odds", "--exercises", "-o", "sheet.tex"
    chalkproof(*arguments)
    questions, solutions = Path("sheet.tex").read_text("utf-8").split(r"\clearpage")
    count = len(lesson("ridge").exercises) + len(lesson("log-odds").exercises)
    assert len(re.findall(r"Exercise \d", questions)) == len(re.findall(r"Solution \d", solutions)) == count
    assert "Solution" not in questions
    chalkproof(*arguments, "--no-solutions")
    assert "Solution" not in Path("sheet.tex").read_text("utf-8")


def test_notation_reaches_formulas_captions_tables_and_figures():
    assert chalkproof("handout", "cost-expansion", "--notation", "theta=w", "-o", "w.tex").status == 0
    assert r"\theta" not in Path("w.tex").read_text("utf-8")
    [each] = renamed([lesson("cost-expansion")], ["theta=w"])
    pieces = lecture_notes([each], FRONT).chapters[0].pieces
    labels = [text.get_text() for piece in pieces if isinstance(piece, Picture) for text in piece.draw().findobj(Text)]
    assert any("{w}" in label for label in labels)
    assert not any("theta" in label for label in labels)


def test_only_symbols_are_renamed():
    assert in_notation(r"\max(a x) + \mathrm{a}", {"a": "beta"}) == r"\max({\beta} x) + \mathrm{a}"


def test_a_failed_check_shows_in_the_table_and_the_exit_status(monkeypatch):
    report = numeric.verify("log-odds")
    failed = replace(report, checks=(replace(report.checks[0], error=1.0),))
    monkeypatch.setattr(numeric.lessons, "verify", lambda name: failed)
    assert chalkproof("handout", "log-odds", "-o", "out.md").status == 1
    assert "FAILED" in Path("out.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "out.docx"], "must end in"),
        (["-o", "out.html", "--slides"], "beamer"),
        (["-o", "out.tex", "--no-solutions"], "--exercises"),
        (["-o", "nowhere/out.tex"], "no folder"),
        (["-o", "out.tex", "rigde"], "no lesson"),
        (["-o", "out.tex", "--notation", "X=y"], "cannot rename"),
        (["-o", "out.pdf"], "needs pdflatex"),
    ],
)
def test_bad_input_writes_nothing(arguments, message, monkeypatch):
    monkeypatch.setenv("PATH", "")
    run = chalkproof("handout", "ridge", *arguments)
    assert (run.status, os.listdir()) == (2, [])
    assert message in run.err


def test_a_failing_pdflatex_leaves_the_old_file(monkeypatch):
    Path("pdflatex").write_text("#!/bin/sh\necho '! Out of paper.'\nexit 1\n")
    Path("pdflatex").chmod(0o755)
    Path("out.pdf").write_text("old")
    monkeypatch.setenv("PATH", os.getcwd())
    run = chalkproof("handout", "log-odds", "-o", "out.pdf", "--force")
    assert (run.status, Path("out.pdf").read_text(), sorted(os.listdir())) == (2, "old", ["out.pdf", "pdflatex"])
    assert "Out of paper" in run.err


@pytest.mark.parametrize("name", ["out.tex", "out.md", "out.html"])
def test_a_handout_is_replaced_until_it_is_edited(name):
    arguments = "handout", "log-odds", "--exercises", "-o", name
    assert chalkproof(*arguments).status == chalkproof(*arguments, "--no-solutions").status == 0
    edited = Path(name).read_text("utf-8").replace("Exercise", "Problem", 1)
    Path(name).write_text(edited, "utf-8")
    run = chalkproof(*arguments)
    assert (run.status, Path(name).read_text("utf-8")) == (2, edited)
    assert "has changed" in run.err
    assert chalkproof(*arguments, "--force").status == 0
    assert "Solution" in Path(name).read_text("utf-8")


@pytest.mark.parametrize("name", ["out.tex", "out.md", "out.html", "out.pdf", "out-figures/log-odds.png"])
def test_a_file_of_the_same_name_is_kept(name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("mine")
    run = chalkproof("handout", "log-odds", "-o", "out.md" if name.endswith("png") else name)
    assert (run.status, Path(name).read_text(), len(os.listdir())) == (2, "mine", 1)
