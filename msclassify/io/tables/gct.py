"""GCT 1.2 and 1.3 (Broad Institute): features in rows, annotations on both sides."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.atomic import replacing
from msclassify.io.spreadsheet import guard
from msclassify.io.tables.grid import Grid, check_count, tab_rows, trimmed
from msclassify.table import FeatureTable


def read_gct(text: str, path: Path) -> FeatureTable:
    """Line 2 counts the features and samples and, in 1.3, the annotations of each."""
    rows = tab_rows(text)
    version, counts, header = (trimmed(next(rows, (0, []))[1]) for _ in range(3))
    sizes = " ".join(counts).split()
    expected = {"#1.2": 2, "#1.3": 4}.get("".join(version).strip())
    if len(sizes) != expected or not all(size.isdecimal() for size in sizes):
        raise InputError(
            f"{path} is not GCT 1.2 or 1.3",
            "it must begin with #1.2 or #1.3 and a line of counts",
            file=path,
        )
    n_features, n_samples, feature_notes, sample_notes = [*map(int, sizes), 1, 0][:4]
    limits.check_table(n_features, n_samples, path)
    check_count(path, "samples", n_samples, max(0, len(header) - 1 - feature_notes))
    grid = Grid(header, rows, path)
    check_count(path, "features", n_features, max(0, len(grid) - sample_notes))
    body, columns = range(sample_notes, len(grid)), range(1 + feature_notes, len(header))
    notes = grid.text(range(sample_notes), [0, *columns])
    samples = pd.DataFrame(notes[:, 1:].T, grid.header[1 + feature_notes :], notes[:, 0])
    features = grid.frame(body, 0, range(1, 1 + feature_notes))
    return FeatureTable(grid.block(body, columns).T, samples, features)


def write_gct(path: Path, table: FeatureTable) -> None:
    """Write version 1.2, which every tool reads, unless annotations need 1.3."""
    samples, features = table.samples, table.features
    counts = [len(features), len(samples)]
    if samples.shape[1] or list(features.columns) not in ([], ["Description"]):
        version, corner, counts = "#1.3", "id", [*counts, features.shape[1], samples.shape[1]]
    else:
        version, corner, features = "#1.2", "Name", features.reindex(columns=["Description"])
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        print(version, _cells(counts), sep="\n", file=file)
        print(_cells([corner, *features.columns, *samples.index]), file=file)
        for name, values in samples.items():
            print(_cells([name, *["na"] * features.shape[1], *values]), file=file)
        for notes, values in zip(features.itertuples(name=None), table.X.T, strict=True):
            numbers = "\t".join(map(repr, values.tolist())).replace("nan", "NaN")
            print(_cells(notes), numbers, sep="\t", file=file)


def _cells(values: Iterable[object]) -> str:
    cells = ("" if pd.isna(v) else guard(re.sub(r"[\t\r\n]", " ", str(v))) for v in values)
    return "\t".join('"' + c.replace('"', '""') + '"' if c[:1] == '"' else c for c in cells)
