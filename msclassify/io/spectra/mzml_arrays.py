"""The arrays of mzML and imzML, in the number types and compressions of the PSI-MS vocabulary."""

import struct
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeAlias
from xml.etree.ElementTree import Element

import numpy as np

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.spectra import binary, numpress
from msclassify.io.spectra.scan import damaged

Terms: TypeAlias = Mapping[str, Element]
"""An element's parameters, each under its accession and under its name."""

_TYPES = {
    "<f8": ("MS:1000523", "64-bit float"),
    "<f4": ("MS:1000521", "32-bit float"),
    "<f2": ("MS:1000520", "16-bit float"),
    "<i8": ("MS:1000522", "IMS:1000142", "64-bit integer"),
    "<i4": ("MS:1000519", "IMS:1000141", "32-bit integer"),
    "<i2": ("IMS:1100001", "16-bit integer"),
    "<i1": ("IMS:1100000", "8-bit integer"),
}
_NUMPRESS: dict[Callable[[bytes], Floats], tuple[str, ...]] = {
    numpress.linear: ("MS:1002312", "MS:1002746", "MS:1003783"),
    numpress.positive_integers: ("MS:1002313", "MS:1002747", "MS:1003784"),
    numpress.short_logged: ("MS:1002314", "MS:1002748", "MS:1003785"),
}
_ZLIB = {"MS:1000574", "zlib compression", "MS:1002746", "MS:1002747", "MS:1002748", "MS:1003088"}
_SHUFFLED, _DICTIONARY = "MS:1003781", "MS:1003782"
_ZSTD = {"MS:1003780", _SHUFFLED, _DICTIONARY, "MS:1003783", "MS:1003784", "MS:1003785"}
_COMPRESSED = _ZLIB.union(_ZSTD, *_NUMPRESS.values())
_KNOWN = {"MS:1000576", "no compression", *_COMPRESSED}


def decode(data: bytes, terms: Terms, stated: int, path: Path) -> Floats:
    """The numbers in ``data``. The ``stated`` count tells their width where no term does."""
    for term in terms.values():
        name = term.get("name", "")
        packs = term.tag == "cvParam" and name.endswith(("compression", "encoding"))
        if packs and not _KNOWN & {term.get("accession"), name}:
            raise InputError(
                f"{path} uses {name!r}, which is not read",
                "convert it to zlib compression, as with ProteoWizard's msconvert --zlib",
                file=path,
                option="zlib",
            )
    if terms.keys() & _ZLIB:
        data = binary.inflate(data, limits.MAX_POINTS, path)
    elif terms.keys() & _ZSTD:
        data = _unpack_zstd(data, path)
    if not data:
        return np.empty(0)
    try:
        with np.errstate(all="ignore"):
            values = _numbers(data, terms, stated)
    except (ValueError, IndexError, ZeroDivisionError, struct.error) as error:
        raise damaged(path, f"an array cannot be decoded: {error}") from error
    limits.check_points(len(values), path)
    return values


def plain_size(terms: Terms, count: int) -> int | None:
    """The bytes that ``count`` numbers take, if they are of a known type and not compressed."""
    kind = _type(terms)
    return None if kind is None or terms.keys() & _COMPRESSED else count * np.dtype(kind).itemsize


def _type(terms: Terms) -> str | None:
    return next((kind for kind, names in _TYPES.items() if terms.keys() & names), None)


def _numbers(data: bytes, terms: Terms, stated: int) -> Floats:
    for code, accessions in _NUMPRESS.items():
        if terms.keys() & accessions:
            return code(data)
    named = _type(terms)
    if named is None and len(data) not in (4 * stated, 8 * stated):
        raise ValueError("its type of number is not given")
    kind = np.dtype(named or f"<f{len(data) // stated}")
    if _DICTIONARY in terms:
        # The distinct values, then each point's place among them. Writers differ on the width of
        # a place, so it is taken from the count.
        start = struct.unpack_from("<Q", data)[0]
        if (width := len(data[start:]) // stated) not in (1, 2, 4, 8):
            raise ValueError(f"it does not hold the {stated:,} values stated")
        places = np.frombuffer(_unshuffled(data[start:], width), f"<u{width}")
        data = np.frombuffer(_unshuffled(data[16:start], kind.itemsize), kind)[places].tobytes()
    elif _SHUFFLED in terms:
        data = _unshuffled(data, kind.itemsize)
    return np.frombuffer(data, kind).astype(np.float64)


def _unshuffled(data: bytes, width: int) -> bytes:
    """From every number's first byte, then every number's second, and so on."""
    return np.frombuffer(data, np.uint8).reshape(width, -1).T.tobytes()


def _unpack_zstd(data: bytes, path: Path) -> bytes:
    import zstandard

    most_bytes, plain = 12 * limits.MAX_POINTS, bytearray()
    try:
        with zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True) as stream:
            while block := stream.read(2**20):
                plain += block
                limits.check_unpacked(len(plain), path, most_bytes)
        if data and len(plain) < zstandard.frame_content_size(data):
            raise damaged(path, "a compressed array lacks its end")
    except zstandard.ZstdError as error:
        raise damaged(path, error) from error
    return bytes(plain)
