"""Studies as instruments and public collections lay them out."""

import json
import shutil
from contextlib import closing
from uuid import UUID

import numpy as np
import pytest

from msclassify import InputError, Spectrum, open_dataset, read_spectra
from msclassify.io.spectra.mzml_writer import write_mzml
from msclassify.io.study import find_study, listed_study


def acquisition(folder, **changes):
    keys = {"BYTORDA": 0, "DELAY": 10000, "DW": 1000, "ML1": 1e6, "ML2": 0, "ML3": 0, "TD": 3}
    folder.mkdir(parents=True)
    (folder / "acqu").write_text("".join(f"##${k}= {v}\n" for k, v in (keys | changes).items()))
    np.array([1, 2, 3], "<i4").tofile(folder / "fid")


def found(path, samples=None, **options):
    with closing(find_study(path, samples, **options)) as study:
        return study.sheet, " ".join(finding["message"] for finding in study.findings)


@pytest.mark.parametrize("below", ["0_a{}/1/1SLin", "0_a{}/1/1slin", "0_A{}/1/1SLIN"])
def test_spots_in_any_case_are_replicates_of_their_folder(tmp_path, below):
    for folder in ("ill/A", "ill/B", "well/C"):
        for spot in (1, 2):
            acquisition(tmp_path / folder / below.format(spot))
    sheet, _ = found(tmp_path)
    assert list(sheet["sample"]) == list("AABBCC")
    assert list(sheet["class"]) == ["ill"] * 4 + ["well"] * 2


def biotyper_run(folder, number, analytes, info=True):
    run, listed = folder / str(UUID(int=number)), []
    for spot, name in enumerate(analytes, 1):
        listed.append({"AnalyteUid": str(UUID(int=100 * number + spot)), "AnalyteId": name})
        acquisition(run / listed[-1]["AnalyteUid"] / f"0_A{spot}/1/1SLin")
        if info:
            (run / listed[-1]["AnalyteUid"] / "info").write_text(json.dumps(listed[-1]))
    if not info:
        (run / "runInfo.json").write_text(json.dumps({"Analytes": listed}), "utf-8-sig")


@pytest.mark.parametrize("info", [True, False])
def test_biotyper_spots_take_their_analytes_name_across_runs(tmp_path, info):
    biotyper_run(tmp_path / "runs", 1, ["ISO1"] * 5 + ["ISO2"], info)
    biotyper_run(tmp_path / "runs", 2, ["ISO2", "ISO3"], info)
    names = ["ISO1"] * 5 + ["ISO2", "ISO2", "ISO3"]
    sheet, _ = found(tmp_path / "runs")
    assert list(sheet["sample"]) == names and "class" not in sheet
    assert [s.metadata["sample"] for s in read_spectra(tmp_path / "runs")] == names
    (tmp_path / "sheet.csv").write_text("sample,class\nISO3,c\nISO1,a\nISO2,b\n")
    assert "".join(found(tmp_path / "runs", tmp_path / "sheet.csv")[0]["class"]) == "caaaaabb"


def test_biotyper_runs_in_class_folders(tmp_path):
    biotyper_run(tmp_path / "R", 1, ["a", "a"])
    biotyper_run(tmp_path / "S", 2, ["b"])
    assert found(tmp_path)[0][["sample", "class"]].sum(axis=1).tolist() == ["aR", "aR", "bS"]


@pytest.fixture
def two_modes(tmp_path):
    for sample in "AB":
        acquisition(tmp_path / f"study/{sample}/0_A1/1/1SLin")
        acquisition(tmp_path / f"study/{sample}/0_A1/2/1SRef", DELAY=2000)
    return tmp_path / "study"


def test_two_modes_are_named(two_modes):
    with pytest.raises(InputError, match=r"2 in linear mode .* 2 in reflector mode .*study.linear"):
        found(two_modes)
    with pytest.raises(InputError, match="two kinds"):
        listed_study([two_modes / "A", two_modes / "B"], None)


@pytest.mark.parametrize("sheet", ["", "file,class\nA,x\nB,y", "sample,class\nA,x\nB,y"])
@pytest.mark.parametrize(("word", "folder"), [("linear", "1SLin"), ("1SRef", "1SRef")])
def test_a_mode_is_chosen_by_the_path(two_modes, sheet, word, folder):
    if sheet:
        (two_modes / "samples.csv").write_text(sheet)
    rows, _ = found(two_modes / word)
    assert list(rows["sample"]) == ["A", "B"]
    assert all(folder in file for file in rows["file"])


def test_a_mode_is_chosen_by_the_sheet(two_modes):
    (two_modes / "samples.csv").write_text("file\nA/0_A1/2\nB/0_A1/2/1SRef\n")
    assert list(found(two_modes)[0]["file"]) == [f"{s}/0_A1/2/1SRef/fid" for s in "AB"]


def test_polarities_are_modes_and_fragments_are_passed_over(tmp_path):
    acquisition(tmp_path / "A/0_A1/1/1SRef", POLARI=1)
    acquisition(tmp_path / "A/0_A1/2/1SRef", POLARI=0)
    acquisition(tmp_path / "A/0_A1/1/1500.7.LIFT/1SRef", POLARI=0)
    with pytest.raises(InputError, match=r"1 in positive mode .* 1 in negative mode"):
        found(tmp_path)
    sheet, notes = found(tmp_path / "negative")
    assert list(sheet["file"]) == ["A/0_A1/2/1SRef/fid"] and "LIFT" in notes


@pytest.fixture
def site(tmp_path):
    raw = '# /data/fid\n"mass.spectra..1..." "intensity.spectra..1..."\n2000.1 5\n2000.9 7\n'
    bins = "bin_index binned_intensity\n" + "".join(f"{i} {int(i == 100)}\n" for i in range(6000))
    for year, codes in ((2017, ["c1", "c2"]), (2018, ["c3"])):
        for form in ("raw", "preprocessed", "binned_6000", "id"):
            (folder := tmp_path / f"{form}/{year}").mkdir(parents=True)
            for code in codes if form != "id" else ():
                (folder / f"{code}.txt").write_text(bins if form == "binned_6000" else raw)
    (tmp_path / "id/2017/2017_clean.csv").write_text(
        ",species,code,Oxacillin\n0,S. aureus,c2,S\n1,S. aureus,c1,R\n2,E. coli,lost,-\n"
    )
    (tmp_path / "id/2017/2017_strat.csv").write_text("code,patient_no\nc1,p7\nc2,p7\n")
    (tmp_path / "id/2018/2018_clean.csv").write_text("code,species,Oxacillin\nc3,E. coli,-\n")
    return tmp_path


def test_a_driams_site_is_its_raw_spectra_joined_by_code(site):
    sheet, notes = found(site)
    assert sheet[["file", "sample", "Oxacillin", "patient_no"]].to_numpy().tolist() == [
        ["raw/2017/c2.txt", "c2", "S", "p7"],
        ["raw/2017/c1.txt", "c1", "R", "p7"],
        ["raw/2018/c3.txt", "c3", "", ""],
    ]
    assert "class" not in sheet and "1 rows of id name none" in notes


@pytest.mark.parametrize("table", [None, "id/2017/2017_clean.csv"])
def test_one_year_of_a_driams_site(site, table):
    sheet, _ = found(site / "raw/2017", table and site / table)
    assert list(sheet["sample"] + sheet["Oxacillin"]) == ["c2S", "c1R"]


def test_driams_bins_lie_three_daltons_apart(site):
    shutil.rmtree(site / "raw")
    shutil.rmtree(site / "preprocessed")
    (spectrum,) = read_spectra(site / found(site)[0]["file"][0])
    assert (spectrum.mz[spectrum.intensity.argmax()], spectrum.mz[-1]) == (2300, 19997)
    (site / "few.txt").write_text("bin_index binned_intensity\n0 1\n1 2\n2 3\n")
    with pytest.raises(InputError, match="3 bins and no m/z"):
        list(read_spectra(site / "few.txt"))


def test_a_stray_run_and_exported_peak_lists_are_passed_over_and_listed(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.ascii").write_text("1000.5 1\n1001.5 2\n")
    (tmp_path / "peaks.mgf").write_text("BEGIN IONS\n1000.5 1\nEND IONS\n")
    write_mzml(tmp_path / "run.mzML", [Spectrum([1], [2], {"retention_time": t}) for t in (1, 2)])
    sheet, notes = found(tmp_path)
    assert list(sheet["file"]) == ["a.ascii", "b.ascii"]
    assert "LC-MS runs, which are not profiles: run.mzML" in notes and "peaks.mgf" in notes
    (tmp_path / "samples.csv").write_text("file\na.ascii\nrun.mzML\n")
    with pytest.raises(InputError, match="not a profiling study"):
        found(tmp_path)


GENES = "gene,s1,s2,s3\ng1,1,2,3\ng2,4,5,7\n"
PEAKS = "m/z,s1,s2,s3\n2000.5,1,2,3\n2100.5,4,5,7\n2900.5,1,1,2\n7000.5,1,3,2\n"
SHEET = "sample,class\ns3,y\ns1,x\ns2,x\n"


@pytest.mark.parametrize(
    "files",
    [
        {"t.csv": GENES, "samples.csv": SHEET, "README.txt": "Made up, in 2020.\n" * 4},
        {"t.csv": PEAKS, "samples.csv": SHEET},
        {"t.csv": GENES, "labels.csv": SHEET},
        {
            "t.gct": "#1.2\n1\t3\nName\tDescription\ts1\ts2\ts3\ng1\tna\t1\t2\t3\n",
            "t.cls": "3 2 1\n# x y\n0 0 1\n",
        },
    ],
)
def test_a_folder_of_one_table_and_its_sheet(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    data = open_dataset(tmp_path)
    assert list(data.measurements["sample"] + data.measurements["class"]) == ["s1x", "s2x", "s3y"]
    assert data.X[:, 0].tolist() == [1, 2, 3]


def test_a_folder_of_two_tables_names_them(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text(GENES)
    with pytest.raises(InputError, match=r"several tables \(a.csv, b.csv\)"):
        open_dataset(tmp_path)


@pytest.mark.parametrize(
    ("name", "way"), [("a.gctx", "gctx2gct"), ("a.RData", "write.csv"), ("a.raw", "msconvert")]
)
def test_a_format_that_is_not_read_is_named_with_the_way_to_export_it(tmp_path, name, way):
    (tmp_path / name).write_bytes(b"\x89\x00\x81" * 20)
    for read in (open_dataset, lambda path: list(read_spectra(path))):
        for path in (tmp_path / name, tmp_path):
            with pytest.raises(InputError, match=rf"{name} is .* does not read; .*{way}"):
                read(path)


def test_conflicting_driams_results_are_no_class(site):
    (site / "id/2017/2017_clean.csv").write_text('code,Oxacillin\nc1,"R(1), S(1)"\nc2,R(2)\n')
    sheet, notes = found(site)
    assert list(sheet["Oxacillin"]) == ["", "R", ""]
    assert "count as unknown: Oxacillin (1)" in notes
