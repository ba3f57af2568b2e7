"""Successive orthogonal axes of greatest margin."""

from collections.abc import Callable

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.solvers.machines import collapsed
from msclassify.errors import InputError


def margin_axes(fit: Callable[[Floats, Floats], Floats], gram: Floats, n_axes: int) -> Floats:
    """Coefficients A, samples by axes, such that a row's coordinates are its kernel values @ A.

    Each axis is the normal of the machine fitted to what the earlier axes leave; for several
    machines, the direction that their unit normals share most. A collapsed fit ends the series.
    ``fit`` takes the deflated Gram matrix and the axes so far, and gives the coefficients.
    """
    if n_axes < 1:
        raise InputError(f"the number of axes must be 1 or more, not {n_axes}")
    axes = np.zeros((len(gram), 0))
    rest = gram
    for _ in range(n_axes):
        coefs = fit(rest, axes)
        products = coefs @ rest @ coefs.T
        live = np.array([not collapsed(products[r, r], c, gram) for r, c in enumerate(coefs)])
        if not live.any():
            break
        lengths = np.sqrt(products.diagonal()[live])
        cosines = products[np.ix_(live, live)] / np.outer(lengths, lengths)
        values, vectors = np.linalg.eigh(cosines)
        mix = vectors[:, -1] * np.sign(vectors[np.abs(vectors[:, -1]).argmax(), -1])
        axis = (mix / lengths / np.sqrt(values[-1])) @ coefs[live]
        coordinates = rest @ axis
        axes = np.column_stack([axes, axis - axes @ (axes.T @ (gram @ axis))])
        rest = rest - np.outer(coordinates, coordinates)
        if np.abs(rest).max() < 1e-10 * np.abs(gram).max():
            break
    return axes if axes.size else np.zeros((len(gram), 1))
