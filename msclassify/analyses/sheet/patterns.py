"""Columns from the parts of a path or of another column, as in ``{class}/{subject}_*``."""

import re
from collections.abc import Iterable

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.sheet import column, header_names, is_unknown
from msclassify.io.spectra.bruker_paths import split_path
from msclassify.phrases import listing

_FIELD = r"\{([^{}]+)\}"


def fields(pattern: str) -> list[str]:
    """The columns that a pattern fills, one for each pair of braces."""
    typed = re.findall(_FIELD, pattern)
    distinct = list(dict.fromkeys(typed))
    return list(map(dict(zip(distinct, header_names(distinct), strict=True)).__getitem__, typed))


def with_pattern(sheet: pd.DataFrame, pattern: str) -> pd.DataFrame:
    """Folders above the pattern, and those that Bruker's software adds below, are passed over.

    If its last part has text of its own and fits every sample's name, it is meant for those, though
    a folder such as "run.2024.1" above them may fit as well.
    """
    typed = pattern.replace("\\", "/").strip("/")
    inner, paths = _expression(typed, "[^/]", "pattern"), sheet.get("file", sheet["spectrum"])
    expression, at_end = rf"(?:.*?/)??{inner}(?:/.*)?", rf"(?:.*/)?{inner}"
    own = paths.map(_without_acquisition)
    worded = re.sub(rf"{_FIELD}|\*", "", typed.rpartition("/")[2])
    if worded and own.str.fullmatch(at_end, case=False).all():
        paths, expression = own, at_end
    found = _parts(paths, expression, pattern, "pattern")
    return untangled(sheet.assign(**found), found)


def _without_acquisition(path: str) -> str:
    return "/".join(split_path(tuple(path.split("/")))[0]) if path.endswith("/fid") else path


def with_split(sheet: pd.DataFrame, split: str) -> pd.DataFrame:
    """For ``COLUMN=PATTERN``. A row whose cell is empty stays as it is."""
    name, pattern = split_parts(split)
    cells = sheet[column(sheet, name, "--split")]
    found = _parts(cells[~is_unknown(cells)], _expression(pattern, ".", "split"), pattern, "split")
    filled = {
        field: values.reindex(sheet.index).fillna(sheet.get(field, ""))
        for field, values in found.items()
    }
    return untangled(sheet.assign(**filled), filled)


def split_parts(split: str) -> tuple[str, str]:
    """The column and the pattern."""
    if not (match := re.fullmatch(r"([^{]+)=(.+)", split, re.DOTALL)):
        raise InputError(
            f"--split needs a column and a pattern, as in 'id={{patient}}_{{day}}', not {split!r}",
            option="split",
        )
    return match[1].strip(), match[2].strip()


def untangled(sheet: pd.DataFrame, stated: Iterable[str]) -> pd.DataFrame:
    """What the folders joined and these columns tell apart is not one sample."""
    if "sample" in (stated := set(stated)) or not {"sample", "spectrum"} <= set(sheet):
        return sheet
    telling = sheet[[name for name in ("class", "subject") if name in stated]]
    counts = telling.mask(telling == "").groupby(sheet["sample"]).transform("nunique")
    return sheet.assign(sample=sheet["sample"].mask(counts.gt(1).any(axis=1), sheet["spectrum"]))


def _expression(pattern: str, letter: str, option: str) -> str:
    pieces = re.split(r"(\{[^{}]+\}|\*)", pattern)
    if not fields(pattern) or re.search("[{}]", "".join(pieces[::2])) or "file" in fields(pattern):
        raise InputError(
            f"--{option} needs names in braces, as in '{{class}}_{{subject}}', not {pattern!r}",
            option=option,
        )
    return "".join(
        re.escape(piece) if i % 2 == 0 else f"{letter}*" if piece == "*" else f"({letter}+?)"
        for i, piece in enumerate(pieces)
    )


def _parts(cells: pd.Series, expression: str, pattern: str, option: str) -> dict[str, pd.Series]:
    """A field that is named again goes on: with the text between two neighbours, or else "_"."""
    matches = list(map(re.compile(expression, re.IGNORECASE).fullmatch, cells))
    if lost := [cell for cell, match in zip(cells, matches, strict=True) if match is None]:
        raise InputError(
            f"--{option} {pattern!r} does not fit {listing(dict.fromkeys(lost), 3)}",
            "write a {name} or * for each part",
            option=option,
        )
    names, between = fields(pattern), re.split(_FIELD, pattern.replace("\\", "/"))[::2]
    found: dict[str, pd.Series] = {}
    for j, name in enumerate(names):
        part = pd.Series([match[j + 1] for match in matches if match], cells.index, dtype=object)
        joint = between[j] if names[j - 1] == name and "*" not in between[j] else "_"
        found[name] = found[name] + joint + part if name in found else part
    return found
