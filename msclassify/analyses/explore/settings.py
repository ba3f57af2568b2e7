"""What ``explore`` is asked to do."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal

from msclassify.analyses.trends.order import trend_column
from msclassify.config.discovery import Discovery
from msclassify.errors import InputError

_METHODS = ("hierarchical", "k-means", "k-medoids")


@dataclass(frozen=True)
class Exploration:
    """The keywords of ``explore``, which describes them."""

    clusters: int | None
    method: Literal["hierarchical", "k-means", "k-medoids"]
    where: list[str]
    batch: str | None
    trend: list[str]
    identical: float | Literal["replicates"] | None
    seed: int
    group: str | None

    def __post_init__(self) -> None:
        clusters: object = self.clusters
        identical: object = self.identical
        seed: object = self.seed
        if not (clusters is None or (isinstance(clusters, Integral) and int(clusters) >= 1)):
            raise InputError(
                f"--clusters must be a whole number, 1 or more, not {clusters!r}", option="clusters"
            )
        if self.method not in _METHODS:
            raise InputError(
                f"--method must be one of {', '.join(_METHODS)}, not {self.method!r}",
                option="method",
            )
        similarity = isinstance(identical, Real) and 0 < float(identical) <= 1
        if not (similarity or identical in (None, "replicates")):
            raise InputError(
                "--identical takes a similarity above 0 and up to 1, such as 0.9, or the word "
                f"replicates, not {identical!r}",
                option="identical",
            )
        if not (isinstance(seed, Integral) and int(seed) >= 0):
            raise InputError(
                f"--seed must be a whole number, 0 or more, not {seed!r}", option="seed"
            )

    @property
    def columns(self) -> list[str]:
        """Those that ``group``, ``batch`` and ``trend`` name."""
        named = Discovery(label="", group=self.group or "", batch=self.batch).columns
        return [*named, *map(trend_column, self.trend)]
