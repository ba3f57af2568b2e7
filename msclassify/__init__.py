"""From raw MALDI and SELDI spectra to a validated peak panel.

Names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import Any

from msclassify.version import __version__

_HOMES = {
    "FeatureTable": "table",
    "InputError": "errors",
    "Spectrum": "spectrum",
    "discover": "workflow.discover",
    "estimate_error": "validation.error_estimators",
    "evaluate": "workflow.evaluate",
    "export": "workflow.export",
    "inspect": "workflow.inspect",
    "load_model": "workflow.predict",
    "make": "catalogue",
    "methods": "catalogue",
    "process": "workflow.process",
    "read_spectra": "io.spectra",
    "read_table": "io.tables",
    "simulate": "simulation",
}
__all__ = ["__version__"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'msclassify' has no attribute {name!r}")
    return getattr(import_module(f"msclassify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
