"""``compare`` against limma, planted truth and hand calculations."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit
from scipy.stats import t as student
from typer.testing import CliRunner

import msclassify as ms
from msclassify.analyses.compare.dose_response import DoseSeries
from msclassify.analyses.compare.moderated import ModeratedFit
from msclassify.app.saved import saved_at
from msclassify.app.workspace import Workspace
from msclassify.cli.commands import app
from msclassify.simulation import Design, draw_population, draw_study

LIMMA = Path(__file__).parent / "limma"
AS_IT_IS = {"config": {"microarray": {"log": False, "normalize": "none"}}, "log_base": 2}
TWO = ["control", "treated"]
DOSES = np.repeat([0, 0.04, 0.12, 0.37, 1.11, 3.33, 10, 30], 3)


def table(shift=0.0, seed=0, features=60, **columns):
    """Log2 values with an SD of 0.2. The first five features gain ``shift``, row by row."""
    sheet, rng = (
        pd.DataFrame(columns).rename(columns={"label": "class"}),
        np.random.default_rng(seed),
    )
    X = rng.uniform(6, 12, features) + rng.normal(0, 0.2, (len(sheet), features))
    X[:, :5] += np.reshape(shift, (-1, 1))
    return pd.concat([sheet, pd.DataFrame(X).add_prefix("f")], axis=1).rename(index="r{}".format)


def run(frame, out=None, **options):
    return ms.compare(frame, out, **AS_IT_IS | options)


def said(result, kind):
    return " ".join(each["message"] for each in result.findings if each["kind"] == kind)


def found(result):
    return set(result.statistics.query("q <= 0.05")["feature"])


def terms(result):
    return {each["source"] or each["what"]: each["status"] for each in result.summary["terms"]}


PLANTED = {f"f{number}" for number in range(5)}


@pytest.mark.parametrize(
    "name", ["unpaired", "paired", "batches", "three", "even", "even_three", "trend"]
)
def test_it_agrees_with_limma(name):
    result = run(LIMMA / f"{name}.csv", trend="dose" if name == "trend" else None, samples=None)
    expected = pd.read_csv(LIMMA / f"{name}_expected.csv", index_col=0)
    ours = result.statistics.set_index("feature").loc[expected.index]
    ours["logFC"], ours["CI.L"], ours["CI.R"] = (
        np.log2(ours[column]) for column in ("fold_change", "fold_low", "fold_high")
    )
    ours = ours.rename(columns={"f": "F", "p": "P.Value", "q": "adj.P.Val"})
    np.testing.assert_allclose(ours[expected.columns], expected, rtol=1e-7, atol=1e-12)
    assert (result.summary["moderation"]["prior_df"] is None) == name.startswith("even")


@pytest.mark.parametrize("name", ["gaps", "pair_gaps"])
def test_with_gaps_each_fit_is_that_of_limma(name):
    result = run(LIMMA / f"{name}.csv", samples=None)
    fit, prior = (
        pd.read_csv(LIMMA / f"{name}_expected.csv", index_col=0),
        result.summary["moderation"],
    )
    ours, df = result.statistics.set_index("feature").loc[fit.index], fit["df"] + prior["prior_df"]
    squares = fit["df"] * fit["sigma"].fillna(0) ** 2 + prior["prior_df"] * prior["prior_variance"]
    t = fit["logFC"] / fit["unscaled"] / np.sqrt(squares / df)
    expected = np.column_stack([fit["logFC"], t, 2 * student.sf(t.abs(), df)])
    np.testing.assert_allclose(ours[["difference", "t", "p"]], expected, rtol=1e-7, atol=1e-9)


def test_gaps_do_not_hide_how_much_the_variances_differ():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(6, 2000)) / np.sqrt(rng.chisquare(6, 2000))
        X[1:][rng.random((5, 2000)) < 0.5] = np.nan
        fit = ModeratedFit.of(X, np.repeat([[0.0], [1.0]], 3, axis=0), np.ones((6, 1)), 0 * X[0])
        assert fit.prior_df == pytest.approx(6, rel=0.5)


def test_spots_are_averaged_and_add_no_evidence():
    cultures = table(np.repeat([0, 1], 3), label=np.repeat(TWO, 3), sample=list("abcdef"))
    spots = cultures.loc[cultures.index.repeat(4)].reset_index(drop=True).rename(index="m{}".format)
    spots.iloc[:, 2:] += np.tile([[0.1], [-0.1], [0.02], [-0.02]], (6, 1))
    once, four = run(cultures), run(spots)
    pd.testing.assert_frame_equal(once.statistics, four.statistics)
    assert four.summary["moderation"]["residual_df"] == 4
    assert (four.summary["compared"], said(four, "preparations")) == ("subjects", "")
    by_subject = run(spots.rename(columns={"sample": "flask"}), group="flask")
    np.testing.assert_allclose(by_subject.statistics["p"], once.statistics["p"])


@pytest.mark.parametrize("column", ["sample", "flask"])
def test_one_preparation_a_class_is_said_to_be_that(column):
    frame = table(
        np.repeat([0, 2], 4), label=np.repeat(TWO, 4), **{column: np.repeat(["a", "b"], 4)}
    )
    result = run(frame, group="flask" if column == "flask" else None)
    assert (result.summary["compared"], result.n_subjects) == ("spots", 2)
    assert result.headline.endswith("differ between these preparations")
    assert "differences are between those preparations" in said(result, "preparations")
    assert found(result) >= PLANTED


def test_two_cultures_a_class_are_found_only_if_their_spots_are_alike():
    culture, label = np.tile(np.repeat(["1", "2"], 4), 2), np.repeat(TWO, 8)
    frame = table(label=label, culture=[f"flask {number}" for number in culture])
    assert run(frame).n_subjects == 16
    frame.iloc[:, 2:] += np.random.default_rng(1).normal(0, 0.5, (4, 60)).repeat(4, axis=0)
    result = run(frame)
    assert (result.n_subjects, result.summary["moderation"]["residual_df"]) == (4, 2)


def spotted(cultures, spots, seed):
    """No effect. Nothing in the names or their order tells which rows share a culture."""
    rng = np.random.default_rng(seed)
    frame = table(seed=seed, label=np.repeat(TWO, cultures * spots))
    frame.iloc[:, 1:] += rng.normal(0, 0.4, (2 * cultures, 60)).repeat(spots, axis=0)
    frame["flask"] = np.repeat([f"c{number}" for number in range(2 * cultures)], spots)
    return frame.iloc[rng.permutation(len(frame))].set_axis(frame.index)


@pytest.mark.parametrize(("cultures", "spots"), [(2, 2), (2, 4), (3, 4), (3, 12), (8, 3)])
def test_look_alikes_count_once_and_stay_subjects(cultures, spots):
    named = spotted(cultures, spots, seed=1)
    result, unnamed = run(named.drop(columns="flask")), named.drop(columns="flask")
    pd.testing.assert_frame_equal(result.statistics, run(named, group="flask").statistics)
    assert result.n_subjects == len(named)
    assert f"form {2 * cultures} groups" in str(result.summary["design"])
    for stated in (run(unnamed, group="none"), run(unnamed.assign(patient=unnamed.index))):
        assert stated.summary["moderation"]["residual_df"] == len(named) - 2


def test_what_a_batch_shares_makes_no_look_alikes():
    batch = np.repeat([0, 1, 2, 3, 0, 4, 5, 6], 3)
    frame = table(label=np.repeat(TWO, 12), batch=[f"b{number}" for number in batch])
    frame.iloc[:, 2:] += np.random.default_rng(1).normal(0, 0.5, (7, 60))[batch]
    assert run(frame).summary["class_sizes"] == {"control": 12, "treated": 12}


def test_unnamed_spots_of_one_culture_a_class_are_no_evidence():
    small = {"mz_min": 2000, "mz_max": 10000, "points": 4000, "markers": 0}
    study = draw_study(draw_population(Design(subjects=4, replicates=4, **small), 0), seed=0)
    culture = np.array([study.sample_name(row) for row in range(len(study))])
    rows = np.flatnonzero(np.isin(culture, [culture[study.labels == r][0] for r in (0, 1)]))
    spectra = [ms.Spectrum(study[r].mz, study[r].intensity, {"name": f"x{r}"}) for r in rows]
    sheet = pd.DataFrame({"spectrum": [f"x{r}" for r in rows], "class": study.labels[rows]})
    with pytest.raises(ms.InputError, match=r"as alike as spots of 2 prep.*--group none"):
        ms.compare(spectra, samples=sheet, jobs=1)
    assert ms.compare(spectra, samples=sheet, jobs=1, group="none").n_subjects == 8


def test_the_prior_variance_follows_a_covariate():
    rng, covariate = np.random.default_rng(0), np.linspace(-1, 0, 4000)
    X = rng.normal(size=(6, 4000)) * np.exp(covariate)
    fit = ModeratedFit.of(X, np.repeat([[0.0], [1.0]], 3, axis=0), np.ones((6, 1)), covariate)
    np.testing.assert_allclose(fit.prior_variance, np.exp(2 * covariate), rtol=0.1)
    assert np.mean(fit.t_test()[1][0, -1000:] <= 0.05) == pytest.approx(0.05, abs=0.02)


def test_one_class_with_one_preparation_borrows_the_scatter_of_the_other():
    result = run(table(label=np.repeat(TWO, 3), sample=list("aaabcd")))
    assert result.summary["class_sizes"] == {"control": 1, "treated": 3}
    assert "one preparation of control" in said(result, "preparations")


def test_the_control_decides_the_direction():
    frame = table(np.repeat([0, 1, -2], 3), label=np.repeat(["wt", "a", "b"], 3))

    def first(**options):
        row = run(frame, **options).statistics.set_index("feature").loc["f0"]
        return row["compared"], round(np.log2(row["fold_change"]))

    assert first() == ("b", -2)
    assert first(positive="a") == ("a", 1)
    assert first(control="B") == ("a", 3)
    assert first(classes="a,b", positive="a") == ("a", 3)
    contrasts = run(frame).contrasts.query("feature == 'f0'").set_index("compared")
    assert contrasts["difference"].round().to_dict() == {"a": 1, "b": -2}
    assert run(table(label=np.repeat(["10", "2", "30"], 2))).summary["control"] == "2"


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"plate": list("xxxyyy")}, "batch (plate)"),
        ({"order": [1, 2, 3, 4, 5, 6]}, "acquired in order"),
        ({"sex": list("FFFMMM")}, "that of sex"),
    ],
)
def test_a_confounded_run_is_named(columns, cause):
    result = run(table(label=np.repeat(TWO, 3), **columns), confounders="sex" * ("sex" in columns))
    assert result.confounded
    assert cause in result.reason
    assert "confounded" in result.headline


def test_a_sound_run_is_not_confounded():
    frame = table(label=np.repeat(TWO, 3), order=[1, 4, 5, 2, 3, 6], batch=list("abcdef"))
    result = run(frame)
    assert (result.confounded, terms(result), said(result, "run_order")) == (False, {}, "")


def test_days_that_hold_every_class_are_blocks():
    day = np.tile([0, 1, 2], 2)
    dates = [f"2024-03-0{number + 1}" for number in day]
    result = run(table(np.repeat([0, 1.2], 3) + 3 * day, label=np.repeat(TWO, 3), date=dates))
    assert result.summary["moderation"]["residual_df"] == 2
    assert found(result) >= PLANTED


def test_a_confounder_is_allowed_for():
    age = np.r_[np.linspace(30, 60, 10), np.linspace(45, 75, 10)].round()
    frame = table(age / 10, label=np.repeat(TWO, 10), age=age)
    assert found(run(frame.assign(age=frame["age"].astype(str)), confounders="none")) >= PLANTED
    result = run(frame)
    assert (terms(result), found(result) & PLANTED) == ({"age": "used"}, set())


def test_a_peak_that_one_class_lacks_counts_unless_others_come_and_go():
    frame = table(label=np.repeat(TWO, 3))
    frame.loc[["r0", "r1", "r2"], "f0"] = 0
    assert found(run(frame)) == {"f0"}
    for number in range(1, 9):
        frame.loc[["r0", "r1", "r4"], f"f{number}"] = 0
    result = run(frame)
    # Each of the eight would fall in line with the classes in 2 of its 64 patterns.
    assert result.statistics.set_index("feature").loc["f0", "p"] == pytest.approx(8 / 32 / 60)
    assert (found(result), "f0" in said(result, "sporadic")) == (set(), True)


def with_gaps(frame, share, seed=1):
    values = frame.filter(regex=r"^f\d")
    return frame.assign(**values.mask(np.random.default_rng(seed).random(values.shape) < share))


@pytest.mark.parametrize("share", [0.1, 0.3, 0.5])
def test_gaps_are_no_evidence(share):
    result = run(with_gaps(table(label=np.repeat(TWO, 4), features=2000), share))
    tested = result.statistics.dropna(subset="t")
    assert np.mean(tested["p"] <= 0.05) == pytest.approx(0.05, abs=0.015)
    assert found(result) <= set(tested["feature"])
    assert "stood in" not in str(result.summary["steps"])


def test_a_gap_in_one_spot_leaves_the_mean_of_the_others():
    cultures = table(label=np.repeat(TWO, 3), sample=list("abcdef"))
    spots = cultures.loc[cultures.index.repeat(2)].reset_index(drop=True).rename(index="m{}".format)
    spots.iloc[::2, 2:30] = np.nan
    pd.testing.assert_frame_equal(run(spots).statistics, run(cultures).statistics)


def test_a_feature_that_a_class_has_no_value_of_is_reported(tmp_path):
    frame = table(label=np.repeat(TWO, [4, 3]))
    frame.loc[["r0", "r1", "r2", "r3"], ["f0", "f1"]] = frame.loc["r4", "f1"] = np.nan
    result = run(frame, out := tmp_path / "out")
    rows = result.statistics.set_index("feature")
    assert found(result) == {"f0"}
    assert list(rows.loc["f0", ["absent_in", "n_measured"]]) == ["control", 3]
    assert rows.loc["f0", ["fold_change", "difference", "t"]].isna().all()
    # Two values miss the controls in 3 of 21 ways, and either class could have been missed.
    assert rows.loc["f1", "p"] == pytest.approx(2 * 3 / 21)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert ("absent in control" in page, "could not be drawn" in page) == (True, False)
    pd.testing.assert_frame_equal(ms.load_result(out).statistics, result.statistics)
    assert found(run(with_gaps(frame, 0.4).assign(f0=frame["f0"]))) == set()


def test_gaps_that_come_with_a_batch_are_no_finding():
    frame = table(label=np.repeat(TWO, [10, 30]), batch=np.repeat(["a", "b"], 20))
    frame.loc[frame["batch"] == "a", "f0"] = np.nan
    assert run(frame).statistics.set_index("feature").loc["f0", "p"] == pytest.approx(1)


def test_the_classes_that_have_a_feature_are_still_compared():
    frame = table(np.repeat([0, 0, 2], 3), label=np.repeat(["control", "a", "b"], 3))
    frame.loc[["r3", "r4", "r5"], ["f0", "f9"]] = np.nan
    result = run(frame)
    rows = result.contrasts.set_index(["feature", "compared"])
    assert found(result) >= {"f0", "f9"}
    assert rows.loc["f0", "absent_in"].to_dict() == {"a": "a", "b": ""}
    assert rows.loc[("f0", "b"), "difference"] == pytest.approx(2, abs=0.5)
    assert rows.loc[("f9", "b"), "q"] > 0.05


def test_a_dose_series_rests_on_its_measured_values(tmp_path):
    frame = with_gaps(table(logistic(DOSES, 1, 5, 1, 1.5), dose=DOSES), 0.2)
    frame.loc[DOSES < 30, "f9"] = np.nan
    row = run(frame, tmp_path / "out", trend="dose").statistics.set_index("feature").loc["f0"]
    assert row["ec50_low"] < 1 < row["ec50_high"]
    assert row["correlation"] == pytest.approx(frame["f0"].corr(frame["dose"], "spearman"))
    assert "could not be drawn" not in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_features_without_scatter_break_nothing():
    frame = table(label=np.repeat(TWO, 3), patient=list("abcabc")).assign(f0=[1, 2, 3, 1, 2, 3])
    rows = run(frame).statistics.set_index("feature")
    assert (rows.loc["f0", "p"], rows["p"].notna().all()) == (1, True)
    alone = run(table(label=np.repeat(TWO, 3), features=1).assign(f0=[1, 2, 3, 4, 5, 6.0]))
    assert alone.statistics["t"][0] == pytest.approx(3 / np.sqrt(2 / 3))


def test_an_unknown_scale_gives_differences_only():
    result = run(table(np.repeat([0, 2], 3), label=np.repeat(TWO, 3)), log_base=None)
    assert result.statistics["fold_change"].isna().all()
    assert result.statistics["difference"][0] == pytest.approx(2, abs=0.5)
    assert "--log-base" in said(result, "scale")


def logistic(dose, bottom, top, ec50, hill):
    return np.log2(bottom + (top - bottom) * dose**hill / (dose**hill + ec50**hill))


def test_the_curve_is_that_of_a_general_solver_whatever_the_batches_add():
    values = logistic(DOSES, 100, 700, 1.5, 1.3) + np.random.default_rng(0).normal(0, 0.05, 24)
    best, covariance = curve_fit(logistic, DOSES, values, (100, 700, 1.5, 1.3))
    curve = DoseSeries(DOSES, np.ones((24, 1)), 2).curve(values)
    assert [2**curve.bottom, 2**curve.top, curve.ec50, curve.hill] == pytest.approx(best, rel=0.05)
    reach = 2.09 * np.sqrt(covariance[2, 2])
    assert [curve.ec50_low, curve.ec50_high] == pytest.approx(best[2] + [-reach, reach], rel=0.05)
    batches = np.tile(np.eye(3), (8, 1))
    shifted = DoseSeries(DOSES, batches, 2).curve(values + batches @ [0, 2, -1])
    assert shifted.ec50 == pytest.approx(curve.ec50, rel=0.01)


def test_only_a_series_that_levels_off_gets_a_curve():
    frame = table(logistic(DOSES, 1, 5, 1, 1.5), dose=DOSES, order=np.arange(24, 0, -1))
    frame["f1"] = logistic(DOSES, 100, 1e5, 3000, 1) + frame["f10"]
    result = run(frame, trend="dose")
    rows = result.statistics.set_index("feature")
    assert rows.loc["f0", "ec50_low"] < 1 < rows.loc["f0", "ec50_high"]
    assert "f1" in found(result)
    assert set(rows["ec50"].dropna().index) == PLANTED - {"f1"}
    assert "dose were acquired in order (falling)" in result.reason
    assert result.n_subjects == 24


def test_grades_in_a_stated_order_with_another_left_out():
    grade = np.repeat(["none", "mild", "severe", "other"], 3)
    result = run(table(np.repeat([0, 1, 2, 9], 3), grade=grade), trend="grade=none,mild,severe")
    assert result.summary["class_sizes"] == {"none": 3, "mild": 3, "severe": 3}
    assert result.statistics["fold_change"][0] == pytest.approx(4, rel=0.3)
    assert "3 (r9, r10, r11)" in said(result, "unlabelled")


def test_a_time_course_allows_for_its_subjects_and_classes():
    day, mouse = np.tile([0, 3, 7], 4), np.repeat(list("abcd"), 3)
    frame = table(day / 7 + 3 * np.arange(4).repeat(3), day=day, mouse=mouse)
    result = run(frame, trend="day")
    assert (terms(result), found(result) >= PLANTED) == ({"pairs": "used"}, True)
    age, label = np.arange(20, 60, 2), np.tile(TWO, 10)
    result = run(table(age / 30 + 4 * (label == "treated"), age=age, label=label), trend="age")
    assert (terms(result), found(result) >= PLANTED) == ({"class": "used"}, True)
    assert list(result.summary["class_sizes"]) == ["20 to 32", "34 to 46", "48 to 58"]
    restating = table(dose=DOSES, label=np.where(DOSES, "treated", "control"))
    assert terms(run(restating, trend="dose")) == {}


def test_one_preparation_a_dose():
    result = run(table(dose=DOSES, sample=DOSES.astype(str)), trend="dose")
    assert result.summary["moderation"]["residual_df"] == 6
    assert "between those preparations" in said(result, "preparations")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "kind"}, "each class needs two subjects"),
        ({"trend": "class"}, "give their order"),
        ({"trend": "dose", "classes": "control"}, "--where"),
        ({"trend": ["dose"]}, "one column"),
        ({"trend": "dose", "where": "dose=1"}, "two different values"),
        ({"control": "sham"}, "there is no 'sham'"),
        ({"control": "treated", "positive": "treated"}, "both name"),
        ({"confounders": "weight"}, "weight"),
        ({"log_base": 1}, "above 1"),
        ({"config": {"microarray": {"log": True}}}, "has intensities"),
    ],
)
def test_refusals(options, message):
    frame = table(label=TWO * 2, kind=list("aaab"), dose=[1, 1, 2, 3])
    with pytest.raises(ms.InputError, match=message):
        run(frame, **options)


def test_users_text_stays_text_and_the_folder_opens_again(tmp_path):
    frame = table(np.repeat([0, 2, 1], 3), label=np.repeat(["<b>x", "=1+1", "$y$"], 3))
    result = run(frame.rename(columns={"f0": "=<i>f"}), out := tmp_path / "out")
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;x" in page
    assert ("<b>x" in page, "<i>f" in page, "could not be drawn" in page) == (False,) * 3
    assert "\n'=<i>f," in (out / "statistics.csv").read_text(encoding="utf-8")
    again = ms.load_result(out)
    assert (again.summary, again.figures) == (result.summary, result.figures)
    pd.testing.assert_frame_equal(again.statistics, result.statistics)
    pd.testing.assert_frame_equal(again.contrasts, result.contrasts)
    assert saved_at(Workspace(tmp_path), "out").verdict == result.headline
    run(frame, out, classes="<b>x,$y$", force=True, report=False)
    assert not (out / "contrasts.csv").exists()


def test_three_cultures_a_class_from_raw_spectra(tmp_path):
    study, out = tmp_path / "study", tmp_path / "out"
    small = {"points": 4000, "resolution": 300, "peaks": 40, "biological_spread": 0.1}
    ms.simulate(study, subjects=6, replicates=4, markers=6, effect=12, **small)
    refused = CliRunner().invoke(app, ["discover", str(study), "-o", str(out)])
    assert (refused.exit_code, "msclassify compare" in refused.output) == (2, True)
    shown = CliRunner().invoke(app, ["compare", str(study), "-o", str(out), "--jobs", "1"])
    assert (shown.exit_code, "peaks differ" in shown.output) == (0, True)
    rows = pd.read_csv(out / "statistics.csv")
    markers = json.loads((study / "truth.json").read_text())["markers"]
    moved = rows.loc[[(rows["mz"] - marker["mz"]).abs().idxmin() for marker in markers]]
    assert (moved["q"] <= 0.05).all()
    # What is left of the baseline under a faint peak makes its fall look smaller.
    errors = np.log(moved["fold_change"] / [marker["fold_change"]["case"] for marker in markers])
    assert errors.abs().median() < 0.1
    result = ms.load_result(out)
    assert {"volcano", "mirror-1", "feature-6"} <= set(result.figures)
    assert {path.stem for path in (out / "report_figures").iterdir()} == set(result.figures)
    assert "Smyth 2004" in (out / "report.html").read_text(encoding="utf-8")
    assert not (out / "model.h5").exists()
    stored = ms.compare(out / "features.h5ad").statistics
    np.testing.assert_allclose(stored[["fold_change", "p"]], rows[["fold_change", "p"]], rtol=1e-4)
