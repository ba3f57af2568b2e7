"""The one reader of all the layouts."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io import limits
from msclassify.io.numerals import SEPARATOR
from msclassify.io.rows import Row, clean
from msclassify.io.tables import names
from msclassify.io.tables.grid import Grid, check_width
from msclassify.io.tables.hints import Hints
from msclassify.io.tables.software.layouts import RAW_SUFFIX, Layout, Quantity, headed
from msclassify.io.tables.software.sections import Section
from msclassify.phrases import counted, joined, listing
from msclassify.table import ABUNDANCE, LOG2, VALUE_KIND, FeatureTable

_ABSENT = frozenset({"filtered", "no data"})
_NUMERAL, _ROWS_TO_JUDGE = re.compile(r"\d+([.,]\d+)+"), 100
_NO_LABEL = "Not Defined"  # Spectronaut's condition, until the user gives one


def read_section(section: Section, path: Path, hints: Hints, semicolons: bool) -> FeatureTable:
    """The best quantity of the features that count, and a finding that says what was done."""
    layout, header = section.layout, section.header
    quantity, columns = _quantity(section, hints, path)
    dropped: dict[str, set[str]] = {}
    texts = (*layout.feature, *layout.about_features.values(), layout.sample, layout.repeat)
    described = sorted(headed("|".join(filter(None, (*texts, layout.about_samples))), header))
    cells, numerals = list[list[str]](), list[str]()

    def values() -> Iterator[Row]:
        for number, row in _counting(section, path, hints, dropped):
            cells.append([clean(row[j]) for j in described])
            if len(cells) <= _ROWS_TO_JUDGE:
                numerals.extend(filter(_NUMERAL.fullmatch, row))
            yield number, ["" if row[j].strip().lower() in _ABSENT else row[j] for j in columns]

    grid = Grid([header[j] for j in columns], values(), path, semicolons)
    X = grid.block(range(len(grid)), range(len(columns)), SEPARATOR.join(numerals))
    text = pd.DataFrame(cells, grid.row_numbers, described, dtype=object)
    text.columns = pd.Index([header[j] for j in described])
    features = _features(layout, text, hints)
    if layout.sample:
        X, samples, features = _widened(layout, X[:, 0], text, features, path)
    else:
        X, samples = X.T, _samples(section, columns)
        if layout.each_once and len(again := features.index[features.index.duplicated()]):
            raise InputError(
                f"{path} is a {layout.name} table with several rows for {again[0]!r}",
                layout.each_once,
                file=path,
            )
    said = [f"Read as {layout.name}: {quantity.name} of {counted(len(features), 'feature')}."]
    if dropped:
        counts = (counted(len(each), what, _plural(what)) for what, each in dropped.items())
        said.append(f"Left out: {joined(counts)}.")
    # Values below zero were logged or centred by hand, and a zero is then one like any other.
    if quantity.log2 or (X < 0).any():
        features[VALUE_KIND] = LOG2 if quantity.log2 else ""
    else:
        X[X == 0], features[VALUE_KIND] = np.nan, ABUNDANCE
        said.append(f"Zeros and gaps count as not detected: {np.isnan(X).sum():,} of {X.size:,}.")
    for j in headed(layout.warning, samples):
        warned = samples.index[samples.iloc[:, j].str.contains("warn|fail", case=False)]
        if len(warned):
            said.append(f"Kept, though flagged in {samples.columns[j]!r}: {listing(warned)}.")
    findings = [Finding(kind="format", message=" ".join(said))]
    return FeatureTable(X, samples, features, findings=findings)


def _plural(what: str) -> str:
    return re.sub(r"^(protein|member)\b|$", r"\g<0>s", what, count=1)


def _quantity(section: Section, hints: Hints, path: Path) -> tuple[Quantity, dict[int, str]]:
    """Its columns, with their samples' names. A sheet may name those of another quantity."""
    layout, header = section.layout, section.header
    start = max(headed(layout.after, header), default=-1) + 1
    choices = []
    for quantity in layout.quantities:
        found = {j: match for j, match in headed(quantity.header, header).items() if j >= start}
        if found and layout.sample:
            return quantity, {min(found): ""}
        own = {j: m[1] for j, m in found.items() if not names.FEATURE_NOTE.fullmatch(header[j])}
        if section.samples is not None and "name" in section.samples:
            own = {j: section.samples["name"][name] for j, name in own.items()}
        for spelled in (*_spellings(list(own.values())), [header[j] for j in own]):
            choices += [(quantity, dict(zip(own, spelled, strict=True)))] if own else []
    if not choices:
        raise InputError(f"{path} is a {layout.name} table without samples", file=path)
    return max(choices, key=lambda choice: hints.sample_overlap(list(choice[1].values())))


def _spellings(given: list[str]) -> list[list[str]]:
    """A run goes by its file's name, unless runs in different folders would then be one."""
    files = [re.split(r"[\\/]", n)[-1] if re.search(RAW_SUFFIX, n) else n for n in given]
    stems = [re.sub(RAW_SUFFIX, "", name) for name in files]
    return [each for each in (stems, files, given) if len(set(each)) == len(set(given))]


def _counting(
    section: Section, path: Path, hints: Hints, dropped: dict[str, set[str]]
) -> Iterator[Row]:
    """The rows to keep. ``dropped`` gains the names in the others, by the reason."""
    layout, header = section.layout, section.header
    tests = [
        (drop.what, j, re.compile(drop.cell, re.IGNORECASE).fullmatch)
        for drop in layout.drops
        for j in headed(drop.header, header)
    ]
    feature = next(j for name in layout.feature for j in headed(name, header))
    sample = next(iter(headed(layout.sample, header)), feature)
    for number, cells in section.rows:
        note = cells[0].startswith("#!") or not any(map(str.strip, cells[1:]))
        if note and len(header) > 1 and (cells[0].startswith("#") or len(cells) == len(header)):
            continue  # Perseus's annotations, or a remark under the table
        check_width((number, cells), len(header), path)
        name = clean(cells[feature])
        if name == header[feature] or not (
            name.strip("-") or any(map(str.isdigit, "".join(cells)))
        ):
            continue  # the header again, or a row of units
        what = next((what for what, j, fits in tests if fits(cells[j].strip())), "")
        of_sample = what.endswith("sample")
        # What a model reads is kept for it.
        if what and (of_sample or not (layout.each_once and name.casefold() in hints.features)):
            dropped.setdefault(what, set()).add(cells[sample] if of_sample else name)
        else:
            yield number, cells


def _column(text: pd.DataFrame, pattern: str) -> pd.Series | None:
    return next((text.iloc[:, j] for j in headed(pattern, text)), None)


def _features(layout: Layout, text: pd.DataFrame, hints: Hints) -> pd.DataFrame:
    """A row for each of ``text``, named by the best column that is filled in there."""
    text = text.mask(text == "null", "")
    given = [cells for name in layout.feature if (cells := _column(text, name)) is not None]
    given.sort(key=lambda cells: -hints.feature_overlap(list(cells)))
    name = given[0]
    for other in given[1:]:
        name = name.where(name != "", other.to_numpy())
    if (key := _column(text, layout.key)) is not None:
        full = name + "_" + key.to_numpy()
        shared = Counter(dict(zip(key, name, strict=True)).values())
        name = full.where((name.map(shared) > 1) | full.str.casefold().isin(hints.features), name)
    notes = {note: _column(text, header) for note, header in layout.about_features.items()}
    known = {note: list(cells) for note, cells in notes.items() if cells is not None and any(cells)}
    return pd.DataFrame(known, pd.Index(list(name), dtype=object), dtype=object)


def _samples(section: Section, columns: dict[int, str]) -> pd.DataFrame:
    index = pd.Index(list(columns.values()), name="sample", dtype=object)
    if section.samples is None:
        return pd.DataFrame(index=index)
    found = headed(section.layout.quantities[0].header, section.header)
    notes = section.samples.drop(columns="name", errors="ignore")
    return notes.loc[[found[j][1] for j in columns]].set_axis(index)


def _widened(
    layout: Layout, values: Floats, text: pd.DataFrame, features: pd.DataFrame, path: Path
) -> tuple[Floats, pd.DataFrame, pd.DataFrame]:
    """A value may be repeated, as a protein's is for each of its peptides."""
    sample = text.iloc[:, min(headed(layout.sample, text))].to_numpy()
    column = pd.factorize(features.index)[0]
    where = pd.Series(0, range(len(text)))
    if places := [text.iloc[:, j].to_numpy() for j in headed(layout.repeat, text)]:
        where = where.groupby(places, sort=False).ngroup()
    again = where.groupby([sample, column]).rank(method="dense").to_numpy()
    row = where.groupby([sample, again], sort=False).ngroup().to_numpy()
    limits.check_table(row.max() + 1, column.max() + 1, path)
    X, known = np.full((row.max() + 1, column.max() + 1), np.nan), ~np.isnan(values)
    X[row[known], column[known]] = values[known]
    if len(torn := np.flatnonzero(known & (X[row, column] != values))):
        raise InputError(
            f"{path}, row {text.index[torn[0]]}: a later row gives {sample[torn[0]]} another value "
            f"of {features.index[torn[0]]}",
            "remove one, or give different samples different names",
            file=path,
        )
    samples = _sample_notes(layout, text, row)
    samples.index = pd.Index(sample[np.unique(row, return_index=True)[1]], name="sample")
    return X, samples, features[~features.index.duplicated()].copy()


def _sample_notes(layout: Layout, text: pd.DataFrame, row: np.ndarray) -> pd.DataFrame:
    """Columns with one value for each sample. Its plates and warnings may differ by panel."""
    notes, listed = {}, headed(f"{layout.repeat}|{layout.warning}", text)
    for j in headed(layout.about_samples, text).keys() - headed(layout.sample, text).keys():
        distinct = text.iloc[:, j].groupby(row).unique()
        if j in listed or distinct.map(len).max() == 1:
            notes[j] = [" + ".join(sorted(filter(None, each))) for each in distinct]
    samples = pd.DataFrame({text.columns[j]: notes[j] for j in sorted(notes)}, range(row.max() + 1))
    if (label := _column(samples, layout.label)) is not None and (label != _NO_LABEL).any():
        samples["class"] = label.mask(label == _NO_LABEL, "")
    return samples
