"""``explore`` on studies with planted clusters, batches and trends."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import adjusted_rand_score
from typer.testing import CliRunner

import msclassify as ms
from msclassify.analyses.explore.command import explore
from msclassify.cli.commands import app

KIND = np.arange(24) % 3
ODD = ["=1+1", "<script>alert(1)</script>", 'a, "b"', "007", "NA"]
NAMES = [*ODD, *(f"s{number}" for number in range(5, 24))]


def table(apart=3.0, features=40):
    rng = np.random.default_rng(0)
    X = apart * rng.normal(size=(3, features))[KIND] + rng.normal(size=(24, features))
    return pd.DataFrame(X, NAMES, [f"f{number}" for number in range(features)])


def sheet(**columns):
    return pd.DataFrame(columns, NAMES)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    X, out = table(), tmp_path_factory.mktemp("explored")
    X["f0"], X["f1"] = np.arange(24.0), 100.0 * (KIND == 2)
    notes = sheet(**{"class": np.array(ODD)[KIND]}, batch=np.arange(24) // 12, dose=range(24))
    return out, explore(X, out, samples=notes, identical=0.5)


def test_planted_clusters_markers_and_trends_are_found(written):
    result = written[1]
    assert (result.structure, result.n_clusters, result.outliers) == ("clusters", 3, [])
    assert adjusted_rand_score(KIND, result.clusters["cluster"]) == 1
    assert adjusted_rand_score(KIND, result.clusters["representative"]) == 1
    own = result.markers[result.markers["cluster"] == result.clusters["cluster"][2]]
    assert list(own.iloc[0][["feature", "auc", "difference"]]) == ["f1", 1, 100]
    shares = {row["column"]: row["variation"] for row in result.variation}
    assert shares["class"] > 0.5 > 0.05 > shares["batch"]
    assert list(result.trends.iloc[0][:3]) == ["dose", "f0", pytest.approx(1)]


def test_files_hold_the_result_and_keep_text_as_text(written):
    out, result = written
    loaded = ms.load_result(out)
    assert loaded.summary == result.summary
    for name in ("clusters", "markers", "trends", "similarity"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(result, name))
    assert loaded.newick == (out / "tree.nwk").read_text()
    assert set(loaded.figures) == {path.stem for path in (out / "report_figures").iterdir()}
    assert loaded.figure("trend-1").axes[0].get_title("left").startswith("f0")

    saved = pd.read_csv(out / "similarity.csv", index_col=0, keep_default_na=False)
    assert list(saved.index) == list(saved.columns) == ["'=1+1", *NAMES[1:]]
    np.testing.assert_allclose(saved, result.similarity, atol=5.1e-4)
    page = (out / "report.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_one_cloud_is_one_cluster_unless_more_are_asked_for(tmp_path):
    X = table(apart=0)
    X.iloc[7] += 4
    result = explore(X, tmp_path)
    assert (result.structure, set(result.clusters["cluster"])) == ("none", {1})
    assert list(result.clusters["sample"][result.clusters["outlier"]]) == ["s7"]
    assert ms.load_result(tmp_path).figures == result.figures
    forced = explore(X, clusters=4, method="k-medoids")
    assert (forced.structure, forced.clusters["cluster"].nunique()) == ("none", 4)


@pytest.mark.parametrize(
    ("notes", "batch", "structure"),
    [
        ({"batch": KIND}, None, "batches"),
        ({"acquired": [f"2024-05-0{kind + 1}T10:00:00" for kind in KIND]}, None, "batches"),
        ({"MALDI plate no.": KIND}, None, "batches"),
        ({"Tray": KIND}, None, "clusters"),
        ({"Tray": KIND}, "tray", "batches"),
        ({"batch": KIND}, "none", "clusters"),
    ],
)
def test_clusters_that_are_batches_are_called_so(notes, batch, structure):
    assert explore(table(), samples=sheet(**notes), batch=batch).structure == structure


def test_copies_of_a_subject_add_nothing_to_a_trend():
    X, subject = table(apart=0), np.arange(24) // 3
    copies = X.iloc[subject].set_axis(NAMES)
    found = explore(copies, samples=sheet(age=subject, patient=subject)).trends
    expected = [spearmanr(range(8), X[name][:8]).pvalue for name in found["feature"]]
    np.testing.assert_allclose(found["p"], expected, rtol=1e-6)


@pytest.mark.parametrize("batches", [3, 4, 6])
@pytest.mark.parametrize("column", ["batch", "date"])
def test_a_batch_effect_is_no_trend(batches, column):
    batch, rng = np.arange(24) // (24 // batches), np.random.default_rng(1)
    X = table(apart=0, features=200) + 3 * rng.normal(size=(batches, 200))[batch]
    X["f0"] += 3 * np.arange(24)
    names = [f"2024-03-0{number + 1}" for number in batch]
    trends = explore(X, samples=sheet(dose=range(24), age=batch, **{column: names})).trends
    within, between = (trends[trends["column"] == name] for name in ("dose", "age"))
    assert list(within.query("q < 0.05")["feature"]) == ["f0"]
    assert np.mean(within["p"] < 0.05) == pytest.approx(0.05, abs=0.035)
    assert between["q"].min() > 0.05


def test_a_column_that_differs_only_between_batches_counts_each_once():
    batch = np.arange(24) // 2
    X = table(apart=0)
    trends = explore(X, samples=sheet(age=batch, batch=batch)).trends
    means = X.groupby(batch).mean()
    expected = [
        max(test(range(12), means[name]).pvalue for test in (spearmanr, pearsonr))
        for name in trends["feature"]
    ]
    np.testing.assert_allclose(trends["p"], expected, rtol=1e-6)


def test_a_trend_that_is_asked_for_is_no_batch():
    X = table(apart=0).assign(f0=lambda X: X["f0"] + 5 * KIND)
    trends = explore(X, samples=sheet(run=KIND), trend="run").trends
    assert list(trends.query("q < 0.05")["feature"]) == ["f0"]


def test_a_trend_follows_the_order_that_is_given():
    X, stage = table(), np.array(["mild", "severe", "none"])[KIND]
    X["f3"] = np.array([1.0, 2.0, 0.0])[KIND]
    trends = explore(X, samples=sheet(stage=stage), trend="Stage=none,mild,severe").trends
    assert trends.set_index("feature")["correlation"]["f3"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clusters": 25}, "only 24 samples"),
        ({"clusters": 0}, "1 or more"),
        ({"method": "ward"}, "one of hierarchical"),
        ({"identical": 95}, "up to 1"),
        ({"identical": "replicates"}, "no sample has replicates"),
        ({"trend": "site"}, "give their order"),
        ({"batch": "plate"}, "no column 'plate'"),
        ({"where": "sample=s7"}, "needs 3 usable samples"),
    ],
)
def test_bad_options_are_explained_and_leave_nothing(tmp_path, options, message):
    notes = sheet(site=np.array(list("ABC"))[KIND])
    with pytest.raises(ms.InputError, match=message):
        explore(table(), tmp_path / "out", samples=notes, **options)
    assert not (tmp_path / "out").exists()


def test_a_models_folder_is_not_replaced(tmp_path):
    (tmp_path / "model.h5").touch()
    with pytest.raises(ms.InputError, match="holds a model"):
        explore(table(), tmp_path, force=True)


def test_command_on_chosen_spectra_gives_what_they_give_alone(tmp_path):
    small = {"points": 2000, "resolution": 150, "peaks": 30, "markers": 24, "effect": 9}
    ms.simulate(tmp_path / "raw", subjects=24, classes=3, **small)
    options = ["--where", "class=control", "--where", "CLASS=Case1", "--identical", "0.9"]
    run = CliRunner().invoke(
        app, ["explore", str(tmp_path / "raw"), "-o", str(tmp_path / "out"), *options]
    )
    assert run.exit_code == 0, run.output
    assert "2, of 8, 8 samples" in run.output

    notes = pd.read_csv(tmp_path / "raw" / "samples.csv").query("`class` != 'case2'")
    files = [tmp_path / "raw" / file for file in notes["file"]]
    alone = explore(files, samples=notes[["sample"]], jobs=1)
    chosen = ms.load_result(tmp_path / "out")
    pd.testing.assert_frame_equal(chosen.similarity, alone.similarity, atol=1e-5)


def test_public_species_and_isolates(public_data):
    species = explore(public_data / "studies" / "species", jobs=1).clusters
    assert adjusted_rand_score(species["class"], species["cluster"]) == 1
    isolates = explore(public_data / "studies" / "isolates", clusters=20, jobs=1).clusters
    assert adjusted_rand_score(isolates["class"], isolates["cluster"]) >= 0.65


def test_a_frozen_folder_opens_with_the_similarities_and_tree_that_it_was_written_with():
    folder = Path(__file__).parents[1] / "store" / "version2" / "explored"
    result = ms.load_result(folder)
    saved = pd.read_csv(folder / "similarity.csv", index_col=0)
    np.testing.assert_allclose(result.similarity, saved, atol=5.1e-4)
    assert result.newick == (folder / "tree.nwk").read_text()
    assert result.figure("dendrogram").axes


def test_results_that_lie_among_the_spectra_are_not_taken_for_spectra(tmp_path):
    ms.simulate(
        study := tmp_path / "study",
        subjects=8,
        replicates=1,
        points=1500,
        resolution=100,
        peaks=15,
        markers=0,
    )
    (study / "samples.csv").unlink()
    ms.explore(study, study / "explored", jobs=1, report=False)
    assert len(ms.open_dataset(study, jobs=1)) == 8
