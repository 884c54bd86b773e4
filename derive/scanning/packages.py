"""What LaTeX and its packages provide, and the likely meaning of commands whose definitions were not found."""

import re
from functools import cache, lru_cache

from derive.scanning.macros import Macro, Parameter


def commands(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


def _environments(names: str) -> list[str]:
    return [rf"\{side}{{{name}}}" for name in names.split() for side in ("begin", "end")]


_GREEK = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho varrho sigma "
    "tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"
)
STANDARD = frozenset(
    commands(
        f"{_GREEK} log ln lg exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan det dim ker deg gcd "
        "max min sup inf lim liminf limsup arg Pr Re Im sum prod int frac dfrac tfrac binom sqrt partial nabla infty "
        "hat bar tilde vec dot ddot widehat widetilde overline underline hbar top bot mid vert Vert lvert rvert lVert "
        "rVert langle rangle left right cdot cdots dots ldots times div pm mp le leq ge geq ne neq approx sim propto "
        "equiv in to quad qquad mathbf mathrm mathbb mathcal mathsf mathit boldsymbol operatorname text textbf bf bm "
        "sb sp vv bb pv begin end label tag documentclass section"
    )
)
# Each with the arguments that it takes.
DISPLAYS = {
    name + star: arguments
    for arguments, names in {
        "": "equation align flalign gather multline eqnarray displaymath math split",
        "m": "alignat xalignat xxalignat alignedat",
        "o": "dmath dseries darray",
        "o m": "IEEEeqnarray empheq",
    }.items()
    for name in names.split()
    for star in ("", "*")
} | {"aligned": "", "gathered": ""}
VERBATIM = (
    "verbatim Verbatim BVerbatim LVerbatim semiverbatim spverbatim lstlisting minted comment alltt tikzpicture Sinput "
    "Soutput Scode pycode pyblock pyconsole pyverbatim sagesilent sageblock luacode filecontents tcblisting CCSXML asy "
    "lyxcode verbatimtab boxedverbatim"
)
HEADINGS = {r"\part": 1, r"\chapter": 1, r"\section": 2, r"\subsection": 3, r"\subsubsection": 4, r"\paragraph": 5,
            r"\frametitle": 6}  # fmt: skip
STRUCTURE = frozenset(
    [
        *HEADINGS,
        *commands("[ ] ( ) \\ item label tag ref eqref cite caption footnote input include usepackage par text"),
        *commands("begin end left right frac maketitle textbf emph url href verb intertext nonumber notag"),
        *_environments(f"{' '.join(DISPLAYS)} document frame itemize enumerate array cases matrix pmatrix bmatrix"),
    ]
)


def _derivative(d: str) -> str:
    """The body for the arguments `s o m g`: a star, the order, and one or both of the function and the variable."""
    order = r"\IfValueT{#2}{^{#2}}"
    return rf"\IfValueTF{{#4}}{{\frac{{{d}{order} #3}}{{{d} #4{order}}}}}{{\frac{{{d}{order}}}{{{d} #3{order}}}}}"


_WORDS = "if then else otherwise unless given using assume since let for all and or as in"
_AS_COMMANDS = [name + star for name in ("equation", "align", "gather", "eqnarray", "multline") for star in ("", "*")]
_SIZE = r"\@dropsize"
_D, _PD = r"\mathrm{d}", r"\partial"
_PARTIAL = rf"\IfValueTF{{#5}}{{\frac{{\partial^2 #3}}{{\partial #4 \partial #5}}}}{{{_derivative(_PD)}}}"
# The package "" is always there: LaTeX's own machinery, and commands that mean the same wherever they come from.
# A row is: names, arguments as in xparse, body.
_PACKAGES: dict[str, list[tuple[str, str, str]]] = {
    "": [
        (
            "protect xspace long outer makeatletter makeatother ignorespaces unskip noexpand delimsize empty @empty",
            "",
            "",
        ),
        ("nonscript leavevmode ignorespacesafterend IEEEnonumber IEEEyesnumber IEEEyessubnumber", "s", ""),
        ("MoveEqLeft pause displaybreak allowdisplaybreaks", "o", ""),
        ("@gobble noalign vadjust", "m", ""),
        ("@firstofone AtBeginDocument AtEndPreamble AfterPreamble AtEndOfPackage AtEndOfClass", "m", "#1"),
        ("Aboxed hiderel cramped detokenize unexpanded", "m", "#1"),
        ("@firstoftwo texorpdfstring", "m m", "#1"),
        ("@secondoftwo", "m m", "#2"),
        ("splitfrac splitdfrac", "m m", "#1 #2"),
        ("IEEEeqnarraymulticol", "m m m", "#3"),
        ("mathchoice", "m m m m", "#1"),
        ("mathpalette", "m m", r"#1\displaystyle{#2}"),
        ("@dropsize", r"m s t\big t\Big t\bigg t\Bigg", "#1"),
        ("bgroup", "", "{"),
        ("egroup", "", "}"),
        ("sb", "", "_"),
        ("sp", "", "^"),
        ("mleft", "", r"\left"),
        ("mright", "", r"\right"),
        ("lparen", "", "("),
        ("rparen", "", ")"),
        ("ArrowBetweenLines", "s o", r"\iff"),
        ("condition", "s o m", r", \quad \IfBooleanTF{#1}{#3}{\text{#3}}"),
        ("shortintertext", "", r"\intertext"),
        ("Sexpr py pyc sage rinline", "m", r"\computed"),
        ("num", "o m", "#2"),
        ("R Reals reals", "", r"\mathbb{R}"),
        ("E", "", r"\mathbb{E}"),
        ("norm", "s o m", r"\left\| #3 \right\|"),
        ("abs", "s o m", r"\left| #3 \right|"),
        *((name, "", rf"\begin{{{name}}}") for name in _AS_COMMANDS),
        *((f"end{name}", "", rf"\end{{{name}}}") for name in _AS_COMMANDS),
        ("raisebox scalebox", "m o o m", r"\mbox{#4}"),
        ("resizebox", "s m m m", r"\mbox{#4}"),
        ("deleted DIFdel DIFdelFL", "o m", ""),
        ("added DIFadd DIFaddFL", "o m", "#2"),
        ("replaced", "o m m", "#2"),
        *(
            row
            for plain, arguments, names in [
                ("aligned", "o o", "multlined"),
                ("aligned", "o m", "IEEEeqnarraybox IEEEeqnarraybox*"),
                ("gathered", "o", "lgathered rgathered"),
                ("cases", "", "dcases rcases drcases"),
                *((f"{kind}matrix", "o", f"{kind}matrix* {kind}NiceMatrix") for kind in ("", "p", "b", "B", "v", "V")),
            ]
            for name in names.split()
            for row in (
                (f"begin{{{name}}}", arguments, rf"\begin{{{plain}}}"),
                (f"end{{{name}}}", "", rf"\end{{{plain}}}"),
            )
        ),
        ("begin{numcases} begin{subnumcases}", "m", r"\begin{equation} #1 \begin{cases}"),
        ("end{numcases} end{subnumcases}", "", r"\end{cases}\end{equation}"),
    ],
    "physics": [
        ("qty quantity", "", rf"{_SIZE}\@quantity"),
        ("pqty", "", rf"{_SIZE}{{\@between()}}"),
        ("bqty", "", rf"{_SIZE}{{\@between[]}}"),
        ("Bqty", "", rf"{_SIZE}{{\@between\{{\}}}}"),
        ("vqty abs absolutevalue", "", rf"{_SIZE}{{\@between||}}"),
        ("norm", "", rf"{_SIZE}{{\@between\|\|}}"),
        (
            "mqty matrixquantity smqty",
            "s",
            r"\@ifnextchar({\@pmatrix}{\@ifnextchar[{\@bmatrix}{\@ifnextchar|{\@vmatrix}{\@matrix}}}",
        ),
        ("pmqty Pmqty spmqty", "m", r"\begin{pmatrix}#1\end{pmatrix}"),
        ("bmqty sbmqty", "m", r"\begin{bmatrix}#1\end{bmatrix}"),
        ("vmqty svmqty mdet smdet matrixdeterminant", "m", r"\begin{vmatrix}#1\end{vmatrix}"),
        ("dv derivative", "s o m g", _derivative(_D)),
        ("pdv pderivative partialderivative", "s o m g g", _PARTIAL),
        ("fdv functionalderivative", "s o m g", _derivative(r"\delta")),
        ("dd differential", "o g", rf"{_D}\IfValueT{{#1}}{{^{{#1}}}}\IfValueT{{#2}}{{#2}}"),
        ("vb vectorbold", "s m", r"\mathbf{#2}"),
        ("va vectorarrow", "s m", r"\vec{#2}"),
        ("vu vectorunit", "s m", r"\hat{\mathbf{#2}}"),
        ("vdot dotproduct", "", r"\cdot"),
        ("grad gradient", "g", r"\nabla\IfValueT{#1}{#1}"),
        ("laplacian", "g", r"\nabla\cdot\nabla\IfValueT{#1}{#1}"),
        ("div divergence", "g", r"\nabla\cdot\IfValueT{#1}{#1}"),
        ("order", "s m", r"\mathcal{O}\left(#2\right)"),
        ("eval evaluated", "s m", r"\left. #2 \right|"),
        ("comm commutator", "s m m", r"\left((#2)(#3) - (#3)(#2)\right)"),
        ("ip innerproduct braket", "s m g", r"\left\langle #2, \IfValueTF{#3}{#3}{#2} \right\rangle"),
        ("ev expval expectationvalue", "s m", r"\left\langle #2 \right\rangle"),
        ("var variation", "", r"\delta"),
        ("imat identitymatrix", "m", r"\identitymatrixentries"),
        ("op dyad ketbra outerproduct", "s m g", r"(#2)(\IfValueTF{#3}{#3}{#2})^\top"),
        ("flatfrac", "m m", "#1/#2"),
        ("tr trace Tr Trace", "g", r"\operatorname{tr}\IfValueT{#1}{\left(#1\right)}"),
        ("qq qqtext", "s m", r"\quad\text{#2}\quad"),
        ("qc qcomma", "", r",\quad"),
        *((f"q{word}", "s", rf"\quad\text{{{word}}}\quad") for word in _WORDS.split()),
        *(
            (
                name,
                "o d()",
                rf"\@plain\{name}\IfValueTF{{#2}}{{\IfValueT{{#1}}{{^{{#1}}}}(#2)}}{{\IfValueT{{#1}}{{[#1]}}}}",
            )
            for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh", "log", "ln"]
        ),
        *((name, "g", rf"\@plain\{name}\IfValueT{{#1}}{{\left(#1\right)}}") for name in ("exp", "det", "Pr")),
    ],
    "derivative": [
        ("odv", "s o m t/ m", rf"\@derivative{{{_D}}}{{#1}}{{#2}}{{#3}}{{#5}}"),
        ("pdv", "s o m t/ m", r"\@derivative{\partial}{#1}{#2}{#3}{#5}"),
        ("odif", "s o m", rf"{_D}\IfValueT{{#2}}{{\differentialoptions}} #3"),
    ],
    "diffcoeff": [
        ("diff", "s o m t/ m", rf"\@derivative{{{_D}}}{{#1}}{{#2}}{{#3}}{{#5}}"),
        ("diffp", "s o m t/ m", r"\@derivative{\partial}{#1}{#2}{#3}{#5}"),
    ],
    "commath": [
        ("od tod dod", "o m m", rf"\@derivative{{{_D}}}{{}}{{#1}}{{#2}}{{#3}}"),
        ("pd tpd dpd", "o m m", r"\@derivative{\partial}{}{#1}{#2}{#3}"),
        ("md tmd dmd", "m m m m m m", r"\frac{\partial^{#2} #1}{\partial #3^{#4} \partial #5^{#6}}"),
        ("dif", "", _D),
        ("del", "o m", r"\left(#2\right)"),
        ("sbr", "o m", r"\left[#2\right]"),
        ("cbr set", "o m", r"\left\{#2\right\}"),
        ("envert", "o m", r"\left|#2\right|"),
        ("enVert", "o m", r"\left\|#2\right\|"),
        ("eval", "o m", r"\left. #2 \right|"),
    ],
    "braket": [("braket Braket", "m", r"\left\langle #1 \right\rangle"), ("set Set", "m", r"\left\{#1\right\}")],
    "esvect": [("vv", "s m", r"\vec{#2}")],
    "bm": [("hm", "", r"\bm")],
}
_PACKAGES["esdiff"] = _PACKAGES["diffcoeff"]
_PACKAGES[""] += [
    ("@between", "m m m", r"\left#1 #3 \right#2"),
    *(
        (f"@{kind}matrix", arguments, rf"\begin{{{kind}matrix}}#1\end{{{kind}matrix}}")
        for kind, arguments in (("", "m"), ("p", "r()"), ("b", "r[]"), ("v", "r||"))
    ),
    ("@quantity", "", r"\@ifnextchar({\@round}{\@ifnextchar[{\@square}{\@ifnextchar|{\@bars}{\@between\{\}}}}"),
    ("@round", "r()", r"\left(#1\right)"),
    ("@square", "r[]", r"\left[#1\right]"),
    ("@bars", "r||", r"\left|#1\right|"),
]
_USUAL = {
    name: body
    for body, names in {
        r"\mathbf{#1}": "mb mbf mat matr vect bs bvec mathbold mtx boldvec",
        r"\top": "T tran trans transpose tp transp",
        r"\langle #1, #2 \rangle": "inner ip innerprod iprod",
        r"\frac{\partial #1}{\partial #2}": "pd pder pderiv pfrac deriv",
        r"\operatorname{Var}": "V",
        r"\mid": "given",
        r"\varepsilon": "eps",
        r"\frac{1}{2}": "half",
        r"\mathbf{1}": "bone ones",
        r"\mathbf{0}": "bzero",
        r"\mathbb{R}": "RR real",
        r"\mathbb{E}": "EE Ex",
        r"\mathcal{N}": "Normal normal",
    }.items()
    for name in commands(names)
}
_OF_PHYSICS = commands("pdv dv dd qty pqty bqty Bqty vqty mqty pmqty bmqty vb grad vdot qq qc flatfrac")
_LETTER = f"{_GREEK.replace(' ', '|')}|[A-Za-z]"
_PATTERNS = {
    rf"\\(?:b|bf|bm|bs|v|vec|m|mat)({_LETTER})": "boldsymbol",
    rf"\\({_LETTER})(?:b|v|vec|mat|bf)": "boldsymbol",
    rf"\\h({_GREEK.replace(' ', '|')})": "hat",
    **{rf"\\({_LETTER}){accent}": accent for accent in ("hat", "bar", "tilde")},
    r"\\([wxyzAIWXYZ])": "boldsymbol",
}


@cache
def _rows(package: str) -> dict[str, tuple[str, str]]:
    return {name: (arguments, body) for listed, arguments, body in _PACKAGES[package] for name in commands(listed)}


def names(package: str) -> list[str]:
    return list(_rows(package)) if package in _PACKAGES else []


@lru_cache(maxsize=4096)
def provided(package: str, name: str) -> Macro | None:
    return Macro.written(*row) if (row := _rows(package).get(name)) else None


@cache
def parameters(specification: str) -> tuple[Parameter, ...]:
    return Macro.written(specification, "").parameters


@lru_cache(maxsize=4096)
def guess(name: str) -> tuple[Macro, str] | None:
    """The usual meaning of a command that is not defined, and how a warning words it."""
    if name in _OF_PHYSICS and (macro := provided("physics", name)):
        return macro, "in the physics package"
    body = _USUAL.get(name)
    for pattern, font in _PATTERNS.items() if body is None and name not in STANDARD else ():
        if found := re.fullmatch(pattern, name):
            letter = found[1] if len(found[1]) == 1 else "\\" + found[1]
            body = rf"\{font}{{{letter}}}"
            break
    return (Macro.written("m" * body.count("#"), body), body) if body else None
