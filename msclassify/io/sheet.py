"""Sample sheets: what the lab knows of each file or sample, kept as the text that was typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.rows import Row, clean, read_rows

KNOWN_HEADERS = ("file", "sample", "spectrum", "class", "batch", "order", "role")
SHEET_NAMES = ("samples.csv", "samples.tsv", "samples.xlsx")
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "."})
_LONG_HEADER = re.compile(r"(file|sample|spectrum)[ _.-]?(?:name|id)", re.IGNORECASE)
_ROWS_ABOVE_HEADER = 30


def read_sheet(path: Path | str) -> pd.DataFrame:
    """A CSV, TSV or xlsx sheet as text, indexed by the row number that the user sees."""
    path = Path(path)
    rows = [(number, list(map(clean, cells))) for number, cells in read_rows(path, _most_known)]
    start = _header_position(rows)
    if len(rows) < start + 2:
        raise InputError(f"{path} lists no samples; it needs a header and a row for each")
    header = header_names(rows[start][1])
    body = {number: cells for number, cells in rows[start + 1 :] if _is_data(cells, rows[start][1])}
    for number, cells in body.items():
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, row {number} has more cells than the header in row {rows[start][0]}; "
                "name every column, and put quotes around text that holds the separator"
            )
        if "\0" in "".join(cells):
            raise InputError(f"{path}, row {number} is damaged; copy or save the file again")
    limits.check_table(len(body), len(header), path)
    named = [position for position, name in enumerate(header) if name]
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(f"{path} has two columns called {twice[0]!r}; rename or remove one")
    frame = pd.DataFrame(
        [
            [cells[j] if j < len(cells) else "" for j in range(len(header))]
            for cells in body.values()
        ],
        index=pd.Index(list(body), name="row"),
        columns=header,
        dtype=object,
    )
    if 0 not in named and _holds_row_names(frame):
        frame.columns, named = ["sample", *header[1:]], [0, *named]
    frame = frame.iloc[:, named].copy()
    if "class" in frame:
        frame["class"] = tidy_labels(frame["class"])
        refuse_two_classes(frame, path)
    return frame


def _holds_row_names(frame: pd.DataFrame) -> bool:
    """R and pandas write names under an empty header, or mere row numbers if there are none."""
    first, others = frame.iloc[:, 0], set(frame.columns) - {""}
    if others & {"file", "sample", "spectrum"} or (first == "").any():
        return False
    return others <= set(KNOWN_HEADERS) or not first.str.isdecimal().all()


def _header_position(rows: list[Row]) -> int:
    """Titles and comments above the header have fewer known words, or else fewer cells."""
    head = [cells for _, cells in rows[:_ROWS_ABOVE_HEADER]]
    known = [_most_known([cells]) for cells in head]
    wide = [any(cells[1:]) for cells in head]
    return max(range(len(head)), key=lambda i: (wide[i], known[i]), default=0)


def _most_known(rows: list[list[str]]) -> int:
    """The most known headers in any one of the rows."""
    return max((len({_meaning(c.strip()) for c in cells} - {None}) for cells in rows), default=0)


def _is_data(cells: list[str], header: list[str]) -> bool:
    comment = cells[0].startswith("# ") and not any(cells[1:])
    return cells != header and not comment


def refuse_two_classes(frame: pd.DataFrame, path: Path) -> None:
    """Replicates of a sample must agree on its class; the message names rows by the index."""
    if "sample" not in frame or "class" not in frame:
        return
    stated = frame[(frame["sample"] != "") & (frame["class"] != "")]
    distinct = stated.drop_duplicates(["sample", "class"])["sample"]
    if len(torn := distinct[distinct.duplicated()].unique()):
        classes = stated["class"][stated["sample"] == torn[0]]
        where = " and ".join(
            f"{label!r} (row {listing(classes.index[classes == label])})"
            for label in classes.unique()
        )
        others = f", and so do {listing(torn[1:])}" if len(torn) > 1 else ""
        raise InputError(
            f"{path}: the sample {torn[0]!r} has the classes {where}{others}; correct the class, "
            "or give different samples different names and tie them to a subject with --group"
        )


def header_names(cells: list[str]) -> list[str]:
    """Known headers in lower case, others as typed. ``Sample ID`` is ``sample`` if none else is."""
    meant = [_meaning(cell) for cell in cells]
    return [
        known if known and (cell.lower() == known or meant.count(known) == 1) else cell
        for cell, known in zip(cells, meant, strict=True)
    ]


def _meaning(header: str) -> str | None:
    if match := _LONG_HEADER.fullmatch(header):
        return match[1].lower()
    return header.lower() if header.lower() in KNOWN_HEADERS else None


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
    alike = [header for header in headers if _folded(header) in (_folded(name), _meaning(name))]
    if len(alike) == 1:
        return alike[0]
    choices = f"the columns are {listing(headers, 40)}" if headers else "give one with --samples"
    raise InputError(f"{option}: the sample sheet has no column {name!r}; {choices}")


def tidy_labels(labels: pd.Series) -> pd.Series:
    """Give labels that differ only in case, spaces or a final stop their most common spelling."""
    spaced = [" ".join(str(label).split()) for label in labels.astype(object).fillna("")]
    spaced = ["" if label == "#N/A" else label for label in spaced]  # a spreadsheet's failed lookup
    counts = Counter(spaced)
    spelling = {
        _folded(label): label
        for label in sorted(counts, key=lambda s: (counts[s], s.isascii(), -len(s), s))
    }
    tidy = [spelling[_folded(label)] for label in spaced]
    return pd.Series(tidy, index=labels.index, name=labels.name, dtype=object)


def numbers(values: pd.Series) -> Floats | None:
    """A column of text as numbers, NaN where missing; None if it is not numeric."""
    cells = [str(value).strip().lower().replace("_", "x") for value in values]  # 1_2 is not 12
    try:
        parsed = np.array(["nan" if c in MISSING else c.replace(",", ".") for c in cells], float)
    except ValueError:
        return None
    return parsed if np.isfinite(parsed).any() and not np.isinf(parsed).any() else None


def listing(items: Iterable[object], most: int = 5) -> str:
    """The first few items, for a message."""
    remaining = iter(items)
    shown = ", ".join(str(item) for item in islice(remaining, most))
    more = sum(1 for _ in remaining)
    return f"{shown} and {more:,} more" if more else shown


def _folded(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).split()).casefold()
    return plain.removesuffix(".") or plain
