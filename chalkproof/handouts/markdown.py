"""A handout as Markdown, with its figures in a folder beside it."""

from typing import Any

from chalkproof.handouts.contents import Handout, Picture, Table
from derive.derivations import Heading, MarkdownWriter, Prose
from numeric.figures import style


class MarkdownPageWriter(MarkdownWriter):
    def __init__(self, folder: str) -> None:
        super().__init__()
        self.folder = folder
        self.files: dict[str, bytes] = {}

    def document(self, handout: Handout) -> str:
        chapters: list[Any] = [(Heading(Prose((chapter.title,)), 1), *chapter.pieces) for chapter in handout.chapters]
        return "\n\n---\n\n".join(map(self.write, chapters)) + "\n"

    def picture(self, picture: Picture) -> str:
        path = f"{self.folder}/{picture.name}.png"
        self.files[path] = style.render(picture.drawing, "png")
        return f"![{picture.name.replace('-', ' ')}]({path})\n\n**Figure.** {self.prose(picture.caption)}"

    def table(self, table: Table) -> str:
        header, *rows = (f"| {' | '.join(map(self.prose, row))} |" for row in table.rows)
        return "\n".join([header, "|---" * len(table.rows[0]) + "|", *rows])
