"""From a folder of raw spectra to a validated panel. Run from the top of the repository."""

import msclassify as ms

# Fewer repeats and permutations than the defaults, to finish in seconds.
result = ms.discover("data/demo", repeats=2, permutations=19, jobs=1)

print(result.verdict, "-", result.reason)
print("AUC {estimate:.2f} ({low:.2f} to {high:.2f})".format(**result.performance["auc"]))
print(result.panel[["mz", "frequency", "fold_change", "q"]].round(3))
