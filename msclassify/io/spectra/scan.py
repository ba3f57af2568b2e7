"""What every reader yields: a spectrum that has been found, and is decoded on request."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, cast

from msclassify.arrays import Array
from msclassify.errors import InputError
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


def local_time(text: str) -> str:
    """The time on the instrument's clock in ISO 8601, or "" if ``text`` is no time."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        return ""
    return moment.replace(tzinfo=None, microsecond=0).isoformat()
