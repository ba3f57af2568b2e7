"""Ages and other lengths of time as people type them: "61 y", "6 mo", "2 y 3 m", ">89"."""

import re

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io.numerals import is_numeric

_DAYS = {
    r"y|yo|y/o|yrs?|years?|a|ans?|años?|j|jahre?": 365.25,
    r"m|mos?|mths?|months?|mois|mes|meses|monate?": 365.25 / 12,
    r"w|wks?|weeks?|wochen?|semanas?": 7.0,
    r"d|days?|tage?|d[ií]as?|jours?": 1.0,
    r"h|hrs?|hours?": 1 / 24,
}
_PART = r"(\d+(?:[.,]\d+)?) ?([^\W\d_]+(?:/o)?)?\.?"
_CELL = re.compile(rf"[<>≤≥~= ]*(?:{_PART}[ ,]*){{1,3}}?\+? ?(?:old)?")


def durations(cells: pd.Series, header: str) -> Floats | None:
    """In years, or None unless the column is of that kind and holds more than plain numbers.

    A bare number is in the header's unit, or else in years, since infants' ages get a unit and
    adults' do not.
    """
    distinct = [cell for cell in cells.unique() if cell]
    if is_numeric(distinct):
        return None
    named = (_days_in(word) for word in re.findall(r"[^\W\d_]+", header.lower())[1:])
    bare = next(filter(None, named), 365.25)
    days = {cell: _days(cell.lower(), bare) for cell in distinct}
    if cells.map(days).notna().sum() <= (cells != "").sum() / 2:
        return None
    if odd := [cell for cell in distinct if np.isnan(days[cell]) and re.search(r"\d", cell)]:
        raise InputError(
            f"the column {header!r} holds lengths of time, but the unit of {odd[0]!r} is not known",
            "write it as 61 y, 6 mo, 2 wk or 3 d",
        )
    return np.asarray(cells.map(days) / 365.25, dtype=float)


def _days(cell: str, bare: float) -> float:
    if not _CELL.fullmatch(cell):
        return np.nan
    parts = re.findall(_PART, cell.removesuffix("old"))
    return sum(
        float(number.replace(",", ".")) * ((_days_in(unit) or np.nan) if unit else bare)
        for number, unit in parts
    )


def _days_in(unit: str) -> float | None:
    return next((days for spelled, days in _DAYS.items() if re.fullmatch(spelled, unit)), None)
