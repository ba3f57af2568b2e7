"""What ``evaluate`` returns, and its files."""

from pathlib import Path
from typing import NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from msclassify.analyses.scoring.result import ScoredResult, read_rows
from msclassify.provenance import Provenance
from msclassify.results.files import saved_plots, saved_summary
from msclassify.results.summary import Performance, Summary, VerdictName, checked, with_later_keys


class ModelSummary(TypedDict):
    """What a model says of its own validation."""

    verdict: VerdictName
    panel: list[str]
    reason: str
    permutation_p: float | None
    n_samples: int
    performance: Performance | None
    prevalence: dict[str, float]
    provenance: Provenance
    columns: NotRequired[dict[str, list[str]]]


@with_config(ConfigDict(extra="forbid"))
class EvaluationSummary(Summary):
    reason: str
    confounded: bool
    delong_p: float | None
    model: ModelSummary


class EvaluationResult(ScoredResult):
    """A frozen model on a later cohort, as ``evaluate`` returns it.

    Attributes
    ----------
    summary
        The content of results.json. Each of its keys is an attribute too.
    performance
        AUC, balanced accuracy and the other estimates, each with its 95% interval.
    confounded
        Whether class goes with something else in this cohort, so that ``performance`` is None.
    predictions
        A row for each sample, as in predictions.csv.
    model
        What the model says of its own validation.
    findings
        What a reader should know, each with a ``kind`` and a ``message``.
    """

    summary: EvaluationSummary
    confounded: bool
    delong_p: float | None
    model: ModelSummary


def read_evaluation(folder: Path) -> EvaluationResult:
    """From its output folder."""
    with saved_summary(folder) as known:
        summary = checked(EvaluationSummary, with_later_keys(known))
    return EvaluationResult(summary, read_rows(folder / "predictions.csv"), saved_plots(folder)[0])
