"""Studies that were acquired in two modes, of which one must be chosen."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.spectra.modes import MODES, mode_named
from msclassify.io.study.sources import LEFT_OUT, Source

_STRAY_SHARE = 0.1


def split_modes(input: Path) -> tuple[Path, frozenset[str]]:
    """``study/linear``, if there is no such folder, means the linear acquisitions of ``study``."""
    path, modes = input, set[str]()
    while not path.exists() and (mode := mode_named(path.name)):
        path, modes = path.parent, modes | {mode}
    return path, frozenset(modes)


def in_modes(sources: list[Source], modes: frozenset[str], input: Path) -> list[Source]:
    """Those in all of these modes. One that cannot be read stays, so that it is reported."""
    if modes and not any(modes <= source.modes for source in sources):
        wanted = " and ".join(sorted(modes))
        raise InputError(f"{input} has no folder {wanted!r}, and no spectra in that mode")
    return [s for s in sources if modes <= s.modes or (s.problem and not s.modes)]


def of_one_mode(
    sources: Sequence[Source], input: Path | None
) -> tuple[list[Source], list[Finding]]:
    """Refuse a study of two modes. A few spectra in another, such as calibrants, are excluded."""
    kept, findings = list(sources), list[Finding]()
    for pair in MODES:
        groups = {mode: [s for s in sources if mode in s.modes] for mode in pair}
        rare, usual = sorted(pair, key=lambda mode: len(groups[mode]))
        if not groups[rare]:
            continue
        both = " and ".join(
            f"{len(group):,} in {mode} mode (such as {_shown(group[0])})"
            for mode, group in groups.items()
        )
        if len(groups[rare]) > _STRAY_SHARE * sum(map(len, groups.values())):
            raise InputError(
                f"the study has spectra of two kinds, which cannot be compared: {both}",
                f"to choose, give {input / pair[0]} or {input / pair[1]} as INPUT"
                if input
                else "to choose, list only the spectra of one",
                option="mode",
            )
        problem = f"{LEFT_OUT}: it is in {rare} mode, and the study in {usual} mode"
        kept = [replace(s, problem=problem) if rare in s.modes else s for s in kept]
        message = f"Of the spectra, there are {both}. Those in {rare} mode are excluded."
        findings.append({"kind": "modes", "message": message})
    return kept, findings


def _shown(source: Source) -> str:
    return " ".join(filter(None, (source.file.removesuffix("/fid"), source.part)))
