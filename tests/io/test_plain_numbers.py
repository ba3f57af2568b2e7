import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from msclassify.io.plain_numbers import plain_cells, plain_columns


def read(text, delimiter=",", mark="."):
    columns = plain_columns(text.encode(), delimiter, mark, 2, text.count("\n") + 2)
    return None if columns is None else columns.T.tolist()


@pytest.mark.parametrize(
    ("text", "delimiter", "mark"),
    [
        ("1.5,-2\n.25,+3e2", ",", "."),
        ("\r\n 1.50 , -2. \r\n\r\n25E-2,300\r\n", ",", "."),
        ("1,5;-2\r0,25;300\r", ";", ","),
        ("  1.5 \t -2 \n0.25\t300\n", " ", "."),
    ],
)
def test_plain_rows_are_read(text, delimiter, mark):
    assert read(text, delimiter, mark) == [[1.5, -2], [0.25, 300]]


@pytest.mark.parametrize(
    "row", ["1", "1,", ",1", "1,2,3", "1,.", "1,-", "1,2e", "1,2x", '1,"2"', "1,1.2.3", "1,1e400"]
)
def test_anything_else_is_left_to_the_general_reader(row):
    assert read(f"5,6\n{row}") is None
    assert read(f"{row}\n5,6\n") is None


def test_more_rows_than_stated_are_not_written_beyond_the_array():
    assert plain_columns(b"1,2\n3,4\n5,6", ",", ".", 2, 2) is None


@given(st.integers(-(10**15) + 1, 10**15 - 1), st.integers(-22, 22))
def test_fifteen_digits_are_exact(digits, power):
    assert read(f"0,{digits}e{power}") == [[0, float(f"{digits}e{power}")]]


@given(st.text("0123456789.,eE+- \n", max_size=14), st.sampled_from(", "))
def test_whatever_is_read_is_what_python_reads(text, delimiter):
    if (rows := read(text, delimiter)) is not None:
        lines = (line.split(delimiter.strip() or None) for line in text.split("\n") if line.strip())
        np.testing.assert_array_equal(rows, [list(map(float, cells)) for cells in lines])


@given(st.lists(st.text("0123456789.eE+- x", max_size=20) | st.floats().map(repr), min_size=2))
def test_each_cell_is_exactly_what_python_reads_or_is_left_to_it(cells):
    joined = "\0".join(cells).encode()
    values, others = plain_cells(joined, len(cells))
    left = {position: joined[start:stop].decode() for position, start, stop in others}
    for position, cell in enumerate(cells):
        assert left[position] == cell if position in left else values[position] == float(cell)
    assert plain_cells(joined, len(cells) + 1) is None
    assert plain_cells(joined, len(cells) - 1) is None
