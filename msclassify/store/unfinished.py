"""Writing spectra.h5 in a way that a killed run can carry on from.

HDF5 does not survive a crash in the middle of a write. So intensities go to a plain file, and the
rest of each row to numbered .npz files. Checksums expose what is torn. At the end the plain file
becomes the store, and gains the rest.
"""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import h5py
import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Mask
from msclassify.finding import Finding
from msclassify.io.atomic import move_durably, replacing
from msclassify.io.hdf5 import open_hdf5, read_whole, stamp
from msclassify.io.hdf5_writing import CHECKED_BY, create_hdf5
from msclassify.io.study.sources import Source
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.processed import PEAK_COLUMNS, QUALITY_COLUMNS, Processed
from msclassify.preprocessing.run_marks import STRETCHES
from msclassify.spectrum import Spectrum
from msclassify.store import spectra
from msclassify.store.records import read_record, write_record
from msclassify.store.row_file import Places, RowFile
from msclassify.store.spectra import read_example, row_crc, write_columns, write_sheet

ROWS_PER_PART = 64
"""At most this many spectra are processed twice after a kill."""
_TORN = (BadZipFile, EOFError, KeyError, OSError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Row:
    """A processed spectrum, with what identifies the raw one. ``crc`` is its ``row_crc``."""

    processed: Processed
    crc: int
    checksum: str = ""
    content: str = ""
    acquired: str = ""
    spot: str = ""
    below_ions: Sequence[float] = ()

    @classmethod
    def of(cls, processed: Processed, *facts: Any) -> Self:
        """With the other fields in their order."""
        return cls(processed, row_crc(processed.intensity, processed.peaks), *facts)


def written(places: Places, rows: Mapping[int, Row]) -> dict[int, Row]:
    """The rows without their intensities, which are then in the file, and need not travel."""
    places.write({number: row.processed.intensity for number, row in rows.items()})
    return {
        number: replace(row, processed=replace(row.processed, intensity=np.empty(0)))
        for number, row in rows.items()
    }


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
        self._waiting: dict[int, Floats] = {}
        self._next_part = 0
        self._held: dict[int, dict[int, int]] = {}  # Each part's rows, with their numbers of peaks.

    def __enter__(self) -> Self:
        shape = (len(self.plan.keys), len(self.plan.instrument.mz))
        self._rows = RowFile(self.folder / "intensity", shape)
        self.places = self._rows.places
        for path in sorted(self.folder.glob("[0-9]*.npz")):
            self._next_part = int(path.stem) + 1
            with suppress(*_TORN):
                listed = json.loads(_read_part(path, "facts").tobytes())
                self._held[int(path.stem)] = {facts["row"]: facts["n_peaks"] for facts in listed}
                tables = self._peaks_in(int(path.stem))
                for facts in listed:
                    row = facts["row"]
                    if row_crc(self._rows.read(row), tables[row]) == facts["crc32"]:
                        self.done[row] = facts
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # The failure that ended the block is the one to report.
            self._save_part()
        with suppress(OSError):
            self._rows.close()

    @classmethod
    def start(cls, folder: Path, plan: Plan) -> Self:
        """Begin anew."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        if not plan.measured:  # Work with a frozen instrument is never taken up.
            return cls(folder, plan)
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
        """Add one row, ``written`` or not, in any order; a later one replaces an earlier."""
        processed = row.processed
        if len(processed.intensity):
            self.places.write({number: processed.intensity})
        self._rows.keep_up()
        self._waiting[number] = processed.peaks
        self.done[number] = {name: float(processed.quality[name]) for name in QUALITY_COLUMNS} | {
            "row": number,
            "part": self._next_part,
            "n_peaks": len(processed.peaks),
            "crc32": row.crc,
            "problem": processed.problem,
            "checksum": row.checksum,
            "content": row.content,
            "acquired": row.acquired,
            "spot": row.spot,
            "below_ions": list(row.below_ions),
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
        self._rows.close_as_hdf5()
        with create_hdf5(self._rows.path, update=True) as file:
            peaks = file.create_dataset("peaks", (starts[-1], len(PEAK_COLUMNS)), "<f8")
            peaks.attrs["columns"] = np.array(PEAK_COLUMNS, "S")
            peaks.attrs[CHECKED_BY] = np.bytes_("crc32")
            for row, listed in self._runs():
                peaks[starts[row] : starts[row] + len(listed)] = listed
            _write_shared(file, plan)
            crc = np.array(self.column("crc32"), np.uint32)
            write_columns(file, mz=plan.instrument.mz, peak_start=starts, crc32=crc)
            write_columns(file, provenance=[json.dumps(provenance)])
            located = {n: [getattr(s, n) for s in sources] for n in spectra.SOURCE_COLUMNS}
            write_columns(file.create_group("source"), **located)
            quality = {n: self.column(n) for n in (*spectra.TEXT_COLUMNS[1:], *QUALITY_COLUMNS)}
            if any(shapes := [self.done[row].get("below_ions") for row in range(len(sheet))]):
                quality["below_ions"] = [shape or [np.nan] * STRETCHES for shape in shapes]
            measured = np.isin(np.arange(len(sheet)), list(plan.measured))
            write_columns(
                file.create_group("quality"), **quality, eligible=plan.eligible, measured=measured
            )
            write_sheet(file, sheet, problems, findings)
            stamp(file, spectra.FORMAT, spectra.VERSION)
        move_durably(self._rows.path, path)
        shutil.rmtree(self.folder)

    def _part(self, number: int) -> Path:
        return self.folder / f"{number:09}.npz"

    def _save_part(self) -> None:
        rows, self._waiting = self._waiting, {}
        if rows:
            self._held[self._next_part] = {row: len(peaks) for row, peaks in rows.items()}
            self._next_part += 1
            np.savez(
                self._part(self._next_part - 1),
                facts=np.frombuffer(json.dumps([self.done[r] for r in rows]).encode(), np.uint8),
                peaks=np.concatenate(list(rows.values())),
            )

    def _runs(self) -> Iterator[tuple[int, Floats]]:
        """Consecutive rows: the first one's number, and their peaks."""
        for number in sorted(set(self.column("part"))):
            tables = self._peaks_in(number)
            rows = np.sort([row for row in tables if self.done[row]["part"] == number])
            for run in np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1):
                yield run[0], np.concatenate([tables[row] for row in run])

    def _peaks_in(self, number: int) -> dict[int, Floats]:
        peaks, counts = _read_part(self._part(number), "peaks"), self._held[number]
        ends = accumulate(counts.values())
        return {row: peaks[end - counts[row] : end] for row, end in zip(counts, ends, strict=True)}


def _read_part(path: Path, name: str) -> Floats:
    with path.open("rb") as stream, np.load(stream) as part:
        return np.asarray(part[name])


def _write_shared(file: h5py.File, plan: Plan) -> None:
    write_record(file, "instrument", plan.instrument)
    if (raw := plan.example) is not None:
        name = [raw.metadata.get("name", "")]
        write_columns(file.create_group("example"), mz=raw.mz, intensity=raw.intensity, name=name)
