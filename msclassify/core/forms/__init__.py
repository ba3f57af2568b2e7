"""Prediction from stored arrays, with numpy alone, so that saved models outlive scikit-learn."""

from importlib import import_module
from pkgutil import iter_modules


def register_all() -> None:
    """Import every form, so that a file can name any of them."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
