import pandas as pd
import pytest

from msclassify.app import sheet_edits as edits
from msclassify.errors import InputError


@pytest.fixture
def sheet():
    files = ["ill/a_1.txt", "ill/a_2.txt", "well/b_1.txt", "well/007_1.txt"]
    frame = pd.DataFrame(
        {"file": files, "sample": ["a", "a", "b", "007"], "class": ""}, dtype=object
    )
    before = frame.copy()
    yield frame
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("text", "row", "classes"),
    [
        ("x", 3, ["", "", "", "x"]),
        ("x\r\n\r\ny\r\n", 0, ["x", "", "y", ""]),
        ("Class\nx\nx\ny\nz\n", 0, ["x", "x", "y", "z"]),
        ('"two\nlines"\n5" disc\n', 1, ["", "two\nlines", '5" disc', ""]),
        ('"open\n1,5; or 2\n', 0, ['"open', "1,5; or 2", "", ""]),
        ("x\r\n" + "\r\n" * 9, 2, ["", "", "x", ""]),
        ("=1+1\n NA \n", 0, ["=1+1", "NA", "", ""]),
    ],
)
def test_cells_go_in_from_the_chosen_one(sheet, text, row, classes):
    assert list(edits.pasted(sheet, text, row, 2)[0]["class"]) == classes


@pytest.mark.parametrize("delimiter", ["\t", ";", ","])
def test_cells_with_a_header_find_their_rows(sheet, delimiter):
    text = "My patients\n\nAge|Sample ID|CLASS\n61|007|y\n\n|a|x\n70|gone|z\n"
    new, told, here, there = edits.pasted(sheet, text.replace("|", delimiter), 2, 0)
    assert (here, there) == (["b"], ["gone"])
    assert new.drop(columns="file").to_dict("list") == {
        "sample": ["a", "a", "b", "007"],
        "class": ["x", "x", "", "y"],
        "Age": ["", "", "", "61"],
    }
    assert (
        told == "Matched 3 of 4 rows by sample, and filled in Age, class. Not in the sheet: gone."
    )


def test_a_no_break_space_in_a_name_still_matches(sheet):
    new = edits.pasted(sheet.replace("b", "b 1"), "sample\tclass\nb\xa01\tx", 0, 0)[0]
    assert list(new["class"]) == ["", "", "x", ""]


def test_files_that_are_spelled_otherwise_are_not_overwritten(sheet):
    text = "file\tsample\tclass\na_1.txt\ta\tx\na_2.txt\ta\tx\n"
    new = edits.pasted(sheet, text, 0, 0)[0]
    assert (list(new["file"]), list(new["class"])) == (list(sheet["file"]), ["x", "x", "", ""])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "nothing to paste"),
        ("x\n" * 4, "4 rows by 1 column do not fit in from row 3 of class"),
        ("x\ty", "1 row by 2 columns"),
        ("class\tage\nx\t1", "the columns here are not class, age"),
        ("sample\tclass\n", "the copied column sample is empty"),
        ("spectrum\tclass\na\tx", "no column spectrum to find the rows by"),
        ("sample\tclass\n7\tx", "has no sample 7"),
        ("sample\tclass\na\tx\na\ty", "the rows of a disagree"),
        ("sample\tage\tAge\na\t1\t2", "two columns are called"),
        ("sample,class\na,x,y", "more cells than the header"),
    ],
)
def test_what_does_not_fit_is_refused_whole(sheet, text, message):
    with pytest.raises(InputError, match=message):
        edits.pasted(sheet, text, 1, 2)


def test_fill_down_stops_at_the_next_value(sheet):
    begun = sheet.assign(**{"class": ["x", "", "y", ""]})
    assert [edits.end_of_gap(begun, row, 2) for row in (0, 2)] == [1, 3]
    assert list(edits.filled_down(begun, 0, 2, 1)["class"]) == ["x", "x", "y", ""]
    for last in (0, 4):
        with pytest.raises(InputError, match="the last one is 5"):
            edits.filled_down(begun, 0, 2, last)


def test_patterns_and_columns(sheet):
    new = edits.with_pattern(sheet, "{class}/{subject}_*").sheet
    assert list(new) == ["file", "sample", "class", "subject"]
    assert list(new["class"] + new["subject"]) == ["illa", "illa", "wellb", "well007"]
    assert list(edits.with_column(sheet, " Batch "))[-1] == "batch"
    with pytest.raises(InputError, match="already"):
        edits.with_column(sheet, "CLASS")
    assert list(edits.renamed(new, "subject", " Batch")) == ["file", "sample", "class", "batch"]
    assert list(edits.renamed(new, "subject", "Subject"))[-1] == "Subject"
    assert edits.without_column(new, "subject").shape == (4, 3)
    with pytest.raises(InputError, match="there is a column class already"):
        edits.renamed(new, "subject", "class")
    with pytest.raises(InputError, match="file says what each row is"):
        edits.renamed(new, "file", "path")
    with pytest.raises(InputError, match="file says what each row is"):
        edits.without_column(new, "file")


def test_a_last_empty_cell_from_excel_empties_its_own(sheet):
    new = edits.pasted(sheet.assign(**{"class": "old"}), "x\r\n\r\n", 0, 2).sheet
    assert list(new["class"]) == ["x", "", "old", "old"]


def test_a_split_adds_only_its_columns(sheet):
    visits = sheet[["file"]].assign(id=["P7_d14", "P7_d14", "P8_d0", ""])
    new = edits.with_split(visits, "id", "{patient}_d{visit}").sheet
    assert new.drop(columns=["file", "id"]).to_dict("list") == {
        "patient": ["P7", "P7", "P8", ""],
        "visit": ["14", "14", "0", ""],
    }


def test_a_join_keeps_what_the_other_does_not_say_and_lists_every_name_left(sheet, tmp_path):
    strangers = [f"z{n}" for n in range(30)]
    other = pd.DataFrame({"Patient no": ["A", "7", *strangers], "AGE": ["61", "", *"1" * 30]})
    other.to_csv(tmp_path / "clinic.csv", index=False)
    change = edits.joined(sheet.assign(age="50"), tmp_path / "clinic.csv", tmp_path, False)
    assert list(change.sheet["age"]) == ["61", "61", "50", "50"]
    assert change.sheet[list(sheet)].equals(sheet)
    assert (change.unmatched_here, change.unmatched_there) == (["b"], strangers)


def test_a_join_by_position_needs_as_many_rows(tmp_path):
    rows = pd.DataFrame({"sample": ["row_1", "row_2", "row_3"]}, dtype=object)
    (path := tmp_path / "labels.csv").write_text("class,dose\nx,1\ny,2\nx,3\n")
    new = edits.joined(rows, path, tmp_path, True).sheet
    assert new.to_numpy().tolist() == [
        ["row_1", "x", "1"],
        ["row_2", "y", "2"],
        ["row_3", "x", "3"],
    ]
    with pytest.raises(InputError, match="3 rows below its header, for 2"):
        edits.joined(rows[:2], path, tmp_path, True)
