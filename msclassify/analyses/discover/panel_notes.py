"""What helps to read the final model: odds ratios, rules, related peaks, ratios, projections."""

from typing import Any

import numpy as np

from msclassify.analyses.discover.validated import ValidatedStudy
from msclassify.core.catalogue import OWN, entries
from msclassify.core.forms import trees
from msclassify.core.forms.base import Chain, Columns, Scorer, Standardize
from msclassify.core.forms.fuzzy_rules import RuleBase
from msclassify.core.forms.ratios import ratios_of
from msclassify.preprocessing.families import related_ions
from msclassify.validation.univariate import univariate_statistics

_MOST_NOTED = 50


def panel_notes(study: ValidatedStudy, method: str) -> dict[str, Any]:
    """These keys of results.json. They cover the first 50 features of the panel."""
    steps, scorer = (
        [] if method.startswith(OWN) else entries(method),
        study.outcome.trained.rule.scorer,
    )
    scorer = scorer if isinstance(scorer, Chain) else Chain((), scorer)
    projections = [step.name for step in steps if step.kind == "projection"]
    direct = all(isinstance(step, Columns | Standardize) for step in scorer.steps)
    projected = study.outcome.features.train[:1]
    for step in scorer.steps:
        projected = step.apply(projected)
    return {
        "rules": _rules(study, scorer) if direct else [],
        "odds_ratios": _odds(study, scorer)
        if direct and method.split("+")[-1] == "logistic"
        else None,
        "projection": {"method": "+".join(projections), "components": projected.shape[1]}
        if projections
        else None,
        "related_peaks": _related(study),
        "ratios": _ratios(study),
    }


def _rules(study: ValidatedStudy, chain: Chain) -> list[str]:
    names, classes = study.store.preprocessor.names, list(study.setup.training.codes.classes)
    if not isinstance(chain.scorer, RuleBase):
        return trees.rules(chain, names, classes)
    for step in chain.steps:
        if isinstance(step, Columns):
            names = [names[column] for column in step.columns]
    return chain.scorer.rules(names, classes)


def _odds(study: ValidatedStudy, scorer: Scorer) -> dict[str, float]:
    """For one SD more of a feature: its ``compared`` class against the mean of the others."""
    X, classes, ratios = study.outcome.features.train, list(study.setup.training.codes.classes), {}
    for column in study.columns[:_MOST_NOTED]:
        rows, own = np.repeat(X[:1], 2, axis=0), study.statistics.iloc[column]
        rows[1, column] += X[:, column].std(ddof=1)
        change = np.diff(scorer.scores(rows), axis=0)[0]
        lead = change[classes.index(own["compared"])] - change.mean()
        ratios[own["feature"]] = float(np.exp(min(lead * len(classes) / (len(classes) - 1), 700)))
    return ratios


def _related(study: ValidatedStudy) -> list[dict[str, Any]]:
    features = study.outcome.features
    links = related_ions(features.columns, features.train)
    noted = features.columns.index[study.columns[:_MOST_NOTED]]
    return list(links[links["feature"].isin(noted) | links["of"].isin(noted)].to_dict("records"))


def _ratios(study: ValidatedStudy) -> list[dict[str, Any]]:
    """Each ratio's own statistics."""
    marks, setup = study.panel_marks[study.panel_marks["ratio"] != ""], study.setup
    if marks.empty:
        return []
    pairs, names = marks.index.to_numpy().reshape(-1, 2), study.statistics["feature"].to_numpy()
    base = study.store.preprocessor.log_base or np.nan  # A difference has no fold change.
    values = ratios_of(study.outcome.features.train, pairs)
    table = univariate_statistics(values, setup.training.codes, setup.labels.positive, base)
    table = table.assign(ratio=list(marks["ratio"])[::2], features=names[pairs].tolist())
    return list(table.drop(columns="q").to_dict("records"))
