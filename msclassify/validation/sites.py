"""Discovery within each batch or site alone, validated on each of the others."""

from dataclasses import replace
from typing import Any

import numpy as np

from msclassify.arrays import Array
from msclassify.errors import InputError
from msclassify.parallel import Workers
from msclassify.validation.design import StudyDesign
from msclassify.validation.held_out import HeldOut
from msclassify.validation.nested import Analysis
from msclassify.validation.performance import headline
from msclassify.validation.splits import Split, trainable


def site_splits(design: StudyDesign, seed: int) -> list[Split]:
    """One split for each batch that can be trained on. ``repeat`` holds the batch."""
    splits = []
    for site in np.unique(design.batch):
        train = np.flatnonzero(design.batch == site)
        test = np.flatnonzero(~np.isin(design.subject, design.subject[train]))
        if len(test) and trainable(design, train):
            splits.append(Split(train, test, site, (seed, 5, site)))
    if not splits:
        raise InputError(
            "--per-batch needs several batches, one with two subjects of every class",
            option="per_batch",
        )
    return splits


def across_sites(
    analysis: Analysis, splits: list[Split], names: Array, workers: Workers
) -> list[dict[str, Any]]:
    """Each site's own panel, and its estimates at every other site."""
    design, rows = analysis.design, []
    for fold in replace(analysis, covariates=None).run(splits, workers, "Discovering per batch"):
        tested, estimates = fold.split.test, {}
        for other in np.unique(design.batch[tested]):
            there = design.batch[tested] == other
            held = HeldOut.once(
                fold.probabilities[fold.chosen, there], fold.calls[fold.chosen, there]
            )
            estimates[str(names[other])] = headline(held, design.take(tested[there]))
        rows.append(
            {
                "batch": str(names[fold.split.repeat]),
                "method": analysis.procedure.candidates[fold.chosen][0],
                "panel": list(fold.panel.index),
                "validated_on": estimates,
            }
        )
    return rows
