"""Which columns of two sheets name the same things, whatever their headers, and which names agree.

Names are equal in any case. A match is only *proposed* where they differ by leading zeros, or by a
prefix or suffix that many of them have.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.headers import is_biology, meaning
from msclassify.io.numerals import is_numeric
from msclassify.io.sheet import KEYS, is_unknown

_TOKEN = re.compile(r"\d+|[^\W\d_]+|.")
_ID_HEADER = re.compile(r"(?i)(.*[\W_]|sample|lab|study)?(id|no|nr|number|code|name|barcode|#)\W*")
_REPLICATE = re.compile(r"([\W_]*(#|rep(licate)?|run|spot))*")
_FEWEST = 2  # One name in common may be chance.


class Names(NamedTuple):
    """One way to name a sheet's rows. A row that has no such name has ""."""

    column: str
    cells: pd.Series


class Pairing(NamedTuple):
    """``partner`` gives, for a name among ``own``, the one among ``other``; both case-folded."""

    own: Names
    other: Names
    partner: dict[str, str]

    @property
    def proposed(self) -> dict[str, str]:
        """The pairs that are not spelled alike."""
        return {own: other for own, other in self.partner.items() if own != other}

    @property
    def keys(self) -> tuple[pd.Series, pd.Series]:
        """For the rows of each side, values that are equal where they match, or NaN."""
        other = self.other.cells.str.casefold()
        return self.own.cells.str.casefold().map(self.partner), other.where(other != "")


def names_in(sheet: pd.DataFrame, skipped: Iterable[str] = ()) -> list[Names]:
    """The columns that could name rows, ours first. Ages and scores would agree by chance."""
    found = []
    for column in sorted(sheet.columns.difference(list(skipped), sort=False), key=_rank):
        cells = sheet[column].mask(is_unknown(sheet[column]), "")
        if column == "file":
            found += [Names(column, form) for form in _of_paths(cells)]
        elif _rank(column) < 2 or (_rank(column) == 2 and _are_ids(cells)):
            found.append(Names(column, cells))
    return found


def _rank(header: str) -> int:
    """0 for our keys, 1 for ids, 2 if the cells must tell, 3 for what names nothing."""
    if header in KEYS:
        return 0
    if meaning(header) in ("subject", "strain"):
        return 1
    if meaning(header) == "batch":  # "Run name" may name each sample.
        return 2
    if meaning(header) or is_biology(header) or header in ("class", "role", "spot"):
        return 3
    return 1 if _ID_HEADER.fullmatch(header) else 2


def _are_ids(cells: pd.Series) -> bool:
    return 2 * cells.nunique() > len(cells) and not is_numeric(cells)


def _of_paths(paths: pd.Series) -> Iterator[pd.Series]:
    """The path without its suffix, and each of its parts. A part that recurs in another folder
    may be another lab's, and names nothing."""
    paths = paths.str.replace("\\", "/").str.replace(r"(?i)\.[a-z]{2,6}(\.gz)?$", "", regex=True)
    yield paths
    parts = paths.str.split("/")
    for depth in range(1, int(parts.str.len().max()) + 1):
        name, above = parts.str[-depth].fillna(""), parts.str[:-depth].str.join("/")
        yield name.where(above.groupby(name).transform("nunique") == 1, "")


def best_pairing(own: list[Names], other: list[Names]) -> Pairing | None:
    """The two columns in which most names agree, if half of one of them do.

    Equal names count before proposed ones. Two columns that would pair the rows differently, and
    are equally good, are an error.
    """
    for match in (_equal, _alike):
        tried = [Pairing(a, b, match(_distinct(a), _distinct(b))) for b in other for a in own]
        scored = [(_score(each), each) for each in tried if _is_enough(each)]
        if scored:
            most = max(score for score, _ in scored)
            first, *rivals = (each for score, each in scored if score == most)
            for rival in rivals:
                _refuse_rival(first, rival)
            return first
    return None


def _score(pairing: Pairing) -> tuple[int, int]:
    return len(set(pairing.partner.values())), int(pairing.keys[0].count())


def _is_enough(pairing: Pairing) -> bool:
    fewer = min(len(_distinct(pairing.own)), len(_distinct(pairing.other)))
    return _score(pairing)[0] >= max(_FEWEST, fewer / 2)


def _refuse_rival(first: Pairing, rival: Pairing) -> None:
    def rows(pairing: Pairing) -> list[int]:
        own, other = pairing.keys
        place = {name: i for i, name in enumerate(other) if isinstance(name, str)}
        return [place.get(name, -1) for name in own]

    stated = first.other.column in KEYS and rival.other.column not in KEYS
    if not stated and rows(first) != rows(rival):
        raise InputError(
            f"{first.other.column!r} fits {first.own.column!r} as well as {rival.other.column!r} "
            f"fits {rival.own.column!r}, and they pair the rows differently",
            "head the column that names the samples 'sample'",
            option="samples",
        )


def _distinct(names: Names) -> set[str]:
    return set(names.cells.str.casefold()) - {""}


def _equal(own: set[str], other: set[str]) -> dict[str, str]:
    """Also without leading zeros, which a spreadsheet drops from some names and not others."""
    same, plain = own & other, _by_tokens(other - own)
    unpadded = {name: plain[key] for key, name in _by_tokens(own - other).items() if key in plain}
    return {name: name for name in same} | unpadded


def _alike(own: set[str], other: set[str]) -> dict[str, str]:
    """Replicates among ``own`` may share a partner. Each of them has one at most."""
    equal = _equal(own, other)
    own, other = own - set(equal), other - set(equal.values())
    longer = _within(other, own)
    once = Counter(longer.values())
    shorter = {name: partner for partner, name in longer.items() if once[name] == 1}
    return equal | max(_within(own, other), shorter, key=len)


def _tokens(name: str) -> tuple[str, ...]:
    return tuple(t.lstrip("0") or "0" if t.isdecimal() else t for t in _TOKEN.findall(name))


def _by_tokens(names: set[str]) -> dict[tuple[str, ...], str]:
    """Without those that only their zeros tell apart."""
    counts = Counter(map(_tokens, names))
    return {key: name for name in names if counts[key := _tokens(name)] == 1}


def _within(long: set[str], short: set[str]) -> dict[str, str]:
    """The short name inside each long one, as whole words and numbers: 29 is not in KPN290.

    What stands around it is its frame. KPN290_1 holds both 290 and 1, but the frame "KPN…_#" holds
    many different short names, and "KPN#_…" few.
    """
    known = _by_tokens(short)
    found: dict[str, list[tuple[tuple[str, str], str, tuple[str, ...]]]] = defaultdict(list)
    framed: dict[tuple[str, str], set[str]] = defaultdict(set)
    lengths = set(map(len, known))
    for tokens, name in _by_tokens(long).items():
        for start, end in ((i, i + n) for n in lengths for i in range(len(tokens) - n + 1)):
            if (core := known.get(tokens[start:end])) is not None:
                frame = _shape(tokens[:start], r"\d+"), _shape(tokens[end:], r"\d+|[a-z]")
                found[name].append((frame, core, tokens[:start]))
                framed[frame].add(core)
    least = max(_FEWEST, max(map(len, framed.values()), default=0) / 4)
    claims: dict[str, dict[str, tuple[object, ...]]] = defaultdict(dict)
    for name, options in found.items():
        (frame, core, prefix), *others = sorted(options, key=lambda each: -len(framed[each[0]]))
        rival = max((len(framed[each[0]]) for each in others if each[1] != core), default=0)
        if len(framed[frame]) >= max(least, 2 * rival):
            claims[core][name] = (prefix, frame[1] if _REPLICATE.fullmatch(frame[1]) else name)
    # Names that share a partner must be replicates, and not case_7 and control_7.
    return {
        name: core
        for core, names in claims.items()
        if len({*names.values()}) == 1
        for name in names
    }


def _shape(tokens: tuple[str, ...], counter: str) -> str:
    return "".join("#" if re.fullmatch(counter, token) else token for token in tokens)
