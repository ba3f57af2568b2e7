"""One feature of a panel: its peak in the class means, and every subject's value."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from msclassify.arrays import Floats, Ints
from msclassify.dataset.profiles import Profiles
from msclassify.report.style import (
    COLOURS,
    GREY,
    HALF,
    INK,
    PALE,
    RED,
    WIDE,
    canvas,
    dots,
    labels,
    room_for,
    styled,
)

_WINDOWS_EACH_SIDE = 4


@styled()
def feature_figure(
    values: Floats,
    y: Ints,
    classes: Sequence[str],
    unit: str,
    compared: int,
    peak: tuple[Profiles, float, float] | None = None,
    subject: Ints | None = None,
) -> Figure:
    """``peak`` adds a zoom: the spectra, and the m/z and width in Da of the feature's window.

    Where there are more classes than colours, only the class ``compared`` gets one. Lines join the
    values of one ``subject``.
    """
    names, k = labels(classes), len(classes)
    colours = (
        COLOURS[:k] if k <= len(COLOURS) else [RED if r == compared else GREY for r in range(k)]
    )
    room, height = room_for(names), max(1.65 if peak else 1.35, 0.6 + 0.15 * k)
    if peak:
        figure, (zoom, axes) = canvas(WIDE, height, 1, 2, (0.62, 0.45, 0.15, 0.08))
        figure.subplots_adjust(wspace=2 * (room + 0.15) / (WIDE - 0.92 - room))
        _zoom(zoom, *peak, colours)
    else:
        figure, (axes,) = canvas(HALF, height, margins=(room, 0.45, 0.15, 0.08))
    # Golden-ratio steps spread the points evenly, the same way every time.
    present, row = np.unique(y), y.astype(float)
    for r in present:
        row[y == r] += 0.6 * ((0.5 + 0.618034 * np.arange((y == r).sum())) % 1 - 0.5)
        dots(axes, values[y == r], row[y == r], len(values), color=colours[r])
    if subject is not None:
        turn = np.lexsort((y, subject))
        ends = np.column_stack([turn[:-1], turn[1:]])[np.diff(subject[turn]) == 0]
        axes.plot(values[ends].T, row[ends].T, color=PALE, linewidth=0.5, zorder=1)
    medians = [np.median(values[y == r]) for r in present]
    axes.vlines(medians, present - 0.4, present + 0.4, color=INK, linewidth=1.3, zorder=3)
    axes.set_yticks(range(k), names)
    for label, shade in zip(axes.get_yticklabels(), colours, strict=True):
        label.set_color(shade)
    axes.set(xlabel=unit, ylim=(k - 0.5, -0.5))
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=4)
    return figure


def _zoom(
    axes: Axes, profiles: Profiles, mz: float, width_da: float, colours: Sequence[str]
) -> None:
    first, last = profiles.mz.searchsorted(mz + _WINDOWS_EACH_SIDE * width_da * np.array([-1, 1]))
    near = slice(max(first - 1, 0), last + 1, 1 + (last - first) // 200)
    axes.axvspan(mz - width_da / 2, mz + width_da / 2, color="#EDEDED", linewidth=0)
    x = profiles.mz[near]
    for mean, sd, shade in zip(profiles.mean[:, near], profiles.sd[:, near], colours, strict=True):
        if shade == GREY:
            axes.plot(x, mean, color=shade, linewidth=0.6, zorder=1.5)
        else:
            low = np.maximum(mean - sd, np.minimum(mean, 0))
            axes.fill_between(x, low, mean + sd, color=shade, alpha=0.18, linewidth=0)
            axes.plot(x, mean, color=shade)
    # A tall neighbour must not flatten the peak that is meant.
    own = np.abs(x - mz) <= max(width_da / 2, np.abs(x - mz).min())
    top = 1.4 * (profiles.mean[:, near] + profiles.sd[:, near])[:, own].max()
    if 0 < top < axes.get_ylim()[1]:
        axes.set_ylim(-0.05 * top, top)
    axes.set(xlabel="m/z", ylabel="Intensity")
    axes.margins(x=0)
    axes.locator_params(nbins=4)
