import pytest

from chalkproof.files import write_all, write_whole
from derive.errors import InputError


def test_a_failure_leaves_everything_as_it_was(tmp_path):
    (tmp_path / "old.txt").write_text("old")
    (tmp_path / "taken").mkdir()
    with pytest.raises(InputError, match="is a folder"):
        write_all({tmp_path / "figures" / "a.png": b"a", tmp_path / "old.txt": "new", tmp_path / "taken": "x"})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.txt", "taken"]
    assert (tmp_path / "old.txt").read_text() == "old"


def test_a_file_keeps_its_permissions_and_its_links(tmp_path):
    real, link = tmp_path / "real.txt", tmp_path / "link.txt"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real)
    write_whole(link, "θ")
    assert (real.read_text("utf-8"), real.stat().st_mode & 0o777, link.is_symlink()) == ("θ", 0o600, True)
