"""One mass spectrum."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from msclassify.arrays import Floats
from msclassify.errors import InputError


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Intensities over strictly increasing m/z, both float64.

    Points are sorted on construction, and those that share an m/z are averaged. Readers fill in
    the ``metadata`` that the file has: ``name``, ``file``, ``format``, ``acquired`` (ISO 8601),
    ``spot``, ``sample``, ``centroided`` (the file's claim) and ``retention_time``.
    """

    mz: Floats
    intensity: Floats
    metadata: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        mz = np.ascontiguousarray(self.mz, dtype=np.float64)
        intensity = np.ascontiguousarray(self.intensity, dtype=np.float64)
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

    def __len__(self) -> int:
        return len(self.mz)
