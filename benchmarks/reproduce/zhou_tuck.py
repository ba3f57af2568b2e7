"""Error against gene count for the selectors that Zhou and Tuck (2007) compared.

Run with MSCLASSIFY_DATA set: python benchmarks/reproduce/zhou_tuck.py [--repeats 5]

Scaling, the choice of C and the genes all come from each fold's training samples.
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import msclassify as ms
from msclassify.core.forms.base import Standardize
from msclassify.estimator import Training

TABLES = {
    "GCM": "ramaswamy_gcm_1363",
    "MLL": "armstrong_mll",
    "9 tumors": "staunton_9tumors",
    "Lung": "bhattacharjee_lung_1543",
}
FORMS = ("ova", "ovo", "ww", "cs", "llw")
# Each selector is assessed with its own SVM.
SELECTORS = {"bss-wss": "ova", "ova-rfe": "ova"} | {f"msvm-rfe-{form}": form for form in FORMS}
GENES = (10, 20, 50, 100, 150, 200, 400)
COSTS = (10, 1, 0.1, 0.01, 0.001, 0.0001)


def load(folder: str) -> Training:
    """Logs of the values, floored at 10."""
    path = Path(os.environ["MSCLASSIFY_DATA"], "tables", folder)
    table = ms.read_table(path / "expression.csv.gz", samples=path / "samples.csv")
    classes, y = np.unique(table.samples["class"].to_numpy(str), return_inverse=True)
    return Training(np.log10(np.maximum(table.X, 10), dtype=float, order="C"), y, classes)


def folds(data: Training, rng: np.random.Generator) -> list[tuple[Training, Training]]:
    """Four stratified (train, test) pairs, standardized as the training part is."""
    pairs = []
    for train, test in data.splits(4, rng):
        scaled = data.with_features(Standardize.of(data.X[train]).apply(data.X))
        pairs.append((scaled.take(train), scaled.take(test)))
    return pairs


def mistakes(form: str, C: float, genes: np.ndarray, train: Training, test: Training) -> int:
    """How many test samples an SVM on these genes gets wrong."""
    svm = ms.make(f"svm-{form}", C=C).learn(train.with_features(train.X[:, genes]))
    return int((svm.predict(test.X[:, genes]) != test.classes[test.y]).sum())


def choose_costs(data: Training, rng: np.random.Generator) -> dict[str, float]:
    """Each form's C of least inner error on the 100 best genes by BSS/WSS; ties to the larger."""
    inner = [(ms.make("bss-wss").learn(a).order_[:100], a, b) for a, b in folds(data, rng)]
    return {
        form: min(COSTS, key=lambda C: sum(mistakes(form, C, *fold) for fold in inner))
        for form in FORMS
    }


def compare(title: str, data: Training, repeats: int) -> None:
    """Print the mean and SD over repeats of the error, and the size of the consensus."""
    rng = np.random.default_rng(0)
    wrong = {name: np.zeros((repeats, len(GENES))) for name in SELECTORS}
    subsets: dict[str, list[np.ndarray]] = {name: [] for name in SELECTORS}
    tested = np.zeros((repeats, 1))
    for repeat in range(repeats):
        for train, test in folds(data, rng):
            tested[repeat] += len(test.y)
            costs = choose_costs(train, rng)
            for name, form in SELECTORS.items():
                options = {} if name == "bss-wss" else {"C": costs[form]}
                order = ms.make(name, n_features=max(GENES), **options).learn(train).order_
                subsets[name].append(order[: max(GENES)])
                wrong[name][repeat] += [
                    mistakes(form, costs[form], order[:count], train, test) for count in GENES
                ]

    n, p = data.X.shape
    print(f"\n{title}: {n} samples, {p:,} genes, {data.k} classes. Error in % by gene count.\n")
    print("| Selector |", " | ".join(map(str, GENES)), "| Consensus genes |")
    print("|---" * (len(GENES) + 2) + "|")
    for name in SELECTORS:
        errors = 100 * wrong[name] / tested
        cells = " | ".join(f"{e.mean():.1f} ± {e.std(ddof=1):.1f}" for e in errors.T)
        consensus = (np.bincount(np.concatenate(subsets[name])) >= len(subsets[name]) / 2).sum()
        print(f"| `{name}` | {cells} | {consensus} |", flush=True)


def time_rankings(data: Training) -> None:
    """Print the CPU seconds of one full ranking with the default settings."""
    data = data.with_features(Standardize.of(data.X).apply(data.X))
    print("\n| One ranking of GCM | CPU seconds |\n|---|---|")
    for form in FORMS:
        selector = ms.make(f"msvm-rfe-{form}")
        selector.learn(data.with_features(data.X[:, :2]))  # Compiles.
        start = time.process_time()
        selector.learn(data)
        print(f"| `msvm-rfe-{form}` | {time.process_time() - start:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, help="2 or more")
    repeats = parser.parse_args().repeats
    with threadpool_limits(1):
        for title, folder in TABLES.items():
            compare(title, load(folder), repeats)
        time_rankings(load(TABLES["GCM"]))
