"""A sample sheet's file: its cells whatever they say, and writing them back in the file's form."""

import codecs
import csv
import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.atomic import replacing
from msclassify.io.rows import WORKBOOKS, clean, read_rows, table_delimiter
from msclassify.io.sheet import from_header, header_names, most_known
from msclassify.io.spreadsheet import guard
from msclassify.io.text import read_text, suffix
from msclassify.io.workbook import every_worksheet, reading
from msclassify.phrases import unique_names
from msclassify.store.ownership import digest

_TEXT = (".csv", ".tsv", ".txt", ".tab")
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_ROWS_TO_JUDGE = 30


@dataclass(frozen=True, eq=False)
class SheetFile:
    """``version`` is the file's digest, or "" if it is still to be written.

    ``typed`` has each column's header as the file spells it, and ``titles`` the rows above that.
    """

    path: Path
    cells: pd.DataFrame
    version: str = ""
    typed: dict[str, str] = field(default_factory=dict)
    titles: list[list[str]] = field(default_factory=list)
    header_row: int = 1

    @property
    def is_workbook(self) -> bool:
        """Or else it is text."""
        return suffix(self.path) in WORKBOOKS

    def check_format(self) -> None:
        """Raise if it can only be read."""
        if self.path.suffix.lower() not in (*_TEXT, ".xlsx"):
            raise InputError(
                f"{self.path.name} is in a format that cannot be written",
                "save it as .xlsx or .csv, and open that",
                file=self.path.name,
            )

    def write(self, cells: pd.DataFrame) -> None:
        """Put these cells in place of the file's."""
        self.check_format()
        rows = [[self.typed.get(name, name) for name in cells], *cells.to_numpy().tolist()]
        with replacing(self.path.resolve()) as partial:
            (self._write_workbook if self.is_workbook else self._write_text)(partial, rows)

    def _write_text(self, target: Path, rows: list[list[str]]) -> None:
        """Excel needs the separator of its country, and a mark before UTF-8."""
        data = self.path.read_bytes() if self.version else b""
        found = table_delimiter(read_text(self.path)) if data else ","
        delimiter = found if found != " " and len(self.cells.columns) > 1 else ","
        was_marked = data.startswith(codecs.BOM_UTF8)
        is_ascii = all("".join(cells).isascii() for cells in self.titles + rows)
        # Unquoted, another delimiter in the header could be taken for the file's own.
        doubtful = re.search(r"[\t;,|]", "".join(rows[0]))
        encoding = "utf-8-sig" if was_marked or not is_ascii else "utf-8"
        with target.open("w", encoding=encoding, newline="") as stream:
            csv.writer(
                stream,
                delimiter=delimiter,
                lineterminator="\r\n" if b"\r\n" in data else "\n",
                quoting=csv.QUOTE_ALL if doubtful else csv.QUOTE_MINIMAL,
            ).writerows(
                [guard(re.sub("\r\n?", "\n", cell)) for cell in cells]
                for cells in self.titles + rows
            )

    def _write_workbook(self, target: Path, rows: list[list[str]]) -> None:
        """Only the cells that differ. Formulas become their values, as none can be computed."""
        from openpyxl import load_workbook
        from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

        shown = every_worksheet(self.path)
        title = max(shown, key=lambda title: most_known(shown[title][:_ROWS_TO_JUDGE]))
        with reading(self.path):
            book = load_workbook(self.path, data_only=True)
        sheet, before = book[title], shown[title][self.header_row - 1 :]
        for merged in list(sheet.merged_cells.ranges):
            if merged.max_row >= self.header_row:
                sheet.unmerge_cells(str(merged))
        pairs = zip_longest(before, rows, fillvalue=list[str]())
        for number, (old, new) in enumerate(pairs, self.header_row):
            for column, (was, text) in enumerate(zip_longest(old, new, fillvalue=""), 1):
                cell = sheet.cell(number, column)
                if clean(was) == text and (cell.value is not None or not text):
                    continue
                cell.number_format = "General"
                if not text or _WHOLE_NUMBER.fullmatch(text):
                    cell.value = int(text) if text else None
                else:
                    text = guard(text) if text.startswith("'") else text  # Readers undo the guard.
                    cell.value, cell.data_type = ILLEGAL_CHARACTERS_RE.sub(" ", text), "s"
        book.save(target)


def read_file(path: Path) -> SheetFile:
    """Nothing is checked, so that a sheet which is refused can be corrected."""
    return _read(path, digest(path))


@lru_cache(4)
def _read(path: Path, version: str) -> SheetFile:
    rows = [(number, list(map(clean, cells))) for number, cells in read_rows(path, most_known)]
    if digest(path) != version:
        raise InputError(f"{path} is being written by another program", "try again", file=path)
    if not rows:
        raise InputError(f"{path} is empty", file=path)
    start = len(rows) - len(table := from_header(rows))
    frame = pd.DataFrame([cells for _, cells in table], dtype=object).fillna("")
    # Spreadsheets pad their rows with empty cells.
    frame = frame.iloc[:, : (frame != "").any().to_numpy().nonzero()[0].max(initial=0) + 1]
    typed = list(frame.iloc[0])
    names = unique_names(header_names(typed), "column")
    return SheetFile(
        path,
        frame.iloc[1:].set_axis(names, axis=1).reset_index(drop=True),
        version,
        dict(zip(names, typed, strict=True)),
        [cells for _, cells in rows[:start]],
        rows[start][0],
    )
