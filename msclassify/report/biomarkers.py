"""A heat map of biomarkers."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from msclassify.core.forms.base import Standardize
from msclassify.errors import InputError

_LIMIT_SD = 3


def heat_map(
    X: ArrayLike,
    y: ArrayLike,
    columns: ArrayLike,
    feature_names: Sequence[str] | None = None,
    frequencies: ArrayLike | None = None,
) -> Figure:
    """The z-scores of some ``columns`` of ``X``, one row a feature, with samples grouped by class.

    ``feature_names`` and ``frequencies`` cover all columns of ``X``, as a search's
    ``frequencies_`` does. Save the result with its ``savefig``. Features that were chosen on these
    samples separate them even if they are noise, so the picture is no evidence by itself.
    """
    values, chosen = np.asarray(X, dtype=np.float64), np.asarray(columns, dtype=np.intp)
    classes, codes, sizes = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
    if len(chosen) == 0:
        raise InputError(
            "there are no biomarkers to draw", "use more runs, or draw the best subset"
        )
    if len(codes) != len(values):
        raise InputError(f"there are {len(values)} samples but {len(codes)} class labels")
    values = values[np.argsort(codes, kind="stable")][:, chosen]
    labels = [f"x{j}" if feature_names is None else str(feature_names[j]) for j in chosen]
    if frequencies is not None:
        shares = np.asarray(frequencies)[chosen]
        labels = [f"{label} ({share:.0%})" for label, share in zip(labels, shares, strict=True)]

    figure = Figure(figsize=(8, 1.8 + 0.22 * len(chosen)), layout="constrained")
    axes = figure.subplots()
    # Blue against red stays distinct under the common kinds of colour blindness.
    image = axes.imshow(
        Standardize.of(values).apply(values).T,
        cmap="RdBu_r",
        vmin=-_LIMIT_SD,
        vmax=_LIMIT_SD,
        aspect="auto",
        interpolation="nearest",
    )
    edges = np.cumsum(sizes) - 0.5
    for edge in edges[:-1]:
        axes.axvline(edge, color="black", linewidth=1.2)
    names = [f"{name} (n = {size})" for name, size in zip(classes, sizes, strict=True)]
    tilt = 90 if len(classes) > 4 else 0
    axes.set_xticks(edges - sizes / 2, names, parse_math=False, rotation=tilt)
    axes.set_yticks(np.arange(len(chosen)), labels, parse_math=False, fontsize="small")
    axes.set_ylabel("Feature" if frequencies is None else "Feature (share of runs)")
    axes.tick_params(length=0)
    figure.colorbar(image, label="SD from the mean", extend="both", aspect=12)
    return figure
