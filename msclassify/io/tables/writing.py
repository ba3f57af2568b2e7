"""Tables for other programs, laid out so that ``read_table`` gives them back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from msclassify.io.numerals import is_numeric
from msclassify.io.spreadsheet import XLSX_COLUMNS, write_csv, write_xlsx
from msclassify.io.tables.arff import write_arff
from msclassify.io.tables.gct import write_gct
from msclassify.table import FeatureTable


def _as_frame(table: FeatureTable) -> pd.DataFrame:
    """Samples in rows. Annotations that look like values go first, and the class closes them."""
    samples = table.samples
    order = sorted(samples, key=lambda name: (name == "class", not is_numeric(samples[name])))
    values = pd.DataFrame(table.X, samples.index, table.features.index)
    return pd.concat([samples[order], values], axis=1)


def _write_text(path: Path, table: FeatureTable, delimiter: str) -> None:
    write_csv(path, _as_frame(table), index=True, delimiter=delimiter)


def _write_workbook(path: Path, table: FeatureTable) -> None:
    frame = _as_frame(table)
    if frame.shape[1] >= XLSX_COLUMNS:
        frame = frame.T.rename_axis("feature")
    write_xlsx(path, frame, index=True)


#: By suffix. They take a table whose sample annotations are text.
WRITERS: dict[str, Callable[[Path, FeatureTable], None]] = {
    ".csv": partial(_write_text, delimiter=","),
    ".tsv": partial(_write_text, delimiter="\t"),
    ".xlsx": _write_workbook,
    ".gct": write_gct,
    ".arff": write_arff,
}
