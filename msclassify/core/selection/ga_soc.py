"""A genetic search judged by self-organizing clusters, after Petricoin et al. (2002)."""

import numpy as np
from scipy.spatial.distance import cdist

from msclassify.arrays import Floats, Ints, Mask
from msclassify.core.forms.base import Chain, Columns, Standardize, Transform
from msclassify.core.forms.clusters import Clusters, OwnRange
from msclassify.core.selection.fitness import Judge, subjects
from msclassify.core.selection.genetic import GeneticSearch
from msclassify.core.solvers.judges import companions_agree, lead_clusters
from msclassify.errors import InputError
from msclassify.estimator import Classifier, Training

# Scaling a row by its own range fixes two of its values, and would leave too little of fewer.
_FEWEST_FOR_OWN_RANGE = 5


def find_clusters(X: Floats, radius: float) -> tuple[Transform, Ints, Floats]:
    """The scaling to [0, 1], each row's cluster, and the centroids."""
    scaling: Transform = OwnRange()
    if X.shape[1] < _FEWEST_FOR_OWN_RANGE:
        span = np.ptp(X, axis=0)
        scaling = Standardize(X.min(axis=0), np.where(span > 0, span, 1.0))
    cluster, centroids = np.empty(len(X), dtype=np.int64), np.empty(X.shape)
    patterns = np.ascontiguousarray(scaling.apply(X))
    count = lead_clusters(patterns, radius * np.sqrt(X.shape[1]), cluster, centroids)
    return scaling, cluster, centroids[:count]


def _usual_gap(patterns: Floats, subject: Ints) -> float:
    """The distance within which 95% of the rows have a row of another subject."""
    gaps = np.where(subject[:, None] == subject, np.inf, cdist(patterns, patterns)).min(axis=1)
    return float(np.quantile(gaps, 0.95)) if np.isfinite(gaps).all() else 0.0


class _PatternSearch(GeneticSearch):
    n_features = None
    radius: float

    def _scaled(self, X: Floats) -> Floats:
        return X

    def _judge(self, data: Training, rng: np.random.Generator) -> Judge:
        y, subject = data.y.astype(np.int64), subjects(data)

        def judge(subset: Mask) -> float:
            cluster = find_clusters(data.X[:, subset], self.radius)[1]
            return companions_agree(cluster, y, subject) / len(y)

        return judge


class GASOC(Classifier):
    """Evolves ``n_features`` features, usually 5 to 20, whose patterns fall into pure clusters.

    A pattern is a row's values as measured, scaled by their own range (with fewer than 5, by each
    feature's training range). It joins the nearest cluster within ``radius`` times the root of
    ``n_features``, or founds one. Fitness is the share of rows whose class is the majority among
    the other subjects of their cluster. A new row takes the nearest cluster's class, and
    ``abstains`` marks it as novel if that cluster is beyond the radius, and also farther than
    95% of the training rows are from another subject.

    ``subset_``, ``fitness_``, ``history_`` and ``frequencies_`` describe the search.
    """

    tunable = False

    def __init__(
        self,
        n_features: int = 5,
        radius: float = 0.1,
        pool: int = 50,
        population: int = 40,
        n_generations: int = 25,
        n_runs: int = 3,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.radius = radius
        self.pool = pool
        self.population = population
        self.n_generations = n_generations
        self.n_runs = n_runs
        self.random_state = random_state

    def _learn(self, data: Training) -> Chain:
        if not self.radius > 0:
            raise InputError(f"radius must be above 0, not {self.radius}")
        search = _PatternSearch()
        search.__dict__.update(self.get_params(), subset_size=self.n_features)
        search.learn(data)
        self.subset_, self.frequencies_ = search.subset_, search.frequencies_
        self.fitness_, self.history_ = search.fitness_, search.history_
        scaling, cluster, centroids = find_clusters(data.X[:, self.subset_], self.radius)
        counts = np.zeros((len(centroids), data.k))
        np.add.at(counts, (cluster, data.y), 1)
        usual = _usual_gap(scaling.apply(data.X[:, self.subset_]), subjects(data))
        reach = max(float(self.radius * np.sqrt(len(self.subset_))), usual)
        clusters = Clusters(centroids, counts.argmax(axis=1), data.k, reach)
        return Chain((Columns(self.subset_), scaling), clusters)
