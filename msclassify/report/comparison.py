"""Figures that set methods, panel sizes and study sizes side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from msclassify.report.style import (
    BLUE,
    PALE,
    WIDE,
    canvas,
    colour,
    legend,
    marker,
    room_for,
    styled,
)

Rows = Sequence[Mapping[str, Any]]


@styled()
def size_figure(error_by_size: Rows) -> Figure:
    """Balanced error against panel size. A chain that keeps its own size is a dashed level."""
    names = list(dict.fromkeys(row["method"] for row in error_by_size))
    height, room = max(2.9, 0.3 + 0.18 * len(names)), 0.6 + room_for(names)
    figure, (axes,) = canvas(WIDE, height, margins=(0.62, 0.5, min(room, WIDE / 2), 0.12))
    sizes, handles = sorted({row["size"] for row in error_by_size if row["size"]}), []
    for number, name in enumerate(names):
        own = {row["size"]: 100 * row["error"] for row in error_by_size if row["method"] == name}
        if None in own:
            handles.append(axes.axhline(own[None], color=colour(number), linestyle="--"))
        else:
            x, y = np.log(list(own)), list(own.values())
            handles += axes.plot(x, y, color=colour(number), marker=marker(number), ms=4)
    axes.set_xticks(np.log(sizes), map(str, sizes))
    top = max(110 * max(row["error"] for row in error_by_size), 5)
    axes.set(xlabel="Features allowed", ylabel="Balanced error (%)", ylim=(-0.02 * top, top))
    legend(axes, handles, names, loc="upper left", bbox_to_anchor=(1.01, 1))
    return figure


@styled()
def methods_figure(methods: Rows) -> Figure:
    """The ``auc`` of each ``method``, with its interval."""
    names = [row["method"] for row in methods]
    margins = (min(room_for(names), WIDE / 2), 0.5, 0.2, 0.1)
    figure, (axes,) = canvas(WIDE, 0.7 + 0.24 * len(names), margins=margins)
    low, estimate, high = ([row["auc"][k] for row in methods] for k in ("low", "estimate", "high"))
    axes.axvline(0.5, color=PALE, linestyle="--", linewidth=0.8)
    axes.hlines(range(len(names)), low, high, color=BLUE)
    axes.plot(estimate, range(len(names)), "o", color=BLUE, ms=5)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="AUC", xlim=(min(*low, 0.5) - 0.02, 1.01), ylim=(len(names) - 0.5, -0.5))
    return figure


@styled()
def learning_figure(points: Rows) -> Figure:
    """Balanced error and AUC against the number of subjects trained on."""
    figure, sides = canvas(WIDE, 2.6, 1, 2, (0.62, 0.5, 0.2, 0.12))
    subjects = [point["n_subjects"] for point in points]
    for axes, key, name in zip(sides, ("error", "auc"), ("Balanced error", "AUC"), strict=True):
        axes.plot(subjects, np.array([point[key] for point in points], float), "o-", color=BLUE)
        axes.set(xlabel="Subjects trained on", ylabel=name, xticks=subjects)
    sides[0].set_ylim(0, max(1.1 * max(point["error"] for point in points), 0.05))
    return figure
