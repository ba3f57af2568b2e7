"""A panel's peaks, matched against known molecules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from typing_extensions import TypedDict

from msclassify.errors import InputError
from msclassify.io.candidates import Candidate
from msclassify.preprocessing.ions import IONS, PROTON_DA, chance_of_a_match, protein_mass

NO_MASSES = ("--candidates: the table's features are not named by m/z", "leave it out")
_USUAL_WIDTH = 2e-3  # of m/z, in linear MALDI and SELDI; a table does not give it
_RESOLVED_DA = 0.7
"""A narrower peak is a single isotope, and a wider one the whole envelope."""
_MOST_LISTED = 20
_PLAIN, _AS_LISTED = "[M+H]+", "as listed"


class CandidateMatch(TypedDict):
    """``mz`` is where the ion is expected, and ``error_ppm`` how far above that the peak lies."""

    name: str
    ion: str
    mz: float
    error_ppm: float


class PeakMatches(TypedDict):
    """``matches`` has the first 20 of ``n_matches``, plain ions first, and then the closest."""

    feature: str
    mz: float
    tolerance_da: float
    chance: float
    n_matches: int
    matches: list[CandidateMatch]


class MatchCount(TypedDict):
    """How many peaks have a match, and how many would have one by chance."""

    matched: int
    by_chance: float


class CandidateMatches(TypedDict):
    """``unweighed`` counts the sequences that were left out for an unknown residue."""

    n_candidates: int
    unweighed: int
    ions: list[str]
    plain_ion: MatchCount
    any_ion: MatchCount
    peaks: list[PeakMatches]


def match_candidates(
    peaks: pd.DataFrame, candidates: Sequence[Candidate], tolerance_ppm: float | None = None
) -> CandidateMatches:
    """Match ``peaks``, which are rows of a table's ``features``, by default to half their width."""
    if "mz" not in peaks:
        raise InputError(*NO_MASSES)
    peaks, ions = peaks[peaks["mz"].notna()], _ions(candidates)
    mz = peaks["mz"].to_numpy(dtype=float)
    width = np.asarray(peaks.get("width_da", _USUAL_WIDTH * mz), dtype=float)
    tolerance = width / 2 if tolerance_ppm is None else 1e-6 * tolerance_ppm * mz
    by_mass = {
        resolved: ions.assign(mz=ions["monoisotopic" if resolved else "average"]).sort_values("mz")
        for resolved in set(width < _RESOLVED_DA)
    }
    listed, plain = list[PeakMatches](), MatchCount(matched=0, by_chance=0.0)
    for name, at, wide, reach in zip(peaks.index, mz, width, tolerance, strict=True):
        known = by_mass[wide < _RESOLVED_DA]
        every, is_plain = known["mz"].to_numpy(), known["plain"].to_numpy()
        near = known[np.abs(every - at) <= reach]
        near = near.assign(error_ppm=1e6 * (at / near["mz"] - 1))
        near = near.iloc[np.lexsort((near["error_ppm"].abs(), ~near["plain"]))]
        near = near.drop_duplicates("name")[["name", "ion", "mz", "error_ppm", "plain"]]
        plain["matched"] += int(near["plain"].any())
        plain["by_chance"] += chance_of_a_match(at, reach, every[is_plain])
        listed.append(
            PeakMatches(
                feature=str(name),
                mz=float(at),
                tolerance_da=float(reach),
                chance=chance_of_a_match(at, reach, every),
                n_matches=len(near),
                matches=near.drop(columns="plain").head(_MOST_LISTED).to_dict("records"),
            )
        )
    unweighed = sum(bool(set(each.sequence) & set("BXZ")) for each in candidates)
    return CandidateMatches(
        n_candidates=len(candidates) - unweighed,
        unweighed=unweighed,
        ions=list(ions["ion"].unique()),
        plain_ion=plain,
        any_ion=MatchCount(
            matched=sum(peak["n_matches"] > 0 for peak in listed),
            by_chance=float(sum(peak["chance"] for peak in listed)),
        ),
        peaks=listed,
    )


def _ions(candidates: Sequence[Candidate]) -> pd.DataFrame:
    """Every ion's m/z, by the molecule's average and by its monoisotopic mass."""
    rows: list[tuple[object, ...]] = []
    for each in candidates:
        if not each.sequence:
            mass = each.value - PROTON_DA * bool(each.is_mz)
            rows.append((each.name, mass, mass, each.is_mz is None))
            continue
        rows.append((each.name, *protein_mass(each.sequence), False))
        # Cells cut the first methionine from about half of their proteins.
        if each.sequence[0] == "M" and (rest := each.sequence[1:]):
            rows.append((f"{each.name}, less its first Met", *protein_mass(rest), False))
    molecules = pd.DataFrame(rows, columns=["name", "average", "monoisotopic", "unsure"]).dropna()
    masses = molecules[["average", "monoisotopic"]]
    tables = [
        molecules.assign(**(masses + added) / charge, ion=ion, plain=ion == _PLAIN)
        for ion, (charge, added) in IONS.items()
    ]
    # A number without a heading may be an m/z already.
    return pd.concat([*tables, molecules[molecules["unsure"]].assign(ion=_AS_LISTED, plain=True)])
