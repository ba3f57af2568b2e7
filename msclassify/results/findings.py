"""What a reader must know about a study's measurements, and the order of all findings."""

from collections.abc import Iterable

from msclassify.finding import Finding

# What can make the estimates wrong, then what limits them, then what was left out. Others follow.
_BY_WEIGHT = (
    *(
        "training_overlap",
        "same_subjects",
        "negative_control",
        "batch",
        "run_order",
        "confounder",
        "associated",
    ),
    *("guessed", "not_replicates"),
    *(
        "many_labels",
        "fixed_panel",
        "permutations",
        "model_not_saved",
        "holds_rows",
        "duplicate",
        "restated",
        "exclusions",
    ),
    *("cut_short", "range", "replicates_disagree", "blank", "replication", "batch_unchecked"),
    *("order_unchecked", "blind_set", "peak_list", "unlabelled", "omitted"),
)
_MOST_REPEATED = 3


def finding(kind: str, message: str) -> Finding:
    """One entry of ``findings`` in results.json."""
    return {"kind": kind, "message": message}


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """The weightiest first, and those of one kind folded into one."""
    messages: dict[str, dict[str, None]] = {kind: {} for kind in _BY_WEIGHT}
    for one in findings:
        messages.setdefault(one["kind"], {})[one["message"]] = None
    folded = []
    for kind, said in messages.items():
        more = len(said) - _MOST_REPEATED
        rest = [f"There {'is' if more == 1 else 'are'} {more:,} more like these."] * (more > 0)
        if said:
            folded.append(finding(kind, " ".join([*list(said)[:_MOST_REPEATED], *rest])))
    return folded
