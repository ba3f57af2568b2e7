import runpy
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def reproduce():
    return runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/reproduce/expression.py"))


def test_pam_keeps_43_genes_and_makes_no_test_error_on_srbct(reproduce, public_data):
    found = reproduce["shrunken_centroids"](public_data / "tables")
    assert found == {"genes": 43, "errors": 0, "tested": 20}


def test_weighted_voting_gets_32_of_golubs_34_right(reproduce, public_data):
    found = reproduce["weighted_voting"](public_data / "tables")
    assert (found["genes"], found["tested"]) == (50, 34)
    assert found["right"] >= 32
    assert found["called_right"] >= 29
