"""A site of the DRIAMS collection (Weis et al. 2022).

Each spectrum is there up to three times, as ``raw/YEAR/CODE.txt``, under ``preprocessed`` and under
``binned_6000``. ``id/YEAR/YEAR_clean.csv`` gives each code's species and resistances.
"""

import re
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.sheet import read_sheet

_FORMS = re.compile(r"raw|preprocessed|binned_\d+")


def forms_in(folder: Path) -> list[str]:
    """The folders of spectra, the least processed first, if ``folder`` is such a site."""
    names = ["raw", "preprocessed", *sorted(p.name for p in folder.glob("binned_*"))]
    found = [name for name in names if _FORMS.fullmatch(name) and (folder / name).is_dir()]
    by_year = [name for name in found if any((folder / name).glob("[12][0-9][0-9][0-9]/*.txt*"))]
    return by_year if len(by_year) > 1 or id_tables(folder) else []


def site_of(input: Path) -> Path | None:
    """The site that ``input`` is, or of which it is one form or one year."""
    for depth, folder in enumerate([input, *input.parents][:3]):
        if (not depth or _FORMS.fullmatch(input.parts[-depth])) and forms_in(folder):
            return folder
    return None


def id_tables(site: Path) -> list[Path]:
    """One for each year."""
    return sorted(site.glob("id/*/[!.]*_clean.csv"))


def id_sheet(site: Path) -> pd.DataFrame:
    """The years' tables as one sheet, with what ``YEAR_strat.csv`` adds, such as the patient."""
    years = []
    for path in id_tables(site):
        table = _by_code(path)
        if (strata := path.with_name(path.name.replace("_clean", "_strat"))).is_file():
            more = _by_code(strata)
            table = table.join(more[[name for name in more if name not in table]])
        years.append(table)
    sheet = pd.concat(years).fillna("").replace("-", "")  # A dash is a drug that was not tested.
    sheet = sheet[~sheet.index.duplicated()].reset_index()
    return sheet.set_axis(pd.RangeIndex(2, len(sheet) + 2, name="row"))


def _by_code(path: Path) -> pd.DataFrame:
    if "code" not in (table := read_sheet(path)):
        raise InputError(
            f"{path} has no column 'code' to name the spectra", "download it again", file=path
        )
    table = table[[name for name in table if not name.startswith("Unnamed: ")]]
    return table.drop_duplicates("code").set_index("code")
