"""Quick, seeded versions of benchmarks/validation.py."""

import numpy as np
import pytest
from scipy.special import expit

import msclassify as ms
from msclassify.simulation.tables import TablePopulation
from msclassify.validation.design import StudyDesign
from msclassify.validation.held_out import HeldOut
from msclassify.validation.permutation import PermutationTest
from msclassify.validation.verdict import judge

SKEWED = {"batches": 2, "association": 0.85}


def run(table, **options):
    quick = {"method": "roc+logistic", "max_panel": 5, "repeats": 2, "permutations": 19, "jobs": 1}
    return ms.discover(table, **quick | options)


def mean(results, figure):
    figures = [result.performance or result.confounded_performance for result in results]
    return np.mean([each[figure]["estimate"] for each in figures])


def kinds(result):
    return {finding["kind"] for finding in result.findings}


@pytest.mark.parametrize(
    ("population", "design", "options", "finding"),
    [
        ({}, {"replicates": (5,), "replicate_noise": 0.1}, {}, None),
        ({"batch_effect": 2}, SKEWED, {}, "batch"),
        ({}, {"paired": True}, {"group": "patient"}, None),
        ({}, {"replicates": (1, 8), "replicate_noise": 3}, {"method": "roc+bdsfs"}, "replication"),
    ],
    ids=["replicates", "batch effect", "pairs", "unequal replicates"],
)
def test_no_signal_scores_chance(population, design, options, finding):
    # One study's AUC has an SD of up to 0.15. All 36 give figures; 12 are also tested.
    tables = [TablePopulation(**population).draw(30, seed, **design) for seed in range(36)]
    results = [
        run(t, permutations=19 * (i < 12), repeats=1, **options) for i, t in enumerate(tables)
    ]
    assert sum(result.verdict == "supported" for result in results) <= 2
    assert mean(results, "auc") == pytest.approx(0.5, abs=0.08)
    assert mean(results, "balanced_accuracy") == pytest.approx(0.5, abs=0.07)
    assert finding is None or all(finding in kinds(result) for result in results)


def test_class_equal_to_batch_is_confounded_and_has_no_headline():
    result = run(TablePopulation(batch_effect=2).draw(20, 0, batches=2, association=1))
    assert (result.verdict, result.performance, result.model.verdict) == (
        "confounded",
        None,
        "confounded",
    )


def test_markers_are_found_under_a_batch_effect_and_hold_in_a_new_batch():
    population, batch_peaks, covered = TablePopulation(markers=4, effect=1.5, batch_effect=2), 0, 0
    for seed in range(8):
        result = run(population.draw(50, seed, **SKEWED), permutations=0)
        panel = [int(name[1:]) for name in result.panel["feature"]]
        assert sum(j < 4 for j in panel) >= 2
        batch_peaks += sum(j >= 40 for j in panel)
        later = ms.evaluate(result.model, population.draw(300, 100 + seed)).performance["auc"]
        covered += (
            result.performance["auc"]["low"] < later["estimate"] < result.performance["auc"]["high"]
        )
    assert batch_peaks <= 2
    assert covered >= 7


def test_drift_with_controls_run_first_is_not_supported():
    verdicts = [
        run(TablePopulation(drift=3).draw(30, seed, blocked=True)).verdict for seed in range(6)
    ]
    assert verdicts == ["confounded"] * 6


def in_four_turns(population, seed):
    """Controls, cases, controls, cases, while ten features wander."""
    table, rng = population.draw(30, seed), np.random.default_rng(seed)
    order = np.argsort(
        (table.samples["class"] == "case") + 2 * (np.arange(60) % 2) + rng.random(60)
    )
    table.X[order, -10:] += rng.normal(0, 0.4, (60, 10)).cumsum(axis=0)
    table.samples["order"] = (np.argsort(order) + 1).astype(str)
    return table


def test_drift_that_wanders_is_confounded_but_does_not_hide_plain_markers():
    verdicts = [run(in_four_turns(TablePopulation(), seed)).verdict for seed in range(10)]
    assert "supported" not in verdicts
    assert "confounded" in verdicts
    assert run(in_four_turns(TablePopulation(markers=4, effect=2), 0)).verdict == "supported"


def test_classes_run_in_blocks_are_confounded_unless_the_lab_vouches_for_the_run():
    table = TablePopulation(markers=4, effect=2).draw(30, 0, blocked=True)
    table.samples.iloc[[0, -1], table.samples.columns.get_loc("order")] = ["61", "0"]
    assert (run(table).verdict, run(table, order="none").verdict) == ("confounded", "supported")


def test_supported_needs_the_held_out_interval_to_agree():
    design, passed = StudyDesign.of(np.arange(40) % 2), PermutationTest(0.01, 0.3, [0.0] * 99)
    noise = np.random.default_rng(0).normal(size=40)

    def verdict(effect, panel_size):
        p = expit(noise + effect * (design.y - 0.5))
        held = HeldOut.once(np.column_stack([1 - p, p]), (p > 0.5) * 1)
        return judge(design, held, panel_size, passed, None, None).value

    assert [verdict(3, 2), verdict(-0.3, 2), verdict(3, 0)] == ["supported", *["not_supported"] * 2]


def test_fifty_harmless_days_are_merged():
    result = run(TablePopulation(markers=4).draw(50, 0, days=50))
    assert result.verdict == "supported"
    assert result.batches["source"] == "acquisition day"
    assert len(result.batches["subjects"]) == 12


def test_without_batches_or_times_the_result_says_so():
    table = TablePopulation().draw(10, 0)
    table.samples = table.samples[["class"]]
    result = run(table, permutations=0)
    assert result.verdict == "untested"
    assert {"batch_unchecked", "order_unchecked"} <= kinds(result)


def test_leave_one_out_on_unequal_classes_of_noise_is_at_chance():
    config = {"methods": {"svm": {"C": 1e-6, "class_weight": "balanced"}}}
    results = []
    for seed in range(8):
        table = TablePopulation().draw(25, seed)
        table.samples["class"] = ["control"] * 35 + ["case"] * 15
        results.append(
            run(table, method="svm", config=config, validation="leave-one-out", permutations=0)
        )
    assert mean(results, "balanced_accuracy") == pytest.approx(0.5, abs=0.1)
    assert mean(results, "auc") < 0.6
