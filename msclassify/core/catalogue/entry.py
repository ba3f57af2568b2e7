"""One line of the catalogue."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal


@dataclass(frozen=True)
class Entry:
    """A method's name, and where its class is found: ``"module:Class"`` within ``core``.

    ``preset`` holds constructor arguments that the name implies. A method that is not ``scaled``
    needs the features as measured, so validation does not standardize before it.
    """

    name: str
    kind: Literal["selector", "projection", "classifier"]
    target: str
    summary: str
    reference: str = ""
    preset: dict[str, Any] = field(default_factory=dict)
    scaled: bool = True

    def load(self) -> Any:
        """Import the estimator class."""
        module, name = self.target.split(":")
        return getattr(import_module(f"msclassify.core.{module}"), name)
