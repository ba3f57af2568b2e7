"""The table with a row for each measurement, and its summary with a row for each sample."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Mask
from msclassify.errors import InputError
from msclassify.io.origins import ORIGINS, marked
from msclassify.io.sheet import is_unknown
from msclassify.phrases import listing

CONTENT, EXCLUDED = "content_hash", "excluded_because"
BOOKKEEPING = [CONTENT, EXCLUDED, ORIGINS]
"""Columns that only msclassify can fill in."""
FROM_FILES = ("acquired", "spot")
"""Columns that the files fill in, where the sheet does not."""
ROLES = ("sample", "qc", "blank")
JOINT = "; "
"""Stands between the values of a sample's replicates, where they differ."""
_NAMING = ("class", "batch", "spectrum", "file", "spot")


def measurement_table(
    sheet: pd.DataFrame,
    content: Sequence[str] | Array,
    problems: Sequence[str] | Array,
    from_files: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """From a sheet with a row for each measurement, and what reading them showed."""
    table = sheet.reset_index(drop=True).astype(object)
    for name in FROM_FILES:
        read = "" if from_files is None else from_files[name].to_numpy(dtype=object)
        typed = table.pop(name).to_numpy() if name in table else np.full(len(table), "", object)
        table[name] = np.where(typed != "", typed, read)
        if from_files is not None:
            table = marked(table, name, "recorded", (typed == "") & (read != ""))
    origins = table.pop(ORIGINS) if ORIGINS in table else ""
    own = {CONTENT: list(content), EXCLUDED: list(problems), ORIGINS: origins}
    return table.assign(**own).astype(object)


def by_sample(sheet: pd.DataFrame) -> pd.DataFrame:
    """The sheet, one row a sample. Where replicates differ, their values are listed."""
    samples = pd.DataFrame(index=pd.Index(sheet["sample"].unique(), name="sample", dtype=object))
    for name in sheet.columns.drop("sample"):
        if name in FROM_FILES and not sheet[name].any():
            continue
        values: dict[str, dict[str, None]] = {}
        for sample, value in zip(sheet["sample"], sheet[name], strict=True):
            values.setdefault(sample, {})[value] = None
        joined = [JOINT.join(filter(None, held)) for held in values.values()]
        text = pd.Series(joined, samples.index, dtype=object)
        plain = text.str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d{0,9}[1-9])?").all()
        samples[name] = pd.to_numeric(text) if plain and name not in _NAMING else text
    if "n_spectra" not in samples or len(samples) < len(sheet):
        samples["n_spectra"] = sheet.groupby("sample", sort=False).size()
    return samples


def parts(column: pd.Series) -> pd.Series:
    """The values that ``by_sample`` joined, apart again. Each keeps its row's index."""
    return column.str.split(JOINT).explode()


def roles(sheet: pd.DataFrame) -> Array:
    """Each row's role; "sample" where none is given."""
    role = (
        sheet["role"].str.lower().mask(is_unknown(sheet["role"]), "sample")
        if "role" in sheet
        else pd.Series("sample", sheet.index)
    )
    if unknown := sorted(set(role) - set(ROLES)):
        raise InputError(
            f"the sheet's role column holds {listing(unknown)}", f"use {listing(ROLES)}"
        )
    return np.asarray(role, dtype=object)


def of_the_study(sheet: pd.DataFrame) -> Mask:
    """The rows that define the peak list: the samples, or failing any the pooled controls."""
    role = roles(sheet)
    return np.asarray(role == ("sample" if "sample" in role else "qc" if "qc" in role else "blank"))
