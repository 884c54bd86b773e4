import io

import pytest
from PIL import Image

from chalkproof.seals import check_replaceable, sealed
from derive.errors import InputError
from numeric.figures import style


@pytest.mark.parametrize("format", ["png", "pdf"])
def test_a_sealed_figure_is_replaceable_until_it_is_added_to(format, tmp_path):
    path, figure = tmp_path / f"figure.{format}", style.render(style.new_figure(), format)
    path.write_bytes(sealed(path, figure))
    assert path.read_bytes()[-12:] == figure[-12:]
    check_replaceable([path])
    path.write_bytes(path.read_bytes() + b"an annotation")
    with pytest.raises(InputError, match="has changed"):
        check_replaceable([path])


def test_the_seal_of_a_png_is_a_valid_chunk(tmp_path):
    content = sealed(tmp_path / "figure.png", style.render(style.new_figure()))
    Image.open(io.BytesIO(content)).verify()
    assert "chalkproof" in Image.open(io.BytesIO(content)).text["Comment"]


def test_other_line_ends_and_an_empty_file_are_no_work_to_lose(tmp_path):
    path, empty = tmp_path / "notes.md", tmp_path / "empty.md"
    path.write_bytes(sealed(path, "one\ntwo\n").replace(b"\n", b"\r\n"))
    empty.touch()
    check_replaceable([path, empty])
    path.write_bytes(path.read_bytes() + b"three")
    with pytest.raises(InputError, match="has changed"):
        check_replaceable([path])
