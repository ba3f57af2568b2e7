import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import msclassify as ms
from msclassify.analyses.discover.several_labels import allow_for_number, more_permutations
from msclassify.analyses.discover.steps import folder_names
from msclassify.cli.commands import app

QUICK = {"method": "roc+lda", "repeats": 1, "jobs": 1}


def drugs(n=60):
    """Two drugs follow a peak each. One is noise, one is rare, and the first has gaps and I's."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n, 12)), [f"S{i}" for i in range(n)]).add_prefix("f")
    resistant = rng.permuted(np.tile(np.arange(n) % 2 == 0, (3, 1)), axis=1)
    frame["f0"] += 3 * resistant[0]
    frame["f1"] += 3 * resistant[1]
    sheet = pd.DataFrame(np.where(resistant.T, "R", "S"), frame.index, ["Oxa", "Amox/Clav", "Van"])
    sheet.iloc[np.flatnonzero(resistant[0])[:3], 0] = "I"
    sheet.iloc[-4:, 0] = ["", "-", "NA", "?"]
    rare = np.where(np.arange(n) < 2, "R", "S")
    return frame, sheet.assign(Lin=rare, ward=np.where(np.arange(n) % 3, "general", "ICU, east"))


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drugs")
    frame, sheet = drugs()
    frame.join(sheet).to_csv(folder / "table.csv", index_label="sample")
    labels = [word for name in sheet.columns[:4] for word in ("--label", name)]
    options = ["--merge", "I=R", "--method", "roc+lda", "--repeats", 1, "--jobs", 1]
    done = command("discover", folder / "table.csv", "-o", folder / "out", *labels, *options)
    assert done.exit_code == 0, done.output
    return folder, done.output


def test_each_label_gets_a_folder_and_a_line_and_a_rare_one_is_skipped(run):
    folder, output = run
    table = pd.read_csv(folder / "out" / "summary.csv", index_col="label")
    assert dict(table["verdict"]) == {
        "Oxa": "supported",
        "Amox/Clav": "supported",
        "Van": "not_supported",
        "Lin": "skipped",
    }
    assert list(table["n_samples"][:3]) == [56, 60, 60]
    assert table.loc["Oxa", "q"] == pytest.approx(0.01 * 3 / 2)
    assert "R has 2" in table.loc["Lin", "reason"]
    assert "R has 2" in output
    page = (folder / "out" / "report.html").read_text(encoding="utf-8")
    assert 'href="Amox_Clav/report.html">Amox/Clav<' in page
    own = (folder / "out" / "Amox_Clav" / "report.html").read_text(encoding="utf-8")
    assert "Panel discovery: Amox/Clav" in own
    assert "Very major errors" in own


def test_other_processes_write_the_same_reports(run, tmp_path):
    folder, labels = run[0], list(drugs()[1].columns[:4])
    ms.discover(folder / "table.csv", tmp_path, label=labels, merge="I=R", **QUICK | {"jobs": 2})
    for label in ("Oxa", "Amox_Clav", "Van"):
        one, two = (
            {path.name: path.read_bytes() for path in (out / label / "report_figures").iterdir()}
            for out in (folder / "out", tmp_path)
        )
        assert "roc.svg" in one
        assert one == two


def test_a_label_among_others_has_the_result_that_it_has_alone(run):
    frame, sheet = drugs()
    alone = ms.discover(frame, samples=sheet, label="Oxa", merge="i=r", **QUICK)
    among = ms.load_result(run[0] / "out")["Oxa"]
    assert (among.label, among.model.label, among.positive) == ("Oxa", "Oxa", "R")
    assert among.performance == alone.performance
    for error, rate in (("very_major", "sensitivity"), ("major", "specificity")):
        assert among.resistance[error]["high"] == pytest.approx(1 - among.performance[rate]["low"])


def test_predict_takes_the_whole_folder(run):
    folder = run[0]
    for _ in range(2):
        done = command(
            "predict", folder / "out", folder / "table.csv", "-o", folder / "calls.csv", "--force"
        )
        assert "the verdict for Van is not_supported" in done.output
    calls = pd.read_csv(folder / "calls.csv")
    assert list(calls["label"][:4]) == ["Oxa", "Amox/Clav", "Van", "Oxa"]
    for _ in range(2):
        model, table = folder / "out" / "Amox_Clav", folder / "table.csv"
        alone = ms.predict(model, table, folder / "alone.csv", force=True)
    assert (alone.columns[1], alone.columns[-1]) == ("prediction", "label")
    np.testing.assert_allclose(calls["probability_R"][1::3], alone["probability_R"])
    with pytest.raises(ms.InputError, match="a model for each label"):
        ms.load_model(folder / "out")


def test_evaluate_merges_as_the_model_did_and_takes_part_of_a_cohort(run):
    frame, sheet = drugs()
    scored = ms.evaluate(run[0] / "out" / "Oxa", frame, samples=sheet, where="ward=general")
    known = sheet.query("ward == 'general'")["Oxa"]
    assert scored.class_sizes == {"S": (known == "S").sum(), "R": known.isin(["R", "I"]).sum()}


def test_unmerged_intermediates_are_no_very_major_error():
    frame, sheet = drugs()
    sheet.iloc[:12, 1] = "I"
    result = ms.discover(frame, samples=sheet, label="Amox/Clav", permutations=0, **QUICK)
    resistant = result.confusion[result.classes.index("R")]
    share = resistant[result.classes.index("S")] / sum(resistant)
    assert result.resistance["very_major"]["estimate"] == pytest.approx(share)


def test_where_keeps_other_rows_from_the_model():
    frame, sheet = drugs()
    options = {"label": "Van", "permutations": 0, **QUICK}
    part = ms.discover(frame, samples=sheet, where="ward=ICU, east", **options)
    cut = ms.discover(frame[::3], samples=sheet[::3], **options)
    assert (part.n_samples, part.performance) == (20, cut.performance)
    assert "ICU" not in part.model.frozen.summary


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": ["Oxa", "Vann"]}, "Vann"),
        ({"label": ["Lin", "Oxa"]}, "none of the labels"),
        ({"label": []}, "one or more"),
        ({"label": "Van", "merge": "I=R"}, "--merge: there is no 'I'"),
        ({"label": "Oxa", "merge": "I"}, "A=B"),
        ({"label": "Oxa", "merge": "I=R,R=S"}, "never as a B"),
    ],
)
def test_mistakes_are_named(options, message):
    frame, sheet = drugs()
    with pytest.raises(ms.InputError, match=message):
        ms.discover(frame, samples=sheet, **options, **QUICK)


def rows(*tests):
    models = [{"alone": verdict, "verdict": verdict, "p": p, "q": None} for verdict, p in tests]
    made = [{"label": str(n), "panel": model, "profile": None} for n, model in enumerate(models)]
    allow_for_number(made)
    return made


def test_the_number_of_labels_takes_a_lucky_verdict_away():
    lucky = rows(("supported", 0.03), *[("not_supported", 0.5)] * 5, *[("confounded", 0.01)] * 4)
    assert (lucky[0]["panel"]["verdict"], lucky[0]["panel"]["q"]) == ("not_supported", 0.3)
    assert more_permutations(lucky, 99) == {}
    assert more_permutations(rows(("supported", 0.01), *[("not_supported", 0.5)] * 9), 99) == {
        "0": 199
    }


def test_one_true_label_among_many_gets_the_permutations_that_it_needs():
    frame, sheet = drugs(30)
    rng = np.random.default_rng(1)
    sheet = sheet.assign(**{f"n{i}": rng.permutation(sheet["Van"]) for i in range(5)})
    labels = ["Amox/Clav", *sheet.columns[-5:]]
    found = ms.discover(frame, samples=sheet, label=labels, **QUICK)
    assert list(found.table["verdict"]) == ["supported", *["not_supported"] * 5]
    assert len(found["Amox/Clav"].permutation["null"]) == 119


@pytest.mark.parametrize("saved", [False, True])
def test_a_label_that_loses_its_verdict_says_so_in_all_its_files(saved, tmp_path):
    frame, sheet = drugs(30)
    out, options = (
        tmp_path / "out" if saved else None,
        {"repeats": 1, "permutations": 19, "jobs": 1},
    )
    found = ms.discover(frame, out, samples=sheet, label=["Amox/Clav", "Van"], **options)
    row, own = found.summary["labels"][0], found["Amox/Clav"]
    assert (row["panel"]["alone"], row["panel"]["p"], row["panel"]["q"]) == ("supported", 0.05, 0.1)
    assert {own.verdict, own.profile["verdict"]} == {"not_supported"}
    assert {own.model.verdict, own.profile_model.verdict} == {"not_supported"}
    assert "one of 2 labels" in own.reason
    if saved:
        assert "may have done so by luck" in (out / "Amox_Clav/report.html").read_text("utf-8")
        assert ms.load_model(out / "Amox_Clav").verdict == "not_supported"


def test_folders_are_safe_and_distinct():
    labels = ["../up", "A/B", "a b", "resume", ".hidden", "CON", "results.json", "?"]
    assert list(folder_names(labels).values()) == [
        *("up", "A_B", "a_b_", "resume_", "hidden", "CON_", "results_json", "label")
    ]


def test_spectra_are_processed_once_and_the_panel_is_matched(tmp_path):
    study, out = tmp_path / "study", tmp_path / "out"
    ms.simulate(study, subjects=20, replicates=1, points=3000, resolution=200, peaks=30, effect=4)
    sheet = pd.read_csv(study / "samples.csv").assign(other=["a", "a", "b", "b"] * 5)
    markers = json.loads((study / "truth.json").read_text())["markers"]
    (masses := tmp_path / "masses.csv").write_text(
        "name,m/z\n" + "".join(f"protein {i},{each['mz']}\n" for i, each in enumerate(markers))
    )
    options = {"samples": sheet, "candidates": masses, "permutations": 0, **QUICK}
    found = ms.discover(study, out, label=["class", "other"], report=False, **options)
    assert list(out.rglob("spectra.h5")) == [out / "spectra.h5"]
    assert found["class"].candidates["plain_ion"]["matched"] >= 1
    assert found["class"].confirmation["sizes"]
    assert len(ms.predict(out, study, jobs=1)) == 40
    other = found["other"]
    again = ms.discover(out, out, label="other", force=True, **options)
    assert again.performance == other.performance
    assert not (out / "class").exists()
