"""How typical each sample is of its class, for the fuzzy SVM."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.compiled import reduction


@reduction
def memberships(X: Floats, y: Ints, k: int, gaussian: bool) -> Floats:
    """Values in (0, 1]. A row with a negative ``y`` takes no part and gets 0.

    With d the distance to the class mean and r the largest d in the class, the value is
    1 - d / (r + 0.001). If ``gaussian`` it is 0.001 + 0.999 exp(-D^2 / 2q), where D is d in
    the class's standard deviations, over the q features that vary in the class.
    Other kernels may call this one.
    """
    n, p = X.shape
    result = np.empty(n)
    for i in range(n):
        result[i] = 0.0
    mean, weight = np.empty(p), np.empty(p)
    for r in range(k):
        for j in range(p):
            mean[j] = weight[j] = 0.0
        size = 0
        for i in range(n):
            if y[i] == r:
                size += 1
                for j in range(p):
                    change = X[i, j] - mean[j]
                    mean[j] += change / size
                    weight[j] += change * change * (size - 1) / size
        varying = 0
        for j in range(p):
            if not gaussian:
                weight[j] = 1.0
            elif weight[j] > 0:
                weight[j] = (size - 1) / weight[j]
                varying += 1
        radius = 0.0
        for i in range(n):
            if y[i] == r:
                square = 0.0
                for j in range(p):
                    square += weight[j] * (X[i, j] - mean[j]) * (X[i, j] - mean[j])
                result[i] = square
                radius = square if square > radius else radius
        for i in range(n):
            if y[i] == r and gaussian:
                result[i] = 0.001 + 0.999 * np.exp(-result[i] / (2 * varying)) if varying else 1.0
            elif y[i] == r:
                result[i] = 1 - np.sqrt(result[i]) / (np.sqrt(radius) + 0.001)
    return result
