"""A file as bytes or as text, gzipped or not."""

import gzip
import zlib
from math import inf
from pathlib import Path

from charset_normalizer import from_bytes

from msclassify.errors import InputError
from msclassify.io import limits

_GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES = 2**22


def read_bytes(path: Path) -> bytes:
    """The content of a file, gunzipped if need be, within the limit on unpacked size."""
    try:
        limits.check_unpacked(path.stat().st_size, path)
        with path.open("rb") as stream:
            packed = stream.read(2) == _GZIP_MAGIC
            stream.seek(0)
            if not packed:
                return stream.read()
            blocks, size = [], 0
            with gzip.open(stream) as unpacked:
                while block := unpacked.read(_BLOCK_BYTES):
                    size += len(block)
                    limits.check_unpacked(size, path)
                    blocks.append(block)
            return b"".join(blocks)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is damaged or cut short ({error}); copy it again") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})") from error


def decode(data: bytes, source: Path | str) -> str:
    """Text from UTF-8, UTF-16 or Windows' Western encoding, without its byte order mark."""
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=inf)
    # Valid UTF-8 is UTF-8. The library's own ranking, by how odd the text looks, garbles "−2".
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise InputError(f"{source} is damaged or is not text; save it again as UTF-8 text")
    return str(match)


def read_text(path: Path) -> str:
    """The text of a file. Line ends are left as they are."""
    return decode(read_bytes(path), path)


def suffix(path: Path) -> str:
    """The suffix that names the format: ``.csv`` for ``Peaks.CSV.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
