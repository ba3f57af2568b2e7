"""Finding a study's files and its sheet."""

import os
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io import archive
from msclassify.io.origins import marked
from msclassify.io.sheet import (
    IN_MEMORY,
    NO_SHEET,
    Samples,
    find_sheet,
    load_sheet,
    read_sheet,
    refuse_unnamed,
    stated_sheet,
)
from msclassify.io.spectra.columns import StatedColumns
from msclassify.io.spectra.folder import (
    candidates,
    every_file,
    kinds_of,
    may_be_spectra,
    no_spectra,
    passed_over,
    separate,
)
from msclassify.io.spectra.registry import reader
from msclassify.io.study import driams, joining, nearby_sheet
from msclassify.io.study.modes import in_modes, of_one_mode, split_modes
from msclassify.io.study.naming import name_sources
from msclassify.io.study.recognition import lists_files
from msclassify.io.study.sources import Listing, Source, unpacked
from msclassify.phrases import listing
from msclassify.scratch import Scratch


@dataclass
class StudyFiles:
    """One row of ``sheet`` for each of the ``sources``. Archives stay unpacked until ``close``."""

    sheet: pd.DataFrame
    sources: list[Source]
    findings: list[Finding]
    sheet_path: Path | None
    scratch: Scratch = field(repr=False)

    def close(self) -> None:
        """Remove what was unpacked."""
        self.scratch.cleanup()


def find_study(
    input: Path | str,
    samples: Samples | None = None,
    *,
    predicting: bool = False,
    scratch: Path | None = None,
    columns: StatedColumns | None = None,
) -> StudyFiles:
    """List the spectra of a folder, archive, sheet or file, with their samples and classes.

    When ``predicting``, a sheet that was not asked for applies only to the files that it names,
    and the other files are kept. Archives are unpacked under ``scratch``.
    """
    given = Path(os.path.abspath(input))  # noqa: PTH100 (a link keeps the name that it was given)
    input, modes = split_modes(given)
    if not input.exists():
        raise InputError("no such file or folder", file=given)
    with scratch_folder(scratch) as folder:
        samples = stated_sheet(input, samples)
        search = _Search(input, samples, predicting, Path(folder.name), modes, columns)
        sheet, sources = search.run()
        sources, strays = of_one_mode(sources, given)
    findings = search.findings + search.unread(sources) + strays
    return StudyFiles(sheet, sources, findings, search.sheet_path, folder)


@contextmanager
def scratch_folder(under: Path | None) -> Iterator[Scratch]:
    """A folder to unpack archives in. It outlives the block, unless that fails."""
    folder = Scratch(under)
    try:
        yield folder
    except BaseException:
        folder.cleanup()
        raise


class _MayBeOfOthers(InputError):
    """A sheet that lies beside the study may be about other files of the same names."""


class _Search:
    def __init__(
        self,
        input: Path,
        samples: Samples | None,
        predicting: bool,
        scratch: Path,
        modes: frozenset[str],
        columns: StatedColumns | None,
    ) -> None:
        self.input, self.predicting, self.scratch, self.modes = input, predicting, scratch, modes
        self.columns, self.findings = columns, list[Finding]()
        self.others: dict[str, str] = {}
        self.is_sheet = lists_files(input)
        if archive.is_archive(input):
            self.root = unpacked(input, scratch)
        else:
            self.root = input if input.is_dir() else input.parent
        self.single_file = input.is_file() and not (self.is_sheet or archive.is_archive(input))
        unwanted, samples = samples is NO_SHEET, None if samples is NO_SHEET else samples
        if samples is not None:
            refuse_unnamed(samples, "the spectra of a folder or file")
        in_file = isinstance(samples, str | os.PathLike)
        self.in_memory, given = None, Path(str(samples)) if in_file else None
        if samples is not None and not in_file:
            self.in_memory, given = load_sheet(samples)
        if self.is_sheet and given is not None and not _same_file(input, given):
            raise InputError(
                f"{input} is a sample sheet already",
                "leave out --samples",
                file=input,
            )
        self.asked = self.is_sheet or given is not None
        if self.in_memory is not None:
            self.sheet_path = given
        elif self.asked:
            self.sheet_path = Path(os.path.abspath(given or input))  # noqa: PTH100
        else:
            inside = find_sheet(self.root) if archive.is_archive(input) else None
            self.sheet_path = None if unwanted else inside or find_sheet(input)
        self.site = None if self.single_file or self.is_sheet else driams.site_of(self.root)
        if self.site and self.sheet_path is None and (tables := driams.id_tables(self.site)):
            self.in_memory = driams.id_sheet(self.site)
            self.sheet_path = tables[0] if len(tables) == 1 else self.site / "id"
        self.lenient = predicting and not self.asked

    def run(self) -> tuple[pd.DataFrame, list[Source]]:
        files = [] if self.is_sheet else self._files()
        if (path := self.sheet_path) is not None:
            try:
                if (found := self._with_sheet(path, files)) is not None:
                    return found
                reason = "it names none of these spectra"
            except _MayBeOfOthers as error:
                if not self.lenient:
                    raise
                reason = f"{error.cause}; if it is about these, give it with --samples"
            except InputError as error:
                # A sheet among the files says which are one sample, so it must be right.
                if not self.lenient or (path.parent == self.root and not self.single_file):
                    raise
                reason = str(error)
            self._note("sheet", f"{path.name} was not used: {reason}.")
            self.sheet_path = None
        sources = self._sources(self._spectra_among(files))
        names = name_sources(sources, self.root.parts, join_files=not self.predicting)
        if (
            self.single_file
            and not sources[-1].problem
            and (own := reader(self.input, self.columns).sheet(self.input)) is not None
        ):
            pairs = [(source.position, i) for i, source in enumerate(sources)]
            return joining.joined(
                own.reset_index(drop=True), pairs, sources, names, self.input
            ), sources
        names.insert(0, "file", pd.Series([source.file for source in sources], dtype=object))
        labelled = (names["class"] != "").any() and self.site is None  # Its folders are years.
        return names.drop(columns=["alone"] if labelled else ["alone", "class"]), sources

    def unread(self, sources: list[Source]) -> list[Finding]:
        """On the input's other files. The sheet is not among them."""
        read = {source.file for source in sources}
        return passed_over(
            {
                file: kind
                for file, kind in self.others.items()
                if file not in read and self.root / file != self.sheet_path
            }
        )

    def _files(self) -> list[str]:
        if self.single_file:
            return [self.input.name]
        if self.site == self.root:
            used, *others = driams.forms_in(self.root)
            if others:
                self._note("ignored", f"The spectra in {used} were used, not {listing(others)}.")
            files = [f"{used}/{file}" for file in every_file(self.root / used)]
            files += sorted(p.name for p in self.root.glob("[!.]*") if p.is_file())
        else:
            files = every_file(self.root)
        possible = may_be_spectra(self.root, files, self.columns)
        self.others = kinds_of(self.root, files, possible)
        return possible

    def _with_sheet(self, path: Path, files: list[str]) -> tuple[pd.DataFrame, list[Source]] | None:
        sheet, unnamed = read_sheet(path) if self.in_memory is None else self.in_memory, []
        if self.site:
            sheet, conflicts = driams.without_conflicts(sheet)
            self.findings += conflicts
        if "file" in sheet:
            if not (by_row := self._files_of_rows(sheet, path, files)):
                return None
            by_row = self._without_strays(by_row)
            named = list(dict.fromkeys(file for found in by_row.values() for file in found))
            unnamed = self._spectra_among(sorted(set(files) - set(named)), named)
            sources = self._sources(named + (unnamed if self.lenient else []), set(named))
            names = name_sources(sources, self.root.parts, join_files=False)
            if self.modes:  # The sheet may list those in other modes too.
                held = {source.file for source in sources}
                packed = [file for file in named if archive.is_archive(self.root / file)]
                held |= {file for file in packed if any(h.startswith(f"{file}/") for h in held)}
                by_row = {row: [f for f in own if f in held] for row, own in by_row.items()}
            pairs = joining.pair_by_file(sheet, by_row, sources, path)
        else:
            sources = self._sources(self._spectra_among(files))
            names = name_sources(sources, self.root.parts, join_files=False)
            lenient = self.lenient or bool(self.modes)
            if not (pairs := joining.pair_by_name(sheet, sources, names, path, lenient)):
                return None
            if (spare := len(sheet) - len({row for row, _ in pairs})) and not self.predicting:
                self._note("sheet", f"{spare:,} rows of {path.name} name none of these spectra.")
        frame = joining.joined(sheet, pairs, sources, names, path)
        if self._is_guess(sheet, pairs, sources, path):
            frame = marked(frame, "sheet", "guessed")
        omitted = [sources[i] for i in frame.index[len(pairs) :]]
        self.findings += joining.omission(omitted, [] if self.lenient else unnamed, path)
        frame = frame if self.lenient else frame.iloc[: len(pairs)]
        return frame.reset_index(drop=True), [sources[i] for i in frame.index]

    def _without_strays(self, by_row: dict[int, list[str]]) -> dict[int, list[str]]:
        """A row that names a folder means the spectra in it, and not its notes or fragments."""
        return {
            row: separate(self.root, own, columns=self.columns)[0] or own if len(own) > 1 else own
            for row, own in by_row.items()
        }

    def _is_guess(
        self, sheet: pd.DataFrame, pairs: joining.Pairs, sources: list[Source], path: Path
    ) -> bool:
        """Whether only bare names tie a sheet outside the study to it. They need a second clue."""
        if self.asked or self.in_memory is not None or path.is_relative_to(self.root):
            return False
        rows = sorted({row for row, _ in pairs})
        key = next((name for name in ("file", "spectrum", "sample") if name in sheet), None)
        names = list(sheet[key][rows]) if key else [sources[i].file for _, i in pairs]
        if key == "file" and all(nearby_sheet.leads_to(path.parent, self.input, n) for n in names):
            return False
        spare, files = (len(sheet) - len(rows)) * bool(key), [source.file for source in sources]
        if why := nearby_sheet.second_clue_lacking(names, spare, self.input, files):
            raise _MayBeOfOthers(
                f"{path.name} names files as in {self.input.name}, but not their folder, and {why}",
                "if it is about these, give it with --samples, and else move it away",
            )
        return True

    def _files_of_rows(
        self, sheet: pd.DataFrame, path: Path, files: list[str]
    ) -> dict[int, list[str]]:
        """What each row names within the input. ``files`` gains those that only the sheet shows."""
        names: dict[int, str] = sheet["file"].to_dict()
        in_archive = archive.is_archive(self.input)
        base = self.root if in_archive and not path.is_relative_to(self.scratch) else path.parent
        base = (
            self.root
            if path == IN_MEMORY or (self.in_memory is not None and not self.asked)
            else base
        )
        inside, outside = self._existing(names, base, set(files))
        if self.is_sheet:
            inside, outside = inside | outside, {}
            files += self._around(inside, complete=len(inside) == len(names))
        elif self.asked and not inside:
            outside = {}  # The sheet of the originals, used for a copy.
        known = set(files)
        files += sorted(f for f in set(inside.values()) - known if (self.root / f).is_file())
        exact = {
            row: [file]
            for row, file in inside.items()
            if file in known or (self.root / file).is_file()
        }
        rest = {
            r: inside.get(r, n) for r, n in names.items() if r not in outside and r not in exact
        }
        lenient = self.lenient or (self.single_file and self.predicting)
        may_mean = None if self.asked else partial(nearby_sheet.may_mean, base, self.root)
        found = exact | joining.files_of_rows(rest, files, path, lenient, may_mean)
        if self.asked and not found:
            raise InputError(f"{path} names none of the spectra in {self.input}", file=path)
        if outside and found and not self.predicting:
            self._note(
                "sheet",
                f"{len(outside):,} rows of {path.name} name files outside {self.input.name}, "
                f"and were left out: {listing(outside.values())}.",
            )
        return dict(sorted(found.items()))

    def _existing(
        self, names: dict[int, str], base: Path, files: set[str]
    ) -> tuple[dict[int, str], dict[int, str]]:
        """The rows whose path exists as written, relative to the root: in the input, and not."""
        inside: dict[int, str] = {}
        outside: dict[int, str] = {}
        prefix = os.path.join(self.root, "")  # noqa: PTH118
        for row, name in names.items():
            whole = os.path.normpath(os.path.join(base, name.replace("\\", "/")))  # noqa: PTH118
            file = whole.removeprefix(prefix).replace(os.sep, "/")
            if file in files:
                inside[row] = file
            elif name and os.path.exists(whole):  # noqa: PTH110 (never raises)
                within = whole.startswith(prefix) and not self.single_file
                if self.root.is_relative_to(whole) and not self.is_sheet:
                    continue  # The input lies in the folder that the row names.
                (inside if within else outside)[row] = file
        return inside, outside

    def _around(self, existing: dict[int, str], complete: bool) -> list[str]:
        """The files near those of a sheet, which may itself lie in a folder of anything."""
        if not complete:
            return candidates(self.root)
        paths = {self.root / file for file in existing.values()}
        folders = {path for path in paths if path.is_dir()}
        below = [path.parent for path in paths if path.is_relative_to(self.root)]
        folders = {folder for folder in folders if not folder.is_relative_to(self.root)}
        folders |= {Path(os.path.commonpath(below))} if below else set()
        found = [folder / file for folder in folders for file in candidates(folder)]
        return sorted(
            (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()
            for path in found
        )

    def _spectra_among(self, files: list[str], certain: list[str] | None = None) -> list[str]:
        if self.single_file:
            return files
        files = [file for file in files if self.root / file != self.sheet_path]
        spectra, others = separate(self.root, files, certain or [], self.columns)
        if not self.is_sheet:  # A sheet may lie in a folder of anything.
            self.others |= others
        return spectra

    def _sources(self, files: list[str], named: Container[str] = ()) -> list[Source]:
        found = Listing(self.scratch, self.columns, named)
        for file in files:
            found.add(file, self.root / file)
        sources, findings = found.finished()
        if not sources:
            raise no_spectra(self.input, self.root)
        self.findings += [finding for finding in findings if finding not in self.findings]
        return in_modes(sources, self.modes, self.input)

    def _note(self, kind: str, message: str) -> None:
        self.findings.append({"kind": kind, "message": message})


def _same_file(first: Path, second: Path) -> bool:
    return second.exists() and first.samefile(second)
