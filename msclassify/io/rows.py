"""Delimited text and workbooks as rows of text cells, numbered as the user sees them."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from msclassify.errors import InputError
from msclassify.io.numerals import SEPARATOR
from msclassify.io.spreadsheet import unguard
from msclassify.io.text import read_text, suffix
from msclassify.io.workbook import Merit, every_worksheet, workbook_rows

Row: TypeAlias = tuple[int, list[str]]
#: With its cells as one text, parted by ``SEPARATOR``.
JoinedRow: TypeAlias = tuple[int, str]

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_ANYTHING = re.compile(r"[^\s\0]")
_LINES_TO_JUDGE = 50


def _count_numbers(rows: list[list[str]]) -> int:
    return sum(cell.lstrip("-")[:1].isdigit() for cells in rows for cell in cells)


def read_rows(path: Path, merit: Merit = _count_numbers) -> Iterator[Row]:
    """The rows of a text file or workbook that hold anything; ``merit`` picks the worksheet."""
    if suffix(path) in WORKBOOKS:
        return _filled(enumerate(workbook_rows(path, merit), 1))
    return split_rows(read_text(path), path)


def worksheet_rows(path: Path) -> dict[str, list[Row]]:
    """The same for each of a workbook's worksheets, by its title."""
    return {
        title: list(_filled(enumerate(rows, 1))) for title, rows in every_worksheet(path).items()
    }


def clean(cell: str) -> str:
    """A cell without stray spaces or the guard against formulas, and with its accents composed."""
    cell = cell.strip()
    wide_number = "\uff0e" in cell and cell.replace("\uff0e", "").isdecimal()
    return unguard(unicodedata.normalize("NFKC" if wide_number else "NFC", cell))


def lines(text: str) -> Iterator[str]:
    """Lines with their ends, one at a time, as the text may be hundreds of megabytes."""
    if "\r" in text and text.count("\r") != text.count("\r\n"):
        yield from (match.group() for match in _LINE.finditer(text))
        return
    start = 0  # Looking for one letter is many times faster than the pattern is.
    while end := text.find("\n", start) + 1 or len(text) * (start < len(text)):
        yield text[start:end]
        start = end


def with_quoted_breaks(text: Iterable[str], delimiters: str) -> Iterator[tuple[int, str]]:
    """Lines by their numbers, joined where a quoted cell runs over several.

    A quote that nothing closes is an ordinary letter, as some formats have it.
    """
    inside = r'(?:[^"\t]|"")*+'
    opens = re.compile(rf'(?:^|[{delimiters}])"{inside}\Z')
    goes_on, closes = re.compile(inside), re.compile(rf'{inside}"(?:[{delimiters}\r\n]|\Z)')
    held: list[tuple[int, str]] = []
    for number, line in enumerate(text, 1):
        if held and goes_on.fullmatch(line):
            held.append((number, line))
            continue
        if held and closes.match(line):
            number, line = held[0][0], "".join(part for _, part in held) + line
        else:
            yield from held
        held = [(number, line)] if _ends_open(line, opens) else []
        if not held:
            yield number, line
    yield from held


def _ends_open(line: str, opens: re.Pattern[str]) -> bool:
    last = line.rpartition("\t")[2]
    return last.count('"') % 2 == 1 and opens.search(last) is not None


def split_rows(text: str, path: Path) -> Iterator[Row]:
    """The rows of delimited text that hold anything."""
    return _filled(_text_rows(text, path, table_delimiter(text)))


def joined_rows(text: str, delimiter: str, after: int) -> Iterator[JoinedRow] | None:
    """Those of ``split_rows`` after the row of this number, without a string made for each cell.

    None unless each line is a row, and only the delimiters need replacing.
    """
    header = next(lines(text))
    if delimiter == " " or header.count('"') % 2 or text.find('"', len(header)) >= 0:
        return None
    if SEPARATOR in text or (" " in text and any(f"{c} " in text for c in f"\r\n{delimiter}")):
        return None
    rest = islice(enumerate(lines(text), 1), after, None)
    joined = ((n, line.rstrip("\r\n").replace(delimiter, SEPARATOR)) for n, line in rest)
    return (row for row in joined if _ANYTHING.search(row[1]))


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def table_delimiter(text: str) -> str:
    """The delimiter of a table or sheet, judged from its first lines."""
    head = list(lines(re.sub('"[^"]*"', "x", "".join(islice(lines(text), _LINES_TO_JUDGE)))))
    found = find_delimiter(head, lambda cells: len(cells) > 1)
    # Spaces between the words of one column are no delimiter.
    one_column = found == " " and any(len(line.split()) == 1 for line in head)
    return "\t" if found is None or one_column else found


def find_delimiter(head: Sequence[str], is_row: Callable[[list[str]], bool]) -> str | None:
    """The one under which most lines are rows of one length; None if no line is a row.

    Commas may be decimal marks, and spaces part of a cell, so the others go first.
    """

    def agreement(delimiter: str) -> int:
        rows = (split_line(line, delimiter) for line in head if delimiter in line)
        return max(Counter(map(len, filter(is_row, rows))).values(), default=0)

    counts = {delimiter: agreement(delimiter) for delimiter in "\t;,|"}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else " " if agreement(" ") else None


def split_line(line: str, delimiter: str) -> list[str]:
    """One line's cells, without stray spaces. The delimiter " " stands for any white space."""
    if delimiter == " ":
        line = " ".join(line.split())
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def _text_rows(text: str, path: Path, delimiter: str) -> Iterator[Row]:
    # A quote that is never closed swallows the rest of the file, and this last line with it.
    ended = chain(lines(text), ["\n"])
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True)
    number, cells = 0, list[str]()
    try:
        for following in reader:
            yield number, cells
            number, cells = number + 1, following
    except csv.Error as error:
        raise InputError(
            f"{path}, row {number + 1}: {error}", "check its quotes", file=path
        ) from error
    if cells:
        raise InputError(
            f"{path}, row {number}: a quote is never closed", "close or remove it", file=path
        )
