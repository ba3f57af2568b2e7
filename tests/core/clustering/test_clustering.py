"""The clustering kernels, against scipy, scikit-learn and planted truth."""

import numpy as np
import pytest
from scipy import stats
from scipy.cluster.hierarchy import fcluster, is_valid_linkage, linkage
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, roc_auc_score, silhouette_samples

from msclassify.core.clustering import association
from msclassify.core.clustering.large_tree import large_ward_tree
from msclassify.core.clustering.partition import medoids, partition, silhouettes
from msclassify.core.clustering.similarity import directions_of, outliers, representatives
from msclassify.core.clustering.structure import cluster_structure
from msclassify.core.clustering.tree import bootstrap_support, cuts, newick, ward_tree


def planted(n, kinds, features=30, apart=1.5):
    rng, kind = np.random.default_rng(1), np.arange(n) % kinds
    X = apart * rng.normal(size=(kinds, features))[kind] + rng.normal(size=(n, features))
    return X - X.mean(axis=0), kind


@pytest.mark.parametrize("features", [2, 30])
def test_the_tree_of_a_large_study_is_scipys(features):
    U = directions_of(planted(500, 4, features, apart=0.4)[0])
    np.testing.assert_allclose(large_ward_tree(U), linkage(U, "ward"), atol=1e-9)


@pytest.mark.parametrize("X", [np.repeat(planted(40, 2)[0], 3, 0), np.eye(9), np.zeros((5, 2))])
def test_the_tree_of_a_large_study_takes_copies_and_ties(X):
    tree = large_ward_tree(X)
    assert is_valid_linkage(tree)
    np.testing.assert_allclose(tree[:, 2], linkage(X, "ward")[:, 2], atol=1e-9)


def test_tree_cuts_and_silhouettes_agree_with_the_libraries():
    U = directions_of(planted(260, 4, apart=0.4)[0])
    tree, expected = ward_tree(U), linkage(U, "ward")
    np.testing.assert_allclose(tree, expected, atol=1e-9)
    for count, cluster in zip(range(6, 1, -1), cuts(tree, 6), strict=False):
        assert adjusted_rand_score(cluster, fcluster(expected, count, "maxclust")) == 1
        theirs = silhouette_samples(U, cluster, metric="cosine")
        np.testing.assert_allclose(silhouettes(U, cluster), theirs, atol=1e-9)


def test_k_means_and_k_medoids_settle():
    U = directions_of(planted(90, 3, apart=0.3)[0])
    tree = ward_tree(U)
    start, means = (partition(U, tree, 3, method) for method in ("hierarchical", "k-means"))
    centres = np.array([U[start == number].mean(axis=0) for number in range(3)])
    assert adjusted_rand_score(means, KMeans(3, init=centres, tol=0).fit_predict(U)) == 1
    assert adjusted_rand_score(means, start) < 1

    cluster, distance = partition(U, tree, 3, "k-medoids"), 1 - U @ U.T
    central = medoids(U, cluster)
    assert (distance[:, central].argmin(axis=1) == cluster).all()
    for number, row in enumerate(central):
        totals = distance[:, cluster == number].sum(axis=1)
        assert totals[row] == pytest.approx(totals[cluster == number].min())


@pytest.mark.parametrize("traced", [np.arange(40), np.arange(20)])
def test_only_true_branches_are_supported(traced):
    Z = planted(40, 2, apart=3)[0]
    tree = ward_tree(directions_of(Z))
    support = bootstrap_support(Z, tree, traced, np.random.default_rng(0))
    assert list(support[tree[:, 3] == 20]) == [1, 1]
    assert np.nanmax(support[(tree[:, 3] > 6) & (tree[:, 3] < 20)]) < 0.5
    assert np.isnan(support[-1])


def test_newick_by_hand():
    tree = np.array([[0, 1, 0.5, 2], [2, 3, 2, 3]])
    assert newick(tree, ["a_1", "O'Neil (2)", "c"], np.array([0.97, np.nan])) == (
        "(c:2.000000,('a_1':0.500000,'O''Neil (2)':0.500000)97:1.500000);\n"
    )


def test_peaks_that_vary_together_are_no_clusters():
    rng = np.random.default_rng(0)
    for _ in range(5):
        Z = rng.normal(size=(24, 2)) @ rng.normal(size=(2, 30)) + rng.normal(size=(24, 30))
        assert not cluster_structure(Z, rng).found
    assert cluster_structure(planted(24, 3)[0], rng).found


def test_two_alike_outliers_do_not_hide_each_other():
    Z = planted(30, 3)[0]
    Z[[4, 9]] = 6 + Z[[4, 9]] / 10
    assert np.flatnonzero(outliers(Z)[1]).tolist() == [4, 9]


def test_a_chain_of_near_neighbours_is_not_one_group():
    angles = np.radians([0, 10, 20, 33, 90])
    U = np.column_stack([np.cos(angles), np.sin(angles)])
    assert representatives(U, np.cos(np.radians(15))).tolist() == [1, 1, 1, 3, 4]


def test_statistics_agree_with_the_libraries():
    X, kind = planted(30, 3, features=4)
    X = X.round()
    auc, difference = association.against_the_rest(X, kind)
    assert auc[1, 2] == pytest.approx(roc_auc_score(kind == 1, X[:, 2]))
    assert difference[1, 2] == pytest.approx(X[kind == 1, 2].mean() - X[kind != 1, 2].mean())
    rho, p = association.rank_correlations(X, kind)
    assert (rho[0], p[0]) == pytest.approx(tuple(stats.spearmanr(X[:, 0], kind)))
    # Adjusted R squared is (F - 1) / (F + residual over model degrees of freedom).
    f = stats.f_oneway(*(X[kind == number, 0] for number in range(3))).statistic
    assert association.share_by_groups(X[:, :1], kind) == pytest.approx((f - 1) / (f + 27 / 2))


def test_a_group_foretells_the_clusters_that_hold_it_but_not_its_parts():
    four = np.arange(400) % 4
    assert association.foretold(four // 2, four) == pytest.approx(1)
    assert association.foretold(four, four // 2) == pytest.approx(0.5, abs=0.01)
    assert association.foretold(four // 2, four % 2) == 0


@pytest.mark.parametrize("apart", [10, 1e9])
def test_two_clusters_with_hardly_any_noise_are_found(apart):
    structure = cluster_structure(planted(16, 2, apart=apart)[0], np.random.default_rng(0))
    assert structure.found
    assert structure.best(structure.observed) == 2
