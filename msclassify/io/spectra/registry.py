"""The formats of spectrum files. A new one is a reader module and a line here."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.io import other_formats
from msclassify.io.spectra import (
    bruker,
    ciphergen,
    hdf5,
    imzml,
    long,
    mass_lists,
    mgf,
    mmass,
    msp,
    mzml,
    mzxml,
    text,
)
from msclassify.io.spectra.markup import root_tag
from msclassify.io.spectra.scan import Scan
from msclassify.io.text import suffix


@dataclass(frozen=True)
class Format:
    """``single`` cheaply tells that a file holds one spectrum; ``companions`` are read with it.

    ``sheet`` gives what the file itself says of its spectra, one row for each. A format of
    ``peak_lists`` is made from raw spectra, and is passed over where it lies among them.
    """

    name: str
    scans: Callable[[Path], Iterator[Scan]]
    suffixes: tuple[str, ...] = ()
    xml_roots: tuple[str, ...] = ()
    single: Callable[[Path], bool] = lambda _: False
    companions: Callable[[Path], list[Path]] = lambda _: []
    sheet: Callable[[Path], pd.DataFrame | None] = lambda _: None
    peak_lists: bool = False


BRUKER = Format("Bruker flex", bruker.scans, (), (), lambda _: True, bruker.companions)
TEXT = Format(
    "text",
    text.scans,
    (".csv", ".tsv", ".txt", ".tab", ".dat", ".asc", ".ascii", ".xy"),
    sheet=long.sheet,
)
WORKBOOK = Format(
    "workbook", mass_lists.scans, (".xlsx", ".xlsm", ".xls"), sheet=long.sheet, peak_lists=True
)
HDF5 = Format("HDF5", hdf5.scans, hdf5.SUFFIXES, sheet=hdf5.sheet)
FORMATS = (
    BRUKER,
    TEXT,
    HDF5,
    WORKBOOK,
    Format("MGF", mgf.scans, (".mgf",), peak_lists=True),
    Format("MSP", msp.scans, (".msp",), peak_lists=True),
    Format("mzML", mzml.scans, (".mzml",), ("mzML", "indexedmzML"), mzml.single),
    Format("imzML", imzml.scans, (".imzml",), companions=imzml.companions),
    Format("mzXML", mzxml.scans, (".mzxml",), ("mzXML",), mzxml.single),
    Format("Ciphergen XML", ciphergen.scans, (), ("spectrum",), lambda _: True),
    Format("mMass", mmass.scans, (".msd",), ("mSD",), lambda _: True),
)
_BY_SUFFIX = {ending: format for format in FORMATS for ending in format.suffixes}
SUFFIXES = (*_BY_SUFFIX, ".xml")


def format_of(path: Path) -> Format | None:
    """The format that a file's name, or the root of an ``.xml`` file, stands for."""
    if path.name == "fid":
        return BRUKER
    if (ending := suffix(path)) == ".xml":
        root = root_tag(path)
        return next((format for format in FORMATS if root in format.xml_roots), None)
    return _BY_SUFFIX.get(ending)


def reader(path: Path) -> Format:
    """The format of a file that the user has named as a spectrum: text, if no other."""
    if (format := format_of(path)) is None:
        other_formats.refuse(path)
    if format is None and suffix(path) == ".xml":
        raise InputError(
            f"{path} is XML but holds no spectrum", "export it as mzML or CSV", file=path
        )
    return format or TEXT


def stem(name: str) -> str:
    """A file's name without the suffixes of its format and compression."""
    if "." not in name:
        return name
    for endings in ((".gz", ".zip", ".tgz", ".bz2", ".xz"), (".tar",), SUFFIXES):
        if name.lower().endswith(endings):
            name = name.rpartition(".")[0] or name
    return name


def checksum(path: Path) -> str:
    """SHA-256 of the file as it is on disk, followed by any file that is read with it."""
    digest = hashlib.sha256()
    try:
        for part in (path, *reader(path).companions(path)):
            with part.open("rb", buffering=0) as file:
                while block := file.read(2**18):
                    digest.update(block)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})", file=path) from error
    return digest.hexdigest()
