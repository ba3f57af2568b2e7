"""``predict``: a frozen model on new samples."""

import os
from pathlib import Path

import pandas as pd

from msclassify.dataset import Input
from msclassify.errors import InputError
from msclassify.io.sheet import Samples
from msclassify.results.model import Model
from msclassify.store.model import read_model


def load_model(path: str | os.PathLike[str] | Model) -> Model:
    """Open a model.h5, or the one in a folder of results."""
    if isinstance(path, Model):
        return path
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a {type(path).__name__} is no model; give result.model, or a model.h5")
    path = Path(path)
    return Model(read_model(path / "model.h5" if path.is_dir() else path))


def predict(
    model: str | os.PathLike[str] | Model,
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Classify new samples: ``load_model(model).predict(...)``, whose parameters these are."""
    return load_model(model).predict(
        input, out, samples=samples, jobs=jobs, scheduler=scheduler, force=force
    )
