import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.io.arff import loadarff

from msclassify.errors import InputError
from msclassify.io.h5ad import write_h5ad
from msclassify.io.tables import read_table, writing
from msclassify.table import FeatureTable

WRITERS = {**writing.WRITERS, ".h5ad": write_h5ad}
FILES = {
    "a.gct": '#1.2\t\t\n2\t2\t\nName\tDescription\tGSM1\tGSM2\nu\t"5 end\t1\t2\nv\tna\t\t4.5\n',
    "b.gct": "#1.3\n2\t2\t0\t1\nid\tGSM1\tGSM2\nclass\till\twell\nu\t1\t2\nv\tNA\t4.5\n",
    "a.res": (
        "Description\tAccession\tGSM1\t\tGSM2\n\tscan\t\tscan\n2\n"
        "first\tu\t1\tA\t2\tP\nsecond\tv\t\tA\t4.5\tM"
    ),
    "series_matrix.txt": (
        '!Series_title\t"Study"\n\n!Sample_characteristics_ch1\t"class: ill"\t"age: 5"\n'
        '!Sample_characteristics_ch1\t""\t"Class: well"\n!series_matrix_table_begin\n'
        '"ID_REF"\t"GSM1"\t"GSM2"\n"u"\t1\t2\n"v"\tnull\t4.5\n!series_matrix_table_end\n'
    ),
    "a.soft": (
        "^DATASET = GDS1\n"
        + "".join(
            f"^SUBSET = {name}\n!subset_description = {name}\n!subset_sample_id = {gsm}\n"
            "!subset_type = disease state\n"
            for name, gsm in [("well", "GSM2"), ("ill", "GSM1")]
        )
        + "!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\tGSM2\nu\t7\t1\t2\nv\t8\tnull\t4.5\n"
        "!dataset_table_end\n"
    ),
    "a.arff": (
        "% made by Weka\n@RELATION r\n@attribute id string\n@attribute 'u' REAL\n"
        "@attribute v numeric\n@attribute state{ill, 'well'}\n@data\n"
        "{0 GSM1, 1 1, 2 ?}\n'GSM2', 2, 4.5, well\n"
    ),
}
TEXT = st.text("=+-@'\",;%{}? #\\x0é漢", min_size=1, max_size=5).map(str.strip).filter(bool)


@pytest.fixture
def table():
    samples = pd.DataFrame({"class": list("aab")}, pd.Index(list("pqr"), name="sample"))
    return FeatureTable(np.arange(12).reshape(3, 4) / 7, samples, pd.DataFrame(index=list("tuvw")))


@pytest.mark.parametrize("as_saved", [str, lambda text: text.replace("\n", "\r\n")])
@pytest.mark.parametrize("name", FILES)
def test_each_format_is_known_by_its_content(read, name, as_saved):
    table = read(as_saved(FILES[name]), name="renamed.txt")
    np.testing.assert_equal(table.X, [[1, np.nan], [2, 4.5]])
    assert (list(table.samples.index), list(table.features.index)) == (["GSM1", "GSM2"], ["u", "v"])
    if name not in ("a.gct", "a.res"):
        assert list(table.samples["class"]) == ["ill", "well"]


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short_is_refused(read, name):
    text = FILES[name]
    # ARFF has no count of its rows, and no format can show a cut within its very last value.
    for end in range(text.index("4.5")):
        if not text[:end].strip().endswith("?}"):
            with pytest.raises(InputError, match=name):
                read(text[:end], name=name)


@pytest.mark.parametrize("name", [*FILES, *(f"c{kind}" for kind in WRITERS), "c.csv.gz"])
def test_corruption_gives_a_table_or_a_message_that_names_the_file(tmp_path, table, name):
    path, rng = tmp_path / name, np.random.default_rng(0)
    if name in FILES:
        path.write_bytes(FILES[name].encode())
    else:
        WRITERS[path.suffixes[0]](path, table)
    whole = gzip.compress(path.read_bytes(), mtime=0) if name.endswith("gz") else path.read_bytes()
    used, refused = np.flatnonzero(list(whole)), 0
    for trial in range(40):
        content = bytearray(whole[: rng.choice(used)] if trial % 4 == 0 else whole)
        if trial % 4:
            content[rng.choice(used)] = rng.choice([*b'\0\t\n,"9x', rng.integers(256)])
        path.write_bytes(content)
        try:
            back = read_table(path)
        except InputError as error:
            assert name in str(error)
            refused += 1
        else:
            if path.suffix in (".gz", ".xlsx", ".h5ad"):  # these have checksums
                np.testing.assert_equal(back.X, table.X)
    assert refused


@pytest.mark.parametrize("kind", WRITERS)
@settings(max_examples=12)
@given(data=st.data(), n=st.integers(1, 4), p=st.integers(2, 4))
def test_a_table_comes_back_as_written(tmp_path_factory, kind, data, n, p):
    X = data.draw(arrays(float, (n, p), elements=st.floats(allow_infinity=False)))
    X[0, 0] = 1 / 3
    names = data.draw(st.lists(TEXT, min_size=2 * n + p, max_size=2 * n + p, unique=True))
    notes = {"class": list("abab"[:n]), "note": names[n : 2 * n], "weight": ["070"] * n}
    samples = pd.DataFrame(notes, pd.Index(names[:n], name="sample"))
    features = pd.DataFrame(index=[f"{name}g" for name in names[2 * n :]])
    path = tmp_path_factory.getbasetemp() / f"written{kind}"
    WRITERS[kind](path, FeatureTable(X, samples, features))
    back = read_table(path)
    np.testing.assert_array_equal(back.X, X)
    assert back.samples.to_dict() == samples.to_dict()
    assert list(back.features.index) == list(features.index)


def test_gct_without_annotations_is_version_1_2(tmp_path, table):
    table = FeatureTable([[0.5, np.nan]], table.samples.iloc[:1, :0], table.features[:2])
    WRITERS[".gct"](tmp_path / "a.gct", table)
    expected = "#1.2\n2\t1\nName\tDescription\tp\nt\t\t0.5\nu\t\tNaN\n"
    assert (tmp_path / "a.gct").read_text() == expected


def test_scipy_reads_our_arff_but_for_its_text_attribute(tmp_path, table):
    WRITERS[".arff"](path := tmp_path / "a.arff", table)
    path.write_text(path.read_text().replace("string", "{'p','q','r'}"))
    data, _ = loadarff(path)
    np.testing.assert_equal([list(row)[1:-1] for row in data], table.X)
    assert list(data["class"]) == [b"a", b"a", b"b"]


def test_a_table_too_wide_for_a_workbook_is_turned(tmp_path, table, monkeypatch):
    monkeypatch.setattr(writing, "XLSX_COLUMNS", 4)
    WRITERS[".xlsx"](tmp_path / "a.xlsx", table)
    assert list(pd.read_excel(tmp_path / "a.xlsx")) == ["feature", "p", "q", "r"]
    np.testing.assert_equal(read_table(tmp_path / "a.xlsx").X, table.X)


def test_a_declared_size_over_the_limit_is_refused_at_once(read):
    with pytest.raises(InputError, match="over the limit"):
        read("#1.2\n1000000\t1000000\nName\tDescription\n", name="a.gct")
