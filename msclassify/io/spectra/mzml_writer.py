"""Writing spectra as mzML through pyopenms, one at a time."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from msclassify.io.atomic import replacing
from msclassify.io.spectra.mzml import META_VALUES
from msclassify.io.spectra.openms import openms
from msclassify.spectrum import Spectrum

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_mzml(path: Path | str, spectra: Iterable[Spectrum], count: int | None = None) -> None:
    """Write float32 intensities, with each spectrum's name, spot, times and centroid flag.

    The file begins with their number. Give that ``count``, and they are not held in memory.
    """
    if count is None:
        count = len(spectra := list(spectra))
    with replacing(Path(path)) as partial:
        partial.touch()  # OpenMS reports no failure to write.
        if count:
            _stream(partial, spectra, count)
        else:
            openms().MzMLFile().store(str(partial), openms().MSExperiment())
        with partial.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 32))
            if b"</indexedmzML>" not in file.read():
                raise OSError(f"{path} could not be written to its end")


def _stream(path: Path, spectra: Iterable[Spectrum], count: int) -> None:
    writer = openms().PlainMSDataWritingConsumer(str(path))
    try:
        options = writer.getOptions()
        options.setCompression(True)
        writer.setOptions(options)
        writer.setExpectedSize(count, 0)
        for index, spectrum in enumerate(spectra):
            writer.consumeSpectrum(_converted(index, spectrum))
    finally:
        del writer  # This completes and closes the file.


def _converted(index: int, spectrum: Spectrum) -> Any:
    known, converted = spectrum.metadata, openms().MSSpectrum()
    kinds = openms().SpectrumSettings.SpectrumType
    converted.set_peaks((spectrum.mz, spectrum.intensity.astype(np.float32)))
    converted.setNativeID(f"index={index}")
    converted.setType(kinds.CENTROID if known.get("centroided") else kinds.PROFILE)
    if known.get("retention_time") is not None:
        converted.setRT(known["retention_time"])
    for key, name in META_VALUES.items():
        if value := known.get(key):
            converted.setMetaValue(name, _NOT_XML.sub("\ufffd", str(value)))
    return converted
