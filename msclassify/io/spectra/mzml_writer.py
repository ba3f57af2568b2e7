"""Writing spectra as mzML 1.1, one at a time."""

import base64
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np

from msclassify.arrays import Floats
from msclassify.io.atomic import replacing
from msclassify.io.spectra import mzml
from msclassify.spectrum import Spectrum
from msclassify.version import __version__

_HEAD = f"""<?xml version="1.0" encoding="UTF-8"?>
<mzML xmlns="http://psi.hupo.org/ms/mzml" version="1.1.0">
<cvList count="2">
<cv id="MS" fullName="Proteomics Standards Initiative Mass Spectrometry Ontology"
 URI="https://raw.githubusercontent.com/HUPO-PSI/psi-ms-CV/master/psi-ms.obo"/>
<cv id="UO" fullName="Unit Ontology" URI="http://purl.obolibrary.org/obo/uo.obo"/>
</cvList>
<fileDescription><fileContent>
<cvParam cvRef="MS" accession="MS:1000579" name="MS1 spectrum"/>
</fileContent></fileDescription>
<softwareList count="1"><software id="msclassify" version="{__version__}">
<cvParam cvRef="MS" accession="MS:1000799" name="custom unreleased software tool"
 value="msclassify"/>
</software></softwareList>
<instrumentConfigurationList count="1"><instrumentConfiguration id="instrument">
<cvParam cvRef="MS" accession="MS:1000031" name="instrument model"/>
</instrumentConfiguration></instrumentConfigurationList>
<dataProcessingList count="1"><dataProcessing id="export">
<processingMethod order="0" softwareRef="msclassify">
<cvParam cvRef="MS" accession="MS:1000544" name="Conversion to mzML"/>
</processingMethod></dataProcessing></dataProcessingList>
<run id="run" defaultInstrumentConfigurationRef="instrument">
<spectrumList defaultDataProcessingRef="export" count="""
_COUNT_WIDTH = 12
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_mzml(path: Path | str, spectra: Iterable[Spectrum]) -> None:
    """Write without loss, with each spectrum's name, spot, times and centroid flag."""
    with replacing(Path(path)) as partial, partial.open("wb") as file:
        file.write(_HEAD.encode())
        count, count_at = 0, file.tell()
        file.write(b" " * _COUNT_WIDTH + b">\n")
        for count, spectrum in enumerate(spectra, 1):
            file.write(_spectrum(count - 1, spectrum).encode())
        file.write(b"</spectrumList>\n</run>\n</mzML>\n")
        file.seek(count_at)
        file.write(f'"{count}"'.encode())


def _quoted(value: object) -> str:
    return quoteattr(_NOT_XML.sub("\ufffd", str(value)))


def _term(
    accession: str, name: str, value: object = "", unit: tuple[str, str] | None = None
) -> str:
    text = f'<cvParam cvRef="MS" accession="{accession}" name="{name}" value={_quoted(value)}'
    if unit:
        text += f' unitCvRef="{unit[0][:2]}" unitAccession="{unit[0]}" unitName="{unit[1]}"'
    return text + "/>\n"


def _spectrum(index: int, spectrum: Spectrum) -> str:
    known = spectrum.metadata
    spot = f" spotID={_quoted(known['spot'])}" if known.get("spot") else ""
    parts = [
        f'<spectrum index="{index}" id="index={index}"{spot} ',
        f'defaultArrayLength="{len(spectrum)}">\n',
        _term("MS:1000579", "MS1 spectrum"),
        _term(mzml.MS_LEVEL, "ms level", 1),
        _term(mzml.CENTROID, "centroid spectrum")
        if known.get("centroided")
        else _term(mzml.PROFILE, "profile spectrum"),
    ]
    if known.get("name"):
        parts.append(_term(mzml.TITLE, "spectrum title", known["name"]))
    if known.get("acquired"):
        parts.append(f'<userParam name="acquired" value={_quoted(known["acquired"])}/>\n')
    if known.get("retention_time") is not None:
        parts += [
            f'<scanList count="1">{_term("MS:1000795", "no combination")}<scan>',
            _term(
                mzml.START_TIME,
                "scan start time",
                known["retention_time"],
                ("UO:0000010", "second"),
            ),
            "</scan></scanList>\n",
        ]
    counts = ("MS:1000131", "number of detector counts")
    parts += [
        '<binaryDataArrayList count="2">\n',
        _array(spectrum.mz, _term(mzml.MZ, "m/z array", unit=("MS:1000040", "m/z"))),
        _array(spectrum.intensity, _term(mzml.INTENSITY, "intensity array", unit=counts)),
        "</binaryDataArrayList>\n</spectrum>\n",
    ]
    return "".join(parts)


def _array(values: Floats, kind: str) -> str:
    with np.errstate(over="ignore"):
        narrow = values.astype("<f4")
    if (narrow == values).all():
        data, precision = narrow.tobytes(), _term("MS:1000521", "32-bit float")
    else:
        data, precision = values.astype("<f8").tobytes(), _term("MS:1000523", "64-bit float")
    text = base64.b64encode(zlib.compress(data, 1)).decode() if data else ""
    return (
        f'<binaryDataArray encodedLength="{len(text)}">\n{precision}'
        f"{_term('MS:1000574', 'zlib compression')}{kind}<binary>{text}</binary>\n"
        "</binaryDataArray>\n"
    )
