"""A study's rules hold for its blind set and, through its model, for every later cohort."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import msclassify as ms

QUICK = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1}


def cohort(seed, n=60, repeats=1, effect=2.5):
    """Rows in random order, each subject's class, and each row's subject."""
    rng = np.random.default_rng(seed)
    y, who = rng.permutation(np.arange(n) % 2), rng.permutation(np.arange(n * repeats) // repeats)
    X = rng.normal(size=(n, 40)) + effect * np.outer(y, np.arange(40) < 4)
    X = X[who] + 0.3 * rng.normal(size=(len(who), 40))
    table = pd.DataFrame(X, [f"c{seed}x{i}" for i in range(len(X))]).add_prefix("f")
    return table.assign(**{"class": np.where(y[who], "R", "S")}), y[who], who


def as_before_rules(model, columns):
    """As 0.2.0 stored it."""
    summary = json.dumps(model.frozen.validation | {"columns": columns})
    return ms.Model(replace(model.frozen, rules=None, summary=summary))


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize("option", ["confounders", "order", "batch"])
def test_evaluate_checks_the_column_that_discover_was_given(option, older, tmp_path):
    table, _, _ = cohort(0)
    harmless = np.arange(60) if option == "order" else np.arange(60) % 3
    ms.discover(table.assign(odd=harmless), **{option: "odd"}, **QUICK).model.save(
        tmp_path / "m.h5"
    )
    model = ms.load_model(tmp_path / "m.h5")
    model = as_before_rules(model, {}) if older else model
    later, y, _ = cohort(1)
    follows = np.argsort(np.argsort(y)) if option == "order" else y
    assert ms.evaluate(model, later.assign(ODD=follows)).confounded
    assert not ms.evaluate(model, later.assign(odd=follows), **{option: "none"}).confounded
    assert "odd, which this sheet lacks" in str(ms.evaluate(model, later).findings)


def test_vouching_for_one_run_does_not_cover_the_next():
    model = ms.discover(cohort(0)[0], order="none", **QUICK).model
    later, y, _ = cohort(1)
    assert ms.evaluate(model, later.assign(order=np.argsort(np.argsort(y)))).confounded


@pytest.mark.parametrize("given", [{"group": "cage"}, {}])
def test_subjects_are_found_alike_by_every_command(given):
    table, _, who = cohort(0, 20, 3)
    found = ms.discover(table.assign(cage=[f"k{n}" for n in who]), **given, **QUICK)
    assert found.design[0]["origin"] == ("stated" if given else "guessed")
    later, _, who = cohort(1, 12, 3)
    later["cage"] = [f"k{n}" for n in who]
    evaluated, adapted = ms.evaluate(found.model, later), ms.adapt(found.model, later)
    explored = ms.explore(later.assign(age=who + 20), **given)
    for design in (evaluated.design, adapted.design, explored.summary["design"]):
        assert design[0]["message"].startswith("Subjects: 12 for 36 samples")
    for rows in (evaluated.predictions, adapted.after.predictions, ms.draft_sheet(later)):
        assert (rows.groupby("subject")["sample"].size() == 3).all()


@pytest.mark.parametrize("labelled", [True, False])
def test_adapt_counts_patients_and_not_their_samples(labelled):
    model = ms.discover(cohort(0)[0], **QUICK).model
    local, _, who = cohort(1, 4, 5)
    local = (
        local.assign(patient=who) if labelled else local.assign(patient=who).drop(columns="class")
    )
    with pytest.raises(ms.InputError, match=r"there are 4\..*'patient'"):
        ms.adapt(model, local)


def test_merged_and_chosen_classes_hold_later():
    def with_more_classes(seed):
        table, y, _ = cohort(seed)
        table.loc[(y == 1) & (np.arange(60) % 2 == 0), "class"] = "I"
        table.loc[table.index[:6], "class"] = "untested"
        return table

    model = ms.discover(with_more_classes(0), merge="I=R", classes="R,S", **QUICK).model
    assert ms.evaluate(model, with_more_classes(1)).n_samples == 54
    assert ms.adapt(model, with_more_classes(1)).n_samples == 54
    assert ms.evaluate(model, cohort(2)[0].query("`class` == 'S'")).n_samples == 30


@pytest.mark.parametrize(("named", "key"), [(True, "same_subjects"), (False, "like_training")])
def test_replicates_of_training_mice_in_the_blind_set_are_named(named, key):
    table, _, who = cohort(0, 30, 3, effect=0)
    shot = pd.Series(who).groupby(who).cumcount().to_numpy()
    if named:
        table.index = [f"M{mouse:02}_{n}" for mouse, n in zip(who, shot, strict=True)]
    result = ms.discover(table.assign(set=np.where(shot == 2, "b", "a")), test="set=b", **QUICK)
    assert sorted(result.test[key]) == sorted(table.index[shot == 2])
    assert result.findings[0]["kind"] == "same_subjects"
    apart = ms.discover(table.assign(set=np.where(who < 10, "b", "a")), test="set=b", **QUICK)
    assert apart.test["same_subjects"] == apart.test["like_training"] == []


def test_a_model_of_a_presence_table_knows_rows_by_values_and_not_by_name(tmp_path):
    def presence(seed):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(1.0 * (rng.random((40, 80)) < 0.5), [f"p{i}" for i in range(40)])
        return X.add_prefix("f").assign(**{"class": np.resize(["a", "b"], 40)})

    model = ms.discover(presence(0), **QUICK).model
    adapted = ms.adapt(model, presence(1)).model
    digests = [hashlib.blake2b(f"row p{i}".encode(), digest_size=7).digest() for i in range(40)]
    for each in (model, adapted):
        assert not np.isin([int.from_bytes(d) for d in digests], each.frozen.seen).any()
    assert model.predict(presence(2)).attrs["findings"] == []
    assert "trained on" not in str(ms.evaluate(model, presence(2)).findings)
    renamed = presence(0).rename(index=str.upper)
    assert "trained on 40" in str(model.predict(renamed).attrs["findings"])


def test_a_results_json_names_its_kind(tmp_path):
    table = cohort(0)[0]
    quiet = QUICK | {"report": False}
    ms.discover(table, tmp_path / "discover", **quiet)
    ms.discover(
        table.assign(drug=table["class"]), tmp_path / "labels", label=["class", "drug"], **quiet
    )
    ms.evaluate(tmp_path / "discover", cohort(1)[0], tmp_path / "evaluate", report=False)
    ms.explore(table, tmp_path / "explore", report=False)
    for folder in tmp_path.iterdir():
        assert json.loads((folder / "results.json").read_bytes())["kind"] == folder.name
        assert ms.load_result(folder).summary["kind"] == folder.name
