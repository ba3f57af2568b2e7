"""Every spectrum of a file, a folder or an archive."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msclassify.errors import InputError, worded
from msclassify.io import archive
from msclassify.io.spectra.acquisitions import analyte
from msclassify.io.spectra.bruker_paths import split_path
from msclassify.io.spectra.columns import Columns, StatedColumns
from msclassify.io.spectra.folder import no_spectra, spectra_in
from msclassify.io.spectra.registry import BRUKER, Format, reader, stem
from msclassify.io.spectra.scan import Scan
from msclassify.io.spectra.text import NoPeaks
from msclassify.scratch import Scratch
from msclassify.spectrum import Spectrum


def read_spectra(path: Path | str, *, columns: Columns | None = None) -> Iterator[Spectrum]:
    """The MS1 spectra of a file, a Bruker folder, any folder or an archive, one at a time.

    Empty ones are passed over. A damaged file raises ``InputError`` when its turn comes.

    Parameters
    ----------
    path
        A file of spectra, a folder that is searched with its subfolders, or an archive.
    columns
        As for ``open_dataset``.

    Returns
    -------
    Iterator[Spectrum]
        The raw spectra, in the order of the files' names. ``metadata`` has what the files say.
    """
    path = Path(path)
    if not path.exists():
        raise InputError("no such file or folder", file=path)
    return _read(path, path, StatedColumns.of(columns))


def _read(
    path: Path, shown: Path, columns: StatedColumns | None, depth: int = 0
) -> Iterator[Spectrum]:
    if path.is_dir():
        if not (files := spectra_in(path, columns)[0]):
            raise no_spectra(path)
        for file in files:
            with suppress(NoPeaks):
                yield from _read(path / file, shown / file, columns, depth)
    elif archive.is_archive(path):
        if depth > 1:
            raise InputError("archives nested this deep are not read", "unpack it", file=path)
        with Scratch() as folder:
            archive.unpack(path, Path(folder))
            try:
                yield from _read(Path(folder), shown, columns, depth + 1)
            except InputError as error:
                cause = worded(error, "").replace(folder, str(path))
                raise InputError(cause, error.remedy, option=error.option) from error
    else:
        for scan in file_scans(path, reader(path, columns), shown):
            if len(spectrum := scan.load(file=str(shown))):
                yield spectrum


def file_scans(path: Path, format: Format, shown: Path | None = None) -> Iterator[Scan]:
    """The scans of one file, each with its format, and with a name if the path is ``shown``."""
    single = format.single(path)
    for count, scan in enumerate(format.scans(path)):
        if single and count:
            raise InputError(
                f"{path} states one spectrum and holds more", "export it again", file=path
            )
        known = scan.metadata | {"format": format.name}
        if shown and format is BRUKER:
            sample, acquisition = split_path(shown.absolute().parts)
            known["sample"] = analyte(path) or (sample[-1] if sample else "")
            known["name"] = "/".join(filter(None, (known["sample"], *acquisition)))
        elif shown and not known.get("name"):
            own = "" if single else known.get("spot") or known.get("id")
            known["name"] = own or stem(shown.name)
        yield replace(scan, metadata=known)
