import json
import os
import re
import shutil
import subprocess

import pytest

from derive.scanning import scan
from derive.scanning.document import Boundary, Formula, Heading, Prose

# Pandoc agrees on these.
COMMON = [
    ("$a$ and $$b$$ and $c$$d$ \\(e\\) \\[f=g\\]", "a b c d e f=g"),
    ("It costs $5 or $6.\n\nPay $7 for all of them, or \\$8, then $x$.", "x"),
    ("`$a$` ``$b$ ` `` <!-- $c$ --> $d$", "d"),
    ("```r\nd$x + d$y\n```\n~~~\n$a$\n~~~\n$b$", "b"),
    ("Text\n\n    $a+b$\n\n- item\n\n    $c$\n\n      ```\n      $d$\n      ```", "c"),
    ("> $$\n> a\n> > b\n> $$\n\n$$\nc\n+ d\n=\ne\n$$", "a>b c+d=e"),
    ("$a \\text{ if $b$}$ $c +\nd$", r"a\text{if}b c+d"),
    ("| $a$ | b |\n|--|--|\n| [$c$](http://x.org/?a=1) | *$d_1$* |", "a c d_1"),
    ("\\newcommand{\\sq}[1]{#1^2}\n\n$\\sq{a}$", "a^2"),
]
DIALECTS = [
    ("```{eval-rst}\n.. math::\n\n    a\n```\n\n% $b$\n\n$c$ is 5\n% of $d$", "a c d"),
    ('[a](http://x.org/$b$) <a href="c$d">$e$</a>', "e"),
    ("$ a + b $ and $ c$, $d $.", "a+b c d"),
    ("From $5-$6, and 3$ or so, and $x+1$", "x+1"),
    ("In d$x and d$y, $a$", "a"),
    ("See \\[1\\], and \\\\(a\\\\) \\\\[b=c\\\\]", "a b=c"),
    ("$a = b^2 and more\n\n$c$", "!unclosed c"),
    ("$$a = b\n\nThis is the next paragraph.\n\n$$c$$", "!unclosed c"),
    ("So a = \\frac{b}{c}.", "!undelimited"),
    ("```\ncode\n\n$a=b$", "!unclosed"),
    ("$$\na\n\n    + b\n$$\n\n    $$c$$", "a+b c"),
    ("!!! note\n\n    So $a$.\n\n<div>\n\n    $b$\n\n</div>", "a b"),
    ("$x\\_i \\* y^\\* \\text{a\\_b}$", r"x_i*y^*\text{a\_b}"),
    ("$$\\begin{aligned}a &amp;&lt; b \\\\\\\\ c\\end{aligned}$$", r"a&<b\\c"),
    ("$\\\\{a\\\\}$ $\\\\frac{a}{\\\\beta}$ $\\\\|x\\\\|$ $$a\\\\b$$", r"\{a\} \frac{a}{\beta} \|x\| a\\b"),
    ("$\\def\\K{2}$ {$\\K$} $$\\require{physics}\\qty(a)$$", r"2 \left(a\right)"),
    ("\\def\\be{\\begin{equation}}\n\\def\\ee{\\end{equation}}\n\\be a_1 \\ee $b$", "a_1 b"),
    ("\\begin{align}a\\end{align} \\begin{pmatrix}b\\end{pmatrix}", r"a \begin{pmatrix}b\end{pmatrix}"),
    ("````{note}\n$a$\n```python\n'$b$'\n```\n````\n```{math}\n:label: e\nc\n\nd\n```\n{math}`e`", "a c d e"),
    (":::{code-block} r\nd$x$y\n:::\n::: {.proof}\n$a$\n:::\n```math\nb\n```\n```{=latex}\n\\[c=d\\]\n```", "a b c=d"),
    ("$a=`{python} x`$ $b={{ page.n }}$ $c={{x}}$ `r d$x` $e$", r"a=\computed b=\computed c={{x}} e"),
    ("{% highlight r %}d$x$y{% endhighlight %}{% comment %}$a$ {% endcomment %}{% katex %}b{% endkatex %}", "b"),
    ("{{< katex display >}}a{{< /katex >}} {{< math >}}$$b$${{< /math >}} <d-math>c</d-math>", "a b c"),
    ('<script type="math/tex; mode=display">% <![CDATA[\na<b %]]></script><pre>$c$</pre>~~$d$~~', "a<b"),
    (
        '<script>MathJax = {tex: {macros: {sq: ["#1^2", 1], RR: "\\\\mathbb{R}"}}}</script>$\\sq a\\RR$',
        r"a^2\mathbb{R}",
    ),
    (
        '![](https://latex.codecogs.com/svg.latex?a%3D(b)) <img src="https://latex.codecogs.com/gif.latex?c&space;d"/>',
        "a=(b) cd",
    ),
    ("class: center\n\n`$a$` `\\(b\\)` `c`", "a b"),
    ("# One\n~~~\n$$a$$\n---\n# Two\n~~~\n$$b$$", "a b"),
    ("+++\ntitle = '$t$'\n+++\n[//]: # ($a$)\n$b$", "b"),
]
RST = [
    (":math:`a` and `b`:math: and ``:math:`c```, $d$", "a b d"),
    (".. math:: a\n\n.. math::\n   :label: e\n\n   b\n   = c\n\n   d\n\nText", "a b=c d"),
    (
        "Code::\n\n   :math:`a`\n\n.. code:: r\n\n   d$x$y\n\n.. so :math:`b`\n\n.. note:: :math:`c`\n\n   .. math:: d",
        "c d",
    ),
    (".. default-role:: math\n\n`a` `link`_\n\nOn :math:`b`\n------------\n", "a b"),
    ("- .. math:: a\n\n- :math:`b`", "a b"),
]


@pytest.mark.parametrize(("text", "expected"), COMMON + DIALECTS)
def test_formulas_are_what_a_renderer_would_show(found, text, expected):
    assert found("a.md", text) == expected


@pytest.mark.parametrize(("text", "expected"), RST)
def test_restructured_text_is_read_as_sphinx_reads_it(found, text, expected):
    assert found("a.rst", text) == expected


def test_the_structure_and_the_words_are_kept_without_markup(write):
    text = "## The *fit* {#fit}\n::: {#thm-a}\nBy @eq-b, it is **not** [so](http://x.org).\n:::\n- a\n- b"
    pieces = [p for p in scan(write("a.qmd", text)).pieces if not isinstance(p, Prose) or p.text.strip()]
    assert [Prose(p.text.strip()) if isinstance(p, Prose) else p for p in pieces] == [
        Heading(2, "The fit"),
        *(Boundary("theorem", True), Prose(r"By \ref{eq-b}, it is not so."), Boundary("theorem", False)),
        *(Boundary("item", True), Prose("a"), Boundary("item", False)),
        *(Boundary("item", True), Prose("b"), Boundary("item", False)),
    ]


@pytest.mark.parametrize("text", ["$$a$$ {#e}", "$$\na\n$$ (e)", "```{math}\n:label: e\na\n```", "$$a$$\n:eqlabel:`e`"])
def test_a_label_beside_the_formula_is_kept(write, text):
    assert [piece.label for piece in scan(write("a.md", text)).pieces if isinstance(piece, Formula)] == ["e"]


def test_escapes_keep_their_place_in_the_text(write):
    (formula,) = [p for p in scan(write("a.md", "> $$x\\_i\n> &lt; y$$")).pieces if isinstance(p, Formula)]
    assert [token.span.text for token in formula.tokens] == ["x", r"\_", "i", "&lt;", "y"]


def test_a_notebook_counts_lines_within_cells_and_shares_its_commands(write):
    cells = [("code", "'$a$'"), ("markdown", "$\\def\\K{2}$"), ("markdown", "Text\n$\\K$")]
    path = write("a.ipynb", json.dumps({"cells": [{"cell_type": kind, "source": [text]} for kind, text in cells]}))
    (formula,) = [piece for piece in scan(path).pieces if isinstance(piece, Formula)]
    assert (formula.span.source.cell, formula.span.line, formula.tokens[0].text) == (3, 2, "2")


@pytest.mark.skipif(not shutil.which("pandoc") and not os.environ.get("CI"), reason="pandoc is not installed")
def test_pandoc_finds_the_same_formulas(found):
    text = "\n\nText.\n\n".join(text for text, _ in COMMON)
    command = ["pandoc", "--from=markdown+tex_math_single_backslash", "--to=json"]
    tree = subprocess.run(command, input=text, check=True, capture_output=True, text=True).stdout
    theirs = []
    json.loads(tree, object_hook=lambda node: theirs.append(node["c"][1]) if node.get("t") == "Math" else node)
    assert [re.sub(r"[\s${}]", "", formula) for formula in theirs] == re.sub("[{}]", "", found("a.md", text)).split()
