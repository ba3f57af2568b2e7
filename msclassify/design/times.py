"""Dates and times as sheets hold them."""

import re
import warnings

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.clock import on_one_clock
from msclassify.io.sheet import is_unknown

_ZONE = r"(?<=:\d\d)(\.\d+)?(Z|[+-]\d\d:?\d\d)$"
_LIKE_A_DATE = re.compile(r"\d{1,4}[-/. ]+\w{1,9}[-/., ]+\d{2,4}|[A-Za-z]{3,9}\.? \d|(19|20)\d{6}$")


def as_times(cells: pd.Series, source: str | None = None) -> pd.Series | None:
    """NaT where a cell is unknown; None if the column holds no dates.

    01/02/2024 is read as the column's other dates must be. If they do not tell, it is no date or,
    where ``source`` names a column that has to be read, an error.
    """
    distinct = pd.Series(cells[~is_unknown(cells)].unique(), dtype=object)
    if distinct.empty or not distinct.str.match(_LIKE_A_DATE).all():
        return None
    text = on_one_clock(distinct).str.replace(_ZONE, "", regex=True)
    readings = [_read(text, format="ISO8601")] if text.str.match(r"\d{4}").all() else []
    for day_first in (True, False) if not readings else ():
        with warnings.catch_warnings(action="ignore"):
            times = _read(text, format="mixed", dayfirst=day_first)
        # pandas swaps day and month in a single cell where that alone makes it a date.
        leading = text.str.extract(r"^(\d+)\D\d")[0].astype(float)
        stated = times.dt.day if day_first else times.dt.month
        if ((leading == stated) | leading.isna()).all() and (day_first or "." not in text[0][:3]):
            readings.append(times)
    if not (readings := [times for times in readings if times.notna().all()]):
        return None
    if not readings[0].equals(readings[-1]):
        if source is None:
            return None
        doubtful = distinct[readings[0] != readings[-1]].iloc[0]
        raise InputError(
            f"{source}: {doubtful!r} may have the day or the month first",
            "write dates as 2024-03-31",
        )
    return pd.to_datetime(cells.map(dict(zip(distinct, readings[0], strict=True))))


def _read(text: pd.Series, **how: object) -> pd.Series:
    return pd.to_datetime(text, errors="coerce", **how)
