import warnings

import numpy as np
import pytest

from msclassify.model.training_hashes import _chance_of_a_tie


def test_a_constant_feature_changes_nothing_and_gives_no_warning():
    X = np.random.default_rng(0).normal(size=(64, 4)).round(2)
    for constant in np.arange(0.1, 3, 0.1):  # For some, rounding leaves an SD above 0.
        with warnings.catch_warnings(action="error"):
            chance = _chance_of_a_tie(np.column_stack([X, np.full(64, constant)]))
        assert chance == pytest.approx(_chance_of_a_tie(X))
