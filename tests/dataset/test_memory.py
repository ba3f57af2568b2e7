"""Input that is already in memory gives what its file would give."""

import gc

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import msclassify as ms
from msclassify.simulation.tables import TablePopulation

QUICK = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1}
SMALL = {"subjects": 16, "points": 2000, "resolution": 200, "peaks": 25, "markers": 3, "effect": 4}
TABLE = TablePopulation(12, markers=3, effect=2).draw(12, 0)
FRAME = pd.DataFrame(TABLE.X, TABLE.samples["sample"].to_numpy(), TABLE.features.index)
LABELS = pd.Series(TABLE.samples["class"].to_numpy(), FRAME.index)
SHUFFLED = LABELS.sample(frac=1, random_state=0)


def classes_by_row(data):
    """Each row's class, known by its first value."""
    return dict(zip(data.X[:, 0], data.measurements["class"], strict=True))


@pytest.mark.parametrize(
    ("input", "samples"),
    [
        (FRAME, SHUFFLED),
        (FRAME, SHUFFLED.rename("diagnosis")),
        (FRAME, SHUFFLED.astype("category")),
        (FRAME, SHUFFLED.to_frame("Class")),
        (FRAME, SHUFFLED.rename_axis("Sample ID").reset_index(name="class")),
        (FRAME, dict(SHUFFLED)),
        (FRAME, list(LABELS)),
        (FRAME.T, SHUFFLED),
        (FRAME.assign(**{"class": LABELS, "age": 50}), None),
        (
            FRAME.reset_index(drop=True),
            LABELS.reset_index(drop=True).sample(frac=1, random_state=1),
        ),
        (FRAME.rename_axis("sample").reset_index(), SHUFFLED),
        (FRAME.astype(str), SHUFFLED),
        (FRAME.astype("Float64"), SHUFFLED),
        (TABLE.X, LABELS.to_numpy()),
        (TABLE.X, TABLE.samples),
        (TABLE.X.tolist(), LABELS),
        (sparse.csr_array(TABLE.X), LABELS),
        (anndata.AnnData(FRAME, obs=LABELS.to_frame("class")), None),
        (anndata.AnnData(FRAME), SHUFFLED),
        (ms.FeatureTable(FRAME, SHUFFLED.to_frame("class"), TABLE.features[::-1]), None),
        (ms.FeatureTable(TABLE.X, FRAME[[]], TABLE.features), SHUFFLED),
    ],
)
def test_every_row_gets_its_own_class(input, samples):
    data = ms.open_dataset(input, samples)
    assert data.X.shape == TABLE.X.shape
    assert classes_by_row(data) == dict(zip(TABLE.X[:, 0], LABELS, strict=True))


def test_a_frame_gives_the_result_of_its_file_and_is_left_as_it_was(tmp_path):
    frame = FRAME.assign(**{"class": LABELS}).rename_axis("sample")
    frame.to_csv(tmp_path / "t.csv")
    before, from_file = frame.copy(), ms.discover(tmp_path / "t.csv", **QUICK)
    result = ms.discover(frame, **QUICK)
    pd.testing.assert_frame_equal(result.predictions, from_file.predictions)
    pd.testing.assert_frame_equal(frame, before)
    calls = result.model.predict(FRAME.iloc[::-1, ::-1])[::-1].reset_index(drop=True)
    pd.testing.assert_frame_equal(calls, result.model.predict(tmp_path / "t.csv"))
    assert ms.evaluate(result.model, FRAME, samples=SHUFFLED).performance["auc"]["estimate"] > 0.9
    assert ms.inspect(frame)["features"] == 12
    ms.export(frame, tmp_path / "again.gct")
    np.testing.assert_array_equal(ms.read_table(tmp_path / "again.gct").X, TABLE.X)


def test_a_frames_own_replicates_survive_a_join_by_index():
    frame = FRAME.assign(sample=[f"P{i // 2}" for i in range(24)])
    assert ms.open_dataset(frame, SHUFFLED).measurements["sample"].nunique() == 12


def test_numbers_as_labels():
    result = ms.discover(TABLE.X, samples=(LABELS == "case").to_numpy() * 1.0, positive=1, **QUICK)
    assert (result.classes, result.positive) == (["0", "1"], "1")


def test_estimate_error_joins_by_index():
    errors = [ms.estimate_error(FRAME, y, "roc+lda", repeats=1, jobs=1) for y in (LABELS, SHUFFLED)]
    assert errors[0] == errors[1] < 0.2


@pytest.mark.parametrize(
    ("input", "samples", "message"),
    [
        (FRAME, LABELS.reset_index(drop=True), r"joined by index.*to_numpy"),
        (FRAME, pd.concat([LABELS, pd.Series({"S99": "case"})]), "no 'S99'"),
        (FRAME, list(LABELS)[1:], "23 rows, for 24"),
        (FRAME, 3, "one class for each sample"),
        (FRAME.assign(f1=["<LOD", *FRAME["f1"][1:]]), LABELS, "'f1'.*'<LOD'"),
        (TABLE.X[0], None, "two axes"),
        ({"a": 1}, None, "dict is not a table"),
        (None, None, "two axes"),
        ([], None, "empty list"),
        (["a.csv", 3], None, "only paths"),
        (["nowhere.csv"], None, "no such file"),
    ],
)
def test_bad_input_is_named(input, samples, message):
    with pytest.raises(ms.InputError, match=message):
        ms.discover(input, samples=samples, **QUICK)


def test_a_feature_table_refuses_frames_that_do_not_match():
    with pytest.raises(ms.InputError, match="samples lacks S0"):
        ms.FeatureTable(FRAME, LABELS[1:].to_frame("class"), TABLE.features)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw") / "study"
    ms.simulate(folder, **SMALL)
    sheet = pd.read_csv(folder / "samples.csv")
    return folder, sheet, list(ms.read_spectra(folder)), ms.process(folder, jobs=1)


def assert_same_table(table, expected):
    rows = table.samples.index.get_indexer(expected.samples.index)
    np.testing.assert_allclose(table.X[rows], expected.X, rtol=1e-5, atol=1e-5)
    assert list(table.samples["class"].iloc[rows]) == list(expected.samples["class"])


def test_lists_and_frames_give_the_folders_table(study):
    folder, sheet, spectra, expected = study
    unnamed = [ms.Spectrum(s.mz, s.intensity) for s in spectra]
    mixed, paths = sheet.sample(frac=1, random_state=0), [folder / file for file in sheet["file"]]
    for input, samples in [
        (folder, mixed),
        (spectra, sheet[["sample", "class"]].set_axis(mixed.index)),
        (iter(spectra), mixed),
        (unnamed, sheet),
        (paths, sheet[["sample", "class"]]),
        (list(map(str, paths)), folder / "samples.csv"),
    ]:
        assert_same_table(ms.process(input, samples=samples, jobs=1), expected)
    assert [spectrum.metadata for spectrum in unnamed] == [{}] * len(unnamed)


def test_labels_without_names_do_not_join_files(study):
    with pytest.raises(ms.InputError, match="index it by sample"):
        ms.open_dataset(study[0], list(study[1]["class"]))


@pytest.mark.parametrize("as_r_writes", [False, True])
def test_plain_hdf5_from_another_tool(study, tmp_path, as_r_writes):
    _, sheet, spectra, expected = study
    intensity = np.array([spectrum.intensity for spectrum in spectra])
    with h5py.File(tmp_path / "spectra.h5", "w") as file:
        file["mz"], file["intensity"] = spectra[0].mz, intensity.T if as_r_writes else intensity
        file["sample"], file["class"] = (sheet[name].to_numpy("S") for name in ("sample", "class"))
    assert_same_table(ms.process(tmp_path / "spectra.h5", jobs=1), expected)
    read = list(ms.read_spectra(tmp_path))
    np.testing.assert_array_equal([spectrum.intensity for spectrum in read], intensity)


@pytest.mark.parametrize(
    ("datasets", "message"),
    [
        ({"x": [1.0]}, "one vector 'mz'"),
        ({"mz": np.arange(5.0), "intensity": np.ones((2, 4))}, r"shape \(2, 4\)"),
        ({"mz": np.arange(5.0), "intensity": np.ones((5, 5))}, "square"),
    ],
)
def test_other_hdf5_is_explained(tmp_path, datasets, message):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.update(datasets)
    with pytest.raises(ms.InputError, match=message):
        ms.open_dataset(tmp_path / "a.h5")


def test_a_dataset_is_processed_again_where_a_command_needs_that(study, tmp_path):
    folder, sheet, _, _ = study
    sheet = sheet.assign(split=np.where(sheet.index < 8, "test", "train"))
    data = ms.open_dataset(folder, sheet, jobs=1)
    options = QUICK | {
        "test": "split=test",
        "folds": 3,
        "config": {"preprocessing": {"mz_min": 2000}},
    }
    result, expected = ms.discover(data, **options), ms.discover(folder, samples=sheet, **options)
    pd.testing.assert_frame_equal(result.predictions, expected.predictions)
    assert "blind_set" not in {finding["kind"] for finding in result.findings}
    pd.testing.assert_frame_equal(result.model.predict(data), result.model.predict(folder))
    path = data.store.path
    del data
    gc.collect()
    assert not path.parent.exists()
