"""Run the examples of the README and the docs: each page in one empty folder, from top to bottom."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^(`{3,})(\w+)(?: title="(\S+)")?\n(.*?)^\1$', re.MULTILINE | re.DOTALL)
# Rounding errors differ between machines.
TINY_NUMBER = re.compile(r"\b\d(\.\d+)?e-\d\d\b")


def pattern_of(shown):
    """`...` stands for any text, and runs of spaces need not match."""
    pieces = (r"\s+".join(map(re.escape, piece.split())) for piece in TINY_NUMBER.sub("...", shown).split("..."))
    return re.compile(r"\s*" + ".*?".join(pieces) + r"\s*", re.DOTALL)


def run_console(block):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(command.replace("\\\n", " "), comments=True)
        assert program == "chalkproof"
        run = subprocess.run([sys.executable, "-m", program, *arguments], capture_output=True, text=True, check=False)
        assert "Traceback" not in run.stderr
        if shown.strip():
            assert pattern_of(shown).fullmatch(run.stdout + run.stderr), f"{command}\n{run.stdout}{run.stderr}"
        else:
            assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for _, language, title, block in BLOCK.findall(page.read_text("utf-8")):
        if title:
            Path(title).write_text(block, "utf-8")
        elif language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        elif language == "console":
            run_console(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([\w./-]+\.\w+)[#\w-]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_runs_the_readme_test_command():
    (command,) = (line for line in (ROOT / "README.md").read_text("utf-8").splitlines() if ".venv/bin/pytest" in line)
    assert command in (ROOT / ".ci" / "run").read_text("utf-8")
