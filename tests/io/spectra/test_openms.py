"""pyopenms's objects, and the formats that it reads for us."""

import gzip
import shutil

import numpy as np
import pyopenms as oms
import pytest

import msclassify as ms

MZ = 2000 + 0.5 * np.arange(800)
PEAKS = np.array([2060, 2130, 2210, 2280, 2350])


def spectra(count=4, **known):
    rng = np.random.default_rng(0)
    shapes = np.exp(-0.5 * ((MZ - PEAKS[:, None]) / 2) ** 2)
    rows = (
        20 + rng.uniform(200, 400, (count, 5)) @ shapes + rng.normal(0, 2, (count, 800))
    ).round()
    return [
        ms.Spectrum(MZ, row, {key: values[i] for key, values in known.items()})
        for i, row in enumerate(rows)
    ]


def experiment(given):
    made = oms.MSExperiment()
    for number, spectrum in enumerate(given):
        converted = spectrum.to_pyopenms()
        converted.setNativeID(f"scan={number + 1}")
        made.addSpectrum(converted)
    return made


def test_a_spectrum_converts_and_comes_back():
    known = {"name": "Müller", "sample": "s", "spot": "A1", "id": "scan=3", "centroided": True}
    known |= {"polarity": "negative", "retention_time": 1.5, "ms_level": 1, "mode": "linear"}
    converted = ms.Spectrum([1000.123456789, 2000], [3, 4], known).to_pyopenms()
    assert (converted.getRT(), converted.size(), converted[1].getIntensity()) == (1.5, 2, 4)
    assert converted.getInstrumentSettings().getPolarity() == oms.IonSource.Polarity.NEGATIVE
    back = ms.Spectrum.from_pyopenms(converted)
    assert (back.mz.tolist(), back.intensity.tolist()) == ([1000.123456789, 2000], [3, 4])
    assert back.metadata == known


def test_objects_go_wherever_spectra_go():
    own = spectra()
    run = experiment([*own, ms.Spectrum([500], [1], {"ms_level": 2})])
    expected = ms.process(own, jobs=1).X
    for input in (run, [s.to_pyopenms() for s in own], [experiment([s]) for s in own]):
        table = ms.process(input, samples=list("abab"), jobs=1)
        np.testing.assert_array_equal(table.X, expected)
        assert list(table.samples["class"]) == list("abab")
    assert ms.inspect(own[0].to_pyopenms())["spectra"] == 1
    np.testing.assert_array_equal(
        ms.PeakTransformer().fit_transform(run), ms.PeakTransformer().fit_transform(own)
    )


def test_an_experiment_is_judged_as_its_file_would_be():
    plate = experiment(spectra(spot=["A1", "A1", "A2", "A2"], retention_time=[1, 2, 3, 4]))
    assert list(ms.open_dataset(plate, jobs=1).sheet["sample"]) == ["A1", "A1", "A2", "A2"]
    with pytest.raises(ms.InputError, match="LC-MS run"):
        ms.open_dataset(experiment(spectra(retention_time=[1, 2, 3, 4])))
    with pytest.raises(ms.InputError, match=r"2 in positive mode .* 2 in negative mode"):
        ms.open_dataset(experiment(spectra(polarity=["positive", "negative"] * 2)))
    with pytest.raises(ms.InputError, match="no MS1 spectrum"):
        ms.open_dataset(oms.MSExperiment())


@pytest.fixture(params=["mzData", "sqMass"])
def stored(request, tmp_path):
    path = tmp_path / f"run.{request.param}"
    writer = oms.MzDataFile() if request.param == "mzData" else oms.SqMassFile()
    writer.store(str(path), experiment(spectra()))
    return path


def test_files_of_spectra_under_any_name(stored, capfd):
    packed = stored.with_name("Läufe.gz")
    packed.write_bytes(gzip.compress(stored.read_bytes()))
    capfd.readouterr()
    for path in (stored, shutil.copy(stored, stored.with_name("run.txt")), packed):
        for found, wanted in zip(ms.read_spectra(path), spectra(), strict=True):
            np.testing.assert_allclose(found.mz, MZ, rtol=1e-7)
            np.testing.assert_allclose(found.intensity, wanted.intensity, rtol=2e-4)
    np.testing.assert_allclose(ms.process(stored, jobs=1).features["mz"], PEAKS, atol=0.3)
    assert capfd.readouterr() == ("", "")


def test_a_file_that_is_cut_short_is_refused_quietly(stored, capfd):
    stored.write_bytes(stored.read_bytes()[:-5000])
    capfd.readouterr()
    with pytest.raises(ms.InputError, match="damaged"):
        list(ms.read_spectra(stored))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('length="800"', 'length="900"', "900 values stated"),
        ("<mzData ", "<!DOCTYPE mzData><mzData ", "DOCTYPE"),
        ("mzData", "other", "not mzData"),
    ],
)
def test_what_openms_would_trust_is_checked_first(tmp_path, old, new, cause):
    oms.MzDataFile().store(str(path := tmp_path / "a.mzData"), experiment(spectra()))
    path.write_text(path.read_text("latin-1").replace(old, new), "latin-1")
    with pytest.raises(ms.InputError, match=cause):
        list(ms.read_spectra(path))


def test_features_are_a_peak_list(tmp_path):
    for name, scale in (("a", 1), ("b", 2)):
        features = oms.FeatureMap()
        for number, mz in enumerate(PEAKS[::-1], 1):
            feature = oms.Feature()
            feature.setMZ(float(mz)), feature.setRT(10.0 * number)
            feature.setIntensity(100.0 * number * scale)
            features.push_back(feature)
        features.setUniqueIds()
        oms.FeatureXMLFile().store(str(tmp_path / f"{name}.featureXML"), features)
    _, second = ms.read_spectra(tmp_path)
    assert second.mz.tolist() == PEAKS.tolist() and second.metadata["name"] == "b"
    assert second.intensity.tolist() == [1000, 800, 600, 400, 200]


@pytest.mark.parametrize("name", ["t.consensusXML", "t.xml", "t"])
def test_consensus_features_are_a_table(tmp_path, name):
    content, headers = oms.ConsensusMap(), {}
    for index, file in enumerate(["d/s1.mzML", r"C:\x\s2.mzML", "y/s2.mzML"]):
        headers[index] = oms.ColumnHeader()
        headers[index].filename, headers[index].size = file, 2
    content.setColumnHeaders(headers)
    for mz, values in ((500.25, {0: 5, 2: 7}), (600.5, {0: 1, 1: 2, 2: 3})):
        feature = oms.ConsensusFeature()
        feature.setMZ(mz), feature.setRT(30.0)
        for index, value in values.items():
            peak = oms.Peak2D()
            peak.setIntensity(float(value))
            feature.insert(index, peak, int(mz))
        content.push_back(feature)
    content.setUniqueIds()
    oms.ConsensusXMLFile().store(str(tmp_path / "t.consensusXML"), content)
    data = ms.open_dataset((tmp_path / "t.consensusXML").rename(tmp_path / name))
    np.testing.assert_array_equal(data.X, [[5, 1], [np.nan, 2], [7, 3]])
    assert list(data.sheet["sample"]) == ["s1", "x/s2", "y/s2"]
    assert list(data.features["mz"]) == [500.25, 600.5]
