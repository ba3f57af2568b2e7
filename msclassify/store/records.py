"""Records as HDF5 groups. Reading builds known dataclasses from plain data, and nothing else."""

from dataclasses import fields
from typing import Any

import h5py
import numpy as np

from msclassify.errors import InputError
from msclassify.record import Record


def write_record(parent: h5py.Group, name: str, value: Any) -> None:
    """Store a record or a tuple as a group, and anything else as a dataset."""
    if isinstance(value, Record | tuple):
        group = parent.create_group(name)
        if isinstance(value, Record):
            group.attrs["kind"] = value.kind
            members = {field.name: getattr(value, field.name) for field in fields(value)}
        else:
            group.attrs["kind"] = "tuple"
            members = {str(position): member for position, member in enumerate(value)}
        for key, member in members.items():
            write_record(group, key, member)
    elif value is None:
        parent[name] = h5py.Empty("f8")
    elif (array := np.asarray(value)).dtype.kind in "UO":
        parent.create_dataset(name, data=array.astype(object), dtype=h5py.string_dtype())
    else:
        parent.create_dataset(name, data=array, fletcher32=array.ndim > 0 and array.size > 0)


def read_record(node: h5py.Group | h5py.Dataset) -> Any:
    """The inverse of ``write_record``. The record's class must have been imported."""
    if isinstance(node, h5py.Dataset):
        if node.shape is None:
            return None
        if h5py.check_string_dtype(node.dtype):
            return node.asstr()[()]
        return node[()] if node.ndim else node[()].item()
    kind = node.attrs["kind"]
    if kind == "tuple":
        return tuple(read_record(node[str(position)]) for position in range(len(node)))
    if kind not in Record.kinds:
        raise InputError(f"{node.file.filename} holds a {kind!r}, unknown here; upgrade msclassify")
    return Record.kinds[kind](**{name: read_record(member) for name, member in node.items()})
