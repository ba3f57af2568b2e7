"""The changes to a sheet that are not saved yet. They are on disk, so all tabs have the same."""

import gzip
import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pandas as pd

from msclassify.app.workspace import Workspace
from msclassify.io.atomic import replacing

_MOST_STEPS = 200
_DONE, _UNDONE = ".done", ".undone"


@dataclass(frozen=True, eq=False)
class Step:
    """The ``sheet`` after a change, and the ``base`` that the study's file held at the time."""

    base: pd.DataFrame
    sheet: pd.DataFrame
    told: str


@dataclass(frozen=True)
class History:
    """``folder`` has a numbered file for each step, whose suffix says whether it is undone."""

    workspace: Workspace
    folder: str

    @property
    def latest(self) -> Step | None:
        """The last step that is not undone."""
        return _step(done[-1]) if (done := self._files(_DONE)) else None

    @property
    def is_unsaved(self) -> bool:
        """Whether the steps amount to a change."""
        return (step := self.latest) is not None and not step.sheet.equals(step.base)

    @property
    def can_redo(self) -> bool:
        """Whether a step is undone."""
        return bool(self._files(_UNDONE))

    def add(self, step: Step) -> None:
        """In place of those that are undone."""
        done = self._files(_DONE)
        whole = {"told": step.told} | {
            name: {"columns": list(cells), "data": cells.to_numpy().tolist()}
            for name, cells in (("base", step.base), ("sheet", step.sheet))
        }
        number = int(done[-1].stem) + 1 if done else 1
        with replacing(self.workspace.path(self.folder, f"{number:09}{_DONE}")) as partial:
            partial.write_bytes(gzip.compress(json.dumps(whole).encode(), 1))
        for path in self._files(_UNDONE) + done[:-_MOST_STEPS]:
            path.unlink()

    def undo(self) -> Step | None:
        """The step that is taken back, if there is one."""
        done = self._files(_DONE)
        return _step(done[-1].replace(done[-1].with_suffix(_UNDONE))) if done else None

    def redo(self) -> Step | None:
        """The step that is made again, if there is one."""
        undone = self._files(_UNDONE)
        return _step(undone[0].replace(undone[0].with_suffix(_DONE))) if undone else None

    def clear(self) -> None:
        """The oldest first: if this is interrupted, no earlier state comes back."""
        for path in self._files(_UNDONE) + self._files(_DONE):
            path.unlink()

    def _files(self, suffix: str) -> list[Path]:
        return [path for path in self.workspace.members(self.folder) if path.suffix == suffix]


def _step(path: Path) -> Step:
    return _unpacked(path.read_bytes())


@lru_cache(4)
def _unpacked(packed: bytes) -> Step:
    whole = json.loads(gzip.decompress(packed))
    base, sheet = (pd.DataFrame(**whole[name], dtype=object) for name in ("base", "sheet"))
    return Step(base, sheet, whole["told"])
