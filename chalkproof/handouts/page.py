"""A handout as one HTML file that works offline."""

import base64
import html
import re
from functools import partial
from importlib import resources
from typing import Any

from chalkproof.handouts.contents import Handout, Picture, Table
from chalkproof.handouts.typesetting import Typesetter
from derive.derivations import Bullets, Display, Heading, LatexWriter, Paragraph, Prose, Step
from derive.derivations.alignment import Line
from derive.printing import latex
from numeric.figures import style

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
{glyphs}
{body}
</body>
</html>
"""


class PageWriter(LatexWriter):
    default_width = 72  # for the formulas alone: the browser wraps the reasons beside them

    def __init__(self) -> None:
        super().__init__()
        self.typesetter = Typesetter()

    def document(self, handout: Handout) -> str:
        title, links, sections = html.escape(handout.title), [], []
        for number, chapter in enumerate(handout.chapters, 1):
            pieces: Any = chapter.pieces
            heading = html.escape(chapter.title)
            links.append(f'<li><a href="#part-{number}">{heading}</a></li>')
            sections.append(f'<section id="part-{number}">\n<h1>{heading}</h1>\n{self.write(pieces)}\n</section>')
        contents = [f"<nav>\n<h1>{title}</h1>\n<ol>{''.join(links)}</ol>\n</nav>"] * handout.listed
        sheet = resources.files(__package__).joinpath("page.css").read_text("utf-8")
        body = "\n".join(contents + sections)
        return _PAGE.format(title=title, style=sheet, glyphs=self.typesetter.definitions(), body=body)

    def prose(self, sentence: Prose) -> str:
        text = "".join(
            html.escape(part) if isinstance(part, str) else self.typesetter.svg(latex(part), inline=True)
            for part in sentence.parts
        )
        # A browser would break the line between a formula and its punctuation.
        return re.sub(r"\(?<svg .*?</svg>[.,;:?)]*", r'<span class="tied">\g<0></span>', text)

    def words(self, sentence: Prose) -> tuple[str, ...]:
        return (self.prose(sentence),)

    def heading(self, block: Heading) -> str:
        return f"<h{block.level}>{self.prose(block.text)}</h{block.level}>"

    def paragraph(self, block: Paragraph) -> str:
        lead = f"<strong>{html.escape(block.lead)}</strong> " if block.lead else ""
        return f"<p>{lead}{self.prose(block.text)}</p>"

    def bullets(self, block: Bullets) -> str:
        return "\n".join(["<ul>", *(f"<li>{self.prose(item)}</li>" for item in block.items), "</ul>"])

    def _line(self, step: Step) -> Line:
        return super()._line(step)._replace(words=())

    def display(self, block: Display) -> str:
        svg = partial(self.typesetter.svg, inline=False)
        if block.values:
            return "\n".join(
                f'<p class="values">{"".join(svg(latex(item)) for item in row)}</p>' for row in block.values
            )
        reasons = ["".join(LatexWriter._line(self, step).words) for step in block.steps]
        reasons += ["false"] * (block.false is not None)
        cells = []
        for rows, reason in zip(self.arranged(block, self.width), reasons, strict=True):
            right = "".join(f"<div>{svg(row.right)}</div>" for row in rows)
            cells.append(f'<div class="left">{svg(rows[0].left)}</div><div class="right">{right}</div>')
            cells.append(f'<div class="reason">{reason}</div>')
        return "\n".join([f'<div class="steps{"" if block.false is None else " false"}">', *cells, "</div>"])

    def picture(self, picture: Picture) -> str:
        data = base64.b64encode(style.render(picture.drawing, "png")).decode()
        width, name = round(100 * picture.drawing.get_figwidth()), picture.name.replace("-", " ")
        image = f'<img alt="{name}" width="{width}" src="data:image/png;base64,{data}">'
        return f"<figure>{image}\n<figcaption>{self.prose(picture.caption)}</figcaption></figure>"

    def table(self, table: Table) -> str:
        def row(tag: str, cells: tuple[Prose, ...]) -> str:
            return f"<tr>{''.join(f'<{tag}>{self.prose(cell)}</{tag}>' for cell in cells)}</tr>"

        header, *rows = table.rows
        return "\n".join(["<table>", row("th", header), *(row("td", cells) for cells in rows), "</table>"])
