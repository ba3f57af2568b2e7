"""What every reader yields: a spectrum that has been found, and is decoded on request."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from msclassify.arrays import Array
from msclassify.errors import InputError
from msclassify.io.spectra.bruker_paths import samples_of, spot_in
from msclassify.io.spectra.modes import mode_in
from msclassify.spectrum import Metadata, Spectrum


@dataclass(frozen=True)
class Scan:
    """One spectrum of ``path``. A fault in its numbers leaves the file's other spectra readable.

    ``metadata`` has a ``name`` only where the file gives the spectrum one.
    """

    path: Path
    arrays: Callable[[], tuple[Array, Array]]
    metadata: dict[str, Any] = field(default_factory=dict)

    def load(self, **more: Any) -> Spectrum:
        """Decode it. The metadata lose their empty values, and gain ``more``."""
        known = {key: value for key, value in self.metadata.items() if value not in (None, "")}
        known.pop("plate", None)
        mz, intensity = self.arrays()
        try:
            return Spectrum(mz, intensity, cast(Metadata, known | more))
        except InputError as error:
            raise damaged(self.path, error) from None


def damaged(path: Path, cause: object) -> InputError:
    """The error for a file that breaks the rules of its format."""
    return InputError(
        f"{path} is damaged or cut short ({cause})", "copy or export it again", file=path
    )


def from_sources(locations: list[str]) -> list[dict[str, str]]:
    """For each path that a file's spectra were converted from, what it adds to their metadata.

    The ``plate`` only tells apart spots of one name, and is no part of a spectrum's metadata.
    """
    samples = samples_of(locations) if len(set(locations)) > 1 else [""] * len(locations)
    return [
        {"spot": spot_in(each), "mode": mode_in(each), "sample": sample, "plate": each}
        for each, sample in zip(locations, samples, strict=True)
    ]
