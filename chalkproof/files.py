"""Writing files all or nothing."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from derive.errors import InputError


def check_writable(path: Path) -> None:
    """Refuse a destination that cannot work, before the work of making its content."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is {'a folder' if path.is_dir() else 'not a regular file'}")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path.resolve().parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"cannot write {path}: permission denied")


def write_whole(path: Path, content: bytes | str) -> None:
    """Replace the file in one step. After a failure it is as it was."""
    write_all({path: content})


def write_all(files: Mapping[Path, bytes | str]) -> None:
    """Write every file beside its destination, making a missing folder; move them into place once all are whole."""
    with ExitStack() as undo:
        with ExitStack() as staging:
            moves = []
            for path, content in files.items():
                if not path.parent.exists():
                    path.parent.mkdir()
                    undo.callback(shutil.rmtree, path.parent)
                check_writable(path)
                destination = path.resolve()  # through a symbolic link, not over it
                folder = staging.enter_context(tempfile.TemporaryDirectory(dir=destination.parent, prefix="."))
                staged = Path(folder, destination.name)
                staged.write_bytes(content.encode() if isinstance(content, str) else content)
                if destination.exists():
                    staged.chmod(destination.stat().st_mode)
                moves.append((staged, destination))
            for staged, destination in moves:
                staged.replace(destination)
        undo.pop_all()
