import pytest

from derive.scanning import scan
from derive.scanning.document import Formula, Gap
from derive.tex.lexer import joined


@pytest.fixture
def write(tmp_path):
    (tmp_path / ".git").mkdir()

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def found(write):
    """The formulas without spaces, and each gap as !code, all parted by spaces."""

    def found(name, text, **options):
        pieces = scan(write(name, text), **options).pieces
        return " ".join(
            joined(piece.tokens).replace(" ", "") if isinstance(piece, Formula) else f"!{piece.code}"
            for piece in pieces
            if isinstance(piece, Formula | Gap)
        )

    return found
