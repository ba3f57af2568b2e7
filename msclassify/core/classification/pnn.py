"""The probabilistic neural network."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.classification.probability import SoftmaxClassifier, log_priors
from msclassify.core.forms.prototypes import Parzen, log_kernel_sums, squared_distances
from msclassify.core.forms.rule import softmax
from msclassify.estimator import Training


class PNN(SoftmaxClassifier):
    """A Gaussian kernel density for each class, after Specht (1990).

    A small ``width`` gives the nearest neighbour's class, and a large one the nearest centroid's.
    None takes the width of least squared error when each subject is left out in turn, and sets
    ``width_``. ``priors`` is "empirical" or "equal". The saved model holds the training rows.
    """

    def __init__(self, width: float | None = None, priors: str = "empirical") -> None:
        self.width = width
        self.priors = priors

    def _learn(self, data: Training) -> Parzen:
        if self.width is not None and self.width <= 0:
            raise ValueError(f"width must be above 0, not {self.width}")
        bias = log_priors(data, self.priors) - np.log(np.bincount(data.y))
        self.width_ = float(self.width or _left_out_width(data, bias))
        return Parzen(data.X.copy(), data.y.copy(), self.width_, bias)


def _left_out_width(data: Training, bias: Floats) -> float:
    distances = squared_distances(data.X, data.X)
    farthest = distances.max()
    if farthest == 0:
        return 1.0
    subjects = np.arange(len(data.y)) if data.groups is None else data.groups
    # Far, not infinitely so: a class of one subject must still have a density.
    distances[subjects[:, None] == subjects] = 1e6 * farthest
    spacing = np.median(distances.min(axis=1, where=distances > 0, initial=farthest))
    widths = np.sqrt(spacing) * 2.0 ** np.linspace(1, -5, 10)
    targets = np.eye(data.k)[data.y]
    errors = [
        ((softmax(bias + log_kernel_sums(distances, data.y, width)) - targets) ** 2).sum()
        for width in widths
    ]
    return float(widths[np.argmin(errors)])
