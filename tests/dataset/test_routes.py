"""However a study is handed over, it is the same study."""

import shutil

import anndata
import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.io.spectra.mzml_writer import write_mzml
from msclassify.simulation import Design, draw_population, draw_study

QUICK = {"method": "roc+lda", "repeats": 1, "permutations": 19, "jobs": 1, "report": False}
SMALL = {"points": 2000, "resolution": 200, "peaks": 25, "markers": 3, "effect": 3}
ROUTES = ["output folder", "h5ad", "lone h5ad", "AnnData", "Dataset", "process"]


def write_study(folder, days_follow_class):
    """32 samples of 16 patients in duplicate. The sheet in the folder has mistakes."""
    study, rows = draw_study(draw_population(Design(subjects=32, **SMALL), 1)), []
    folder.mkdir()
    for row, spectrum in enumerate(study):
        label, sample = study.labels[row], study.samples[row]
        day = 1 + 7 * (label if days_follow_class else sample // 16)
        spectrum.metadata["acquired"] = f"2024-03-{day:02}T{8 + row // 60:02}:{row % 60:02}:00"
        write_mzml(folder / f"m{row}.mzML", [spectrum])
        place = (study.labels[::2][:sample] == label).sum()
        rows.append(
            {
                "file": f"m{row}.mzML",
                "sample": f"S{sample}",
                "class": ["control", "case"][label],
                "mouse": f"M{label}-{place // 2}",
                "order": row + 1,
                "slide": f"B{place // 8}",
            }
        )
    right = pd.DataFrame(rows)
    wrong = right.drop(columns="mouse")
    wrong.loc[:1, "class"] = "control" if right["class"][0] == "case" else "case"
    wrong.loc[3, "sample"] = "S1 again"
    wrong.to_csv(folder / "samples.csv", index=False)
    right.to_csv(folder.parent / "corrected.csv", index=False)
    return folder.parent / "corrected.csv"


@pytest.fixture(scope="module", params=["mixed days", "days by class"])
def study(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("routes")
    corrected = write_study(root / "raw", request.param == "days by class")
    options = QUICK | {"group": "mouse"}
    if request.param == "mixed days":
        options["batch"] = "slide"
    ms.process(root / "raw", root / "first", jobs=1, report=False)
    ms.process(root / "first", root / "out", samples=corrected, jobs=1, report=False)
    (root / "elsewhere").mkdir()
    shutil.copy(root / "out/features.h5ad", root / "elsewhere")
    expected = ms.discover(root / "raw", samples=corrected, **options)
    assert expected.verdict == ("supported" if request.param == "mixed days" else "confounded")
    assert (expected.n_samples, expected.n_subjects) == (32, 16)
    return root, corrected, options, expected


def assert_same_study(result, expected):
    for key in ("verdict", "classes", "class_sizes", "n_samples", "n_subjects", "batches"):
        assert result.summary[key] == expected.summary[key], key
    assert result.run_order["p"] == expected.run_order["p"]
    columns = ["sample", "class", "repeat", "split"]
    pd.testing.assert_frame_equal(result.held_out[columns], expected.held_out[columns])


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_gives_the_same_samples_design_and_verdict(study, route):
    root, corrected, options, expected = study
    inputs = {
        "output folder": lambda: root / "out",
        "h5ad": lambda: root / "out/features.h5ad",
        "lone h5ad": lambda: root / "elsewhere/features.h5ad",
        "AnnData": lambda: anndata.read_h5ad(root / "out/features.h5ad"),
        "Dataset": lambda: ms.open_dataset(root / "raw", corrected, jobs=1),
        "process": lambda: ms.process(root / "raw", samples=corrected, jobs=1),
    }
    assert_same_study(ms.discover(inputs[route](), **options), expected)


@pytest.mark.parametrize("route", ["output folder", "h5ad", "Dataset", "process"])
def test_a_sheet_may_be_corrected_after_processing(study, route, tmp_path):
    root, corrected, options, expected = study
    inputs = {
        "output folder": lambda: root / "first",
        "h5ad": lambda: root / "first/features.h5ad",
        "Dataset": lambda: ms.open_dataset(root / "raw", jobs=1),
        "process": lambda: ms.process(root / "raw", jobs=1),
    }
    result = ms.discover(inputs[route](), tmp_path / "out", samples=corrected, **options)
    assert_same_study(result, expected)
    assert_same_study(ms.discover(tmp_path / "out", **options), expected)
    ms.export(tmp_path / "out", tmp_path / "spectra.csv", per_spectrum=True)
    columns = ["file", "sample", "class", "mouse", "order"]
    exported = pd.read_csv(tmp_path / "spectra.csv")
    pd.testing.assert_frame_equal(exported[columns], pd.read_csv(corrected)[columns])


def test_both_stores_hold_the_whole_table_of_measurements(study):
    root, corrected, _, _ = study
    raw = ms.open_dataset(root / "raw", corrected, jobs=1).measurements
    assert raw["acquired"].str.startswith("2024-03").all()
    for store in ("out/spectra.h5", "elsewhere/features.h5ad"):
        pd.testing.assert_frame_equal(
            ms.open_dataset(root / store).measurements, raw, check_like=True
        )


@pytest.mark.parametrize("per_spectrum", [False, True])
def test_an_exported_table_keeps_the_design(study, per_spectrum, tmp_path):
    root, _, options, expected = study
    ms.export(root / "out", tmp_path / "table.csv", per_spectrum=per_spectrum)
    assert_same_study(ms.discover(tmp_path / "table.csv", **options), expected)


def test_edits_to_a_processed_table_count(study):
    root, _, options, _ = study
    data = anndata.read_h5ad(root / "out/features.h5ad")[4:].copy()
    data.obs["class"] = data.obs["class"].map({"case": "ill", "control": "healthy"})
    data.X[:] = np.random.default_rng(0).normal(size=data.shape)
    result = ms.discover(data, **options)
    assert (result.n_samples, result.classes) == (28, ["healthy", "ill"])
    np.testing.assert_array_equal(result.table.X, data.X)
