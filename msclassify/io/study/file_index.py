"""Which of a study's files a sheet means by a name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from msclassify.io.spectra.registry import stem

Key = tuple[str, ...]


class FileIndex:
    """Finds a file by its path, by the end of its path, without its suffix, or by its folder."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files = list(files)
        self._known = set(self._files)
        self._whole: dict[Key, dict[str, list[str]]] = {}
        self._endings: dict[Key, dict[str, list[str]]] = {}

    def find(self, name: str) -> list[list[str]]:
        """The files of each file or folder that ``name`` fits; several mean it is ambiguous."""
        parts = tuple(
            p.strip() for p in re.split(r"[\\/]", name) if p.strip() not in ("", ".", "..")
        )
        if (path := "/".join(parts)) in self._known:
            return [[path]]
        if not self._whole:
            self._build()
        key = folded(parts)
        fits = self._whole.get(key) or self._endings.get(key)
        # A path from another computer ends with the whole of the path here.
        for start in range(1, len(key)):
            fits = fits or self._whole.get(key[start:])
        fits = fits or {}
        as_spelled = {t: files for t, files in fits.items() if path in (t, stem(t))}
        return [list(files) for files in dict.fromkeys(map(tuple, (as_spelled or fits).values()))]

    def _build(self) -> None:
        under: dict[str, list[str]] = defaultdict(list)
        for file in self._files:
            parts = file.split("/")
            for end in range(1, len(parts) + 1):
                under["/".join(parts[:end])].append(file)
        for target, files in under.items():
            *folders, last = folded(target.split("/"))
            for name in {last, stem(last), re.sub(r"\.(gz|zip)$", "", last)}:
                self._whole.setdefault((*folders, name), {})[target] = files
                for start in range(1, len(folders) + 1):
                    self._endings.setdefault((*folders[start:], name), {})[target] = files


def folded(parts: Iterable[str]) -> Key:
    """macOS stores accented names decomposed, and Windows ignores case."""
    return tuple(unicodedata.normalize("NFC", part).casefold() for part in parts)
