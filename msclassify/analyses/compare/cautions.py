"""What else, besides the classes or the trend, the differences may be due to."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import spearmanr

from msclassify.analyses.compare.steps import Compared
from msclassify.analyses.scoring.controls import WHAT
from msclassify.arrays import means_by
from msclassify.design.classes import per_sample
from msclassify.finding import Finding
from msclassify.phrases import counted, joined, listing
from msclassify.results.findings import finding
from msclassify.validation.drift import blocked_run, check_run_order, contrast_scores

_TIED_P = 0.05
_IN_ORDER = 0.9
"""A rank correlation with the run from which a trend cannot be told from drift."""
_MOST_PREPARATIONS = 12
"""With more values than this, a trend rests on many subjects, even if each value has one."""


def confounding(study: Compared) -> Iterator[Finding]:
    """What cannot be told from the effect that is tested."""
    name = study.units.column
    for term in study.model.terms:
        if term["status"] == "inseparable" and term["what"] != "pairs":
            batch = term["what"] == "batches"
            yield finding(
                "batch" if batch else "confounder",
                f"The effect of {name} cannot be told apart from that of "
                f"{'batch ({})'.format(term['source']) if batch else term['source']}.",
            )
    message, accounts = _run_order(study)
    if accounts:
        yield finding("run_order", message)
    if study.controls.flaw:
        yield finding("negative_control", study.controls.flaw)


def cautions(study: Compared) -> Iterator[Finding]:
    """What limits the result, short of that."""
    yield from _about_replicates(study)
    design, controls = study.units.design, study.controls
    message, accounts = _run_order(study)
    if message and not accounts:
        yield finding("run_order", message)
    for term in study.model.terms:
        if term["status"] == "too_few":
            what = term["source"] if term["what"] == "confounder" else f"the {term['what']}"
            yield finding("left_out", f"There are too few subjects to allow for {what}.")
        elif (
            term["status"] == "used"
            and term["what"] == "batches"
            and design.codes.association_p <= _TIED_P
        ):
            yield finding(
                "batch",
                f"The column {study.units.column!r} goes with batch ({term['source']}). Only "
                "differences within batches count, so real ones may be missed.",
            )
        elif term["status"] == "inseparable" and term["what"] == "pairs":
            yield finding(
                "left_out",
                "Some classes share no subject with the others, so pairs are not in the model.",
            )
    tried = [term["source"] for term in study.model.terms]
    if others := [
        n for n in study.subjects.traits.others if n not in tried and not _restates(study, n)
    ]:
        yield finding(
            "associated",
            f"The column {study.units.column!r} also goes with {listing(others, 10)}. To allow "
            "for that, name it in --confounders.",
        )
    for control in controls.each:
        if control.differs and WHAT[control.name] not in controls.flaw:
            yield finding(
                "negative_control",
                f"The {WHAT[control.name]} goes with {study.units.column} (P = {control.p:.1g}), "
                "though it carries no biology. Part of the differences may come from the run.",
            )
    if len(names := study.held_back):
        yield finding(
            "sporadic",
            f"Present in one class and absent in another: {listing(names, 10)}. Since "
            f"{counted(len(study.sporadic.rates), 'other comes and goes', 'others come and go')} "
            "within the classes, that could be chance, and P allows for it. More subjects would "
            "settle it.",
        )
    if np.isnan(study.scale.log_base):
        yield finding(
            "scale",
            "The table's scale is not known, so it gives differences and no fold changes. If it "
            "holds logarithms, give their base, as in --log-base 2.",
        )


def _about_replicates(study: Compared) -> Iterator[Finding]:
    units, design = study.units, study.subjects
    each = f"value of {units.column}" if units.along else "class"
    sizes = np.bincount(units.level)
    between = "the differences are between those preparations"
    if units.are_spots:
        said = (
            f"Each {each} has one preparation, so its spots were compared, and {between}. They "
            "need not recur in new ones: P and q cover only the scatter of spots."
        )
    elif units.along and sizes.max() == 1 and len(sizes) <= _MOST_PREPARATIONS:
        said = (
            f"Each {each} counts as one preparation, so {between}. Their scatter about the trend "
            "stands in for replicates."
        )
    elif not units.along and sizes.min() == 1:
        alone = joined(design.labels.classes[sizes == 1])
        said = (
            f"The evidence rests on one preparation of {alone}, so the differences are those of "
            "that preparation. It is taken to vary as the other classes do."
        )
    else:
        return
    yield finding("preparations", said)


def _run_order(study: Compared) -> tuple[str, bool]:
    """What there is to say of it, and whether drift can account for the differences."""
    units, design = study.units, study.units.design
    if design.order is None or np.ptp(design.order) == 0:
        return "", False
    drift = "so drift of the instrument or of the samples would look the same"
    if units.along:
        order = means_by(design.order[:, None], units.unit)[:, 0]
        rho, p = spearmanr(order, units.level)
        if abs(rho) >= _IN_ORDER:
            way = "rising" if rho > 0 else "falling"
            return f"The values of {units.column} were acquired in order ({way}), {drift}.", True
        if p <= _TIED_P:
            said = f"The run order goes with {units.column} (rho = {rho:.2f})"
            return f"{said}, so part of a trend may be drift.", False
        if blocked_run(design.order, design.codes):
            said = f"Like values of {units.column} were acquired one after the other"
            return f"{said}, so part of their differences may be drift.", False
        return "", False
    X = means_by(study.store.values[design.rows], design.sample)
    run = check_run_order(design.order, design.codes, contrast_scores(X, design.codes, X), X)
    if run is None or not run.associated:
        return "", False
    if run.blocked:
        return f"The classes were acquired in order, each as one block of the run, {drift}.", True
    said = f"The run order goes with class (P = {run.p:.1g}), and drift within the classes"
    return f"{said} predicts {run.explained:.0%} of the difference between them.", run.accounts


def _restates(study: Compared, name: str) -> bool:
    """Whether a column says the same as the classes, in other words."""
    design = study.subjects
    sheet = study.data.sheet.iloc[design.rows]
    if (sheet[name][sheet[name] != ""].groupby(sheet["sample"]).nunique() > 1).any():
        return False
    values = per_sample(sheet, name)
    pairs = set(zip(values, design.codes.y[design.sample], strict=True))
    return len(pairs) == max(len(set(values)), design.codes.k)
