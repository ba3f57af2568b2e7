"""What a reader must know about a study's design, in plain words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from msclassify.dataset import Dataset
from msclassify.dataset.measurements import roles
from msclassify.design.classes import Labels
from msclassify.design.design import Design
from msclassify.finding import Finding
from msclassify.phrases import joined, listing
from msclassify.results.findings import finding
from msclassify.validation.confounding import BeyondConfounders
from msclassify.validation.drift import RunOrder


def about_samples(data: Dataset, labels: Labels) -> Iterator[Finding]:
    """What was left out."""
    sheet = data.measurements
    if len(left := sheet["sample"][(labels.label == "") & (roles(sheet) == "sample")].unique()):
        yield finding(
            "unlabelled",
            f"Samples left out for having no class, or one not asked for: {len(left)} "
            f"({listing(left)}).",
        )
    labelled = labels.label != ""
    table = pd.crosstab(labels.label[labelled], data.usable[labelled])
    if min(table.shape) > 1 and chi2_contingency(table).pvalue <= 0.1:
        rates = (f"{name} {row[False] / row.sum():.0%}" for name, row in table.iterrows())
        yield finding(
            "exclusions",
            f"The share of measurements excluded differs by class: {listing(rates, 20)}. The "
            "classes may have been handled differently.",
        )


def about_design(
    samples: Design, order: RunOrder | None, beyond: BeyondConfounders | None
) -> Iterator[Finding]:
    """Batches, run order, other columns and replication."""
    design, source = samples.codes, samples.batches.source
    if not source:
        yield finding(
            "batch_unchecked",
            "Batch effects were not checked: no batches or acquisition dates were used.",
        )
    elif design.stratified:
        yield finding(
            "batch",
            f"Class is associated with batch ({source}), so all comparisons are made within "
            f"batches. {comparable(samples)} of {samples.n_subjects} subjects "
            "are comparable.",
        )
    elif not design.separable:
        yield finding("batch", f"Class cannot be told apart from batch ({source}).")
    if samples.order is None:
        yield finding(
            "order_unchecked",
            "Run order was not checked: no order column or acquisition times were used.",
        )
    elif order is not None and order.blocked:
        yield finding("run_order", "Each class is one block of the run.")
    elif order is not None and order.associated:
        yield finding(
            "run_order",
            f"Run order is associated with class (P = {order.p:.1g}). Drift seen within the "
            f"classes predicts {order.explained:.0%} of the difference between them. A sudden "
            "change may go unseen; only a run in random order excludes it.",
        )
    if beyond is not None and beyond.adds:
        yield finding(
            "confounder",
            f"The classes differ in {joined(beyond.columns)}. The panel adds to that (P = "
            f"{beyond.p:.1g}), but its accuracy may be lower in classes that are matched for it.",
        )
    if samples.lacking:
        yield finding(
            "confounder",
            f"The model's own study was checked with the column {listing(samples.lacking)}, which "
            "this sheet lacks. Add it, so that this cohort is checked in the same way.",
        )
    if others := samples.traits.others:
        yield finding(
            "associated",
            f"Class also goes with {listing(others, 10)}. The panel may be detecting that; to "
            "require that it adds something, name it in --confounders.",
        )
    if samples.unequal_replication:
        yield finding(
            "replication",
            "Replicate counts differ by class, and the noise of a mean could give the class away. "
            "So models learn from single measurements, and only new samples are averaged.",
        )


def comparable(samples: Design) -> int:
    """The subjects whose batch lets them be set against another class."""
    return len(np.unique(samples.subject[samples.codes.weights(stratified=True) > 0]))
