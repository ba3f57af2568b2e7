"""The body of a text table, each cell available both as a number and as the text it was."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.numerals import SEPARATOR, doubtful, parse_row, thousands_mark
from msclassify.io.plain_numbers import plain_cells
from msclassify.io.rows import JoinedRow, Row, clean, lines, with_quoted_breaks

Positions: TypeAlias = Sequence[int] | Array


class Grid:
    """Rows under a ``header``: ``values`` (NaN unless a number) and ``is_text``.

    The text is kept in one buffer. The memory of many strings would not go back to the system.
    Only a ``large`` table repays the start of the compiler.
    """

    def __init__(
        self,
        header: Sequence[str],
        rows: Iterable[Row | JoinedRow],
        path: Path,
        semicolons: bool = False,
        large: bool = False,
    ) -> None:
        self.header, self.path, self._semicolons = [clean(c) for c in header], path, semicolons
        self.row_numbers: list[int] = []
        self._text, self._starts = bytearray(), [0]
        width, values, text = len(header), array("d"), array("q")
        for number, cells in rows:
            limits.check_table(len(self) + 1, width, path)
            if not isinstance(cells, str):
                check_width((number, cells), width, path)
                cells = SEPARATOR.join(cells[:width])
            joined = cells.encode()
            parsed, words = (large and _compiled_parse(joined, width)) or parse_row(cells)
            if len(parsed) != width:
                raise InputError(
                    f"{path}, row {number} is damaged", "copy the file again", file=path
                )
            text.extend([len(values) + position for position in words])
            values.frombytes(np.asarray(parsed, float).data.cast("B"))
            self.row_numbers.append(number)
            self._text += joined
            self._starts.append(len(self._text))
        if not len(self):
            raise InputError("the table is empty, with a header but no values", file=path)
        self.values = np.frombuffer(values).reshape(len(self), width)
        self.is_text = np.zeros(self.values.shape, dtype=bool)
        self.is_text.flat[np.frombuffer(text, dtype=np.int64)] = True

    def __len__(self) -> int:
        return len(self.row_numbers)

    def _joined(self, row: int) -> str:
        return self._text[self._starts[row] : self._starts[row + 1]].decode()

    def text(self, rows: Positions, columns: Positions) -> Array:
        """Cells as they were typed, without stray spaces."""
        cells = np.empty((len(rows), len(columns)), dtype=object)
        if wanted := [int(j) for j in columns]:
            splits = max(wanted) + 1
            for i, row in enumerate(rows):
                parts = self._joined(row).split(SEPARATOR, splits)
                cells[i] = [clean(parts[j]) for j in wanted]
        return cells

    def column(self, position: int) -> list[str]:
        """All of one column's text."""
        return list(self.text(range(len(self)), [position])[:, 0])

    def frame(self, rows: Positions, name: int, others: Sequence[int]) -> pd.DataFrame:
        """The columns ``others`` as text, indexed by the column ``name``."""
        cells = self.text(rows, [name, *others])
        index = pd.Index(cells[:, 0], name=self.header[name])
        return pd.DataFrame(cells[:, 1:], index, [self.header[j] for j in others], dtype=object)

    def block(self, rows: Positions, columns: Positions, beside: str = "") -> Floats:
        """Cells that must be numbers or missing. Others ``beside`` them may explain commas."""
        where: Any = np.ix_(np.asarray(rows, np.intp), np.asarray(columns, np.intp))
        if all(len(each) and (np.diff(each.ravel()) == 1).all() for each in where):
            where = tuple(slice(each.min(), each.max() + 1) for each in where)
        if (text := self.is_text[where]).any():
            i, j = divmod(int(text.argmax()), len(columns))
            raise InputError(
                f"{self._cell(rows[i], columns[j])} is not a number",
                "put a number there or leave it empty, and keep notes on samples in a sample sheet",
            )
        values: Floats = self.values[where]
        if b"," in self._text or "," in beside:
            self._settle_thousands(values, rows, columns, beside)
        return values

    def _settle_thousands(
        self, values: Floats, rows: Positions, columns: Positions, beside: str
    ) -> None:
        picked = (np.array(self._joined(i).split(SEPARATOR), object)[columns] for i in rows)
        joined = [SEPARATOR.join(cells) for cells in picked]
        if not any("," in row for row in [*joined, beside]):
            return
        if (mark := thousands_mark([*joined, beside], self._semicolons)) == "":
            return
        pattern = doubtful(mark or ",")
        for i, row in enumerate(joined):
            if (mark or ",") not in row:
                continue
            for j, cell in enumerate(row.split(SEPARATOR)):
                if pattern.match(cell):
                    if mark is None:
                        raise InputError(
                            f"{self._cell(rows[i], columns[j])} may hold a decimal comma or a "
                            "thousands separator",
                            "save the table with decimal points and no thousands separators",
                        )
                    values[i, j] = float(cell.replace(mark, "").replace("−", "-"))

    def _cell(self, row: int, column: int) -> str:
        cell, name = self.text([row], [column])[0, 0], self.header[column]
        return f"{self.path}, row {self.row_numbers[row]}, column {name!r}: {cell[:40]!r}"


def _compiled_parse(joined: bytes, width: int) -> tuple[Floats, list[int]] | None:
    """As ``parse_row``, which gets only the cells that are no plain numbers. None if many are."""
    if (found := plain_cells(joined, width)) is None or 4 * len(found[1]) > width:
        return None
    values, others = found
    if not len(others):
        return values, []
    cells = (joined[start:stop].decode() for _, start, stop in others.tolist())
    values[others[:, 0]], words = parse_row(SEPARATOR.join(cells))
    return values, others[words, 0].tolist()


def tab_rows(text: str) -> Iterator[Row]:
    """Rows of the formats in which a tab always ends a cell, and quotes need not be balanced."""
    for number, line in with_quoted_breaks(lines(text), "\t"):
        if line.strip():
            cells = line.rstrip("\r\n").split("\t")
            yield number, [_unquoted(cell) for cell in cells] if '"' in line else cells


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells that spreadsheets add on the right."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def check_width(row: Row, width: int, path: Path) -> None:
    """Refuse a row whose cells would not stand under their headers."""
    number, cells = row
    if len(cells) < width or any(map(str.strip, cells[width:])):
        raise InputError(
            f"{path}, row {number} does not have the header's {width:,} cells",
            "see whether the file is cut short, or a cell is missing or holds a separator",
            file=path,
        )


def check_count(path: Path, what: str, declared: int, found: int) -> None:
    """Compare a count that a file states with what it holds."""
    if declared != found:
        raise InputError(
            f"{path} declares {declared:,} {what} but holds {found:,}",
            "copy it again if it is cut short, or correct the count if it was edited",
            file=path,
        )
