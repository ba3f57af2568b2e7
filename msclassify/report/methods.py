"""A methods section for a paper, from the settings that were used."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from msclassify.catalogue import entries
from msclassify.report.wording import counted

Facts: TypeAlias = Mapping[str, Any]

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
_SCHEME = {
    "k-fold": "{folds}-fold cross-validation, run {times}",
    "hold-out": "one hold-out of 1 in {folds} subjects",
    "repeated-hold-out": "a hold-out of 1 in {folds} subjects, drawn {times}",
    "leave-one-out": "leave-one-subject-out cross-validation",
    "leave-one-batch-out": "leave-one-batch-out cross-validation",
}
_ADJUSTMENT = {
    "sam": ", and by SAM (after Tusher, Tibshirani and Chu 2001)",
    "korn": ", and by permutation (after Korn et al. 2004)",
}
_INTERVALS = (
    "The 95% intervals count subjects: for the AUC after DeLong, DeLong and Clarke-Pearson (1988), "
    "for proportions after Wilson (1927), and for predictive values after Mercaldo, Lau and Zhou "
    "(2007)."
)


def methods_text(kind: str, facts: Facts) -> list[str]:
    """The paragraphs for the command ``kind``, whose results are ``facts``."""
    parts: list[Iterable[str]] = [_evaluation(facts) if kind == "evaluate" else _input(facts)]
    if kind == "discover":
        parts += [_selection(facts), _validation(facts), _glossary(facts["provenance"]["settings"])]
    versions = dict(facts["provenance"]["versions"])
    software = f"The analysis used msclassify {versions.pop('msclassify')}, with "
    parts.append([software + _joined(f"{name} {v}" for name, v in versions.items()) + "."])
    return [" ".join(sentences) for sentences in parts]


def _joined(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def _input(facts: Facts) -> Iterator[str]:
    measured, used = facts["preprocessing"], facts["provenance"]["settings"]["preprocessing"]
    if isinstance(measured, list):
        yield "The input was a table of features."
        yield from measured
        return
    profile = measured["spectra"] == "profile"
    yield (
        f"{'Spectra were resampled' if profile else 'Peak lists were drawn'} on a common grid from "
        f"m/z {measured['mz_min']:g} to {measured['mz_max']:g}, spaced by the peak width "
        f"({measured['peak_width_ppm']:.0f} ppm at mid-range)."
    )
    if used["exclude_mz"]:
        ranges = _joined(f"{low:g} to {high:g}" for low, high in used["exclude_mz"])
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
    if used["peaks_mz"] or facts["provenance"]["settings"]["discover"]["features"]:
        features = "peaks at given positions"
    elif used["monoisotopic"]:
        features += ", reduced to monoisotopic ones"
    logged = used["scale"] == "log" and used["quantity"] != "presence"
    yield (
        f"The features were {features}, measured by {used['quantity']} in every spectrum"
        f"{', on a log2 scale' * logged}. Any replicates were averaged."
    )
    if excluded := len(facts["excluded"]):
        yield f"{counted(excluded, 'spectrum was', 'spectra were')} excluded, regardless of class."


def _profile_steps(used: Facts) -> Iterator[str]:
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


def _selection(facts: Facts) -> Iterator[str]:
    used = facts["provenance"]["settings"]["discover"]
    chains = used["method"]
    if used["features"]:
        yield f"The panel of {counted(len(used['features']), 'feature')} was fixed beforehand."
    if len(chains) > 1:
        yield f"An inner cross-validation chose among the chains {_joined(chains)} by log loss."
    else:
        yield f"The chain of methods was {chains[0]}."
    if any(row["size"] for row in facts["error_by_size"]):
        yield f"The panel size, at most {used['max_panel']}, was chosen by inner cross-validation."
    yield "Scores of the inner folds were calibrated to probabilities (after Platt 1999)."
    for rate in ("sensitivity", "specificity"):
        if used[rate] != "auto":
            yield f"The threshold was set on those scores for a {rate} of {100 * used[rate]:g}%."
    yield (
        f"The final model, {facts['method']} on {counted(len(facts['panel']), 'feature')} of "
        f"{facts['n_features']:,}, was fitted on all {facts['n_subjects']:,} training subjects."
    )


def _glossary(settings: Facts) -> Iterator[str]:
    steps = {
        entry.name: entry for chain in settings["discover"]["method"] for entry in entries(chain)
    }
    yield "A plus sign joins the steps of a chain. The names stand for these methods."
    for name, entry in steps.items():
        given = [f"{key} = {value}" for key, value in settings["methods"].get(name, {}).items()]
        notes = "; ".join(filter(None, [entry.reference, *given]))
        yield f"“{name}”: {entry.summary}{f' ({notes})' if notes else ''}."


def _validation(facts: Facts) -> Iterator[str]:
    used = facts["provenance"]["settings"]["discover"]
    times = {1: "once", 2: "twice"}.get(used["repeats"], f"{used['repeats']} times")
    refitted = "alignment, the peak list, normalization, "
    refitted = (
        "any scaling or imputation, " if isinstance(facts["preprocessing"], list) else refitted
    )
    yield (
        f"Performance was estimated by {_SCHEME[used['validation']].format(times=times, **used)} "
        f"(seed {used['seed']}), with each subject's samples kept together. In each split, "
        f"{refitted}any selection and the classifier were fitted on the training subjects alone."
    )
    if facts["within_batches"]:
        yield "Fitting was adjusted for batch, and subjects were compared within batches."
    if facts["test"]:
        yield f"A blind set of {counted(facts['test']['n_subjects'], 'subject')} was scored once."
    yield _INTERVALS
    if test := facts["permutation"]:
        shuffles, batches = len(test["null"]), len(facts["batches"]["subjects"]) > 1
        early = ", stopping early (Besag and Clifford 1991)" * (shuffles < used["permutations"])
        yield (
            f"The inner cross-validation, with all its choices, was repeated on {shuffles} "
            f"permutations of the subjects' labels{' within batches' * batches}{early}. This test "
            "used the feature table of all training subjects, which was made without labels."
        )
    yield (
        "P-values of single features were adjusted after Benjamini and Hochberg (1995)"
        f"{_ADJUSTMENT.get(used['multiplicity'], '')}."
    )
    if facts["stability"]:
        yield "The stability of selection is that of Nogueira, Sechidis and Brown (2018)."


def _evaluation(facts: Facts) -> Iterator[str]:
    model = facts["model"]
    yield (
        f"A frozen model ({facts['method']} on {counted(len(model['panel']), 'feature')}), made "
        f"from {counted(model['n_samples'], 'sample')} with msclassify "
        f"{model['provenance']['versions']['msclassify']}, was applied to "
        f"{counted(facts['n_subjects'], 'subject')}. Nothing was refitted."
    )
    if facts["within_batches"]:
        yield "Subjects were compared within batches."
    yield _INTERVALS
