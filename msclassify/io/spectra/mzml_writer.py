"""Writing spectra as indexed mzML 1.1, one at a time."""

import base64
import hashlib
import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np

from msclassify.arrays import Array
from msclassify.io.atomic import replacing
from msclassify.spectrum import Spectrum
from msclassify.version import __version__

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MZ_UNIT = ' unitCvRef="MS" unitAccession="MS:1000040" unitName="m/z"'
_COUNTS = ' unitCvRef="MS" unitAccession="MS:1000131" unitName="number of detector counts"'
_SECONDS = ' unitCvRef="UO" unitAccession="UO:0000010" unitName="second"'


def write_mzml(path: Path | str, spectra: Iterable[Spectrum], count: int | None = None) -> None:
    """Write float32 intensities, with each spectrum's name, spot, times and centroid flag.

    The file begins with their number. Give that ``count``, and they are not held in memory.
    """
    if count is None:
        count = len(spectra := list(spectra))
    digest, offsets = hashlib.sha1(usedforsecurity=False), list[str]()
    with replacing(Path(path)) as partial, partial.open("wb") as file:

        def write(text: str) -> None:
            digest.update(data := text.encode())
            file.write(data)

        write(_header(count))
        for index, spectrum in enumerate(spectra):
            offsets.append(f'<offset idRef="index={index}">{file.tell()}</offset>\n')
            write(_spectrum(index, spectrum))
        write("</spectrumList>\n</run>\n</mzML>\n")
        # The checksum covers the file up to the end of its own opening tag.
        write(
            f'<indexList count="1">\n<index name="spectrum">\n{"".join(offsets)}</index>\n'
            f"</indexList>\n<indexListOffset>{file.tell()}</indexListOffset>\n<fileChecksum>"
        )
        write(f"{digest.hexdigest()}</fileChecksum>\n</indexedmzML>\n")


def _quoted(value: object) -> str:
    return quoteattr(_NOT_XML.sub("\ufffd", str(value)))


def _term(number: int, name: str, value: object = "", unit: str = "") -> str:
    return (
        f'<cvParam cvRef="MS" accession="MS:{number}" name="{name}" value={_quoted(value)}{unit}/>'
    )


def _header(count: int) -> str:
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<indexedmzML xmlns="http://psi.hupo.org/ms/mzml">
<mzML xmlns="http://psi.hupo.org/ms/mzml" version="1.1.0">
<cvList count="2">
<cv id="MS" fullName="Proteomics Standards Initiative Mass Spectrometry Ontology" \
version="4.1.30" URI="http://purl.obolibrary.org/obo/ms.obo"/>
<cv id="UO" fullName="Unit Ontology" URI="http://purl.obolibrary.org/obo/uo.obo"/>
</cvList>
<fileDescription><fileContent>{_term(1000579, "MS1 spectrum")}</fileContent></fileDescription>
<softwareList count="1"><software id="msclassify" version="{__version__}">
{_term(1000799, "custom unreleased software tool", "msclassify")}
</software></softwareList>
<instrumentConfigurationList count="1"><instrumentConfiguration id="instrument">
{_term(1000031, "instrument model")}
</instrumentConfiguration></instrumentConfigurationList>
<dataProcessingList count="1"><dataProcessing id="export">
<processingMethod order="0" softwareRef="msclassify">{_term(1000544, "Conversion to mzML")}
</processingMethod></dataProcessing></dataProcessingList>
<run id="run" defaultInstrumentConfigurationRef="instrument">
<spectrumList count="{count}" defaultDataProcessingRef="export">
"""


def _spectrum(index: int, spectrum: Spectrum) -> str:
    known = spectrum.metadata
    spot = f" spotID={_quoted(known['spot'])}" if known.get("spot") else ""
    kind = (
        (1000127, "centroid spectrum") if known.get("centroided") else (1000128, "profile spectrum")
    )
    lines = [
        f'<spectrum index="{index}" id="index={index}" defaultArrayLength="{len(spectrum)}"{spot}>',
        _term(1000579, "MS1 spectrum"),
        _term(1000511, "ms level", 1),
        _term(*kind),
    ]
    if sign := {"positive": 1000130, "negative": 1000129}.get(known.get("polarity", "")):
        lines.append(_term(sign, f"{known['polarity']} scan"))
    if name := known.get("name"):
        lines.append(_term(1000796, "spectrum title", name))
    if acquired := known.get("acquired"):
        lines.append(f'<userParam name="acquired" type="xsd:string" value={_quoted(acquired)}/>')
    seconds = known.get("retention_time")
    time = "" if seconds is None else _term(1000016, "scan start time", seconds, _SECONDS)
    with np.errstate(over="ignore"):
        intensity = spectrum.intensity.astype("<f4")
    lines += [
        f'<scanList count="1">{_term(1000795, "no combination")}<scan>{time}</scan></scanList>',
        '<binaryDataArrayList count="2">',
        _array(spectrum.mz.astype("<f8"), _term(1000514, "m/z array", unit=_MZ_UNIT)),
        _array(intensity, _term(1000515, "intensity array", unit=_COUNTS)),
        "</binaryDataArrayList>\n</spectrum>\n",
    ]
    return "\n".join(lines)


@lru_cache(maxsize=2)  # Most spectra have the m/z of the one before.
def _packed(data: bytes) -> str:
    return base64.b64encode(zlib.compress(data)).decode()


def _array(values: Array, meaning: str) -> str:
    text = _packed(values.tobytes())
    kind = (
        _term(1000523, "64-bit float") if values.itemsize == 8 else _term(1000521, "32-bit float")
    )
    return (
        f'<binaryDataArray encodedLength="{len(text)}">\n{kind}\n'
        f"{_term(1000574, 'zlib compression')}\n{meaning}\n<binary>{text}</binary>\n"
        "</binaryDataArray>"
    )
