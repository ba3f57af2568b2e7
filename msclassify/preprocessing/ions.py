"""The ions that a known molecule may give, and how often peaks would fit one by chance."""

import numpy as np

from msclassify.arrays import Floats

PROTON_DA = 1.007276
#: Each ion's charge, and what it adds to the neutral mass. The commonest come first.
IONS = {
    "[M+H]+": (1, PROTON_DA),
    "[M+2H]2+": (2, 2 * PROTON_DA),
    "[M+Na]+": (1, 22.989221),
    "[M+K]+": (1, 38.963158),
    "[M+O+H]+": (1, 15.994915 + PROTON_DA),
    "[M+3H]3+": (3, 3 * PROTON_DA),
    "[M+sinapinic acid-H2O+H]+": (1, 206.057909 + PROTON_DA),
}

# Rows are C, H, N, O, S and Se. Columns are the average and the monoisotopic mass.
_ATOMS_DA = np.array(
    [
        [12.01074, 12.0],
        [1.007941, 1.00782503],
        [14.006703, 14.00307401],
        [15.999405, 15.99491462],
        [32.0648, 31.97207117],
        [78.9594, 79.9165218],
    ]
)
_FORMULAS = {
    "A": (3, 5, 1, 1, 0, 0),
    "C": (3, 5, 1, 1, 1, 0),
    "D": (4, 5, 1, 3, 0, 0),
    "E": (5, 7, 1, 3, 0, 0),
    "F": (9, 9, 1, 1, 0, 0),
    "G": (2, 3, 1, 1, 0, 0),
    "H": (6, 7, 3, 1, 0, 0),
    "IJL": (6, 11, 1, 1, 0, 0),
    "K": (6, 12, 2, 1, 0, 0),
    "M": (5, 9, 1, 1, 1, 0),
    "N": (4, 6, 2, 2, 0, 0),
    "O": (12, 19, 3, 2, 0, 0),
    "P": (5, 7, 1, 1, 0, 0),
    "Q": (5, 8, 2, 2, 0, 0),
    "R": (6, 12, 4, 1, 0, 0),
    "S": (3, 5, 1, 2, 0, 0),
    "T": (4, 7, 1, 2, 0, 0),
    "U": (3, 5, 1, 1, 0, 1),
    "V": (5, 9, 1, 1, 0, 0),
    "W": (11, 10, 2, 1, 0, 0),
    "Y": (9, 9, 1, 2, 0, 0),
}
_RESIDUES_DA = np.full((128, 2), np.nan)
for _letters, _formula in _FORMULAS.items():
    _RESIDUES_DA[list(_letters.encode())] = np.array(_formula) @ _ATOMS_DA
_WATER_DA = np.array([0, 2, 0, 1, 0, 0]) @ _ATOMS_DA
_PEPTIDE_STEP_DA = 1.000495
"""Peptides' masses bunch at multiples of this."""
_REACH, _LEAST_STEPS = 0.05, 100


def protein_mass(sequence: str) -> Floats:
    """The average and the monoisotopic mass; NaN if a residue is unknown, as B, X and Z are."""
    return np.asarray(_RESIDUES_DA[list(sequence.encode("ascii"))].sum(axis=0) + _WATER_DA)


def chance_of_a_match(mz: float, tolerance_da: float, ions_mz: Floats) -> float:
    """The share of positions around ``mz`` that would have one of the ascending ions in reach.

    The positions lie within 5%, where ions are about as dense, and whole peptide steps away. At
    high resolution, a position between those would match far less often than any real peak.
    """
    steps = max(int(_REACH * mz), _LEAST_STEPS)
    positions = mz + _PEPTIDE_STEP_DA * np.arange(-steps, steps + 1)
    first = ions_mz.searchsorted(positions - tolerance_da)
    return float(np.mean(ions_mz.searchsorted(positions + tolerance_da, "right") > first))
