"""Adding to a library and removing from it, with notes on what was done."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from msclassify.analyses.library.entries import spelled_as
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.analyses.library.opening import Listed
from msclassify.analyses.library.profiles import profiles_of
from msclassify.analyses.library.references import References
from msclassify.analyses.library.score_limit import RANKS
from msclassify.arrays import Array
from msclassify.dataset.measurements import roles
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.phrases import listing

_BASIS = {
    "spectra": "Too few entries have several samples to show how much those differ, so the limit "
    "for unknown is a guess from replicate spectra.",
    "none": "The library has too few replicates to show what is noise, so the limit for unknown is "
    "a guess, and a close relative of an entry will pass for it.",
}


def without(references: References, names: Sequence[str]) -> References:
    """All but these entries."""
    known = pd.unique(references.entry)
    wanted = spelled_as(np.array(names, dtype=object), known)
    if absent := [name for name in wanted if name not in set(known)]:
        alike = get_close_matches(absent[0], known, 5) or known
        raise InputError(
            f"--remove: the library has no entry {absent[0]!r}, so nothing was changed",
            f"it has {listing(alike, 20)}",
            option="remove",
        )
    return references.take(np.flatnonzero(~pd.Index(references.entry).isin(wanted)))


def extended(
    old: References | None, new: Listed, entry: Array, replacing: bool
) -> tuple[References, list[Finding]]:
    """With the measurements whose rows have an ``entry``, unless that has them.

    ``replacing`` says that the update takes entries out. Then all that it brings must be usable.
    """
    sheet = new.data.sheet
    sample = sheet["sample"].to_numpy(dtype=object)
    added = References(entry[new.rows], sample[new.rows], new.content, new.lists)
    if not added.entry.any():
        reasons = listing(dict.fromkeys(new.data.problems[entry != ""]), 3)
        raise InputError(f"no entry has a usable measurement: {reasons}")
    failed = (entry != "") & ~pd.Index(entry).isin(added.entry)
    if replacing and failed.any():
        raise InputError(
            f"no new measurement of {listing(dict.fromkeys(entry[failed]))} is usable "
            f"({listing(dict.fromkeys(new.data.problems[failed]), 3)}), so nothing was changed",
            "measure again, or leave those out of the input",
        )
    added = added.take(np.flatnonzero(added.entry != ""))
    every = added if old is None else old + added
    # A copy would pass for a replicate without noise, and make the limit too strict.
    rows = pd.DataFrame({"entry": every.entry, "content": every.content})
    copied = rows.duplicated().to_numpy()
    kept = rows[~copied]
    notes = {
        "Left out, as they have no entry: {}.": sample[(entry == "") & (roles(sheet) == "sample")],
        "No measurement of these entries could be used: {}.": entry[failed],
        "Not added again, as their entries have these measurements: {}.": every.sample[copied],
        "These entries share a measurement; if one is misnamed, use --remove: {}.": kept["entry"][
            kept["content"].duplicated(keep=False) & kept["content"].isin(added.content)
        ],
    }
    findings = [
        Finding(kind="library", message=note.format(listing(dict.fromkeys(names), 10)))
        for note, names in notes.items()
        if len(names)
    ]
    return every.take(np.flatnonzero(~copied)), findings


def refuse_one_kind(library: FrozenLibrary, old: FrozenLibrary) -> None:
    """Added entries that folders named are replicates if they all pass for each other."""
    known = library.references
    new = ~pd.Index(known.entry).isin(old.names)
    if len(names := pd.unique(known.entry[new])) < 2:
        return
    added = known.take(np.flatnonzero(new))
    found = library.match(profiles_of(library.axis, added.lists), added.codes()[1])
    passes = (found.score >= found.min_score) & library.entries.index.isin(names)[found.entry]
    if np.mean(passes.sum(axis=1) >= min(len(names), RANKS)) > 0.5:
        raise InputError(
            f"the subfolders {listing(names)} would each be an entry, but their spectra are as "
            "alike as replicates",
            "give a sheet with the columns file and class, which `msclassify sheet` drafts",
            option="samples",
        )


def cautions(library: FrozenLibrary) -> Iterator[Finding]:
    """What a user of the library should know."""
    if note := _BASIS.get(library.limit.basis):
        advice = "Add a second and third sample to some entries, each prepared anew."
        yield Finding(kind="limit", message=f"{note} {advice}")


def ungrouped(library: FrozenLibrary) -> Iterator[Finding]:
    """The entries that cannot answer at a higher rank."""
    for rank in library.ranks:
        if len(names := library.names[rank.groups == ""]):
            message = f"No {rank.name} is given for {listing(names, 10)}."
            yield Finding(kind="library", message=message)
