"""Sample sheets: what the lab knows of each file or sample, kept as the text that was typed."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io.rows import Row, read_rows
from msclassify.io.spreadsheet import unguard

KNOWN_HEADERS = ("file", "sample", "spectrum", "class", "batch", "order", "role")
SHEET_NAMES = ("samples.csv", "samples.tsv", "samples.xlsx")
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "."})


def read_sheet(path: Path | str) -> pd.DataFrame:
    """A CSV, TSV or xlsx sheet as text, indexed by the row number that the user sees."""
    path = Path(path)
    rows = [(number, [unguard(c.strip()) for c in cells]) for number, cells in read_rows(path)]
    if len(rows) < 2:
        raise InputError(f"{path} lists no samples; it needs a header and a row for each")
    start = _header_position(rows)
    header, body = [header_name(cell) for cell in rows[start][1]], rows[start + 1 :]
    frame = pd.DataFrame(
        [cells + [""] * (len(header) - len(cells)) for _, cells in body],
        index=pd.Index([number for number, _ in body], name="row"),
        dtype=object,
    )
    frame.columns = header
    if "class" in frame:
        frame["class"] = tidy_labels(frame["class"])
    return frame


def _header_position(rows: list[Row]) -> int:
    known = [sum(cell.lower() in KNOWN_HEADERS for cell in cells) for _, cells in rows[:20]]
    return int(np.argmax(known))


def header_name(text: str) -> str:
    """A known header in lower case, any other as typed."""
    return text.lower() if text.lower() in KNOWN_HEADERS else text


def find_sheet(input: Path) -> Path | None:
    """The ``samples.csv``, ``.tsv`` or ``.xlsx`` in the folder ``input``, or else beside it."""
    for folder in (input, input.absolute().parent):
        if folder.is_dir():
            found = {p.name.lower(): p for p in folder.glob("[sS][aA][mM][pP][lL][eE][sS].*")}
            for name in SHEET_NAMES:
                if name in found:
                    return found[name]
    return None


def column(frame: pd.DataFrame, name: str, option: str) -> str:
    """The header that ``name``, given to ``option``, stands for, whatever its case."""
    headers = [str(header) for header in frame.columns]
    if name in headers:
        return name
    alike = [header for header in headers if _folded(header) == _folded(name)]
    if len(alike) == 1:
        return alike[0]
    choices = f"the columns are {listing(headers, 40)}" if headers else "give one with --samples"
    raise InputError(f"{option}: the sample sheet has no column {name!r}; {choices}")


def tidy_labels(labels: pd.Series) -> pd.Series:
    """Give labels that differ only in case or spaces their most common spelling."""
    spaced = [" ".join(str(label).split()) for label in labels.astype(object).fillna("")]
    counts = Counter(spaced)
    spelling = {_folded(label): label for label in sorted(counts, key=lambda s: (counts[s], s))}
    tidy = [spelling[_folded(label)] for label in spaced]
    return pd.Series(tidy, index=labels.index, name=labels.name, dtype=object)


def numbers(values: pd.Series) -> Floats | None:
    """A column of text as numbers, NaN where missing; None if it is not numeric."""
    cells = [str(value).strip().lower() for value in values]
    try:
        parsed = np.array(["nan" if c in MISSING else c.replace(",", ".") for c in cells], float)
    except ValueError:
        return None
    return parsed if np.isfinite(parsed).any() else None


def listing(items: Iterable[object], most: int = 5) -> str:
    """The first few items, for a message."""
    remaining = iter(items)
    shown = ", ".join(str(item) for item in islice(remaining, most))
    more = sum(1 for _ in remaining)
    return f"{shown} and {more:,} more" if more else shown


def _folded(text: str) -> str:
    return " ".join(text.split()).casefold()
