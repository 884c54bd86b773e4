"""A handout's files, in the format that the destination's extension names."""

import re
from dataclasses import dataclass
from pathlib import Path

from chalkproof.handouts.article import ArticleWriter
from chalkproof.handouts.contents import Handout
from chalkproof.handouts.markdown import MarkdownPageWriter
from chalkproof.handouts.pdflatex import compile_pdf
from chalkproof.handouts.slides import SlideWriter


@dataclass(frozen=True)
class Output:
    files: dict[Path, bytes | str]  # the document comes last
    overfull: tuple[str, ...] = ()


def rendered(handout: Handout, path: Path, slides: bool) -> Output:
    extension = path.suffix.lower()
    if extension == ".html":
        from chalkproof.handouts.page import PageWriter

        return Output({path: PageWriter().document(handout)})
    # The folder's name stands in the document, where a space or a % would be markup.
    folder = "figures" if extension == ".pdf" else re.sub(r"[^\w-]", "-", path.stem) + "-figures"
    writer = MarkdownPageWriter(folder) if extension == ".md" else (SlideWriter if slides else ArticleWriter)(folder)
    source = writer.document(handout)
    if extension == ".pdf":
        compiled = compile_pdf(source, writer.files)
        return Output({path: compiled.pdf}, compiled.overfull)
    return Output({**{path.parent / name: content for name, content in writer.files.items()}, path: source})
