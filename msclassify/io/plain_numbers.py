"""Text that holds nothing but rows of plain numbers, read twenty times as fast as pandas does."""

import numpy as np

from msclassify.arrays import Array, Floats, Ints
from msclassify.compiled import kernel

_POWERS = np.array([float(10**n) for n in range(23)])  # These are exact.
_FULL = 10**17  # One more digit still fits in 64 bits.
_SPACE, _TAB, _CR, _LF, _PLUS, _MINUS, _ZERO, _E = b" \t\r\n+-0e"


def plain_columns(data: bytes, delimiter: str, mark: str, width: int, lines: int) -> Floats | None:
    """The ``width`` columns of at most ``lines`` lines, as rows. None if the text holds more.

    Quotes, comments, gaps and words are all more. The delimiter " " stands for any white space,
    and ``mark`` is the decimal one. Numbers of up to 15 digits are exact, and others to 1 in 10^15.
    """
    columns = np.empty((width, lines))
    text, none = np.frombuffer(data + b"\n", np.uint8), np.empty((0, 3), np.int64)
    count = _parse(text, ord(delimiter), ord(mark), columns, none)[0]
    return None if count < 0 else columns[:, :count]


def plain_cells(joined: bytes, width: int) -> tuple[Floats, Ints] | None:
    """The numbers of a line of ``width`` cells that zero bytes part, exactly as ``float`` has them.

    Each other cell has a row in the second array: its position, and the bytes at which it starts
    and stops. None if it is no such line.
    """
    values, others = np.empty((width, 1)), np.empty((width, 3), np.int64)
    if b"\n" in joined or b"\r" in joined:
        return None
    rows, count = _parse(np.frombuffer(joined + b"\n", np.uint8), 0, ord("."), values, others)
    return (values[:, 0], others[:count]) if rows == 1 else None


@kernel
def _parse(
    text: Array, delimiter: int, mark: int, columns: Floats, others: Ints
) -> tuple[int, int]:
    """The number of rows, or -1; and that of the ``others``, if there is room for such cells.

    Every loop stops at the line end with which ``text`` ends.
    """
    width, lines = columns.shape
    at, one, row, column, count = np.uint64(0), np.uint64(1), 0, 0, 0  # unsigned indices are faster
    while at < np.uint64(len(text)):
        cell = at
        while text[at] == _SPACE or (text[at] == _TAB and delimiter == _SPACE):
            at += one
        if column == 0 and (text[at] == _LF or text[at] == _CR):
            at += one
            continue
        sign = -1.0 if text[at] == _MINUS else 1.0
        if text[at] == _MINUS or text[at] == _PLUS:
            at += one
        start, digits, power = at, 0, 0
        while _ZERO <= text[at] <= _ZERO + 9:
            if digits < _FULL:
                digits = 10 * digits + (int(text[at]) - _ZERO)
            else:
                power += 1
            at += one
        if text[at] == mark:
            at, start = at + one, start + one
            while _ZERO <= text[at] <= _ZERO + 9:
                if digits < _FULL:
                    digits, power = 10 * digits + (int(text[at]) - _ZERO), power - 1
                at += one
        sound = at != start
        if text[at] | 32 == _E:  # in either case
            at += one
            direction, exponent = -1 if text[at] == _MINUS else 1, 0
            if text[at] == _MINUS or text[at] == _PLUS:
                at += one
            start = at
            while _ZERO <= text[at] <= _ZERO + 9 and exponent < 1000:
                exponent, at = 10 * exponent + (int(text[at]) - _ZERO), at + one
            sound, power = sound and at != start, power + direction * exponent
        if not sound or abs(power) >= len(_POWERS):
            sound, power = False, 0
        if row == lines or not (sound or len(others)):
            return -1, 0
        value = digits / _POWERS[-power] if power < 0 else digits * _POWERS[power]
        columns[column, row], start = sign * value, at
        while text[at] == _SPACE or (text[at] == _TAB and delimiter == _SPACE):
            at += one
        if len(others) and not (
            sound and digits <= 2**53 and (text[at] == delimiter or text[at] == _LF)
        ):
            while text[at] != delimiter and text[at] != _LF:
                at += one
            others[count, 0], others[count, 1], others[count, 2] = column, cell, at
            count += 1
        if column == width - 1:
            if text[at] != _LF and text[at] != _CR:
                return -1, 0
            at, row, column = at + one, row + 1, 0
        elif text[at] == delimiter:
            at, column = at + one, column + 1
        elif delimiter == _SPACE and at > start:
            column += 1
        else:
            return -1, 0
    return row, count
