"""spectra.h5: a study's processed spectra, with their sheet and quality measures."""

import json
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints, Mask
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io import limits
from msclassify.io.hdf5 import check_stamp, open_hdf5, read_whole
from msclassify.io.spectra.bruker_paths import spot_in
from msclassify.io.study.sources import Source
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.processed import QUALITY_COLUMNS, Block
from msclassify.spectrum import Spectrum
from msclassify.store.records import read_record

FORMAT, VERSION = "msclassify-spectra", 2
TEXT_COLUMNS = ("problem", "checksum", "content", "acquired", "spot")
SOURCE_COLUMNS = ("position", "title", "spot", "id")
_BLOCK_BYTES = 2**22


def row_crc(intensity: Floats, peaks: Floats) -> int:
    """CRC-32 of a row's intensities as little-endian float32, then its peaks as float64."""
    first = zlib.crc32(np.ascontiguousarray(intensity, "<f4").data)
    return zlib.crc32(np.asarray(peaks, "<f8").tobytes(), first)


@dataclass(frozen=True)
class _Index:
    peak_start: Ints
    crc: Ints
    quality: dict[str, Floats]


@lru_cache(maxsize=8)
def _verified(opening: bytes, length: int) -> Mask:
    """Which rows have passed their checksums. A worker gets a store again with every task."""
    return np.zeros(length, bool)


class SpectraStore:
    """A spectra.h5, opened read-only whenever something is asked of it. It can be pickled."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path).absolute()
        with open_hdf5(self.path) as file:
            check_stamp(file, FORMAT, VERSION)
            self._length, self._identity = len(file["intensity"]), _identity(file)
        self._opening = os.urandom(16)

    def __len__(self) -> int:
        return self._length

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("path", "_length", "_identity", "_opening")}

    @contextmanager
    def _open(self) -> Iterator[h5py.File]:
        with open_hdf5(self.path) as file:
            if _identity(file) != self._identity:
                raise InputError(
                    f"{self.path} has changed since it was opened", "open it again", file=self.path
                )
            yield file

    @cached_property
    def instrument(self) -> Instrument:
        """The frozen constants and settings that the spectra were processed with."""
        with self._open() as file:
            instrument = read_record(file["instrument"])
            if not isinstance(instrument, Instrument):
                raise ValueError("it has no instrument")
            return instrument

    @property
    def mz(self) -> Floats:
        """The grid that all rows share."""
        return self.instrument.mz

    @cached_property
    def example(self) -> Spectrum | None:
        """One raw spectrum, to show the steps on."""
        with self._open() as file:
            return read_example(file)

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """What was read, when, and by which version."""
        with self._open() as file:
            return dict(json.loads(read_whole(file["provenance"])[0]))

    @property
    def sheet(self) -> pd.DataFrame:
        """One row a spectrum, all text: ``file``, ``spectrum``, ``sample`` and the sheet's own."""
        return self._tables[0]

    @property
    def quality(self) -> pd.DataFrame:
        """One row a spectrum: why it is excluded, if it is, its checksums and quality measures."""
        return self._tables[1]

    @property
    def findings(self) -> list[Finding]:
        """What a reader of the results should know about the files, by ``kind`` and ``message``."""
        return self._tables[2]

    @cached_property
    def sources(self) -> list[Source]:
        """Where each row came from; the paths are relative to the study."""
        with self._open() as file:
            columns = [read_whole(file["source"][name]).tolist() for name in SOURCE_COLUMNS]
            files = read_whole(file["sheet/0"])
            return [Source(f, Path(f), *rest) for f, *rest in zip(files, *columns, strict=True)]

    @cached_property
    def below_ions(self) -> Floats:
        """That of ``RunMarks``."""
        with self._open() as file:
            stored = file["quality"].get("below_ions")
            return np.empty((len(self), 0)) if stored is None else read_whole(stored)

    @cached_property
    def _tables(self) -> tuple[pd.DataFrame, pd.DataFrame, list[Finding]]:
        with self._open() as file:
            headers = read_whole(file["sheet/columns"])
            cells = {name: read_whole(file[f"sheet/{i}"]) for i, name in enumerate(headers)}
            sheet = pd.DataFrame(cells, index=pd.RangeIndex(len(self)), dtype=object)
            names = (*TEXT_COLUMNS, "eligible", "measured", *QUALITY_COLUMNS)
            quality = {n: read_whole(file["quality"][n]) for n in names if n != "spot"}
            if file.attrs["format_version"] > 1:
                quality["spot"] = read_whole(file["quality/spot"])
            else:
                quality["spot"] = [s.spot or spot_in(s.file) for s in self.sources]
            findings = json.loads(read_whole(file["findings"])[0])
        types = dict.fromkeys(TEXT_COLUMNS, object)
        return sheet, pd.DataFrame(quality, sheet.index).astype(types), findings

    @cached_property
    def _index(self) -> _Index:
        with self._open() as file:
            quality = {name: read_whole(file["quality"][name]) for name in QUALITY_COLUMNS}
            starts, crc = read_whole(file["peak_start"]), read_whole(file["crc32"])
        return _Index(starts, crc, quality)

    def blocks(self, rows: Ints) -> Iterator[Block]:
        """Yield ``rows``, which ascend, a few megabytes at a time."""
        rows, index = np.asarray(rows, np.intp), self._index
        if not len(rows):
            return
        if rows[0] < 0 or rows[-1] >= len(self) or (np.diff(rows) < 0).any():
            raise IndexError(f"rows must ascend within the store's {len(self)}")
        with self._open() as file:
            stored, stored_peaks = file["intensity"], file["peaks"]
            limits.check_points(stored.shape[1], self.path)
            size = int(np.clip(_BLOCK_BYTES // (4 * stored.shape[1]), 1, 256))
            verified = _verified(self._opening, len(self))
            for chunk in np.split(rows, range(size, len(rows), size)):
                distinct, place = np.unique(chunk, return_inverse=True)
                intensity = _read_rows(stored, distinct, distinct + 1)
                if len(distinct) < len(chunk):
                    intensity = intensity[place]
                first, stop = index.peak_start[distinct], index.peak_start[distinct + 1]
                starts = np.append(0, np.cumsum(stop - first)).tolist()
                limits.check_points(starts[-1], self.path)
                joined = _read_rows(stored_peaks, first, stop)
                peaks = [joined[starts[i] : starts[i + 1]] for i in place.tolist()]
                for i in np.flatnonzero(~verified[chunk]):
                    if row_crc(intensity[i], peaks[i]) != index.crc[chunk[i]]:
                        raise ValueError(f"spectrum {chunk[i] + 1} fails its checksum")
                verified[chunk] = True
                quality = {name: values[chunk] for name, values in index.quality.items()}
                yield Block(chunk, intensity, peaks, quality)


def _read_rows(dataset: h5py.Dataset, first: Ints, stop: Ints) -> Floats:
    """These ascending ranges of rows as one array, in one read that skips the rows between."""
    if (first > stop).any() or first[0] < 0 or stop[-1] > len(dataset):
        raise ValueError("its index points to rows that it does not have")
    width, space = dataset.shape[1], dataset.id.get_space()
    space.select_none()
    gaps = first[1:] != stop[:-1]
    for start, end in zip(first[np.r_[True, gaps]], stop[np.r_[gaps, True]], strict=True):
        if end > start:
            space.select_hyperslab((start, 0), (end - start, width), op=h5py.h5s.SELECT_OR)
    values = np.empty(((stop - first).sum(), width), dataset.dtype)
    if values.size:
        dataset.id.read(h5py.h5s.create_simple(values.shape), space, values)
    return values


def _identity(file: h5py.File) -> int:
    return zlib.crc32(read_whole(file["crc32"]).tobytes())


def write_columns(group: h5py.Group, **columns: Any) -> None:
    """Text is stored at a fixed width, as only then does it get a checksum."""
    for name, values in columns.items():
        if isinstance(values[0], str):
            array = np.array([value.encode(errors="replace") for value in values])
            array = array.astype(h5py.string_dtype("utf-8", array.itemsize))
        else:
            array = np.asarray(values)
        if name in group:
            del group[name]
        group.create_dataset(name, data=array, fletcher32=True)


def write_sheet(
    file: h5py.File, sheet: pd.DataFrame, problems: Sequence[str], findings: list[Finding]
) -> None:
    """Write, or write anew, all that depends on the sample sheet."""
    if "sheet" in file:
        del file["sheet"]
    cells = {str(i): list(sheet[name]) for i, name in enumerate(sheet)}
    write_columns(file.create_group("sheet"), columns=list(sheet), **cells)
    write_columns(file.require_group("quality"), problem=problems)
    write_columns(file, findings=[json.dumps(findings)])


def read_example(file: h5py.Group) -> Spectrum | None:
    """The raw spectrum in the group ``example``, if there is one."""
    if "example" not in file:
        return None
    mz, intensity, name = (read_whole(file["example"][n]) for n in ("mz", "intensity", "name"))
    return Spectrum(mz, intensity, {"name": name[0]})
