"""The spectra that a study's files hold, listed without decoding them."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io import archive
from msclassify.io.mz_axis import like_mz
from msclassify.io.spectra.acquisitions import analyte
from msclassify.io.spectra.columns import StatedColumns, UnclearColumns
from msclassify.io.spectra.folder import passed_over, spectra_in
from msclassify.io.spectra.markup import elements
from msclassify.io.spectra.modes import modes_in
from msclassify.io.spectra.registry import BRUKER, TEXT, format_of, reader, stem
from msclassify.io.spectra.scan import Scan
from msclassify.io.spectra.text_layout import Layout, find_layout, first_lines
from msclassify.phrases import listing, unique_names
from msclassify.spectrum import Spectrum

LEFT_OUT = "left out"
"""Begins the problem of a spectrum that is sound, but does not belong with the others."""
_FIRST_TWO = StatedColumns("1", "2")


@dataclass(frozen=True)
class Source:
    """Spectrum number ``position`` of ``path``, which the study calls ``file``.

    ``title``, ``spot`` and ``id`` are set where the file holds several spectra. ``problem`` says
    why there is nothing to read. ``spectrum`` is set where it is in memory, and no file is read.
    ``sample`` is set where the instrument's software recorded one. ``modes`` are those that
    it is known to be in, and ``columns`` those to read if it is text. ``format`` is the name
    of the file's, if that is known.
    """

    file: str
    path: Path
    position: int = 0
    title: str = ""
    spot: str = ""
    id: str = ""
    problem: str = ""
    spectrum: Spectrum | None = field(default=None, repr=False)
    sample: str = ""
    modes: frozenset[str] = frozenset()
    columns: StatedColumns | None = None
    format: str = field(default="", compare=False)

    @property
    def part(self) -> str:
        """Its name within its file; "" if it is alone there."""
        return self.title or self.spot or self.id


def sources_of(file: str, path: Path, scans: Iterable[Scan], found: list[Source]) -> None:
    """Add a source for each scan to ``found``, which keeps those ahead of any fault."""
    times, plates = set(), []
    for position, scan in enumerate(scans):
        known = scan.metadata
        if not (known.get("spot") or known.get("maldi")):
            times.add(known.get("retention_time"))
        if len(times - {None}) > 1:
            raise _not_profiling(f"{path} is an LC-MS run (its scans have retention times)")
        title, spot, id, sample = (known.get(k) or "" for k in ("name", "spot", "id", "sample"))
        id, modes = id or str(position + 1), modes_in(known)
        found.append(Source(file, path, position, title, spot, id, sample=sample, modes=modes))
        plates.append(known.get("plate") or "")
    if len(set(plates)) > 1:  # The same spot on another plate is another sample.
        names = unique_names(re.split(r"[\\/]", p.rstrip("\\/"))[-1] for p in dict.fromkeys(plates))
        name_of = dict(zip(dict.fromkeys(plates), names, strict=True))
        found[:] = [
            replace(s, sample=f"{name_of[plate]}/{s.spot}") if s.spot and not s.sample else s
            for s, plate in zip(found, plates, strict=True)
        ]


class NotProfiling(InputError):
    """A file is of a chromatographic run, whose scans are not subjects."""


def _not_profiling(cause: str) -> NotProfiling:
    return NotProfiling(
        f"{cause}, so this is not a profiling study. msclassify needs MALDI or SELDI spectra, one "
        "or a few for each sample"
    )


class Listing:
    """The spectra of a study's files. A stray LC-MS run is passed over, unless it is ``required``.

    Some files can be judged only beside the others, so the result comes from ``finished``.
    """

    def __init__(
        self, scratch: Path, columns: StatedColumns | None, required: Container[str]
    ) -> None:
        self.scratch, self.columns, self.required = scratch, columns, required
        self.sources: list[Source] = []
        self.runs: list[NotProfiling] = []
        self.unclear: dict[Path, UnclearColumns] = {}
        self.in_columns: dict[Path, tuple[str, ...]] = {}
        self.others: dict[str, str] = {}

    def add(self, file: str, path: Path) -> None:
        """List one file or archive, which the study calls ``file``."""
        found: list[Source] = []
        try:
            found = (
                self._in_archive(file, path)
                if archive.is_archive(path)
                else self._in_file(file, path, found)
            )
        except NotProfiling as error:
            if file in self.required:
                raise
            self.runs.append(error)
            self.others[file], found = "LC-MS runs, which are not profiles", []
        except InputError as error:
            if isinstance(error, UnclearColumns):
                self.unclear[path] = error
            # The spectra ahead of the fault in a long file are sound.
            part = "damaged part" if found else ""
            found.append(Source(file, path, len(found), id=part, problem=str(error)))
        self.sources += [replace(s, columns=self.columns) for s in found] if self.columns else found

    def _in_file(self, file: str, path: Path, found: list[Source]) -> list[Source]:
        format = reader(path, self.columns)
        if format.single(path):
            sample = analyte(path) if format is BRUKER else ""
            modes = modes_in(format.settings(path))
            return [Source(file, path, sample=sample, modes=modes, format=format.name)]
        sources_of(file, path, format.scans(path), found)
        if len(found) > 1:
            if format is TEXT:
                self.in_columns[path] = tuple(source.title for source in found)
            return found
        if found:
            return [Source(file, path, modes=found[0].modes, format=format.name)]
        if format.xml_roots and any(e.tag for e in elements(path, (), {"chromatogram"})):
            raise _not_profiling(f"{path} holds chromatograms only")
        return [Source(file, path, problem=f"{path} holds no MS1 spectrum")]

    def _in_archive(self, file: str, path: Path) -> list[Source]:
        folder = unpacked(path, self.scratch)
        members, others = spectra_in(folder, self.columns)
        others |= {m: "archives within archives" for m in members if archive.is_archive(folder / m)}
        self.others |= {f"{file}/{member}": kind for member, kind in others.items()}
        members = [member for member in members if member not in others]
        for member in members:
            self.add(file if len(members) == 1 else f"{file}/{member}", folder / member)
        return []

    def finished(self) -> tuple[list[Source], list[Finding]]:
        """The spectra, and what a reader should know of how they were chosen."""
        if len(self.runs) > len(self.sources):
            raise self.runs[0]
        self._refuse_recurring_headers()
        findings = passed_over(self.others) + self._read_like_the_others()
        if 2 * len(self.unclear) >= len({source.path for source in self.sources}) and self.unclear:
            raise next(iter(self.unclear.values()))
        return self.sources, findings

    def _refuse_recurring_headers(self) -> None:
        """Words that head the columns of file after file name quantities, and no spectra.

        Replicates may recur too, but are numbered or lettered.
        """
        counts = Counter(self.in_columns.values())
        for path, titles in self.in_columns.items():
            words = sum(not re.search(r"\d|(?<![^\W_])[^\W_]$", title) for title in titles)
            if (
                counts[titles] > 1
                and 2 * words > len(titles)
                and (layout := _layout(path))
                and set(titles) <= set(layout.names)
            ):
                cause = "has the headers of other files too, and none is known to mean intensity"
                raise UnclearColumns.of(path, cause, layout.names)

    def _read_like_the_others(self) -> list[Finding]:
        """Lists without a header mostly begin with m/z and intensity. That guess needs a second
        clue: others of the study are written in the same way, and have just those two columns.
        """
        if self.columns or not self.unclear:
            return []
        plain = (_layout(s.path) for s in self.sources if not (s.problem or s.part))
        ways = {each.delimiter for each in plain if each and each.width == 2 and not each.names}
        alike = {
            path
            for path in self.unclear
            if (each := _layout(path))
            and each.is_one_list
            and not each.names
            and each.delimiter in ways
            and not like_mz(each.values(1))  # As flight times or the peaks' ends would be.
        }
        if not alike:
            return []
        files = [source.file for source in self.sources if source.path in alike]
        self.sources = [
            replace(s, problem="", columns=_FIRST_TWO) if s.path in alike else s
            for s in self.sources
        ]
        self.unclear = {path: error for path, error in self.unclear.items() if path not in alike}
        message = (
            f"Guessed: {listing(files, 3)} have more columns than the study's other lists, and no "
            "header. The first two were read as m/z and intensity. If that is not so, give "
            "--columns."
        )
        return [Finding(kind="columns", message=message)]


def _layout(path: Path) -> Layout | None:
    return find_layout(first_lines(path)) if format_of(path) is TEXT else None


def unpacked(path: Path, scratch: Path) -> Path:
    """The folder that holds an archive's content, below any folder that wraps all of it."""
    folder = Path(mkdtemp(dir=scratch), stem(path.name))
    folder.mkdir()
    archive.unpack(path, folder)
    inside = [p for p in folder.iterdir() if not p.name.startswith((".", "__MACOSX"))]
    wrapped = len(inside) == 1 and inside[0].is_dir() and not inside[0].name.startswith("0_")
    return inside[0] if wrapped else folder
