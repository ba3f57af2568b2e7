import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.simulation.tables import TablePopulation

POPULATION = TablePopulation(markers=4, effect=2)


def raw(per_class, seed):
    table = POPULATION.draw(per_class, seed)
    table.X = 2 ** (table.X + 9)
    return table


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("table")
    ms.discover(
        raw(20, 0), out, method="roc+logistic", repeats=1, permutations=0, jobs=1, report=False
    )
    return out


def only(table, names):
    return ms.FeatureTable(
        table.X[:, table.features.index.get_indexer(names)],
        table.samples,
        table.features.loc[names],
    )


def test_features_match_by_name_and_the_panel_is_enough(out):
    model, new = ms.load_model(out / "model.h5"), raw(50, 1)
    calls = model.predict(new)
    assert np.mean(calls["prediction"].to_numpy() == new.samples["class"].to_numpy()) > 0.85
    pd.testing.assert_frame_equal(model.predict(only(new, list(model.panel[::-1]))), calls)
    with pytest.raises(ms.InputError, match=f"lacks {model.panel[0]}"):
        model.predict(only(new, list(new.features.index.drop(model.panel[0]))))


def test_other_units_or_a_missing_panel_get_no_call(out):
    model, new = ms.load_model(out), raw(2, 1)
    new.X[0] = np.log2(new.X[0])
    new.X[1, new.features.index.isin(model.panel)] = np.nan
    calls = model.predict(new)
    assert [status.split(":")[0] for status in calls["status"]] == [
        "unlike anything in training",
        "failed quality control",
        "ok",
        "ok",
    ]
    assert list(calls["prediction"].isna()) == [True, True, False, False]


def test_the_feature_store_is_not_transformed_twice(out):
    model = ms.load_model(out)
    pd.testing.assert_frame_equal(
        model.predict(out / "features.h5ad"), model.predict(raw(20, 0)), check_dtype=False
    )


def test_evaluate_notices_training_samples_and_unknown_classes(out):
    assert ms.evaluate(out, raw(20, 0)).findings[0]["kind"] == "training_overlap"
    new = raw(20, 1)
    assert "training_overlap" not in {f["kind"] for f in ms.evaluate(out, new).findings}
    new.samples["class"] = ["CONTROL"] * 20 + ["benign"] * 20
    with pytest.raises(ms.InputError, match="of the class benign"):
        ms.evaluate(out, new)
    controls = ms.evaluate(out, new, classes="control")
    assert controls.performance["auc"] is None
    assert controls.per_class["control"]["sensitivity"]["estimate"] > 0.8


def test_evaluate_never_replaces_a_model_or_a_store(out):
    with pytest.raises(ms.InputError, match="another output folder"):
        ms.evaluate(out, out / "features.h5ad", out, force=True)
    assert (out / "model.h5").exists()
