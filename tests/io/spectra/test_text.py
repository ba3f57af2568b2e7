import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from msclassify import InputError, read_spectra
from msclassify.io import limits

MZ = [2000.5 + 0.25 * i for i in range(60)]
INTENSITY = [10.0 + 97 * i for i in range(60)]


def lines(style, head="", comma=False):
    body = "".join(
        style.format(*point, i=i) for i, point in enumerate(zip(MZ, INTENSITY, strict=True), 1)
    )
    return head + (body.replace(".", ",") if comma else body)


CLEAN = lines("{},{}\n", "mz,intensity\n")
SAVED = {
    "clean": CLEAN,
    "no header": lines("{},{}\n"),
    "no last line end": CLEAN.strip(),
    "tabs": lines("{}\t{}\n", "m/z\tIntens.\n"),
    "spaces": lines("  {}   {} \n", "Mass (Da)  Intensity\n"),
    "comma and space": lines("{}, {}\n", "mz, intensity\n"),
    "semicolons": lines("{};{}\n"),
    "decimal commas": lines("{};{:.0f}\n", "mz;intensity\n", comma=True),
    "decimal commas and tabs": lines("{}\t{}\n", comma=True),
    "decimal commas and spaces": lines("{} {}\n", comma=True),
    "quoted decimal commas": lines('"{}","{}"\n', comma=True),
    "thousands": lines('"{:,}","{:,.0f}"\n', "mz,intensity\n"),
    "German thousands": lines("{:_};{:_.0f}\n", comma=True).replace("_", "."),
    "French thousands": lines("{:_};{:_.0f}\n", comma=True).replace("_", "\xa0"),
    "exponents": lines("{:.6E},{:+.4e}\n"),
    "quotes": lines('"{}","{}"\n', '"mass","intensity"\n'),
    "comments": lines("{},{} # a, b\n# 1,2\n", "# made in 2024\n# mz,intensity\n"),
    "loud comments": lines("{},{}\n#NOTE! moved\n####\n", "#N/A means none\n"),
    "a # within quotes": lines('{},{},"peak #{i}"\n', "mz,intensity,note\n"),
    "title": "Run 7, plate 2\n2024\nFile,a.raw\nPoints,60\n\n" + CLEAN,
    "Excel's hint": "sep=,\n" + CLEAN,
    "empty rows": lines("{},{}\n\n,\n", "\nmz,intensity\n"),
    "trailing delimiter": lines("{},{},\n", "mz,intensity,\n"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "BOM": lines("{},{}\n").encode("utf-8-sig"),
    "UTF-16": lines("{}\t{}\r\n", "m/z\tIntensität\r\n").encode("utf-16"),
    "cp1252": lines("{},{}\n", "Masse,Intensität\n").encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "Ciphergen": lines("{},{}\n", ",Intensity\n"),
    "intensity first": lines("{1},{0}\n", "intensity,m/z\n"),
    "R's write.csv": lines('"{i}",{},{}\n', '"","mass","intensity"\n'),
    "R's write.table": lines('"{i}" {} {}\n', '"mass" "intensity"\n'),
    "a peak list's other columns": lines("{},7.5,{},3,ok\n", "m/z,time,Intens.,SN,note\n"),
    "descending": "".join(reversed(lines("{},{}\n").splitlines(True))),
}


def read(tmp_path, content):
    path = tmp_path / "a.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_spectra(path))


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_same_spectrum(tmp_path, way):
    (spectrum,) = read(tmp_path, SAVED[way])
    assert (spectrum.mz.tolist(), spectrum.intensity.tolist()) == (MZ, INTENSITY)
    assert spectrum.metadata["name"] == "a"


def test_points_are_sorted_and_repeats_merged(tmp_path):
    (spectrum,) = read(tmp_path, "3,1\n-1,-2\n3,5\n2,7\n")
    assert (spectrum.mz.tolist(), spectrum.intensity.tolist()) == ([-1, 2, 3], [-2, 7, 3])


def test_a_table_gives_a_spectrum_for_each_column_named_as_typed(tmp_path):
    spectra = read(tmp_path, "m/z;007;1E5;NA\n1000,5;1;2;3\n1001;4;;6\n1002;7;8;NA\n")
    assert {s.metadata["name"]: (s.mz.tolist(), s.intensity.tolist()) for s in spectra} == {
        "007": ([1000.5, 1001, 1002], [1, 4, 7]),
        "1E5": ([1000.5, 1002], [2, 8]),
        "NA": ([1000.5, 1001], [3, 6]),
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("mz,intensity\n", "but no peaks"),
        ("mz,intensity\n2000,5,10\n2000,75,12\n", "decimal commas"),
        ("2000\t1,234\n2001\t17\n", "decimals or thousands"),
        ("mz,int,mz,int\n1,2,3,4\n5,6,7,8\n", "unclear"),
        (CLEAN + "2100.5\n", "point 61 lacks"),
        (CLEAN + "2100.5,1,2\n", "line 62"),
        (CLEAN + "2100.5,12a\n", "'12a' at point 61"),
        (CLEAN + "2100.5,inf\n", "infinite"),
        (CLEAN.replace("2000.5,10.0", "2000.5,x"), "'x' at point 1"),
        (CLEAN.replace("2000.5,10.0", "x,10"), "'x' at point 1"),
        (CLEAN + "#DIV/0!,12\n", "'#DIV/0!' at point 61"),
        (CLEAN + "#N/A,12 # a note\n", "point 61 lacks"),
        (CLEAN.replace("2001.0,", "#VALUE!,"), "'#VALUE!' at point 3"),
        (CLEAN.replace("2000.5,", "#REF!,").replace("2000.75,", "#REF!,"), "'#REF!' at point 1"),
        ("#WERT!;1\n" + lines("{};{}\n", comma=True), "'#WERT!' at point 1"),
        (lines("{} {}\n") + "#NUM! 12\n", "'#NUM!' at point 61"),
        (lines("{},{},5\n", "mz,a,b\n") + "2100,#DIV/0!,7\n", "'#DIV/0!' at point 61"),
        (CLEAN + "\0" * 50, "zero bytes"),
    ],
)
def test_a_fault_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"a.csv.*{cause}"):
        read(tmp_path, content)


def test_too_many_points_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_POINTS", 50)
    with pytest.raises(InputError, match="over the limit of 50"):
        read(tmp_path, CLEAN)


@given(
    st.lists(st.floats(1e-200, 1e200) | st.floats(-1e6, -1e-6), min_size=1, max_size=30),
    st.sampled_from(["{!r}", "{:.4f}", "{:.9e}", "{:.25f}", "{:.15G}"]),
)
def test_numbers_are_read_as_python_reads_them(tmp_path_factory, values, style):
    cells = [style.format(value) for value in values]
    content = "".join(f"{mz}.5,{cell}\n" for mz, cell in enumerate(cells))
    (spectrum,) = read(tmp_path_factory.mktemp("numbers"), content)
    # pandas reads 17 digits, and counts the zeros after the point among them.
    np.testing.assert_allclose(spectrum.intensity, list(map(float, cells)), rtol=1e-15, atol=1e-16)
