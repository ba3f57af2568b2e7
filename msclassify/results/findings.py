"""What a reader must know about a study's design, in plain words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from msclassify.dataset import Dataset
from msclassify.dataset.design import SampleSet
from msclassify.dataset.labels import Labels
from msclassify.dataset.measurements import roles
from msclassify.finding import Finding
from msclassify.phrases import listing
from msclassify.validation.drift import RunOrder


def finding(kind: str, message: str) -> Finding:
    """One entry of ``findings`` in results.json."""
    return {"kind": kind, "message": message}


def about_samples(data: Dataset, labels: Labels) -> Iterator[Finding]:
    """What was left out."""
    yield from data.findings
    sheet = data.sheet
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


def about_design(samples: SampleSet, order: RunOrder | None) -> Iterator[Finding]:
    """Batches, run order and replication."""
    design = samples.design
    if not samples.batch_source:
        yield finding(
            "batch_unchecked",
            "Batch effects were not checked: no batches or acquisition dates were used.",
        )
    elif design.stratified:
        yield finding(
            "batch",
            f"Class is associated with batch ({samples.batch_source}), so all comparisons are made "
            "within batches. "
            f"{comparable(samples)} of {len(np.unique(design.subject))} subjects are comparable.",
        )
    elif not design.separable:
        yield finding("batch", f"Class cannot be told apart from batch ({samples.batch_source}).")
    if order is None:
        yield finding(
            "order_unchecked",
            "Run order was not checked: no order column or acquisition times were available.",
        )
    elif order.associated:
        yield finding(
            "run_order",
            f"Run order is associated with class (P = {order.p:.1g}). Drift seen within the "
            "classes predicts "
            f"{order.explained:.0%} of the difference between them. A sudden change between the "
            "classes' runs would go unseen; only a run in random order excludes it.",
        )
    if samples.set_aside:
        yield finding(
            "replication",
            f"Replicate counts differ by class, which can give the class away through the noise. "
            f"To equalize them, {samples.set_aside} replicates were left out at random.",
        )


def comparable(samples: SampleSet) -> int:
    """The subjects whose batch lets them be set against another class."""
    design = samples.design
    return len(np.unique(design.subject[design.weights(stratified=True) > 0]))
