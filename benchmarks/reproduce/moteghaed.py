"""Moteghaed et al. (2018): the PSO/GA hybrid's fitness, beside its accuracy on held-out subjects.

MSCLASSIFY_DATA=... python benchmarks/reproduce/moteghaed.py
"""

import os
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import msclassify as ms

FULL = {"pool": 50, "population": 30, "n_generations": 30, "n_folds": 10}
GOLUB_BIOMARKERS = ("X95735", "M55150", "U50136", "M92287", "U29175", "M31523")


def clipped_log2(X):
    return np.log2(X.clip(100, 16000))


# The paper's leukaemia figure may be of either study: it gives both gene counts.
STUDIES = {
    "Golub": ("golub_leukemia", clipped_log2, 100),
    "MLL": ("armstrong_mll", clipped_log2, 100),
    "colon": ("alon_colon", np.log2, 96.67),
    "West": ("west_breast", np.asarray, 98),
}


def nested(X, y, subject):
    """Percent right in 10 outer folds: one full run, the defaults, and a plain filter."""
    right = np.zeros(3)
    for train, test in StratifiedGroupKFold(10, shuffle=True, random_state=0).split(X, y, subject):
        searches = (ms.make("pso-ga", n_runs=1, **FULL), ms.make("pso-ga"))
        models = [
            search.fit(X[train], y[train], subject[train]).classifier() for search in searches
        ]
        plain = make_pipeline(StandardScaler(), ms.make("ttest+svm", n_features=50))
        models.append(plain.fit(X[train], y[train]))
        right += [(model.predict(X[test]) == y[test]).sum() for model in models]
    return 100 * right / len(y)


def overlap(search, names):
    """How often the search chose each published gene, by its most frequent probe set."""
    print(f"\nGolub biomarkers here: {', '.join(names[search.biomarkers_]) or 'none'}\n")
    print("| Published biomarker | Runs of 10 that chose it | A biomarker here |\n|---|---|---|")
    for accession in GOLUB_BIOMARKERS:
        probes = np.flatnonzero(np.char.startswith(names, accession))
        found = "yes" if np.isin(probes, search.biomarkers_).any() else "no"
        print(f"| {accession} | {10 * search.frequencies_[probes].max():.0f} | {found} |")


if __name__ == "__main__":
    print(
        "| Study | Published % | Fitness % | Fitness, labels shuffled | Nested accuracy % "
        "| Nested, defaults | Nested, `ttest+svm` | Best kernel | Genes | Biomarkers |"
    )
    print("|---" * 10 + "|")
    found = {}
    for study, (name, transform, published) in STUDIES.items():
        folder = Path(os.environ["MSCLASSIFY_DATA"]) / "tables" / name
        table = ms.read_table(folder / "expression.csv.gz", folder / "samples.csv")
        X, y = transform(table.X), table.samples["class"].to_numpy(str)
        subject = np.asarray(table.samples.get("patient", table.samples.index), dtype=str)
        search = ms.make("pso-ga", n_runs=10, **FULL).fit(X, y, subject)
        shuffled = np.random.default_rng(0).permutation(y)
        noise = ms.make("pso-ga", n_runs=1, **FULL).fit(X, shuffled, subject)
        figures = [published, 100 * search.fitness_, 100 * noise.fitness_, *nested(X, y, subject)]
        print(
            f"| {study} | {' | '.join(f'{figure:.1f}' for figure in figures)} "
            f"| {search.suggested_['kernel']} | {len(search.subset_)} | {len(search.biomarkers_)} |"
        )
        found[study] = search, table.features.index.to_numpy(str)
    overlap(*found["Golub"])
