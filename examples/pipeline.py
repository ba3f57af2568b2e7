"""The methods as scikit-learn estimators. Run from the top of the repository."""

from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

import msclassify as ms

table = ms.process("data/demo")  # one row a sample, so replicates cannot straddle a split
X, y = table.X, table.samples["class"]

pipeline = Pipeline(
    [("scale", StandardScaler()), ("select", ms.make("svm-rfe")), ("classify", ms.make("umsa"))]
)
search = GridSearchCV(pipeline, {"select__n_features": [3, 5, 10]}, scoring="roc_auc", cv=3)

# Selection and tuning sit inside the outer folds. search.best_score_ would be optimistic.
folds = StratifiedKFold(5, shuffle=True, random_state=0)
print(f"AUC {cross_val_score(search, X, y, scoring='roc_auc', cv=folds).mean():.2f}")
print("Panel:", *table.features.index[search.fit(X, y).best_estimator_["select"].get_support()])
