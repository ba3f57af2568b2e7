"""How often verdicts and intervals are right, in simulated studies whose truth is known.

python benchmarks/validation.py [--studies 200] [CASE ...]
"""

import argparse
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import guards
import numpy as np
import pandas as pd
import untidy
from scipy.special import ndtri
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import msclassify as ms
from msclassify.parallel import Workers
from msclassify.simulation.tables import TablePopulation as Population

# Fewer repeats and permutations than by default, for time. Nothing is declared about the design.
BRIEF = {"repeats": 2, "permutations": 39, "jobs": 1}
# Cases about an option or an interval, whose answer does not depend on the chain, use a quick one.
QUICK = {"method": "roc+lda"}
UNTESTED = {"permutations": 0}
SKEWED = {"batches": 2, "association": 0.85}


@dataclass(frozen=True)
class Case:
    title: str
    population: Population
    per_class: int = 30
    design: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)
    spoil: Callable | None = None

    def __call__(self, seed):
        table = self.population.draw(self.per_class, seed, **self.design)
        if self.spoil:
            table = self.spoil(table, np.random.default_rng([seed, 1]))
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
            fresh = self.population.draw(2000 // self.population.classes, 2**32 + seed)
            row |= coverage(result, fresh)
        return row


def outcome(result):
    row = {name: result.verdict == name for name in ("supported", "confounded")}
    row["profile supported"] = result.profile and result.profile["verdict"] == "supported"
    if result.verdict == "untested":
        row["supported"] = row["profile supported"] = np.nan
    if figures := result.performance:
        row["AUC covered"] = (
            figures["auc"] and figures["auc"]["low"] <= 0.5 <= figures["auc"]["high"]
        )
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


@dataclass(frozen=True)
class Coin:
    """A real study as its folders lie, a sample to a folder. A coin gives each subject's class."""

    title: str
    name: str

    def __call__(self, seed):
        data = ms.open_dataset(Path(os.environ["MSCLASSIFY_DATA"], "studies", self.name), jobs=1)
        sheet, rng = data.measurements, np.random.default_rng(seed)
        subjects = sheet["sample"].unique()
        coin = dict(zip(subjects, rng.choice(["a", "b"], len(subjects)), strict=True))
        data.measurements = sheet.drop(columns=["batch", "date"]).assign(
            sample=sheet["file"].str.split("/").str[1:3].str.join("/"),
            **{"class": sheet["sample"].map(coin)},
        )
        return outcome(ms.discover(data, seed=seed, **BRIEF))


@dataclass(frozen=True)
class Twice:
    """Whether two runs on the same study agree. ``change`` makes the second from the first."""

    title: str
    case: Case
    change: dict
    options: dict = field(default_factory=lambda: BRIEF)

    def __call__(self, seed):
        table = self.case.population.draw(self.case.per_class, seed)
        first = ms.discover(table, seed=seed, **self.options)
        if spoil := self.change.get("spoil"):
            table = spoil(table, np.random.default_rng([seed, 1]))
        second = ms.discover(table, seed=seed + self.change.get("seed", 0), **self.options)
        return outcome(second) | {
            "AUC covered": np.nan,
            "first supported": first.verdict == "supported",
            "verdict changed": first.verdict != second.verdict,
        }


NOISE, WEAK = Case("No signal", Population()), Case("", Population(markers=4, effect=0.8))
HIDDEN = replace(NOISE, per_class=15, design={"replicates": (3,), "replicate_noise": 0.6})
CASES = {
    "null": NOISE,
    "by-column": replace(HIDDEN, title="Replicates known by an odd header", spoil=untidy.by_column),
    "by-names": replace(HIDDEN, title="Replicates known by their names", spoil=untidy.by_names),
    "by-nothing": replace(HIDDEN, title="Replicates known by nothing", spoil=untidy.by_nothing),
    "many-replicates": Case(
        "12 replicates known by their names",
        Population(),
        6,
        {"replicates": (12,), "replicate_noise": 0.6},
        spoil=untidy.by_names,
    ),
    "sites": Case("Five unnamed sites a class", Population(), 60, spoil=untidy.sites),
    "plate": Case(
        "A plate column, 85% association",
        Population(batch_effect=2),
        30,
        SKEWED,
        spoil=untidy.plate,
    ),
    "age": replace(NOISE, title="Peaks follow age, cases older", spoil=untidy.age),
    "step": replace(
        NOISE, title="A step in the run, which mostly follows class", spoil=untidy.step
    ),
    "walk": replace(NOISE, title="A random walk, classes run in four turns", spoil=untidy.walk),
    "blocks": replace(NOISE, title="Class by class, with a change between", spoil=untidy.blocks),
    "acinetobacter": Coin("acinetobacter, a coin for each strain", "acinetobacter"),
    "sepsis": Coin("sepsis_lps, a coin for each mouse", "sepsis_lps"),
    "clean": Twice("Weak markers, then harmless columns", WEAK, {"spoil": untidy.harmless_columns}),
    "seeds": Twice("Weak markers, then another seed", WEAK, {"seed": 1}, {"jobs": 1}),
    "leave-one-out": replace(
        NOISE,
        title="No signal, leave-one-out",
        per_class=15,
        options=QUICK | UNTESTED | {"validation": "leave-one-out", "repeats": 1},
    ),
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
    "paired": Case("Paired, no signal", Population(), 25, {"paired": True}, QUICK),
    "replicates": Case(
        "1 against 6 replicates, no signal",
        Population(),
        30,
        {"replicates": (1, 6), "replicate_noise": 2},
    ),
    "fifty-days": Case(
        "Weak markers, 50 acquisition days",
        Population(markers=4, effect=0.6),
        50,
        {"days": 50},
        QUICK,
    ),
    "markers-spectra": Spectra("Markers, spectra", {"subjects": 60, "markers": 4, "effect": 1.2}),
    "markers-batch": Case(
        "Markers, 85% association",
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
    "two-runs": guards.Runs("Each class in its own run, 3 SD apart", 3, 1.5),
    "one-run": guards.Runs("One run, weak markers", 0, 0.9),
    "isolates": guards.UnseenIsolates("Unseen isolates"),
    **{name: guards.SpoiledRows(name, name) for name in guards.TABLES + guards.MORE_TABLES},
    # Four markers, of which a perfect model would reach this AUC.
    **{
        f"interval-{subjects}-{area}": Case(
            f"{subjects} subjects, best AUC {area}",
            Population(markers=4, effect=ndtri(area) / 2**0.5),
            subjects // 2,
            options=UNTESTED,
        )
        for subjects in (20, 60, 200)
        for area in (0.5, 0.75, 0.9, 0.995)
    },
}
REAL = (PooledQC, Coin, guards.SpoiledRows, guards.UnseenIsolates)
SHARES = (
    "first supported",
    "supported",
    "profile supported",
    "confounded",
    "noted",
    "verdict changed",
    "good declined",
    "shuffled called",
    "shifted called",
    "foreign called",
    "AUC covered",
    "bal. acc. covered",
)
AREAS, COUNTS = ("AUC", "bal. acc.", "new AUC"), ("panel", "markers", "batch peaks")
FORMATS = dict.fromkeys(SHARES, ".1%") | dict.fromkeys(AREAS, ".3f") | dict.fromkeys(COUNTS, ".1f")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--studies", type=int, default=100, help="a fifth as many of real data")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    for name in arguments.cases or CASES:
        case = CASES[name]
        if isinstance(case, REAL) and "MSCLASSIFY_DATA" not in os.environ:
            continue
        studies = arguments.studies // (5 if isinstance(case, (*REAL, Spectra)) else 1)
        first = zlib.crc32(name.encode()) // 2  # So no two cases share their random numbers.
        rows = Workers(arguments.jobs).map(case, range(first, first + studies))
        means = pd.DataFrame(list(rows), columns=list(FORMATS)).astype(float).mean()
        cells = [f"{key} {value:{FORMATS[key]}}" for key, value in means.dropna().items()]
        print(f"{name} ({case.title}), {studies} studies: {', '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
