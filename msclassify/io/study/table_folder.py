"""A folder that holds no spectra, but one table and perhaps its sheet."""

from itertools import islice
from pathlib import Path

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.long_table import has_header
from msclassify.io.numerals import SEPARATOR, parse_row
from msclassify.io.rows import WORKBOOKS, read_rows
from msclassify.io.sheet import find_sheet, is_sheet_name
from msclassify.io.spectra.folder import candidates, is_spectrum, passed_over, spectra_in
from msclassify.io.spectra.registry import MATRIX, TABLE_SUFFIXES, format_of
from msclassify.io.study.recognition import holds_spectra, lists_files
from msclassify.io.tables.software.recognition import is_of_software
from msclassify.io.text import suffix
from msclassify.phrases import listing

_DELIMITED = (".csv", ".tsv", ".txt", ".tab", ".mztab", *WORKBOOKS)
_MOST_FILES = 12
_ROWS_TO_JUDGE = 30


def table_in(folder: Path, samples: Path | None = None) -> tuple[Path, Path | None] | None:
    """The table and its sheet or CLS file, unless ``samples`` is given. None for spectra."""
    try:
        files = sorted(p for p in folder.iterdir() if not p.name.startswith((".", "~$")))
    except OSError:  # It is reported when the spectra are looked for.
        return None
    files = [p for p in files if not (samples and p.resolve() == samples.resolve())]
    named = [p for p in files if is_sheet_name(p.name)]
    others = [p for p in files if suffix(p) in TABLE_SUFFIXES + _DELIMITED and p not in named]
    if not 0 < len(others) <= _MOST_FILES:
        return None
    shapes = {p: _shape(p) for p in others if p.is_file()}
    tables = [p for p, shape in shapes.items() if shape == "table"]
    sheet = samples or next(iter(named), None)
    raw = (is_spectrum(p) is not False and holds_spectra(p, sheet) for p in tables)
    if not tables or any(raw) or _has_spectra(folder, tables):
        return None
    if len(tables) > 1:
        if any(is_spectrum(p) for p in tables):
            return None
        raise InputError(
            f"{folder} holds several tables ({listing(p.name for p in tables)})",
            "give one as INPUT",
            option="input",
            file=folder,
        )
    if sheet is not None:
        return tables[0], None
    sheets = [p for p in files if suffix(p) == ".cls"]
    sheets = sheets or [p for p, shape in shapes.items() if shape == "sheet"]
    if len(sheets) > 1:
        raise InputError(
            f"{folder} holds {tables[0].name} and several sheets "
            f"({listing(p.name for p in sheets)})",
            "name one with --samples",
            file=folder,
            option="samples",
        )
    # Peak lists in columns, with no sheet, are the spectra of a folder like any other.
    lists = not sheets and is_spectrum(tables[0]) and format_of(tables[0]) is not MATRIX
    return None if lists else (tables[0], next(iter(sheets), None))


def unread_beside(table: Path, sheet: Path | None) -> list[Finding]:
    """On the other files in the folder of a table."""
    folder = table.parent
    read = {path.resolve() for path in (table, sheet or find_sheet(table)) if path}
    others = spectra_in(folder)[1].items()
    return passed_over({f: kind for f, kind in others if (folder / f).resolve() not in read})


def _shape(path: Path) -> str:
    """A "table" is mostly numbers, and a "sheet" mostly words. Anything else gives ""."""
    if suffix(path) in TABLE_SUFFIXES or "series_matrix" in path.name or format_of(path) is MATRIX:
        return "table"
    if lists_files(path):
        return "sheet"
    if is_of_software(path):
        return "table"
    try:
        rows = [cells for _, cells in islice(read_rows(path), _ROWS_TO_JUDGE)]
    except InputError:
        return ""
    body = rows[len(rows) // 2 :]
    if len(rows) < 3 or len({len(cells) for cells in body}) > 1 or (width := len(body[0])) < 2:
        return ""
    words = sum(len(parse_row(SEPARATOR.join(cells))[1]) for cells in body) / len(body)
    if width - words >= max(3, words) or has_header(rows):
        return "table"
    return "" if path.stem.lower().startswith(("readme", "source", "licen", "note")) else "sheet"


def _has_spectra(folder: Path, tables: list[Path]) -> bool:
    files = (folder / file for file in candidates(folder))
    earlier_results = {p.parent for p in folder.glob("*/features.h5ad")}
    return any(is_spectrum(p) for p in files if p not in tables and p.parent not in earlier_results)
