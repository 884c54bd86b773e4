import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.documents.chains import chains
from derive.documents.scanning import scan
from derive.documents.sources import documents_in
from derive.documents.tokens import joined, tokenise
from derive.errors import InputError


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


def listed(path):
    return [(formula.place.line, joined(formula.tokens)) for formula in scan(path).formulas if formula.tokens]


def test_every_delimiter_is_found_on_its_line(write):
    text = "Take $a$ and \\(b\\).\n\\[c\\] $$d$$$$e$$\n\\begin{equation}f\\end{equation}So $g$"
    assert listed(write("a.tex", text)) == [
        (1, "a"), (1, "b"), (2, "c"), (2, "d"), (2, "e"), (3, r"\begin{equation}f\end{equation}"), (3, "g"),
    ]  # fmt: skip


def test_tex_comments_and_code_are_skipped(write):
    text = "% $a$\n5\\% $b$ \\verb|$c$|\n\\begin{verbatim}\n$d$\n\\end{verbatim}\n\\iffalse $e$ \\fi \\\\[2pt] $f$"
    assert listed(write("a.tex", text)) == [(2, "b"), (6, "f")]


def test_markdown_code_is_skipped_and_directives_are_read(write):
    text = (
        "---\ntitle: $t$\n---\n`$a$` <!-- $b$ -->\n```{r}\ndf$x + df$y\n```\n"
        "````{note}\n$c$\n```python\n'$d$'\n```\n````\n```{math}\n:label: one\ne\n```\n"
        "::: {.callout}\n> $$\n> f\n> $$\n:::\n{math}`g`\n~~~\n$h$\n~~~\n"
    )
    assert listed(write("a.qmd", text)) == [(9, "c"), (14, "e"), (19, "f"), (23, "g")]


def test_tildes_between_the_steps_of_slides_are_not_fences(write):
    assert listed(write("a.md", "# One\n~~~\n$$a$$\n---\n# Two\n~~~\n$$b$$")) == [(3, "a"), (7, "b")]


def test_prices_are_not_formulas(write):
    assert listed(write("a.md", "It costs $5 or $6.\n\nPay $7 for all of the items, then $x$.")) == [(3, "x")]


def test_an_unclosed_formula_does_not_hide_the_rest(write):
    document = scan(write("a.md", "$$a = b\n\nThis is the next paragraph here.\n\n$$c$$ and $d$"))
    assert "not closed" in document.formulas[0].problem
    assert [joined(formula.tokens) for formula in document.formulas[1:]] == ["c", "d"]


def test_macros_of_every_kind_expand(write):
    text = (
        "\\newcommand{\\sq}[2][2]{#2^#1}\\def\\tp#1{#1^T}\n\\DeclareMathOperator*{\\tr}{tr}\n"
        "\\DeclarePairedDelimiter{\\abs}{|}{|}\\let\\old\\hat\\renewcommand{\\hat}[1]{\\old{#1}}\n"
        "$\\sq{a}\\sq[3]b\\tp c\\tr\\abs*{d}\\hat e$"
    )
    assert listed(write("a.tex", text))[0][1].replace(" ", "") == r"a^2b^3c^T\operatorname{tr}|d|\hat{e}"


def test_macros_may_open_and_close_displays(write):
    text = (
        "\\newcommand{\\be}{\\begin{equation}}\\newcommand{\\ee}{\\end{equation}}\n"
        "\\newcommand{\\eq}[1]{\\[#1\\]}\\newenvironment{m}{\\begin{align}}{\\end{align}}\n"
        "\\be a=b \\ee\n\\eq{c\n=d}\n\\begin{m}e=f\\end{m}"
    )
    found = [chain for formula in scan(write("a.tex", text)).formulas for chain in chains(formula.tokens)]
    assert [(chain.relations[0].line, joined(chain.members[1])) for chain in found] == [(3, "b"), (5, "d"), (6, "f")]


@pytest.mark.parametrize(
    "macros", [r"\def\a{\a}", r"\def\a{\b\b}\def\b{\a\a}", r"\def\c#1{#1#1#1#1}\def\a{" + r"\c{" * 20 + "x" + "}" * 21]
)
def test_runaway_macros_are_refused(write, macros):
    first, second = scan(write("a.tex", macros + r"$\a = 1$ $z$")).formulas
    assert "itself" in first.problem or "expands to more" in first.problem
    assert joined(second.tokens) == "z"


def test_inputs_and_style_files_are_read_in_place(write):
    write("mine.sty", r"\newcommand{\vx}{x}")
    part = write("parts/one.tex", "\n$\\vx$")
    main = write("main.tex", r"\documentclass{book}\usepackage{amsmath,mine}\begin{document}\input{parts/one}$y$")
    assert [(formula.place.file, joined(formula.tokens)) for formula in scan(main).formulas] == [
        (part, "x"),
        (main, "y"),
    ]
    assert listed(part) == [(2, "x")]


def test_cyclic_and_missing_includes_are_reported(write):
    write("b.tex", r"\input{a}\input{gone}$b$")
    document = scan(write("a.tex", r"\input{b}$a$"))
    assert len(document.formulas) == 2
    assert "includes itself" in document.warnings[0] and "cannot find gone" in document.warnings[1]


def test_a_notebook_counts_lines_within_cells(write):
    cells = [{"cell_type": "code", "source": ["'$a$'"]}, {"cell_type": "markdown", "source": ["Text\n", "$b$"]}]
    (formula,) = scan(write("a.ipynb", json.dumps({"cells": cells}))).formulas
    assert (formula.place.cell, formula.place.line) == (2, 2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.ipynb", "{", "not valid JSON"), ("a.ipynb", "[]", "list of cells"), ("a.tex", b"\x89PNG\0", "not UTF-8 text")],
)
def test_files_that_are_no_documents_are_refused(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        scan(write(name, content))


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_ends_and_a_byte_order_mark_make_no_difference(write, ending):
    text = "---\ntitle: $t$\n---\n```\n$a$\n```\n$$\nb\n$$\n"
    assert listed(write("a.md", "\ufeff" + text.replace("\n", ending))) == [(7, "b")]


def test_a_skip_applies_to_its_line_or_to_the_next_statement(write):
    text = (
        "$a=b$ % chalkproof: skip\n$c=d$\n% chalkproof: skip\nFor $e$, \\[f=g\\] $h=i$\n\\[j=k % chalkproof: skip\n\\]"
    )
    skipped = [joined(formula.tokens[:3]) for formula in scan(write("a.tex", text)).formulas if formula.skipped]
    assert skipped == ["a=b", "f=g", "j=k"]


def test_a_folder_gives_its_documents_only(write, tmp_path):
    wanted = [write("a.Rmd", ""), write("sub/b.tex", "")]
    write("c.py", ""), write(".hidden/d.md", "")
    assert documents_in([tmp_path]) == wanted


def shape(latex):
    return [
        " ".join(
            [
                joined(chain.members[0]),
                *(f"{r} {joined(m)}" for r, m in zip(chain.relations, chain.members[1:], strict=True)),
            ]
        )
        for chain in chains(tokenise(latex))
    ]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\begin{align} a &= b, \label{x} \\ &= c \tag{1} \\[2pt] &\quad + d. \end{align}", ["a = b = c + d"]),
        (r"\begin{eqnarray} a &=& b \nonumber \\ c &\leq& d \end{eqnarray}", ["a = b", r"c \le d"]),
        (r"a &= b & c &= d", ["a = b", "c = d"]),
        (r"a &= b && \text{since } u = v \\ &= c", ["a = b = c"]),
        (r"a = \underbrace{b + c}_{=0} + \textcolor{red}{d}", ["a = b + c + d"]),
        (r"a &= \left( b \right. \\ &\quad \left. + c \right)", [r"a = \left( b + c \right)"]),
        (r"a &= b && \begin{aligned} &\text{take a} \\ &\text{root} \end{aligned} \\ &= c", ["a = b = c"]),
        (r"a &= b + \\ &+ c", ["a = b + c"]),
        (r"x, y \in \mathbb{R}^n", [r"x \in \mathbb{R}^n", r"y \in \mathbb{R}^n"]),
        (r"a \overset{\text{def}}{=} b, \quad c := 0.5", [r"a \coloneqq b", r"c \coloneqq 0.5"]),
        (r"\text{RSS} = P(y = 1) \text{ for all } v", [r"\text{RSS} = P(y = 1)", "v"]),
        (r"a = 0 \Rightarrow b = c \to d = e", ["a = 0", "b = c", "d = e"]),
    ],
)
def test_blocks_split_into_chains(latex, expected):
    assert [text.replace(" ", "") for text in shape(latex)] == [text.replace(" ", "") for text in expected]


_PIECES = [
    r"$",
    r"$$",
    r"{",
    r"}",
    r"(",
    r"&",
    r"=",
    r",",
    r"\\",
    r"%",
    r"`",
    r"```",
    r"a",
    r"\def",
    r"\newcommand",
    r"\a",
    r"#1",
    r"[",
    r"\text",
    r"\underbrace",
    r"\begin{align}",
    r"\end{align}",
    r"\[",
    r"\overset",
    r"\big",
    r"\to",
    r"<",
    r">",
    r"^",
    r"\,",
    "\n",
    "\n\n",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=25), st.sampled_from([".tex", ".md"]))
def test_any_text_is_scanned_without_an_error(tmp_path_factory, pieces, suffix):
    path = tmp_path_factory.getbasetemp() / f"scrambled{suffix}"
    text = " ".join(pieces)
    path.write_text(text)
    for formula in scan(path).formulas:
        assert 1 <= formula.place.line <= text.count("\n") + 1
        assert all(len(chain.members) == len(chain.relations) + 1 for chain in chains(formula.tokens))
