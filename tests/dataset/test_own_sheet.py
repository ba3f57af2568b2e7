"""A file's own sheet counts for that file, and for no other."""

import shutil

import pandas as pd
import pytest

import msclassify as ms


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    ms.simulate(folder / "raw", subjects=4, replicates=1, points=3000, resolution=150, peaks=30)
    shutil.make_archive(folder / "plate", "zip", folder / "raw")
    ms.process(folder / "raw", folder / "store", jobs=1, report=False)
    (folder / "table").mkdir()
    ms.export(folder / "store", folder / "table/peaks.csv")
    return folder


@pytest.mark.parametrize(
    ("input", "file"),
    [
        ("plate.zip", "plate.zip"),
        ("store", "store/spectra.h5"),
        ("table/peaks.csv", "table/peaks.csv"),
        ("table", "table/peaks.csv"),
    ],
)
def test_it_goes_before_what_the_file_holds(folder, input, file):
    sheet = pd.read_csv(folder / "raw/samples.csv").assign(**{"class": list("wxyz")})
    sheet.to_csv(folder / f"{file}.samples.csv", index=False)
    assert list(ms.open_dataset(folder / input, jobs=1).sheet["class"]) == list("wxyz")
    assert set(ms.open_dataset(folder / "raw", jobs=1).sheet["class"]) == {"case", "control"}
    named = ms.open_dataset(folder / input, folder / "raw/samples.csv", jobs=1)
    assert set(named.sheet["class"]) == {"case", "control"}
