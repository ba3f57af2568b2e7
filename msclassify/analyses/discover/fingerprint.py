"""Peptide mass fingerprinting: which proteins' digests explain more peaks than chance would."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.stats import poisson
from typing_extensions import TypedDict

from msclassify import progress
from msclassify.arrays import Floats
from msclassify.io.candidates import Candidate
from msclassify.preprocessing import ions
from msclassify.preprocessing.ions import digested, formula_mass, ions_within, places_like

MISSED_CLEAVAGES = 2
_SHORTEST, _LONGEST = 4, 60
"""Residues. Shorter peptides are lost among the matrix's ions, and longer ones are seldom seen."""
_MOST_RANKED = 20


class RankedProtein(TypedDict):
    """``matched`` counts peaks, but no peptide twice. ``p`` is the chance of so many, and
    ``expected`` the number of all the candidates that would do as well by chance."""

    name: str
    matched: int
    by_chance: float
    p: float
    expected: float
    coverage: float
    features: list[str]


def peptide_ions(proteins: Sequence[Candidate], enzyme: str) -> pd.DataFrame:
    """[M+H]+ of each ``peptide`` in each ``form``. ``protein`` indexes the ``proteins``."""
    rows = (
        (number, *row)
        for number, protein in enumerate(progress.track(proteins, "Digesting", len(proteins)))
        for row in _peptides(protein, enzyme)
    )
    table = pd.DataFrame(rows, columns=["protein", "peptide", "average", "monoisotopic", "form"])
    masses = ["average", "monoisotopic"]
    table[masses] += formula_mass("", 1)
    # Nothing says whether the cysteines were blocked. If they were, then all of them.
    for residue, formula, most, form in (
        ("C", ions.CARBAMIDOMETHYL, _LONGEST, ", carbamidomethylated"),
        ("M", ions.OXIDATION, 1, ", oxidized"),
    ):
        sites = np.minimum(table["peptide"].str.count(residue).to_numpy(), most)
        changed = table[sites > 0].assign(form=lambda rows, form=form: rows["form"] + form)
        changed[masses] += np.outer(sites[sites > 0], formula_mass(formula))
        table = pd.concat([table, changed], ignore_index=True)
    return table


def _peptides(protein: Candidate, enzyme: str) -> Iterator[tuple[object, ...]]:
    found, acetylated = dict[str, tuple[float, float]](), dict[str, Floats]()
    for number, sequence in enumerate(protein.starts.values()):
        # Without the methionine, only the first peptides are new.
        part = sequence[: _LONGEST + 1] if number else sequence
        for peptide, masses in digested(
            part, enzyme, MISSED_CLEAVAGES, _SHORTEST, _LONGEST
        ).items():
            if sequence.startswith(peptide):
                acetylated[peptide] = masses + formula_mass(ions.ACETYL)
            if not number or peptide in acetylated:
                found[peptide] = masses
    yield from ((peptide, *masses, "") for peptide, masses in found.items())
    yield from ((peptide, *masses, ", acetylated") for peptide, masses in acetylated.items())


def rank_proteins(
    proteins: Sequence[Candidate], peaks: pd.DataFrame, by_mass: dict[bool, pd.DataFrame]
) -> dict[int, RankedProtein]:
    """The best few, by their index. ``peaks`` have ``mz``, ``tolerance_da`` and ``resolved``.

    ``by_mass`` has the ions for resolved peaks and for others, ascending in ``mz``. A long protein
    has many ions near any peak, so each is judged against its own chance of matching.
    """
    chance, hits = np.zeros(len(proteins)), []
    for name, mz, reach, resolved in peaks[["mz", "tolerance_da", "resolved"]].itertuples():
        known, places = by_mass[resolved], places_like(mz)
        every = known["mz"].to_numpy()
        near = slice(*every.searchsorted([places[0] - reach, places[-1] + reach]))
        if own := len(every[near]):
            per_ion = ions_within(places, reach, every).mean() / own
            counts = np.bincount(known["protein"].to_numpy()[near], minlength=len(proteins))
            chance += 1 - (1 - per_ion) ** counts
        matching = known.iloc[slice(*every.searchsorted([mz - reach, mz + reach]))]
        hits.append(matching[["protein", "peptide"]].assign(feature=str(name)))
    table = pd.concat(hits)
    matched = table.groupby("protein").nunique().min(axis=1)
    # The tail of Poisson's law lies above that of a sum of unequal chances, so P is not too small.
    p = pd.Series(poisson.sf(matched - 1, chance[matched.index]), matched.index)
    ranked = {}
    for number in p.index[np.lexsort((-matched, p))][:_MOST_RANKED]:
        own = table[table["protein"] == number]
        ranked[number] = RankedProtein(
            name=proteins[number].name,
            matched=int(matched[number]),
            by_chance=float(chance[number]),
            p=float(p[number]),
            expected=float(p[number] * len(proteins)),
            coverage=_coverage(proteins[number].sequence, own["peptide"]),
            features=list(own["feature"].unique()),
        )
    return ranked


def _coverage(sequence: str, peptides: pd.Series) -> float:
    covered = np.zeros(len(sequence), dtype=bool)
    for peptide in peptides:
        covered[(start := sequence.index(peptide)) : start + len(peptide)] = True
    return float(covered.mean())
