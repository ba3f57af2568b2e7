import h5py
import numpy as np
import pytest

from msclassify.errors import InputError
from msclassify.io.hdf5 import check_stamp, open_hdf5, read_whole, stamp
from msclassify.io.hdf5_writing import create_hdf5


def read(path):
    with open_hdf5(path) as file:
        return read_whole(file["data"])


@pytest.mark.parametrize("how", ["external link", "soft link", "raw file", "virtual", "cycle"])
def test_nothing_outside_the_tree_is_followed(tmp_path, how):
    other = str(tmp_path / "other.h5")
    with h5py.File(other, "w") as file:
        file["data"] = [1.0]
    with (
        create_hdf5(tmp_path / "a.h5")
        if how != "virtual"
        else h5py.File(tmp_path / "a.h5", "w") as file
    ):
        if how == "raw file":
            file.create_dataset("data", (1,), "f8", external=[(other, 0, 8)])
        elif how == "virtual":
            layout = h5py.VirtualLayout((1,), "f8")
            layout[:] = h5py.VirtualSource(other, "data", (1,))
            file.create_virtual_dataset("data", layout)
        else:
            links = {"external link": h5py.ExternalLink(other, "data"), "cycle": file["/"]}
            file["data"] = links.get(how, h5py.SoftLink("/elsewhere"))
    with pytest.raises(InputError, match="is a link"):
        read(tmp_path / "a.h5")


def test_a_small_file_cannot_declare_a_huge_dataset(tmp_path):
    with create_hdf5(tmp_path / "a.h5") as file:
        file.create_dataset("data", (10**6, 10**6), "u1", chunks=True)
    with pytest.raises(InputError, match=r"/data.*over the limit"):
        read(tmp_path / "a.h5")


def test_a_broken_text_heap_is_refused_where_the_library_would_hang(tmp_path):
    with create_hdf5(path := tmp_path / "a.h5") as file:
        file["data"] = ["healthy", "ill" * 3000]
    assert list(read(path)) == ["healthy", "ill" * 3000]
    h5py.File(path, "r+").close()  # which takes the seal off
    content = bytearray(path.read_bytes())
    first_entry = content.index(b"GCOL") + 16
    content[first_entry : first_entry + 16] = bytes(16)
    path.write_bytes(content)
    with pytest.raises(InputError, match="text is corrupt"):
        read(path)


def test_lists_of_varying_length_are_refused(tmp_path):
    with create_hdf5(tmp_path / "a.h5") as file:
        file.create_dataset("data", (1,), h5py.vlen_dtype(np.uint8))
    with pytest.raises(InputError, match="varying length"):
        read(tmp_path / "a.h5")


def test_the_stamp_names_the_format_and_version(tmp_path):
    with create_hdf5(tmp_path / "a.h5") as file:
        stamp(file, "ours", 2)
        assert check_stamp(file, "ours", 3) == 2
        with pytest.raises(InputError, match="it holds ours"):
            check_stamp(file, "theirs", 2)


@pytest.mark.parametrize("in_table", [False, True])
def test_a_broken_text_type_is_refused_where_the_library_would_crash(tmp_path, in_table):
    text = h5py.string_dtype()
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["data"] = np.array([("a",)], [("name", text)]) if in_table else np.array(["a"], text)
    content = bytearray(path.read_bytes())
    content[content.index(b"\x19\x01\x01\x00") + 1] ^= 2
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read(path)


@pytest.mark.parametrize("libver", ["earliest", "latest"])
def test_dimension_scales_and_ragged_lists_are_no_damage(tmp_path, libver):
    with h5py.File(tmp_path / "a.h5", "w", libver=libver) as file:
        file["data"], file["mz"] = [1.0, 2.0], [10.0, 20.0]
        file["mz"].make_scale("m/z")
        file["data"].dims[0].attach_scale(file["mz"])
        file.create_dataset("peaks", (1,), h5py.vlen_dtype(float))[0] = [1.0, 2.0]
    assert list(read(tmp_path / "a.h5")) == [1, 2]


def test_an_unknown_compression_is_named(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        data = file.create_dataset("data", (2,), "u1", compression=300, allow_unknown_filter=True)
        data.id.write_direct_chunk((0,), b"ab")
    with pytest.raises(InputError, match="compressed with HDF5 filter 300"):
        read(tmp_path / "a.h5")


@pytest.mark.parametrize("locking", [None, False, True])
@pytest.mark.parametrize("mode", ["r", "r+"])
def test_a_file_that_h5py_has_open_is_read(tmp_path, mode, locking):
    with create_hdf5(path := tmp_path / "a.h5") as file:
        file["data"] = [1.0]
    with h5py.File(path, mode, locking=locking) as file:
        if mode == "r+":
            file["data"][0] = 2
        assert read(path)[0] == file["data"][0] == len(mode)
