"""mzML and imzML: the MS1 spectra, streamed, whether or not the file has an index."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from msclassify.arrays import Array
from msclassify.errors import InputError
from msclassify.io.spectra import binary
from msclassify.io.spectra.bruker import spot_in
from msclassify.io.spectra.entry import Entry, damaged, local_time
from msclassify.io.spectra.markup import elements
from msclassify.io.spectra.stream import head

# Accessions of the PSI-MS and imaging vocabularies.
MZ, INTENSITY = "MS:1000514", "MS:1000515"
MS_LEVEL, CENTROID, PROFILE, TITLE = "MS:1000511", "MS:1000127", "MS:1000128", "MS:1000796"
START_TIME = "MS:1000016"
_OFFSET, _LENGTH, _ENCODED_LENGTH = "IMS:1000102", "IMS:1000103", "IMS:1000104"
_X, _Y, _UUID = "IMS:1000050", "IMS:1000051", "IMS:1000080"
_FIRST_LEVEL = ("1", "", "0")  # pyimzML writes 0.
_MINUTES = ("UO:0000031", "MS:1000038")
_LASER_DESORPTION = {"MS:1000075", "MS:1000239", "MS:1000405", "MS:1000406", "MS:1000393"}
_TYPES = {"MS:1000521": "<f4", "MS:1000523": "<f8", "MS:1000519": "<i4", "MS:1000522": "<i8"}
_TYPES |= {"IMS:1000141": "<i4", "IMS:1000142": "<i8"}
_NUMPRESS = {"MS:1002312": "linear", "MS:1002313": "pic", "MS:1002314": "slof"}
_NUMPRESS |= {"MS:1002746": "linear", "MS:1002747": "pic", "MS:1002748": "slof"}
_ZLIB = {"MS:1000574", "MS:1002746", "MS:1002747", "MS:1002748"}
_COMPRESSIONS = {"MS:1000576", *_ZLIB, *_NUMPRESS}

Terms = dict[str, Element]


def single(path: Path) -> bool:
    """Whether the file says that it holds one spectrum."""
    return re.search(rb"""<spectrumList[^>]*\scount=["']1["']""", head(path)) is not None


def entries(path: Path) -> Iterator[Entry]:
    """The MS1 spectra of an mzML or imzML file."""
    groups: dict[str, Terms] = {}
    run: dict[str, Any] = {}
    spots: dict[str | None, str] = {}
    identifier, is_mzml = "", False
    whole = {"spectrum", "referenceableParamGroup", "source", "fileContent"}
    for element in elements(path, whole, {"mzML", "run", "sourceFile", "chromatogram"}):
        is_mzml |= element.tag == "mzML"
        if not is_mzml:
            break
        terms = _terms(element, groups)
        if element.tag == "referenceableParamGroup":
            groups[element.get("id", "")] = terms
        elif element.tag == "fileContent":
            identifier = _value(terms, _UUID)
        elif element.tag == "source" and _LASER_DESORPTION & terms.keys():
            run["maldi"] = True
        elif element.tag == "sourceFile":
            spots[element.get("id")] = spot_in(element.get("location", ""))
        elif element.tag == "run":
            run["acquired"] = local_time(element.get("startTimeStamp", ""))
        elif element.tag == "spectrum" and _value(terms, MS_LEVEL).strip() in _FIRST_LEVEL:
            arrays = [(_terms(array, groups), array) for array in element.iter("binaryDataArray")]
            if arrays and "MS:1000617" in terms:  # The wavelengths of a UV detector.
                continue
            source = element.get("sourceFileRef", next(iter(spots)) if len(spots) == 1 else None)
            metadata = run | _describe(element, terms, spots.get(source, ""))
            count = element.get("defaultArrayLength")
            yield Entry(path, partial(_decode_both, path, arrays, count, identifier), metadata)
    if not is_mzml:
        raise InputError(f"{path} is XML but not mzML; export the spectra again")


def _terms(element: Element, groups: dict[str, Terms]) -> Terms:
    terms: Terms = {}
    for reference in element.iter("referenceableParamGroupRef"):
        terms |= groups.get(reference.get("ref", ""), {})
    terms |= {term.get("name", ""): term for term in element.iter("userParam")}
    return terms | {term.get("accession", ""): term for term in element.iter("cvParam")}


def _value(terms: Terms, key: str) -> str:
    return terms[key].get("value", "") if key in terms else ""


def _describe(spectrum: Element, terms: Terms, spot: str) -> dict[str, Any]:
    spot = spectrum.get("spotID") or _value(terms, "maldi_spot_id") or spot
    if _X in terms:
        spot = f"x{_value(terms, _X)}y{_value(terms, _Y)}"
    metadata: dict[str, Any] = {
        "name": _value(terms, TITLE),
        "spot": spot,
        "id": spectrum.get("id"),
        "centroided": CENTROID in terms if terms.keys() & {CENTROID, PROFILE} else None,
    }
    if acquired := local_time(_value(terms, "acquired")):
        metadata["acquired"] = acquired
    if re.fullmatch(r"\d+\.?\d*([eE][-+]?\d+)?", time := _value(terms, START_TIME)):
        in_minutes = terms[START_TIME].get("unitAccession") in _MINUTES
        metadata["retention_time"] = float(time) * (60 if in_minutes else 1)
    return metadata


def _decode_both(
    path: Path, arrays: list[tuple[Terms, Element]], count: str | None, identifier: str
) -> tuple[Array, Array]:
    if not arrays and binary.stated_count(count, path) == 0:
        return np.empty(0), np.empty(0)
    found = {
        kind: _decode(path, terms, array, count, identifier)
        for terms, array in arrays
        for kind in terms.keys() & {MZ, INTENSITY}
    }
    if len(found) < 2:
        raise damaged(path, "a spectrum lacks its m/z or its intensities")
    return found[MZ], found[INTENSITY]


def _decode(path: Path, terms: Terms, array: Element, stated: str | None, identifier: str) -> Array:
    count = binary.stated_count(_value(terms, _LENGTH) or array.get("arrayLength", stated), path)
    for key, term in terms.items():
        if "compression" in term.get("name", "") and key not in _COMPRESSIONS:
            raise InputError(f"{path} uses {term.get('name')}; export it with zlib compression")
    if _OFFSET in terms:
        data = _external(path, terms, count, identifier)
    else:
        data = binary.from_base64(array.findtext("binary"), path)
    if _ZLIB & terms.keys():
        data = binary.inflate(data, count, path)
    if count and (schemes := terms.keys() & _NUMPRESS):
        return binary.from_numpress(data, _NUMPRESS[min(schemes)], count, path)
    if len(types := {_TYPES[key] for key in terms.keys() & _TYPES}) != 1:
        raise damaged(path, "an array does not state its type of number")
    return binary.as_numbers(data, types.pop(), count, path)


def companions(path: Path) -> list[Path]:
    """The ``.ibd`` file that holds the numbers of an imzML file."""
    return [p for p in (path.with_suffix(".ibd"), path.with_suffix(".IBD")) if p.is_file()][:1]


def _external(path: Path, terms: Terms, count: int, identifier: str) -> bytes:
    if not (found := companions(path)):
        raise InputError(f"{path} needs {path.with_suffix('.ibd').name} beside it")
    try:
        with found[0].open("rb") as file:
            # The two files of a pair share a UUID; some writers swap its first bytes.
            uuid = bytes.fromhex(re.sub("[{}-]", "", identifier))
            if uuid and sorted(uuid) != sorted(file.read(16)):
                raise ValueError(f"it does not belong to {path.name}")
            file.seek(int(_value(terms, _OFFSET)))
            return file.read(max(0, min(int(_value(terms, _ENCODED_LENGTH)), 9 * count + 64)))
    except (OSError, ValueError, OverflowError) as error:
        raise damaged(found[0], error) from error
