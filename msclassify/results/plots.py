"""The numbers behind the report's plots. Their fields are the layout of results.h5."""

from dataclasses import dataclass, field

import pandas as pd

from msclassify.arrays import Floats, Ints, Mask
from msclassify.dataset.profiles import Profiles


@dataclass(frozen=True, eq=False)
class View:
    """Samples as ``points`` on two axes. ``group`` indexes ``groups``, which may be ``ordered``."""

    points: Floats
    axis_names: list[str]
    group: Ints
    groups: list[str]
    ordered: bool


@dataclass(frozen=True, eq=False)
class PanelValues:
    """Subjects by the panel's first features, and each subject's class. Peaks have a width."""

    X: Floats
    y: Ints
    unit: str
    width_da: Floats | None = None


@dataclass(frozen=True, eq=False)
class ControlValues:
    """Each subject's value of a negative control, and its class."""

    values: Floats
    y: Ints


@dataclass(frozen=True, eq=False)
class Quality:
    """``place`` is each measurement's rank along the run, or along what ``along`` names.

    ``spectra`` has their quality measures, ``cvs`` those of the peaks, and ``pooled`` the features
    of the pooled controls, which are the measurements ``pooled_rows``.
    """

    place: Ints
    along: str
    excluded: Mask
    spectra: pd.DataFrame | None = None
    cvs: pd.DataFrame | None = None
    pooled: Floats | None = None
    pooled_rows: Ints | None = None
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Plots:
    """``curves`` are ROC curves: a column a class, at even steps of the false positive rate."""

    curves: dict[str, pd.DataFrame] = field(default_factory=dict)
    panel: PanelValues | None = None
    views: dict[str, View] = field(default_factory=dict)
    profiles: Profiles | None = None
    quality: Quality | None = None
    controls: dict[str, ControlValues] = field(default_factory=dict)
