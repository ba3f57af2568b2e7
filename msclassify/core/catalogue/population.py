"""Population searches, and the screen that precedes them."""

from msclassify.core.catalogue.entry import Entry

ENTRIES = (
    Entry(
        "expression-filter",
        "selector",
        "selection.expression_filter:ExpressionFilter",
        "Discards features of low level, range, SD or entropy, without looking at the classes",
        "after Moteghaed et al. 2018",
        scaled=False,
    ),
    Entry(
        "pso-ga",
        "selector",
        "selection.pso_ga:PSOGA",
        "Swarm and genetic search for features and for a fuzzy SVM's kernel and parameters",
        "after Moteghaed et al. 2018",
        scaled=False,
    ),
    Entry(
        "ga-knn",
        "selector",
        "selection.genetic:GAKNN",
        "Frequency among evolved subsets in which nearest neighbours agree",
        "after Li et al. 2001",
    ),
    Entry(
        "ga-svm",
        "selector",
        "selection.genetic:GASVM",
        "Frequency among subsets evolved for a linear SVM on bootstrap samples",
    ),
    Entry(
        "ga-soc",
        "classifier",
        "selection.ga_soc:GASOC",
        "Evolves a pattern of features that forms pure clusters; flags novel samples",
        "after Petricoin et al. 2002",
        scaled=False,
    ),
    Entry(
        "pso-svm",
        "selector",
        "selection.pso_svm:PSOSVM",
        "Particle swarm search for a linear SVM's features",
        "after Ressom et al. 2005",
    ),
    Entry(
        "aco-svm",
        "selector",
        "selection.ant_colony:ACOSVM",
        "Ant colony search for a linear SVM's features, guided by t",
        "after Ressom et al. 2007",
    ),
    Entry(
        "aco-ann",
        "selector",
        "selection.ant_colony:ACOANN",
        "Ant colony search for a neural network's features, guided by mutual information",
        preset={"n_folds": 3},
    ),
)
