"""Particle swarm selection with an SVM's fitness, after Ressom et al. (2005)."""

from collections.abc import Iterator

import numpy as np

from msclassify.arrays import Array, Floats, Mask
from msclassify.core.selection.fitness import Fitness, Judge, svm_judge
from msclassify.core.selection.population import PopulationSearch
from msclassify.estimator import Training


def inertias(n_steps: int) -> Floats:
    """Falling from 0.9 to 0.4, so that a swarm first roams and then settles."""
    return np.linspace(0.9, 0.4, n_steps)


def accelerate(
    kept: Floats,
    position: Array,
    own_best: Array,
    leader: Array,
    limit: float,
    rng: np.random.Generator,
) -> Floats:
    """The ``kept`` velocity plus random pulls (c1 = c2 = 2) to each best, within ``limit``."""
    own, social = 2 * rng.random((2, *position.shape))
    here = position.astype(np.float64)
    pull = own * (own_best - here) + social * (leader - here)
    return np.asarray(np.clip(kept + pull, -limit, limit))


class PSOSVM(PopulationSearch):
    """Each particle holds ``subset_size`` positions along the candidates, taken in column order.

    Fitness is the share of rows that a linear SVM gets right in ``n_folds`` folds. Particles
    move to nearby columns, which helps where neighbours are alike, as peaks of similar m/z can be.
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
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.subset_size = subset_size
        self.pool = pool
        self.population = population
        self.n_generations = n_generations
        self.n_runs = n_runs
        self.n_folds = n_folds
        self.random_state = random_state

    def _judge(self, data: Training, rng: np.random.Generator) -> Judge:
        return svm_judge(data, self.n_folds, rng)

    def _search(self, data: Training, fitness: Fitness, rng: np.random.Generator) -> Iterator[Mask]:
        m = data.X.shape[1]
        position = rng.uniform(0, m - 1, (self.population, min(self.subset_size, m)))
        velocity, own_best = np.zeros((2, *position.shape))
        own_merit = np.zeros(self.population)
        for inertia in inertias(self.n_generations):
            merits = fitness.merits(_occupy(position, m, rng))
            better = merits > own_merit
            own_best[better], own_merit[better] = position[better], merits[better]
            leader = own_best[own_merit.argmax()]
            yield np.isin(np.arange(m), np.rint(leader))
            velocity = accelerate(inertia * velocity, position, own_best, leader, m / 5, rng)
            position = np.clip(position + velocity, 0, m - 1)


def _occupy(position: Floats, m: int, rng: np.random.Generator) -> Mask:
    """Each particle's subset. A coordinate that repeats another is redrawn, in ``position`` too."""
    subsets = np.zeros((len(position), m), dtype=bool)
    for particle, subset in zip(position, subsets, strict=True):
        for axis, index in enumerate(np.rint(particle).astype(int).tolist()):
            if subset[index]:
                particle[axis] = index = rng.choice(np.flatnonzero(~subset))
            subset[index] = True
    return subsets
