"""An output folder of release 0.2.0 must open, whole, in every release. It is never made again.

It is of a simulated study. The ``_calls.csv`` files hold what that release predicted.
"""

import json
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

import msclassify as ms

FROZEN = Path(__file__).parent / "version2"
FOLDER = FROZEN / "discovered"


def test_every_format_of_the_release_is_frozen():
    found = set()
    for path in FROZEN.rglob("*.h5*"):
        with h5py.File(path) as file:
            found.add((file.attrs.get("format"), file.attrs.get("format_version")))
    versions = {
        "spectra": 2,
        "features": 2,
        "model": 2,
        "results": 1,
        "library": 1,
        "exploration": 1,
    }
    assert found >= {(f"msclassify-{name}", version) for name, version in versions.items()}


@pytest.mark.parametrize("model", ["model", "profile_model"])
@pytest.mark.parametrize("input", ["raw", "discovered/spectra.h5", "discovered/features.h5ad"])
def test_models_predict_as_they_did(model, input, assert_calls_as_stored):
    calls = ms.predict(FOLDER / f"{model}.h5", FROZEN / input, jobs=1)
    assert_calls_as_stored(
        calls, FROZEN / f"{model}_{'raw' if input == 'raw' else 'stored'}_calls.csv"
    )


def test_the_folder_loads_as_a_result_with_all_its_numbers_and_plots():
    result, saved = ms.load_result(FOLDER), json.loads((FOLDER / "results.json").read_bytes())
    assert {key: result.summary[key] for key in saved} == saved
    assert list(result.panel["feature"]) == list(result.model.panel)
    assert result.profile_model.verdict == saved["profile"]["verdict"]
    assert len(result.held_out) == len(result.predictions) == len(result.table.X) == 12
    assert {"roc", "pca"} <= set(result.figures)
    assert all(result.figure(name).axes for name in result.figures)


@pytest.mark.parametrize("store", ["spectra.h5", "features.h5ad"])
def test_each_store_keeps_every_measurement_and_can_be_analysed_again(store):
    data, sheet = ms.open_dataset(FOLDER / store), pd.read_csv(FROZEN / "discovered_sheet.csv")
    for column in sheet:
        assert list(data.measurements[column]) == list(sheet[column].astype(str))
    again = ms.discover(data, method="roc+lda", repeats=1, permutations=0, jobs=1)
    with h5py.File(FOLDER / "features.h5ad") as file:
        assert again.table.X.shape[0] == len(file["X"])
        np.testing.assert_array_equal(ms.read_table(FOLDER / "features.h5ad").X, file["X"])
