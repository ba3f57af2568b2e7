"""Arguments that several commands take."""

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
Label = Annotated[str | None, option("Study", "COLUMN", "The column of classes. Default: class.")]
Classes = Annotated[str | None, option("Study", "A,B", "Use only these classes.")]
Merge = Annotated[list[str] | None, option("Study", "A=B", "Count class A as B. Repeatable.")]
Where = Annotated[
    list[str] | None, option("Study", "COLUMN=VALUE", "Use only these rows. Repeatable.")
]
Group = Annotated[
    str | None, option("Study", "COLUMN|none", "The column of subjects. Default: inferred.")
]
Batch = Annotated[
    str | None, option("Study", "COLUMN|none", "The column of batches. Default: inferred.")
]
Order = Annotated[
    str | None,
    option("Study", "COLUMN|none", "The run order; none vouches for it. Default: inferred."),
]
Confounders = Annotated[
    str | None,
    option(
        "Study", "A,B|none", "Columns that the panel must add to. Default: age, sex, storage time."
    ),
]
Prevalence = Annotated[
    float | None, option("Study", "SHARE", "Of the positive class, for PPV, NPV and probabilities.")
]
Jobs = Annotated[int | None, option("Computing", "N", "Cores to use. Default: all.")]
Scheduler = Annotated[str | None, option("Computing", "ADDRESS", "Run on this Dask cluster.")]


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    """Without those that were left at their defaults."""
    return {
        name: value for name, value in arguments.items() if value is not None and value is not False
    }
