"""Models and a library as release 0.3.0 stores them, of simulated studies. None is made again."""

from pathlib import Path

import pandas as pd
import pytest

import msclassify as ms

FROZEN = Path(__file__).parent / "version3"


@pytest.mark.parametrize(("model", "table"), [("table", "table.csv"), ("ratio", "ratio_table.csv")])
def test_the_model_predicts_as_it_did(model, table):
    calls = ms.predict(FROZEN / f"{model}_model.h5", FROZEN / table)
    expected = pd.read_csv(FROZEN / f"{model}_calls.csv")
    pd.testing.assert_frame_equal(calls, expected, check_dtype=False, atol=1e-6)


def test_a_model_of_isotope_envelopes_predicts_as_it_did():
    calls = ms.predict(FROZEN / "envelope_model.h5", FROZEN / "lists", jobs=1)
    expected = pd.read_csv(FROZEN / "envelope_calls.csv")
    pd.testing.assert_frame_equal(calls, expected, check_dtype=False, atol=1e-4)


def test_a_library_with_ranks_and_limits_for_mixtures_identifies_as_it_did():
    found = ms.identify(FROZEN / "library.h5", FROZEN / "plate.csv")
    expected = pd.read_csv(FROZEN / "plate_calls.csv")
    pd.testing.assert_frame_equal(
        found.fillna(""), expected.fillna(""), check_dtype=False, atol=1e-4
    )
