"""From raw MALDI and SELDI spectra to a validated peak panel.

Names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from msclassify.version import __version__

if TYPE_CHECKING:
    from msclassify.core.catalogue import make, methods
    from msclassify.dataset import Dataset, open_dataset
    from msclassify.errors import InputError
    from msclassify.io.spectra import read_spectra
    from msclassify.io.tables import read_table
    from msclassify.model.transformer import PeakTransformer
    from msclassify.results.model import Model
    from msclassify.results.result import DiscoveryResult, EvaluationResult
    from msclassify.simulation import simulate
    from msclassify.spectrum import Spectrum
    from msclassify.table import FeatureTable
    from msclassify.workflow.discover import discover
    from msclassify.workflow.estimate_error import estimate_error
    from msclassify.workflow.evaluate import evaluate
    from msclassify.workflow.export import export
    from msclassify.workflow.inspect import inspect
    from msclassify.workflow.load_result import load_result
    from msclassify.workflow.predict import load_model, predict
    from msclassify.workflow.process import process

_HOMES = {
    "Dataset": "dataset",
    "DiscoveryResult": "results.result",
    "EvaluationResult": "results.result",
    "FeatureTable": "table",
    "InputError": "errors",
    "Model": "results.model",
    "PeakTransformer": "model.transformer",
    "Spectrum": "spectrum",
    "discover": "workflow.discover",
    "estimate_error": "workflow.estimate_error",
    "evaluate": "workflow.evaluate",
    "export": "workflow.export",
    "inspect": "workflow.inspect",
    "load_model": "workflow.predict",
    "load_result": "workflow.load_result",
    "make": "core.catalogue",
    "methods": "core.catalogue",
    "open_dataset": "dataset",
    "predict": "workflow.predict",
    "process": "workflow.process",
    "read_spectra": "io.spectra",
    "read_table": "io.tables",
    "simulate": "simulation",
}
__all__ = [
    "Dataset",
    "DiscoveryResult",
    "EvaluationResult",
    "FeatureTable",
    "InputError",
    "Model",
    "PeakTransformer",
    "Spectrum",
    "__version__",
    "discover",
    "estimate_error",
    "evaluate",
    "export",
    "inspect",
    "load_model",
    "load_result",
    "make",
    "methods",
    "open_dataset",
    "predict",
    "process",
    "read_spectra",
    "read_table",
    "simulate",
]

if not TYPE_CHECKING:  # Or a checker would take any misspelt name for one of ours.

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'msclassify' has no attribute {name!r}")
        return getattr(import_module(f"msclassify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
