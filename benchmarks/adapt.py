"""Balanced accuracy after a simulated change of site, before and after ``adapt``.

python benchmarks/adapt.py [STUDIES]

A sample that gets no call counts as wrong. The same new subjects are measured at both sites.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import msclassify as ms
from msclassify.analyses.adapt.command import adapt
from msclassify.dataset import Request, open_for
from msclassify.parallel import Workers
from msclassify.simulation import Design, at_another_site, draw_population, draw_study

DESIGN = Design(subjects=80, replicates=1, points=8000)
SITES = {
    "Gains of SD 0.5, 3,000 ppm, resolution × 0.6": {},
    "Gains of SD 0.8, 10,000 ppm, resolution × 0.5": {
        **{"gain_spread": 0.8, "offset_ppm": 10_000, "resolution": 0.5}
    },
    "No change": {"gain_spread": 0, "offset_ppm": 0, "resolution": 1},
}
LOCAL = {  # controls, cases, and whether their classes are given
    "10 + 10": (10, 10, True),
    "10 + 10, no labels": (10, 10, False),
    "15 + 5": (15, 5, True),
    "15 + 5, no labels": (15, 5, False),
    "20 + 0, no labels": (20, 0, False),
}


def spectra(study, rows):
    return [study[row] for row in rows]


def table(study, rows):
    names = [f"mz_{2000 + 10 * k}.5" for k in range(DESIGN.peaks)]
    return pd.DataFrame([study.heights(row) for row in rows], columns=names)


def accuracy(model, data, labels):
    calls = model.predict(data, jobs=1)
    right = (calls["prediction"] == labels.astype(str)).to_numpy()
    return np.mean([right[labels == k].mean() for k in (0, 1)]), np.mean(calls["status"] == "ok")


def one_study(seed, measure, folder):
    home = draw_population(DESIGN, seed)
    training = draw_study(home, seed=3 * seed)
    data = ms.open_dataset(measure(training, range(len(training))), training.labels, jobs=1)
    quick = {"repeats": 1, "folds": 2, "permutations": 0, "jobs": 1}
    found = ms.discover(data, **quick)
    models = {"Panel": found.model, "Profile": found.profile_model}

    def opened(population, name):
        study = draw_study(population, 300, seed=3 * seed + 1)
        request = Request(folder / name, Workers(1), model=models["Panel"].frozen)
        return open_for(measure(study, range(300)), None, request), study.labels

    at_home = opened(home, "home")
    for number, (title, changes) in enumerate(SITES.items()):
        site = at_another_site(home, **changes, seed=seed)
        there, pool = opened(site, str(number)), draw_study(site, 40, seed=3 * seed + 2)
        for name, model in models.items():
            row = {"At home": accuracy(model, *at_home)[0], "There": accuracy(model, *there)[0]}
            for column, (*sizes, labelled) in LOCAL.items():
                rows = [r for k in (0, 1) for r in np.flatnonzero(pool.labels == k)[: sizes[k]]]
                labels = pool.labels[rows] if labelled else None
                try:
                    adapted = adapt(model, measure(pool, rows), samples=labels, jobs=1).model
                except ms.InputError:
                    row[column] = np.nan
                    continue
                row[column], called = accuracy(adapted, *there)
                row.setdefault("Called", called)
            yield {"Site": title, "Input": measure.__name__, "Model": name, **row}


if __name__ == "__main__":
    rows = []
    for seed in range(100, 100 + int(sys.argv[1]) if sys.argv[1:] else 106):
        for measure in (spectra, table):
            with TemporaryDirectory() as folder:
                rows += one_study(seed, measure, Path(folder))
    columns = ["At home", "There", *LOCAL, "Called"]
    results = pd.DataFrame(rows)
    means = results.groupby(["Site", "Input", "Model"], sort=False)[columns].mean()
    print("| " + " | ".join([*means.index.names, *columns]) + " |\n" + "|---" * 11 + "|")
    for keys, values in means.iterrows():
        print("| " + " | ".join([*keys, *(f"{value:.3f}" for value in values)]) + " |")
    print("\nRefused:", results[list(LOCAL)].isna().mean().round(2).to_dict())
    print(
        "The largest losses:",
        results[list(LOCAL)].rsub(results["At home"], axis=0).max().round(3).to_dict(),
    )
