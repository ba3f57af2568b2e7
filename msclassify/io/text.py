"""A file as text."""

from math import inf
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io.stream import read_bytes


def decode(data: bytes, source: Path | str) -> str:
    """Text from UTF-8, UTF-16 or Windows' Western encoding, without its byte order mark."""
    from charset_normalizer import from_bytes  # Most spectra are read without it.

    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=inf)
    # Valid UTF-8 is UTF-8. The library's own ranking, by how odd the text looks, garbles "−2".
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if match is None:
        raise InputError(
            f"{source} is not text in UTF-8, UTF-16 or a Western encoding", "save it as UTF-8"
        )
    return str(match)


def read_text(path: Path) -> str:
    """The text of a file. Line ends are left as they are."""
    return decode(read_bytes(path), path)


def suffix(path: Path) -> str:
    """The suffix that names the format: ``.csv`` for ``Peaks.CSV.gz``."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
