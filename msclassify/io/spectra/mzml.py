"""mzML: the MS1 spectra, streamed, whether or not the file has an index.

Only what a spectrum needs is looked at, so a flaw elsewhere in the file costs nothing, and a
damaged spot does not cost the rest of its plate.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io.clock import iso_time
from msclassify.io.spectra import binary, mzml_arrays
from msclassify.io.spectra.markup import beginning, elements
from msclassify.io.spectra.modes import mode_in
from msclassify.io.spectra.mzml_arrays import Terms
from msclassify.io.spectra.scan import Scan, damaged, from_sources
from msclassify.io.stream import head

_WHOLE = {"spectrum", "referenceableParamGroup", "instrumentConfiguration", "fileContent"}
_OPENING = {"mzML", "sourceFile", "run", "chromatogram"}
_ARRAYS = {"m/z array": "MS:1000514", "intensity array": "MS:1000515"}
_WAVELENGTHS = "MS:1000617"  # Of a UV detector.
_LASER_DESORPTION = {f"MS:1000{n}" for n in ("075", "239", "278", "279", "393", "405")}
_UNITS = {
    1e-3: ("UO:0000028", "millisecond"),
    60: ("UO:0000031", "MS:1000038", "minute"),
    3600: ("UO:0000032", "hour"),
}
_SECONDS = {unit: seconds for seconds, units in _UNITS.items() for unit in units}
_CENTROIDED: dict[str, Any] = {"MS:1000127": True, "MS:1000128": False}
_POLARITIES: dict[str, Any] = {"MS:1000130": "positive", "MS:1000129": "negative"}
_AHEAD_OF_ARRAYS_BYTES = 2**16
# The spots of a plate mostly share one m/z array, which takes longer to decode than all the rest.
_last_axis: deque[tuple[object, Floats]] = deque(maxlen=1)


@dataclass
class Preamble:
    """What a file says ahead of its spectra."""

    path: Path
    groups: dict[str | None, Element] = field(default_factory=dict)
    locations: dict[str | None, str] = field(default_factory=dict)
    content: Terms = field(default_factory=dict)
    started: str = ""
    maldi: bool = False

    def terms(self, *parents: Element) -> Terms:
        """The parameters of these elements, with those of the groups that they refer to."""
        found = {}
        for parent in parents:
            references = parent.findall("referenceableParamGroupRef")
            for part in (*(self.groups.get(r.get("ref"), ()) for r in references), parent):
                for term in part:
                    if term.tag in ("cvParam", "userParam"):
                        found[term.get("accession", "")] = found[term.get("name", "")] = term
        found.pop("", None)
        return found

    def spectra(self) -> Iterator[tuple[Element, Terms]]:
        """Each MS1 spectrum, with its own parameters and those of its scans."""
        is_mzml = False
        for element in elements(self.path, _WHOLE, _OPENING):
            if not (is_mzml := is_mzml or element.tag == "mzML"):
                break
            if element.tag == "spectrum":
                # Before version 1.1, most parameters were in a description.
                inner = (*element.findall("spectrumDescription"), *element.iter("scan"))
                if self._is_ms1(element, terms := self.terms(*inner, element)):
                    yield element, terms
            else:
                self._note(element)
        if not is_mzml:
            raise InputError(
                f"{self.path} is XML but not mzML", "export the spectra again", file=self.path
            )

    @cached_property
    def sources(self) -> dict[str | None, dict[str, str]]:
        """What each source file says of its spectra. An only one is that of them all."""
        found = dict(zip(self.locations, from_sources(list(self.locations.values())), strict=True))
        return found | {None: next(iter(found.values()))} if len(found) == 1 else found

    def kind(self, terms: Terms) -> dict[str, Any]:
        """Whether a spectrum is centroided, and its polarity. The file may say so for them all."""
        known: dict[str, Any] = {}
        for name, meanings in (("centroided", _CENTROIDED), ("polarity", _POLARITIES)):
            for each in (self.content, terms):
                if len(stated := [key for key in meanings if key in each]) == 1:
                    known[name] = meanings[stated[0]]
        return known

    def _note(self, element: Element) -> None:
        if element.tag == "referenceableParamGroup":
            self.groups[element.get("id")] = element
        elif element.tag == "sourceFile":
            self.locations[element.get("id")] = element.get("location", "")
        elif element.tag == "instrumentConfiguration":
            self.maldi |= bool(self.terms(*element.iter("source")).keys() & _LASER_DESORPTION)
        elif element.tag == "fileContent":
            self.content = self.terms(element)
        elif element.tag == "run":
            self.started = iso_time(element.get("startTimeStamp", ""))

    def _is_ms1(self, spectrum: Element, terms: Terms) -> bool:
        if _WAVELENGTHS in self.terms(*spectrum.iter("binaryDataArray")):
            return False
        if (level := value(terms, "MS:1000511", "ms level").strip()).isdecimal():
            return level.lstrip("0") in ("", "1")
        return spectrum.find(".//precursor") is None

    def arrays(
        self, spectrum: Element, read: Callable[[Element, Terms], Floats]
    ) -> tuple[Floats, Floats]:
        """The m/z and the intensities, each from ``read``."""
        found: dict[str, Floats] = {}
        for array in spectrum.iter("binaryDataArray"):
            terms = self.terms(array)
            for name, accession in _ARRAYS.items():
                if name not in found and terms.keys() & {name, accession}:
                    found[name] = read(array, terms)
        mz, intensity = (found.get(name, np.empty(0)) for name in _ARRAYS)
        expected = len(mz) or len(intensity) or _count(spectrum.get("defaultArrayLength"))
        if expected and (lacking := [name for name in _ARRAYS if name not in found]):
            raise InputError(f"a spectrum has no {lacking[0]}", "export it again", file=self.path)
        # Some writers state a wrong count. Two arrays of one length are the better witness.
        if not len(mz) == len(intensity) == expected:
            raise damaged(self.path, f"an array does not hold the {expected:,} values expected")
        return mz, intensity


def value(terms: Terms, *keys: str) -> str:
    """The value of the first of these parameters that is there, or ""."""
    return next((terms[key].get("value", "") for key in keys if key in terms), "")


def single(path: Path) -> bool:
    """Whether the file says that it holds one spectrum."""
    stated = re.search(r"""<(\w+:)?spectrumList[^>]*\scount=["']1["']""", beginning(path))
    return stated is not None


def settings(path: Path) -> dict[str, str]:
    """The polarity and mode of a file of one spectrum, without parsing it."""
    text = head(path, _AHEAD_OF_ARRAYS_BYTES).replace(b"\x00", b"").decode("latin-1")
    signs = [name for accession, name in _POLARITIES.items() if accession in text]
    if len(signs) > 1:  # Groups of parameters may define both.
        return next((scan.metadata for scan in scans(path)), {})
    source = re.search(r"""sourceFile\s[^>]*location=["']([^"']*)""", text)
    return {"polarity": "".join(signs), "mode": mode_in(source[1] if source else "")}


def scans(path: Path) -> Iterator[Scan]:
    """The MS1 spectra of an mzML file."""
    preamble = Preamble(path)
    for spectrum, terms in preamble.spectra():
        decode = partial(preamble.arrays, spectrum, partial(_embedded, path, spectrum))
        yield Scan(path, decode, _describe(preamble, spectrum, terms))


def _describe(preamble: Preamble, spectrum: Element, terms: Terms) -> dict[str, Any]:
    source = preamble.sources.get(spectrum.get("sourceFileRef"), {})
    metadata: dict[str, Any] = (
        source
        | preamble.kind(terms)
        | {
            "name": value(terms, "MS:1000796", "spectrum title"),
            "spot": spectrum.get("spotID") or value(terms, "maldi_spot_id") or source.get("spot"),
            "acquired": iso_time(value(terms, "acquired")) or preamble.started,
            "id": spectrum.get("id"),
            "maldi": preamble.maldi or None,
        }
    )
    with suppress(KeyError, ValueError):
        time = terms["MS:1000016"]
        unit = _SECONDS.get(time.get("unitAccession") or time.get("unitName", ""), 1)
        if (seconds := unit * float(time.get("value", ""))) >= 0:
            metadata["retention_time"] = seconds
    return metadata


def _count(text: str | None) -> int:
    return int(text) if text and text.strip().isdecimal() and len(text) < 20 else 0


def _embedded(path: Path, spectrum: Element, array: Element, terms: Terms) -> Floats:
    if "IMS:1000102" in terms:
        raise InputError(
            f"{path} is imzML", "give it that suffix, and keep its .ibd file beside it", file=path
        )
    stated = _count(array.get("arrayLength") or spectrum.get("defaultArrayLength"))
    text = array.findtext("binary")
    for known, values in list(_last_axis):
        if known == (text, stated, list(terms)):
            return values.copy()
    values = mzml_arrays.decode(binary.from_base64(text, path), terms, stated, path)
    if _ARRAYS["m/z array"] in terms:
        _last_axis.append(((text, stated, list(terms)), values.copy()))
    return values
