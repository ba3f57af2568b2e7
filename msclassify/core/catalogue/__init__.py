"""Methods by name. Nothing heavy is imported until one is made."""

from difflib import get_close_matches
from typing import TYPE_CHECKING, cast

from msclassify.core.catalogue import (
    classifiers,
    core,
    ensembles,
    filters,
    multiclass,
    population,
    projections,
    searches,
    small_sample,
)
from msclassify.core.catalogue.entry import Entry
from msclassify.errors import InputError

if TYPE_CHECKING:
    from msclassify.estimator.protocol import Estimator

_FAMILIES = (
    core,
    multiclass,
    population,
    projections,
    filters,
    searches,
    classifiers,
    ensembles,
    small_sample,
)
OWN = "sklearn:"
"""Begins the name of a method that is the user's own estimator."""
CATALOGUE: dict[str, Entry] = {
    entry.name: entry for family in _FAMILIES for entry in family.ENTRIES
}


def methods() -> list[dict[str, str]]:
    """List every method that ``make`` and ``discover`` know.

    Returns
    -------
    list of dict
        Each method's ``name``, ``kind`` and ``summary``.
    """
    return [{"name": e.name, "kind": e.kind, "summary": e.summary} for e in CATALOGUE.values()]


def entries(chain: str) -> list[Entry]:
    """The steps of names joined by ``+``."""
    if chain.startswith(OWN):
        raise InputError(f"{chain} is a user's own estimator", "pass it as method= in Python")
    names = [name.strip().lower() for name in chain.split("+")]
    for name in names:
        if name not in CATALOGUE:
            close = get_close_matches(name, CATALOGUE, 1)
            advice = f"did you mean {close[0]!r}? " if close else ""
            raise InputError(f"unknown method {name!r}", f"{advice}`msclassify methods` lists them")
    if len(set(names)) < len(names):
        raise InputError(f"the chain {chain!r} names a method twice")
    steps = [CATALOGUE[name] for name in names]
    for step in steps[:-1]:
        if step.kind == "classifier":
            raise InputError(f"{step.name} is a classifier, so it must come last in {chain!r}")
    return steps


def make(chain: str, **parameters: object) -> "Estimator":
    """Make a method as a scikit-learn estimator.

    Parameters
    ----------
    chain
        A method's name, or names joined by ``+``, such as ``"roc+svm"``.
    **parameters
        The methods' parameters. In a chain, ``svm__C=10`` goes to that step, ``random_state`` to
        all that take it, and any other name to the last step that takes it. An ``estimator`` may
        be given by its name.

    Returns
    -------
    estimator
        Not yet fitted. A chain gives a ``Pipeline``.

    Examples
    --------
    >>> make("roc+svm", n_features=5, C=10)["roc"].n_features
    5
    """
    steps = {entry.name: entry.load()(**entry.preset) for entry in entries(chain)}
    for key, value in parameters.items():
        prefix, _, rest = key.partition("__")
        owners, name = ([prefix], rest) if prefix in steps else (list(steps), key)
        takers = [steps[owner] for owner in owners if name in steps[owner].get_params()]
        if not takers and name != "random_state":
            known = sorted({known for owner in owners for known in steps[owner].get_params()})
            raise InputError(
                f"{chain} has no parameter {key!r}", f"it takes {', '.join(known) or 'none'}"
            )
        if name == "estimator" and isinstance(value, str):
            value = make(value)
        for taker in takers if name == "random_state" else takers[-1:]:
            taker.set_params(**{name: value})
    if len(steps) == 1:
        return cast("Estimator", next(iter(steps.values())))
    from sklearn.pipeline import Pipeline

    return cast("Estimator", Pipeline(list(steps.items())))
