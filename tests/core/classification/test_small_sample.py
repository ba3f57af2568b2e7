from collections import Counter

import numpy as np
import pytest

from msclassify import make
from msclassify.core.forms.fuzzy_rules import fuzzy_sets
from msclassify.estimator import frozen


@pytest.mark.parametrize("width", [0.5, 2])
def test_histogram_resubstitution_error_is_the_sum_of_minorities(width):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 2)), rng.integers(2, size=200)
    cells = [tuple(row) for row in X // width]
    counts = Counter(zip(cells, y, strict=True))
    minorities = sum(min(counts[cell, 0], counts[cell, 1]) for cell in set(cells))
    assert (make("histogram", width=width).fit(X, y).predict(X) != y).sum() == minorities


def test_histogram_needs_more_than_half_and_gives_unseen_cells_the_overall_majority():
    fitted = make("histogram", width=1).fit([[0.2], [0.7], [1.1], [1.5], [-0.5]], [0, 1, 1, 1, 0])
    assert list(fitted.predict([[0.5], [-0.0], [1.9], [-0.1], [7]])) == [0, 0, 1, 0, 1]


def test_the_plug_in_rule_learns_parity():
    X = np.random.default_rng(0).choice([1.0, 9.0], size=(100, 3))
    y = (X > 5).sum(axis=1) % 2
    assert make("quantize+histogram", threshold=5).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, [0, 0, 0, 1, 1]),
        ({"threshold": -1}, [0, 1, 1, 1, 1]),
        ({"levels": 3}, [-1, 0, 0, 0, 1]),  # mean 1, SD 2.76
        ({"levels": 3, "threshold": 1}, [-1, 0, 0, 1, 1]),
    ],
)
def test_quantize_by_hand(parameters, expected):
    X = np.array([[-2.5], [0], [0.5], [2], [5]])
    assert list(make("quantize", **parameters).fit_transform(X)[:, 0]) == expected


def test_quantize_keeps_its_columns_so_a_panel_survives_it():
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 6))
    X[:, 4] += 9 * y
    fitted = make("quantize+forward+histogram", n_features=1).fit(X, y)
    assert list(frozen(fitted).used()) == [4]
    assert list(fitted[:-1].get_feature_names_out()) == ["x4"]


def test_perceptron_makes_no_training_error_on_separable_classes():
    X = np.random.default_rng(0).normal(size=(200, 4))
    side = X @ [1, -2, 0.5, 0] + 0.7
    X, y = X[np.abs(side) > 0.1], side[np.abs(side) > 0.1] > 0
    assert make("perceptron", n_epochs=2000).fit(X, y).score(X, y) == 1


def test_fuzzy_memberships_sum_to_one_even_where_percentiles_tie():
    x = np.array([-5, 0, 0.5, 1, 2.5, 3, 9])
    sets = fuzzy_sets(np.column_stack([x, x]), np.array([[0, 1], [1, 1], [3, 1.0]]))
    np.testing.assert_allclose(sets.sum(axis=2), 1)
    np.testing.assert_allclose(sets[:, 0, 0], [1, 1, 0.5, 0, 0, 0, 0])
    np.testing.assert_allclose(sets[:, 0, 2], [0, 0, 0, 0, 0.75, 1, 1])
    assert list(sets[:, 1].argmax(axis=1)) == [0, 0, 0, 1, 2, 2, 2]


def test_fuzzy_rules_by_hand():
    # The sets peak at 1, 5 and 9. Medium holds 1/4 + 1/2 + 3/4 of class a, of 4 in all.
    fitted = make("fuzzy-rules").fit(np.arange(11)[:, None], ["a"] * 5 + ["b"] * 6)
    assert fitted.rules(["peak"]) == [
        "if peak is low then a (1.00)",
        "if peak is medium then b (0.62)",
        "if peak is high then b (1.00)",
    ]
    np.testing.assert_allclose(fitted.predict_proba([[3]]), [[8 / 13, 5 / 13]])


def test_fuzzy_rules_give_the_priors_when_none_fires():
    x = np.arange(10)
    fitted = make("fuzzy-rules").fit(np.column_stack([x, x]), x > 2)
    np.testing.assert_allclose(fitted.predict_proba([[0, 9]]), [[0.3, 0.7]])
