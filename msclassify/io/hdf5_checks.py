"""What must hold before the HDF5 library is asked for a file's values.

Damage raises ``ValueError``, which ``open_hdf5`` turns into a message.
"""

import struct
from pathlib import Path
from typing import Any

import h5py

from msclassify.errors import InputError
from msclassify.io import limits

_HEAP_SIGNATURE = b"GCOL\x01\0\0\0"
_HEADER_BYTES = 16
_BLOCK_BYTES = 2**22


def check_structure(file: h5py.File, path: Path) -> None:
    """The file is a tree that holds its own data, in types that are safe to read."""
    waiting, seen = [file["/"]], set()
    while waiting:
        node = waiting.pop()
        # In any order but the stored one, HDF5 1.14 crashes on meeting a damaged list of names.
        attributes, members = list[bytes](), list[bytes]()
        h5py.h5a.iterate(node.id, attributes.append, order=h5py.h5.ITER_NATIVE)
        for name in attributes:
            _check_type(node.attrs.get_id(name).get_type())
        if isinstance(node, h5py.Dataset):
            _check_type(node.id.get_type())
            if node.is_virtual or node.external:
                raise _link_error(path, node.name)
        elif isinstance(node, h5py.Group):
            if node.id in seen:
                raise _link_error(path, node.name)
            seen.add(node.id)
            node.id.links.iterate(members.append, order=h5py.h5.ITER_NATIVE)
            for name in members:
                if node.id.links.get_info(name).type != h5py.h5l.TYPE_HARD:
                    raise _link_error(path, name.decode(errors="replace"))
                waiting.append(node[name])


def _link_error(path: Path, name: str) -> InputError:
    return InputError(
        f"{name} is a link, which is not followed", "store the data itself", file=path
    )


def _check_type(type: Any) -> None:
    if type.get_class() == h5py.h5t.COMPOUND:
        for member in range(type.get_nmembers()):
            _check_type(type.get_member_type(member))
    elif type.get_class() in (h5py.h5t.VLEN, h5py.h5t.ARRAY):
        # Four bits say whether a type of varying length is a list (0) or text (1). The library
        # takes any other value for a list, and crashes on reading it.
        if type.get_class() == h5py.h5t.VLEN and type.encode()[3] & 0x0F:
            raise ValueError("the type of some text is corrupt")
        _check_type(type.get_super())


def check_compression(file: h5py.File, path: Path) -> None:
    """After a failed read: a filter that this library lacks is no damage."""

    def check(name: str, node: h5py.HLObject) -> None:
        if isinstance(node, h5py.Dataset):
            filters = node.id.get_create_plist()
            for code, *_ in map(filters.get_filter, range(filters.get_nfilters())):
                if not h5py.h5z.filter_avail(code):
                    raise InputError(
                        f"{name} is compressed with HDF5 filter {code}, which is not installed",
                        "save it with gzip, or without compression",
                        file=path,
                    )

    file.visititems(check)


def check_heaps(path: Path) -> None:
    """For a file with no seal. The library loops forever on a broken heap, which holds text."""
    with path.open("rb") as stream:
        for offset in range(0, path.stat().st_size, _BLOCK_BYTES):
            stream.seek(offset)
            block, start = stream.read(_BLOCK_BYTES + _HEADER_BYTES - 1), -1
            while 0 <= (start := block.find(_HEAP_SIGNATURE, start + 1)) < _BLOCK_BYTES:
                size = int.from_bytes(block[start + 8 : start + _HEADER_BYTES], "little")
                stream.seek(offset + start)
                if size > limits.MAX_UNPACKED_BYTES or not _is_whole(stream.read(size), size):
                    raise ValueError("its text is corrupt")


def _is_whole(heap: bytes, size: int) -> bool:
    """Entries are padded to 8 bytes. Entry 0 is the free space, and counts its own header."""
    position = _HEADER_BYTES
    while position + _HEADER_BYTES <= len(heap):
        index, length = struct.unpack_from("<H6xQ", heap, position)
        if index == 0:
            return bool(position + length == size)
        position += _HEADER_BYTES + (length + 7) // 8 * 8
    return position <= size == len(heap)
