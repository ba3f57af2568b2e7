"""Feature tables as AnnData files, written and read with h5py alone."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.atomic import replacing
from msclassify.io.elements import encode, read_element, read_frame, write_element
from msclassify.io.hdf5 import check_stamp, format_of, open_hdf5, read_whole, stamp
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.table import FeatureTable

FORMAT, VERSION = "msclassify-features", 2
_NOT_ORIGIN = ("format", "format_version", "provenance")


def write_h5ad(path: Path, table: FeatureTable) -> None:
    """Write a table with its provenance and origin."""
    provenance = json.dumps(table.provenance, default=lambda value: value.tolist())
    ours = {"format": FORMAT, "format_version": VERSION, "provenance": provenance, **table.origin}
    members = {
        "X": table.X,
        "obs": table.samples,
        "var": table.features,
        "uns": {"msclassify": ours},
        **{name: {} for name in ("layers", "obsm", "varm", "obsp", "varp")},
    }
    with replacing(path) as partial, create_hdf5(partial) as file:
        stamp(file, FORMAT, VERSION)
        encode(file, "anndata")
        for name, value in members.items():
            write_element(file, name, value)


def origin_in(uns: Mapping[str, Any]) -> dict[str, object]:
    """A table's origin. It is in ``uns``, which other tools keep when they save the file again."""
    ours = uns.get("msclassify", {})
    if ours.get("format_version", 0) > VERSION:
        raise InputError("the table is from a newer msclassify than this one", "upgrade msclassify")
    return {name: value for name, value in ours.items() if name not in _NOT_ORIGIN}


def is_feature_store(path: Path) -> bool:
    """Whether a file is a ``features.h5ad`` of ours, rather than another tool's table."""
    return path.suffix.lower() == ".h5ad" and format_of(path) == FORMAT


def read_h5ad(path: Path) -> FeatureTable:
    """``X``, ``obs`` and ``var`` of any tool's file, with the types that the columns have there."""
    with open_hdf5(path) as file:
        provenance = None
        if file.attrs.get("format") == FORMAT:
            check_stamp(file, FORMAT, VERSION)
            provenance = json.loads(read_whole(file["uns/msclassify/provenance"]))
        if "X" not in file:
            raise InputError(
                f"{path} has no matrix X", "save the values to analyse as X", file=path
            )
        if isinstance(file["obs"], h5py.Dataset):
            raise InputError(
                f"{path} is from anndata before 0.7", "save it with a newer anndata", file=path
            )
        X = _read_matrix(file["X"], path)
        samples, features = read_frame(file["obs"]), read_frame(file["var"])
        if X.shape != (len(samples), len(features)):
            raise ValueError("X does not match obs and var")
        ours = read_element(file["uns/msclassify"]) if "uns/msclassify" in file else {}
        return FeatureTable(X, samples, features, provenance, origin_in({"msclassify": ours}))


def _read_matrix(node: h5py.Group | h5py.Dataset, path: Path) -> Floats:
    dense = isinstance(node, h5py.Dataset)
    rows, columns = map(int, node.shape if dense else node.attrs["shape"])
    limits.check_table(rows, columns, path)
    if dense:
        return np.asarray(read_whole(node), dtype=np.float64)
    from scipy import sparse

    layout = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}
    data, indices, starts = (read_whole(node[name]) for name in ("data", "indices", "indptr"))
    matrix = layout[node.attrs["encoding-type"]](
        (data.astype(np.float64), indices, starts), shape=(rows, columns)
    )
    matrix.check_format()  # toarray trusts the indices
    return np.asarray(matrix.toarray(order="C"))
