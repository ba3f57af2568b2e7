"""Sample sheets: what the lab knows of each file or sample, kept as the text that was typed."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from msclassify.arrays import Array
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.rows import Row, clean, read_rows
from msclassify.phrases import listing, unique_names

KEYS = ("file", "spectrum", "sample")
"""The columns that name a row, the finest first."""
KNOWN_HEADERS = ("file", "sample", "spectrum", "class", "batch", "order", "role")
SHEET_NAMES = ("samples.csv", "samples.tsv", "samples.xlsx")
_OWN_ENDING = ".samples.csv"
#: Stands for a path in messages about a sheet that has none.
IN_MEMORY = Path("the argument samples")


@dataclass(frozen=True, eq=False)
class JoinedSheet:
    """Several sheets as one. Paths count from the folder of ``path``, as in the first of them.

    One of a workbook's several worksheets has its ``title``.
    """

    rows: pd.DataFrame
    path: Path
    title: str = ""

    @property
    def name(self) -> str:
        """For messages."""
        return f"{self.path.name} [{self.title}]" if self.title else self.path.name


NO_SHEET = JoinedSheet(pd.DataFrame(), IN_MEMORY)
"""As ``samples``: use none, not even one that lies nearby."""


#: A sheet's file, a sheet in memory, a list of either, or just the classes.
Samples: TypeAlias = (
    str
    | os.PathLike[str]
    | pd.DataFrame
    | pd.Series
    | Mapping[Any, Any]
    | Sequence[object]
    | Array
    | JoinedSheet
)
UNKNOWN = frozenset({"", "na", "n/a", "#n/a", "nan", "<na>", "?", "-"})
"""What people and programs write for a class, group, batch or role that is not known."""
_LONG_HEADER = re.compile(r"(file|sample|spectrum)[ _.-]?(?:name|id)", re.IGNORECASE)
_PLACE = re.compile(r"(\d_)?[a-p]\d\d?(_\d)?|((row|spot|sample)[ _-]?)?\d{1,3}", re.IGNORECASE)
_ROWS_ABOVE_HEADER = 30


def read_sheet(path: Path | str) -> pd.DataFrame:
    """A CSV, TSV or xlsx sheet as text, indexed by the row number that the user sees."""
    return sheet_of(read_rows(Path(path), most_known), Path(path))


def sheet_of(typed: Iterable[Row], path: Path) -> pd.DataFrame:
    """The same from the rows of a file or worksheet."""
    rows = [(number, list(map(clean, cells))) for number, cells in typed]
    rows = from_header(rows)
    if len(rows) < 2:
        raise InputError(
            f"{path} lists no samples", "it needs a header and a row for each", file=path
        )
    header = header_names(rows[0][1])
    body = {number: cells for number, cells in rows[1:] if _is_data(cells, rows[0][1])}
    for number, cells in body.items():
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, row {number} has more cells than the header in row {rows[0][0]}",
                "name every column, and put quotes around text that holds the separator",
                file=path,
            )
        if "\0" in "".join(cells):
            raise InputError(
                f"{path}, row {number} is damaged", "copy or save the file again", file=path
            )
    limits.check_table(len(body), len(header), path)
    named = [position for position, name in enumerate(header) if name]
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise InputError(
            f"{path} has two columns called {twice[0]!r}", "rename or remove one", file=path
        )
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
    return _with_tidy_classes(frame.iloc[:, named].copy(), path)


def load_sheet(samples: Samples) -> tuple[pd.DataFrame, Path]:
    """A sheet from a file or from memory, with its name for messages.

    An index of names becomes the column ``sample`` or, if there is one already, ``spectrum``. So
    does an index of numbers, if nothing else names the rows.
    """
    if isinstance(samples, JoinedSheet):
        return samples.rows, samples.path
    if isinstance(samples, str | os.PathLike):
        return read_sheet(Path(samples)), Path(samples)
    sheet = as_frame(samples)
    numbered, name = sheet.index.dtype.kind in "iu", _meaning(str(sheet.index.name))
    sheet = as_text(sheet)
    if name in KEYS and name not in sheet:
        sheet.insert(0, name, sheet.index)
    elif not any(key in sheet for key in KEYS):
        sheet.insert(0, "sample", sheet.index)
    elif not (numbered or "file" in sheet or "spectrum" in sheet):
        sheet.insert(0, "spectrum", sheet.index)
    return _in_rows(sheet), IN_MEMORY


def path_of(samples: Samples | None) -> Path | None:
    """That of a sheet that was read from a file, or joined from several."""
    if isinstance(samples, JoinedSheet):
        return samples.path
    return Path(samples) if isinstance(samples, str | os.PathLike) else None


def names_files(samples: Samples) -> bool:
    """Whether a sheet names files, and not only samples."""
    if isinstance(samples, str | os.PathLike) and Path(samples).suffix.lower() == ".cls":
        return False
    named = isinstance(samples, str | os.PathLike | pd.DataFrame | JoinedSheet)
    return named and "file" in load_sheet(samples)[0]


def refuse_unnamed(samples: Samples, what: str) -> None:
    """Files have no order that a user could count on."""
    if path_of(samples):
        return
    frame = as_frame(samples)
    keys = {"file", "spectrum", "sample"} & {*header_names(list(map(str, frame))), frame.index.name}
    if not keys and frame.index.equals(pd.RangeIndex(len(frame))):
        raise InputError(
            f"samples must name {what}: index it by sample, or give it a column 'file' or 'sample'"
        )


def by_position(samples: Samples, count: int, of_what: str) -> pd.DataFrame:
    """A sheet in memory whose rows stand for ``count`` things in turn, whatever its index."""
    if len(frame := as_frame(samples)) != count:
        raise InputError(
            f"samples has {len(frame):,} rows, for {count:,} {of_what}", "give one row for each"
        )
    return _in_rows(as_text(frame))


def _in_rows(sheet: pd.DataFrame) -> pd.DataFrame:
    rows = pd.RangeIndex(1, len(sheet) + 1, name="row")
    return _with_tidy_classes(sheet.set_axis(rows), IN_MEMORY)


def as_frame(samples: Any) -> pd.DataFrame:
    """Mere labels become the column ``class``; a series also keeps its own name."""
    if isinstance(samples, Mapping):
        columns = any(map(pd.api.types.is_list_like, samples.values()))
        samples = pd.DataFrame(samples) if columns else pd.Series(samples)
    if isinstance(samples, pd.DataFrame):
        return samples
    if not pd.api.types.is_list_like(samples, allow_sets=False) or np.ndim(samples) != 1:
        raise InputError(
            "samples must be a sheet's path, a data frame, or one class for each sample, not "
            f"this {type(samples).__name__}"
        )
    labels = pd.Series(samples)
    own = isinstance(labels.name, str) and _meaning(labels.name) is None
    return pd.DataFrame({"class": labels} | ({labels.name: labels} if own else {}))


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Sample annotations as a sheet would hold them."""
    headers = unique_names(header_names([str(name).strip() for name in frame.columns]), "column")
    cells = [[_text(value) for value in frame.iloc[:, j]] for j in range(len(headers))]
    index = pd.Index([_text(name) for name in frame.index], name=frame.index.name, dtype=object)
    return pd.DataFrame(dict(zip(headers, cells, strict=True)), index=index, dtype=object)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) is True else str(value)


def _with_tidy_classes(frame: pd.DataFrame, path: Path) -> pd.DataFrame:
    if "sample" in frame:
        frame["sample"] = without_unknown_names(frame["sample"])
    if "class" in frame:
        frame["class"] = tidy_labels(frame["class"])
        refuse_two_classes(frame, path)
    return frame


def is_unknown(cells: pd.Series) -> pd.Series:
    """Which cells only mark a gap. Beside a "+", a "-" is a result."""
    marks = UNKNOWN - {"-"} if (cells == "+").any() else UNKNOWN
    return cells.str.lower().isin(marks)


def without_unknown_names(names: pd.Series) -> pd.Series:
    """One sample may be called NA. Several rows that are so marked are not one sample."""
    return names.where(~(is_unknown(names) & names.duplicated(keep=False)), "")


def _are_row_names(rows: list[list[str]]) -> bool:
    """And not the first of cells that a stray separator at the end of each row has shifted."""
    return any(cells[-1] for cells in rows) and len({cells[0] for cells in rows}) == len(rows) > 1


def _holds_row_names(frame: pd.DataFrame) -> bool:
    """R and pandas write names under an empty header, or mere row numbers if there are none."""
    first, others = frame.iloc[:, 0], set(frame.columns) - {""}
    if others & {"file", "sample", "spectrum"} or (first == "").any():
        return False
    return others <= set(KNOWN_HEADERS) or not first.str.isdecimal().all()


def from_header(rows: list[Row]) -> list[Row]:
    """A sheet's header, with a cell for each column, and the rows below it."""
    rows = rows[_header_position(rows) :]
    below = [cells for _, cells in rows[1:]]
    if all(len(cells) == len(rows[0][1]) + 1 for cells in below) and _are_row_names(below):
        # R's write.table puts no header above its row names.
        return [(rows[0][0], ["", *rows[0][1]]), *rows[1:]]
    return rows


def _header_position(rows: list[Row]) -> int:
    """Titles and comments above the header have fewer known words, or else fewer cells."""
    head = [cells for _, cells in rows[:_ROWS_ABOVE_HEADER]]
    known = [most_known([cells]) for cells in head]
    wide = [any(cells[1:]) for cells in head]
    return max(range(len(head)), key=lambda i: (wide[i], known[i]), default=0)


def most_known(rows: list[list[str]]) -> int:
    """The most known headers in any one of the rows."""
    return max((len({_meaning(c.strip()) for c in cells} - {None}) for cells in rows), default=0)


def _is_data(cells: list[str], header: list[str]) -> bool:
    comment = cells[0].startswith("# ") and not any(cells[1:])
    return cells != header and not comment


def refuse_two_classes(frame: pd.DataFrame, path: Path) -> None:
    """Replicates of a sample must agree on its class; the message names rows by the index."""
    if "sample" not in frame or "class" not in frame:
        return
    stated = frame[(frame["sample"] != "") & ~is_unknown(frame["class"])]
    distinct = stated.drop_duplicates(["sample", "class"])["sample"]
    if len(torn := distinct[distinct.duplicated()].unique()):
        classes = stated["class"][stated["sample"] == torn[0]]
        where = " and ".join(
            f"{label!r} (row {listing(classes.index[classes == label])})"
            for label in classes.unique()
        )
        others = f", and so do {listing(torn[1:])}" if len(torn) > 1 else ""
        raise InputError(
            f"the sample {torn[0]!r} has the classes {where}{others}",
            "correct the class, or give different samples different names and tie them to a "
            "subject with --group",
            file=path,
            option="group",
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


def is_sheet_name(name: str) -> bool:
    """Whether a file of this name is looked for as a sheet."""
    return name.lower() in SHEET_NAMES or name.lower().endswith(_OWN_ENDING)


def own_sheet(file: Path) -> Path:
    """Such as ``plate.zip.samples.csv``: the sheet of one file among those of other studies."""
    return file.parent / (file.name + _OWN_ENDING)


def stated_sheet(input: Path, samples: Samples | None) -> Samples | None:
    """``samples``, or else the file's own sheet, whose name states what it is about."""
    has_one = samples is None and input.is_file() and own_sheet(input).is_file()
    return own_sheet(input) if has_one else samples


def find_sheet(input: Path) -> Path | None:
    """A file's own, or the ``samples.csv``, ``.tsv`` or ``.xlsx`` in or beside ``input``."""
    if own := path_of(stated_sheet(input, None)):
        return own
    for folder in (input, input.absolute().parent):
        if folder.is_dir():
            found = {p.name.lower(): p for p in folder.glob("[sS][aA][mM][pP][lL][eE][sS].*")}
            for name in SHEET_NAMES:
                if name in found:
                    return found[name]
    return None


def are_places(names: Iterable[str]) -> bool:
    """Whether all are spots of a plate or small numbers, which say where a sample was, not who."""
    return all(map(_PLACE.fullmatch, names))


def column(frame: pd.DataFrame, name: str, option: str) -> str:
    """The header that ``name``, given to ``option``, stands for, whatever its case."""
    headers = [str(header) for header in frame.columns]
    if name in headers:
        return name
    alike = [header for header in headers if _folded(header) in (_folded(name), _meaning(name))]
    if len(alike) == 1:
        return alike[0]
    choices = f"the columns are {listing(headers, 40)}" if headers else "give one with --samples"
    raise InputError(f"{option}: the sample sheet has no column {name!r}", choices)


def columns_named(frame: pd.DataFrame, names: str, option: str) -> list[str]:
    """The same for "A,B", unless one header is all of that."""
    whole = any(_folded(str(header)) == _folded(names) for header in frame.columns)
    return [
        column(frame, name.strip(), option) for name in ([names] if whole else names.split(","))
    ]


def tidy_labels(labels: pd.Series) -> pd.Series:
    """Give labels that differ only in case, spaces or a final stop one spelling. 1.0 is 1."""
    typed = list(map(str, labels.astype(object).fillna("")))
    spaced = {label: _spaced(label) for label in set(typed)}
    counts = Counter(map(spaced.__getitem__, typed))
    spelling = {
        _folded(label): label
        for label in sorted(counts, key=lambda s: (counts[s], s.isascii(), -len(s), s))
    }
    chosen = {label: spelling[_folded(own)] for label, own in spaced.items()}
    tidy = [chosen[label] for label in typed]
    return pd.Series(tidy, index=labels.index, name=labels.name, dtype=object)


def _spaced(label: str) -> str:
    label = " ".join(label.split())
    # #N/A is a spreadsheet's failed lookup.
    return "" if label == "#N/A" else re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", label)


def _folded(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).split()).casefold()
    return plain.removesuffix(".") or plain
