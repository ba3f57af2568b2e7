"""What is said of each feature of the final panel beyond its statistics, and their order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from msclassify.analyses.discover.setup import Setup
from msclassify.arrays import Ints, Mask
from msclassify.core.forms.blend import Blended
from msclassify.core.forms.ratios import NO_PAIRS
from msclassify.validation.nested import panel_of
from msclassify.validation.outcome import Outcome
from msclassify.validation.reliable import FALSE_DISCOVERIES, reliable, stand_ins

_MOST_COMPARED = 200  # A model that selects nothing has no panel to look for stand-ins in.


def panel_marks(
    setup: Setup, outcome: Outcome, statistics: pd.DataFrame, log_base: float
) -> pd.DataFrame:
    """``reliable``, ``ratio`` and ``stands_in_for``, by the features' columns.

    The reliable come first, then those most often selected. A ratio's two features stay together,
    and a stand-in follows the one that it stands in for.
    """
    features, design, scorer = outcome.features, setup.training.codes, outcome.trained.rule.scorer
    panel, names = panel_of(outcome.trained.rule, features), statistics["feature"].to_numpy()
    panel = panel[np.lexsort((statistics["p"][panel], -statistics["frequency"][panel]))]
    ratios = scorer.ratios if isinstance(scorer, Blended) else NO_PAIRS
    ratios = ratios[np.isin(ratios, panel).all(axis=1)]
    marks = pd.DataFrame({"reliable": False, "ratio": "", "stands_in_for": ""}, index=panel)
    if len(panel) and outcome.panel.verdict.value != "confounded":
        marks["reliable"] = _reliable(setup, outcome, panel, ratios)
    leader = pd.Series(panel, index=panel, copy=True)
    sign = " - " if log_base == 0 else " / "
    for pair in ratios:
        marks.loc[pair, "ratio"], leader[pair] = sign.join(names[pair]), pair[0]
    singles = panel[marks["ratio"] == ""][:_MOST_COMPARED]
    for column, other in zip(singles, stand_ins(features.train, design, singles), strict=True):
        if other >= 0 and statistics["q"][other] <= FALSE_DISCOVERIES:
            marks.loc[column, "stands_in_for"] = names[other]
            leader[column] = other if other in panel else column
    while not leader.equals(further := leader.map(leader)):
        leader = further
    place = pd.Series(np.arange(len(panel)), index=panel).groupby(leader).transform("min")
    keys = (leader != panel, marks["stands_in_for"] != "", place, ~marks["reliable"])
    return marks.iloc[np.lexsort(keys)]


def _reliable(setup: Setup, outcome: Outcome, panel: Ints, ratios: Ints) -> Mask:
    """Look-alikes may be one subject, and so count as one."""
    features, training = outcome.features, setup.training
    X, design = features.train, training.codes
    if training.look_alikes.broad is not None:
        design = replace(design, subject=training.look_alikes.broad)
    if features.each_measurement is not None and features.owner is not None:
        # Means of unequal numbers of replicates differ in spread, so each subject gives one.
        rows = np.unique(design.unit[features.owner], return_index=True)[1]
        X, design = features.each_measurement[rows], design.take(features.owner[rows])
    return reliable(X, design, panel, ratios, outcome.pairs, setup.config.discover.seed)
