"""The page of calls: one HTML file that needs nothing else, and is made to be printed."""

import os
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from msclassify.dataset.measurements import EXCLUDED
from msclassify.errors import InputError
from msclassify.report.style import COLOURS
from msclassify.report.templating import new_environment
from msclassify.results.call_list import CallList, LabelCalls
from msclassify.results.plate import Plate
from msclassify.version import __version__

NO_CALL, NOT_USED, SHARED = "?", "×", "+"
#: White text is too faint on the others.
_DARK = ("#0072B2", "#222222")


@dataclass(frozen=True)
class Mark:
    """How a spot is drawn. The ``sign`` tells calls apart in grey print too."""

    sign: str
    meaning: str
    fill: str = "#fff"
    ink: str = "#1d2329"


@dataclass(frozen=True)
class Spot:
    """A used position of a plate map. ``row`` is that of its first sample among the calls."""

    mark: Mark
    title: str
    row: int


MIXED = Mark("&", "a mixture", "#fff3d6")


def marks_of(part: LabelCalls) -> dict[str | None, Mark]:
    """The mark of each class, and under None that for no call."""
    marks: dict[str | None, Mark] = {}
    initials = [name[:1].upper() for name in part.names]
    telling = len(set(initials)) == len(initials) and all(map(str.isalnum, initials))
    for number, name in enumerate(part.names):
        fill = COLOURS[number % len(COLOURS)]
        sign = initials[number] if telling else str(number + 1)
        marks[name] = Mark(sign, name, fill, "#fff" if fill in _DARK else "#000")
    return marks | {None: Mark(NO_CALL, "no call")}


def plate_map(result: CallList, part: LabelCalls, plate: Plate) -> dict[str, Spot]:
    """The used spots of a plate, by position."""
    marks, order = marks_of(part), {sample: row for row, sample in enumerate(part.calls)}
    samples, problems = (result.measurements[name].to_numpy() for name in ("sample", EXCLUDED))
    spots = {}
    for place, rows in plate.spots.items():
        calls = [part.calls[sample] for sample in dict.fromkeys(samples[rows])]
        mark = MIXED if calls[0].components else marks[calls[0].name]
        if len({call.name or call.components for call in calls}) > 1:
            mark = Mark(SHARED, "several samples, with different calls")
        elif calls[0].name is not None and all(problems[rows]):
            mark = Mark(NOT_USED, "not used; the sample's other spots gave its call")
        told = "; ".join(f"{call.sample}: {call.name or call.status}" for call in calls)
        spots[place] = Spot(mark, f"{place} {told}", order[calls[0].sample])
    return spots


def calls_page(result: CallList, source: str, table: str, input: str) -> str:
    """The arguments name the model or library, the CSV file, and what was measured."""
    return (
        new_environment()
        .get_template("calls.html")
        .render(
            r=result,
            marks_of=marks_of,
            mixed=MIXED,
            plate_map=plate_map,
            source=source,
            table_name=table,
            input=input,
            version=__version__,
            today=date.today().isoformat(),
        )
    )


def shows_calls(path: Path) -> bool:
    """Whether a file is such a page."""
    page = path.read_bytes()
    return b"<title>Calls</title>" in page and b"<footer>Made by msclassify" in page


def page_beside(out: Path) -> Path:
    """Where the mirror plots go."""
    if out.is_dir() or out.suffix.lower() == ".html":
        raise InputError(
            "the output is a table, with the page beside it", f"name a .csv, not {out}"
        )
    return out.with_suffix(".html")


def short_path(path: object) -> str:
    """With its folder, since every panel's file is called model.h5."""
    return "/".join(Path(path).parts[-2:]) if isinstance(path, str | os.PathLike) else ""
