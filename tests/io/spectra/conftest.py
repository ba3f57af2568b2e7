"""Writers of small files in each format, which share no code with the readers."""

import base64
import gzip
import io
import tarfile
import zipfile
import zlib

import numpy as np
import pytest


def bruker(folder, intensity, name="acqu", **changes):
    keys = {"BYTORDA": 0, "DELAY": 10000, "DW": 2, "ML1": 1e6, "ML2": 0, "ML3": 0}
    keys |= {"TD": len(intensity), **changes}
    folder.mkdir(parents=True, exist_ok=True)
    text = "##TITLE= Müller\r\n" + "".join(f"##${k}= {v} \r\n" for k, v in keys.items())
    (folder / name).write_bytes(text.encode("cp1252"))
    np.asarray(intensity).astype(">i4" if keys["BYTORDA"] else "<i4").tofile(folder / "fid")
    return folder / "fid"


def encoded(values, dtype, compressed):
    data = np.asarray(values).astype(dtype).tobytes()
    return base64.b64encode(zlib.compress(data) if compressed else data).decode()


def term(accession, value=""):
    name = {1000514: "m/z array", 1000515: "intensity array"}.get(accession, "")
    return f'<cvParam cvRef="MS" accession="MS:{accession}" name="{name}" value="{value}"/>'


def mzml_spectrum(mz, intensity, attributes='id="scan=1"', level=1, compressed=True, count=None):
    arrays = "".join(
        f'<binaryDataArray encodedLength="{len(text)}">{term(1000523)}'
        f"{term(1000574 if compressed else 1000576)}{term(kind)}<binary>{text}</binary>"
        "</binaryDataArray>"
        for kind, values in ((1000514, mz), (1000515, intensity))
        for text in [encoded(values, "<f8", compressed)]
    )
    return (
        f'<spectrum {attributes} defaultArrayLength="{count or len(mz)}">{term(1000511, level)}'
        f'<binaryDataArrayList count="2">{arrays}</binaryDataArrayList></spectrum>'
    )


def mzml(path, *spectra, prolog=""):
    data = (
        f'<?xml version="1.0"?>{prolog}<mzML version="1.1.0">'
        '<run id="r" defaultInstrumentConfigurationRef="i">'
        f'<spectrumList count="{len(spectra)}" defaultDataProcessingRef="p">{"".join(spectra)}'
        "</spectrumList></run></mzML>"
    ).encode()
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
    return path


def mzxml(path, mz, intensity, count=None, precision=64, compressed=False):
    peaks = encoded(np.column_stack([mz, intensity]), f">f{precision // 8}", compressed)
    path.write_text(
        '<mzXML><msRun scanCount="1">'
        f'<scan num="1" msLevel="1" peaksCount="{count or len(mz)}"><peaks precision="{precision}" '
        f'compressionType="{"zlib" if compressed else "none"}">{peaks}</peaks></scan>'
        "</msRun></mzXML>"
    )
    return path


def ciphergen(path, intensity, equation="Quadratic"):
    fields = {
        "ionSourceVoltage": 20000,
        "digitizerRate": 1e6,
        "massCalibrationEquation": equation,
        "massCalibrationA": 1e9,
        "massCalibrationB": 0.001,
        "massCalibrationT0": 4e-6,
        "spotCorrectionFactor": 2,
        "tofDataSamples": " ".join(map(str, intensity)),
    }
    path.write_text(f"<spectrum>{''.join(f'<{k}>{v}</{k}>' for k, v in fields.items())}</spectrum>")
    return path


def mmass(path, mz, intensity):
    arrays = "".join(
        f'<{tag} precision="64" compression="zlib">{encoded(values, "<f8", True)}</{tag}>'
        for tag, values in (("mzArray", mz), ("intArray", intensity))
    )
    path.write_text(f"<mSD><spectrum>{arrays}</spectrum></mSD>")
    return path


def imzml(path, spectra, **options):
    from pyimzml.ImzMLWriter import ImzMLWriter

    with ImzMLWriter(str(path), **options) as writer:
        for x, (mz, intensity) in enumerate(spectra, 1):
            writer.addSpectrum(mz, intensity, (x, 1))
    return path


def numpress(path, mz, intensity, code="pic"):
    import pyopenms

    spectrum, experiment = pyopenms.MSSpectrum(), pyopenms.MSExperiment()
    spectrum.set_peaks((mz, np.asarray(intensity, np.float32)))
    experiment.addSpectrum(spectrum)
    file = pyopenms.MzMLFile()
    options, for_mz, for_intensity = file.getOptions(), *(pyopenms.NumpressConfig() for _ in "ab")
    for_mz.setCompression("linear")
    for_intensity.setCompression(code)
    options.setNumpressConfigurationMassTime(for_mz)
    options.setNumpressConfigurationIntensity(for_intensity)
    file.setOptions(options)
    file.store(str(path), experiment)
    return path


def text(path, mz, intensity):
    data = (
        "mz,intensity\n" + "".join(f"{a},{b}\n" for a, b in zip(mz, intensity, strict=True))
    ).encode()
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(zipfile.ZipInfo("a.csv"), data, zipfile.ZIP_DEFLATED)
    elif ".tar" in path.suffixes:
        with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as archive:
            member = tarfile.TarInfo("a.csv")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    else:
        path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
    return path


class Writers:
    bruker, mzml, mzml_spectrum, mzxml = map(staticmethod, (bruker, mzml, mzml_spectrum, mzxml))
    ciphergen, mmass, imzml = map(staticmethod, (ciphergen, mmass, imzml))
    numpress, text = map(staticmethod, (numpress, text))


@pytest.fixture(scope="session")
def write():
    return Writers
