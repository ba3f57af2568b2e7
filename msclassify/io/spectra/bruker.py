"""Bruker flex acquisitions: intensities in ``fid``, and the calibration in ``acqu``.

The vendor does not publish the format. The cubic and high-precision (HPC) calibrations follow what
the readBrukerFlexData project worked out, and are approximate.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from msclassify.arrays import Array, Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.clock import iso_time
from msclassify.io.spectra.bruker_paths import spot_in
from msclassify.io.spectra.modes import mode_in
from msclassify.io.spectra.scan import Scan, damaged
from msclassify.io.stream import head

_KEYS = "AQ_DATE BYTORDA DELAY DW HPCStr HPClBHi HPClBLo HPClUse ML1 ML2 ML3 NTBCal SPOTNO TD"
# A text in angle brackets may run over several lines.
_PARAMETER = re.compile(rf"##\$({_KEYS.replace(' ', '|')})=[ \t]*(<[^>#]*>|[^\r\n]*(?=[\r\n]))")
_CALIBRATION = re.compile(r"(V[\d.]+C\w*?CalibrationConstants)((?:\s+[-+\d.,eE]+(?!\S))*)")
_ACQU_BYTES = 2**18
_SETTINGS: dict[bytes, tuple[str, dict[bytes, str | int]]] = {
    b"##$POLARI=": ("polarity", {b"0": "negative", b"1": "positive"}),
    b"##$AQOP_m=": ("mode", {b"0": "linear", b"1": "reflector"}),
    b"##$SPType=": ("ms_level", {b"0": 1, b"2": 2}),  # 2 is LIFT.
}


def settings(fid: Path) -> dict[str, str | int]:
    """Its ``polarity``, ``mode`` and ``ms_level``, as far as ``acqu`` or else the folders say."""
    with suppress(InputError):  # It is reported when the spectrum is read.
        for acqu in companions(fid):
            return _settings(fid, head(acqu, _ACQU_BYTES))
    return _settings(fid, b"")


def _settings(fid: Path, acqu: bytes) -> dict[str, str | int]:
    known: dict[str, str | int] = {"mode": mode_in("/".join(fid.parts[-2:]))}
    for key, (name, meanings) in _SETTINGS.items():
        if (at := acqu.find(key)) >= 0:
            value = acqu[at + len(key) : at + len(key) + 8].split()[:1]
            known[name] = meanings.get(b"".join(value), known.get(name, ""))
    # flexControl files fragments under their precursor.
    if any(folder.upper().endswith(".LIFT") for folder in fid.parts[-3:-1]):
        known["ms_level"] = 2
    return known


def companions(fid: Path) -> list[Path]:
    """The file of acquisition parameters, if there is one."""
    for name in ("acqu", "acqus"):
        if (path := fid.with_name(name)).is_file():
            return [path]
    return []


def scans(fid: Path) -> Iterator[Scan]:
    """The acquisition's one spectrum."""
    if not (found := companions(fid)):
        raise InputError(f"{fid} has no acqu file beside it", "copy the whole folder", file=fid)
    text = (data := head(found[0], _ACQU_BYTES)).decode("latin-1")
    if "##JCAMP" in text and "##END" not in text:  # The part that is lost may hold NTBCal.
        raise damaged(found[0], "its last line is missing")
    parameters = {key: value.strip("<> \t") for key, value in _PARAMETER.findall(text)}
    if "##$NUC1=" in text and "ML1" not in parameters:
        raise InputError(
            f"{fid} is an NMR spectrum, which msclassify does not read", "move it away", file=fid
        )
    metadata = {
        "acquired": iso_time(parameters.get("AQ_DATE", "")),
        "spot": parameters.get("SPOTNO") or spot_in(str(fid)),
    }
    yield Scan(fid, partial(_decode, fid, found[0], parameters), _settings(fid, data) | metadata)


def _decode(fid: Path, acqu: Path, parameters: dict[str, str]) -> tuple[Floats, Array]:
    try:
        limits.check_points(fid.stat().st_size // 4, fid)
        data = fid.read_bytes()
    except OSError as error:
        raise InputError(f"{fid} cannot be read ({error.strerror})", file=fid) from error
    if len(data) % 4:
        raise damaged(fid, "it ends in the middle of a number")
    try:
        big_endian = _number(parameters["BYTORDA"]) == 1
        intensity = np.frombuffer(data, ">i4" if big_endian else "<i4")
        intensity = intensity[: max(0, int(_number(parameters["TD"])))]
        constants = tuple(p for p in parameters.items() if p[0] not in ("AQ_DATE", "SPOTNO"))
        return _axis(constants, len(intensity)).copy(), intensity
    except _UnknownCalibration as error:
        raise InputError(
            f"{acqu} has a calibration that is not known here ({error})",
            "export the spectra as mzML with Bruker's software",
        ) from None
    except KeyError as error:
        raise damaged(acqu, f"{error} is missing") from error
    except (ValueError, ArithmeticError) as error:
        raise damaged(acqu, error) from error


class _UnknownCalibration(Exception):
    pass


@lru_cache(maxsize=16)  # The spots of a plate mostly share one calibration.
def _axis(constants: tuple[tuple[str, str], ...], count: int) -> Floats:
    with np.errstate(all="ignore"):
        mz = _calibrate(dict(constants), count)
    if not (mz[1:] > mz[:-1]).all():
        raise ValueError("its calibration does not give rising m/z")
    return mz


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _calibrate(parameters: dict[str, str], count: int) -> Floats:
    delay_ns = _number(parameters["DELAY"])
    time_ns = delay_ns + _number(parameters["DW"]) * np.arange(float(count))
    stated = parameters.get("NTBCal", "")
    found = _CALIBRATION.search(stated)
    kind = found[1] if found else stated[:40]
    if kind in ("", "V3.0CTOFCalibrationConstants"):
        c1, t0, c2 = (_number(parameters[key]) for key in ("ML1", "ML2", "ML3"))
        root = _quadratic(time_ns - t0, np.sqrt(1e12 / c1), c2)
        mz = root * np.abs(root)
    elif found and kind == "V1.0CTOF2CalibrationConstants":
        exact_ns, _, t0, c1, c2, c3, offset = map(_number, found[2].split()[:7])
        # DELAY is this delay in whole nanoseconds. If they differ by more, the constants were
        # fitted on another acquisition.
        if abs(exact_ns - delay_ns) < 1:
            time_ns += exact_ns - delay_ns
        root = _cubic(time_ns - t0, np.sqrt(1e12 / c1), c2, c3)
        mz = root * np.abs(root) - offset
    else:
        raise _UnknownCalibration(kind)
    return _high_precision(mz, parameters)


def _quadratic(t: Floats, b: float, a: float) -> Floats:
    """x with a x² + b x = t, in the form that stays exact as a goes to 0."""
    return t / (b / 2 + np.sqrt(b * b / 4 + a * t))


def _cubic(t: Floats, b: float, c2: float, c3: float) -> Floats:
    """x with b x + c2 x² + c3 x³ = t, by Newton's method from the linear solution."""
    x = t / b
    for _ in range(50):
        step = (((c3 * x + c2) * x + b) * x - t) / ((3 * c3 * x + 2 * c2) * x + b)
        x = x - step
        if (np.abs(step) < 1e-10).all():
            return x
    raise ValueError("its cubic calibration has no solution")


def _high_precision(mz: Floats, parameters: dict[str, str]) -> Floats:
    words = parameters.get("HPCStr", "").partition("V1.0VectorDouble")[2].split()
    if not words or not (count := int(words[0])) or parameters.get("HPClUse") == "no":
        return mz
    coefficients = [_number(word) for word in words[1 : 1 + count]]
    inside = (mz >= _number(parameters["HPClBLo"])) & (mz <= _number(parameters["HPClBHi"]))
    mz[inside] -= np.polyval(coefficients[::-1], mz[inside])
    return mz
