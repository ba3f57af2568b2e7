"""RES (Broad Institute): a description, an id, then a value and a call for each sample."""

from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.tables.grid import Grid, check_count, tab_rows, trimmed
from msclassify.table import FeatureTable


def read_res(text: str, path: Path) -> FeatureTable:
    """The header is followed by a line of scan descriptions, which may be empty, and a count."""
    rows = tab_rows(text)
    header, count = (trimmed(next(rows, (0, []))[1]) for _ in range(2))
    if len(count) != 1:
        count = trimmed(next(rows, (0, []))[1])
    if len(header) < 3 or len(count) != 1 or not count[0].strip().isdecimal():
        raise InputError(
            f"{path} is not a RES file, whose third line is the number of features", file=path
        )
    grid = Grid([*header, "call"], rows, path)
    check_count(path, "features", int(count[0]), len(grid))
    body, columns = range(len(grid)), range(2, len(header), 2)
    samples = pd.DataFrame(index=[grid.header[j] for j in columns])
    return FeatureTable(grid.block(body, columns).T, samples, grid.frame(body, 1, [0]))
