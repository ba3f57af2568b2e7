"""The SVM and its multiclass forms, against scikit-learn and the primal problems."""

import cvxpy as cp
import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

from msclassify.core.catalogue import make
from msclassify.core.forms.kernel import KERNELS, Pairwise
from msclassify.core.forms.linear import Linear
from msclassify.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
POINTS = np.array([[3, 2, 1, 1, 0, 2, -1, 1, 1.5], [0, 1, -0.5, 2, 1, 0.5, -1, -2, 1]]).T


def blobs(n, p, k, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % (k + 1) % k
    return rng.normal(size=(n, p)) + 0.8 * rng.normal(size=(k, p))[y] + 0.5, y


def primal(form, X, y, C, W, b):
    """The objective, for numbers or for variables."""
    k = y.max() + 1
    own = np.eye(k)[y]
    F = X @ W + np.ones((len(X), 1)) @ cp.reshape(b, (1, k), order="C")
    lead = F - cp.sum(cp.multiply(own, F), axis=1, keepdims=True) @ np.ones((1, k))
    if form == "cs":
        loss = cp.max(lead + 1 - own, axis=1)
    else:
        loss = cp.multiply(1 - own, cp.pos(F + 1 / (k - 1) if form == "llw" else lead + 2))
    return (cp.sum_squares(W) + (form == "bsvm") * cp.sum_squares(b)) / 2 + C * cp.sum(loss)


@pytest.mark.parametrize(
    ("kernel", "weight"), [*((k, None) for k in KERNELS), ("linear", "balanced"), ("rbf", {0: 0.2})]
)
def test_two_classes_equal_svc(kernel, weight):
    X, y = blobs(60, 4, 2)
    options = {"C": 2, "kernel": kernel, "gamma": 0.05, "coef0": 0.1, "class_weight": weight}
    expected = SVC(tol=1e-8, **options).fit(X[:45], y[:45]).decision_function(X)
    found = make("svm", **options).fit(X[:45], y[:45]).decision_function(X)
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_votes_and_one_against_the_rest_equal_svc(kernel):
    X, y = blobs(120, 3, 4)
    peer = SVC(kernel=kernel, gamma=0.3, tol=1e-5, break_ties=True)
    ovo, ova = (
        make(n, kernel=kernel, gamma=0.3).fit(X[:60], y[:60]) for n in ("svm-ovo", "svm-ova")
    )
    np.testing.assert_array_equal(ovo.predict(X), peer.fit(X[:60], y[:60]).predict(X))
    expected = OneVsRestClassifier(peer).fit(X[:60], y[:60]).decision_function(X)
    np.testing.assert_allclose(ova.decision_function(X), expected, atol=1e-4)
    if kernel == "linear":
        np.testing.assert_allclose(ovo.coef_, -peer.coef_, atol=1e-4)
    else:
        assert not hasattr(ovo, "coef_")


def test_a_class_scores_its_worst_pair():
    # 1 beats 0 by 2, 0 beats 2 by 0.5, and 1 beats 2 by 3.
    form = Pairwise(Linear(np.eye(3), np.zeros(3)), 3, vote=False)
    assert form.scores(np.array([[2, -0.5, -3]])).tolist() == [[-2, 2, -3]]


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_far_origin_changes_nothing(kernel):
    X, y = blobs(40, 3, 3)
    near, far = (make("svm", kernel=kernel).fit(Z, y).decision_function(Z) for Z in (X, X + 1e7))
    np.testing.assert_allclose(far, near, atol=1e-5)


@pytest.mark.parametrize(
    ("form", "objective", "squares"),
    [
        ("ww", 18.33333, [0.66667, 2.00000]),
        ("bsvm", 18.63627, [0.56146, 2.01807]),
        ("cs", 6.35880, [0.12963, 1.00463]),
        ("llw", 6.08816, [0.29020, 0.40041]),
    ],
)
def test_joint_forms_on_nine_points(form, objective, squares):
    y = np.repeat([0, 1, 2], 3)
    svm = make("svm", multiclass=form, tol=1e-7).fit(POINTS, y)
    value = primal(form, POINTS, y, 1, svm.coef_.T, svm.intercept_).value
    assert value == pytest.approx(objective, abs=1e-5)
    np.testing.assert_allclose((svm.coef_**2).sum(axis=0), squares, atol=1e-5)


@pytest.mark.parametrize("form", ["ww", "bsvm", "cs", "llw"])
@pytest.mark.parametrize(("n", "p", "k", "C"), [(30, 3, 3, 1), (40, 8, 6, 2), (20, 40, 4, 0.02)])
def test_joint_forms_solve_their_primals(form, n, p, k, C):
    X, y = blobs(n, p, k, seed=p)
    W, b = cp.Variable((p, k)), cp.Variable(k)
    rules = {"cs": [b == 0], "llw": [cp.sum(W, axis=1) == 0, cp.sum(b) == 0]}.get(form, [])
    best = cp.Problem(cp.Minimize(primal(form, X, y, C, W, b)), rules).solve(cp.CLARABEL)
    svm = make("svm", multiclass=form, C=C, tol=1e-7).fit(X, y)
    assert primal(form, X, y, C, svm.coef_.T, svm.intercept_).value == pytest.approx(best, rel=1e-5)
    np.testing.assert_allclose(svm.coef_.T, W.value, atol=1e-4)


def test_a_small_c_is_solved_at_the_default_tolerance():
    X, y = blobs(40, 3, 4)
    W, b = cp.Variable((3, 4)), cp.Variable(4)
    cp.Problem(cp.Minimize(1e3 * primal("ww", X, y, 1e-3, W, b))).solve(cp.CLARABEL)
    found = make("svm-ww", C=1e-3).fit(X, y).coef_.T
    np.testing.assert_allclose(found, W.value, atol=0.01 * np.abs(W.value).max())


def test_joint_forms_reduce_to_known_machines():
    X, y = blobs(40, 3, 2)
    w = {form: make(f"svm-{form}", tol=1e-7).fit(X, y).coef_ for form in ("ww", "llw", "cs")}
    # coef_ is w_1 - w_0, which is twice w_1.
    np.testing.assert_allclose(
        w["ww"] / 2, SVC(kernel="linear", tol=1e-8).fit(X, y).coef_, atol=1e-4
    )
    half = SVC(kernel="linear", C=0.5, tol=1e-8).fit(X, y)
    np.testing.assert_allclose(w["llw"] / 2, half.coef_, atol=1e-4)
    options = {"fit_intercept": False, "tol": 1e-8, "max_iter": 10**6, "random_state": 0}
    hinge = LinearSVC(C=2, loss="hinge", **options).fit(X, y)
    np.testing.assert_allclose(w["cs"], hinge.coef_, atol=1e-4)
    X, y = blobs(40, 3, 4)
    peer = LinearSVC(multi_class="crammer_singer", **options).fit(X, y)
    np.testing.assert_allclose(make("svm-cs", tol=1e-7).fit(X, y).coef_, peer.coef_, atol=1e-4)


def test_reaching_the_cap_warns():
    X, y = blobs(30, 2, 3)
    with pytest.warns(ConvergenceWarning, match="standardize"):
        make("svm-cs").fit(1e4 * X, y)


@pytest.mark.parametrize(
    "bad",
    [
        {"C": 0},
        {"tol": -1},
        {"kernel": "cubic"},
        {"gamma": "scale"},
        {"multiclass": "all"},
        {"class_weight": "even"},
        {"class_weight": {"7": 2}},
    ],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        make("svm", **bad).fit(*blobs(12, 2, 2))
