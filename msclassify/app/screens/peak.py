"""One peak of a result, in the spectra."""

from msclassify.app.figures import View
from msclassify.app.opened_spectra import OpenedSpectra
from msclassify.app.screens.frame import Visit
from msclassify.app.screens.viewer import open_viewer

_WIDTHS_AROUND = 6


async def open_peak(
    visit: Visit, opened: OpenedSpectra, mz: float, width: float, label: str
) -> None:
    """With the mean of each class of the column ``label``."""
    span = mz - _WIDTHS_AROUND * width, mz + _WIDTHS_AROUND * width
    band = mz - width / 2, mz + width / 2
    view = View([], "Means", span, label, peaks=False, single_spectra=True, peak=band)
    await open_viewer(visit, opened, f"The peak at m/z {mz:.1f}", view)
