"""That figures show the right numbers."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.stats import mannwhitneyu
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

import msclassify as ms
from msclassify.report.comparison import learning_figure
from msclassify.report.spectra import outline
from msclassify.simulation.tables import TablePopulation

QUICK = {"repeats": 1, "folds": 3, "permutations": 0, "jobs": 1}


@pytest.mark.parametrize(
    ("classes", "options"),
    [(2, {}), (2, {"positive": "control", "method": "roc+bdsfs"}), (3, {"repeats": 2})],
)
def test_area_under_the_drawn_curve_is_the_reported_auc(classes, options):
    population = TablePopulation(12, classes, markers=2, batch_effect=2)
    table = population.draw(30, 1, batches=3, association=0.7)
    result = ms.discover(table, max_panel=3, **QUICK | {"method": "anova+dlda"} | options)
    assert result.within_batches
    curve = next(line for line in result.figure("roc").axes[0].lines if line.get_lw() > 1.5)
    x, y = curve.get_data()
    assert np.trapezoid(y, x) == pytest.approx(result.performance["auc"]["estimate"], abs=2e-3)


def test_calibration_is_of_the_positive_class():
    table = TablePopulation(12, markers=2).draw(20, 0)
    options = {"positive": "control", "prevalence": 0.1, "method": "logistic"}
    result = ms.discover(table, **QUICK | options)
    stated, observed = result.figure("calibration").axes[0].lines[1].get_data()
    assert observed @ result.calibration["share"] == pytest.approx(0.1)
    assert stated @ result.calibration["share"] < 0.3


def test_umsa_view_separates_signal_but_not_noise():
    def separation(markers):
        table = TablePopulation(500, markers=markers).draw(40, 0)
        result = ms.discover(table, method="ttest+dlda", validation="hold-out", **QUICK)
        first, second = (line.get_xdata() for line in result.figure("umsa").axes[0].lines)
        assert len(first) == len(second) == 20
        return abs(mannwhitneyu(first, second).statistic / 400 - 0.5)

    assert separation(0) < 0.2
    assert separation(60) > 0.45


def test_odds_ratios_are_scikit_learns_for_one_sd():
    table = TablePopulation(4, markers=2, disturbed=1).draw(30, 0)
    result = ms.discover(replace(table, X=table.X * [1, 3, 0.5, 2]), method="logistic", **QUICK)
    X = scale(table.X) * np.sqrt(59 / 60)
    peer = LogisticRegression(tol=1e-8).fit(X, table.samples["class"] == "case")
    ratios = [result.odds_ratios[f"f{j}"] for j in range(4)]
    assert ratios == pytest.approx(np.exp(peer.coef_[0]), rel=1e-3)


def test_fuzzy_rules_name_the_tables_features():
    table = TablePopulation(12, markers=1, effect=5).draw(15, 0)
    table = replace(table, X=table.X[:, ::-1])
    rules = ms.discover(table, method="roc+fuzzy-rules", max_panel=1, **QUICK).rules
    assert any(rule.startswith("if f11 is high then case") for rule in rules)


def test_zoom_shows_the_planted_fold_change(reported, spectra_study):
    result = reported("two_classes")[1]
    peak, (zoom, points) = result.panel.iloc[0], result.figure("feature-1").axes
    control, case = (np.interp(peak["mz"], *line.get_data()) for line in zoom.lines)
    markers = json.loads((spectra_study / "truth.json").read_text())["markers"]
    planted = min(markers, key=lambda marker: abs(marker["mz"] - peak["mz"]))
    assert case / control == pytest.approx(planted["fold_change"]["case"], rel=0.25)
    assert sum(len(line.get_xdata()) for line in points.lines) == 24


def test_awkward_names_are_plain_text_in_figures(reported):
    for name in ("pca", "confusion", "heat-map", "feature-1"):
        svg = ElementTree.parse(reported("many_classes")[0] / "report_figures" / f"{name}.svg")
        texts = {element.text for element in svg.iterfind(".//{*}text")}
        assert {r"$\oops$", "_first", "肝 臓", "<script>alert(1)</script>"} <= texts


def test_figures_outlive_the_temporary_store_and_pickling(spectra_study):
    result = ms.discover(spectra_study, method="ttest+dlda", validation="hold-out", **QUICK)
    result = pickle.loads(pickle.dumps(result))
    assert result.figure("gel").axes[0].images[0].get_array().shape[0] == 48
    assert len(result.figure("quality").axes[0].lines[0].get_xdata()) == 54
    with pytest.raises(ms.InputError, match=r"no figure 'rock'.*'roc'"):
        result.figure("rock")


@pytest.mark.parametrize(("module", "absent"), [("discover", "matplotlib"), ("process", "sklearn")])
def test_slow_imports_wait_until_they_are_needed(module, absent):
    code = f"import sys, msclassify.analyses.{module}.command; sys.exit({absent!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_outline_keeps_a_peak_of_one_point():
    intensity = np.zeros(100_000)
    intensity[54_321] = 7
    mz, drawn = outline(np.linspace(1000, 2000, len(intensity)), intensity)
    assert len(mz) <= 2000
    assert drawn.max() == 7
    assert mz[drawn.argmax()] == pytest.approx(1543.2, abs=1.2)


def test_learning_curve_takes_a_missing_auc():
    points = [
        {"n_subjects": 8, "auc": None, "error": 0.4},
        {"n_subjects": 16, "auc": 0.9, "error": 0.2},
    ]
    assert list(learning_figure(points).axes[0].lines[0].get_ydata()) == [0.4, 0.2]
