"""The formats of spectrum files. A new one is a reader module and a line here."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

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
    matrix,
    mgf,
    mmass,
    msp,
    mzml,
    mzxml,
    openms,
    pkf,
    text,
)
from msclassify.io.spectra.columns import StatedColumns
from msclassify.io.spectra.markup import beginning, root_tag
from msclassify.io.spectra.scan import Scan
from msclassify.io.spectra.text_layout import find_layout, first_lines
from msclassify.io.stream import head
from msclassify.io.text import suffix


@dataclass(frozen=True, eq=False)
class Format:
    """A file is claimed by its ``xml_roots``, or by a ``mark`` in its lower-cased beginning.

    The ``suffixes`` only decide whose damaged file it is. ``single`` cheaply tells that a file
    holds one spectrum, and ``settings`` then gives its polarity and mode. ``companions`` are read
    with it. ``sheet`` gives what the file itself says of its spectra, one row for each. A
    ``derived`` format is made from raw spectra, and is passed over where it lies among them.
    """

    name: str
    scans: Callable[[Path], Iterator[Scan]]
    suffixes: tuple[str, ...] = ()
    xml_roots: tuple[str, ...] = ()
    mark: str = ""
    single: Callable[[Path], bool] = lambda _: False
    settings: Callable[[Path], dict[str, Any]] = lambda _: {}
    companions: Callable[[Path], list[Path]] = lambda _: []
    sheet: Callable[[Path], pd.DataFrame | None] = lambda _: None
    derived: bool = False


def _always(_: Path) -> bool:
    return True


_MZML = ("mzML", "indexedmzML")
BRUKER = Format(
    "Bruker flex",
    bruker.scans,
    single=_always,
    settings=bruker.settings,
    companions=bruker.companions,
)
TEXT = Format(
    "text",
    text.scans,
    (".csv", ".tsv", ".txt", ".tab", ".dat", ".asc", ".ascii", ".xy"),
    sheet=long.sheet,
)
MATRIX = Format(matrix.NAME, matrix.scans, sheet=matrix.sheet, derived=True)
WORKBOOK = Format(
    "workbook", mass_lists.scans, (".xlsx", ".xlsm", ".xls"), sheet=long.sheet, derived=True
)
HDF5 = Format("HDF5", hdf5.scans, hdf5.SUFFIXES, mark=r"\A.hdf\r\n\x1a\n", sheet=hdf5.sheet)
PKF = Format("MicrobeMS", pkf.scans, (".pkf",), mark=r"\Amatlab \d", sheet=pkf.sheet, derived=True)
MGF = Format("MGF", mgf.scans, (".mgf",), mark=r"begin ions[ \t]*[\r\n]", derived=True)
MSP = Format("MSP", msp.scans, (".msp",), mark=r"num ?peaks ?: *\d", derived=True)
FORMATS = (
    *(BRUKER, TEXT, MATRIX, WORKBOOK, HDF5, PKF, MGF, MSP),
    Format("imzML", imzml.scans, (".imzml",), _MZML, "ims:10000", companions=imzml.companions),
    Format("mzML", mzml.scans, (".mzml",), _MZML, single=mzml.single, settings=mzml.settings),
    Format(
        "mzXML", mzxml.scans, (".mzxml",), ("mzXML",), single=mzxml.single, settings=mzxml.settings
    ),
    Format("Ciphergen XML", ciphergen.scans, (), ("spectrum",), single=_always),
    Format("mMass", mmass.scans, (".msd",), ("mSD",), single=_always),
    Format("mzData", partial(openms.run_scans, "mzData"), (".mzdata",), ("mzData",)),
    Format(
        "sqMass",
        partial(openms.run_scans, "sqMass"),
        (".sqmass",),
        mark=r"(?s)\Asqlite format 3.*create table spectrum\b",
    ),
    Format(
        "featureXML",
        openms.feature_scans,
        (".featurexml",),
        ("featureMap",),
        single=_always,
        derived=True,
    ),
)
_BY_NAME = {format.name: format for format in FORMATS}
_BY_SUFFIX = {ending: format for format in FORMATS for ending in format.suffixes}
SUFFIXES = (*_BY_SUFFIX, ".xml")
TABLE_SUFFIXES = (".gct", ".res", ".arff", ".soft", ".h5ad", ".consensusxml")
_PACKED = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def format_of(path: Path) -> Format | None:
    """The format that a file's content shows or, failing that, its name stands for."""
    if path.name == "fid":
        return BRUKER
    if (ending := suffix(path)) in TABLE_SUFFIXES:
        return None
    named = _BY_SUFFIX.get(ending)
    try:
        return _by_content(path, named)
    except InputError:  # The reader reports what is wrong.
        return named


def _by_content(path: Path, named: Format | None) -> Format | None:
    start = beginning(path)
    root, lowered = root_tag(start), start.lower()
    if named is not None and root in named.xml_roots and named.mark and "<run" not in start:
        return named  # Its mark may lie further on.
    for format in FORMATS:
        fits = root in format.xml_roots if root else format.mark and not format.xml_roots
        if fits and re.search(format.mark, lowered):
            # Other programs' formats are built on HDF5 and MATLAB's.
            return None if format in (HDF5, PKF) and other_formats.kind_of(path) else format
    if root and (named is not TEXT or "<?xml" in start):  # A table's first cell may hold HTML.
        return None if named is TEXT else named
    if matrix.begins(start):
        return MATRIX
    # A peak list that has lost its first lines looks like plain text.
    if named in (TEXT, MGF, MSP) or "\x00" in start:
        return named
    layout = find_layout(first_lines(path))
    return TEXT if layout and layout.shows_spectra else named


def reader(path: Path, columns: StatedColumns | None = None, name: str = "") -> Format:
    """The format of a file that the user has named as a spectrum.

    Text that no format claims goes to the reader of text, which says what it lacks. With
    the ``name`` that an earlier call gave, the file is not opened again.
    """
    format = _BY_NAME[name] if name else _judged(path)
    if format is TEXT and columns is not None:
        return replace(TEXT, scans=partial(text.scans, columns=columns), sheet=lambda _: None)
    return format


def _judged(path: Path) -> Format:
    if (format := format_of(path)) is None:
        other_formats.refuse(path)
    if format is None and (suffix(path) == ".xml" or root_tag(beginning(path))):
        raise InputError(
            f"{path} is XML but holds no spectrum", "export it as mzML or CSV", file=path
        )
    if format in (None, TEXT) and head(path, 4) in _PACKED:
        raise InputError(
            f"{path} is an archive or a workbook",
            "end its name with .zip, .xlsx or .xls",
            file=path,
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


def checksum(path: Path, format: Format, columns: StatedColumns | None = None) -> str:
    """SHA-256 of any stated columns, the file as it is on disk, and any file read with it."""
    digest = hashlib.sha256(str(columns or "").encode())
    try:
        for part in (path, *format.companions(path)):
            with part.open("rb", buffering=0) as file:
                while block := file.read(2**18):
                    digest.update(block)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})", file=path) from error
    return digest.hexdigest()
