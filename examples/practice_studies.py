"""Write the simulated studies that the manual's guides use, into the folder `practice`.

No spectrum here comes from a person, a microbe or an instrument.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.simulation import Design, at_another_site, draw_population, draw_study
from msclassify.simulation.tables import TablePopulation

FOLDER = Path("practice")
SMALL = {"mz_min": 2000, "mz_max": 10000, "points": 5000, "peaks": 60}


def write(name, study, prefix, columns=None, keep=None):
    """The spectra, and a sheet. ``columns`` and ``keep`` have an entry for each spectrum."""
    (FOLDER / name).mkdir(parents=True, exist_ok=True)
    rows = range(len(study))
    sheet = pd.DataFrame(
        {
            "file": [f"{prefix}{study.spectrum_name(row)[1:]}.csv" for row in rows],
            "sample": [f"{prefix}{study.sample_name(row)[1:]}" for row in rows],
            **(columns or {}),
        }
    )
    sheet = sheet if keep is None else sheet[keep]
    for row, file in sheet["file"].items():
        spectrum = study[row]
        points = np.column_stack([spectrum.mz, spectrum.intensity])
        np.savetxt(FOLDER / name / file, points, "%.2f,%d", header="mz,intensity", comments="")
    sheet.to_csv(FOLDER / name / "samples.csv", index=False)


def strains():
    """Four strains for a library, a fifth to add, a plate that has all five, and a mixed spot."""
    design = Design(classes=5, markers=40, effect=12, biological_spread=0.12, **SMALL)
    population, names = draw_population(design, seed=1), np.array(["K12", "B7", "W3", "C9", "N5"])
    study = draw_study(population, subjects=25, seed=1)
    write("strains", study, "culture", {"class": names[study.labels]}, study.labels < 4)
    write("new_strain", study, "culture", {"class": names[study.labels]}, study.labels == 4)
    write("plate7", plate := draw_study(population, subjects=5, seed=2), "spot")
    (FOLDER / "plate8").mkdir(exist_ok=True)
    for name, rows in {"pure": [0], "mixed": [0, 2]}.items():
        mz = plate[0].mz
        together = np.mean([np.interp(mz, plate[row].mz, plate[row].intensity) for row in rows], 0)
        np.savetxt(FOLDER / "plate8" / f"{name}.csv", np.column_stack([mz, together]), "%.2f,%d")


def resistance():
    """Spectra show resistance to oxacillin, and nothing of that to gentamicin."""
    population = draw_population(Design(replicates=1, effect=1.6, **SMALL), seed=2)
    study, rng = draw_study(population, subjects=60, seed=1), np.random.default_rng(0)
    resistant = rng.choice(["R", "I"], len(study), p=[0.85, 0.15])
    drugs = {
        "Oxacillin": np.where(study.labels == 1, resistant, "S"),
        "Gentamicin": rng.choice(["R", "S", ""], len(study), p=[0.35, 0.55, 0.1]),
    }
    write("resistance", study, "isolate", drugs)
    write("new_isolates", draw_study(population, subjects=4, seed=2), "new")


def two_sites():
    """One population, measured at home and on another instrument."""
    home = draw_population(Design(replicates=1, effect=1.8, **SMALL), seed=3)
    away = at_another_site(home, gain_spread=0.8, seed=3)
    cohorts = [("home", home, 60), ("site2_first", away, 20), ("site2_later", away, 40)]
    for seed, (name, population, subjects) in enumerate(cohorts):
        study = draw_study(population, subjects, seed)
        classes = np.array(home.design.class_names)[study.labels]
        write(name, study, f"{name}_", {"class": classes})


def tables():
    """Logged expression values with genes in rows, and their sheet."""
    table = TablePopulation(features=100, markers=4, effect=1.5).draw(20, seed=0)
    names, genes = table.samples["sample"].to_numpy(), [f"gene{n}" for n in range(100)]
    values = pd.DataFrame(8 + table.X.T, pd.Index(genes, name="gene"), names)
    (FOLDER / "expression").mkdir(exist_ok=True)
    values.round(3).to_csv(FOLDER / "expression" / "genes.csv")
    table.samples[["sample", "class"]].to_csv(FOLDER / "expression" / "samples.csv", index=False)


def doses():
    """A peak table of eight doses with three cultures each. Four peaks respond."""
    rng, dose = np.random.default_rng(0), np.repeat([0, 0.04, 0.12, 0.37, 1.1, 3.3, 10, 30], 3)
    X = rng.uniform(200, 2000, 40) * rng.lognormal(0, 0.1, (len(dose), 40))
    X[:, :4] *= 1 + [3, -0.7, 2, -0.8] * (dose[:, None] / (dose[:, None] + [0.5, 1, 2, 0.8]))
    names = pd.Index([f"culture{n + 1}" for n in range(len(dose))], name="sample")
    table = pd.DataFrame(X, names, [f"mz_{mz:.1f}" for mz in np.linspace(2100, 9000, 40)])
    table.round(1).assign(dose_uM=dose).to_csv(FOLDER / "doses.csv")


if __name__ == "__main__":
    strains()
    resistance()
    two_sites()
    tables()
    doses()
    print(f"Wrote {FOLDER}")
