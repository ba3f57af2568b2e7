"""Feature tables with known markers, batch effects and drift, for checking study designs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from msclassify.table import FeatureTable


@dataclass(frozen=True)
class TablePopulation:
    """Independent log intensities of SD 1 between subjects. Effects are in that unit.

    The first ``markers`` features are raised by ``effect``, each in one class other than the
    first. The last ``disturbed`` features take ``batch_effect`` and ``drift``.
    """

    features: int = 50
    classes: int = 2
    markers: int = 0
    effect: float = 1.0
    disturbed: int = 10
    batch_effect: float = 0.0
    drift: float = 0.0

    def draw(
        self,
        per_class: int,
        seed: int,
        *,
        batches: int = 1,
        association: float | None = None,
        days: int = 0,
        blocked: bool = False,
        paired: bool = False,
        replicates: tuple[int, ...] = (1,),
        replicate_noise: float = 0.0,
    ) -> FeatureTable:
        """A cohort. Every seed gives new subjects and new batches.

        ``association`` is the share of each class that sits in its own batch. A ``blocked`` study
        is run class by class. In a ``paired`` one every patient gives a sample of every class.
        ``replicates`` gives the count for each class in turn. With ``days``, acquisition times
        spread over that many days take the place of the batch and order columns.
        """
        rng = np.random.default_rng(seed)
        n = per_class * self.classes
        y, place = np.divmod(np.arange(n), per_class)
        X = rng.normal(size=(n, self.features))
        if paired:
            X = (X + 2 * rng.normal(size=(per_class, self.features))[place]) / np.sqrt(5)
        for marker in range(self.markers):
            X[y == 1 + marker % (self.classes - 1), marker] += self.effect

        order = np.lexsort((rng.random(n), y * blocked)).argsort()
        batch = order * batches // n
        if association is not None:
            away = place >= round(association * per_class)
            batch = (y + away * (1 + place % (batches - 1))) % batches
        shape = (batches, self.disturbed)
        X[:, -self.disturbed :] += (self.batch_effect * rng.normal(size=shape))[batch]
        X[:, -self.disturbed :] += self.drift * np.outer(order / n - 0.5, rng.normal(size=shape[1]))

        names = (
            ["control", "case"] if self.classes == 2 else [f"class{r}" for r in range(self.classes)]
        )
        sheet = pd.DataFrame(
            {
                "sample": [f"S{i}" for i in range(n)],
                "class": np.array(names)[y],
                "patient": [f"P{i}" for i in (place if paired else range(n))],
                "batch": [f"B{number}" for number in batch],
                "order": (order + 1).astype(str),
            }
        )
        if days:
            start = np.datetime64("2020-01-01T08:00:00")
            moments = (
                start + order * days // n * np.timedelta64(1, "D") + order * np.timedelta64(1, "s")
            )
            sheet = sheet.drop(columns=["batch", "order"]).assign(acquired=moments.astype(str))
        rows = np.repeat(np.arange(n), np.resize(replicates, self.classes)[y])
        noise = replicate_noise * rng.normal(size=(len(rows), self.features))
        sheet = sheet.iloc[rows].set_axis([f"R{i}" for i in range(len(rows))])
        return FeatureTable(
            X[rows] + noise, sheet, pd.DataFrame(index=[f"f{j}" for j in range(self.features)])
        )
