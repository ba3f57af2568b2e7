"""``--where`` gives a study that has only the chosen rows."""

import pickle

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.design.where import selected, where

SHEET = pd.DataFrame(
    {
        "sample": ["a", "a", "b", "c", "d", "d"],
        "Site": ["Leeds", "", "York", "leeds", "Hull", "Hull"],
        "plate": ["1", "2", "1", "1", "1", "2"],
    }
)


@pytest.mark.parametrize(
    ("conditions", "rows"),
    [
        ([], [0, 1, 2, 3, 4, 5]),
        (["site = LEEDS"], [0, 1, 3]),
        (["site=york", "SITE=hull"], [2, 4, 5]),
        (["site=leeds", "plate=2", "site=hull"], [1, 5]),
    ],
)
def test_values_of_a_column_are_alternatives_and_columns_must_all_match(conditions, rows):
    assert np.flatnonzero(selected(SHEET, conditions)).tolist() == rows


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        (["site"], "takes COLUMN=VALUE"),
        (["site!=York"], "takes COLUMN=VALUE"),
        (["town=York"], "no column 'town'; the columns are sample, Site, plate"),
        (["site=Bath"], "no 'Bath'; the sheet has Hull"),
        (["site=York", "plate=2"], "no row has all of"),
    ],
)
def test_a_condition_that_cannot_be_met_is_explained(conditions, message):
    with pytest.raises(ms.InputError, match=message):
        selected(SHEET, conditions)


def test_a_table_keeps_the_values_of_the_chosen_rows():
    X = np.random.default_rng(0).normal(size=(6, 8))
    part = where(ms.open_dataset(X, SHEET), ["site=hull"])
    assert list(part.measurements["sample"]) == ["d", "d"]
    np.testing.assert_allclose(part.X, X[4:], rtol=1e-6)


def test_chosen_spectra_give_the_table_that_they_would_give_alone(tmp_path):
    study = ms.simulate(tmp_path / "raw", subjects=10, points=2000, resolution=150, peaks=15)
    spectra, sheet = list(study), pd.DataFrame({"site": np.array(["A", "B"])[study.labels]})
    part = where(ms.open_dataset(spectra, sheet, jobs=1), ["site=b"])
    alone = [s for s, label in zip(spectra, study.labels, strict=True) if label == 1]

    table = ms.process(part, tmp_path / "out", jobs=1)
    expected = ms.process(alone, jobs=1)
    assert list(table.features.index) == list(expected.features.index)
    np.testing.assert_allclose(table.X, expected.X)
    assert len(ms.open_dataset(tmp_path / "out")) == 20
    assert len(pickle.loads(pickle.dumps(part.store)).sheet) == 10
