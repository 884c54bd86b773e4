"""Formulas as SVG, which looks the same in every browser and needs no script or font, and a page of them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape
from importlib import resources
from xml.etree import ElementTree

import ziamath

from derive.errors import InputError

_EM = 24  # the size at which formulas are laid out; the page scales them with its text

# Spellings that ziamath sets badly, and equivalents that it sets well.
_RESPELLINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r":=", "≔"),
    (r"(?<=[(\[ ])-(?! )", r"\\text{−}"),  # a sign, not a subtraction
    (r"\\mathbf\{(\d)\}", lambda found: chr(ord("𝟎") + int(found[1]))),
    (r"\\begin\{pmatrix\}", r"\\left(\\,\\begin{matrix}"),
    (r"\\end\{pmatrix\}", r"\\end{matrix}\\,\\right)"),
    (r" &", r" \\; & \\;"),
    (r"(?<=[\w})] )\\operatorname", r"\\,\\operatorname"),
)
_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<svg class="glyphs" aria-hidden="true">{glyphs}</svg>
{body}
</body>
</html>
"""
_outlines: dict[str, str] = {}  # of the font's glyphs that have been drawn, by their names


@dataclass
class Typesetter:
    """Each glyph's outline stands once in the page, however many formulas use it."""

    glyphs: dict[str, str] = field(default_factory=dict)

    def svg(self, latex: str, inline: bool) -> str:
        drawing, names = _drawn(latex, inline) if latex.strip() else ("", ())
        self.glyphs |= {name: _outlines[name] for name in names}
        return drawing

    def page(self, title: str, package: str, body: Iterable[str]) -> str:
        """An offline page of what was typeset, in the style of the package's page.css."""
        style, content = resources.files(package).joinpath("page.css").read_text("utf-8"), "\n".join(body)
        return _PAGE.format(title=escape(title), style=style, glyphs="".join(self.glyphs.values()), body=content)


@lru_cache(4096)  # the pages of a class share the key's formulas, and many of their own
def _drawn(latex: str, inline: bool) -> tuple[str, tuple[str, ...]]:
    """The drawing, and the names of the glyphs that it refers to."""
    source = latex
    for pattern, replacement in _RESPELLINGS:
        source = re.sub(pattern, replacement, source)
    try:
        drawing = ziamath.Latex(source, size=_EM, inline=inline, color="currentColor").svgxml()
    except Exception as error:  # it has no error class of its own
        raise InputError(f"cannot typeset {latex} for HTML ({type(error).__name__}); check its LaTeX") from None
    glyphs = drawing.findall("symbol")
    for glyph in glyphs:
        if glyph.attrib["id"] not in _outlines:
            _outlines[glyph.attrib["id"]] = ElementTree.tostring(glyph, "unicode")
        drawing.remove(glyph)
    box = drawing.attrib["viewBox"]
    _, top, width, height = (float(number) / _EM for number in box.split())
    size = f"width:{width:.3f}em;vertical-align:{-(top + height):.3f}em"
    drawing.attrib = {"role": "img", "aria-label": latex, "viewBox": box, "style": size}
    return ElementTree.tostring(drawing, "unicode"), tuple(glyph.attrib["id"] for glyph in glyphs)
