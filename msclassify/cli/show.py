"""Results as a few lines of text."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_FIGURES = {
    "auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}


def line(text: str) -> None:
    """Print, even where the terminal's encoding lacks a letter of the user's text."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))


def facts(known: Mapping[str, Any]) -> None:
    """Names and values in two columns."""
    width = max(map(len, known), default=0)
    for name, value in known.items():
        line(f"{name:<{width}}  {value}")


def discovery(summary: Mapping[str, Any], out: Path) -> None:
    """The verdict first."""
    line(f"Verdict: {summary['verdict']}. {summary['reason']}")
    panel = [row["feature"] for row in summary["panel"]]
    facts(
        {
            **_figures(summary),
            "Method": summary["method"],
            "Panel": ", ".join(panel) if len(panel) <= 30 else f"{len(panel):,} features",
        }
    )
    if summary["test"]:
        line("Blind set:")
        facts(_figures({**summary["test"], "positive": summary["positive"]}))
    _closing(summary, out)


def evaluation(summary: Mapping[str, Any], out: Path) -> None:
    """A later cohort's figures."""
    facts(_figures(summary))
    _closing(summary, out)


def processed(shape: tuple[int, int], provenance: Mapping[str, Any], out: Path) -> None:
    """The size of a feature store."""
    line(f"{shape[0]:,} samples, {shape[1]:,} peaks")
    _closing(provenance, out)


def predicted(counts: Mapping[str, int], verdict: str, out: Path) -> None:
    """How many samples got each call."""
    facts(counts)
    if verdict != "supported":
        line(f"Note: this model's verdict is {verdict}, so its calls may mean nothing.")
    line(f"Wrote {out}")


def catalogue(methods: list[dict[str, str]]) -> None:
    """The methods by kind."""
    for kind in ("selector", "projection", "classifier"):
        line(f"{kind.capitalize()}s")
        facts({f"  {m['name']:<20}": m["summary"] for m in methods if m["kind"] == kind})
    line("Join names with + into a chain that ends in a classifier: --method roc+bdsfs")


def _figures(summary: Mapping[str, Any]) -> dict[str, str]:
    sizes = ", ".join(f"{size} {name}" for name, size in summary["class_sizes"].items())
    rows = {"Samples": sizes}
    for key, name in _FIGURES.items():
        if figure := (summary["performance"] or {}).get(key):
            of = f" for {summary['positive']}" if key == "sensitivity" else ""
            rows[name + of] = "{estimate:.3f} (95% interval {low:.3f} to {high:.3f})".format(
                **figure
            )
    if declined := [
        f"{share:.0%} of {name}" for name, share in summary["no_calls"].items() if share >= 0.005
    ]:
        rows["No call (scored above)"] = ", ".join(declined)
    return rows


def _closing(summary: Mapping[str, Any], out: Path) -> None:
    for finding in summary["findings"]:
        line(f"Note: {finding['message']}")
    if summary["excluded"]:
        line(f"Note: excluded, with reasons in the report: {len(summary['excluded'])}.")
    line(f"Wrote {out / 'report.html'}")
