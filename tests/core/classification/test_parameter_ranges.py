import numpy as np
import pytest

from msclassify import make


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("lda", "shrinkage", 2),
        ("dlda", "priors", "uniform"),
        ("pam", "threshold", -1),
        ("compound-covariate", "alpha", 5),
        ("weighted-voting", "min_strength", 30),
        ("knn", "n_neighbors", 0),
        ("lvq", "learning_rate", 0),
        ("fuzzy-rules", "n_features", 0),
        ("mlp", "solver", "adam"),
        ("mlp", "weight_decay", -1),
        ("rbf-network", "width", 0),
        ("pnn", "width", 0),
        ("som-fcm", "side", 0),
        ("perceptron", "n_epochs", 0),
        ("histogram", "width", -1),
        ("quantize", "levels", 4),
        ("forward", "pool", 0),
        ("jdg", "shrinkage", -1),
        ("ann-sensitivity", "n_networks", 0),
        ("autoencoder", "n_hidden", 0),
    ],
)
def test_a_parameter_out_of_range_is_named(name, parameter, value):
    with pytest.raises(ValueError, match=parameter):
        make(name, **{parameter: value}).fit(np.eye(6), np.arange(6) % 2)
