"""``estimate_error``: one number for a method, by any of the error estimators."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Never

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_consistent_length, check_X_y

from msclassify.analyses.discover.setup import screen, set_up
from msclassify.config.discovery import Estimator
from msclassify.config.file import Config, load_config
from msclassify.dataset import Input
from msclassify.dataset.base import Request
from msclassify.dataset.opening import is_matrix, open_for
from msclassify.errors import InputError
from msclassify.io.sheet import Samples, as_frame
from msclassify.parallel import Workers
from msclassify.store.folder import staging
from msclassify.table import joined_by_index
from msclassify.validation.design import StudyDesign
from msclassify.validation.error_estimators import ErrorEstimates
from msclassify.validation.features import Matrix
from msclassify.validation.methods import Method, recipes_for
from msclassify.validation.nested import Analysis
from msclassify.validation.procedure import Procedure


def estimate_error(
    X: Input,
    y: Samples | None,
    method: Method,
    estimator: Estimator = "k-fold",
    *,
    groups: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    parameters: Mapping[str, Mapping[str, object]] | None = None,
    bootstraps: int = 200,
    folds: int | None = None,
    repeats: int | None = None,
    max_panel: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    **misspelt: Never,
) -> float:
    """Estimate the balanced error of a method, or of choosing among several.

    Parameters
    ----------
    X, y
        A matrix or data frame, which is used as it is, and its classes. A series joins a frame by
        index. Or any other input and ``samples`` of ``open_dataset``, which are then processed
        inside each fold.
    method, folds, repeats, max_panel, seed, jobs
        As for ``discover``.
    estimator
        ``"k-fold"``, ``"hold-out"``, ``"repeated-hold-out"``, ``"leave-one-out"``,
        ``"leave-one-batch-out"``, ``"632+"`` or ``"bias-corrected"``. For comparison there are
        also the optimistic ``"632"``, ``"resubstitution"`` and ``"bolstered"``.
    groups, batches
        Each row's subject and batch.
    parameters
        The methods' parameters, as in ``{"svm": {"C": 10}}``.
    bootstraps
        The number of samples for ``632`` and ``632+``.
    """
    options = {"folds": folds, "repeats": repeats, "max_panel": max_panel, "seed": seed, **misspelt}
    config = load_config({"methods": parameters or {}}, estimators=[estimator], **options)
    with staging(None, force=False) as stage:
        analysis = analysis_of(X, y, groups, batches, method, config, stage, Workers(jobs))
        return ErrorEstimates(analysis, config.discover, Workers(jobs), bootstraps)(estimator)


def analysis_of(
    X: Any,
    y: Any,
    groups: Any,
    batches: Any,
    method: Method,
    config: Config,
    stage: Path,
    workers: Workers,
) -> Analysis:
    """Anything but a matrix is opened, and set up, as ``discover`` would do it."""
    given = {"y": y, "groups": groups, "batches": batches}
    if is_matrix(X):
        if isinstance(X, pd.DataFrame):
            for name, notes in given.items():
                if isinstance(notes, pd.Series | pd.DataFrame):
                    given[name] = joined_by_index(notes, X.index, name)
        try:
            values, labels = check_X_y(X, given.pop("y"), dtype=np.float64)
            check_consistent_length(values, *given.values())
        except (ValueError, TypeError) as error:
            raise InputError(f"X must be numbers, with one of y for each row ({error})") from None
        design = StudyDesign.of(
            labels, *(v if v is None else np.asarray(v) for v in given.values())
        )
        recipes = recipes_for(method, design.k, config.discover, config.methods)
        return Analysis(Matrix(values), design, Procedure(recipes))

    columns = {name: v for name, v in {"group": groups, "batch": batches}.items() if v is not None}
    if columns:
        if y is None:
            raise InputError("groups and batches go with y", "give y, or put them in the sheet")
        try:
            y = as_frame(y).assign(**columns)
        except ValueError as error:
            raise InputError(f"groups and batches need one value for each of y ({error})") from None
        config = config.updated({"discover": {name: name for name in columns}})
    request = Request(stage, workers, screen=partial(screen, config, method))
    analysis = set_up(open_for(X, y, request), config, method).analysis
    return replace(analysis, procedure=analysis.procedure.with_profile(False))
