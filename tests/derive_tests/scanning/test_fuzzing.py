import random

import pytest

from derive.scanning import scan
from derive.scanning.document import Formula, Gap
from derive.scanning.formulas import expander

MARKUP = [
    *"$ $$ { } [ ] ( ) < > & = , % ` ``` ::: # #1 ^ _ * a 1 <!-- --> <code> {{ }} {% %} .. math:: :math:".split(),  # noqa: SIM905
    *(r"\[", r"\]", r"\\", r"\a", r"\text", r"\section", r"\item", r"\input", r"\begin{align}", r"\end{align}"),
    *(r"\intertext", r"\begin{document}", "% chalkproof: skip", "% chalkproof: given", " ", "\n", "\n\n", "\n    "),
]


@pytest.mark.parametrize("suffix", [".tex", ".Rnw", ".md", ".rst"])
def test_any_text_is_scanned_into_pieces_that_lie_within_it(write, suffix):
    draw, path = random.Random(suffix), write(f"a{suffix}", "")
    vocabulary = MARKUP * 8 + list(expander().meanings)
    formulas = 0
    for _ in range(300):
        text = "$".join("".join(draw.choices(vocabulary, k=draw.randint(1, 8))) for _ in range(5))
        for piece in scan(path, text).pieces:
            if isinstance(piece, Formula | Gap):
                formulas += isinstance(piece, Formula)
                spans = [piece.span, *(token.span for token in getattr(piece, "tokens", ()))]
                assert all(span.source.text == text and 0 <= span.start <= span.end <= len(text) for span in spans)
    assert formulas > 10
