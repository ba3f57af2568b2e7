import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

from msclassify.core.catalogue import make
from msclassify.core.selection.chromosome import cross, decode
from msclassify.estimator import Training

SMALL = {"population": 8, "n_generations": 5, "n_runs": 2}


def chromosome(text):
    return np.array([bit == "1" for bit in text.replace(" ", "")])


def study(n, p, shift, seed=0):
    y, X = np.arange(n) % 2, np.random.default_rng(seed).normal(size=(n, p))
    X[:, 4] += shift * y
    return 50 * X + 1000, y


@pytest.mark.parametrize(
    ("bits", "expected"),
    [
        ("00 00000 000000 00 00", {"kernel": "linear", "C": 0.1}),
        (
            "01 11111 000000 00 00",
            {"kernel": "poly", "C": 1e5, "gamma": 0.5, "coef0": 1, "degree": 1},
        ),
        (
            "01 00000 000000 11 00",
            {"kernel": "poly", "C": 0.1, "gamma": 0.5, "coef0": 1, "degree": 4},
        ),
        ("10 00000 000000 00 00", {"kernel": "rbf", "C": 0.1, "gamma": 0.001}),
        ("10 10000 111111 00 00", {"kernel": "rbf", "C": 10 ** (65 / 31), "gamma": 0.128}),
        ("11 00000 000000 00 00", {"kernel": "sigmoid", "C": 0.1, "gamma": 0.5, "coef0": -1}),
        ("11 11111 111111 11 11", {"kernel": "sigmoid", "C": 1e5, "gamma": 2, "coef0": -1}),
    ],
)
def test_fields_decode_to_the_ends_of_their_ranges(bits, expected):
    assert decode(chromosome("101" + bits)) == pytest.approx(expected)


def test_all_three_crossovers_occur_and_a_fifth_are_copies():
    zeros = np.zeros((3000, 60), dtype=bool)
    switches = np.diff(cross(zeros, ~zeros, np.random.default_rng(0))).sum(axis=1)
    shares = np.bincount(np.minimum(switches, 3)) / 3000
    np.testing.assert_allclose(shares, [0.2, 0.8 / 3, 0.8 / 3, 0.8 / 3], atol=0.03)


@pytest.mark.parametrize("kernel", ["00", "01", "10"])
def test_fitness_is_the_cross_validation_of_a_weighted_svc(kernel):
    X, y = study(50, 5, 1.5)
    data, bits = (
        Training((X - 1000) / 50, y, np.arange(2)),
        chromosome(f"10011 {kernel} 01000 100000 01 00"),
    )
    rows, right = data.X[:, [0, 3, 4]], 0
    for train, test in data.splits(5, np.random.default_rng(0)):
        weights = np.empty(len(train))
        for own in (y[train] == 0, y[train] == 1):
            z = (rows[train][own] - rows[train][own].mean(axis=0)) / rows[train][own].std(
                axis=0, ddof=1
            )
            weights[own] = 0.001 + 0.999 * np.exp(-(z**2).mean(axis=1) / 2)
        svc = SVC(**decode(bits)).fit(rows[train], y[train], sample_weight=weights)
        right += (svc.predict(rows[test]) == y[test]).sum()
    assert make("pso-ga")._judge(data, np.random.default_rng(0))(bits) == right / 50


def test_on_noise_fitness_rises_high_while_new_subjects_are_at_chance():
    X, y = study(440, 1000, 0)
    search = make("pso-ga", **SMALL).fit(X[:40], y[:40])
    assert all((np.diff(history) >= 0).all() for history in search.history_)
    assert search.fitness_ > 0.9
    assert abs(search.classifier().score(X[40:], y[40:]) - 0.5) < 3 * 0.5 / np.sqrt(400)


def test_a_planted_marker_reaches_the_biomarkers_the_rules_and_the_blind_set():
    X, y = study(240, 60, 6)
    table = pd.DataFrame(X, columns=[f"gene{j}" for j in range(60)])
    search = make("pso-ga", pool=12, **{**SMALL, "n_runs": 5}).fit(table[:40], y[:40])
    assert search.biomarkers_[0] == 4
    assert set(search.biomarkers_) == set(np.flatnonzero(search.frequencies_ * 5 > 3.5))
    assert [("gene4" in rule) for rule in search.rules()] == [True, True]
    assert search.classifier().score(table[40:], y[40:]) > 0.9
    assert len(search.subset_) <= 3  # All subsets with the marker tie, and the smaller wins.


def test_the_suggested_parameters_rebuild_the_classifier_that_was_found():
    X, y = study(30, 12, 1)
    search = make("pso-ga", n_features=3, **SMALL).fit(X, y)
    assert list(search.subset_) == list(np.flatnonzero(search.get_support()))
    z = search.transform((X - X.mean(axis=0)) / X.std(axis=0, ddof=1))
    expected = make("fuzzy-svm", **search.suggested_).fit(z, y).decision_function(z)
    np.testing.assert_allclose(search.classifier().decision_function(X), expected, atol=1e-4)


def test_a_barely_expressed_gene_is_kept_out_of_the_pool():
    X, y = study(30, 60, 6)
    X[:, 4] -= 900
    assert make("pso-ga", pool=8, **SMALL).fit(X, y).frequencies_[4] == 0
    assert make("pso-ga", pool=8, drop=0, **SMALL).fit(X, y).frequencies_[4] == 1
