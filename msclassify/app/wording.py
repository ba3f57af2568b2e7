"""The library's messages name options of the command line. Here they name what is on the screen."""

import os

from msclassify.app.workspace import Workspace
from msclassify.errors import InputError, worded

#: The label of the field that sets each option.
LABELS = {
    "label": "Column of classes",
    "classes": "Classes to compare",
    "merge": "Count one class as another",
    "where": "Use only",
    "positive": "Positive class",
    "control": "Control class",
    "trend": "Follow a dose, time or grade",
    "covariates": "Covariates",
    "rank": "Higher ranks",
    "group": "Column of subjects",
    "batch": "Column of batches",
    "order": "Column of run order",
    "confounders": "Confounders",
    "prevalence": "Prevalence",
    "method": "Method",
    "max_panel": "Largest panel",
    "features": "Fixed panel",
    "candidates": "File of candidates",
    "digest": "Enzyme",
    "sensitivity": "Sensitivity needed",
    "specificity": "Specificity needed",
    "test": "Blind set",
    "validation": "Validation scheme",
    "folds": "Folds",
    "repeats": "Repeats",
    "permutations": "Permutations",
    "per_batch": "Each batch alone",
    "estimators": "Error estimators",
    "small_sample": "Small-sample analyses",
    "multiplicity": "Correction of P",
    "clusters": "Number of clusters",
    "identical": "Near-identical samples",
    "columns": "Columns of text files",
    "orientation": "Layout of a table",
    "log_base": "Base of logarithms",
    "min_score": "Score needed",
    "seed": "Random seed",
    "jobs": "Processor cores",
    "pattern": "Pattern",
}
#: The same for the preprocessing settings.
SETTINGS = {
    "mz_min": "Lowest m/z",
    "mz_max": "Highest m/z",
    "snr": "Signal to noise of a peak",
    "transform": "Transform",
    "smoothing": "Smoothing",
    "baseline": "Baseline",
    "normalization": "Normalization",
    "alignment": "Alignment",
}
#: What to do on the screens, where the option that helps is no field of a form.
_REMEDIES = {
    "force": "choose another name",
    "out": "choose another name",
    "input": "open one of those files",
    "samples": "fill in the sheet under Sample sheet, and save it",
    "mode": "open the folder again, and choose one under “Mode”",
    "columns": "head the right ones 'mz' and 'intensity', or for a plate give their numbers as "
    "--columns, such as mz=1,intensity=2",
    "plot": "look at a few in the instrument's software",
    "peaks_from": "give the raw spectra",
}
_FIELDS = {
    **{f"--{name.replace('_', '-')}": label for name, label in LABELS.items()},
    "--estimator": LABELS["estimators"],
    "--remove": "Remove",
    "`msclassify compare`": "Compare",
    **{f"the setting {name}": label for name, label in SETTINGS.items()},
    **{name: SETTINGS[name] for name in ("mz_min", "mz_max")},
}


def on_screen(message: object, workspace: Workspace) -> str:
    """A message, with fields for options, and with paths that count from the workspace."""
    text = str(message).replace(f"{workspace.root}{os.sep}", "")
    text = text.replace("give a sheet with --samples", _REMEDIES["samples"])
    for option, label in _FIELDS.items():
        text = text.replace(f"{option} none", f"none as “{label}”").replace(option, f"“{label}”")
    return text


def as_sentence(error: object, workspace: Workspace) -> str:
    """An error, which the library words as a clause."""
    text, word = str(error), str(error).partition(" ")[0]
    if isinstance(error, InputError):
        text = worded(error, _REMEDIES.get(error.option, error.remedy))
    elif isinstance(error, OSError):
        text += "; check the folder's permissions and the free space on the disk"
    text = on_screen(text, workspace)
    # A file's name keeps its case.
    if word.isalpha() and not getattr(error, "file", None):
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "?")) else f"{text}."
