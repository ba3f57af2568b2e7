import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.stream import read_bytes
from msclassify.io.text import decode, read_text

TEXT = "sample;note\r\nMüller;5 µl, café\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings_and_gzip(tmp_path, encoding, pack):
    (tmp_path / "a").write_bytes(pack(TEXT.encode(encoding)))
    assert read_text(tmp_path / "a") == TEXT


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=30))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert decode(f"sample,class\n{text},a\n".encode(), "a") == f"sample,class\n{text},a\n"


def test_missing_and_truncated_files_are_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.gz: no such file"):
        read_bytes(tmp_path / "a.gz")
    (tmp_path / "a.gz").write_bytes(gzip.compress(TEXT.encode())[:-5])
    with pytest.raises(InputError, match=r"a\.gz is damaged or cut short"):
        read_bytes(tmp_path / "a.gz")
    with pytest.raises(InputError, match="cannot be read"):
        read_bytes(tmp_path)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_limit_applies_to_the_unpacked_size(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    (tmp_path / "a").write_bytes(pack(b"0" * 1000))
    assert len(read_bytes(tmp_path / "a")) == 1000
    (tmp_path / "a").write_bytes(pack(b"0" * 1001))
    with pytest.raises(InputError, match="over the limit"):
        read_bytes(tmp_path / "a")
