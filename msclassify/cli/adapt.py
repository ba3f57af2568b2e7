"""The command ``adapt``."""

from typing import TYPE_CHECKING, Annotated

import msclassify as ms
from msclassify.cli import options as o
from msclassify.cli import show
from msclassify.cli.options import option
from msclassify.cli.terminal import running
from msclassify.phrases import counted, listing

if TYPE_CHECKING:
    from msclassify.analyses.adapt.result import SiteScores


def adapt(
    model: o.Model,
    input: o.Input,
    out: o.OutFile,
    samples: o.Samples = None,
    columns: o.Columns = None,
    force: o.Force = False,
    label: Annotated[
        str | None, option("Study", "COLUMN|none", "The column of classes. Default: the model's.")
    ] = None,
    classes: o.ModelClasses = None,
    merge: o.ModelMerge = None,
    group: o.Group = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Correct a model for another instrument or site, from about 20 local samples."""
    with running():
        result = ms.adapt(
            model,
            input,
            out,
            samples=samples,
            columns=columns,
            label=label,
            classes=classes,
            merge=merge,
            group=group,
            jobs=jobs,
            scheduler=scheduler,
            force=force,
        )
    before, after = _estimates(result.before), _estimates(result.after)
    rows = {name: f"{before[name]:<24}{after[name]}" for name in before}
    show.facts({counted(result.n_samples, "sample"): f"{'Before':<24}After, held out", **rows})
    show.design(result.design)
    for finding in result.findings:
        show.line(f"Note: {finding['message']}")
    if result.excluded:
        reasons = (f"{each['spectrum']} ({each['reason']})" for each in result.excluded)
        show.line(f"Excluded: {listing(reasons, 3)}")
    if (verdict := result.model.verdict) != "supported":
        show.line(f"Note: this model's verdict is {verdict}, so its calls may mean nothing.")
    show.line(f"Wrote {out}")


def _estimates(scores: "SiteScores") -> dict[str, str]:
    known = {"Balanced accuracy": scores.balanced_accuracy, "AUC": scores.auc}
    return {
        **{
            name: "{estimate:.3f} ({low:.3f} to {high:.3f})".format(**estimate)
            for name, estimate in known.items()
            if estimate
        },
        "Given a call": f"{scores.called:.0%}",
    }
