"""``inspect``: what a file or folder holds, in a few lines and a picture."""

import os
from pathlib import Path

from msclassify.dataset import Input
from msclassify.dataset.overview import overview_of
from msclassify.results.model import Model
from msclassify.store.single import guarding


def inspect(
    path: Input | Model, plot: str | os.PathLike[str] | None = None, *, force: bool = False
) -> dict[str, str | int | float]:
    """Printable facts about a spectrum file, study, table, store, model or output folder.

    Parameters
    ----------
    path
        Any of those, in a file or in memory.
    plot, force
        An image to write as well, and whether it may replace an earlier one.
    """
    with guarding(plot, force, [path]):
        facts, picture = overview_of(path.frozen if isinstance(path, Model) else path)
        if plot is not None:
            from msclassify.report.overview import draw, save_figure

            save_figure(draw(picture()), Path(plot))
    return facts
