"""What guards a single call: resemblance to training, two thresholds, and the model's verdict."""

import numpy as np
import pandas as pd
import pytest

import msclassify as ms

QUICK = {"method": "roc+lda", "repeats": 2, "permutations": 19, "jobs": 1}
LEVELS = np.random.default_rng(0).normal(10, 2, 60)


def cohort(n, seed, effect=2.0):
    rng, case = np.random.default_rng(seed), np.arange(n) % 2
    X = LEVELS + 0.3 * rng.normal(size=(n, 60))
    X[:, :3] += 0.3 * effect * case[:, None]
    frame = pd.DataFrame(2**X, [f"s{seed}_{i}" for i in range(n)]).add_prefix("protein")
    return frame, np.where(case, "case", "control")


@pytest.fixture(scope="module")
def found():
    frame, labels = cohort(60, 1)
    return ms.discover(frame, samples=labels, **QUICK)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda X: X[:, np.random.default_rng(0).permutation(60)],
        lambda X: np.roll(X, 1, axis=1),
        lambda X: 2 ** np.random.default_rng(9).normal(10, 2, X.shape),
    ],
)
def test_rows_unlike_training_get_no_call_and_good_ones_keep_theirs(found, spoil):
    new = cohort(100, 2)[0]
    assert np.mean(found.model.predict(new)["status"] == "ok") >= 0.97
    calls = found.model.predict(pd.DataFrame(spoil(new.to_numpy()), new.index, new.columns))
    assert calls["prediction"].isna().all()


def test_a_row_of_the_panel_alone_is_called_rightly_or_not_at_all(found):
    new, labels = cohort(100, 2)
    new.loc[:, ~new.columns.isin(found.model.panel)] = np.nan
    called = found.model.predict(new)["prediction"].to_numpy()
    assert np.mean(pd.notna(called) & (called != labels)) <= 0.1


def test_calls_carry_the_verdict_in_the_file_and_on_the_page(tmp_path):
    frame, labels = cohort(40, 1, effect=0)
    model = ms.discover(frame, samples=labels, **QUICK).model
    ms.predict(model, cohort(6, 2)[0], tmp_path / "calls.csv", report=True)
    assert set(pd.read_csv(tmp_path / "calls.csv")["model_verdict"]) == {"not_supported"}
    assert "verdict is not supported" in (tmp_path / "calls.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("effect", "verdict"), [(0, "not_supported"), (2, "supported")])
def test_a_blind_set_can_contradict_the_validation(effect, verdict, tmp_path):
    (training, known), (blind, later) = cohort(60, 1), cohort(60, 2, effect)
    frame = pd.concat([training, blind])
    frame = frame.assign(**{"class": np.r_[known, later], "set": np.repeat(["a", "b"], 60)})
    result = ms.discover(frame, tmp_path / "out", test="set=b", **QUICK)
    assert result.verdict == ms.load_model(tmp_path / "out").verdict == verdict
    assert result.reason.startswith("The blind set contradicts") == (effect == 0)


def test_one_mistake_in_twenty_is_supported():
    frame, labels = cohort(20, 3, effect=5)
    labels[0] = "case"
    result = ms.discover(frame, samples=labels, **QUICK | {"permutations": 39})
    assert result.verdict == "supported"
    assert result.performance["auc"]["low"] > 0.55


def test_two_thresholds_leave_an_inconclusive_zone(tmp_path):
    frame, labels = cohort(200, 1, effect=0.8)
    rates = {"sensitivity": 0.95, "specificity": 0.95, "positive": "case"}
    result = ms.discover(frame, tmp_path / "out", samples=labels, **rates, **QUICK)
    new, truth = cohort(2000, 2, effect=0.8)
    calls = ms.predict(tmp_path / "out", new)
    between, stated = calls["status"] == "inconclusive", result.summary["two_thresholds"]
    assert calls["prediction"][between].isna().all()
    assert calls["probability_case"][between].notna().all()
    assert between.mean() == pytest.approx(stated["inconclusive"]["estimate"], abs=0.12)
    assert between.mean() > 0.2
    for name, other in (("case", "control"), ("control", "case")):
        assert np.mean(calls["prediction"][truth == name] == other) < 0.1
    later = ms.evaluate(result.model, new, samples=truth).summary["two_thresholds"]
    assert later["inconclusive"]["estimate"] == pytest.approx(between.mean())
    assert "inconclusive" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_very_major_errors_are_the_missed_and_batches_weigh_alike_in_both():
    frame, labels = cohort(200, 1, effect=0.8)
    rates = {"sensitivity": 0.9, "specificity": 0.9}
    model = ms.discover(frame, samples=np.where(labels == "case", "R", "S"), **rates, **QUICK).model
    # Three in four resistant isolates are in the batch where they are easy to tell.
    (easy, first), (hard, second) = cohort(300, 2, effect=2), cohort(300, 3, effect=0.2)
    new = pd.concat([easy.assign(batch="a"), hard.assign(batch="b")])
    new["class"] = np.where(np.r_[first, second] == "case", "R", "S")
    rare = (new["batch"] == "a") == (new["class"] == "S")
    new = new[~rare | (np.arange(600) % 300 < 100)]
    scores = ms.evaluate(model, new).summary
    errors, between = scores["resistance"], scores["two_thresholds"]
    assert (errors["very_major"], errors["major"]) == (between["missed"], between["false_alarms"])
    calls = model.predict(new).set_index("sample")["prediction"][new.index]
    cells = [new["class"], new["batch"]]
    missed, undecided = (each.groupby(cells).mean() for each in (calls == "S", calls.isna()))
    assert between["missed"]["estimate"] == pytest.approx(missed["R"].mean())
    assert between["inconclusive"]["estimate"] == pytest.approx(undecided.mean())


def test_a_model_that_reaches_both_rates_has_no_inconclusive_zone():
    frame, labels = cohort(60, 1, effect=5)
    model = ms.discover(frame, samples=labels, sensitivity=0.9, specificity=0.9, **QUICK).model
    new, truth = cohort(100, 2, effect=5)
    assert np.mean(model.predict(new)["prediction"] == truth) > 0.95


def test_an_adapted_or_saved_model_keeps_its_guard(found, tmp_path):
    local, labels = cohort(20, 3)
    ms.adapt(found.model, local, tmp_path / "adapted.h5", samples=labels)
    shifted = pd.DataFrame(np.roll(local, 1, axis=1), local.index, local.columns)
    assert ms.predict(tmp_path / "adapted.h5", shifted)["prediction"].isna().all()
