"""A model on spectra that were exported over less than its range."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.simulation import Design, draw_population, draw_study

DESIGN = Design(subjects=30, replicates=1, peaks=60, points=6000, mz_min=1960, mz_max=22985)
QUICK = {"repeats": 1, "permutations": 0, "jobs": 1, "folds": 2, "batch": "none"}


@pytest.fixture(scope="module")
def population():
    drawn = draw_population(DESIGN, 3)
    changes = np.zeros((2, 60))
    changes[1, [8, 17, 25, 33, 41]] = 0.8
    return replace(drawn, log_changes=changes)


@pytest.fixture(scope="module")
def training(population):
    study = draw_study(population)
    return ms.open_dataset(list(study), study.labels, jobs=1)


@pytest.fixture(scope="module")
def new(population):
    return list(draw_study(population, 16, seed=1))


def cut(spectra, low, high):
    inside = (spectra[0].mz >= low) & (spectra[0].mz <= high)
    return [ms.Spectrum(s.mz[inside], s.intensity[inside], s.metadata) for s in spectra]


@pytest.mark.parametrize("options", [{"method": "roc+lda", "max_panel": 4}, {"method": "svm"}])
def test_most_of_the_range_gives_about_the_same_probabilities(training, new, options):
    model = ms.discover(training, **QUICK, **options).model
    whole, short = (model.predict(each, jobs=1) for each in (new, cut(new, 2000, 20000)))
    assert (short["status"] == "ok").all()
    change = np.abs(short["probability_1"] - whole["probability_1"])
    # A model of all peaks loses those beyond the export, and a panel only the normalization.
    assert change.mean() < (0.02 if len(model.panel) <= 4 else 0.05)
    assert change.max() < (0.1 if len(model.panel) <= 4 else 0.2)
    # This still is most of the range, but lacks two of the five markers.
    lacking = model.predict(cut(new, 6200, 22985), jobs=1)
    assert lacking["status"].str.startswith("m/z range not covered: the model needs mz_").all()
    little = model.predict(cut(new, 2000, 4000), jobs=1)
    assert little["status"].str.startswith("m/z range not covered: it spans").all()


def test_a_model_found_from_a_feature_table_takes_them_too(training, new, tmp_path):
    ms.process(training, tmp_path, jobs=1, report=False)
    model = ms.discover(tmp_path / "features.h5ad", method="roc+lda", max_panel=4, **QUICK).model
    whole, short = (model.predict(each, jobs=1) for each in (new, cut(new, 2000, 20000)))
    assert np.abs(short["probability_1"].to_numpy() - whole["probability_1"].to_numpy()).max() < 0.1
    assert model.predict(cut(new, 6200, 22985), jobs=1)["prediction"].isna().all()


def test_a_short_replicate_beside_a_whole_one_changes_nothing():
    frozen = Path(__file__).parents[1] / "store" / "version1"
    model, (spectrum,) = ms.load_model(frozen), ms.read_spectra(frozen / "raw" / "S1_1.csv")
    (short,) = cut([spectrum], 0, spectrum.mz[800])
    both = model.predict([spectrum, short], samples=pd.DataFrame({"sample": ["a", "a"]}), jobs=1)
    alone = model.predict([spectrum], samples=pd.DataFrame({"sample": ["a"]}), jobs=1)
    pd.testing.assert_frame_equal(both, alone)
