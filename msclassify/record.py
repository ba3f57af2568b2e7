"""Fitted state as plain data, so that it can be stored without pickles."""

import hashlib
from collections.abc import Mapping
from dataclasses import Field, fields
from typing import Any, ClassVar

import numpy as np

from msclassify.errors import InputError

ADDED = {"added": True}
"""The ``metadata`` of a field that released files lack. Its default is None, and while it is None
the record has the fingerprint that it had without the field."""


class Record:
    """Base of the frozen dataclasses that go into files.

    A field holds a numeric, boolean or text array, a bool, int, float, str or None, another
    record, or a tuple of these. ``kind`` and the fields' stored names are part of the file
    formats::

        @dataclass(frozen=True)
        class Linear(Scorer, kind="linear"):
            weights: Floats
    """

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Record"]]] = {}
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            if kind in Record.kinds:
                raise TypeError(f"two records are called {kind!r}")
            cls.kind = kind
            Record.kinds[kind] = cls


def stored_name(field: Field[Any]) -> str:
    """A field's name in files, which stays when the code finds a better one."""
    return str(field.metadata.get("stored_as", field.name))


def as_tree(value: Any) -> Any:
    """Records and tuples as nested dictionaries, each with its ``kind``."""
    if isinstance(value, Record):
        members = {stored_name(f): as_tree(getattr(value, f.name)) for f in fields(value)}
        return {"kind": value.kind, **members}
    if isinstance(value, tuple):
        return {"kind": "tuple", **{str(i): as_tree(member) for i, member in enumerate(value)}}
    return value


def from_tree(tree: Any) -> Any:
    """The inverse of ``as_tree``. It builds nothing but records whose classes are imported."""
    if not isinstance(tree, Mapping):
        return tree.item() if isinstance(tree, np.generic) else tree
    members = {name: from_tree(member) for name, member in tree.items()}
    if (kind := members.pop("kind")) == "tuple":
        return tuple(members[str(i)] for i in range(len(members)))
    if kind not in Record.kinds:
        raise InputError(f"the file holds a {kind!r}, unknown here", "upgrade msclassify")
    names = {stored_name(field): field.name for field in fields(Record.kinds[kind])}
    return Record.kinds[kind](**{names[name]: member for name, member in members.items()})


def fingerprint(value: Any) -> str:
    """A hash of a record's content, which survives writing and reading."""
    if isinstance(value, Record):
        members = [(getattr(value, f.name), f.metadata.get("added")) for f in fields(value)]
        value = (value.kind, *(one for one, added in members if not (added and one is None)))
    if isinstance(value, tuple):
        content = " ".join(map(fingerprint, value)).encode()
    elif (array := np.asarray(value)).dtype.kind in "UO":
        content = repr(array.tolist()).encode()
    else:
        content = array.astype("<f8").tobytes()
    return hashlib.blake2b(content, digest_size=16).hexdigest()


def is_storable(value: Any) -> bool:
    """Whether every record within has a ``kind``. One that wraps a foreign object has none."""
    if isinstance(value, Record):
        return hasattr(value, "kind") and all(
            is_storable(getattr(value, f.name)) for f in fields(value)
        )
    return not isinstance(value, tuple) or all(map(is_storable, value))
