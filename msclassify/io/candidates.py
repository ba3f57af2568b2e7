"""Known molecules to match peaks against: a list of masses, FASTA, or a UniProt download."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from msclassify.errors import InputError
from msclassify.io.numerals import MISSING, numbers
from msclassify.io.rows import WORKBOOKS, Row, clean, read_rows
from msclassify.io.text import read_text, suffix
from msclassify.io.uniprot import Entry, entries_of_rows, entries_of_text

_LEAST_DA = 50
_GROUPED = r"(?:\d{1,3}(?:[.,'\u2019\u00a0\u202f]\d{3})+|\d\d? \d{3})"
_DIGITS = rf"(?:{_GROUPED}|\d+)(?:[.,]\d+)?(?:e[+-]?\d+)?"
_MASS = re.compile(rf"(m/z\s*|mz_)?[~≈]?({_DIGITS})\s*(k?da|m/z)?", re.IGNORECASE)
_NUMBER = re.compile(rf"(?<![\w.]){_DIGITS}(?![\w.])")
_TYPED = r"(?P<mass>\d[\d.,]*(?:\s*k?da\b)?)"
_WITH_NAME = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?=\D|\S*[a-z])(?P<name>.+?)[\s:=]+{_TYPED}",
        rf"{_TYPED}[\s:=]+(?P<name>.*[a-z].*)",
    )
]
_UNITS = re.compile(r"\b(in|k?da|daltons?|g/mol)\b|[\W_]", re.IGNORECASE)
_QUALIFIER = r"(?:av(?:erage|g)?|mono(?:isotopic)?|calc(?:ulated)?|theor(?:etical)?|exact|neutral)*"
_MASS_HEADER = re.compile(
    rf"{_QUALIFIER}(?:(mz|mh|peaks?)|(?:mol(?:ecular)?)?(?:mass(?:es)?|weight|wt)|mw|mr)?{_QUALIFIER}"
)
_NAME_HEADER = re.compile(r"name|protein|peptide|candidate|compound|molecule|gene", re.IGNORECASE)


@dataclass(frozen=True)
class Candidate:
    """A ``sequence`` of residues, or else a ``value`` in Da.

    ``is_mz`` says whether that is the m/z of [M+H]+ or the neutral mass; None if the file does not.
    A ``mature`` chain begins where it is known to. Its ``disulfides`` may join it to a ``partner``.
    """

    name: str
    value: float = np.nan
    is_mz: bool | None = False
    sequence: str = ""
    partner: str = ""
    disulfides: int = 0
    mature: bool = False

    @property
    def starts(self) -> dict[str, str]:
        """The sequence as it may begin, by the words that its name then gains."""
        # Cells cut the first methionine from about half of their proteins.
        cut = self.sequence[0] == "M" and len(self.sequence) > 1 and not self.mature
        return {"": self.sequence} | ({", less its first Met": self.sequence[1:]} if cut else {})


def read_candidates(path: Path) -> list[Candidate]:
    """From FASTA, UniProt, a spreadsheet, or text with a mass on each line."""
    if not path.is_file():
        raise InputError(f"--candidates: there is no file {path}", option="candidates")
    if suffix(path) in WORKBOOKS:
        found = _of_rows(list(read_rows(path)), path)
    elif (entries := entries_of_text(text := read_text(path), path)) is not None:
        found = _of_entries(entries, path)
    else:
        numbered = enumerate(text.splitlines(), 1)
        lines = [(number, line.strip()) for number, line in numbered if line.strip()]
        fasta = any(line.startswith(">") for _, line in lines)
        found = _of_fasta(lines, path) if fasta else _of_rows(_split(lines, path), path)
    if not found:
        raise InputError(
            f"{path} lists no masses", "give one on each line, or a FASTA file", file=path
        )
    return list(dict.fromkeys(found))


def _of_entries(entries: list[Entry], path: Path) -> list[Candidate]:
    for entry in entries:
        if not re.fullmatch("[A-Z]*", entry.sequence):
            raise InputError(
                f"{path}: the sequence of {entry.accession} is not in one-letter code", file=path
            )
    return [
        Candidate(name, sequence=chain, partner="".join(partner), disulfides=bonds, mature=mature)
        for entry in entries
        for name, (chain, *partner), bonds, mature in entry.molecules()
        if chain
    ]


def _of_fasta(lines: list[tuple[int, str]], path: Path) -> list[Candidate]:
    records: list[tuple[str, list[str]]] = []
    for number, line in lines:
        if line.startswith(">"):
            # UniProt's headers go on with the organism and other fields.
            records.append((clean(line[1:].partition(" OS=")[0]) or f"line {number}", []))
        elif records and line[0] not in ";#":
            if not re.fullmatch(r"[A-Z]*", residues := re.sub(r"[\s\d*.-]", "", line.upper())):
                raise InputError(
                    f"{path}, line {number} is not a sequence in one-letter code", file=path
                )
            records[-1][1].append(residues)
    found = [Candidate(name, sequence="".join(parts)) for name, parts in records if any(parts)]
    if re.fullmatch("[ACGTUN]{30,}", "".join(each.sequence for each in found)):
        raise InputError(
            f"{path} holds DNA or RNA", "give the sequences of the proteins", file=path
        )
    return found


def _split(lines: list[tuple[int, str]], path: Path) -> list[Row]:
    """Typed lists are no tables: a comma may be part of a number, and a space part of a name."""
    lines = [(number, line) for number, line in lines if not line.startswith("#")]
    if len(lines) == 1:
        items = re.split(
            r"\s*[;\t]\s*|,\s+|\s+(?=\d)|,(?=\d{4}|\d+\.\d+,)", lines[0][1].strip(",;")
        )
        if all(map(_MASS.fullmatch, items)):
            return [(lines[0][0], [item]) for item in items]
    bare = [(number, line.strip('",; ')) for number, line in lines]
    besides_numbers = [_NUMBER.sub("", line) for _, line in bare if not _MASS.fullmatch(line)]
    if any(re.search(r"[,;\t|]|^ +$", rest) for rest in besides_numbers):
        return list(read_rows(path))
    return [(number, _name_and_mass(line)) for number, line in bare if line]


def _name_and_mass(line: str) -> list[str]:
    if _MASS.fullmatch(line) or _heading(line):
        return ["", line]
    if found := _WITH_NAME[0].fullmatch(line) or _WITH_NAME[1].fullmatch(line):
        return [found["name"], found["mass"]]
    name, _, last = line.rpartition(" ")
    return [name, last] if _heading(last) else ["", line]


def _of_rows(rows: list[Row], path: Path) -> list[Candidate]:
    if (entries := entries_of_rows(rows)) is not None:
        return _of_entries(entries, path)
    rows = [(number, list(map(clean, cells))) for number, cells in rows]
    rows = [(number, cells) for number, cells in rows if not "".join(cells).startswith("#")]
    if not (valued := [i for i, (_, cells) in enumerate(rows) if any(map(_MASS.fullmatch, cells))]):
        return []
    width = max(len(cells) for _, cells in rows)
    rows = [(number, cells + [""] * (width - len(cells))) for number, cells in rows]
    headers = [i for i in range(valued[-1]) if i not in valued and any(map(_heading, rows[i][1]))]
    # Without a header, the lines above the first number are titles.
    header = rows[headers[0]][1] if headers else [""] * width
    body = [row for row in rows[headers[0] + 1 if headers else valued[0] :] if row[1] != header]
    numeric = [j for j in range(width) if any(_MASS.fullmatch(cells[j]) for _, cells in body)]
    columns = [j for j in numeric if _heading(header[j])] if headers else numeric
    if len(columns) != 1:
        named = f" ({', '.join(header[j] for j in columns)})" if headers and columns else ""
        raise InputError(
            f"it is not clear which column holds the masses{named}",
            "head just one with mass (for neutral masses) or m/z",
            file=path,
        )
    (at,), others = columns, [j for j in range(width) if j not in numeric]
    others = [j for j in others if any(cells[j] for _, cells in body)]
    names = [j for j in others if _NAME_HEADER.search(header[j])] or others
    body = [(number, cells) for number, cells in body if cells[at].lower() not in MISSING]
    heading = _heading(header[at])
    masses = _masses([(number, cells[at]) for number, cells in body], header[at], path)
    return [
        Candidate(
            (cells[names[0]] if names else "") or f"{mass:.10g}",
            mass,
            True if re.search("m/z|mz_", cells[at], re.I) else heading and bool(heading[1]),
        )
        for (_, cells), mass in zip(body, masses, strict=True)
    ]


def _heading(cell: str) -> re.Match[str] | None:
    """Its first group is set if the column holds m/z."""
    words = _UNITS.sub("", cell.replace("_", " ")).lower()
    return _MASS_HEADER.fullmatch(words) if words or "da" in cell.lower() else None


def _masses(cells: list[tuple[int, str]], header: str, path: Path) -> list[float]:
    digits, scales = [], []
    for number, cell in cells:
        if not (found := _MASS.fullmatch(cell)):
            raise InputError(
                f"{path}, row {number}: {cell!r} is not one mass", "correct or remove it", file=path
            )
        digits.append(found[2])
        scales.append(1000 if "kda" in (found[3] or header).lower() else 1)
    # UniProt writes 11,737, and nothing here weighs 11.737 Da.
    if any(re.fullmatch(r"\d\d?,\d{3}", d) and s == 1 for d, s in zip(digits, scales, strict=True)):
        digits = [re.sub(r"(?<!\d{4}),(?=\d{3}(?!\d))", "", each) for each in digits]
    values = numbers(digits, str(path))
    masses = np.full(len(cells), np.nan) if values is None else values * scales
    for (number, cell), mass in zip(cells, masses, strict=True):
        if not mass >= _LEAST_DA:
            raise InputError(
                f"{path}, row {number}: {cell!r} is no mass of {_LEAST_DA} Da or more",
                "write 4364.3 or 4.3643 kDa",
                file=path,
            )
    return [float(mass) for mass in masses.round(6)]
