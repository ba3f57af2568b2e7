"""Ratios, replicates, short panels and reliable peaks, on tables whose truth is planted."""

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.analyses.discover.setup import set_up
from msclassify.config.file import load_config
from msclassify.dataset import Request, open_for
from msclassify.parallel import Workers
from msclassify.record import fingerprint
from msclassify.validation.design import StudyDesign
from msclassify.validation.reliable import reliable
from msclassify.validation.splits import outer_splits

QUICK = {"method": "blend", "repeats": 1, "folds": 3, "permutations": 0, "jobs": 1}
NO_PAIRS = np.empty((0, 2), dtype=int)


def noise(n, p, seed):
    rng = np.random.default_rng(seed)
    return rng, np.arange(n) % 2 == 1, rng.normal(size=(n, p))


def table_of(X, case, **columns):
    frame = pd.DataFrame(X).add_prefix("f").rename(index="S{}".format)
    return frame, pd.DataFrame({"class": np.where(case, "case", "control"), **columns}, frame.index)


def two_forms(n, seed):
    """f0 and f1 follow their protein's amount, and cases have more of the first form."""
    rng, case, X = noise(n, 60, seed)
    X[:, :2] = 0.3 * (X[:, :2] + np.outer(case, [1.4, -1.4])) + 2 * rng.normal(size=(n, 1))
    return table_of(X, case)


def auc_on(model, frame, sheet):
    return ms.evaluate(model, frame, samples=sheet).performance["auc"]["estimate"]


def test_a_ratio_is_chosen_and_shown_as_one(tmp_path):
    frame, sheet = two_forms(80, 0)
    result = ms.discover(frame, tmp_path, samples=sheet, **QUICK)
    pair = result.panel[:2]
    assert set(pair["feature"]) == {"f0", "f1"}
    assert pair["reliable"].all()
    assert (pair["q"] > 0.5).all()
    (ratio,) = result.ratios
    assert list(pair["ratio"]) == [" / ".join(pair["feature"])] * 2 == [ratio["ratio"]] * 2
    assert abs(ratio["auc"] - 0.5) > 0.35
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"1, 2. {ratio['ratio']}" in page
    assert 'id="figure-ratio-1"' in page
    assert page.index(f"the ratio {ratio['ratio']}") < page.index('id="design"')
    pd.testing.assert_frame_equal(ms.load_result(tmp_path).panel, result.panel, check_dtype=False)
    later = two_forms(400, 1)  # The best possible AUC is 0.92.
    assert auc_on(tmp_path / "model.h5", *later) > 0.87
    assert auc_on(tmp_path / "profile_model.h5", *later) > 0.85


@pytest.mark.parametrize("most", [1, 2, 3])
def test_a_ratio_counts_as_two_features(most):
    frame, sheet = two_forms(60, 2)
    result = ms.discover(frame, samples=sheet, max_panel=most, **QUICK)
    assert len(result.panel) <= most
    assert len(result.ratios) == (most > 1)


def test_few_markers_give_a_short_panel_and_the_other_sizes_are_shown(tmp_path):
    _, case, X = noise(100, 200, 0)
    X[case, :4] += 1.2
    frame, sheet = table_of(X, case)
    result = ms.discover(frame, tmp_path, samples=sheet, **QUICK)
    assert len(result.panel) <= 5
    assert sorted(result.panel["feature"][:4]) == ["f0", "f1", "f2", "f3"]
    assert list(result.panel["reliable"]) == [True] * 4 + [False] * (len(result.panel) - 4)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    sizes = page.partition('id="sizes"')[2].partition("</table>")[0]
    for row in result.error_by_size:
        shown = f'<td class="name">{row["size"]}</td><td>{row["auc"]:.2f}</td>' in sizes
        assert shown == (row["size"] in (3, 5, 10, 20))


def test_a_signal_that_is_spread_keeps_the_largest_panel():
    _, case, X = noise(100, 100, 1)
    X[case] += 0.4 * np.resize([1, -1], 100)
    frame, sheet = table_of(X, case)
    assert len(ms.discover(frame, samples=sheet, **QUICK).panel) == 20


def test_a_stand_in_follows_the_marker():
    rng, case, X = noise(120, 30, 3)
    X[case, :2] += [2.0, 1.0]
    X[:, 2] = X[:, 0] + 0.6 * rng.normal(size=120)
    X[:, 4] = X[:, 3] + 0.6 * rng.normal(size=120)  # Neither has anything to stand in for.
    frame, sheet = table_of(X, case)
    options = QUICK | {"method": None, "features": ["f0", "f1", "f2", "f3", "f4"]}
    panel = ms.discover(frame, samples=sheet, **options).panel
    assert list(panel["feature"][:3]) == ["f0", "f2", "f1"]
    assert list(panel["stands_in_for"]) == ["", "f0", "", "", ""]


def test_nothing_is_reliable_in_a_confounded_study():
    _, case, X = noise(60, 30, 4)
    X[case, :3] += 2
    frame, sheet = table_of(X, case, batch=np.where(case, "a", "b"))
    result = ms.discover(frame, samples=sheet, **QUICK)
    assert result.verdict == "confounded"
    assert not result.panel["reliable"].any()


def nulls(kind, seed):
    """No feature differs by class, though a plain test would say that many do."""
    rng, case, X = noise(80, 100, seed)
    subject = batch = None
    if kind == "batch":
        batch = np.where(rng.random(80) < 0.85, case, ~case)
        X += 2 * batch[:, None]
    elif kind == "replicates":
        subject = np.arange(80) % 20
        X = 0.3 * X + X[subject]
    elif kind == "sparse":
        case, X = np.arange(80) < 8, X**2 * (rng.random(X.shape) < 0.05)
    return X, StudyDesign.of(case, subject, batch)


@pytest.mark.parametrize("kind", ["plain", "batch", "replicates", "sparse"])
def test_without_markers_few_studies_have_a_reliable_feature(kind):
    studies = (nulls(kind, seed) for seed in range(30))
    found = [reliable(*study, np.arange(100), NO_PAIRS, NO_PAIRS, 0).any() for study in studies]
    assert np.mean(found) <= 0.1


def test_a_marker_that_rises_in_some_cases_and_falls_in_others_is_reliable():
    rng, case, X = noise(100, 100, 5)
    X[case, 0] += 3 * rng.choice([-1, 1], 50)
    marks = reliable(X, StudyDesign.of(case), np.arange(3), NO_PAIRS, NO_PAIRS, 0)
    assert list(marks) == [True, False, False]


def in_duplicate(n, seed):
    """Many weak markers, under technical noise that lies along 40 directions."""
    rng, case, X = noise(n, 150, seed)
    X[case] += 0.25 * np.resize([1, -1], 150)
    X[:, :2] += 3 * rng.normal(size=(n, 1)) + np.outer(case, [1.5, -1.5])
    directions = np.random.default_rng(0).normal(size=(40, 150)) * (np.arange(150) > 1)
    X = X.repeat(2, axis=0) + 0.5 * rng.normal(size=(2 * n, 40)) @ directions
    return table_of(X, case.repeat(2), sample=[f"P{seed}_{row // 2}" for row in range(2 * n)])


def test_replicates_show_the_profile_what_to_ignore():
    (frame, sheet), later = in_duplicate(60, 1), in_duplicate(300, 2)
    frame = frame.iloc[:, 2:]
    means = frame.groupby(sheet["sample"]).mean(), sheet.groupby("sample").first()
    single, averaged = (
        auc_on(ms.discover(values, samples=rows, **QUICK).profile_model, *later)
        for values, rows in ((frame, sheet), means)
    )
    assert single > averaged + 0.02


def test_held_out_rows_shape_neither_ratios_nor_damping_nor_clipping(tmp_path):
    config, (frame, sheet) = load_config(None, method="blend"), in_duplicate(60, 3)

    def analysis():
        data = open_for(frame, sheet, Request(tmp_path, Workers(1)))
        return set_up(data, config, None)

    setup = analysis()
    split = outer_splits(setup.training.codes, config.discover)[0]
    before, first = setup.analysis.train(split)
    held = sheet["sample"].isin(setup.training.names[split.test])
    frame[held] += 9 * np.random.default_rng(0).normal(size=(held.sum(), 1)) * (np.arange(150) < 30)
    after, second = analysis().analysis.train(split)
    assert len(first.rules[-1].scorer.ratios)
    assert before.replication.scatter is not None
    assert not np.allclose(before.test, after.test)
    assert fingerprint(tuple(first.rules)) == fingerprint(tuple(second.rules))
    assert first.chosen == second.chosen


def test_a_blind_set_has_no_say_in_what_is_reliable():
    _, case, X = noise(140, 50, 6)
    X[case, :2] += 1.5
    blind = np.arange(140) >= 60
    panels = []
    for shift in (0, 3):
        X[case & blind, 2:10] += shift
        frame, sheet = table_of(X, case, set=np.where(blind, "test", "train"))
        panels.append(ms.discover(frame, samples=sheet, test="set=test", **QUICK).panel)
    pd.testing.assert_frame_equal(*panels)
    assert panels[0]["reliable"].sum() == 2
