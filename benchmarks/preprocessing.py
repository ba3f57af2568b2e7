"""Preprocessing beside MALDIquant: agreement of the steps, peak lists, and no-calls.

python benchmarks/preprocessing.py [steps] [peaks] [envelopes] [novelty]

Needs the public data in $MSCLASSIFY_DATA. MALDIquant's columns stay empty without Rscript.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

import msclassify as ms
from msclassify.config.preprocessing import Preprocessing
from msclassify.preprocessing import baseline, detection, noise, normalization, smoothing, transform
from msclassify.preprocessing.cohort import fit_cohort
from msclassify.preprocessing.instrument import measure_instrument
from msclassify.preprocessing.processed import InMemory
from msclassify.simulation import Design, draw_population, draw_study
from msclassify.simulation.spectrometer import peak_width_da
from msclassify.spectrum import Spectrum

DATA = Path(os.environ["MSCLASSIFY_DATA"])
THRESHOLDS = (2, 3, 4, 5, 6, 8, 10, 15)  # the first is the tutorial's
COHORTS = {
    "20 spectra": {"subjects": 10},
    "200 spectra": {"subjects": 100},
    "2,000 spectra": {"subjects": 1000},
    "20 spectra, noise × 3": {"subjects": 10, "noise": 3},
    "Noise × 3": {"noise": 3},
    "Noise × 0.2": {"noise": 0.2},
    "Resolution 200, with matrix": {"resolution": 200, "mz_min": 100, "mz_max": 20000},
    "Resolution 350, 1,857 points": {"resolution": 350, "points": 1857, "mz_min": 2500},
    "Resolution 1,500, 42,000 points": {"resolution": 1500, "points": 42000, "peaks": 200},
    "Three batches, drift 1,500 ppm": {"batches": 3, "drift": 1500},
    "150 peaks, a width apart or more": {"peaks": 150, "separation": 1},
    "150 peaks, overlapping freely": {"peaks": 150, "separation": 0},
    "Resolution 12,000, isotopes": {
        **{"resolution": 12000, "points": 100000, "mz_min": 1000, "mz_max": 3500},
        **{"isotopes": True, "drift": 40, "subjects": 10},
    },
    "A fifth of the peaks five times as broad": {"broad": 0.2},
    "The same, 20 spectra": {"broad": 0.2, "subjects": 10},
    "The same, noise × 3": {"broad": 0.2, "noise": 3},
}


def maldiquant(task, spectra, *arguments):
    """The lines of numbers that the R script prints for spectra on one m/z axis."""
    if not shutil.which("Rscript"):
        return []
    with TemporaryDirectory() as folder:
        path = Path(folder) / "spectra.bin"
        np.array([spectra[0].mz, *(s.intensity for s in spectra)]).tofile(path)
        script = Path(__file__).with_suffix(".R")
        command = ["Rscript", script, task, path, len(spectra[0]), *arguments]
        text = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout
    return [np.array(line.split(), dtype=float) for line in text.decode().splitlines()]


def tutorial_steps(mz, intensity):
    root = transform.square_root(intensity)
    smooth = smoothing.savitzky_golay(root, 10)
    under = baseline.snip(smooth, 100)
    scaled = smooth - under
    scaled /= normalization.total_ion_current(mz, scaled)
    peaks = detection.local_maxima(scaled, 20, 2 * noise.global_noise(scaled))
    return {"sqrt": root, "savgol": smooth, "snip_baseline": under, "tic": scaled}, peaks


def read_study(name):
    folder = DATA / "studies" / name
    sheet = pd.read_csv(folder / "samples.csv", dtype=str)
    return sheet, pd.Series([next(iter(ms.read_spectra(folder / file))) for file in sheet.file])


def fit(spectra, samples, **settings):
    """The cohort, and a function that gives the share of new samples that it declines."""
    picks = np.unique(np.linspace(0, len(spectra) - 1, 48).astype(int))
    instrument = measure_instrument([spectra[i] for i in picks], Preprocessing(**settings))

    def processed(spectra):
        results = [instrument.process(spectrum) for spectrum in spectra]
        return InMemory(results), np.flatnonzero([not result.problem for result in results])

    store, rows = processed(spectra)
    cohort = fit_cohort(instrument, store, rows, samples[rows])

    def declined(new, samples):
        store, rows = processed(new)
        no_call_reasons = cohort.no_call_reasons(
            cohort.measure(instrument, store, rows), samples[rows]
        )
        return [bool(doubt) for doubt in no_call_reasons]

    return cohort, declined


def f1(found, true, tolerance):
    near = csr_array(np.abs(found[:, None] - true) <= tolerance)
    return 2 * (maximum_bipartite_matching(near) >= 0).sum() / (len(found) + len(true))


def table(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def row(*cells):
    print(
        "| " + " | ".join(c if isinstance(c, str) else f"{c:.3f}" for c in cells) + " |", flush=True
    )


def steps():
    peer = pd.read_csv(DATA / "reference" / "maldiquant_steps.csv.gz")
    mz = peer.mz.to_numpy()
    ours, peaks = tutorial_steps(mz, peer.raw.to_numpy())
    ours["tophat_baseline"] = baseline.top_hat(ours["savgol"], 100)
    ours["hull_baseline"] = baseline.convex_hull(mz, ours["savgol"])
    table("Step", "Largest difference from MALDIquant, as a share of the signal's range")
    for name, values in ours.items():
        span = np.ptp(peer.tic if name == "tic" else peer.savgol)
        row(name, f"{np.abs(values - peer[name])[200:-200].max() / span:.0e}")
    theirs = np.flatnonzero(peer.is_peak)
    row("peaks", f"{len(np.setxor1d(peaks, theirs))} of {len(theirs)} differ")


def envelopes():
    """Of 60 molecules, nine lie 1 or 2 Da above another."""
    table("Reflector spectra", "F1 of the molecules")
    kinds = {"m/z 900 to 2,600": (900, 2600, 0), "m/z 2,500 to 4,500": (2500, 4500, 0)}
    kinds["m/z 900 to 2,600, with a ripple as high as the weakest peaks"] = (900, 2600, 60)
    for title, (low, high, ripple) in kinds.items():
        design = Design(
            subjects=20, replicates=1, isotopes=True, peaks=60, drift=30, resolution=12_000
        )
        design, scores = replace(design, mz_min=low, mz_max=high, points=50_000), []
        for seed in range(200, 205):
            truth, rng = draw_population(design, seed), np.random.default_rng(seed)
            mz, lighter = truth.mz.copy(), 2 * rng.permutation(30)[:9]
            mz[lighter + 1] = mz[lighter] + 1.003 * rng.integers(1, 3, 9)
            study = draw_study(replace(truth, mz=mz), seed=seed)
            noise = ripple * np.cos(np.pi * study[0].mz / 1.0005) ** 20
            cohort, _ = fit([Spectrum(s.mz, s.intensity + noise) for s in study], study.samples)
            true = mz * (1 + 1e-6 * np.mean([study.error_ppm(r)[0] for r in range(len(study))]))
            scores.append(f1(cohort.mz, true, peak_width_da(design, true) / 2))
        row(title, np.mean(scores))


def peaks():
    table("Peak-list F1", "msclassify", "MALDIquant, tutorial", "MALDIquant, best threshold")
    for seed, (title, changes) in enumerate(COHORTS.items(), 100):
        design = Design(**{"subjects": 30} | changes)
        study = draw_study(draw_population(design, seed), seed=seed)
        spectra = list(study)
        cohort, _ = fit(spectra, study.samples)
        # Without calibrants, no method can see the error that all spectra share.
        shift = np.mean([study.error_ppm(r)[0] for r in range(len(study))])
        true = study.population.mz * (1 + 1e-6 * shift)
        tolerance = study.population.breadth * peak_width_da(design, true) / 2
        scores = ["", ""]  # the tutorial's windows are not meant for resolved isotopes
        if not design.isotopes:
            lists = maldiquant("peaks", spectra, *THRESHOLDS)
            scores = [f1(found, true, tolerance) for found in lists] or scores
        row(title, f1(cohort.mz, true, tolerance), scores[0], max(scores))
    results = []
    for number in (7, 22):
        spectrum = Spectrum(*np.loadtxt(DATA / f"known_peaks/noisy{number}.txt.gz", skiprows=1).T)
        true = np.loadtxt(DATA / f"known_peaks/truth{number}.txt", skiprows=1)[:, 0]
        lists = [
            fit([spectrum], np.zeros(1, int))[0].mz,
            *maldiquant("peaks", [spectrum], *THRESHOLDS),
        ]
        results.append([f1(found, true, 0.003 * true) for found in lists])
    ours, *scores = np.mean(results, axis=0)
    row(
        "Two spectra of Morris et al. 2005",
        ours,
        *((scores and (scores[0], max(scores))) or ("", "")),
    )


def novelty():
    table("New samples", "Declined")

    def report(title, verdicts):
        row(title, f"{sum(verdicts)} of {len(verdicts)}")

    sheet, spectra = read_study("species")
    sample, species = (pd.factorize(sheet[column])[0] for column in ("sample", "class"))
    unseen, known = [], []
    for left_out, fold in np.ndindex(4, 4):
        other, held = species == left_out, sample % 4 == fold
        _, declined = fit(list(spectra[~other & ~held]), sample[~other & ~held])
        unseen += declined(spectra[other], sample[other])
        known += declined(spectra[~other & held], sample[~other & held])
    report("species: the fourth, trained on three", unseen)
    report("species: the three", known)
    sheet, spectra = read_study("isolates")
    sample, strain = (pd.factorize(sheet[column])[0] for column in ("sample", "class"))
    unseen, known = [], []
    for fold in range(4):
        other, held = strain // 5 == fold, sample % 5 == fold
        _, declined = fit(list(spectra[~other & ~held]), sample[~other & ~held])
        unseen += declined(spectra[other], sample[other])
        known += declined(spectra[~other & held], sample[~other & held])
    report("isolates: five other strains, trained on 15", unseen)
    report("isolates: the 15", known)
    sheet, spectra = read_study("sepsis_lps")
    sample, batch = (pd.factorize(sheet[column])[0] for column in ("sample", "batch"))
    known = []
    for held in (batch % 4 == fold for fold in range(4)):
        known += fit(list(spectra[~held]), sample[~held])[1](spectra[held], sample[held])
    report("sepsis_lps: held-out experiments", known)
    for name in ("breast", "isolates"):
        sheet, spectra = read_study(name)
        sample, known = pd.factorize(sheet["sample"])[0], []
        for held in (sample % 5 == fold for fold in range(5)):
            known += fit(list(spectra[~held]), sample[~held])[1](spectra[held], sample[held])
        report(f"{name}: held-out samples", known)
    population = draw_population(Design(), 100)
    study = draw_study(population)
    _, declined = fit(study, study.samples)
    for title, changes in {
        "new batches": {},
        "new batches, effect × 2.5": {"batch_effect": 0.5},
        "new batches, noise × 3": {"noise": 3},
        "new batches, drift × 3": {"drift": 1200},
    }.items():
        design = replace(population.design, batches=10, **changes)
        later = draw_study(replace(population, design=design), 100, seed=1)
        report(f"Simulated: {title}", declined(later, later.samples))
    foreign = draw_study(draw_population(Design(), 101), 100)
    report("Simulated: another population", declined(foreign, foreign.samples))


if __name__ == "__main__":
    parts = {"steps": steps, "peaks": peaks, "envelopes": envelopes, "novelty": novelty}
    for part in sys.argv[1:] or parts:
        parts[part]()
