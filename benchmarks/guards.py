"""Cases of validation.py on what guards a call, and on the negative controls."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import msclassify as ms
from msclassify.simulation import Design, draw_population, draw_study
from msclassify.spectrum import Spectrum

FAST = {"repeats": 1, "folds": 2, "permutations": 0, "jobs": 1}
TABLES = ("prostate_seldi", "arcene", "covid_serum", "hcc_seldi", "ecoli_outbreak")
MORE_TABLES = ("mrsa", "micromass")


def data(*parts):
    return Path(os.environ["MSCLASSIFY_DATA"], *parts)


@dataclass(frozen=True)
class Runs:
    """Spectra without dates. The second class is miscalibrated by so many SDs."""

    title: str
    apart: float
    effect: float

    def __call__(self, seed):
        design = Design(
            subjects=40, replicates=1, points=3000, resolution=200, peaks=40, effect=self.effect
        )
        study = draw_study(draw_population(design, seed), seed=seed)
        stretch = 1 + 1e-6 * self.apart * design.drift * study.labels
        spectra = [Spectrum(s.mz * by, s.intensity) for s, by in zip(study, stretch, strict=True)]
        options = {"method": "roc+lda", "repeats": 2, "permutations": 39, "jobs": 1}
        opened = ms.open_dataset(spectra, study.labels, jobs=1)
        result = ms.discover(opened, seed=seed, **options)
        row = {name: result.verdict == name for name in ("supported", "confounded")}
        row["noted"] = any(each["differs"] for each in result.summary["controls"])
        row["first supported"] = row["supported"] or (
            row["confounded"]
            and ms.discover(opened, seed=seed, order="none", **options).verdict == "supported"
        )
        return row


def opened_table(name):
    folder = data("tables", name)
    table = next(p for p in sorted(folder.iterdir()) if ".csv" in p.name and p.stem != "samples")
    sheet = folder / "samples.csv"
    return ms.open_dataset(table, sheet if sheet.exists() else None, jobs=1)


@dataclass(frozen=True)
class SpoiledRows:
    """A model from two thirds of a real table's subjects is given the others' rows."""

    title: str
    name: str

    def __call__(self, seed):
        study, rng = opened_table(self.name), np.random.default_rng(seed)
        sheet = study.measurements
        subject = next(sheet[c] for c in ("patient", "subject", "strain", "sample") if c in sheet)
        classes = sheet["class"].groupby(subject).first().sample(frac=1, random_state=rng)
        held = subject.isin(classes.sort_values(kind="stable").index[::3]).to_numpy()
        model = ms.discover(study.take(np.flatnonzero(~held)), seed=seed, **FAST).model
        rows = np.flatnonzero(held & study.usable)[:300]
        X = study.X[rows]
        other = opened_table(TABLES[(TABLES + MORE_TABLES).index(self.name) % 4 + 1]).X[:100]
        other = other[:, np.arange(X.shape[1]) % other.shape[1]]

        def called(values):
            try:
                calls = model.predict(pd.DataFrame(values, columns=study.features.index), jobs=1)
            except ms.InputError:
                return 0.0
            return np.mean(calls["status"] == "ok")

        return {
            "good declined": 1 - called(X),
            "shuffled called": called(X[:, rng.permutation(X.shape[1])]),
            "shifted called": called(np.roll(X, 1, axis=1)),
            "foreign called": called(other),
        }


@dataclass(frozen=True)
class UnseenIsolates:
    """A model of 15 of the 20 isolates, from four cultures of each."""

    title: str

    def __call__(self, seed):
        study, rng = (
            ms.open_dataset(data("studies", "isolates"), jobs=1),
            np.random.default_rng(seed),
        )
        sheet = study.measurements
        known = sheet["class"].isin(rng.permutation(sheet["class"].unique())[5:])
        later = sheet["sample"].isin(sheet.groupby("class")["sample"].sample(random_state=rng))
        model = ms.discover(study.take(np.flatnonzero(known & ~later)), seed=seed, **FAST).model

        def declined(rows):
            files = [data("studies", "isolates", name) for name in sheet["file"][rows]]
            names = pd.DataFrame({"sample": sheet["sample"][rows].to_list()})
            return np.mean(model.predict(files, samples=names, jobs=1)["status"] != "ok")

        return {"good declined": declined(known & later), "foreign called": 1 - declined(~known)}
