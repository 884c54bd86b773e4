import pytest

from derive.errors import InputError
from derive.scanning import documents_in, scan
from derive.scanning.document import Directive, Formula, Gap

BOOK = "\\documentclass{book}\\def\\K{2}\n\\begin{document}%s\\end{document}"


@pytest.mark.parametrize(
    ("others", "name", "text", "expected"),
    [
        ({"s.sty": r"\def\K{2}\def\section{\@startsection}$"}, "a.tex", r"\usepackage{x,s}\section{A}$\K$", "2"),
        (
            {"c/b.tex": r"\input{d}\subimport{e/}{f}", "c/d.tex": "$1$", "c/e/f.tex": "$2$"},
            "a.tex",
            r"\import{c}{b}",
            "1 2",
        ),
        ({"b.tex": "$1$", "c.tex": "1"}, "a.tex", r"\input b \input{b} $x=\input{c}$", "1 x=1"),
        (
            {"b.tex": r"\documentclass[a]{subfiles}\begin{document}$1$\end{document}"},
            "a.tex",
            BOOK % r"\subfile{b}$2$",
            "1 2",
        ),
        ({"b.tex": r"\input{a}\input{gone}$1$"}, "a.tex", r"\input{b}$2$", "!include !include 1 2"),
        ({"m.tex": BOOK % r"\input{p/all}", "p/all.tex": r"\def\J{3}\input{p/q/r/a}"}, "p/q/r/a.tex", r"$\K\J$", "23"),
        ({"m.tex": BOOK % r"\input{x/a}", "x/a.tex": ""}, "y/a.tex", r"$\K$", r"\K"),
        ({"m.tex": BOOK % "\n%\\input{a}\n"}, "a.tex", r"$\K$", "2"),
        ({"top/m.tex": BOOK % ""}, "c/a.tex", "% !TEX root = ../top/m.tex\n$\\K$", "2"),
        ({"b.Rnw": "$1$"}, "a.Rnw", "<<x, child='b.Rnw'>>=\n@\n$2$\n\n<<y>>=\nd$x\n@\n$3$", "1 2 3"),
        ({"b.md": "$1$"}, "a.md", "```{include} b.md\n```\n$2$\n{% include_relative gone.md %}", "1 2 !include"),
        ({"b.Rmd": "$1$", "c.Rmd": "$2$"}, "a.Rmd", "```{r, child=c('b.Rmd', 'c.Rmd')}\n```", "1 2"),
        ({"b.qmd": "$1$"}, "a.qmd", "```{r}\n#| child: b.qmd\n```", "1"),
        ({"b.rst": ":math:`1`"}, "a.rst", ".. include:: b.rst", "1"),
        (
            {"h.tex": r"\def\K{2}"},
            "a.Rmd",
            "---\noutput:\n  pdf:\n    includes:\n      in_header: h.tex\n---\n$\\K$",
            "2",
        ),
        ({"_quarto.yml": "include-in-header:\n  - file: h.html", "h.html": r"$\def\K{2}$"}, "c/a.qmd", r"$\K$", "2"),
        ({"myst.yml": "project:\n  math:\n    '\\K':\n      macro: '2'"}, "a.md", r"$\K$", "2"),
        (
            {"_config.yml": "sphinx:\n  config:\n    tex:\n      macros:\n        f: ['#1^2', 1]"},
            "a.md",
            r"$\f a$",
            "a^2",
        ),
        ({"conf.py": "mathjax3_config = {'tex': {'macros': {'K': '2'}}}\nrun()"}, "a.rst", r":math:`\K`", "2"),
        ({"_bookdown.yml": "", "index.Rmd": "\\newcommand{\\K}{2}\n$1$"}, "a.Rmd", r"$\K$", "2"),
        ({"_includes/m.html": r"$$\def\K{2}$$"}, "_posts/a.md", r"{% include m.html %}$\K$", "2"),
    ],
)
def test_other_files_are_read_as_the_project_builds(write, found, others, name, text, expected):
    for other, content in others.items():
        write(other, content)
    assert found(name, text) == expected


@pytest.mark.parametrize("name", ["../private/x.env", "../private/key", ".notes.tex", "../.secret/x.tex", "link.tex"])
@pytest.mark.parametrize("form", [r"\input{%s}", r"$\input{%s}$", r"\import{./}{%s}"])
def test_only_visible_documents_are_included(write, tmp_path, name, form):
    main = write("notes/a.tex", form % name)
    if name == "link.tex":
        (main.parent / name).symlink_to(write("private/x.env", "$SECRET=1$"))
    else:
        write(f"notes/{name}", "$SECRET=1$")
    (gap,) = scan(main).pieces
    assert isinstance(gap, Gap) and "SECRET" not in gap.cause


def test_a_root_confines_includes_and_the_search_for_a_book(write, found, tmp_path):
    write("key.tex", BOOK % r"\input{one/a}$1$")
    write("other.tex", "$1$")
    assert found("one/a.tex", r"\input{../other}$\K$") == "1 2"
    assert found("one/a.tex", r"\input{../other}$\K$", root=tmp_path / "one") == r"!include \K"


def test_a_page_that_only_lends_its_commands_is_not_counted_as_included(write):
    write("_bookdown.yml", ""), write("index.Rmd", "$a = b$")
    assert scan(write("a.Rmd", "$c$")).included == set()


def test_unsaved_text_stands_in_for_the_file(tmp_path):
    (formula,) = [p for p in scan(tmp_path / "new.md", "One\r\n$a$").pieces if isinstance(p, Formula)]
    assert formula.span.source.position(formula.span.start) == (2, 1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.ipynb", "{", "not valid JSON"), ("a.ipynb", "[]", "list of cells"), ("a.tex", b"\x89PNG\0", "not UTF-8 text")],
)
def test_files_that_are_no_documents_are_refused(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        scan(write(name, content))


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_ends_and_a_byte_order_mark_make_no_difference(found, ending):
    assert found("a.md", "\ufeff" + "---\ntitle: $t$\n---\n```\n$a$\n```\n$$\nb\n$$\n".replace("\n", ending)) == "b"


@pytest.mark.parametrize(
    ("name", "comment"),
    [("a.tex", "%% chalkproof: %s"), ("a.md", "<!-- chalkproof: %s -->"), ("a.md", "\n%% chalkproof: %s")],
)
def test_comments_skip_and_declare_unless_they_are_turned_off(write, name, comment):
    skip = comment % "skip"
    text = f"$c=d$\n{skip}\nFor $e$, $$f=g$$ $h=i$\n$$j=k {skip}\n$$\n{comment % 'given $x > 0$'}\n"
    path = write(name, text + f"$a=b$ {skip}\n$l=m$" * (comment[0] != "\n"))
    pieces = scan(path).pieces
    assert (
        "".join(p.tokens[0].text for p in pieces if isinstance(p, Formula) and p.skipped)
        == "fja"[: 3 - (comment[0] == "\n")]
    )
    assert [[token.text for token in p.tokens] for p in pieces if isinstance(p, Directive)] == [["x", ">", "0"]]
    assert not any(
        isinstance(p, Directive) or getattr(p, "skipped", False) for p in scan(path, directives=False).pieces
    )


def test_a_folder_gives_its_documents_only(write, tmp_path):
    wanted = [write("a.Rmd", ""), write("sub/b.tex", "")]
    write("c.py", ""), write(".hidden/d.md", ""), write(".e.md", "")
    assert documents_in([tmp_path]) == wanted
