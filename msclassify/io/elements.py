"""Arrays, text, data frames and dictionaries of them in HDF5, encoded as AnnData encodes them."""

import json
from collections.abc import Mapping
from typing import Any

import h5py
import numpy as np
import pandas as pd

from msclassify.io.hdf5 import read_whole

_ENCODING_VERSIONS = {"anndata": "0.1.0", "dict": "0.1.0"}
# The attribute of a data frame that gives the index's and columns' names where keys cannot.
_NAMES = "msclassify-names"


def encode(node: h5py.HLObject, encoding: str) -> None:
    """Say what a group or dataset stands for."""
    node.attrs["encoding-type"] = encoding
    node.attrs["encoding-version"] = _ENCODING_VERSIONS.get(encoding, "0.2.0")


def write_element(parent: h5py.Group, name: str, value: Any) -> None:
    """Members of a dictionary that are None are left out."""
    if isinstance(value, pd.DataFrame):
        _write_frame(parent.create_group(name), value)
    elif isinstance(value, Mapping):
        group = parent.create_group(name, track_order=True)
        encode(group, "dict")
        for key, member in value.items():
            if member is not None:
                write_element(group, key, member)
    elif (array := np.asarray(value)).dtype.kind in "biuf":
        checked = array.ndim > 0 and array.size > 0
        node = parent.create_dataset(name, data=array, fletcher32=checked)
        encode(node, "array" if array.ndim else "numeric-scalar")
    else:
        text = np.array(list(map(str, array.flat)), dtype=object)
        text[pd.isna(array.ravel())] = ""
        node = parent.create_dataset(
            name, data=text.reshape(array.shape), dtype=h5py.string_dtype()
        )
        encode(node, "string-array" if array.ndim else "string")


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
    encode(group, "dataframe")
    group.attrs["_index"] = index_key
    group.attrs.create("column-order", keys, dtype=h5py.string_dtype())
    group.attrs[_NAMES] = json.dumps([index_name, *names])
    write_element(group, index_key, frame.index.astype(str).to_numpy(dtype=object))
    for position, key in enumerate(keys):
        write_element(group, key, frame.iloc[:, position].to_numpy())


def read_element(node: h5py.Group | h5py.Dataset) -> Any:
    """The inverse of ``write_element``."""
    if isinstance(node, h5py.Dataset):
        value = None if node.shape is None else read_whole(node)
        return value.item() if isinstance(value, np.generic) else value
    if "column-order" in node.attrs:
        return read_frame(node)
    return {name: read_element(member) for name, member in node.items()}


def read_frame(group: h5py.Group) -> pd.DataFrame:
    """A data frame, with the types that its columns have in the file."""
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
