"""One mass spectrum."""

import sys
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import TypedDict

from msclassify.errors import InputError


class Metadata(TypedDict, total=False):
    """What a file says of a spectrum.

    ``acquired`` is ISO 8601, ``centroided`` the file's claim, and ``retention_time`` in seconds.
    ``polarity`` is "positive" or "negative", and ``mode`` "linear" or "reflector".
    """

    name: str
    file: str
    format: str
    acquired: str
    spot: str
    sample: str
    id: str
    centroided: bool
    maldi: bool
    retention_time: float
    polarity: str
    mode: str
    ms_level: int


#: What OpenMS has no field for is kept in meta values, under these names.
_META_VALUES = {
    "spot": "maldi_spot_id",
    "sample": "msclassify:sample",
    "acquired": "acquired",
    "mode": "msclassify:mode",
    "file": "msclassify:file",
}


@dataclass(frozen=True, eq=False, init=False)
class Spectrum:
    """Intensities over strictly increasing m/z, both float64.

    Points are sorted on construction, and those that share an m/z are averaged.

    Parameters
    ----------
    mz, intensity
        One finite number each for every point.
    metadata
        Such as ``name``, ``sample``, ``spot`` and ``acquired``. Readers fill in what the file has.
    """

    mz: NDArray[np.float64]
    intensity: NDArray[np.float64]
    metadata: Metadata

    def __init__(
        self, mz: ArrayLike, intensity: ArrayLike, metadata: Metadata | None = None
    ) -> None:
        try:
            mz = np.ascontiguousarray(mz, dtype=np.float64)
            intensity = np.ascontiguousarray(intensity, dtype=np.float64)
        except (ValueError, TypeError) as error:
            raise InputError(
                f"a spectrum's m/z and intensities must be numbers ({error})"
            ) from None
        if mz.ndim != 1 or mz.shape != intensity.shape:
            raise InputError(
                f"a spectrum needs one intensity for each m/z, not {intensity.size} for {mz.size}"
            )
        if not (np.isfinite(mz).all() and np.isfinite(intensity).all()):
            raise InputError("the spectrum holds missing or infinite values")
        if not (mz[1:] > mz[:-1]).all():
            mz, point, counts = np.unique(mz, return_inverse=True, return_counts=True)
            intensity = np.bincount(point, intensity) / counts
        object.__setattr__(self, "mz", mz)
        object.__setattr__(self, "intensity", intensity)
        object.__setattr__(self, "metadata", {} if metadata is None else metadata)

    def __len__(self) -> int:
        return len(self.mz)

    @classmethod
    def from_pyopenms(cls, spectrum: Any) -> "Spectrum":
        """The points and metadata of a pyopenms ``MSSpectrum``.

        Parameters
        ----------
        spectrum
            It is copied.
        """
        if not is_openms(spectrum, "MSSpectrum"):
            raise InputError(f"a {type(spectrum).__name__} is no MSSpectrum of pyopenms")
        mz, intensity = spectrum.get_peaks()
        return cls(np.array(mz), intensity, openms_metadata(spectrum))

    def to_pyopenms(self) -> Any:
        """As a pyopenms ``MSSpectrum``, which holds the intensities as float32."""
        import pyopenms

        known, spectrum = self.metadata, pyopenms.MSSpectrum()
        spectrum.set_peaks((self.mz.copy(), self.intensity.astype(np.float32)))
        spectrum.setName(known.get("name", ""))
        spectrum.setNativeID(known.get("id", ""))
        spectrum.setMSLevel(known.get("ms_level", 1))
        spectrum.setRT(float(known.get("retention_time", -1)))
        kinds, polarities = _openms_terms()
        if "centroided" in known:
            spectrum.setType(kinds[known["centroided"]])
        if known.get("polarity") in polarities:
            settings = spectrum.getInstrumentSettings()
            settings.setPolarity(polarities[known["polarity"]])
            spectrum.setInstrumentSettings(settings)
        for key, name in _META_VALUES.items():
            if value := known.get(key):
                spectrum.setMetaValue(name, str(value))
        return spectrum


def is_openms(value: object, name: str) -> bool:
    """Whether it is of that class of pyopenms. If so, pyopenms has been imported already."""
    module = sys.modules.get("pyopenms")
    return module is not None and any(
        kind.__name__ == name and kind.__module__.startswith("pyopenms")
        for kind in type(value).__mro__
    )


def openms_metadata(spectrum: Any) -> Metadata:
    """What an ``MSSpectrum`` says of itself."""

    def meta_value(name: str) -> str:
        return str(spectrum.getMetaValue(name)) if spectrum.metaValueExists(name) else ""

    kinds, polarities = _openms_terms()
    polarity, seconds = spectrum.getInstrumentSettings().getPolarity(), spectrum.getRT()
    known = {key: meta_value(name) for key, name in _META_VALUES.items()} | {
        "name": spectrum.getName() or meta_value("spectrum title"),
        "id": spectrum.getNativeID(),
        "centroided": next((k for k, term in kinds.items() if term == spectrum.getType()), None),
        "polarity": next((k for k, term in polarities.items() if term == polarity), None),
        "retention_time": seconds if seconds >= 0 else None,
        "ms_level": spectrum.getMSLevel() or None,
    }
    return cast(Metadata, {key: value for key, value in known.items() if value not in (None, "")})


def _openms_terms() -> tuple[dict[bool, Any], dict[str, Any]]:
    from pyopenms import IonSource, SpectrumSettings

    kind, polarity = SpectrumSettings.SpectrumType, IonSource.Polarity
    return (
        {True: kind.CENTROID, False: kind.PROFILE},
        {"positive": polarity.POSITIVE, "negative": polarity.NEGATIVE},
    )
