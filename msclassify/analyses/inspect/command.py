"""``inspect``: what a file or folder holds, in a few lines and a picture."""

import os
from pathlib import Path

from msclassify.analyses.inspect.overview import overview_of
from msclassify.analyses.library.identify import Library
from msclassify.analyses.predict.model import Model
from msclassify.dataset import Columns, Input
from msclassify.store.single import guarding


def inspect(
    path: Input | Model | Library,
    plot: str | os.PathLike[str] | None = None,
    *,
    columns: Columns | None = None,
    force: bool = False,
) -> dict[str, str | int | float]:
    """Say what a spectrum file, study, table, store, model, library or output folder holds.

    Parameters
    ----------
    path
        Any of those, in a file or in memory.
    plot
        An image file to draw it in, such as ``"study.png"``.
    columns
        As for ``open_dataset``.
    force
        Replace an earlier image of that name.

    Returns
    -------
    dict
        Facts to print, by their names.
    """
    with guarding(plot, force, [path]):
        facts, picture = overview_of(
            path.frozen if isinstance(path, Model | Library) else path, columns
        )
        if plot is not None:
            from msclassify.analyses.inspect.figures import draw, save_figure

            save_figure(draw(picture()), Path(plot))
    return facts
