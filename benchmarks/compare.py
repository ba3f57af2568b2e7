"""The table of docs/compare.md: python benchmarks/compare.py [null|power|curves] [EXPERIMENTS]."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from msclassify import compare
from msclassify.simulation import Design, draw_population, draw_study

CULTURES = {"subjects": 6, "replicates": 4, "mz_min": 2000, "mz_max": 10000, "points": 5000}


def experiment(seed: int, markers: int, sporadic: bool) -> tuple[pd.DataFrame, np.ndarray]:
    """Raw spectra of three cultures a class, four spots each: the statistics, and the true m/z.

    ``sporadic`` keeps the simulator's peaks that some subjects lack altogether, as people do.
    """
    population = draw_population(Design(markers=markers, effect=5, **CULTURES), seed)
    if not sporadic:
        population = replace(population, prevalence=np.ones(len(population.mz)))
    study = draw_study(population, seed=seed)
    rows = range(len(study))
    sheet = pd.DataFrame(
        {
            "spectrum": [study.spectrum_name(row) for row in rows],
            "sample": [study.sample_name(row) for row in rows],
            "class": np.array(["control", "treated"])[study.labels],
        }
    )
    return compare(list(study), samples=sheet, jobs=1).statistics, population.mz[population.markers]


def null(experiments: int = 1000) -> None:
    """How many experiments without any effect have a q of 0.05 or less."""
    for sporadic in (False, True):
        least = [experiment(seed, 0, sporadic)[0]["q"].min() for seed in range(experiments)]
        print(f"null, {sporadic=}: {np.sum(np.array(least) <= 0.05)} of {experiments}", flush=True)


def power(experiments: int = 200) -> None:
    """How many of ten peaks that moved by five standard deviations are found, and what else."""
    for sporadic in (False, True):
        found, false = [], []
        for seed in range(experiments):
            statistics, true = experiment(seed, 10, sporadic)
            listed = statistics["mz"][statistics["q"] <= 0.05].to_numpy()
            near = np.abs(listed[:, None] / true - 1) < 0.002
            found.append(near.any(axis=0).sum())
            false.append((~near.any(axis=1)).sum() / max(len(listed), 1))
        print(f"power, {sporadic=}: {np.mean(found):.2f} of 10; {np.mean(false):.1%} false")


def curves(experiments: int = 20) -> None:
    """How often the interval holds the true EC50, with eight doses of three cultures each."""
    dose, held, fitted = np.repeat([0, *0.04 * 3.0 ** np.arange(7)], 3), 0, 0
    for seed in range(experiments):
        rng = np.random.default_rng(seed)
        ec50, hill = np.exp(rng.uniform(np.log(0.3), np.log(4), 20)), rng.uniform(0.8, 2.5, 20)
        share = dose[:, None] ** hill / (dose[:, None] ** hill + ec50**hill)
        X = rng.uniform(8, 12, 200) + rng.normal(0, 0.15, (len(dose), 200))
        X[:, :20] += np.log2(1 + (4.0 ** rng.choice([-1, 1], 20) - 1) * share)
        table = pd.DataFrame(X).add_prefix("f").assign(dose=dose)
        plain = {"microarray": {"log": False, "normalize": "none"}}
        rows = compare(table, trend="dose", log_base=2, config=plain).statistics
        rows = rows.set_index("feature").loc[table.columns[:20]]
        fitted += rows["ec50"].notna().sum()
        held += ((rows["ec50_low"] <= ec50) & (ec50 <= rows["ec50_high"])).sum()
    print(f"curves: {fitted} of {20 * experiments} fitted, {held / fitted:.1%} hold the true EC50")


if __name__ == "__main__":
    parts = {"null": null, "power": power, "curves": curves}
    for name in sys.argv[1:2] or parts:
        parts[name](*map(int, sys.argv[2:]))
