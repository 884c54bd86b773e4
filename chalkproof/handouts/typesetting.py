"""Formulas as inline SVG, which looks the same in every browser and needs no script or font."""

import html
import re
from dataclasses import dataclass, field

import ziamath

_EM = 24  # the size at which formulas are laid out; the page scales them with its text
_GLYPH = re.compile(r'<symbol id="([^"]+)".*?</symbol>', re.DOTALL)

# Spellings that ziamath sets badly, and equivalents that it sets well.
_RESPELLINGS = (
    (r":=", "≔"),
    (r"\\mathbf\{(\d)\}", lambda found: chr(ord("𝟎") + int(found[1]))),
    (r"\\begin\{pmatrix\}", r"\\left(\\begin{matrix}"),
    (r"\\end\{pmatrix\}", r"\\end{matrix}\\right)"),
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
        tree = ziamath.Latex(source, size=_EM, inline=inline).svg()
        self.glyphs.update((found[1], found[0]) for found in _GLYPH.finditer(tree))
        opening, _, body = _GLYPH.sub("", tree).partition(">")
        box = opening.partition('viewBox="')[2].partition('"')[0]
        _, top, width, height = (float(number) / _EM for number in box.split())
        size = f"width:{width:.3f}em;vertical-align:{-(top + height):.3f}em"
        body = body.replace(' fill="black"', "")
        return f'<svg role="img" aria-label="{html.escape(latex)}" viewBox="{box}" style="{size}">{body}'
