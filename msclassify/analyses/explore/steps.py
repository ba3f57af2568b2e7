"""A study's samples, clustered and set against their sheet."""

from copy import copy
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from msclassify.analyses.explore import wording
from msclassify.analyses.explore.columns import groupings, orders
from msclassify.analyses.explore.result import (
    ClusterPlots,
    ExplorationResult,
)
from msclassify.analyses.explore.settings import Exploration
from msclassify.analyses.explore.summary import as_summary
from msclassify.analyses.quality.measures import unit_of
from msclassify.analyses.quality.views import principal_view
from msclassify.analyses.trends.correlation import LEAST_FOR_TREND, as_sets, trend_correlations
from msclassify.analyses.trends.order import Order
from msclassify.arrays import Array, Floats, Ints, means_by
from msclassify.config.discovery import Discovery
from msclassify.config.file import Config
from msclassify.core.clustering import association
from msclassify.core.clustering.analysis import Clustering
from msclassify.core.clustering.partition import medoids
from msclassify.core.clustering.similarity import replicate_similarity, representatives
from msclassify.dataset import Dataset, FeatureStore
from msclassify.dataset.measurements import of_the_study
from msclassify.design.design import Design
from msclassify.design.inference import OF_SUBJECTS
from msclassify.design.rules import DesignRules
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.phrases import counted, listing
from msclassify.provenance import made_now

LEAST_SAMPLES = 3
_MARKERS, _TRENDS = 10, 6


@dataclass(frozen=True, eq=False)
class Explored:
    """``sample`` says which of ``names`` each of the dataset's ``rows`` belongs to."""

    data: Dataset
    settings: Exploration
    config: Config
    store: FeatureStore
    rows: Ints
    sample: Ints
    names: Array
    notes: list[Finding]

    @classmethod
    def of(cls, data: Dataset, settings: Exploration, config: Config) -> "Explored":
        """Measure the usable samples. Pooled controls and blanks would be clusters of their own."""
        studied, notes = of_the_study(data.sheet), []
        rows = np.flatnonzero(studied & data.usable)
        if len(rows) < LEAST_SAMPLES:
            reasons = listing(dict.fromkeys(data.problems[~data.usable]), 3)
            raise InputError(
                f"explore needs {LEAST_SAMPLES} usable samples or more, and has {len(rows)}"
                + (f"; the others are excluded: {reasons}" if reasons else "")
            )
        if others := int((~studied & data.usable).sum()):
            notes.append(wording.controls_left_out(others))
        sample, names = pd.factorize(data.sheet["sample"].iloc[rows])
        if len(names) < LEAST_SAMPLES:
            notes.append(wording.replicates_apart(len(names)))
            sample, names = pd.factorize(data.sheet["spectrum"].iloc[rows])
        if (settings.clusters or 0) > len(names):
            raise InputError(
                f"--clusters {settings.clusters}: there are only {counted(len(names), 'sample')}",
                option="clusters",
            )
        config = data.settled(config)
        store = data.measure(data.preprocessor(rows, config), config)
        return cls(data, settings, config, store, rows, sample, np.asarray(names, object), notes)

    @cached_property
    def X(self) -> Floats:
        """A row a sample: the mean of its replicates."""
        return means_by(self.store.values[self.rows], self.sample)

    @cached_property
    def found(self) -> Clustering:
        """The outliers, the tree and the clusters."""
        if (varying := int((np.ptp(self.X, axis=0) > 0).sum())) < 2:
            raise InputError(f"explore needs two features that vary, and the input has {varying}")
        settings = self.settings
        return Clustering.of(self.X, settings.clusters, settings.method, settings.seed)

    @cached_property
    def sheet(self) -> pd.DataFrame:
        """That of the ``rows``, indexed from 0."""
        return self.data.sheet.iloc[self.rows].reset_index(drop=True)

    @cached_property
    def design(self) -> Design:
        """Only trends need subjects, so without any they are not looked for."""
        group, batch = self.settings.group or ("" if self.orders else "none"), self.settings.batch
        stated = Discovery(group=group, batch=batch, order="none", confounders=("none",))
        data = copy(self.data)  # Its samples may be single measurements here.
        data.measurements = data.measurements.copy()
        data.measurements.loc[self.rows, "sample"] = self.names[self.sample]
        return DesignRules(stated, needs_classes=False).apply(data, self.config.microarray)

    @cached_property
    def subject(self) -> Ints:
        """Each sample's."""
        return self.design.codes.subject[self.design.names.searchsorted(self.names.astype(str))]

    @cached_property
    def batch_codes(self) -> dict[str, Ints]:
        """Each sample's batch, by each column that tells any apart. No days are joined."""
        own = self.design.names.searchsorted(self.names.astype(str))
        factors = (each for each in self.design.batches.checked if len(each.names) > 1)
        return {each.column: as_sets(each.level, each.sample)[own] for each in factors}

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The sheet's columns as text."""
        return groupings(self.sheet, self.sample)

    @cached_property
    def orders(self) -> dict[str, Order]:
        """Those that give an order."""
        return orders(self.sheet, self.sample, self.settings.trend)

    @cached_property
    def batches(self) -> list[str]:
        """The columns of ``groups`` that are batches."""
        factors = self.design.batches.checked
        known = [self.groups[each.source] for each in factors if each.source in self.groups]
        # A sheet often repeats the day under a name of its own.
        return [name for name, text in self.groups.items() if any(map(text.equals, known))]

    @cached_property
    def replicate_similarity(self) -> float | None:
        """How alike the replicates of a sample usually are."""
        directions = self.found.directions_for(self.store.values[self.rows])
        return replicate_similarity(directions, self.sample)


def exploration_result(study: Explored) -> ExplorationResult:
    """The tables, the summary and the numbers behind the plots."""
    found, names = study.found, study.names
    clusters = pd.DataFrame(
        {
            "sample": names,
            "cluster": found.cluster + 1,
            "silhouette": found.silhouette,
            "outlier": found.outlier,
        }
    )
    near_identical = None
    if study.settings.identical is not None:
        clusters["representative"], near_identical = _near_identical(study)
    if "class" in study.groups:
        clusters["class"] = study.groups["class"]
    markers, (trends, by_column), variation = _markers(study), _trends(study), _variation(study)
    structure, reason = wording.conclusion(found, variation)
    remote = np.argsort(-found.remoteness, kind="stable")[: found.outlier.sum()]
    summary = {
        "kind": "explore",
        "structure": structure,
        "reason": reason,
        "method": study.settings.method,
        "n_samples": len(names),
        "n_features": len(found.columns),
        "n_clusters": found.cluster.max() + 1,
        "silhouette": found.silhouette.mean(),
        "structure_test": _test(found),
        "clusters": _clusters(study, markers),
        "outliers": [{"sample": names[i], "remoteness": found.remoteness[i]} for i in remote],
        "variation": variation,
        "trends": by_column,
        "design": [e for e in study.design.inferred if by_column and e["what"] in OF_SUBJECTS],
        "replicate_similarity": study.replicate_similarity,
        "near_identical": near_identical,
        "unit": unit_of(study.store),
        "steps": [*study.store.preprocessor.wording(), *wording.steps(found, study.settings)],
        "excluded": study.data.excluded,
        "findings": [
            *study.data.findings,
            *study.notes,
            *wording.batch_effects(structure, variation),
        ],
        "provenance": made_now(study.config.as_dict() | {"explore": asdict(study.settings)}),
    }
    drawn = {*markers["feature"], *(f["feature"] for t in by_column for f in t["strongest"])}
    values = pd.DataFrame(study.X, columns=study.store.table.features.index)
    shown = study.groups.filter(["class", *(name for name in study.batches if name != "class")])
    plots = ClusterPlots(
        found.directions.astype(np.float32),
        found.tree,
        found.support,
        *principal_view(found.Z),
        values[sorted(drawn)],
        shown.loc[:, (shown.nunique() > 1) & ~shown.T.duplicated()],
        pd.DataFrame(
            {t["column"]: study.orders[t["column"]].places for t in by_column}, values.index
        ),
    )
    tables = (clusters, markers, trends)
    return ExplorationResult(as_summary(summary), *tables, plots)


def _test(found: Clustering) -> dict[str, Any]:
    test = found.structure
    by_count = {
        "clusters": test.counts,
        "silhouette": found.curve,
        "chance": test.chance,
        "chance_low": test.null.min(axis=0),
        "chance_high": test.null.max(axis=0),
    }
    rows = pd.DataFrame(by_count).to_dict("records")
    return {"p": test.p, "n_samples": test.n_rows, "suggested": found.suggested, "by_count": rows}


def _clusters(study: Explored, markers: pd.DataFrame) -> list[dict[str, Any]]:
    found, rows = study.found, []
    label = study.groups.get("class", pd.Series("", study.groups.index))
    for number, typical in enumerate(medoids(found.directions, found.cluster)):
        inside, own = found.cluster == number, markers[markers["cluster"] == number + 1]
        rows.append(
            {
                "cluster": number + 1,
                "size": inside.sum(),
                "silhouette": found.silhouette[inside].mean(),
                "typical": study.names[typical],
                "classes": label[inside & (label != "")].value_counts().to_dict(),
                "markers": own.drop(columns="cluster").to_dict("records"),
            }
        )
    return rows


def _markers(study: Explored) -> pd.DataFrame:
    """The features that best part each cluster from the rest; of equals, the most different."""
    rows = []
    if (cluster := study.found.cluster).any():
        aucs, differences = association.against_the_rest(study.X, cluster)
        features = study.store.table.features.index
        for number, (auc, difference) in enumerate(zip(aucs, differences, strict=True), 1):
            best = np.lexsort((-np.abs(difference), -np.abs(auc - 0.5).round(9)))[:_MARKERS]
            rows += [(number, features[j], auc[j], difference[j]) for j in best]
    return pd.DataFrame(rows, columns=["cluster", "feature", "auc", "difference"])


def _variation(study: Explored) -> list[dict[str, Any]]:
    """Columns that name nearly every sample apart explain all and say nothing."""
    found, rows = study.found, []
    for name in dict.fromkeys([*study.groups, *study.orders]):
        text = study.groups.get(name, pd.Series("", study.groups.index))
        known = np.asarray(text != "")
        group, levels = pd.factorize(text[known])
        if 2 <= len(levels) <= 2 * known.sum() / 3:
            share, count = association.share_by_groups(found.Z[known], group), len(levels)
            told = association.foretold(found.cluster[known], group)
        elif (order := study.orders.get(name)) and order.distinct >= LEAST_FOR_TREND:
            known, count, told = ~np.isnan(order.places), None, None
            share = association.share_by_order(found.Z[known], order.places[known])
        else:
            continue
        rows.append(
            {
                "column": name,
                "is_batch": name in study.batches,
                "n_samples": known.sum(),
                "groups": count,
                "variation": share,
                "clusters": told if found.cluster.any() else None,
            }
        )
    return sorted(rows, key=lambda row: -row["variation"])


def _trends(study: Explored) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    tables, by_column = [], []
    for name, order in study.orders.items():
        known = ~np.isnan(order.places)
        if known.sum() < LEAST_FOR_TREND or order.distinct < (2 if order.asked else 3):
            if order.asked:
                raise InputError(
                    f"--trend {name}: a trend needs {LEAST_FOR_TREND} samples that have a value, "
                    "and not all the same",
                    "a sample's replicates count as their mean",
                    option="trend",
                )
            continue
        # A column that was asked for is no batch, whatever its header.
        batches = [b[known] for c, b in study.batch_codes.items() if c != name or not order.asked]
        rho, p = trend_correlations(
            study.X[known], order.places[known], study.subject[known], batches
        )
        features, q = study.store.table.features.index, false_discovery_control(p)
        table = {"column": name, "feature": features, "correlation": rho, "p": p, "q": q}
        tables.append(pd.DataFrame(table).iloc[np.lexsort((-np.abs(rho), p))])
        strongest = tables[-1][["feature", "correlation", "q"]].head(_TRENDS)
        by_column.append(
            {
                "column": name,
                "steps": order.steps,
                "in_days": order.in_days,
                "n_samples": known.sum(),
                "n_significant": (q < 0.05).sum(),
                "strongest": strongest.to_dict("records"),
            }
        )
    none = pd.DataFrame(columns=["column", "feature", "correlation", "p", "q"])
    return pd.concat(tables or [none], ignore_index=True), by_column


def _near_identical(study: Explored) -> tuple[Array, dict[str, Any]]:
    given = study.settings.identical
    if (least := study.replicate_similarity if isinstance(given, str) else given) is None:
        raise InputError(
            "--identical replicates: no sample has replicates",
            "give a similarity, such as 0.9",
            option="identical",
        )
    chosen, groups = (
        study.names[representatives(study.found.directions, least)],
        dict[str, list[str]](),
    )
    for name, representative in zip(study.names, chosen, strict=True):
        if name != representative:
            groups.setdefault(representative, []).append(name)
    groups = dict(sorted(groups.items(), key=lambda group: -len(group[1])))
    return chosen, {"similarity": least, "n_representatives": len(set(chosen)), "groups": groups}
