"""Probabilities and operating points from held-out scores."""

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.core.forms.rule import Calibration, compress, softmax

# A slope of zero would erase the ranking; a negative one would learn the pessimism of
# cross-validation on noise.
_LEAST_SLOPE = 1e-3


def calibrate(scores: Floats, y: Ints, weights: Floats) -> tuple[list[Calibration], Floats]:
    """Platt's scaling for any number of classes: one slope, and a bias for each class.

    ``scores`` is candidates by samples by classes, and each candidate is fitted on its own.
    Returns the calibrations and each sample's log loss under each.
    """
    count, _, k = scores.shape
    n_effective = weights.sum() ** 2 / (weights**2).sum()
    weights = weights * n_effective / weights.sum()
    top_two = np.partition(scores, k - 2, axis=2)[:, :, -2:]
    gaps = top_two[:, :, 1] - top_two[:, :, 0]
    scale = np.array([3 * np.median(gap[gap > 0]) if gap.any() else 1.0 for gap in gaps])
    z = compress(scores, scale[:, None, None])
    centre = weights @ z / n_effective
    z -= centre[:, None]
    spread = np.sqrt(z.var(axis=2) @ weights / n_effective) + 1e-9
    z /= spread[:, None, None]

    # Platt's softened targets keep the slope finite where the classes separate.
    doubt = 1 / (n_effective / 2 + 2)
    target = np.where(np.eye(k, dtype=bool)[y], 1 - doubt, doubt / (k - 1))
    theta = _minimize(z, target, weights)
    slope = theta[:, 0] / spread
    bias = theta[:, 1:] - slope[:, None] * centre
    calibrations = [Calibration(float(scale[c]), float(slope[c]), bias[c]) for c in range(count)]
    return calibrations, _losses(theta, z, target)


def _losses(theta: Floats, z: Floats, target: Floats) -> Floats:
    logits = theta[:, :1, None] * z + theta[:, None, 1:]
    logits -= logits.max(axis=2, keepdims=True)
    return np.asarray(np.log(np.exp(logits).sum(axis=2)) - (target * logits).sum(axis=2))


def _minimize(z: Floats, target: Floats, weights: Floats) -> Floats:
    """Damped Newton steps on (slope, biases), with a unit ridge on the biases."""
    count, _, k = z.shape
    ridge = np.r_[1e-6, np.ones(k)]

    def objective(theta: Floats) -> Floats:
        return np.asarray(_losses(theta, z, target) @ weights + theta**2 @ ridge / 2)

    theta = np.tile(np.r_[_LEAST_SLOPE, np.zeros(k)], (count, 1))
    value, length = objective(theta), np.ones(count)
    for _ in range(60):
        p = softmax(theta[:, :1, None] * z + theta[:, None, 1:])
        weighted = p * weights[:, None]
        deviation = z - (p * z).sum(axis=2, keepdims=True)
        residual = (p - target) * weights[:, None]
        gradient = np.column_stack([(residual * z).sum(axis=(1, 2)), residual.sum(axis=1)])
        hessian = np.empty((count, k + 1, k + 1))
        hessian[:, 0, 0] = (weighted * deviation**2).sum(axis=(1, 2))
        hessian[:, 0, 1:] = hessian[:, 1:, 0] = (weighted * deviation).sum(axis=1)
        hessian[:, 1:, 1:] = weighted.sum(axis=1)[:, None] * np.eye(k) - weighted.mT @ p
        step = np.linalg.solve(hessian + np.diag(ridge), (gradient + ridge * theta)[..., None])
        trial = theta - length[:, None] * step[..., 0]
        trial[trial[:, 0] < _LEAST_SLOPE] = np.r_[_LEAST_SLOPE, np.zeros(k)]
        change = objective(trial) - value
        if (np.abs(change) < 1e-4).all():
            break
        better = change < 0
        theta[better], value[better] = trial[better], (value + change)[better]
        length = np.where(better, 1, length / 2)
    return theta


def threshold_for(lead: Floats, member: Mask, weights: Floats, rate: float) -> float:
    """The cut below which a class's ``lead`` falls for at most 1 - ``rate`` of its new members.

    The n members leave n + 1 gaps, in which a new member is equally likely to land.
    """
    member = member & (weights > 0)
    order = np.argsort(lead[member])
    values, mass = lead[member][order], weights[member][order]
    gap = (mass**2).sum() / mass.sum()
    levels = (np.cumsum(mass) + (gap - mass) / 2) / (mass.sum() + gap)
    return float(np.interp(1 - rate, levels, values) - 1e-9)
