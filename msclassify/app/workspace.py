"""The one folder that the app reads and writes."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath

from msclassify.errors import InputError
from msclassify.io.atomic import replacing

STATE, RESULTS = ".msclassify-app", "results"
#: Windows forbids these in a name, and the first two would lead to another folder.
_FORBIDDEN = re.compile(r'[/\\:*?"<>|\x00-\x1f]')
_LONGEST_NAME = 80


class Outside(InputError):
    """A path leaves the folder."""


@dataclass(frozen=True)
class Workspace:
    """Screens and saved state know files by names that count from ``root``, with forward slashes.

    Every such name becomes a path through ``path``.
    """

    root: Path

    @classmethod
    def at(cls, folder: Path) -> "Workspace":
        """Of an existing folder."""
        if not folder.is_dir():
            raise InputError(
                f"{folder} is not a folder", "give the one that holds your studies", file=folder
            )
        return cls(folder.resolve())

    def holds(self, path: Path) -> bool:
        """Whether a path ends inside, when its links are followed."""
        # By its spelling first: on Windows, resolving a network path would contact that computer.
        spelled = Path(os.path.normpath(path))
        if "\0" in str(path) or not spelled.is_relative_to(self.root):
            return False
        return all(Path(os.path.realpath(p)).is_relative_to(self.root) for p in (path, spelled))

    def path(self, *names: str) -> Path:
        """The file or folder of this name, which need not exist."""
        if not self.holds(path := self.root.joinpath(*names)):
            raise self.outside("/".join(names))
        return Path(os.path.normpath(path))

    def name(self, path: Path) -> str:
        """The inverse of ``path``."""
        return path.relative_to(self.root).as_posix()

    def outside(self, what: str) -> Outside:
        """The refusal."""
        return Outside(
            f"{what} leads outside {self.root.name or self.root}, the only folder that the app "
            "may use; copy it into that folder, or start the app on a folder that holds both"
        )

    def write(self, name: str, text: str) -> None:
        """Replace one of the app's own files."""
        with replacing(self.path(name)) as partial:
            partial.write_text(text, encoding="utf-8")

    def members(self, name: str) -> list[Path]:
        """What a folder holds, without hidden files and links that lead outside."""
        found = self.path(name).iterdir() if self.path(name).is_dir() else ()
        shown = (p for p in found if p.name[0] != "." and (not p.is_symlink() or self.holds(p)))
        return sorted(shown, key=lambda path: path.name.casefold())

    def unused(self, folder: str, stem: str, suffix: str = "", numbered: bool = False) -> str:
        """A name that nothing in ``folder`` has yet."""
        names = (f"{stem}{f'-{n}' * (numbered or n > 1)}{suffix}" for n in count(1))
        return next(name for name in names if not os.path.lexists(self.path(folder) / name))

    def refuse_links_out(self, path: Path, deep: bool = True) -> None:
        """Raise if anything in a folder, or with ``deep`` anything below it, leads outside."""
        waiting, seen = [path], {os.path.realpath(path)}
        while waiting:
            for entry in _entries(waiting.pop()):
                # A Windows junction is a folder that does not call itself a link.
                if not (entry.is_symlink() or entry.is_dir()):
                    continue
                if not Path(real := os.path.realpath(entry)).is_relative_to(self.root):
                    raise self.outside(f"The link {self.name(Path(entry))}")
                if deep and entry.is_dir() and entry.name != STATE and real not in seen:
                    seen.add(real)
                    waiting.append(Path(entry))


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            yield from entries
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return  # Nothing can be read through it either.


def plain_name(typed: str) -> str:
    """A name for a new file or folder, as it was typed."""
    name = typed.strip()
    if not name or name[0] in ".-" or name[-1] == "." or _FORBIDDEN.search(name):
        raise InputError(
            f"“{name}” cannot be the name of a file",
            'begin with a letter or digit, and leave out / \\ : * ? " < > |',
        )
    if len(name) > _LONGEST_NAME:
        raise InputError(f"a name can have {_LONGEST_NAME} letters at most")
    return name


def name_after(path: str, otherwise: str) -> str:
    """A name for what is made from the file or folder ``path``."""
    name = _FORBIDDEN.sub("_", PurePosixPath(path).name).strip(" .-")
    return name[: _LONGEST_NAME - 20].strip(" .") or otherwise
