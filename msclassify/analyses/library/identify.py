"""``identify``: new samples against a library."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from msclassify.analyses.library.file import FORMAT, read_library, write_library
from msclassify.analyses.library.fitting import reviewed
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.analyses.library.identification import identification
from msclassify.analyses.library.opening import listed, open_for_library
from msclassify.analyses.library.ranks import groups_of
from msclassify.analyses.library.review import Review
from msclassify.config.file import one_or_more
from msclassify.dataset import Columns, Input, Request
from msclassify.design.where import where as only
from msclassify.design.where import where_columns
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.atomic import replacing
from msclassify.io.sheet import Samples
from msclassify.io.spreadsheet import write_csv
from msclassify.io.tables import Orientation
from msclassify.parallel import Workers, one_blas_thread
from msclassify.phrases import counted
from msclassify.provenance import Exclusion
from msclassify.report.calls import page_beside
from msclassify.store.folder import staging
from msclassify.store.single import guarding


@dataclass(frozen=True, eq=False, repr=False)
class Library:
    """Reference profiles, which ``build_library`` and ``load_library`` give.

    Attributes
    ----------
    path
        The file that it was read from or written to, if any.
    findings, excluded
        After ``build_library``, what a user should know, and the measurements that were left out.
    """

    frozen: FrozenLibrary
    path: Path | None = None
    findings: list[Finding] = field(default_factory=list)
    excluded: list[Exclusion] = field(default_factory=list)
    _fresh_review: Review | None = None

    def __len__(self) -> int:
        return len(self.frozen.entries)

    def __repr__(self) -> str:
        return f"<Library: {counted(len(self), 'entry', 'entries')}>"

    @property
    def entries(self) -> pd.DataFrame:
        """One row for each entry, by name: ``n_samples`` and ``n_spectra``."""
        return self.frozen.entries[["n_samples", "n_spectra"]].copy()

    @property
    def groups(self) -> pd.DataFrame:
        """One row for each entry, by name, and a column for each higher rank, the lowest first."""
        return groups_of(self.frozen.ranks, self.frozen.names)

    @property
    def confused(self) -> pd.DataFrame:
        """Pairs of entries that are hard to tell apart, the most alike first.

        The columns are ``entry``, ``other``, their ``score`` against each other, and
        ``n_mistaken``: how many reference samples of either match the other better.
        """
        return self._review.confused.copy()

    @property
    def mislabelled(self) -> pd.DataFrame:
        """Reference samples that fit another entry, and clearly better than the rest of their own.

        The columns are ``sample``, ``entry`` and ``own_score``; and ``resembles`` and ``score``.
        """
        return self._review.mislabelled.copy()

    @cached_property
    def _review(self) -> Review:
        with one_blas_thread():
            return self._fresh_review or reviewed(self.frozen)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the library to a file.

        Parameters
        ----------
        path
            The ``.h5`` file to write.
        force
            Replace another library of that name. No other kind of file is replaced.
        """
        with guarding(path, force, kind=FORMAT):
            write_library(Path(path), self.frozen)

    def identify(
        self,
        input: Input,
        out: str | os.PathLike[str] | None = None,
        *,
        samples: Samples | None = None,
        columns: Columns | None = None,
        where: str | Iterable[str] = (),
        min_score: float | None = None,
        orientation: Orientation | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        force: bool = False,
        report: bool = True,
    ) -> pd.DataFrame:
        """Rank the library's entries for each new sample.

        Parameters
        ----------
        input, samples, columns, orientation, jobs, scheduler
            As for ``open_dataset``.
        out, force
            A CSV file to write the rows to, and whether it may replace an earlier one.
        where
            Conditions such as "plate=7". Only the rows of the sheet that meet them are used.
        min_score
            The score that a best match needs, in place of the library's limits for "unknown".
        report
            Whether to write a page of mirror plots beside ``out``, with the ending .html.

        Returns
        -------
        pandas.DataFrame
            One row for each sample: ``prediction``, ``status``, its three best matches,
            ``min_score``, ``components``, ``candidates`` and ``unexplained``; and with higher
            ranks, ``rank`` and ``group``. The status is "ok", "mixture", "ambiguous", "unknown",
            or why the sample cannot be used. The frame's ``attrs``
            hold ``findings`` and ``excluded``.
        """
        if min_score is not None and not 0 <= min_score <= 1:
            raise InputError(
                f"--min-score must be from 0 to 1, not {min_score}", option="min_score"
            )
        page = None if out is None or not report else page_beside(Path(out))
        conditions, axis, inputs = one_or_more(where), self.frozen.axis, [input, samples, self.path]
        with (
            guarding(out, force, inputs, _holds_matches),
            guarding(page, force, inputs, _shows_matches),
            staging(None, force=False) as stage,
        ):
            request = Request(
                stage,
                Workers(jobs, scheduler),
                annotations=where_columns(conditions),
                orientation=orientation,
                columns=columns,
            )
            data = only(open_for_library(input, samples, request, axis, adding=False), conditions)
            with one_blas_thread():
                result = identification(self.frozen, listed(data, axis), min_score, bool(page))
            if out is not None and page is not None:
                from msclassify.analyses.library.page import identification_page

                name = self.path.name if self.path else "a library"
                text = identification_page(result, name, Path(out).name)
                with replacing(page) as partial:
                    partial.write_text(text, encoding="utf-8")
                    write_csv(Path(out), result.calls)
            elif out is not None:
                write_csv(Path(out), result.calls)
        result.calls.attrs.update(findings=result.findings, excluded=result.excluded)
        return result.calls


def load_library(path: str | os.PathLike[str] | Library) -> Library:
    """Open a library.

    Parameters
    ----------
    path
        Its ``.h5`` file. A ``Library`` is returned as it is.
    """
    if isinstance(path, Library):
        return path
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a {type(path).__name__} is no library", "give one, or its .h5 file")
    return Library(read_library(Path(path)), Path(path))


def identify(
    library: str | os.PathLike[str] | Library,
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    where: str | Iterable[str] = (),
    min_score: float | None = None,
    orientation: Orientation | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = True,
) -> pd.DataFrame:
    """Open a library, and rank its entries for each new sample.

    Parameters
    ----------
    library
        A ``Library``, or its file.
    input, out, samples, columns, where, min_score, orientation, jobs, scheduler, force, report
        As for ``Library.identify``.

    Returns
    -------
    pandas.DataFrame
        One row for each sample, with its status and its three best matches.
    """
    return load_library(library).identify(
        input,
        out,
        samples=samples,
        columns=columns,
        where=where,
        min_score=min_score,
        orientation=orientation,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        report=report,
    )


def _holds_matches(path: Path) -> bool:
    with path.open("rb") as stream:
        header = stream.readline(200).rstrip()
    return header.startswith(b"sample,prediction,status,match_1,") and b",min_score" in header


def _shows_matches(path: Path) -> bool:
    page = path.read_bytes()
    return b"<title>Identification</title>" in page and b"<footer>Made by msclassify" in page
