"""Every method of the catalogue on public studies, on the same folds.

    MSCLASSIFY_DATA=... python benchmarks/catalogue.py

Selectors feed `lda` and classifiers follow `roc`, with 10 features between them where the method
takes a size. Projections feed `logistic` from the 200 features that `anova` ranks highest.
"""

import os
import time
from functools import partial
from pathlib import Path

import numpy as np

import msclassify as ms
from msclassify.parallel import Workers

DATA = Path(os.environ["MSCLASSIFY_DATA"])
TABLES = {
    "prostate SELDI": "prostate_seldi/peaks.csv.gz",
    "colon": "alon_colon/expression.csv.gz",
    "SRBCT": "khan_srbct/expression.csv.gz",
}
# With 20 classes these take many minutes, so they skip the isolates, and the mean leaves those out.
SLOW = (
    "pso-ga",
    "ga-svm",
    "pso-svm",
    "aco-svm",
    "aco-ann",
    "forest-elimination",
    "subsequent-ann",
    "mica-markers",
)


def chain_of(method):
    name = method["name"]
    if method["kind"] == "projection":
        return f"anova+{name}+logistic", {"anova": {"n_features": 200}}
    if method["kind"] == "selector":
        return f"{name}+lda", {name: {"n_features": 10}} if ms.make(name).tunable else {}
    sized = {name: {"n_features": 10}} if "n_features" in ms.make(name).get_params() else {}
    return f"roc+{name}", {"roc": {"n_features": 10}} | sized


def score(tables, method):
    chain, parameters = chain_of(method)
    options = {"method": chain, "config": {"methods": parameters}, "max_panel": 10}
    start, figures = time.process_time(), []
    for name, table in tables.items():
        if name == "isolates" and method["name"] in SLOW:
            figures.append(np.nan)
            continue
        group = "patient" if "patient" in table.samples else None
        result = ms.discover(table, group=group, repeats=1, permutations=0, jobs=1, **options)
        figures.append(result.performance["balanced_accuracy"]["estimate"])
    return (
        method["kind"],
        -np.mean(np.delete(figures, list(tables).index("isolates"))),
        chain,
        figures,
        time.process_time() - start,
    )


def main():
    methods = [method for method in ms.methods() if method["name"] != "lda"]  # roc+lda is both
    tables = {name: ms.process(DATA / "studies" / name) for name in ("breast", "isolates")}
    tables |= {name: ms.read_table(DATA / "tables" / path) for name, path in TABLES.items()}
    print(
        "| Chain | " + " | ".join(tables) + " | Mean | CPU s |\n" + "|---" * (len(tables) + 3) + "|"
    )
    for _, mean, chain, figures, seconds in sorted(Workers().map(partial(score, tables), methods)):
        cells = " | ".join("" if np.isnan(figure) else f"{figure:.2f}" for figure in figures)
        print(f"| `{chain}` | {cells} | {-mean:.3f} | {seconds:.0f} |")


if __name__ == "__main__":
    main()
