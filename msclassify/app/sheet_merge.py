"""Two people's changes to one sheet, put together: a three-way merge, cell by cell."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import pandas as pd

from msclassify.phrases import counted, listing

_REMOVED, _CHANGED = "(removed)", "(changed)"


class Clash(NamedTuple):
    """A cell, or a whole row or column, that both have changed, and not alike."""

    row: str
    column: str
    mine: str
    theirs: str


def merged(
    base: pd.DataFrame, mine: pd.DataFrame, theirs: pd.DataFrame, keep_mine: bool = True
) -> tuple[pd.DataFrame, list[Clash]]:
    """``base`` with the changes of both. Rows are known by their names, in any order."""
    if theirs.equals(base) or theirs.equals(mine):
        return mine, []
    if mine.equals(base):
        return theirs, []
    base, mine, theirs = _named(base, mine, theirs)
    renamed = _renamed(base, theirs) | _renamed(base, mine)
    base, mine, theirs = (
        each.rename(columns={old: new for old, new in renamed.items() if new not in each})
        for each in (base, mine, theirs)
    )
    rows, columns = (
        own.append(more.difference(own, sort=False))
        for own, more in zip(theirs.axes, mine.axes, strict=True)
    )
    was, here, there = (each.reindex(index=rows, columns=columns) for each in (base, mine, theirs))
    by_me, by_them = (each.notna() & each.ne(was.fillna("")) for each in (here, there))
    cells = here.where((by_me & (keep_mine | ~by_them)) | there.isna(), there)
    torn = (by_me & by_them & here.ne(there)).to_numpy().nonzero()
    clashes = [
        Clash(_name(rows[i]), columns[j], str(here.iloc[i, j]), str(there.iloc[i, j]))
        for i, j in zip(*torn, strict=True)
    ]
    kept = []
    for axis, names in enumerate((rows, columns)):
        gone_here, gone_there = (
            names.isin(base.axes[axis]) & ~names.isin(each.axes[axis]) for each in (mine, theirs)
        )
        changed_here, changed_there = (
            each.to_numpy().any(axis=1 - axis) for each in (by_me, by_them)
        )
        for both, sides in (
            (gone_here & changed_there, (_REMOVED, _CHANGED)),
            (gone_there & changed_here, (_CHANGED, _REMOVED)),
        ):
            places = (("", name) if axis else (_name(name), "") for name in names[both])
            clashes += [Clash(row, column, *sides) for row, column in places]
        rescued = gone_there & changed_here if keep_mine else gone_here & changed_there
        kept.append(~(gone_here | gone_there) | rescued)
    cells = cells.iloc[kept[0], kept[1]].reset_index(drop=True)
    return cells.astype(object).mask(cells.isna(), ""), clashes


def differences(old: pd.DataFrame, new: pd.DataFrame) -> Iterator[str]:
    """In sentences."""
    old, new = _named(old, new)
    for before, after in (renamed := _renamed(old, new)).items():
        yield f"The column {before} is called {after}."
    old = old.rename(columns=renamed)
    for one, other, verb in ((old, new, "removed"), (new, old, "added")):
        if len(columns := one.columns.difference(other.columns, sort=False)):
            yield f"{counted(len(columns), 'column')} {verb}: {listing(columns)}."
        if len(rows := one.index.difference(other.index, sort=False)):
            yield f"{counted(len(rows), 'row')} {verb}: {listing(map(_name, rows), 3)}."
    old, new = old.align(new, join="inner")
    for column in new:
        changed = new.index[old[column] != new[column]]
        told = (f"“{old[column][r]}” to “{new[column][r]}” for {_name(r)}" for r in changed[:2])
        if len(changed):
            more = f", and {len(changed) - 2:,} more" * (len(changed) > 2)
            yield f"In {column}: {', '.join(told)}{more}."


def _named(*sheets: pd.DataFrame) -> list[pd.DataFrame]:
    """Indexed by the finest names that all have, and by a count where a name repeats."""
    shared = [name for name in sheets[0] if all(name in each for each in sheets)]
    keys = [key for key in ("file", "spectrum") if key in shared]
    if keys[1:] and all(each["file"].is_unique for each in sheets):
        keys = ["file"]
    keys = keys or [key for key in shared if key == "sample"] or shared[:1]
    named = []
    for sheet in sheets:
        names = pd.Series(list(map(" ".join, sheet[keys].to_numpy())), dtype=object)
        named.append(sheet.set_axis(names + "\n" + names.groupby(names).cumcount().astype(str)))
    return named


def _name(row: Hashable) -> str:
    return str(row).rpartition("\n")[0]


def _renamed(old: pd.DataFrame, new: pd.DataFrame) -> dict[str, str]:
    """A column that is gone, if a new one has the same cells."""
    rows, found = old.index.intersection(new.index), dict[str, str]()
    for gone in old.columns.difference(new.columns, sort=False):
        for name in new.columns.difference([*old, *found.values()], sort=False):
            if old.loc[rows, gone].any() and old.loc[rows, gone].equals(new.loc[rows, name]):
                found.setdefault(gone, name)
    return found
