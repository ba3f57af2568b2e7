"""Features along a column, a small plot for each."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from msclassify.analyses.trends.order import Order
from msclassify.arrays import Floats
from msclassify.report.style import RED, WIDE, canvas, dots, labels, room_for, styled

_MOST_STEPS = 12
_DILUTED = 30
"""Steps that span this factor were made by dilution, and would crowd at one end of a plain axis."""


@styled()
def trend_figure(
    column: str,
    along: Order,
    values: pd.DataFrame,
    notes: Mapping[str, str],
    unit: str,
    curves: pd.DataFrame | None = None,
) -> Figure:
    """The features that have ``notes``. The line joins medians, or is one of the ``curves``.

    Those have a column for each feature, and the places in the index.
    """
    known = ~np.isnan(along.places)
    x, rows = along.places[known], -(-len(notes) // 3)
    few = along.distinct <= _MOST_STEPS
    stretch = x if few else pd.qcut(x, 6, labels=False, duplicates="drop")
    figure, panels = canvas(WIDE, 0.3 + 1.9 * rows, rows, 3)
    for axes, (feature, note), title in zip(panels, notes.items(), labels(notes), strict=False):
        y = values[feature].to_numpy()[known]
        dots(axes, x, y, len(x), ms=3)
        if curves is None:
            middle = pd.DataFrame({"x": x, "y": y}).groupby(stretch).median()
            axes.plot(middle["x"], middle["y"], color=RED)
        else:
            axes.plot(curves.index, curves[feature], color=RED)
        axes.set_title(f"{title}, {note}", size=8)
        axes.locator_params(nbins=4)
        if steps := labels(along.steps):
            crowded = len(steps) * room_for(steps) > 2.2
            axes.set_xticks(range(len(steps)), steps, rotation=90 * crowded)
        elif (few or curves is not None) and not along.in_days:
            _as_dilutions(axes, np.unique(x))
    for axes in panels[len(notes) :]:
        axes.set_visible(False)
    figure.supxlabel(labels([column])[0] + " (days from the first)" * along.in_days, size=9)
    figure.supylabel(unit, size=9)
    return figure


def _as_dilutions(axes: Axes, steps: Floats) -> None:
    """A logarithmic axis that has room for zero, if the steps call for one."""
    if steps[0] >= 0 and steps[-1] >= _DILUTED * (least := steps[steps > 0][0]):
        axes.set_xscale("symlog", linthresh=least, linscale=0.6)
        axes.autoscale_view()
        shown = steps[:: -(-len(steps) // 5)]
        axes.set_xticks(shown, [f"{step:.3g}" for step in shown])
        axes.minorticks_off()
