"""The plots of ``compare``."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from msclassify.analyses.compare.result import MOST_DRAWN, ComparisonResult
from msclassify.analyses.compare.summary import LEVEL
from msclassify.analyses.trends.figure import trend_figure
from msclassify.analyses.trends.order import Order
from msclassify.dataset.profiles import Profiles
from msclassify.report.feature import feature_figure
from msclassify.report.spectra import outline
from msclassify.report.style import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    PALE,
    RED,
    WIDE,
    Drawings,
    canvas,
    colour,
    dots,
    labels,
    styled,
)

_MOST_NAMED, _MOST_MIRRORS, _LEAST_DRAWN = 10, 6, 3


def comparison_drawings(result: ComparisonResult) -> Drawings:
    """Each is drawn when it is called."""
    summary, plots, statistics = result.summary, result.plots, result.statistics
    classes, unit, trend = list(summary["class_sizes"]), summary["unit"], summary["trend"]
    drawings: Drawings = {"volcano": partial(volcano_figure, statistics)}
    if plots.profiles:
        found = statistics[statistics["q"] <= LEVEL].nsmallest(_MOST_NAMED, "p")
        others = [len(classes) - 1] if trend else range(1, len(classes))[-_MOST_MIRRORS:]
        for number, other in enumerate(others, 1):
            drawings[f"mirror-{number}"] = partial(
                mirror_figure, plots.profiles, other, list(found["mz"])
            )
    # With nothing found, the first few show what chance looks like.
    top = summary["top"][: np.clip(result.n_significant, _LEAST_DRAWN, MOST_DRAWN)]
    if trend is None:
        for number, each in enumerate(top):
            peak = None
            if plots.profiles and plots.width_da is not None and each["mz"]:
                peak = (plots.profiles, each["mz"], plots.width_da[number])
            values, compared = plots.values[each["feature"]], classes.index(str(each["compared"]))
            seen = values.notna().to_numpy()
            drawings[f"feature-{number + 1}"] = partial(
                feature_figure,
                values.to_numpy()[seen],
                plots.y[seen],
                classes,
                unit,
                compared,
                peak,
                plots.subject[seen],
            )
        return drawings
    assert plots.places is not None
    along = partial(
        trend_figure,
        summary["label"],
        Order(plots.places, trend["steps"], trend["in_days"]),
        plots.values,
    )
    notes = {each["feature"]: f"q = {each['q']:.1g}" for each in top}
    drawings["trend"] = partial(along, notes, unit)
    if plots.curves is not None:
        curves = plots.curves.set_axis(plots.curve_doses)
        ec50 = {c["feature"]: c["ec50"]["estimate"] for c in trend["curves"]}
        notes = {name: f"EC50 = {ec50[name]:.3g}" for name in curves}
        drawings["curves"] = partial(along, notes, unit, curves)
    return drawings


@styled()
def volcano_figure(statistics: pd.DataFrame) -> Figure:
    """Each feature's effect against its P. The first of those that differ are named."""
    listed = (statistics["q"] <= LEVEL).mean()
    statistics = statistics.dropna(subset="difference").sort_values("p", kind="stable")
    folds = statistics["fold_change"].notna().all()
    x = np.asarray(np.log2(statistics["fold_change"]) if folds else statistics["difference"])
    y = -np.log10(np.maximum(statistics["p"].to_numpy(), 1e-300))
    found = (statistics["q"] <= LEVEL).to_numpy()
    figure, (axes,) = canvas(WIDE, 3.8, margins=(0.62, 0.5, 0.15, 0.15))
    for rows, shade in ((~found, PALE), (found & (x <= 0), BLUE), (found & (x > 0), RED)):
        dots(axes, x[rows], y[rows], len(x), color=shade, ms=2.5 if len(x) > 2000 else 4)
    axes.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    if found.any():
        # The step-up rule accepts every P up to this one.
        axes.axhline(-np.log10(LEVEL * listed), color=GREY, linewidth=0.6, linestyle=":")
    reach, top = 1.25 * (np.abs(x).max(initial=0) or 1), 1.08 * y.max(initial=2)
    axes.set(xlim=(-reach, reach), ylim=(0, top), ylabel="−log10 P")
    axes.set_xlabel("log2 fold change" if folds else "Difference")
    named: list[int] = []
    for row, name in enumerate(labels(statistics["feature"][found].head(_MOST_NAMED))):
        near = (np.abs(x[named] - x[row]) < 0.2 * reach) & (np.abs(y[named] - y[row]) < 0.035 * top)
        if not near.any():
            named.append(row)
            shift, side = (4, "left") if x[row] > 0 else (-4, "right")
            at = (x[row], y[row])
            axes.annotate(
                name, at, (shift, 0), "data", "offset points", ha=side, va="center", size=7
            )
    return figure


@styled()
def mirror_figure(profiles: Profiles, other: int, marked_mz: Sequence[float]) -> Figure:
    """The mean spectrum of the group ``other`` above that of the first, and their difference."""
    names, mz = labels(profiles.groups), profiles.mz
    margins = (0.7, 0.5, 0.2, 0.15)
    figure, (mirror, apart) = canvas(WIDE, 4.4, 2, 1, margins, sharex=True, height_ratios=(2, 1))
    figure.subplots_adjust(hspace=0.1)
    roots = np.sqrt(np.maximum(profiles.mean[[other, 0]], 0))
    roots /= roots.max() or 1
    # As in the plots of single peaks.
    shades = (colour(other) if len(names) <= len(COLOURS) else RED, BLUE)
    for root, sign, shade, group in zip(roots, (1, -1), shades, (other, 0), strict=True):
        mirror.plot(*outline(mz, sign * root), color=shade, linewidth=0.6)
        mirror.text(
            0.995,
            0.5 + 0.44 * sign,
            names[group],
            color=shade,
            ha="right",
            va="center",
            transform=mirror.transAxes,
        )
    difference = roots[0] - roots[1]
    apart.plot(*outline(mz, difference), color=INK, linewidth=0.6)
    for axes in (mirror, apart):
        for place in marked_mz:
            axes.axvline(place, color=PALE, linewidth=0.6, zorder=0)
    reach = 1.1 * (np.abs(difference).max() or 1)
    mirror.set(ylabel="√ intensity", ylim=(-1.05, 1.05))
    mirror.set_yticks([-1, 0, 1], ["1", "0", "1"])
    apart.set(xlabel="m/z", ylabel="Difference", xlim=(mz[0], mz[-1]), ylim=(-reach, reach))
    apart.locator_params(axis="y", nbins=3)
    return figure
