"""Where the numbers are in a text export, judged from its first lines."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io.numerals import MISSING
from msclassify.io.rows import find_delimiter, split_line, with_quoted_breaks
from msclassify.io.stream import head
from msclassify.io.text import decode

_NUMBER = re.compile(
    r"[-+−]?(\d+|\d{1,3}([.,' \xa0\u202f]\d{3})+|(?=[.,]\d))([.,]\d*)?([eE][-+]?\d+)?"
)
_UNIT = r"\s*([(\[].*[)\]])?"
_MZ = re.compile(
    rf"(?i)(m\s*[/._]?\s*[zq]|mass(es)?|mass.to.charge|(centroid|peak).mass|da){_UNIT}"
)
_INTENSITIES = [
    re.compile(rf"(?i)({names})\.?{_UNIT}")
    for names in ("(abs\\.? ?)?int(ens(ity|ities)?)?|abundance|counts?|signal", "height", "area")
]
_IDENTIFIER = re.compile(
    r"(?i)(.*[ _.])?(id|ref|files?|sample|spectrum|name|subject|patient|probe|gene|feature)(.?id)?"
)
# A spreadsheet's #DIV/0!, #N/A and the like, in any language. Such a cell starts no comment.
_ERROR_CELL = re.compile(
    r"""#(?:[¡¿]?[^\W\d_a-z]+(?:/0)?[!?]|N/[AD]|NV)(?="? *(?:[,;|\t\r\n]|\Z)|"? +[-#\d])"""
)
_COMMENT = re.compile(rf'("[^"\r\n]*")|(?!{_ERROR_CELL.pattern})#[^\r\n]*')
_STARTS_WITH_NUMBER = re.compile(rb'[ \t"]*-?[.,]?\d')
_LINES_TO_JUDGE = 12
_MOST_TITLE_LINES = 300
_LONGEST_HEAD_BYTES = 2**24


def peak_columns(header: list[str]) -> tuple[int, int] | None:
    """The columns of m/z and of intensity, if the header names one of each."""
    mz = [i for i, name in enumerate(header) if _MZ.fullmatch(name)]
    for names in _INTENSITIES:
        if len(mz) == len(found := [i for i, n in enumerate(header) if names.fullmatch(n)]) == 1:
            return mz[0], found[0]
    return None


@dataclass(frozen=True)
class Layout:
    """``first`` is the first line of numbers, from 0. ``delimiter`` " " means any white space."""

    first: int
    delimiter: str
    header: list[str]
    rows: list[list[str]]

    @cached_property
    def width(self) -> int:
        """The number of columns, not counting empty ones on the right."""
        return max(i + 1 for row in self.rows for i, cell in enumerate(row) if cell)

    @property
    def names_mz(self) -> bool:
        """Whether a column is headed m/z."""
        return self.binned or any(map(_MZ.fullmatch, self.header))

    @property
    def binned(self) -> bool:
        """Whether the first column numbers the bins of the DRIAMS collection."""
        return self.header[:1] == ["bin_index"]

    def columns(self, path: Path) -> tuple[int, dict[int, str]]:
        """The column of m/z, and each column of intensities with its spectrum's name."""
        header, width = self.header, self.width
        counted = [row[0] for row in self.rows] == [str(i + 1) for i in range(len(self.rows))]
        if len(header) == width - 1 > 1 and counted:  # R writes no header over its row names.
            header = ["", *header]
        mz = [i for i, name in enumerate(header) if _MZ.fullmatch(name)]
        # Between spaces, a longer header is one whose names hold spaces.
        fits = len(header) == width or (len(header) > width and self.delimiter != " ")
        if fits and len(header) == 2:
            return (1, {0: ""}) if mz == [1] else (0, {1: ""})
        if fits and (mz or width > 2):
            for names in _INTENSITIES:
                found = [i for i, name in enumerate(header) if names.fullmatch(name)]
                if len(found) == 1 and (mz or found == [1]):
                    return (mz or [0])[0], {found[0]: ""}
            at = mz[0] if mz else 0
            if len(mz) <= 1 and not any(header[:at]):
                named = {i: header[i] or f"column {i + 1}" for i in range(at + 1, len(header))}
                return at, {i: name for i, name in named.items() if header[i] or i < width}
        if width == 2:
            return 0, {1: ""}
        raise InputError(
            f"{path}, line {self.first + 1}: which of the {width} columns hold m/z and intensity "
            "is unclear",
            "head them 'mz' and 'intensity', or 'mz' and a name for each spectrum. Numbers with "
            "decimal commas need semicolons or tabs between them",
            file=path,
        )


def as_utf8(data: bytes, path: Path) -> bytes:
    """Recode UTF-16, so that digits and line ends are single bytes as in the other encodings."""
    if b"\x00" in data[:200]:
        return decode(data[: len(data) // 2 * 2], path).encode()
    return data.removeprefix(b"\xef\xbb\xbf")


def first_lines(path: Path) -> list[str]:
    """The whole lines at the top of the file."""
    size = 2**9
    while True:
        data = head(path, size)
        lines = as_utf8(data, path).splitlines()
        numeric = sum(map(bool, map(_STARTS_WITH_NUMBER.match, lines)))
        if len(data) < size:
            break
        enough = numeric > _LINES_TO_JUDGE + 4 or len(lines) > _MOST_TITLE_LINES
        if enough or size > _LONGEST_HEAD_BYTES:
            del lines[-1:]
            break
        size *= 4
    top = b"\n".join(lines)
    text = top.decode() if top.isascii() else decode(top, path)
    if '"' not in text:
        return text.split("\n")
    # The lines that a quoted header runs over are left empty, so that the others keep their places.
    joined = dict(with_quoted_breaks((f"{line}\n" for line in text.split("\n")), "\t,;| "))
    return [joined.get(number, "\n")[:-1] for number in range(1, text.count("\n") + 2)]


def find_layout(lines: list[str]) -> Layout | None:
    """None if the lines are no columns of numbers, or if their first column names things."""
    filled = [(i, line) for i, line in enumerate(lines) if line.strip(' \t;,|"')]
    content = [(i, line) for i, line in filled if without_comments(line).strip()]
    for at, (first, line) in enumerate(content):
        if (delimiter := find_delimiter([without_comments(line)], _is_point)) is None:
            continue
        rows = [_cells(text, delimiter) for _, text in content[at : at + _LINES_TO_JUDGE]]
        points = [row for row in rows if _is_point(row)]
        if 4 * len(points) < 3 * len(rows):
            continue
        while at and _ERROR_CELL.match(content[at - 1][1].lstrip(' \t"')):
            at, first = at - 1, content[at - 1][0]
        above = [split_line(text.lstrip("# "), delimiter) for i, text in filled if i < first]
        headers = [cells for cells in above if len(cells) > 1 and any(map(_MZ.fullmatch, cells))]
        header = (headers or above or [[]])[-1]
        while header and not header[-1]:
            header.pop()
        if len(header) > 1 and _IDENTIFIER.fullmatch(header[0]) and not headers:
            return None
        before = _cells(content[at - 1][1], delimiter) if at else []
        if len(before) == len(rows[0]):
            under_header = bool(headers) and before[: len(header)] != header
            if _NUMBER.fullmatch(before[0]) or (under_header and _NUMBER.fullmatch(before[-1])):
                first = content[at - 1][0]  # A faulty first point: parsing it will name the fault.
        return Layout(first, delimiter, header, points)
    return None


def without_comments(text: str) -> str:
    """Each line up to its #, unless that is within quotes."""
    return _COMMENT.sub(r"\1", text) if "#" in text else text


def _cells(line: str, delimiter: str) -> list[str]:
    return split_line(without_comments(line), delimiter)


def _is_point(cells: list[str]) -> bool:
    if len(cells) < 2 or not _NUMBER.fullmatch(cells[0]):
        return False
    values = (cell for cell in cells[1:] if cell.lower() not in MISSING)
    return _NUMBER.fullmatch(next(values, "")) is not None
