"""The XML export of Ciphergen's SELDI instruments."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.spectra.markup import elements
from msclassify.io.spectra.scan import Scan, damaged

_CONSTANTS = (
    "ionSourceVoltage",
    "digitizerRate",
    *(f"massCalibration{c}" for c in ["A", "B", "T0"]),
)
_TEXTS = ("spectrumName", "massCalibrationEquation", "spotCorrectionFactor", "tofDataSamples")


def scans(path: Path) -> Iterator[Scan]:
    """The file's one spectrum."""
    texts = {e.tag: (e.text or "").strip() for e in elements(path, {*_CONSTANTS, *_TEXTS})}
    if "tofDataSamples" not in texts:
        raise InputError(
            f"{path} is XML but holds no Ciphergen spectrum", "export it as CSV or mzML", file=path
        )
    yield Scan(path, partial(_decode, path, texts), {"name": texts.get("spectrumName")})


def _decode(path: Path, texts: dict[str, str]) -> tuple[Floats, Floats]:
    if (equation := texts.get("massCalibrationEquation", "quadratic")).lower() != "quadratic":
        raise InputError(
            f"{path} has the unknown calibration {equation!r}", "export it as CSV", file=path
        )
    try:
        voltage, rate_hz, a, b, t0 = (float(texts[name].replace(",", ".")) for name in _CONSTANTS)
        correction = float(texts.get("spotCorrectionFactor", "1").replace(",", "."))
        samples = texts["tofDataSamples"].split(maxsplit=limits.MAX_POINTS)
        limits.check_points(len(samples), path)
        intensity = np.array(samples, dtype=np.float64)
    except InputError:
        raise
    except KeyError as error:
        raise damaged(path, f"{error} is missing") from error
    except ValueError as error:
        raise damaged(path, error) from error
    with np.errstate(all="ignore"):
        t = correction * np.arange(len(intensity)) / rate_hz - t0
        return voltage * (np.sign(t) * a * t**2 + b), intensity
