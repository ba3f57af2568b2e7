from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

from msclassify.io.spreadsheet import write_csv, write_xlsx
from msclassify.io.study import holds_spectra

EVEN = (1000.25 + 0.5 * np.arange(30)).tolist()
PEAKS = (1000 + np.random.default_rng(0).exponential(50, 30).cumsum()).round(2).tolist()


def table(header, first):
    return header + "\n" + "".join(f"{x}" + ",5.5" * header.count(",") + "\n" for x in first)


@pytest.mark.parametrize(
    ("text", "spectra"),
    [
        (table("M/Z,Intensity", EVEN), True),
        (table(",Intensity", EVEN), True),
        (table("mass,intensity", PEAKS), True),
        (table("mz,a,b,c", EVEN), True),
        (table(",a,b,c", EVEN), True),
        ("My study\nFile;Class\na.csv;x\n", True),
        ("file,class\n1,0\n2,1\n", True),
        (table("mz,a,b,c", PEAKS), False),
        (table("sample,2000.5,2100.5", range(30)), False),
        (table(",2000.5,2100.5", range(30)), False),
        (table("ID_REF,GSM1,GSM2", range(7892501, 7892531)), False),
        (table(",GSM1,GSM2", range(7892501, 7892531)), False),
        (table("ID_REF,GSM1", range(7892501, 7892531)), False),
        (table("gene,a,b", ["TP53", "MYC"]), False),
        (table("file," + ",".join(f"mz_{x}" for x in PEAKS), ["a.csv", "b.csv"]), False),
    ],
)
def test_spectra_are_told_from_tables(tmp_path, text, spectra):
    (tmp_path / "a.csv").write_text(text)
    assert holds_spectra(tmp_path / "a.csv", None) is spectra


@pytest.mark.parametrize("write", [write_csv, write_xlsx])
def test_file_name_heads_a_sheet_if_the_files_are_there(tmp_path, write):
    path = tmp_path / ("list.csv" if write is write_csv else "list.xlsx")
    sheet = pd.DataFrame({"File name": ["a.txt", "b.txt"], "Sample ID": ["P1", "P2"], "age": 60})
    write(path, sheet)
    assert not holds_spectra(path)
    (tmp_path / "spectra").mkdir()
    (tmp_path / "spectra/a.txt").write_text(table("mz,intensity", EVEN))
    assert holds_spectra(path)
    write(path, sheet.assign(**{f"gene{letter}": [1.5, 2.5] for letter in ascii_lowercase}))
    assert not holds_spectra(path)


def test_no_public_table_is_taken_for_spectra(public_data):
    files = [p for p in public_data.glob("**/tables/**/*") if p.is_file()]
    assert len(files) > 20
    assert [p.name for p in files if holds_spectra(p, None)] == []
