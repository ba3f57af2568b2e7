"""Peaks that may be one molecule: its charge states and adducts."""

from collections.abc import Iterator

import numpy as np

from msclassify.arrays import Floats, Ints

_PROTON_DA = 1.00728
_ADDUCTS_DA = {
    "an oxidized form": 15.995,
    "a sodium adduct": 21.982,
    "a potassium adduct": 37.956,
    "a matrix adduct (CHCA)": 189.043,
    "a matrix adduct (sinapinic acid less water)": 206.058,
    "a matrix adduct (sinapinic acid)": 224.068,
}
_CHARGES = {"the doubly charged ion": 2, "the triply charged ion": 3}
_LEAST_CORRELATION = 0.5


def related_ions(
    mz: Floats, width_da: Floats, X: Floats, y: Ints, of: Ints
) -> Iterator[tuple[int, str, int, float]]:
    """Yield (peak, what it may be, of which peak, correlation) where either is among ``of``.

    In a dense peak list many masses fit by chance, so the two must also rise and fall together
    within the classes ``y``. That two markers both follow the class does not count.
    """
    expected = {name: (mz + shift, 0.25) for name, shift in _ADDUCTS_DA.items()}
    for name, charge in _CHARGES.items():
        expected[name] = ((mz - _PROTON_DA) / charge + _PROTON_DA, 0.5)
    member = np.eye(y.max() + 1)[y]
    order = np.argsort(mz)
    borders = (mz[order][1:] + mz[order][:-1]) / 2
    for name, (position, widths) in expected.items():
        match = order[borders.searchsorted(position)]
        # Wider than 3 Da, the adducts could not be told from each other.
        tolerance = np.minimum(widths * width_da[match], 3 if name in _ADDUCTS_DA else np.inf)
        wanted = np.isin(match, of) | np.isin(np.arange(len(mz)), of)
        for parent in np.flatnonzero(wanted & (np.abs(mz[match] - position) <= tolerance)):
            pair = X[:, [match[parent], parent]]
            a, b = (pair - member @ np.linalg.lstsq(member, pair)[0]).T
            correlation = float(a @ b / max(np.linalg.norm(a) * np.linalg.norm(b), 1e-12))
            # Few subjects correlate by chance: ask for 2.5 standard errors too.
            if correlation >= max(_LEAST_CORRELATION, 2.5 / np.sqrt(len(y))):
                yield int(match[parent]), name, int(parent), correlation
