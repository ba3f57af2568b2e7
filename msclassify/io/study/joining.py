"""Joining a sample sheet to a study's spectra by name."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.origins import ORIGINS, origins_of
from msclassify.io.spectra.registry import stem
from msclassify.io.study.file_index import FileIndex
from msclassify.io.study.sources import Source
from msclassify.phrases import listing, unique_names

Pairs = list[tuple[int, int]]
"""A sheet's row number with the position of one of its spectra among the sources."""


def files_of_rows(
    names: Mapping[int, str],
    files: Sequence[str],
    path: Path,
    lenient: bool = False,
    may_mean: Callable[[str, str], bool] | None = None,
) -> dict[int, list[str]]:
    """The files that each row names. If ``lenient``, rows that name none are passed over.

    ``may_mean`` can rule out that a name stands for a file.
    """
    index, found, missing = FileIndex(files), {}, []
    for row, name in names.items():
        fits = [fit for fit in index.find(name) if not may_mean or may_mean(name, fit[0])]
        if len(fits) > 1:
            raise InputError(
                f"{path}, row {row}: {name!r} fits {listing(fit[0] for fit in fits)}",
                "write the file's folder and suffix too",
                file=path,
            )
        if fits:
            found[row] = fits[0]
        else:
            missing.append(f"row {row} ({name or 'no file given'})")
    if missing and not lenient:
        raise InputError(
            f"{path} names files that are not there: {listing(missing)}. Paths count from the "
            "sheet's folder",
            "correct them or delete the rows",
            file=path,
        )
    return found


def pair(
    sheet: pd.DataFrame,
    sources: Sequence[Source],
    names: pd.DataFrame,
    path: Path,
    lenient: bool = False,
) -> Pairs:
    """Each row with its spectra among ``sources``, whose files need not be on this computer."""
    if "file" not in sheet:
        return pair_by_name(sheet, sources, names, path, lenient)
    files = list(dict.fromkeys(source.file for source in sources))
    return pair_by_file(
        sheet, files_of_rows(sheet["file"].to_dict(), files, path, lenient), sources, path
    )


def pair_by_file(
    sheet: pd.DataFrame, files: Mapping[int, list[str]], sources: Sequence[Source], path: Path
) -> Pairs:
    """Each row with its files' spectra, or with the one that its ``spectrum`` cell names."""
    held: dict[str, list[int]] = defaultdict(list)
    parts: dict[tuple[str, str], list[int]] = defaultdict(list)
    named = {file for names in files.values() for file in names}
    for i, source in enumerate(sources):
        file, member = source.file, True
        while member:  # An archive's members are also found under the archive.
            if file in named:
                held[file].append(i)
            file, slash, _ = file.rpartition("/")
            member = bool(slash)
        for label in _labels(source):
            parts[source.file, label].append(i)
    wanted = sheet["spectrum"].to_dict() if "spectrum" in sheet else {}
    samples = sheet["sample"].to_dict() if "sample" in sheet else {}
    pairs: Pairs = []
    for row, names in files.items():
        for file in names:
            found = held[file]
            if not found:
                raise InputError(f"{path}, row {row}: {file} holds no spectra", file=path)
            if sources[found[0]].part and wanted.get(row):
                found = parts.get((file, wanted[row].casefold()), [])
            elif sources[found[0]].part:
                found = parts.get((file, samples.get(row, "").casefold()), found)
            if not found:
                inside = [sources[i] for i in held[file]]
                raise InputError(
                    f"{path}, row {row}: {file} has no spectrum {wanted[row]!r}; "
                    + (inside[-1].problem or f"it has {listing(s.part for s in inside)}")
                )
            pairs += [(row, i) for i in found]
    return pairs


def pair_by_name(
    sheet: pd.DataFrame, sources: Sequence[Source], names: pd.DataFrame, path: Path, lenient: bool
) -> Pairs:
    """For a sheet without ``file``: each row with the spectra that its name stands for."""
    if (key := next((c for c in ("spectrum", "sample") if c in sheet), None)) is None:
        # A collection's own table, which may list more than was downloaded.
        key, lenient = _naming_column(sheet, sources, names, path), True
    lookups: list[dict[str, list[int]]] = [defaultdict(list) for _ in range(3)]
    for i, (source, spectrum, sample) in enumerate(
        zip(sources, names["spectrum"], names["sample"], strict=True)
    ):
        first, second = (spectrum, sample) if key == "spectrum" else (sample, spectrum)
        lookups[0][first].append(i)
        lookups[1][second].append(i)
        for label in _labels(source):
            lookups[2][label].append(i)
    pairs: Pairs = []
    rest = {}
    for row, name in sheet[key].items():
        found = lookups[0].get(name) or lookups[1].get(name) or lookups[2].get(name.casefold(), [])
        files = {sources[i].file for i in found}
        if len(files) > 1 and name not in lookups[0] and name not in lookups[1]:
            raise InputError(
                f"{path}, row {row}: {name!r} is in {listing(sorted(files))}",
                "add a column 'file'",
                file=path,
            )
        pairs += [(row, i) for i in found]
        if not found:
            rest[row] = name
    by_file = files_of_rows(rest, list(dict.fromkeys(s.file for s in sources)), path, lenient)
    return sorted(pairs + pair_by_file(sheet[[]], by_file, sources, path))


def _naming_column(
    sheet: pd.DataFrame, sources: Sequence[Source], names: pd.DataFrame, path: Path
) -> str:
    """The one column, such as ``code``, in which the spectra's names mostly are."""
    aliases = [
        {
            spectrum,
            sample,
            source.part,
            *(form(p) for p in source.file.split("/")[-5:] for form in (str, stem)),
        }
        - {""}
        for source, spectrum, sample in zip(
            sources, names["spectrum"], names["sample"], strict=True
        )
    ]
    named = {
        key: sum(not cells.isdisjoint(own) for own in aliases)
        for key in sheet
        if key != "class" and 2 * len(cells := set(sheet[key])) > len(sheet)
    }
    least = min(len(sources), len(sheet)) / 2
    best = [key for key in named if named[key] == max(named.values()) >= least]
    if not best:
        raise InputError(f"{path} needs a column 'file' that names each spectrum's file", file=path)
    if rivals := [key for key in best if not sheet[key].equals(sheet[best[0]])]:
        raise InputError(
            f"both {best[0]!r} and {rivals[0]!r} could name the spectra",
            "head the right one 'file' or 'sample'",
            file=path,
        )
    return str(best[0])


def _labels(source: Source) -> set[str]:
    return {label.casefold() for label in (source.title, source.spot, source.id) if label}


def joined(
    sheet: pd.DataFrame, pairs: Pairs, sources: Sequence[Source], names: pd.DataFrame, path: Path
) -> pd.DataFrame:
    """One row a pair, then one for each spectrum that no row names. The index is the source's."""
    rows, named = [row for row, _ in pairs], [i for _, i in pairs]
    omitted = sorted(set(range(len(sources))) - set(named))
    order = named + omitted
    frame = sheet.loc[rows].reset_index(drop=True).reindex(range(len(order)), fill_value="")
    frame = frame.reindex(
        columns=list(dict.fromkeys(["file", "spectrum", "sample", *sheet])), fill_value=""
    )
    frame = frame.astype(object)
    defaults = names.iloc[order].reset_index(drop=True)
    if "class" in frame:
        # A folder whose spots the sheet gives different classes is a plate, not a sample.
        spans = frame["class"].where(frame["class"] != "").groupby(defaults["sample"])
        defaults["sample"] = defaults["sample"].where(
            spans.transform("nunique") < 2, defaults["alone"]
        )
    frame["file"] = [sources[i].file for i in order]
    unstated, origin = frame["sample"].to_numpy() == "", origins_of(defaults, ["sample"])["sample"]
    frame[ORIGINS] = ("sample=" + origin).where(unstated, "")
    frame["sample"] = frame["sample"].where(frame["sample"] != "", defaults["sample"])
    clash = (frame.index >= len(rows)) & frame["sample"].isin(frame["sample"][: len(rows)])
    frame.loc[clash, "sample"] += " (not in the sheet)"
    own = (frame["spectrum"] != "") & ~frame["spectrum"].duplicated(keep=False)
    frame["spectrum"] = unique_names(list(frame["spectrum"].where(own, defaults["spectrum"])))
    _refuse_conflicts(frame.iloc[: len(rows)], rows, [sources[i] for i in named], path)
    frame.index = pd.Index(order)
    return frame


def _refuse_conflicts(
    frame: pd.DataFrame, rows: list[int], sources: list[Source], path: Path
) -> None:
    classes = list(frame["class"]) if "class" in frame else [""] * len(rows)
    samples = list(frame["sample"])
    spectra = [
        f"{s.file} ({s.part}, number {s.position + 1})" if s.part else s.file for s in sources
    ]
    shared = [key if source.part else "" for key, source in zip(spectra, sources, strict=True)]
    for what, keys, values, advice in (
        ("the sample {} has the classes", samples, classes, "a sample has one class"),
        ("{} is listed with the classes", spectra, classes, "a spectrum has one class"),
        ("{} is listed for the samples", shared, samples, "name each in a column 'spectrum'"),
    ):
        seen: dict[str, dict[str, int]] = defaultdict(dict)
        for row, key, value in zip(rows, keys, values, strict=True):
            if key and value:
                seen[key].setdefault(value, row)
        faults = [
            f"{what.format(key)} "
            + " and ".join(f"{v} (row {r})" for v, r in list(found.items())[:3])
            for key, found in seen.items()
            if len(found) > 1
        ]
        if faults:
            raise InputError(f"{listing(faults, 3)}", advice, file=path)


def omission(sources: Sequence[Source], files: Sequence[str], path: Path) -> list[Finding]:
    """The finding on spectra and whole ``files`` that the sheet does not name, if there are any."""
    names = [f"{s.file} ({s.part})" if s.part else s.file for s in sources] + list(files)
    message = f"{path.name} omits {len(names):,} of the spectra or files: {listing(names)}."
    return [{"kind": "omitted", "message": message}] if names else []


def once_each(pairs: Pairs, sheet: pd.DataFrame, sources: Sequence[Source], path: Path) -> Pairs:
    """The pairs without repeats, for a store, where a spectrum has one row and no more."""
    first: dict[int, int] = {}
    stated = sheet.reindex(columns=["sample", "class"], fill_value="")
    for row, i in pairs:
        if (other := first.setdefault(i, row)) != row and (
            stated.loc[row] != stated.loc[other]
        ).any():
            raise InputError(
                f"rows {other} and {row} both name {sources[i].file}",
                "delete one of them",
                file=path,
            )
    return [(row, i) for i, row in first.items()]
