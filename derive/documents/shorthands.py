"""The likely meaning of common commands whose definitions are in a file that was not found."""

import re
from functools import lru_cache

from derive.expressions.names import LETTERS
from derive.old_reading.vocabulary import COMMANDS

_LETTER = "|".join([*LETTERS, "[A-Za-z]"])
_BOLD = re.compile(rf"\\(?:(?:b|bf|bm|bs|v|vec|m|mat)(?P<first>{_LETTER})|(?P<second>{_LETTER})(?:b|v|vec|mat|bf))")
_ACCENTED = re.compile(rf"\\(?P<letter>{_LETTER})(?P<accent>hat|bar|tilde)")
_OF_LATEX = {r"\bf", r"\bm", r"\mp", r"\mu", r"\vv", r"\sb", r"\dv", r"\pv", r"\bb"}
# fmt: off
_USUAL = {name: body for body, names in {
    r"\mathbf{#1}": r"\mb \mbf \mat \matr \vect \vb \bs \bvec \mathbold \mtx \boldvec",
    r"\top": r"\T \tran \trans \transpose \tp \transp",
    r"\langle #1, #2 \rangle": r"\inner \ip \innerprod \iprod",
    r"\frac{\partial #1}{\partial #2}": r"\pdv \pd \pder \pderiv \pfrac \dv \deriv",
    r"\operatorname{Var}": r"\V",
    r"\mid": r"\given",
    r"\varepsilon": r"\eps",
    r"\nabla": r"\grad",
    r"\frac{1}{2}": r"\half",
    r"\mathbf{1}": r"\bone \ones",
    r"\mathbf{0}": r"\bzero",
    r"\mathbb{R}": r"\RR \real",
    r"\mathbb{E}": r"\EE \Ex",
    r"\mathcal{N}": r"\Normal \normal",
}.items() for name in names.split()}
# fmt: on


@lru_cache(maxsize=4096)
def usual_meaning(command: str) -> str:
    """LaTeX with #1 and #2 for the arguments, or nothing."""
    if command in _USUAL or command in _OF_LATEX or command in COMMANDS or command[1:] in LETTERS:
        return _USUAL.get(command, "")
    if found := _BOLD.fullmatch(command):
        return rf"\boldsymbol{{{_written(found['first'] or found['second'])}}}"
    if command[:2] == r"\h" and command[2:] in LETTERS:
        return rf"\hat{{\{command[2:]}}}"
    if found := _ACCENTED.fullmatch(command):
        return rf"\{found['accent']}{{{_written(found['letter'])}}}"
    return rf"\boldsymbol{{{command[1]}}}" if re.fullmatch(r"\\[wxyzAIWXYZ]", command) else ""


def _written(letter: str) -> str:
    return letter if len(letter) == 1 else f"\\{letter}"
