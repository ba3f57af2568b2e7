"""The input of ``estimate_error``, which takes a plain matrix as it is."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length, check_X_y

from msclassify.config.file import Config
from msclassify.dataset.base import Request
from msclassify.dataset.opening import is_matrix, open_for
from msclassify.dataset.setup import screen, set_up
from msclassify.errors import InputError
from msclassify.io.sheet import as_frame
from msclassify.parallel import Workers
from msclassify.table import joined_by_index
from msclassify.validation.design import StudyDesign
from msclassify.validation.features import Matrix
from msclassify.validation.methods import Method, recipes_for
from msclassify.validation.nested import Analysis
from msclassify.validation.procedure import Procedure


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
            raise InputError("groups and batches go with y; give y, or put them in the sheet")
        try:
            y = as_frame(y).assign(**columns)
        except ValueError as error:
            raise InputError(f"groups and batches need one value for each of y ({error})") from None
        config = config.updated({"discover": {name: name for name in columns}})
    request = Request(stage, workers, screen=partial(screen, config, method))
    analysis = set_up(open_for(X, y, request), config, method).analysis
    return replace(analysis, procedure=analysis.procedure.with_profile(False))
