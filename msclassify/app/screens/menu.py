"""A menu that says what happens while nothing is chosen."""

from collections.abc import Iterable, Mapping

from nicegui import ui

from msclassify.config.file import one_or_more


class Menu(ui.select):
    """``offered`` may give each value a title. If it is ``open_ended``, others can be typed."""

    def __init__(
        self,
        title: str,
        offered: Iterable[str] | Mapping[str, str],
        chosen: list[str],
        default: str,
        several: bool,
        open_ended: bool,
    ) -> None:
        self._offered, self._default = _titled(offered), default
        super().__init__(
            self._offered | {each: each for each in chosen if each not in self._offered},
            label=title,
            value=chosen if several else next(iter(chosen), None),
            multiple=several,
            clearable=True,
            new_value_mode="add-unique" if open_ended else None,
            on_change=self._say_if_empty,
        )
        self._say_if_empty()

    @property
    def chosen(self) -> list[str]:
        """In the order in which they were clicked."""
        return one_or_more(self.value)

    def offer(self, offered: Iterable[str] | Mapping[str, str]) -> None:
        """What is chosen stays if it is still on offer."""
        if (titled := _titled(offered)) != self._offered:
            self._offered, kept = titled, [each for each in self.chosen if each in titled]
            self.set_options(dict(titled), value=kept if self.multiple else next(iter(kept), None))

    def _say_if_empty(self) -> None:
        if self.chosen:
            self.props(remove="display-value").classes(remove="unset")
        else:
            self.classes("unset").props["display-value"] = self._default


def _titled(values: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    return dict(values) if isinstance(values, Mapping) else {each: each for each in values}
