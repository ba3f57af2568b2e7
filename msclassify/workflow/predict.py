"""``predict``: a frozen model on new samples."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from msclassify.arrays import Array, Floats, Ints, means_by
from msclassify.config.preprocessing import Preprocessing
from msclassify.errors import InputError
from msclassify.io.atomic import refuse_to_replace
from msclassify.io.spreadsheet import write_csv
from msclassify.model import Model, PeakFront, TableFront
from msclassify.parallel import Workers
from msclassify.store.model import read_model, write_model
from msclassify.store.records import fingerprint
from msclassify.store.spectra import SpectraStore
from msclassify.table import FeatureTable
from msclassify.workflow.calls import calls_frame
from msclassify.workflow.material import Input, Material, open_material
from msclassify.workflow.outputs import staging


@dataclass(frozen=True, eq=False, repr=False)
class Predictor:
    """A model, ready for files. ``classes``, ``panel``, ``method`` and ``verdict`` are its own."""

    frozen: Model

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "frozen"), name)

    def __repr__(self) -> str:
        return f"<Model: {self.method}, {len(self.panel)} features, {self.verdict}>"

    def save(self, path: str | Path) -> None:
        """Write model.h5."""
        write_model(Path(path), self.frozen)

    def predict(
        self,
        input: Input,
        out: str | Path | None = None,
        *,
        samples: str | Path | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        force: bool = False,
    ) -> pd.DataFrame:
        """One row a sample: ``prediction``, each class's probability, and ``status``.

        Where the status is not "ok" it is the reason for giving no prediction. With ``out``, the
        rows are also written there as CSV.
        """
        if out is not None:
            refuse_to_replace([Path(out)], force)
        with staging(None, force) as stage:
            material = self.open(input, stage, samples, Workers(jobs, scheduler))
            sample, names = pd.factorize(material.sheet["sample"])
            rows = np.flatnonzero(material.usable)
            probabilities = np.full((len(names), len(self.classes)), np.nan)
            calls = np.zeros(len(names), dtype=np.intp)
            status = material.problem[np.unique(sample, return_index=True)[1]]
            if len(rows):
                scored = np.unique(sample[rows])
                probabilities[scored], calls[scored], status[scored] = self.score(
                    material, rows, sample[rows]
                )
        probabilities[status != "ok"] = np.nan
        frame = calls_frame(np.asarray(names), self.classes, probabilities, calls, status)
        frame["prediction"] = frame["prediction"].where(status == "ok")
        if out is not None:
            write_csv(Path(out), frame)
        return frame

    def open(
        self,
        input: Input,
        stage: Path,
        samples: str | Path | None,
        workers: Workers,
        annotations: list[str] | None = None,
    ) -> Material:
        """Read new samples as the training samples were read."""
        front = self.frozen.front
        return open_material(
            input,
            stage,
            samples=samples,
            settings=Preprocessing(),
            workers=workers,
            instrument=front.instrument if isinstance(front, PeakFront) else None,
            features=front.inputs if isinstance(front, TableFront) else None,
            annotations=annotations or (),
        )

    def score(self, material: Material, rows: Ints, sample: Ints) -> tuple[Floats, Ints, Array]:
        """Probabilities, call and status for each distinct ``sample`` code, doubtful or not."""
        rule = self.frozen.rule
        with threadpool_limits(1):
            X, doubts = self._features(material.data, rows, sample)
            return *rule.decide(X), rule.statuses(X, doubts)

    def _features(
        self, data: SpectraStore | FeatureTable, rows: Ints, sample: Ints
    ) -> tuple[Floats, list[str]]:
        front = self.frozen.front
        if isinstance(data, SpectraStore):
            if not isinstance(front, PeakFront) or not _same_steps(data, front):
                raise InputError(
                    "these spectra were processed for another study; give the raw spectra"
                )
            return front.apply(data, rows, sample)
        made_by = data.provenance.get("front")
        if made_by == fingerprint(front) and set(front.names) <= set(data.features.index):
            X = means_by(data.X[rows][:, data.features.index.get_indexer(front.names)], sample)
            return X, [""] * len(X)
        if isinstance(front, PeakFront):
            raise InputError(
                "the model was made from raw spectra, and needs raw spectra, not a table"
            )
        if made_by and front.adapter.scale != "finished":
            raise InputError("this feature store is already transformed; give the original table")
        return front.apply(front.arrange(data, self.panel), rows, sample, self.panel)


def _same_steps(store: SpectraStore, front: PeakFront) -> bool:
    """A fixed panel changes the peak list, and nothing that is done to a single spectrum."""
    ours, theirs = front.instrument, store.instrument
    settings = replace(ours.settings, peaks_mz=theirs.settings.peaks_mz)
    return fingerprint(replace(ours, settings=settings)) == fingerprint(theirs)


def load_model(path: str | Path) -> Predictor:
    """Open a model.h5, or the one in a folder of results."""
    path = Path(path)
    return Predictor(read_model(path / "model.h5" if path.is_dir() else path))


def short_hashes(contents: Array) -> Ints:
    """Numbers by which a model recognizes the measurements that it was trained on."""
    digests = (hashlib.blake2b(str(text).encode(), digest_size=7).digest() for text in contents)
    return np.array([int.from_bytes(digest) for digest in digests], dtype=np.int64)
