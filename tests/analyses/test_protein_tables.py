"""From a search engine's table to calls, and how features and classes are shown."""

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.phrases import feature_label, in_class_order

QUICK = {"method": "roc+lda", "repeats": 1, "jobs": 1}


def maxquant(path, seed, groups):
    """Protein 0 is too weak to detect in controls. A contaminant tells the classes apart too."""
    rng, ill = np.random.default_rng(seed), np.arange(40) % 2 == 0
    values = 2 ** (np.linspace(22, 28, 60)[:, None] + rng.normal(0, 0.5, (60, 40)))
    values[0, ~ill], values[59, ill] = 0, 50 * values[59, ill]
    names = [f"s{seed}_{i}" for i in range(40)]
    table = pd.DataFrame(values.round(), columns=[f"LFQ intensity {name}" for name in names])
    table.insert(0, "Gene names", [f"GENE{i}" for i in range(60)])
    table.insert(0, "Majority protein IDs", [groups.get(i, f"P{i}") for i in range(60)])
    table["Potential contaminant"] = [""] * 59 + ["+"]
    table.sample(frac=1, random_state=seed).to_csv(path, sep="\t", index=False)
    return pd.Series(np.where(ill, "case", "control"), names)


def test_a_model_from_one_search_calls_the_samples_of_another(tmp_path):
    classes = maxquant(tmp_path / "first.txt", 1, {0: "P0;Q0"})
    result = ms.discover(
        tmp_path / "first.txt", tmp_path / "out", samples=classes, permutations=19, **QUICK
    )
    assert result.verdict == "supported"
    assert result.panel.loc[0, ["feature", "gene"]].tolist() == ["P0;Q0", "GENE0"]
    assert result.panel.loc[0, "auc"] > 0.95 and "P59" not in set(result.statistics["feature"])
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "GENE0 (P0)" in page and "Left out: 1 contaminant" in page
    assert list(ms.load_result(tmp_path / "out").panel["gene"]) == list(result.panel["gene"])

    truth = maxquant(tmp_path / "second.txt", 2, {0: "R0;P0", 7: "Q7"})
    calls = ms.predict(tmp_path / "out", tmp_path / "second.txt")
    assert list(calls["prediction"]) == list(truth)


def test_npx_is_never_logged_again():
    from msclassify.microarray import fit_adapter

    skewed = np.random.default_rng(0).lognormal(-0.5, 1.2, (30, 50)) - 0.2
    assert fit_adapter(skewed).log and not fit_adapter(skewed, kind="log2").log


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("2009.089071", "2009.089"),
        ("X15234.5678901", "X15234.57"),
        ("mz_101.0223", "mz_101.0223"),
        ("2009.10", "2009.10"),
        ("NM_1.123456789", "NM_1.123456789"),
    ],
)
def test_peaks_are_shown_without_idle_digits(name, shown):
    assert feature_label(name) == shown


def test_classes_that_are_numbers_come_in_their_order(tmp_path):
    assert in_class_order(["b", "10", "0,5", "2", "a", "-1"]) == ["-1", "0,5", "2", "10", "a", "b"]
    dose = np.repeat([2, 10, 100], 10)
    values = np.random.default_rng(0).normal(size=(30, 5)) + 4 * np.log(dose)[:, None] * [
        1,
        0,
        0,
        0,
        0,
    ]
    frame = pd.DataFrame(values + 20, columns=[f"{2000 + 100 * j}.123456789" for j in range(5)])
    result = ms.discover(frame, tmp_path, samples=list(dose), permutations=0, **QUICK)
    assert result.summary["classes"] == ["2", "10", "100"]
    assert result.panel["feature"][0] == "2000.123456789"
    assert "1. 2000.123<" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (ms.predict(tmp_path, frame)["prediction"] == dose.astype(str)).mean() > 0.9
