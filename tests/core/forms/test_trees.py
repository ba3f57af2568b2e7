import h5py
import numpy as np

from msclassify import make
from msclassify.core.forms.base import Chain, Columns, Standardize
from msclassify.core.forms.linear import Axes
from msclassify.core.forms.trees import rules
from msclassify.store.records import read_record, write_record

NAMES = ["a", "b", "c"]
X = np.column_stack([np.zeros(30), np.ones(30), np.repeat([100.0, 200.0, 400.0], 10)])


def test_a_saved_chain_gives_rules_in_the_units_of_its_input(tmp_path):
    steps = (Columns(np.array([2, 0])), Standardize.of(X[:, [2, 0]]))
    tree = make("cart").fit(steps[1].apply(steps[0].apply(X)), np.repeat([0, 1, 0], 10)).form_
    with h5py.File(tmp_path / "form.h5", "w") as file:
        write_record(file, "form", Chain(steps[:1], Chain(steps[1:], tree)))
        loaded = read_record(file["form"])
    assert rules(loaded, NAMES, ["well", "ill"]) == [
        "if c <= 150 then well (training: 10 well; share 1.00)",
        "if 150 < c <= 300 then ill (training: 10 ill; share 1.00)",
        "if c > 300 then well (training: 10 well; share 1.00)",
    ]


def test_a_stump_names_the_classes_on_each_side():
    fitted = make("bdsfs").fit(X, np.repeat(["x", "y", "z"], 10))
    assert fitted.rules(NAMES) == ["if c <= 150 then x, else y or z (100.0% of the vote)"]


def test_stumps_are_merged_and_capped():
    rng = np.random.default_rng(0)
    form = make("bds").fit(rng.normal(size=(60, 3)), np.arange(60) % 2).form_
    lines = rules(form, NAMES, ["well", "ill"], max_stumps=5)
    shares = [float(line.split("(")[-1].split("%")[0]) for line in lines]
    assert len(set(lines)) == 6
    assert lines[-1].startswith("and ")
    assert shares[:5] == sorted(shares[:5], reverse=True)
    assert abs(sum(shares) - 100) < 0.31


def test_other_models_have_no_rules():
    y = np.repeat([0, 1, 1], 10)
    rotated = Chain((Axes(np.zeros(3), np.eye(3)),), make("cart").fit(X, y).form_)
    forest = make("random-forest", n_trees=2).fit(X, y).form_
    for form in (rotated, forest, make("logistic").fit(X, y).form_):
        assert rules(form, NAMES, ["well", "ill"]) == []
