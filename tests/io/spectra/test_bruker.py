import numpy as np
import pytest

from msclassify import InputError, read_spectra


def test_linear_calibration_by_hand(tmp_path, write):
    # sqrt(1e12 / ML1) = 1000, so m/z = (t / 1000)².
    write.bruker(
        tmp_path / "P1/0_A1/1/1SLin", [5, -6, 7], DW=1000, AQ_DATE="<2020-02-03T23:30:01.5-08:00>"
    )
    (spectrum,) = read_spectra(tmp_path / "P1")
    np.testing.assert_allclose(spectrum.mz, [100, 121, 144])
    assert spectrum.intensity.tolist() == [5, -6, 7]
    wanted = {"sample": "P1", "spot": "A1", "acquired": "2020-02-03T23:30:01-08:00"}
    assert wanted.items() <= spectrum.metadata.items()


@pytest.mark.parametrize(
    "changes",
    [{}, {"BYTORDA": 1}, {"name": "acqus"}, {"ML3": "-1,5e-002"}, {"TD": 9}, {"NTBCal": "<>"}],
    ids=["plain", "big-endian", "acqus", "decimal comma", "short fid", "empty NTBCal"],
)
def test_quadratic_calibration_gives_back_the_flight_times(tmp_path, write, changes):
    keys = {"ML1": 5e6, "ML2": 400, "ML3": -0.015} | changes
    (spectrum,) = read_spectra(write.bruker(tmp_path, [1, 70000, 3], **keys))
    x = np.sqrt(spectrum.mz)
    np.testing.assert_allclose(400 + np.sqrt(2e5) * x - 0.015 * x**2, [10000, 10002, 10004], 1e-12)
    assert spectrum.intensity.tolist() == [1, 70000, 3]


def test_cubic_calibration(tmp_path, write):
    constants = (
        "<V3.0CCalibrator 1 1 V1.0CTOF2CalibrationConstants 30000 2 3884.868239229128\r\n"
        "1164156.9998801197 6.1682474689786355 -0.063083671657452864 -34.362308485323794 2 >"
    )
    (spectrum,) = read_spectra(write.bruker(tmp_path, [1, 2], DELAY=30000, NTBCal=constants))
    assert spectrum.mz[0] == pytest.approx(662.7339, abs=1e-4)


@pytest.mark.parametrize(("stated", "first_ns"), [(10000.8, 10000.8), (20000, 10000)])
def test_a_cubic_calibration_has_the_delay_unrounded(tmp_path, write, stated, first_ns):
    constants = f"<V1.0CTOF2CalibrationConstants {stated} 2 0 1e6 0 0 0 2>"
    (spectrum,) = read_spectra(write.bruker(tmp_path, [1, 2], DELAY=10000, NTBCal=constants))
    assert spectrum.mz[0] == pytest.approx((first_ns / 1000) ** 2, abs=1e-9)


def test_high_precision_calibration_applies_within_its_bounds(tmp_path, write):
    hpc = {"HPCStr": "<V1.0VectorDouble 2 0.5 0.01 c2 0>", "HPClBLo": 110, "HPClBHi": 130}
    (spectrum,) = read_spectra(write.bruker(tmp_path, [1, 2, 3], DW=1000, **hpc))
    np.testing.assert_allclose(spectrum.mz, [100, 121 - 0.5 - 1.21, 144])


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"NTBCal": "<V1.0CLift2CalibrationConstants 1 2 3>"}, "not known here"),
        ({"NTBCal": "<something new>"}, "not known here"),
        ({"CMT1": "<>\n##JCAMPDX= 5.0"}, "last line is missing"),
        ({"ML1": 0}, "damaged"),
        ({"ML3": -1e9}, "rising m/z"),
        ({"DW": "x"}, "damaged"),
        ({"name": "other"}, "no acqu"),
    ],
)
def test_a_calibration_that_cannot_be_trusted_is_refused(tmp_path, write, changes, cause):
    with pytest.raises(InputError, match=cause):
        list(read_spectra(write.bruker(tmp_path, [1, 2, 3], **changes)))
