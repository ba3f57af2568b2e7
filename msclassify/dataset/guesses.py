"""What was guessed of a study's measurements: checked where it would average them, and told."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints, means_by
from msclassify.dataset.measurements import CONTENT, EXCLUDED
from msclassify.finding import Finding
from msclassify.io.origins import marked, origins_of
from msclassify.io.spectra.bruker_paths import split_path
from msclassify.io.study.duplicates import mark_duplicates
from msclassify.phrases import counted, listing

GUESSED = "guessed"
_AS_REPLICATES, _AS_OTHERS = 0.5, 0.8
"""Shares of the variance of different samples. In public studies, the median sample's replicates
had 0.1 to 0.3, and the samples of one plate 0.6 or more. A single poor spot raises one sample's."""


def unjoined(
    table: pd.DataFrame, findings: list[Finding], values: Floats | None, trained_sd: Floats | None
) -> tuple[pd.DataFrame, list[Finding]]:
    """The measurements and findings, with guessed samples parted unless they are replicates.

    ``values`` has the features of the usable measurements, and ``trained_sd`` their spread among
    a model's training samples.
    """
    guessed, alone = origins_of(table, ["sample"])["sample"] == "guessed", _alone(table)
    parted = guessed
    if values is not None:
        usable = table[table[EXCLUDED] == ""]
        spot = pd.factorize(usable["sample"] + "\n" + alone[usable.index])[0]
        sample, names = pd.factorize(usable["sample"].iloc[np.unique(spot, return_index=True)[1]])
        share = pd.Series(_shares(means_by(values, spot), sample, trained_sd), names)
        share = share[share.index.isin(table["sample"][guessed])].dropna()
        if share.empty:
            return table, findings
        if share.median() <= _AS_REPLICATES:
            parted = table["sample"].isin(share.index[share > _AS_OTHERS])
    if not parted.any():
        return table, findings
    note = Finding(
        kind="not_replicates",
        message=f"The spectra of {listing(table['sample'][parted].unique())} differ as different "
        "samples do, so each spot or file is a sample. If they are replicates, give a sheet with "
        "the columns file and sample.",
    )
    table = marked(
        table.assign(sample=alone.where(parted, table["sample"])),
        "sample",
        "recorded",
        parted.to_numpy(),
    )
    problems, repeats = mark_duplicates(table, list(table[CONTENT]), list(table[EXCLUDED]))
    kept = [finding for finding in findings if finding["kind"] != "duplicate"]
    return table.assign(**{EXCLUDED: problems}).astype(object), [*kept, *repeats, note]


def _alone(table: pd.DataFrame) -> pd.Series:
    """Each measurement's name as a sample. The acquisitions of one Bruker spot stay together."""
    spots = (split_path(tuple(file.split("/")))[1][:1] for file in table["file"])
    names = [
        f"{sample}/{spot[0]}" if spot and file.endswith("/fid") else spectrum
        for spot, (file, spectrum, sample) in zip(
            spots, table[["file", "spectrum", "sample"]].to_numpy(), strict=True
        )
    ]
    return pd.Series(names, table.index, dtype=object)


def _shares(X: Floats, sample: Ints, trained_sd: Floats | None) -> Floats:
    """Each sample's variance, as a share of that of different samples; NaN if it has one row.

    Different samples are the study's others, a model's training samples, and spectra that share
    half of their pattern. The strictest of these counts, so one folder alone can be judged too.
    """
    known = ~np.isnan(X).any(axis=0)
    X, size = X[:, known], np.bincount(sample)
    means = means_by(X, sample)
    within = means_by((X - means[sample]) ** 2, sample) * (size / np.maximum(size - 1, 1))[:, None]
    yardsticks = [np.full(X.shape[1], X.var(axis=1).mean() / 2)]
    if len(size) > 1:
        yardsticks.append(
            means.var(axis=0, ddof=1) + (within * (1 - 1 / size)[:, None]).mean(axis=0)
        )
    if trained_sd is not None:
        yardsticks.append(trained_sd[known] ** 2)
    shares = [(within / np.maximum(each, 1e-12)).mean(axis=1) for each in yardsticks]
    return np.where(size > 1, np.max(shares, axis=0), np.nan)


def about_guesses(table: pd.DataFrame) -> Iterator[Finding]:
    """Which facts of these measurements nobody stated and no file records."""
    guessed = origins_of(table, ["sample", "class", "sheet"]) == "guessed"
    said = []
    if guessed["sheet"].any():
        said.append("the sheet beside the study was used, as it has these files' names")
    elif guessed["class"].any() and "class" in table:
        said.append(f"the folders give the classes ({listing(sorted(set(table['class']) - {''}))})")
    if len(names := table["sample"][guessed["sample"] & ~guessed["sheet"]]):
        said.append(
            f"by their folders or names, {len(names):,} spectra are replicates of "
            f"{counted(names.nunique(), 'sample')} ({listing(names.unique(), 3)}), and they agree"
        )
    if said:
        message = f"Guessed: {'; '.join(said)}. If that is not so, give a sheet with --samples."
        yield Finding(kind=GUESSED, message=message)
