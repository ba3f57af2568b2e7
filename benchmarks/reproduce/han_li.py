"""Han and Li (2011): SVM, PCA-SVM, PCA-LDA and MICA-SVM on three of their six studies.

MSCLASSIFY_DATA=... python benchmarks/reproduce/han_li.py

MICA is run twice: fitted on the training half, and on each class before the split. The second
way puts the labels into the test rows. It is here only to show what such a leak does.
"""

import os
from pathlib import Path

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, ShuffleSplit, cross_val_score

import msclassify as ms
from msclassify.core.projection.wavelet import Smoothing

HALVES = ShuffleSplit(100, test_size=0.5, random_state=0)
TEN_FOLDS = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
# ICA's rotation changes nothing for a linear SVM, so no time is spent on it.
MICA_SVM = ms.make("mica+svm", max_steps=0)


def log2(X):
    return np.log2(X.clip(1))


def filled_log_ratios(X):
    """Without the genes that were never measured. Other gaps become 0, a ratio of 1."""
    return np.nan_to_num(X[:, ~np.isnan(X).all(axis=0)])


# Published accuracy in percent, in the order of the rows of ``measure``.
STUDIES = {
    "prostate": ("singh_prostate", log2, (91.16, 90.76, 90.47, 99.69, 94.12, 100)),
    "van 't Veer": ("vantveer_breast", filled_log_ratios, (63.04, 62.29, 62.54, 97.23, 67.61, 99)),
    "glioma": ("nutt_glioma_10367", log2, (74.00, 72.60, 73.96, 98.76, 75.67, 100)),
}


def smoothed_by_class(X, y):
    """The leak: every row, held out or not, takes on the fine detail of its class."""
    profiles = np.empty(X.shape)
    for label in np.unique(y):
        profiles[y == label] = Smoothing(X[y == label], "db8", 3).apply(X[y == label])
    return profiles


def measure(X, y):
    """Each protocol's name and its accuracy on each split."""
    svm, shuffled = ms.make("svm"), np.random.default_rng(0).permutation(y)
    for name, model, values, labels, splits in (
        ("SVM", svm, X, y, HALVES),
        ("PCA-SVM", ms.make("pca+svm", n_components=None), X, y, HALVES),
        ("PCA-LDA", ms.make("pca+lda"), X, y, HALVES),
        ("MICA-SVM, fitted on training rows", MICA_SVM, X, y, HALVES),
        ("SVM, 10-fold", svm, X, y, TEN_FOLDS),
        ("MICA-SVM, fitted on training rows, 10-fold", MICA_SVM, X, y, TEN_FOLDS),
        ("Leak: MICA on each class, then SVM", svm, smoothed_by_class(X, y), y, HALVES),
        ("The same leak, labels shuffled", svm, smoothed_by_class(X, shuffled), shuffled, HALVES),
    ):
        yield name, 100 * cross_val_score(model, values, labels, cv=splits, error_score="raise")


if __name__ == "__main__":
    print("| Study | Method | Published % | Here % (SD over splits) |\n|---|---|---|---|")
    for study, (name, transform, published) in STUDIES.items():
        folder = Path(os.environ["MSCLASSIFY_DATA"]) / "tables" / name
        table = ms.read_table(folder / "expression.csv.gz", folder / "samples.csv")
        rows = measure(transform(table.X), table.samples["class"].to_numpy(str))
        for row, (method, scores) in enumerate(rows):
            theirs = f"{published[row]:.1f}" if row < len(published) else ""
            ours = f"{scores.mean():.1f} ({scores.std(ddof=1):.1f})"
            print(f"| {study} | {method} | {theirs} | {ours} |")
