"""A user's scikit-learn estimator as the method."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import msclassify as ms
from msclassify.simulation.tables import TablePopulation

QUICK = {"repeats": 1, "permutations": 0, "jobs": 1}
STORABLE = [
    make_pipeline(StandardScaler(), SelectKBest(k=4), LogisticRegression()),
    make_pipeline(PCA(3, whiten=True), LogisticRegression(class_weight={"case": 2})),
    make_pipeline(StandardScaler(), ms.make("roc+umsa", n_features=4)),
    GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=GroupKFold(2)),
]


@pytest.fixture
def table():
    return TablePopulation(12, markers=4, effect=2).draw(20, 0)


@pytest.mark.parametrize("method", STORABLE, ids=["linear", "pca", "ours", "search"])
def test_the_saved_model_ranks_as_the_estimator_does(table, method, tmp_path):
    result = ms.discover(table, tmp_path, method=method, **QUICK, report=method is STORABLE[0])
    assert result.performance["auc"]["estimate"] > 0.9
    assert not hasattr(method, "classes_")
    own = clone(getattr(method, "estimator", method))
    own = own if method is not STORABLE[3] else clone(method)
    groups = {"groups": np.arange(40)} if method is STORABLE[3] else {}
    lead = own.fit(table.X, table.samples["class"], **groups).decision_function(table.X)
    calls = ms.load_model(tmp_path).predict(table)
    assert pd.Series(lead).corr(calls["probability_control"], method="spearman") > 0.999


def test_three_classes_keep_their_columns():
    table = TablePopulation(12, classes=3, markers=6, effect=3).draw(12, 0)
    table.samples["class"] = table.samples["class"].map(
        {"class0": "10", "class1": "9", "class2": "2"}
    )
    for method in (LogisticRegression(), SVC(kernel="linear"), ms.make("lda")):
        assert (
            ms.discover(table, method=method, **QUICK).performance["balanced_accuracy"]["estimate"]
            > 0.85
        )


def test_what_needs_a_pickle_is_validated_but_not_saved(table, tmp_path):
    forest = make_pipeline(SelectKBest(k=5), RandomForestClassifier(10))
    result = ms.discover(table, tmp_path, method=forest, **QUICK | {"permutations": 19})
    assert (result.verdict, len(result.panel)) == ("supported", 5)
    assert "without a pickle" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not (tmp_path / "model.h5").exists()
    assert (result.model.predict(table)["status"] == "ok").all()
    with pytest.raises(ms.InputError, match="without a pickle"):
        result.model.save(tmp_path / "model.h5")
    assert ms.load_result(tmp_path).performance == result.performance
    assert ms.discover(table, method=forest, **QUICK).performance == result.performance


def test_selection_on_noise_stays_at_chance():
    rng, errors = np.random.default_rng(0), []
    method = make_pipeline(SelectKBest(k=10), LogisticRegression())
    for _ in range(6):
        X, y = rng.normal(size=(40, 1000)), np.arange(40) % 2
        errors.append(ms.estimate_error(X, y, method, repeats=1, jobs=1))
    assert np.mean(errors) == pytest.approx(0.5, abs=0.1)


def test_estimators_compete_with_chains(table):
    methods = ["roc+lda", LogisticRegression(C=0.1), LogisticRegression()]
    assert [row["method"] for row in ms.discover(table, method=methods, **QUICK).methods] == [
        "roc+lda",
        "sklearn:LogisticRegression",
        "sklearn:LogisticRegression#2",
    ]


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (LinearRegression(), "classifier or pipeline"),
        (LogisticRegression, "classifier or pipeline"),
        (3, "classifier or pipeline"),
        (LogisticRegression(C=-1), "cannot be fitted"),
        (make_pipeline(ms.PeakTransformer(), SVC()), "leave the PeakTransformer out"),
    ],
)
def test_what_cannot_be_used_is_named(table, method, message):
    with pytest.raises(ms.InputError, match=message):
        ms.discover(table, method=method, **QUICK)
