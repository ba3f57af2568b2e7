import pytest

from msclassify.errors import InputError

TABLE = "feature,p,q,r\nu,1,2,3\n"


def test_a_sheet_is_joined_by_name_and_omitted_samples_stay(read):
    table = read(TABLE, "Sample,Class,age\nR,ill,50\np,well,60\n")
    assert table.X.tolist() == [[1], [2], [3]]
    assert table.samples.to_dict("list") == {"class": ["well", "", "ill"], "age": ["60", "", "50"]}


def test_a_spectrum_column_names_the_rows_and_sample_groups_them(read):
    table = read(TABLE, "spectrum,sample,class\nq,one,a\np,one,a\n")
    assert table.samples["sample"].to_dict() == {"p": "one", "q": "one", "r": "r"}


def test_a_table_may_be_named_by_the_files_of_a_sheet_or_by_its_samples(read):
    sheet = "file,sample,class,batch\np,A,a,2\nq,A,a,1\nr,B,b,1\n"
    assert list(read(TABLE, sheet).samples["sample"]) == ["A", "A", "B"]
    assert read("feature,B,A\nu,1,2\n", sheet).samples.loc["A"].to_dict() == (
        {"file": "p; q", "class": "a", "batch": "2; 1"}
    )


def test_repeated_names_in_the_table_are_replicates_of_the_sheets_sample(read):
    table = read("feature,p,q,p\nu,1,2,3\n", "sample,class\np,a\nq,b\n")
    assert table.samples.to_dict("list") == {"class": ["a", "b", "a"], "sample": ["p", "q", "p"]}


def test_the_sheet_overrides_the_tables_own_class(read):
    table = read("sample,class,site,u\np,a,x,1\nq,a,y,2\n", "sample,class\np,b\n")
    assert table.samples.to_dict("list") == {"class": ["b", ""], "site": ["x", "y"]}


def test_a_sheet_beside_the_table_is_used_if_it_names_its_samples(read, tmp_path):
    (tmp_path / "samples.csv").write_text("sample,class\nother,a\n")
    assert "class" not in read(TABLE).samples
    (tmp_path / "samples.csv").write_text("sample,class\nq,a\nother,a\n")
    with pytest.raises(InputError, match=r"'other' \(row 3\)"):
        read(TABLE)
    assert list(read(TABLE, features=["u"]).samples["class"]) == ["", "a", ""]


def test_a_studys_list_of_labels_may_cover_more_than_the_table(read):
    table = read(TABLE, "patient,cancer\nr,x\nq,y\np,z\ns,x\n")
    assert list(table.samples["cancer"]) == ["z", "y", "x"]


@pytest.mark.parametrize(
    ("table", "sheet", "message"),
    [
        (TABLE, "sample,class\np,a\nq,a\nr,b\ns,b\n", r"has no 's' \(row 5\)"),
        (TABLE, "patient,class\np,a\nq,a\nrr,b\n", r"'rr' \(row 4\) \(it has r,"),
        (TABLE, "sample,class\nx,a\n", "names none of the table's samples"),
        (TABLE, "spectrum,sample\np,A\np,B\n", "rows 2, 3 give the spectrum 'p' more than one"),
        ("gene,1,2\nu,3,4\n", "no,patient\n1,2\n2,1\n", "both 'no' and 'patient'"),
        ("gene,1,2\nu,3,4\n", "sample,number\nA,1\nB,2\n", "names none"),
        ("u,class\n5,a\n3,a\n", "sample,class\n1,a\n2,b\n", "names none"),
    ],
)
def test_faults_are_named(read, table, sheet, message):
    with pytest.raises(InputError, match=rf"sheet\.csv.*{message}"):
        read(table, sheet)


@pytest.mark.parametrize("labels", ["0 1 1", "well ill ill", "0\t1\n1"])
def test_a_cls_file_goes_by_position(read, labels):
    table = read(TABLE, f"3 2 1\r\n#well ill\r\n{labels} \r\n\r\n", sheet_name="a.cls")
    assert list(table.samples["class"]) == ["well", "ill", "ill"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 2 1\n# a b\n0 1\n", "labels 2 samples, but"),
        ("3 2 1\n# a b\n0 1\n", "declares 3 samples but holds 2"),
        ("3 2 1\n# a b\n2 1 1\n", "unclear which class"),
        ("#numeric\n#dose\n1 2 3\n", "not a CLS file of classes"),
    ],
)
def test_a_cls_file_that_does_not_fit_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(TABLE, text, sheet_name="a.cls")
