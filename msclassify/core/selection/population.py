"""What population searches share: a pool of candidates, repeated runs and selection frequency."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.core.forms.base import Standardize
from msclassify.core.selection.fitness import Fitness, Judge
from msclassify.core.solvers.statistics import class_moments, pooled_t
from msclassify.errors import InputError
from msclassify.estimator import Selector, Training
from msclassify.progress import track

_LEAST = {
    "subset_size": 1,
    "pool": 1,
    "population": 2,
    "n_generations": 1,
    "n_runs": 1,
    "n_folds": 2,
    "n_neighbours": 1,
}


def t_sizes(data: Training) -> Floats:
    """|t| of each class against the rest, classes by features. Two classes need one row."""
    sides = (data.y == r for r in range(data.k == 2, data.k))
    return np.abs([pooled_t(class_moments(data.X, side.astype(np.intp))) for side in sides])


def t_order(data: Training) -> Ints:
    """Columns by |t|. The classes take turns, so that an easy one cannot fill a pool."""
    sizes = t_sizes(data)
    places = np.argsort(np.argsort(-sizes, axis=1, kind="stable"), axis=1)
    return np.lexsort((-sizes.max(axis=0), places.min(axis=0)))


def top(priority: Floats, count: int | Ints) -> Mask:
    """A mask of each row's ``count`` highest. Random priorities draw without replacement."""
    chosen = np.empty(priority.shape, dtype=bool)
    rows = np.arange(len(priority))[:, None]
    chosen[rows, np.argsort(-priority)] = np.arange(priority.shape[1]) < np.reshape(count, (-1, 1))
    return chosen


def roulette(merits: Floats, shape: Any, rng: np.random.Generator) -> Ints:
    """Individuals drawn in proportion to their merit."""
    return np.asarray(rng.choice(len(merits), shape, p=merits / merits.sum()))


class PopulationSearch(Selector):
    """Searches the ``pool`` features of largest |t| for a fit subset, ``n_runs`` times over.

    Features rank by ``frequencies_``, the share of runs whose result holds them, and then by |t|.
    ``subset_`` is the fittest result and ``fitness_`` its fitness. ``history_`` lists, for each
    run, its best fitness after each generation. Subclasses write ``_judge`` and ``_search``.
    """

    subset_size: int
    pool: int
    population: int
    n_generations: int
    n_runs: int
    random_state: int | None

    def _judge(self, data: Training, rng: np.random.Generator) -> Judge:
        raise NotImplementedError

    def _search(self, data: Training, fitness: Fitness, rng: np.random.Generator) -> Iterator[Mask]:
        """The best individual so far, after each generation. Its first bits are the features'."""
        raise NotImplementedError

    def _order(self, data: Training) -> Ints:
        return t_order(data)

    def _scaled(self, X: Floats) -> Floats:
        return Standardize.of(X).apply(X)

    def _costs(self, places: Ints) -> Floats:
        """What each bit costs in a tie, given each candidate's place in the filter's order."""
        return places + 1.0

    def _rank(self, data: Training) -> Ints:
        for name, least in _LEAST.items():
            value = getattr(self, name, least)
            if not isinstance(value, int | np.integer) or value < least:
                raise InputError(f"{name} must be a whole number of {least} or more, not {value!r}")
        order = self._order(data)
        places = np.argsort(order[: max(self.pool, self.n_features or 0)])
        candidates = order[places]
        pooled = data.with_features(self._scaled(data.X[:, candidates]))
        results = self._runs(pooled, self._costs(places))
        self.frequencies_: Floats = np.zeros(len(order))
        self.frequencies_[candidates] = results[:, : len(candidates)].mean(axis=0)
        self._fittest: Mask = results[0]
        self.subset_: Ints = candidates[self._fittest[: len(candidates)]]
        return order[np.argsort(-self.frequencies_[order], kind="stable")]

    def _runs(self, data: Training, costs: Floats) -> Mask:
        """Each run's result, the fittest first."""
        label = f"Searching with {type(self).__name__}"
        self.history_: list[Floats] = []
        results, merits = [], []
        streams = np.random.default_rng(self.random_state).spawn(self.n_runs)
        for rng in track(streams, label, self.n_runs) if self.n_runs > 1 else streams:
            fitness = Fitness(self._judge(data, rng), costs)
            steps = self._search(data, fitness, rng)
            leaders = list(steps if self.n_runs > 1 else track(steps, label, self.n_generations))
            self.history_.append(np.array([fitness(leader) for leader in leaders]))
            results.append(leaders[-1])
            merits.append(fitness.merits(leaders[-1][None])[0])
        self.fitness_ = float(max(history[-1] for history in self.history_))
        return np.array(results)[np.argsort(-np.array(merits), kind="stable")]

    def _own_size(self) -> int:
        return len(self.subset_)
