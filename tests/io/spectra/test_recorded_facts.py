"""What files record of a scan: its level, polarity, mode, place and time."""

import re
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify import InputError, read_spectra
from msclassify.design.times import as_times
from msclassify.io.study import find_study

MZ = 2000 + np.arange(400.0)
SIGNS = {"+": "MS:1000130", "-": "MS:1000129"}


def intensity(seed):
    rng = np.random.default_rng(seed)
    shapes = np.exp(-0.5 * ((MZ - np.array([[2050], [2110], [2175], [2240], [2355]])) / 3) ** 2)
    return (20 + rng.uniform(200, 400, 5) @ shapes + rng.normal(0, 2, 400)).round()


def scan(write, seed, attributes="", terms=""):
    text = write.mzml_spectrum(MZ, intensity(seed), f'id="scan={seed}" {attributes}')
    return text.replace("<binaryDataArrayList", f"{terms}<binaryDataArrayList")


def signed(write, seed, sign, spot=""):
    return scan(write, seed, f'spotID="{spot}"', f'<cvParam accession="{SIGNS[sign]}"/>')


def edited(path, old, new):
    path.write_text(path.read_text().replace(old, new, 1))
    return path


def mzxml(write, path, *scans):
    """From each scan's attributes and inner elements."""
    peaks = re.search("<peaks .*</peaks>", write.mzxml(path, MZ, intensity(0)).read_text())[0]
    body = "".join(
        f'<scan num="{i}" peaksCount="400" {attributes}>{inner}{peaks}</scan>'
        for i, (attributes, inner) in enumerate(scans, 1)
    )
    path.write_text(f'<mzXML><msRun scanCount="{len(scans)}">{body}</msRun></mzXML>')
    return path


def sheet_of(path):
    with closing(find_study(path)) as study:
        return study.sheet


def test_a_scan_without_a_level_is_ms1_unless_it_has_a_precursor(tmp_path, write):
    fragments = ('msLevel=""', "<precursorMz>500</precursorMz>")
    path = mzxml(
        write, tmp_path / "a.mzXML", ('msLevel=""', ""), fragments, ("", ""), ('msLevel="2"', "")
    )
    assert [s.metadata["id"] for s in read_spectra(path)] == ["scan=1", "scan=3"]


def test_one_retention_time_makes_no_chromatogram(tmp_path):
    text = "BEGIN IONS\nRTINSECONDS={}\n2000.5 1\nEND IONS\n"
    (tmp_path / "a.mgf").write_text(text.format(1.5))
    (tmp_path / "b.mgf").write_text(text.format(2) * 2)
    assert list(sheet_of(tmp_path)["sample"]) == ["a", "b", "b"]
    (tmp_path / "b.mgf").write_text(text.format(2) + text.format(3))
    with pytest.raises(InputError, match="LC-MS"):
        sheet_of(tmp_path / "b.mgf")


def test_the_polarities_of_one_file_are_named_and_chosen(tmp_path, write):
    scans = (signed(write, i, "+-"[i % 2], f"A{i // 2 + 1}") for i in range(4))
    path = write.mzml(tmp_path / "plate.mzML", *scans)
    with pytest.raises(InputError, match=r"2 in positive .* 2 in negative .*mzML.positive"):
        ms.open_dataset(path)
    with pytest.raises(InputError, match="two kinds"):
        ms.open_dataset(read_spectra(path))
    assert ms.inspect(path)["modes"] == "positive (2), negative (2)"
    data = ms.open_dataset(path / "negative", pd.Series({"A1": "x", "A2": "y"}), jobs=1)
    alone = ms.open_dataset([ms.Spectrum(MZ, intensity(i)) for i in (1, 3)], jobs=1)
    assert list(data.content) == list(alone.content) and list(data.sheet["class"]) == ["x", "y"]


def one_of_each(write, folder, kind):
    for name, sign, word, level in (("a", "+", "P", 1), ("b", "-", "Negative", 2)):
        if kind == "mzML":
            write.mzml(folder / f"{name}.mzML", signed(write, 0, sign))
        elif kind == "mzXML":
            mzxml(write, folder / f"{name}.mzXML", (f'polarity="{sign}"', ""))
        elif kind == "MSP":
            (folder / f"{name}.msp").write_text(f"Name: x\nIon_mode: {word}\nNum Peaks: 1\n9 1\n")
        elif kind == "MGF":
            (folder / f"{name}.mgf").write_text(f"BEGIN IONS\nMSLEVEL={level}\n9 1\nEND IONS\n")
        else:
            write.bruker(folder / name, [1, 2, 3], AQOP_m=level - 1)


@pytest.mark.parametrize(
    ("kind", "second"),
    [
        ("mzML", "negative"),
        ("mzXML", "negative"),
        ("MSP", "negative"),
        ("MGF", "ms2"),
        ("Bruker", "reflector"),
    ],
)
def test_files_of_two_kinds_are_never_one_sample(tmp_path, write, kind, second):
    one_of_each(write, tmp_path, kind)
    (tmp_path / "samples.csv").write_text("file,sample\na,s\nb,s\n")
    with pytest.raises(InputError, match=f"and 1 in {second} mode"):
        sheet_of(tmp_path)
    assert [file[0] for file in sheet_of(tmp_path / second)["file"]] == ["b"]


def test_a_stray_scan_of_another_polarity_is_excluded_not_averaged(tmp_path, write):
    scans = [signed(write, i, "+", f"A{i}") for i in range(10)] + [signed(write, 10, "-", "A0")]
    path = write.mzml(tmp_path / "plate.mzML", *scans)
    for input in (path, list(read_spectra(path))):
        problems = ms.open_dataset(input, jobs=1).problems
        assert list(problems) == [""] * 10 + [
            "left out: it is in negative mode, and the study in positive mode"
        ]


@pytest.mark.parametrize("sheet", ["", "file,class\ns1,x\n"])
def test_lift_is_known_by_its_parameters(tmp_path, write, sheet):
    write.bruker(tmp_path / "s1/0_A1/1/1SRef", [1, 2, 3], SPType=0)
    write.bruker(tmp_path / "s1/0_A1/2/1SRef", [1, 2, 4], SPType=2)
    if sheet:
        (tmp_path / "samples.csv").write_text(sheet)
    with closing(find_study(tmp_path)) as study:
        assert list(study.sheet["file"]) == ["s1/0_A1/1/1SRef/fid"]
        assert "(LIFT): s1/0_A1/2/1SRef/fid" in study.findings[0]["message"]


def converted(write, path, places):
    sources = "".join(
        f'<sourceFile id="f{i}" name="fid" location="file:///D:/{place}/1/1SLin"/>'
        for i, place in enumerate(places)
    )
    write.mzml(path, *(scan(write, i, f'sourceFileRef="f{i}"') for i in range(len(places))))
    return edited(path, "<run ", f"{sources}<run ")


def test_the_folders_of_converted_spectra_name_their_samples(tmp_path, write):
    places = ["p1/mouse%201/0_A1", "p1/mouse%201/0_A2", "p1/m2/0_A3", "p2/m2/0_A3", "p2/m3/0_A1"]
    data = ms.open_dataset(converted(write, tmp_path / "a.mzML", places), jobs=1)
    assert list(data.sheet["sample"]) == ["mouse 1", "mouse 1", "p1/m2", "p2/m2", "m3"]


def test_a_folder_of_many_spots_is_one_sample_only_if_they_agree(tmp_path, write):
    places = [f"{group}/0_A{spot}" for group in ("ill", "well") for spot in range(1, 7)]
    data = ms.open_dataset(converted(write, tmp_path / "a.mzML", places), jobs=1)
    assert data.sheet["sample"].is_unique


def test_the_same_spot_on_another_plate_is_another_sample(tmp_path, write):
    scans = [("", f'<maldi plateID="{plate}" spotID="A1"/>') for plate in (1, 1, 2)]
    assert list(sheet_of(mzxml(write, tmp_path / "a.mzXML", *scans))["sample"]) == [
        "1/A1",
        "1/A1",
        "2/A1",
    ]


def test_times_of_different_zones_come_to_one_clock(tmp_path, write):
    stamps = ["2026-03-02T09:00:00+11:00", "2026-03-01T22:30:00Z", "2026-03-01T23:00:00Z"]
    for i, stamp in enumerate(stamps):
        path = write.mzml(tmp_path / f"{i}.mzML", scan(write, i))
        edited(path, "<run ", f'<run startTimeStamp="{stamp}" ')
    wanted = [f"2026-03-02T{time}:00" for time in ("09:00", "09:30", "10:00")]
    assert list(ms.open_dataset(tmp_path, jobs=1).sheet["acquired"]) == wanted
    assert list(as_times(pd.Series(stamps))) == list(pd.to_datetime(wanted))


@pytest.mark.parametrize("unit", ['unitAccession="UO:0000032"', 'unitName="hour"'])
def test_hours_become_seconds(tmp_path, write, unit):
    time = f'<scan><cvParam accession="MS:1000016" value="0.5" {unit}/></scan>'
    (spectrum,) = read_spectra(write.mzml(tmp_path / "a.mzML", scan(write, 0, terms=time)))
    assert spectrum.metadata["retention_time"] == 1800


@pytest.mark.parametrize("kind", ["centroid", "profile"])
def test_pixels_say_whether_they_are_centroided(tmp_path, write, kind):
    path = write.imzml(tmp_path / "a.imzML", [(MZ, MZ)] * 2, spec_type=kind, polarity="negative")
    known = [(s.metadata["centroided"], s.metadata["polarity"]) for s in read_spectra(path)]
    assert known == [(kind == "centroid", "negative")] * 2
