"""Blind sets, ``evaluate`` and ``predict``: what they inherit, and what they notice."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import msclassify as ms
from msclassify.cli.commands import app
from msclassify.simulation.tables import TablePopulation

POPULATION = TablePopulation(markers=4, effect=2)
QUICK = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1, "report": False}
SMALL = {"subjects": 12, "points": 2000, "resolution": 200, "peaks": 25, "markers": 3, "effect": 4}


def frame_of(table):
    values = pd.DataFrame(table.X, table.samples.index, table.features.index)
    return pd.concat([table.samples.drop(columns="sample"), values], axis=1).rename_axis("sample")


def kinds(findings):
    """Apart from the note on a simulated study's README."""
    return [each["kind"] for each in findings if each["kind"] != "ignored"]


@pytest.mark.parametrize("max_panel", [1, 2, 8])
@pytest.mark.parametrize("decimals", [3, 12])
def test_training_samples_are_noticed_rounded_reordered_and_cut_to_the_panel(max_panel, decimals):
    table = POPULATION.draw(20, 0)
    model = ms.discover(table, max_panel=max_panel, **QUICK).model
    for cohort, seen in ((table, True), (POPULATION.draw(300, 1), False)):
        frame = frame_of(cohort).round(decimals).iloc[::-1, ::-1].reset_index(drop=True)
        for columns in (frame.columns, ["class", *model.panel]):
            calls = model.predict(frame[columns])
            assert kinds(calls.attrs["findings"]) == ["training_overlap"] * seen
            assert (
                "training_overlap" in kinds(ms.evaluate(model, frame[columns]).findings)
            ) == seen


def test_one_training_sample_among_new_ones_is_named():
    table = POPULATION.draw(20, 0)
    mixed = pd.concat([frame_of(POPULATION.draw(20, 1)), frame_of(table)[:1].set_axis(["old"])])
    (finding,) = ms.discover(table, **QUICK).model.predict(mixed.round(2)).attrs["findings"]
    assert "1 of these measurements (old)" in finding["message"]


def test_spectra_are_noticed_in_the_models_store_and_when_exported_again(tmp_path):
    study = ms.simulate(tmp_path / "raw", **SMALL)
    model = ms.discover(tmp_path / "raw", tmp_path / "out", **QUICK).model
    again = [
        ms.Spectrum(s.mz, (s.intensity * 1.1).round(1)) for s in ms.read_spectra(tmp_path / "raw")
    ]
    for input in (tmp_path / "out/features.h5ad", again):
        assert kinds(model.predict(input).attrs["findings"]) == ["training_overlap"]
    later = ms.simulate(tmp_path / "later", cohort=1, **SMALL)
    assert kinds(model.predict(tmp_path / "later").attrs["findings"]) == []

    (tmp_path / "ward/Case").mkdir(parents=True)
    for row in np.flatnonzero(later.labels == 1)[::2]:
        name = f"{later.spectrum_name(row)}.csv"
        (tmp_path / "later/spectra" / name).rename(tmp_path / "ward/Case" / name)
    cases = ms.evaluate(model, tmp_path / "ward")
    assert cases.class_sizes == {"control": 0, "case": len(study) // 4}
    assert cases.performance["sensitivity"]["estimate"] > 0.8


def test_evaluate_inherits_the_columns_and_gives_each_batch():
    names = {"patient": "tube", "batch": "rack"}
    first, later = (
        frame_of(POPULATION.draw(24, seed, batches=2, paired=True)).rename(columns=names)
        for seed in (0, 1)
    )
    model = ms.discover(first, group="tube", batch="rack", **QUICK).model
    result = ms.evaluate(model, later)
    assert result.n_subjects == 24
    assert {row["batch"]: sum(row["class_sizes"].values()) for row in result.by_batch} == {
        "B0": 24,
        "B1": 24,
    }
    assert min(row["auc"]["estimate"] for row in result.by_batch) > 0.9
    assert ms.evaluate(model, later.drop(columns=["tube", "rack"])).by_batch == []


def test_later_samples_of_training_subjects_are_a_blind_set_marked_as_such():
    table = POPULATION.draw(20, 0)
    table.samples["patient"] = [f"P{n // 2}" for n in range(40)]
    table.samples["visit"] = ["first", "second"] * 20
    result = ms.discover(table, test="visit=second", **QUICK)
    assert len(result.test["same_subjects"]) == 20
    assert kinds(result.findings)[0] == "same_subjects"


def test_what_is_confounded_is_printed_only_as_at_best(tmp_path):
    blind = frame_of(POPULATION.draw(10, 1, batches=2, association=1)).set_axis(
        [f"N{n}" for n in range(20)]
    )
    both = pd.concat(
        [frame_of(POPULATION.draw(10, 0)).assign(part="train"), blind.assign(part="test")]
    )
    both.drop(columns="patient").rename_axis("sample").to_csv(tmp_path / "both.csv")
    blind.rename_axis("sample").to_csv(tmp_path / "blind.csv")
    quick = ["--method", "roc+lda", "--repeats", "1", "--permutations", "0", "--test", "part=test"]
    commands = {
        "out": ["discover", tmp_path / "both.csv", *quick],
        "later": ["evaluate", tmp_path / "out", tmp_path / "blind.csv"],
    }
    for out, command in commands.items():
        arguments = map(str, [*command, "--jobs", "1", "-o", tmp_path / out])
        said = CliRunner().invoke(app, list(arguments)).stdout.rpartition("onfounded. ")[2]
        assert said.startswith("The classes were measured in different batches")
        assert "at best" in said
        assert "95% interval" not in said
        assert "[--batch COLUMN|none]" in said
        assert "at best" in (tmp_path / out / "report.html").read_text(encoding="utf-8")
    assert ms.load_result(tmp_path / "later").performance is None
