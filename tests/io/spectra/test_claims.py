"""A reader claims a file by what it is, and what none claims is named."""

import gzip
import shutil
import tracemalloc
from contextlib import closing

import numpy as np
import pytest
from scipy.io import savemat

import msclassify as ms
from msclassify import InputError, read_spectra
from msclassify.io import limits
from msclassify.io.spectra.registry import SUFFIXES
from msclassify.io.study import find_study

MZ = [2210.5, 2640.25, 3125.0, 3580.75, 4190.5, 4730.25, 5340.5, 6060.0]
HEIGHT = [191.0, 257, 221, 405, 245, 274, 341, 220]


def peak_list(path, header, row="{mz},{height},{other},7", scale=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    peaks = enumerate(zip(MZ, HEIGHT, strict=True), 1)
    lines = [row.format(i=i, mz=mz, height=h * scale, other=i % 3 + 1) for i, (mz, h) in peaks]
    path.write_text("\n".join(filter(None, [header, *lines])) + "\n", "utf-8")
    return path


def points(path, **options):
    return [(s.mz.tolist(), s.intensity.tolist()) for s in read_spectra(path, **options)]


def found(path):
    with closing(find_study(path)) as study:
        return list(study.sheet["file"]), [finding["message"] for finding in study.findings]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "Mass (Da),Intensity (mV),Intensity (%),Area (mV),Area (%),S / N",
            "{mz},{height},1,2,3,4",
        ),
        ("Mass \uff08Da\uff09,Intensity \uff08mV\uff09,Area", "{mz},{height},1"),
        ("m/z,Intensity (%),Intensity [a.u.]", "{mz},{other},{height}"),
        ("m/z,Area (%),Area (mV),Resolution", "{mz},{other},{height},500"),
    ],
)
def test_of_several_intensities_the_measured_one_counts(tmp_path, header, row):
    assert points(peak_list(tmp_path / "a.csv", header, row)) == [(MZ, HEIGHT)]


@pytest.mark.parametrize(
    ("header", "row", "named", "columns"),
    [
        ("", "{mz},{height},0,{other},0", "1 '2210.5', 2 '....0', 3 '0'", "mz=1,intensity=2"),
        (
            "m/z,Amplitude,FWHM,S/N",
            "{mz},{height},1,2",
            "2 'Amplitude'",
            "m/z=M/Z, intensity=amplitude",
        ),
        ("Nr,Lage,Hoehe", "{i},{mz},{height}", "3 'Hoehe'", {"mz": 2, "intensity": "Hoehe"}),
        ("peak,top,where", "P{i},{height},{mz}", "3 'where'", "intensity=2,mz=3"),
    ],
)
def test_unknown_columns_are_named_and_can_be_stated(tmp_path, header, row, named, columns):
    for name, scale in (("A/a", 1), ("B/b", 2)):
        path = peak_list(tmp_path / f"{name}.txt", header, row, scale)
    (tmp_path / "ages.csv").write_text("sample,age,bmi\na,50,22.5\nb,60,31.5\n")
    for read in (lambda: points(path), lambda: ms.open_dataset(tmp_path)):
        with pytest.raises(InputError, match=f"{named}.*--columns mz=1,intensity=2") as refusal:
            read()
        assert refusal.value.option == "columns"
    assert points(tmp_path, columns=columns) == [(MZ, HEIGHT), (MZ, [2 * h for h in HEIGHT])]
    for input in (tmp_path, sorted(tmp_path.glob("*/*.txt"))):
        data = ms.open_dataset(input, columns=columns, jobs=1)
        assert list(data.quality["ion_current"]) == [sum(HEIGHT), 2 * sum(HEIGHT)]


def test_a_list_without_a_header_is_no_table(tmp_path):
    with pytest.raises(InputError, match="--columns"):
        ms.inspect(peak_list(tmp_path / "a.txt", ""))


@pytest.mark.parametrize(
    "columns",
    ["1,2", "mz=1", "mz=1,intensity=1", "mz=0,intensity=2", "mz=1,intensity=9", {"mz": 1}],
)
def test_columns_that_cannot_be_meant_are_refused(tmp_path, columns):
    with pytest.raises(InputError, match="--columns mz=1,intensity=2"):
        points(peak_list(tmp_path / "a.txt", ""), columns=columns)


def test_words_that_head_every_file_are_no_spectra(tmp_path):
    for name in "ab":
        peak_list(tmp_path / f"words/{name}.csv", "m/z,Hoehe,Flaeche,Breite")
        peak_list(tmp_path / f"replicates/{name}.csv", "m/z,rep1,rep2,rep3")
    with pytest.raises(InputError, match=r"2 'Hoehe'.*--columns"):
        found(tmp_path / "words")
    with pytest.raises(InputError, match="--columns"):
        ms.open_dataset(sorted(tmp_path.glob("words/*")))
    assert len(found(tmp_path / "replicates")[0]) == 6
    assert len(points(tmp_path / "words", columns="mz=1,intensity=2-4")) == 6


def test_wider_lists_are_read_as_the_studys_plain_ones_and_that_is_said(tmp_path):
    peak_list(tmp_path / "a.txt", "", "{mz} {height}")
    for scale in (2, 3):
        peak_list(tmp_path / f"b{scale}.txt", "", "{mz} {height} {other} 7", scale)
    data = ms.open_dataset(tmp_path, jobs=1)
    assert list(data.quality["ion_current"]) == [n * sum(HEIGHT) for n in (1, 2, 3)]
    assert "Guessed: b2.txt, b3.txt have more columns" in data.findings[0]["message"]
    for scale in (2, 3):  # Their second column is now a flight time.
        peak_list(tmp_path / f"b{scale}.txt", "", "{mz} {i}0000 {height}")
    with pytest.raises(InputError, match="--columns"):
        found(tmp_path)


def test_every_file_of_a_folder_is_read_or_listed_with_its_reason(tmp_path, write):
    for name in ("a.csv", "b", "c.0001", "a.csv.bak"):
        write.text(tmp_path / name, MZ, HEIGHT)
    write.mzxml(tmp_path / "d", MZ, HEIGHT)
    (tmp_path / "paper.pdf").write_bytes(b"%PDF-1.4\n\xe2\xe3")
    (tmp_path / "README").write_text("Measured in 2020\n")
    (tmp_path / "notes.txt").write_text("Dried for an hour\n")
    (tmp_path / "ages.csv").write_text("sample,age\na,50\n")
    reasons = {
        "copies or side files of spectra of the same name: a.csv.bak",
        "files in a format that is not read (a document): paper.pdf",
        "files in no format of spectra: README",
        "notes or other text without m/z and intensity: notes.txt",
        "tables or sheets: ages.csv",
    }
    wanted = ["a.csv", "b", "c.0001", "d"], {f"Passed over as {reason}." for reason in reasons}
    for sheet in (False, True):
        if sheet:
            (tmp_path / "samples.csv").write_text("file\n" + "\n".join(wanted[0]))
        files, notes = found(tmp_path)
        assert (files, set(notes)) == wanted
    assert points(tmp_path) == [(MZ, HEIGHT)] * 4


def test_the_other_files_of_an_archive_and_beside_a_table_are_listed(tmp_path, write):
    (tmp_path / "s").mkdir()
    write.text(tmp_path / "s/a.csv", MZ, HEIGHT)
    (tmp_path / "s/x.pdf").write_bytes(b"%PDF")
    shutil.make_archive(tmp_path / "study/s", "zip", tmp_path / "s")
    assert found(tmp_path / "study")[1][0].endswith("(a document): s.zip/x.pdf.")
    (tmp_path / "s/a.csv").write_text("gene,s1,s2,s3\ng1,1,2,3\ng2,4,5,7\n")
    (finding,) = ms.open_dataset(tmp_path / "s").findings
    assert finding["message"].endswith("(a document): x.pdf.")


def test_a_list_without_peaks_says_so_and_costs_no_other(tmp_path, write):
    (tmp_path / "a.csv").write_text("# Plate 2\nm/z,intensity\n")
    write.text(tmp_path / "b.csv", MZ, HEIGHT)
    assert points(tmp_path) == [(MZ, HEIGHT)]
    assert (
        "a.csv has columns of m/z and intensity, but no peaks"
        in ms.open_dataset(tmp_path, jobs=1).problems[0]
    )


def pkf(path):
    lists = [
        (name, "Examplea", np.array([MZ, np.multiply(HEIGHT, n), MZ, MZ]))
        for n, name in ((1, "x"), (2, "y"))
    ]
    savemat(
        path,
        {"C": np.array(lists, [(field, object) for field in ("nam", "gen", "pik")])},
        appendmat=False,
    )
    return path


def test_microbems_lists_come_with_their_taxa(tmp_path):
    assert points(pkf(tmp_path / "a.pkf")) == [(MZ, HEIGHT), (MZ, [2 * h for h in HEIGHT])]
    sheet = ms.open_dataset(tmp_path / "a.pkf", jobs=1).sheet
    assert list(sheet["sample"] + sheet["genus"]) == ["xExamplea", "yExamplea"]
    savemat(tmp_path / "b.pkf", {"x": [1]}, appendmat=False)
    with pytest.raises(InputError, match="MATLAB file without MicrobeMS peak lists"):
        points(tmp_path / "b.pkf")


def test_each_format_is_read_under_each_name(tmp_path, write):
    body = "".join(f"{mz} {height}\n" for mz, height in zip(MZ, HEIGHT, strict=True))
    (tmp_path / "a.mgf").write_text(f"BEGIN IONS\n{body}END IONS\n")
    (tmp_path / "a.msp").write_text(f"Name: a\nNum Peaks: 8\n{body}")
    write.mzml(tmp_path / "a.mzML", write.mzml_spectrum(MZ, HEIGHT))
    write.mzxml(tmp_path / "a.mzXML", MZ, HEIGHT)
    write.mmass(tmp_path / "a.msd", MZ, HEIGHT)
    write.imzml(tmp_path / "a.imzML", [(MZ, HEIGHT)])
    write.text(tmp_path / "a.csv", MZ, HEIGHT)
    pkf(tmp_path / "a.pkf")
    (tmp_path / "a.ibd").rename(tmp_path / "b.ibd")
    for original in sorted(tmp_path.glob("a.*")):
        for ending in ("", *SUFFIXES):
            path = shutil.copy(original, tmp_path / f"b{ending}")
            if original.suffix == ".csv" and ending in (".mgf", ".msp"):
                # A list whose first and last lines are lost looks the same.
                with pytest.raises(InputError, match="so it is not M"):
                    points(path)
            else:
                assert points(path)[0] == (MZ, HEIGHT), (original.name, ending)


@pytest.mark.parametrize("read", [ms.open_dataset, ms.inspect, ms.read_table, points])
def test_a_text_file_of_two_gibibytes_is_refused_unread(tmp_path, write, read):
    path = write.text(tmp_path / "a.csv", range(2000, 3000), [1] * 1000)
    with path.open("r+b") as file:
        file.truncate(2**31)  # It takes no room on the disk.
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit of 2 GiB"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 2**26
    finally:
        tracemalloc.stop()


def test_a_packed_text_file_over_the_limit_is_not_held(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**25)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"2000.5,1\n" * 2**22, 1))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="over the limit"):
            points(tmp_path / "a.csv.gz")
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()
