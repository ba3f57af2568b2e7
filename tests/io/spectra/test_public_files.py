"""Real files against the values that independent readers found in them."""

import numpy as np
import pandas as pd
import pytest

from msclassify import read_spectra


def test_every_file_gives_its_expected_values(public_data):
    folder = public_data / "formats/spectra"
    expected = pd.read_csv(folder / "expected.csv")
    for file, rows in expected.groupby("file"):
        if "0.99.10" in file:  # That reader also gave the second spectrum, which is MS2.
            rows = rows[:1]
        found = [
            (len(s), s.mz[0], s.mz[-1], s.intensity.sum()) for s in read_spectra(folder / file)
        ]
        wanted = rows[["points", "mz_first", "mz_last", "intensity_sum"]].to_numpy()
        np.testing.assert_allclose(found, wanted, rtol=2e-7, err_msg=file)


def test_high_precision_calibration_matches_the_vendors_export(public_data):
    folder = public_data / "formats/spectra/readbrukerflexdata/hpc"
    (ours,), (vendors,) = read_spectra(folder / "fid"), read_spectra(folder / "mzXML/hpc.mzXML")
    error_da = ours.mz[ours.intensity > 0] - vendors.mz[vendors.intensity > 0]
    assert np.abs(error_da).max() < 0.03


@pytest.mark.parametrize("name", ["mini.chrom.mzML", "mini_numpress.chrom.mzML"])
def test_chromatograms_are_no_spectra(public_data, name):
    assert list(read_spectra(public_data / "formats/spectra/pymzml" / name)) == []


def test_spot_and_time_of_a_vendor_export(public_data):
    (spectrum,) = read_spectra(public_data / "formats/spectra/compassxport_mzml")
    assert spectrum.metadata["spot"] == "F9"
    assert spectrum.metadata["acquired"] == "2022-01-28T20:27:54"
