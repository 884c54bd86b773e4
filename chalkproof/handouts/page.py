"""A handout as one HTML file that works offline."""

import base64
import html
import io
import re
from functools import partial
from itertools import zip_longest

from matplotlib.figure import Figure as Drawing
from PIL import Image

from chalkproof.handouts.contents import Handout, Picture, Table
from chalkproof.handouts.typesetting import Typesetter
from derive.derivations import Bullets, Display, Fold, Heading, LatexWriter, Paragraph, Prose, Step
from derive.derivations.alignment import Line
from derive.derivations.wording import with_maths
from derive.printing import latex
from numeric.figures import style
from numeric.figures.refitting import PHONE_WIDTH, for_phone


class PageWriter(LatexWriter):
    default_width = 72  # for the formulas alone: the browser wraps the reasons beside them
    false_words = ()

    def __init__(self) -> None:
        super().__init__()
        self.typesetter = Typesetter()
        self.links: list[str] = []  # to the headings so far

    def document(self, handout: Handout) -> str:
        title, *byline = (self.prose(with_maths(words)) for words in handout.front)
        sections, links = [], []
        for number, chapter in enumerate(handout.chapters, 1):
            heading = f"{number}. " * handout.listed + self.prose(with_maths(chapter.title))
            links.append(f'<li><a href="#part-{number}">{heading}</a></li>')
            heading = heading and f"<h1>{heading}</h1>\n"
            sections.append(f'<section id="part-{number}">\n{heading}{self.write(chapter.pieces)}\n</section>')
        links = links if handout.listed else self.links
        body = [f'<header id="contents">\n<h1>{title}</h1>', *(f"<p>{line}</p>" for line in byline if line)]
        body += [f'<nav aria-label="Contents"><ul>{"".join(links)}</ul></nav>'] if len(links) > 1 else []
        body += ["</header>", *sections, '<a class="back" href="#contents">↑ Contents</a>']
        return self.typesetter.page(str(with_maths(handout.front.title)), __package__, body)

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
        anchor, words = f"section-{len(self.links) + 1}", self.prose(block.text)
        self.links.append(f'<li><a href="#{anchor}">{words}</a></li>')
        return f'<h{block.level} id="{anchor}">{words}</h{block.level}>'

    def paragraph(self, block: Paragraph) -> str:
        stress = "em" if block.aside else "strong"
        lead = f"<{stress}>{self.prose(with_maths(block.lead))}</{stress}> " if block.lead else ""
        return f"<p>{lead}{self.prose(block.text)}</p>"

    def fold(self, block: Fold) -> str:
        return f"<details>\n<summary>{html.escape(block.name)}</summary>\n{self.write(block.blocks)}\n</details>"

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
        cells = [] if block.false is None else ['<strong class="warning">✗ False: do not copy</strong>']
        margins = zip_longest(reasons or [""], block.numbers, fillvalue="")
        for rows, (reason, number) in zip(self.arranged(block, self.width), margins, strict=True):
            right = "".join(f"<div>{svg(row.right)}</div>" for row in rows)
            cells.append(f'<div class="left">{svg(rows[0].left)}</div><div class="right">{right}</div>')
            number = number and f'<span class="number">({number})</span>'
            cells.append(f'<div class="reason"><span>{reason}</span>{number}</div>')
        return "\n".join([f'<div class="steps{"" if block.false is None else " false"}">', *cells, "</div>"])

    def picture(self, picture: Picture) -> str:
        """A narrow screen gets its own drawing, in which the labels have not shrunk."""
        drawing = picture.draw()
        width, wide = round(100 * drawing.get_figwidth()), _embedded(drawing)
        screens, upright = f"screen and (max-width: {width + 32}px)", _embedded(for_phone(drawing))
        narrow = f'<source media="{screens}" srcset="{upright}" width="{round(120 * PHONE_WIDTH)}">'
        image = f'<img alt="{picture.name.replace("-", " ")}" width="{width}" src="{wide}">'
        caption = f"<strong>Figure {picture.number}.</strong> {self.prose(picture.caption)}"
        return f"<figure><picture>{narrow}{image}</picture>\n<figcaption>{caption}</figcaption></figure>"

    def table(self, table: Table) -> str:
        def row(tag: str, cells: tuple[Prose, ...]) -> str:
            return f"<tr>{''.join(f'<{tag}>{self.prose(cell)}</{tag}>' for cell in cells)}</tr>"

        header, *rows = table.rows
        return "\n".join(["<table>", row("th", header), *(row("td", cells) for cells in rows), "</table>"])


def _embedded(drawing: Drawing) -> str:
    """With a palette, which takes a third of the bytes."""
    image, buffer = Image.open(io.BytesIO(style.render(drawing, "png"))), io.BytesIO()
    image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(buffer, "png")
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"
