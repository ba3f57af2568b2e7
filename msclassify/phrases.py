"""Counts, lists and names as messages and reports word them."""

import re
from collections.abc import Iterable
from itertools import islice

_PEAK = re.compile(
    r"(?i)((?:m[/_.]?z|mass|x|m|peak)?[\s_.:=]*)(\d+)\.(\d+)(\s*(?:da|m/z)?(?:#\d+)?)"
)
_MZ_DIGITS = 7  # to half a ppm or better
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")


def listing(items: Iterable[object], most: int = 5) -> str:
    """The first few items, for a message."""
    remaining = iter(items)
    shown = ", ".join(str(item) for item in islice(remaining, most))
    more = sum(1 for _ in remaining)
    return f"{shown} and {more:,} more" if more else shown


def joined(items: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 peak" or "2,000 spectra"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def feature_label(name: str, gene: object = None) -> str:
    """A feature for people to read: a protein by its gene, and an m/z without idle digits."""
    if isinstance(gene, str) and gene and gene != name:
        return f"{gene.split(';')[0]} ({name.split(';')[0]})"
    if not (peak := _PEAK.fullmatch(name)):
        return name
    if (decimals := max(_MZ_DIGITS - len(peak[2]), 1)) >= len(peak[3]):
        return name
    return f"{peak[1]}{float(f'{peak[2]}.{peak[3]}'):.{decimals}f}{peak[4]}"


def in_class_order(classes: Iterable[str]) -> list[str]:
    """Numbers by their value, so that 5 comes before 10, and then words."""

    def place(name: str) -> tuple[float, str]:
        return float(name.replace(",", ".") if _NUMBER.fullmatch(name) else "inf"), name

    return sorted(classes, key=place)


def unique_names(names: Iterable[str], blank: str = "") -> list[str]:
    """Repeats become ``name#2``, ``name#3``; an empty name becomes ``blank`` and its position."""
    given = [name or f"{blank}_{position}" for position, name in enumerate(names, 1)]
    taken, last, result = set(given), dict[str, int](), list[str]()
    for name in given:
        if name not in last:
            last[name] = 1
            result.append(name)
            continue
        last[name] += 1
        while f"{name}#{last[name]}" in taken:
            last[name] += 1
        result.append(f"{name}#{last[name]}")
    return result
