"""The table formats, and which one a file is in."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msclassify.io.h5ad import read_h5ad
from msclassify.io.rows import WORKBOOKS, read_rows, split_rows, table_delimiter
from msclassify.io.tables.arff import read_arff
from msclassify.io.tables.gct import read_gct
from msclassify.io.tables.geo import read_series_matrix, read_soft
from msclassify.io.tables.hints import Hints
from msclassify.io.tables.plain import read_plain
from msclassify.io.tables.res import read_res
from msclassify.io.text import read_text, suffix
from msclassify.table import FeatureTable


class Format(NamedTuple):
    """A text format with a fixed layout, known by its suffix or by how it begins."""

    suffix: str
    beginning: str
    read: Callable[[str, Path], FeatureTable]


FORMATS = (
    Format(".gct", r"#1\.[23]\s", read_gct),
    Format(".res", r"Description\tAccession\t[^\t]+\t\t", read_res),
    Format(".arff", r"(%.*\s+)*@relation\s", read_arff),
    Format(".soft", r"\^(DATABASE|DATASET|SERIES) ", read_soft),
    Format(".series_matrix", r'"?!(Series|Sample)_', read_series_matrix),
)


def read_file(path: Path, hints: Hints) -> FeatureTable:
    """The table as the file has it: names may repeat or be empty."""
    kind = suffix(path)
    if kind == ".h5ad":
        return read_h5ad(path)
    if kind in WORKBOOKS:
        return read_plain(read_rows(path), path, hints, semicolons=False)
    text = read_text(path)
    for format in FORMATS:
        if kind == format.suffix or re.match(format.beginning, text[:20_000].lstrip(), re.I):
            return format.read(text, path)
    return read_plain(split_rows(text, path), path, hints, table_delimiter(text) == ";")
