import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager

import pytest
from typer.testing import CliRunner

import msclassify as ms
from msclassify.app import work
from msclassify.app.runs import Run, all_runs
from msclassify.app.workspace import Workspace
from msclassify.cli.commands import app

#: Only a limit for hangs. A first run compiles its kernels, on a machine that is busy.
PATIENCE = 600


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """16 subjects in duplicate, and 12 more. Copy them before changing anything."""
    folder = tmp_path_factory.mktemp("simulated")
    small = {"points": 3000, "resolution": 150, "peaks": 30, "effect": 4}
    ms.simulate(folder / "study", subjects=16, **small)
    ms.simulate(folder / "later", subjects=12, replicates=1, cohort=1, **small)
    return folder


@pytest.fixture
def workspace(tmp_path, simulated):
    """With the study inside, and a copy of it outside."""
    for place in ("lab", "outside"):
        shutil.copytree(simulated / "study", tmp_path / place / "study")
    yield (workspace := Workspace.at(tmp_path / "lab"))
    for run in all_runs(workspace):
        run.cancel()


@pytest.fixture(scope="session")
def run_here():
    """In place of ``runs.start``. It does the job in this process, which spares the imports."""

    def start(workspace, job):
        for command in job.commands:
            command.check(workspace)
        run = Run(workspace, f"{time.time():.3f}")
        run.write("job", job)
        with chdir(workspace.root):
            work.main(run)
        return run

    return start


@pytest.fixture(scope="session")
def until():
    def until(condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return value

    return until


@pytest.fixture(scope="session")
def serving():
    """Starts the command on a folder, and gives the address that it prints."""

    @contextmanager
    def serving(folder):
        command = [sys.executable, "-m", "msclassify", "app", str(folder), "--no-browser"]
        with (folder.parent / "errors.txt").open("w+") as errors:
            server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
            try:
                (address,) = re.findall(r"http\S+", server.stdout.readline())
                yield address
            finally:
                server.kill()
                rest = server.communicate()[0]
            errors.seek(0)
            assert "http" not in rest
            assert "Traceback" not in (said := errors.read()), said

    return serving


@pytest.fixture(scope="module")
def browser(chromium):
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=1000 * PATIENCE)
    with api.sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(**chromium))
        browser.close()


@pytest.fixture
def page(browser):
    """On a laptop's screen. It must stay on the server, and raise no error or script's dialog."""
    context = browser.new_context(
        viewport={"width": 1366, "height": 768},
        permissions=["clipboard-write"],
        reduced_motion="reduce",
    )
    context.set_default_timeout(1000 * PATIENCE)
    asked, faults = [], []
    context.on("request", lambda request: asked.append(request.url))
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
    page = context.new_page()
    page.on("websocket", lambda socket: asked.append(socket.url))
    yield page
    context.close()
    assert faults == []
    assert asked
    assert [
        url for url in asked if not re.match(r"(blob:)?(http|ws)://127\.0\.0\.1:|data:", url)
    ] == []


@pytest.fixture
def user(page):
    return User(page, pytest.importorskip("playwright.sync_api").expect)


class User:
    """Does on a page what the docs say."""

    def __init__(self, page, expect):
        self.page, self.expect = page, expect

    def ready(self):
        self.page.wait_for_function("window.socket?.connected && window.did_handshake")

    def visit(self, address):
        self.page.goto(address)
        self.ready()

    def follow(self, name):
        link = self.page.get_by_role("link", name=name, exact=True).first
        self.expect(link).to_have_attribute("href", re.compile(r"^\./"))
        with self.page.expect_navigation():
            link.click()
        assert self.page.evaluate("document.documentElement.scrollWidth") <= 1366
        self.ready()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)

    def menu(self, label):
        named = self.page.locator(".q-field__label").get_by_text(label, exact=True)
        return self.page.locator(".q-select:visible", has=named).locator(".q-field__control")

    def choose(self, label, *options):
        self.menu(label).click()
        for option in options:
            self.page.get_by_role("option", name=option).first.click()
            self.expect(self.menu(label)).to_contain_text(option)
        self.page.locator(".h1").click()
        self.expect(self.page.get_by_role("listbox")).to_have_count(0)

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        self.expect(self.page.get_by_role("tab", selected=True)).to_have_text(name)

    def sees(self, text):
        self.expect(self.page.get_by_text(text).first).to_be_visible()
        self.ready()

    def is_told(self, text):
        """In a box, which is then closed."""
        self.expect(self.page.get_by_role("alert").filter(has_text=text)).to_be_visible()
        self.press("OK")
        self.expect(self.button("OK")).to_have_count(0)

    def tile(self, name):
        return self.page.locator(".tile", has_text=name).first.locator(".value")

    def cell(self, row, column):
        return self.page.locator(f'.ag-row[row-id="{row}"] [col-id="c{column}"]')

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("ControlOrMeta+v")

    def curves(self, *names):
        """The lines of the plot of spectra, once their names are these."""
        lines = """(document.querySelector('.stage .plot')?.data ?? [])
            .filter(trace => trace.mode == 'lines' && trace.showlegend !== false)"""
        self.page.wait_for_function(
            f"names => {lines}.map(t => t.name).join() == names.join()", arg=names
        )
        return self.page.evaluate(f"{lines}.map(t => ({{x: t.x, y: t.y}}))")

    def click_point(self, plot, name):
        area = self.page.get_by_role("img", name=plot)
        self.expect(area.locator(".point").first).to_be_attached()
        point = area.evaluate_handle(
            """(plot, name) => [...plot.querySelectorAll('.point')]
                .find(point => point.__data__.tx == name)""",
            name,
        ).as_element()
        point.click(force=True)

    def command(self):
        return shlex.split(self.page.locator(".command .line").inner_text())[1:]

    def repeat(self, root):
        """Give the shown command, as it stands, to the command line. Returns what it wrote."""
        arguments = self.command()
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(root)
            patch.setattr("msclassify.report.pictures.pictures_of", lambda drawings: [])
            result = CliRunner().invoke(app, arguments)
        assert result.exit_code == 0, result.output
        return root / arguments[arguments.index("-o") + 1]

    def download(self, role, name):
        with self.page.expect_download() as download:
            self.page.get_by_role(role, name=name, exact=True).click()
        return download.value.path().read_bytes()

    def classify(self, folder):
        self.press("Choose a folder")
        self.press(folder)
        self.press(f"Use “{folder}”")
        self.expect(self.page.get_by_label("The plate's folder", exact=True)).to_have_value(folder)
        self.press("Classify")
        self.sees(f"Calls for {folder}")
        return self.page.frame_locator("iframe")
