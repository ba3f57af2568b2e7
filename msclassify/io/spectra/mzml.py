"""mzML through pyopenms: the MS1 spectra, streamed, whether or not the file has an index.

OpenMS is handed one spectrum at a time, as a document of its own. So it never sees a DOCTYPE or a
size over the limits, and a damaged spot does not cost the rest of its plate.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from msclassify.arrays import Array
from msclassify.errors import InputError
from msclassify.io.spectra import binary
from msclassify.io.spectra.bruker import spot_in
from msclassify.io.spectra.markup import elements
from msclassify.io.spectra.openms import check_nesting, openms, parsing
from msclassify.io.spectra.scan import Scan, damaged, local_time
from msclassify.io.stream import head

META_VALUES = {"name": "spectrum title", "spot": "maldi_spot_id", "acquired": "acquired"}
"""OpenMS's names for a spectrum's metadata."""

_HEADER = ("referenceableParamGroupList", "instrumentConfigurationList")
_OPENING = ("mzML", "sourceFile", "run", "spectrumList", "chromatogram")
_WAVELENGTHS = ".//cvParam[@accession='MS:1000617']"  # Of a UV detector.
_LASER_DESORPTION = {"MALDI", "AP_MALDI", "SALDI", "SELDI", "SEND", "LD"}
_ZLIB = {"MS:1000574", "MS:1002746", "MS:1002747", "MS:1002748"}
_NUMPRESS = {"MS:1002312", "MS:1002313", "MS:1002314", "MS:1002746", "MS:1002747", "MS:1002748"}
_UNCOMPRESSED = "MS:1000576"


def single(path: Path) -> bool:
    """Whether the file says that it holds one spectrum."""
    return re.search(rb"""<spectrumList[^>]*\scount=["']1["']""", head(path)) is not None


def scans(path: Path) -> Iterator[Scan]:
    """The MS1 spectra of an mzML file."""
    found: dict[str, Element] = {}
    spots: dict[str | None, str] = {}
    for element in elements(path, {"spectrum", *_HEADER}, _OPENING):
        found[element.tag] = element
        if "mzML" not in found:
            break
        if element.tag == "sourceFile":
            spots[element.get("id")] = spot_in(element.get("location", ""))
        elif element.tag == "spectrum" and element.find(_WAVELENGTHS) is None:
            decoded: Callable[[], Any] = partial(_decoded, path, dict(found), element)
            if found.get("spectrumList", element).get("count") == "1":
                experiment = (decoded := cache(decoded))()
            else:  # A plate is listed without decoding it.
                experiment = _load(path, found, _without_arrays(element))
            if experiment[0].getMSLevel() <= 1:
                source = element.get("sourceFileRef", *list(spots) if len(spots) == 1 else ())
                metadata = _describe(experiment, spots.get(source, ""))
                yield Scan(path, partial(_arrays, decoded), metadata)
    if "mzML" not in found:
        raise InputError(f"{path} is XML but not mzML; export the spectra again")


def _without_arrays(spectrum: Element) -> Element:
    bare = Element("spectrum", spectrum.attrib | {"defaultArrayLength": "0"})
    bare.extend(child for child in spectrum if child.tag != "binaryDataArrayList")
    return bare


def _load(path: Path, around: dict[str, Element], spectrum: Element) -> Any:
    """The experiment that holds just this spectrum."""
    if not around.keys() >= {"run", "spectrumList"}:
        raise damaged(path, "a spectrum lies outside the list of spectra")
    root = Element("mzML", version=around["mzML"].get("version", ""))
    root.extend(around[tag] for tag in _HEADER if tag in around)
    run = SubElement(root, "run", around["run"].attrib)
    SubElement(run, "spectrumList", around["spectrumList"].attrib, count="1").append(spectrum)
    check_nesting(root, path)
    experiment = openms().MSExperiment()
    with parsing(path, "mzML 1.1"):
        openms().MzMLFile().loadBuffer(tostring(root, "unicode"), experiment)
    if experiment.size() != 1:
        raise damaged(path, "one spectrum lies inside another")
    return experiment


def _describe(experiment: Any, spot_of_source: str) -> dict[str, Any]:
    spectrum = experiment[0]
    known: dict[str, Any] = {
        key: str(spectrum.getMetaValue(name)) if spectrum.metaValueExists(name) else ""
        for key, name in META_VALUES.items()
    }
    ionizations = {s.getIonizationMethod().name for s in experiment.getInstrument().getIonSources()}
    return known | {
        "spot": known["spot"] or spot_of_source,
        # An absent date is all zeros, which is no time.
        "acquired": local_time(known["acquired"]) or local_time(experiment.getDateTime().get()),
        "id": spectrum.getNativeID(),
        "centroided": {"CENTROID": True, "PROFILE": False}.get(spectrum.getType().name),
        "retention_time": spectrum.getRT() if spectrum.getRT() >= 0 else None,
        "maldi": bool(ionizations & _LASER_DESORPTION) or None,
    }


def _arrays(decoded: Callable[[], Any]) -> tuple[Array, Array]:
    mz, intensity = decoded()[0].get_peaks()
    return mz, intensity


def _decoded(path: Path, around: dict[str, Element], spectrum: Element) -> Any:
    count = binary.stated_count(spectrum.get("defaultArrayLength"), path)
    groups = {group.get("id"): group for group in around.get(_HEADER[0], ())}
    for array in spectrum.iter("binaryDataArray"):
        shared = [groups.get(child.get("ref"), ()) for child in array if "ref" in child.attrib]
        terms = {term.get("accession", "") for part in (array, *shared) for term in part}
        _check_size(path, array, terms, count)
    if (experiment := _load(path, around, spectrum))[0].size() != count:
        raise binary.miscounted(path, count)
    return experiment


def _check_size(path: Path, array: Element, terms: set[str], count: int) -> None:
    """OpenMS inflates without limit, and complains of a faulty array on standard error."""
    count = binary.stated_count(array.get("arrayLength", str(count)), path)
    if not terms & {_UNCOMPRESSED, *_ZLIB, *_NUMPRESS}:
        raise InputError(f"{path} has an unknown compression; export it with zlib compression")
    data = binary.from_base64("".join(array.itertext()), path)
    if terms & _ZLIB:
        data = binary.inflate(data, count, path)
    if not terms & _NUMPRESS and len(data) not in (4 * count, 8 * count):
        raise binary.miscounted(path, count)
