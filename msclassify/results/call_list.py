"""The calls on new samples, as somebody at the bench reads them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from msclassify.dataset.measurements import EXCLUDED
from msclassify.finding import Finding
from msclassify.results.plate import Plate, plates_of

#: What to do about a status, by how it begins.
_ADVICE = {
    "failed quality control": "Spot and measure it again.",
    "m/z range not covered": "Measure it again over the m/z range of the training spectra.",
    "unlike anything in training": "Check the sample's type, its preparation and the calibration.",
    "the classifier abstains": "It lies between the classes. Confirm it by another method.",
    "inconclusive": "It lies between the two thresholds. Confirm it by another method.",
    "unknown": "No entry of the library is close enough. Measure it again, or add a reference.",
    "mixture": "Grow each kind of colony alone, and measure it again.",
    "ambiguous": "The library cannot tell these apart here. Confirm it by another method.",
}
_OTHER_ADVICE = "Check the file, or measure the sample again."


@dataclass(frozen=True)
class Call:
    """``name`` is the class or entry, and ``support`` its probability or score.

    Without a call, ``name`` is None and ``status`` is the reason. A mixture has ``components``.
    """

    sample: str
    name: str | None
    support: float | None
    status: str
    components: str = ""

    @property
    def advice(self) -> str:
        """What to do about a sample that has no call."""
        known = (text for start, text in _ADVICE.items() if self.status.startswith(start))
        return next(known, _OTHER_ADVICE)


@dataclass(frozen=True)
class LabelCalls:
    """The calls of one model or library, by sample. ``facts`` describe what made them."""

    label: str
    names: list[str]
    calls: dict[str, Call]
    facts: Mapping[str, object]
    verdict: str | None = None

    def count(self, name: str | None) -> int:
        """The samples with this call, or with none. A mixture is neither."""
        return sum(call.name == name and not call.components for call in self.calls.values())

    @property
    def n_mixtures(self) -> int:
        """The samples in which several entries were found."""
        return sum(bool(call.components) for call in self.calls.values())


@dataclass(frozen=True, eq=False)
class CallList:
    """``support`` names the number beside each call. ``plates`` refer to ``measurements``."""

    parts: list[LabelCalls]
    support: str
    measurements: pd.DataFrame
    plates: list[Plate]
    findings: list[Finding]

    @classmethod
    def of(
        cls,
        parts: Iterable[LabelCalls],
        support: str,
        measurements: pd.DataFrame,
        findings: Iterable[Finding],
    ) -> "CallList":
        """With the plates that the measurements name."""
        table = measurements.reset_index(drop=True)
        return cls(list(parts), support, table, plates_of(table), list(findings))

    @property
    def spots(self) -> dict[str, str]:
        """Each sample's spots, as text."""
        by_sample = self.measurements.groupby("sample", sort=False)["spot"]
        return {name: ", ".join(filter(None, spots.unique())) for name, spots in by_sample}

    @property
    def excluded(self) -> list[dict[str, str]]:
        """The measurements that went into no call."""
        table = self.measurements[self.measurements[EXCLUDED] != ""]
        return list(table.assign(reason=table[EXCLUDED]).to_dict("records"))


def predicted_calls(frame: pd.DataFrame) -> dict[str, Call]:
    """From the rows that ``predict`` gives for one model."""
    return _calls(frame, [row.get(f"probability_{row['prediction']}") for row in _rows(frame)])


def identified_calls(frame: pd.DataFrame) -> dict[str, Call]:
    """From the rows that ``identify`` gives."""
    named = frame["components"].fillna("") + frame["candidates"].fillna("")
    told = frame["status"].where(named == "", frame["status"] + ": " + named)
    if "group" in frame:
        told = told.where(frame["group"].isna() | (told == "ok"), told + _in_group(frame))
    calls = _calls(frame.assign(status=told), list(frame["score_1"]))
    mixed = frame.set_index("sample")["components"].dropna()
    return calls | {name: replace(calls[name], components=parts) for name, parts in mixed.items()}


def _in_group(frame: pd.DataFrame) -> pd.Series:
    return " (" + frame["rank"].fillna("") + " " + frame["group"].fillna("") + ")"


def _rows(frame: pd.DataFrame) -> list[dict[str, float]]:
    return list(frame.to_dict("records"))


def _calls(frame: pd.DataFrame, support: Sequence[float | None]) -> dict[str, Call]:
    rows = zip(frame["sample"], frame["prediction"], support, frame["status"], strict=True)
    return {
        sample: Call(sample, name if status == "ok" else None, number, status)
        for sample, name, number, status in rows
    }
