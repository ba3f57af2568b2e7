"""What a report keeps of a study's spectra."""

from dataclasses import dataclass

from msclassify.arrays import Floats, Ints
from msclassify.spectrum import Spectrum


@dataclass(frozen=True, eq=False)
class Profiles:
    """Aligned, normalized spectra in ``groups``, which are classes where there are any.

    ``mean`` and ``sd`` are groups by ``mz``. ``gel`` has a row for some of the
    spectra, in even steps of m/z, and ``gel_group`` says whose it is. ``stages`` are one spectrum
    after each step.
    """

    mz: Floats
    groups: list[str]
    mean: Floats
    sd: Floats
    gel: Floats
    gel_group: Ints
    stages: dict[str, Spectrum]
