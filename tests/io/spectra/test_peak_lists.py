from contextlib import closing

import openpyxl
import pytest
import xlwt

from msclassify import InputError, read_spectra, read_table
from msclassify.io.study import find_study, holds_spectra

FIRST, SECOND = ([1000.5, 2000.25], [10, 20]), ([1500.5], [30])


def values(path):
    return {s.metadata["name"]: (s.mz.tolist(), s.intensity.tolist()) for s in read_spectra(path)}


def workbook(path, sheets):
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        for title, rows in sheets.items():
            sheet = book.add_sheet(title)
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    sheet.write(i, j, cell)
    else:
        book = openpyxl.Workbook()  # Its empty first worksheet stays.
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
    book.save(path)
    return path


def mass_list(folder, peaks):
    header = ["m/z", "time", "Intens.", "SN", "Quality Fac.", "Area", "Rel. Intens."]
    rows = [[mz, 2e4, height, 5, None, 99, 0.5] for mz, height in zip(*peaks, strict=True)]
    return [[f"Spectrum: D:\\data\\{folder}\\1\\1SLin"], [], header, *rows]


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls"])
def test_flexanalysis_workbook(tmp_path, name):
    lists = {"p_0_A1_1": ("p\\0_A1", FIRST), "p_0_A2_1": ("p\\0_A2", SECOND)}
    lists |= {"q_0_A3_1": ("q\\0_A3", SECOND), "none": ("r\\0_A4", ([], []))}
    path = workbook(tmp_path / name, {title: mass_list(*one) for title, one in lists.items()})
    assert values(path) == {"p_0_A1_1": FIRST, "p_0_A2_1": SECOND, "q_0_A3_1": SECOND}
    assert holds_spectra(path)
    for input in (path, tmp_path):
        with closing(find_study(input)) as study:
            assert list(study.sheet["sample"]) == list("ppqr")
    with pytest.raises(InputError, match="4 peak lists"):
        read_table(path)


def test_the_spots_of_a_plate_are_not_one_sample(tmp_path):
    sheets = {f"s{n}": mass_list(f"plate\\0_A{n}", FIRST) for n in range(1, 7)}
    samples = [s.metadata["sample"] for s in read_spectra(workbook(tmp_path / "a.xlsx", sheets))]
    assert samples == [f"plate/0_A{n}" for n in range(1, 7)]


def test_a_faulty_cell_is_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"s": mass_list("p\\0_A1", ([1000.5], ["high"]))})
    with pytest.raises(InputError, match="worksheet 's', row 4"):
        values(path)


def test_a_table_in_an_old_workbook(tmp_path):
    path = workbook(tmp_path / "a.xls", {"s": [["sample", "g1", "g2"], [7, 1.5, 2], [8, 3, 4]]})
    assert not holds_spectra(path)
    table = read_table(path)
    assert (list(table.samples.index), table.X.tolist()) == (["7", "8"], [[1.5, 2], [3, 4]])


MGF = (
    "COM=made up\n# note\nBEGIN IONS\nTITLE=a\nPEPMASS=3000.1 5\n1000.5 10\n2000.25\t20\t1+\n"
    "END IONS\n\nBEGIN IONS\r\nTITLE=b=2\r\n1500.5 3e1\r\nEND IONS"
)


def test_mgf(tmp_path):
    (path := tmp_path / "a.mgf").write_text(MGF)
    assert values(path) == {"a": FIRST, "b=2": SECOND}
    path.write_text(MGF.replace("TITLE=a", "TITLE=a\nMSLEVEL=1").replace("b=2", "b\nMSLEVEL=2"))
    assert values(path) == {"a": FIRST}
    path.write_text(MGF[:-8])
    with pytest.raises(InputError, match="cut short"):
        values(path)


@pytest.mark.parametrize(
    "peaks",
    [
        "1000.5 10\n2000.25 20",
        '1000.5\t10\t"y3/0.1 2/2"\n2000.25\t20\tb4',
        "1000.5 10; 2000.25 20;",
        "(1000.5 10) (2000.25 20)",
        "1000.5:10 2000.25:20",
        "1000,5 10\n2000,25 20",
    ],
)
def test_msp(tmp_path, peaks):
    text = f"Name: a\nCAS#: 1-2-3\nNum Peaks: 2\n{peaks}\n\nNAME: b\nNum peaks: 1\n1500.5 30\n"
    (path := tmp_path / "a.msp").write_text(text)
    assert values(path) == {"a": FIRST, "b": SECOND}
    path.write_text(text.replace("peaks: 1", "peaks: 2"))
    with pytest.raises(InputError, match="states 2 peaks and has 1"):
        values(path)


@pytest.mark.parametrize("first", ["Peak", "SN"])
def test_a_long_table_of_unmatched_peaks_is_peak_lists(tmp_path, first):
    (path := tmp_path / "a.csv").write_text(
        f"{first},mass,intensity,file,class\n1,1000.5,10,a,x\n2,2000.25,20,a,x\n"
        "1,1500.5,30,b,y\n2,2000.5,40,b,y\n"
    )
    assert holds_spectra(path)
    assert values(path) == {"a": FIRST, "b": ([1500.5, 2000.5], [30, 40])}
    with closing(find_study(path)) as study:
        assert list(study.sheet["sample"] + study.sheet["class"]) == ["ax", "by"]
