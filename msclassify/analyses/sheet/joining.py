"""Putting the user's sheets into a draft, where their names do not simply fit the study's."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from msclassify.analyses.sheet.patterns import untangled
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.headers import meaning
from msclassify.io.matching import Names, Pairing, best_pairing, names_in
from msclassify.io.sheet import KEYS, JoinedSheet, is_unknown, tidy_labels
from msclassify.phrases import counted, listing

_MOST_SHOWN = 10


@dataclass
class Draft:
    """``rows`` has one for each measurement. ``stated`` has the cells that the user filled.

    ``root`` is the study's folder, if it has one. ``unmatched`` has all the names that are left
    in the "input" and in a "sheet".
    """

    rows: pd.DataFrame
    root: Path | None = None
    stated: dict[str, pd.Series] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    unmatched: dict[str, list[str]] = field(default_factory=dict)

    def state(self, rows: pd.DataFrame, columns: list[str]) -> None:
        """Take these ``rows``, whose ``columns`` a pattern has filled."""
        self.rows = rows
        self.stated |= {name: rows[name] for name in columns}

    def put_in_order(self, sheet: JoinedSheet) -> None:
        """The sheet's first row is the table's first, and so on."""
        if "file" in self.rows and self.rows["file"].nunique() > 1:
            raise InputError(
                "--by-position: files have no order that a sheet could follow",
                "name them in a column of the sheet",
                option="by_position",
            )
        if len(sheet.rows) != len(self.rows):
            raise InputError(
                f"--by-position: {sheet.name} has {counted(len(sheet.rows), 'row')} below its "
                f"header, for {len(self.rows):,} in the input",
                "give it a header and one row for each",
                option="by_position",
            )
        rows = sheet.rows.set_axis(self.rows.index)
        for key in rows.columns.intersection(KEYS):
            own = self.rows["spectrum"]
            if len(moved := rows[key][rows[key].isin(own) & (rows[key] != own)]):
                raise InputError(
                    f"{sheet.name} names the input's rows, but has {moved.iloc[0]!r} in another "
                    "place",
                    "leave out --by-position",
                    option="by_position",
                )
        self._fill(rows.drop(columns=["file", "spectrum"], errors="ignore"), sheet.name)
        self._note(f"{sheet.name} was joined by position. No name shows that its order is right.")

    def put_by_name(self, sheets: list[JoinedSheet]) -> None:
        """One sheet may bring the column that another needs. A worksheet need not fit."""
        left = list(sheets)
        while (joined := next((sheet for sheet in left if self._joins(sheet)), None)) is not None:
            left.remove(joined)
        for sheet in left:
            if not any(other.path == sheet.path and other not in left for other in sheets):
                raise self._nothing_in_common(sheet)
            self._note(f"{sheet.name} was not used: it names none of the samples.")

    def _joins(self, sheet: JoinedSheet) -> bool:
        parts = list(self._by_folder(sheet))
        pairings = [best_pairing(self._names(own), names_in(rows)) for _, own, rows in parts]
        for (name, own, rows), pairing in zip(parts, pairings, strict=True):
            if pairing:
                self._put(own, rows, pairing, name)
            elif any(pairings):
                self._note(f"{name} was not used: it names none of the samples.")
        return any(pairings)

    def _names(self, own: pd.DataFrame) -> list[Names]:
        """Names such as row_1 are ours, and would join a numbered sheet by position."""
        numbered = [c for c in KEYS if c in own and own[c].str.fullmatch(r"row_\d+").all()]
        return names_in(own, numbered)

    def _by_folder(self, sheet: JoinedSheet) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
        """A sheet is about the folder that it lies in, or its rows about those that they name."""
        own, rows = self.rows, sheet.rows
        if "file" not in own:
            yield sheet.name, own, rows
            return
        folders = own["file"].str.casefold().str.split("/").str[:-1]

        def under(folder: str) -> pd.DataFrame:
            return own[folders.map(lambda each: folder.casefold() in each)]

        if self.root and (home := sheet.path.absolute().parent).is_relative_to(self.root):
            inside = own["file"].str.startswith(f"{home.relative_to(self.root).as_posix()}/")
            own = own[inside] if inside.any() else own
            folders = folders[own.index]
        known = set(folders.explode())
        for name in rows.columns.difference([*KEYS, "class"], sort=False):
            few = 2 * rows[name].nunique() <= len(rows)
            if few and rows[name].str.casefold().isin(known).all():
                for folder, part in rows.groupby(name, sort=False):
                    yield f"{sheet.name} ({folder})", under(str(folder)), part
                return
        yield sheet.name, own, rows

    def _put(self, own: pd.DataFrame, rows: pd.DataFrame, pairing: Pairing, name: str) -> None:
        (mine, theirs), key = pairing.keys, pairing.other.column
        cells = {}
        for column in rows.columns.difference(["file", "spectrum"], sort=False):
            told = rows[column][~is_unknown(rows[column])]
            counts = tidy_labels(told).groupby(theirs).nunique()
            if column != key and len(torn := counts.index[(counts > 1) & counts.index.isin(mine)]):
                raise InputError(
                    f"{name}, rows {listing(rows.index[theirs == torn[0]])}: the {key} "
                    f"{rows[key][theirs == torn[0]].iloc[0]!r} has more than one {column}",
                    "keep the right one, or give each row a name that the input has",
                    option="samples",
                )
            cells[column] = mine.map(told.groupby(theirs).first()).astype(object).fillna("")
        if key in KEYS or key == pairing.own.column:  # The study keeps its own names.
            cells.pop(key, None)
        shared = own["sample"].groupby(mine).nunique().gt(1).any()
        if shared and "subject" not in rows and not {meaning(key)} & {"subject", "strain"}:
            cells["subject"] = mine.map(pairing.other.cells.groupby(theirs).first()).fillna("")
        self._fill(pd.DataFrame(cells, own.index), name)
        self._describe(pairing, name)

    def _fill(self, cells: pd.DataFrame, name: str) -> None:
        """A sheet replaces what the folders told, and must agree with what is stated."""
        for column in cells:
            new = cells[column].reindex(self.rows.index, fill_value="")
            old = self.stated.get(column, pd.Series("", new.index, dtype=object))
            both = tidy_labels(pd.concat([old, new])).to_numpy().reshape(2, -1)
            if len(torn := old.index[(both[0] != both[1]) & (both != "").all(axis=0)]):
                raise InputError(
                    f"{name} gives {self.rows['spectrum'][torn[0]]} the {column} {new[torn[0]]!r}, "
                    f"but another sheet or a pattern gives {old[torn[0]]!r}",
                    "correct one of them",
                    option="samples",
                )
            self.stated[column] = new.where(new != "", old)
        rows = self.rows.assign(**{column: self.stated[column] for column in cells})
        rows["sample"] = rows["sample"].where(rows["sample"] != "", self.rows["sample"])
        self.rows = untangled(rows, self.stated)

    def _describe(self, pairing: Pairing, name: str) -> None:
        (mine, theirs), own, other = pairing.keys, pairing.own, pairing.other
        said = [f"{name}: its {other.column!r} was matched to {own.column!r}."]
        if proposed := pairing.proposed:
            rows = own.cells.str.casefold().isin(proposed)
            partner = mine[rows].map(other.cells.groupby(theirs).first())
            pairs = dict.fromkeys(own.cells[rows] + " = " + partner)
            said.append(
                f"Proposed for {counted(len(pairs), 'name')} with another prefix, suffix or "
                f"leading zeros: {listing(pairs, 3)}. Check them."
            )
        unnamed = own.cells.where(own.cells != "", self.rows["spectrum"][own.cells.index])
        for side, names in (
            ("input", unnamed[mine.isna()]),
            ("sheet", other.cells[~theirs.isin(mine.dropna())]),
        ):
            if left := list(dict.fromkeys(filter(None, names))):
                self.unmatched.setdefault(side, []).extend(left)
                said.append(f"Left in the {side}: {listing(left, _MOST_SHOWN)}.")
        self._note(" ".join(said))

    def _nothing_in_common(self, sheet: JoinedSheet) -> InputError:
        theirs = next((names.cells for names in names_in(sheet.rows)), sheet.rows.iloc[:, 0])
        shown = listing(filter(None, theirs.unique()), 3) or "no names"
        in_order = len(sheet.rows) == len(self.rows) and "file" not in self.rows
        return InputError(
            f"no column of {sheet.name} ({shown}) can be matched to the input's "
            f"samples ({listing(self.rows['sample'].unique(), 3)})",
            "if its rows are in the table's order, give --by-position"
            if in_order
            else "correct the names, or cut them to fit with --pattern or --split",
            option="by_position" if in_order else "samples",
        )

    def _note(self, message: str) -> None:
        self.findings.append(Finding(kind="sheet", message=message))
