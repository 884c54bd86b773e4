import html
import io
import os
import re
import shutil
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from matplotlib.text import Text
from PIL import Image

import numeric
import numeric.lessons
from chalkproof.files import write_all
from chalkproof.handouts.contents import Front, Picture, lecture_notes, problem_sheet
from chalkproof.handouts.output import rendered
from chalkproof.handouts.pdflatex import compile_pdf
from derive.derivations import renamed
from derive.derivations.verbatim import in_notation
from derive.errors import InputError
from derive.lessons import lesson, lessons
from numeric.figures import style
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
@pytest.mark.parametrize(("exercises", "slides"), [(False, False), (True, False), (True, True)])
def test_every_lesson_compiles_and_nothing_runs_off_the_page(exercises, slides):
    output = rendered(problem_sheet(lessons(), FRONT) if exercises else course(), Path("all.pdf"), slides)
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
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            images = "[...document.images].map(async image => (await image.decode(), image.width / image.naturalWidth))"
            smallest = min(tab.evaluate(f"Promise.all({images})")) * style.SMALL_SIZE * 160 / 72
            assert smallest >= 10.5, "pixels, for the smallest label of a figure"
        for scheme in ({"color_scheme": "dark"}, {"forced_colors": "active"}):
            tab.emulate_media(**scheme)
            picture = Image.open(io.BytesIO(tab.locator(".steps svg").first.screenshot())).convert("L")
            assert picture.getpixel((0, 0)) < 60 and picture.getextrema()[1] > 180
        tab.evaluate("scrollTo(0, 20000)")
        tab.click("text=↑ Contents")
        assert tab.evaluate("scrollY") < 100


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
    numbers = [str(number + 1) for number in range(count)]
    assert re.findall(r"Exercise (\d+)", questions) == re.findall(r"Solution (\d+)", solutions) == numbers
    assert questions.count("Hint:") == count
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


def written(name, *arguments):
    assert chalkproof("handout", *arguments, "-o", name).status == 0
    return Path(name).read_text("utf-8")


@pytest.mark.parametrize("name", ["out.tex", "out.md", "out.html"])
def test_a_handout_has_its_title_its_numbers_its_warnings_and_no_checks(name):
    source = written(
        name, "log-odds", "--title", "R&D <b>", "--author", "The author", "--date", "Week 3", "--no-checks"
    )
    assert "The author" in source and "Week 3" in source and "The log-odds" in source
    assert "R&D <b>" not in source and "Verification" not in source
    assert r"\begin{align}" in source or "(7)" in source
    assert source.count(r"\overset{\text{wrong}}{=}") == 1


def test_in_html_each_solution_is_folded_under_its_question():
    page = written("sheet.html", "ridge", "--exercises")
    order = re.findall(r"Exercise \d|<details>\n<summary>Solution \d", page)
    assert [found[-10:] for found in order] == ["Exercise 1", "Solution 1", "Exercise 2", "Solution 2"]
    assert "Solution" not in written("sheet.html", "ridge", "--exercises", "--no-solutions")


def test_an_exercise_on_a_sheet_states_its_symbols_and_the_assumptions_that_it_needs():
    second = written("sheet.md", "gauss-markov", "--exercises", "--no-solutions").partition("Exercise 2")[2]
    assert r"$\mathbf{B} := " in second and r"(the design matrix" in second and r"= \sigma^{2} \mathbf{I}" in second


def test_on_slides_each_step_waits_for_a_click_and_there_are_no_tables():
    source = written("slides.tex", "cost-expansion", "--slides")
    (frame,) = (frame for frame in source.split(r"\begin{frame}") if "The cost at another point" in frame)
    clicks = [int(click) for click in re.findall(r"&\\visible<(\d+)->\{\{\}=", frame)]
    assert clicks == list(range(clicks[0], clicks[0] + 7))
    assert "Verification" not in source and "tabular}" not in source


@pytest.mark.slow
@needs_pdflatex
@needs(shutil.which("pdftoppm"), "pdftoppm")
def test_no_slide_is_overfull_or_nearly_empty():
    output = rendered(lecture_notes(lessons(), FRONT), Path("all.tex"), slides=True)
    source = output.files.pop(Path("all.tex")).replace("aspectratio=169", "aspectratio=169,handout")
    compiled = compile_pdf(source, {str(path): data for path, data in output.files.items()})
    assert compiled.overfull == ()
    Path("all.pdf").write_bytes(compiled.pdf)
    subprocess.run(["pdftoppm", "-gray", "-r", "20", "-f", "2", "all.pdf", "slide"], check=True)
    heights = []
    for path in Path().glob("slide-*"):
        body = Image.open(path).crop((0, 9, 126, 65)).point(lambda shade: shade < 240)
        _, top, _, bottom = body.getbbox()
        heights.append((bottom - top) / body.height)
    assert len(heights) > 150 and min(heights) > 0.25


@cache
def markdown_course():
    return rendered(course(), Path("all.md"), slides=False).files


@pytest.mark.slow
@needs(shutil.which("cmark-gfm"), "cmark-gfm")
def test_githubs_parser_leaves_every_formula_as_it_is():
    sheet = rendered(problem_sheet(lessons(), FRONT), Path("all.md"), slides=False).files
    source = markdown_course()[Path("all.md")] + sheet[Path("all.md")]
    command = ["cmark-gfm", "-e", "table", "-e", "strikethrough", "-e", "autolink"]
    page = subprocess.run(command, input=source, capture_output=True, encoding="utf-8", check=True).stdout

    def formulas(text):
        return [" ".join(found.split()) for found in re.findall(r"(?s)\$\$.+?\$\$|\$.+?\$", text)]

    assert formulas(html.unescape(page)) == formulas(source) and len(formulas(source)) > 1000
    assert r"\operatorname" not in source
    # GitHub takes a formula only where no letter or digit touches its dollars.
    assert not re.findall(r"\w\0|\0\w", re.sub(r"(?s)\$\$.+?\$\$|\$.+?\$", "\0", source))


@pytest.mark.slow
@needs_pdflatex
@needs(shutil.which("pandoc"), "pandoc")
def test_the_markdown_passes_through_pandoc_and_no_formula_runs_off_the_page():
    write_all(markdown_course())
    command = ["pandoc", "--fail-if-warnings", "--standalone", "--to", "latex", "all.md"]
    source = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    figures = {str(path): data for path, data in markdown_course().items() if path.suffix == ".png"}
    assert [line for line in compile_pdf(source, figures).overfull if "detected at" in line] == []
