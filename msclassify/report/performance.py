"""Figures of how well held-out subjects were classified."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from msclassify.arrays import Floats
from msclassify.report.style import (
    BLUE,
    COLOURS,
    HALF,
    INK,
    PALE,
    RED,
    WIDE,
    canvas,
    colour,
    labels,
    legend,
    room_for,
    styled,
)

_MARGINS = (0.62, 0.5, 0.12, 0.12)
_HEIGHT = 3.5


@styled()
def roc_figure(
    false_rate: Floats, curves: Mapping[str, Floats], point: tuple[float, float] | None = None
) -> Figure:
    """Each class's sensitivity at ``false_rate``. ``point`` is where the calls were made."""
    figure, axes = _unit_square()
    names, handles, texts = labels(curves), [], list[str]()
    lines = [(np.r_[0, false_rate], np.r_[0, curve]) for curve in curves.values()]
    if len(curves) > 1:
        few = len(curves) < len(COLOURS)
        for number, line in enumerate(lines):
            handles += axes.plot(*line, color=colour(number) if few else PALE, linewidth=0.9)
        handles, texts = (handles, names) if few else (handles[:1], ["Each class"])
    handles += axes.plot(*np.mean(lines, axis=0), color=INK if handles else BLUE, linewidth=1.8)
    texts = [*texts, "Mean of the classes" if texts else "All thresholds"]
    if point is not None:
        handles += axes.plot(*point, "o", color=RED)
        texts.append("The calls made")
    legend(axes, handles, texts, loc="lower right")
    axes.set_xlabel("1 − specificity")
    axes.set_ylabel(f"Sensitivity for {names[0]}" if len(names) == 1 else "Sensitivity")
    return figure


@styled()
def confusion_figure(counts: ArrayLike, classes: Sequence[str]) -> Figure:
    """Subjects by true class (rows) and call (columns), shaded by their share of the row."""
    table, names, k = np.asarray(counts, dtype=float), labels(classes), len(classes)
    totals = table.sum(axis=1, keepdims=True)
    shares = table / np.where(totals > 0, totals, 1)
    side = HALF if k <= 4 else WIDE
    figure, (axes,) = canvas(side, _HEIGHT if k <= 4 else min(2 + 0.3 * k + room_for(names), side))
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    for row, column in np.argwhere((table >= 0.05) | (k <= 4)) if k <= 30 else ():
        count = f"{round(table[row, column], 1):g}"
        axes.text(
            column + 0.5,
            row + 0.5,
            f"{count}\n{shares[row, column]:.0%}" if k <= 4 and totals[row] else count,
            color="white" if shares[row, column] > 0.55 else INK,
            fontsize=9 if k <= 12 else 7,
            ha="center",
            va="center",
        )
    upright = k * room_for(names) > side - room_for(names)
    axes.set_xticks(np.arange(k) + 0.5, names, rotation=90 * upright)
    axes.set_yticks(np.arange(k) + 0.5, names)
    axes.set(xlabel="Called", ylabel="True class", ylim=(k, 0), frame_on=False)
    axes.tick_params(length=0)
    return figure


@styled()
def calibration_figure(
    stated: ArrayLike, observed: ArrayLike, share: ArrayLike, name: str | None = None
) -> Figure:
    """Observed against stated probability of the class ``name``; ``share`` sizes the points."""
    figure, axes = _unit_square()
    axes.plot(stated, observed, color=BLUE, linewidth=0.8)
    axes.scatter(stated, observed, 12 + 220 * np.asarray(share), color=BLUE, clip_on=False)
    axes.set_xlabel("Stated probability" + (f" of {labels([name])[0]}" if name else ""))
    axes.set_ylabel("Share in which it came true")
    return figure


@styled()
def permutation_figure(null: Sequence[float], observed: float) -> Figure:
    """The share of uncertainty removed with shuffled labels, and with the real ones."""
    figure, (axes,) = canvas(HALF, _HEIGHT, margins=_MARGINS)
    values = 100 * np.r_[null, observed]
    counts, edges = np.histogram(values[:-1], 30, (min(values.min(), 0), max(values.max(), 1)))
    axes.stairs(counts, edges, fill=True, color="#9A9A9A", label="Shuffled labels")
    axes.vlines(values[-1], 0, 1.05 * counts.max(), color=RED, linewidth=2, label="Real labels")
    axes.set(xlabel="Uncertainty about the class removed (%)", ylabel="Shuffles")
    axes.set_ylim(0, 1.25 * counts.max())
    axes.locator_params(axis="y", integer=True, nbins=5)
    axes.legend(loc="upper center", ncols=2)
    return figure


def _unit_square() -> tuple[Figure, Axes]:
    figure, (axes,) = canvas(HALF, _HEIGHT, margins=_MARGINS)
    axes.plot([0, 1], [0, 1], color=PALE, linestyle="--", linewidth=0.8)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return figure, axes
