"""The ions that a known molecule may give, and how often peaks would fit one by chance.

The chemistry is that of pyopenms, which is imported only when a mass is asked for.
"""

from functools import cache
from typing import Any

import numpy as np

from msclassify.arrays import Floats

#: Each ion's charge, and its formula besides that many protons. The commonest come first.
IONS = {
    "[M+H]+": (1, ""),
    "[M+2H]2+": (2, ""),
    "[M+Na]+": (1, "H-1Na"),
    "[M+K]+": (1, "H-1K"),
    "[M+O+H]+": (1, "O"),
    "[M+3H]3+": (3, ""),
    "[M+sinapinic acid-H2O+H]+": (1, "C11H10O4"),
}
PLAIN = "[M+H]+"
ACETYL, OXIDATION, CARBAMIDOMETHYL, DISULFIDE = "C2H2O", "O", "C2H3NO", "H-2"
#: By the names that ``--digest`` takes, those that pyopenms has.
ENZYMES = {
    "trypsin": "Trypsin",
    "lys-c": "Lys-C",
    "arg-c": "Arg-C",
    "glu-c": "glutamyl endopeptidase",
    "asp-n": "Asp-N",
    "chymotrypsin": "Chymotrypsin",
}
UNKNOWN_RESIDUES = frozenset("BXZ")

_PEPTIDE_STEP_DA = 1.000495
"""Peptides' masses bunch at multiples of this."""
_REACH, _LEAST_STEPS = 0.05, 100


def _weights(molecule: Any) -> tuple[float, float]:
    return molecule.getAverageWeight(), molecule.getMonoWeight()


@cache
def formula_mass(formula: str, protons: int = 0) -> Floats:
    """The average and the monoisotopic mass."""
    from pyopenms import EmpiricalFormula

    molecule = EmpiricalFormula(formula)
    molecule.setCharge(protons)
    return np.array(_weights(molecule))


def protein_mass(sequence: str) -> Floats:
    """The same for a chain of residues; NaN if one of them is unknown."""
    from pyopenms import AASequence

    if not UNKNOWN_RESIDUES.isdisjoint(sequence):
        return np.full(2, np.nan)
    return np.array(_weights(AASequence.fromString(sequence)))


def digested(
    sequence: str, enzyme: str, missed_cleavages: int, shortest: int, longest: int
) -> dict[str, tuple[float, float]]:
    """The peptides of these lengths whose residues are all known, with their two masses."""
    from pyopenms import AASequence, ProteaseDigestion

    digestion, peptides = ProteaseDigestion(), list[Any]()
    digestion.setEnzyme(ENZYMES[enzyme])
    digestion.setMissedCleavages(missed_cleavages)
    digestion.digest(AASequence.fromString(sequence), peptides, shortest, longest)
    named = {peptide.toString(): peptide for peptide in peptides}
    return {name: _weights(one) for name, one in named.items() if UNKNOWN_RESIDUES.isdisjoint(name)}


def places_like(mz: float) -> Floats:
    """Positions within 5% of ``mz``, where ions are about as dense, and whole peptide steps away.

    At high resolution, a position between those would match far less often than any real peak.
    """
    steps = max(int(_REACH * mz), _LEAST_STEPS)
    return mz + _PEPTIDE_STEP_DA * np.arange(-steps, steps + 1, dtype=float)


def ions_within(places: Floats, tolerance_da: float, ions_mz: Floats) -> Floats:
    """How many of the ascending ions lie in reach of each place."""
    first = ions_mz.searchsorted(places - tolerance_da)
    return np.asarray(ions_mz.searchsorted(places + tolerance_da, "right") - first, dtype=float)


def chance_of_a_match(mz: float, tolerance_da: float, ions_mz: Floats) -> float:
    """The share of the places like ``mz`` that would have one of the ascending ions in reach."""
    return float(np.mean(ions_within(places_like(mz), tolerance_da, ions_mz) > 0))
