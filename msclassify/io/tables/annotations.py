"""What the caller says of a table's samples: a sheet, a CLS file, a frame, or mere labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.sheet import (
    IN_MEMORY,
    NO_SHEET,
    Samples,
    as_frame,
    as_text,
    by_position,
    load_sheet,
    path_of,
)
from msclassify.io.tables import join
from msclassify.io.tables.cls import read_cls
from msclassify.io.tables.hints import Hints, folded
from msclassify.io.text import suffix
from msclassify.phrases import listing


@dataclass(frozen=True, eq=False)
class Annotations:
    """A ``sheet`` is joined by name. Only ``rows``, which have no names, go by position."""

    path: Path = IN_MEMORY
    sheet: pd.DataFrame | None = None
    rows: pd.DataFrame | None = None
    index: pd.Index | None = None

    @classmethod
    def of(cls, samples: Samples | None, named_rows: bool = True) -> "Annotations":
        """For a table whose rows have names, or for an array."""
        if samples is None or samples is NO_SHEET:
            return cls()
        if path := path_of(samples):
            if suffix(path) == ".cls":
                return cls(path, rows=as_frame(read_cls(path)))
            return (
                cls(path, load_sheet(samples)[0])
                if named_rows
                else cls(path, rows=load_sheet(samples)[0])
            )
        frame = as_frame(samples)
        if not named_rows or not isinstance(samples, pd.DataFrame | pd.Series | Mapping):
            return cls(rows=frame)
        return cls(sheet=load_sheet(frame)[0], rows=frame, index=as_text(frame.iloc[:, :0]).index)

    def hints(self, hints: Hints) -> Hints:
        """With what these tell of the table's samples."""
        if self.sheet is None:
            return replace(hints, n_samples=None if self.rows is None else len(self.rows))
        names = [self.sheet[key] for key in join.key_columns(self.sheet)]
        return replace(hints, samples=tuple(map(folded, names)))

    def names_any(self, notes: pd.DataFrame) -> bool:
        """Whether the sheet is about this table."""
        return self.sheet is not None and bool(join.matches(notes, self.sheet))

    def put_in(
        self, notes: pd.DataFrame, *, strict: bool = True, may_list_more: bool = False
    ) -> pd.DataFrame:
        """The table's own ``notes``, with these columns in place of those of the same name."""
        if self.sheet is not None and not self._same_index(notes):
            sheet = self._by_index(notes, self.sheet)
            return join.join(notes, sheet, self.path, strict=strict, may_list_more=may_list_more)
        if self.rows is None:
            return notes
        if len(self.rows) != len(notes) and self.path != IN_MEMORY:
            raise InputError(
                f"{self.path} labels {len(self.rows)} samples, but the table has {len(notes)}",
                "give the file that belongs to this table",
                file=self.path,
            )
        rows = by_position(self.rows, len(notes), "samples in the table")
        if self.sheet is None and self.rows.index.dtype.kind not in "iu":
            notes = notes.set_axis(as_text(self.rows.iloc[:, :0]).index)
        return notes.assign(**{name: rows[name].to_numpy() for name in rows})

    def _by_index(self, notes: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
        """A frame is joined by its index, unless one of its columns names more of the samples."""
        if self.index is None or self.rows is None:
            return sheet
        by_column = max((match.found for match in join.matches(notes, sheet)), default=0)
        if not by_column and not notes.index.isin(self.index).any():
            raise InputError(
                f"samples is joined by index, but its own ({listing(self.index, 3)}) names none "
                f"of the table's samples ({listing(notes.index, 3)})",
                "give both the same index, or join by position with .to_numpy()",
            )
        if notes.index.isin(self.index).sum() < by_column:
            return sheet
        return by_position(self.rows, len(self.index), "names").assign(spectrum=self.index)

    def _same_index(self, notes: pd.DataFrame) -> bool:
        """Then even names that repeat, as those of replicates may, are in no doubt."""
        return (
            self.index is not None and self.index.has_duplicates and self.index.equals(notes.index)
        )
