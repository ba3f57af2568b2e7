import numpy as np

from msclassify.core.classification.lda import LDA
from msclassify.core.classification.svm import SVM
from msclassify.estimator import Training
from msclassify.validation import recipe


def test_thinning_keeps_the_shares_of_classes_and_all_of_a_rare_one():
    y = np.repeat([0, 1, 2], [5970, 4000, 30])
    thin = Training(np.arange(10000.0)[:, None], y, np.arange(3)).thinned(1000)
    assert np.bincount(thin.y).tolist() == [597, 400, 30]
    assert thin.X[thin.y == 1, 0].tolist() == list(range(5970, 9970, 10))


def test_only_methods_with_a_gram_matrix_learn_from_fewer_rows(monkeypatch):
    monkeypatch.setattr(recipe, "MOST_GRAM_ROWS", 100)
    X, y = np.random.default_rng(0).normal(size=(200, 3)), np.repeat([0, 1], 100)
    stage = recipe.Stage(Training(X, y, np.arange(2)))
    for method, rows in ((SVM, slice(None, None, 2)), (LDA, slice(None))):
        fitted = stage.fit(recipe.Step(method.__name__, method(), False, frozenset()), None)
        wanted = method().fit(X[rows], y[rows]).decision_function(X)
        np.testing.assert_allclose(fitted.decision_function(X), wanted)
