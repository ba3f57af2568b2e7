"""A file's content a block at a time, so that its size does not matter."""

import gzip
import zlib
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.spectra.entry import damaged

HEAD_BYTES = 2**14


def blocks(path: Path, size_bytes: int = 2**20) -> Generator[bytes, None, None]:
    """The content of ``path``, gunzipped if need be."""
    try:
        with path.open("rb") as file:
            stream = gzip.open(file) if file.peek(2).startswith(b"\x1f\x8b") else file  # noqa: SIM115
            total = 0
            while block := stream.read(size_bytes):
                total += len(block)
                limits.check_unpacked(total, path, limits.MAX_ARCHIVE_BYTES)
                yield block
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged(path, error) from error
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})") from error


def head(path: Path, size_bytes: int = HEAD_BYTES) -> bytes:
    """The beginning of the content."""
    with closing(blocks(path, size_bytes)) as content:
        return next(content, b"")
