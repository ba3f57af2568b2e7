"""The plots of ``explore``."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.cluster.hierarchy import leaves_list

from msclassify.analyses.explore.dendrogram import dendrogram_figure
from msclassify.analyses.explore.result import ExplorationResult
from msclassify.analyses.explore.summary import CountScore
from msclassify.analyses.trends.figure import trend_figure
from msclassify.analyses.trends.order import Order
from msclassify.arrays import Floats, Ints
from msclassify.report.style import (
    BLUE,
    HALF,
    INK,
    PALE,
    RED,
    WIDE,
    Drawings,
    canvas,
    colour,
    labels,
    legend,
    room_for,
    styled,
)
from msclassify.report.views import view_figure

_MOST_CELLS = 400
_MOST_NAMED_ROWS, _MOST_NAMED_POINTS = 80, 40
_MOST_MARKERS, _MOST_TRENDS = 50, 6


def cluster_drawings(result: ExplorationResult) -> Drawings:
    """Each is drawn when it is called."""
    summary, plots, samples = result.summary, result.plots, result.clusters
    cluster, leaves = samples["cluster"].to_numpy() - 1, leaves_list(plots.linkage)
    order = leaves[np.argsort(cluster[leaves], kind="stable")]
    shown = order[np.linspace(0, len(order) - 1, min(len(order), _MOST_CELLS)).astype(int)]
    drawings: Drawings = {
        "dendrogram": partial(
            dendrogram_figure, plots.linkage, plots.support, samples, plots.groups
        ),
        "similarity": partial(similarity_figure, plots.directions[shown], samples.iloc[shown]),
        "cluster-count": partial(
            count_figure, summary["structure_test"]["by_count"], result.n_clusters
        ),
    }
    numbers = [f"cluster {n + 1}" for n in range(result.n_clusters)] if cluster.any() else ["all"]
    drawings["pca"] = partial(_principal, result, cluster, numbers)
    for name, values in plots.groups.items():
        code, levels = pd.factorize(values.replace("", "unknown"), sort=True)
        kind = "pca-class" if name == "class" else "pca-batch"
        drawings.setdefault(kind, partial(_principal, result, code, list(levels)))
    if cluster.any():
        drawings["silhouettes"] = partial(silhouette_figure, samples)
        each = np.clip(_MOST_MARKERS // result.n_clusters, 1, 8)
        best = result.markers.groupby("cluster").head(each)["feature"].unique()[:_MOST_MARKERS]
        values = plots.values[best]
        scores = ((values - values.mean()) / values.std().replace(0, 1)).iloc[shown]
        drawings["markers"] = partial(markers_figure, scores, samples.iloc[shown])
    for number, trend in enumerate(summary["trends"][:_MOST_TRENDS], 1):
        if trend["n_significant"] or trend["steps"]:
            along = Order(
                plots.orders[trend["column"]].to_numpy(), trend["steps"], trend["in_days"]
            )
            notes = {f["feature"]: f"rho = {f['correlation']:.2f}" for f in trend["strongest"]}
            drawings[f"trend-{number}"] = partial(
                trend_figure, trend["column"], along, plots.values, notes, summary["unit"]
            )
    return drawings


@styled()
def _principal(result: ExplorationResult, group: Ints, groups: list[str]) -> Figure:
    """Outliers are named first, then other points wherever a name covers nothing."""
    points, samples = result.plots.points, result.clusters
    figure = view_figure(points, result.plots.axis_names, group, groups)
    axes, outlier = figure.axes[0], samples["outlier"].to_numpy()
    axes.margins(0.08)
    axes.autoscale_view()
    rows = np.argsort(~outlier, kind="stable")
    rows = rows if len(rows) <= _MOST_NAMED_POINTS else rows[: min(outlier.sum(), 10)]
    places, taken = axes.transLimits.transform(points), list[tuple[float, float, float]]()
    for row, name in zip(rows, labels(samples["sample"].iloc[rows]), strict=True):
        (x, y), width = places[row], 0.018 * len(name)
        left = x + 0.015 if x + width < 1 else x - 0.015 - width
        level = np.abs(places[:, 1] - y) < 0.025
        covers = (level & (left < places[:, 0]) & (places[:, 0] < left + width)).any()
        crosses = any(abs(y - v) < 0.04 and left < b and a < left + width for a, b, v in taken)
        if not crosses and (outlier[row] or not covers):
            taken.append((left, left + width, y))
            look: dict[str, Any] = {"size": 6, "va": "center", "c": RED if outlier[row] else INK}
            at, side = (left, "left") if left > x else (left + width, "right")
            axes.text(at, y, name, transform=axes.transAxes, ha=side, **look)
    return figure


@styled()
def similarity_figure(directions: Floats, samples: pd.DataFrame) -> Figure:
    """Every pair of ``samples``, which are in the order to show."""
    room = _room(samples)
    side = min(WIDE - room - 1.2, max(0.35 * len(samples), 2.5), 5.8)
    left = (WIDE - side - 1.2 + room) / 2
    margins = (left, room, WIDE - side - left, 0.15)
    figure, (axes,) = canvas(WIDE, side + room + 0.15, margins=margins)
    _heat(axes, directions @ directions.T, 1, "Similarity")
    for axis in ("x", "y"):
        _name_samples(axes, axis, samples)
    return figure


@styled()
def markers_figure(scores: pd.DataFrame, samples: pd.DataFrame) -> Figure:
    """Standardized features in rows, and ``samples`` in columns."""
    names, room = labels(scores.columns), _room(samples)
    height = room + 0.15 + max(0.14 * len(names), 1.6)
    figure, (axes,) = canvas(WIDE, height, margins=(room_for(names), room, 0.9, 0.15))
    _heat(axes, scores.to_numpy().T, 3, "SDs from the mean")
    axes.set_yticks(range(len(names)), names, size=7)
    _name_samples(axes, "x", samples)
    return figure


def _room(samples: pd.DataFrame) -> float:
    return room_for(labels(samples["sample"])) if len(samples) <= _MOST_NAMED_ROWS else 0.55


def _heat(axes: Axes, values: Floats, limit: float, title: str) -> None:
    # Few shades keep the embedded picture small.
    shades = np.round(20 * values / limit) * limit / 20
    image = axes.imshow(
        shades, "RdBu_r", vmin=-limit, vmax=limit, aspect="auto", interpolation="none"
    )
    bar = axes.inset_axes((1.025, 0.15, 0.02, 0.7))
    axes.figure.colorbar(image, bar, label=title, ticks=[-limit, 0, limit])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _name_samples(axes: Axes, which: str, samples: pd.DataFrame) -> None:
    """By name if there is room, and else by cluster. Lines part the clusters."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    numbers, sizes = np.unique(samples["cluster"], return_counts=True)
    for edge in np.cumsum(sizes)[:-1] - 0.5:
        (axes.axvline if which == "x" else axes.axhline)(edge, color=INK, linewidth=0.4)
    if len(samples) <= _MOST_NAMED_ROWS:
        names, size = labels(samples["sample"]), min(6.5, 380 / len(samples))
        axis.set_ticks(range(len(names)), names, size=size, rotation=90 * (which == "x"))
    else:
        wide = (sizes > 0.018 * len(samples)) & (len(sizes) > 1)
        axis.set_ticks((np.cumsum(sizes) - sizes / 2 - 0.5)[wide], numbers[wide], size=7)
        axis.set_label_text("Samples, by cluster" if len(sizes) > 1 else "Samples")


@styled()
def count_figure(scores: Sequence[CountScore], used: int) -> Figure:
    """The mean silhouette at each number of clusters, against chance."""
    table = pd.DataFrame(scores)
    figure, (axes,) = canvas(HALF, 3.1, margins=(0.62, 0.5, 0.12, 0.35))
    counts, low, high = table["clusters"], table["chance_low"], table["chance_high"]
    band = axes.fill_between(counts, low, high, color=PALE, linewidth=3)
    (line,) = axes.plot(counts, table["silhouette"], color=BLUE, marker="o", ms=3)
    if 1 < used <= counts.max():
        axes.axvline(used, color=INK, linewidth=0.7, linestyle=":")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.set(xlabel="Number of clusters", ylabel="Mean silhouette")
    legend(figure, [line, band], ["These samples", "Without clusters"], loc="upper center", ncols=2)
    return figure


@styled()
def silhouette_figure(samples: pd.DataFrame) -> Figure:
    """A bar for each sample, cluster by cluster."""
    figure, (axes,) = canvas(HALF, 3.1, margins=(0.62, 0.5, 0.12, 0.1))
    start, ticks = 0.0, {}
    for number, values in samples.groupby("cluster")["silhouette"]:
        kept = np.linspace(0, len(values) - 1, min(len(values), 100)).astype(int)
        edges = start + np.linspace(0, len(values), len(kept) + 1)
        bars = np.sort(values)[::-1][kept]
        axes.stairs(bars, edges, orientation="horizontal", fill=True, color=colour(number - 1))
        if len(values) > 0.03 * len(samples):
            ticks[edges.mean()] = number
        start = edges[-1] + 0.008 * len(samples)
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.set_yticks(list(ticks), list(ticks.values()), size=7)
    lowest = min(samples["silhouette"].min(), 0) - 0.05
    axes.set(xlabel="Silhouette", ylabel="Cluster", xlim=(lowest, 1), ylim=(start, -0.01 * start))
    return figure
