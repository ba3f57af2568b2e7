"""Where each fact about a measurement comes from.

A fact is *stated* by the user, *recorded* in a file, or *guessed* from folders or from a sheet that
merely lies nearby. Each measurement has a cell such as "class=guessed spot=recorded". The fact
"sheet" stands for every column that is not listed, and if it is not listed either, they are stated.
"""

from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from msclassify.arrays import Mask

Origin: TypeAlias = Literal["stated", "recorded", "guessed"]
ORIGINS = "fact_origins"
_WEAKEST_FIRST: tuple[Origin, ...] = ("guessed", "recorded", "stated")


def marked(
    table: pd.DataFrame, fact: str, origin: Origin, rows: Mask | bool = True
) -> pd.DataFrame:
    """``table`` with this origin for one fact, in some ``rows``."""
    cells = table.get(ORIGINS, pd.Series("", table.index, dtype=object))
    changed = {
        cell: " ".join(map("=".join, sorted((_parsed(cell) | {fact: origin}).items())))
        for cell in cells.unique()
    }
    chosen = np.broadcast_to(rows, len(table))
    return table.assign(**{ORIGINS: cells.mask(chosen, cells.map(changed)).astype(object)})


def origins_of(table: pd.DataFrame, facts: list[str]) -> pd.DataFrame:
    """A row for each of ``table``'s, and a column for each fact."""
    code, cells = pd.factorize(table.get(ORIGINS, pd.Series("", table.index)))
    rows = [
        [each.get(f, each.get("sheet", "stated")) for f in facts] for each in map(_parsed, cells)
    ]
    return pd.DataFrame(rows, columns=facts, dtype=object).iloc[code].set_axis(table.index)


def weakest(origins: pd.DataFrame) -> Origin:
    """The least sure among them."""
    return next((name for name in _WEAKEST_FIRST if (origins == name).any(axis=None)), "stated")


def _parsed(cell: str) -> dict[str, str]:
    return {fact: origin for fact, _, origin in (each.partition("=") for each in cell.split())}
