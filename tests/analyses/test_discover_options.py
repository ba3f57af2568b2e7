import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.simulation.tables import TablePopulation

POPULATION = TablePopulation(markers=4, effect=1.2)


def run(table, out=None, **options):
    quick = {"method": "roc+logistic", "repeats": 2, "permutations": 0, "jobs": 1, "report": False}
    return ms.discover(table, out, **quick | options)


@pytest.fixture
def table():
    return POPULATION.draw(40, 0, batches=3)


def test_default_chains_recover_the_markers(table):
    result = run(table, method=None, permutations=19)
    assert result.verdict == "supported"
    assert set(result.panel["feature"][:4]) == {"f0", "f1", "f2", "f3"}
    assert len(result.panel) <= 20
    assert sum(method["chosen"] for method in result.methods) == pytest.approx(1)
    assert result.positive == "case"


def test_the_order_of_rows_does_not_matter(table):
    rows = np.random.default_rng(0).permutation(80)
    shuffled = ms.FeatureTable(table.X[rows], table.samples.iloc[rows], table.features)
    pd.testing.assert_frame_equal(run(shuffled).predictions, run(table).predictions)


def test_a_blind_set_changes_nothing_but_its_own_figures(table):
    table.samples["split"] = np.resize(["train", "train", "Test"], 80)
    blind = (table.samples["split"] == "Test").to_numpy()
    first = run(table, test="split=test")
    table.samples.loc[blind, "class"] = table.samples["class"][blind].map(
        {"case": "control", "control": "case"}
    )
    second = run(table, test="split=test")
    assert (first.n_samples, first.test["n_samples"]) == (54, 26)
    assert first.performance == second.performance
    assert first.test["performance"]["auc"]["estimate"] == pytest.approx(
        1 - second.test["performance"]["auc"]["estimate"]
    )
    assert first.test["delong_p"] < 0.01


@pytest.mark.parametrize("figure", ["sensitivity", "specificity"])
def test_the_operating_point_holds_on_new_subjects(figure):
    result = run(POPULATION.draw(150, 0), **{figure: 0.95})
    later = ms.evaluate(result.model, POPULATION.draw(1000, 1))
    assert result.performance[figure]["estimate"] == pytest.approx(0.95, abs=0.03)
    assert later.performance[figure]["estimate"] == pytest.approx(0.95, abs=0.03)


def test_prevalence_moves_probabilities_and_not_calls(table):
    equal, rare = (run(table, prevalence=share).model.predict(table) for share in (None, 0.01))
    odds = equal["probability_case"] / equal["probability_control"]
    np.testing.assert_allclose(rare["probability_case"] / rare["probability_control"], odds / 99)
    assert list(rare["prediction"]) == list(equal["prediction"])


def test_covariates_alone_the_panel_alone_and_both():
    table, rng = POPULATION.draw(100, 0), np.random.default_rng(0)
    case = (table.samples["class"] == "case").to_numpy()
    table.samples["CA19-9"] = np.exp(rng.normal(1.5 * case)).round(2).astype(str)
    table.samples["sex"] = rng.choice(["F", "m", "M ", ""], 200)
    figures = run(table, covariates="ca19-9,sex").covariates
    auc = {name: figures[name]["auc"]["estimate"] for name in ("covariates", "panel", "both")}
    assert auc["covariates"] == pytest.approx(0.856, abs=0.06)  # Phi(1.5 / sqrt(2))
    assert auc["both"] > auc["panel"] > auc["covariates"]
    assert figures["auc_added"]["low"] > 0


def test_a_fixed_panel_by_name_or_from_a_file(table, tmp_path):
    result = run(table, tmp_path, features="f1,f30", method=None)
    assert sorted(result.panel["feature"]) == ["f1", "f30"]
    assert (
        run(table, features=tmp_path / "panel.csv", method=None).performance == result.performance
    )


def test_sites(table):
    result = run(table, validation="leave-one-batch-out", per_batch=True)
    assert result.validation["splits"] == 3
    assert [sorted(site["validated_on"]) for site in result.per_batch] == [
        ["B1", "B2"],
        ["B0", "B2"],
        ["B0", "B1"],
    ]
    assert (
        np.mean(
            [f["auc"]["estimate"] for s in result.per_batch for f in s["validated_on"].values()]
        )
        > 0.7
    )


def test_a_wrong_label_is_pointed_out():
    table = TablePopulation(markers=4, effect=3).draw(20, 0)
    table.samples.loc["R3", "class"] = "case"
    assert [suspect["sample"] for suspect in run(table).suspects] == ["S3"]


def test_copies_under_two_names_are_one_subject_and_reported(table):
    table.X[1] = table.X[0]
    result = run(table)
    assert (result.n_samples, result.n_subjects) == (80, 79)
    assert "S0 and S1" in next(f["message"] for f in result.findings if f["kind"] == "duplicate")


def test_abstentions_are_counted_and_still_scored():
    result = run(
        TablePopulation().draw(20, 0),
        method="weighted-voting",
        config={"methods": {"weighted-voting": {"n_features": 20}}},
    )
    assert min(result.no_calls.values()) > 0.1
    assert np.sum(result.confusion) == pytest.approx(40)


def test_small_sample_study():
    result = run(
        POPULATION.draw(12, 0),
        method="ttest+dlda",
        max_panel=3,
        small_sample=True,
        estimators="bolstered",
    )
    bias = {row["estimator"]: row["bias"] for row in result.small_sample["estimators"]}
    assert bias["resubstitution"] < -0.05
    assert abs(bias["leave-one-out"]) < 0.07
    assert [point["n_subjects"] for point in result.small_sample["learning_curve"]] == [
        5,
        10,
        15,
        19,
    ]
    assert result.error_estimates[0]["optimistic"]


@pytest.mark.parametrize(
    ("names", "positive"),
    [
        (("Healthy", "HCC"), "HCC"),
        (("benign", "normal"), "benign"),
        (("abnormal", "normal"), "abnormal"),
        (("no_metastasis", "metastasis"), "metastasis"),
        (("ER-", "ER+"), "ER+"),
        (("0", "1"), "1"),
        (("ALL", "AML"), None),
    ],
)
def test_the_positive_class_is_named_only_where_it_is_plain(table, names, positive):
    table.samples["class"] = np.repeat(names, 40)
    result = run(table, repeats=1, max_panel=1)
    assert result.positive == positive
    assert ("sensitivity" in result.performance) == (positive is not None)
    assert set(result.per_class) == set(names)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "stage"}, "no column 'stage'"),
        ({"classes": "case"}, "two classes are needed"),
        ({"positive": "tumour"}, "there is no 'tumour'"),
        ({"method": "roc"}, "must end in a classifier"),
        ({"method": "svn-rfe+svm"}, "did you mean 'svm-rfe'"),
        ({"folds": 50}, "too few subjects"),
        ({"test": "batch=B9"}, "there is no 'B9'"),
        ({"group": "class"}, "too few subjects"),
        ({"specificity": 0.99}, r"at least 99 subjects of the class control.*0\.97 at most"),
        ({"order": "patient"}, "must hold numbers"),
        ({"confounders": "age"}, "no column 'age'"),
        ({"features": "f999"}, "no feature 'f999'"),
        ({"config": {"methods": {"logistic": {"D": 1}}}}, "no parameter 'D'"),
        ({"validation": "leave-one-batch-out", "batch": "none"}, "several batches"),
    ],
)
def test_bad_options_are_named(table, options, message):
    with pytest.raises(ms.InputError, match=message):
        run(table, **options)
