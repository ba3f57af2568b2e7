"""Families: the charge states, adducts and oxidized forms of one molecule. No label is used."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.preprocessing.alignment import nearest
from msclassify.preprocessing.envelopes import RESOLVED_DA
from msclassify.preprocessing.isotopes import ISOTOPE_STEP_DA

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
LEAST_CORRELATION = 0.7
_USUAL_WIDTH = 2e-3
"""Of m/z, in linear MALDI and SELDI. A table does not give it, unless its peaks lie closer."""
_MANY_PEAKS, _MOST_ROWS = 20, 1000


def related_ions(peaks: pd.DataFrame, X: Floats) -> pd.DataFrame:
    """The ``feature`` that is some ``relation`` ``of`` another, with their ``correlation``.

    In a dense peak list many masses fit by chance, so the two must also rise and fall together
    over the samples, which are the rows of ``X``. A peak belongs to the best of its partners.
    """
    links = pd.DataFrame(_links(peaks, X), columns=["feature", "relation", "of", "correlation"])
    return links.sort_values("correlation", ascending=False, kind="stable").drop_duplicates(
        "feature"
    )


def with_families(peaks: pd.DataFrame, X: Floats) -> pd.DataFrame:
    """With the column ``family``, which names its plainest ion, if the features are peaks."""
    if "mz" not in peaks:
        return peaks
    parent = dict[str, str]()

    def root(name: str) -> str:
        return root(parent[name]) if name in parent else name

    for name, of in related_ions(peaks, X)[["feature", "of"]].to_numpy():
        if root(of) != name:
            parent[name] = of
    return peaks.assign(family=np.array(list(map(root, peaks.index)), dtype=object))


def _links(peaks: pd.DataFrame, X: Floats) -> Iterator[tuple[str, str, str, float]]:
    if "mz" not in peaks or len(peaks) < 2:
        return
    order = np.argsort(mz := peaks["mz"].to_numpy(dtype=float))
    mz, names, X = mz[order], peaks.index[order], X[:: -(-len(X) // _MOST_ROWS), order]
    gaps = np.diff(mz) / mz[1:]
    width = mz * min(_USUAL_WIDTH, np.quantile(gaps, 0.05))
    if "width_da" in peaks:
        width = peaks["width_da"].to_numpy(dtype=float)[order]
    if np.median(gaps * mz[1:] / np.maximum(width[1:], 1e-12)) < 1.05:  # Bins, and no peaks.
        return
    X = X - X.mean(axis=0)
    if len(mz) >= _MANY_PEAKS:  # What all peaks of a sample share is its gain.
        X -= np.median(X, axis=1, keepdims=True)
        X -= X.mean(axis=0)
    X /= np.maximum(np.linalg.norm(X, axis=0), 1e-12)
    # Few samples correlate by chance: ask for 2.5 standard errors too.
    least = max(LEAST_CORRELATION, 2.5 / np.sqrt(len(X)))
    # Wider than 3 Da, the adducts could not be told from each other.
    expected = {name: (mz + shift, np.minimum(width / 4, 3)) for name, shift in _ADDUCTS_DA.items()}
    narrow = (width < RESOLVED_DA) * width
    expected["a heavier isotope"] = (mz + ISOTOPE_STEP_DA, narrow / 4)
    expected["a shoulder"] = (mz + 1.25 * width, 0.75 * narrow)
    for name, charge in _CHARGES.items():
        expected[name] = ((mz - _PROTON_DA) / charge + _PROTON_DA, width / 2)
    for name, (position, tolerance) in expected.items():
        match = nearest(mz, position)
        for parent in np.flatnonzero(np.abs(mz[match] - position) < tolerance[match]):
            ion = match[parent]
            if ion != parent and (correlation := float(X[:, ion] @ X[:, parent])) >= least:
                yield names[ion], name, names[parent], correlation
