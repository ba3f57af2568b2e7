"""Independent component analysis, with the features as its observations."""

import warnings

import numpy as np
from sklearn.decomposition import fastica
from sklearn.exceptions import ConvergenceWarning

from msclassify.arrays import Floats
from msclassify.core.forms.linear import Axes
from msclassify.core.solvers.principal import principal_axes
from msclassify.estimator import Projection, Training

#: Up to this many features, a row's mean is taken for signal rather than for its brightness.
FEW_FEATURES = 100


def independent_rotation(white: Floats, max_steps: int, seed: int | None) -> Floats:
    """The orthogonal R that makes the columns of ``white @ R`` least Gaussian, by FastICA."""
    q = white.shape[1]
    if q == 1 or max_steps == 0:
        return np.eye(q)
    start = np.random.default_rng(seed).normal(size=(q, q))
    with warnings.catch_warnings():
        # Gaussian directions never settle, and every iterate is a valid rotation.
        warnings.simplefilter("ignore", ConvergenceWarning)
        unmixing = fastica(
            white, whiten=False, w_init=start, max_iter=max_steps, compute_sources=False
        )[1]
    # FastICA's own decorrelation loses orthogonality when there are very few observations.
    left, _, right = np.linalg.svd(unmixing.T)
    return np.asarray(left @ right)


def independent_components(X: Floats, most: int | None, max_steps: int, seed: int | None) -> Floats:
    """Z (components by features) with Z Z' = I, such that X is about (X Z') Z.

    ICA removes each row's own mean. In a short panel whose markers all rise together that mean is
    the signal, so there it is kept as a last, constant component.
    """
    p = X.shape[1]
    axes = principal_axes(X - X.mean(axis=1, keepdims=True), most)[1]
    components = (axes @ independent_rotation(axes * np.sqrt(p), max_steps, seed)).T
    if p > FEW_FEATURES:
        return components
    varying = components[components.any(axis=1)]
    return np.vstack([varying, np.full(p, p**-0.5)])


class ICA(Projection):
    """Each row as a mixture of independent profiles, the rows of ``components_``.

    ``n_components=None`` keeps the full rank. ICA is then a rotation, which a linear SVM ignores,
    so raise ``max_steps`` only if the components themselves are of interest. With 100 features or
    fewer, one more coordinate holds the row's mean.
    """

    def __init__(
        self, n_components: int | None = None, max_steps: int = 30, random_state: int | None = 0
    ) -> None:
        self.n_components = n_components
        self.max_steps = max_steps
        self.random_state = random_state

    def _learn(self, data: Training) -> Axes:
        Z = independent_components(data.X, self.n_components, self.max_steps, self.random_state)
        self.components_ = Z
        return Axes(np.zeros(Z.shape[1]), Z.T)
