import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from msclassify.errors import InputError
from msclassify.io.h5ad import is_feature_store, read_h5ad, write_h5ad
from msclassify.io.tables import read_table
from msclassify.table import FeatureTable

X = np.array([[0.1, 0, np.nan], [0, -4, 1e-300]])


@pytest.fixture
def table():
    notes = {"class": ["é", ""], "n": [1, 2], "ok": [True, False], "dose": [0.5, np.nan]}
    samples = pd.DataFrame(notes, pd.Index(["007", "NA"], name="sample"))
    features = pd.DataFrame({"mz": [1e3, 2e3, 3e3]}, pd.Index(["a", "b", "c"], name="feature"))
    return FeatureTable(X, samples, features, {"settings": {"width": None, "range": [1, 2]}})


def strictly(path):
    with warnings.catch_warnings(action="error"):
        return anndata.read_h5ad(path)


def test_anndata_reads_what_we_write(tmp_path, table):
    table.origin = {"a": {"b": "c", "d": 1}}
    write_h5ad(tmp_path / "f.h5ad", table)
    data = strictly(tmp_path / "f.h5ad")
    np.testing.assert_equal(data.X, X)
    pd.testing.assert_frame_equal(data.obs, table.samples)
    pd.testing.assert_frame_equal(data.var, table.features)
    assert data.uns["msclassify"]["a"] == {"b": "c", "d": 1}
    assert '"range": [1, 2]' in data.uns["msclassify"]["provenance"]


@pytest.mark.parametrize("headers", [[], ["mg/l", "mg%2Fl", "sample", "_index", ".", ""]])
def test_any_column_name_survives(tmp_path, table, headers):
    table.samples = pd.DataFrame({h: [h, "x"] for h in headers}, table.samples.index)
    write_h5ad(tmp_path / "f.h5ad", table)
    back = read_h5ad(tmp_path / "f.h5ad")
    assert back.samples.to_dict("split") == table.samples.to_dict("split")
    assert (back.samples.index.name, back.provenance) == ("sample", table.provenance)
    assert strictly(tmp_path / "f.h5ad").obs.shape == (2, len(headers))


def test_our_store_is_read_without_a_sheet_that_lies_beside_it(tmp_path, table):
    write_h5ad(path := tmp_path / "f.h5ad", table)
    (sheet := tmp_path / "samples.csv").write_text("sample,class\n007,a\nNA,b\nexcluded,b\n")
    assert is_feature_store(path)
    assert list(read_table(path).samples.loc["007"]) == ["é", "1", "True", "0.5"]
    assert list(read_table(path, sheet).samples["class"]) == ["a", "b"]


def test_a_newer_version_is_refused(tmp_path, table):
    write_h5ad(tmp_path / "f.h5ad", table)
    with h5py.File(tmp_path / "f.h5ad", "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(InputError, match=r"version 99.*upgrade"):
        read_table(tmp_path / "f.h5ad")


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_we_read_what_anndata_writes(tmp_path, layout):
    notes = {
        "Class": pd.Categorical(["ill", None]),
        "age": pd.array([None, 61], dtype="Int64"),
        "smokes": pd.array([True, None], dtype="boolean"),
        "site": pd.array([None, "Köln"], dtype="string"),
    }
    data = anndata.AnnData(layout(X), pd.DataFrame(notes, ["p", "q"]))
    with anndata.settings.override(allow_write_nullable_strings=True):
        data.write_h5ad(
            tmp_path / "f.h5ad", compression="gzip", convert_strings_to_categoricals=False
        )
    table = read_table(tmp_path / "f.h5ad")
    np.testing.assert_equal(table.X, X)
    assert table.samples.to_dict("list") == {
        "class": ["ill", ""],
        "age": ["", "61"],
        "smokes": ["True", ""],
        "site": ["", "Köln"],
    }
    assert not is_feature_store(tmp_path / "f.h5ad")


def test_a_sparse_matrix_is_checked_before_it_is_filled_in(tmp_path):
    anndata.AnnData(sparse.csr_matrix(X)).write_h5ad(path := tmp_path / "f.h5ad")
    with h5py.File(path, "r+") as file:
        file["X/indices"][0] = 2**30
    with pytest.raises(InputError, match="damaged"):
        read_table(path)
    with h5py.File(path, "r+") as file:
        file["X"].attrs["shape"] = [10**6, 10**6]
    with pytest.raises(InputError, match="over the limit"):
        read_table(path)
