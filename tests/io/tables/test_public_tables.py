"""Real files, against the values that their notes give."""

from collections import Counter

import numpy as np
import pytest

from msclassify.errors import InputError
from msclassify.io.tables import read_table
from msclassify.io.tables.cls import read_cls

GOLUB = ("AFFX-BioB-5_at", "Z78285_f_at")
# The file and its sheet; samples by features; the first and last feature; the first three
# values of the first and the last value of the last; a column of labels and their counts.
CASES = [
    ("all_aml_train.gct", "all_aml_train.cls", (38, 7129), GOLUB, [-214, -135, -106, -10],
     "class", {"ALL": 27, "AML": 11}),
    ("all_aml_train.res", "all_aml_train.cls", (38, 7129), GOLUB, [-214, -135, -106, -10],
     "class", {"ALL": 27, "AML": 11}),
    ("all_aml_test.gct", "all_aml_test.cls", (35, 7129), GOLUB, [-214, -342, -87, -60],
     "class", {"ALL": 21, "AML": 14}),
    ("smaller.res", "all_aml_test.cls", (35, 11), ("AB002409_at", "AF000231_at"),
     [152, 195, 105, 76], "class", {"ALL": 21, "AML": 14}),
    ("data_set_ALL_AML_train.csv", "actual.csv", (38, 7129), GOLUB, [-214, -139, -76, -10],
     "cancer", {"ALL": 27, "AML": 11}),
    ("test_p100.gct", None, (96, 96),
     ("10011_DYRK_Y321_IYQY[+80]IQSR", "9940_HSPC075_T1492_ALPQT[+80]PRPR"),
     [0.918157217057044, 1.03456789281821, 1.33519738691076, -0.877791138299771],
     "cell_id", {"MCF7": 96}),
    ("test_v1point2_n5x10.gct", None, (5, 10), ("200814_at", "203627_at"),
     [11.3819, 11.3336, 11.4486, 8.1654], None, {}),
    ("GSE14520-GPL571_series_matrix.txt.gz", None, (43, 22268), ("1007_s_at", "AFFX-TrpnX-M_at"),
     [6.471, 7.572, 8.45, 3.059],
     "Tissue", {"Liver Tumor Tissue": 22, "Liver Non-Tumor Tissue": 19}),
    ("GDS507.soft.gz", None, (17, 22645), ("200000_s_at", "AFFX-TrpnX-M_at"),
     [4254, 5298.2, 4026.5, 12.7], "class", {"RCC": 9, "normal": 8}),
    ("Colon.arff", None, (62, 2000), ("H55933", "T49647"),
     [8589.416, 9164.254, 3825.705, 39.63125], "class", {"Tumor": 40, "Normal": 22}),
    ("west-2001_database.txt", None, (49, 1198), ("AB000381_s_at", "Z84721_cds2_at"),
     [15, 13, 10, 125], "class", {"ER+": 25, "ER-": 24}),
]  # fmt: skip


@pytest.fixture
def folder(public_data):
    return public_data / "formats" / "tables"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_expected_values(folder, case):
    name, sheet, shape, ends, values, label, counts = case
    table = read_table(folder / name, sheet and folder / sheet)
    assert table.X.shape == shape
    assert tuple(table.features.index[[0, -1]]) == ends
    assert [*table.X[:3, 0], table.X[-1, -1]] == values
    assert np.isnan(table.X).sum() == (name == "test_p100.gct")
    assert table.features.index.is_unique and table.samples.index.is_unique
    assert counts.items() <= Counter(table.samples.get(label, [])).items()


def test_labels_written_as_names(folder):
    assert read_cls(folder / "Leukemia.cls") == ["ALL"] * 24 + ["AML"] * 24


def test_a_sequencing_series_has_an_empty_table(folder):
    with pytest.raises(InputError, match="its table is empty"):
        read_table(folder / "GSE99709_series_matrix.txt.gz")


def test_a_peak_table_with_replicates(public_data):
    table = read_table(public_data / "tables" / "prostate_seldi" / "peaks.csv.gz")
    assert table.X.shape == (652, 779)
    assert table.samples.nunique().to_dict() == {"sample": 326, "class": 3}
    assert table.features["mz"].iloc[0] == 2009.089071
