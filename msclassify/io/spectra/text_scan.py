"""The quick way through plain columns of numbers.

Parsing is most of the cost of a study in text files. This takes a fifth of pandas' time, without
the GIL, and leaves every file with anything unusual in it to pandas.
"""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.compiled import kernel

_TAB, _LF, _CR, _SPACE, _QUOTE, _HASH, _PLUS, _MINUS, _ZERO, _NINE = b'\t\n\r "#+-09'
_UPPER_A, _UPPER_N, _UPPER_E, _LOWER_E = b"ANEe"
_POWERS = 10.0 ** np.arange(23)  # These are exact, so numbers of up to 15 digits are too.


def scan_columns(
    data: bytes, lines: int, delimiter: str, mark: str, columns: list[int], width: int
) -> Floats | None:
    """``columns`` of at most ``lines`` lines, as rows, with NaN for a gap. None if not plain."""
    slots = np.full(max(width, max(columns) + 1), -1, np.int64)
    slots[columns] = np.arange(len(columns))
    values = np.full((len(columns), lines), np.nan)
    text = np.frombuffer(data + b"\n", np.uint8)
    count = _scan(text, ord(delimiter), ord(mark), slots, values)
    return values[:, :count] if count >= 0 else None


@kernel
def _scan(text: Ints, delimiter: int, mark: int, slots: Ints, values: Floats) -> int:
    # The text ends in a line feed, at which every inner loop stops.
    i, row, column, filled = 0, 0, 0, False
    while i < len(text):
        while text[i] == _SPACE or text[i] == _QUOTE or (text[i] == _TAB and delimiter != _TAB):
            i += 1
        start, negative = i, text[i] == _MINUS
        if negative or text[i] == _PLUS:
            i += 1
        mantissa, exponent, digits, decimals = 0, 0, 0, 0
        while _ZERO <= text[i] <= _NINE or (text[i] == mark and decimals == 0):
            if text[i] == mark:
                decimals = 1
            elif mantissa < 10**17:
                mantissa = 10 * mantissa + (int(text[i]) - _ZERO)
                exponent -= decimals
                digits += 1
            else:
                exponent += 1 - decimals
            i += 1
        if digits:
            if text[i] == _LOWER_E or text[i] == _UPPER_E:
                sign = -1 if text[i + 1] == _MINUS else 1
                i += 2 if text[i + 1] == _MINUS or text[i + 1] == _PLUS else 1
                power, first = 0, i
                while _ZERO <= text[i] <= _NINE and power < 1000:
                    power = 10 * power + (int(text[i]) - _ZERO)
                    i += 1
                if i == first:
                    return -1
                exponent += sign * power
            if column >= len(slots) or row >= values.shape[1] or abs(exponent) > 280:
                return -1
            scale = _POWERS[abs(exponent)] if abs(exponent) <= 22 else 10.0 ** float(abs(exponent))
            value = mantissa / scale if exponent < 0 else mantissa * scale
            if slots[column] >= 0:
                values[slots[column], row] = -value if negative else value
            filled = True
        elif i > start:
            return -1
        elif text[i] == _UPPER_N and text[i + 1] == _UPPER_A:
            i += 2
        end = i
        while text[i] == _SPACE or text[i] == _QUOTE or (text[i] == _TAB and delimiter != _TAB):
            i += 1
        if text[i] == _HASH:
            while text[i] != _LF and text[i] != _CR:
                i += 1
        if text[i] == _LF or text[i] == _CR:
            i, row, column, filled = i + 1, row + filled, 0, False
        elif text[i] == delimiter:
            i, column = i + 1, column + 1
        elif delimiter == _SPACE and i > end:
            column += 1
        else:
            return -1
    return row
