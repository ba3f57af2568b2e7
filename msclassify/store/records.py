"""Records as HDF5 groups. Reading builds known dataclasses from plain data, and nothing else."""

from typing import Any

import h5py
import numpy as np

from msclassify.io.hdf5 import read_whole
from msclassify.record import as_tree, from_tree


def write_record(parent: h5py.Group, name: str, value: Any) -> None:
    """Store a record or a tuple as a group, and anything else as a dataset."""
    _write_tree(parent, name, as_tree(value))


def _write_tree(parent: h5py.Group, name: str, tree: Any) -> None:
    if isinstance(tree, dict):
        group = parent.create_group(name)
        group.attrs["kind"] = tree.pop("kind")
        for key, member in tree.items():
            _write_tree(group, key, member)
    elif tree is None:
        parent[name] = h5py.Empty("f8")
    elif (array := np.asarray(tree)).dtype.kind in "UO":
        parent.create_dataset(name, data=array.astype(object), dtype=h5py.string_dtype())
    else:
        parent.create_dataset(name, data=array, fletcher32=array.ndim > 0 and array.size > 0)


def read_record(node: h5py.Group | h5py.Dataset) -> Any:
    """The inverse of ``write_record``. The record's class must have been imported."""
    return from_tree(_read_tree(node))


def _read_tree(node: h5py.Group | h5py.Dataset) -> Any:
    if isinstance(node, h5py.Dataset):
        return None if node.shape is None else read_whole(node)
    return {"kind": node.attrs["kind"], **{name: _read_tree(each) for name, each in node.items()}}
