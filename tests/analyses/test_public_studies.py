import shutil

import pytest

import msclassify as ms
from msclassify.design.rules import DesignRules


def test_species_is_easy_but_was_run_class_by_class(public_data):
    data = ms.open_dataset(public_data / "studies" / "species", jobs=1)
    options = {"method": "roc+lda", "repeats": 1, "permutations": 19, "jobs": 1}
    as_it_lies, vouched = (ms.discover(data, order=order, **options) for order in (None, "none"))
    assert (as_it_lies.verdict, as_it_lies.run_order["blocked"]) == ("confounded", True)
    assert (vouched.verdict, vouched.n_samples, vouched.n_subjects) == ("supported", 32, 32)
    assert vouched.performance["balanced_accuracy"]["estimate"] > 0.95


def test_colon_runs_by_patient(public_data):
    table = public_data / "tables" / "alon_colon" / "expression.csv.gz"
    result = ms.discover(table, method="svm-rfe+svm", repeats=1, permutations=19, jobs=1)
    assert (result.verdict, result.n_samples, result.n_subjects) == ("supported", 62, 40)


def test_too_few_subjects_are_refused_before_any_work(public_data, tmp_path):
    with pytest.raises(ms.InputError, match="too few subjects"):
        ms.discover(public_data / "studies" / "pancreas", tmp_path)
    assert not list(tmp_path.iterdir())


def test_each_patient_of_covid_nasal_counts(public_data):
    design = DesignRules().apply(ms.open_dataset(public_data / "tables/covid_nasal"))
    assert design.n_subjects == 249  # Of 252 rows, three repeat another's values.


def test_the_strains_of_acinetobacter_by_names_and_by_bare_numbers(public_data, tmp_path):
    shutil.copytree(public_data / "studies/acinetobacter/spectra", tmp_path / "spectra")
    data = ms.open_dataset(tmp_path, jobs=1)
    assert DesignRules().apply(data).n_subjects == 53
    name = data.sheet["file"].str.extract(r"/([RS])\.(\d+)\.")
    sheet = data.sheet[["file", "sample"]].assign(**{"class": name[0], "strain": name[1]})
    assert DesignRules().apply(data.with_samples(sheet)).n_subjects == 53


def test_saha_dose_gives_curves_and_was_acquired_in_order(public_data, tmp_path):
    result = ms.compare(
        public_data / "studies" / "saha_dose", tmp_path / "out", trend="dose_uM", jobs=1
    )
    assert result.confounded
    assert "acquired in order" in result.reason
    assert "preparations" in [each["kind"] for each in result.findings]
    curves = result.statistics.dropna(subset="ec50")
    assert len(curves) >= 20
    assert ((curves["ec50_low"] < curves["ec50"]) & (curves["ec50"] < curves["ec50_high"])).all()
    assert (tmp_path / "out" / "report_figures" / "curves.svg").exists()
