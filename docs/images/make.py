"""Redraw the manual's pictures from data/demo. Needs the test extra, and chromium on the PATH."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import msclassify as ms

HERE = Path(__file__).resolve().parent
FIGURES = {"roc": "roc.png", "feature-1": "peak.png", "steps": "steps.png"}

if __name__ == "__main__":
    with TemporaryDirectory() as out, sync_playwright() as playwright:
        ms.discover(HERE.parents[1] / "data" / "demo", out)
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 940, "height": 900})
        page.goto((Path(out) / "report.html").as_uri())
        height = page.locator("#performance").bounding_box()["y"] - 20
        top = {"x": 0, "y": 0, "width": 940, "height": height}
        page.screenshot(path=HERE / "report.png", clip=top, full_page=True)
        for figure, name in FIGURES.items():
            page.locator(f"#figure-{figure}").screenshot(path=HERE / name)
    for name in ("report.png", *FIGURES.values()):
        small = Image.open(HERE / name).quantize(128, Image.Quantize.MAXCOVERAGE)
        small.save(HERE / name, optimize=True)
