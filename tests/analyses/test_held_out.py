"""The reported estimates follow from held_out.csv alone, by scikit-learn's metrics."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import msclassify as ms
from msclassify.simulation.tables import TablePopulation

QUICK = {"method": "roc+lda", "repeats": 3, "permutations": 0, "jobs": 1, "report": False}
POPULATION = TablePopulation(markers=4, effect=0.8, batch_effect=1.0)


def with_repeated_patients():
    table = POPULATION.draw(30, 0)
    table.samples["patient"] = [f"p{row if row % 6 else row + 1}" for row in range(60)]
    return table


STUDIES = {
    "plain": (POPULATION.draw(30, 0), {}),
    "batches": (POPULATION.draw(60, 0, batches=2, association=0.7), {}),
    "patients": (with_repeated_patients(), {}),
    "hold-out": (POPULATION.draw(30, 0), {"validation": "repeated-hold-out"}),
}


@pytest.mark.parametrize("study", STUDIES)
def test_the_reported_estimates_follow_from_the_file(study, tmp_path):
    table, options = STUDIES[study]
    result = ms.discover(table, tmp_path, **QUICK, **options)
    held = pd.read_csv(tmp_path / "held_out.csv")
    pd.testing.assert_frame_equal(held, result.held_out, check_dtype=False)
    assert set(held["repeat"]) == {0, 1, 2}
    assert (held["stratum"].nunique() > 1) == result.within_batches == (study == "batches")
    assert (held["share"].min() < 1) == (study == "patients")

    accuracy = balanced_accuracy_score(
        held["class"], held["prediction"], sample_weight=held["weight"]
    )
    assert 0.5 < accuracy < 1
    assert accuracy == pytest.approx(result.performance["balanced_accuracy"]["estimate"])

    areas, weights = [], []
    for _, rows in held.groupby(["split", "stratum"]):
        case, share = rows["class"] == "case", rows["share"]
        areas.append(roc_auc_score(case, rows["probability_case"], sample_weight=share))
        weights.append(share[case].sum() * share[~case].sum() / share.sum())
    assert np.average(areas, weights=weights) == pytest.approx(
        result.performance["auc"]["estimate"]
    )


def test_a_folder_from_before_the_file_opens_and_is_replaced(tmp_path):
    out = tmp_path / "out"
    shutil.copytree(Path(__file__).parents[1] / "store" / "version2" / "discovered", out)
    assert not (out / "held_out.csv").exists()
    assert len(ms.load_result(out).held_out) == 12
    for _ in range(2):
        ms.discover(STUDIES["plain"][0], out, force=True, **QUICK)
        assert len(pd.read_csv(out / "held_out.csv")) == len(ms.load_result(out).held_out) == 180


def test_a_file_of_the_users_with_that_name_is_kept(tmp_path):
    (tmp_path / "held_out.csv").write_text("mine\n")
    with pytest.raises(ms.InputError, match="not written by msclassify"):
        ms.discover(STUDIES["plain"][0], tmp_path, force=True, **QUICK)
    assert (tmp_path / "held_out.csv").read_text() == "mine\n"
