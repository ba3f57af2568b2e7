"""When, with what and how something was made."""

from datetime import UTC, datetime
from functools import cache

from typing_extensions import TypedDict

from msclassify.finding import Finding
from msclassify.version import __version__

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "pandas", "h5py")


class Exclusion(TypedDict):
    """A measurement that was left out, and why."""

    file: str
    spectrum: str
    sample: str
    reason: str


class Provenance(TypedDict, total=False):
    """``settings`` are the config's tables. The keys from ``front`` on are a feature table's.

    ``front`` is a hash of the fitted preprocessing. ``log_base`` is 0 for linear values, and None
    where it is not known.
    """

    created: str
    versions: dict[str, str]
    settings: dict[str, dict[str, object]]
    front: str
    log_base: float | None
    instrument: dict[str, str | float]
    excluded: list[Exclusion]
    findings: list[Finding]


def made_now(settings: dict[str, dict[str, object]]) -> Provenance:
    """The time, the versions and the settings."""
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"msclassify": __version__, **_versions()},
        "settings": settings,
    }


@cache
def _versions() -> dict[str, str]:
    from importlib.metadata import version  # It is slow to import, and predict has no use for it.

    return {name: version(name) for name in _LIBRARIES}
