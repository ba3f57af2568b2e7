"""Writing spectra.h5 in a way that a killed run can carry on from.

HDF5 does not survive a crash in the middle of a write. So rows wait in numbered .npz files, whose
checksums expose one that is torn, and the store is written from them at the end.
"""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import h5py
import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Mask
from msclassify.finding import Finding
from msclassify.io.atomic import replacing
from msclassify.io.hdf5 import open_hdf5, read_whole, stamp
from msclassify.io.hdf5_writing import CHECKED_BY, create_hdf5
from msclassify.io.study.sources import Source
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.processed import PEAK_COLUMNS, QUALITY_COLUMNS, Processed
from msclassify.spectrum import Spectrum
from msclassify.store import spectra
from msclassify.store.records import read_record, write_record
from msclassify.store.spectra import read_example, row_crc, write_columns, write_sheet

ROWS_PER_PART = 64
"""At most this many spectra are processed twice after a kill."""
_TORN = (BadZipFile, EOFError, KeyError, OSError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Row:
    """A processed spectrum, with what identifies the raw one."""

    processed: Processed
    checksum: str = ""
    content: str = ""
    acquired: str = ""
    spot: str = ""


@dataclass(frozen=True)
class Plan:
    """The instrument, the ``eligible`` rows, and those that it was measured on, by checksum."""

    instrument: Instrument
    example: Spectrum | None
    keys: list[tuple[str, int]]
    eligible: Mask
    measured: dict[int, str]
    version: str


class Unfinished:
    """A spectra.h5 in the making, in a folder of its own. ``done`` describes the rows it has."""

    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder, self.plan = folder, plan
        self.done: dict[int, dict[str, Any]] = {}
        self._waiting: dict[int, Processed] = {}
        self._next_part = 0

    def __enter__(self) -> Self:
        for path in sorted(self.folder.glob("[0-9]*.npz")):
            self._next_part = int(path.stem) + 1
            with suppress(*_TORN):
                self.done |= {facts["row"]: facts for facts in _read_part(path)[0]}
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # The failure that ended the block is the one to report.
            self._save_part()

    @classmethod
    def start(cls, folder: Path, plan: Plan) -> Self:
        """Begin anew."""
        shutil.rmtree(folder, ignore_errors=True)
        with replacing(folder / "plan.h5") as partial, create_hdf5(partial) as file:
            _write_shared(file, plan)
            facts = [plan.keys, list(plan.measured.items()), plan.version]
            write_columns(file, eligible=plan.eligible, facts=[json.dumps(facts)])
        return cls(folder, plan)

    @staticmethod
    def saved_plan(folder: Path) -> Plan | None:
        """The plan of the work in ``folder``, unless there is none to carry on."""
        with suppress(ValueError), open_hdf5(folder / "plan.h5") as file:
            keys, measured, version = json.loads(read_whole(file["facts"])[0])
            return Plan(
                read_record(file["instrument"]),
                read_example(file),
                [(name, position) for name, position in keys],
                read_whole(file["eligible"]),
                dict(measured),
                version,
            )
        return None

    def put(self, number: int, row: Row) -> None:
        """Add one row, in any order; a later one replaces an earlier."""
        processed = self._waiting[number] = row.processed
        self.done[number] = {name: float(processed.quality[name]) for name in QUALITY_COLUMNS} | {
            "row": number,
            "part": self._next_part,
            "n_peaks": len(processed.peaks),
            "crc32": row_crc(processed.intensity, processed.peaks),
            "problem": processed.problem,
            "checksum": row.checksum,
            "content": row.content,
            "acquired": row.acquired,
            "spot": row.spot,
        }
        if len(self._waiting) >= ROWS_PER_PART:
            self._save_part()

    def column(self, name: str) -> list[Any]:
        """One fact about every row."""
        return [self.done[row][name] for row in range(len(self.plan.keys))]

    def finish(
        self,
        path: Path,
        sheet: pd.DataFrame,
        sources: Sequence[Source],
        problems: Sequence[str],
        findings: list[Finding],
        provenance: Mapping[str, Any],
    ) -> None:
        """Write the store to ``path``, and remove the folder."""
        self._save_part()
        plan, starts = self.plan, np.cumsum([0, *self.column("n_peaks")], dtype=np.int64)
        with replacing(path) as partial, create_hdf5(partial) as file:
            shape = (len(plan.keys), len(plan.instrument.mz))
            intensity = file.create_dataset("intensity", shape, "<f4", fill_time="never")
            peaks = file.create_dataset("peaks", (starts[-1], len(PEAK_COLUMNS)), "<f8")
            peaks.attrs["columns"] = np.array(PEAK_COLUMNS, "S")
            intensity.attrs[CHECKED_BY] = peaks.attrs[CHECKED_BY] = np.bytes_("crc32")
            for row, values, listed in self._runs():
                intensity[row : row + len(values)] = values
                peaks[starts[row] : starts[row + len(values)]] = listed
            _write_shared(file, plan)
            crc = np.array(self.column("crc32"), np.uint32)
            write_columns(file, mz=plan.instrument.mz, peak_start=starts, crc32=crc)
            write_columns(file, provenance=[json.dumps(provenance)])
            located = {n: [getattr(s, n) for s in sources] for n in spectra.SOURCE_COLUMNS}
            write_columns(file.create_group("source"), **located)
            quality = {n: self.column(n) for n in (*spectra.TEXT_COLUMNS[1:], *QUALITY_COLUMNS)}
            measured = np.isin(np.arange(len(sheet)), list(plan.measured))
            write_columns(
                file.create_group("quality"), **quality, eligible=plan.eligible, measured=measured
            )
            write_sheet(file, sheet, problems, findings)
            stamp(file, spectra.FORMAT, spectra.VERSION)
        shutil.rmtree(self.folder)

    def _part(self, number: int) -> Path:
        return self.folder / f"{number:09}.npz"

    def _save_part(self) -> None:
        rows, self._waiting = self._waiting, {}
        if rows:
            self._next_part += 1
            np.savez(
                self._part(self._next_part - 1),
                facts=np.frombuffer(json.dumps([self.done[r] for r in rows]).encode(), np.uint8),
                intensity=np.array([one.intensity for one in rows.values()], "<f4"),
                peaks=np.concatenate([one.peaks for one in rows.values()]),
            )

    def _runs(self) -> Iterator[tuple[int, Floats, Floats]]:
        """Consecutive rows: the first one's number, their intensities and their peaks."""
        for number in sorted(set(self.column("part"))):
            facts, intensity, peaks = _read_part(self._part(number))
            rows = np.array([each["row"] for each in facts])
            starts = np.cumsum([0, *(each["n_peaks"] for each in facts)])
            current = np.flatnonzero([self.done[row]["part"] == number for row in rows])
            breaks = (np.diff(current) != 1) | (np.diff(rows[current]) != 1)
            for run in np.split(current, np.flatnonzero(breaks) + 1):
                yield rows[run[0]], intensity[run], peaks[starts[run[0]] : starts[run[-1] + 1]]


def _read_part(path: Path) -> tuple[list[dict[str, Any]], Floats, Floats]:
    with path.open("rb") as stream, np.load(stream) as part:
        return json.loads(part["facts"].tobytes()), part["intensity"], part["peaks"]


def _write_shared(file: h5py.File, plan: Plan) -> None:
    write_record(file, "instrument", plan.instrument)
    if (raw := plan.example) is not None:
        name = [raw.metadata.get("name", "")]
        write_columns(file.create_group("example"), mz=raw.mz, intensity=raw.intensity, name=name)
