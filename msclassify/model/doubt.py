"""Whether a call stands, when some of what it rests on could not be measured."""

from collections.abc import Iterable

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.core.forms.rule import Rule

_MUCH = 0.25  # a smaller change turns only calls that were near even anyway


def could_differ(rule: Rule, X: Floats, others: Iterable[Floats]) -> Mask:
    """The rows that get another call, and a clearly other probability, in one of ``others``."""
    probabilities, calls = rule.decide(X)
    differs = np.zeros(len(X), dtype=bool)
    for other in others:
        changed, other_calls = rule.decide(other)
        differs |= (other_calls != calls) & (np.abs(changed - probabilities).max(axis=1) > _MUCH)
    return differs
