"""The steps from spectra to features, in sentences for a paper."""

from collections.abc import Iterator, Mapping
from typing import Any

from msclassify.phrases import counted, joined
from msclassify.preprocessing.instrument import Instrument

_TRANSFORM = {"sqrt": "square-root transformed", "log": "log transformed"}
_SMOOTHING = {
    "savitzky-golay": "a Savitzky-Golay filter (Savitzky and Golay 1964)",
    "gaussian": "a Gaussian filter",
    "moving-average": "a moving average",
    "wavelet": "an undecimated wavelet transform (after Coombes et al. 2005)",
}
_BASELINE = {
    "snip": "SNIP (after Ryan et al. 1988) over {} peak widths",
    "top-hat": "a top-hat filter over {} peak widths",
    "median": "a rolling median over {} peak widths",
    "convex-hull": "the convex hull",
}
_NORMALIZATION = {
    "log-mean": "the total ion current, then by the geometric mean ratio of the clear peaks to "
    "their usual levels",
    "quotient": "probabilistic quotients (after Dieterle et al. 2006)",
    "tic": "the total ion current",
    "median": "the median intensity",
    "peak": "the peak at m/z {}",
}
_DETECTION = {
    "curvature": "by their curvature",
    "maxima": "as local maxima",
    "wavelet": "by a continuous wavelet transform (after Du, Kibbe and Lin 2006)",
}
_PEAK_LIST = {
    "mean-spectrum": "the peaks of the aligned mean spectrum",
    "frequent": "the peaks detected in at least {:.0%} of the samples",
    "bins": "bins of the whole spectrum",
}


def spectra_wording(instrument: Instrument, fixed_panel: bool, envelopes: bool) -> Iterator[str]:
    """From the settings and the measured constants."""
    measured, used = instrument.describe(), vars(instrument.settings)
    profile = measured["spectra"] == "profile"
    yield (
        f"{'Spectra were resampled' if profile else 'Peak lists were drawn'} on a common grid from "
        f"m/z {measured['mz_min']:g} to {measured['mz_max']:g}, spaced by the peak width "
        f"({measured['peak_width_ppm']:.0f} ppm at mid-range)."
    )
    if instrument.range_caution:
        yield instrument.range_caution
    if used["exclude_mz"]:
        ranges = joined(f"{low:g} to {high:g}" for low, high in used["exclude_mz"])
        yield f"Peaks at m/z {ranges} were left out."
    if used["transform"] != "none":
        yield f"Intensities were {_TRANSFORM[used['transform']]}."
    if profile:
        yield from _profile_steps(used)
    if used["normalization"] != "none":
        how = _NORMALIZATION[used["normalization"]].format(used["normalization_mz"])
        yield f"Spectra were normalized by {how}."
    if used["alignment"] != "none":
        masses = counted(len(used["calibrants_mz"]), "calibrant mass", "calibrant masses")
        target = masses if used["calibrants_mz"] else "the cohort's common peaks"
        warp = "shift" if used["alignment"] == "shift" else f"{used['alignment']} warp"
        yield f"Each {used['align_each']} was aligned to {target} by a {warp}."
    features = _PEAK_LIST[used["peak_list"]].format(used["min_frequency"])
    if used["peaks_mz"] or fixed_panel:
        features = "peaks at given positions"
    elif envelopes:
        features += ", with each isotope envelope as one feature at its monoisotopic mass"
    elif used["monoisotopic"]:
        features += ", reduced to monoisotopic ones"
    logged = used["scale"] == "log" and used["quantity"] != "presence"
    yield (
        f"The features were {features}, measured by {used['quantity']} in every spectrum"
        f"{', on a log2 scale' * logged}. Any replicates were averaged."
    )


def _profile_steps(used: Mapping[str, Any]) -> Iterator[str]:
    if used["smoothing"] != "none":
        yield f"Noise was smoothed with {_SMOOTHING[used['smoothing']]}."
    if (name := used["baseline"]) != "none":
        how = _BASELINE.get(name, "{1} from pybaselines")
        how = how.format(f"{used['baseline_widths']:g}", name.partition(":")[2])
        yield f"The baseline was estimated by {how}, and subtracted."
    yield (
        f"Peaks were detected {_DETECTION[used['detection']]}, at a signal-to-noise ratio of "
        f"{used['snr']:g} or more."
    )
