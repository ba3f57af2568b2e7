"""Ant colony selection, after Ressom et al. (2007): ACO-SVM and ACO-ANN."""

from collections.abc import Iterator

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.core.selection.filters import MutualInformation
from msclassify.core.selection.fitness import Fitness, Judge, network_judge, svm_judge
from msclassify.core.selection.population import PopulationSearch, t_sizes, top
from msclassify.errors import InputError
from msclassify.estimator import Training


def send_ants(log_weights: Floats, n_ants: int, size: int, rng: np.random.Generator) -> Mask:
    """Subsets drawn without replacement in proportion to the weights, by Gumbel's trick."""
    return top(log_weights + rng.gumbel(size=(n_ants, len(log_weights))), size)


class ACOSVM(PopulationSearch):
    """Ants draw features in proportion to pheromone^``alpha`` times |t|^``beta``.

    Each generation, a share ``evaporation`` of the pheromone goes, and each feature gains the
    summed fitness of the ants that drew it, over ``population``. Fitness is the share of rows that
    a linear SVM gets right in ``n_folds`` folds. Raise ``beta`` to trust the filter more.
    """

    def __init__(
        self,
        n_features: int | None = None,
        subset_size: int = 5,
        pool: int = 50,
        population: int = 15,
        n_generations: int = 15,
        n_runs: int = 3,
        n_folds: int = 5,
        alpha: float = 1.0,
        beta: float = 1.0,
        evaporation: float = 0.1,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.subset_size = subset_size
        self.pool = pool
        self.population = population
        self.n_generations = n_generations
        self.n_runs = n_runs
        self.n_folds = n_folds
        self.alpha = alpha
        self.beta = beta
        self.evaporation = evaporation
        self.random_state = random_state

    def _judge(self, data: Training, rng: np.random.Generator) -> Judge:
        return svm_judge(data, self.n_folds, rng)

    def _guide(self, data: Training) -> Floats:
        return np.asarray(t_sizes(data).max(axis=0))

    def _search(self, data: Training, fitness: Fitness, rng: np.random.Generator) -> Iterator[Mask]:
        if not 0 <= self.evaporation < 1:
            raise InputError(f"evaporation must be from 0 to below 1, not {self.evaporation}")
        guide = self.beta * np.log(np.maximum(self._guide(data), 1e-12))
        pheromone = np.ones(len(guide))
        best, best_merit = np.zeros(len(guide), dtype=bool), 0.0
        for _ in range(self.n_generations):
            log_weights = self.alpha * np.log(pheromone) + guide
            ants = send_ants(log_weights, self.population, self.subset_size, rng)
            merits = fitness.merits(ants)
            pheromone = (1 - self.evaporation) * pheromone + merits @ ants / self.population
            if merits.max() > best_merit:
                best, best_merit = ants[merits.argmax()], merits.max()
            yield best


class ACOANN(ACOSVM):
    """The same colony, guided by mutual information and judged by a small neural network.

    The network has 4 hidden units, or one a class if that is more, and is trained only briefly.
    Follow the search with a fully trained one, as in ``aco-ann+mlp``.
    """

    def _judge(self, data: Training, rng: np.random.Generator) -> Judge:
        return network_judge(data, self.n_folds, max(4, data.k), rng)

    def _guide(self, data: Training) -> Floats:
        return MutualInformation().learn(data).scores_
