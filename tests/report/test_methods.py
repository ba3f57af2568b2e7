"""The methods section says what was done."""

import pytest

import msclassify as ms
from msclassify.analyses.discover.page import discovery_page
from msclassify.core.classification import blend_members
from msclassify.phrases import joined
from msclassify.simulation.tables import TablePopulation
from msclassify.validation import blend_recipe, permutation, procedure, recipe, trial


def text_of(result):
    return " ".join(discovery_page(result.summary).methods)


@pytest.fixture(scope="module")
def by_default():
    table = TablePopulation(12, markers=3, effect=3).draw(12, 0)
    table.samples["age"] = 40 + 15 * (table.samples["class"] == "case") + table.X[:, 9] * 8
    table.samples["patient"] = [f"P{row // 2}" for row in range(24)]
    del table.samples["batch"]
    return ms.discover(table, folds=3, repeats=1, permutations=19, max_panel=8, jobs=1)


def test_the_rules_for_choosing_are_those_of_the_procedure(by_default):
    text = text_of(by_default)
    for part in (
        f"up to {procedure.INNER_FOLDS} folds",
        f"Ties went to the first method, {recipe.DEFAULT_CHAINS[0]}",
        f"more than {procedure.CHAIN_TOLERANCE} standard errors",
        f"and by more than {trial.NEGLIGIBLE}.",
        f"within {recipe.SIZE_TOLERANCE} standard errors, or {trial.NEGLIGIBLE},",
        f"smallest panel within {blend_recipe.ABOUT_AS_GOOD} standard errors",
        f"on all features by {blend_recipe.CLEARLY_BETTER} standard errors",
        f"the best {blend_members.MIDDLE_SIZE} features and on all",
        "sizes of 1, 2, 3, 5 and 8 were tried",
    ):
        assert part in text


def test_the_permutation_test_is_the_one_that_ran(by_default):
    tested = blend_recipe.BlendRecipe("blend", (), 0, (1, 2, 3, 5, 8), 8).for_permutations().sizes
    assert f"one ridge penalty) at {joined(map(str, tested))} features" in text_of(by_default)
    assert len(blend_recipe._TESTED.penalties) == 1
    assert f"up to {procedure.TESTED_FOLDS} folds, with selection" in text_of(by_default)
    assert f"the mean of {permutation.OBSERVED_SPLITS} inner splits" in text_of(by_default)


def test_a_blend_of_one_size_is_tested_in_its_lighter_form_too():
    table = TablePopulation(12, markers=3, effect=3).draw(8, 0)
    options = {"folds": 2, "repeats": 1, "permutations": 19, "jobs": 1}
    text = text_of(ms.discover(table, method="blend", max_panel=1, **options))
    assert "of a lighter blend (fewer trees, one ridge penalty). That" in text


def test_the_inferred_design_is_told(by_default):
    text = text_of(by_default)
    assert "grouped into 12 subjects by the column 'patient'" in text
    assert "The classes differed in age" in text
    assert "Batches were not checked. Run order, from the column 'order'" in text


def test_what_was_not_done_is_not_claimed():
    table = TablePopulation(12, markers=3, effect=3).draw(20, 0, batches=2, association=0.8)
    result = ms.discover(table, method="lda", folds=2, repeats=1, permutations=0, jobs=1)
    text = text_of(result)
    assert "No permutation test was run" in text
    assert "Class was associated with batch (by “batch”)" in text
    assert [word for word in ("blend", "Ties", "sizes of", "second model") if word in text] == []
