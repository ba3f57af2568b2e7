"""The tables, the summary and the numbers behind the plots of a comparison."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from msclassify.analyses.compare import wording
from msclassify.analyses.compare.cautions import cautions, confounding
from msclassify.analyses.compare.question import by_number
from msclassify.analyses.compare.result import MOST_DRAWN, ComparisonPlots, ComparisonResult
from msclassify.analyses.compare.steps import Compared
from msclassify.analyses.compare.summary import LEVEL, ComparisonSummary
from msclassify.analyses.quality.findings import about_measurements
from msclassify.analyses.quality.measures import unit_of
from msclassify.analyses.scoring.findings import about_samples
from msclassify.arrays import Ints, means_by
from msclassify.dataset.profiles import Profiles
from msclassify.provenance import made_now
from msclassify.results.findings import in_order
from msclassify.results.summary import checked

_LISTED = 30
_MOST_AVERAGED = 400
_CURVE_POINTS = 80


def comparison_result(study: Compared) -> ComparisonResult:
    """All that is written."""
    units, statistics, fit, question = study.units, study.statistics, study.fit, study.question
    found, confounded = int((statistics["q"] <= LEVEL).sum()), list(confounding(study))
    headline, reason = wording.conclusion(study, found, confounded)
    names, y = _groups(study)
    others = [
        *about_measurements(study.data, study.store.values),
        *about_samples(study.data, study.subjects.labels),
    ]
    own = {name: getattr(question, name) for name in ("trend", "control", "log_base")}
    summary = {
        "kind": "compare",
        "headline": headline,
        "reason": reason,
        "confounded": bool(confounded),
        "compared": "spots" if units.are_spots else "subjects",
        "label": units.column,
        "control": None if study.control is None else units.design.labels.classes[study.control],
        "class_sizes": dict(zip(names, np.bincount(y[units.first]), strict=True)),
        "trend": _trend(study) if units.along else None,
        "n_samples": len(study.subjects.names),
        "n_subjects": study.subjects.n_subjects,
        "n_features": len(statistics),
        "n_significant": found,
        "test": "t" if len(fit.effects) == 1 else "F",
        "terms": study.model.terms,
        "moderation": {
            "residual_df": fit.residual_df,
            "prior_df": fit.prior_df,
            "prior_variance": np.median(fit.prior_variance),
        },
        "top": [_listed(row) for row in statistics.head(_LISTED).to_dict("records")],
        "unit": unit_of(study.store),
        "design": list(wording.design_lines(study)),
        "steps": [*wording.processing(study), *wording.steps(study)],
        "excluded": study.data.excluded,
        "findings": [*confounded, *cautions(study), *in_order(others)],
        "provenance": made_now(study.config.as_dict() | {"compare": own}),
    }
    contrasts = None
    if len(study.contrasts) > 1:
        ordered = (table.sort_values("p", kind="stable") for table in study.contrasts)
        contrasts = pd.concat(ordered, ignore_index=True)
    return ComparisonResult(
        checked(ComparisonSummary, summary),
        statistics.reset_index(drop=True),
        contrasts,
        _plots(study, names, y),
    )


def _groups(study: Compared) -> tuple[list[str], Ints]:
    """The classes as they are shown, the control or the lowest step first, and each sample's."""
    design, along = study.units.design, study.units.along
    present, y = np.unique(design.codes.y, return_inverse=True)
    names = design.labels.classes[present]
    if along:
        order = np.argsort(means_by(along.places[:, None], y)[:, 0])
    else:
        order = np.array(by_number(list(names)))
        order = order[np.argsort(order != study.control, kind="stable")]
    return list(names[order]), np.argsort(order)[y]


def _limits(row: dict[str, Any], name: str, stem: str) -> dict[str, float]:
    return {"estimate": row[name], "low": row[f"{stem}_low"], "high": row[f"{stem}_high"]}


def _listed(row: dict[str, Any]) -> dict[str, Any]:
    return {name: row.get(name) for name in ("feature", "mz", "compared", "p", "q")} | {
        "fold_change": _limits(row, "fold_change", "fold"),
        "difference": _limits(row, "difference", "difference"),
        "absent_in": row.get("absent_in") or None,
    }


def _trend(study: Compared) -> dict[str, Any]:
    along, typed = study.units.along, study.level_names
    assert along
    curves = [
        {name: row[name] for name in ("feature", "hill", "explained")}
        | {"ec50": _limits(row, "ec50", "ec50"), "rises": row["top"] > row["bottom"]}
        for row in study.statistics.dropna(subset="ec50").head(_LISTED).to_dict("records")
    ]
    return {
        "steps": along.steps,
        "in_days": along.in_days,
        "lowest": typed[0],
        "highest": typed[-1],
        "n_values": len(typed),
        "dose_series": study.series is not None,
        "n_curves": len(study.curves),
        "curves": curves,
    }


def _plots(study: Compared, names: list[str], y: Ints) -> ComparisonPlots:
    units, features = study.units, study.store.table.features
    top, curved = list(study.statistics.index[:MOST_DRAWN]), list(study.curves)[:MOST_DRAWN]
    drawn = list(dict.fromkeys([*top, *curved]))
    plots = ComparisonPlots(
        pd.DataFrame(study.X[:, drawn], columns=features.index[drawn]),
        y[units.first],
        units.subject,
        features["width_da"].to_numpy(dtype=float)[top] if "width_da" in features else None,
        _profiles(study, names, y),
        units.places if units.along else None,
    )
    if not (study.series and curved):
        return plots
    tried = study.series.doses
    least = tried[tried > 0][0]
    doses = np.unique(
        [*np.linspace(tried[0], least, 10), *np.geomspace(least, tried[-1], _CURVE_POINTS)]
    )
    curves = {features.index[j]: study.curves[j].at(doses, study.scale.log_base) for j in curved}
    return replace(plots, curve_doses=doses, curves=pd.DataFrame(curves))


def _profiles(study: Compared, names: list[str], y: Ints) -> Profiles | None:
    """Every unit weighs the same in its class's mean spectrum."""
    design, unit = study.units.design, study.units.unit
    weight = (1 / np.bincount(unit)[unit] / np.bincount(design.sample))[design.sample]
    return study.data.profiles(
        study.store, design.rows, y[design.sample], names, weight, _MOST_AVERAGED
    )
