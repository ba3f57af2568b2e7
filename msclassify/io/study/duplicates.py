"""The same spectrum filed twice."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from msclassify.finding import Finding
from msclassify.spectrum import Spectrum

DUPLICATE = "the same spectrum as"
_MOST_FINDINGS = 20


def content_hash(spectrum: Spectrum) -> str:
    """Equal for one acquisition in any format, also if it was calibrated anew."""
    with np.errstate(over="ignore"):
        values = spectrum.intensity.astype("<f4") + np.float32(0)  # Adding 0 turns -0 into 0.
    digest = hashlib.sha256(values.data)
    if len(values) < 1000 or values.min() == values.max():
        # A peak list may be told from another by its m/z alone.
        digest.update(spectrum.mz.astype("<f4").data)
    return digest.hexdigest()[:32]


def mark_duplicates(
    sheet: pd.DataFrame, contents: Sequence[str], problems: Sequence[str]
) -> tuple[list[str], list[Finding]]:
    """The problems, with each repeat within a sample excluded, and a finding for each repeat."""
    marked = ["" if problem.startswith(DUPLICATE) else problem for problem in problems]
    alike: dict[str, list[int]] = defaultdict(list)
    for row, content in enumerate(contents):
        if not marked[row]:
            alike[content].append(row)
    names, samples, findings = list(sheet["spectrum"]), list(sheet["sample"]), list[Finding]()
    for rows in (rows for rows in alike.values() if len(rows) > 1):
        first: dict[str, int] = {}
        for row in rows:
            if (original := first.setdefault(samples[row], row)) != row:
                marked[row] = f"{DUPLICATE} {names[original]}"
        listed = " and ".join(f"{names[row]} (sample {samples[row]})" for row in rows[:4])
        more = f" and {len(rows) - 4} more" if len(rows) > 4 else ""
        outcome = "It is counted once" if len(first) == 1 else "Check which sample it belongs to"
        message = f"{listed}{more} are the same spectrum. {outcome}."
        findings.append({"kind": "duplicate", "message": message})
    if len(findings) > _MOST_FINDINGS:
        message = f"{len(findings) - _MOST_FINDINGS:,} more spectra are filed more than once."
        findings[_MOST_FINDINGS:] = [{"kind": "duplicate", "message": message}]
    return marked, findings
