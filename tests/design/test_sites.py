"""Large groups that nothing names, and kinds that only seem to be groups."""

import numpy as np
import pandas as pd
import pytest

import msclassify as ms

QUICK = {"method": "roc+lda", "repeats": 2, "permutations": 19, "jobs": 1}


@pytest.mark.parametrize(("effect", "verdict"), [(0, "not_supported"), (4, "supported")])
def test_sites_of_one_class_each_must_not_be_all_that_a_model_knows(effect, verdict):
    rng = np.random.default_rng(1)
    site = rng.integers(10, size=120)
    X = rng.normal(size=(120, 50)) + 0.7 * rng.normal(size=(10, 50))[site]
    X[:, :3] += effect * (site % 2)[:, None]
    result = ms.discover(X, samples=site % 2, **QUICK)
    assert (result.verdict, result.n_subjects) == (verdict, 120)
    assert result.summary["without_look_alikes"] is not None


def test_the_results_for_another_drug_make_no_groups():
    rng, first, second = np.random.default_rng(0), np.arange(60) % 2, np.arange(60) // 2 % 3
    X = rng.normal(size=(60, 12))
    X[:, :2] += 3 * np.column_stack([first, second])
    sheet = {"class": np.array(["S", "R"])[first], "other": np.array(["S", "I", "R"])[second]}
    result = ms.discover(pd.DataFrame(X).add_prefix("f").assign(**sheet), **QUICK)
    assert (result.verdict, result.summary["without_look_alikes"]) == ("supported", None)
