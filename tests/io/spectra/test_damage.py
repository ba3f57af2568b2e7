"""A damaged file gives an error that names it, or a spectrum; never anything else."""

import numpy as np
import pytest

from msclassify import InputError, read_spectra

MZ, INTENSITY = 1000 + 0.37 * np.arange(40), np.arange(40.0) ** 2
TEXT = ["a.csv", "a.csv.gz", "a.zip", "a.tar", "a.tar.gz"]
FILES = [*TEXT, "fid", "acqu", "a.mzML", "a.mzML.gz", "numpress.mzML", "a.mzXML", "a.xml", "a.msd"]
FILES += ["a.imzML", "a.ibd"]


def make(write, path):
    """Writes ``path``, and returns the file to read."""
    if path.name in TEXT:
        return write.text(path, MZ, INTENSITY)
    if path.name in ("fid", "acqu"):
        return write.bruker(path.parent, INTENSITY)
    if path.suffix in (".imzML", ".ibd"):
        return write.imzml(path.with_suffix(".imzML"), [(MZ, INTENSITY)])
    if path.name.startswith("a.mzML"):
        return write.mzml(path, write.mzml_spectrum(MZ, INTENSITY))
    if path.name == "a.xml":
        return write.ciphergen(path, INTENSITY)
    writers = {"numpress.mzML": write.numpress, "a.mzXML": write.mzxml, "a.msd": write.mmass}
    return writers[path.name](path, MZ, INTENSITY)


def outcome(path):
    try:
        return [s.intensity.tolist() for s in read_spectra(path)]
    except InputError as error:
        assert str(path.parent) in str(error)
        return None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FILES)
def test_truncation_and_corruption(tmp_path, write, name, capfd):
    path, rng = tmp_path / name, np.random.default_rng(FILES.index(name))
    readable = make(write, path)
    sound = path.read_bytes()
    assert outcome(readable) == [INTENSITY.tolist()]
    for length in [0, *rng.integers(len(sound), size=25)]:
        path.write_bytes(sound[:length])
        # Plain text and a fid have no end mark: cut short, they are a shorter spectrum.
        if (found := outcome(readable)) and name in ("a.csv", "fid"):
            assert found[0][:-1] == INTENSITY[: len(found[0]) - 1].tolist()
        elif name != "fid":
            assert found in (None, [INTENSITY.tolist()])
    for _ in range(50):
        data = np.frombuffer(sound, np.uint8).copy()
        places = rng.integers(len(data), size=rng.integers(1, 4))
        data[places] = (
            rng.integers(256, size=len(places)) if rng.random() < 0.5 else data[places[0] - 1]
        )
        data.tofile(path)
        found = outcome(readable)
        if name.endswith((".gz", ".zip")):
            assert found in (None, [INTENSITY.tolist()])
    assert capfd.readouterr() == ("", "")
