import numpy as np
import pytest

from msclassify import read_table
from msclassify.errors import InputError
from msclassify.io import limits

CLEAN = "sample,class,TP53,MYC,KRAS\n007,a,1234.5,-2,0.125\n1E5,a,4,,6000\nNA,b,7.25,8,9\n"
VALUES = [[1234.5, -2, 0.125], [4, np.nan, 6000], [7.25, 8, 9]]


def transposed(text):
    columns = zip(*(line.split(",") for line in text.splitlines()), strict=True)
    return "".join(",".join(cells) + "\n" for cells in columns)


AS_SAVED = {
    "clean": lambda t: t,
    "tabs": lambda t: t.replace(",", "\t"),
    "spaces alone": lambda t: t.replace(",,", ",NA,").replace(",", " "),
    "stray spaces": lambda t: t.replace(",", " , "),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "thousands commas": lambda t: t.replace("1234.5", '"1,234.5"').replace("6000", '"6,000"'),
    "thousands points": lambda t: (
        t.replace(",", ";").replace(".", ",").replace("1234", "1.234").replace("6000", "6.000")
    ),
    "thousands spaces": lambda t: t.replace("1234", "1\u202f234").replace("6000", "6 000"),
    "typographic minus": lambda t: t.replace("-2", "−2"),
    "words for missing": lambda t: t.replace(",,", ",#N/A,"),
    "log of zero": lambda t: t.replace(",,", ",-Inf,"),
    "title and comments": lambda t: "Study\n# run 3\n\n" + t + "# end\n",
    "empty rows and columns": lambda t: t.replace("\n", ",,\r\n,,,\r\n"),
    "row numbers from R": lambda t: "".join(f"{i or ''},{s}\n" for i, s in enumerate(t.split())),
    "header again": lambda t: t + t.split()[0],
}


@pytest.mark.parametrize("turn", [str, transposed])
@pytest.mark.parametrize("how", AS_SAVED)
def test_the_same_table_however_it_was_saved(read, how, turn):
    table = read(AS_SAVED[how](turn(CLEAN)))
    np.testing.assert_equal(table.X, VALUES)
    assert table.samples["class"].to_dict() == {"007": "a", "1E5": "a", "NA": "b"}
    assert list(table.features.index) == ["TP53", "MYC", "KRAS"]


@pytest.mark.parametrize("turn", [str, transposed])
@pytest.mark.parametrize(
    ("features", "samples", "options"),
    [
        ("2009.08,2500,3010.5", "p,q", {}),
        ("mz_2009,mz_2500,mz_3010", "p,q", {}),
        ("1007_s_at,117_at,121_at", "p,q", {}),
        ("u,v,w", "GSM1,GSM2", {}),
        ("1,2,3", "1,2", {"sheet": "sample,class\n2,a\n1,b\n"}),
        ("u,v,w", "p,q", {"features": ["v", "absent", "others"]}),
        ("u,v,w", "p,q", {"sheet": "2 2 1\n# a b\n0 1\n", "sheet_name": "a.cls"}),
    ],
)
def test_orientation_comes_from_evidence(read, turn, features, samples, options):
    first, second = samples.split(",")
    table = read(turn(f",{features}\n{first},1,2,3\n{second},4,5,6\n"), **options)
    assert table.X.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert list(table.samples.index) == [first, second]


def test_without_evidence_the_user_must_say(read):
    text = "u,v,w\np,1,2\nq,3,4\n"
    with pytest.raises(InputError, match="rows or its columns"):
        read(text)
    assert read(text, orientation="samples-in-columns").X.tolist() == [[1, 3], [2, 4]]
    assert read(text.replace("u", "Gene ID")).X.tolist() == [[1, 3], [2, 4]]
    assert read(text.replace("u", "Patient")).X.tolist() == [[1, 2], [3, 4]]
    with pytest.raises(InputError, match="orientation must be"):
        read(text, orientation="rows")


@pytest.mark.parametrize(
    ("header", "mz"),
    [
        ("2009.08;mz_2500;X3010.5", [2009.08, 2500, 3010.5]),
        ("2009,08;2500;3.010,5", [2009.08, 2500, 3010.5]),
        ("21652;25725;26184", None),
        ("1.1;1.2;2.1", None),
    ],
)
def test_only_mz_headers_make_a_peak_table(read, header, mz):
    features = read(f"sample;{header}\np;1;2;3\n").features
    assert (list(features["mz"]) if "mz" in features else None) == mz


def test_peaks_in_rows_may_have_whole_mz_or_a_column_of_them(read):
    assert list(read("m/z,p,q\n2000,1,2\n2100,3,4\n").features["mz"]) == [2000, 2100]
    table = read("peak,m/z,p,q\nfirst,2000.5,1,2\nsecond,2100,3,4\n")
    assert (list(table.features["mz"]), table.X.tolist()) == ([2000.5, 2100], [[1, 3], [2, 4]])


def test_a_header_rewritten_by_a_spreadsheet_keeps_the_known_name(read):
    table = read("sample;2009,1;3000\np;1;2\n", features=["2009.10", "3000.00"])
    assert list(table.features.index) == ["2009.10", "3000.00"]


def test_calls_are_skipped_ids_stay_text_and_repeats_are_made_unique(read):
    table = read("Description,ID,p,call,q,\nx,007,1,P,2,A\ny,12,3,A,4,M\nz,12,5,P,6,P\n")
    assert table.features.to_dict() == {"Description": {"007": "x", "12": "y", "12#2": "z"}}
    assert table.X.tolist() == [[1, 3, 5], [2, 4, 6]]


@pytest.mark.parametrize("turn", [str, transposed])
def test_numbers_that_describe_samples_never_become_features(read, turn):
    text = "sample,weight,class,u,v,w,Age,relapse\np,70,0,1,2,3,50,1\nq,80,0,4,5,6,60,0\n"
    table = read(turn(text), annotations=["Relapse"])
    assert list(table.features.index) == ["u", "v", "w"]
    assert table.samples.loc["p"].to_dict() == (
        {"weight": "70", "class": "0", "Age": "50", "relapse": "1"}
    )
    assert list(read("id,TIC,2000.5,3000.5,4000.5\np,9,1,2,3\n").samples) == ["TIC"]


def test_serial_numbers_are_names_but_a_first_column_of_values_is_not(read):
    rows = [f"{i},{i % 3},{'ab'[i > 4]}\n" for i in range(1, 9)]
    assert list(read("lfd,u,class\n" + "".join(rows)).features.index) == ["u"]
    table = read("t,u,class\n5,1,a\n3,2,a\n")
    assert (table.X.tolist(), list(table.samples.index)) == ([[5, 1], [3, 2]], ["row_1", "row_2"])
    assert list(read("p,q,gene\n1.5,2,u\n3,4,v\n").features.index) == ["u", "v"]


def test_r_writes_no_header_above_its_row_names(read):
    assert list(read('"S1"\t"S2"\n"u"\t1\t2\n"v"\t3\t4\n').samples.index) == ["S1", "S2"]


def test_repeated_sample_names_are_replicates_unless_they_are_classes(read):
    assert list(read("sample,u\np,1\np,2\nq,3\n").samples["sample"]) == ["p", "p", "q"]
    table = read("gene" + ",ill,well" * 5 + "\nu" + ",1" * 10)
    assert table.samples.to_dict("list") == {"class": ["ill", "well"] * 5}
    table = read("class,a,a,b,b\ngene,p,q,r,s\nu,1,2,3,4\n")
    assert table.samples["class"].to_dict() == {"p": "a", "q": "a", "r": "b", "s": "b"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample,u,v\np,1,2\nq,high,4\nr,5,6\n", "row 3, column 'u': 'high' is not a number"),
        ("sample,u,v\np,<LOD,2\nq,<LOD,4\nr,5,6\n", "row 2, column 'u': '<LOD' is not a number"),
        ('sample,u,v\np,"1,234",987\nq,12,"2,000"\n', "row 2, column 'u': '1,234' may hold"),
        ("sample,u,v\np,1,2\nq,3,4\nr,5", "row 4 does not have the header's 3 cells"),
        ("sample,u,v\np,1,2,3\nq,4,5,6\n", "row 2 does not have the header's 3 cells"),
        ("sample,u,,w\np,1,2.5,3\nq,4,5,6\n", "column 3 has values but no header"),
        ("sample,class,u\np,a,1\np,b,2\n", "'p' has the classes"),
        ("sample,class\np,a\nq,b\n", "is it a sample sheet"),
        ("sample,u,v\n", "empty"),
        ("", "holds no table"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read(text)


def test_three_decimals_after_a_comma_are_not_thousands(read):
    assert read("sample;u;v\np;6,471;7\n").X.tolist() == [[6.471, 7]]
    assert read("sample\tu\tv\np\t6,471\t7,572\n").X.tolist() == [[6.471, 7.572]]


def test_a_table_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_VALUES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read(CLEAN)


@pytest.mark.parametrize("name", ["s{}", '"s {}"', " s{}"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_large_table_is_read_as_a_small_one(tmp_path, monkeypatch, name, end):
    X = np.random.default_rng(0).normal(size=(150, 20)).round(3)
    X[120, 3], X[130, 4] = np.nan, 1 / 3
    header = "sample,class," + ",".join(f"g{j}" for j in range(20))
    rows = [f"{name.format(i)},{'aé'[i % 2]}," + ",".join(map(str, row)) for i, row in enumerate(X)]
    rows[140:140] = ["", ",,", "# a comment", header]
    (path := tmp_path / "table.csv").write_bytes(end.join([header, *rows]).encode())
    monkeypatch.setattr("msclassify.io.tables.plain._LARGE", 0)
    table = read_table(path)
    np.testing.assert_array_equal(table.X, X)
    assert list(table.samples["class"]) == ["a", "é"] * 75
    assert table.samples.index[-1] == name.format(149).strip('" ')
    path.write_bytes(end.join([header, *rows, "s,a,1"]).encode())
    with pytest.raises(InputError, match="row 156 does not have"):
        read_table(path)
