"""Lists of masses as people type or save them, and FASTA files."""

import pandas as pd
import pytest

from msclassify import InputError
from msclassify.io.candidates import read_candidates


def read(tmp_path, text):
    (path := tmp_path / "known.txt").write_text(text, encoding="utf-8")
    return read_candidates(path)


@pytest.mark.parametrize(
    "text",
    [
        "4364.3\n11737\n",
        "# from the paper\n4364,3\n\n11737\n",
        "My list\n4,364.3\n11,737\n",
        "4364.3, 11737",
        "4364.3,11737",
        "4364.3 11737",
        "4364.3 Da,\n11.737 kDa",
        "4 364,3\n11 737",
        "Mass (kDa)\n4.3643\n11.737",
        "no,mass\n1,4364.3\n2,11737",
        "m/z,intensity\n4364.3,120\n11737,80",
        "m/z intensity\n4364.3 120\n11737 80",
    ],
)
def test_bare_masses(tmp_path, text):
    assert [each.value for each in read(tmp_path, text)] == [4364.3, 11737]


@pytest.mark.parametrize(
    ("text", "is_mz"),
    [
        ("protein L36 4364.3\nB2M: 11737 Da", None),
        ("protein L36 4364,3\nB2M 11737,0", None),
        ("4364.3 protein L36\n11737 B2M", None),
        ("protein L36,4364.3\nB2M,11737", None),
        ("4364,3;protein L36\n11737;B2M", None),
        ("name mass\nprotein L36 4364.3\nB2M 11737", False),
        ("Table 2\n\nName;MW [Da];pI\nprotein L36;4364,3;10,7\nB2M;11737;6,1\nlost;;5", False),
        (
            "Entry\tProtein names\tLength\tMass\nP1\tprotein L36\t38\t4,364.3\nP2\tB2M\t99\t11,737",
            False,
        ),
        ("name,[M+H]+,mass error\nprotein L36,4364.3,120\nB2M,11737,80", True),
    ],
)
def test_named_masses(tmp_path, text, is_mz):
    found = [(each.name, each.value, each.is_mz) for each in read(tmp_path, text)]
    assert found == [("protein L36", 4364.3, is_mz), ("B2M", 11737, is_mz)]


def test_workbook(tmp_path):
    pd.DataFrame({"Protein": ["L36"], "Average mass": [4364.3]}).to_excel(tmp_path / "k.xlsx")
    assert [(c.name, c.value) for c in read_candidates(tmp_path / "k.xlsx")] == [("L36", 4364.3)]


def test_fasta(tmp_path):
    found = read(tmp_path, ">sp|P1|A Some protein OS=E. coli\r\nmkv ra\r\nSV*\r\n\r\n>B\r\nGG\r\n")
    assert [(each.name, each.sequence) for each in found] == [
        ("sp|P1|A Some protein", "MKVRASV"),
        ("B", "GG"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lists no masses"),
        ("4364.3,120.5\n11737,80.1", "which column"),
        ("4364.3 120\n11737 800", "which column"),
        ("name,average mass,monoisotopic mass\nL36,4364.3,4361.4", "average mass, monoisotopic"),
        ("name,mass\nL36,4364.3\nB2M,11700-11800", "row 3: '11700-11800' is not one mass"),
        ("4.36\n11.7", "row 1: '4.36' is no mass of 50 Da"),
        (">gene\n" + "ACGT" * 10, "holds DNA"),
        (">a\nPEPT(ox)IDE", "line 2 is not a sequence"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
