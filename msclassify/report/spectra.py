"""Figures of whole spectra: class means, the gel view, and the steps of processing."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from msclassify.arrays import Floats
from msclassify.dataset.profiles import Profiles
from msclassify.report.style import (
    BLUE,
    GREY,
    INK,
    PALE,
    RED,
    WIDE,
    canvas,
    colour,
    dots,
    labels,
    room_for,
    styled,
)
from msclassify.spectrum import Spectrum

_STRETCHES = 900
_ZOOM_POINTS = 60
_MOST_VECTOR_TRACES = 8
_STEPS = {
    "raw": "As read",
    "drawn": "The peak list drawn on the common grid",
    "resampled": "Trimmed, and put on the common grid",
    "transformed": "Transformed",
    "smoothed": "Smoothed",
    "corrected": "Baseline subtracted",
    "normalized": "Normalized, with the peaks detected",
}


def outline(mz: Floats, intensity: Floats) -> tuple[Floats, Floats]:
    """The lowest and highest point of each stretch of m/z: the same picture from few points."""
    if len(mz) <= 2 * _STRETCHES:
        return mz, intensity
    starts = np.unique(mz.searchsorted(np.linspace(mz[0], mz[-1], _STRETCHES, endpoint=False)))
    extremes = [extreme.reduceat(intensity, starts) for extreme in (np.minimum, np.maximum)]
    return np.repeat(mz[starts], 2), np.column_stack(extremes).ravel()


@styled()
def means_figure(profiles: Profiles, marked_mz: Sequence[float] = ()) -> Figure:
    """The groups' mean spectra, one above the other, with numbered lines at ``marked_mz``."""
    names, mz = labels(profiles.groups), profiles.mz
    height = 0.9 + max(1.7, min(1.1 * len(names), 3 + 0.2 * len(names)))
    figure, (axes,) = canvas(WIDE, height, margins=(room_for(names), 0.5, 0.2, 0.4))
    roots, many = np.sqrt(np.maximum(profiles.mean, 0)), len(names) > _MOST_VECTOR_TRACES
    for number, root in enumerate(0.95 * roots / (roots.max() or 1)):
        axes.plot(*outline(mz, root - number), color=colour(number), linewidth=0.6, rasterized=many)
    free = np.full(3, -np.inf)
    for number in np.argsort(marked_mz):
        place = marked_mz[number]
        # Numbers of close peaks go on different levels.
        level = int(np.argmax(free < place) if (free < place).any() else free.argmin())
        free[level] = place + 0.022 * (mz[-1] - mz[0])
        axes.axvline(place, color=PALE, linewidth=0.6, zorder=0)
        at, above = axes.get_xaxis_transform(), (0, 2 + 8 * level)
        axes.annotate(str(number + 1), (place, 1), above, at, "offset points", ha="center", size=7)
    axes.set_yticks(0.2 - np.arange(len(names)), names)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set(xlabel="m/z", xlim=(mz[0], mz[-1]), ylim=(0.95 - len(names), 1))
    return figure


@styled()
def peak_list_figure(profiles: Profiles, peaks: Sequence[Mapping[str, Any]]) -> Figure:
    """The mean spectrum with a dot on each of the ``peaks``, above arcs that join families."""
    figure, (axes,) = canvas(WIDE, 3.0, margins=(0.2, 0.5, 0.2, 0.1))
    mz, root = profiles.mz, np.sqrt(np.maximum(profiles.mean.mean(axis=0), 0))
    root, place = root / (root.max() or 1), {each["feature"]: each["mz"] for each in peaks}
    axes.plot(*outline(mz, root), color=GREY, linewidth=0.6)
    ions = np.array([(each["mz"], place[each["family"]]) for each in peaks])
    links, turn = ions[ions[:, 0] != ions[:, 1]], np.linspace(0, np.pi, 17)
    joined = np.isin(ions[:, 0], links)
    for own, shade in ((ions[~joined, 0], BLUE), (ions[joined, 0], RED)):
        dots(axes, own, np.interp(own, mz, root), len(ions), color=shade, ms=3)
    reach = np.diff(links) / 2
    depth = 0.04 + 0.4 * np.sqrt(np.abs(reach) / (mz[-1] - mz[0]))
    arcs = np.dstack([links[:, :1] + reach * (1 - np.cos(turn)), -depth * np.sin(turn)])
    axes.add_collection(LineCollection(list(arcs), colors=RED, linewidths=0.6))
    axes.spines["left"].set_visible(False)
    axes.set(
        xlabel="m/z", xlim=(mz[0], mz[-1]), ylim=(-0.03 - depth.max(initial=0), 1.04), yticks=[]
    )
    return figure


@styled()
def gel_figure(profiles: Profiles) -> Figure:
    """One row a spectrum, darker where it is more intense."""
    present, sizes = np.unique(profiles.gel_group, return_counts=True)
    names = labels(profiles.groups[number] for number in present)
    height = max(3.2, 0.6 + 0.22 * len(names))
    figure, (axes,) = canvas(WIDE, height, margins=(room_for(names), 0.5, 0.2, 0.1))
    roots = np.sqrt(np.maximum(profiles.gel, 0))
    # Few shades keep the embedded picture small.
    shades = np.round(31 * np.minimum(roots / (np.quantile(roots, 0.995) or 1), 1)) / 31
    extent = (profiles.mz[0], profiles.mz[-1], len(shades), 0)
    axes.imshow(
        shades, "gray_r", vmin=0, vmax=1, aspect="auto", interpolation="none", extent=extent
    )
    edges = np.cumsum(sizes)
    axes.hlines(edges[:-1], *extent[:2], color=RED, linewidth=0.8)
    axes.set_yticks(edges - sizes / 2, names)
    axes.tick_params(axis="y", length=0)
    axes.set_xlabel("m/z")
    return figure


@styled()
def steps_figure(stages: Mapping[str, Spectrum]) -> Figure:
    """The stages of ``Instrument.stages``, whole and around one peak, each on its own scale."""
    shown, peaks = [name for name in _STEPS if name in stages], stages["peaks"]
    margins = (0.2, 0.5, 0.2, 0.1)
    figure, sides = canvas(WIDE, 0.6 + 0.95 * len(shown), 1, 2, margins, width_ratios=(3, 1))
    figure.subplots_adjust(wspace=0.08)
    near = _quiet_stretch(stages[shown[-1]], peaks)
    before_baseline = shown[shown.index("corrected") - 1] if "corrected" in shown else None
    for axes, (low, high) in zip(sides, (stages["raw"].mz[[0, -1]], near), strict=True):
        for row, name in enumerate(shown):
            layers: list[tuple[Spectrum, dict[str, Any]]]
            layers = [(stages[name], {"color": BLUE, "linewidth": 0.6})]
            if name == before_baseline:
                layers.append((stages["baseline"], {"color": RED, "linewidth": 0.9}))
            if name == "normalized":
                layers.append((peaks, {"color": INK, "linestyle": "", "marker": ".", "ms": 3}))
            lines = [_between(spectrum, low, high) for spectrum, _ in layers]
            if "drawn" in stages and name == "raw":
                lines[0] = (np.repeat(lines[0][0], 3), np.outer(lines[0][1], [0, 1, 0]).ravel())
            floor, top = (lines[0][1].min(), lines[0][1].max()) if len(lines[0][1]) else (0, 0)
            for (mz, intensity), (_, look) in zip(lines, layers, strict=True):
                axes.plot(mz, 0.75 * (intensity - floor) / (top - floor or 1) - row, **look)
            if axes is sides[0]:
                title = _STEPS[name] + ", with the baseline in red" * (name == before_baseline)
                axes.text(0, 0.8 - row, title, transform=axes.get_yaxis_transform(), size=8)
        axes.set(xlabel="m/z", yticks=[], ylim=(0.9 - len(shown), 1))
        axes.margins(x=0)
        axes.spines["left"].set_visible(False)
    sides[0].axvspan(*near, color=GREY, alpha=0.15, linewidth=0)
    sides[1].locator_params(axis="x", nbins=3)
    return figure


def _quiet_stretch(spectrum: Spectrum, peaks: Spectrum) -> Floats:
    """The ends of a stretch with a clear peak and no tall one, where noise and baseline show."""
    grid, clear = spectrum.mz, peaks.mz[np.argsort(peaks.intensity)[len(peaks) // 3 :]]
    places = grid.searchsorted(clear) if len(clear) else np.array([len(grid) // 2])
    ends = np.clip(places[:, None] + [-_ZOOM_POINTS, _ZOOM_POINTS], 0, len(grid) - 1)
    return np.asarray(grid[min(ends, key=lambda e: spectrum.intensity[e[0] : e[1] + 1].max())])


def _between(spectrum: Spectrum, low: float, high: float) -> tuple[Floats, Floats]:
    inside = (spectrum.mz >= low) & (spectrum.mz <= high)
    return outline(spectrum.mz[inside], spectrum.intensity[inside])
