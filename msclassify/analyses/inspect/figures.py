"""Quick pictures of spectra, tables and panels, for ``inspect``."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from msclassify.analyses.inspect.overview import Picture, Positions, Traces, Values
from msclassify.arrays import Floats, Mask
from msclassify.errors import InputError
from msclassify.io.atomic import replacing
from msclassify.spectrum import Spectrum

IMAGE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg", ".tif", ".tiff")
_PEAK_LIST_POINTS = 1000
_MOST_CELLS = 1000


def draw(picture: Picture) -> Figure:
    """The plot that suits it."""
    plots: dict[type, Callable[..., Figure]] = {
        Traces: spectra_figure,
        Values: table_figure,
        Positions: panel_figure,
    }
    return plots[type(picture)](**vars(picture))


def spectra_figure(spectra: Mapping[str, Spectrum], unit: str = "intensity") -> Figure:
    """One panel for each named spectrum, on a shared m/z axis."""
    if not spectra:
        raise InputError("--plot: there is no usable spectrum to draw", option="plot")
    figure = Figure(figsize=(10, 1.5 + 1.3 * len(spectra)), layout="constrained")
    panels = figure.subplots(len(spectra), sharex=True, squeeze=False)[:, 0]
    for panel, (name, spectrum) in zip(panels, spectra.items(), strict=True):
        if len(spectrum) < _PEAK_LIST_POINTS:
            panel.vlines(spectrum.mz, 0, spectrum.intensity, linewidth=0.8)
        else:
            panel.plot(spectrum.mz, spectrum.intensity, linewidth=0.6)
        panel.set_title(name, loc="left", fontsize=9, parse_math=False)
        panel.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("m/z")
    figure.supylabel(unit, fontsize=10)
    return figure


def table_figure(X: Floats) -> Figure:
    """A heat map of evenly chosen samples and features, each feature standardized."""
    rows, columns = (-(-size // _MOST_CELLS) for size in X.shape)
    values = np.ma.masked_invalid(X[::rows, ::columns])
    scores = (values - values.mean(axis=0)) / values.std(axis=0)
    figure = Figure(figsize=(10, 6), layout="constrained")
    panel = figure.subplots()
    extent = (0.5, X.shape[1] + 0.5, len(X) + 0.5, 0.5)
    image = panel.imshow(scores, cmap="RdBu_r", vmin=-3, vmax=3, aspect="auto", extent=extent)
    panel.set(xlabel="feature", ylabel="sample")
    figure.colorbar(image, label="standard deviations from the feature's mean")
    return figure


def panel_figure(mz: Floats, chosen: Mask, span: tuple[float, float]) -> Figure:
    """Where a model's panel lies among the peaks that it measures."""
    figure = Figure(figsize=(10, 3), layout="constrained")
    panel = figure.subplots()
    panel.vlines(
        mz,
        0,
        np.where(chosen, 1, 0.4),
        colors=["C3" if one else "C7" for one in chosen],
        linewidth=0.8,
    )
    for position in mz[chosen]:
        panel.text(position, 1.03, f"{position:.1f}", rotation=90, ha="center", fontsize=8)
    panel.set(xlim=span, ylim=(0, 1.4), yticks=[], xlabel="m/z", title="The panel, among all peaks")
    return figure


def save_figure(figure: Figure, path: Path) -> None:
    """Write an image in the format that the suffix names."""
    if path.suffix.lower() not in IMAGE_SUFFIXES:
        raise InputError(
            f"--plot {path}: the name must end in {', '.join(IMAGE_SUFFIXES)}", option="plot"
        )
    with replacing(path) as partial:
        figure.savefig(partial, dpi=130)
