import dataclasses
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from chalkproof.progress import tracked
from derive.derivations import PREAMBLE
from derive.lessons import NAMES
from tests.chalkproof_tests.running import chalkproof


def test_list_names_every_lesson():
    listed = chalkproof("list").out
    assert re.findall(r"^  (\S+)", listed, re.MULTILINE) == list(NAMES)
    assert max(map(len, listed.splitlines())) <= 80


def test_show_prints_a_lesson_in_another_notation_with_its_counterexamples():
    shown = chalkproof("show", "normal-equations", "--notation", "X=A", "--notation", "theta=w").out
    assert "AᵀAw = Aᵀy" in shown and re.search(r"A = \[.*w = \[", shown)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "rigde"], "did you mean ridge"),
        (["verify", "ridge", "laso"], "did you mean lasso"),
        (["show", "ridge", "--notation", "theta=y"], "already uses y"),
    ],
)
def test_bad_input_prints_nothing_but_the_error(arguments, message):
    result = chalkproof(*arguments)
    assert (result.status, result.out) == (2, "") and message in result.err


def test_show_loads_neither_scikit_learn_nor_matplotlib():
    script = "from chalkproof.commands.show import run; run(); import sys; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", check=True)
    assert not {"sklearn", "matplotlib"} & set(done.stderr.split())


@pytest.mark.parametrize("name", ["cost-expansion", "normal-equations", "log-odds", "bias-variance"])
@pytest.mark.parametrize(("format", "suffix"), [("markdown", "md"), ("latex", "tex")])
def test_a_printed_lesson_passes_the_check_with_its_pitfalls_skipped(name, format, suffix, tmp_path):
    page = tmp_path / f"lesson.{suffix}"
    page.write_text(chalkproof("show", name, "--format", format).out, encoding="utf-8")
    findings = json.loads(chalkproof("check", page, "--json").out)["findings"]
    verdicts = [finding["verdict"] for finding in findings]
    assert "refuted" not in verdicts and verdicts.count("proved") >= 10
    assert not any("left side" in finding["latex"] for finding in findings)


def test_verify_shows_the_line_found_three_ways():
    result = chalkproof("verify", "normal-equations")
    assert "(c, m) = (60/59, 41/59) by the formula, by QR and by LinearRegression" in result.out
    assert (result.status, result.err) == (0, "") and "1 lesson verified" in result.out


def test_verify_gives_json():
    report = json.loads(chalkproof("verify", "ridge", "--json").out)
    (ridge,) = report["lessons"]
    assert report["ok"] and ridge["name"] == "ridge"
    assert {step["verdict"] for step in ridge["steps"]} == {"proved", "definition", "assumption"}
    assert all(step["latex"] and step["reason"] for step in ridge["steps"])
    assert all(check["ok"] and check["against"] and check["error"] < 1e-12 for check in ridge["checks"])


def test_a_failed_check_gives_exit_status_one(monkeypatch):
    from derive.lessons import linearity

    results = {**linearity.LESSON.results, "line": linearity.LESSON.results["parabola"]}
    monkeypatch.setattr(linearity, "LESSON", dataclasses.replace(linearity.LESSON, results=results))
    result = chalkproof("verify", "linearity")
    assert result.status == 1 and "FAILED: linearity" in result.out
    assert json.loads(chalkproof("verify", "linearity", "--json").out)["ok"] is False


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_in_a_terminal(terminal, monkeypatch, capsys):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert list(tracked(["one", "two"], "Counting")) == ["one", "two"]
    printed = capsys.readouterr()
    assert ("Counting" in printed.err, printed.out) == (terminal, "")


@pytest.mark.parametrize(("width", "points"), [([], 345), (["--width", "56"], 280)])
def test_the_latex_of_all_lessons_compiles_and_no_display_runs_off_the_page(width, points, tmp_path):
    if not shutil.which("pdflatex"):
        assert not os.environ.get("CI"), "CI must have pdflatex"
        pytest.skip("pdflatex is not installed")
    body = chalkproof("show", "--format", "latex", *width).out
    page = rf"\documentclass{{article}}{PREAMBLE}\textwidth={points}pt\sloppy\begin{{document}}{body}\end{{document}}"
    (tmp_path / "all.tex").write_text(page, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert not re.findall(r"Overfull \\hbox.*", done.stdout)
