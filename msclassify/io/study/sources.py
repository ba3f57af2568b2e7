"""The spectra that a study's files hold, listed without decoding them."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import mkdtemp

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io import archive
from msclassify.io.spectra.acquisitions import analyte
from msclassify.io.spectra.folder import candidates, separate
from msclassify.io.spectra.markup import elements
from msclassify.io.spectra.registry import BRUKER, reader, stem
from msclassify.phrases import listing
from msclassify.spectrum import Spectrum


@dataclass(frozen=True)
class Source:
    """Spectrum number ``position`` of ``path``, which the study calls ``file``.

    ``title``, ``spot`` and ``id`` are set where the file holds several spectra. ``problem`` says
    why there is nothing to read. ``spectrum`` is set where it is in memory, and no file is read.
    ``sample`` is set where the instrument's software recorded one.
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

    @property
    def part(self) -> str:
        """Its name within its file; "" if it is alone there."""
        return self.title or self.spot or self.id


def list_sources(file: str, path: Path, scratch: Path | None) -> list[Source]:
    """The spectra of one file. An archive is unpacked under ``scratch``."""
    found: list[Source] = []
    try:
        if archive.is_archive(path) and scratch is not None:
            return _in_archive(file, path, scratch)
        format = reader(path)
        if format.single(path):
            return [Source(file, path, sample=analyte(path) if format is BRUKER else "")]
        for position, scan in enumerate(format.scans(path)):
            known = scan.metadata
            if known.get("retention_time") and not (known.get("spot") or known.get("maldi")):
                raise _not_profiling(f"{path} is an LC-MS run (its scans have retention times)")
            title, spot, id, sample = (known.get(k) or "" for k in ("name", "spot", "id", "sample"))
            id = id or str(position + 1)
            found.append(Source(file, path, position, title, spot, id, sample=sample))
        if (
            not found
            and format.xml_roots
            and any(e.tag for e in elements(path, (), {"chromatogram"}))
        ):
            raise _not_profiling(f"{path} holds chromatograms only")
    except NotProfiling:
        raise
    except InputError as error:
        # The spectra ahead of the fault in a long file are sound.
        part = "damaged part" if found else ""
        return [*found, Source(file, path, len(found), id=part, problem=str(error))]
    if len(found) > 1:
        return found
    return [Source(file, path, problem="" if found else f"{path} holds no MS1 spectrum")]


class NotProfiling(InputError):
    """A file is of a chromatographic run, whose scans are not subjects."""


def _not_profiling(cause: str) -> NotProfiling:
    return NotProfiling(
        f"{cause}, so this is not a profiling study. msclassify needs MALDI or SELDI spectra, one "
        "or a few for each sample"
    )


def sources_among(
    files: Mapping[str, Path], scratch: Path | None, required: Container[str] = ()
) -> tuple[list[Source], list[str]]:
    """The spectra of a folder's files, and the LC-MS runs that have strayed among them."""
    found: list[Source] = []
    strays: dict[str, NotProfiling] = {}
    for file, path in files.items():
        try:
            found += list_sources(file, path, scratch)
        except NotProfiling as error:
            if file in required:
                raise
            strays[file] = error
    if len(strays) > len(found):
        raise next(iter(strays.values()))
    return found, list(strays)


def stray_runs(files: list[str]) -> list[Finding]:
    """The finding on such runs, if there are any."""
    message = f"Passed over as LC-MS runs, which are not profiles: {listing(files)}."
    return [{"kind": "ignored", "message": message}] if files else []


def unpacked(path: Path, scratch: Path) -> Path:
    """The folder that holds an archive's content, below any folder that wraps all of it."""
    folder = Path(mkdtemp(dir=scratch), stem(path.name))
    folder.mkdir()
    archive.unpack(path, folder)
    inside = [p for p in folder.iterdir() if not p.name.startswith((".", "__MACOSX"))]
    wrapped = len(inside) == 1 and inside[0].is_dir() and not inside[0].name.startswith("0_")
    return inside[0] if wrapped else folder


def _in_archive(file: str, path: Path, scratch: Path) -> list[Source]:
    folder = unpacked(path, scratch)
    members, _ = separate(
        folder, [m for m in candidates(folder) if not archive.is_archive(folder / m)]
    )
    found = [s for m in members for s in list_sources(f"{file}/{m}", folder / m, None)]
    return [replace(source, file=file) for source in found] if len(members) == 1 else found
