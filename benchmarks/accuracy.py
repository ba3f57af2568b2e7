"""The default `discover` beside MALDIquant's peaks with SVM-RFE, on the same folds.

MSCLASSIFY_DATA=... python benchmarks/accuracy.py
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFE
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import msclassify as ms

DATA = Path(os.environ["MSCLASSIFY_DATA"])
PROSTATE = DATA / "tables" / "prostate_seldi" / "peaks.csv.gz"


def peer_table(name):
    """Peaks by sample, replicates averaged: MALDIquant's, or the prostate study's own."""
    if name == "prostate":
        peaks, sheet, key = PROSTATE, PROSTATE.with_name("samples.csv"), "spectrum"
    else:
        peaks = DATA / "reference" / name / "maldiquant_peaks.csv.gz"
        sheet, key = DATA / "studies" / name / "samples.csv", "file"
    samples = pd.read_csv(sheet, dtype=str, index_col=key)["sample"]
    return pd.read_csv(peaks, index_col=0).fillna(0).groupby(samples).mean()


def with_peer(held, table):
    """Add the peer's call and score for each held-out row."""
    truth = held.groupby("sample")["class"].first()
    for _, split in held.groupby("split"):
        train = truth.drop(split["sample"])
        rfe = RFE(SVC(kernel="linear"), n_features_to_select=20, step=0.1)
        peer = make_pipeline(StandardScaler(), rfe).fit(table.loc[train.index], train)
        new = table.loc[split["sample"]]
        held.loc[split.index, "peer"] = peer.predict(new)
        if truth.nunique() == 2:
            held.loc[split.index, "peer_score"] = peer.decision_function(new)
    return held


def figures(held):
    """Ours and the peer's: AUC over splits for two classes, else balanced accuracy."""
    if "peer_score" not in held:
        right = held[["prediction", "peer"]].eq(held["class"], axis=0)
        return right.groupby(held["class"]).mean().mean().to_numpy()
    second = held["class"].max()
    areas = [
        [
            roc_auc_score(split["class"] == second, split[c])
            for c in (f"probability_{second}", "peer_score")
        ]
        for _, split in held.groupby("split")
    ]
    return np.mean(areas, axis=0)


def difference_interval(held):
    """A bootstrap over subjects within classes, with all repeats of a subject together."""
    rng, rows = np.random.default_rng(0), held.groupby("sample").indices
    members = held.groupby("class")["sample"].unique()
    differences = []
    for _ in range(200):
        drawn = np.concatenate(
            [rows[name] for names in members for name in rng.choice(names, len(names))]
        )
        differences.append(np.subtract(*figures(held.iloc[drawn])))
    return np.nanpercentile(differences, [2.5, 97.5])


def main():
    print("| Study | Figure | msclassify | Panel | Peer | Paired difference (95% interval) |")
    print("|---|---|---|---|---|---|")
    for name in ("breast", "isolates", "species", "prostate"):
        result = ms.discover(
            PROSTATE if name == "prostate" else DATA / "studies" / name, permutations=0
        )
        held = with_peer(result.held_out, peer_table(name))
        (ours, peer), (low, high) = figures(held), difference_interval(held)
        figure = "AUC" if "peer_score" in held else "balanced accuracy"
        print(
            f"| {name} | {figure} | {ours:.3f} | {len(result.panel)} | {peer:.3f} | "
            f"{ours - peer:+.3f} ({low:+.3f} to {high:+.3f}) |",
            flush=True,
        )

    print(
        "\n| Table | Samples | Classes | Verdict | AUC | Balanced accuracy | Panel |\n"
        + "|---" * 7
        + "|"
    )
    for path in sorted(DATA.glob("tables/*/expression.csv.gz")):
        sizes = pd.read_csv(path.with_name("samples.csv"))["class"].value_counts()
        group = "patient" if path.parent.name == "alon_colon" else None
        result = ms.discover(
            path, classes=list(sizes.index[sizes >= 5]), group=group, repeats=2, permutations=19
        )
        cells = [
            path.parent.name,
            result.n_samples,
            f"{len(result.classes)} of {len(sizes)}",
            result.verdict,
            *headline(result.performance),
            len(result.panel),
        ]
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)

    blind = ms.discover(DATA / "tables" / "golub_leukemia" / "expression.csv.gz", test="split=test")
    calls = blind.predictions.query("set == 'test'")
    right = (calls["prediction"] == calls["class"]).sum()
    print(
        f"\nGolub's blind set: {right} of {len(calls)} right with {blind.method} on "
        f"{len(blind.panel)} genes;"
    )
    print(
        "AUC {}, balanced accuracy {}".format(*headline(blind.test["performance"])),
        blind.test["no_calls"],
    )


def headline(performance):
    return [
        "{estimate:.2f} ({low:.2f} to {high:.2f})".format(**performance[key])
        for key in ("auc", "balanced_accuracy")
    ]


if __name__ == "__main__":
    main()
