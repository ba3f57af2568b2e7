"""What each page must say."""

import html
import json
import re

import pytest

from msclassify import report
from msclassify.analyses.discover.page import discovery_page
from msclassify.parallel import Workers
from msclassify.report.page import write_report
from msclassify.report.pictures import pictures_of


def words(folder):
    page = (folder / "report.html").read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def figures(folder):
    return {path.stem for path in (folder / "report_figures").iterdir()}


def test_verdict_figure_and_panel_come_first(reported):
    folder, result = reported("two_classes")
    text, auc = words(folder), result.performance["auc"]
    opening = [
        "Supported",
        "AUC {estimate:.3f} {low:.3f} to {high:.3f}".format(**auc),
        "Batches: 2, from the column 'batch'. --batch COLUMN|none",
        "Run order was checked",
        f"1. {result.panel['feature'][0]}",
        "ROC curve",
    ]
    places = [text.index(part) for part in opening]
    assert places == sorted(places)
    assert "unconfirmed" not in text
    assert "They assume the class shares of these subjects" in text
    assert "Probabilities assume that all classes are equally common" in text


def test_spectra_get_every_figure(reported):
    folder, result = reported("two_classes")
    expected = """roc confusion calibration permutation error-by-size methods heat-map means gel
    pca pca-batch umsa umsa-batch quality mass-error repeatability drift steps peak-list
    control-calibration"""
    peaks = {f"feature-{number + 1}" for number in range(len(result.panel))}
    assert figures(folder) == {*expected.split(), *peaks} == set(result.figures)
    assert "among 4 pooled controls" in words(folder)
    assert "at least half of the 2 blanks" in words(folder)


def test_methods_follow_the_settings(reported):
    text = words(reported("two_classes")[0])
    for part in ("3-fold cross-validation, run once", "at most 3", "19 permutations", "SNIP"):
        assert part in text
    assert "Adam et al. 2002" in text
    assert "Guyon" not in text


def test_confounded_page_gives_its_accuracy_only_as_at_best(reported):
    folder, result = reported("confounded")
    text = words(folder)
    assert "The panel (unconfirmed)" in text
    assert "0 of 20 subjects are comparable" in text
    assert "Balanced accuracy" not in text
    auc = f"{result.confounded_performance['auc']['estimate']:.3f}"
    assert text.count(auc) == text.count(f"at best {auc}") == 1
    assert text.index(result.reason) < text.index(auc)
    assert figures(folder).isdisjoint({"roc", "confusion", "calibration", "error-by-size"})


def test_options_get_their_sections(reported):
    text = words(reported("table")[0])
    for part in (
        "the prevalence that was given (control 98%, case 2%)",
        "No AUC can be given",
        "Covariates alone",
        "Discovery in each batch alone",
        "For comparison only",
        "The model's rules",
        "no logarithm was taken",
    ):
        assert part in text


def test_projection_is_summarized(reported):
    text = words(reported("many_classes")[0])
    assert "in place of a panel (unconfirmed)" in text
    assert "reads all 12 features, combined by pca into" in text
    assert "Selected" not in text


def test_reused_subjects_are_named_before_any_figure(reported):
    text = words(reported("later_cohort")[0])
    assert "Not an independent test" in text
    assert "better than guessing" not in text
    assert text.index("so the estimates are too high") < text.index("Balanced accuracy")


def test_small_sample_answers_are_shown(reported, tmp_path):
    facts = json.loads((reported("table")[0] / "results.json").read_text(encoding="utf-8"))
    facts["small_sample"] = {
        "learning_curve": [],
        "estimators": [{"estimator": "632+", "bias": -0.012, "sd": 0.05, "rms": None}],
        "bounds": [{"case": "Any rule", "value": 0.25}],
        "test_size": [{"half_width": 0.025, "subjects": 1234}],
    }
    write_report(tmp_path, discovery_page(facts), [])
    for part in ("632+ −0.012 0.050 –", "Any rule 0.25", "± 2.5 percentage points 1,234"):
        assert part in words(tmp_path)


def test_a_failed_figure_costs_only_itself(reported, tmp_path):
    result = reported("confounded")[1]
    drawings = {"heat-map": lambda: 1 / 0, "pca": lambda: result.figure("pca")}
    with pytest.warns(UserWarning, match="heat-map could not be drawn"):
        write_report(tmp_path, discovery_page(result.summary), pictures_of(drawings))
    assert figures(tmp_path) == {"pca"}
    assert "heat-map could not be drawn" in words(tmp_path)


def test_workers_that_share_the_drawing_give_the_same_page(reported, tmp_path):
    out, result = reported("table")
    workers = Workers(2)
    workers.start(int)
    report.write(tmp_path, discovery_page(result.summary), result.plots, workers)
    assert (tmp_path / "report.html").read_bytes() == (out / "report.html").read_bytes()
