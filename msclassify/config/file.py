"""All settings of a run, from a TOML file and from options."""

import csv
import io
import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias

import tomli_w

from msclassify.config.discovery import Discovery
from msclassify.config.microarray import Microarray
from msclassify.config.preprocessing import Preprocessing
from msclassify.errors import InputError

#: A TOML file, or its tables.
ConfigSource: TypeAlias = str | os.PathLike[str] | Mapping[str, Mapping[str, object]]
_LISTS = ("classes", "merge", "method", "features", "covariates", "confounders", "estimators")


@dataclass(frozen=True)
class Config:
    """One attribute for each table of the file. ``methods`` holds parameters by method name."""

    discover: Discovery = field(default_factory=Discovery)
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    microarray: Microarray = field(default_factory=Microarray)
    methods: dict[str, dict[str, object]] = field(default_factory=dict)

    def updated(self, tables: Mapping[str, Any]) -> "Config":
        """A copy with the values of these tables put in."""
        known = [table.name for table in fields(self)]
        changes: dict[str, Any] = {}
        for name, values in tables.items():
            if name not in known or not isinstance(values, Mapping):
                homes = ", ".join(f"[{table}]" for table in known)
                raise InputError(
                    f"{name!r} is not one of the tables {homes}", "settings go under them"
                )
            if name == "methods":
                if not all(isinstance(parameters, Mapping) for parameters in values.values()):
                    raise InputError("parameters go under their method's name, as in [methods.svm]")
                changes[name] = self.methods | {
                    method: dict(each) for method, each in values.items()
                }
            else:
                changes[name] = getattr(self, name).updated(_as_lists(values))
        return replace(self, **changes)

    def as_dict(self) -> dict[str, dict[str, Any]]:
        """The tables as the file holds them."""
        sections = {
            name: getattr(self, name).as_dict()
            for name in ("discover", "preprocessing", "microarray")
        }
        return {**sections, "methods": self.methods}

    def as_toml(self) -> str:
        """A file that repeats the run."""
        return tomli_w.dumps(self.as_dict())


def load_config(source: ConfigSource | None, **options: Any) -> Config:
    """Defaults, then a file (or its tables), then the options that are not None."""
    config = Config()
    if isinstance(source, Mapping):
        config = config.updated(source)
    elif not isinstance(source, str | os.PathLike | None):
        raise InputError("config must be a TOML file, or a dictionary of its tables")
    elif source is not None:
        try:
            config = config.updated(tomllib.loads(Path(source).read_text(encoding="utf-8-sig")))
        except UnicodeDecodeError:
            raise InputError(
                f"{source} is not UTF-8, as TOML must be", "save it as UTF-8"
            ) from None
        except (OSError, tomllib.TOMLDecodeError, InputError) as error:
            raise InputError(f"{source}: {error}") from error
    given = {name: value for name, value in options.items() if value is not None}
    return config.updated({"discover": given})


def _as_lists(values: Mapping[str, Any]) -> dict[str, Any]:
    """Lists may be typed as a row of a CSV file, such as a,"b, c". Their items may be numbers."""
    lists = {}
    if isinstance(values.get("where"), str):  # A value may hold a comma.
        lists["where"] = [values["where"]]
    for name in _LISTS:
        if name in values:
            items = split_list(values[name]) if isinstance(values[name], str) else values[name]
            if hasattr(items, "__iter__"):
                lists[name] = list(dict.fromkeys(filter(None, (str(i).strip() for i in items))))
    if isinstance(positive := values.get("positive"), Integral):  # as labels in memory may be
        return {**values, **lists, "positive": str(positive)}
    return {**values, **lists}


def split_list(text: str) -> list[str]:
    """The items of "a,b". One that holds a comma stands in double quotes."""
    return [item for row in csv.reader(text.splitlines(), skipinitialspace=True) for item in row]


def joined_list(items: Iterable[str]) -> str:
    """The inverse of ``split_list``."""
    csv.writer(text := io.StringIO(), lineterminator="").writerow(items)
    return text.getvalue()


def one_or_more(given: str | Iterable[str] | None) -> list[str]:
    """A keyword that takes a text, several, or none."""
    if given is None:
        return []
    return [str(text) for text in ([given] if isinstance(given, str | int) else given)]
