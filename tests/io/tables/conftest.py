import pytest

from msclassify.io.tables import read_table


@pytest.fixture
def read(tmp_path):
    """Read a table, and a sheet if there is one, from their text."""

    def read(text, sheet=None, name="table.csv", sheet_name="sheet.csv", **options):
        (tmp_path / name).write_bytes(text.encode())
        if sheet is not None:
            (tmp_path / sheet_name).write_bytes(sheet.encode())
        return read_table(tmp_path / name, sheet and tmp_path / sheet_name, **options)

    return read
