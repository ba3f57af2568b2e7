"""What the path of a Bruker acquisition says. Exports in other formats keep that path."""

import re
from collections import Counter, defaultdict
from urllib.parse import unquote

from msclassify.io.spectra.modes import MODE_FOLDER

#: A spot's folder, such as 0_A1, or 0_R00X012Y034 in an imaging run. Copying may change the case.
SPOT_FOLDER = re.compile(r"\d+_([A-Z]{1,2}\d+|R\d+X\d+Y\d+)(?:_\d+)?", re.IGNORECASE)
MOST_REPLICATE_SPOTS = 4
"""A first-level folder with more spots than this is a class, and else a sample."""
MOST_REPLICATES = 12
"""One of several folders below that level is no sample if it holds more files or spots."""


def spot_in(location: str) -> str:
    """The spot that the path of a Bruker acquisition names, or ""."""
    folders = map(SPOT_FOLDER.fullmatch, reversed(re.split(r"[\\/]", location)))
    return next((found[1].upper() for found in folders if found), "")


def split_path(parts: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A fid's folders in two: down to the sample, and from the spot on (``0_A1/1/1SLin``)."""
    folders = parts[:-1]
    end = len(folders)
    if end and MODE_FOLDER.fullmatch(folders[-1]):
        end -= 2 if end > 1 and len(folders[-2]) <= 3 and folders[-2].isdecimal() else 1
    if end and SPOT_FOLDER.fullmatch(folders[end - 1]):
        end -= 1
    return folders[:end], folders[end:]


def samples_of(locations: list[str]) -> list[str]:
    """The folder above each spot or, where that holds a whole plate, the spot; else ""."""
    plain = (re.sub(r"(?i)[\\/](fid|pdata.*)$", "", unquote(each)) for each in locations)
    places = [split_path((*re.findall(r"[^\\/]+", each), "fid")) for each in plain]
    spots: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for above, acquisition in places:
        spots[above].update(acquisition[:1])
    most = MOST_REPLICATES if len(spots) > 1 else MOST_REPLICATE_SPOTS
    depths = range(1, max(map(len, spots), default=0) + 1)
    endings = Counter(above[-depth:] for above in spots for depth in depths[: len(above)])
    names = {
        above: next((above[-n:] for n in depths if endings[above[-n:]] == 1), above)
        for above in spots
    }
    return [
        "/".join(names[above] + acquisition[: len(spots[above]) > most]) if acquisition else ""
        for above, acquisition in places
    ]
