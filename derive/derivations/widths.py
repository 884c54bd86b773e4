"""How wide printed text is, and where a formula may break."""

import re
import unicodedata

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.|.", re.DOTALL)

# Widths of Computer Modern in half-ems, with the space around operators. They err on the wide side.
_WIDTHS = (
    dict.fromkeys(("=", "<", ">", r"\leq", r"\geq", r"\neq", r"\succ", r"\succeq", r"\sim", r"\in"), 2.7)
    | dict.fromkeys(("+", "-", r"\odot", r"\times"), 2.5)
    | dict.fromkeys(("(", ")", "i", "j", "l", "t", ",", "'", r"\langle", r"\rangle", ";"), 0.85)
    | dict.fromkeys(("[", "]", "|", ".", ":", "/", r"\,"), 0.6)
    | dict.fromkeys((r"\left", r"\right"), 0.7)
    | dict.fromkeys((r"\exp", r"\log", r"\det", r"\sin", r"\cos", r"\tan"), 3.2)
    | dict.fromkeys((r"\max", r"\min", r"\tanh", r"\sinh", r"\cosh", r"\arctan"), 4.2)
    | dict.fromkeys((r"\sum", r"\prod"), 3.8)
    | dict.fromkeys(("m", "w", "M", "N", "W", r"\quad", r"\sqrt", "&"), 1.9)
    | {r"\Longrightarrow": 4.7}
    | {" ": 0, r"\cdot": 1.5, r"\top": 1.6, r"\|": 1.0, r"\nabla": 1.7, r"\mid": 1.7, r"\qquad": 4.0}
)
_FONTS = {r"\mathbf": 1.12, r"\boldsymbol": 1.12, r"\mathcal": 1, r"\mathbb": 1, r"\hat": 1, r"\bar": 1, r"\tilde": 1}
_UPRIGHT = (r"\text", r"\operatorname", r"\mathrm")


def text_width(text: str) -> float:
    """Columns in a terminal: accents take none."""
    return sum(not unicodedata.combining(character) for character in text)


def latex_width(latex: str) -> float:
    """An estimate, in half-ems, of a formula in display style."""
    return _run(_TOKEN.findall(latex)[::-1])


def _run(tokens: list[str], until: tuple[str, ...] = ()) -> float:
    """Measure and remove tokens from the end of the list, up to but without one of `until`."""
    width = 0.0
    while tokens and not tokens[-1].startswith(until):
        width += _item(tokens)
    return width


def _item(tokens: list[str]) -> float:
    token = tokens.pop() if tokens else " "
    if token == "{":
        width = _run(tokens, ("}",))
        del tokens[-1:]
        return width
    if token == r"\overset":
        return max(0.75 * _item(tokens) + 1.2, _item(tokens))
    if token == r"\frac":
        return max(_item(tokens), _item(tokens)) + 0.5
    if token in ("_", "^"):
        return 0.75 * _item(tokens) + 0.1
    if token in (r"\sum", r"\prod"):  # limits stand above and below
        while tokens and tokens[-1] in ("_", "^"):
            _item(tokens)
    if token in _FONTS:
        return _FONTS[token] * _item(tokens)
    if token in _UPRIGHT:
        return _words(tokens)
    if token.startswith(r"\begin"):
        return _matrix(tokens)
    return _WIDTHS.get(token, 1.0 if token.isdigit() else 1.65 if token.lstrip("\\")[:1].isupper() else 1.15)


def _words(tokens: list[str]) -> float:
    width = 0.0
    while tokens and (token := tokens.pop()) != "}":
        width += (
            0 if token == "{" else 0.68 if token in " iljft,.;:'" else 1.6 if token in "mw" or token.isupper() else 1
        )
    return width


def _matrix(tokens: list[str]) -> float:
    columns: dict[int, float] = {}
    column, closer = 0, ""
    while tokens and not closer.startswith(r"\end"):
        columns[column] = max(columns.get(column, 0), _run(tokens, ("&", r"\\", r"\end")))
        closer = tokens.pop() if tokens else ""
        column = column + 1 if closer == "&" else 0
    return sum(columns.values()) + 2 * len(columns) + 1.5


def pieces(formula: str) -> list[tuple[int, str]]:
    """A printed formula cut before each + and − where a line may break, with the depth of brackets at each cut."""
    found, sealed, depth = [(0, "")], 0, 0
    tokens = _TOKEN.findall(formula)
    for place, token in enumerate(tokens):
        sealed += (token in ("{", r"\left") or token.startswith(r"\begin")) - (
            token in ("}", r"\right") or token.startswith(r"\end")
        )
        depth += (token in ("(", "[", "⟨", r"\langle")) - (token in (")", "]", "⟩", r"\rangle"))
        spaced = tokens[place - 1 : place] == tokens[place + 1 : place + 2] == [" "]
        if token in "+-−" and spaced and not sealed:
            inside_norm = (tokens[:place].count("‖") + tokens[:place].count(r"\|")) % 2
            found.append((depth + inside_norm, ""))
        found[-1] = found[-1][0], found[-1][1] + token
    return found
