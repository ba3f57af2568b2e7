"""A saved sheet differs from the user's file in the changed cells alone."""

from datetime import datetime

import openpyxl
import pytest

from msclassify.app.sheet_file import read_file
from msclassify.errors import InputError
from msclassify.io.sheet import read_sheet


def test_text_keeps_its_title_headers_separator_and_line_ends(tmp_path):
    text = "Studie März\r\nFile name;Sample ID;Class;\r\na.txt;007;krank;1,5\r\nb.txt;8;gesund;\r\n"
    (path := tmp_path / "samples.csv").write_bytes(text.encode("cp1252"))
    file = read_file(path)
    file.write(file.cells.replace("gesund", "=A1;x"))
    assert path.read_bytes().decode("utf-8") == "\ufeff" + text.replace("gesund", '"\'=A1;x"')
    assert list(read_sheet(path)["class"]) == ["krank", "=A1;x"]


def test_row_names_from_r_stay_row_names(tmp_path):
    (path := tmp_path / "samples.tsv").write_text('"class"\t"age"\n"a"\t"x"\t1\n"b"\t"y"\t2\n')
    before, file = read_sheet(path), read_file(path)
    file.write(file.cells)
    assert read_sheet(path).equals(before)


def test_a_table_in_the_middle_of_a_worksheet_stays_there(tmp_path):
    book = openpyxl.Workbook()
    for place, text in {"B3": "file", "C3": "class", "B4": "a", "C4": "x"}.items():
        book.active[place] = text
    book.save(path := tmp_path / "samples.xlsx")
    file = read_file(path)
    file.write(file.cells.replace("x", "y"))
    cells = [cell for row in openpyxl.load_workbook(path).active for cell in row if cell.value]
    assert [(c.coordinate, c.value) for c in cells][2:] == [("B4", "a"), ("C4", "y")]


def test_a_workbook_keeps_its_other_worksheets_and_the_types_of_its_cells(tmp_path):
    book, day = openpyxl.Workbook(), datetime(2024, 3, 1)
    book.active.append(["Remarks", 1])
    cells = book.create_sheet("Plate")
    for row in (["Title"], [], ["File name", "class", "dose", "day"], ["a", "x", 0.5, day]):
        cells.append(row)
    cells.append(["b", None, 2, day])
    cells.append(["c", "y", 3, day])
    cells.merge_cells("B4:B5")
    book.save(path := tmp_path / "samples.xlsx")
    file = read_file(path)
    file.write(new := file.cells[:2].assign(note=["=1+1", "007"]).replace("2", "12"))
    book = openpyxl.load_workbook(path)
    assert [*book.worksheets[0].values] == [("Remarks", 1)]
    assert [row for row in book["Plate"].values if any(row)] == [
        ("Title", None, None, None, None),
        ("File name", "class", "dose", "day", "note"),
        ("a", "x", 0.5, day, "=1+1"),
        ("b", "x", 12, day, "007"),
    ]
    assert book["Plate"]["E4"].data_type == "s"
    assert read_file(path).cells.equals(new)


def test_a_format_that_cannot_be_written_is_left_alone(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["file", "class"])
    book.save(path := tmp_path / "list.xlsm")
    before, file = path.read_bytes(), read_file(path)
    with pytest.raises(InputError, match="cannot be written"):
        file.write(file.cells)
    assert path.read_bytes() == before
