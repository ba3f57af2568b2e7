"""The page of ``explore``."""

from pathlib import Path

from msclassify import progress
from msclassify.analyses.explore.result import ExplorationResult
from msclassify.report import Page
from msclassify.report.methods_text import input_sentences, methods_text
from msclassify.report.pictures import pictures_of


def write_exploration_report(folder: Path, result: ExplorationResult) -> None:
    """Write report.html and report_figures into a folder that is being staged."""
    from msclassify.analyses.explore.figures import cluster_drawings  # It imports matplotlib.
    from msclassify.report.page import write_report

    progress.note("Writing the report")
    facts = result.summary
    page = Page(__package__, "explore.html", facts, methods_text([input_sentences(facts)], facts))
    write_report(folder, page, pictures_of(cluster_drawings(result)))
