import numpy as np
from scipy import stats
from sklearn.metrics import roc_auc_score

from msclassify.validation.design import StudyDesign
from msclassify.validation.univariate import univariate_statistics

X = np.random.default_rng(0).normal(size=(36, 6))
Y = np.arange(36) % 2


def test_two_groups_agree_with_scipy():
    table = univariate_statistics(X, StudyDesign.of(Y), 1, 2.0)
    p = stats.ttest_ind(X[Y == 1], X[Y == 0], equal_var=False).pvalue
    np.testing.assert_allclose(table["p"], p)
    np.testing.assert_allclose(table["q"], stats.false_discovery_control(p))
    np.testing.assert_allclose(table["auc"], [roc_auc_score(Y, x) for x in X.T])
    np.testing.assert_allclose(
        table["fold_change"], stats.gmean(2 ** X[Y == 1]) / stats.gmean(2 ** X[Y == 0])
    )


def test_pairs_get_the_paired_t_and_three_classes_the_f():
    paired = univariate_statistics(X, StudyDesign.of(Y, np.arange(36) // 2), 1, 2.0)
    np.testing.assert_allclose(paired["p"], stats.ttest_rel(X[1::2], X[::2]).pvalue)
    three = univariate_statistics(X, StudyDesign.of(np.arange(36) % 3), None, 2.0)
    np.testing.assert_allclose(three["p"], stats.f_oneway(X[::3], X[1::3], X[2::3]).pvalue)


def test_more_samples_of_a_subject_add_no_evidence():
    rows = np.tile(np.arange(36), 3)
    repeated = univariate_statistics(X[rows], StudyDesign.of(Y[rows], rows), 1, 2.0)
    np.testing.assert_allclose(
        repeated["p"], univariate_statistics(X, StudyDesign.of(Y), 1, 2.0)["p"]
    )


def test_a_batch_effect_changes_nothing():
    batch = np.where(np.arange(36) < 6, 1 - Y, Y)
    for multiplicity in ("sam", "korn"):
        plain, shifted = (
            univariate_statistics(
                X + shift * batch[:, None], StudyDesign.of(Y, batches=batch), 1, 2.0, multiplicity
            )
            for shift in (0, 10)
        )
        columns = ["fold_change", "auc", "p", "q", f"q_{multiplicity}"]
        np.testing.assert_allclose(shifted[columns], plain[columns], atol=0.005)
