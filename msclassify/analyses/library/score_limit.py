"""The score below which a sample is unknown, from how well replicates match their own entries.

Distance is -ln(score). On that scale, independent noises add up.
"""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, means_by
from msclassify.model.damping import Replicated, fit_damping
from msclassify.record import Record

_FOLDS = 8
_FEWEST_TRIALS = 4
# The limit lets this share of the trials pass, and lies at least this far beyond their upper
# quartile, which is steadier when they are few.
_ACCEPTED, _MARGIN = 0.85, 1.25
# Spectra that disagree more than this, over the usual, are no replicates, and earn no more slack.
_MOST_SCATTER = 4.0
# Where entries are far apart, the limit may grow this much, and up to this share of the gap.
_MOST_WIDENING, _SHARE_OF_GAP = 3.0, 0.25
# How much samples are taken to differ where none shows it, over how much their spectra do.
_ASSUMED_SAMPLE_SHARE = 0.15
_ASSUMED_SCORE = 0.7


@dataclass(frozen=True, eq=False)
class ScoreLimit(Record, kind="score-limit"):
    """The usual noise of one sample and of one spectrum, and how many times that is allowed.

    ``basis`` says what showed them: "samples" of one entry, "spectra" of one sample, or "none".
    """

    between_samples: float
    between_spectra: float
    factor: float
    basis: str

    def min_score(self, n_spectra: Ints, scatter: Floats, n_samples: Ints, share: Floats) -> Floats:
        """For the mean of ``n_spectra`` with this ``scatter``, and an entry of ``n_samples``.

        ``share`` is how much of one spectrum's noise is left in the entry's profile.
        """
        of_spectra = _spectrum_noise(self.between_spectra, n_spectra, scatter, share)
        of_samples = self.between_samples * (1 + 1 / n_samples)
        return np.asarray(np.exp(-self.factor * (of_samples + of_spectra)))


def scatter_of(damped: Floats, sample: Ints) -> Floats:
    """For each ``sample`` code from 0 up, the distance that noise puts on one of its spectra."""
    means, count = means_by(damped, sample), np.bincount(sample)
    squares = np.bincount(sample, ((damped - means[sample]) ** 2).sum(axis=1))
    return np.asarray(squares / np.maximum(count - 1, 1) / (2 * (means**2).sum(axis=1)))


def fit_limit(known: Replicated, profiles: Floats) -> ScoreLimit:
    """``profiles`` are the damped entries."""
    between = _distance(profiles, profiles)
    np.fill_diagonal(between, np.inf)
    gaps, basis = np.sort(between.min(axis=1)), "samples"
    if len(trials := _trials(known)) < _FEWEST_TRIALS:
        trials = _trials(Replicated(known.X, np.arange(len(known.X)), known.entry))
        basis = "spectra"
    if len(trials) < _FEWEST_TRIALS:
        # Well beyond the usual gap between neighbouring entries, a sample belongs to none.
        limit = min(-np.log(_ASSUMED_SCORE), 1.5 * gaps[len(gaps) // 2])
        return ScoreLimit(float(limit / 2), 0.0, 1.0, "none")
    distance, n_spectra, scatter, n_samples, share = trials.T
    spectra = np.median(scatter[n_spectra > 1]) if (n_spectra > 1).any() else 0.0
    of_spectra, weight = _spectrum_noise(spectra, n_spectra, scatter, share), 1 + 1 / n_samples
    samples = max(np.median((distance - of_spectra) / weight), 0.02 * np.median(distance))
    expected = samples * weight + of_spectra
    quartile, most = np.quantile(distance / expected, [0.75, _ACCEPTED])
    factor = max(_MARGIN * quartile, most)
    if len(gaps) > 2:
        room = _SHARE_OF_GAP * gaps[len(gaps) // 4] / np.median(expected)
        factor = np.clip(room, factor, _MOST_WIDENING * factor)
    if basis == "spectra":
        samples, spectra = _ASSUMED_SAMPLE_SHARE * samples, samples
    return ScoreLimit(float(samples), float(spectra), float(factor), basis)


def _spectrum_noise(usual: float, count: Ints | Floats, scatter: Floats, share: Floats) -> Floats:
    """What is left of it in a sample's mean and in its entry. A lone spectrum has the usual."""
    own = np.where(count > 1, np.minimum(scatter, _MOST_SCATTER * usual), usual)
    return np.asarray(own / count + usual * share)


def _trials(known: Replicated) -> Floats:
    """A row for each sample that can be matched to the rest of its entry, with no say in the fit.

    The columns are its distance, and the arguments of ``min_score``.
    """
    rows = []
    for fold in range(_FOLDS):
        held = known.sample % _FOLDS == fold
        tried = np.unique(known.sample[held & np.isin(known.entry, known.entry[~held])])
        if not len(tried):
            continue
        rest = known[~held]
        damping = fit_damping(rest)
        for sample in tried:
            own = known[known.sample == sample]
            others = rest[rest.entry == own.entry[0]]
            counts = np.unique(others.sample, return_counts=True)[1]
            profile = means_by(others.X, others.sample).mean(axis=0)
            damped = damping.apply(np.vstack([profile, own.X], dtype=np.float32))
            distance = _distance(damped[1:].mean(axis=0, keepdims=True), damped[:1])[0, 0]
            scatter = scatter_of(damped[1:], own.sample - sample)[0]
            share = np.sum(1 / counts) / len(counts) ** 2
            rows.append((distance, len(own.X), scatter, len(counts), share))
    return np.reshape(rows, (-1, 5))


def _distance(X: Floats, Y: Floats) -> Floats:
    """Never quite 0, so that rounding cannot put a copy beyond a limit that copies gave."""
    X, Y = (Z / np.linalg.norm(Z, axis=1, keepdims=True) for Z in (X, Y))
    return np.asarray(-np.log((X @ Y.T).astype(float).clip(0.01, 1 - 1e-5)))
