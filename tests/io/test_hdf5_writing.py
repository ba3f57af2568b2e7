import errno
import signal

import h5py
import numpy as np
import pytest

from msclassify.io.hdf5_writing import create_hdf5


def fill(file):
    for i in range(20):
        file.create_dataset(f"group/{i}", data=np.arange(500.0), fletcher32=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("room_bytes", [10, 3000, 50_000])
def test_a_full_disk_is_one_plain_error(tmp_path, room_bytes):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, usual[1]))
    try:
        with (
            pytest.raises(OSError, match=r"a\.h5") as raised,
            create_hdf5(tmp_path / "a.h5") as file,
        ):
            fill(file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert raised.value.errno == errno.EFBIG


def test_ctrl_c_waits_until_the_file_is_closed(tmp_path):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), create_hdf5(tmp_path / "a.h5") as file:
            signal.raise_signal(signal.SIGINT)
            fill(file)
    finally:
        signal.signal(signal.SIGINT, usual)
    with h5py.File(tmp_path / "a.h5") as file:
        assert file["group/19"][-1] == 499


@pytest.mark.parametrize("room_bytes", [0, 3000, 50_000])
def test_an_update_that_fills_the_disk_leaves_the_file_as_it_was(tmp_path, room_bytes):
    resource = pytest.importorskip("resource")
    with create_hdf5(path := tmp_path / "a.h5") as file:
        file["old"] = np.arange(100.0)
    before, usual = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + room_bytes, usual[1]))
    try:
        with pytest.raises(OSError, match=r"a\.h5"), create_hdf5(path, update=True) as file:
            file["old"][:] = 7
            file.flush()
            fill(file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert path.read_bytes() == before
