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
from msclassify.io.spectra.bruker import spot_in
from msclassify.io.spectra.markup import beginning, elements
from msclassify.io.spectra.scan import Scan, damaged

_DURATION = re.compile(r"PT(?:(\d+\.?\d*)H)?(?:(\d+\.?\d*)M)?(?:(\d+\.?\d*)S)?")
_OPENING = {"mzXML", "msRun", "parentFile", "msIonisation", "dataProcessing", "scan", "maldi"}


def single(path: Path) -> bool:
    """Whether the file says that it holds one scan."""
    return re.search(r"""<(\w+:)?msRun[^>]*\sscanCount=["']1["']""", beginning(path)) is not None


def scans(path: Path) -> Iterator[Scan]:
    """The MS1 scans of an mzXML file."""
    last: dict[str, dict[str, str]] = {tag: {} for tag in _OPENING}
    parents, is_mzxml = 0, False
    for element in elements(path, {"peaks"}, _OPENING):
        is_mzxml |= element.tag == "msRun"
        parents += element.tag == "parentFile"
        if element.tag == "scan":
            last["maldi"] = {}
        if element.tag != "peaks":
            last[element.tag] = element.attrib
        elif is_mzxml and last["scan"].get("msLevel", "1").strip() == "1":
            spot = spot_in(last["parentFile"].get("fileName", "")) if parents == 1 else ""
            decode = partial(_decode, path, element, last["scan"].get("peaksCount"))
            yield Scan(path, decode, _describe(last, spot))
    if not is_mzxml:
        raise InputError(f"{path} is XML but not mzXML", "export the spectra again", file=path)


def _describe(last: dict[str, dict[str, str]], spot: str) -> dict[str, Any]:
    scan = last["scan"]
    centroided = scan.get("centroided", last["dataProcessing"].get("centroided"))
    metadata: dict[str, Any] = {
        "id": f"scan={scan.get('num', '')}",
        "spot": last["maldi"].get("spotID", spot),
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
