"""Markdown that GitHub, pandoc and Jupyter all show alike."""

import html
import re
from collections.abc import Iterable

from derive.derivations.blocks import Bullets, Display, Fold, Heading, Paragraph
from derive.derivations.wording import Prose, with_maths
from derive.derivations.writers import LatexWriter, in_maths, needs_maths
from derive.printing import latex

# GitHub reads a formula as Markdown first, which drops a backslash before punctuation and pairs _ and * as emphasis.
# Each of these has a spelling that it leaves alone.
# fmt: off
_PLAIN = {
    r"\|": r"\Vert ", r"\{": r"\lbrace ", r"\}": r"\rbrace ", r"\\": r"\cr ", r"\!": "", r"\#": r"\sharp ",
    r"\,": r"\thinspace ", r"\:": r"\thinspace ", r"\;": r"\ ", r"\_": r"\underline{\ }", r"\%": r"\text{ per cent}",
    r"\&": r"\text{and}", "_": " _ ", "*": r"\ast ", "|": r"\vert ", "<": " < ", "~": r"\ ", "](": "] (",
}
# fmt: on
_TOKEN = re.compile(r"\\operatorname\*?\{([^{}]*)\}|(\\\\)(?:\[-?\d+pt\])?|\\[A-Za-z]+|\\.|\]\(|.")


def portable(source: str) -> str:
    def spelt(found: re.Match[str]) -> str:
        if found[1]:  # GitHub refuses \operatorname
            return rf"\mathop{{\mathrm{{{found[1]}}}}}"
        return _PLAIN.get(found[2] or found[0], found[0])

    return re.sub(r"(?<=\S) +(?= \S)| +$", "", _TOKEN.sub(spelt, source), flags=re.MULTILINE).strip()


class MarkdownWriter(LatexWriter):
    default_width = 88
    skip = "<!-- chalkproof: skip -->"
    folds = True

    def escaped(self, words: str) -> str:
        return re.sub(r"[\\`*_\[\]<>$#|&~^]", r"\\\g<0>", words)

    def prose(self, sentence: Prose) -> str:
        def words(part: str) -> str:
            """Through pandoc, pdflatex takes no Greek in text. GitHub needs a space before a formula."""
            cut = re.split(r"(\s+)", part.replace("−", "–"))
            return "".join(
                f"${portable(in_maths([word]))}$" if needs_maths(word) else self.escaped(word) for word in cut
            )

        parts = (words(part) if isinstance(part, str) else f"${portable(latex(part))}$" for part in sentence.parts)
        return re.sub(r"(?<!\\)\$\$", " ", "".join(parts))

    def heading(self, block: Heading) -> str:
        return f"{'#' * block.level} {self.prose(block.text)}"

    def paragraph(self, block: Paragraph) -> str:
        stress = "*" if block.aside else "**"
        lead = f"{stress}{self.prose(with_maths(block.lead))}{stress} " if block.lead else ""
        return re.sub(r"^(\d*)([-+.)](?= ))", r"\1\\\2", lead + self.prose(block.text)).rstrip()  # not a list

    def bullets(self, block: Bullets) -> str:
        return "\n".join(f"- {self.prose(item)}" for item in block.items)

    def fold(self, block: Fold) -> str:
        if not self.folds:
            return super().fold(block)
        return f"<details>\n<summary>{html.escape(block.name)}</summary>\n\n{self.write(block.blocks)}\n\n</details>"

    def align(self, steps: Iterable[list[str]]) -> str:
        """Between $$, pandoc can take only the inner form of align."""
        return portable(super().align(steps).replace("{align*}", "{aligned}"))

    def display(self, block: Display) -> str:
        return ("" if block.steps else f"{self.skip}\n\n") + f"$$\n{self.align(self.rows(block))}\n$$"
