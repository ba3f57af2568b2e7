"""Whether a sample resembles anything in training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, means_by
from msclassify.compiled import reduction
from msclassify.preprocessing.alignment import nearest
from msclassify.preprocessing.quantification import Windows
from msclassify.record import Record

STRETCHES = 128
_BATCH_ALLOWANCE = 0.08  # as if each peak changed by a factor with a spread of 2.2
_FINE_PROTOTYPES, _MOST_PROTOTYPES = 64, 500
_MOST_COMPARED = 200
_LEAST_WEIGHT = 0.7  # or a peak where training had none would go unnoticed
# Spectra that disagree more than this, over the usual, are no replicates, and earn no more slack.
_MOST_SCATTER = 16


@dataclass(frozen=True)
class Novelty(Record, kind="novelty"):
    """Mean profiles of the groups seen in training, and how far from one a sample may lie.

    Distance is 1 minus the overlap sum(sqrt(p q)), the squared Hellinger distance: 0 for equal
    profiles, and 1 for those with no peak in common. Files of format version 1 hold this rule.
    """

    prototypes: Floats
    limit: float

    def distance(self, profiles: Floats, samples: Ints | None = None) -> Floats:
        """From the nearest prototype, for each distinct code in ``samples``, or each profile."""
        means = profiles if samples is None else means_by(profiles, samples)
        overlap = np.einsum("sp,kp->sk", np.sqrt(means), np.sqrt(self.prototypes))
        distance: Floats = 1 - overlap.max(axis=1)
        return distance


@dataclass(frozen=True)
class WeightedNovelty(Novelty, kind="weighted-novelty"):
    """The same, allowing for noise. Each prototype is the mean of two samples or more.

    Distance is the sum of squares between weighted roots, less what the disagreement of the
    sample's own spectra explains, and at most 1. ``scatter`` is the usual noise of one spectrum.
    """

    weights: Floats
    scatter: float

    def distance(self, profiles: Floats, samples: Ints | None = None) -> Floats:
        samples = np.arange(len(profiles)) if samples is None else samples
        means, scatter, count = _merged(profiles, samples, self.weights)
        if not len(self.prototypes):
            return np.zeros(len(means))
        # Without BLAS, a sample's distance does not depend on what else is measured with it.
        overlap = np.einsum("sp,kp->sk", means, self.prototypes)
        least = ((self.prototypes**2).sum(axis=1) - 2 * overlap).min(axis=1)
        distance = least + (means**2).sum(axis=1) - _noise(scatter, count, self.scatter)
        return np.asarray(distance.clip(0, 1))


def whole_profiles(
    common: Windows, means: Floats, true_mz: Sequence[Floats], peaks: Sequence[Floats], grid: Floats
) -> Floats:
    """Each spectrum's signal as shares: of each common peak, then of all others by stretch of m/z.

    ``means`` are measured in the ``common`` windows; ``true_mz`` are the aligned ``peaks``.
    """
    mz, height = np.concatenate(true_mz), np.concatenate(peaks)[:, 1]
    closest = nearest(common.mz, mz)
    unlisted = np.abs(mz - common.mz[closest]) > common.width_da[closest]
    row = np.repeat(np.arange(len(peaks)), [len(table) for table in peaks])
    cell = row * STRETCHES + grid.searchsorted(mz) * STRETCHES // (len(grid) + 1)
    # A Gaussian's mean over its width is 0.81 of its height.
    others = np.bincount(cell, 0.81 * height * unlisted, len(peaks) * STRETCHES)
    # The floor keeps the square root from magnifying noise.
    listed = np.maximum(means, 0) + 3 * common.noise
    signal = np.hstack([listed, others.reshape(-1, STRETCHES) + common.noise.mean()])
    profiles: Floats = signal / signal.sum(axis=1, keepdims=True)
    return profiles


def fit_novelty(profiles: Floats, samples: Ints, limit: float | None = None) -> WeightedNovelty:
    """From each training spectrum's profile, and the code of its sample."""
    weights = _weights(_merged(profiles, samples, np.ones(profiles.shape[1]))[0])
    means, scatter, count = _merged(profiles, samples, weights)
    usual = float(np.median(scatter[count > 1])) if count.max() > 1 else 0.0
    spacing, measured = _spacing_and_limit(means, _noise(scatter, count, usual))
    limit = limit or measured
    return WeightedNovelty(_prototypes(means, spacing, limit), limit, weights, usual)


def _merged(profiles: Floats, samples: Ints, weights: Floats) -> tuple[Floats, Floats, Ints]:
    """For each sample: the mean of its weighted roots, their summed variance, and their number."""
    _, code, count = np.unique(samples, return_inverse=True, return_counts=True)
    means, squares = _mean_roots(np.ascontiguousarray(profiles), code, len(count), weights)
    return means, squares / np.maximum(count - 1, 1), count


@reduction
def _mean_roots(profiles: Floats, code: Ints, count: int, weights: Floats) -> tuple[Floats, Floats]:
    """Each code's mean and sum of squares, by Welford's method, which needs one row at a time.

    Fourth roots give small peaks a say. At this length, changing all peaks by a like factor gives
    about the distance that Hellinger's does.
    """
    means, squares, seen = np.zeros((count, len(weights))), np.zeros(count), np.zeros(count)
    roots = np.empty(len(weights))
    for row in range(len(profiles)):
        profile, mean, total, square = profiles[row], means[code[row]], 0.0, 0.0
        for i in range(len(roots)):
            half = np.sqrt(np.float64(profile[i]))
            roots[i] = np.sqrt(half)
            total += half
        seen[code[row]] += 1
        scale, share = np.sqrt(2 / total), 1 / seen[code[row]]
        for i in range(len(roots)):
            step = roots[i] * scale * weights[i] - mean[i]
            mean[i] += share * step
            square += step * step
        squares[code[row]] += (1 - share) * square
    return means, squares


def _lengths(rows: Floats) -> Floats:
    """Squared."""
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _noise(scatter: Floats, count: Ints, usual: float) -> Floats:
    """The part of a mean's distance that its spectra's noise explains."""
    return np.where(count > 1, np.minimum(scatter, _MOST_SCATTER * usual), usual) / count


def _neighbours(means: Floats) -> tuple[Ints, Ints]:
    """An even choice of the samples, and the nearest other sample to each."""
    chosen = np.arange(0, len(means), -(-len(means) // _MOST_COMPARED))
    apart = (-2 * means[chosen]) @ means.T
    apart += _lengths(means)
    apart[np.arange(len(chosen)), chosen] = np.inf
    return chosen, apart.argmin(axis=1)


def _weights(means: Floats) -> Floats:
    """Large for a peak that tells samples apart, and on which the most alike of them agree."""
    chosen, neighbour = _neighbours(means)
    own, other = means[chosen], means[neighbour]
    squares = (own - other) ** 2 / 2
    if len(means) < 8 or not squares.any():
        return np.ones(means.shape[1])
    # A rare peak's noise shows only in the samples that have it.
    noise = np.average(squares, axis=0, weights=(own + other) ** 4)
    noise += noise.mean()  # so that no peak counts as free of noise
    spread, usual = own.var(axis=0), squares.mean(axis=0)

    def scaled(weights: Floats) -> Floats:
        """So that neighbours stay as far apart as they were."""
        return np.asarray(weights / np.sqrt(np.average(weights**2, weights=usual)))

    weights = scaled(spread / (spread + noise) / np.sqrt(noise))
    return scaled(np.maximum(weights, _LEAST_WEIGHT))


def _spacing_and_limit(means: Floats, noise: Floats) -> tuple[float, float]:
    """The usual distance between neighbours, and a limit well beyond what is real in it.

    The factors were chosen on the public studies species, of which two are very alike, isolates,
    breast, acinetobacter and sepsis_lps, and on simulated batches.
    """
    if len(means) < 8:  # too few to show how samples vary
        return _BATCH_ALLOWANCE, 2 * _BATCH_ALLOWANCE
    chosen, neighbour = _neighbours(means)
    apart = ((means[chosen] - means[neighbour]) ** 2).sum(axis=1)
    real = np.maximum(apart - noise[chosen] - noise[neighbour], 0)
    usual, far = np.quantile(real, [0.75, 0.9], method="lower")
    limit = min(max(4.5 * usual, 2.5 * far), far + _BATCH_ALLOWANCE) + 2 * np.median(noise)
    return float(np.quantile(apart, 0.75)), float(max(limit, 0.005))


def _prototypes(means: Floats, spacing: float, limit: float) -> Floats:
    """The means of groups that cover the samples, so that a rare class gets its own."""
    # Farthest-first traversal (Gonzalez 1985), from the mean profile.
    lengths, group, centre = _lengths(means), np.zeros(len(means), dtype=int), means.mean(axis=0)
    parts = np.array_split(means, -(-len(means) // 1000))  # A copy of them all would be large.
    distance = np.concatenate([_lengths(part - centre) for part in parts])
    for number in range(1, _MOST_PROTOTYPES):
        farthest = distance.argmax()
        if distance[farthest] <= min(spacing if number < _FINE_PROTOTYPES else 1, limit / 2):
            break
        to_new = lengths + lengths[farthest] - 2 * (means @ means[farthest])
        to_new[farthest] = 0
        group[to_new < distance] = number
        distance = np.minimum(distance, to_new)
    centres, size = means_by(means, group), np.unique(group, return_counts=True)[1]
    # A group of one would be that sample's own profile. It joins the one that it fits best.
    for lone in np.flatnonzero(size == 1):
        if size[lone] == 1 and len(means) > 1:
            size[lone] = 0
            cost = ((centres - centres[lone]) ** 2).sum(axis=1) * size / (size + 1)
            host = np.where(size > 0, cost, np.inf).argmin()
            size[host] += 1
            centres[host] += (centres[lone] - centres[host]) / size[host]
    return np.asarray(centres[size > 1])
