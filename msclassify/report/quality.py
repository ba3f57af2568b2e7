"""Figures of quality control, along the run."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from msclassify.arrays import Floats, Ints, Mask
from msclassify.report.style import BLUE, GREY, HALF, PALE, RED, WIDE, canvas, dots, styled

_HALF_MARGINS = (0.7, 0.5, 0.12, 0.3)
_MOST_TRACES = 40


@styled()
def quality_figure(
    place: Ints, measures: Mapping[str, Floats], excluded: Mask, along: str
) -> Figure:
    """Each of the named ``measures`` against ``place``, with excluded spectra as crosses."""
    rows = -(-len(measures) // 3)
    figure, panels = canvas(WIDE, 0.2 + 1.6 * rows, rows, 3, (0.62, 0.5, 0.2, 0.3))
    for number, (axes, (name, values)) in enumerate(zip(panels, measures.items(), strict=False)):
        dots(axes, place[~excluded], values[~excluded], len(place))
        if excluded.any():
            dots(axes, place[excluded], values[excluded], len(place), marker="x", color=RED, mew=1)
        axes.set_title(name)
        axes.set_xticks(np.unique([1, len(place)]))
        axes.locator_params(axis="y", nbins=3)
        axes.yaxis.set_major_formatter("{x:.4g}")
        if number >= len(measures) - 3:
            axes.set_xlabel(along, labelpad=-6)
    for axes in panels[len(measures) :]:
        axes.remove()
    return figure


@styled()
def mass_error_figure(before_ppm: Floats, after_ppm: Floats) -> Figure:
    """How far each spectrum's peaks lie from the reference, before and after alignment."""
    errors = {"Before alignment": before_ppm, "After": after_ppm}
    return _histograms(errors, "Mean mass error (ppm)", "Spectra")


@styled()
def repeatability_figure(cvs: Mapping[str, Floats]) -> Figure:
    """The peaks' coefficients of variation, as shares, among replicates or pooled controls."""
    percent = {name: 100 * values for name, values in cvs.items()}
    return _histograms(percent, "Coefficient of variation (%)", "Peaks")


@styled()
def drift_figure(place: Ints, values: Floats, unit: str, along: str) -> Figure:
    """Pooled controls (rows of ``values``) along the run, each feature less its own median."""
    figure, (axes,) = canvas(WIDE, 2.7, margins=_HALF_MARGINS)
    order = np.argsort(place)
    place, change = place[order], (values - np.median(values, axis=0))[order]
    strongest = np.argsort(values.mean(axis=0))[-_MOST_TRACES:]
    low, middle, high = np.quantile(change, [0.25, 0.5, 0.75], axis=1)
    crowded = len(place) > _MOST_TRACES
    lines = axes.plot(place, change[:, strongest], color=PALE, linewidth=0.5, rasterized=crowded)
    lines[0].set_label("The strongest features")
    axes.fill_between(place, low, high, color=BLUE, alpha=0.25, lw=0, zorder=2, label="Middle half")
    axes.plot(place, middle, "-" if crowded else "o-", color=BLUE, ms=3, label="Median of all")
    axes.set(xlabel=along, ylabel=f"Change in {unit}")
    axes.locator_params(axis="x", integer=True)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
    return figure


def _histograms(series: Mapping[str, Floats], quantity: str, counted: str) -> Figure:
    """The last bar also holds whatever lies beyond it."""
    figure, (axes,) = canvas(HALF, 2.6, margins=_HALF_MARGINS)
    known = {name: values[np.isfinite(values)] for name, values in series.items()}
    top = max((1.2 * np.quantile(v, 0.98) for v in known.values() if len(v)), default=0) or 1
    for (name, values), shade in zip(known.items(), (GREY, BLUE)[-len(known) :], strict=True):
        counts, edges = np.histogram(np.minimum(values, top), 40, (0, float(top)))
        axes.stairs(counts, edges, fill=True, color=shade, alpha=0.7, label=name)
    axes.set(xlabel=quantity, ylabel=counted)
    axes.locator_params(nbins=4, integer=True)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
    return figure
