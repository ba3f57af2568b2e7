"""What every screen has: the menu, its address, and the ways to ask and to complain."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from nicegui import ui

from msclassify.app.studies import Study, all_studies
from msclassify.app.wording import as_sentence, on_screen
from msclassify.app.workspace import Workspace
from msclassify.errors import InputError
from msclassify.version import __version__

OF_A_STUDY = {
    "study": ("What was read", "fact_check"),
    "sheet": ("Sample sheet", "table_chart"),
    "spectra": ("Spectra", "ssid_chart"),
    "quality": ("PCA and quality", "scatter_plot"),
    "analyse": ("Analyse", "play_circle"),
}


@dataclass(frozen=True)
class Visit:
    """One screen in one tab. Its address says all that it shows, so a reload gives the same."""

    workspace: Workspace
    query: dict[str, str]
    current: Study | None

    @property
    def study(self) -> Study:
        """The study at hand."""
        if self.current is None:
            raise _no_study(self.query)
        return self.current

    def address(self, screen: str, **query: str) -> str:
        """Of another screen, for the same study unless another is named."""
        query = ({"study": self.current.name} if self.current else {}) | query
        return f"./{screen}" + f"?{urlencode(query)}" * bool(query)

    def go(self, screen: str, **query: str) -> None:
        """Leave for another screen."""
        ui.navigate.to(self.address(screen, **query))

    def file(self, name: str) -> str:
        """The address of a file in the workspace."""
        return f"./file/{quote(name)}"

    def worded(self, message: object) -> str:
        """One of the library's messages, in the words of the screens."""
        return on_screen(message, self.workspace)

    def sentence(self, error: object) -> str:
        """The same for an error."""
        return as_sentence(error, self.workspace)

    @contextmanager
    def complaining(self) -> Iterator[None]:
        """Within the block, what the user can mend is shown in a box."""
        try:
            yield
        except (InputError, OSError) as error:
            with box("That did not work") as dialog:
                ui.label(self.sentence(error)).props("role=alert")
                with ui.row().classes("actions"):
                    ui.button("OK", on_click=dialog.close).props("autofocus")


def _no_study(query: dict[str, str]) -> InputError:
    name = query.get("study")
    cause = f"there is no study “{name}” in this folder" if name else "no study is open"
    return InputError(cause, "choose one under Open a study")


@contextmanager
def framed(workspace: Workspace, query: dict[str, str], entry: str) -> Iterator[Visit]:
    """Yield the visit, with the main area ready to be filled."""
    studies = all_studies(workspace)
    named = [study for study in studies if study.name == query.get("study")]
    visit = Visit(workspace, query, next(iter(named if "study" in query else studies), None))

    def item(screen: str, text: str, icon: str) -> None:
        with ui.link(target=visit.address(screen)).classes("item") as link:
            ui.icon(icon)
            ui.label(text)
        if screen == entry:
            link.props("aria-current=page")

    with ui.element("nav").props('aria-label="Screens"'):
        ui.label("msclassify").classes("brand")
        item("", "Open a study", "folder_open")
        if visit.current is not None:
            ui.label(visit.current.name).classes("section")
            for screen, (text, icon) in OF_A_STUDY.items():
                item(screen, text, icon)
        ui.label("All studies").classes("section")
        item("results", "Results", "assignment")
        item("routine", "Classify a plate", "apps")
        ui.label(f"Version {__version__}. For research, not for diagnosis.").classes("foot")
    with ui.element("div").classes("screen"):
        if query.get("study") and not named and entry not in OF_A_STUDY:  # Those say so themselves.
            alert(visit.sentence(_no_study(query)))
        try:
            yield visit
        except (InputError, OSError) as error:
            alert(visit.sentence(error))


def heading(text: str, level: int = 1) -> None:
    """The first-level one also names the tab."""
    ui.label(text).classes(f"h{level}").props(f"role=heading aria-level={level}")
    if level == 1:
        ui.page_title(f"{text} - msclassify")


def soft(text: str = "") -> ui.label:
    """An explanation."""
    return ui.label(text).classes("soft")


def alert(text: str) -> None:
    """Something that stands in the way."""
    ui.label(text).classes("verdict confounded").props("role=alert")


def bullets(lines: list[str], most: int = 30) -> None:
    """A list of sentences."""
    with ui.element("ul"):
        for line in lines[:most] + [f"And {len(lines) - most:,} more."] * (len(lines) > most):
            with ui.element("li"):
                ui.label(line)


def tile(name: str, value: str, note: str = "") -> None:
    """One large number."""
    with ui.element("div").classes("tile"):
        ui.label(name)
        ui.label(value).classes("value")
        if note:
            soft(note)


def link_button(text: str, address: str, primary: bool = False, new_tab: bool = False) -> None:
    """A link that looks like a button."""
    ui.link(text, address, new_tab=new_tab).classes("button primary" if primary else "button")


@contextmanager
def table(*headers: str) -> Iterator[None]:
    """Fill it with ``row``."""
    with ui.element("table").classes("plain"):
        with ui.element("thead"), ui.element("tr"):
            for header in headers:
                with ui.element("th"):
                    ui.label(header)
        with ui.element("tbody"):
            yield


def cells(*texts: str) -> None:
    """Some cells of a table's row."""
    for text in texts:
        with ui.element("td"):
            ui.label(text)


@contextmanager
def box(title: str, classes: str = "") -> Iterator[ui.dialog]:
    """A dialog, open once the block ends. Escape closes it."""
    with ui.context.client.content:
        dialog = ui.dialog().props("transition-duration=0")
    dialog.props["aria-label"] = title
    dialog.on("hide", dialog.delete)
    with dialog, ui.card().classes(f"box {classes}"):
        heading(title, 2)
        yield dialog
    dialog.open()


def retitle(dialog: ui.dialog, title: str) -> None:
    """Of a ``box``."""
    label = next(each for each in dialog.descendants() if isinstance(each, ui.label))
    label.text = dialog.props["aria-label"] = title


async def agrees(title: str, text: str, action: str) -> bool:
    """Ask before something is replaced or given up."""
    with box(title) as dialog:
        ui.label(text)
        with ui.row().classes("actions"):
            ui.button("Keep it", on_click=lambda: dialog.submit(False)).props("outline autofocus")
            ui.button(action, on_click=lambda: dialog.submit(True))
    return bool(await dialog)


def once(button: ui.button, action: Callable[[], object]) -> None:
    """The second half of a double-click would act on whatever the first has put in its place."""
    button.on("click", action, js_handler="(event) => event.detail < 2 && emit()")


@contextmanager
def busy(button: ui.button) -> Iterator[None]:
    """A second click does nothing until the block ends."""
    button.props("loading").disable()
    try:
        yield
    finally:
        button.props(remove="loading").enable()
