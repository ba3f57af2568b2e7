"""The base64 arrays of the XML formats."""

import binascii
import zlib
from pathlib import Path

import numpy as np

from msclassify.arrays import Floats
from msclassify.io import limits
from msclassify.io.spectra.scan import damaged


def stated_count(text: str | None, path: Path) -> int:
    """The number of points that a file states, within the limit."""
    if text is None or not text.strip().isdecimal() or len(text) > 30:
        raise damaged(path, f"the number of points is given as {text!r}")
    limits.check_points(int(text), path)
    return int(text)


def from_base64(text: str | None, path: Path) -> bytes:
    """The bytes that ``text`` encodes."""
    try:
        return binascii.a2b_base64(text or "")
    except ValueError as error:
        raise damaged(path, error) from error


def inflate(data: bytes, count: int, path: Path) -> bytes:
    """Undo zlib compression, stopping once there is more than ``count`` numbers could fill."""
    inflater = zlib.decompressobj()
    try:
        plain = inflater.decompress(data, 8 * count + 64)
    except zlib.error as error:
        raise damaged(path, error) from error
    if data and not inflater.eof:
        limits.check_points(len(plain) // 8, path)
        raise damaged(path, "a compressed array does not end where it is stated to")
    return plain


def as_numbers(data: bytes, dtype: str, count: int, path: Path) -> Floats:
    """Exactly ``count`` numbers of the type ``dtype``."""
    if len(data) != count * np.dtype(dtype).itemsize:
        raise damaged(path, f"an array does not hold the {count:,} values stated")
    with np.errstate(invalid="ignore"):
        return np.frombuffer(data, dtype).astype(np.float64)
