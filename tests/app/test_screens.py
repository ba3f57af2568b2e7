"""Chromium on every screen. Each test is a long walk, as servers are slow to start."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import msclassify as ms
from msclassify.app.runs import all_runs

expect = pytest.importorskip("playwright.sync_api").expect
MARKUP = "<img src=x onerror=alert(1)>"
LINK = '<a href="x">`${1}`</a>'


def plate_from(later, folder):
    """Twelve samples on row B, of which the last gave no signal."""
    folder.mkdir()
    sheet = pd.read_csv(later / "samples.csv").assign(spot=[f"B{n}" for n in range(1, 13)])
    shutil.copytree(later / "spectra", folder / "spectra")
    flat = folder / sheet["file"].iloc[-1]
    pd.read_csv(flat).assign(intensity=0).to_csv(flat, index=False)
    sheet.drop(columns="class").to_csv(folder / "samples.csv", index=False)
    return sheet


def test_from_raw_spectra_to_a_printed_call(page, user, serving, workspace, simulated):
    root = workspace.root
    truth = pd.read_csv(root / "study/samples.csv")
    (root / "study/samples.csv").unlink()
    for path in (root / "study/spectra").iterdir():
        path.rename(root / "study" / path.name)
    (root / "study/S99_1.csv").write_bytes(b"\0\1\2" * 100)
    (root / "study/notes.txt").write_text("Measured on a Monday.\n")
    plate = plate_from(simulated / "later", root / "plate")
    with serving(root) as address:
        user.visit(address)
        user.button("study").dblclick()
        user.press("Open “study”")
        user.sees("To compare classes, fill in the column class")
        expect(user.tile("Spectra")).to_have_text("33")
        expect(user.tile("Excluded")).to_have_text("1")
        user.sees(re.compile("Passed over as notes.*: notes.txt"))
        expect(page.get_by_role("row", name="S99_1.csv")).to_contain_text("unreadable")
        user.sees("Subjects:")

        user.follow("Sample sheet")
        user.press("Take from the paths")
        user.fill("Pattern", "{sample}-{spot}.csv")
        user.sees(re.compile("“Pattern” .* does not fit"))
        user.fill("Pattern", "{sample}_*.csv")
        user.press("Take them")
        expect(user.cell(3, 1)).to_have_text("S01")
        user.cell(2, 2).click()
        user.paste("x\n" * 40)
        user.is_told("40 rows by 1 column do not fit")
        user.cell(2, 2).click()
        classes = truth.drop_duplicates("sample")[["sample", "class"]].replace("case", MARKUP)
        user.paste(classes[::-1].to_csv(sep="\t", index=False))
        user.sees("Matched 32 of 33 rows by sample")
        user.press("Add a column")
        user.fill("Name of the column", "note")
        page.keyboard.press("Enter")
        user.cell(2, 4).click()
        page.keyboard.press("Enter")
        user.cell(2, 4).get_by_role("textbox").fill(LINK)
        for key in ("Enter", "ArrowUp", "ControlOrMeta+d"):
            page.keyboard.press(key)
        user.fill("Down to row", "4")
        user.press("Fill")
        expect(user.cell(4, 4)).to_have_text(LINK)
        user.cell(2, 0).click()
        user.press("Leave out this row")
        user.sees("32 rows")
        user.press("Undo")
        user.sees("33 rows")
        page.reload()
        user.sees("Not saved yet")
        expect(user.cell(4, 4)).to_have_text(LINK)
        expect(user.cell(5, 4)).to_have_text("")
        user.press("Save")
        user.press("Save and read again")
        user.sees(f"{MARKUP} (8 samples)")
        saved = pd.read_csv(root / "study/samples.csv").dropna(subset="class")
        assert dict(saved[["sample", "class"]].to_numpy()) == dict(classes.to_numpy())

        user.follow("Spectra")
        first, second = (f"S01 · {n} (control)" for n in (1, 2))
        user.curves(first)
        page.get_by_role("checkbox", name="Also show S01 · 2").press("Space")
        user.curves(first, second)
        user.press("Mirror")
        user.sees("and the second down")
        page.wait_for_function("document.querySelector('.plot').layout.yaxis.range[0] < -1")
        up, down = user.curves(first, second)
        assert max(up["y"]) > 1 and min(down["y"]) < -1
        area = page.locator(".plot .nsewdrag").bounding_box()
        page.mouse.move(area["x"] + area["width"] / 4, area["y"] + 50)
        page.mouse.down()
        page.mouse.move(area["x"] + area["width"] / 2, area["y"] + 50, steps=3)
        page.mouse.up()
        page.wait_for_function("document.querySelector('.plot').data[0].x[0] > 3000")
        user.press("Means")
        user.curves("control (16)", "&lt;img src=x onerror=alert(1)&gt; (16)")
        expect(page.locator(".legendtext").last).to_have_text(f"{MARKUP} (16)")
        user.fill("From m/z", "4000")
        user.fill("To m/z", "3000")
        page.keyboard.press("Enter")
        user.sees("“From m/z” must be a number below “To m/z”.")
        user.fill("To m/z", "5000")
        page.keyboard.press("Enter")
        user.press("Steps")
        raw, *_ = user.curves(
            "raw", "resampled", "smoothed", "baseline", "corrected", "scaled", "noise", "normalized"
        )
        in_file = pd.read_csv(root / "study/S01_1.csv").query("4000 <= mz <= 5000")
        assert raw["y"][1:-1] == list(in_file["intensity"])

        user.follow("PCA and quality")
        user.click_point("Principal components", "S01")
        user.curves(first, second)
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_have_count(0)
        user.click_point("Quality of each spectrum", "S99")
        user.sees("unreadable")
        user.press("Close")

        user.follow("Analyse")
        page.get_by_text("More options").click()
        user.choose("Method", "Best single peaks")
        for label, value in {"Repeats": "1", "Permutations": "19", "Processor cores": "1"}.items():
            user.fill(label, value)
        user.press("Start")
        user.sees("Open the full report")
        ours, theirs = root / "results/study/panel-1", user.repeat(root)
        assert (ours / "predictions.csv").read_text() == (theirs / "predictions.csv").read_text()
        result = json.loads((theirs / "results.json").read_text(encoding="utf-8"))
        assert result["verdict"] == "supported"
        expect(page.get_by_role("heading").nth(1)).to_have_text("Supported")
        auc = result["performance"]["auc"]
        expect(user.tile("AUC")).to_have_text(f"{auc['estimate']:.3f}")
        user.sees(f"{auc['low']:.3f} to {auc['high']:.3f}")
        user.press(f"m/z {result['panel'][0]['mz']:.1f}")
        mean, _ = user.curves("control (16)", "&lt;img src=x onerror=alert(1)&gt; (16)")
        assert np.mean(mean["x"]) == pytest.approx(result["panel"][0]["mz"], rel=0.01)
        user.press("Close")
        with page.expect_popup() as report:
            page.get_by_role("link", name="Open the full report").click()
        expect(report.value.get_by_role("heading", name="Supported")).to_be_visible()
        report.value.close()

        user.follow("Classify a plate with it")
        calls = user.classify("plate")
        (ours,), theirs = [*root.glob("results/calls/*.csv")], user.repeat(root)
        assert ours.read_text() == theirs.read_text()
        pages = [path.with_suffix(".html").read_text(encoding="utf-8") for path in (ours, theirs)]
        assert pages[0].replace(ours.name, theirs.name) == pages[1]
        expect(calls.locator(".plate a")).to_have_count(12)
        shown = calls.locator("tr[id] td:nth-child(3)").all_inner_texts()
        assert shown == [*plate["class"].replace("case", MARKUP)[:-1], "no call"]
        calls.get_by_title(re.compile("^B12 ")).click()
        expect(calls.locator("tr:target")).to_contain_text("the spectrum is flat. Spot and measure")
        page.evaluate("frames[0].print = () => { window.printed = frames[0].document.title }")
        user.press("Print")
        assert page.evaluate("window.printed") == "Calls"
        assert user.download("link", "Table for a spreadsheet") == theirs.read_bytes()
        page.goto(page.frames[1].url)
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) in (1, 2)


def test_the_demo_by_keyboard_and_the_other_commands(page, user, serving, tmp_path):
    (root := tmp_path / "lab").mkdir()
    with serving(root) as address:
        user.visit(address)
        user.sees("0 folders")
        for _ in range(12):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.innerText") == "Try the demo":
                break
        else:
            pytest.fail("Tab does not reach the demo")
        page.keyboard.press("Enter")
        user.sees("Classes and design")
        expect(user.tile("Samples")).to_have_text("60")

        user.follow("Analyse")
        user.tab("Library")
        user.sees("Stores a reference profile")
        user.press("Start")
        expect(user.tile("Entries")).to_have_text("2")
        user.ready()
        user.follow("Classify a plate with it")
        user.press("Choose a folder")
        for name in ("demo", "plate", "Use “plate”"):
            user.button(name).press("Enter")
        expect(page.get_by_label("The plate's folder", exact=True)).to_have_value("demo/plate")
        user.press("Classify")
        user.sees("Mirror plots")
        calls = page.frame_locator("iframe")
        expect(calls.locator(".plate a")).to_have_count(36)
        expect(calls.get_by_role("row", name="N08 B3")).to_contain_text("unknown")
        expect(calls.get_by_role("row", name="N15 C5, C6")).to_contain_text("flat")
        (ours,), theirs = [*root.glob("results/calls/*.csv")], user.repeat(root)
        assert ours.read_text() == theirs.read_text()


def test_cancel_reload_restart_and_earlier_results(
    page, user, serving, workspace, simulated, until
):
    root = workspace.root
    quick = {"method": "roc+logistic", "repeats": 1, "permutations": 0, "jobs": 1, "report": False}
    ms.discover(simulated / "later", root / "by_hand", folds=3, **quick)
    with serving(root) as address:
        user.visit(address)
        user.press("study")
        user.press("Open “study”")
        user.sees("Classes and design")
        user.follow("Analyse")
        page.get_by_text("More options").click()
        user.fill("Folds", "12")
        user.fill("Name of the results", "../../../outside/mine")
        user.press("Start")
        user.is_told("cannot be the name of a file")
        user.fill("Name of the results", "mine")
        user.press("Start")
        user.sees(re.compile("Too few subjects: .* set “Folds” to 8"))
        user.follow("Change the options")
        expect(page.get_by_label("Folds", exact=True)).to_have_value("12")
        for label, value in {"Folds": "4", "Repeats": "1000", "Processor cores": "1"}.items():
            user.fill(label, value)
        user.press("Start")
        user.sees("Running for")
        page.reload()
        user.sees("Processing spectra")
        process = psutil.Process(int(all_runs(workspace)[0].file("pid").read_text()))
        process.suspend()  # It only has to be there, and would take a core meanwhile.
    with serving(root) as address:
        user.visit(address + "results")
        user.sees("Running")
        user.follow("Find a panel: study")
        user.press("Cancel")
        user.sees("Cancelled.")
        until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)
        assert not (root / "results/study/mine/results.json").exists()

        user.follow("Analyse")
        page.get_by_role("tab", name="Test a model").click()
        user.sees("by_hand/model.h5 (Panel, untested)")
        user.fill("Name of the results", "mine")
        user.press("Start")
        user.sees("Scored without refitting")
        scores = ms.load_result(user.repeat(root)).performance
        assert scores == ms.load_result(root / "results/study/mine").performance
        expect(user.tile("Balanced")).to_have_text(f"{scores['balanced_accuracy']['estimate']:.1%}")

        user.follow("Analyse")
        page.get_by_role("tab", name="Explore").click()
        user.sees("without using the classes")
        user.fill("Number of clusters", "2")
        user.fill("Name of the results", "mine")
        user.press("Start")
        user.sees("Replace the earlier results?")
        user.press("Keep it")
        expect(page.get_by_role("dialog")).to_have_count(0)
        assert all_runs(workspace)[0].job.title == "Test a model: study"
        user.press("Start")
        user.press("Replace it")
        expect(user.tile("Clusters")).to_have_text("2")
        ours, theirs = root / "results/study/mine", user.repeat(root)
        assert (ours / "clusters.csv").read_text() == (theirs / "clusters.csv").read_text()
        assert not (ours / "predictions.csv").exists()
        user.ready()
        user.click_point("Principal components", "S01")
        user.curves("S01 · 1 (control)", "S01 · 2 (control)")
        user.press("Close")
        user.follow("Plots and tables")
        tree = user.download("link", "tree.nwk (the tree, as Newick)")
        assert tree == (theirs / "tree.nwk").read_bytes() and b"S01" in tree

        user.follow("Results")
        user.follow("Untested")
        expect(page.get_by_role("heading").nth(1)).to_have_text("Untested")


def test_bad_files_and_refusals(page, user, serving, workspace):
    root = workspace.root
    outside = root.parent / "outside"
    (root / "shortcut").symlink_to(outside / "study")
    (root / "linked").mkdir()
    (root / "linked/more").symlink_to(outside / "study/spectra")
    (root / "papers").mkdir()
    (root / "papers/notes.txt").write_text("Nothing was measured.\n")
    (root / "trap.html").write_text("<h1>Trap</h1><script>alert(1)</script>")
    shutil.copytree(Path(__file__).parents[1] / "store/version1/dated", root / "old")
    (root / "papers/results.json").write_text("[1]")
    sheet = root / "study/samples.csv"
    sheet.write_text(torn := sheet.read_text().replace("S01,control", "S01,case", 1))
    with serving(root) as address:
        assert page.goto(address.rsplit("/", 2)[0]).status == 403
        assert page.goto(address + "file/shortcut/samples.csv").status == 403
        page.goto(address + "file/trap.html")
        expect(page.get_by_role("heading")).to_have_text("Trap")
        for path, words in {
            "../outside": "leads outside lab",
            "papers": "is damaged, or is not from msclassify",
            "old": "The balanced accuracy is at best",  # It is confounded, and from 0.1.0.
        }.items():
            assert words in page.request.get(f"{address}result?path={path}").text()

        user.visit(address)
        expect(user.button("study")).to_be_visible()
        expect(user.button("shortcut")).to_have_count(0)
        user.press("linked")
        user.press("Open “linked”")
        user.is_told("The link linked/more leads outside lab")
        for name in ("lab", "papers", "Open “papers”"):
            user.press(name)
        user.sees("papers holds no spectra")

        user.follow("Open another folder")
        user.press("study")
        user.press("Open “study”")
        user.sees(re.compile(r"'case' \(row 2\) and 'control' \(row 3\).* “Column of subjects”"))
        user.follow("Correct the sample sheet")
        user.press("Save")
        user.is_told("the sample 'S01' has the classes")
        user.cell(2, 0).click()
        user.paste("../../outside/study/spectra/S01_1.csv\tS01\tcontrol")
        user.sees("Pasted 1 row into file, sample, class")
        user.press("Save")
        user.is_told("The file in row 2 leads outside lab")
        user.cell(2, 0).click()
        user.paste("spectra/S01_1.csv")
        expect(user.cell(2, 0)).to_have_text("spectra/S01_1.csv")
        user.press("Save")
        user.sees("In class: “case” to “control” for spectra/S01_1.csv.")
        assert sheet.read_text() == torn
        user.press("Save and read again")
        user.sees("Classes and design")
        assert (root / "results/study/samples-before-1.csv").read_text() == torn

        page.get_by_text("Process again, with other settings").click()
        user.fill("Lowest m/z", "-1")
        user.press("Process again")
        user.is_told("“Lowest m/z” must be above 0")
        user.fill("Lowest m/z", "3000")
        user.press("Process again")
        user.press("Replace it")
        user.sees(re.compile(r"m/z 300\d to"))
        assert "--config" in user.command()
    assert [path.name for path in outside.iterdir()] == ["study"]
