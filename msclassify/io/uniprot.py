"""UniProt's downloads as Text, TSV or Excel, XML and JSON: sequences, and how they mature."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from msclassify.errors import InputError
from msclassify.io.rows import Row, clean

#: The features that bear on a mass, by their keys in Text and TSV and their types in XML and JSON.
_KINDS = {
    **dict.fromkeys(("chain", "peptide"), "chain"),
    **dict.fromkeys(("signal", "signal peptide", "transit", "transit peptide"), "leader"),
    **dict.fromkeys(("disulfid", "disulfide bond"), "disulfide"),
}
_FEATURE = re.compile(
    r'\b(CHAIN|PEPTIDE|SIGNAL|TRANSIT|DISULFID) +(\S+?)\.\.([^\s;]+);?(?:\s+/note="([^"]*)")?'
)
_ID_LINE = re.compile(r"ID {3}\S+ +(Unr|R)eviewed;")


class Feature(NamedTuple):
    """Residues ``first`` to ``last``, counted from 1."""

    kind: str
    first: int
    last: int
    note: str


class Molecule(NamedTuple):
    """One chain, or two that ``disulfides`` join. A ``mature`` one has lost what it will lose."""

    name: str
    chains: tuple[str, ...]
    disulfides: int
    mature: bool


@dataclass(frozen=True)
class Entry:
    """A protein as it is translated."""

    accession: str
    name: str
    sequence: str
    features: list[Feature]

    def molecules(self) -> Iterator[Molecule]:
        """Its chains and peptides; failing any, what a leader leaves of it."""
        chains, bonds = self._of("chain"), self._bonds()
        start = max((each.last for each in self._of("leader")), default=0) + 1
        chains = chains or [Feature("chain", start, len(self.sequence), self.name)]
        groups: list[tuple[Feature, ...]] = [(chain,) for chain in chains]
        for one, other in combinations(sorted(chains), 2):
            if one.last < other.first and any(_in(a, [one]) and _in(b, [other]) for a, b in bonds):
                groups.append((one, other))
        for group in groups:
            yield Molecule(
                f"{self.accession} {' + '.join(each.note or self.name for each in group)}".strip(),
                tuple(self.sequence[each.first - 1 : each.last] for each in group),
                sum(_in(a, group) and _in(b, group) for a, b in bonds),
                group[0].first > 1,
            )

    def _of(self, kind: str) -> list[Feature]:
        return [
            f
            for f in self.features
            if f.kind == kind and 0 < f.first < f.last <= len(self.sequence)
        ]

    def _bonds(self) -> list[tuple[int, int]]:
        """Of alternatives that share a cysteine, the first."""
        bonds: list[tuple[int, int]] = []
        for bond in self._of("disulfide"):
            if not any({bond.first, bond.last} & set(other) for other in bonds):
                bonds.append((bond.first, bond.last))
        return bonds


def _in(position: int, chains: Iterable[Feature]) -> bool:
    return any(chain.first <= position <= chain.last for chain in chains)


def entries_of_text(text: str, path: Path) -> list[Entry] | None:
    """None unless it is UniProt's Text, XML or JSON."""
    text = text.lstrip()
    try:
        if _ID_LINE.match(text):
            return list(_of_flat_file(text))
        if text.startswith("<") and "uniprot.org/uniprot" in text[:1000]:
            return list(map(_of_element, ElementTree.fromstring(text).findall("{*}entry")))
        if text.startswith("{") and '"primaryAccession"' in text[:1000]:
            found = json.loads(text)
            return list(map(_of_object, found.get("results", [found])))
    except (ValueError, KeyError, TypeError, ElementTree.ParseError) as error:
        raise InputError(
            f"{path} is cut short, or lacks the sequences ({error})", "download it again", file=path
        ) from error
    return None


def entries_of_rows(rows: list[Row]) -> list[Entry] | None:
    """None unless the table has UniProt's columns Entry and Sequence."""
    headers = enumerate([clean(cell).lower() for cell in cells] for _, cells in rows)
    start, header = next((h for h in headers if {"entry", "sequence"} <= set(h[1])), (0, []))
    if not header:
        return None
    entries = []
    for _, cells in rows[start + 1 :]:
        row = dict.fromkeys(header, "") | dict(zip(header, map(clean, cells), strict=False))
        # Other names follow in brackets.
        name = re.split(r" [(\[]", row.get("protein names", ""))[0]
        entries.append(Entry(row["entry"], name, row["sequence"], _features(" ".join(cells))))
    return entries


def _features(text: str) -> list[Feature]:
    return _known(_FEATURE.findall(text))


def _known(features: Iterable[tuple[str, object, object, str]]) -> list[Feature]:
    """A position that is unsure, open-ended, or in an isoform gives no mass."""
    return [
        Feature(_KINDS[kind.lower()], int(str(first)), int(str(last)), " ".join(note.split()))
        for kind, first, last, note in features
        if kind.lower() in _KINDS and str(first).isdecimal() and str(last).isdecimal()
    ]


def _of_flat_file(text: str) -> Iterator[Entry]:
    *records, rest = re.split(r"[\r\n]//", text)
    if rest.strip():
        raise ValueError("its last entry does not end")
    for record in records:
        lines: dict[str, list[str]] = {}
        for line in record.splitlines():
            lines.setdefault(line[:2], []).append(line[5:])
        name = re.search(r"Full=([^;{]+)", " ".join(lines.get("DE", ())))
        yield Entry(
            lines["AC"][0].partition(";")[0],
            name[1].strip() if name else "",
            "".join("".join(lines["  "]).split()),
            _features(" ".join(lines.get("FT", ()))),
        )


def _of_element(entry: ElementTree.Element) -> Entry:
    def position(feature: ElementTree.Element, end: str) -> str | None:
        found = feature.find(f"{{*}}location/{{*}}{end}")
        return None if found is None or found.get("status") else found.get("position")

    features = (
        (f.get("type", ""), position(f, "begin"), position(f, "end"), f.get("description", ""))
        for f in entry.findall("{*}feature")
        if not any(place.get("sequence") for place in f)
    )
    return Entry(
        entry.findtext("{*}accession", ""),
        entry.findtext("{*}protein//{*}fullName", ""),
        "".join(entry.findtext("{*}sequence", "").split()),
        _known(features),
    )


def _of_object(entry: dict[str, Any]) -> Entry:
    def position(feature: dict[str, Any], end: str) -> int | None:
        place = feature["location"][end]
        sure = place.get("modifier", "EXACT") == "EXACT" and "sequence" not in feature["location"]
        return place["value"] if sure else None

    features = (
        (f["type"], position(f, "start"), position(f, "end"), f.get("description", ""))
        for f in entry.get("features", ())
    )
    name = entry.get("proteinDescription", {}).get("recommendedName", {}).get("fullName", {})
    return Entry(
        entry["primaryAccession"],
        name.get("value", ""),
        entry["sequence"]["value"],
        _known(features),
    )
