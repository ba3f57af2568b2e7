"""Files of format version 1 must open, whole, in every release. They are never made again.

All are of simulated data. The ``_calls.csv`` files and the scores in forms.h5 hold what the release
that wrote them computed.
"""

import re
import shutil
from dataclasses import fields
from pathlib import Path

import h5py
import numpy as np
import pytest

import msclassify as ms
from msclassify.core import forms
from msclassify.record import Record, stored_name
from msclassify.store.records import read_record

FROZEN = Path(__file__).parent / "version1"
PAGE = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("model", "input", "expected"),
    [
        ("model.h5", "raw", "raw_calls.csv"),
        ("model.h5", "spectra.h5", "stored_calls.csv"),
        ("model.h5", "features.h5ad", "stored_calls.csv"),
        ("table_model.h5", "table.csv", "table_calls.csv"),
    ],
)
def test_models_predict_as_they_did(model, input, expected, assert_calls_as_stored):
    assert_calls_as_stored(ms.load_model(FROZEN / model).predict(FROZEN / input), FROZEN / expected)


def test_stores_open_whole():
    table = ms.read_table(FROZEN / "features.h5ad")
    with h5py.File(FROZEN / "features.h5ad") as file:
        np.testing.assert_array_equal(table.X, file["X"])
        np.testing.assert_array_equal(table.features["mz"], file["var/mz"])
    result = ms.discover(FROZEN / "spectra.h5", method="roc+lda", repeats=1, permutations=0, jobs=1)
    assert list(result.table.samples["class"]) == list(table.samples["class"])


def test_a_feature_store_takes_its_times_from_the_spectra_beside_it(tmp_path):
    options = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1}
    result = ms.discover(FROZEN / "dated/features.h5ad", **options)
    assert (result.verdict, result.batches["source"]) == ("confounded", "acquisition day")
    assert len(result.model.predict(FROZEN / "dated/spectra.h5")) == 10
    alone = ms.discover(shutil.copy(FROZEN / "dated/features.h5ad", tmp_path), **options)
    assert (alone.n_samples, alone.batches["source"]) == (10, "")


def test_an_output_folder_loads_as_a_result():
    result = ms.load_result(FROZEN / "dated")
    assert (result.verdict, result.config.discover.max_panel) == ("confounded", 2)
    assert list(result.panel["feature"]) == list(result.model.panel)
    assert len(result.predictions) == len(result.table.X) == 10
    with pytest.raises(ms.InputError, match=r"without a results\.h5"):
        _ = result.held_out


def test_every_form_scores_as_it_did():
    forms.register_all()
    kinds = set()
    for path in FROZEN.parent.glob("version*/forms.h5"):
        with h5py.File(path) as file:
            for name, node in file["forms"].items():
                np.testing.assert_allclose(
                    read_record(node).scores(file["X"][:]), file["scores"][name], atol=1e-8
                )
    for path in FROZEN.parent.glob("version*/*.h5"):
        with h5py.File(path) as file:
            file.visititems(lambda _, node: kinds.add(node.attrs.get("kind")))
    assert kinds >= {
        kind for kind, record in Record.kinds.items() if record.__module__.startswith("msclassify")
    }


@pytest.mark.parametrize(
    ("name", "read"),
    [("model.h5", ms.load_model), ("features.h5ad", ms.read_table), ("spectra.h5", ms.discover)],
)
def test_a_newer_version_is_refused(name, read, tmp_path):
    with h5py.File(shutil.copy(FROZEN / name, tmp_path), "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(ms.InputError, match="upgrade msclassify"):
        read(tmp_path / name)


def test_a_damaged_model_is_refused_or_predicts_the_same(tmp_path, assert_calls_as_stored):
    data, rng = (FROZEN / "table_model.h5").read_bytes(), np.random.default_rng(0)
    table, refused = ms.read_table(FROZEN / "table.csv"), 0
    for number, at in enumerate(rng.choice(np.flatnonzero(np.frombuffer(data, np.uint8)), 60)):
        path = tmp_path / f"{number}.h5"
        path.write_bytes(
            data[:at] + (b"" if number < 10 else bytes([data[at] ^ 0x10]) + data[at + 1 :])
        )
        try:
            calls = ms.load_model(path).predict(table)
        except ms.InputError:
            refused += 1
        else:
            assert_calls_as_stored(calls, FROZEN / "table_calls.csv", 1e-8)
    assert refused >= 10


def test_the_page_lists_every_record_with_its_fields():
    forms.register_all()
    ms.load_model(FROZEN / "model.h5")
    rows = [line.split("|")[1:3] for line in PAGE.splitlines() if line.startswith("| `")]
    listed = {
        kind: re.findall("`(.+?)`", names)
        for kinds, names in rows
        for kind in re.findall("`(.+?)`", kinds)
    }
    for kind, record in Record.kinds.items():
        if record.__module__.startswith("msclassify") and kind != "preprocessing":
            assert listed[kind] == list(map(stored_name, fields(record)))


def test_the_examples_of_the_page_run(tmp_path, monkeypatch, capsys):
    shutil.copytree(FROZEN, tmp_path / "out")
    monkeypatch.chdir(tmp_path)
    for code in re.findall("```python\n(.*?)```", PAGE, re.S):
        exec(code, {})
    assert "untested ['mz_" in capsys.readouterr().out
