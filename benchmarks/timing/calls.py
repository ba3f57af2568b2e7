"""Library calls, ours and the peers'. Prints the seconds that each of several calls took.

From the folder above: python -m timing.calls NAME RUNS ARGUMENT...

A peer may run in an environment without msclassify, so each function does its own imports.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

PANEL_SIZES = [1, 2, 3, 5, 8, 13, 20]


def _spectra(path, points):
    mz, *rows = np.fromfile(path).reshape(-1, int(points))
    return mz, rows


def tutorial_steps(path, points):
    from preprocessing import tutorial_steps as steps

    mz, rows = _spectra(path, points)
    return [partial(steps, mz, row) for row in rows]


def amrkit_steps(path, points):
    """The settings of MaldiAMRKit's default pipeline."""
    from msclassify.preprocessing import baseline, smoothing, transform

    def steps(intensity):
        smooth = smoothing.savitzky_golay(transform.square_root(intensity), 10, degree=2)
        kept = slice(mz.searchsorted(2000), mz.searchsorted(20000, "right"))
        signal = np.maximum(smooth - baseline.snip(smooth, 40), 0)[kept]
        return signal / signal.sum()

    mz, rows = _spectra(path, points)
    return [partial(steps, row) for row in rows]


def amrkit_steps_peer(path, points):
    import pandas as pd
    from maldiamrkit.preprocessing import PreprocessingPipeline

    (mz, rows), pipeline = _spectra(path, points), PreprocessingPipeline.default()
    return [partial(pipeline, pd.DataFrame({"mass": mz, "intensity": row})) for row in rows]


def _table(name):
    import msclassify as ms

    folder = Path(os.environ["MSCLASSIFY_DATA"], "tables", name)
    return ms.read_table(folder / "expression.csv.gz", folder / "samples.csv")


def _fit(estimator, features):
    table = _table("golub_leukemia")
    X = table.X[:, : int(features)].astype(float)
    return [partial(estimator.fit, (X - X.mean(0)) / X.std(0), table.samples["class"].to_numpy())]


def rfe(features):
    import msclassify as ms

    return _fit(ms.make("svm-rfe", n_features=1, step=1), features)


def rfe_peer(features):
    from sklearn.feature_selection import RFE
    from sklearn.svm import SVC

    return _fit(RFE(SVC(kernel="linear"), n_features_to_select=1, step=1), features)


def boosting(features):
    import msclassify as ms

    return _fit(ms.make("bds", n_rounds=100), features)


def boosting_peer(features):
    from sklearn.ensemble import AdaBoostClassifier

    return _fit(AdaBoostClassifier(n_estimators=100, random_state=0), features)


def nested(repeats):
    import msclassify as ms

    options = {"method": "svm-rfe+svm", "repeats": int(repeats), "permutations": 0}
    return [partial(ms.discover, _table("alon_colon"), jobs=1, report=False, **options)]


def nested_peer(repeats):
    from sklearn.feature_selection import RFE
    from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    table, svm = _table("alon_colon"), SVC(kernel="linear")
    pipeline = make_pipeline(StandardScaler(), RFE(svm, step=0.1), svm)
    search = GridSearchCV(pipeline, {"rfe__n_features_to_select": PANEL_SIZES}, scoring="roc_auc")
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=int(repeats), random_state=0)
    X, y = np.log2(table.X), table.samples["class"].to_numpy()
    return [partial(cross_val_score, search, X, y, cv=folds, scoring="roc_auc")]


if __name__ == "__main__":
    name, runs, *arguments = sys.argv[1:]
    calls = globals()[name](*arguments)
    if int(runs) > 1:  # One run is for a slow peer, which has nothing to warm up.
        calls[0]()
    for _ in range(int(runs)):
        start = time.perf_counter()
        for call in calls:
            call()
        print((time.perf_counter() - start) / len(calls))
