"""The plots and parts of pages that several jobs share. Nothing here fits anything."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msclassify import progress
from msclassify.parallel import Workers

if TYPE_CHECKING:
    from msclassify.report.style import Drawings
    from msclassify.results.plots import Plots

# matplotlib takes half a second to import, so it waits until something is to be drawn.

_MOST_SHARES = 8


@dataclass(frozen=True)
class Page:
    """A job's ``template``, which lies in the folder templates of its ``package``.

    ``facts`` are the numbers that it shows, and ``methods`` the paragraphs of its last section.
    """

    package: str
    template: str
    facts: Mapping[str, Any]
    methods: list[str]


def prepare(workers: Workers) -> None:
    """Let workers that are running import what they need to draw, once they have nothing to do."""
    from msclassify.report.pictures import load_drawing

    running(workers).start(load_drawing)


def running(workers: Workers | None) -> Workers:
    """Starting a process takes longer than the figures that it would draw."""
    return workers if workers and workers.are_running else Workers(1)


def write(folder: Path, page: Page, plots: "Plots | None", workers: Workers | None = None) -> None:
    """Write a command's report.html and report_figures into a folder that is being staged.

    The ``workers`` help to draw if their processes are running already.
    """
    with writing(folder, page, plots, workers):
        pass


def write_own(
    folder: Path, package: str, template: str, facts: Mapping[str, Any], drawings: "Drawings"
) -> None:
    """As ``write``, for a job that has its own ``drawings``, and its methods in ``steps``."""
    from msclassify.report.methods_text import input_sentences, methods_text
    from msclassify.report.page import write_report
    from msclassify.report.pictures import pictures_of

    progress.note("Writing the report")
    page = Page(package, template, facts, methods_text([input_sentences(facts)], facts))
    write_report(folder, page, pictures_of(drawings))


@contextmanager
def writing(
    folder: Path, page: Page, plots: "Plots | None", workers: Workers | None = None
) -> Iterator[None]:
    """As ``write``, when the block ends. The workers draw while it runs."""
    from msclassify.report.pictures import share_of

    progress.note("Writing the report")
    workers = running(workers)
    shares = 0 if plots is None else min(max(workers.cores - 1, 1), _MOST_SHARES)
    # Only the many figures of a panel repay the caller's own import of matplotlib.
    if plots and plots.panel and workers.cores > 1:
        shares = _MOST_SHARES
    with workers.begun(partial(share_of, page.facts, plots, shares), range(shares)) as drawn:
        yield
        from msclassify.report.page import write_report

        write_report(folder, page, (picture for share in drawn for picture in share))
