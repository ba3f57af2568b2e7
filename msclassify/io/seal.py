"""A checksum of an HDF5 file's bytes, kept after the end that its superblock declares.

Readers never look there, and the HDF5 library cuts it off when it writes to the file. So a file
that another program has edited has no seal, while a damaged one has a seal that does not match.
"""

import hashlib
import json
from collections.abc import Sequence
from io import SEEK_END
from typing import BinaryIO

#: Stretches of a file, by offset and length in bytes.
Stretches = Sequence[tuple[int, int]]

_START = b"\nmsclassify-checksum "
# Version 2 of the superblock, with addresses of 8 bytes. The end address is its third.
_SUPERBLOCK, _END_ADDRESS = b"\x89HDF\r\n\x1a\n\x02\x08", slice(28, 36)
_BLOCK_BYTES, _LONGEST_BYTES = 2**22, 2**12


def write_seal(stream: BinaryIO, skipped: Stretches) -> None:
    """Seal a closed file. The ``skipped`` stretches have checksums of their own."""
    skipped, end = sorted(skipped), stream.seek(0, SEEK_END)
    seal = {"sha256": _digest(stream, end, skipped), "skipped": skipped}
    stream.seek(end)
    stream.write(_START + json.dumps(seal).encode() + b"\n")


def tail_of(stream: BinaryIO) -> tuple[int, bytes]:
    """Where a file in our layout ends for the library, and what follows."""
    size = stream.seek(0, SEEK_END)
    stream.seek(0)
    head = stream.read(_END_ADDRESS.stop)
    if not head.startswith(_SUPERBLOCK):
        return size, b""
    stream.seek(end := min(int.from_bytes(head[_END_ADDRESS], "little"), size))
    return end, stream.read(_LONGEST_BYTES)


def check_seal(stream: BinaryIO) -> bool:
    """Whether the file has a seal. Raises ``ValueError`` if that does not match."""
    end, tail = tail_of(stream)
    if not tail.startswith(_START):
        return False
    try:
        seal = json.loads(tail.removeprefix(_START))
        whole = seal["sha256"] == _digest(stream, end, seal["skipped"])
    except (ValueError, LookupError, TypeError):
        whole = False
    if not whole:
        raise ValueError("it fails its checksum")
    return True


def _digest(stream: BinaryIO, end: int, skipped: Stretches) -> str:
    digest, start = hashlib.sha256(), 0
    for stop, length in (*skipped, (end, 0)):
        stream.seek(start)
        for offset in range(start, min(stop, end), _BLOCK_BYTES):
            digest.update(stream.read(min(_BLOCK_BYTES, stop - offset)))
        start = stop + length
    return digest.hexdigest()
