"""A command as data: what the screens ask for, what is run, and the line that repeats it."""

import os
import re
import shlex
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, model_validator

from msclassify.app.confinement import check_input
from msclassify.app.options import options_of
from msclassify.app.workspace import Workspace
from msclassify.cli.options import given
from msclassify.config.discovery import Discovery
from msclassify.config.file import load_config
from msclassify.errors import InputError

CommandName: TypeAlias = Literal[
    "process",
    "sheet",
    "explore",
    "discover",
    "compare",
    "evaluate",
    "adapt",
    "library",
    "predict",
    "identify",
]
Value: TypeAlias = bool | int | float | str | list[str]
Options: TypeAlias = dict[str, Value]
_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:+-]+")


class Command(BaseModel, frozen=True):
    """Paths count from the workspace. ``model`` is a model's file, or a library's.

    Only a command that removes a library's entries has no ``input``.
    """

    name: CommandName
    input: str = ""
    out: str
    model: str | None = None
    samples: str | None = None
    config: str | None = None
    options: Options = {}
    force: bool = False

    @model_validator(mode="after")
    def _takes_its_options(self) -> Self:
        if unknown := self.options.keys() - options_of(self.name).keys():
            raise ValueError(f"the app gives {self.name} no option {min(unknown)}")
        return self

    @property
    def updates(self) -> bool:
        """Whether it changes the library ``out``, where others make their output anew."""
        return bool(self.options.get("add") or self.options.get("remove"))

    def files_in(self, workspace: Workspace) -> list[Path]:
        """What it would read besides its input and sheet."""
        known = options_of(self.name)
        values = [str(v) for name, v in self.options.items() if known[name].may_name_a_file]
        paths = map(workspace.path, filter(None, [self.model, self.config, *values]))
        return [path for path in paths if os.path.lexists(path)]

    def arguments(self) -> list[str]:
        """Those of the command line, to be given in the workspace."""
        words = [self.name, *map(_not_an_option, filter(None, [self.model, self.input]))]
        words, known = [*words, "-o", self.out], options_of(self.name)
        for name, value in self._named().items():
            for each in value if isinstance(value, list) else [value]:
                words.append(known[name].flag if name in known else f"--{name}")
                words += [str(each)] * (each is not True)
        return words

    def line(self, windows: bool = os.name == "nt") -> str:
        """Quoted for a shell, or for the Command Prompt of ``windows``."""
        quote = _for_command_prompt if windows else shlex.quote
        return " ".join(map(quote, ["msclassify", *self.arguments()]))

    def keywords(self) -> dict[str, Any]:
        """The same, for the Python function that the command calls."""
        known: dict[str, Any] = self._named() | {"input": self.input or None, "out": self.out}
        paths = {name for name in ("input", "out", "samples", "config") if known.get(name)}
        return given(known | {name: Path(known[name]) for name in paths})

    def check(self, workspace: Workspace) -> None:
        """Raise unless all that it reads and writes lies in the workspace."""
        for path in self.files_in(workspace):
            workspace.refuse_links_out(path)
        if self.config and load_config(workspace.path(self.config)).discover != Discovery():
            raise InputError(f"{self.config} may hold only [preprocessing], which names no file")
        if self.input:
            check_input(workspace, self.input, self.samples)
        out = workspace.path(self.out)
        workspace.refuse_links_out(out)
        if out != workspace.root:  # Pages and notes go beside a file.
            workspace.refuse_links_out(out.parent, deep=False)

    def _named(self) -> dict[str, Any]:
        named: dict[str, Any] = {"samples": self.samples, "config": self.config}
        named |= self.options | {"force": self.force}
        return {name: v for name, v in named.items() if v is not None and v is not False}


def _not_an_option(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path


def _for_command_prompt(word: str) -> str:
    """``subprocess.list2cmdline`` quotes for the program alone: cmd.exe would act on & and %.

    Within double quotes only % is special. A quote is doubled, since cmd.exe knows no backslash.
    """
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    parts = (re.sub(r'(\\+)("|$)', r"\1\1\2", part).replace('"', '""') for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)
