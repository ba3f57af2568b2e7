"""Tree ensembles."""

from msclassify.core.catalogue.entry import Entry

ENTRIES = (
    Entry(
        "extra-trees",
        "classifier",
        "classification.extra_trees:ExtraTrees",
        "Trees whose cuts are drawn at random",
        "after Geurts, Ernst and Wehenkel 2006",
    ),
    Entry(
        "random-forest",
        "classifier",
        "classification.ensembles:RandomForest",
        "Trees on bootstrap samples, each split among a few random features",
        "after Breiman 2001",
    ),
    Entry(
        "bagging",
        "classifier",
        "classification.ensembles:RandomForest",
        "Trees on bootstrap samples, each split among all features",
        "after Breiman 1996",
        preset={"n_trees": 100, "max_features": 1.0},
    ),
    Entry(
        "boosted-trees",
        "classifier",
        "classification.ensembles:BoostedTrees",
        "Gradient boosting of shallow trees",
        "after Friedman 2001",
    ),
    Entry(
        "forest-elimination",
        "selector",
        "selection.forest_elimination:ForestElimination",
        "Backward elimination by a random forest's permutation importance",
        "after Díaz-Uriarte and Alvarez de Andrés 2006",
    ),
)
