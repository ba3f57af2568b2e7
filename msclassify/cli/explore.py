"""``msclassify explore``."""

from typing import Annotated

from msclassify.cli import options as o
from msclassify.cli import show
from msclassify.cli.options import given, option
from msclassify.cli.terminal import running
from msclassify.phrases import listing


def explore(
    input: o.Input,
    out: o.OutFolder,
    samples: o.Samples = None,
    columns: o.Columns = None,
    config: o.ConfigFile = None,
    orientation: o.Orientation = None,
    force: o.Force = False,
    where: o.Where = None,
    group: o.Group = None,
    batch: o.Batch = None,
    trend: Annotated[
        list[str] | None,
        option(
            "Study", "COLUMN[=A,B,C]", "Follow peaks along a column, in this order. Repeatable."
        ),
    ] = None,
    clusters: Annotated[
        int | None, option("Clusters", "N", "How many. Default: chosen from the data.")
    ] = None,
    method: Annotated[
        str,
        option("Clusters", "NAME", "hierarchical, k-means or k-medoids. Default: hierarchical."),
    ] = "hierarchical",
    identical: Annotated[
        str | None,
        option(
            "Clusters",
            "SIMILARITY|replicates",
            "Pick one representative for samples that are this similar, or as similar as "
            "replicates are.",
        ),
    ] = None,
    seed: Annotated[int, option("Computing", "N", "Default: 0.")] = 0,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Show how samples resemble each other, without labels: tree, clusters and outliers."""
    arguments = given(locals())
    with running():
        from msclassify.analyses.explore.command import explore as run

        summary = run(**arguments).summary
    show.line(f"Structure: {summary['structure']}. {summary['reason']}")
    known = {"Samples": f"{summary['n_samples']:,}"}
    if summary["silhouette"] is not None:
        sizes = listing((each["size"] for each in summary["clusters"]), 20)
        known["Clusters"] = f"{summary['n_clusters']}, of {sizes} samples"
        known["Mean silhouette"] = f"{summary['silhouette']:.2f}"
    known["Outliers"] = listing(each["sample"] for each in summary["outliers"]) or "none"
    if near := summary["near_identical"]:
        known["Representatives"] = f"{near['n_representatives']:,}"
    show.facts(known)
    show.design(summary["design"])
    show.closing(summary, out)
