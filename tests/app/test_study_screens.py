"""Chromium on the screens of a study. The tests share one server, and each has its own study."""

import io
import re
import shutil
import struct
from xml.etree import ElementTree

import pandas as pd
import pytest

import msclassify as ms
from msclassify.app import runs
from msclassify.app.studies import open_study
from msclassify.app.workspace import Workspace
from msclassify.io.spreadsheet import write_xlsx

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    (root := tmp_path_factory.mktemp("screens") / "lab").mkdir()
    yield root
    for run in runs.all_runs(Workspace.at(root)):
        run.cancel()


@pytest.fixture(scope="module")
def address(root, serving):
    with serving(root) as address:
        yield address


@pytest.fixture
def copy(root, simulated):
    return lambda name, of="study": shutil.copytree(simulated / of, root / name)


@pytest.fixture
def read(root, run_here, monkeypatch):
    """Reads a study, or reads it again, in this process. That is quicker than the server's way."""
    monkeypatch.setattr(runs, "start", run_here)
    monkeypatch.setattr("msclassify.report.pictures.pictures_of", lambda drawings: [])
    return lambda input: open_study(Workspace.at(root), input).up_to_date()


def headers(user, *names):
    expect(user.page.locator(".ag-header-cell-text")).to_have_text(["", *names])


def save(user):
    user.press("Save")
    with user.page.expect_navigation():
        user.press("Save and read again")


def table(user, name):
    return pd.read_csv(io.BytesIO(user.download("button", f"Download {name} as CSV")))


def test_a_zipped_plate_is_classified_as_it_was_corrected(user, root, address, simulated, read):
    ms.build_library(simulated / "study", root / "library.h5", jobs=1)
    shutil.make_archive(root / "plate", "zip", simulated / "later")
    read("plate.zip")
    user.visit(address + "sheet?study=plate.zip")
    user.cell(2, 1).click()
    user.paste("Meier\r\n")
    user.sees("Pasted 1 row into sample")
    user.follow("Classify a plate")
    user.sees("The sample sheet of plate.zip has changes that are not saved")
    user.follow("Go to the changes")
    user.press("Add unlisted files")
    user.sees("No spectrum is new.")
    user.press("Cancel")
    save(user)
    assert [path.name for path in root.glob("*.csv")] == ["plate.zip.samples.csv"]
    user.follow("Classify a plate")
    user.press("Choose a folder")
    user.press("plate.zip")
    expect(user.page.get_by_label("The plate's folder", exact=True)).to_have_value("plate.zip")
    user.press("Classify")
    user.sees("Calls for plate.zip")
    expect(user.page.frame_locator("iframe").get_by_role("row", name="Meier")).to_be_visible()


def test_changes_on_disk_show_and_rows_left_out_stay_out(user, page, root, address, copy, read):
    study = copy("growing", "later")
    (late := study / "spectra/S12_1.csv").rename(root.parent / late.name)
    sheet = pd.read_csv(study / "samples.csv")[:-1]
    sheet.to_csv(study / "samples.csv", index=False)
    read("growing")
    other = page.context.new_page()
    other.goto(address + "analyse?study=growing")
    user.visit(address + "sheet?study=growing")
    user.cell(2, 0).click()
    user.button("Leave out this row").dblclick()
    user.sees("Left out spectra/S01_1.csv")
    expect(other.get_by_text("has changes that are not saved")).to_be_visible()
    other.close()

    (root.parent / late.name).rename(late)
    sheet.loc[1:, "class"] = "ill"
    sheet.to_csv(study / "samples.csv", index=False)
    user.follow("What was read")
    user.sees("ill (10 samples)")
    user.sees("lacks 1 of the study's files, so they are not used: spectra/S12_1.csv.")
    user.follow("Add them to the sheet")
    user.sees("Also bring back the 1 left out earlier")
    user.press("Add")
    user.sees("Added 1 row at the end.")
    save(user)
    saved = pd.read_csv(study / "samples.csv").fillna("")
    assert list(saved["file"]) == [f"spectra/S{n:02}_1.csv" for n in range(2, 13)]
    assert list(saved["class"]) == ["ill"] * 10 + [""]
    user.follow("Sample sheet")
    user.press("Add unlisted files")
    user.sees("No spectrum is new.")


def test_columns_are_joined_split_renamed_and_deleted_step_by_step(user, page, address, copy, read):
    study = copy("columns")
    (study / "samples.csv").unlink()
    read("columns")
    strangers = [f"X{n}" for n in range(14)]
    names = [f"S{n:02}_{replicate}" for n in range(1, 17) for replicate in (1, 2)][:-1]
    clinic = pd.DataFrame({"Lab code": names + strangers}).assign(visit="Bonn_d14")
    write_xlsx(study / "clinic.xlsx", clinic)
    read("columns")
    user.visit(address + "sheet?study=columns")
    first = ("file", "sample", "class", "subject")
    headers(user, *first)

    user.press("Join a sheet")
    user.press("clinic.xlsx")
    user.sees("its 'Lab code' was matched to")
    user.press("Join")
    headers(user, *first, "Lab code", "visit")
    user.press("Show the 15 names without a match")
    expect(page.locator(".names").last).to_have_text("\n".join(strangers))
    assert list(table(user, "unmatched")["name"]) == ["S16_2", *strangers]
    user.press("Close")

    user.press("Split a column")
    user.fill("Pattern", "{town}-{day}")
    user.sees("“Pattern” '{town}-{day}' does not fit Bonn_d14")
    user.fill("Pattern", "{town}_d{day}")
    user.press("Split")
    expect(user.cell(2, 7)).to_have_text("14")
    user.cell(2, 6).click()
    user.press("Rename a column")
    user.fill("New name", "centre")
    user.press("Rename")
    user.cell(2, 4).click()
    user.press("Delete a column")
    user.press("Delete")
    headers(user, *first, "visit", "centre", "day")

    user.visit(page.url)
    user.press("Undo")
    headers(user, *first, "Lab code", "visit", "centre", "day")
    page.keyboard.press("ControlOrMeta+z")
    headers(user, *first, "Lab code", "visit", "town", "day")
    user.visit(page.url)
    user.press("Redo")
    user.sees("Redone: Renamed town to centre.")
    page.keyboard.press("ControlOrMeta+Shift+z")
    headers(user, *first, "visit", "centre", "day")
    expect(user.button("Redo")).to_be_disabled()

    # As Excel copies: line ends of Windows, also at the end, and quotes around a cell of two lines.
    user.cell(2, 0).click()
    user.paste('Sample ID\tClass\tNote\r\nS02_1\till\t"two\nlines, ""so"""\r\nS01_1\twell\t\r\n')
    user.sees("Matched 2 of 32 rows by sample")
    shown = table(user, "columns-samples")
    assert shown.loc[[0, 2], ["class", "Note"]].fillna("").to_numpy().tolist() == [
        ["well", ""],
        ["ill", 'two\nlines, "so"'],
    ]
    save(user)
    assert pd.read_csv(study / "samples.csv").equals(shown)
    assert shown["subject"].isna().all()


def test_what_is_opened_refused_and_left_from_an_earlier_release(user, root, address, copy, read):
    sheet = pd.read_csv((study := copy("clicked", "later")) / "samples.csv")
    write_xlsx(
        study / "list.xlsx", sheet.rename(columns={"file": "File name", "sample": "Sample ID"})
    )
    (root / "table").mkdir()
    ms.export(root / read("clicked/list.xlsx").processed, root / "table/peaks.csv")
    for folder in (study, root / "table", root):
        (folder / "paper.pdf").write_bytes(b"%PDF-1.4\n\xff\0")
    (study / "samples_corrected.csv").write_text(sheet.replace("case", "ill").to_csv(index=False))
    read("clicked").change(samples="clicked/samples_corrected.csv")
    for input in ("clicked", "clicked/list.xlsx", "table", "paper.pdf"):
        read(input)

    user.visit(address + "study?study=list.xlsx")
    expect(user.tile("Spectra")).to_have_text("12")
    for name in ("table", "clicked"):
        user.visit(address + f"study?study={name}")
        user.sees(re.compile("Passed over as .*: paper.pdf"))
        expect(user.page.get_by_text("No file was passed over")).to_have_count(0)
    user.sees("ill (6 samples)")
    user.sees("uses clicked/samples_corrected.csv, which an earlier version saved")
    with user.page.expect_navigation():
        user.press("Make it the study's sheet")
    assert "ill" in (study / "samples.csv").read_text()

    user.visit(address + "study?study=paper.pdf")
    user.sees("is a document")
    user.follow("Open another folder")
    expect(user.page.get_by_role("link", name="table", exact=True)).to_be_visible()
    expect(user.page.get_by_role("link", name="paper.pdf")).to_have_count(0)
    with user.page.expect_navigation():
        user.press("Take table off the list")
    user.sees("Opened before")
    expect(user.page.get_by_role("link", name="table", exact=True)).to_have_count(0)
    for screen in ("sheet", "results"):
        user.visit(address + f"{screen}?study=gone")
        expect(user.page.get_by_role("alert")).to_contain_text("There is no study “gone”")


def test_the_viewer_and_the_quality_plots(user, page, address, copy, read):
    sheet = pd.read_csv((study := copy("viewed")) / "samples.csv")
    sheet.assign(**{"class": "k" + sheet["sample"]}).to_csv(study / "samples.csv", index=False)
    read("viewed")
    user.visit(address + "quality?study=viewed")
    expect(page.locator(".legendtext")).to_have_count(32)
    points = table(user, "quality-of-each-spectrum")
    assert list(points["group"]) == list("k" + sheet["sample"])
    assert list(table(user, "quality-measures")["peak_count"]) == list(points["Number of peaks"])
    picture = ElementTree.fromstring(
        user.download("button", "Download principal-components as SVG")
    )
    assert {f"kS{n:02}" for n in range(1, 17)} <= set(picture.itertext())

    user.click_point("Quality of each spectrum", "S01 · 1")
    user.sees("Spectrum S01 · 1")
    user.fill("Find a sample or class", "S02 · 2")
    user.sees("1–1 of 1")
    user.press("S02 · 2")
    expect(page.get_by_role("dialog").get_by_role("heading")).to_have_text("Spectra: S02 · 2")
    up, _ = user.curves("S02 · 2 (kS02)", "Mean of kS02")
    ticks = page.locator(".stage .ytick text").all_text_contents()
    assert len(ticks) >= 5 and ticks == ticks[::-1]
    page.locator(".stage .plot").evaluate(
        """async (plot) => {
            plot.data[0].y[100] = 1327;
            const { Plotly } = await import("nicegui-plotly");
            await Plotly.relayout(plot, { "yaxis.range": [0, 2000], datarevision: 1 });
            Plotly.Fx.hover(plot, [{ curveNumber: 0, pointNumber: 100 }]);
        }"""
    )
    expect(page.locator(".stage .hovertext .line").last).to_have_text("1327")
    mirrored = table(user, "spectra")
    assert mirrored["S02 · 2 (kS02)"].max() == pytest.approx(max(up["y"]))
    assert mirrored["Mean of kS02"].max() > 1

    user.press("Steps")
    steps = ("raw", "resampled", "smoothed", "baseline", "corrected", "scaled", "noise")
    assert user.curves(*steps, "normalized")[-1] == up
    png = user.download("button", "Download spectra as PNG")
    assert struct.unpack(">I", png[16:20])[0] == pytest.approx(180 / 25.4 * 600, abs=3)
