"""Text exports: one spectrum, one peak list, or a table with a spectrum in each column."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.spectra.entry import Entry
from msclassify.io.spectra.text_layout import MISSING, Layout, as_utf8, find_layout, first_lines
from msclassify.io.text import decode, read_bytes

_SPACERS = "' \xa0\u202f"
_LINE_END = re.compile(rb"\r\n?|\n")


def entries(path: Path) -> Iterator[Entry]:
    """One entry for each column of intensities. The numbers are parsed once, on first use."""
    lines = first_lines(path)
    if (layout := find_layout(lines)) is None:
        cause = "has no columns of m/z and intensity" if any(lines) else "is empty"
        raise InputError(f"{path} {cause}; export the spectrum again")
    mz, named = layout.columns(path)
    table = cache(partial(_parse, path, layout, [mz, *named]))
    for position, name in enumerate(named.values(), 1):
        yield Entry(path, partial(_column, path, table, position), {"name": name})


def _column(path: Path, table: Callable[[], Floats | InputError], at: int) -> tuple[Floats, Floats]:
    if isinstance(values := table(), InputError):
        raise values
    mz, intensity = values[0], values[at]
    absent = np.isnan(intensity)
    if len(values) == 2:
        absent &= np.isnan(mz)
    # In a table of many spectra, each may have its own points.
    mz, intensity = mz[~absent], intensity[~absent]
    if (faulty := np.isnan(mz) | np.isnan(intensity)).any():
        raise InputError(
            f"{path}: point {np.argmax(faulty) + 1:,} lacks its m/z or its intensity; "
            "the file may be cut short, so export it again"
        )
    return mz, intensity


def _parse(path: Path, layout: Layout, columns: list[int]) -> Floats | InputError:
    """The columns as rows. An error is returned, so that it is cached like a result."""
    try:
        data = as_utf8(read_bytes(path), path)
        if len(data) > min(limits.MAX_POINTS, limits.MAX_TABLE_VALUES // len(columns)):
            points = max(data.count(b"\n"), data.count(b"\r")) - layout.first
            limits.check_points(points, path)
            if len(columns) > 2:
                limits.check_table(points, len(columns), path)
        if b"\x00" in data:
            raise InputError(f"{path} is damaged (it holds zero bytes); copy or export it again")
        start = 0
        for _, line_end in zip(range(layout.first), _LINE_END.finditer(data), strict=False):
            start = line_end.end()
        return _numbers(data[start:], path, layout, columns)
    except InputError as error:
        return error


def _numbers(data: bytes, path: Path, layout: Layout, columns: list[int]) -> Floats:
    options: dict[str, Any] = {
        "sep": r"\s+" if layout.delimiter == " " else layout.delimiter,
        "header": None,
        "comment": "#",
        "skipinitialspace": True,
        "low_memory": len(data) > 2**24,
    }
    seen = [row[i] for row in layout.rows for i in columns if i < len(row)]
    try:
        if _marks(seen) in (["."], [","]):
            try:
                mark = _marks(seen)[0]
                frame = pd.read_csv(io.BytesIO(data), dtype=np.float64, decimal=mark, **options)
                values: Floats = frame.to_numpy().T[columns]
                return values
            except (ValueError, IndexError):
                pass  # Reading the cells as text copes with more, and can name the fault.
        text = io.StringIO(decode(data, path), newline=None)
        frame = pd.read_csv(text, dtype=object, na_filter=False, **options)
    except InputError:
        raise
    except ValueError as error:
        cause = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + layout.first), str(error))
        cause = cause.rpartition("error: ")[2].strip()
        raise InputError(f"{path}: {cause}; mend that line or export the file again") from error
    cells = frame.reindex(columns=columns, fill_value="").to_numpy().T
    return _from_cells([str(cell).strip() for cell in cells.flat], path).reshape(cells.shape)


def _pattern(mark: str) -> re.Pattern[str]:
    groups = rf"[1-9]\d{{0,2}}([{_SPACERS}{'.,'.replace(mark, '')}]\d{{3}})+"
    return re.compile(rf"[-+−]?(\d+|{groups}|(?=[{mark}]\d))([{mark}]\d*)?([eE][-+]?\d+)?")


_PATTERNS = {mark: _pattern(mark) for mark in ".,"}


def _marks(cells: list[str]) -> list[str]:
    """The decimal marks under which every cell is a number."""
    filled = [cell for cell in cells if cell not in MISSING]
    marks = ".," if any("," in cell for cell in filled) else "."
    return [mark for mark in marks if all(map(_PATTERNS[mark].fullmatch, filled))]


def _from_cells(cells: list[str], path: Path) -> Floats:
    marks = _marks(cells)
    if len(marks) == 2:
        example = next(cell for cell in cells if "," in cell)
        raise InputError(
            f"{path}: the comma in {example!r} may mark decimals or thousands; "
            "export the file with decimal points"
        )
    if not marks:
        filled = [cell for cell in cells if cell not in MISSING]
        faults = ([c for c in filled if not pattern.fullmatch(c)] for pattern in _PATTERNS.values())
        raise InputError(
            f"{path}: {min(faults, key=len)[0][:40]!r} is not a number like the others; "
            "mend it or export the file again"
        )
    plain = str.maketrans(f"{marks[0]}−", ".-", _SPACERS + ".,".replace(marks[0], ""))
    return np.array(["nan" if c in MISSING else c.translate(plain) for c in cells], np.float64)
