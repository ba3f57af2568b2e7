"""A site of the DRIAMS collection (Weis et al. 2022).

Each spectrum is there up to three times, as ``raw/YEAR/CODE.txt``, under ``preprocessed`` and under
``binned_6000``. ``id/YEAR/YEAR_clean.csv`` gives each code's species and resistances.
"""

import re
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.sheet import read_sheet
from msclassify.phrases import listing

_FORMS = re.compile(r"raw|preprocessed|binned_\d+")
_SEVERAL_RESULTS = re.compile(r"[RIS]\(\d+\)(, ?[RIS]\(\d+\))*")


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


def without_conflicts(sheet: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """A drug that was tested several times has a cell such as ``R(1), S(1)``. Results that differ
    are no class.
    """
    sheet, counts = sheet.copy(), {}
    for name in sheet:
        several = filter(_SEVERAL_RESULTS.fullmatch, sheet[name].unique())
        results = {cell: set(re.findall("[RIS]", cell)) for cell in several}
        settled = {cell: "".join(own) if len(own) == 1 else "" for cell, own in results.items()}
        if count := sheet[name].isin([cell for cell in settled if not settled[cell]]).sum():
            counts[name] = count
        sheet[name] = sheet[name].replace(settled)
    drugs = listing((f"{name} ({count:,})" for name, count in counts.items()), 10)
    message = f"Results that conflict, such as R(1), S(1), count as unknown: {drugs}."
    return sheet, [Finding(kind="sheet", message=message)] if counts else []


def _by_code(path: Path) -> pd.DataFrame:
    if "code" not in (table := read_sheet(path)):
        raise InputError(
            f"{path} has no column 'code' to name the spectra", "download it again", file=path
        )
    table = table[[name for name in table if not name.startswith("Unnamed: ")]]
    return table.drop_duplicates("code").set_index("code")
