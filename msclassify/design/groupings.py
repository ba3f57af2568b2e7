"""All the ways in which a sheet and its names might say who is a replicate of whom."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.dataset.measurements import parts
from msclassify.design.classes import known_values
from msclassify.io.headers import is_biology, meaning
from msclassify.io.spectra.bruker_paths import split_path
from msclassify.io.spectra.registry import stem
from msclassify.phrases import joined
from msclassify.validation.design import codes, linked

_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_NOT_GROUPS = ("file", "spectrum", "sample", "spot", "role", "n_spectra")
_MOST_TOKENS = 8


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each sample's ``group``. ``column`` is empty unless it is a column's."""

    source: str
    group: Ints
    column: str = ""


def by_cells(cells: pd.Series, sample: Ints) -> Ints:
    """Samples that share a cell are one group. ``cells`` is indexed by row; a gap joins nothing."""
    told = cells[cells != ""]
    return linked(np.arange(sample.max() + 1), sample[told.index], pd.factorize(told)[0])


def column_grouping(sheet: pd.DataFrame, name: str, sample: Ints) -> Grouping:
    """The groups that one column makes, or several together, as in "site,number"."""
    if name in sheet:
        cells = known_values(parts(sheet[name]))
        return Grouping(f"the column {name!r}", by_cells(cells, sample), name)
    values = pd.DataFrame({each: known_values(sheet[each]) for each in name.split(",")})
    cells = values.agg("\n".join, axis=1).where((values != "").all(axis=1), "")
    return Grouping(f"the columns {joined(map(repr, values))}", by_cells(cells, sample), name)


def groupings(
    sheet: pd.DataFrame, sample: Ints, batch: Ints, taken: Collection[str]
) -> list[Grouping]:
    """The distinct ones that join any samples, the finest first. ``sheet`` is indexed from 0."""
    found: dict[bytes, Grouping] = {}
    for one in _all(sheet, sample, batch, taken):
        if 0 < one.group.max() < len(one.group) - 1:
            found.setdefault(pd.factorize(one.group)[0].tobytes(), one)
    return sorted(found.values(), key=lambda one: -one.group.max())


def without_catch_all(one: Grouping) -> Grouping:
    """Beside many small groups, a large one is those of another naming, or a word for "unknown"."""
    sizes, n = np.bincount(one.group), len(one.group)
    if len(sizes) < 10 or sizes.max() < n / 10:
        return one
    large = (sizes >= n / 10) & (sizes > 4 * max(np.median(sizes), 2))
    return replace(one, group=codes(np.where(large[one.group], n + np.arange(n), one.group)))


def _all(
    sheet: pd.DataFrame, sample: Ints, batch: Ints, taken: Collection[str]
) -> Iterator[Grouping]:
    for name in sheet:
        plain = meaning(name) in (None, "strain") and not is_biology(name)
        if plain and name not in (*taken, *_NOT_GROUPS):
            yield column_grouping(sheet, name, sample)
    yield from _stems(sheet["sample"], sample, "the sample names")
    if "file" in sheet:
        paths = parts(sheet["file"]).map(_above_acquisition)
        yield from _stems(paths.str[-1].fillna(""), sample, "the file names")
        for up in (2, 3):
            folders = paths.map(lambda path, up=up: "/".join(path[: 1 - up]).casefold())
            yield Grouping("the folders", by_cells(folders, sample))
            yield from _stems(paths.str[-up].fillna(""), sample, "the folder names")
    yield from _stems(parts(sheet["spectrum"]), sample, "the spectrum names")
    spots = parts(sheet["spot"]).str.casefold().str.replace(r"(?<=[a-z])0+(?=\d)", "", regex=True)
    if spots.any():
        yield Grouping("shared spots", by_cells(spots, sample))
        on_plate = spots.where(spots == "", spots + " " + batch[sample[spots.index]].astype(str))
        yield Grouping("shared spots", by_cells(on_plate, sample))


def _above_acquisition(file: str) -> tuple[str, ...]:
    """A path's parts without the suffix, or without the folders that Bruker's software adds."""
    path = tuple(file.split("/"))
    return split_path(path)[0] if path[-1] == "fid" else (*path[:-1], stem(path[-1]))


def _stems(names: pd.Series, sample: Ints, source: str) -> Iterator[Grouping]:
    """Names are cut into words and numbers, and some of those are left out."""
    tokens = [_TOKEN.findall(name.casefold()) for name in names]
    longest = min(max(map(len, tokens)), _MOST_TOKENS)
    cuts = []
    for at in range(1, longest):
        cuts += [slice(at), slice(-at), slice(at, None), slice(at, at + 1), slice(-at, None)]
    for cut in cuts:
        yield _named([" ".join(each[cut]) for each in tokens], names, sample, source)
    for at in range(1, longest - 1):
        yield _named(
            [" ".join(each[:at] + each[at + 1 :]) for each in tokens], names, sample, source
        )
    # "P1", "P1_2" and "P1 (repeat)": a name that begins with another whole name.
    whole = {" ".join(each) for each in tokens}
    starts = ((" ".join(each[:end]) for end in range(1, len(each) + 1)) for each in tokens)
    yield _named(
        [next((s for s in each if s in whole), "") for each in starts], names, sample, source
    )


def _named(keys: list[str], names: pd.Series, sample: Ints, source: str) -> Grouping:
    cells = pd.Series(keys, names.index, dtype=object)
    if (cells.groupby(sample[names.index]).nunique() > 1).mean() > 0.2:
        cells[:] = ""  # A part that differs between one sample's replicates is not its subject.
    group = by_cells(cells, sample)
    sizes = np.bincount(group)
    usual = np.flatnonzero(sizes == np.quantile(sizes[group], 0.5, method="higher"))[0]
    example = names[group[sample[names.index]] == usual].unique()[:2]
    return Grouping(f"{source}, such as {' and '.join(example)}", group)


def stretches(y: Ints, order: Floats) -> Ints:
    """Samples of one class that follow each other in ``order`` are one group."""
    in_turn, group = np.argsort(order, kind="stable"), np.empty(len(y), dtype=np.intp)
    group[in_turn] = np.r_[0, np.cumsum(np.diff(y[in_turn]) != 0)]
    return group


def name_order(names: pd.Series) -> Floats:
    """Each name's rank, with 9 before 10."""
    padded = names.str.replace(r"\d+", lambda number: number[0].zfill(12), regex=True)
    return np.asarray(padded.rank(), dtype=float)
