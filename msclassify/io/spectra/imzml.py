"""imzML through pyopenms: one spectrum a pixel, read from the ``.ibd`` file on request."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from msclassify.arrays import Array
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.spectra.binary import miscounted
from msclassify.io.spectra.markup import elements
from msclassify.io.spectra.openms import NESTED, check_nesting, openms, parsing
from msclassify.io.spectra.scan import Scan, damaged


def companions(path: Path) -> list[Path]:
    """The file that holds the numbers, if there is one."""
    return [p for p in (path.with_suffix(".ibd"), path.with_suffix(".IBD")) if p.is_file()][:1]


def scans(path: Path) -> Iterator[Scan]:
    """The pixels, named x1y1 and so on."""
    is_mzml = False
    # This pass also refuses a DOCTYPE, which OpenMS would follow.
    for element in elements(path, {"spectrum", "chromatogram"}, {"mzML", *NESTED}):
        check_nesting(element, path)
        is_mzml |= element.tag == "mzML"
    if not is_mzml:
        raise InputError(f"{path} is XML but not imzML; export the spectra again")
    if not (found := companions(path)):
        raise InputError(f"{path} needs {path.with_suffix('.ibd').name} beside it")
    image = openms().OnDiscImzMLExperiment()
    with parsing(path, "imzML"):
        image.open(str(path), str(found[0]))
        uuid = bytes.fromhex(re.sub("[{}-]", "", image.getImzMLMeta().uuid))
    # The two files of a pair share a UUID; some writers swap its first bytes.
    with found[0].open("rb") as file:
        if uuid and sorted(uuid) != sorted(file.read(16)):
            raise damaged(found[0], f"it does not belong to {path.name}")
    for position in range(image.size()):
        pixel = image.getIndex(position)
        decode = partial(_decode, found[0], image, position)
        yield Scan(path, decode, {"spot": f"x{pixel.x}y{pixel.y}"})


def _decode(ibd: Path, image: Any, position: int) -> tuple[Array, Array]:
    pixel = image.getIndex(position)
    limits.check_points(max(pixel.mz_length, pixel.int_length), ibd)
    with parsing(ibd, "the numbers of its imzML file"):
        mz, intensity = image.getSpectrum(position).get_peaks()
    if not len(mz) == pixel.mz_length == pixel.int_length:
        raise miscounted(ibd, pixel.mz_length)
    return mz, intensity
