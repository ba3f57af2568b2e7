"""mzXML: the MS1 scans, streamed."""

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
from msclassify.io.spectra.markup import beginning, elements
from msclassify.io.spectra.modes import mode_in, polarity_named
from msclassify.io.spectra.scan import Scan, damaged, from_sources

_DURATION = re.compile(r"PT(?:(\d+\.?\d*)H)?(?:(\d+\.?\d*)M)?(?:(\d+\.?\d*)S)?")
_OPENING = {"mzXML", "msRun", "parentFile", "msIonisation", "dataProcessing", "scan"}
_OF_A_SCAN = ("maldi", "precursorMz", "scanOrigin")


def single(path: Path) -> bool:
    """Whether the file says that it holds one scan."""
    return re.search(r"""<(\w+:)?msRun[^>]*\sscanCount=["']1["']""", beginning(path)) is not None


def settings(path: Path) -> dict[str, str]:
    """The polarity and mode of a file of one scan, without parsing it."""
    text = beginning(path)
    sign, source = (
        re.search(rf"""\s{key}=["']([^"']*)""", text) for key in ("polarity", "fileName")
    )
    return {
        "polarity": polarity_named(sign[1] if sign else ""),
        "mode": mode_in(source[1] if source else ""),
    }


def scans(path: Path) -> Iterator[Scan]:
    """The MS1 scans of an mzXML file."""
    last: dict[str, dict[str, str]] = {tag: {} for tag in _OPENING}
    parents: list[dict[str, str]] = []
    sources, is_mzxml = None, False
    for element in elements(path, {"peaks"}, {*_OPENING, *_OF_A_SCAN}):
        is_mzxml |= element.tag == "msRun"
        if element.tag == "parentFile":
            parents.append(element.attrib)
        elif element.tag == "scan":
            last = {tag: known for tag, known in last.items() if tag not in _OF_A_SCAN}
        if element.tag != "peaks":
            last[element.tag] = element.attrib
        elif is_mzxml and _is_ms1(last):
            sources = _sources(parents) if sources is None else sources
            source = sources.get(last.get("scanOrigin", {}).get("parentFileID"), {})
            decode = partial(_decode, path, element, last["scan"].get("peaksCount"))
            yield Scan(path, decode, _describe(last, source))
    if not is_mzxml:
        raise InputError(f"{path} is XML but not mzXML", "export the spectra again", file=path)


def _is_ms1(last: dict[str, dict[str, str]]) -> bool:
    """A scan that states no level is one of fragments only if it has a precursor."""
    level = last["scan"].get("msLevel", "").strip()
    return level.lstrip("0") in ("", "1") if level.isdecimal() else "precursorMz" not in last


def _sources(parents: list[dict[str, str]]) -> dict[str | None, dict[str, str]]:
    found = from_sources([parent.get("fileName", "") for parent in parents])
    by_hash: dict[str | None, dict[str, str]] = {
        parent.get("fileSha1", ""): each for parent, each in zip(parents, found, strict=True)
    }
    return by_hash | {None: found[0]} if len(found) == 1 else by_hash


def _describe(last: dict[str, dict[str, str]], source: dict[str, str]) -> dict[str, Any]:
    scan, place = last["scan"], last.get("maldi", {})
    centroided = scan.get("centroided", last["dataProcessing"].get("centroided"))
    metadata: dict[str, Any] = source | {
        "id": f"scan={scan.get('num', '')}",
        "spot": place.get("spotID", source.get("spot")),
        "plate": place.get("plateID", source.get("plate")),
        "polarity": polarity_named(scan.get("polarity", "")),
        "centroided": None if centroided is None else centroided in ("1", "true"),
        "maldi": "LDI" in last["msIonisation"].get("value", "").upper() or None,
    }
    if time := _DURATION.fullmatch(scan.get("retentionTime", "")):
        hours, minutes, seconds = map(float, time.groups("0"))
        metadata["retention_time"] = 3600 * hours + 60 * minutes + seconds
    return metadata


def _decode(path: Path, peaks: Element, stated: str | None) -> tuple[Array, Array]:
    count = binary.stated_count(stated, path)
    content = peaks.get("contentType", peaks.get("pairOrder", "m/z-int"))
    if content != "m/z-int":
        raise InputError(f"{path} stores its peaks as {content!r}", "export it as mzML", file=path)
    if (precision := peaks.get("precision", "32")) not in ("32", "64"):
        raise damaged(path, f"the precision is given as {precision!r}")
    data = binary.from_base64(peaks.text, path)
    if peaks.get("compressionType") == "zlib":
        data = binary.inflate(data, 2 * count, path)
    if count == 0 and not any(data):  # Some converters write one zero pair for an empty scan.
        return np.empty(0), np.empty(0)
    pairs = binary.as_numbers(data, f">f{int(precision) // 8}", 2 * count, path)
    return pairs[0::2], pairs[1::2]
