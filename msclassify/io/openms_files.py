"""Files that OpenMS reads for us. pyopenms takes long to import, so that waits until one is met."""

from contextlib import closing
from pathlib import Path
from typing import Any

from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.spectra import binary
from msclassify.io.spectra.markup import elements
from msclassify.io.spectra.scan import damaged
from msclassify.io.stream import blocks
from msclassify.scratch import Scratch

_CLASSES = {
    "mzData": ("MzDataFile", "MSExperiment"),
    "sqMass": ("SqMassFile", "MSExperiment"),
    "featureXML": ("FeatureXMLFile", "FeatureMap"),
    "consensusXML": ("ConsensusXMLFile", "ConsensusMap"),
}
_XML_ROOTS = {"mzData": "mzData", "featureXML": "featureMap", "consensusXML": "consensusXML"}


def load(path: Path, format: str) -> Any:
    """The object that a file holds.

    OpenMS gets a copy, unpacked and under a plain name, as it goes by suffixes and cannot open
    every path on Windows. The copy is checked first: OpenMS follows XML entities, takes foreign XML
    for an empty file, and trusts the stated length of an array.
    """
    import pyopenms

    if format in _XML_ROOTS:
        _check_xml(path, format)
    with Scratch() as folder:
        copy = Path(folder, f"copy.{format}")
        with copy.open("wb") as file:
            file.writelines(blocks(path, limit_bytes=limits.MAX_UNPACKED_BYTES))
        if format == "sqMass":
            _check_database(copy, path)
        reader, content = (getattr(pyopenms, name)() for name in _CLASSES[format])
        try:
            try:
                reader.load(str(copy), content)
            except TypeError:  # From version 3.6, some readers return what they read.
                content = reader.load(str(copy))
        except (RuntimeError, ValueError, IndexError) as error:
            raise damaged(path, f"OpenMS cannot read it as {format}") from error
    return content


def _check_xml(path: Path, format: str) -> None:
    root, found = _XML_ROOTS[format], False
    for element in elements(path, {"data"}, {root}):
        found |= element.tag == root
        if element.tag == "data":
            count = binary.stated_count(element.get("length"), path)
            kind = "f8" if element.get("precision") == "64" else "f4"
            binary.as_numbers(binary.from_base64(element.text, path), kind, count, path)
    if not found:
        raise InputError(f"{path} is XML but not {format}", "export it again", file=path)


def _check_database(copy: Path, path: Path) -> None:
    import sqlite3  # No other input needs it.

    try:
        with closing(sqlite3.connect(copy)) as database:
            database.execute("SELECT 1 FROM SPECTRUM, DATA, RUN LIMIT 1")
            (state,) = database.execute("PRAGMA quick_check").fetchone()
    except sqlite3.Error as error:
        raise InputError(
            f"{path} is damaged, or is not sqMass ({error})", "export it as mzML", file=path
        ) from error
    if state != "ok":
        raise damaged(path, "its database is inconsistent")
