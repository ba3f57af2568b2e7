"""The tables of docs/explore.md: python benchmarks/explore.py [public|null|large]."""

import os
import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import adjusted_rand_score

from msclassify import open_dataset, process
from msclassify.analyses.explore.command import explore
from msclassify.core.clustering.similarity import outliers
from msclassify.core.clustering.structure import cluster_structure
from msclassify.core.forms.base import Standardize
from msclassify.simulation import Design, draw_population, draw_study

STUDIES = {
    "species": "studies/species",
    "isolates": "studies/isolates",
    "micromass": "tables/micromass/table.csv.gz",
    "sepsis_lps": "studies/sepsis_lps",
    "hcc_glycome": "studies/hcc_glycome",
    "breast": "studies/breast",
}


def public() -> None:
    """The adjusted Rand index against the classes, unaided and at their true number."""
    for name, path in STUDIES.items():
        data = open_dataset(Path(os.environ["MSCLASSIFY_DATA"]) / path, jobs=1)
        unaided = explore(data)
        classes = unaided.clusters["class"]
        told = explore(data, clusters=classes.nunique())
        scores = [adjusted_rand_score(classes, r.clusters["cluster"]) for r in (unaided, told)]
        print(name, classes.nunique(), unaided.structure, unaided.n_clusters, np.round(scores, 2))


def null(repeats: int = 40) -> None:
    """How often clusters are claimed in studies of 20 to 120 samples that have none."""
    rng, p = np.random.default_rng(0), 80

    def noisy(factors: np.ndarray) -> np.ndarray:
        signal = factors @ rng.normal(size=(factors.shape[1], p))
        return signal + rng.normal(size=signal.shape)

    def claimed(X: np.ndarray) -> bool:
        """The test as ``explore`` applies it, without the tree's bootstrap."""
        Z = Standardize.of(X).apply(X)
        return cluster_structure(Z[~outliers(Z)[1]], rng).found

    tables = {
        "correlated peaks": lambda n: noisy(rng.normal(size=(n, 3))),
        "heavy tails": lambda n: rng.standard_t(3, size=(n, p)),
        "skewed": lambda n: noisy(rng.exponential(size=(n, 2))),
        "mostly absent peaks": lambda n: (rng.random((n, p)) < 0.2) * rng.normal(10, 1, (n, p)),
        "one even gradient": lambda n: noisy(rng.uniform(-2, 2, size=(n, 1))),
    }
    sizes = np.resize([20, 40, 60, 120], repeats).tolist()
    for name, table in tables.items():
        print(name, sum(claimed(table(n)) for n in sizes), "of", repeats, flush=True)
    claims = 0
    for seed, n in enumerate(sizes):
        design = Design(subjects=n, markers=0, replicates=1, points=3000, resolution=200, peaks=40)
        spectra = list(draw_study(draw_population(design, seed), seed=seed))
        claims += claimed(process(spectra, jobs=1).X)
    print("raw spectra", claims, "of", repeats)


def large(n: int = 10_000, features: int = 500, kinds: int = 12) -> None:
    """Peak memory, with every file and the report written."""
    rng, kind = np.random.default_rng(0), np.arange(n) % kinds
    X = rng.normal(size=(kinds, features))[kind] + rng.normal(size=(n, features))
    with TemporaryDirectory() as folder:
        result = explore(X, folder, samples=kind, identical=0.9)
        size = (Path(folder) / "similarity.csv").stat().st_size
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(result, f"{peak / 1e9:.2f} GB of memory; similarity.csv has {size / 1e6:.0f} MB")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["public", "null", "large"]:
        {"public": public, "null": null, "large": large}[part]()
