"""imzML: one spectrum a pixel, read from the ``.ibd`` file on request."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.spectra import binary, mzml_arrays
from msclassify.io.spectra.mzml import Preamble, value
from msclassify.io.spectra.mzml_arrays import Terms
from msclassify.io.spectra.scan import Scan, damaged


def companions(path: Path) -> list[Path]:
    """The file that holds the numbers, if there is one."""
    plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    return [p for p in (plain.with_suffix(".ibd"), plain.with_suffix(".IBD")) if p.is_file()][:1]


def scans(path: Path) -> Iterator[Scan]:
    """The pixels, named x1y1 and so on, and x1y1z2 from the second layer on."""
    preamble, ibd = Preamble(path), None
    for spectrum, terms in preamble.spectra():
        ibd = ibd or _own_ibd(preamble)
        x, y, z = (value(terms, f"IMS:100005{axis}").strip() for axis in range(3))
        spot = f"x{x}y{y}" + (f"z{z}" if z not in ("", "0", "1") else "") if x and y else ""
        decode = partial(preamble.arrays, spectrum, partial(_external, path, ibd))
        known = {"spot": spot, "id": None if spot else spectrum.get("id")}
        yield Scan(path, decode, known | preamble.kind(terms))


def _own_ibd(preamble: Preamble) -> Path:
    if not (found := companions(preamble.path)):
        raise InputError(
            f"{preamble.path} needs {preamble.path.with_suffix('.ibd').name} beside it"
        )
    uuid = re.sub(r"[{}\s-]", "", value(preamble.content, "IMS:1000080"))
    start = _read(found[0], 0, 16)
    # The two files of a pair share a UUID; some writers swap its first bytes.
    if re.fullmatch("[0-9a-fA-F]{32}", uuid) and sorted(bytes.fromhex(uuid)) != sorted(start):
        raise InputError(
            f"{found[0]} does not belong to {preamble.path.name}", "copy the pair again"
        )
    return found[0]


def _external(path: Path, ibd: Path, _: Element, terms: Terms) -> Floats:
    count = binary.stated_count(value(terms, "IMS:1000103"), path)
    offset, size = value(terms, "IMS:1000102").strip(), value(terms, "IMS:1000104").strip()
    if not re.fullmatch(r"-?\d{1,18}", offset) or not re.fullmatch(r"\d{0,18}", size):
        raise damaged(path, "an array has no place in the .ibd file")
    # Some writers let an offset past 2 GiB overflow 32 bits.
    start = int(offset) % 2**32 if offset.startswith("-") else int(offset)
    size_bytes = mzml_arrays.plain_size(terms, count) or int(size or 0)
    limits.check_unpacked(size_bytes, ibd)
    values = mzml_arrays.decode(_read(ibd, start, size_bytes), terms, count, ibd)
    if len(values) != count:
        raise damaged(ibd, f"an array does not hold the {count:,} values stated")
    return values


def _read(ibd: Path, offset: int, size_bytes: int) -> bytes:
    try:
        if size_bytes and offset + size_bytes > ibd.stat().st_size:
            raise damaged(ibd, "it ends before its last spectrum")
        with ibd.open("rb") as file:
            file.seek(offset)
            return file.read(size_bytes)
    except OSError as error:
        raise InputError(f"{ibd} cannot be read ({error.strerror})") from error
