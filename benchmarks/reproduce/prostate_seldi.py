"""ROC ranking with CART and boosted stumps on the prostate SELDI peaks of Adam and Qu (2002).

MSCLASSIFY_DATA=... python benchmarks/reproduce/prostate_seldi.py

A subject's two spectra are averaged, and all selection happens inside the folds.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold

import msclassify as ms
from msclassify.estimator import frozen

FOLDS, REPEATS = 5, 10
CANCER = "pca"
CHAINS = {
    "`roc+cart`": ms.make("roc+cart"),
    "`roc+bds`": ms.make("roc+bds"),
    "`roc+bds`, `n_features=20`": ms.make("roc+bds", n_features=20),
    "`roc+bdsfs`": ms.make("roc+bdsfs"),
    "`cascade` of `roc+bds`": ms.make("cascade", estimator="roc+bds", first=CANCER),
    "`cascade` of `roc+bdsfs`": ms.make("cascade", estimator="roc+bdsfs", first=CANCER),
}


def read_subjects(folder):
    table = ms.read_table(folder / "peaks.csv.gz", folder / "samples.csv")
    subject = table.samples["sample"].to_numpy()
    X = pd.DataFrame(table.X).groupby(subject).mean().to_numpy()
    return X, table.samples["class"].groupby(subject).first().to_numpy(str)


def assess(chain, X, y):
    """Balanced accuracy, sensitivity and specificity of each repeat, and each fit's peak count."""
    called, peaks = np.tile(y, (REPEATS, 1)), []
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=0)
    for number, (train, test) in enumerate(folds.split(X, y)):
        called[number // FOLDS, test] = chain.fit(X[train], y[train]).predict(X[test])
        peaks.append(len(frozen(chain).used()))
    balanced = np.array([balanced_accuracy_score(y, repeat) for repeat in called])
    cancer, alarm = y == CANCER, called == CANCER
    return balanced, alarm[:, cancer].mean(), 1 - alarm[:, ~cancer].mean(), peaks


def main():
    X, y = read_subjects(Path(os.environ["MSCLASSIFY_DATA"]) / "tables" / "prostate_seldi")
    print("| Method | Balanced accuracy (SD of repeats) | Sensitivity | Specificity | Peaks |")
    print("|---|---|---|---|---|")
    for name, chain in CHAINS.items():
        balanced, sensitivity, specificity, peaks = assess(chain, X, y)
        print(
            f"| {name} | {balanced.mean():.3f} ({balanced.std(ddof=1):.3f}) | {sensitivity:.3f} "
            f"| {specificity:.3f} | {np.median(peaks):.0f} ({min(peaks)} to {max(peaks)}) |"
        )


if __name__ == "__main__":
    main()
