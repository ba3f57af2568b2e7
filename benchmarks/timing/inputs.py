"""Inputs of any size, built in a scratch folder and kept there for the next case."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import msclassify as ms
from msclassify.io.spectra.mzml_writer import write_mzml

DATA = Path(os.environ["MSCLASSIFY_DATA"]).resolve()
CLASSES = ("control", "case")
_KNOTS = 400


def study(scratch, format, count):
    """Subjects in duplicate, varied from the real spectra of one bacterial species.

    Each subject has its own gain along the m/z axis, and each spectrum its own shift and noise.
    Cases are raised by one standard deviation at five strong peaks.
    """
    folder = scratch / f"{format}-{count}"
    if (folder / "samples.csv").exists():
        return folder
    real = list(ms.read_spectra(DATA / "studies/species/species1"))
    acqu = Path(real[0].metadata["file"]).with_name("acqu").read_bytes()
    mz, rng = real[0].mz, np.random.default_rng(0)
    points, knots = np.arange(len(mz)), np.linspace(0, len(mz), _KNOTS)
    relief = [np.ptp(part) for part in np.array_split(real[0].intensity, _KNOTS)]
    effect = np.isin(np.arange(_KNOTS), np.argsort(relief)[-10::2])
    rows = []
    for row in range(count):
        subject, replicate = divmod(row, 2)
        if not replicate:
            gain = np.exp(0.1 * (rng.normal(size=_KNOTS) + subject % 2 * effect))
            gain = np.interp(points, knots, gain)
        mean = np.interp(
            points + rng.normal(), points, gain * real[rng.integers(len(real))].intensity
        )
        counts = (mean + np.sqrt(mean) * rng.normal(size=len(mz))).clip(0).round()
        name = f"S{subject:05}/0_A{replicate + 1}/1/1SLin/fid"
        if format != "bruker":
            name = f"S{subject:05}_{replicate + 1}.{format}"
        _write(folder / "spectra" / name, ms.Spectrum(mz, counts), acqu)
        rows.append((f"spectra/{name}", f"S{subject:05}", CLASSES[subject % 2]))
    pd.DataFrame(rows, columns=["file", "sample", "class"]).to_csv(
        folder / "samples.csv", index=False
    )
    return folder


def matrix(scratch, count):
    """The spectra of the study in CSV files, as the rows of one file."""
    path, folder = scratch / f"matrix-{count}" / "spectra.csv", study(scratch, "csv", count)
    if path.with_name("samples.csv").exists():
        return path
    path.parent.mkdir(exist_ok=True)
    sheet = pd.read_csv(folder / "samples.csv")
    with path.open("w") as file:
        for row, name in enumerate(sheet["file"]):
            (spectrum,) = ms.read_spectra(folder / name)
            if not row:
                file.write("spectrum" + ",%.4f" * len(spectrum) % tuple(spectrum.mz) + "\n")
            file.write(Path(name).stem + ",%d" * len(spectrum) % tuple(spectrum.intensity) + "\n")
    sheet["spectrum"] = [Path(name).stem for name in sheet.pop("file")]
    sheet.to_csv(path.with_name("samples.csv"), index=False)
    return path


def ten_labels(folder):
    """A sheet and its labels. Five follow the class in 9 subjects of 10, and five are coins."""
    sheet, rng = pd.read_csv(folder / "samples.csv"), np.random.default_rng(0)
    subject, case = pd.factorize(sheet["sample"])[0], sheet["class"] == CLASSES[1]
    flips = {f"drug{i}": rng.random(subject.max() + 1) < (0.1, 0.5)[i % 2] for i in range(10)}
    calls = {name: np.where(case ^ flip[subject], "R", "S") for name, flip in flips.items()}
    sheet.drop(columns="class").assign(**calls).to_csv(path := folder / "drugs.csv", index=False)
    return path, list(calls)


def _write(path, spectrum, acqu):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".mzML":
        write_mzml(path, [spectrum])
    elif path.suffix == ".csv":
        cells = np.column_stack([spectrum.mz, spectrum.intensity]).ravel().tolist()
        path.write_text("mass,intensity\n" + "%.4f,%d\n" * len(spectrum) % tuple(cells))
    else:
        spectrum.intensity.astype("<i4").tofile(path)
        path.with_name("acqu").write_bytes(acqu)


def table(scratch, samples, features):
    """Log expression, in which 20 features differ by half a standard deviation."""
    path = scratch / f"table-{samples}-{features}" / "expression.csv"
    if path.with_name("samples.csv").exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    rng, y = np.random.default_rng(0), np.arange(samples) % 2
    names = [f"S{i:05}" for i in range(samples)]
    with path.open("w") as file:
        file.write(",".join(["gene", *names]) + "\n")
        for gene in range(features):
            values = rng.normal(8, 1, samples) + 0.5 * y * (gene < 20)
            file.write(f"G{gene}" + ",%.3f" * samples % tuple(values.tolist()) + "\n")
    sheet = pd.DataFrame({"sample": names, "class": np.take(CLASSES, y)})
    sheet.to_csv(path.with_name("samples.csv"), index=False)
    return path


def arrays(scratch, name):
    """A public study's spectra as raw float64: the first one's m/z, then each one's intensities."""
    spectra = list(ms.read_spectra(DATA / "studies" / name))[:16]
    np.array([spectra[0].mz, *(s.intensity for s in spectra)]).tofile(
        path := scratch / f"{name}.bin"
    )
    return path, len(spectra[0])
