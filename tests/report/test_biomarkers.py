import io

import numpy as np
import pytest
from scipy.stats import zscore

from msclassify.errors import InputError
from msclassify.report.biomarkers import heat_map

X = np.random.default_rng(0).normal(size=(5, 3))
LABELS = ["b", r"$\a$", "b", r"$\a$", "b"]


def test_shows_z_scores_by_class_and_keeps_names_as_text():
    figure = heat_map(X, LABELS, [2, 0], [r"$\oops$", "unused", "zyxin"], [0.7, 0, 1])
    axes = figure.axes[0]
    expected = zscore(X, ddof=1)[[1, 3, 0, 2, 4]][:, [2, 0]].T
    np.testing.assert_allclose(axes.images[0].get_array(), expected)
    assert [t.get_text() for t in axes.get_yticklabels()] == ["zyxin (100%)", r"$\oops$ (70%)"]
    assert [t.get_text() for t in axes.get_xticklabels()] == [r"$\a$ (n = 2)", "b (n = 3)"]
    figure.savefig(io.BytesIO(), format="svg")  # Read as mathematics, the names would raise here.


def test_nothing_to_draw_is_said():
    with pytest.raises(InputError, match="no biomarkers"):
        heat_map(X, LABELS, [])
