import io
import tarfile
import zipfile

import pytest

from msclassify import InputError
from msclassify.io import archive, limits


def pack(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, data in members.items():
                packed.writestr(name, data)
        return path
    with tarfile.open(path, f"w:{path.suffix[1:].removeprefix('tar')}") as packed:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            packed.addfile(member, io.BytesIO(data))
    return path


def content(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes()
        for p in folder.rglob("*")
        if not p.is_dir()
    }


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz"])
def test_files_come_out_as_they_went_in(tmp_path, name):
    archive.unpack(pack(tmp_path / name, {"./x/é.csv": b"1", "y\\b.csv": b"2"}), tmp_path / "out")
    assert content(tmp_path / "out") == {"x/é.csv": b"1", "y/b.csv": b"2"}


@pytest.mark.parametrize("name", ["a.zip", "a.tar"])
@pytest.mark.parametrize("member", ["../b.csv", "x/../../b.csv", "..\\b.csv", "{}/b.csv"])
def test_nothing_is_written_outside_the_folder(tmp_path, name, member):
    path = pack(tmp_path / name, {member.format(tmp_path): b"1"})
    with pytest.raises(InputError, match="outside"):
        archive.unpack(path, tmp_path / "out")
    assert list(content(tmp_path)) == [name]


def test_links_are_left_out(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as packed:
        link = tarfile.TarInfo("up")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        packed.addfile(link)
        packed.addfile(tarfile.TarInfo("up/b.csv"))
    archive.unpack(tmp_path / "a.tar", tmp_path / "out")
    assert sorted(content(tmp_path)) == ["a.tar", "out/up/b.csv"]


def test_a_tar_cut_between_two_files_is_refused(tmp_path):
    path = pack(tmp_path / "a.tar", {"a.csv": b"1", "b.csv": b"2"})
    path.write_bytes(path.read_bytes()[:1024])
    with pytest.raises(InputError, match="cut short"):
        archive.unpack(path, tmp_path / "out")


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [
        (limits, "MAX_UNPACKED_BYTES", 10**5),
        (limits, "MAX_ARCHIVE_BYTES", 10**5),
        (archive, "_ALWAYS_ALLOWED_BYTES", 0),
        (archive, "MAX_MEMBERS", 0),
    ],
)
def test_limits_apply_before_anything_is_written(tmp_path, monkeypatch, module, limit, value):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(InputError, match="over"):
        archive.unpack(pack(tmp_path / "a.zip", {"a.csv": bytes(10**6)}), tmp_path / "out")
    assert list(content(tmp_path)) == ["a.zip"]
