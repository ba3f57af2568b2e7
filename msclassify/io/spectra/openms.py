"""pyopenms, imported on use, kept quiet, and kept from what it cannot survive."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from msclassify.errors import InputError
from msclassify.io.spectra.scan import damaged

_PARENTS = {
    "binary": "binaryDataArray",
    "binaryDataArray": "binaryDataArrayList",
    "scanWindow": "scanWindowList",
    "scanWindowList": "scan",
    "selectedIon": "selectedIonList",
    "selectedIonList": "precursor",
    "activation": "precursor",
}
NESTED = _PARENTS.keys()
"""OpenMS crashes on these elements where their parents are missing."""


@cache
def openms() -> Any:
    """The module. Its log, which prints C++ paths to standard error, is switched off."""
    import pyopenms

    module: Any = pyopenms
    module.LogConfigHandler.getInstance().setLogLevel("NONE")
    return module


def check_nesting(element: Element, path: Path) -> None:
    """Refuse a part of an mzML or imzML file that is, or holds, a misplaced element."""
    pairs = [("", element), *((parent.tag, child) for parent in element.iter() for child in parent)]
    for parent, child in pairs:
        if _PARENTS.get(child.tag, parent) != parent:
            raise damaged(path, f"<{child.tag}> lies outside <{_PARENTS[child.tag]}>")


@contextmanager
def parsing(path: Path, format: str) -> Iterator[None]:
    """Name the file for whatever OpenMS raises; its own messages name only its source code."""
    try:
        yield
    except InputError:
        raise
    except (RuntimeError, ValueError, IndexError, OverflowError, MemoryError) as error:
        raise damaged(path, f"OpenMS does not accept it as {format}") from error
