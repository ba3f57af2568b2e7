"""Uses each public name. It is only type-checked; ``assert_type`` fails on ``Any``."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, assert_type

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray

import msclassify as ms

assert_type(ms.__version__, str)
assert_type(ms.simulate("study", subjects=20, effect=2.0).sample_name(0), str)
assert_type(ms.read_spectra("study"), Iterator[ms.Spectrum])
spectra = [ms.Spectrum([1.0, 2.0], [3.0, 4.0], {"name": "a"})]
assert_type(spectra[0].mz, NDArray[np.float64])
assert_type(spectra[0].metadata["name"], str)
assert_type(
    ms.PeakTransformer().set_params(config=None).fit(spectra).transform(spectra),
    NDArray[np.float64],
)

data = ms.open_dataset(spectra, pd.Series(["a"]))
assert_type(data, ms.Dataset)
assert_type(data.measurements, pd.DataFrame)
assert_type(ms.draft_sheet("study", pattern="{class}/*"), pd.DataFrame)
table = ms.process(data, Path("out"), config={"preprocessing": {"mz_min": 2000}})
assert_type(table.X, NDArray[np.float64])
assert_type(table.provenance["versions"], dict[str, str])
assert_type(ms.read_table("table.csv").samples, pd.DataFrame)
assert_type(ms.FeatureTable(table.X, table.samples, table.features), ms.FeatureTable)

chain = ms.make("roc+svm", n_features=5)
assert_type(chain.fit(table.X, ["a"])["roc"].get_support(), NDArray[np.bool_])
assert_type(ms.methods(), list[dict[str, str]])
assert_type(ms.estimate_error(table.X, ["a"], chain, "632+", repeats=2), float)

result = ms.discover(table, method=["roc+lda", chain], max_panel=5, validation="hold-out")
assert_type(result, ms.DiscoveryResult)
assert_type(result.verdict, Literal["supported", "not_supported", "confounded", "untested"])
assert_type(result.summary["n_subjects"], int)
assert_type(result.panel, pd.DataFrame)
assert_type(result.figure("roc"), Figure)
assert_type(result.config.discover.folds, int)
if result.performance and (auc := result.performance["auc"]):
    assert_type(auc["estimate"], float)
assert_type(
    ms.load_result("out"),
    ms.ComparisonResult
    | ms.DiscoveryResult
    | ms.EvaluationResult
    | ms.ExplorationResult
    | ms.LabelsResult,
)

explored = ms.explore("study", where=["site=A"], clusters=3, method="k-means", identical=0.9)
assert_type(explored.structure, Literal["clusters", "batches", "none"])
assert_type(explored.similarity, pd.DataFrame)
assert_type(explored.summary["clusters"][0]["markers"][0]["auc"], float)

compared = ms.compare("study", trend="dose", batch="plate")
assert_type(compared, ms.ComparisonResult)
assert_type(compared.statistics, pd.DataFrame)
assert_type(compared.summary["top"][0]["q"], float)

drugs = ms.discover(table, label=["oxacillin", "cefoxitin"], merge="I=R", where="site=A")
assert_type(drugs, ms.LabelsResult)
assert_type(drugs["oxacillin"].model.label, str)

assert_type(ms.build_library("study", "library.h5"), ms.Library)
assert_type(ms.load_library("library.h5").identify("plate"), pd.DataFrame)
assert_type(ms.identify("library.h5", "plate"), pd.DataFrame)
assert_type(ms.adapt("out", "local"), ms.AdaptationResult)

model = ms.load_model("out")
assert_type(model, ms.Model)
assert_type(model.predict(["a.mzML"]), pd.DataFrame)
assert_type(ms.predict(model, data), pd.DataFrame)
assert_type(ms.evaluate(model, pd.DataFrame(), samples=["a"]).delong_p, float | None)
assert_type(ms.inspect("out"), dict[str, str | int | float])
assert_type(ms.InputError("why"), ms.InputError)
ms.export(table, "peaks.csv")

# Mistakes are caught: in strict mode, an ignore that is not needed is an error.
ms.discover(table, max_pannel=5)  # type: ignore[call-overload]
ms.discover(table, folds="5")  # type: ignore[call-overload]
ms.simulate("study", subject=3)  # type: ignore[call-arg]
print(result.verdikt)  # type: ignore[attr-defined]
print(ms.discovr)  # type: ignore[attr-defined]
