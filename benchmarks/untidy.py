"""Ways in which a simulated table comes to look like a study as a lab keeps it."""

import numpy as np

import msclassify as ms

DISTURBED = 10


def _with(table, sheet, drift=None, rng=None):
    """``drift`` has a value for each row. It moves the last features, each by its own amount."""
    X = np.array(table.X, dtype=float)
    if drift is not None:
        X[:, -DISTURBED:] += drift.reshape(len(X), -1) * rng.normal(size=DISTURBED)
    return ms.FeatureTable(X, sheet, table.features)


def _is_case(table):
    return (table.samples["class"] == "case").to_numpy()


def by_column(table, rng):
    """Each replicate is a sample, in random order. Only `Tiernummer` tells which go together."""
    sheet = table.samples[["class"]].assign(Tiernummer=table.samples["patient"])
    rows = rng.permutation(len(sheet))
    return ms.FeatureTable(table.X[rows], sheet.iloc[rows].set_axis(sheet.index), table.features)


def by_names(table, rng):
    sheet = table.samples
    shot = sheet.groupby("patient").cumcount().astype(str)
    return _with(table, sheet[["class"]].set_axis((sheet["patient"] + "." + shot).to_numpy()))


def by_nothing(table, rng):
    table = by_column(table, rng)
    return _with(table, table.samples[["class"]])


def plate(table, rng):
    return _with(table, table.samples[["class"]].assign(**{"Plate ID": table.samples["batch"]}))


def age(table, rng):
    years = rng.normal(50 + 15 * _is_case(table), 8).round()
    sheet = table.samples[["class"]].assign(**{"Age (years)": years})
    return _with(table, sheet, (years - 57) / 8, rng)


def _run(table, key, drift, rng):
    """Measured in the order of ``key``. ``drift`` has a value for each place in the run."""
    order = np.argsort(key).argsort()
    return _with(table, table.samples[["class"]].assign(order=order + 1), drift[order], rng)


def step(table, rng):
    """Most controls come before a sudden change, and most cases after it."""
    n = len(table.X)
    return _run(table, rng.normal(2.0 * _is_case(table)), 2.0 * (np.arange(n) >= n // 2), rng)


def blocks(table, rng):
    n = len(table.X)
    return _run(table, rng.random(n) + _is_case(table), 2.0 * (np.arange(n) >= n // 2), rng)


def walk(table, rng):
    """Half the controls, half the cases, and then the other halves."""
    n = len(table.X)
    turn = _is_case(table) + 2 * (np.arange(n) % 2)
    return _run(table, turn + rng.random(n), rng.normal(0, 0.3, (n, DISTURBED)).cumsum(0), rng)


def harmless_columns(table, rng):
    """A grade, a known marker, an age that is alike in the classes, and a random plate."""
    case, n = _is_case(table), len(table.X)
    columns = {
        "grade": np.where(case, rng.choice(["I", "II", "III"], n), ""),
        "CA125": np.exp(rng.normal(3 + case)).round(1),
        "age": rng.normal(55, 10, n).round(),
        "plate": rng.choice(["A", "B", "C"], n),
    }
    return _with(table, table.samples.drop(columns="batch").assign(**columns))


def sites(table, rng):
    """Each class comes from five sites of its own. Nothing names them."""
    site = rng.integers(5, size=len(table.X)) + 5 * _is_case(table)
    X = table.X + 0.7 * rng.normal(size=(10, table.X.shape[1]))[site]
    rows = rng.permutation(len(X))
    sheet = table.samples[["class"]].iloc[rows].set_axis(table.samples.index)
    return ms.FeatureTable(X[rows], sheet, table.features)
