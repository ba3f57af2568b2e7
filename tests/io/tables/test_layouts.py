"""Long tables, Orange, and the corners of ARFF, CLS and quoting."""

import numpy as np
import pytest

from msclassify import InputError, read_spectra, read_table
from msclassify.io.study import holds_spectra


@pytest.fixture
def table(tmp_path):
    def table(text, name="a.csv", **options):
        (tmp_path / name).write_bytes(text.encode())
        assert not holds_spectra(tmp_path / name)
        return read_table(tmp_path / name, **options)

    return table


CLUSTERS = """Spectrum Name,Sample Name,Sample Group,Cluster #,M/Z,Intensity,S/N
a1,P,ill,2,3000.0,2,9
a1,P,ill,1,2000.0,1,8
a2,P,ill,1,2000.5,3,7
a2,P,ill,2,3001.0,4,6
b1,Q,well,1,2001.0,5,5
b1,Q,well,3,4000.25,6,4
"""


@pytest.mark.parametrize("text", [CLUSTERS, CLUSTERS.replace(",", ";").replace(".", ",")])
def test_a_long_table_of_clusters(table, text):
    found = table(text)
    np.testing.assert_array_equal(found.X, [[1, 2, np.nan], [3, 4, np.nan], [5, np.nan, 6]])
    assert list(found.features["mz"]) == [2000.5, 3000.5, 4000.25]
    assert list(found.samples.index) == ["a1", "a2", "b1"]
    assert list(found.samples["sample"] + found.samples["class"]) == ["Pill", "Pill", "Qwell"]


def test_a_long_table_as_people_edit_it(table):
    edited = CLUSTERS.replace("S/N\n", "S/N\n,,,,Da,a.u.,-\n").replace("ill", "ILL.", 1)
    found = table(edited + "Total,,,10,16002.75,21,39\n")
    assert found.X.shape == (3, 3) and list(found.samples["class"]) == ["ill", "ill", "well"]
    with pytest.raises(InputError, match="rows 2 and 3 give one spectrum two values"):
        table(CLUSTERS.replace("ill", "well", 1))


@pytest.mark.parametrize("cell", ["2,199.692", "2.199,692"])
def test_three_decimals_after_a_thousands_mark(table, tmp_path, cell):
    assert table(f"sample\tg1\tg2\na\t{cell}\t1\nb\t3\t4\n").X[0, 0] == 2199.692
    (tmp_path / "b.txt").write_text(f"mz\tintensity\n{cell}\t5\n3000\t6\n")
    assert next(read_spectra(tmp_path / "b.txt")).mz.tolist() == [2199.692, 3000]


def test_clusters_take_the_names_of_a_models_peaks(table):
    found = table(CLUSTERS, features=["mz_2000.90", "mz_3020.00"])
    assert list(found.features.index) == ["mz_2000.90", "3000.5", "4000.25"]


@pytest.mark.parametrize(
    ("header", "names"), [("gene", ("g1", "g2")), ("mz", ("2000.5", "3000.5"))]
)
def test_a_tidy_table(table, header, names):
    rows = [f"{name},{2 * i + j},{s}" for j, name in enumerate(names) for i, s in enumerate("ab")]
    found = table("\n".join([f"{header},intensity,file", *rows]))
    assert (found.X.tolist(), tuple(found.features.index)) == ([[0, 1], [2, 3]], names)


def test_a_peak_given_twice_is_refused(table):
    with pytest.raises(InputError, match="rows 7 and 8 are of the same spectrum and peak"):
        table(CLUSTERS + "b1,Q,well,3,4000.25,7,4\n")


BODY = "A\t1\t2\t7\t0\tr1\nB\t3\t?\t8\t1\tr2\n"


@pytest.mark.parametrize(
    "header",
    [
        "gene\tg1\tg2\tn\tsex\tnote\ndiscrete\tcontinuous\tcontinuous\tc\td\tstring\nclass\t\t\ti\t\tmeta\n",
        "gene\tg1\tg2\tn\tsex\tnote\nA B\tc\tc\tc\t0 1\ts\nc\t\tunit=a\\ b\tignore\n",
        "A title\n\ngene\tg1\tg2\tn\tsex\tnote\nd\tc\tc\tc\td\ts\nc\t\t\ti\t\tm\n",
        "cD#gene\tC#g1\tg2\ti#n\tD#sex\tmS#note\n",
    ],
)
@pytest.mark.parametrize(("name", "delimiter"), [("a.tab", "\t"), ("a.csv", ",")])
def test_orange(table, header, name, delimiter):
    found = table((header + BODY).replace("\t", delimiter), name)
    np.testing.assert_array_equal(found.X, [[1, 2], [3, np.nan]])
    assert list(found.features.index) == ["g1", "g2"]
    assert found.samples.to_dict("index") == {
        "r1": {"gene": "A", "sex": "0", "class": "A"},
        "r2": {"gene": "B", "sex": "1", "class": "B"},
    }


def test_orange_with_genes_in_rows(table):
    found = table("gene\tx\ty\nstring\tc\tc\nmeta\tclass=A\tclass=B\ng1\t1\t2\ng2\t3\t4\n", "a.tab")
    assert (found.X.tolist(), list(found.samples["class"])) == ([[1, 3], [2, 4]], ["A", "B"])


def test_classes_called_c_and_t_are_not_oranges_types(table):
    found = table("gene,s1,s2\nclass,c,t\ng1,1,2\ng2,3,4\n")
    assert (found.X.tolist(), list(found.samples["class"])) == ([[1, 3], [2, 4]], ["c", "t"])


ARFF = (
    "% Weka's\n@relation r\n@attribute 5'UTR numeric {0.5} % a note\n@ATTRIBUTE 'b %' REAL\n"
    "@attribute class {x,\n y}\n@data\n"
)


@pytest.mark.parametrize(
    "rows",
    [
        "1,2,x,{2}\n3,0,y, { 0.5 }\n",
        "{0 1,1 2},{2}\n{0 3, 2 y} {1}\n",
        "1\t2\t'x' % it's one\r\n3 , 0 , \"y\"",
    ],
)
def test_arff_weights_and_comments(table, rows):
    found = table(ARFF + rows, "a.arff")
    assert (found.X.tolist(), list(found.samples["class"])) == ([[1, 2], [3, 0]], ["x", "y"])
    assert list(found.features.index) == ["5'UTR", "b %"]


def test_a_cls_file_on_which_tools_disagree_is_refused(table, tmp_path):
    (cls := tmp_path / "a.cls").write_text("2 2 1\n# tumor normal\n1 0\n")
    with pytest.raises(InputError, match=r"'normal' to GenePattern.*'tumor' to GSEA"):
        table("gene,a,b\ng1,1,2\ng2,3,4\n", samples=cls)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'sample,note,g1,g2\na,"x\n5,6,7\n""y""",1,2\nb,z,3,4\n'),
        ("a.tsv", 'gene\t"a\n1"\t"b\n2"\ng1\t1\t3\ng2\t2\t4\n'),
        ("a.gct", '#1.2\n2\t2\nName\tDescription\ta\tb\ng1\t"x\n\n""y"""\t1\t3\ng2\t"z\t2\t4\n'),
        (
            "a.res",
            'Description\tAccession\ta\t\tb\n\n2\n"x\ny"\tg1\t1\tP\t3\tP\nz\tg2\t2\tA\t4\tA\n',
        ),
        (
            "a.txt",
            '!Sample_title\t"x\ny"\t"z\n!series_matrix_table_end"\n!series_matrix_table_begin\n'
            "ID_REF\ta\tb\ng1\t1\t3\ng2\t2\t4\n!series_matrix_table_end\n",
        ),
        (
            "a.arff",
            "@relation r\n@attribute note string\n@attribute g1 real\n@attribute g2 real\n@data\n"
            "'x\n% y',1,2\nz,3,4\n",
        ),
    ],
)
def test_a_line_break_inside_a_quoted_cell(table, name, text, end):
    found = table(text.replace("\n", end), name)
    assert (found.X.tolist(), list(found.features.index)) == ([[1, 2], [3, 4]], ["g1", "g2"])


def test_a_line_break_in_the_header_of_spectra(tmp_path):
    (tmp_path / "a.csv").write_text('m/z,"a\n1","b\n2"\n1000.5,1,3\n1001.5,2,4\n')
    found = {s.metadata["name"]: s.intensity.tolist() for s in read_spectra(tmp_path / "a.csv")}
    assert found == {"a\n1": [1, 2], "b\n2": [3, 4]}
