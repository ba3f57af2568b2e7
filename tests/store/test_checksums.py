"""Damage is refused, and another program's edits are not taken for it."""

import os
import shutil
from pathlib import Path

import anndata
import h5py
import numpy as np
import pytest

import msclassify as ms
from msclassify.io.hdf5 import open_hdf5, read_whole
from msclassify.store.spectra import SpectraStore

FLIPS = int(os.environ.get("MSCLASSIFY_FLIPS", 20))
FILES = ("spectra.h5", "features.h5ad", "model.h5", "results.h5")
HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    ms.simulate(out / "raw", subjects=10, replicates=1)
    quick = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1, "report": False}
    ms.discover(out / "raw", out, **quick)
    return out


def read(path):
    """As the commands do, and then every dataset."""
    if path.name == "spectra.h5":
        store = SpectraStore(path)
        list(store.blocks(np.arange(len(store))))
    found = {}
    with open_hdf5(path) as file:
        file.visititems(found.__setitem__)
        return {
            name: (
                dict(node.attrs),
                isinstance(node, h5py.Dataset) and node.shape and read_whole(node),
            )
            for name, node in found.items()
        }


@pytest.mark.parametrize("name", FILES)
def test_every_flipped_bit_is_refused(out, tmp_path, name):
    content, rng, path = (out / name).read_bytes(), np.random.default_rng(0), tmp_path / name
    assert read(out / name)
    for at in rng.integers(len(content), size=FLIPS):
        flipped = bytearray(content)
        flipped[at] ^= 1 << rng.integers(8)
        path.write_bytes(flipped)
        with pytest.raises(ms.InputError, match="damaged"):
            read(path)


def test_a_changed_name_and_a_blanked_end_are_refused(out, tmp_path):
    content = (out / "model.h5").read_bytes()
    for damaged in (content.replace(b"control", b"kontrol"), content[:-200] + bytes(200)):
        (tmp_path / "model.h5").write_bytes(damaged)
        with pytest.raises(ms.InputError, match="damaged"):
            ms.load_model(tmp_path)


def test_opening_a_store_leaves_its_spectra_unread(out, tmp_path):
    with h5py.File(out / "spectra.h5") as file:
        at = file["intensity"].id.get_offset()
    content = bytearray((out / "spectra.h5").read_bytes())
    content[at] ^= 1
    (tmp_path / "spectra.h5").write_bytes(content)
    store = SpectraStore(tmp_path / "spectra.h5")
    with pytest.raises(ms.InputError, match="spectrum 1 fails its checksum"):
        list(store.blocks([0]))


@pytest.mark.parametrize("how", ["value", "text", "new member", "backed", "saved again"])
def test_a_table_that_another_program_has_edited_opens(out, tmp_path, how):
    path = shutil.copy(out / "features.h5ad", tmp_path)
    if how in ("backed", "saved again"):
        data = anndata.read_h5ad(path, backed="r+" if how == "backed" else None)
        data.obs["class"] = ["other", *data.obs["class"].iloc[1:]]
        data.write_h5ad(path)
        data.file.close()
    else:
        with h5py.File(path, "r+") as file:
            if how == "value":
                file["X"][0, 0] = 77
            elif how == "text":
                file["obs/class"][0] = "other"
            else:
                file["uns/mine"] = 1
    table = ms.read_table(path)
    assert (table.X[0, 0] == 77) == (how == "value")
    assert (table.samples["class"].iloc[0] == "other") == (how not in ("value", "new member"))


def test_the_seal_of_version_2_is_still_verified(tmp_path):
    content = (HERE / "version2" / "sealed.hdf5").read_bytes()
    assert list(read(HERE / "version2" / "sealed.hdf5")["names"][1]) == ["control", "case"]
    (tmp_path / "a.h5").write_bytes(content.replace(b"case", b"vase"))
    with pytest.raises(ms.InputError, match="fails its checksum"):
        read(tmp_path / "a.h5")
