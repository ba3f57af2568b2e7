"""mMass documents (.msd): the profile spectrum."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.spectra import binary
from msclassify.io.spectra.markup import elements
from msclassify.io.spectra.scan import Scan


def scans(path: Path) -> Iterator[Scan]:
    """The file's one spectrum."""
    found = {element.tag: element for element in elements(path, {"mzArray", "intArray"})}
    if len(found) < 2:
        raise InputError(
            f"{path} holds no profile spectrum", "export it from mMass as text", file=path
        )
    yield Scan(path, partial(_decode_both, path, found["mzArray"], found["intArray"]))


def _decode_both(path: Path, mz: Element, intensity: Element) -> tuple[Floats, Floats]:
    return _decode(path, mz), _decode(path, intensity)


def _decode(path: Path, array: Element) -> Floats:
    data = binary.from_base64(array.text, path)
    if array.get("compression") == "zlib":
        data = binary.inflate(data, limits.MAX_POINTS, path)
    order = ">" if array.get("endian") == "big" else "<"
    width = 8 if array.get("precision") == "64" else 4
    limits.check_points(len(data) // width, path)
    return binary.as_numbers(data, f"{order}f{width}", len(data) // width, path)
