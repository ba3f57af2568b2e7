"""Workbooks with one spectrum or peak list a worksheet, such as flexAnalysis's mass lists."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io.numerals import SEPARATOR, parse_row, without_thousands
from msclassify.io.spectra import matrix
from msclassify.io.spectra.bruker_paths import samples_of, spot_in
from msclassify.io.spectra.long import long_scans, long_table_in
from msclassify.io.spectra.modes import mode_in
from msclassify.io.spectra.scan import Scan
from msclassify.io.spectra.text_layout import peak_columns
from msclassify.io.workbook import Worksheet, reading, worksheets

_TITLE_ROWS = 20


class _PeakList(NamedTuple):
    """``source`` is the acquisition's path, and ``start`` the number of rows above the peaks."""

    sheet: Worksheet
    source: str
    start: int
    columns: tuple[int, int]


def peak_list_titles(path: Path) -> list[str]:
    """The worksheets that have one column of m/z and one of intensities."""
    with worksheets(path) as sheets:
        return [found.sheet.title for found in _peak_lists(sheets)]


def scans(path: Path) -> Iterator[Scan]:
    """One for each such worksheet, with the sample and spot of the acquisition that it names."""
    with worksheets(path) as sheets:
        lists = _peak_lists(sheets)
    if len(lists) < 2 and (long := long_table_in(path)):
        yield from long_scans(long)
        return
    if not lists and (found_matrix := matrix.in_file(path)):
        yield from found_matrix.scans()
        return
    if not lists:
        raise InputError(
            f"{path} holds no spectra",
            "give each a worksheet, with columns 'm/z' and 'intensity'",
            file=path,
        )
    for found, sample in zip(lists, samples_of([found.source for found in lists]), strict=True):
        title = found.sheet.title
        metadata = {
            "name": title if len(lists) > 1 or found.source else "",
            "spot": spot_in(found.source),
            "mode": mode_in(re.sub(r"(?i)[\\/]pdata.*", "", found.source)),
            "sample": sample,
        }
        yield Scan(path, partial(_peaks, found, f"{path}, worksheet {title!r}"), metadata)


def _peak_lists(sheets: list[Worksheet]) -> list[_PeakList]:
    found = []
    for sheet in sheets:
        source = ""
        for number, cells in enumerate(islice(sheet.rows(), _TITLE_ROWS), 1):
            if named := re.match(r"\s*Spectrum:\s*(.*\S)", "".join(cells)):
                source = named[1]
            elif columns := peak_columns([cell.strip() for cell in cells]):
                found.append(_PeakList(sheet, source, number, columns))
                break
    return found


def _peaks(found: _PeakList, where: str) -> tuple[Floats, Floats]:
    with reading(where):
        rows = list(enumerate(found.sheet.rows(), 1))[found.start :]
    pairs = {
        n: [cells[j].strip() if j < len(cells) else "" for j in found.columns] for n, cells in rows
    }
    units = found.start + 1 if not re.search(r"\d", "".join(pairs.get(found.start + 1, ""))) else 0
    pairs = {number: pair for number, pair in pairs.items() if any(pair) and number != units}
    if not pairs:
        return np.empty(0), np.empty(0)
    joined = SEPARATOR.join(cell for pair in pairs.values() for cell in pair)
    values = np.reshape(parse_row(*without_thousands([joined], where))[0], (-1, 2))
    if len(faulty := np.flatnonzero(np.isnan(values).any(axis=1))):
        raise InputError(
            f"{where}, row {list(pairs)[faulty[0]]}: the m/z or the intensity is not a number",
            "mend or delete the row",
        )
    return values[:, 0], values[:, 1]
