"""Formulas as inline SVG, which looks the same in every browser and needs no script or font."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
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


@dataclass
class Typesetter:
    """Each glyph's outline stands once in the page, however many formulas use it."""

    glyphs: dict[str, str] = field(default_factory=dict)
    done: dict[tuple[str, bool], str] = field(default_factory=dict)

    def svg(self, latex: str, inline: bool) -> str:
        if (latex, inline) not in self.done:
            self.done[latex, inline] = self._drawn(latex, inline) if latex.strip() else ""
        return self.done[latex, inline]

    def definitions(self) -> str:
        return f'<svg class="glyphs" aria-hidden="true">{"".join(self.glyphs.values())}</svg>'

    def _drawn(self, latex: str, inline: bool) -> str:
        source = latex
        for pattern, replacement in _RESPELLINGS:
            source = re.sub(pattern, replacement, source)
        try:
            drawing = ziamath.Latex(source, size=_EM, inline=inline, color="currentColor").svgxml()
        except Exception as error:  # it has no error class of its own
            raise InputError(f"cannot typeset {latex} for HTML ({type(error).__name__}); check its LaTeX") from None
        for glyph in drawing.findall("symbol"):
            self.glyphs[glyph.attrib["id"]] = ElementTree.tostring(glyph, "unicode")
            drawing.remove(glyph)
        box = drawing.attrib["viewBox"]
        _, top, width, height = (float(number) / _EM for number in box.split())
        size = f"width:{width:.3f}em;vertical-align:{-(top + height):.3f}em"
        drawing.attrib = {"role": "img", "aria-label": latex, "viewBox": box, "style": size}
        return ElementTree.tostring(drawing, "unicode")
