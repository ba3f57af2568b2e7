"""Which classes the local samples are of, when nobody says.

A site that raises the markers looks like a site with more cases. Two things tell them apart: the
features that do not differ by class show how large the site's effects are, and a mix of classes
spreads more than one class does. Each possible mix is weighed by both.
"""

from math import log

import numpy as np
from scipy.special import logsumexp, softmax

from msclassify.arrays import Floats, Mask
from msclassify.core.forms.class_profiles import ClassProfiles
from msclassify.errors import InputError

_MIXES = 300
_SPREADS = (0.8, 1.0, 1.25, 1.55)
"""How much more than at home the samples of one class may spread."""
_SPREAD_SD = 0.2
_PLAUSIBLE = 2.5
"""A mix whose log-likelihood is within this of the best cannot be ruled out."""
_HARMLESS = 0.75
"""In SDs within a class: how far two plausible mixes may move the calls apart."""


def memberships(profiles: ClassProfiles | None, X: Floats) -> Floats:
    """Each sample's probability of each class, from its uncorrected features ``X``."""
    if profiles is None:
        raise InputError(
            "the samples have no classes, and this model does not hold what would show their mix",
            "give their classes with --samples, or run discover again and adapt the new model",
            option="samples",
        )
    measured = np.ptp(X, axis=0) > 0
    weights = profiles.weights * measured[:, None]
    if (weights**2).sum() < 0.5 * (profiles.weights**2).sum():
        raise InputError(
            "the samples have no classes, and too few features to show their mix",
            "give their classes with --samples, or give all the features",
            option="samples",
        )
    common, site_variance = _site_effects(X[:, measured], profiles, measured)
    scores, means = (X - profiles.centre - common) @ weights, profiles.scores
    # Neighbouring peaks share their site's effect, which the factor allows for.
    prior = 1.5 * site_variance * weights.T @ weights + np.eye(means.shape[1]) / len(X)
    mixes = _mixes(scores, means)
    offsets = scores.mean(axis=0) - mixes @ means
    fits = np.array([_fit(scores - b, means, mix) for b, mix in zip(offsets, mixes, strict=True)])
    fits -= np.einsum("mi,im->m", offsets, np.linalg.solve(prior, offsets.T)) / 2
    plausible = fits > fits.max() - _PLAUSIBLE
    weight = softmax(fits[plausible])
    offset, mix = weight @ offsets[plausible], weight @ mixes[plausible]
    apart = np.linalg.norm(means[:, None] - means, axis=2)[np.triu_indices(len(means), 1)]
    if np.linalg.norm(offsets[plausible] - offset, axis=1).max() > max(_HARMLESS, apart.min() / 4):
        raise InputError(
            "the samples have no classes, and a difference between the sites cannot be told from "
            "another mix of classes",
            "give their classes with --samples",
            option="samples",
        )
    member = softmax(_log_densities(scores - offset, means, mix, 1.0), axis=1)
    return np.asarray(member - member.mean(axis=0) + mix)


def _site_effects(X: Floats, profiles: ClassProfiles, measured: Mask) -> tuple[float, float]:
    """The mean and variance of the features' shifts, apart from what any mix could explain."""
    excess = X.mean(axis=0) - profiles.centre[measured]
    terms = np.column_stack([np.ones(len(excess)), profiles.differences[:, measured].T])
    fitted, _, rank, _ = np.linalg.lstsq(terms, excess, rcond=1e-6)
    if (freedom := len(excess) - rank - 2) < 1:
        return 0.0, 1e6
    left = ((excess - terms @ fitted) ** 2).sum() / freedom
    return float(fitted[0]), float(max(left - X.var(axis=0).mean() / len(X), 0.1 * left))


def _mixes(scores: Floats, means: Floats) -> Floats:
    """Some of every sort, and those that fit best if the site's effect is none, or the mean's."""
    k, fitted = len(means), []
    for offset in (np.zeros(means.shape[1]), scores.mean(axis=0)):
        mix = np.full(k, 1 / k)
        for _ in range(20):
            mix = softmax(_log_densities(scores - offset, means, mix, 1.0), axis=1).mean(axis=0)
            offset = scores.mean(axis=0) - mix @ means
        fitted.append(mix)
    drawn = np.random.default_rng(0).dirichlet(np.full(k, 0.7), _MIXES)
    return np.vstack([np.eye(k), fitted, drawn])


def _fit(scores: Floats, means: Floats, mix: Floats) -> float:
    return max(
        float(logsumexp(_log_densities(scores, means, mix, spread), axis=1).sum())
        - (log(spread) / _SPREAD_SD) ** 2 / 2
        for spread in _SPREADS
    )


def _log_densities(scores: Floats, means: Floats, mix: Floats, spread: float) -> Floats:
    squares = ((scores[:, None] - means) ** 2).sum(axis=2) / spread**2
    return np.asarray(np.log(mix + 1e-9) - squares / 2 - means.shape[1] * np.log(spread))
