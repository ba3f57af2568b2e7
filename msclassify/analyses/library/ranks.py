"""Higher ranks, such as genus, at which a sample may be sure when its entry is not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from msclassify.analyses.library.entries import spelled_as
from msclassify.arrays import Array, Floats, Ints
from msclassify.design.classes import per_sample
from msclassify.errors import InputError
from msclassify.io.sheet import column
from msclassify.phrases import listing
from msclassify.record import Record

_USUAL = ("genus", "family")
# The score needed is one that only this share of the references reach outside their own group.
_MISTAKEN = 0.02
_FEWEST_GROUPS = 3  # Fewer do not show how close another group may come.


@dataclass(frozen=True, eq=False)
class Rank(Record, kind="rank"):
    """The sheet's column ``name``, and each entry's group in it, or "".

    A sample that scores ``min_score`` against an entry is of that entry's group.
    """

    name: str
    groups: Array
    min_score: float = np.inf


def with_min_score(rank: Rank, outside: Floats) -> Rank:
    """``outside`` has the best score of some references against the entries of other groups."""
    if len(set(rank.groups) - {""}) < _FEWEST_GROUPS or not len(outside):
        return Rank(rank.name, rank.groups)
    return Rank(rank.name, rank.groups, float(np.quantile(outside, 1 - _MISTAKEN, method="higher")))


def sure_group(
    ranks: Sequence[Rank], entries: Ints, score: float = np.inf
) -> tuple[str, str] | None:
    """The lowest rank at which these entries are of one group, and that group.

    ``score`` is that of a sample that is not known to be one of the entries.
    """
    for rank in ranks:
        first, *others = set(rank.groups[entries])
        if first and not others and score >= rank.min_score:
            return rank.name, first
    return None


def groups_of(ranks: Sequence[Rank], names: Array) -> pd.DataFrame:
    """A row for each entry, and a column for each rank."""
    return pd.DataFrame({rank.name: rank.groups for rank in ranks}, pd.Index(names), dtype=object)


def ranks_of(groups: pd.DataFrame, names: Array) -> tuple[Rank, ...]:
    """For these entries. The rank with the most groups is the lowest, and comes first."""
    groups = groups.reindex(names).fillna("")
    order = sorted(groups, key=lambda name: -groups[name][groups[name] != ""].nunique())
    return tuple(Rank(str(name), groups[name].to_numpy(dtype=object)) for name in order)


def with_groups(
    old: pd.DataFrame, sheet: pd.DataFrame, entry: Array, label: str, asked: Sequence[str]
) -> pd.DataFrame:
    """Also those that a sheet gives its rows' entries, in the ranks ``asked`` or already known.

    Where no rank is either, a column of a usual name is one if it gives each entry one group.
    """
    stated = [column(sheet, name, "--rank") for name in asked]
    wanted = {name.casefold(): name for name in [*stated, *old] or _USUAL}
    groups = old
    for header in sheet:
        if (name := wanted.get(str(header).casefold())) is None or header == label:
            continue
        try:
            new = _by_entry(sheet, str(header), entry)
        except InputError:
            if header in stated or name in old:
                raise
            continue
        known = old[name].dropna() if name in old else pd.Series(dtype=object)
        new[:] = spelled_as(new.to_numpy(), known.unique())
        groups = groups.reindex(groups.index.union(new.index))
        groups[name] = new.combine_first(known)
    return groups


def _by_entry(sheet: pd.DataFrame, name: str, entry: Array) -> pd.Series:
    pairs = pd.DataFrame({"entry": entry, "group": per_sample(sheet, name)}, dtype=object)
    groups = pairs[(pairs != "").all(axis=1)].drop_duplicates().set_index("entry")["group"]
    if len(torn := groups.index[groups.index.duplicated()].unique()):
        raise InputError(
            f"the samples of {listing(torn)} differ in the column {name!r}, which is a higher rank",
            "give each entry one value",
            option="rank",
        )
    return groups
