"""What ``explore`` concludes, in sentences."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msclassify.analyses.explore.settings import Exploration
from msclassify.analyses.explore.summary import StructureName
from msclassify.core.clustering.analysis import MOST_RESAMPLED, Clustering
from msclassify.core.clustering.structure import LEAST_EXCESS, LEVEL, ROTATIONS
from msclassify.core.clustering.tree import RESAMPLES
from msclassify.finding import Finding
from msclassify.phrases import counted, joined

_MOSTLY = 0.5
"""A column that gives away this much of the clusters is what they follow."""
_NOTABLE_SHARE = 0.1
_WEAK_SILHOUETTE = 0.25
"""Kaufman and Rousseeuw's limit for substantial structure."""
_FEW_SAMPLES = 20

Shares = Sequence[Mapping[str, Any]]


def conclusion(found: Clustering, variation: Shares) -> tuple[StructureName, str]:
    """Whether there are clusters, and what they follow."""
    test, count = found.structure, int(found.cluster.max() + 1)
    if not test.found:
        said = [
            f"The samples do not group clearly better than one cloud would (P = {test.p:.2f})."
            if test.p > LEVEL
            else "The samples group barely better than one cloud of points would."
        ]
        if test.n_rows < _FEW_SAMPLES:
            said.append(f"Among {test.n_rows} samples, only very distinct clusters could show.")
        if count > 1:
            said.append(f"The {count} clusters that were asked for may be arbitrary.")
        return "none", " ".join(said)

    said = [f"The samples group better than one cloud of points would (P ≤ {LEVEL})."]
    if count != found.suggested:
        said.append(f"The data suggest {found.suggested} clusters, not the {count} asked for.")
    elif (found.curve - test.chance)[-1] == (found.curve - test.chance).max() and count > 2:
        said.append(f"No more than {test.counts[-1]} were tried; ask for more with --clusters.")
    if found.silhouette.mean() < _WEAK_SILHOUETTE:
        said.append("The clusters are weak: they overlap, and their number is uncertain.")
    # A column that is filled in for a few samples says little of the clusters as a whole.
    followed = [
        row
        for row in variation
        if (row["clusters"] or 0) >= _MOSTLY and 2 * row["n_samples"] > len(found.cluster)
    ]
    batches, others = ([r["column"] for r in followed if r["is_batch"] == b] for b in (True, False))
    if batches:
        said.append(
            f"They largely follow {joined(batches)}, so they may show how the samples were "
            "prepared or measured, and not what they are."
        )
    if others:
        said.append(f"They {'also' if batches else 'largely'} follow {joined(others[:5])}.")
    return "batches" if batches else "clusters", " ".join(said)


def batch_effects(structure: StructureName, variation: Shares) -> Iterator[Finding]:
    """Batches can matter much without being the clusters."""
    large = [row for row in variation if row["is_batch"] and row["variation"] >= _NOTABLE_SHARE]
    if large and structure != "batches":
        yield Finding(
            kind="batch_variation",
            message=f"{large[0]['variation']:.0%} of the variation goes with {large[0]['column']}. "
            "Samples may look alike because they were measured together.",
        )


def controls_left_out(count: int) -> Finding:
    """For ``count`` measurements."""
    return Finding(
        kind="controls",
        message=f"{counted(count, 'measurement')} of pooled controls or blanks took no part.",
    )


def replicates_apart(samples: int) -> Finding:
    """For a study of one or two ``samples``."""
    return Finding(
        kind="few_samples",
        message=f"The study has only {counted(samples, 'sample')}, so each replicate is shown as "
        "a sample of its own.",
    )


def steps(found: Clustering, settings: Exploration) -> Iterator[str]:
    """The method, for a paper."""
    if settings.where:
        yield f"The samples were selected by {joined(settings.where)}."
    yield (
        f"For clustering, {counted(len(found.columns), 'feature')} "
        "were standardized. Samples were compared by cosine similarity, and joined by Ward's "
        "method (Ward 1963)."
    )
    some = f", on {MOST_RESAMPLED} samples drawn at random" * (len(found.Z) > MOST_RESAMPLED)
    yield (
        f"Branch support came from {RESAMPLES} bootstrap resamples of the features (Felsenstein "
        f"1985){some}. The mean silhouette (Rousseeuw 1987) of 2 to {found.structure.counts[-1]} "
        f"clusters was compared with that of {ROTATIONS} random rotations of the samples (after "
        f"Langsrud 2005), without outliers{some}. Clusters were accepted if P was {LEVEL} or less "
        f"and the silhouette lay {LEAST_EXCESS} or more above chance."
    )
    if settings.clusters:
        yield f"The number of clusters was set to {settings.clusters}."
    elif found.cluster.any():
        yield (
            "The number of clusters was the smallest whose silhouette lay, within half a standard "
            "deviation, furthest above chance (after Tibshirani, Walther and Hastie 2001)."
        )
    if settings.method != "hierarchical":
        yield f"The tree's clusters were the start for {settings.method}."
