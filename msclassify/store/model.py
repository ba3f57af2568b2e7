"""model.h5: a frozen model as plain arrays."""

from pathlib import Path

from msclassify.core import forms
from msclassify.io.atomic import replacing
from msclassify.io.hdf5 import check_stamp, open_hdf5, stamp
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.model import FrozenModel
from msclassify.store.records import read_record, write_record

FORMAT, VERSION = "msclassify-model", 3


def write_model(path: Path, model: FrozenModel) -> None:
    """Write the file whole, or not at all."""
    with replacing(path) as partial, create_hdf5(partial) as file:
        stamp(file, FORMAT, VERSION)
        write_record(file, "model", model)


def read_model(path: Path) -> FrozenModel:
    """Read a model. Nothing in the file is run."""
    forms.register_all()
    with open_hdf5(path) as file:
        version, model = check_stamp(file, FORMAT, VERSION), read_record(file["model"])
        if not isinstance(model, FrozenModel):
            raise ValueError("it holds no model")
        if version == 1:
            # Its text has no checksum. Damage that would fail later fails here, with a message.
            model.describe()
            settings = model.validation["provenance"]["settings"]["discover"]
            if not {"label", "prevalence"} <= set(settings):
                raise ValueError("its settings are incomplete")
    return model
