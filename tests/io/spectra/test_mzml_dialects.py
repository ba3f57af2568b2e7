"""mzML and imzML as other programs write them, and ours as other programs read it."""

import base64
import hashlib
import re
import struct
import zlib

import numpy as np
import pytest
import zstandard

from msclassify import InputError, Spectrum, read_spectra
from msclassify.io.spectra.mzml_writer import write_mzml

MZ, INTENSITY = np.array([1000.125, 1001.5, 1003.0, 1004.0]), np.array([4.0, 0.0, 900.0, 4.0])


def document(data, *terms, before="", encoding="UTF-8"):
    def array(data, *terms):
        listed = "".join(t if "<" in t else f'<cvParam accession="MS:{t}"/>' for t in terms)
        text = base64.encodebytes(data).decode()
        return f"<binaryDataArray>{listed}<binary>{text}</binary></binaryDataArray>"

    return (
        f'<?xml version="1.0" encoding="{encoding}"?><mzML><referenceableParamGroup id="g">'
        '<cvParam accession="MS:1000521"/></referenceableParamGroup><run><spectrumList count="1">'
        f'<spectrum id="s" defaultArrayLength="4">{before}<binaryDataArrayList>'
        f"{array(MZ.tobytes(), '1000514', '1000523')}{array(data, '1000515', *terms)}"
        "</binaryDataArrayList></spectrum></spectrumList></run></mzML>"
    )


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "a.mzML").write_bytes(text.encode(encoding))
    (spectrum,) = read_spectra(tmp_path / "a.mzML")
    assert spectrum.mz.tolist() == MZ.tolist()
    return spectrum


def shuffled(values):
    data = values.tobytes()
    return b"".join(data[byte :: values.itemsize] for byte in range(values.itemsize))


PLAIN = INTENSITY.tobytes()
DICTIONARY = struct.pack("<QQ", 40, 3) + shuffled(np.array([0.0, 4, 900])) + bytes([1, 0, 2, 1])
ARRAYS = {
    "no compression term": (PLAIN, "1000523"),
    "no type": (INTENSITY.astype("<f4").tobytes(),),
    "type in a group": (INTENSITY.astype("<f4").tobytes(), '<referenceableParamGroupRef ref="g"/>'),
    "32-bit integers": (INTENSITY.astype("<i4").tobytes(), "1000519"),
    "64-bit integers": (zlib.compress(INTENSITY.astype("<i8").tobytes()), "1000522", "1000574"),
    "zstd": (zstandard.compress(PLAIN), "1000523", "1003780"),
    "shuffled": (zstandard.compress(shuffled(INTENSITY)), "1000523", "1003781"),
    "dictionary": (zstandard.compress(DICTIONARY), "1000523", "1003782"),
    # Half-bytes 7 4, 8, 5 4 8 3 (900 is 0x384), 7 4, and one to fill.
    "numpress and zstd": (zstandard.compress(bytes.fromhex("7485483740")), "1003784"),
}


@pytest.mark.parametrize("kind", ARRAYS)
def test_every_kind_of_array(tmp_path, kind):
    assert read(tmp_path, document(*ARRAYS[kind])).intensity.tolist() == [4, 0, 900, 4]


@pytest.mark.parametrize(
    "flaw",
    [
        '<userParam name="laser" type="xsd:double" value=""/>',
        '<cvParam accession="MS:1000016" value="n/a"/><cvParam accession="XX:1"/>',
        '<referenceableParamGroupRef ref="lost"/><scan><binary>AAAA</binary></scan>',
    ],
)
def test_a_flaw_beside_the_numbers_costs_nothing(tmp_path, flaw):
    assert read(tmp_path, document(PLAIN, "1000523", before=flaw)).intensity.sum() == 908


@pytest.mark.parametrize("stated", ['defaultArrayLength="0"', 'defaultArrayLength="5"', ""])
def test_two_arrays_of_one_length_outweigh_the_stated_count(tmp_path, stated):
    text = document(PLAIN, "1000523").replace('defaultArrayLength="4"', stated)
    assert read(tmp_path, text).intensity.sum() == 908


def test_arrays_of_two_lengths_are_damage(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, document(PLAIN[:-8], "1000523"))


@pytest.mark.parametrize(
    ("declared", "written", "name"),
    [
        *((code, code, "試料") for code in ("Shift_JIS", "GBK", "Big5", "UTF-16", "UTF-32")),
        ("UTF-16", "utf-16-be", "試料"),
        ("UTF-16", "utf-8", "試料"),
        ("UTF-8", "utf-8-sig", "試料"),
        ("windows-1251", "cp1251", "проба"),
        ("ISO-8859-1", "latin-1", "Müller"),
    ],
)
def test_any_declared_encoding(tmp_path, declared, written, name):
    title = f'<cvParam accession="MS:1000796" value="{name}"/>'
    text = document(PLAIN, "1000523", before=title, encoding=declared)
    assert read(tmp_path, text, written).metadata["name"] == name


def test_an_unknown_compression_is_named_and_not_called_damage(tmp_path):
    term = '<cvParam accession="MS:1003826" name="coordinate grid encoding"/>'
    with pytest.raises(InputError, match="uses 'coordinate grid encoding', which is not read"):
        read(tmp_path, document(PLAIN, "1000523", term))


@pytest.mark.parametrize("code", ["pic", "slof"])
def test_numpress_agrees_with_openms(tmp_path, write, code):
    rng = np.random.default_rng(0)
    mz, counts = np.sort(rng.uniform(1e3, 2e4, 301)), np.floor(np.exp(rng.uniform(-2, 15, 301)))
    (ours,) = read_spectra(write.numpress(tmp_path / "a.mzML", mz, counts, code))
    np.testing.assert_allclose(ours.mz, mz, atol=1e-4)
    np.testing.assert_allclose(ours.intensity, counts, rtol=0 if code == "pic" else 3e-4)


@pytest.mark.parametrize("mode", ["continuous", "processed"])
@pytest.mark.parametrize("kind", [np.float32, np.float64, np.int32, np.int64])
def test_compressed_imzml(tmp_path, write, mode, kind):
    from pyimzml.compression import ZlibCompression

    options = dict.fromkeys(("mz_compression", "intensity_compression"), ZlibCompression())
    pixels = [(MZ, INTENSITY), (MZ, 2 * INTENSITY)]
    path = write.imzml(tmp_path / "a.imzML", pixels, mode=mode, intensity_dtype=kind, **options)
    assert [s.intensity.sum() for s in read_spectra(path)] == [908, 1816]


@pytest.fixture
def written(tmp_path):
    known = {"name": 'Müller <"1">', "spot": "A1", "acquired": "2020-01-02T03:04:05"}
    spectra = [Spectrum(MZ, INTENSITY, known), Spectrum(MZ, 2 * INTENSITY, {"retention_time": 3.5})]
    write_mzml(tmp_path / "a.mzML", spectra)
    return tmp_path / "a.mzML"


def test_our_checksum_and_index_are_right(written):
    data = written.read_bytes()
    covered, tag, rest = data.partition(b"<fileChecksum>")
    assert rest[:40].decode() == hashlib.sha1(covered + tag).hexdigest()
    offsets = [int(n) for n in re.findall(rb">(\d+)</(?:offset|indexListOffset)>", data)]
    assert [data[at:].split()[0] for at in offsets] == [b"<spectrum"] * 2 + [b"<indexList"]


def test_openms_reads_what_we_write(written):
    pyopenms = pytest.importorskip("pyopenms")
    indexed = pyopenms.OnDiscMSExperiment()
    assert indexed.openFile(str(written))
    second = indexed.getSpectrum(1)
    assert [a.tolist() for a in second.get_peaks()] == [MZ.tolist(), [8, 0, 1800, 8]]
    assert second.getRT() == 3.5
