"""Formats that wrap their table in other lines. Each gives a ``Section`` for the one reader."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.rows import Row, clean
from msclassify.io.tables.grid import check_width, trimmed
from msclassify.io.tables.software.layouts import MWTAB, MZTAB, OLINK, Layout, headed

_MZTAB_SECTIONS = {"PRH": "PRT", "SMH": "SML", "PEH": "PEP"}  # the first with abundances counts
_MWTAB_DATA = re.compile(r"(MS_METABOLITE|NMR_METABOLITE|NMR_BINNED)_DATA_START")
_OLINK_FOOT = re.compile(
    r"(?i)(max |plate )?lod|missing data.*|normali[sz]ation|[lu]loq|assay warning|lowest quant.*"
)


class Section(NamedTuple):
    """``samples`` says what the file knows of each column of values, by the name in its header."""

    layout: Layout
    header: list[str]
    rows: Iterable[Row]
    samples: pd.DataFrame | None = None


def mztab(rows: Iterator[Row], path: Path) -> Section:
    """Each line begins with its kind. Assays are samples, and study variables their classes."""
    facts, headers, bodies = dict[str, str](), dict[str, list[str]](), dict[str, list[Row]]()
    for number, cells in rows:
        if (kind := cells[0].strip()) == "MTD" and len(cells) > 2:
            facts[cells[1].strip()] = clean(cells[2])
        elif kind in _MZTAB_SECTIONS:
            headers[kind] = trimmed(list(map(clean, cells)))
        elif kind in _MZTAB_SECTIONS.values():
            bodies.setdefault(kind, []).append((number, cells))
    for kind, body in _MZTAB_SECTIONS.items():
        if found := headed(MZTAB.quantities[0].header, headers.get(kind, [])):
            assays = _assays([match[1] for match in found.values()], facts)
            return Section(MZTAB, headers[kind], bodies.get(body, []), assays)
    raise InputError(
        f"{path} is an mzTab file without abundances for each assay",
        "export it as a complete report of quantification",
        file=path,
    )


def _assays(assays: list[str], facts: dict[str, str]) -> pd.DataFrame:
    def run(assay: str) -> str:
        return unquote(facts.get(f"{facts.get(f'{assay}-ms_run_ref')}-location", ""))

    names = [facts.get(assay) or run(assay) for assay in assays]
    if not all(names) or len(set(names)) < len(names):  # The channels of one run share its file.
        names = assays
    table = pd.DataFrame({"name": names}, assays, dtype=object)
    sources = [facts.get(f"{assay}-sample_ref", "") for assay in assays]
    if all(sources) and len(set(sources)) < len(sources):
        # Assays of one sample may differ in treatment, so they are only kept together.
        table["subject"] = [facts.get(source, source) for source in sources]
    classes: dict[str, list[str]] = {assay: [] for assay in assays}
    for key, members in facts.items():
        if match := re.fullmatch(r"(study_variable\[\d+\])-assay_refs", key):
            name = facts.get(match[1]) or facts.get(f"{match[1]}-description", match[1])
            for assay in set(re.findall(r"assay\[\d+\]", members)) & set(assays):
                classes[assay].append(name)
    if any(classes.values()):
        table["class"] = [" + ".join(each) for each in classes.values()]
    return table


def mwtab(rows: Iterator[Row], path: Path) -> Section:
    """Each factor of a sample becomes a column. The only one, if so, is also the class."""
    listed: dict[str, list[str]] = {}
    for _, cells in rows:
        if (kind := cells[0].strip()) == "SUBJECT_SAMPLE_FACTORS" and len(cells) > 3:
            listed[clean(cells[2])] = [*map(clean, cells), ""]
        elif _MWTAB_DATA.fullmatch(kind):
            break
    else:
        raise InputError(
            f"{path} is an mwTab file without a table of metabolites",
            "give the study's file of results, with a sample sheet",
            file=path,
        )
    body = []
    for row in rows:
        if row[1][0].strip() == kind.replace("START", "END"):
            break
        body.append(row)
    else:
        raise InputError(f"{path} is cut short in its table", "download it again", file=path)
    header = ["Samples", *trimmed(list(map(clean, body[0][1])))[1:]] if body else ["Samples"]
    known = [listed.get(name, [""] * 5) for name in header[1:]]
    factors = pd.DataFrame([_pairs(cells[3], "|", ":") for cells in known], dtype=object)
    others = pd.DataFrame([_pairs(cells[4], ";", "=") for cells in known], dtype=object)
    samples = factors.join(others[others.columns.difference(factors.columns, sort=False)])
    if len(varying := factors.columns[factors.nunique() > 1]) == 1:
        samples["class"] = factors[varying[0]]
    if any(subjects := [cells[1].strip("-") for cells in known]):
        samples["subject"] = subjects
    samples = samples.fillna("").set_axis(header[1:])
    values = (row for row in body[1:] if row[1][0].strip() != "Factors")
    return Section(MWTAB, header, values, samples[~samples.index.duplicated()])


def _pairs(cell: str, between: str, within: str) -> dict[str, str]:
    parts = (part.partition(within) for part in cell.split(between))
    return {key.strip(): value.strip() for key, found, value in parts if found}


def is_wide_olink(head: list[Row]) -> bool:
    """Whether rows, and not columns, are headed by the assays' names and ids."""
    return all(headed(name, (clean(cells[0]) for _, cells in head)) for name in OLINK.needs)


def wide_olink(head: list[Row], rest: Iterator[Row], path: Path) -> Section:
    """As the long form has it. Columns without an id, such as the plate's, describe the samples."""
    titles = [clean(cells[0]) for _, cells in head]

    def line(name: str) -> list[str]:
        return next((list(map(clean, head[i][1])) for i in headed(name, titles)), [])

    assays = trimmed(line("Assay"))
    about = [[*line(name), *[""] * len(assays)] for name in OLINK.about_features.values()]
    values = [j for j in range(1, len(assays)) if about[0][j]]
    notes: dict[str, list[int]] = {}
    for j in range(1, len(assays)):
        if not about[0][j]:
            notes.setdefault(assays[j], []).append(j)

    def rows() -> Iterator[Row]:
        start = max(headed("Assay|Olink ?ID|UniProt ID|Panel|Unit", titles)) + 1
        for number, cells in chain(head[start:], rest):
            if _OLINK_FOOT.fullmatch(name := clean(cells[0])):
                return
            check_width((number, cells), len(assays), path)
            said = (sorted({clean(cells[j]) for j in each} - {""}) for each in notes.values())
            own = [name, str(number), *map(" + ".join, said)]
            for j in values:
                yield number, [*own, assays[j], *(each[j] for each in about), cells[j]]

    value = "Quantified_value" if line("Unit") else "NPX"
    header = ["SampleID", "Index", *notes, "Assay", "OlinkID", "UniProt", "Panel", value]
    return Section(OLINK, header, rows())
