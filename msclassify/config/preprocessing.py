"""The settings that turn spectra into features."""

from dataclasses import dataclass
from typing import Literal

from msclassify.config.section import Section
from msclassify.errors import InputError

_POSITIVE = (
    "mz_min",
    "mz_max",
    "peak_width_ppm",
    "peak_width_da",
    "smoothing_widths",
    "baseline_widths",
    "normalization_mz",
    "snr",
    "max_shift_ppm",
    "bin_da",
    "max_distance",
)
_BASELINES = ("snip", "top-hat", "convex-hull", "median", "none")


@dataclass(frozen=True)
class Preprocessing(Section, kind="preprocessing"):
    """None means "measured from the data". A width is a peak's full width at half its height.

    docs/preprocessing.md says what each setting does, and when to change it.
    """

    mz_min: float | None = None
    mz_max: float | None = None
    exclude_mz: tuple[tuple[float, float], ...] = ()
    centroided: bool | None = None
    peak_width_ppm: float | None = None
    peak_width_da: float | None = None
    transform: Literal["none", "sqrt", "log"] = "none"
    smoothing: Literal["savitzky-golay", "gaussian", "moving-average", "wavelet", "none"] = (
        "savitzky-golay"
    )
    smoothing_widths: float = 1.5
    baseline: str = "snip"
    baseline_widths: float = 8.0
    normalization: Literal["log-mean", "quotient", "tic", "median", "peak", "none"] = "log-mean"
    normalization_mz: float | None = None
    detection: Literal["curvature", "maxima", "wavelet"] = "curvature"
    snr: float = 5.0
    alignment: Literal["shift", "linear", "quadratic", "lowess", "none"] = "quadratic"
    align_each: Literal["spectrum", "batch"] = "spectrum"
    calibrants_mz: tuple[float, ...] = ()
    max_shift_ppm: float | None = None
    peak_list: Literal["mean-spectrum", "frequent", "bins"] = "mean-spectrum"
    min_frequency: float = 0.05
    bin_da: float | None = None
    peaks_mz: tuple[float, ...] = ()
    monoisotopic: bool | None = None
    quantity: Literal["area", "height", "presence"] = "area"
    scale: Literal["log", "linear"] = "log"
    min_peaks: int = 3
    max_saturation: float = 0.01
    max_distance: float | None = None

    def __post_init__(self) -> None:
        for name in _POSITIVE:
            value = getattr(self, name)
            if value is not None and not 0 < value < float("inf"):
                raise InputError(f"the setting {name} must be above 0, not {value}")
        for name in ("min_frequency", "max_saturation"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"the setting {name} is a share: give a number from 0 to 1")
        for name in ("calibrants_mz", "peaks_mz"):
            if not all(0 < mz < float("inf") for mz in getattr(self, name)):
                raise InputError(f"the setting {name} must hold m/z values above 0")
        if self.mz_min and self.mz_max and self.mz_min >= self.mz_max:
            raise InputError("the setting mz_min must be below mz_max")
        if not all(low < high for low, high in self.exclude_mz):
            raise InputError("each range in the setting exclude_mz must be [low, high]")
        if any(low <= mz <= high for low, high in self.exclude_mz for mz in self.needed_mz):
            raise InputError("the setting exclude_mz covers an m/z that another setting names")
        if self.peak_width_ppm and self.peak_width_da:
            raise InputError("give the setting peak_width_ppm or peak_width_da, not both")
        if self.baseline not in _BASELINES and not self.baseline.startswith("pybaselines:"):
            raise InputError(
                f"the setting baseline must be one of {', '.join(_BASELINES)} or "
                f"pybaselines:METHOD, not {self.baseline!r}"
            )
        if (self.normalization == "peak") != (self.normalization_mz is not None):
            raise InputError('the settings normalization = "peak" and normalization_mz go together')
        if self.peak_list == "bins" and (self.peaks_mz or self.monoisotopic):
            raise InputError('peak_list = "bins" cannot be combined with peaks_mz or monoisotopic')
        if self.bin_da and self.peak_list != "bins":
            raise InputError('the setting bin_da needs peak_list = "bins"')

    @property
    def needed_mz(self) -> tuple[float, ...]:
        """The masses that the settings name, which the analysed range must hold."""
        standard = () if self.normalization_mz is None else (self.normalization_mz,)
        return (*self.peaks_mz, *self.calibrants_mz, *standard)
