"""What to divide a spectrum by, so that spectra of different strength can be compared."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.compiled import reduction


def total_ion_current(mz: Floats, intensity: Floats) -> float:
    """The area under the spectrum, so that the spacing of the points does not matter."""
    return _area(*(np.require(values, np.float64, ["C", "W"]) for values in (mz, intensity)))


def median_intensity(intensity: Floats) -> float:
    """The median of the intensities above zero, or 0 if there are none."""
    positive = intensity[intensity > 0]
    return float(np.median(positive)) if len(positive) else 0.0


def log_mean_quotient(X: Floats, reference: Floats) -> Floats:
    """Each row's geometric mean ratio to ``reference``, without the tenth at either extreme.

    Steadier than the median ratio, and still unmoved by a few markers. All values must be above 0.
    """
    ratios, cut = np.sort(np.log(X / reference), axis=1), round(len(reference) / 10)
    quotient: Floats = np.exp(
        np.ascontiguousarray(ratios[:, cut : len(reference) - cut]).mean(axis=1)
    )
    return quotient


def probabilistic_quotient(X: Floats, reference: Floats) -> Floats:
    """Each row's median ratio to ``reference`` (after Dieterle 2006); 1 if there is no ratio.

    Unlike the ion current, it does not move when a few strong peaks change.
    """
    valid = (X > 0) & (reference > 0)
    ratios = np.sort(np.divide(X, reference, out=np.full(X.shape, np.inf), where=valid), axis=1)
    count, rows = valid.sum(axis=1), np.arange(len(X))
    return np.where(count > 0, (ratios[rows, (count - 1) // 2] + ratios[rows, count // 2]) / 2, 1.0)


@reduction
def _area(x: Floats, y: Floats) -> float:
    if len(x) != len(y):
        raise ValueError("there must be one intensity for each m/z")
    total = 0.0
    for i in range(len(x) - 1):
        total += (x[i + 1] - x[i]) * (y[i + 1] + y[i])
    return total / 2
