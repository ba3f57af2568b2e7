from datetime import date

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.numerals import numbers
from msclassify.io.sheet import column, find_sheet, read_sheet, tidy_labels

CLEAN = "file,sample,class,Note\na.csv,007,cancer,Müller\nb.csv,1E5,healthy,\nc.csv,NA,healthy,E1\n"
EXPECTED = {
    "file": ["a.csv", "b.csv", "c.csv"],
    "sample": ["007", "1E5", "NA"],
    "class": ["cancer", "healthy", "healthy"],
    "Note": ["Müller", "", "E1"],
}
AS_SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final line end": CLEAN.strip(),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "capitals": CLEAN.replace("file,sample,class", "File,SAMPLE,Class"),
    "long headers": CLEAN.replace("file,sample", "File name,Sample ID"),
    "title": "Serum study\n\nBatch,3\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comment": CLEAN + "# checked twice\n",
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,,\n"),
    "short row": CLEAN.replace("healthy,\n", "healthy\n"),
    "header again": CLEAN.replace("b.csv", "file,sample,class,Note\nb.csv"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308"),
}


def sheet_of(folder, text):
    (folder / "sheet.csv").write_bytes(text.encode())
    return read_sheet(folder / "sheet.csv")


@pytest.mark.parametrize("how", AS_SAVED)
def test_the_same_sheet_however_it_was_saved(tmp_path, how):
    assert sheet_of(tmp_path, AS_SAVED[how]).to_dict("list") == EXPECTED


def test_rows_are_numbered_as_the_user_sees_them(tmp_path):
    assert list(sheet_of(tmp_path, 'Title\n\nsample,note\na,"two\nlines"\n\nb,x\n').index) == [4, 6]


def test_a_workbook_gives_what_it_shows(tmp_path):
    book = Workbook()
    book.active.append(["Read me", "first"])
    page = book.create_sheet()
    for row in (["Sample", "Class", "batch", "dose"], [7, "ill", date(2020, 1, 2), 2.0], ["1E5"]):
        page.append(row)
    page["A2"].number_format = "000"
    page.merge_cells("B2:B3")
    book.save(tmp_path / "sheet.xlsx")
    assert read_sheet(tmp_path / "sheet.xlsx").to_dict("index") == {
        2: {"sample": "007", "class": "ill", "batch": "2020-01-02", "dose": "2"},
        3: {"sample": "1E5", "class": "ill", "batch": "", "dose": ""},
    }


def test_a_workbook_over_the_limit_is_not_unpacked(tmp_path, monkeypatch):
    Workbook().save(tmp_path / "sheet.xlsx")
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", (tmp_path / "sheet.xlsx").stat().st_size)
    with pytest.raises(InputError, match="over the limit"):
        read_sheet(tmp_path / "sheet.xlsx")


def test_row_names_from_r_are_the_samples(tmp_path):
    assert list(sheet_of(tmp_path, '"","class"\n"P1","a"\n')["sample"]) == ["P1"]
    assert list(sheet_of(tmp_path, ",patient,class\n0,P1,a\n")) == ["patient", "class"]


def test_spellings_of_a_class_are_one_class(tmp_path):
    sheet = sheet_of(tmp_path, "sample,class\n1,Cancer\n2,cancer \n3,CANCER\n4,Cancer\n5,#N/A\n")
    assert list(sheet["class"]) == ["Cancer"] * 4 + [""]
    assert list(tidy_labels(pd.Series(["ER+", "ER-", "no  tumour", "No tumour."]))) == (
        ["ER+", "ER-", "no tumour", "no tumour"]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample,class\nP,a\nQ,a\nP,b\n", r"'P' has the classes 'a' \(row 2\) and 'b' \(row 4\)"),
        ("sample,class,Class\nP,a,b\n", "two columns called 'class'"),
        ("sample,class\nP,a\nQ,stage 1,2\n", "row 3 has more cells"),
        ('sample,class\nP,"a\nQ,b\n', "row 2: a quote is never closed"),
        ("sample,class\nP,a\0\0\0", "row 2 is damaged"),
        ("sample,class\n", "lists no samples"),
        ("", "lists no samples"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"sheet\.csv.*{message}"):
        sheet_of(tmp_path, text)


def test_a_sheet_is_found_in_the_input_before_beside_it(tmp_path):
    (study := tmp_path / "study").mkdir()
    assert find_sheet(study) is None
    (tmp_path / "Samples.xlsx").touch()
    assert find_sheet(study) == find_sheet(tmp_path / "peaks.csv") == tmp_path / "Samples.xlsx"
    (study / "samples.tsv").touch()
    assert find_sheet(study) == study / "samples.tsv"


def test_columns_are_found_whatever_their_case():
    frame = pd.DataFrame(columns=["sample", "Tumour Type"])
    assert column(frame, "tumour type", "--label") == "Tumour Type"
    assert column(frame, "Sample ID", "--group") == "sample"
    with pytest.raises(InputError, match=r"--label.*'kind'.*sample, Tumour Type"):
        column(frame, "kind", "--label")


def test_numbers():
    np.testing.assert_equal(numbers(["1,5", "2", "", "NA"], "age"), [1.5, 2, np.nan, np.nan])
    np.testing.assert_equal(numbers(["1,200", "35.5", "−2"], "CA19-9"), [1200, 35.5, -2])
    for text in (["1", "old"], ["", ""], ["1_2", "3"], ["1", "inf"]):
        assert numbers(text, "age") is None
    with pytest.raises(InputError, match="CA19-9: the comma in '1,200' may mark decimals or"):
        numbers(["1,200", "35"], "CA19-9")
