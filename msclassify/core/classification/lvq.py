"""Learning vector quantization."""

import numpy as np

from msclassify.core.classification.probability import ShareClassifier
from msclassify.core.forms.prototypes import Neighbours
from msclassify.core.solvers.prototypes import lvq1
from msclassify.estimator import Training


class LVQ(ShareClassifier):
    """LVQ1, after Kohonen (1990): prototypes move towards rows of their class, away from others.

    Give each class as many prototypes, ``n_prototypes``, as it may have subtypes. The step falls
    from ``learning_rate`` to 0 over ``n_epochs`` passes through the rows.
    """

    def __init__(
        self,
        n_prototypes: int = 2,
        learning_rate: float = 0.1,
        n_epochs: int = 50,
        random_state: int | None = 0,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.learning_rate = learning_rate
        self.n_epochs = n_epochs
        self.random_state = random_state

    def _learn(self, data: Training) -> Neighbours:
        if self.n_prototypes < 1 or self.n_epochs < 1 or not 0 < self.learning_rate <= 1:
            raise ValueError(
                "n_prototypes and n_epochs must be 1 or more, and learning_rate between 0 and 1"
            )
        rng = np.random.default_rng(self.random_state)
        members = (rng.permutation(np.flatnonzero(data.y == r)) for r in range(data.k))
        starts = np.concatenate([rows[: self.n_prototypes] for rows in members])
        points, labels = data.X[starts], data.y[starts]
        visits = rng.permuted(np.tile(np.arange(len(data.y)), (self.n_epochs, 1)), axis=1)
        lvq1(points, labels, data.X, data.y, visits.ravel(), float(self.learning_rate))
        return Neighbours(points, labels, 0)
