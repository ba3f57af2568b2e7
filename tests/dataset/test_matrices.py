"""Whole spectra that come as one matrix."""

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.dataset.browsing import Browser
from msclassify.dataset.spectra import SpectraDataset
from msclassify.dataset.table import TableDataset
from msclassify.io.mz_axis import is_axis

MZ = 2000 + 0.5 * np.arange(1200)
PEAKS = np.array([2080, 2170, 2260, 2390, 2470, 2540])
NAMES = [f"p{i}" for i in range(12)]
CLASSES = ["A", "B"] * 6


def intensities(mz=MZ):
    rng = np.random.default_rng(0)
    heights = rng.uniform(200, 260, (12, 6))
    heights[1::2, 2] *= 3
    signal = heights @ np.exp(-0.5 * ((mz - PEAKS[:, None]) / 2.5) ** 2)
    return (20 + signal + rng.normal(0, 2, signal.shape)).round(1)


X = intensities()
ROWS = pd.DataFrame(X, pd.Index(NAMES, name="sample"), MZ)
LABELLED = pd.concat([pd.Series(CLASSES, ROWS.index, name="class"), ROWS], axis=1)
BY_NAME = pd.Series(CLASSES, NAMES)[::-1]


@pytest.fixture(scope="module")
def expected():
    table = ms.process([ms.Spectrum(MZ, row) for row in X], jobs=1)
    np.testing.assert_allclose(table.features["mz"], PEAKS, atol=0.3)
    return table.X


def saved(path, frame, **options):
    (frame.to_excel if path.suffix == ".xlsx" else frame.to_csv)(path, **options)
    return path


WAYS = {
    "rows": lambda tmp: (saved(tmp / "m.csv", LABELLED), None),
    "rows in a folder": lambda tmp: (saved(tmp / "m.csv.gz", LABELLED).parent, None),
    "rows without a suffix": lambda tmp: (saved(tmp / "m", LABELLED, sep="\t"), None),
    "rows without names": lambda tmp: (saved(tmp / "m.txt", LABELLED, index=False), None),
    "rows from R": lambda tmp: (saved(tmp / "m.csv", ROWS.add_prefix("X")), BY_NAME),
    "rows with thousands": lambda tmp: (
        saved(tmp / "m.csv", ROWS.set_axis([f"{mz:,g}" for mz in MZ], axis=1)),
        BY_NAME,
    ),
    "columns and a note": lambda tmp: (
        saved(tmp / "m.csv", ROWS.T.assign(note="ok"), index_label="mz"),
        BY_NAME,
    ),
    "rows in a workbook": lambda tmp: (saved(tmp / "m.xlsx", LABELLED), None),
    "columns": lambda tmp: (saved(tmp / "m.csv", ROWS.T, index_label="m/z"), BY_NAME),
    "columns under classes": lambda tmp: (saved(tmp / "m.csv", LABELLED.T, index_label="mz"), None),
    "columns in a workbook": lambda tmp: (saved(tmp / "m.xlsx", ROWS.T, index_label="mz"), BY_NAME),
    "a frame": lambda _: (LABELLED, None),
    "a frame and labels": lambda _: (ROWS, BY_NAME),
    "a frame indexed by m/z": lambda _: (ROWS.T, BY_NAME),
    "a frame with a column of m/z": lambda _: (ROWS.T.reset_index(names="mz"), CLASSES),
    "an array under its m/z": lambda _: (np.vstack([MZ, X]), CLASSES),
    "an array beside its m/z": lambda _: (np.column_stack([MZ, X.T]), CLASSES),
    "a pair": lambda _: ((MZ, X), CLASSES),
    "a pair, transposed": lambda _: ((list(MZ), X.T), CLASSES),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_matrix_gives_what_its_spectra_give(tmp_path, expected, way):
    input, samples = WAYS[way](tmp_path)
    table = ms.process(input, samples=samples, jobs=1)
    table_order = (
        np.argsort([NAMES.index(n) for n in table.samples.index])
        if "p0" in table.samples.index
        else slice(None)
    )
    np.testing.assert_allclose(table.X[table_order], expected, rtol=1e-5)
    assert list(table.samples["class"].to_numpy()[table_order]) == CLASSES


def test_points_at_and_below_zero_reach_the_spectra(tmp_path):
    time = np.arange(-2, 3000)
    mz = np.sign(time) * (time / 57) ** 2 - 7.86e-5
    frame = pd.DataFrame(intensities(mz), columns=[f"{value:.8G}" for value in mz])
    path = saved(tmp_path / "m.csv", frame.assign(Class=[0, 1] * 6, age=50), index=False)
    spectra = list(ms.read_spectra(path))
    assert [s.metadata["name"] for s in spectra[:2]] == ["row_1", "row_2"]
    np.testing.assert_allclose(spectra[3].mz, mz, rtol=1e-7)
    assert spectra[3].intensity.tolist() == frame.iloc[3].tolist()
    assert ms.inspect(path)["points"] == "3,002"
    assert set(ms.open_dataset(path, jobs=1).sheet["age"]) == {"50"}


def test_a_bare_block_of_columns_is_spectra(tmp_path):
    np.savetxt(tmp_path / "m.txt", np.column_stack([MZ, X.T]))
    assert [s.intensity.sum() for s in ms.read_spectra(tmp_path / "m.txt")] == list(X.sum(axis=1))


def test_matrices_in_class_folders(tmp_path):
    for name, rows in (("A", ROWS[::2]), ("B", ROWS[1::2])):
        (tmp_path / name).mkdir()
        saved(tmp_path / name / "m.csv", rows)
    sheet = ms.open_dataset(tmp_path, jobs=1).sheet
    assert dict(zip(sheet["sample"], sheet["class"], strict=True)) == BY_NAME.to_dict()


def test_replicates_a_draft_sheet_and_the_raw_view(tmp_path):
    path = saved(tmp_path / "m.csv", LABELLED.set_axis(pd.Index(NAMES[:6] * 2, name="sample")))
    ms.draft_sheet(path, tmp_path / "draft.csv", jobs=1)
    for input, samples in ((path, tmp_path / "draft.csv"), (tmp_path / "draft.csv", None)):
        sheet = ms.open_dataset(input, samples, jobs=1).sheet
        assert list(sheet["sample"]) == NAMES[:6] * 2 and list(sheet["class"]) == CLASSES
    ms.process(path, tmp_path / "out", jobs=1, report=False)
    raw = Browser(tmp_path / "out/spectra.h5").stages(7, path, tmp_path, print)["raw"]
    assert raw.intensity.tolist() == X[7].tolist()


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(np.random.default_rng(0).lognormal(size=X.shape), NAMES, MZ),
        pd.DataFrame(X, NAMES, 2000 + np.random.default_rng(0).exponential(5, 1200).cumsum()),
        pd.DataFrame((X > 25).astype(int), NAMES, MZ),
        pd.DataFrame(X, NAMES, range(7_892_501, 7_893_701)),
        pd.DataFrame(X),
        X,
        ms.FeatureTable(X, pd.DataFrame(index=NAMES), pd.DataFrame({"mz": MZ}, MZ)),
    ],
    ids=["bins", "peaks", "presence", "probes", "numbered", "no m/z", "stated as a table"],
)
def test_a_table_of_features_stays_one(frame):
    assert isinstance(ms.open_dataset(frame), TableDataset)


def test_rounded_mz_are_still_evenly_spaced():
    assert is_axis((700 + 0.015 * np.arange(500)).round(2))
    assert not is_axis((700 + np.random.default_rng(0).exponential(1, 500).cumsum()).round(2))


def test_a_pair_must_fit():
    with pytest.raises(ms.InputError, match="one side of that length"):
        ms.open_dataset((MZ[1:], X))


def test_what_was_made_from_the_matrix_as_a_table_still_takes_it(tmp_path):
    path = saved(tmp_path / "m.csv", LABELLED)
    quick = {"folds": 3, "repeats": 1, "permutations": 0, "jobs": 1, "report": False}
    ms.discover(ms.read_table(path), tmp_path / "out", method="lda", features=["2260.0"], **quick)
    library = ms.build_library(ms.read_table(path), label="sample", jobs=1)
    assert isinstance(ms.open_dataset(tmp_path / "out"), TableDataset)
    assert isinstance(ms.open_dataset(path, jobs=1), SpectraDataset)
    for input in (path, LABELLED):
        assert list(ms.predict(tmp_path / "out", input, jobs=1)["prediction"]) == CLASSES
        assert list(library.identify(input, jobs=1)["prediction"]) == NAMES


@pytest.mark.parametrize(
    ("study", "count", "points", "first"),
    [
        ("milk", 135, 27_619, 797.9194),
        ("bupleurum", 119, 45_345, 699.999),
        ("ovarian_seldi", 253, 15_154, -7.86e-5),
    ],
)
def test_public_matrices(public_data, study, count, points, first):
    spectra = list(ms.read_spectra(public_data / "studies" / study))
    assert (len(spectra), len(spectra[-1]), spectra[0].mz[0]) == (count, points, first)


def test_the_sheet_of_one_matrix_is_not_put_on_a_later_one_beside_it(tmp_path):
    saved(tmp_path / "first.csv", ROWS, index=False)
    saved(tmp_path / "later.csv", ROWS[1:5], index=False)
    sheet = pd.DataFrame({"sample": [f"row_{i}" for i in range(1, 13)], "class": CLASSES})
    saved(tmp_path / "samples.csv", sheet, index=False)
    quick = {"folds": 3, "repeats": 1, "permutations": 0, "jobs": 1}
    model = ms.discover(tmp_path / "first.csv", method="roc+lda", **quick).model
    assert list(model.predict(tmp_path / "later.csv", jobs=1)["prediction"]) == CLASSES[1:5]
    with pytest.raises(ms.InputError, match="class"):
        ms.evaluate(model, tmp_path / "later.csv", jobs=1)
