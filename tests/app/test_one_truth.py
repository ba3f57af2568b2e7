"""Edits in two tabs and on disk, saves, reloads and restarts, in seeded order.

``Lab`` says in plain dictionaries what must happen. The same walk is taken with the editor's
logic alone, many times, and once in a browser.
"""

import csv
import random
import re
import shutil
from collections import Counter
from contextlib import ExitStack, nullcontext
from copy import deepcopy

import pytest

from msclassify.app import runs
from msclassify.app.runs import all_runs
from msclassify.app.sheet_editing import Editing
from msclassify.app.studies import all_studies, open_study
from msclassify.app.workspace import Workspace
from msclassify.errors import InputError
from msclassify.io.study import find_study

COLUMNS = ["file", "class", "note"]
ACTIONS = {
    "type": 8,
    "leave_out": 1,
    "undo": 2,
    "save": 4,
    "reload": 2,
    "edit_on_disk": 4,
    "delete_on_disk": 1,
    "restart": 1,
}


class Lab:
    """``disk`` has each file's cells. A step has each changed row, before and after."""

    def __init__(self, path, seed):
        self.path, self.random, self.seen = path, random.Random(seed), Counter()
        files = sorted(f"spectra/{each.name}" for each in (path.parent / "spectra").iterdir())
        self.disk = {file: {"class": "a", "note": ""} for file in files}
        self.steps, self.version, self.words = [{}], 0, 0
        self.write()

    def write(self):
        rows = [[file, *cells.values()] for file, cells in self.disk.items()]
        with self.path.open("w", newline="") as stream:
            csv.writer(stream).writerows([COLUMNS, *self.random.sample(rows, len(rows))])
        self.version += 1

    def as_it_stands(self, keep_mine=True):
        sheet, conflict = deepcopy(self.disk), False
        for file, (before, after) in self.steps[-1].items():
            now = self.disk.get(file)
            if now is None or after is None:
                torn = before is not None and (now or after or before) != before
                conflict |= torn
                if keep_mine or not torn:
                    sheet = {f: c for f, c in (sheet | {file: after}).items() if c}
                continue
            for column in (name for name in after if after[name] != before[name]):
                conflict |= (torn := now[column] != before[column])
                if keep_mine or not torn:
                    sheet[file][column] = after[column]
        return sheet, conflict

    def step(self, sheet):
        changed = (file for file in self.disk | sheet if self.disk.get(file) != sheet.get(file))
        self.steps.append({f: (deepcopy(self.disk.get(f)), sheet.get(f)) for f in changed})

    def cell(self, sheet):
        """Among a few rows, so that edits meet."""
        self.words += 1
        file = self.random.choice(sorted(sheet)[:3])
        return file, self.random.choice(COLUMNS[1:]), f"w{self.words}"

    def look(self, tab):
        tab.shown, tab.version = self.as_it_stands()[0], self.version
        tab.shows(*self.as_it_stands())

    def is_behind(self, tab):
        return (tab.shown, tab.version) != (self.as_it_stands()[0], self.version)

    def walk(self, tabs, count, restart):
        for tab in tabs:
            self.look(tab)
        for action in self.random.choices(list(ACTIONS), list(ACTIONS.values()), k=count):
            tab = self.random.choice(tabs)
            if action == "restart":
                restart()
                for each in tabs:
                    self.look(each)
            elif action.endswith("on_disk"):
                file, column, word = self.cell(self.disk)
                self.disk[file][column] = word
                if action == "delete_on_disk" and len(self.disk) > 6:
                    del self.disk[file]
                self.write()
            else:
                getattr(self, action)(tab)
                self.look(tab)
                self.settle(tab)
            self.seen[action] += 1
            # The commands read just this, whatever the app was asked to do.
            study = find_study(self.path.parent)
            assert study.sheet.set_index("file")[COLUMNS[1:]].to_dict("index") == self.disk
            study.close()

    def type(self, tab):
        (file, column, word), (sheet, conflict) = self.cell(tab.shown), self.as_it_stands()
        if sheet.get(file, {}).get(column) != tab.shown[file][column]:
            self.seen["edit refused"] += 1
            tab.type(file, column, word, "changed elsewhere too")
        elif conflict:
            tab.type(file, column, word, "first choose which to keep")
        else:
            tab.type(file, column, word, None)
            sheet[file][column] = word
            self.step(sheet)

    def leave_out(self, tab):
        (file, *_), (sheet, conflict) = self.cell(tab.shown), self.as_it_stands()
        if len(sheet) > 6 and not conflict and sheet.get(file) == tab.shown[file]:
            tab.leave_out(file)
            del sheet[file]
            self.step(sheet)
        else:
            tab.reload()

    def undo(self, tab):
        tab.reload()
        if len(self.steps) > 1:
            tab.undo()
            self.steps.pop()

    def reload(self, tab):
        tab.reload()

    def save(self, tab):
        sheet, conflict = self.as_it_stands()
        if self.is_behind(tab):
            self.seen["save refused"] += 1
            tab.save("so nothing was saved")
        elif conflict:
            tab.save("first choose which to keep")
        else:
            tab.save(None)
            self.seen["saved"] += sheet != self.disk
            self.version += sheet != self.disk
            self.disk, self.steps = sheet, [{}]

    def settle(self, tab):
        if self.as_it_stands()[1] and self.random.random() < 0.7:
            tab.settle(keep_mine := self.random.random() < 0.5)
            self.step(self.as_it_stands(keep_mine)[0])
            self.seen["conflict"] += 1
            self.look(tab)


class Logic:
    """A tab, without its screen."""

    def __init__(self, workspace):
        self.workspace = workspace
        self.reload()

    def reload(self):
        self.editing = Editing(all_studies(self.workspace)[0])

    def shows(self, sheet, conflict):
        assert self.editing.sheet.set_index("file").to_dict("index") == sheet
        assert bool(self.editing.clashes) == conflict

    def type(self, file, column, word, refusal):
        sheet = self.editing.sheet.copy()
        sheet.loc[sheet["file"] == file, column] = word
        with pytest.raises(InputError, match=refusal) if refusal else nullcontext():
            self.editing.change(sheet, "Typed.")

    def leave_out(self, file):
        sheet = self.editing.sheet
        self.editing.change(sheet[sheet["file"] != file].reset_index(drop=True), "Left out.")

    def undo(self):
        assert self.editing.move(forward=False)

    def settle(self, keep_mine):
        self.editing.settle(keep_mine)

    def save(self, refusal):
        with pytest.raises(InputError, match=refusal) if refusal else nullcontext():
            self.editing.save()


class Screen:
    """The same in a browser."""

    ROWS = """[...document.querySelectorAll('.ag-row')].map((row) =>
        [0, 1, 2].map((n) => row.querySelector(`[col-id=c${n}]`)?.innerText).join())"""

    def __init__(self, user):
        self._user = user

    @property
    def user(self):
        self._user.page.bring_to_front()  # A tab behind another is drawn once a second.
        return self._user

    @property
    def page(self):
        return self.user.page

    def open(self, address):
        self.address = address + "sheet"
        self.reload()

    def reload(self):
        self.user.visit(self.address)

    def shows(self, sheet, conflict):
        rows = sorted(",".join([file, *cells.values()]) for file, cells in sheet.items())
        self.page.wait_for_function(f"rows => {self.ROWS}.sort().join() == rows.join()", arg=rows)
        self.user.expect(self.user.button("Keep mine")).to_have_count(int(conflict))

    def click(self, file, column):
        row = self.page.locator(".ag-row", has_text=file)
        (cell := row.locator(f"[col-id=c{COLUMNS.index(column)}]")).click()
        return cell

    def type(self, file, column, word, refusal):
        cell = self.click(file, column)
        self.page.keyboard.press("Enter")
        cell.get_by_role("textbox").fill(word)
        self.page.keyboard.press("Enter")
        self.user.is_told(refusal) if refusal else self.user.sees(f"Typed “{word}”")

    def leave_out(self, file):
        self.click(file, "file")
        self.user.press("Leave out this row")

    def undo(self):
        self.user.press("Undo")
        self.user.sees("Undone")

    def settle(self, keep_mine):
        self.user.press("Keep mine" if keep_mine else "Keep the file's")

    def save(self, refusal):
        self.user.press("Save")
        if refusal:
            self.user.is_told(refusal)
            return
        with self.page.expect_navigation():
            self.user.press("Save and read again")
        self.reload()


@pytest.fixture
def lab_folder(tmp_path, simulated, run_here, monkeypatch):
    """With a study of twelve spectra that has been opened."""
    shutil.copytree(simulated / "later", tmp_path / "lab/study")
    monkeypatch.setattr(runs, "start", run_here)
    monkeypatch.setattr("msclassify.report.pictures.pictures_of", lambda drawings: [])
    open_study(workspace := Workspace.at(tmp_path / "lab"), "study")
    yield workspace
    for run in all_runs(workspace):
        run.cancel()


def test_no_change_is_lost_or_ignored(lab_folder):
    seen = Counter()
    for seed in range(4):
        all_studies(lab_folder)[0].history.clear()
        lab = Lab(lab_folder.root / "study/samples.csv", seed)
        tabs = [Logic(lab_folder), Logic(lab_folder)]
        lab.walk(tabs, 60, lambda tabs=tabs: [tab.reload() for tab in tabs])
        seen += lab.seen
    assert min(seen[name] for name in ("saved", "save refused", "edit refused", "conflict")) >= 5


def test_nor_in_a_browser_whose_server_restarts(lab_folder, user, serving):
    lab = Lab(lab_folder.root / "study/samples.csv", 7)
    tabs = [Screen(user), Screen(type(user)(user.page.context.new_page(), user.expect))]
    with ExitStack() as server:

        def restart():
            for tab in tabs:
                tab.page.goto("about:blank")
            server.close()
            address = server.enter_context(serving(lab_folder.root))
            for tab in tabs:
                tab.open(address)

        # A save leads to the screen that reads the study again. Once, at the end, is enough.
        user.page.context.route(re.compile(r"/study\?"), lambda route: route.fulfill(body="Saved"))
        restart()
        lab.walk(tabs, 30, restart)
        user.page.context.unroute_all()
        assert {"saved", "save refused", "conflict", "restart", "reload"} <= set(+lab.seen)
        tabs[0].user.follow("What was read")
        classes = Counter(cells["class"] for cells in lab.disk.values())
        user.expect(user.tile("Spectra")).to_have_text(str(len(lab.disk)))
        user.ready()
        for name, count in classes.items():
            user.sees(f"{name} ({count} sample")
