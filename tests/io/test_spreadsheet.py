import csv
import unicodedata

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import load_workbook

from msclassify.io.sheet import read_sheet
from msclassify.io.spreadsheet import write_csv, write_xlsx

RISKY = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", "a\r=1", "#N/A", "<b>"]
FRAME = pd.DataFrame({"=head": RISKY, "x": -0.1}, index=pd.Index(RISKY, name="@name"))
CELL = st.text("=+-@'\",;| \t\n#\\0.1eNAé漢", max_size=6).map(
    lambda text: unicodedata.normalize("NFC", text.strip())
)


def test_no_text_in_a_csv_starts_a_formula(tmp_path):
    write_csv(tmp_path / "a.csv", FRAME, index=True)
    with (tmp_path / "a.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'@name", "'=head", "x"]
    guarded = ["'=1+1", "'+cmd", "'-2+3", "'@SUM(A1)", "'\t=1", "a\n=1", "#N/A", "<b>"]
    assert rows == [[text, text, "-0.1"] for text in guarded]
    assert list(FRAME["=head"]) == RISKY


def test_a_class_called_minus_one_is_left_alone(tmp_path):
    write_csv(tmp_path / "a.csv", pd.DataFrame({"class": pd.Categorical(["-1", "+1", None])}))
    assert (tmp_path / "a.csv").read_text() == 'class\n-1\n\'+1\n""\n'


def test_text_in_a_workbook_is_typed_as_text(tmp_path):
    write_xlsx(tmp_path / "a.xlsx", FRAME, index=True)
    header, *rows = load_workbook(tmp_path / "a.xlsx").active.rows
    assert [cell.data_type for cell in header] == ["s", "s", "s"]
    assert [[cell.data_type for cell in row] for row in rows] == [["s", "s", "n"]] * len(RISKY)
    assert [cell.value for cell in rows[0]] == ["=1+1", "=1+1", -0.1]


@pytest.mark.parametrize(("name", "write"), [("a.csv", write_csv), ("a.xlsx", write_xlsx)])
@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4))
@example([("'=a", "''-1"), ("a;\n;b;\n;c", "x\t\n\ty")])
def test_a_sheet_comes_back_as_written(tmp_path_factory, name, write, cells):
    path = tmp_path_factory.getbasetemp() / name
    frame = pd.DataFrame(cells, columns=["=note", "other"])
    frame.insert(0, "sample", [f"00{i}" for i in range(len(cells))])
    write(path, frame)
    assert read_sheet(path).to_dict("list") == frame.to_dict("list")
