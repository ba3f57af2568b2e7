"""Orange's tables: a line of names, one of types and one of roles, or all three as ``cD#name``."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.numerals import is_numeric
from msclassify.io.rows import Row
from msclassify.io.tables import names
from msclassify.io.tables.grid import Grid, trimmed
from msclassify.table import FeatureTable

_NUMERIC = {"c", "continuous", "numeric", "n"}
_STRING = {"s", "string", "text"}
_TYPES = _NUMERIC | _STRING | {"d", "discrete", "categorical", "t", "time"}
_ROLES = {"c": "class", "m": "meta", "i": "ignore", "w": "weight"}
_PREFIX = re.compile(r"(?=[^#])([cmiw]?)([CDST]?)([cmiw]?)#(.+)", re.DOTALL)


class Column(NamedTuple):
    """``kind`` is "" where it is left to the values. ``notes`` are the ``key=value`` flags."""

    name: str
    kind: str
    role: str
    notes: dict[str, str]


def read_orange(
    head: list[Row], rest: Iterator[Row], path: Path, semicolons: bool
) -> FeatureTable | None:
    """None unless the first rows, ``head``, are Orange's. Numeric attributes are the features."""
    for start in range(len(head)):  # Titles may stand above.
        if found := _three_lines(head[start:]) or _one_line(head[start:]):
            columns, skipped = found[0], start + found[1]
            break
    else:
        return None
    grid = Grid([column.name for column in columns], chain(head[skipped:], rest), path, semicolons)
    body, features, others = range(len(grid)), list[int](), list[int]()
    for j, column in enumerate(columns):
        numeric = column.kind in _NUMERIC or not (column.kind or grid.is_text[:, j].any())
        if numeric and not column.role and not names.CLASS.fullmatch(column.name):
            features.append(j)
        elif column.role not in ("ignore", "weight"):
            others.append(j)
    if not features:
        raise InputError(
            f"{path} has no continuous attribute", "mark the features as 'continuous'", file=path
        )
    down = pd.DataFrame(grid.text(body, others), [""] * len(grid), others).replace(["?", "~"], "")
    strings = [j for j in others if columns[j].kind in _STRING and columns[j].role != "class"]
    keys = [j for j in others if columns[j].role != "class" and _names_rows(columns[j].name)]
    keys += [j for j in strings if down[j].is_unique]
    if keys:
        down = down.set_axis(pd.Index(down[keys[0]], name=grid.header[keys[0]])).drop(
            columns=keys[0]
        )
    classes = [j for j in others if columns[j].role == "class" and columns[j].kind not in _NUMERIC]
    labels = down[classes[0]].to_numpy() if classes else None
    down.columns = [grid.header[j] for j in down]
    across = pd.DataFrame([columns[j].notes for j in features], [grid.header[j] for j in features])
    values, across = grid.block(body, features), across.fillna("")
    if labels is None and "class" in across:  # Genes in rows, as from Orange's GEO widget.
        return FeatureTable(values.T, across, down)
    if labels is not None:
        down = down.drop(columns=[name for name in down if name.lower() == "class"])
        down["class"] = labels
    return FeatureTable(values, down, across)


def _names_rows(header: str) -> bool:
    return header.lower() in ("id", "name") or bool(names.SAMPLE_NAME.fullmatch(header))


def _three_lines(head: list[Row]) -> tuple[list[Column], int] | None:
    if len(head) < 3 or len(trimmed(head[0][1])) < 2:
        return None
    header, kinds = trimmed(head[0][1]), [cell.strip() for cell in head[1][1]]
    # A discrete attribute may list its values in place of its type.
    known = [kind in _TYPES or not kind or " " in kind for kind in kinds]
    spelled_out = 2 * kinds.count("continuous") > len(kinds)
    if not (spelled_out or (_NUMERIC & set(kinds) and all(known))):
        return None
    kinds = [kind if is_known else "" for kind, is_known in zip(kinds, known, strict=True)]
    flags = [re.findall(r"(?:\\ |\S)+", cell) for cell in head[2][1]]
    skipped = 3
    if not all(map(_is_flag, chain(*flags))):
        # With no roles the third line is empty. Without it, c and t may be a row of classes.
        if head[2][0] == head[1][0] + 1 and "continuous" not in kinds:
            return None
        if any(is_numeric([cell]) for cell in head[2][1]):
            flags, skipped = [], 2
    columns = []
    for j, name in enumerate(header):
        own = [f.replace("\\ ", " ") for f in (flags[j] if j < len(flags) else ()) if _is_flag(f)]
        role = next((_ROLES.get(flag, flag) for flag in own if "=" not in flag), "")
        notes = dict(flag.split("=", 1) for flag in own if "=" in flag)
        columns.append(Column(name, kinds[j] if j < len(kinds) else "", role, notes))
    return columns, skipped


def _is_flag(word: str) -> bool:
    return word in _ROLES or word in _ROLES.values() or "=" in word


def _one_line(head: list[Row]) -> tuple[list[Column], int] | None:
    header = trimmed(head[0][1]) if head else []
    marked = [_PREFIX.fullmatch(cell.strip()) for cell in header]
    # Samples may be called C#1 or S#2.
    if not any(m and m[2] and (m[1] or m[3]) for m in marked):
        return None
    return [
        Column(m[4], m[2].lower(), _ROLES.get(m[1] or m[3], ""), {})
        if m
        else Column(cell, "", "", {})
        for cell, m in zip(header, marked, strict=True)
    ], 1
