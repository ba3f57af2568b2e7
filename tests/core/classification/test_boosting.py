import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier

from msclassify import make


def noisy(n, p, k, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.minimum(np.arange(n) % (k + 1), k - 1))
    return rng.normal(size=(n, p)) + 0.6 * rng.normal(size=(k, p))[y], y


def plain_boosting(X, y, rounds, cap, reuse, balanced):
    """AdaBoost.MH by trying every stump in every round."""
    k = y.max() + 1
    truth = np.where(y[:, None] == np.arange(k), 1, -1)
    weights = np.where(truth > 0, 1, 1 / (k - 1)) / (np.bincount(y)[y, None] if balanced else 1)
    pool, found, votes = set(range(X.shape[1])), [], np.zeros(truth.shape)
    for _ in range(rounds):
        weights = weights / weights.sum()
        stumps = []
        for j in pool:
            values = np.unique(X[:, j])
            for cut in (values[1:] + values[:-1]) / 2:
                above = X[:, j] > cut
                nets = np.array([~above, above]) @ (weights * truth)
                says = np.where(nets > 1e-12, 1, -1)[above.astype(int)]
                stumps.append((round(weights[says != truth].sum(), 12), j, cut, says))
        error, j, cut, says = min(stumps, key=lambda stump: stump[:3])
        alpha = np.log((1 - error) / error)
        weights = weights * np.exp(alpha * (says != truth))
        votes += alpha * (says > 0)
        found.append((j, cut, alpha))
        entered = {stump[0] for stump in found}
        pool = pool - entered if not reuse else entered if len(entered) == cap else pool
    return np.array(found), votes / sum(stump[2] for stump in found)


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize(
    ("name", "rounds", "cap", "balanced"),
    [("bds", 12, None, False), ("bds", 12, 3, True), ("bdsfs", 6, 6, False)],
)
def test_equals_an_exhaustive_search(name, rounds, cap, balanced, k):
    X, y = noisy(41, 8, k)
    X = X.round(1).clip(-0.3)
    extra = {"n_rounds": rounds} if name == "bds" else {}
    fitted = make(name, n_features=cap, balanced=balanced, **extra).fit(X, y)
    stumps, scores = plain_boosting(X, y, rounds, cap, name == "bds", balanced)
    ours = np.column_stack([fitted.features_, fitted.thresholds_, fitted.alphas_])
    np.testing.assert_allclose(ours, stumps, atol=1e-9)
    np.testing.assert_allclose(fitted.form_.scores(X), scores, atol=1e-9)


def test_with_gini_equals_adaboost():
    X, y = noisy(80, 6, 2)
    fitted = make("bds", n_rounds=30, criterion="gini").fit(X, y)
    peer = AdaBoostClassifier(n_estimators=30, random_state=0).fit(X, y)
    np.testing.assert_allclose(fitted.alphas_, peer.estimator_weights_)
    np.testing.assert_allclose(fitted.decision_function(X), peer.decision_function(X) / 2)


@pytest.mark.parametrize("rounds", [1, 5, 40, 3000])
def test_training_error_is_within_the_bound(rounds):
    X, y = noisy(100, 4, 2)
    fitted = make("bds", n_rounds=rounds).fit(X, y)
    e = fitted.errors_
    assert 1 - fitted.score(X, y) <= np.prod(2 * np.sqrt(e * (1 - e)))


def test_bdsfs_ranks_distinct_features_by_entry():
    X, y = noisy(60, 30, 3)
    fitted = make("bdsfs").fit(X, y)
    assert len(set(fitted.features_)) == fitted.get_support().sum() == 20
    assert fitted.ranking_[fitted.features_].tolist() == list(range(1, 21))
    assert sorted(fitted.ranking_) == list(range(1, 31))
    assert fitted.get_support(indices=True).tolist() == sorted(fitted.features_)


def test_a_perfect_stump_ends_bds_but_not_bdsfs():
    X, y = noisy(30, 5, 2)
    X[:, 3] = y
    assert make("bds").fit(X, y).features_.tolist() == [3]
    fitted = make("bdsfs").fit(X, y)
    assert len(fitted.features_) == 5
    assert fitted.alphas_[0] == pytest.approx(np.log(1e10))


def test_without_a_useful_stump_the_larger_class_wins():
    fitted = make("bds").fit(np.ones((3, 2)), ["a", "b", "b"])
    assert fitted.predict([[0, 5]]).tolist() == ["b"]
    assert len(fitted.form_.used()) == 0


def test_stumps_can_name_many_classes():
    y = np.arange(64) % 16
    bits = (y[:, None] >> np.arange(4)) & 1
    assert make("bds").fit(bits, y).score(bits, y) == 1


@pytest.mark.parametrize("name", ["bds", "bdsfs"])
@pytest.mark.parametrize("size", [1, 4, 10])
def test_shrunk_equals_a_smaller_fit(name, size):
    X, y = noisy(60, 30, 3)
    shrunk = make(name, n_features=10).fit(X, y).shrunk(size)
    assert len(shrunk.used()) == size
    np.testing.assert_allclose(
        shrunk.scores(X), make(name, n_features=size).fit(X, y).form_.scores(X)
    )
