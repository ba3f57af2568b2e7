"""What the result of any analysis has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msclassify.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(ABC):
    """It keeps the numbers behind its report's plots, and can draw them again."""

    @abstractmethod
    def _drawings(self) -> Mapping[str, Callable[[], "Figure"]]:
        """The plots by name, each drawn when it is called."""

    @property
    def figures(self) -> list[str]:
        """The names of the report's plots."""
        return list(self._drawings())

    def figure(self, name: str) -> "Figure":
        """Draw one of ``figures`` with matplotlib.

        Parameters
        ----------
        name
            One of ``figures``, such as "roc".

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, to change or to save.
        """
        if name not in (drawings := self._drawings()):
            raise InputError(f"there is no figure {name!r}", f"this result has {list(drawings)}")
        return drawings[name]()
