"""Weka's ARFF, dense or sparse. Unlike scipy's reader, this accepts repeated names and text."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.errors import InputError
from msclassify.io.atomic import replacing
from msclassify.io.rows import Row
from msclassify.io.spreadsheet import guard
from msclassify.io.tables import names
from msclassify.io.tables.grid import Grid
from msclassify.table import FeatureTable

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s*({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE | re.DOTALL)
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,{{}}]+", re.DOTALL)
# Up to a comment or the line's end. A quote that begins a value may run over several lines.
_STATEMENT = re.compile(
    rf"""((?:[^'"%\r\n]++|(?<![^\s,{{])(?:{_QUOTED})|['"])*+)[^\r\n]*+(?:\r\n?|\n|\Z)""", re.DOTALL
)
_TYPE = re.compile(r"\{.*|(numeric|real|integer|string|date)\b.*", re.IGNORECASE | re.DOTALL)
_WEIGHT = re.compile(r"\{\s*[-+.\deE]+\s*\}")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(text: str, path: Path) -> FeatureTable:
    """Numeric attributes are features. As in Weka, a nominal one that comes last is the class."""
    content = _statements(text)
    header, kinds = [], []
    for number, line in content:
        if line.lower().startswith("@data"):
            break
        if match := _ATTRIBUTE.fullmatch(line):
            name, kind = _unquoted(match[1]), match[2]
            while kind.startswith("{") and "}" not in kind:
                kind += " " + next(content, (0, "}"))[1]
            if kind.lower().startswith("relational"):
                raise InputError(
                    f"{path}, line {number}: relational attributes are not read",
                    "flatten them with Weka's filter MultiInstanceToPropositional",
                    file=path,
                )
            if not _TYPE.fullmatch(kind):
                raise InputError(
                    f"{path}, line {number}: {kind[:40]!r} is no type of attribute",
                    "write numeric, string, date or {a,b}, and put a name with spaces in quotes",
                    file=path,
                )
            header.append(name)
            kinds.append(_without_weight(kind))
        elif not line.lower().startswith("@relation"):
            raise InputError(
                f"{path}, line {number}: expected @attribute NAME TYPE, or @data", file=path
            )
    else:
        raise InputError(f"{path} has no @data line", "it is cut short, or is not ARFF", file=path)
    grid = Grid(header, _rows(content, kinds, path), path)
    numeric = np.array([kind.lower().startswith(("numeric", "real", "integer")) for kind in kinds])
    words = (names.CLASS, names.SAMPLE_NAME, names.ANY_NAME)
    numeric &= [not any(word.fullmatch(name) for word in words) for name in header]
    body, notes = range(len(grid)), np.flatnonzero(~numeric)
    labels = [grid.header[j] for j in notes]
    samples = pd.DataFrame(grid.text(body, notes), [""] * len(grid), labels)
    lowered = [label.lower() for label in labels]
    if kinds[-1].startswith("{") and "class" not in lowered:
        samples["class"] = samples.iloc[:, -1]
    keys = [lowered.index(key) for key in ("sample", "spectrum", "id", "name") if key in lowered]
    if keys:
        key = max(keys, key=lambda j: samples.iloc[:, j].is_unique)
        samples = samples.set_axis(pd.Index(samples.iloc[:, key])).drop(columns=labels[key])
    columns = np.flatnonzero(numeric)
    features = pd.DataFrame(index=[grid.header[j] for j in columns])
    return FeatureTable(grid.block(body, columns), samples, features)


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """The lines without their comments, by number."""
    number = 1
    for match in _STATEMENT.finditer(text):
        if line := match[1].strip():
            yield number, line
        number += 1 + match[1].count("\n")


def _without_weight(line: str) -> str:
    """An attribute or an instance may end in a weight such as {2}. All count alike here."""
    start = line.rfind("{")
    return line[:start].rstrip(", \t") if start > 0 and _WEIGHT.fullmatch(line, start) else line


def _rows(content: Iterator[tuple[int, str]], kinds: list[str], path: Path) -> Iterator[Row]:
    levels = {
        j: [_unquoted(token) for token in _TOKEN.findall(kind)]
        for j, kind in enumerate(kinds)
        if kind.startswith("{")
    }
    # What a sparse row leaves out is zero, or a nominal attribute's first level.
    omitted = [(levels.get(j) or ["0"])[0] for j in range(len(kinds))]
    for number, line in content:
        line = _without_weight(line)
        cells = ["" if token == "?" else _unquoted(token) for token in _TOKEN.findall(line)]
        if line.startswith("{"):
            positions, values, cells = cells[::2], cells[1::2], omitted.copy()
            valid = all(j.isdecimal() and int(j) < len(kinds) for j in positions)
            if not valid or len(positions) != len(values) or not line.endswith("}"):
                raise InputError(
                    f"{path}, line {number}: expected {{position value, ...}}", file=path
                )
            for position, value in zip(positions, values, strict=True):
                cells[int(position)] = value
        for j, allowed in levels.items():
            if j < len(cells) and cells[j] and cells[j] not in allowed:
                raise InputError(
                    f"{path}, line {number}: {cells[j]!r} is not among the values declared for "
                    f"attribute {j + 1}",
                    "correct it, or copy the file again if it is cut short",
                    file=path,
                )
        yield number, cells


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def write_arff(path: Path, table: FeatureTable) -> None:
    """Names and annotations are string attributes, and the class is nominal and last."""
    notes = table.samples.drop(columns="class", errors="ignore").reset_index()
    classes = table.samples.get("class", pd.Series("", table.samples.index))
    attributes = [(name, "string") for name in notes]
    attributes += [(name, "numeric") for name in table.features.index]
    if levels := sorted(set(classes) - {""}):
        attributes.append(("class", "{" + ",".join(map(_quoted, levels)) + "}"))
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        print("@relation", _quoted(path.stem), file=file)
        for name, kind in attributes:
            print("@attribute", _quoted(name), kind, file=file)
        print("@data", file=file)
        for text, values, label in zip(notes.to_numpy(), table.X, classes, strict=True):
            numbers = ",".join(map(repr, values.tolist())).replace("nan", "?")
            last = [_quoted(label)] if levels else []
            print(*map(_quoted, text), numbers, *last, sep=",", file=file)


def _quoted(text: str) -> str:
    text = guard(text) if text.startswith("'") else text  # readers undo the guard
    escaped = re.sub(r"[\\']", r"\\\g<0>", text)
    for letter, character in _ESCAPES.items():
        escaped = escaped.replace(character, "\\" + letter)
    return f"'{escaped}'" if text else "?"
