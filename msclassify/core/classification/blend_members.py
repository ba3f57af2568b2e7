"""The models that the blend is made of, on ever more of one ranking's best features."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.classification.lda import linear_discriminant
from msclassify.core.classification.ridge import ridge_form
from msclassify.core.forms.base import Chain, Columns, Scorer, Standardize, Transform
from msclassify.core.forms.blend import Clipped, LogShares
from msclassify.core.forms.damping import Damping
from msclassify.core.forms.ratios import NO_PAIRS, WithRatios
from msclassify.core.solvers.extra_trees import forest
from msclassify.core.solvers.joint_ranking import FOR_LINES, FOR_TREES, STEPS, joint_ranking
from msclassify.core.solvers.ratios import telling_ratios
from msclassify.core.solvers.ridge import PENALTIES
from msclassify.estimator import Training

PANEL_MEMBERS, MIDDLE_SIZE = 3, 120
_FOR_FOLDING = Clipped(2.5)  # Its signal lies in the tails, so it keeps more of them.
_SHRINKAGE = 1.0  # of the damping: a direction of average noise keeps 71%


@dataclass(frozen=True)
class Effort:
    """How many trees a member and a step of the ranking have, and what else is tried."""

    trees: int = 60
    ranking_trees: int = 40
    steps: tuple[int, ...] = STEPS
    penalties: tuple[float, ...] = PENALTIES
    sampled: bool = False
    damped: bool = True


@dataclass(frozen=True, eq=False)
class Relations:
    """What the measurements show about the features, without labels.

    ``family`` has one code for the ions of a molecule. The ``pairs`` vary together. The rows of
    ``noise`` scatter as replicates do.
    """

    family: Ints | None = None
    pairs: Ints = field(default_factory=lambda: NO_PAIRS)
    noise: Floats | None = None


def fit_members(
    data: Training,
    relations: Relations,
    sizes: Sequence[int],
    profile: bool,
    rng: np.random.Generator,
    effort: Effort,
    eligible: Ints | None = None,
) -> list[Scorer]:
    """Three for each panel size: linear, two-sided and trees. Then a ridge on all features.

    The ``profile`` adds trees on all, and both on a middle size. If only some columns are
    ``eligible`` for a panel, the others rank last.
    """
    terms = _Terms(data, relations, effort)
    order, panel_order = terms.ranked(eligible, min(sizes), rng)
    members = []
    for size in sizes:
        part = terms.part(terms.of_panel(panel_order, size))
        members += [part.discriminant(), part.two_sided(), part.trees(1, rng)]
    everything = terms.part(order)
    members.append(everything.ridge())
    if profile:
        members.append(everything.trees(2, rng))
        middle = terms.part(order[:MIDDLE_SIZE])
        few = len(order) <= MIDDLE_SIZE
        members += members[-2:] if few else [middle.ridge(), middle.trees(2, rng)]
    return members


def count_members(sizes: Sequence[object], profile: bool) -> int:
    """How many ``fit_members`` gives."""
    return PANEL_MEMBERS * len(sizes) + 1 + 3 * profile


@dataclass(frozen=True, eq=False)
class _Part:
    """The ``data`` that these ``steps`` make, and the members that learn from them."""

    steps: tuple[Transform, ...]
    data: Training
    noise: Floats | None
    effort: Effort

    def discriminant(self) -> Scorer:
        form = linear_discriminant(self._within(FOR_LINES), None, "equal")
        return Chain((*self.steps, FOR_LINES), form)

    def two_sided(self) -> Scorer:
        form = ridge_form(self._within(_FOR_FOLDING), True, self.effort.penalties)
        return Chain((*self.steps, _FOR_FOLDING), form)

    def ridge(self) -> Scorer:
        noise = self.noise
        damping = None if noise is None else Damping.of(noise, _SHRINKAGE, len(noise))
        form = ridge_form(self._within(FOR_LINES), False, self.effort.penalties, damping)
        return Chain((*self.steps, FOR_LINES), form)

    def trees(self, times: int, rng: np.random.Generator) -> Scorer:
        """All cuts lie within the limits of ``FOR_TREES``, so new rows need no clipping."""
        X, y, count = FOR_TREES.apply(self.data.X), self.data.y, times * self.effort.trees
        trees = forest(X, y, count, round(times * X.shape[1] ** 0.5), rng, self.effort.sampled)[0]
        return Chain(self.steps, LogShares(trees, 0.1 / self.data.k))

    def _within(self, limits: Clipped) -> Training:
        return self.data.with_features(limits.apply(self.data.X))


class _Terms:
    """The features, followed by the ratios that compete with them; all standardized."""

    def __init__(self, data: Training, relations: Relations, effort: Effort) -> None:
        self.p, self.effort = data.X.shape[1], effort
        self.ratios = telling_ratios(data.X, data.y, relations.pairs, data.n_subjects)
        X, noise = data.X, relations.noise if effort.damped else None
        if len(self.ratios):
            extend = WithRatios(np.arange(self.p), self.ratios).apply
            X, noise = extend(X), None if noise is None else extend(noise)
        self.scale = Standardize.of(X)
        self.data = data.with_features(self.scale.apply(X))
        self.noise = None if noise is None else noise / self.scale.scale

    def ranked(
        self, eligible: Ints | None, least: int, rng: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """All terms, best first; and those of them that a panel may have."""
        smallest = max((step for step in self.effort.steps if step <= least), default=0)
        steps = [step for step in self.effort.steps if step >= smallest]
        X, every = self.data.X, np.arange(self.data.X.shape[1])
        tried = every if eligible is None else np.r_[eligible, every[self.p :]]
        X = X if eligible is None else X.take(tried, axis=1)
        best = tried[joint_ranking(X, self.data.y, rng, steps, self.effort.ranking_trees)]
        return np.r_[best, np.setdiff1d(every, tried)], best

    def of_panel(self, order: Ints, size: int) -> Ints:
        """The first terms that read ``size`` features. Of a ratio that does not fit, its first."""
        terms, read = list[int](), set[int]()
        for term in order.tolist():
            own = [term] if term < self.p else self.ratios[term - self.p].tolist()
            if len(read.union(own)) > size:
                if len(read) < size:
                    terms.append(own[0])
                break
            terms.append(term)
            read.update(own)
        return np.array(terms)

    def part(self, terms: Ints) -> _Part:
        terms, data = np.sort(terms), self.data
        columns, pairs = terms[terms < self.p], self.ratios[terms[terms >= self.p] - self.p]
        steps = (
            WithRatios(columns, pairs) if len(pairs) else Columns(columns),
            Standardize(self.scale.centre[terms], self.scale.scale[terms]),
        )
        if len(terms) < data.X.shape[1]:
            data = data.with_features(data.X.take(terms, axis=1))
        return _Part(steps, data, None if self.noise is None else self.noise[:, terms], self.effort)
