"""Numbers as spreadsheets in different countries write them."""

import re
from collections.abc import Iterable
from math import nan
from pathlib import Path

import numpy as np

from msclassify.arrays import Floats
from msclassify.errors import InputError

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "."})
SEPARATOR = "\0"
"""Joins the cells of a row; no sound file holds it."""

_GROUPED = re.compile(r"([+-]?\d{1,3}([.' ’\u00a0\u202f])\d{3}(?:\2\d{3})*)(\.\d+)?")  # noqa: RUF001
_BOTH_MARKS = re.compile(r"([+-]?\d{1,3}([.,])\d{3}(?:\2\d{3})*)(?!\2)[.,](\d+)")


def parse_row(joined: str) -> tuple[list[float], list[int]]:
    """The cells as numbers, and the positions of those that are text. Those and gaps are NaN.

    A lone comma is read as a decimal mark here; ``thousands_mark`` has the last word.
    """
    # float() would read the name 1_2 as twelve.
    cells = joined.replace(",", ".").replace("_", "x").split(SEPARATOR)
    values, text, remaining = list[float](), list[int](), map(float, cells)
    typed = joined.replace("_", "x").split(SEPARATOR) if "," in joined else cells
    while True:
        try:
            values.extend(remaining)
            return values, text
        except ValueError:
            cell = typed[len(values)].strip().replace("−", "-").replace("\uff0e", ".")
            value = nan if cell.lower() in MISSING else _unusual_number(cell)
            if value is None:
                text.append(len(values))
            values.append(nan if value is None else value)


def _unusual_number(cell: str) -> float | None:
    """With a typographic minus or a full-width point, or in groups of thousands."""
    if not cell[-1].isdigit():
        return None
    try:
        return float(ungrouped(cell))
    except ValueError:
        return None


def ungrouped(cell: str) -> str:
    """1234.5 for 1,234.5 or 1.234,5 or 1 234,5. A lone comma becomes a point."""
    if both := _BOTH_MARKS.fullmatch(cell):
        return f"{both[1].replace(both[2], '')}.{both[3]}"
    cell = cell.replace(",", ".")
    match = _GROUPED.fullmatch(cell)
    if match is None or (match[2] == "." and cell.count(".") == 1):
        return cell
    return match[1].replace(match[2], "") + (match[3] or "")


def doubtful(mark: str) -> re.Pattern[str]:
    """Finds cells such as 1,234, which may be a little over one or over a thousand."""
    return re.compile(rf"(?<![^\0]) *[+−-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+ *(?![^\0])")


def _decimal(mark: str) -> re.Pattern[str]:
    """Finds a mark that cannot be separating thousands."""
    before = r"(?<=\d{4}.)|(?<=(?<!\d)0.)|(?<=[^\d].)" + rf"|(?<=[^\d\0 {mark}+−-]\d{{3}}.)"
    return re.compile(rf"[{mark}](?:{before}|(?!\d{{3}}(?![\deE])))")


def thousands_mark(rows: list[str], semicolons: bool) -> str | None:
    """Which of "," and "." separates thousands in these rows: "" if neither, None if unclear."""

    def anywhere(pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.search, rows))

    comma, point = anywhere(_decimal(",")), anywhere(_decimal("."))
    if comma and not point:
        return "."
    if not anywhere(doubtful(",")):
        return ""
    if point:
        return None if comma else ","
    # Thousands would stand beside smaller whole numbers; semicolons go with decimal commas.
    whole = re.compile(r"(?<![^\0]) *-?[1-9]\d* *(?![^\0])")
    return "" if (semicolons or not anywhere(whole)) and not anywhere(doubtful(".")) else None


def without_thousands(rows: list[str], source: Path | str, semicolons: bool = False) -> list[str]:
    """Joined cells without their thousands separators. Where that is unclear, it is an error."""
    if (mark := thousands_mark(rows, semicolons)) is None:
        found = next(filter(None, map(doubtful(",").search, rows)))
        raise InputError(
            f"{source}: the comma in {found[0].strip()!r} may mark decimals or thousands",
            "write the numbers with decimal points and no thousands separators",
        )
    return [row.replace(mark, "") for row in rows]


def is_numeric(cells: Iterable[object]) -> bool:
    """Whether a column of text holds numbers, and besides them only gaps."""
    values, text = parse_row(SEPARATOR.join(map(str, cells)) + SEPARATOR)
    return not text and bool(np.isfinite(values).any() and not np.isinf(values).any())


def numbers(cells: Iterable[object], source: str) -> Floats | None:
    """A column of text as numbers, NaN where missing; None if it is not numeric."""
    text = list(map(str, cells))
    if not is_numeric(text):
        return None
    return np.array(parse_row(*without_thousands([SEPARATOR.join(text)], source))[0])
