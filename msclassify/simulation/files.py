"""A simulated study as the files that a lab would bring."""

import gzip
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from msclassify import progress
from msclassify.errors import InputError
from msclassify.simulation.design import Design, DesignKeywords
from msclassify.simulation.population import draw_population
from msclassify.simulation.spectrometer import peak_width_da
from msclassify.simulation.study import SimulatedStudy, draw_study
from msclassify.spectrum import Spectrum
from msclassify.store.folder import staging

_SUFFIXES = {"csv": ".csv", "csv.gz": ".csv.gz", "mzml": ".mzML"}
_README = """# A simulated study

These spectra are simulated by `msclassify simulate`. They come from no person and no instrument.

There are {design.subjects} subjects ({classes}), with {design.replicates} spectra each.
`samples.csv` is the sample sheet. `truth.json` has the settings, the {design.peaks} true peaks
and the {design.markers} markers among them.
"""


def simulate(
    out: Path | str,
    *,
    format: str = "csv",
    seed: int = 0,
    cohort: int = 0,
    force: bool = False,
    **settings: Unpack[DesignKeywords],
) -> SimulatedStudy:
    """Write a simulated study whose peaks and markers are known.

    Parameters
    ----------
    out
        The folder for the spectra, ``samples.csv``, ``truth.json`` and a README.
    format
        That of the spectra: ``"csv"``, ``"csv.gz"`` or ``"mzml"``.
    seed
        Decides the peaks and markers.
    cohort
        With the same seed, another cohort has new subjects and batches, on which to try a model.
    force
        Replace the files of an earlier simulation, if they are unchanged.
    **settings
        The parameters of ``simulation.Design``, such as ``subjects``, ``markers`` and ``effect``.
    """
    if format.lower() not in _SUFFIXES:
        raise InputError(f"the format must be one of {', '.join(_SUFFIXES)}, not {format!r}")
    if seed < 0 or cohort < 0:
        raise InputError("seed and cohort must be 0 or more")
    design, out = Design().updated(settings), Path(out)
    study = draw_study(draw_population(design, seed), seed=(seed << 20) + cohort)
    files = [
        f"spectra/{study.spectrum_name(r)}{_SUFFIXES[format.lower()]}" for r in range(len(study))
    ]
    truth = {"simulated": True, "seed": seed, "cohort": cohort, **_truth(study), "files": files}
    with staging(
        out, force, writes=["truth.json", "README.md", "samples.csv", *files], listing=_LISTING
    ) as stage:
        _write_study(stage, study, files, truth)
    return study


def _write_study(out: Path, study: SimulatedStudy, files: list[str], truth: dict[str, Any]) -> None:
    design = study.population.design
    (out / "spectra").mkdir()
    _write_text(out / "truth.json", json.dumps(truth, indent=1) + "\n")
    _write_text(
        out / "README.md", _README.format(design=design, classes=", ".join(design.class_names))
    )
    lines = ["file,sample,class" + ",batch" * (design.batches > 1)]
    for row, file in enumerate(progress.track(files, "Simulating spectra", len(files))):
        _write_spectrum(out / file, study[row])
        batch = f",batch{study.batches[row] + 1}" * (design.batches > 1)
        lines.append(
            f"{file},{study.sample_name(row)},{design.class_names[study.labels[row]]}{batch}"
        )
    _write_text(out / "samples.csv", "\n".join(lines) + "\n")


# A list of its own, since the study may share its folder with the results of analysing it.
_LISTING = ".msclassify-simulated"


def _truth(study: SimulatedStudy) -> dict[str, Any]:
    population, design = study.population, study.population.design
    columns = {
        "mz": population.mz,
        "height": population.height,
        "width_da": peak_width_da(design, population.mz),
        "prevalence": population.prevalence,
    }
    peaks = [{k: round(v[i], 4) for k, v in columns.items()} for i in range(design.peaks)]
    folds = np.exp(population.log_changes).round(4).T
    markers = [
        {"mz": peaks[i]["mz"], "fold_change": dict(zip(design.class_names, folds[i], strict=True))}
        for i in population.markers
    ]
    return {"design": asdict(design), "markers": markers, "peaks": peaks}


def _write_spectrum(path: Path, spectrum: Spectrum) -> None:
    # Every format holds the same numbers: m/z to a fiftieth of its spacing, and whole counts.
    decimals = max(int(np.ceil(-np.log10((spectrum.mz[1] - spectrum.mz[0]) / 50))), 0)
    mz = spectrum.mz.round(decimals)
    if path.suffix == ".mzML":
        from msclassify.io.spectra.mzml_writer import write_mzml

        write_mzml(path, [Spectrum(mz, spectrum.intensity, spectrum.metadata)])
        return
    values = tuple(np.column_stack([mz, spectrum.intensity]).ravel().tolist())
    text = ("mz,intensity\n" + f"%.{decimals}f,%d\n" * len(mz) % values).encode()
    path.write_bytes(gzip.compress(text, mtime=0) if path.suffix == ".gz" else text)


def _write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")
