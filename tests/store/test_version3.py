"""A model of format version 3, of a simulated table. It is never made again."""

from pathlib import Path

import pandas as pd

import msclassify as ms

FROZEN = Path(__file__).parent / "version3"


def test_the_model_predicts_as_it_did():
    calls = ms.predict(FROZEN / "table_model.h5", FROZEN / "table.csv")
    expected = pd.read_csv(FROZEN / "table_calls.csv")
    pd.testing.assert_frame_equal(calls, expected, check_dtype=False, atol=1e-6)
