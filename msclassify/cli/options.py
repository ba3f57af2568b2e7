"""Arguments that several commands take.

The app builds its forms from these declarations: the metavar decides the kind of field.
"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def option(group: str, metavar: str, help: str, *names: str) -> Any:
    """An option that takes a value, listed under the heading ``group``."""
    return Option(*names, metavar=metavar, help=help, rich_help_panel=group, show_default=False)


Input = Annotated[
    Path,
    Argument(
        metavar="INPUT",
        help="A folder or archive of spectra, a sample sheet, the output of process, or a table.",
        show_default=False,
    ),
]
Model = Annotated[
    Path,
    Argument(metavar="MODEL", help="A model.h5, or the folder of discover.", show_default=False),
]
OutFolder = Annotated[Path, option("Files", "DIR", "The folder for the results.", "--out", "-o")]
OutFile = Annotated[Path, option("Files", "FILE", "The file to write.", "--out", "-o")]
Samples = Annotated[
    list[Path] | None,
    option(
        "Files", "SHEET", "A sample sheet. Repeatable. Default: samples.csv in or beside INPUT."
    ),
]
Columns = Annotated[
    str | None,
    option("Files", "mz=N,intensity=N", "By number or header, for text files that do not say."),
]
ConfigFile = Annotated[
    Path | None, option("Files", "FILE", "Settings in TOML. Options override them.")
]
Orientation = Annotated[
    str | None,
    option(
        "Files", "LAYOUT", "samples-in-rows or samples-in-columns, if a table does not show it."
    ),
]
Force = Annotated[
    bool, Option("--force", help="Replace existing results.", rich_help_panel="Files")
]
Label = Annotated[
    str | None, option("Study", "COLUMN", "What is to be told apart. Default: class.")
]
Classes = Annotated[
    str | None, option("Study", "CLASS,...", "Use only these classes. Default: all.")
]
Merge = Annotated[
    list[str] | None, option("Study", "A=B", "Count class A as B, such as I as R. Repeatable.")
]
ModelClasses = Annotated[
    str | None, option("Study", "CLASS,...", "Use only these classes. Default: as the model did.")
]
ModelMerge = Annotated[
    list[str] | None,
    option("Study", "A=B", "Count class A as B. Repeatable. Default: as the model did."),
]
Where = Annotated[
    list[str] | None,
    option("Study", "COLUMN=VALUE", "Use only these rows. Repeatable. Default: all."),
]
Group = Annotated[
    str | None,
    option("Study", "COLUMN|none", "Subjects, which are never split. Default: inferred."),
]
Batch = Annotated[
    str | None,
    option("Study", "COLUMN|none", "Batches, such as plates or days. Default: inferred."),
]
Order = Annotated[
    str | None,
    option("Study", "COLUMN|none", "The run order; none vouches for it. Default: inferred."),
]
Confounders = Annotated[
    str | None,
    option(
        "Study", "COLUMN,...|none", "What the panel must add to. Default: age, sex, storage time."
    ),
]
Prevalence = Annotated[
    float | None, option("Study", "SHARE", "Of the positive class, for PPV, NPV and probabilities.")
]
Jobs = Annotated[int | None, option("Computing", "N", "Cores to use. Default: all.")]
Scheduler = Annotated[str | None, option("Computing", "ADDRESS", "Run on this Dask cluster.")]


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    """As the Python functions take them, without those that were left at their defaults."""
    kept = {name: v for name, v in arguments.items() if v is not None and v is not False}
    if isinstance(labels := kept.get("label"), list) and len(labels) == 1:
        kept["label"] = labels[0]
    with suppress(KeyError, ValueError):
        kept["identical"] = float(kept["identical"])
    return kept
