import h5py
import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.model.privacy import holds_rows
from msclassify.simulation.tables import TablePopulation

DIFFUSE = TablePopulation(features=150, markers=120, effect=0.35)


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    out, table = tmp_path_factory.mktemp("profile"), DIFFUSE.draw(30, 0)
    return ms.discover(table, out, repeats=1, permutations=19, report=False, jobs=1), table, out


def test_the_profile_has_its_own_verdict_and_beats_a_panel_on_diffuse_signal(found):
    result, _, out = found
    assert {row["method"] for row in result.methods} == {
        *("blend", "roc+lda", "umsa-rank+umsa", "roc+bdsfs", "roc+cart")
    }
    assert 0 < len(result.panel) <= 20
    assert result.profile["verdict"] == "supported"
    later = DIFFUSE.draw(200, 1)
    panel, profile = (
        ms.evaluate(out / name, later).performance["auc"]["estimate"]
        for name in ("model.h5", "profile_model.h5")
    )
    assert profile > panel + 0.03
    assert result.profile["performance"]["auc"]["low"] < profile
    pd.testing.assert_frame_equal(
        ms.load_result(out).profile_model.predict(later), result.profile_model.predict(later)
    )


@pytest.mark.parametrize("name", ["model.h5", "profile_model.h5"])
def test_neither_default_model_holds_a_subjects_values(found, name):
    _, table, out = found
    stored = []
    with h5py.File(out / name) as file:
        file.visititems(
            lambda _, node: (
                stored.append(np.ravel(node[()]))
                if isinstance(node, h5py.Dataset) and node.dtype.kind == "f"
                else None
            )
        )
    assert not holds_rows(ms.load_model(out / name).frozen.rule)
    assert np.isin(table.X, np.concatenate(stored)).mean(axis=1).max() < 0.1


def test_a_method_that_holds_rows_says_so_and_brings_no_profile():
    result = ms.discover(DIFFUSE.draw(10, 0), method="roc+knn", repeats=1, permutations=0, jobs=1)
    assert "holds_rows" in [each["kind"] for each in result.findings]
    with pytest.raises(ms.InputError, match="no whole-profile model"):
        _ = result.profile_model


def test_unequal_replicates_are_all_used_and_do_not_give_the_class_away():
    areas = []
    for seed in range(3):
        table = TablePopulation().draw(25, seed, replicates=(1, 6), replicate_noise=2)
        result = ms.discover(table, method="blend", repeats=1, permutations=0, jobs=1)
        assert not result.excluded
        areas.append(result.profile["performance"]["auc"]["estimate"])
    assert np.mean(areas) < 0.68
