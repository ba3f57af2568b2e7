"""Look at the spectra."""

from msclassify.app.figures import View
from msclassify.app.screens.frame import Visit, heading
from msclassify.app.screens.study import read_shelf
from msclassify.app.screens.viewer import Viewer


async def show(visit: Visit) -> None:
    """Beginning with the first usable one."""
    heading("Spectra")
    opened = await read_shelf(visit)
    await Viewer(visit, opened, View([int(opened.browser.usable.argmax())])).show()
