"""Principal and partial least squares axes."""

import numpy as np

from msclassify.arrays import Floats, Ints


def leading_eigenpairs(gram: Floats, most: int | str | None = None) -> tuple[Floats, Floats]:
    """At most ``most`` eigenvalues above 1e-12 of the largest, descending, and their vectors.

    "auto" keeps those above a quarter of their median. Rank 0 gives one zero vector with the
    value 1, so that constant data projects to one constant coordinate instead of none.
    """
    if most not in (None, "auto") and not (isinstance(most, int | np.integer) and most >= 1):
        raise ValueError(f"n_components must be 1 or more, or 'auto', not {most!r}")
    values, vectors = np.linalg.eigh(gram)
    kept = np.flatnonzero(values > 1e-12 * np.abs(values).max())[::-1]
    if len(kept) == 0:
        return np.ones(1), np.zeros((len(gram), 1))
    kept = (
        kept[values[kept] > np.median(values[kept]) / 4] if isinstance(most, str) else kept[:most]
    )
    vectors = vectors[:, kept]
    # LAPACK builds differ in the signs that they return.
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(len(kept))]
    return values[kept], vectors * np.sign(largest)


def principal_axes(X: Floats, most: int | str | None = None) -> tuple[Floats, Floats]:
    """The singular values of ``X``, which is not centred here, and its unit axes as columns.

    They come from the smaller of the two Gram matrices.
    """
    wide = X.shape[0] < X.shape[1]
    values, vectors = leading_eigenpairs(X @ X.T if wide else X.T @ X, most)
    singular = np.sqrt(values)
    return singular, X.T @ (vectors / singular) if wide else vectors


def pls_axes(centred: Floats, y: Ints, most: int | None) -> Floats:
    """Loadings that give the PLS scores of centred rows against their one-hot classes.

    ``most=None`` asks for 3 components, or k - 1 if that is more.
    """
    if most is None:
        most = max(3, int(y.max()))
    if most < 1:
        raise ValueError(f"n_components must be 1 or more, not {most}")
    # scikit-learn's power iteration stalls on balanced classes, and fails on zero covariance.
    targets = np.eye(y.max() + 1)[y]
    covariance = centred.T @ (targets - targets.mean(axis=0))
    negligible = 1e-9 * np.linalg.norm(centred)
    axes, loadings = np.zeros((2, centred.shape[1], 0))
    while axes.shape[1] < most and np.linalg.norm(covariance) > negligible:
        weight = principal_axes(covariance.T, 1)[1]
        # The same weight, restated for the rows as they were before earlier scores were removed.
        axis = weight - axes @ (loadings.T @ weight)
        score = centred @ axis
        loading = centred.T @ score / (score**2).sum()
        covariance = covariance - loading @ (axis.T @ covariance)
        axes, loadings = np.hstack([axes, axis]), np.hstack([loadings, loading])
    return axes if axes.size else np.zeros((centred.shape[1], 1))
