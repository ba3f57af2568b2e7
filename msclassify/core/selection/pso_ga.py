"""The PSO/GA hybrid, after Moteghaed et al. (2018), which also searches the SVM's settings."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted

from msclassify.arrays import Floats, Ints, Mask
from msclassify.core.classification.cart import CART
from msclassify.core.classification.fuzzy_svm import FuzzySVM
from msclassify.core.forms.base import Chain, Columns, Standardize
from msclassify.core.forms.kernel import Kernel
from msclassify.core.selection.chromosome import SETTING_BITS, cross, decode
from msclassify.core.selection.expression_filter import well_expressed
from msclassify.core.selection.fitness import Fitness, Judge
from msclassify.core.selection.population import PopulationSearch, roulette, t_order, top
from msclassify.core.selection.pso_svm import accelerate, inertias
from msclassify.core.solvers.held_out_svm import HeldOutSVM
from msclassify.core.solvers.membership import memberships
from msclassify.errors import InputError
from msclassify.estimator import Training

_MAX_VELOCITY = 4.0
_BIOMARKER_FREQUENCY = 0.6


class PSOGA(PopulationSearch):
    """A binary swarm whose particles also breed, judged by a cross-validated fuzzy SVM.

    Give it values as measured, or their logs: it discards weak genes as ``ExpressionFilter`` does,
    unless the whole table fits the pool, and then standardizes. It keeps the fittest subset, which
    has ``n_features`` members if that is given. ``suggested_`` holds the fuzzy SVM's parameters
    found with that subset, and ``biomarkers_`` the features in over 60% of the runs' results.

    ``fitness_`` is near 1 even on noise; only held-out subjects can give an accuracy. The defaults
    suit nested validation. For steady biomarkers, use ``n_runs=10, pool=50, population=30,
    n_generations=30, n_folds=10``, which fits about 60 times as many SVMs.
    """

    tunable = False

    def __init__(
        self,
        n_features: int | None = None,
        pool: int = 30,
        population: int = 10,
        n_generations: int = 10,
        n_runs: int = 3,
        n_folds: int = 5,
        drop: float = 0.1,
        membership: str = "gaussian",
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.pool = pool
        self.population = population
        self.n_generations = n_generations
        self.n_runs = n_runs
        self.n_folds = n_folds
        self.drop = drop
        self.membership = membership
        self.random_state = random_state

    def classifier(self) -> FuzzySVM:
        """The fuzzy SVM that was found, fitted to all training rows, for use on a blind set.

        It takes whole rows as measured, and selects and standardizes for itself.
        """
        check_is_fitted(self)
        data = self._columns(self.subset_)
        scaling = Standardize.of(data.X)
        svm = FuzzySVM(**self.suggested_).learn(data.with_features(scaling.apply(data.X)))
        svm.form_ = Chain((Columns(self.subset_), scaling), svm.form_)
        svm.n_features_in_ = self.n_features_in_
        if hasattr(self, "feature_names_in_"):
            svm.feature_names_in_ = self.feature_names_in_
        return svm

    def rules(self, feature_names: Sequence[str] | None = None) -> list[str]:
        """Decision rules, from a pruned tree on the biomarkers, or without any on the subset."""
        check_is_fitted(self)
        columns = self.biomarkers_ if len(self.biomarkers_) else self.subset_
        names = getattr(self, "feature_names_in_", None) if feature_names is None else feature_names
        tree = CART(random_state=self.random_state).learn(self._columns(columns))
        return tree.rules([f"x{j}" if names is None else str(names[j]) for j in columns])

    def _columns(self, columns: Ints) -> Training:
        return self._seen.with_features(self._seen.X[:, np.searchsorted(self._found, columns)])

    def _rank(self, data: Training) -> Ints:
        if self.membership not in ("linear", "gaussian"):
            raise InputError(f"membership must be linear or gaussian, not {self.membership!r}")
        order = super()._rank(data)
        self.suggested_ = {**decode(self._fittest), "membership": self.membership}
        self.biomarkers_: Ints = order[self.frequencies_[order] > _BIOMARKER_FREQUENCY]
        self._found = np.union1d(self.subset_, self.biomarkers_)
        self._seen = data.with_features(data.X[:, self._found])
        return order[np.argsort(~np.isin(order, self.subset_), kind="stable")]

    def _order(self, data: Training) -> Ints:
        order = t_order(data)
        if len(order) <= self.pool:
            return order
        return order[np.argsort(~well_expressed(data.X, self.drop)[order], kind="stable")]

    def _costs(self, places: Ints) -> Floats:
        return np.concatenate([np.ones(len(places)), np.zeros(SETTING_BITS)])

    def _judge(self, data: Training, rng: np.random.Generator) -> Judge:
        svm = HeldOutSVM(data.y, data.k, data.splits(self.n_folds, rng))
        labels = np.where(svm.training, data.y, -1).astype(np.int64)

        def judge(chromosome: Mask) -> float:
            rows = np.ascontiguousarray(data.X[:, chromosome[:-SETTING_BITS]])
            settings = decode(chromosome)
            name, C = settings.pop("kernel"), settings.pop("C")
            trust = [memberships(rows, y, data.k, self.membership == "gaussian") for y in labels]
            return svm.share_right(Kernel(name, **settings)(rows, rows), C * np.array(trust))

        return judge

    def _search(self, data: Training, fitness: Fitness, rng: np.random.Generator) -> Iterator[Mask]:
        size, length = self.population, data.X.shape[1] + SETTING_BITS
        bits = self._repair(rng.random((size, length)) < 0.5, rng)
        merits = fitness.merits(bits)
        velocity, own_best, own_merit = np.zeros(bits.shape), bits, merits
        for inertia in inertias(self.n_generations):
            leader = own_best[own_merit.argmax()]
            speed = accelerate(inertia * velocity, bits, own_best, leader, _MAX_VELOCITY, rng)
            moved = self._repair(rng.random(bits.shape) < expit(speed), rng)
            moved_merits = fitness.merits(moved)
            own_best = np.where((moved_merits > own_merit)[:, None], moved, own_best)
            own_merit = np.maximum(own_merit, moved_merits)

            first, second = roulette(moved_merits, (2, size), rng)
            mutations = rng.random(bits.shape) < 1 / length
            children = self._repair(cross(moved[first], moved[second], rng) ^ mutations, rng)

            # Particles before and after the move compete with the children, which inherit their
            # first parent's velocity and memory.
            pooled = np.concatenate([merits, moved_merits, fitness.merits(children)])
            kept = np.argsort(-pooled, kind="stable")[:size]
            source = np.concatenate([np.arange(size), np.arange(size), first])[kept]
            bits, merits = np.vstack([bits, moved, children])[kept], pooled[kept]
            velocity = np.vstack([velocity, speed, speed[first]])[kept]
            own_best = np.where((merits > own_merit[source])[:, None], bits, own_best[source])
            own_merit = np.maximum(own_merit[source], merits)
            yield bits[0]

    def _repair(self, bits: Mask, rng: np.random.Generator) -> Mask:
        """Flip random feature bits to leave ``n_features`` of them set, or else at least one."""
        features = bits[:, :-SETTING_BITS]
        count = self.n_features or np.maximum(features.sum(axis=1), 1)
        features[:] = top(rng.random(features.shape) + features, count)
        return bits
