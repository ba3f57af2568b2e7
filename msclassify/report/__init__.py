"""The report page and its plots. It draws from a result, and fits nothing."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from msclassify.report.style import Drawings
    from msclassify.results.plots import Plots

# matplotlib takes half a second to import, so it waits until something is to be drawn.


def illustrate(summary: Mapping[str, Any], plots: "Plots") -> "Drawings":
    """Every plot that applies to a result, by name."""
    from msclassify.report.drawings import drawings_of

    return drawings_of(summary, plots)


def write(folder: Path, command: str, summary: Mapping[str, Any], plots: "Plots") -> None:
    """Write a command's report.html and report_figures into a folder that is being staged."""
    from msclassify.report.page import write_report

    write_report(
        folder, command, summary, {} if command == "labels" else illustrate(summary, plots)
    )
