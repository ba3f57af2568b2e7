"""``load_result``: an output folder as the result that was written there."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from msclassify.analyses.compare.files import read_comparison
from msclassify.analyses.compare.result import ComparisonResult
from msclassify.analyses.discover.files import read_discovery
from msclassify.analyses.discover.result import DiscoveryResult
from msclassify.analyses.discover.several_labels import LabelsResult, read_labels_result
from msclassify.analyses.evaluate.result import EvaluationResult, read_evaluation
from msclassify.analyses.explore.files import read_exploration
from msclassify.analyses.explore.result import ExplorationResult
from msclassify.results.files import saved_summary

AnyResult: TypeAlias = (
    ComparisonResult | DiscoveryResult | EvaluationResult | ExplorationResult | LabelsResult
)
_READERS: dict[str, Callable[[Path], AnyResult]] = {
    "compare": read_comparison,
    "discover": read_discovery,
    "evaluate": read_evaluation,
    "explore": read_exploration,
    "labels": read_labels_result,
}


def load_result(folder: str | os.PathLike[str]) -> AnyResult:
    """Open an output folder as the result that was returned when it was written.

    Parameters
    ----------
    folder
        The output folder of ``discover``, ``evaluate``, ``explore`` or ``compare``, or its
        ``results.json``.
    """
    path = Path(folder)
    path = path.parent if path.name == "results.json" else path
    with saved_summary(path) as known:
        read = _READERS[known["kind"]]
    return read(path)
