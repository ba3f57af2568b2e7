"""Feature tables as AnnData files, written and read with h5py alone."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.atomic import replacing
from msclassify.io.hdf5 import check_stamp, open_hdf5, read_whole, stamp
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.table import FeatureTable

FORMAT, VERSION = "msclassify-features", 1

_ENCODING_VERSIONS = {"anndata": "0.1.0", "dict": "0.1.0"}
# The attribute of obs and var that gives the index's and columns' names where keys cannot.
_NAMES = "msclassify-names"


def write_h5ad(
    path: Path,
    table: FeatureTable,
    *,
    layers: Mapping[str, Array] | None = None,
    obsm: Mapping[str, Array] | None = None,
    uns: Mapping[str, Any] | None = None,
) -> None:
    """Write a table. ``uns`` may nest mappings, data frames, arrays, numbers and text."""
    provenance = json.dumps(table.provenance, default=lambda value: value.tolist())
    ours = {"format": FORMAT, "format_version": VERSION, "provenance": provenance}
    members = {
        "X": table.X,
        "obs": table.samples,
        "var": table.features,
        "layers": layers or {},
        "obsm": obsm or {},
        "uns": {**(uns or {}), "msclassify": ours},
        **{name: {} for name in ("varm", "obsp", "varp")},
    }
    with replacing(path) as partial, create_hdf5(partial) as file:
        stamp(file, FORMAT, VERSION)
        _encode(file, "anndata")
        for name, value in members.items():
            _write(file, name, value)


def _encode(node: h5py.HLObject, encoding: str) -> None:
    node.attrs["encoding-type"] = encoding
    node.attrs["encoding-version"] = _ENCODING_VERSIONS.get(encoding, "0.2.0")


def _write(parent: h5py.Group, name: str, value: Any) -> None:
    if isinstance(value, pd.DataFrame):
        _write_frame(parent.create_group(name), value)
    elif isinstance(value, Mapping):
        group = parent.create_group(name)
        _encode(group, "dict")
        for key, member in value.items():
            if member is not None:
                _write(group, key, member)
    elif (array := np.asarray(value)).dtype.kind in "biuf":
        checked = array.ndim > 0 and array.size > 0
        node = parent.create_dataset(name, data=array, fletcher32=checked)
        _encode(node, "array" if array.ndim else "numeric-scalar")
    else:
        text = np.array(["" if pd.isna(item) else str(item) for item in array.flat], dtype=object)
        node = parent.create_dataset(
            name, data=text.reshape(array.shape), dtype=h5py.string_dtype()
        )
        _encode(node, "string-array" if array.ndim else "string")


def _write_frame(group: h5py.Group, frame: pd.DataFrame) -> None:
    names, keys = [str(name) for name in frame.columns], list[str]()
    for name in names:
        key = name.replace("/", "%2F")
        while key in ("", ".", "_index", *keys) or (key != name and key in names):
            key += "_"
        keys.append(key)
    index_name = frame.index.name
    usable = isinstance(index_name, str) and index_name.isidentifier() and index_name not in keys
    index_key = index_name if usable else "_index"
    _encode(group, "dataframe")
    group.attrs["_index"] = index_key
    group.attrs.create("column-order", keys, dtype=h5py.string_dtype())
    group.attrs[_NAMES] = json.dumps([index_name, *names])
    _write(group, index_key, frame.index.astype(str).to_numpy(dtype=object))
    for position, key in enumerate(keys):
        _write(group, key, frame.iloc[:, position].to_numpy())


def is_feature_store(path: Path) -> bool:
    """Whether a file is a ``features.h5ad`` of ours, rather than another tool's table."""
    if path.suffix.lower() != ".h5ad":
        return False
    with open_hdf5(path) as file:
        return bool(file.attrs.get("format") == FORMAT)


def read_h5ad(path: Path) -> FeatureTable:
    """``X``, ``obs`` and ``var`` of any tool's file, with the types that the columns have there."""
    with open_hdf5(path) as file:
        provenance = {}
        if file.attrs.get("format") == FORMAT:
            check_stamp(file, FORMAT, VERSION)
            provenance = json.loads(read_whole(file["uns/msclassify/provenance"]))
        if "X" not in file:
            raise InputError(f"{path} has no matrix X; save the values to analyse as X")
        if isinstance(file["obs"], h5py.Dataset):
            raise InputError(f"{path} is from anndata before 0.7; save it with a newer anndata")
        X = _read_matrix(file["X"], path)
        samples, features = _read_frame(file["obs"]), _read_frame(file["var"])
        if X.shape != (len(samples), len(features)):
            raise ValueError("X does not match obs and var")
        return FeatureTable(X, samples, features, provenance)


def _read_matrix(node: h5py.Group | h5py.Dataset, path: Path) -> Floats:
    dense = isinstance(node, h5py.Dataset)
    rows, columns = map(int, node.shape if dense else node.attrs["shape"])
    limits.check_table(rows, columns, path)
    if dense:
        return np.asarray(read_whole(node), dtype=np.float64)
    from scipy import sparse

    layout = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}
    data, indices, starts = (read_whole(node[name]) for name in ("data", "indices", "indptr"))
    matrix = layout[node.attrs["encoding-type"]](
        (data.astype(np.float64), indices, starts), shape=(rows, columns)
    )
    matrix.check_format()  # toarray trusts the indices
    return np.asarray(matrix.toarray(order="C"))


def _read_frame(group: h5py.Group) -> pd.DataFrame:
    index_key = _text(group.attrs["_index"])
    keys = [_text(key) for key in np.atleast_1d(group.attrs["column-order"])]
    index_name, *names = (
        json.loads(group.attrs[_NAMES])
        if _NAMES in group.attrs
        else [None if index_key == "_index" else index_key, *keys]
    )
    index = pd.Index([str(name) for name in _read_column(group[index_key])], name=index_name)
    frame = pd.DataFrame({j: _read_column(group[key]) for j, key in enumerate(keys)}, index=index)
    frame.columns = pd.Index(names, dtype=object)
    return frame


def _read_column(node: h5py.Group | h5py.Dataset) -> Any:
    if isinstance(node, h5py.Dataset):
        if "categories" not in node.attrs:
            return read_whole(node)
        codes, categories = node, node.file[node.attrs["categories"]]  # anndata 0.7
    elif "codes" in node:
        codes, categories = node["codes"], node["categories"]
    else:
        values = pd.array(read_whole(node["values"]))
        values[read_whole(node["mask"]).astype(bool)] = pd.NA
        return values
    return pd.Categorical.from_codes(read_whole(codes), _read_column(categories))


def _text(value: str | bytes) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
