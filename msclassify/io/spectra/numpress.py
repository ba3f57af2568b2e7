"""The three MS-Numpress codes (Teleman et al. 2014). Faulty data raise ``ValueError``."""

import numpy as np

from msclassify.arrays import Floats, Ints

# A number's first half-byte counts the leading half-bytes left out: 0 to 8 of zeros, or from 9 on,
# 1 to 7 of ones.
_KEPT = np.array([*range(8, -1, -1), *range(7, 0, -1)], np.uint8)


def linear(data: bytes) -> Floats:
    """Fixed-point numbers: the first two whole, the others as second differences."""
    first = np.frombuffer(data[8:16], "<u4").astype(np.int64)
    steps = np.concatenate([np.diff(first), _integers(data[16:]).astype(np.int32)]).cumsum()
    return np.asarray(np.concatenate([first[:1], steps]).cumsum() / _scale(data))


def positive_integers(data: bytes) -> Floats:
    """Rounded counts."""
    return _integers(data).astype(np.float64)


def short_logged(data: bytes) -> Floats:
    """log(1 + x) as 16-bit fixed-point numbers."""
    return np.asarray(np.expm1(np.frombuffer(data[8:], "<u2") / _scale(data)))


def _scale(data: bytes) -> float:
    return float(np.frombuffer(data, ">f8", 1)[0])


def _integers(data: bytes) -> Ints:
    """32-bit numbers, each a count and its other half-bytes, the lowest first."""
    packed = np.frombuffer(data, np.uint8)
    halves = np.column_stack([packed >> 4, packed & 15]).ravel()
    lengths, end = (_KEPT[halves] + 1).tobytes(), len(halves)
    starts, at = [], 0
    while at < end and (at < end - 1 or halves[at]):  # A last half-byte of 0 fills its byte.
        starts.append(at)
        at += lengths[at]
    if at > end:
        raise ValueError("a Numpress array ends in the middle of a number")
    first = np.array(starts, np.intp)
    kept, left_out = _KEPT[halves[first]], np.where(halves[first] > 8, 15, 0)
    values = np.zeros(len(first), np.int64)
    for place in range(8):
        digits = np.where(place < kept, halves.take(first + 1 + place, mode="clip"), left_out)
        values |= digits.astype(np.int64) << 4 * place
    return values
