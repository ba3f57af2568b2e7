"""A model as users hold it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from msclassify import progress
from msclassify.arrays import Array, Floats, Ints
from msclassify.core.forms.rule import INCONCLUSIVE
from msclassify.dataset import Columns, Dataset, Input, Request, open_for
from msclassify.dataset.overlap import about_overlap
from msclassify.errors import InputError
from msclassify.io.sheet import Samples
from msclassify.io.spreadsheet import write_csv
from msclassify.model import FrozenModel
from msclassify.model.privacy import holds_rows
from msclassify.parallel import Workers, one_blas_thread
from msclassify.record import is_storable
from msclassify.results.calls import calls_frame
from msclassify.store.folder import staging
from msclassify.store.model import FORMAT, write_model
from msclassify.store.single import guarding

NOT_STORABLE = (
    "This scikit-learn estimator cannot be saved without a pickle, which msclassify never writes, "
    "so there is no model.h5. The validation holds, and in Python result.model predicts."
)
HOLDS_ROWS = (
    "This classifier keeps training samples' values, without names, in model.h5. Share that file "
    "only with those who may see the data."
)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Classifies new samples just as the validated procedure did.

    ``load_model`` opens one, and the result of ``discover`` has one in ``model``.
    """

    frozen: FrozenModel

    def __repr__(self) -> str:
        return f"<Model: {self.label}, {self.method}, {len(self.panel)} features, {self.verdict}>"

    @property
    def label(self) -> str:
        """The column that it predicts."""
        return self.frozen.label

    @property
    def classes(self) -> NDArray[np.object_]:
        """Their names."""
        return self.frozen.classes

    @property
    def positive(self) -> str | None:
        """The class that sensitivity refers to, if there is one."""
        return self.frozen.positive

    @property
    def panel(self) -> NDArray[np.object_]:
        """The names of the features that it reads."""
        return self.frozen.panel

    @property
    def method(self) -> str:
        """The chain that was chosen."""
        return self.frozen.method

    @property
    def verdict(self) -> str:
        """That of the study that it comes from."""
        return self.frozen.verdict

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write model.h5. It may replace another model, but no other file.

        Parameters
        ----------
        path
            The file to write.
        """
        if not is_storable(self.frozen):
            raise InputError(NOT_STORABLE)
        if holds_rows(self.frozen.rule):
            progress.note(HOLDS_ROWS)
        with guarding(path, force=True, kind=FORMAT):
            write_model(Path(path), self.frozen)

    def predict(
        self,
        input: Input,
        out: str | os.PathLike[str] | None = None,
        *,
        samples: Samples | None = None,
        columns: Columns | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        force: bool = False,
    ) -> pd.DataFrame:
        """One row a sample: ``prediction``, each class's probability, and ``status``.

        Where the status is not "ok" it is the reason for giving no prediction. The frame's
        ``attrs["findings"]`` say what was guessed, and if any are training samples.

        Parameters
        ----------
        input, samples, columns, jobs, scheduler
            As for ``open_dataset``.
        out, force
            A CSV file to write the rows to, and whether it may replace earlier predictions.

        Returns
        -------
        pandas.DataFrame
            The columns ``sample``, ``prediction``, ``probability_`` for each class, ``status`` and
            ``model_verdict``; and ``label``, unless the model's is "class".
        """
        with guarding(out, force, [input, samples], holds_predictions):
            frame = self._calls(input, samples, Workers(jobs, scheduler), columns)
            if out is not None:
                write_csv(Path(out), frame)
        return frame

    def _calls(
        self, input: Input, samples: Samples | None, workers: Workers, columns: Columns | None
    ) -> pd.DataFrame:
        with staging(None, force=False) as stage:
            data = open_for(
                input, samples, Request(stage, workers, model=self.frozen, columns=columns)
            )
            sample, names = pd.factorize(data.measurements["sample"])
            rows = np.flatnonzero(data.usable)
            probabilities = np.full((len(names), len(self.classes)), np.nan)
            calls = np.zeros(len(names), dtype=np.intp)
            status = data.problems[np.unique(sample, return_index=True)[1]]
            findings = about_overlap(self.frozen, data, rows, "their calls are no test of it")
            findings += data.findings
            if len(rows):
                scored = np.unique(sample[rows])
                probabilities[scored], calls[scored], status[scored] = score(
                    self.frozen, data, rows, sample[rows]
                )
        probabilities[~np.isin(status, ["ok", INCONCLUSIVE])] = np.nan
        frame = calls_frame(np.asarray(names), self.classes, probabilities, calls, status)
        frame["prediction"] = frame["prediction"].where(status == "ok")
        frame["model_verdict"] = self.verdict
        if self.label != "class":  # R or S means nothing without the drug.
            frame["label"] = self.label
        frame.attrs.update(findings=findings, verdicts={self.label: self.verdict})
        return frame


def holds_predictions(path: Path) -> bool:
    """Whether ``predict`` wrote this file, to judge by its header."""
    with path.open("rb") as stream:
        start = stream.read(2**20).replace(b'"', b"")
    header = rb"sample,(label,)?prediction,probability_.*,status(,model_verdict(,label)?)?\n"
    return bool(re.match(header, start))


def score(
    model: FrozenModel, data: Dataset, rows: Ints, sample: Ints
) -> tuple[Floats, Ints, Array]:
    """Probabilities, call and status for each distinct ``sample`` code, whatever its status."""
    with one_blas_thread():
        X, reasons = data.features_for(model, rows, sample)
        return *model.rule.decide(X), model.rule.statuses(X, reasons)
