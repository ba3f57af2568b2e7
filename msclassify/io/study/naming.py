"""Spectrum names, samples and classes as the folders tell them, for want of a sheet."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
import pandas as pd

from msclassify.io.origins import marked
from msclassify.io.sheet import tidy_labels
from msclassify.io.spectra.acquisitions import UUID
from msclassify.io.spectra.bruker_paths import MOST_REPLICATE_SPOTS, MOST_REPLICATES, split_path
from msclassify.io.spectra.registry import stem
from msclassify.io.study.sources import Source
from msclassify.phrases import unique_names


@dataclass(frozen=True)
class _Place:
    """``folders`` lie above the spectrum's ``own`` name; a Bruker spectrum's is its spot.

    ``within`` is the file's name where the spectrum has a title of its own. ``sample`` is the one
    that the instrument's software recorded or, if the spectrum was ``converted`` from a Bruker
    acquisition, the folder that the file records for it.
    """

    folders: tuple[str, ...]
    own: str
    spectrum: str
    bruker: bool = False
    within: tuple[str, ...] = ()
    sample: str = ""
    converted: bool = False


def name_sources(
    sources: Sequence[Source], root: tuple[str, ...], join_files: bool = True
) -> pd.DataFrame:
    """The columns ``spectrum``, ``sample``, ``class`` and ``alone`` for a study at ``root``.

    ``alone`` is the sample's name if each spot or file is a sample. Spots that share a folder, and
    with ``join_files`` files too, are guessed to be one sample. The origins say so, and the guess
    is checked once the spectra are read.
    """
    several_files = len({source.file for source in sources}) > 1
    places = [_place(source, root, several_files) for source in sources]
    top = _shared_depth([place.folders for place in places])
    members: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for place in places:
        members[place.folders].add(place.own)
    inner = {p.folders for p in places if len(p.folders) > top + 1 and not p.bruker}
    small = bool(inner) and median(len(members[f]) for f in inner) <= MOST_REPLICATES

    def sample(place: _Place) -> tuple[str, ...]:
        folders, nested = place.folders, len(place.folders) > top + 1
        if place.sample:
            return (*folders[top:][: 1 if join_files else None], place.sample)
        if place.bruker and len(members[folders]) <= (
            MOST_REPLICATES if nested else MOST_REPLICATE_SPOTS
        ):
            name = folders[-1] if folders else root[-1]
            return (*folders[top:-1][: 1 if join_files else None], name)
        if not join_files or place.bruker:
            return (*folders[top:], *place.within, place.own)
        return (*folders[top : top + 1], folders[-1] if nested and small else place.own)

    samples = [sample(place) for place in places]
    classes = [place.folders[top] if len(place.folders) > top else "" for place in places]
    if all(len(key) == 1 for key in samples):  # The first level holds samples, or nothing.
        classes = [""] * len(places)
    spectra = _shortest(
        [(*p.folders[top : -1 if p.bruker else None], *p.within, p.spectrum) for p in places]
    )
    names = pd.DataFrame(
        {
            "spectrum": unique_names(spectra),
            "sample": _shortest(samples),
            "class": tidy_labels(pd.Series(classes, dtype=object)),
            "alone": _shortest([(*place.folders[top:], place.own) for place in places]),
        },
        dtype=object,
    )
    spots = names.groupby("sample")["alone"].transform("nunique").to_numpy()
    few = spots <= MOST_REPLICATE_SPOTS  # A folder of more may be a class.
    by_software = np.array([bool(place.sample and not place.within) for place in places])
    by_software |= few & [place.converted for place in places]
    joined = spots > 1
    names = marked(marked(names, "sample", "recorded"), "sample", "guessed", joined & ~by_software)
    return marked(names, "class", "guessed", names["class"].to_numpy() != "")


def _place(source: Source, root: tuple[str, ...], several_files: bool) -> _Place:
    *above, name = source.file.split("/")
    folders = tuple(stem(folder) for folder in above)
    if name == "fid":
        sample, acquisition = split_path((*root, *folders, name))
        own, below = sample[-1] if sample else "", sample[len(root) :]
        if source.sample:  # Biotyper's folders, of the run and the spot, are no classes.
            above_run = tuple(folder for folder in below[:-1] if not UUID.fullmatch(folder))
            spot, whole = (("/".join((source.sample, *acquisition[:end]))) for end in (1, None))
            return _Place(above_run, spot, whole, sample=source.sample)
        if len(sample) < len(root) or not acquisition:  # The folder stands for a file.
            return _Place(below[:-1], own, "/".join((own, *acquisition)))
        return _Place(below, acquisition[0], "/".join((own, *acquisition)), True)
    if not source.part:
        return _Place(folders, stem(name), stem(name))
    if source.title:
        return _Place(
            folders, source.title, source.title, within=(stem(name),), sample=source.sample
        )
    if source.spot or not several_files:
        # Each plate has a spot A1, so the file counts as part of the name.
        prefix = f"{stem(name)}/" if several_files else ""
        if source.sample:
            whole = (
                source.sample
                if source.sample.endswith(source.spot)
                else f"{source.sample}/{source.part}"
            )
            return _Place(
                folders,
                prefix + whole,
                prefix + whole,
                within=(stem(name),),
                sample=prefix + source.sample,
                converted=True,
            )
        return _Place(folders, prefix + source.part, prefix + source.part)
    return _Place(folders, stem(name), f"{stem(name)}/{source.part}")


def _shared_depth(folders: list[tuple[str, ...]]) -> int:
    """How many levels of folders merely wrap the whole study."""
    levels = zip(*set(folders), strict=False)
    depth = 0
    while len(set(next(levels, ()))) == 1:
        depth += 1
    return depth


def _shortest(keys: list[tuple[str, ...]]) -> list[str]:
    """Each key's last part, or all of its parts where another key ends alike."""
    endings = Counter(key[-1] for key in set(keys))
    return [key[-1] if endings[key[-1]] == 1 else "/".join(key) for key in keys]
