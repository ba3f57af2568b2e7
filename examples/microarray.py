"""A simulated expression study with a blind set. A real one starts from ms.read_table(path)."""

import numpy as np
import pandas as pd

import msclassify as ms

samples = pd.DataFrame(
    {"class": ["normal", "tumour"] * 40, "split": ["train"] * 56 + ["test"] * 24}
)
genes = pd.DataFrame(index=[f"gene{number}" for number in range(1000)])
intensities = np.random.default_rng(0).lognormal(6, 0.5, (80, 1000))
intensities[samples["class"] == "tumour", :4] *= 2.5

table = ms.FeatureTable(intensities, samples, genes)
result = ms.discover(
    table, test="split=test", method=["ttest+dlda", "pam"], repeats=2, permutations=19, jobs=1
)

print(*result.preprocessing, sep="\n")
print(result.verdict, result.method, *result.panel["feature"])
print("Blind set: AUC {estimate:.2f}".format(**result.test["performance"]["auc"]))
