"""Identification against a library: how often it is right, and what a large library costs.

python benchmarks/library.py [isolates] [species] [micromass] [mixtures] [labels] [size]

Needs the public data in $MSCLASSIFY_DATA.
"""

import os
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from preprocessing import read_study, row, table

import msclassify as ms
from msclassify.analyses.library.axes import MassAxis
from msclassify.analyses.library.build import build_library
from msclassify.analyses.library.file import write_library
from msclassify.analyses.library.fitting import fit_library
from msclassify.analyses.library.references import References
from msclassify.config.preprocessing import Preprocessing
from msclassify.preprocessing.instrument import measure_instrument
from msclassify.preprocessing.peak_lists import PeakLists, with_faint_peaks
from msclassify.preprocessing.processed import InMemory
from msclassify.simulation import Design, draw_population, draw_study

DATA = Path(os.environ["MSCLASSIFY_DATA"])
COLUMNS = (
    *("Best match right", "Right among ok", "Known: unknown", "Known: ambiguous"),
    *("Others: unknown", "Others: ok", "Pure called mixture"),
)


def figures(title, calls):
    """A sample that cannot be used counts as wrong and as unknown."""
    status, known = calls["status"], calls["known"]
    unknown = ~status.isin(["ok", "mixture", "ambiguous"])
    right = (calls["match_1"] == calls["truth"])[known]
    shares = (
        *(right, right[status == "ok"], unknown[known], status[known] == "ambiguous"),
        *(unknown[~known], status[~known] == "ok", status == "mixture"),
    )
    row(title, *(f"{each.mean():.3f}" if len(each) else "" for each in shares))


def draws(name, cases, rounds):
    """In a round, each quarter of the classes is left out of the library once.

    Nothing of a new sample reaches the library, not even for measuring the instrument.
    """
    sheet, spectra = read_study(name)
    sheet = sheet[["sample", "class"]]
    truth = sheet.groupby("sample")["class"].first()
    for title, (n_samples, n_spectra) in cases.items():
        rng, calls = np.random.default_rng(2026), []
        orders = [rng.permutation(sorted(set(truth))) for _ in range(rounds)]
        for left_out in (part for order in orders for part in np.split(order, 4)):
            entries = sorted(set(truth) - set(left_out))
            chosen = [rng.permutation(truth.index[truth == e])[:n_samples] for e in entries]
            own = sheet["sample"].isin(np.concatenate(chosen))
            used = sheet.groupby("sample").cumcount() < n_spectra
            old, new = (
                {"input": list(spectra[rows]), "samples": sheet[rows].reset_index(drop=True)}
                for rows in (own & used, ~own & used)
            )
            library = build_library(**old, jobs=1)
            found = library.identify(**new, jobs=1)
            found["truth"] = truth[found["sample"]].to_numpy()
            calls.append(found.assign(known=found["truth"].isin(entries)))
        figures(f"{name}, {title}", pd.concat(calls, ignore_index=True))


def isolates():
    table("15 of 20 strains in the library", *COLUMNS)
    cases = {"one spectrum": (1, 1), "one culture": (1, 4), "three cultures": (3, 4)}
    draws("isolates", cases, 8)


def species():
    table("3 of 4 species in the library", *COLUMNS)
    draws("species", {"one spectrum": (1, 1), "one spot": (1, 3), "three spots": (3, 3)}, 2)


def left_out_in_turn(column):
    """micromass against a library of all but the strains with the same value in this column."""
    data = ms.open_dataset(DATA / "tables/micromass/table.csv.gz")
    sheet, calls = data.measurements, []
    for name in sheet[column].unique():
        rest, own = (data.take(np.flatnonzero((sheet[column] == name) == x)) for x in (False, True))
        calls.append(build_library(rest).identify(own))
    truth = sheet.groupby("sample")[["class", "genus"]].first().rename(columns={"class": "truth"})
    return pd.concat(calls, ignore_index=True).join(truth, on="sample")


def micromass():
    table("Left out in turn", *COLUMNS)
    figures("micromass, each strain", calls := left_out_in_turn("sample").assign(known=True))
    figures("micromass, each species", others := left_out_in_turn("class").assign(known=False))
    table("Left out in turn", "Strains without a name", "Given a genus", "Right among those")
    cases = {"strain": calls, "species": others, "genus": left_out_in_turn("genus")}
    for title, found in cases.items():
        nameless = found[found["status"] != "ok"]
        given = nameless[nameless["group"].notna()]
        right = (given["group"] == given["genus"]).mean()
        row(title, str(len(nameless)), len(given) / len(nameless), right)


def mixtures():
    """One peak list for each of 12 species in the library, and each spot as a sample."""
    table("Series", "Spots", "Exactly its species", "Called mixture", "With a wrong one", "ok")
    folder = DATA / "studies/bacterial_mixtures"
    sheet = pd.read_csv(folder / "samples.csv", dtype=str).rename(columns={"file": "sample"})
    lists = [np.loadtxt(folder / file, usecols=(0, 1), unpack=True) for file in sheet["sample"]]
    spectra, pure = (
        pd.Series([ms.Spectrum(*each) for each in lists]),
        sheet["series"] == "reference",
    )
    old, new = (
        {"input": list(spectra[rows]), "samples": sheet[rows].reset_index(drop=True), "jobs": 1}
        for rows in (pure, ~pure)
    )
    calls = build_library(**old).identify(**new).merge(sheet, on="sample", suffixes=("", "_true"))
    for series, part in calls.groupby("series"):
        named = (
            part["components"].fillna("").str.split(" + ", regex=False).map(lambda s: set(s) - {""})
        )
        truth, status = part["components_true"].str.split("+").map(set), part["status"]
        shares = (named == truth, status == "mixture", (named - truth).map(bool), status == "ok")
        row(series, str(len(part)), *(f"{each.mean():.3f}" for each in shares))


def labels():
    """A whole study as a library: as it is, and 40 times with one sample under a wrong name."""
    table("Study", "Samples", "Flagged as it is", "Confused pairs", "Planted ones found")
    sheet, spectra = read_study("isolates")
    studies = {
        "isolates": ms.open_dataset(list(spectra), samples=sheet[["sample", "class"]], jobs=1),
        "micromass": ms.open_dataset(DATA / "tables/micromass/table.csv.gz"),
    }
    for name, data in studies.items():
        rng, found, true = np.random.default_rng(2026), [], build_library(data)
        references = true.frozen.references
        for sample in rng.choice(np.unique(references.sample), 40, replace=False):
            own = references.sample == sample
            wrong = rng.choice(np.setdiff1d(references.entry, references.entry[own]))
            planted = replace(references, entry=np.where(own, wrong, references.entry))
            library = ms.Library(fit_library("class", true.frozen.axis, planted)[0])
            found.append(sample in set(library.mislabelled["sample"]))
        counts = true.entries["n_samples"].sum(), len(true.mislabelled), len(true.confused)
        row(name, *map(str, counts), np.mean(found))


def size():
    """Each entry is one spectrum of a simulated species. The plate has 96 of them, grown anew."""
    table("Entries", "Right", "With the page, CPU s", "Table alone, CPU s", "File, MB")
    design = Design(subjects=2, replicates=1)

    def spectrum(number, seed):
        made = draw_study(draw_population(design, number), seed=2 * number + seed)[0]
        return replace(made, metadata={})

    instrument = measure_instrument([spectrum(n, 0) for n in range(48)], Preprocessing())
    lists = []
    for number in range(10_000):
        (block,) = InMemory([instrument.process(spectrum(number, 0))]).blocks(np.array([0]))
        lists += with_faint_peaks(instrument, block)
    with TemporaryDirectory() as scratch:
        plate, path, out = (Path(scratch) / name for name in ("plate", "library.h5", "calls.csv"))
        plate.mkdir()
        for number in range(96):
            new = spectrum(number, 1)
            np.savetxt(plate / f"s{number}.csv", np.c_[new.mz, new.intensity], "%.3f", ",")
        for count in (100, 10_000):
            names = np.array([f"s{number}" for number in range(count)], dtype=object)
            references = References(names, names, np.arange(count), PeakLists.of(lists[:count]))
            axis = MassAxis(instrument, PeakLists.of([]))
            write_library(path, fit_library("class", axis, references)[0])
            costs = [min(seconds(path, plate, out, page) for _ in range(2)) for page in (1, 0)]
            calls = pd.read_csv(out)
            right = (calls["prediction"] == calls["sample"]).mean()
            row(f"{count:,}", right, *(f"{x:.1f}" for x in (*costs, path.stat().st_size / 1e6)))


def seconds(library, plate, out, page):
    """Of a new process, from start to end."""
    code = (
        "import sys; from msclassify.analyses.library.identify import identify; "
        f"identify(*sys.argv[1:], jobs=1, force=True, report={bool(page)})"
    )
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-c", code, library, plate, out], check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    parts = {f.__name__: f for f in (isolates, species, micromass, mixtures, labels, size)}
    for part in sys.argv[1:] or parts:
        parts[part]()
