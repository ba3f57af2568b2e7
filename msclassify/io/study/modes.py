"""Studies that were acquired in two modes, of which one must be chosen."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.spectra.acquisitions import MODES, mode_named, modes_of
from msclassify.io.study.sources import Source

_STRAY_SHARE = 0.1


def split_modes(input: Path) -> tuple[Path, frozenset[str]]:
    """``study/linear``, if there is no such folder, means the linear acquisitions of ``study``."""
    path, modes = input, set[str]()
    while not path.exists() and (mode := mode_named(path.name)):
        path, modes = path.parent, modes | {mode}
    return path, frozenset(modes)


def in_modes(root: Path, files: list[str], modes: frozenset[str]) -> list[str]:
    """The Bruker acquisitions among ``files`` in these modes; all files if none is named."""
    if not modes:
        return files
    chosen = [f for f in files if Path(f).name == "fid" and modes <= modes_of(root / f)]
    if not chosen:
        wanted = " and ".join(sorted(modes))
        raise InputError(f"{root} has no folder {wanted!r}, and no Bruker spectra in that mode")
    return chosen


def check_one_mode(sources: Sequence[Source], input: Path | None) -> list[Finding]:
    """Refuse a study of two modes. A few spectra in another, such as calibrants, are reported."""
    files: dict[str, list[str]] = defaultdict(list)
    for source in sources:
        for mode in modes_of(source.path) if source.path.name == "fid" else ():
            files[mode].append(source.file)
    findings: list[Finding] = []
    for first, second in MODES:
        fewer, more = sorted((len(files[first]), len(files[second])))
        if not fewer:
            continue
        both = " and ".join(
            f"{len(files[mode]):,} in {mode} mode (such as {files[mode][0].removesuffix('/fid')})"
            for mode in (first, second)
        )
        how = (
            f"give {input / first} or {input / second} as INPUT"
            if input
            else "list only the acquisitions of one"
        )
        if fewer > _STRAY_SHARE * (fewer + more):
            raise InputError(
                f"the study has spectra of two kinds, which cannot be compared: {both}",
                f"to choose, {how}",
                option="mode",
            )
        advice = f"To use one mode alone, add /{first} or /{second} to the study's path."
        findings.append({"kind": "modes", "message": f"Of the spectra, there are {both}. {advice}"})
    return findings
