"""Random parts of a cohort, for selectors that repeat a ranking."""

from collections.abc import Iterator

import numpy as np

from msclassify.errors import InputError
from msclassify.estimator import Training


def subsamples(
    data: Training, count: int, omit: float, replace: bool, rng: np.random.Generator
) -> Iterator[Training]:
    """Draws of whole subjects within classes: all but a share ``omit``, or as many with repeats.

    Subjects are drawn among those with the same set of classes, so no class is ever lost.
    """
    if count < 2:
        raise InputError(f"n_resamples must be 2 or more, not {count}")
    if not 0 <= omit < 1:
        raise InputError(f"omit must be a share from 0 to below 1, not {omit}")
    rows = np.arange(len(data.y))
    subject = rows if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    holds = np.zeros((subject.max() + 1, data.k), dtype=bool)
    holds[subject, data.y] = True
    stratum = np.unique(holds, axis=0, return_inverse=True)[1].ravel()
    strata = [np.flatnonzero(stratum == number) for number in range(stratum.max() + 1)]
    share = 1 if replace else 1 - omit
    for _ in range(count):
        drawn = [rng.choice(s, max(round(share * len(s)), 1), replace=replace) for s in strata]
        times = np.bincount(np.concatenate(drawn), minlength=len(holds))
        yield data.take(np.repeat(rows, times[subject]))
