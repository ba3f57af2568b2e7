"""Which program wrote a table, by what its first rows hold."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io.rows import WORKBOOKS, Row, clean, read_rows, split_rows, table_delimiter
from msclassify.io.spectra.text_layout import first_lines
from msclassify.io.tables.grid import tab_rows, trimmed
from msclassify.io.tables.software import sections
from msclassify.io.tables.software.layouts import LAYOUTS, REFUSED, Layout, headed
from msclassify.io.tables.software.sections import Section
from msclassify.io.text import suffix

Cutter = Callable[[Iterator[Row]], Section]
"""Takes the rows that follow the first ones."""
ROWS_TO_JUDGE, _CELLS_TO_JUDGE = 20, 400


def recognized(head: list[Row], path: Path) -> Cutter | None:
    """None unless these first rows are those of a known program. Titles may stand above."""
    for i, (_, cells) in enumerate(head):
        if cells[0].strip() == "MTD" and "".join(cells[1:2]).strip().startswith("mzTab-"):
            return lambda rest: sections.mztab(chain(head, rest), path)
        if cells[0].lstrip().startswith("#METABOLOMICS WORKBENCH"):
            return lambda rest: sections.mwtab(chain(head, rest), path)
        # Most rows are of numbers, and may be very long.
        if sum(cell[:1].isalpha() for cell in cells[:_CELLS_TO_JUDGE]) < 2:
            continue
        header = trimmed(list(map(clean, cells)))
        layout = next((each for each in LAYOUTS if _fits(each, header)), None)
        for needs, what, remedy in REFUSED:
            if not (layout and layout.sample) and all(headed(name, header) for name in needs):
                return partial(_refuse, InputError(f"{path} is {what}", remedy, file=path))
        if layout:
            return partial(_below, Section(layout, header, head[i + 1 :]))
    return partial(sections.wide_olink, head, path=path) if sections.is_wide_olink(head) else None


def is_of_software(path: Path) -> bool:
    """Whether a text file or workbook is such a table, judged from its beginning."""
    try:
        if suffix(path) in WORKBOOKS:
            rows = read_rows(path)
        else:
            text = "\n".join(first_lines(path))
            rows = tab_rows(text) if table_delimiter(text) == "\t" else split_rows(text, path)
        return recognized(list(islice(rows, ROWS_TO_JUDGE)), path) is not None
    except InputError:
        return False


def _fits(layout: Layout, header: list[str]) -> bool:
    needs = [*layout.needs, "|".join(layout.feature), *filter(None, [layout.sample])]
    return all(headed(name, header) for name in needs) and any(
        headed(quantity.header, header) for quantity in layout.quantities
    )


def _below(section: Section, rest: Iterator[Row]) -> Section:
    return section._replace(rows=chain(section.rows, rest))


def _refuse(error: InputError, rest: Iterator[Row]) -> Section:
    raise error
