import pandas as pd
import pytest

from msclassify.errors import InputError
from msclassify.io.matching import best_pairing, names_in
from msclassify.io.several_sheets import as_one_sheet


def sheet(**columns):
    return pd.DataFrame({name: text.split() for name, text in columns.items()}, dtype=object)


def partners(own, other):
    pairing = best_pairing(names_in(sheet(sample=own)), names_in(sheet(id=other)))
    return pairing and " ".join(pairing.keys[0].fillna("-"))


@pytest.mark.parametrize(
    ("own", "other", "expected"),
    [
        ("KPN290 KPN29 KPN7 blank", "7 29 290 300", "290 29 7 -"),
        ("290 29 7", "KPN7 KPN29 KPN290", "kpn290 kpn29 kpn7"),
        ("007 012 120", "120 12 7", "7 12 120"),
        ("P07_serum P08_serum", "p8 p7", "p7 p8"),
        ("20240301_a7 20240302_a8", "a8 a7", "a7 a8"),
        ("K1_1 K1_2 K2_1 K3_1 K4_2 K5_1", "1 2 3 4 5", "1 1 2 3 4 5"),
        ("case1 case2 ctl3 ctl4", "1 2 3 4", "1 2 3 4"),
        # Nothing says which is meant, or they differ by more than an addition.
        ("case1 case2 ctl1 ctl2", "1 2", None),
        ("1_tumour 1_normal 2_tumour 2_normal", "1 2", None),
        ("KPN1 KPN2 KPN3", "ECO1 ECO2 ECO3", None),
        ("KPN290 KPN310", "29 31", None),
        ("1_2 2_3 3_1", "1 2 3", None),
        ("01 1 02 2", "001 002", None),
    ],
)
def test_names_that_differ_by_an_addition_are_proposed(own, other, expected):
    assert partners(own, other) == expected


def test_measured_numbers_are_no_names():
    other = sheet(age="1 2 3", crp="3 2 1")
    assert best_pairing(names_in(sheet(sample="1 2 3")), names_in(other)) is None


def test_two_columns_that_pair_differently_are_refused():
    with pytest.raises(InputError, match="pair the rows differently"):
        best_pairing(names_in(sheet(sample="a b c")), names_in(sheet(id="a b c", twin="b c a")))


def test_sheets_are_joined_whatever_their_keys_are_called(tmp_path):
    lab, clinic = tmp_path / "lab.csv", tmp_path / "clinic.csv"
    lab.write_text("sample,tube\ns1,T7\ns2,T8\ns3,T9\n")
    clinic.write_text("Barcode,class\nT9,c\nT7,a\nT8,b\n")
    rows = as_one_sheet([clinic, lab]).rows
    assert dict(zip(rows["sample"], rows["class"], strict=True)) == {
        "s1": "a",
        "s2": "b",
        "s3": "c",
    }
    clinic.write_text("Barcode,class\n9,c\n7,a\n8,b\n")
    with pytest.raises(InputError, match="`msclassify sheet`"):
        as_one_sheet([clinic, lab])
