"""From raw MALDI and SELDI spectra to a validated peak panel.

Names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from msclassify.version import __version__

if TYPE_CHECKING:
    from msclassify.analyses.adapt.command import adapt
    from msclassify.analyses.adapt.result import AdaptationResult
    from msclassify.analyses.compare.command import compare
    from msclassify.analyses.compare.result import ComparisonResult
    from msclassify.analyses.discover.command import discover
    from msclassify.analyses.discover.estimate_error import estimate_error
    from msclassify.analyses.discover.result import DiscoveryResult
    from msclassify.analyses.discover.several_labels import LabelsResult
    from msclassify.analyses.evaluate.command import evaluate
    from msclassify.analyses.evaluate.result import EvaluationResult
    from msclassify.analyses.explore.command import explore
    from msclassify.analyses.explore.result import ExplorationResult
    from msclassify.analyses.export.command import export
    from msclassify.analyses.inspect.command import inspect
    from msclassify.analyses.library.build import build_library
    from msclassify.analyses.library.identify import Library, identify, load_library
    from msclassify.analyses.load_result import load_result
    from msclassify.analyses.predict.command import load_model, predict
    from msclassify.analyses.predict.model import Model
    from msclassify.analyses.process.command import process
    from msclassify.analyses.sheet.command import draft_sheet
    from msclassify.core.catalogue import make, methods
    from msclassify.dataset import Dataset, open_dataset
    from msclassify.errors import InputError
    from msclassify.io.spectra import read_spectra
    from msclassify.io.tables import read_table
    from msclassify.model.transformer import PeakTransformer
    from msclassify.simulation import simulate
    from msclassify.spectrum import Spectrum
    from msclassify.table import FeatureTable

_HOMES = {
    "AdaptationResult": "analyses.adapt.result",
    "ComparisonResult": "analyses.compare.result",
    "Dataset": "dataset",
    "DiscoveryResult": "analyses.discover.result",
    "EvaluationResult": "analyses.evaluate.result",
    "ExplorationResult": "analyses.explore.result",
    "FeatureTable": "table",
    "InputError": "errors",
    "LabelsResult": "analyses.discover.several_labels",
    "Library": "analyses.library.identify",
    "Model": "analyses.predict.model",
    "PeakTransformer": "model.transformer",
    "Spectrum": "spectrum",
    "adapt": "analyses.adapt.command",
    "build_library": "analyses.library.build",
    "compare": "analyses.compare.command",
    "discover": "analyses.discover.command",
    "draft_sheet": "analyses.sheet.command",
    "estimate_error": "analyses.discover.estimate_error",
    "evaluate": "analyses.evaluate.command",
    "explore": "analyses.explore.command",
    "export": "analyses.export.command",
    "identify": "analyses.library.identify",
    "inspect": "analyses.inspect.command",
    "load_library": "analyses.library.identify",
    "load_model": "analyses.predict.command",
    "load_result": "analyses.load_result",
    "make": "core.catalogue",
    "methods": "core.catalogue",
    "open_dataset": "dataset",
    "predict": "analyses.predict.command",
    "process": "analyses.process.command",
    "read_spectra": "io.spectra",
    "read_table": "io.tables",
    "simulate": "simulation",
}
__all__ = [
    "AdaptationResult",
    "ComparisonResult",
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
    "compare",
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
