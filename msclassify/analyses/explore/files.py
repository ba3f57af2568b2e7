"""The result of ``explore`` as the files of an output folder, and back."""

import csv
import io
from pathlib import Path

import numpy as np

from msclassify import progress
from msclassify.analyses.explore.result import (
    ClusterPlots,
    ExplorationResult,
)
from msclassify.analyses.explore.summary import as_summary
from msclassify.core.clustering.similarity import products
from msclassify.errors import InputError
from msclassify.io.elements import read_element, write_element
from msclassify.io.hdf5 import check_stamp, open_hdf5, stamp
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.io.spreadsheet import guard, read_csv, write_csv
from msclassify.results.files import as_plots, save_summary, saved_summary

FORMAT, VERSION = "msclassify-exploration", 1
_TABLES = ("clusters", "markers", "trends")
_TEXT_COLUMNS = ("sample", "representative", "class", "feature", "column")
#: Besides the report and the stores.
EXPLORATION_FILES = (
    *(f"{name}.csv" for name in _TABLES),
    "similarity.csv",
    "tree.nwk",
    "results.json",
    "results.h5",
)


def write_exploration(folder: Path, result: ExplorationResult) -> None:
    """Write ``EXPLORATION_FILES`` into a folder that is being staged."""
    save_summary(folder, result.summary)
    (folder / "tree.nwk").write_text(result.newick, encoding="utf-8")
    for name in _TABLES:
        write_csv(folder / f"{name}.csv", getattr(result, name))
    _write_similarity(folder / "similarity.csv", result)
    with create_hdf5(folder / "results.h5") as file:
        stamp(file, FORMAT, VERSION)
        write_element(file, "samples", result.clusters["sample"].to_numpy(dtype=object))
        write_element(file, "plots", vars(result.plots))


def _write_similarity(path: Path, result: ExplorationResult) -> None:
    """Row by row and from ready-made numerals, as there may be a hundred million cells."""
    progress.note("Writing the similarities")
    names = list(map(_cell, result.clusters["sample"]))
    numerals = np.array([f"{value / 1000:g}" for value in range(-1000, 1001)], dtype=object)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(["sample", *names]) + "\n")
        for rows, dots in products(result.plots.directions):
            for row, places in zip(rows, np.rint(1000 * dots).astype(np.intp), strict=True):
                file.write(f"{names[row]},{','.join(numerals[places + 1000].tolist())}\n")


def _cell(name: str) -> str:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerow([guard(name)])
    return text.getvalue().removesuffix("\r\n")


def read_exploration(folder: Path) -> ExplorationResult:
    """The inverse of ``write_exploration``."""
    with saved_summary(folder) as known:
        summary = as_summary({"design": []} | known)
    clusters, markers, trends = (read_csv(folder / f"{n}.csv", _TEXT_COLUMNS) for n in _TABLES)
    with open_hdf5(folder / "results.h5") as file:
        check_stamp(file, FORMAT, VERSION)
        plots = as_plots(ClusterPlots, read_element(file["plots"]))
        names = list(read_element(file["samples"]))
    # Someone may have sorted the file in a spreadsheet, and the tree counts on the order.
    if sorted(clusters.get("sample", ())) != sorted(names):
        raise InputError(
            f"{folder / 'clusters.csv'} has lost or gained samples", "run explore again"
        )
    clusters = clusters.set_index("sample").loc[names].reset_index()
    for frame in (plots.values, plots.groups, plots.orders):
        frame.index = clusters.index
    return ExplorationResult(summary, clusters, markers, trends, plots)
