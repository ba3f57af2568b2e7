"""Samples as points on two axes, coloured by class or by batch."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from msclassify.arrays import Floats, Ints
from msclassify.report.style import (
    COLOURS,
    HALF,
    canvas,
    colour,
    dots,
    labels,
    legend,
    marker,
    room_for,
    styled,
)

_MOST_NAMED = 40


@styled()
def view_figure(
    points: Floats,
    axis_names: Sequence[str],
    group: Ints,
    groups: Sequence[str],
    ordered: bool = False,
) -> Figure:
    """``group`` indexes ``groups``. Many ``ordered`` ones, such as days, run dark to light."""
    present = np.unique(group)
    graded = len(groups) > (len(COLOURS) if ordered else _MOST_NAMED)
    named = np.unique(np.linspace(0, len(present) - 1, 4 if graded else len(present)).astype(int))
    names = labels(groups[number] for number in present[named])
    columns = max(int((HALF - 0.2) // (0.85 * room_for(names) + 0.2)), 1)
    below = 0.1 + 0.16 * -(-len(names) // columns)
    figure, (axes,) = canvas(HALF, 3.1 + below, margins=(0.62, 0.5 + below, 0.12, 0.12))
    handles = []
    for number in present:
        shade = colormaps["viridis"](0.9 * number / len(groups)) if graded else colour(number)
        shape = "o" if graded else marker(number)
        x, y = points[group == number].T
        handles.append(dots(axes, x, y, len(points), color=shade, marker=shape))
    axes.set(xlabel=axis_names[0], ylabel=axis_names[1])
    axes.locator_params(nbins=4)
    spacing = {"handletextpad": 0.1, "columnspacing": 0.6, "labelspacing": 0.35, "markerscale": 1.3}
    legend(figure, [handles[i] for i in named], names, loc="lower center", ncols=columns, **spacing)
    return figure
