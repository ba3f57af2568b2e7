"""``--columns``: where m/z and intensity are in text files that do not say."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from msclassify.errors import InputError
from msclassify.phrases import listing

#: Such as ``"mz=1,intensity=2"`` or ``{"mz": "Mass", "intensity": "Height"}``.
Columns: TypeAlias = str | Mapping[str, int | str]
EXAMPLE = "--columns mz=1,intensity=2"
_KEY = re.compile(r"(?i)(?:^|,)\s*(m/?z|intensity)\s*=")


class UnclearColumns(InputError):
    """A text file has columns, but nothing tells which hold m/z and intensity."""

    @classmethod
    def of(cls, path: Path, cause: str, names: list[str]) -> "UnclearColumns":
        """With the columns' ``names``, or their first values, by number."""
        shown = listing((f"{i} {name[:30]!r}" for i, name in enumerate(names, 1)), 12)
        return cls(
            f"{path} {cause} (its columns: {shown})",
            f"name them by number or header, as in {EXAMPLE}",
            file=path,
            option="columns",
        )


@dataclass(frozen=True)
class StatedColumns:
    """Each is a header or a number from 1. ``intensity`` may be a range, such as ``2-9``."""

    mz: str
    intensity: str

    @classmethod
    def of(cls, given: Columns | None) -> "StatedColumns | None":
        """From the option."""
        if given is None:
            return None
        if isinstance(given, Mapping):
            before, pairs = "", list(given.items())
        else:
            before, *parts = _KEY.split(str(given))
            pairs = list(zip(parts[::2], parts[1::2], strict=True))
        named = {str(key).lower().replace("/", ""): str(value).strip() for key, value in pairs}
        if before or len(pairs) != 2 or not (named.get("mz") and named.get("intensity")):
            raise InputError(
                f"--columns must name one column of m/z and one of intensity, not {given!r}",
                f"write it as in {EXAMPLE}",
                option="columns",
            )
        return cls(named["mz"], named["intensity"])

    def among(self, header: list[str], width: int) -> tuple[int, list[int]] | None:
        """Their positions from 0; None if a file lacks one, or they are the same."""
        mz, intensity = (_positions(name, header, width) for name in (self.mz, self.intensity))
        return (mz[0], intensity) if len(mz) == 1 and intensity and mz[0] not in intensity else None

    def __str__(self) -> str:
        return f"mz={self.mz},intensity={self.intensity}"


def _positions(name: str, header: list[str], width: int) -> list[int]:
    if numbers := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", name):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        return list(range(first - 1, last)) if 1 <= first <= last <= width else []
    found = [i for i, cell in enumerate(header[:width]) if cell.casefold() == name.casefold()]
    return found if len(found) == 1 else []
