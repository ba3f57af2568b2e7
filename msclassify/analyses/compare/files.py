"""The result of ``compare`` as the files of an output folder, and back."""

from dataclasses import asdict
from pathlib import Path

from msclassify.analyses.compare.result import ComparisonPlots, ComparisonResult
from msclassify.analyses.compare.summary import ComparisonSummary
from msclassify.errors import InputError
from msclassify.io.elements import read_element, write_element
from msclassify.io.hdf5 import check_stamp, open_hdf5, stamp
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.io.spreadsheet import read_csv, write_csv
from msclassify.results.files import as_plots, save_summary, saved_summary
from msclassify.results.summary import checked

FORMAT, VERSION = "msclassify-comparison", 1
_TEXT_COLUMNS = ("feature", "compared", "absent_in")
#: Besides the report and the stores.
COMPARISON_FILES = ("statistics.csv", "contrasts.csv", "results.json", "results.h5")


def write_comparison(folder: Path, result: ComparisonResult) -> None:
    """Write into a folder that is being staged."""
    save_summary(folder, result.summary)
    write_csv(folder / "statistics.csv", result.statistics)
    if result.contrasts is not None:
        write_csv(folder / "contrasts.csv", result.contrasts)
    with create_hdf5(folder / "results.h5") as file:
        stamp(file, FORMAT, VERSION)
        write_element(file, "plots", asdict(result.plots))


def read_comparison(folder: Path) -> ComparisonResult:
    """The inverse of ``write_comparison``."""
    with saved_summary(folder) as known:
        summary = checked(ComparisonSummary, known)
    statistics = read_csv(folder / "statistics.csv", _TEXT_COLUMNS)
    if not {"feature", "fold_change", "difference", "p", "q"} <= set(statistics):
        raise InputError(f"{folder / 'statistics.csv'} has lost columns", "run compare again")
    several = summary["test"] == "F"
    contrasts = read_csv(folder / "contrasts.csv", _TEXT_COLUMNS) if several else None
    with open_hdf5(folder / "results.h5") as file:
        check_stamp(file, FORMAT, VERSION)
        plots = as_plots(ComparisonPlots, read_element(file["plots"]))
    return ComparisonResult(summary, statistics, contrasts, plots)
