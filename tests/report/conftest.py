import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.simulation.tables import TablePopulation

SCRIPT = "<script>alert(1)</script>"
QUICK = {"repeats": 1, "folds": 3, "permutations": 0, "max_panel": 3, "jobs": 1}


@pytest.fixture(scope="session")
def spectra_study(tmp_path_factory):
    """Two classes, with pooled controls, a blank, an empty file and awkward names."""
    folder = tmp_path_factory.mktemp("spectra")
    instrument = {"points": 1500, "mz_min": 2000.0, "mz_max": 4000.0, "resolution": 300.0}
    ms.simulate(folder, subjects=27, peaks=25, markers=3, effect=3.0, batches=2, **instrument)
    sheet = pd.read_csv(folder / "samples.csv").replace({"class": {"case": SCRIPT}})
    sheet["order"] = np.random.default_rng(0).permutation(len(sheet)) + 1
    sheet["role"] = ["qc"] * 4 + ["blank"] * 2 + ["sample"] * (len(sheet) - 6)
    (folder / "empty.csv").write_text("mz,intensity\n")
    sheet.loc[len(sheet)] = ["empty.csv", f"S{SCRIPT}", "control", "batch1", 99, "sample"]
    sheet.to_csv(folder / "samples.csv", index=False)
    sheet.drop(columns=["class", "role"]).to_csv(folder / "unlabelled.csv", index=False)
    return folder


@pytest.fixture(scope="session")
def reported(spectra_study, tmp_path_factory):
    """Gives a kind of report's folder, and the result. Each is made once."""
    made = {}

    def two_classes(out):
        options = QUICK | {"permutations": 19, "method": ["roc+logistic", "ttest+dlda"]}
        return ms.discover(spectra_study, out, **options)

    def many_classes(out):
        table = TablePopulation(12, classes=9, markers=8, effect=4).draw(5, 0)
        names = {"class1": r"$\oops$", "class2": "_first", "class3": "肝\x0b臓", "class4": "x" * 90}
        table.samples["class"] = table.samples["class"].replace(names | {"class5": SCRIPT})
        return ms.discover(table, out, method="pca+lda", **QUICK)

    def table(out):
        """One feature, a wrong label, and a blind set that lacks a class."""
        table = TablePopulation(12, markers=1, effect=8).draw(24, 0, batches=2)
        table.features.index = [f"${SCRIPT}$", *table.features.index[1:]]
        table.samples.loc["R47", ["sample", "class"]] = [SCRIPT, "control"]
        table.samples["split"] = ["test"] * 3 + ["train"] * 45
        table.samples["age"] = table.X[:, 5]
        options = {"test": "split=test", "covariates": "age", "per_batch": True, "prevalence": 0.02}
        options |= {"estimators": ["resubstitution"], "max_panel": 1}
        return ms.discover(table, out, method="roc+cart", **QUICK | options)

    def confounded(out):
        table = TablePopulation(12, batch_effect=3).draw(10, 0, batches=2, association=1.0)
        return ms.discover(table, out, method="ttest+dlda", validation="hold-out", **QUICK)

    def unlabelled(out):
        return ms.process(spectra_study, out, samples=spectra_study / "unlabelled.csv", jobs=1)

    def later_cohort(out):
        return ms.evaluate(get("two_classes")[1].model, spectra_study, out, jobs=1)

    makers = [two_classes, many_classes, table, confounded, unlabelled, later_cohort]

    def get(kind):
        if kind not in made:
            out = tmp_path_factory.mktemp(kind)
            made[kind] = out, next(make for make in makers if make.__name__ == kind)(out)
        return made[kind]

    return get
