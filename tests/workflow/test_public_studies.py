import pytest

import msclassify as ms


def test_species_is_easy_and_its_run_order_is_reported(public_data):
    result = ms.discover(public_data / "studies" / "species", repeats=1, permutations=19, jobs=1)
    assert result.verdict == "supported"
    assert result.n_samples == 32
    assert result.performance["balanced_accuracy"]["estimate"] > 0.95
    assert result.run_order["associated"]


def test_colon_runs_by_patient(public_data):
    table = public_data / "tables" / "alon_colon" / "expression.csv.gz"
    result = ms.discover(
        table, group="patient", method="svm-rfe+svm", repeats=1, permutations=19, jobs=1
    )
    assert (result.verdict, result.n_samples, result.n_subjects) == ("supported", 62, 40)


def test_too_few_subjects_are_refused_before_any_work(public_data, tmp_path):
    with pytest.raises(ms.InputError, match="too few subjects"):
        ms.discover(public_data / "studies" / "pancreas", tmp_path)
    assert not list(tmp_path.iterdir())
