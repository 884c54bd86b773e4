import os
import shutil
import subprocess

import pytest

from derive.errors import LimitError
from derive.scanning import expanded, scan
from derive.scanning.document import Boundary, Formula, Heading, Prose
from derive.tex.lexer import joined, lex
from derive.tex.source import Source

TEXT = [
    (r"\lstMakeShortInline| Use |d$x| so $a$ \lstDeleteShortInline| |$b$|", "a b"),
    (r"\newenvironment{m}{\csname align*\endcsname}{\csname endalign*\endcsname}\begin{m}a\\*b\end{m}", r"a\\b"),
    (
        r"$a\raisebox{1pt}{$b$}\deleted{c}\replaced{d}{e}\only<handout>{f}$ \[\begin{aligned}[t]g\end{aligned}\]",
        "abd g",
    ),
    ("$a$ \\(b\\) \\[c\\] $$d$$$$e$$ $f$$g$ \\begin{equation}h\\end{equation}", "a b c d e f g h"),
    (r"\begin{alignat*}{2}a&=b\end{alignat*}\begin{dmath}[number=1]c\end{dmath}", "a&=b c"),
    (
        r"\begin{equation}\begin{split}a\end{split}\end{equation}\[\begin{cases}b\end{cases}\]",
        r"a \begin{cases}b\end{cases}",
    ),
    (r"\begin{numcases}{f=}1&a\end{numcases}", r"f=\begin{cases}1&a\end{cases}"),
    (r"\begin{empheq}[left=\empheqlbrace]{align}a\end{empheq}", "a"),
    (r"\begin{empheq}[left={f=\empheqlbrace}]{align}a\end{empheq}", r"\empheqlefta"),
    (r"\begin{align}a&=b\\\intertext{as $c=d$,}&=e\end{align}", r"a&=b\\ c=d &=e"),
    ("% $a$\n5\\% \\$ $b$ \\verb|$c$| \\url{a%b$} \\mintinline{r}{a$b} \\href{a#$}{$d$}", "b d"),
    ("\\begin{verbatim}\n$a$ % \\end{verbatim}\n$b$\\\\[2pt]", "b"),
    (r"\usepackage{comment}\excludecomment{old}\begin{old}$a$\end{old}$b$", "b"),
    (r"\newenvironment{old}{\comment}{\endcomment}\begin{old}$a$\end{old}$b$", "b"),
    (r"\NewEnviron{old}{}\NewEnviron{eq}{\[\BODY\]}\begin{old}$a$\end{old}\begin{eq}b\end{eq}", "b"),
    (r"\newminted{r}{}\begin{rcode}a$b\end{rcode}$c$", "c"),
    (r"\title{$t$}\newcolumntype{C}{>{$}c<{$}}\begin{document}$a$\end{document}$b$", "a"),
    (
        r"\def\note#1{\begin{tikzpicture}\node{#1};\end{tikzpicture}}\note{$a$}\begin{tikzpicture}$b$\end{tikzpicture}",
        "a",
    ),
    (r"\section{On $a$}\footnote{$b$}\ensuremath{c}\sout{$d$}", "a b c"),
    (
        r"$a \text{ if $b>0$ holds}$ $\mbox{\boldmath$c$}$ $d_\text{$ij$}$",
        r"a\text{if}b>0\text{holds} \boldsymbol{c} d_{ij}",
    ),
    (r"\def\x{\ensuremath{x}}$\text{so \x}\x$", r"\text{so}xx"),
    (r"$a=\Sexpr{d$x}$", r"a=\computed"),
    ("$a = b\n\nNew words. $c$", "!unclosed c"),
    ("\\[a\n\n=b\\] \\[c\n\nThe text goes on. $d$", "a=b !unclosed d"),
    ("\\def\\p#1{#1}\\p{a\n\n$b$", "!unclosed b"),
    (r"\begin{myeq} a = \frac{b}{c}^2 \end{myeq}", "!undelimited"),
    (r"\begin{verbatim} $a$", "!unclosed"),
    (r"\iffalse $a$", "!unclosed"),
    (r"\ifpdf $a$\else $b$\fi \ifdim 1pt<2pt $c$\else $d$\fi", "a b c d"),
    (r"$\ifdim 1pt<2pt a\else b\fi$", r"\undecidedconditional1pt<2ptab"),
    (r"\only<2>{$a$}\alt<3>{$b$}{$c$}\only<0>{$d$}\item<2-> $e$", "a b c e"),
    (r"\[a=\only<1>{?}\only<2->{b}\textcolor<2>{red}{c}\pause\]", r"a=b\textcolor{red}{c}"),
    (r"\[a=\alt<2>{b}{c}\onslide<+->+\visible<2>{d}\]", "a=b+d"),
    (r"\[a\only<+>{=b}\only<+>{=c}\]", "a=b a=c"),
]

# Each holds one formula. pdflatex runs them too.
MACROS = [
    (r"\newcommand{\sq}[2][2]{#2^#1}$\sq{a}\sq[3]b$", "a^2b^3"),
    (r"\def\at#1/#2;{#2-#1}$\at a+b/c;$", "c-a+b"),
    (r"\def\K{1}{\def\K{2}}\begin{center}\def\K{3}\end{center}\begingroup\def\K{4}\endgroup$\K$", "1"),
    (r"\def\K{1}{\gdef\K{2}\global\let\J\K}$\K\J$", "22"),
    (r"\def\K{1}\edef\J{\K}\let\M=\K\def\K{2}$\J\M\K$", "112"),
    (r"\def\K{1}\providecommand{\K}{2}\providecommand{\J}{3}$\K\J$", "13"),
    (r"\def\make#1{\def\made##1{#1+##1}}\make{a}$\made{b}$", "a+b"),
    (r"\def\make#1{\expandafter\def\csname my#1\endcsname{#1+1}}\make{a}$\mya$", "a+1"),
    (r"\makeatletter\@tfor\n:=ab\do{\expandafter\edef\csname my\n\endcsname{\n\n}}\makeatother$\mya\myb$", "aabb"),
    (r"\def\make#1{\csdef{my#1}{#1#1}}\forcsvlist\make{a,b}$\mya\csuse{myb}$", "aabb"),
    (r"\NewDocumentCommand\f{s O{2} m}{\IfBooleanTF{#1}{-}{+}#3/#2}$\f*{a}\f[3]b$", "-a/2+b/3"),
    (
        r"\NewDocumentCommand\f{o d() t'}{\IfValueT{#1}{#1}\IfNoValueF{#2}{#2}\IfBooleanT{#3}{z}}$\f[a]\f(b(c))'$",
        "ab(c)z",
    ),
    (r"\NewDocumentCommand\f{e{^_}}{#1/#2}$\f_a^b$", "b/a"),
    (r"\NewDocumentEnvironment{eq}{m b}{$#1=#2$}{}\begin{eq}{a}b\end{eq}", "a=b"),
    (r"\makeatletter\def\f{\@ifnextchar[{\f@}{\f@[1]}}\def\f@[#1]{#1}\makeatother$\f[2]+\f$", "2+1"),
    (r"\newif\ifa\atrue$\ifa 1\else 2\fi{\afalse\ifa 3\else 4\fi}\ifa 5\fi$", "1{4}5"),
    (r"\newif\ifa$\unless\ifa 1\fi\iffalse\iftrue 2\else 3\fi\else 4\fi$", "14"),
    (r"\def\n{12}$\ifnum\n>3 a\else b\fi\ifodd\n c\else d\fi\ifcase 2 e\or f\or g\else h\fi$", "adg"),
    (r"\def\p{x}\def\q{x}$\ifx\p\q a\fi\ifx\p\undefined b\fi\ifdefined\nothing c\else d\fi\if\p x e\fi$", "ade"),
    (r"\def\f#1{\ifx&#1&a\else b\fi\if\relax\detokenize{#1}\relax c\else d\fi}$\f{}\f{x}$", "acbd"),
    (r"\newtoggle{t}\toggletrue{t}\newbool{b}$\iftoggle{t}{1}{2}\ifbool{b}{3}{4}\ifstrempty{}{5}{6}$", "145"),
    (
        r"\newboolean{b}\setboolean{b}{true}$\ifthenelse{\boolean{b}\AND\NOT\equal{a}{b}}{1}{2}\ifthenelse{1>2}{3}{4}$",
        "14",
    ),
    (r"\newcounter{v}\setcounter{v}{2}$\ifnum\value{v}=2 a\else b\fi$", "a"),
    (r"\let\d\gdef\let\ifon\iftrue{\d\K{2}}$\ifon\K\fi$", "2"),
    (r"\def\f{\ifmmode a\else b\fi}$\f$", "a"),
    (r"\newcommand{\hide}[1]{}\hide{$a$}\def\be{$}\let\ee\be\be b\ee", "b"),
]

PACKAGES = [
    (
        r"\DeclareMathOperator*{\tr}{tr}\let\old\hat\renewcommand{\hat}[1]{\old{#1}}$\tr\hat e$",
        r"\operatorname{tr}\hat{e}",
    ),
    (r"\newcommandx\f[3][1=a,3={c,d}]{#1#2#3}$\f{b}\f[x]{y}[z]$", "abc,dxyz"),
    (r"\DeclarePairedDelimiterX\ip[2]{\langle}{\rangle}{#1,#2}$\ip*{a}{b}$", r"\left\langlea,b\right\rangle"),
    (r"\DeclarePairedDelimiterXPP\n[1]{}{|}{|}{_2}{#1}$\n[\big]{a}$", r"\left|a\right|_2"),
    (r"\newcommand{\be}{\begin{align}}\newcommand{\ee}{\end{align}}\be a\ee", "a"),
    (r"\newenvironment{m}[1]{\begin{#1}}{\end{align}}\begin{m}{align}a\end{m}$b$", "a b"),
    (r"\def\[#1\]{\begin{align}#1\end{align}}\[a\]", "a"),
    (r"\AtBeginDocument{\def\K{2}}\mode<all>{\def\J{3}}\begin{document}$\K\J$", "23"),
    (r"$\begin{pmatrix*}[r]a\end{pmatrix*}\Aboxed{b}\splitfrac{c}{+d}$", r"\begin{pmatrix}a\end{pmatrix}bc+d"),
    (
        r"\usepackage{physics}$\qty\Big[a]\qty|b|\qty{c}\pqty{d}$",
        r"\left[a\right]\left|b\right|\left\{c\right\}\left(d\right)",
    ),
    (r"\usepackage{physics}$\norm*{a}\abs\big{b}\vb*{c}$", r"\left\|a\right\|\left|b\right|\mathbf{c}"),
    (r"\usepackage{physics}$\sin[2](x)\log x\exp{y}$", r"\sin^{2}(x)\logx\exp\left(y\right)"),
    (
        r"\usepackage{physics}$\mqty(a&b)\mqty[c]\dd{x}$",
        r"\begin{pmatrix}a&b\end{pmatrix}\begin{bmatrix}c\end{bmatrix}\mathrm{d}x",
    ),
    (
        r"\usepackage{physics}$\dv[2]{f}{x}\pdv{y}g$",
        r"\frac{\mathrm{d}^{2}f}{\mathrm{d}x^{2}}\frac{\partial}{\partialy}g",
    ),
    (r"\usepackage{derivative}$\pdv[order={2,1}]{f}{x,y}$", r"\frac{\partial^{3}f}{\partialx^{2}\partialy}"),
    (r"\usepackage{derivative}$\odv*{f}{x}\pdv[sep=a]{f}{x}$", r"\frac{\mathrm{d}}{\mathrm{d}x}f\derivativeoptions"),
    (r"\usepackage{commath}$\pd[2]{f}{x}\del{a}$", r"\frac{\partial^{2}f}{\partialx^{2}}\left(a\right)"),
    (r"\foreach\x in {a,...,c}{\expandafter\xdef\csname my\x\endcsname{\noexpand\mathbf{\x}}}$\myb$", r"\mathbf{b}"),
]


@pytest.mark.parametrize(("text", "expected"), TEXT + MACROS + PACKAGES)
def test_formulas_are_what_tex_would_typeset(found, text, expected):
    assert found("a.tex", text) == expected


@pytest.mark.parametrize(
    "macros",
    [
        r"\def\a{\a}",
        r"\def\a{\b\b}\def\b{\a\a}",
        r"\def\a{\csname\a\endcsname}",
        r"\def\c#1{#1#1#1#1}\def\a{" + r"\c{" * 20 + "x" + "}" * 21,
    ],
)
def test_runaway_macros_cost_only_their_own_place(found, macros):
    assert found("a.tex", macros + r"$\a = 1$ $y$ \a $z$") == "!limit y !limit z"


def test_a_macros_body_points_to_the_call_and_its_arguments_to_themselves(write):
    (formula,) = [p for p in scan(write("a.tex", r"\def\sq#1{(#1)^2}é $\sq{a+b}$")).pieces if isinstance(p, Formula)]
    assert [token.span.text for token in formula.tokens] == [r"\sq{a+b}", "a", "+", "b", *[r"\sq{a+b}"] * 3]
    assert formula.span.text == r"$\sq{a+b}$"


def test_the_structure_and_the_words_are_kept_without_markup(write):
    text = (
        "\\newtheorem{main}{Theorem}\\section*{The \\emph{fit}}\\begin{main}\\label{t}By \\eqref{e}, it is"
        " \\textbf{not}~so.\n% gone\nMore\n\nNext\\end{main}"
        "\\begin{frame}{Slide}\\begin{itemize}\\item a\\item b\\end{itemize}"
    )
    assert scan(write("a.tex", text)).pieces == [
        Heading(2, "The fit"),
        Boundary("theorem", True),
        Prose("By \\ref{e}, it is not so.\n More\n\nNext"),
        Boundary("theorem", False),
        Heading(6, "Slide"),
        *(Boundary("item", True), Prose(" a"), Boundary("item", False)),
        *(Boundary("item", True), Prose(" b"), Boundary("item", False)),
    ]


def test_a_guessed_command_is_named_in_a_warning(write):
    document = scan(write("a.tex", r"$\bX\beta\hbar\norm{x}$"))
    assert joined(document.pieces[0].tokens) == r"\boldsymbol{X}\beta\hbar\left\| x \right\|"
    assert [warning.partition("so: ")[2] for warning in document.warnings] == [r"\bX as \boldsymbol{X}"]


def test_a_claim_by_itself_has_the_same_commands():
    claim = lex(Source(r"\begin{align}\pdv{f}{x} &= \vect{w} \text{ if $a$}\end{align}"))
    assert joined(expanded(claim)).replace(" ", "") == r"\frac{\partialf}{\partialx}&=\mathbf{w}\text{if}a"
    with pytest.raises(LimitError):
        expanded(lex(Source(r"\def\a{\a}\a")))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex") and not os.environ.get("CI"), reason="pdflatex is not installed")
def test_pdflatex_typesets_the_same_as_the_expansions(tmp_path):
    fresh = r"\global\let\J\undefined\global\let\K\undefined\newpage"
    pages = "\n".join(f"{{{text}}}{fresh} ${expected}${fresh}" for text, expected in MACROS)
    preamble = r"\documentclass{article}\usepackage{etoolbox,ifthen}\pagestyle{empty}"
    (tmp_path / "a.tex").write_text(rf"{preamble}\begin{{document}}{pages}\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, capture_output=True, input=b"")
    text = subprocess.run(["pdftotext", "a.pdf", "-"], cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    typeset = ["".join(page.split()) for page in text.split("\f")[:-1]]
    assert len(typeset) == 2 * len(MACROS)
    assert typeset[::2] == typeset[1::2]
