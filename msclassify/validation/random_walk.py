"""Drift that wanders, as a random walk does, and so can follow any few stretches of one class.

Each feature is taken as noise plus a walk along the run. In the cosine transform of the run its
terms are independent, and term k of n has the variance 1 + ratio / (2 - 2 cos(pi k / n)).
"""

import numpy as np
from scipy.fft import dct
from scipy.special import chdtrc

from msclassify.arrays import Floats, Ints

# The variance that the walk gains over the whole run, in units of the noise's.
_SPANS = (0.0, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)


def random_walk_accounts(X: Floats, y: Ints, batch: Ints) -> bool:
    """Whether features wander within the classes, and none differs by class beyond that.

    Rows are in the order of the run. Both are likelihood-ratio tests that allow for the number of
    features. The first is lax (P of 0.2) and the second strict (0.01), so doubt counts against
    the study.
    """
    X = X[:, np.ptp(X, axis=0) > 0]
    if not X.size:
        return False
    batches, classes = np.eye(batch.max() + 1)[batch][:, 1:], np.eye(y.max() + 1)[y][:, 1:]
    without, with_class = _deviances(X, batches), _deviances(X, np.hstack([batches, classes]))
    wander = with_class[0] - with_class.min(axis=0)
    differ = without.min(axis=0) - with_class.min(axis=0)
    # Without drift, the first statistic is 0 more often than not.
    wanders = X.shape[1] * chdtrc(1, wander.max()) / 2 <= 0.2
    return bool(wanders and X.shape[1] * chdtrc(y.max(), max(differ.max(), 0)) > 0.01)


def _deviances(X: Floats, known: Floats) -> Floats:
    """Minus twice the log-likelihood of each feature, for each of the spans."""
    n = len(X)
    Z, terms = (dct(each, axis=0, norm="ortho")[1:] for each in (X, np.c_[known, np.zeros(n)]))
    roughness = 2 - 2 * np.cos(np.pi * np.arange(1, n) / n)
    rows = []
    for span in _SPANS:
        sd = np.sqrt(1 + span / n / roughness)[:, None]
        scaled = Z / sd
        left = scaled - (terms / sd) @ (np.linalg.pinv(terms / sd) @ scaled)
        rows.append((n - 1) * np.log((left**2).sum(axis=0) + 1e-24) + 2 * np.log(sd).sum())
    return np.array(rows)
