"""The Gene Expression Omnibus's series matrix and GDS SOFT files."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.rows import Row
from msclassify.io.tables.grid import Grid, tab_rows, trimmed
from msclassify.table import FeatureTable

# The other fields describe protocols and contacts.
_SAMPLE_FIELDS = ("title", "source_name_ch1", "source_name_ch2", "description", "platform_id")


def read_series_matrix(text: str, path: Path) -> FeatureTable:
    """Each ``key: value`` of the samples' characteristics becomes a column ``key``."""
    preamble, grid = _split(text, path, "!series_matrix_table")
    accessions = grid.header[1:]
    notes: dict[str, list[str]] = {}
    for field, *cells in preamble:
        field = field.removeprefix("!Sample_")
        characteristic = field.startswith("characteristics")
        if not characteristic and field not in _SAMPLE_FIELDS:
            continue
        for position, cell in enumerate(cells[: len(accessions)]):
            key, value = field, cell.strip()
            if characteristic and ":" in cell:
                key, value = (part.strip() for part in cell.split(":", 1))
                key += "_ch2" if field.endswith("ch2") else ""
            if value:
                # Submitters vary the case of a key, and the line that it is on.
                key = next((known for known in notes if known.lower() == key.lower()), key)
                column = notes.setdefault(key, [""] * len(accessions))
                column[position] += f"; {value}" if column[position] else value
    body = range(len(grid))
    values = grid.block(body, range(1, len(grid.header)))
    return FeatureTable(values.T, pd.DataFrame(notes, accessions), grid.frame(body, 0, []))


def read_soft(text: str, path: Path) -> FeatureTable:
    """Each type of subset becomes a column, and the disease state is also the class."""
    preamble, grid = _split(text, path, "!dataset_table")
    columns = [j for j, name in enumerate(grid.header) if name.startswith("GSM")]
    samples = pd.DataFrame(index=[grid.header[j] for j in columns])
    subsets: list[dict[str, str]] = []
    for line, *_ in preamble:
        key, _, value = (part.strip() for part in line.partition("="))
        if key == "^SUBSET":
            subsets.append({})
        elif key.startswith("!subset_") and subsets:
            subsets[-1][key.removeprefix("!subset_")] = value
    for subset in subsets:
        if not {"type", "description", "sample_id"} <= subset.keys():
            raise InputError("a subset lacks its type, description or samples", file=path)
        members = samples.index.isin(subset["sample_id"].replace(" ", "").split(","))
        if subset["type"] not in samples:
            samples[subset["type"]] = ""
        samples.loc[members, subset["type"]] = subset["description"]
    if "disease state" in samples:
        samples["class"] = samples["disease state"]
    body = range(len(grid))
    features = grid.frame(body, 0, [j for j in range(1, len(grid.header)) if j not in columns])
    return FeatureTable(grid.block(body, columns).T, samples, features)


def _split(text: str, path: Path, marker: str) -> tuple[list[list[str]], Grid]:
    """The lines before ``marker``_begin, and the table between it and ``marker``_end."""
    rows, preamble = tab_rows(text), []
    for _, cells in rows:
        if cells[0].strip() == f"{marker}_begin":
            break
        preamble.append(cells)
    else:
        raise InputError(
            f"{path} has no line {marker}_begin",
            "it is cut short, or is neither a series matrix nor a GDS file (for a GSE, download "
            "the series matrix)",
            file=path,
        )

    def table() -> Iterator[Row]:
        for row in rows:
            if row[1][0].strip() == f"{marker}_end":
                return
            yield row
        raise InputError(f"{path} is cut short before {marker}_end", "download it again", file=path)

    body = table()
    header, first = next(body, None), next(body, None)
    if header is None or first is None:
        raise InputError(
            f"{path} describes its samples but its table is empty, as is usual for sequencing "
            "studies",
            "take the values from the series' supplementary files",
            file=path,
        )
    return preamble, Grid(trimmed(header[1]), chain([first], body), path)
