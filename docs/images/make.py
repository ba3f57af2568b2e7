"""Redraw the manual's pictures from simulated studies: python docs/images/make.py [GUIDE ...].

It needs the extra `test`, and chromium on the PATH.
"""

import runpy
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import sync_playwright

import msclassify as ms
from msclassify.simulation import Design, draw_population, draw_study

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WIDTH = 940
COLOURS = {"control": "#0072B2", "case": "#D55E00"}


def shrink(name):
    small = Image.open(HERE / name).convert("RGB").quantize(64, Image.Quantize.MAXCOVERAGE)
    small.save(HERE / name, optimize=True)


def photograph(page, html, name, first, last=None):
    """From the top of the element ``first`` to the bottom of ``last``."""
    page.goto(Path(html).resolve().as_uri())
    boxes = [page.locator(each).first.bounding_box() for each in (first, last or first)]
    left, top = min(box["x"] for box in boxes) - 6, min(box["y"] for box in boxes) - 1
    right = max(box["x"] + box["width"] for box in boxes) + 6
    bottom = max(box["y"] + box["height"] for box in boxes) + 6
    clip = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    page.screenshot(path=HERE / name, clip=clip, full_page=True)
    shrink(name)


def save(figure, name):
    figure.savefig(HERE / name, dpi=100)
    shrink(name)


def tutorial(page):
    ms.discover(ROOT / "data" / "demo", "found")
    photograph(page, "found/report.html", "report.png", "h1", ".design")
    photograph(page, "found/report.html", "panel.png", "#panel", "#panel ~ .scroll")
    photograph(page, "found/report.html", "supported.png", ".verdict", ".tiles")
    for plot, name in {"roc": "roc.png", "feature-1": "peak.png", "steps": "steps.png"}.items():
        photograph(page, "found/report.html", name, f"#figure-{plot}")


def verdict(page):
    ms.simulate("no_markers", effect=0)
    ms.discover("no_markers", "chance")
    photograph(page, "chance/report.html", "not-supported.png", ".verdict", ".tiles")
    ms.simulate("two_plates", effect=0, batches=2, confounding=1)
    ms.discover("two_plates", "plates")
    photograph(page, "plates/report.html", "confounded.png", ".verdict")


def study_design(page):
    figure = Figure((8.4, 3.3), layout="constrained")
    layouts = {"Confounded: a plate for each class": 1, "Sound: both classes on each plate": 0}
    for part, (title, confounding) in zip(figure.subfigures(1, 2), layouts.items(), strict=True):
        design = Design(subjects=48, replicates=1, batches=2, confounding=confounding)
        study = draw_study(draw_population(design, seed=0))
        part.suptitle(title)
        for plate, axes in enumerate(part.subplots(1, 2)):
            classes = np.array(design.class_names)[study.labels[study.batches == plate]]
            row, column = np.divmod(np.arange(len(classes)), 4)
            for (name, colour), marker in zip(COLOURS.items(), "os", strict=True):
                own = classes == name
                axes.scatter(column[own], -row[own], 190, colour, marker=marker, label=name)
            axes.set(xticks=[], yticks=[], xlabel=f"Plate {plate + 1}")
            axes.margins(0.22, 0.14)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    save(figure, "plates.png")


def explore(page):
    ms.explore("practice/strains", "explored")
    report = "explored/report.html"
    photograph(page, report, "clusters.png", "#figure-cluster-count", "#figure-silhouettes")
    photograph(page, report, "dendrogram.png", "#figure-dendrogram img")


def library(page):
    made = ms.build_library("practice/strains")
    for plate in ("plate7", "plate8"):
        made.identify(f"practice/{plate}", f"{plate}.csv")
    photograph(page, "plate7.html", "identified.png", ".scroll")
    photograph(page, "plate8.html", "mirror.png", "#plot-1", "#plot-2")


def labels(page):
    ms.discover("practice/resistance", "drugs", label=["Oxacillin", "Gentamicin"], merge="I=R")
    photograph(page, "drugs/report.html", "labels.png", "h2", ".scroll")


def adapt(page):
    model = ms.discover("practice/home", repeats=1, permutations=0).model
    adapted = ms.adapt(model, "practice/site2_first").model
    figure = Figure((8.4, 2.6), layout="constrained")
    models = {"At the second site, as it was": model, "After adapt": adapted}
    for axes, (title, each) in zip(figure.subplots(1, 2), models.items(), strict=True):
        calls = ms.evaluate(each, "practice/site2_later").predictions
        for row, (name, colour) in enumerate(COLOURS.items()):
            chances = calls["probability_case"][calls["class"] == name]
            axes.scatter(chances, row + np.linspace(-0.25, 0.25, len(chances)), 22, colour)
        axes.axvline(0.5, color="grey", linestyle="--")
        axes.set(title=title, xlim=(-0.03, 1.03), xlabel="Probability of case")
        axes.set_yticks([0, 1], list(COLOURS))
        axes.spines[["top", "right"]].set_visible(False)
    save(figure, "adapted.png")


GUIDES = {g.__name__: g for g in (tutorial, verdict, study_design, explore, library, labels, adapt)}

if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch), sync_playwright() as playwright:
        runpy.run_path(str(ROOT / "examples" / "practice_studies.py"), run_name="__main__")
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": WIDTH, "height": 900})
        for name in sys.argv[1:] or GUIDES:
            GUIDES[name](page)
