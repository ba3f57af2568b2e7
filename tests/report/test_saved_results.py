"""A saved result is the result."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.report.style import styled


def svg(figure):
    figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None})
    return text.getvalue()


@pytest.mark.parametrize(
    "kind", ["two_classes", "many_classes", "table", "confounded", "later_cohort"]
)
def test_a_loaded_result_has_the_same_numbers_and_plots(reported, kind):
    folder, result = reported(kind)
    loaded = ms.load_result(folder)
    assert (type(loaded), loaded.summary, loaded.figures) == (
        type(result),
        result.summary,
        result.figures,
    )
    pd.testing.assert_frame_equal(loaded.predictions, result.predictions)
    with styled():
        for name in result.figures if kind == "two_classes" else result.figures[-2:]:
            assert svg(loaded.figure(name)) == svg(result.figure(name)), name
    if isinstance(result, ms.DiscoveryResult):
        for name in ("panel", "statistics", "held_out"):
            pd.testing.assert_frame_equal(getattr(loaded, name), getattr(result, name))
        np.testing.assert_array_equal(loaded.table.X, result.table.X)
        assert loaded.config == result.config
        pd.testing.assert_frame_equal(
            loaded.model.predict(loaded.table), result.model.predict(result.table)
        )


@pytest.mark.parametrize("kind", ["table", "later_cohort"])
def test_every_key_is_a_declared_attribute(reported, kind):
    result = reported(kind)[1]
    declared = {
        name for cls in type(result).__mro__ for name in vars(cls).get("__annotations__", ())
    }
    assert set(result.summary) - declared <= {"panel"}
    assert all(hasattr(result, name) for name in declared)


def test_what_is_no_result_is_named(reported, tmp_path):
    with pytest.raises(ms.InputError, match=r"holds no results\.json"):
        ms.load_result(tmp_path)
    copy = shutil.copytree(reported("table")[0], tmp_path / "copy")
    (copy / "results.json").write_text('{"verdict": 3, "test": null}')
    with pytest.raises(ms.InputError, match=r"results\.json is damaged"):
        ms.load_result(copy)
