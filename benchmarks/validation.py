"""How often verdicts and intervals are right, in simulated studies whose truth is known.

python benchmarks/validation.py [--studies 200] [CASE ...]
"""

import argparse
import os
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import msclassify as ms
from msclassify.parallel import Workers
from msclassify.simulation.tables import TablePopulation as Population

# What a design does to a verdict does not depend on the chain, so most cases use a quick one.
QUICK = {"method": "roc+lda"}
BRIEF = {"repeats": 3, "permutations": 39, "jobs": 1}
UNTESTED = {"permutations": 0}
SKEWED = {"batches": 2, "association": 0.85}


@dataclass(frozen=True)
class Case:
    title: str
    population: Population
    per_class: int = 30
    design: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)

    def __call__(self, seed):
        table = self.population.draw(self.per_class, seed, **self.design)
        result = ms.discover(table, seed=seed, **BRIEF | self.options)
        row = outcome(result)
        if self.population.markers:
            panel = np.array([int(name[1:]) for name in result.panel["feature"]])
            row["markers"] = (panel < self.population.markers).sum()
            row["batch peaks"] = (
                panel >= self.population.features - self.population.disturbed
            ).sum()
            row["panel"] = len(panel)
            # A later cohort: one new batch, in which the model must also place its threshold.
            fresh = self.population.draw(2000 // self.population.classes, 10**6 + seed)
            row |= coverage(result, fresh)
        return row


def outcome(result):
    row = {name: result.verdict == name for name in ("supported", "confounded")}
    if result.verdict == "untested":
        row["supported"] = np.nan
    if figures := result.performance:
        row["AUC"] = figures["auc"] and figures["auc"]["estimate"]
        row["bal. acc."] = figures["balanced_accuracy"]["estimate"]
    return row


def coverage(result, fresh):
    """The final model on a large cohort, scored by scikit-learn, against the intervals."""
    calls = ms.evaluate(result.model, fresh, batch="none", jobs=1).predictions
    areas = [roc_auc_score(calls["class"] == c, calls[f"probability_{c}"]) for c in result.classes]
    truth = {
        "auc": np.mean(areas),
        "balanced_accuracy": balanced_accuracy_score(calls["class"], calls["prediction"]),
    }
    row = {"new AUC": truth["auc"]}
    for key, name in (("auc", "AUC covered"), ("balanced_accuracy", "bal. acc. covered")):
        if figure := result.performance and result.performance[key]:
            row[name] = figure["low"] <= truth[key] <= figure["high"]
    return row


@dataclass(frozen=True)
class Spectra:
    """From raw spectra, so that alignment and the peak list are refitted in every fold."""

    title: str
    design: dict

    def __call__(self, seed):
        design = {
            "points": 3000,
            "resolution": 200,
            "peaks": 40,
            "format": "mzml",
            "seed": seed,
            **self.design,
        }
        with TemporaryDirectory() as scratch:
            study, later = Path(scratch, "study"), Path(scratch, "later")
            ms.simulate(study, **design)
            options = BRIEF | QUICK | (UNTESTED if design["markers"] else {})
            result = ms.discover(study, seed=seed, **options)
            if not design["markers"]:
                return outcome(result)
            ms.simulate(later, cohort=1, **{**design, "subjects": 400})
            planted = pd.read_json(study / "truth.json", typ="series")["markers"]
            found = sum(
                np.abs(result.panel["mz"] / marker["mz"] - 1).min() < 0.003 for marker in planted
            )
            return (
                outcome(result)
                | {"markers": found, "panel": len(result.panel)}
                | coverage(result, later)
            )


@dataclass(frozen=True)
class PooledQC:
    """Real spectra of one pooled sample, each as a subject under a random label."""

    title: str

    def __call__(self, seed):
        study = Path(os.environ["MSCLASSIFY_DATA"], "studies", "pooled_qc").resolve()
        files = [str(study / name) for name in pd.read_csv(study / "samples.csv")["file"]]
        labels = np.random.default_rng(seed).permutation(np.resize(["a", "b"], len(files)))
        with TemporaryDirectory() as scratch:
            sheet = Path(scratch, "samples.csv")
            pd.DataFrame({"file": files, "sample": range(len(files)), "class": labels}).to_csv(
                sheet, index=False
            )
            return outcome(ms.discover(sheet, seed=seed, **BRIEF | QUICK))


CASES = {
    "null": Case("No signal, default chains", Population()),
    "null-spectra": Spectra(
        "No signal, spectra, 6 replicates",
        {"subjects": 30, "replicates": 6, "markers": 0},
    ),
    "pooled-qc": PooledQC("Pooled QC spectra, random labels"),
    "class-is-batch": Case(
        "Batch effect, class equals batch",
        Population(batch_effect=2),
        30,
        {"batches": 2, "association": 1},
        QUICK,
    ),
    "batch-85": Case(
        "Batch effect, 85% association", Population(batch_effect=2), 50, SKEWED, QUICK
    ),
    "drift": Case("Drift, controls run first", Population(drift=3), 30, {"blocked": True}, QUICK),
    "drift-weak": Case(
        "Weak drift, controls run first", Population(drift=1), 30, {"blocked": True}, QUICK
    ),
    "paired": Case(
        "Paired, no signal", Population(), 25, {"paired": True}, QUICK | {"group": "patient"}
    ),
    "replicates": Case(
        "1 against 6 replicates, no signal",
        Population(),
        30,
        {"replicates": (1, 6), "replicate_noise": 2},
        {"method": "roc+bdsfs"},
    ),
    "blocked": Case(
        "Markers, controls run first, no drift",
        Population(markers=4, effect=1.2),
        30,
        {"blocked": True},
        QUICK,
    ),
    "one-day": Case(
        "Weak markers, one acquisition day",
        Population(markers=4, effect=0.6),
        50,
        {"days": 1},
        QUICK,
    ),
    "fifty-days": Case(
        "Weak markers, 50 acquisition days",
        Population(markers=4, effect=0.6),
        50,
        {"days": 50},
        QUICK,
    ),
    "markers": Case("Markers, default chains", Population(markers=4), 30, {}, UNTESTED),
    "markers-spectra": Spectra("Markers, spectra", {"subjects": 60, "markers": 4, "effect": 1.2}),
    "markers-batch": Case(
        "Markers, 85% association, default chains",
        Population(markers=4, batch_effect=2),
        50,
        SKEWED,
        UNTESTED,
    ),
    "markers-unadjusted": Case(
        "The same with `--batch none`",
        Population(markers=4, batch_effect=2),
        50,
        SKEWED,
        QUICK | UNTESTED | {"batch": "none"},
    ),
    "four": Case(
        "Four classes",
        Population(classes=4, markers=6, effect=1.2),
        20,
        {},
        QUICK | UNTESTED,
    ),
    "four-batch": Case(
        "Four classes, 55% association",
        Population(classes=4, markers=6, effect=1.2, batch_effect=2),
        30,
        {"batches": 4, "association": 0.55},
        QUICK | UNTESTED,
    ),
}
SHARES = ("supported", "confounded", "AUC covered", "bal. acc. covered")
COLUMNS = (
    *SHARES[:2],
    "AUC",
    "bal. acc.",
    "new AUC",
    *SHARES[2:],
    "panel",
    "markers",
    "batch peaks",
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--studies", type=int, default=200, help="half as many of spectra")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    print("| Case | " + " | ".join(COLUMNS) + " |\n" + "|---" * (len(COLUMNS) + 1) + "|")
    for name in arguments.cases or CASES:
        if name == "pooled-qc" and "MSCLASSIFY_DATA" not in os.environ:
            continue
        studies = arguments.studies if isinstance(CASES[name], Case) else arguments.studies // 2
        rows = Workers(arguments.jobs).map(CASES[name], range(studies))
        means = pd.DataFrame(list(rows), columns=COLUMNS).astype(float).mean()
        cells = [
            ""
            if np.isnan(value)
            else format(
                value, ".1%" if column in SHARES else ".3f" if column in COLUMNS[2:5] else ".1f"
            )
            for column, value in means.items()
        ]
        print(f"| {CASES[name].title} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
