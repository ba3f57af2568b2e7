"""A file's content, gunzipped if need be: a block at a time, its beginning, or whole."""

import gzip
import os
import zlib
from collections import deque
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io import limits

HEAD_BYTES = 2**14
_GZIP = b"\x1f\x8b"
_MOST_COMPRESSION = 1032  # The limit of the deflate method.


def blocks(
    path: Path, size_bytes: int = 2**20, limit_bytes: int | None = None
) -> Generator[bytes, None, None]:
    """The content of ``path``. By default it may be as large as an archive."""
    try:
        with path.open("rb") as file:
            stream = gzip.open(file) if file.peek(2).startswith(_GZIP) else file  # noqa: SIM115
            total = 0
            while block := stream.read(size_bytes):
                total += len(block)
                limits.check_unpacked(total, path, limit_bytes or limits.MAX_ARCHIVE_BYTES)
                yield block
    except FileNotFoundError:
        raise InputError("no such file", file=path) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{path} is damaged or cut short ({error})", "copy it again", file=path
        ) from error
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})", file=path) from error


def head(path: Path, size_bytes: int = HEAD_BYTES) -> bytes:
    """The beginning of the content."""
    # A study has thousands of small files, and Python's file objects take longer than the reading.
    with suppress(OSError):
        descriptor, data = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), b""
        try:
            while len(data) < size_bytes and (more := os.read(descriptor, size_bytes - len(data))):
                data += more
        finally:
            os.close(descriptor)
        if not data.startswith(_GZIP):
            return data
    with closing(blocks(path, size_bytes)) as content:
        return next(content, b"")


def check_size(path: Path) -> None:
    """Refuse a file that is too large to be read whole, before any of it is held."""
    with suppress(OSError):  # It is reported when the file is read.
        size_bytes = path.stat().st_size
        limits.check_unpacked(size_bytes, path)
        if size_bytes * _MOST_COMPRESSION < limits.MAX_UNPACKED_BYTES:
            return
        with path.open("rb") as file:
            packed = file.read(2) == _GZIP
            file.seek(-4, os.SEEK_END)
            stated = int.from_bytes(file.read(), "little")
        # gzip's last bytes give the size of the content, unless the file is cut short. Counting
        # tells which, and takes no memory.
        if packed and stated > limits.MAX_UNPACKED_BYTES:
            deque(blocks(path, limit_bytes=limits.MAX_UNPACKED_BYTES), maxlen=0)


def read_bytes(path: Path) -> bytes:
    """All of the content, within the limit on what is read whole."""
    check_size(path)
    return b"".join(blocks(path, limit_bytes=limits.MAX_UNPACKED_BYTES))
