"""The default panel and profile beside untuned scikit-learn models, on the same folds.

MSCLASSIFY_DATA=... python benchmarks/accuracy.py [--no-peers] [PART ...]
"""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.impute import SimpleImputer
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import msclassify as ms
from msclassify.parallel import Workers

SPECTROMETRY = [
    "breast",
    "isolates",
    "prostate_seldi",
    "sepsis_lps",
    "acinetobacter",
    "hcc_glycome",
    "hcc_seldi",
    "covid_serum",
    "arcene",
    "micromass",
]
# No default of the classifiers was chosen with these in view.
UNSEEN = ["covid_nasal", "milk", "bupleurum"]
MICROARRAYS = [
    "alon_colon",
    "singh_prostate",
    "west_breast",
    "vantveer_breast",
    "nutt_glioma_10367",
    "su_tumors_1571",
    "ramaswamy_gcm_1363",
]
SIGNALS = ("sparse", "diffuse", "two-sided", "subtype", "ratio")
# The peers know no batches, so none are used, and all are scored alike.
PROTOCOL = {"repeats": 2, "permutations": 0, "batch": "none"}
SIMULATED_STUDIES, RELIABLE_STUDIES = 12, 100


def peers(features):
    """Fresh ones. The first two choose 20 features, and the others use all."""
    most = min(20, features)
    even = {"class_weight": "balanced"}
    trees = {"n_estimators": 100, "random_state": 0, **even}
    top = SelectFromModel(ExtraTreesClassifier(**trees), threshold=-np.inf, max_features=most)
    steps = {
        "SVM-RFE 20": [RFE(SVC(kernel="linear", **even), n_features_to_select=most, step=0.1)],
        "Trees 20": [top, ExtraTreesClassifier(**trees)],
        "Linear SVM": [SVC(kernel="linear", **even)],
        "RBF SVM": [SVC(C=10, **even)],
        "Forest": [RandomForestClassifier(**trees | {"n_estimators": 150})],
    }
    return {
        name: make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), *rest)
        for name, rest in steps.items()
    }


@dataclass(frozen=True)
class PeerScores:
    """AUC for two classes, else balanced accuracy. Called with the samples to hold out."""

    X: pd.DataFrame
    y: pd.Series

    def __call__(self, test):
        train, found = self.y.index.difference(test), {}
        for name, peer in peers(self.X.shape[1]).items():
            peer.fit(self.X.loc[train].to_numpy(), self.y[train])
            new = self.X.loc[test].to_numpy()
            if self.y.nunique() > 2:
                found[name] = peer.predict(new)
            elif hasattr(peer, "decision_function"):
                found[name] = peer.decision_function(new)
            else:
                found[name] = peer.predict_proba(new)[:, 1]
        return pd.DataFrame(found, index=test)

    def figures(self, splits):
        if self.y.nunique() > 2:
            held = pd.concat(splits)
            return {name: balanced_accuracy_score(self.y[held.index], held[name]) for name in held}
        areas = [held.apply(lambda s: roc_auc_score(self.y[s.index], s)) for held in splits]
        return dict(pd.DataFrame(areas).mean())


def figure(scores, classes):
    performance = scores["performance"] or scores["confounded_performance"]
    return performance["auc" if len(classes) == 2 else "balanced_accuracy"]["estimate"]


def compare(result, with_peers, jobs=None):
    """One row: on the blind set if there is one, else on the outer folds."""
    ours = [result.summary, result.profile]
    held = result.held_out
    tests = [split["sample"].to_numpy() for _, split in held.groupby(["repeat", "split"])]
    if result.test:
        ours = [scores["test"] for scores in ours]
        tests = [result.predictions.query("set == 'test'")["sample"].to_numpy()]
    row = {"Size": len(result.panel)}
    row["Panel"], row["Profile"] = (figure(scores, result.classes) for scores in ours)
    if with_peers:
        y = result.predictions.set_index("sample")["class"].astype("category").cat.codes
        peer = PeerScores(pd.DataFrame(result.table.X, result.table.samples.index), y)
        row |= peer.figures(list(Workers(jobs).map(peer, tests)))
    return row


def public(name, **options):
    data = Path(os.environ["MSCLASSIFY_DATA"])
    path = data / "studies" / name
    if not path.exists():
        (path,) = (p for p in (data / "tables" / name).iterdir() if p.suffix in (".gz", ".xlsx"))
    return ms.discover(path, **PROTOCOL | options)


def simulate(signal, seed, n=80, later=400, features=200, markers=4):
    """``n`` subjects to learn from, and a blind set. Features are correlated in ten blocks."""
    rng = np.random.default_rng([seed, SIGNALS.index(signal), 1])
    case = np.arange(n + later) % 2 == 1
    X = rng.normal(size=(len(case), features))
    X += 0.5 * rng.normal(size=(len(case), 10))[:, np.arange(features) % 10]
    if signal == "sparse":
        X[case, :markers] += 1.2
    elif signal == "diffuse":
        X[case, :100] += 0.28 * rng.choice([-1, 1], 100)
    elif signal == "two-sided":
        X[case, :markers] += 2 * rng.choice([-1, 1], (case.sum(), markers))
    elif signal == "subtype":
        X[:, :6] += 2 * (case[:, None] & (rng.integers(3, size=(len(X), 1)) == np.arange(6) // 2))
    else:
        shared = rng.normal(size=(len(X), 2)).repeat(2, axis=1)
        X[:, :4] = 0.4 * (X[:, :4] + np.outer(case, [1, -1, 1, -1])) + shared
    table = pd.DataFrame(X).add_prefix("f").rename(index="S{}".format)
    sheet = pd.DataFrame({"class": np.where(case, "case", "control")}, table.index)
    return table, sheet.assign(set=np.where(np.arange(len(X)) < n, "train", "test"))


@dataclass(frozen=True)
class Simulated:
    signal: str
    with_peers: bool

    def __call__(self, seed):
        table, sheet = simulate(self.signal, seed)
        brief = PROTOCOL | {"repeats": 1, "folds": 2, "jobs": 1}  # Only the final models count.
        result = ms.discover(table, samples=sheet, test="set=test", **brief)
        return compare(result, self.with_peers, jobs=1)


@dataclass(frozen=True)
class Reliable:
    """100 subjects and 200 features, of which ``markers`` rise by 1.2. ``tied`` are correlated."""

    markers: int
    tied: bool = False

    def __call__(self, seed):
        rng, case = np.random.default_rng([seed, self.markers, 2]), np.arange(100) % 2 == 1
        X = rng.normal(size=(100, 200))
        if self.tied:
            X[:, : self.markers] = 0.6 * X[:, : self.markers] + 0.8 * rng.normal(size=(100, 1))
        X[case, : self.markers] += 1.2
        table = pd.DataFrame(X).add_prefix("f").rename(index="S{}".format)
        brief = PROTOCOL | {"repeats": 1, "folds": 2, "jobs": 1}
        panel = ms.discover(table, samples=np.where(case, "case", "control"), **brief).panel
        real = panel["feature"].str[1:].astype(int) < self.markers
        reliable = panel["reliable"]
        return len(panel), real.sum(), (real & reliable).sum(), (~real & reliable).sum()

    def row(self):
        size, found, true, false = np.array(list(Workers().map(self, range(RELIABLE_STUDIES)))).T
        return {
            "Features": size.mean(),
            "Markers in the panel": found.mean(),
            "Reliable markers": true.mean(),
            "False among the reliable": np.mean(false / np.maximum(true + false, 1)),
        }


def show(rows, mean=False):
    """Print each row as soon as it is known."""
    seen = []
    for name, row in rows:
        if not seen:
            print("\n| Study | " + " | ".join(row) + " |\n" + "|---" * (len(row) + 1) + "|")
        seen.append(row)
        print(line(name, row), flush=True)
    if mean:
        print(line("**Mean**", pd.DataFrame(seen).mean()), flush=True)


def line(name, row):
    cells = [format(value, ".0f" if key == "Size" else ".3f") for key, value in row.items()]
    return f"| {name} | " + " | ".join(cells) + " |"


def main():
    parts = ("spectrometry", "unseen", "microarrays", "others", "simulations", "reliable")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    arguments = parser.parse_args()
    chosen, with_peers = arguments.parts or parts, arguments.peers
    studies = {"spectrometry": SPECTROMETRY, "unseen": UNSEEN, "microarrays": MICROARRAYS}
    for part, names in studies.items():
        if part in chosen:
            show(((name, compare(public(name), with_peers)) for name in names), mean=True)
    if "others" in chosen:
        others = {"ecoli_outbreak": {}, "mrsa": {"test": "set=test", "repeats": 1, "folds": 2}}
        show((name, compare(public(name, **own), with_peers)) for name, own in others.items())
    if "simulations" in chosen:
        seeds = range(SIMULATED_STUDIES)
        show(
            (signal, dict(pd.DataFrame(Workers().map(Simulated(signal, with_peers), seeds)).mean()))
            for signal in SIGNALS
        )
    if "reliable" in chosen:
        cases = {"4 markers": Reliable(4), "40 that vary together": Reliable(40, tied=True)}
        show((name, case.row()) for name, case in (cases | {"None": Reliable(0)}).items())


if __name__ == "__main__":
    main()
