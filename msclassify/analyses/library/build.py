"""``library``: make reference profiles, add to them, or remove some."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import pandas as pd

from msclassify.analyses.library.entries import entry_column, entry_names, of_entries, spelled_as
from msclassify.analyses.library.file import FORMAT, read_library, write_library
from msclassify.analyses.library.fitting import fit_library
from msclassify.analyses.library.identify import Library
from msclassify.analyses.library.opening import axis_of, listed, open_for_library
from msclassify.analyses.library.ranks import groups_of, with_groups
from msclassify.analyses.library.review import review_notes
from msclassify.analyses.library.update import (
    cautions,
    extended,
    refuse_one_kind,
    ungrouped,
    without,
)
from msclassify.config.file import ConfigSource, load_config, one_or_more
from msclassify.dataset import Columns, Input, Request, open_for
from msclassify.design.classes import refuse_counted_folders
from msclassify.design.where import where as only
from msclassify.design.where import where_columns
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.sheet import Samples
from msclassify.io.tables import Orientation
from msclassify.parallel import Workers, one_blas_thread
from msclassify.store.folder import staging
from msclassify.store.lock import sole_use
from msclassify.store.ownership import stamp_of
from msclassify.store.single import guarding


def build_library(
    input: Input | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    label: str | None = None,
    rank: str | Iterable[str] = (),
    where: str | Iterable[str] = (),
    add: bool = False,
    remove: str | Iterable[str] = (),
    config: ConfigSource | None = None,
    orientation: Orientation | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> Library:
    """Make a library with an entry for each class, or change the one in the file ``out``.

    Parameters
    ----------
    input, samples, columns, config, orientation, jobs, scheduler
        As for ``open_dataset``. A library keeps the settings that it was made with.
    out, force
        The library's file, and whether a new library may replace one that is there.
    label
        The sheet's column that names the entries. By default it is ``class``, and without classes
        each sample is an entry.
    rank
        Columns that put the entries in groups, at which a sample is named if its entry is not sure.
        By default they are ``genus`` and ``family``, if each entry has one value there.
    where
        Conditions such as "site=Leeds". Only the rows of the sheet that meet them are used.
    add
        Add ``input`` to the library in ``out``. An entry that it has already gains the samples.
    remove
        The names of entries to take out of that library, before any are added.
    """
    conditions, removed, ranks = one_or_more(where), one_or_more(remove), one_or_more(rank)
    path, changing = None if out is None else Path(out), add or bool(removed)
    _check(input, path, add, changing, force, config)
    if ranks and changing and not add:
        raise InputError(
            "--rank names a column of the input", "give that with --add", option="rank"
        )
    with (
        guarding(
            path, force or changing, [input if add or not changing else None, samples], FORMAT
        ),
        # Two updates at once would each miss the other's entries.
        sole_use(path.resolve().parent) if path and changing else nullcontext(),
        staging(None, force=False) as stage,
    ):
        old = read_library(path) if path and changing else None
        references = without(old.references, removed) if old else None
        groups = groups_of(old.ranks, old.names) if old else pd.DataFrame()
        findings, excluded, guessed = list[Finding](), [], False
        if old and not add:
            axis, column = old.axis, old.label
            if input is not None:
                findings.append(
                    Finding(kind="library", message="Without --add, no input is added.")
                )
        else:
            assert input is not None
            earlier = old.label if old else None
            request = Request(
                stage,
                Workers(jobs, scheduler),
                load_config(config).preprocessing,
                partial(of_entries, label=label, where=conditions),
                annotations=[
                    *where_columns(conditions),
                    *filter(None, [label or earlier]),
                    *ranks,
                    *groups,
                ],
                orientation=orientation,
                columns=columns,
            )
            if old:
                data = open_for_library(input, samples, request, old.axis, adding=True)
            else:
                data = open_for(input, samples, request)
            data = only(data, conditions)
            axis = old.axis if old else axis_of(data)
            new, column = listed(data, axis), entry_column(data.sheet, label, earlier)
            if guessed := column == "class" and (data.origins[column] == "guessed").any():
                refuse_counted_folders(data)
            entry = entry_names(new.data.sheet, column)
            if references is not None:
                entry = spelled_as(entry, pd.unique(references.entry))
            references, notes = extended(references, new, entry, replacing=bool(removed))
            groups = with_groups(groups, new.data.sheet, entry, column, ranks)
            findings, excluded = [*data.findings, *notes], new.data.excluded
        if not references:
            raise InputError(
                "--remove would leave no entry",
                "delete the library's file instead",
                option="remove",
            )
        with one_blas_thread():
            frozen, review = fit_library(
                old.label if old else column, axis, references, groups, jobs
            )
            if guessed and old:
                refuse_one_kind(frozen, old)
        library = Library(frozen, path, findings, excluded, review)
        findings += [
            *ungrouped(frozen),
            *review_notes(*review),
            *cautions(frozen),
        ]
        if path:
            write_library(path, frozen)
    return library


def _check(
    input: object, path: Path | None, add: bool, changing: bool, force: bool, config: object
) -> None:
    if input is None and (add or not changing):
        raise InputError(
            "give the spectra or table of the entries, or name one with --remove", option="remove"
        )
    if not changing:
        if path and not force and stamp_of(path) == FORMAT:
            raise InputError(
                f"{path} exists already",
                "extend it with --add, or replace it: --force",
                file=path,
                option="add",
            )
    elif path is None or not path.is_file():
        raise InputError(
            f"--add and --remove change the library that -o names, and {path or 'none'} is no file",
            "check the name, or leave them out to make a new library",
            option="add",
        )
    elif config is not None:
        raise InputError(
            "a library keeps the settings that it was made with",
            "leave out --config",
            option="config",
        )
