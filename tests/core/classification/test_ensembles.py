import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from msclassify import make

CASES = {
    "random-forest": ({"n_trees": 10}, RandomForestClassifier(10, random_state=0)),
    "bagging": ({"n_trees": 10}, RandomForestClassifier(10, max_features=None, random_state=0)),
    "boosted-trees": (
        {"n_rounds": 10},
        GradientBoostingClassifier(n_estimators=10, random_state=0),
    ),
}


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize("name", CASES)
def test_the_stored_trees_equal_scikit_learn(name, k):
    rng = np.random.default_rng(0)
    y = np.minimum(np.arange(80) % (k + 1), k - 1)
    # Values on a grid put new rows right on the thresholds, where float32 rounding decides.
    X = (2 * rng.integers(5, size=(80, 6)) + 2 * y[:, None]) / 10
    new = rng.integers(12, size=(300, 6)) / 10
    parameters, peer = CASES[name]
    np.testing.assert_allclose(
        make(name, **parameters).fit(X, y).predict_proba(new), peer.fit(X, y).predict_proba(new)
    )
