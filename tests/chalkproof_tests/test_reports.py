import json
import os
from pathlib import Path

import pytest

from chalkproof import documents
from chalkproof.workers import for_each
from derive.scanning import scan
from tests.chalkproof_tests.running import chalkproof

WRONG = "So $$(a-b)^2 = a^2 + 2ab + b^2$$"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_refuted_step_is_shown_with_its_wrong_part_marked():
    Path("a.md").write_text(f"Text\n漢字 \x1b {WRONG}", "utf-8")
    assert chalkproof("check", "a.md").out.splitlines()[:3] == [
        "a.md:2: refuted: it does not hold [counterexample]",
        "    2 | 漢字   So $$(a-b)^2 = a^2 + 2ab + b^2$$",
        "      |                     ~~~~~~^~~~~~~~~~~",
    ]


def test_unchecked_steps_are_summed_up_by_cause_unless_all_are_asked_for():
    Path("a.md").write_text("$$(a+b)^2 = \\one$$\n$$(a-b)^2 = \\one$$\n$$a + a = 2a$$")
    summary, listed = chalkproof("check", "a.md").out, chalkproof("check", "a.md", "--all").out
    assert "2 steps could not be checked" in summary and "(a.md:1, line 2)" in summary and "\\one$$" not in summary
    assert "a.md:1: unchecked" in listed and "2 | $$(a-b)^2 = \\one$$" in listed


def test_a_folder_gives_the_findings_of_its_files_in_order():
    Path("a.md").write_text(WRONG)
    Path("b.md").write_text("Words. " * 100 + WRONG.replace("+ 2", "- 3"))
    alone = [json.loads(chalkproof("check", name, "--json").out)["findings"][0] for name in ("a.md", "b.md")]
    assert json.loads(chalkproof("check", ".", "--json").out)["findings"] == alone
    assert all(finding["repairs"] for finding in alone)
    assert chalkproof("check", "a.md").out.split("\n\n")[0] in chalkproof("check", ".").out


def test_the_page_typesets_each_step_and_keeps_the_documents_text_as_text():
    Path("<i>.md").write_text(f"<img src=x onerror=f()> {WRONG}\n$$a + a = 2a$$ $$(a+b)^2 = \\text{{<script>}}\\x$$")
    assert chalkproof("check", "<i>.md", "--html", "r.html").status == 1
    page = Path("r.html").read_text("utf-8")
    assert all(f'<article class="{verdict}">' in page for verdict in ("refuted", "proved", "unchecked"))
    assert "<mark>+</mark>" in page and page.count('<svg role="img"') > 3
    assert not any(markup in page for markup in ("<img", "<script", "<i>"))


def test_the_page_replaces_only_itself():
    Path("a.md").write_text("$$a + a = 2a$$")
    Path("mine.html").write_text("mine")
    assert [
        chalkproof("check", "a.md", "--html", name).status for name in ("r.html", "r.html", "mine.html", "a.md")
    ] == [0, 0, 2, 2]
    assert Path("mine.html").read_text() == "mine"


def name_unless_fatal(path):
    return os._exit(1) if path.name == "fatal" else path.name


def test_a_process_that_dies_costs_only_its_own_file():
    paths = [Path(name) for name in ("a", "fatal", "b", "c")]
    assert for_each(name_unless_fatal, paths, "", lambda path: "lost") == ["a", "lost", "b", "c"]


def test_a_fault_in_scanning_one_file_is_called_ours_and_hides_no_other(monkeypatch):
    Path("a.md").write_text(WRONG), Path("b.md").write_text("")
    monkeypatch.setattr(documents, "scan", lambda path: scan(path) if path.name == "a.md" else 1 / 0)
    monkeypatch.setattr(documents, "for_each", lambda work, paths, *_: list(map(work, paths)))
    run = chalkproof("check", ".")
    assert run.status == 2 and "a.md:1: refuted" in run.out and "b.md: chalkproof failed" in run.err
