"""Where the numbers are in a text export, judged from its first lines."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msclassify.io.mz_axis import evenness, like_mz
from msclassify.io.numerals import MISSING, SEPARATOR, parse_row
from msclassify.io.rows import find_delimiter, split_line, with_quoted_breaks
from msclassify.io.spectra.columns import StatedColumns, UnclearColumns
from msclassify.io.stream import check_size, head
from msclassify.io.text import decode

_NUMBER = re.compile(
    r"[-+−]?(\d+|\d{1,3}([.,' \xa0\u202f]\d{3})+|(?=[.,]\d))([.,]\d*)?([eE][-+]?\d+)?"
)
_UNIT = r"\s*([(\[\uff08].*[)\]\uff09])?"
MZ_HEADER = re.compile(
    rf"(?i)(m\s*[/._]?\s*[zq]|mass(es)?|mass.to.charge|(centroid|peak).mass|da){_UNIT}"
)
_INTENSITIES = [
    re.compile(rf"(?i)({names})\.?{_UNIT}")
    for names in ("(abs\\.? ?)?int(ens(ity|ities)?)?|abundance|counts?|signal", "height", "area")
]
_RELATIVE = re.compile(r"(?i)%|percent|\brel(ative)?(\b|_)")
#: What else software says of each peak or point. No spectrum has such a name.
_PROPERTY = re.compile(
    r"(?i)(s ?[/._]? ?n(r| ratio)?|signal.to.noise|noise|res(olution|olving power)?|fwhm|"
    r"(peak.)?width|charge|z|quality( fac(tor)?)?|chi.?2|(flight.|retention.)?time|rt|tof|"
    r"baseline|background|(lower|upper).bound|(start|end).(mass|m/z)|flags?|"
    rf"rel(ative)?\W*(int(ens(ity)?)?|abundance|area|height))\.?{_UNIT}|.*%.*"
)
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
_MOST_PROPERTIES = 8
"""An export of one profile has no more columns than this."""
_MOST_TITLE_LINES = 300
_LONGEST_HEAD_BYTES = 2**24


def peak_columns(header: list[str]) -> tuple[int, int] | None:
    """The columns of m/z and of intensity, if the header names one of each."""
    mz = [i for i, name in enumerate(header) if MZ_HEADER.fullmatch(name)]
    intensity = _intensity_column(header) if len(mz) == 1 else None
    return None if intensity is None else (mz[0], intensity)


def _intensity_column(header: list[str]) -> int | None:
    """The one of the best kind. Beside a measured one, a percentage of it does not count."""
    for names in _INTENSITIES:
        found = [i for i, name in enumerate(header) if names.fullmatch(name)]
        if len(found := [i for i in found if not _RELATIVE.search(header[i])] or found) == 1:
            return found[0]
    return None


@dataclass(frozen=True)
class Layout:
    """``first`` is the first line of numbers, from 0. ``delimiter`` " " means any white space.

    It is ``annotated`` if other rows, such as one of classes, lie between that and the header.
    """

    first: int
    delimiter: str
    header: list[str]
    rows: list[list[str]]
    annotated: bool = False

    @cached_property
    def width(self) -> int:
        """The number of columns, not counting empty ones on the right."""
        return max(i + 1 for row in self.rows for i, cell in enumerate(row) if cell)

    @property
    def names_mz(self) -> bool:
        """Whether a column is headed m/z."""
        return self.binned or any(map(MZ_HEADER.fullmatch, self.header))

    @property
    def binned(self) -> bool:
        """Whether the first column numbers the bins of the DRIAMS collection."""
        return self.header[:1] == ["bin_index"]

    @cached_property
    def names(self) -> list[str]:
        """The header of each column; none if the header does not fit the columns."""
        header, width = self.header, self.width
        if len(header) == width - 1 > 1 and self._numbered:  # R writes none over its row names.
            return ["", *header]
        # Between spaces, a longer header is one whose names hold spaces.
        fits = len(header) == width or (len(header) > width and self.delimiter != " ")
        return header if fits else []

    @property
    def _numbered(self) -> bool:
        return [row[0] for row in self.rows] == [str(i + 1) for i in range(len(self.rows))]

    def values(self, column: int) -> list[float]:
        """The first numbers of a column."""
        return parse_row(SEPARATOR.join("".join(row[column:][:1]) for row in self.rows))[0]

    def is_profile(self, column: int) -> bool:
        """Whether a column begins as the evenly spaced m/z of a profile do."""
        values = self.values(column)
        headed = self.names_mz or (like_mz(values) and any(value % 1 for value in values))
        return headed and len(set(values)) > 1 and evenness(values) > 0.7

    @property
    def shows_spectra(self) -> bool:
        """Whether the content alone tells that these are no other numbers."""
        headed = self.names_mz or _intensity_column(self.names) is not None
        return headed or like_mz(self.values(0))

    @property
    def is_one_list(self) -> bool:
        """Whether its rows are the peaks or points of one spectrum, whatever the columns mean."""
        if self.names_mz:
            return 2 * sum(map(bool, map(_PROPERTY.fullmatch, self.names))) >= self.width - 1
        first = self.values(0)
        return not self.names and like_mz(first) and any(value % 1 for value in first)

    def columns(
        self, path: Path, stated: StatedColumns | None = None
    ) -> tuple[int, dict[int, str]]:
        """The column of m/z, and each column of intensities with its spectrum's name."""
        header, width = self.names, self.width
        shown = header or self.rows[0][:width]
        if stated is not None:
            if (found := stated.among(header, width)) is None:
                raise UnclearColumns.of(path, f"does not have the columns {stated}", shown)
            return found[0], self._named(found[1]) if found[1][1:] else {found[1][0]: ""}
        mz = [i for i, name in enumerate(header) if MZ_HEADER.fullmatch(name)]
        at, intensity = (mz or [0])[0], _intensity_column(header)
        if len(header) == 2:
            return (1, {0: ""}) if mz == [1] else (0, {1: ""})
        if intensity is not None and (mz or (intensity == 1 and not self._numbered)):
            return at, {intensity: ""}
        if self._has_many_spectra(mz):
            others = range(at + 1, max(len(header), width))
            kept = [i for i in others if (i < width or header[i]) and not self._holds_words(i)]
            return at, self._named(kept)
        if width == 2:
            return 0, {1: ""}
        cause = f"has {width} columns, and which of them hold m/z and intensity is unclear"
        if self.delimiter == "," and header != self.header:
            cause += ". Numbers with decimal commas need semicolons or tabs between them"
        raise UnclearColumns.of(path, cause, shown)

    def _has_many_spectra(self, mz: list[int]) -> bool:
        """A spectrum in each column after the m/z, and not other numbers about one spectrum."""
        if not (header := self.names):
            return self.width > _MOST_PROPERTIES and self.is_profile(0)
        if len(mz) > 1 or any(map(_PROPERTY.fullmatch, header)) or not (mz or self.width > 2):
            return False
        return not any(header[: mz[0]]) if mz else not header[0] or self.is_profile(0)

    def _holds_words(self, column: int) -> bool:
        cells = [cell for row in self.rows for cell in row[column:][:1]]
        words = [cell for cell in cells if cell.lower() not in MISSING]
        return bool(words) and not any(
            _NUMBER.match(cell) or _ERROR_CELL.match(cell) for cell in words
        )

    def _named(self, columns: list[int]) -> dict[int, str]:
        return {i: "".join(self.names[i:][:1]) or f"column {i + 1}" for i in columns}


def as_utf8(data: bytes, path: Path) -> bytes:
    """Recode UTF-16, so that digits and line ends are single bytes as in the other encodings."""
    if b"\x00" in data[:200]:
        return decode(data[: len(data) // 2 * 2], path).encode()
    return data.removeprefix(b"\xef\xbb\xbf")


def first_lines(path: Path) -> list[str]:
    """The whole lines at the top of the file."""
    size = 2**9
    check_size(path)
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


def find_layout(lines: list[str], anywhere: bool = False) -> Layout | None:
    """None if the lines are no columns of numbers, or if their first column names things.

    If the numbers may be ``anywhere``, the other columns do not matter.
    """
    if anywhere and (usual := find_layout(lines)):
        return usual
    is_point = _has_two_numbers if anywhere else _is_point
    filled = [(i, line) for i, line in enumerate(lines) if line.strip(' \t;,|"')]
    content = [(i, line) for i, line in filled if without_comments(line).strip()]
    for at, (first, line) in enumerate(content):
        if (delimiter := find_delimiter([without_comments(line)], is_point)) is None:
            continue
        rows = [_cells(text, delimiter) for _, text in content[at : at + _LINES_TO_JUDGE]]
        points = [row for row in rows if is_point(row)]
        if 4 * len(points) < 3 * len(rows):
            continue
        while at and _ERROR_CELL.match(content[at - 1][1].lstrip(' \t"')):
            at, first = at - 1, content[at - 1][0]
        above = [split_line(text.lstrip("# "), delimiter) for i, text in filled if i < first]
        headers = [
            cells for cells in above if len(cells) > 1 and any(map(MZ_HEADER.fullmatch, cells))
        ]
        header = (headers or above or [[]])[-1]
        while header and not header[-1]:
            header.pop()
        if len(header) > 1 and _IDENTIFIER.fullmatch(header[0]) and not (headers or anywhere):
            return None
        before = _cells(content[at - 1][1], delimiter) if at else []
        if len(before) == len(rows[0]):
            under_header = bool(headers) and before[: len(header)] != header
            if _NUMBER.fullmatch(before[0]) or (under_header and _NUMBER.fullmatch(before[-1])):
                first = content[at - 1][0]  # A faulty first point: parsing it will name the fault.
        label = above[-1][0] if above[-1:] not in ([], [header]) and above[-1] else ""
        annotated = label.lower() not in MISSING and label.replace(" ", "").isalpha()
        return Layout(first, delimiter, header, points, annotated)
    return None


def without_comments(text: str) -> str:
    """Each line up to its #, unless that is within quotes."""
    return _COMMENT.sub(r"\1", text) if "#" in text else text


def _cells(line: str, delimiter: str) -> list[str]:
    return split_line(without_comments(line), delimiter)


def _has_two_numbers(cells: list[str]) -> bool:
    return sum(map(bool, map(_NUMBER.fullmatch, cells))) > 1


def likely_header(lines: list[str]) -> list[str]:
    """The cells of the first line that heads m/z and intensity, or else has several cells."""
    filled = [line.lstrip("# ") for line in lines[:_MOST_TITLE_LINES] if line.strip(' \t;,|"')]
    rows = [split_line(line, d) for line in filled for d in "\t;,| " if d in line]
    return next(filter(peak_columns, rows), None) or next((row for row in rows if row[1:]), [])


def _is_point(cells: list[str]) -> bool:
    if len(cells) < 2 or not _NUMBER.fullmatch(cells[0]):
        return False
    values = (cell for cell in cells[1:] if cell.lower() not in MISSING)
    return _NUMBER.fullmatch(next(values, "")) is not None
