"""A library's file: its references and what was fitted to them, as plain arrays."""

from pathlib import Path

from msclassify.analyses.library.fitting import with_limits
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.io.atomic import replacing
from msclassify.io.hdf5 import check_stamp, open_hdf5, stamp
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.parallel import one_blas_thread
from msclassify.store.records import read_record, write_record

FORMAT, VERSION = "msclassify-library", 2


def write_library(path: Path, library: FrozenLibrary) -> None:
    """Write the file whole, or leave the earlier one as it is. A link to it stays a link."""
    with replacing(path.resolve()) as partial, create_hdf5(partial) as file:
        stamp(file, FORMAT, VERSION)
        write_record(file, "library", library)


def read_library(path: Path) -> FrozenLibrary:
    """Read a library. Nothing in the file is run. One of version 1 learns today's limits."""
    with open_hdf5(path) as file:
        version = check_stamp(file, FORMAT, VERSION)
        library = read_record(file["library"])
        if not isinstance(library, FrozenLibrary):
            raise ValueError("it holds no library")
        if library.profiles.shape[0] != len(library.entries):
            raise ValueError("its profiles are not those of its entries")
        if version < VERSION:
            with one_blas_thread():
                library = with_limits(library)
        if any(len(rank.groups) != len(library.entries) for rank in library.ranks):
            raise ValueError("its groups are not those of its entries")
    return library
