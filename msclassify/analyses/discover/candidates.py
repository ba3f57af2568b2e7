"""A panel's peaks, matched against known molecules."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired

import numpy as np
import pandas as pd
from typing_extensions import TypedDict

from msclassify.analyses.discover.fingerprint import (
    MISSED_CLEAVAGES,
    RankedProtein,
    peptide_ions,
    rank_proteins,
)
from msclassify.errors import InputError
from msclassify.io.candidates import Candidate, read_candidates
from msclassify.phrases import listing
from msclassify.preprocessing import ions
from msclassify.preprocessing.ions import IONS, PLAIN, chance_of_a_match, formula_mass, protein_mass

NO_MASSES = ("--candidates: the table's features are not named by m/z", "leave it out")
_USUAL_WIDTH, _REFLECTOR_WIDTH = 2e-3, 2e-4
"""Of m/z, for a table that gives none: in linear MALDI and SELDI, and as digests are measured."""
_RESOLVED_DA = 0.7
"""A narrower peak is a single isotope, and a wider one the whole envelope."""
_MOST_LISTED = 20
_AS_LISTED = "as listed"


class CandidateMatch(TypedDict):
    """``mz`` is where the ion is expected, and ``error_ppm`` how far above that the peak lies."""

    name: str
    ion: str
    mz: float
    error_ppm: float
    peptide: NotRequired[str]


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
    """``unweighed`` counts the sequences that were left out for an unknown residue.

    After a digest, ``proteins`` are ranked on all ``n_peaks`` of the study, the best first.
    """

    n_candidates: int
    unweighed: int
    ions: list[str]
    plain_ion: MatchCount
    any_ion: MatchCount
    peaks: list[PeakMatches]
    digest: NotRequired[str]
    missed_cleavages: NotRequired[int]
    n_peaks: NotRequired[int]
    proteins: NotRequired[list[RankedProtein]]


@dataclass(frozen=True, eq=False)
class Search:
    """The ``candidates``, whole or as the enzyme ``digest`` cuts them."""

    candidates: Sequence[Candidate]
    digest: str | None

    @classmethod
    def of(cls, file: str | os.PathLike[str] | None, digest: str | None) -> "Search | None":
        """From the options of ``discover``."""
        enzyme = None if digest is None else str(digest).strip().lower()
        if enzyme is not None and enzyme not in ions.ENZYMES:
            raise InputError(
                f"--digest takes one of {listing(ions.ENZYMES, 20)}, not {digest!r}",
                option="digest",
            )
        found = [] if file is None else read_candidates(Path(file))
        if enzyme and not any(each.sequence for each in found):
            raise InputError(
                "--digest needs the sequences of proteins",
                "give a FASTA file or a UniProt download with --candidates",
                option="candidates",
            )
        return cls(found, enzyme) if found else None

    def match(self, features: pd.DataFrame, panel: Sequence[str]) -> CandidateMatches:
        """``features`` are those of the study's table."""
        if self.digest:
            return match_digest(features, panel, self.candidates, self.digest)
        return match_candidates(features.loc[list(panel)], self.candidates)


def match_candidates(peaks: pd.DataFrame, candidates: Sequence[Candidate]) -> CandidateMatches:
    """Match ``peaks``, which are rows of a table's ``features``, to half their width."""
    peaks, table = _with_tolerances(peaks, _USUAL_WIDTH), _ions(candidates)

    def best(near: pd.DataFrame) -> pd.DataFrame:
        near = near.iloc[np.lexsort((near["error_ppm"].abs(), ~near["plain"]))]
        return near.drop_duplicates("name")

    unweighed = sum(
        not ions.UNKNOWN_RESIDUES.isdisjoint(c.sequence + c.partner) for c in candidates
    )
    tried, weighed = list(table["ion"].unique()), len(candidates) - unweighed
    return _matches(peaks, _by_mass(table, peaks), best, tried, weighed, unweighed)


def match_digest(
    features: pd.DataFrame, panel: Sequence[str], candidates: Sequence[Candidate], enzyme: str
) -> CandidateMatches:
    """Rank the proteins on all ``features``, and match the ``panel`` against their peptides."""
    # A digest is reduced first, so chains that disulfides joined are there one by one.
    proteins = [each for each in candidates if not each.partner]
    peaks = _with_tolerances(features, _REFLECTOR_WIDTH)
    by_mass = _by_mass(peptide_ions(proteins, enzyme).assign(plain=True), peaks)
    ranked = rank_proteins(proteins, peaks, by_mass)
    place = {number: place for place, number in enumerate(ranked)}

    def best(near: pd.DataFrame) -> pd.DataFrame:
        places = [place.get(number, len(place)) for number in near["protein"]]
        near = near.iloc[np.lexsort((near["error_ppm"].abs(), places))].drop_duplicates("protein")
        names = [proteins[number].name for number in near["protein"]]
        return near.assign(name=names, ion=PLAIN, peptide=near["peptide"] + near["form"])

    in_panel = peaks.loc[[name for name in panel if name in peaks.index]]
    return _matches(in_panel, by_mass, best, [PLAIN], len(proteins)) | {
        "digest": enzyme,
        "missed_cleavages": MISSED_CLEAVAGES,
        "n_peaks": len(peaks),
        "proteins": list(ranked.values()),
    }


def _with_tolerances(features: pd.DataFrame, usual_width: float) -> pd.DataFrame:
    if "mz" not in features:
        raise InputError(*NO_MASSES)
    features = features[features["mz"].notna()]
    mz = features["mz"].astype(float)
    width = features.get("width_da", usual_width * mz).astype(float)
    return pd.DataFrame({"mz": mz, "tolerance_da": width / 2, "resolved": width < _RESOLVED_DA})


def _by_mass(table: pd.DataFrame, peaks: pd.DataFrame) -> dict[bool, pd.DataFrame]:
    """The ions, ascending in ``mz``, for resolved peaks and for others."""
    return {
        resolved: table.assign(mz=table["monoisotopic" if resolved else "average"]).sort_values(
            "mz"
        )
        for resolved in set(peaks["resolved"])
    }


def _matches(
    peaks: pd.DataFrame,
    by_mass: dict[bool, pd.DataFrame],
    best: Callable[[pd.DataFrame], pd.DataFrame],
    tried: list[str],
    weighed: int,
    unweighed: int = 0,
) -> CandidateMatches:
    """``best`` takes a peak's matching ions, and gives those to list, the likeliest first."""
    listed, plain = list[PeakMatches](), MatchCount(matched=0, by_chance=0.0)
    for name, at, reach, resolved in peaks.itertuples():
        known = by_mass[resolved]
        every, is_plain = known["mz"].to_numpy(), known["plain"].to_numpy(dtype=bool)
        near = known[np.abs(every - at) <= reach]
        near = best(near.assign(error_ppm=1e6 * (at / near["mz"] - 1)))
        plain["matched"] += int(near["plain"].any())
        plain["by_chance"] += chance_of_a_match(at, reach, every[is_plain])
        shown = near.filter(list(CandidateMatch.__annotations__)).head(_MOST_LISTED)
        listed.append(
            PeakMatches(
                feature=str(name),
                mz=float(at),
                tolerance_da=float(reach),
                chance=chance_of_a_match(at, reach, every),
                n_matches=len(near),
                matches=shown.to_dict("records"),
            )
        )
    any_ion = MatchCount(
        matched=sum(peak["n_matches"] > 0 for peak in listed),
        by_chance=float(sum(peak["chance"] for peak in listed)),
    )
    return CandidateMatches(
        n_candidates=weighed,
        unweighed=unweighed,
        ions=tried,
        plain_ion=plain,
        any_ion=any_ion,
        peaks=listed,
    )


def _ions(candidates: Sequence[Candidate]) -> pd.DataFrame:
    """Every ion's m/z, by the molecule's average and by its monoisotopic mass."""
    rows: list[tuple[object, ...]] = []
    for each in candidates:
        if not each.sequence:
            masses = each.value - formula_mass("", 1) * bool(each.is_mz)
            rows.append((each.name, *masses, each.is_mz is None))
            continue
        besides = each.disulfides * formula_mass(ions.DISULFIDE)
        if each.partner:
            besides = besides + protein_mass(each.partner)
        for words, sequence in each.starts.items():
            masses = protein_mass(sequence) + besides
            rows.append((each.name + words, *masses, False))
            rows.append(
                (f"{each.name}{words}, acetylated", *masses + formula_mass(ions.ACETYL), False)
            )
    molecules = pd.DataFrame(rows, columns=["name", "average", "monoisotopic", "unsure"]).dropna()
    neutral = molecules[["average", "monoisotopic"]]
    tables = [
        molecules.assign(
            **(neutral + formula_mass(added, charge)) / charge, ion=ion, plain=ion == PLAIN
        )
        for ion, (charge, added) in IONS.items()
    ]
    # A number without a heading may be an m/z already.
    return pd.concat([*tables, molecules[molecules["unsure"]].assign(ion=_AS_LISTED, plain=True)])
