"""Counts, lists and names as messages and reports word them."""

from collections.abc import Iterable
from itertools import islice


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
