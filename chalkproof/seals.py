"""A checksum inside each written file, by which a later run tells its own output from someone's work."""

import hashlib
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from derive.errors import InputError

_WORDS = b"Written by chalkproof, which replaces this file only while its checksum is "
# For each kind of file: the bytes around the seal, and the closing part of the file that must stay after it.
_PLACES = {
    ".tex": (b"% ", b"\n", b""),
    ".md": (b"\n<!-- ", b" -->\n", b""),
    ".html": (b"<!-- ", b" -->\n", b""),
    ".pdf": (b"% ", b"\n", b"startxref"),
    ".png": (b"tEXtComment\0", b"", b"\0\0\0\0IEND"),
}


def _seal(digest: bytes, extension: str) -> bytes:
    before, after, _ = _PLACES[extension]
    seal = before + _WORDS + digest + after
    if extension == ".png":  # a chunk has its length before it, and a check after it
        return (len(seal) - 4).to_bytes(4) + seal + zlib.crc32(seal).to_bytes(4)
    return seal


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest()[:16].encode()


def sealed(path: Path, content: bytes | str) -> bytes:
    """The content with its checksum, in a comment of the format that the path names."""
    data, extension = content.encode() if isinstance(content, str) else content, path.suffix.lower()
    place = data.rfind(_PLACES[extension][2])
    return data[:place] + _seal(_digest(data), extension) + data[place:]


def check_replaceable(paths: Iterable[Path]) -> None:
    """Refuse to replace a file that has content, unless its seal is whole."""
    for path in paths:
        content = path.read_bytes() if path.is_file() else b""
        extension = path.suffix.lower()
        if extension not in (".pdf", ".png"):
            content = content.replace(b"\r\n", b"\n")  # as Git checks it out on Windows
        found = re.search(_WORDS + b"([0-9a-f]{16})", content)
        if content and not (found and _digest(content.replace(_seal(found[1], extension), b"", 1)) == found[1]):
            cause = "has changed since chalkproof wrote it" if found else "exists, and has no checksum of chalkproof's"
            raise InputError(f"{path} {cause}. Choose another name, or replace it with --force")
