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
    from msclassify.results.adaptation import AdaptationResult
    from msclassify.results.exploration_result import ExplorationResult
    from msclassify.results.labels import LabelsResult
    from msclassify.results.model import Model
    from msclassify.results.result import DiscoveryResult, EvaluationResult
    from msclassify.simulation import simulate
    from msclassify.spectrum import Spectrum
    from msclassify.table import FeatureTable
    from msclassify.workflow.adapt import adapt
    from msclassify.workflow.discover import discover
    from msclassify.workflow.estimate_error import estimate_error
    from msclassify.workflow.evaluate import evaluate
    from msclassify.workflow.explore import explore
    from msclassify.workflow.export import export
    from msclassify.workflow.identify import Library, identify, load_library
    from msclassify.workflow.inspect import inspect
    from msclassify.workflow.library import build_library
    from msclassify.workflow.load_result import load_result
    from msclassify.workflow.predict import load_model, predict
    from msclassify.workflow.process import process
    from msclassify.workflow.sheet import draft_sheet

_HOMES = {
    "AdaptationResult": "results.adaptation",
    "Dataset": "dataset",
    "DiscoveryResult": "results.result",
    "EvaluationResult": "results.result",
    "ExplorationResult": "results.exploration_result",
    "FeatureTable": "table",
    "InputError": "errors",
    "LabelsResult": "results.labels",
    "Library": "workflow.identify",
    "Model": "results.model",
    "PeakTransformer": "model.transformer",
    "Spectrum": "spectrum",
    "adapt": "workflow.adapt",
    "build_library": "workflow.library",
    "discover": "workflow.discover",
    "draft_sheet": "workflow.sheet",
    "estimate_error": "workflow.estimate_error",
    "evaluate": "workflow.evaluate",
    "explore": "workflow.explore",
    "export": "workflow.export",
    "identify": "workflow.identify",
    "inspect": "workflow.inspect",
    "load_library": "workflow.identify",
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
    "AdaptationResult",
    "Dataset",
    "DiscoveryResult",
    "EvaluationResult",
    "ExplorationResult",
    "FeatureTable",
    "InputError",
    "LabelsResult",
    "Library",
    "Model",
    "PeakTransformer",
    "Spectrum",
    "__version__",
    "adapt",
    "build_library",
    "discover",
    "draft_sheet",
    "estimate_error",
    "evaluate",
    "explore",
    "export",
    "identify",
    "inspect",
    "load_library",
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
