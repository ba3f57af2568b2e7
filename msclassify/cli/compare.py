"""``msclassify compare``."""

from typing import Annotated

import msclassify as ms
from msclassify.cli import options as o
from msclassify.cli import show
from msclassify.cli.options import given, option
from msclassify.cli.terminal import running
from msclassify.phrases import listing

_MOST_SHOWN = 5


def compare(
    input: o.Input,
    out: o.OutFolder,
    samples: o.Samples = None,
    columns: o.Columns = None,
    config: o.ConfigFile = None,
    orientation: o.Orientation = None,
    log_base: Annotated[
        float | None, option("Files", "N", "For a table of logarithms, their base.")
    ] = None,
    force: o.Force = False,
    label: o.Label = None,
    trend: Annotated[
        str | None,
        option("Study", "COLUMN[=A,B,C]", "Follow a dose, time or grade, in this order."),
    ] = None,
    classes: o.Classes = None,
    merge: o.Merge = None,
    where: o.Where = None,
    control: Annotated[
        str | None,
        option(
            "Study", "CLASS", "Fold changes are relative to this class. Default: from the names."
        ),
    ] = None,
    positive: Annotated[
        str | None,
        option("Study", "CLASS", "The class whose fold change is listed. Default: from the names."),
    ] = None,
    group: o.Group = None,
    batch: o.Batch = None,
    order: o.Order = None,
    confounders: Annotated[
        str | None,
        option(
            "Study", "COLUMN,...|none", "Columns to allow for. Default: age, sex, storage time."
        ),
    ] = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Show which peaks differ, from two subjects a class, or follow a dose. It makes no model."""
    arguments = given(locals())
    with running():
        summary = ms.compare(**arguments).summary
    from msclassify.report.wording import interval

    show.line(f"{summary['headline']}. {summary['reason']}")
    sizes = listing((f"{name} ({size})" for name, size in summary["class_sizes"].items()), 12)
    known, along = {summary["compared"].capitalize(): sizes}, summary["trend"]
    against = (
        f"from {along['lowest']} to {along['highest']}"
        if along
        else f"against {summary['control']}"
    )
    for each in summary["top"][: min(summary["n_significant"], _MOST_SHOWN)]:
        name, effect = "fold change", each["fold_change"]
        if effect["estimate"] is None:
            name, effect = "difference", each["difference"]
        whose = against if along else f"in {each['compared']} {against}"
        said = f"{name} {interval(effect, '.3g')} {whose}"
        if effect["estimate"] is None:
            said = f"absent in {each['absent_in']}"
        known[each["feature"]] = f"{said}, q = {each['q']:.2g}"
    if along and along["dose_series"]:
        known["Curves"] = f"{along['n_curves']:,}"
        for curve in along["curves"][:_MOST_SHOWN]:
            known[f"EC50 of {curve['feature']}"] = interval(curve["ec50"], ".3g")
    show.facts(known)
    show.design(summary["design"])
    unsaid = [each for each in summary["findings"] if each["message"] not in summary["reason"]]
    show.closing({**summary, "findings": unsaid}, out)
