"""Results as a few lines of text."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msclassify.phrases import feature_label

_ESTIMATES = {
    "auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}
_HEADLINE = ("AUC", "Balanced accuracy")
_MOST_BATCHES = 12
# The lines on the design say this already.
_UNCHECKED = ("batch_unchecked", "order_unchecked")


def line(text: str) -> None:
    """Print, even where the terminal's encoding lacks a letter of the user's text."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def facts(known: Mapping[str, Any]) -> None:
    """Names and values in two columns."""
    width = max(map(len, known), default=0)
    for name, value in known.items():
        line(f"{name:<{width}}  {value}")


def _features(rows: list[dict[str, Any]]) -> str:
    """A ratio is named once."""
    names = (row["ratio"] or feature_label(row["feature"], row.get("gene")) for row in rows)
    return ", ".join(dict.fromkeys(names)) if len(rows) <= 30 else f"{len(rows):,} features"


def discovery(summary: Mapping[str, Any], out: Path) -> None:
    """The verdict first."""
    line(f"Verdict: {summary['verdict']}. {summary['reason']}")
    panel = summary["panel"]
    facts(
        {
            **({} if summary["label"] == "class" else {"Label": summary["label"]}),
            **_scores(summary, summary["positive"]),
            **_without_look_alikes(summary),
            "Method": summary["method"],
            "Panel": _features(panel),
            "Reliable": _features([row for row in panel if row["reliable"]]) or "none",
        }
    )
    if profile := summary["profile"]:
        line(f"Whole profile ({summary['n_features']:,} features): {profile['verdict']}.")
        facts({name: value for name, value in _scores(profile, None).items() if name in _HEADLINE})
    if summary["validation"]["scheme"] == "leave-one-batch-out":
        _by_batch(summary)
    if test := summary["test"]:
        whose = ", with later samples of training subjects" if test["same_subjects"] else ""
        line(f"Blind set{whose}:" + f" confounded. {test['reason']}" * test["confounded"])
        rows = _scores(test, summary["positive"])
        whole = _scores(profile["test"], None) if profile else {}
        facts(rows | {f"{name}, whole profile": whole[name] for name in _HEADLINE if name in whole})
    design(summary["design"])
    closing(summary, out)


def labels(summary: Mapping[str, Any], out: Path) -> None:
    """A line for each of several labels."""
    rows = {}
    for row in summary["labels"]:
        panel, parts = row["panel"], [row["panel"]["verdict"]]
        if area := panel["performance"] and panel["performance"]["auc"]:
            parts.append(f"AUC {_interval(area, panel)}")
        if panel["q"] is not None:
            parts.append(f"q = {panel['q']:.2g}")
        rows[row["label"]] = "; ".join([*parts, _sizes(row["class_sizes"])])
    line(f"Verdicts, allowing for {len(rows)} labels:")
    facts(rows | {each["label"]: f"skipped: {each['reason']}" for each in summary["skipped"]})
    line(f"Wrote {out / 'report.html'}")


def evaluation(summary: Mapping[str, Any], out: Path) -> None:
    """A later cohort's estimates."""
    if summary["confounded"]:
        line(f"Confounded. {summary['reason']}")
    facts(_scores(summary, summary["positive"]))
    _by_batch(summary)
    design(summary["design"])
    closing(summary, out)


def processed(shape: tuple[int, int], provenance: Mapping[str, Any], out: Path) -> None:
    """The size of a feature store."""
    line(f"{shape[0]:,} samples, {shape[1]:,} peaks")
    closing(provenance, out)


def predicted(
    counts: Mapping[str, int],
    verdicts: Mapping[str, str],
    findings: Iterable[Mapping[str, Any]],
    out: Path,
) -> None:
    """How many samples got each call."""
    facts(counts)
    for label, verdict in verdicts.items():
        if verdict != "supported":
            whose = "this model's verdict" if len(verdicts) == 1 else f"the verdict for {label}"
            line(f"Note: {whose} is {verdict}, so its calls may mean nothing.")
    notes(findings)
    line(f"Wrote {out}")


def design(inferred: Iterable[Mapping[str, Any]]) -> None:
    """What was inferred, with the option that overrides it."""
    for each in inferred:
        line(f"{each['message']} [{each['option']}]")


def notes(findings: Iterable[Mapping[str, Any]]) -> None:
    """One line a finding."""
    for finding in findings:
        if finding["kind"] not in _UNCHECKED:
            line(f"Note: {finding['message']}")


def catalogue(methods: list[dict[str, str]]) -> None:
    """The methods by kind."""
    for kind in ("selector", "projection", "classifier"):
        line(f"{kind.capitalize()}s")
        facts({f"  {m['name']:<20}": m["summary"] for m in methods if m["kind"] == kind})
    line("Join names with + into a chain that ends in a classifier: --method roc+bdsfs")


def _scores(scores: Mapping[str, Any], positive: str | None) -> dict[str, str]:
    rows = {"Samples": _sizes(scores["class_sizes"])}
    estimates = scores["performance"] or scores["confounded_performance"]
    if len(scores["per_class"]) == 1:
        ((name, own),) = scores["per_class"].items()
        rows[f"Called {name}"] = _interval(own["sensitivity"], scores)
    for key, name in _ESTIMATES.items() if len(scores["per_class"]) > 1 else ():
        if (estimate := estimates.get(key)) and (positive or name in _HEADLINE):
            rows[name + f" for {positive}" * (key == "sensitivity")] = _interval(estimate, scores)
    for key, estimate in (scores["resistance"] or {}).items() if scores["performance"] else ():
        if estimate:
            rows[f"{key.replace('_', ' ').capitalize()} errors"] = _interval(estimate, scores)
    for key, estimate in (scores["two_thresholds"] or {}).items() if scores["performance"] else ():
        if estimate:
            rows[key.replace("_", " ").capitalize()] = _interval(estimate, scores)
    if declined := [
        f"{share:.0%} of {name}" for name, share in scores["no_calls"].items() if share >= 0.005
    ]:
        rows["No call (scored above)"] = ", ".join(declined)
    return rows


def _without_look_alikes(scores: Mapping[str, Any]) -> dict[str, str]:
    area = (scores["without_look_alikes"] or {}).get("auc")
    return {"AUC, look-alikes held out": _interval(area, scores)} if area else {}


def _sizes(class_sizes: Mapping[str, int]) -> str:
    return ", ".join(f"{size} {name}" for name, size in class_sizes.items() if size)


def _interval(estimate: Mapping[str, float], scores: Mapping[str, Any]) -> str:
    if scores["performance"] is None:
        return f"at best {estimate['estimate']:.3f}"
    return "{estimate:.3f} (95% interval {low:.3f} to {high:.3f})".format(**estimate)


def _by_batch(scores: Mapping[str, Any]) -> None:
    rows = {}
    for each in scores["by_batch"][:_MOST_BATCHES] if scores["performance"] else ():
        key = "auc" if each["auc"] else "balanced_accuracy"
        name = "AUC" if each["auc"] else "called correctly"
        rows[f"Batch {each['batch']}"] = (
            f"{name} {_interval(each[key], scores)}; {_sizes(each['class_sizes'])}"
        )
    facts(rows)


def closing(summary: Mapping[str, Any], out: Path) -> None:
    """The findings, and where the report is."""
    notes(summary["findings"])
    if summary["excluded"]:
        line(f"Note: excluded, with reasons in the report: {len(summary['excluded'])}.")
    line(f"Wrote {out / 'report.html'}")
