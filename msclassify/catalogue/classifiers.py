"""Further classifiers."""

from msclassify.catalogue.entry import Entry

ENTRIES = (
    Entry(
        "lda",
        "classifier",
        "classification.lda:LDA",
        "Linear discriminant analysis with a shrunk covariance",
        "after Fisher 1936",
    ),
    Entry(
        "dlda",
        "classifier",
        "classification.lda:DLDA",
        "Linear discriminant analysis that ignores correlations",
        "after Dudoit et al. 2002",
    ),
    Entry(
        "knn",
        "classifier",
        "classification.knn:KNN",
        "The majority among the nearest training samples",
    ),
    Entry(
        "mlp",
        "classifier",
        "classification.mlp:MLP",
        "A network of one hidden layer, with weight decay or early stopping",
    ),
)
