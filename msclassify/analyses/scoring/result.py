"""What the results of ``discover`` and ``evaluate`` share."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from msclassify.design.inference import Inference
from msclassify.finding import Finding
from msclassify.io.spreadsheet import read_csv, write_csv
from msclassify.provenance import Exclusion, Provenance
from msclassify.results import summary as keys
from msclassify.results.files import save_plots, save_summary
from msclassify.results.plots import Plots
from msclassify.results.result import Result

if TYPE_CHECKING:
    from msclassify.report.style import Drawings

#: Besides the report.
SCORED_FILES = ("results.json", "results.h5", "predictions.csv")
_TEXT_COLUMNS = (
    "sample",
    "subject",
    "look_alikes",
    "ratio",
    "stands_in_for",
    "class",
    "prediction",
    "status",
    "set",
    "feature",
    "gene",
    "family",
    "compared",
)


class ScoredResult(Result):
    """``summary`` is the content of results.json. Its keys are attributes too."""

    summary: keys.Summary
    predictions: pd.DataFrame
    plots: Plots

    kind: str
    label: str
    method: str
    positive: str | None
    classes: list[str]
    n_samples: int
    n_subjects: int
    class_sizes: dict[str, int]
    performance: keys.Performance | None
    confounded_performance: keys.Performance | None
    per_class: dict[str, keys.ClassRates]
    prevalence: dict[str, float]
    confusion: list[list[float]]
    calibration: keys.CalibrationBins
    within_batches: bool
    no_calls: dict[str, float]
    resistance: keys.ResistanceErrors | None
    by_batch: list[keys.BatchScores]
    design: list[Inference]
    confounders: keys.ConfounderCheck | None
    controls: list[keys.NegativeControl]
    two_thresholds: keys.TwoThresholds | None
    reason: str
    run_order: keys.RunOrderCheck | None
    excluded: list[Exclusion]
    findings: list[Finding]
    provenance: Provenance

    def __init__(self, summary: keys.Summary, predictions: pd.DataFrame, plots: Plots) -> None:
        own = {key: value for key, value in summary.items() if not hasattr(type(self), key)}
        vars(self).update(own, summary=summary, predictions=predictions, plots=plots)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.method}, {self.n_samples} samples>"

    def _drawings(self) -> "Drawings":
        from msclassify.report.drawings import drawings_of  # It imports matplotlib.

        return drawings_of(self.summary, self.plots)


def write_scored(folder: Path, result: ScoredResult, held_out: pd.DataFrame | None = None) -> None:
    """Write ``SCORED_FILES`` into a folder that is being staged."""
    save_summary(folder, result.summary)
    write_csv(folder / "predictions.csv", result.predictions)
    save_plots(folder, result.plots, held_out)


def read_rows(path: Path) -> pd.DataFrame:
    """One of such a result's CSV files."""
    return read_csv(path, _TEXT_COLUMNS)
