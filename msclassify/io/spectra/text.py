"""Text exports: one spectrum, one peak list, or a table with a spectrum in each column."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.numerals import SEPARATOR, parse_row, thousands_mark, without_thousands
from msclassify.io.plain_numbers import plain_columns
from msclassify.io.spectra.columns import StatedColumns, UnclearColumns
from msclassify.io.spectra.long import long_scans, long_table_in
from msclassify.io.spectra.scan import Scan
from msclassify.io.spectra.text_layout import (
    Layout,
    as_utf8,
    find_layout,
    first_lines,
    likely_header,
    peak_columns,
    without_comments,
)
from msclassify.io.stream import read_bytes
from msclassify.io.text import decode

_LINE_END = re.compile(rb"\r\n?|\n")


class NoPeaks(InputError):
    """A peak list has its header and nothing else."""


def scans(path: Path, columns: StatedColumns | None = None) -> Iterator[Scan]:
    """One scan for each column of intensities. The numbers are parsed once, on first use."""
    lines = first_lines(path)
    if columns is None and (long := long_table_in(path, lines)):
        yield from long_scans(long)
        return
    if (layout := find_layout(lines, anywhere=columns is not None)) is None:
        raise without_points(path, lines)
    mz, named = layout.columns(path, columns)
    table = cache(partial(_parse, path, layout, [mz, *named]))
    for position, name in enumerate(named.values(), 1):
        yield Scan(path, partial(_column, path, table, position), {"name": name})


def without_points(path: Path, lines: list[str]) -> InputError:
    """The error for a file whose first ``lines`` are not those of a spectrum."""
    header = likely_header(lines)
    last = next((line for line in reversed(lines) if line.strip(' \t;,|"')), "")
    if peak_columns(header) and not re.search(r"(?<![\w^])\d", last) and header[0] in last:
        return NoPeaks(f"{path} has columns of m/z and intensity, but no peaks", file=path)
    if header and all(cell.isprintable() for cell in header) and len(lines) > 1:
        return UnclearColumns.of(path, "has no columns of m/z and intensity that are known", header)
    cause = "has no columns of m/z and intensity" if last else "is empty"
    return InputError(f"{path} {cause}", "export the spectrum again", file=path)


def _column(path: Path, table: Callable[[], Floats | InputError], at: int) -> tuple[Floats, Floats]:
    if isinstance(values := table(), InputError):
        raise values
    mz, intensity = values[0], values[at]
    absent = np.isnan(intensity)
    if not (absent.any() or np.isnan(mz).any()):
        return mz.copy(), intensity.copy()  # A view would keep the whole table alive.
    if len(values) == 2:
        absent &= np.isnan(mz)
    # In a table of many spectra, each may have its own points.
    mz, intensity = mz[~absent], intensity[~absent]
    if (faulty := np.isnan(mz) | np.isnan(intensity)).any():
        raise InputError(
            f"point {np.argmax(faulty) + 1:,} lacks its m/z or its intensity",
            "the file may be cut short, so export it again",
            file=path,
        )
    return mz, intensity


def _parse(path: Path, layout: Layout, columns: list[int]) -> Floats | InputError:
    """The columns as rows. An error is returned, so that it is cached like a result."""
    try:
        data = as_utf8(read_bytes(path), path)
        if b"\x00" in data:
            raise InputError(
                f"{path} is damaged or is not text (it holds zero bytes)",
                "export it again",
                file=path,
            )
        start = 0
        for _, line_end in zip(range(layout.first), _LINE_END.finditer(data), strict=False):
            start = line_end.end()
        values = _numbers(data[start:], path, layout, columns)
        if layout.binned:
            values[0] = _bin_starts(values[0], path)
        return values
    except InputError as error:
        return error


def _bin_starts(index: Floats, path: Path) -> Floats:
    """DRIAMS cuts m/z 2,000 to 20,000 into equal bins: 6,000, or as many as its folder says."""
    named = re.findall(r"binned_([1-9]\d*)", str(path.absolute().parent))
    count = int(named[-1]) if named else 6000
    if index.max() != count - 1 and not (named and index.max() < count):
        raise InputError(
            f"{path} has {len(index):,} bins and no m/z, where DRIAMS has {count:,} from m/z "
            "2,000 to 20,000",
            "give the raw spectra, or write the m/z in the first column",
            file=path,
        )
    return 2000 + 18_000 / count * index


def _numbers(data: bytes, path: Path, layout: Layout, columns: list[int]) -> Floats:
    codes = np.frombuffer(data, np.uint8)
    lines = max(int(np.count_nonzero(codes == end)) for end in b"\r\n")
    limits.check_points(lines, path)
    if layout.width > 2:
        limits.check_table(lines, layout.width, path)
    seen = SEPARATOR.join(row[i] for row in layout.rows for i in columns if i < len(row))
    mark = "," if "," in seen else "."
    plain = mark == "." or thousands_mark([seen], layout.delimiter == ";") in ("", ".")
    read = partial(
        pd.read_csv,
        sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
        header=None,
        skipinitialspace=True,
    )
    if b"#" in data:
        data = without_comments(decode(data, path)).encode()
    if plain and mark != layout.delimiter:
        if max(columns) < layout.width:
            every = plain_columns(data, layout.delimiter, mark, layout.width, lines + 1)
            if every is not None:
                return every[columns]
        # pandas also takes quotes, gaps, and words in the other columns.
        names = range(max(max(columns) + 1, *map(len, layout.rows)))
        with suppress(ValueError):
            frame = read(
                io.BytesIO(data),
                names=names,
                dtype=dict.fromkeys(names, object) | dict.fromkeys(columns, np.float64),
                decimal=mark,
                na_values=["", "NA"],
                keep_default_na=False,
            )
            return np.array([frame[column].to_numpy() for column in columns])
    try:
        frame = read(io.StringIO(decode(data, path), newline=None), dtype=object, na_filter=False)
    except ValueError as error:
        cause = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + layout.first), str(error))
        cause = cause.rpartition("error: ")[2].strip()
        raise InputError(
            f"{cause}", "mend that line or export the file again", file=path
        ) from error
    cells = frame.reindex(columns=columns, fill_value="").fillna("").to_numpy().T
    return _from_cells([SEPARATOR.join(column) for column in cells], path, layout)


def _from_cells(columns: list[str], path: Path, layout: Layout) -> Floats:
    values = []
    for column in without_thousands(columns, path, layout.delimiter == ";"):
        numbers, faults = parse_row(column)
        if faults:
            raise InputError(
                f"{column.split(SEPARATOR)[faults[0]][:40]!r} at point {faults[0] + 1:,} is not a "
                "number",
                "mend it or export the file again",
                file=path,
            )
        values.append(np.array(numbers))
    return np.array(values)
