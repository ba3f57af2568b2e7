"""``--digest``. The simulated digests are cut here by trypsin's rule, and not by pyopenms."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.analyses.discover.candidates import match_digest
from msclassify.io.candidates import Candidate
from msclassify.preprocessing.ions import protein_mass

MYOGLOBIN = (  # of the horse
    "MGLSDGEWQQVLNVWGKVEADIAGHGQEVLIRLFTGHPETLEKFDKFKHLKTEAEMKASEDLKKHGTVVLTALGGILKKKGHHEAELKPLAQSH"
    "ATKHKIPIKYLEFISDAIIHVLHSKHPGDFGADAQGAMTKALELFRNDIAAKYKELGFQG"
)
LETTERS = list("ACDEFGHIKLMNPQRSTVWY")
SHARES = np.array(
    [8, 1.4, 5.5, 6.7, 4, 7, 2.3, 6, 5.8, 9.7, 2.4, 4, 4.7, 4, 5.5, 6.6, 5.3, 7, 1, 3]
)


@pytest.fixture(scope="module")
def proteins():
    """999 made-up ones of 100 to 3,000 residues, with myoglobin in their midst."""
    rng = np.random.default_rng(0)
    lengths = np.clip(rng.lognormal(5.8, 0.7, 999), 100, 3000).astype(int)
    made = ["".join(rng.choice(LETTERS, n, p=SHARES / SHARES.sum())) for n in lengths]
    decoys = [Candidate(f"decoy {number}", sequence=each) for number, each in enumerate(made)]
    return [*decoys[:500], Candidate("<myoglobin>", sequence=MYOGLOBIN), *decoys[500:]]


def digest(sequence, rng):
    """Most of the peptides from 700 to 3,500, a few with a missed cleavage, 20 ppm off."""
    whole = re.split(r"(?<=[KR])(?!P)", sequence)
    seen = [p for p in whole if rng.random() < 0.7]
    seen += [a + b for a, b in pairwise(whole) if rng.random() < 0.15]
    mz = np.array([protein_mass(each)[1] + 1.00728 for each in seen if each])
    mz = mz[(mz > 700) & (mz < 3500)]
    return mz * (1 + rng.normal(0, 2e-5, len(mz)))


def strangers(count, rng):
    """Peptides of other proteins."""
    made = ("".join(rng.choice(LETTERS, rng.integers(7, 25))) for _ in range(count))
    return np.array([protein_mass(each)[1] + 1.00728 for each in made])


def peaks(mz):
    return pd.DataFrame({"mz": mz, "width_da": 0.15}).rename(index="p{}".format)


def test_a_digest_ranks_its_protein_first_among_a_thousand(proteins):
    rng = np.random.default_rng(1)
    own = digest(MYOGLOBIN[1:], rng)
    found = match_digest(peaks(np.r_[own, strangers(30, rng)]), ["p0"], proteins, "trypsin")
    first, second = found["proteins"][:2]
    assert (found["n_candidates"], first["name"]) == (1000, "<myoglobin>")
    assert first["matched"] >= len(own) - 1
    assert first["expected"] < 0.01 < second["expected"]
    assert found["peaks"][0]["matches"][0]["name"] == "<myoglobin>"
    assert found["peaks"][0]["chance"] > 0.5


def test_other_peaks_single_out_no_protein_however_long(proteins):
    found = match_digest(peaks(strangers(150, np.random.default_rng(2))), [], proteins, "trypsin")
    assert found["proteins"][0]["expected"] > 0.05


def test_published_masses_and_modified_peptides():
    known = [Candidate("Mb", sequence=MYOGLOBIN), Candidate("BSA", sequence="XAKSLHTLFGDELCKX")]
    expected = {
        1606.855: "VEADIAGHGQEVLIR",
        1815.902: "GLSDGEWQQVLNVWGK",
        1857.913: "GLSDGEWQQVLNVWGK, acetylated",
        1661.853: "LFTGHPETLEKFDK",
        1518.664: "HPGDFGADAQGAMTK, oxidized",
        1419.694: "SLHTLFGDELCK, carbamidomethylated",
    }
    table = peaks(list(expected)).assign(width_da=0.01)
    found = match_digest(table, list(table.index), known, "trypsin")
    assert [peak["matches"][0]["peptide"] for peak in found["peaks"]] == list(expected.values())
    first = found["proteins"][0]
    assert (first["matched"], first["coverage"]) == (4, (16 + 15 + 14 + 15) / 154)


def test_nothing_to_match():
    found = match_digest(peaks([1500.0]), ["p0"], [Candidate("a", sequence="GK")], "trypsin")
    assert (found["proteins"], found["peaks"][0]["matches"]) == ([], [])


def test_through_discover(proteins, tmp_path):
    rng = np.random.default_rng(3)
    own = digest(MYOGLOBIN[1:], rng)
    mz, label = np.r_[own, strangers(30, rng)], np.repeat(["control", "case"], 8)
    X = rng.lognormal(6, 0.3, (16, len(mz)))
    X[8:, : len(own)] *= 4
    table = pd.DataFrame(X, columns=[f"{each:.3f}" for each in mz]).assign(**{"class": label})
    fasta = tmp_path / "proteins.fasta"
    fasta.write_text("".join(f">{each.name}\n{each.sequence}\n" for each in proteins))
    quick = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1}
    result = ms.discover(table, tmp_path / "out", candidates=fasta, digest="Trypsin", **quick)
    assert result.candidates["proteins"][0]["name"] == "<myoglobin>"
    assert ms.load_result(tmp_path / "out").candidates == result.candidates
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "1 protein explains clearly more" in page
    assert "&lt;myoglobin&gt;" in page
    with pytest.raises(ms.InputError, match="takes one of trypsin"):
        ms.discover(table, candidates=fasta, digest="pepsin")
    with pytest.raises(ms.InputError, match="needs the sequences"):
        ms.discover(table, digest="trypsin")
