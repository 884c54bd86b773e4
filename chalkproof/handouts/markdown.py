"""A handout as Markdown, with its figures in a folder beside it."""

from typing import Any

from chalkproof.handouts.contents import Handout, Picture, Table
from derive.derivations import Heading, MarkdownWriter, Paragraph
from derive.derivations.wording import joined, with_maths
from numeric.figures import style

_SHARES = (24, 27, 17, 10, 10, 8)  # pandoc makes each column of a table as wide as its dashes


class MarkdownPageWriter(MarkdownWriter):
    default_width = 68  # that of pandoc's page
    folds = False  # as on paper, the solutions stand last

    def __init__(self, folder: str) -> None:
        super().__init__()
        self.folder = folder
        self.files: dict[str, bytes] = {}

    def document(self, handout: Handout) -> str:
        title, *byline = map(with_maths, handout.front)
        blocks: list[Any] = [Heading(title, 1), Paragraph(joined(filter(None, byline), ", "))]
        for number, chapter in enumerate(handout.chapters, 1):
            heading = f"{number}. " * handout.listed + chapter.title
            blocks += [*[Heading(with_maths(heading), 1)] * bool(heading), *chapter.pieces]
        return self.write(blocks) + "\n"

    def numbered(self, rows: list[str], number: str) -> list[str]:
        """In a last column, since \\tag is refused inside aligned."""
        *above, last = rows
        return [*above, rf"{last}{'' if ' && ' in last else ' &&'} && \text{{({number})}}"] if number else rows

    def picture(self, picture: Picture) -> str:
        """In one paragraph with its caption, or pandoc would float it away."""
        path = f"{self.folder}/{picture.name}.png"
        self.files[path] = style.render(picture.draw(), "png")
        caption = f"**Figure {picture.number}.** {self.prose(picture.caption)}".rstrip()
        return f"![{picture.name.replace('-', ' ')}]({path})\\\n{caption}"

    def table(self, table: Table) -> str:
        header, *rows = (f"| {' | '.join(map(self.prose, row))} |" for row in table.rows)
        return "\n".join([header, "".join(f"|{'-' * share}" for share in _SHARES) + "|", *rows])
