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
        for name in node.attrs:
            _check_type(node.attrs.get_id(name).get_type())
        if isinstance(node, h5py.Dataset):
            _check_type(node.id.get_type())
            if node.is_virtual or node.external:
                raise _link_error(path, node.name)
        elif isinstance(node, h5py.Group):
            if node.id in seen:
                raise _link_error(path, node.name)
            seen.add(node.id)
            for name in node:
                if not isinstance(node.get(name, getlink=True), h5py.HardLink):
                    raise _link_error(path, name)
                waiting.append(node[name])


def _link_error(path: Path, name: str) -> InputError:
    return InputError(f"{path}: {name} is a link, which is not followed; store the data itself")


def _check_type(type: Any) -> None:
    # One wrong bit makes a text type a list type, and reading that crashes the interpreter.
    if type.get_class() == h5py.h5t.VLEN:
        raise ValueError("it holds lists of varying length")


def check_heaps(path: Path) -> None:
    """The heaps that hold text have no checksum, and the library loops forever on a broken one."""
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
