import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from msclassify import make


def shifted(n, p, k):
    rng = np.random.default_rng(0)
    y = np.minimum(np.arange(n) % (k + 1), k - 1)
    return rng.normal(size=(n, p)) + 0.6 * rng.normal(size=(k, p))[y] + 2, y


@pytest.mark.parametrize(
    ("n", "p", "k", "C"),
    [(80, 5, 2, 1), (80, 1, 3, 0.01), (63, 8, 20, 1), (20, 60, 2, 1), (20, 40, 3, 100),
     (200, 3, 2, np.inf), (200, 3, 3, np.inf)],
)  # fmt: skip
def test_equals_scikit_learn(n, p, k, C):
    X, y = shifted(n, p, k)
    ours = make("logistic", C=C).fit(X, y)
    peer = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12).fit(X, y)
    np.testing.assert_allclose(ours.coef_, peer.coef_, atol=1e-5)
    np.testing.assert_allclose(ours.predict_proba(X + 0.3), peer.predict_proba(X + 0.3), atol=1e-5)


def test_odds_ratio_of_a_two_by_two_table_is_its_cross_product():
    exposed, ill = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [30, 10, 15, 20], axis=1)
    fitted = make("logistic", C=np.inf).fit(exposed[:, None], ill)
    assert fitted.odds_ratios_ == pytest.approx([30 * 20 / (10 * 15)])


def test_odds_ratios_of_three_classes_are_against_the_first():
    x, y = np.repeat([[0, 0, 0, 1, 1, 1], [0, 1, 2, 0, 1, 2]], [10, 10, 10, 5, 10, 20], axis=1)
    assert make("logistic", C=np.inf).fit(x[:, None], y).odds_ratios_[:, 0] == pytest.approx([2, 4])


def test_maximum_likelihood_ignores_units_copies_and_constants():
    X, y = shifted(200, 3, 2)
    odd = np.column_stack([np.full(200, 0.1), X * [1e7, 1, 1e-2], X[:, 1]])
    plain, fitted = (make("logistic", C=np.inf).fit(rows, y) for rows in (X, odd))
    np.testing.assert_allclose(fitted.predict_proba(odd), plain.predict_proba(X), atol=1e-5)
    assert fitted.form_.used().tolist() == [1, 2, 3, 4]


def test_maximum_likelihood_warns_of_separable_classes():
    with pytest.warns(ConvergenceWarning, match="separable"):
        fitted = make("logistic", C=np.inf).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    assert fitted.predict([[1.4], [1.6]]).tolist() == [0, 1]


def test_constant_features_give_the_class_shares():
    fitted = make("logistic").fit(np.ones((4, 2)), [0, 1, 1, 1])
    assert fitted.predict_proba([[5, 5]])[0] == pytest.approx([0.25, 0.75])
