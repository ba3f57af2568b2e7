"""Spectra from OpenMS: its objects in memory, and mzData, sqMass and featureXML files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from msclassify.io import openms_files
from msclassify.io.spectra.scan import Scan, from_sources
from msclassify.spectrum import openms_metadata

_LASER_DESORPTION = ("MALDI", "AP_MALDI", "SELDI", "SALDI", "LD")


def run_scans(format: str, path: Path) -> Iterator[Scan]:
    """The MS1 spectra of an mzData or sqMass file."""
    return iter(experiment_scans(openms_files.load(path, format), path))


def experiment_scans(experiment: Any, path: Path) -> list[Scan]:
    """The MS1 spectra of an ``MSExperiment``, with what the run says of them all."""
    from pyopenms import IonSource

    lasers = [getattr(IonSource.IonizationMethod, name) for name in _LASER_DESORPTION]
    methods = [each.getIonizationMethod() for each in experiment.getInstrument().getIonSources()]
    started = experiment.getDateTime().get()
    run = {
        "maldi": any(method in lasers for method in methods) or None,
        "acquired": "" if started.startswith("0000") else started.replace(" ", "T"),
    }
    files = experiment.getSourceFiles()
    only = files[0].getPathToFile() if len(files) == 1 else ""
    chosen = [spectrum for spectrum in experiment if spectrum.getMSLevel() <= 1]
    sources = from_sources([each.getSourceFile().getPathToFile() or only for each in chosen])
    return [
        Scan(path, each.get_peaks, {**run, **source, **openms_metadata(each)})
        for each, source in zip(chosen, sources, strict=True)
    ]


def feature_scans(path: Path) -> Iterator[Scan]:
    """The features of a featureXML file, as one peak list."""
    features = openms_files.load(path, "featureXML")
    peaks = np.reshape([(each.getMZ(), each.getIntensity()) for each in features], (-1, 2))
    yield Scan(path, lambda: (peaks[:, 0], peaks[:, 1]), {"centroided": True})
