"""Nearest neighbours."""

from msclassify.core.classification.probability import ShareClassifier
from msclassify.core.forms.prototypes import Neighbours
from msclassify.estimator import Training


class KNN(ShareClassifier):
    """The majority among the nearest training rows; a tie goes to the class with the nearest one.

    Raise ``n_neighbors`` for noisy labels, but keep it below the size of the smallest class.
    The saved model holds the training rows.
    """

    def __init__(self, n_neighbors: int = 3) -> None:
        self.n_neighbors = n_neighbors

    def _learn(self, data: Training) -> Neighbours:
        if self.n_neighbors < 1:
            raise ValueError(f"n_neighbors must be 1 or more, not {self.n_neighbors}")
        return Neighbours(data.X.copy(), data.y.copy(), min(self.n_neighbors, len(data.y)))
