import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from msclassify import make

NAMES = np.array(["benign", "cancer", "healthy", "other"])


def study(k):
    rng = np.random.default_rng(0)
    y = np.arange(120) % k
    return rng.normal(size=(120, 30)) + 0.4 * rng.normal(size=(k, 30))[y], NAMES[y]


@pytest.mark.parametrize("k", [3, 4])
@pytest.mark.parametrize("chain", ["bdsfs", "roc+logistic"])
def test_equals_two_models_applied_in_turn(chain, k):
    X, y = study(k)
    new, rest = X[::-1] * 0.7, y != "cancer"
    is_cancer = make(chain).fit(X, ~rest).predict(new)
    expected = np.where(is_cancer, "cancer", make(chain).fit(X[rest], y[rest]).predict(new))
    fitted = make("cascade", estimator=chain, first="cancer").fit(X, y)
    assert len(set(expected)) == k
    np.testing.assert_array_equal(fitted.predict(new), expected)


@pytest.mark.parametrize("first", NAMES[:2])
def test_with_two_classes_it_is_its_estimator(first):
    X, y = study(2)
    fitted = make("cascade", estimator="logistic", first=first).fit(X, y)
    np.testing.assert_array_equal(fitted.predict(X), make("logistic").fit(X, y).predict(X))


def test_the_largest_class_goes_first():
    X, y = study(3)
    assert make("cascade").fit(X[2:], y[2:]).first_ == "healthy"


@pytest.mark.parametrize("chain", ["bdsfs", "ttest+logistic"])
@pytest.mark.parametrize("size", [1, 2, 7])
def test_the_stages_share_the_panel(chain, size):
    fitted = make("cascade", estimator=chain, n_features=size).fit(*study(3))
    assert size / 2 <= len(fitted.form_.used()) <= size


def test_bad_parameters_are_explained():
    with pytest.raises(ValueError, match="no class 'Cancer'"):
        make("cascade", first="Cancer").fit(*study(3))
    for estimator in (LogisticRegression(), "roc"):
        with pytest.raises(ValueError, match="classifier or chain"):
            make("cascade", estimator=estimator).fit(*study(3))
