"""Writing spectra.h5 in a way that a killed run can carry on from.

HDF5 does not survive a crash in the middle of a write. So the file starts as a header and one
contiguous array, which is filled in with plain writes. The rest of each row goes to a journal,
with checksums that expose a torn write, and enters the file at the end.
"""

import json
import os
import shutil
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self

import h5py
import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Mask
from msclassify.io.atomic import replacing
from msclassify.io.hdf5 import open_hdf5, read_whole, stamp
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.io.study.sources import Source
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.processed import PEAK_COLUMNS, QUALITY_COLUMNS, Processed
from msclassify.spectrum import Spectrum
from msclassify.store import spectra
from msclassify.store.records import read_record, write_record
from msclassify.store.spectra import read_example, row_crc

_FRAME = struct.Struct("<III")  # The sizes of a record's text and peaks, and their CRC-32.


@dataclass(frozen=True)
class Row:
    """A processed spectrum, with what identifies the raw one."""

    processed: Processed
    checksum: str = ""
    content: str = ""
    acquired: str = ""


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

    def __init__(self, folder: Path, plan: Plan, header: bytes) -> None:
        self.folder, self.plan, self._header = folder, plan, header
        self._row_bytes = 4 * len(plan.instrument.mz)
        self.done: dict[int, dict[str, Any]] = {}
        self._data: BinaryIO = (folder / "data").open("r+b", buffering=0)
        self._journal: BinaryIO = (folder / "journal").open("r+b", buffering=0)

    def __enter__(self) -> Self:
        try:
            # This undoes an attempt at finishing.
            _write(self._data, 0, self._header)
            self._data.truncate(self._offset(len(self.plan.keys)))
            self._end = self._replay()
            self._journal.truncate(self._end)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._data.close()
        self._journal.close()

    @classmethod
    def start(cls, folder: Path, plan: Plan) -> Self:
        """Begin anew."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / "journal").touch()
        layout = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        layout.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
        shape = (len(plan.keys), len(plan.instrument.mz))
        with create_hdf5(folder / "data") as file:
            array = file.create_dataset("intensity", shape, "<f4", dcpl=layout, fill_time="never")
            offset = array.id.get_offset()
        with (folder / "data").open("rb") as stream:
            header = stream.read(offset)
        with replacing(folder / "plan.h5") as partial, create_hdf5(partial) as file:
            _write_shared(file, plan)
            _write_columns(file, header=np.frombuffer(header, np.uint8), eligible=plan.eligible)
            facts = [plan.keys, list(plan.measured.items()), plan.version]
            _write_columns(file, facts=[json.dumps(facts)])
        return cls(folder, plan, header)

    @staticmethod
    def saved_plan(folder: Path) -> tuple[Plan, bytes] | None:
        """The plan and header of the work in ``folder``, unless there is none to carry on."""
        if (folder / "data").is_file() and (folder / "journal").is_file():
            with suppress(ValueError), open_hdf5(folder / "plan.h5") as file:
                keys, measured, version = json.loads(read_whole(file["facts"])[0])
                plan = Plan(
                    read_record(file["instrument"]),
                    read_example(file),
                    [(name, position) for name, position in keys],
                    read_whole(file["eligible"]),
                    dict(measured),
                    version,
                )
                return plan, read_whole(file["header"]).tobytes()
        return None

    def put(self, number: int, row: Row) -> None:
        """Write one row, in any order; a later one replaces an earlier."""
        processed = row.processed
        intensity, peaks = (
            processed.intensity.astype("<f4"),
            processed.peaks.astype("<f8").tobytes(),
        )
        facts = {name: float(processed.quality[name]) for name in QUALITY_COLUMNS} | {
            "row": number,
            "crc32": row_crc(intensity, processed.peaks),
            "problem": processed.problem,
            "checksum": row.checksum,
            "content": row.content,
            "acquired": row.acquired,
        }
        text = json.dumps(facts).encode()
        record = _FRAME.pack(len(text), len(peaks), zlib.crc32(text + peaks)) + text + peaks
        _write(self._data, self._offset(number), intensity.tobytes())
        _write(self._journal, self._end, record)
        self._end += len(record)
        self.done[number] = facts | {"peaks_at": (self._end - len(peaks), len(peaks))}

    def _offset(self, row: int) -> int:
        return len(self._header) + row * self._row_bytes

    def _replay(self) -> int:
        """Take up the rows that reached the disk whole; returns where the sound journal ends."""
        end, size = 0, self._journal.seek(0, os.SEEK_END)
        while end + _FRAME.size <= size:
            text_size, peaks_size, crc = _FRAME.unpack(_read(self._journal, end, _FRAME.size))
            stop = end + _FRAME.size + text_size + peaks_size
            if not text_size or stop > size:
                break
            if zlib.crc32(body := self._journal.read(text_size + peaks_size)) != crc:
                break
            facts, end = json.loads(body[:text_size]), stop
            intensity = _read(self._data, self._offset(facts["row"]), self._row_bytes)
            if zlib.crc32(intensity + body[text_size:]) == facts["crc32"]:
                self.done[facts["row"]] = facts | {"peaks_at": (end - peaks_size, peaks_size)}
        return end

    def column(self, name: str) -> list[Any]:
        """One fact about every row."""
        return [self.done[row][name] for row in range(len(self.plan.keys))]

    def _peaks(self) -> Iterator[Floats]:
        places = self.column("peaks_at")
        for start in range(0, len(places), 256):
            data = b"".join(_read(self._journal, *place) for place in places[start : start + 256])
            yield np.frombuffer(data, "<f8").reshape(-1, len(PEAK_COLUMNS))

    def finish(
        self,
        path: Path,
        sheet: pd.DataFrame,
        sources: Sequence[Source],
        problems: Sequence[str],
        findings: list[dict[str, str]],
        provenance: Mapping[str, Any],
    ) -> None:
        """Complete the file, and rename it to ``path``."""
        plan, width = self.plan, len(PEAK_COLUMNS)
        starts = np.cumsum([0, *(size // (8 * width) for _, size in self.column("peaks_at"))])
        with create_hdf5(self.folder / "data", update=True) as file:
            _write_shared(file, plan)
            peaks, at = file.create_dataset("peaks", (starts[-1], width), "<f8"), 0
            peaks.attrs["columns"] = np.array(PEAK_COLUMNS, "S")
            for block in self._peaks():
                peaks[at : at + len(block)] = block
                at += len(block)
            _write_columns(
                file,
                mz=plan.instrument.mz,
                peak_start=starts.astype(np.int64),
                crc32=np.array(self.column("crc32"), np.uint32),
                findings=[json.dumps(findings)],
                provenance=[json.dumps(provenance)],
            )
            cells = {str(i): list(sheet[name]) for i, name in enumerate(sheet)}
            _write_columns(file.create_group("sheet"), columns=list(sheet), **cells)
            located = {n: [getattr(s, n) for s in sources] for n in spectra.SOURCE_COLUMNS}
            _write_columns(file.create_group("source"), **located)
            quality = {n: self.column(n) for n in (*spectra.TEXT_COLUMNS, *QUALITY_COLUMNS)}
            measured = np.isin(np.arange(len(sheet)), list(plan.measured))
            _write_columns(
                file.create_group("quality"),
                **quality | {"problem": problems, "eligible": plan.eligible, "measured": measured},
            )
            stamp(file, spectra.FORMAT, spectra.VERSION)
        os.fsync(self._data.fileno())
        self.__exit__()
        (self.folder / "data").replace(path)
        shutil.rmtree(self.folder)


def _write_shared(file: h5py.File, plan: Plan) -> None:
    write_record(file, "instrument", plan.instrument)
    if (raw := plan.example) is not None:
        name = [raw.metadata.get("name", "")]
        _write_columns(file.create_group("example"), mz=raw.mz, intensity=raw.intensity, name=name)


def _write_columns(group: h5py.Group, **columns: Any) -> None:
    """Text is stored at a fixed width, as only then does it get a checksum."""
    for name, values in columns.items():
        if isinstance(values[0], str):
            array = np.array([value.encode(errors="replace") for value in values])
            array = array.astype(h5py.string_dtype("utf-8", array.itemsize))
        else:
            array = np.asarray(values)
        group.create_dataset(name, data=array, fletcher32=True)


def _write(file: BinaryIO, offset: int, data: bytes) -> None:
    file.seek(offset)
    while data:
        data = data[file.write(data) :]


def _read(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)
