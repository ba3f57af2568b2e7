"""Candidates for a panel's peaks, and the size of a confirming study."""

import json

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter
from scipy.stats import binom, binomtest

from msclassify import InputError
from msclassify.analyses.discover.candidates import CandidateMatches, match_candidates
from msclassify.analyses.discover.confirmation import confirming_study, subjects_needed
from msclassify.io.candidates import Candidate
from msclassify.preprocessing.ions import protein_mass
from msclassify.report.templating import new_environment

UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def peaks(mz, width_da):
    return pd.DataFrame({"mz": mz, "width_da": width_da}, [f"mz_{each}" for each in mz])


def best(found):
    return [[(m["name"], m["ion"]) for m in peak["matches"][:1]] for peak in found["peaks"]]


def test_masses_of_calibrants():
    assert protein_mass(UBIQUITIN) == pytest.approx([8564.76, 8559.617], abs=0.01)
    assert protein_mass("DRVYIHPF")[1] == pytest.approx(1045.5345, abs=1e-4)
    assert protein_mass("GIVEQCCTSICSLYQLENYCN")[1] == pytest.approx(2382.000, abs=1e-3)
    assert protein_mass("WAGGDASGE")[1] == pytest.approx(848.3301, abs=1e-4)


def test_an_acetylated_start():
    beta4 = Candidate("Tb4", sequence="MSDKPDMAEIEKFDKSKLKKTETQEKNPLPSKETIEQEKQAGES")
    found = match_candidates(peaks([4964.5], 2), [beta4])
    assert best(found) == [[("Tb4, less its first Met, acetylated", "[M+H]+")]]


def test_insulin_is_two_chains_and_three_disulfides():
    chains = {"sequence": "FVNQHLCGSHLVEALYLVCGERGFFYTPKT", "partner": "GIVEQCCTSICSLYQLENYCN"}
    found = match_candidates(peaks([5804.645], 0.02), [Candidate("INS", **chains, disulfides=3)])
    assert best(found) == [[("INS", "[M+H]+")]]


def test_charges_adducts_and_a_lost_methionine():
    known = [Candidate("Ub", sequence=UBIQUITIN), Candidate("odd", sequence="GXG")]
    found = match_candidates(peaks([8566.5, 4283.4, 8587.7, 8434.6, 7000], 4), known)
    assert best(found) == [
        [("Ub", "[M+H]+")],
        [("Ub", "[M+2H]2+")],
        [("Ub", "[M+Na]+")],
        [("Ub, less its first Met", "[M+H]+")],
        [],
    ]
    assert found["peaks"][0]["matches"][0]["error_ppm"] == pytest.approx(85, abs=2)
    assert (found["plain_ion"]["matched"], found["any_ion"]["matched"]) == (2, 4)
    assert (found["n_candidates"], found["unweighed"]) == (1, 1)
    TypeAdapter(CandidateMatches).validate_python(json.loads(json.dumps(found)), strict=True)


def test_resolved_peaks_are_monoisotopic_and_tell_mass_from_mz():
    known = [
        Candidate("sequence", sequence="DRVYIHPF"),
        Candidate("m/z", 1296.68, is_mz=True),
        Candidate("mass", 1347.74, is_mz=False),
        Candidate("unsaid", 1619.82, is_mz=None),
    ]
    assert best(match_candidates(peaks([1046.54, 1296.68, 1347.74, 1619.82], 0.2), known)) == [
        [("sequence", "[M+H]+")],
        [("m/z", "[M+H]+")],
        [],
        [("unsaid", "as listed")],
    ]


@pytest.mark.parametrize(("lengths", "width_da"), [((30, 90), 4), ((9, 25), 0.1)])
def test_unrelated_peaks_match_as_often_as_is_expected(lengths, width_da):
    rng, letters = np.random.default_rng(0), list("ACDEFGHIKLNPQRSTVWY")
    made = ["".join(rng.choice(letters, rng.integers(*lengths))) for _ in range(700)]
    mz = [protein_mass(each)[int(width_da < 1)] + 1.007 for each in made[:300]]
    found = match_candidates(peaks(mz, width_da), [Candidate(s, sequence=s) for s in made[300:]])
    for count in (found["plain_ion"], found["any_ion"]):
        assert count["matched"] > 15
        assert abs(count["matched"] - count["by_chance"]) < 2.5 * np.sqrt(count["by_chance"])


def test_genes_have_no_mass():
    with pytest.raises(InputError, match="not named by m/z"):
        match_candidates(pd.DataFrame(index=["TP53"]), [Candidate("a", 1000)])


def test_the_size_is_the_first_from_which_the_interval_likely_clears_the_floor():
    def power(n):
        lows = (binomtest(k, n).proportion_ci(method="wilson").low for k in range(n, 0, -1))
        failing = n - next(i for i, low in enumerate(lows) if low <= 0.75)
        return binom.sf(failing, n, 0.9)

    n = subjects_needed(0.9, 0.75)
    assert power(n - 1) < 0.9 <= min(map(power, range(n, n + 10)))


def test_no_study_is_planned_on_perfection_or_on_guessing():
    study = confirming_study(1.0, 0.8, prevalence=0.1)
    size = study["sizes"][1]
    assert (size["sensitivity_above"], size["specificity_above"]) == (0.85, 0.7)
    assert size["screened"] == 10 * size["positives"]
    assert confirming_study(0.55, 0.52) is None


def test_the_page_shows_both_and_keeps_names_as_text():
    environment = new_environment("msclassify.analyses.discover")
    macros = environment.get_template("next_steps.html").module
    known = [Candidate(f"<b>{number}", 5000 + number / 10) for number in range(5)]
    page = macros.candidates(match_candidates(peaks([5001.0], 4), known))
    assert "&lt;b&gt;0: [M+H]+" in page
    assert "and 2 more" in page
    page = macros.confirmation(confirming_study(0.9, 0.8, 0.1), "<case>")
    assert "Subjects with &lt;case&gt;" in page
    assert "prevalence of 10%" in page
    assert not (macros.candidates(None) + macros.confirmation(None, "")).strip()
