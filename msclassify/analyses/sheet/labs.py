"""Equal names in different folders: each lab has its own patient 1, but each plate has not."""

import re

import pandas as pd

from msclassify.finding import Finding
from msclassify.io.headers import meaning
from msclassify.phrases import listing

_LAB = r"(?:lab|laboratory|site|cent(?:re|er)|hospital|clinic|institute|institution)"
_HEADER = re.compile(rf"(?i){_LAB}[\W_]*(?:id|no|name|code)?")
_FOLDER = re.compile(rf"(?:^|[\W_])(?i:{_LAB})(?![a-z]{{2}})")


def kept_apart(sheet: pd.DataFrame, columns: list[str]) -> tuple[pd.DataFrame, list[Finding]]:
    """Among ``columns``, a sample or subject that several labs have gets its lab's name in front.

    Without a word that says "lab", equal names stay one, as parting a subject would leak.
    """
    if "file" not in sheet:
        return sheet, []
    folders = pd.DataFrame([file.split("/")[:-1] for file in sheet["file"]], sheet.index).fillna("")
    folders = folders.loc[:, folders.nunique() > 1]
    labs = [
        sheet[name]
        for name in sheet
        if _HEADER.fullmatch(name) and any(folders[j].eq(sheet[name]).all() for j in folders)
    ]
    # A folder that the pattern calls something else, such as {batch}, is no lab.
    unnamed = [
        folders[j] for j in folders if not any(folders[j].eq(sheet[c]).all() for c in columns)
    ]
    labs += [level for level in unnamed if all(map(_FOLDER.search, level))]
    # Equal numbers in several classes are for the design to judge.
    unnamed = [level for level in unnamed if not level.eq(sheet.get("class", "")).all()]
    if not (places := labs or unnamed):
        return sheet, []
    findings = []
    for name in columns:
        if name != "sample" and meaning(name) not in ("subject", "strain"):
            continue
        cells = sheet[name]
        shared = (places[0].groupby(cells).transform("nunique") > 1) & (cells != "")
        if not shared.any():
            continue
        found = f"The same {name} ({listing(cells[shared].unique(), 3)}) is in the folders "
        found += listing(places[0][shared].unique(), 3)
        if labs:
            sheet = sheet.assign(**{name: cells.mask(shared, places[0] + "/" + cells)})
            message = f"{found}. Each lab's is kept apart, as {sheet[name][shared].iloc[0]}."
        else:
            message = (
                f"{found}, and counts as one. If these are labs, --pattern can call them {{lab}}."
            )
        findings.append(Finding(kind="sheet", message=message))
    return sheet, findings
