"""``load_result``: an output folder as the result that was written there."""

import os
from pathlib import Path

from msclassify import report
from msclassify.results.files import read_result
from msclassify.results.result import DiscoveryResult, EvaluationResult


def load_result(folder: str | os.PathLike[str]) -> DiscoveryResult | EvaluationResult:
    """What ``discover`` or ``evaluate`` returned when it wrote ``folder``."""
    path = Path(folder)
    return read_result(path.parent if path.name == "results.json" else path, report.illustrate)
