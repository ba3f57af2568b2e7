"""Tables with one row for each spectrum and peak, as Ciphergen's software and R's tidyr write them.

Where the rows say which peaks are the same, it is a table of features. Otherwise it is spectra or
peak lists, which have yet to be aligned.
"""

import re
from collections.abc import Iterable, Iterator, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.mz_axis import evenness
from msclassify.io.numerals import SEPARATOR, parse_row, without_thousands
from msclassify.io.rows import Row, clean
from msclassify.io.sheet import tidy_labels

_ID = "(id|name|tag|no|nr|number|index)?"
# Headers in lower case, without their punctuation and units. The first pattern that fits wins.
_SPECTRUM = [f"{word}{_ID}" for word in ("spectrum", "(raw)?file", "sample")]
_SUBJECT = [f"(patient|subject|isolate|strain|specimen){_ID}"]
_REPLICATE = [f"(replicate|rep|spot|array|chip|plate|run){_ID}"]
_FEATURE = [
    f"{word}{_ID}"
    for word in ("(peak)?cluster", "feature", "probe(set)?", "peptide", "protein", "gene", "peak")
] + ["variable|metabolite|compound|analyte"]
_MZ = ["(peak|cluster)?mz(value)?|moverz", "(substance|peak|centroid)?mass"]
_VALUE = [
    "(peak|norm|normali[sz]ed)?(intensity|intens|int)",
    "(peak)?height",
    "(peak|mz)?area",
    "abundance|expression|signal|value",
]
_CLASS = re.compile(r"(?i)class|sample\W?group")
_UNIT = re.compile(r"(?i)\s*(|-|[(\[].*[)\]]|da|m/z|a\.?u\.?|counts|%)\s*")
_SUMMARY = re.compile(r"(?i)\s*((grand )?total|sum|mean|average):?\s*")
_MOST_COLUMNS = 80
_TITLE_ROWS = 20
_SAME_PEAK = 0.01
"""A peak's m/z differs by less than this share between spectra."""
_MOST_PEAKS = 2000


@dataclass(frozen=True)
class Columns:
    """Positions in the header. The ``keys`` together tell the spectra apart."""

    keys: list[int]
    feature: int | None
    mz: int | None
    value: int


def columns_of(header: list[str]) -> Columns | None:
    """None unless the header names the spectrum, the peak and the value."""
    if not 3 <= len(header) <= _MOST_COLUMNS:
        return None
    words = [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", cell.lower()) for cell in header]

    def headed(patterns: list[str]) -> list[int]:
        return [j for p in patterns for j, word in enumerate(words) if re.fullmatch(p, word)]

    keys, feature, mz, value = map(headed, (_SPECTRUM + _SUBJECT, _FEATURE, _MZ, _VALUE))
    if not (keys and value and (feature or mz)):
        return None
    # A wide table may have the annotations "mass" and "area" beside its peaks or numbered genes.
    if sum(bool(re.search(r"\d", word)) for word in words) > len(words) / 3:
        return None
    keys += headed(_REPLICATE)
    return Columns(keys, next(iter(feature), None), next(iter(mz), None), value[0])


@dataclass(frozen=True, eq=False)
class LongTable:
    """``cells`` are text, indexed by the row numbers that the user sees."""

    path: Path
    header: list[str]
    columns: Columns
    cells: pd.DataFrame
    semicolons: bool

    @cached_property
    def spectrum(self) -> Ints:
        """Each row's spectrum, numbered in order of first appearance."""
        return np.asarray(self.cells.groupby(self.columns.keys, sort=False).ngroup())

    @cached_property
    def mz(self) -> Floats | None:
        """Each row's m/z, if a column gives it."""
        return None if self.columns.mz is None else self._numbers(self.columns.mz)

    @cached_property
    def values(self) -> Floats:
        """Each row's intensity, NaN where it is missing."""
        return self._numbers(self.columns.value)

    @cached_property
    def feature(self) -> Ints | None:
        """Each row's feature, numbered likewise; None if the peaks are not matched."""
        if (named := self.columns.feature) is not None:
            codes = np.asarray(pd.factorize(self.cells[named])[0])
            if self.mz is None:
                return codes
            spans = pd.Series(self.mz).groupby(codes).agg(["min", "max"]).sort_values("min")
            low, high = spans.to_numpy().T
            # "Peak 3" may only be each spectrum's third, and then the m/z of two numbers mingle.
            ranks = re.match(r"(?i)peak(?!.?cluster)", self.header[named]) is not None
            if not (
                (high - low > _SAME_PEAK * low).any() or (ranks and (high[:-1] >= low[1:]).any())
            ):
                return codes
        assert self.mz is not None
        distinct, codes = np.unique(self.mz, return_inverse=True)
        shared = len(codes) >= max(2, (self.spectrum.max() + 1) / 4) * len(distinct)
        return codes if shared and not _is_profile(distinct) else None

    def samples(self) -> pd.DataFrame:
        """A row for each spectrum, by its name, with the columns that are constant within it."""
        used = (self.columns.feature, self.columns.mz, self.columns.value)
        others = self.cells[[j for j in self.cells if j not in used and self.header[j]]]
        alike = others.apply(tidy_labels)  # A class is one, however its rows spell it.
        firsts = np.unique(self.spectrum, return_index=True)[1]
        same = alike.to_numpy() == alike.to_numpy()[firsts[self.spectrum]]
        for j in others.columns[~same.all(axis=0)]:
            if _CLASS.fullmatch(self.header[j]):
                row = int(same[:, others.columns.get_loc(j)].argmin())
                raise InputError(
                    f"rows {others.index[firsts[self.spectrum[row]]]} and {others.index[row]} "
                    f"give one spectrum two values of {self.header[j]!r}",
                    "correct one, or give different spectra different names",
                    file=self.path,
                )
        notes = others.iloc[firsts, same.all(axis=0)]
        # A column that is empty, as Ciphergen's often are, names nothing.
        key = max(self.columns.keys, key=lambda j: (notes[j] != "").all())
        names = pd.Index(notes[key], name=self.header[key])
        notes = notes.drop(columns=key).rename(columns=self.header.__getitem__).set_axis(names)
        group = [name for name in notes if _CLASS.fullmatch(name)]
        if group and "class" not in map(str.lower, notes):
            notes["class"] = notes[group[0]]
        return notes

    def _numbers(self, column: int) -> Floats:
        joined = SEPARATOR.join(self.cells[column])
        values, faults = parse_row(*without_thousands([joined], self.path, self.semicolons))
        if faults:
            raise InputError(
                f"{self.path}, row {self.cells.index[faults[0]]}, column {self.header[column]!r}: "
                f"{self.cells[column].iloc[faults[0]][:40]!r} is not a number",
                "put a number there or leave it empty",
                file=self.path,
            )
        return np.where(np.isinf(values), np.nan, values)


def _is_profile(mz: Floats) -> bool:
    return len(mz) > _MOST_PEAKS or (len(mz) > 200 and evenness(mz) > 0.7)


def _is_summary(cells: list[str], above: Sized) -> bool:
    """A row of units under the header, or one that a spreadsheet has summed at the foot."""
    if not above:
        return all(map(_UNIT.fullmatch, cells))
    return _SUMMARY.fullmatch(cells[0]) is not None and not all(cells)


def has_header(rows: Iterable[list[str]]) -> bool:
    """Whether one of a file's first rows could head a long table."""
    return any(map(columns_of, islice(rows, _TITLE_ROWS)))


def read_long(rows: Iterator[Row], path: Path, semicolons: bool = False) -> LongTable | None:
    """None unless the rows are of several spectra, each with several peaks."""
    for _, typed in islice(rows, _TITLE_ROWS):
        if columns := columns_of(header := list(map(clean, typed))):
            break
    else:
        return None
    last = max(j or 0 for j in (*columns.keys, columns.feature, columns.mz, columns.value))
    body: dict[int, list[str]] = {}
    for number, cells in rows:
        if (
            cells == typed
            or _is_summary(cells, body)
            or (cells[0].startswith("#") and not any(cells[1:]))
        ):
            continue
        if (
            len(cells) <= last
            or any(map(str.strip, cells[len(header) :]))
            or "\0" in "".join(cells)
        ):
            raise InputError(
                f"{path}, row {number} does not have the header's {len(header):,} cells",
                "see whether the file is cut short, or a cell is missing or holds a separator",
                file=path,
            )
        body[number] = [*map(clean, cells), *[""] * (len(header) - len(cells))][: len(header)]
        limits.check_points(len(body), path)
    frame = pd.DataFrame(list(body.values()), list(body), range(len(header)), dtype=object)
    table = LongTable(path, header, columns, frame, semicolons)
    return table if body and 2 <= table.spectrum.max() + 1 <= len(body) / 2 else None
