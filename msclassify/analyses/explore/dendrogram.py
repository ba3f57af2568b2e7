"""The tree of the samples, with their clusters, classes and batches beside it."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.cluster.hierarchy import leaves_list

from msclassify.arrays import Floats, Ints
from msclassify.report.style import (
    COLOURS,
    GREY,
    INK,
    RED,
    WIDE,
    canvas,
    colour,
    labels,
    legend,
    room_for,
    styled,
)

_MOST_NAMED = 160
_MOST_VECTOR_LEAVES = 500
_LEAST_SUPPORT = 0.7
_LINE_INCHES = 0.115
_STRIP_INCHES = 0.16


@styled()
def dendrogram_figure(
    linkage: Floats, support: Floats, samples: pd.DataFrame, groups: pd.DataFrame
) -> Figure:
    """``samples`` is the table of clusters.csv. ``groups`` has text to show beside the leaves."""
    n, order = len(samples), leaves_list(linkage)
    cluster, named = samples["cluster"].to_numpy() - 1, n <= _MOST_NAMED
    texts = [labels(samples["sample"].iloc[order])] if named else []
    headings = ["sample"] * named
    strips = {}
    for name, values in groups.items():
        if named and sum(map(room_for, [*texts, cells := _cells(values.iloc[order])])) < 5.5:
            texts, headings = [*texts, cells], [*headings, *labels([name])]
        elif not named and values.nunique() <= len(COLOURS):
            strips[str(name)] = values.iloc[order]
    widths = [0.85 * room_for([*cells, head]) for cells, head in zip(texts, headings, strict=True)]
    right = 0.6 + sum(widths) + (2.3 + _STRIP_INCHES * len(strips)) * (not named)
    tall = max(_LINE_INCHES * n, 1.2) if named else 6.5
    figure, (axes,) = canvas(WIDE, tall + 0.8, margins=(0.25, 0.5, right, 0.3))
    _branches(axes, linkage, support, cluster, order, _LINE_INCHES * n / tall)
    axes.set(xlim=(1.06 * linkage[-1, 2] or 1, 0), ylim=(n - 0.5, -0.5), yticks=[])
    axes.set_xlabel("Ward distance")
    axes.spines["left"].set_visible(False)

    inch, beside = 1 / (WIDE - 0.25 - right), axes.get_yaxis_transform()
    at = 1 + 0.04 * inch
    if cluster.any():
        _strip(axes, at, inch, [colour(number) for number in cluster[order]])
        axes.text(at, 1.004, "cluster", transform=axes.transAxes, size=7, weight="bold")
        for number in np.unique(cluster):
            if len(own := np.flatnonzero(cluster[order] == number)) * tall / n > 0.08:
                place = (at + 0.2 * inch, float(np.median(own)))
                axes.text(*place, str(number + 1), transform=beside, va="center", size=7)
        at += 0.5 * inch
    outlier = samples["outlier"].to_numpy()[order]
    for cells, heading, width in zip(texts, headings, widths, strict=True):
        axes.text(at, 1.004, heading, transform=axes.transAxes, size=7, weight="bold")
        for row, cell in enumerate(cells):
            shade = RED if outlier[row] else INK
            axes.text(at, row, cell, transform=beside, va="center", size=7, color=shade)
        at += width * inch
    for number, (name, values) in enumerate(strips.items()):
        code, levels = pd.factorize(values.replace("", "unknown"), sort=True)
        _strip(axes, at + 0.2 * number * inch, inch, [colour(each) for each in code])
        keys = [Patch(color=colour(each)) for each in range(len(levels))]
        corner = ((WIDE - 2.1) / WIDE, 0.96 - 0.29 * number)
        title = f"Strip {number + 1}: {labels([name])[0]}"
        legend(figure, keys, labels(levels), loc="upper left", bbox_to_anchor=corner, title=title)
    return figure


def _cells(values: pd.Series) -> list[str]:
    code, levels = pd.factorize(values)
    return list(np.array(labels(levels), dtype=object)[code])


def _branches(
    axes: Axes, linkage: Floats, support: Floats, cluster: Ints, order: Ints, line: float
) -> None:
    """A line of text is as tall as ``line`` leaves."""
    place, height = np.argsort(order).astype(float).tolist(), [0.0] * len(order)
    owner, paths = cluster.tolist(), []
    for (a, b), join in zip(linkage[:, :2].astype(int).tolist(), linkage[:, 2], strict=True):
        paths.append(
            [(height[a], place[a]), (join, place[a]), (join, place[b]), (height[b], place[b])]
        )
        place.append((place[a] + place[b]) / 2)
        height.append(join)
        owner.append(owner[a] if owner[a] == owner[b] else -1)
    shades = [GREY if number < 0 else colour(number) for number in owner[len(order) :]]
    many = len(order) > _MOST_VECTOR_LEAVES
    axes.add_collection(LineCollection(paths, colors=shades, linewidths=0.8, rasterized=many))
    taken: list[tuple[float, float]] = []
    for step in np.flatnonzero((support >= _LEAST_SUPPORT) & (linkage[:, 3] > 1.5 * line))[::-1]:
        x, y = linkage[step, 2], place[len(order) + step]
        if all(abs(y - v) > 0.8 * line or abs(x - u) > 0.05 * linkage[-1, 2] for u, v in taken):
            taken.append((x, y))
            text = f"{100 * support[step]:.0f}"
            axes.annotate(text, (x, y), (-1.5, 1.5), "data", "offset points", ha="right", size=6)


def _strip(axes: Axes, at: float, inch: float, shades: list[str]) -> None:
    """A band of colour beside the leaves, one stretch for each run of the same colour."""
    starts = np.flatnonzero(np.r_[True, np.array(shades[1:]) != np.array(shades[:-1])])
    edges = np.r_[starts, len(shades)] - 0.5
    axes.pcolormesh(
        [at, at + _STRIP_INCHES * inch],
        edges,
        to_rgba_array([shades[start] for start in starts])[:, None],
        transform=axes.get_yaxis_transform(),
        clip_on=False,
        rasterized=len(starts) > _MOST_NAMED,
    ).set_in_layout(False)
