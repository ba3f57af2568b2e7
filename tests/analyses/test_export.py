import shutil

import numpy as np
import pandas as pd
import pytest

from msclassify import export, process, read_spectra, read_table
from msclassify.errors import InputError
from msclassify.simulation import simulate


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """An output folder and its table: 6 subjects in duplicate, of which one spectrum is empty."""
    root = tmp_path_factory.mktemp("export")
    simulate(root / "study", subjects=6, peaks=20, points=3000, mz_max=4000.0)
    (root / "study" / pd.read_csv(root / "study" / "samples.csv")["file"][0]).write_bytes(b"")
    return root / "out", process(root / "study", root / "out", jobs=1, report=False)


@pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx", "gct", "arff"])
def test_every_format_holds_the_feature_store(results, tmp_path, kind):
    folder, table = results
    export(folder, tmp_path / f"a.{kind}")
    back = read_table(tmp_path / f"a.{kind}")
    np.testing.assert_equal(back.X, table.X)
    assert back.samples["class"].to_dict() == table.samples["class"].to_dict()
    np.testing.assert_allclose(back.features["mz"], table.features["mz"], atol=0.05)


def test_spectra_average_to_their_samples(results, tmp_path):
    folder, table = results
    export(folder / "features.h5ad", tmp_path / "spectra.csv", per_spectrum=True)
    rows = pd.read_csv(tmp_path / "spectra.csv", dtype={"sample": str})
    assert len(rows) == 11
    means = rows.groupby("sample", sort=False)[list(table.features.index)].mean()
    np.testing.assert_allclose(means, table.X)
    for source in (tmp_path / "spectra.csv", folder / "spectra.h5"):
        export(source, tmp_path / "samples.gct", force=True)
        np.testing.assert_allclose(read_table(tmp_path / "samples.gct").X, table.X)


def test_processed_spectra_as_mzml(results, tmp_path):
    folder, table = results
    export(folder, tmp_path / "a.mzML")
    spectra = list(read_spectra(tmp_path / "a.mzML"))
    assert len({spectrum.metadata["name"] for spectrum in spectra}) == len(spectra) == 11
    tallest = spectra[0].mz[np.argmax(sum(spectrum.intensity for spectrum in spectra))]
    assert np.abs(table.features["mz"] / tallest - 1).min() < 1e-3


def test_nothing_is_replaced_without_force(results, tmp_path):
    (out := tmp_path / "a.csv").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        export(results[0], out)
    with pytest.raises(InputError, match="the input itself"):
        export(out, out, force=True)
    assert out.read_text() == "mine"


def test_what_cannot_be_exported_is_named(results, tmp_path):
    with pytest.raises(InputError, match=r"end the name with \.csv"):
        export(results[0], tmp_path / "a.pdf")
    with pytest.raises(InputError, match=r"holds no features\.h5ad"):
        export(tmp_path, tmp_path / "a.csv")
    shutil.copy(results[0] / "features.h5ad", tmp_path)
    with pytest.raises(InputError, match=r"no spectra\.h5"):
        export(tmp_path, tmp_path / "a.mzML")
    assert [path.name for path in tmp_path.iterdir()] == ["features.h5ad"]
