"""A file that is replaced keeps its permissions, and a new one gets the usual."""

import os
import sys

import pytest

from msclassify.io.atomic import replacing
from msclassify.store.folder import staging

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")


def mode(path):
    return path.stat().st_mode & 0o777


@pytest.fixture
def path(tmp_path):
    usual = os.umask(0o022)
    with replacing(tmp_path / "file") as partial:
        partial.write_text("old")
    yield tmp_path / "file"
    os.umask(usual)


def test_a_new_file_follows_the_umask(path):
    assert mode(path) == 0o644


@pytest.mark.parametrize("chosen", [0o600, 0o664, 0o440])
def test_the_mode_stays_but_not_the_date(path, chosen):
    path.chmod(chosen)
    os.utime(path, (0, 0))
    with replacing(path) as partial:
        partial.write_text("new")
        assert mode(partial) == 0o600
    assert (path.read_text(), mode(path)) == ("new", chosen)
    assert path.stat().st_mtime > 0


def test_the_group_stays_and_no_other_gets_its_rights(path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    groups = {path.stat().st_gid + 1} if os.getuid() == 0 else set(os.getgroups())
    if not (others := groups - {path.stat().st_gid}):
        pytest.skip("this user has one group")
    os.chown(path, -1, group := min(others))
    path.chmod(0o660)
    with replacing(path) as partial:
        partial.write_text("new")
    assert (path.stat().st_gid, mode(path)) == (group, 0o660)
    monkeypatch.setattr(os, "chown", refuse)
    with replacing(path) as partial:
        partial.write_text("newer")
    assert mode(path) == 0o600


def test_so_it_is_in_an_output_folder(path):
    out = path.with_name("out")

    def run(text):
        with staging(out, force=True) as stage:
            for name in ("private.csv", "public.csv"):
                (stage / name).write_text(text)

    run("old")
    (out / "private.csv").chmod(0o600)
    run("new")
    assert (out / "private.csv").read_text() == "new"
    assert (mode(out / "private.csv"), mode(out / "public.csv")) == (0o600, 0o644)
