"""Records as HDF5 groups. Reading builds known dataclasses from plain data, and nothing else."""

import hashlib
from dataclasses import fields
from typing import Any

import h5py
import numpy as np

from msclassify.errors import InputError
from msclassify.io.hdf5 import read_whole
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
        value = read_whole(node)
        return value.item() if isinstance(value, np.generic) else value
    kind = node.attrs["kind"]
    if kind == "tuple":
        return tuple(read_record(node[str(position)]) for position in range(len(node)))
    if kind not in Record.kinds:
        raise InputError(f"{node.file.filename} holds a {kind!r}, unknown here; upgrade msclassify")
    return Record.kinds[kind](**{name: read_record(member) for name, member in node.items()})


def fingerprint(value: Any) -> str:
    """A hash of a record's content, which survives writing and reading."""
    if isinstance(value, Record):
        value = (value.kind, *(getattr(value, field.name) for field in fields(value)))
    if isinstance(value, tuple):
        content = " ".join(map(fingerprint, value)).encode()
    elif (array := np.asarray(value)).dtype.kind in "UO":
        content = repr(array.tolist()).encode()
    else:
        content = array.astype("<f8").tobytes()
    return hashlib.blake2b(content, digest_size=16).hexdigest()
