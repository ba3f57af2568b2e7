"""Genetic searches for subsets of a fixed size: GA-KNN and GA-SVM."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.core.selection.fitness import Fitness, Judge, neighbour_judge, subjects, svm_judge
from msclassify.core.selection.population import PopulationSearch, roulette, top
from msclassify.core.selection.subsample import subsamples
from msclassify.estimator import Training


def mutate(subsets: Mask, lost: Mask, rng: np.random.Generator) -> Mask:
    """Replace the ``lost`` members of each subset by features that it does not hold."""
    return top(rng.random(subsets.shape) + subsets - 2.0 * lost, subsets.sum(axis=1))


class GeneticSearch(PopulationSearch):
    """Each generation is bred from the last, whose fittest member survives unchanged."""

    def _breed(self, subsets: Mask, merits: Floats, rng: np.random.Generator) -> Mask:
        """Children drawn from the union of two parents, each the fitter of a random pair."""
        size = int(subsets[0].sum())
        first, second = rng.integers(len(subsets), size=(2, 2, len(subsets)))
        union = subsets[np.where(merits[first] > merits[second], first, second)].any(axis=0)
        children = top(rng.random(subsets.shape) + union, size)
        return mutate(children, children & (rng.random(subsets.shape) < 1 / size), rng)

    def _search(self, data: Training, fitness: Fitness, rng: np.random.Generator) -> Iterator[Mask]:
        subsets = top(rng.random((self.population, data.X.shape[1])), self.subset_size)
        for _ in range(self.n_generations):
            merits = fitness.merits(subsets)
            elite = subsets[merits.argmax()]
            yield elite
            subsets = self._breed(subsets, merits, rng)
            subsets[0] = elite


class GAKNN(GeneticSearch):
    """GA-KNN, after Li et al. (2001): ranks by frequency among many near-optimal subsets.

    Fitness is the share of rows whose ``n_neighbours`` nearest rows all have their class, so each
    class needs more subjects than that. A run ends at ``target`` or after ``n_generations``, and
    gives its best subset. The ranking steadies as ``n_runs`` grows; the original used thousands.
    """

    def __init__(
        self,
        n_features: int | None = None,
        subset_size: int = 10,
        pool: int = 100,
        population: int = 25,
        n_generations: int = 15,
        n_runs: int = 25,
        n_neighbours: int = 3,
        target: float = 0.95,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.subset_size = subset_size
        self.pool = pool
        self.population = population
        self.n_generations = n_generations
        self.n_runs = n_runs
        self.n_neighbours = n_neighbours
        self.target = target
        self.random_state = random_state

    def _judge(self, data: Training, rng: np.random.Generator) -> Judge:
        return neighbour_judge(data, self.n_neighbours)

    def _breed(self, subsets: Mask, merits: Floats, rng: np.random.Generator) -> Mask:
        """Copies in proportion to fitness, with 1 to 5 features changed, most often 1."""
        children = subsets[roulette(merits, len(subsets), rng)]
        changes = np.minimum(rng.geometric(0.5, len(children)), 5)
        return mutate(children, children & top(rng.random(children.shape) + children, changes), rng)

    def _search(self, data: Training, fitness: Fitness, rng: np.random.Generator) -> Iterator[Mask]:
        for elite in super()._search(data, fitness, rng):
            yield elite
            if fitness(elite) >= self.target:
                return


class GASVM(GeneticSearch):
    """GA-SVM: ranks by frequency among the subsets found on bootstrap samples of the subjects.

    Fitness is the share of rows that a linear SVM gets right in ``n_folds`` folds. Spend any
    further time on ``n_runs`` first. Without ``bootstrap``, every run sees all subjects.
    """

    def __init__(
        self,
        n_features: int | None = None,
        subset_size: int = 10,
        pool: int = 50,
        population: int = 12,
        n_generations: int = 8,
        n_runs: int = 12,
        n_folds: int = 5,
        bootstrap: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.subset_size = subset_size
        self.pool = pool
        self.population = population
        self.n_generations = n_generations
        self.n_runs = n_runs
        self.n_folds = n_folds
        self.bootstrap = bootstrap
        self.random_state = random_state

    def _judge(self, data: Training, rng: np.random.Generator) -> Judge:
        if self.bootstrap:
            # Named as subjects, the copies of a row stay in one fold.
            data = next(subsamples(replace(data, groups=subjects(data)), 2, 0, True, rng))
        return svm_judge(data, self.n_folds, rng)
