"""Each job through the screens of one server, and again by the command that they show.

Most studies here are small tables, as those are quick.
"""

import io
import re
import shutil
import zlib
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from PIL import Image

import msclassify as ms
from msclassify.app import runs
from msclassify.app.command import Command
from msclassify.app.runs import Job, Run
from msclassify.app.studies import open_study
from msclassify.app.workspace import Workspace

expect = pytest.importorskip("playwright.sync_api").expect
QUICK = {"method": "roc+logistic", "repeats": 1, "permutations": 0, "jobs": 1, "report": False}
EARLY, FORMULA = "II, early", "=1+1"


def isolates(count, seed, gains=1):
    """Every second one is resistant to oxacillin, which three peaks show."""
    rng, resistant = np.random.default_rng(seed), np.arange(count) % 2
    X = rng.lognormal(6, 0.2, (count, 12)) * gains
    X[:, :3] *= 1 + 0.45 * resistant[:, None]
    names = pd.Index([f"isolate{seed}x{n:03}" for n in range(count)], name="sample")
    table = pd.DataFrame(X.round(1), names, [f"mz_{2000 + 500 * n}.5" for n in range(12)])
    return table.assign(Oxacillin=np.where(resistant, "R", "S"))


def cultures(species, count, seed):
    """Peak lists in which most cells are 0. A species' peaks depend on its name alone."""
    rng, rows = np.random.default_rng(seed), {}
    for name in species:
        own = np.random.default_rng(ord(name))
        heights = own.lognormal(6, 1, 120) * (own.random(120) < 0.25)
        rows |= {f"{name}{seed}-{n}": heights * rng.lognormal(0, 0.3, 120) for n in range(count)}
    return pd.DataFrame.from_dict(rows, orient="index").add_prefix("bin").rename_axis("sample")


def write(folder, table, **columns):
    """As a table of peaks, and a sheet with the other columns."""
    folder.mkdir()
    table = table.assign(**columns)
    peaks = table.filter(regex="^(mz_|bin)")
    peaks.to_csv(folder / "peaks.csv")
    table.drop(columns=peaks.columns).to_csv(folder / "samples.csv")


def spots(count):
    return [f"{'ABCDEFGHIJKLMNOP'[n // 24]}{n % 24 + 1}" for n in range(count)]


@pytest.fixture(scope="module")
def lab(tmp_path_factory, simulated, serving, run_here):
    """With its studies open, the spectra last, and a model ``home`` that was made by hand."""
    (root := tmp_path_factory.mktemp("jobs") / "lab").mkdir()
    drugs = isolates(72, 1).assign(Gentamicin=list("RRSS" * 18), ward=["a"] * 64 + ["b"] * 8)
    drugs.iloc[1:20:4, drugs.columns.get_loc("Oxacillin")] = "I"
    write(root / "drugs", drugs)
    write(root / "plate", isolates(384, 2).drop(columns="Oxacillin"), spot=spots(384))
    write(root / "few", isolates(6, 3).drop(columns="Oxacillin"), spot=spots(6))
    write(root / "away", isolates(20, 4, np.linspace(1.5, 0.7, 12)))
    for name, table in {"strains": cultures("ABC", 3, 0), "more": cultures("AD", 2, 1)}.items():
        kinds = table.index.str[0]
        write(root / name, table, species=kinds, complex=np.where(kinds < "C", "AB", "CD"))
    unknown = cultures("ABD", 1, 2)
    unknown.loc["mixed"] = 8 * unknown.loc["A2-0"] + 4 * unknown.loc["B2-0"]
    write(root / "unknown", unknown, spot=spots(4))
    shutil.copytree(simulated / "study", root / "study")
    sheet = pd.read_csv(root / "study/samples.csv")
    stage = sheet["class"].map({"control": FORMULA, "case": EARLY})
    sheet["stage"] = stage.mask(sheet["sample"] > "S12", "IV")
    sheet.to_csv(root / "study/samples.csv", index=False)
    ms.discover(root / "drugs", root / "home", label="Oxacillin", merge="I=R", **QUICK)
    workspace = Workspace.at(root)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runs, "start", run_here)
        patch.setattr("msclassify.report.write", lambda *_: None)
        for name in ("drugs", "away", "strains", "more", "study"):
            assert open_study(workspace, name).is_read
    with serving(root) as address:
        yield SimpleNamespace(root=root, workspace=workspace, address=address)
    for run in runs.all_runs(workspace):
        run.cancel()


def analyse(user, lab, study, tab):
    user.visit(f"{lab.address}analyse?study={study}")
    user.tab(tab)


def start(user):
    user.page.get_by_text("More options").click()
    user.fill("Processor cores", "1")
    user.press("Start")


def test_several_drugs_from_the_panels_to_a_plate(lab, user, page):
    analyse(user, lab, "drugs", "Find a panel")
    expect(user.menu("Column of classes").locator(".q-field__native")).to_have_text("class")
    user.choose("Column of classes", "Oxacillin", "Gentamicin")
    user.choose("Count one class as another", "I as R")
    user.choose("Use only", "ward=a")
    user.fill("Sensitivity needed", "0.9")
    user.fill("Specificity needed", "0.9")
    page.get_by_text("More options").click()
    user.choose("Method", "Best single peaks")
    for label, value in {
        "Repeats": 1,
        "Folds": 3,
        "Permutations": 39,
        "Processor cores": 1,
    }.items():
        user.fill(label, str(value))
    user.press("Start")
    user.sees("1 of 2 labels supported")
    ours, theirs = lab.root / "results/drugs/panel-1", user.repeat(lab.root)
    assert (ours / "summary.csv").read_text() == (theirs / "summary.csv").read_text()
    oxacillin = ms.load_result(theirs)["Oxacillin"].summary
    row = page.get_by_role("row", name="Oxacillin")
    expect(row).to_contain_text("Supported32 S, 32 R")
    expect(row).to_contain_text(f"{oxacillin['performance']['auc']['estimate']:.3f}")

    user.follow("Oxacillin")
    expect(page.get_by_role("heading").first).to_have_text("Panel for Oxacillin")
    for title, estimate in {
        "Very major errors": oxacillin["resistance"]["very_major"],
        "Inconclusive": oxacillin["two_thresholds"]["inconclusive"],
    }.items():
        expect(user.tile(title)).to_have_text(f"{estimate['estimate']:.1%}")
    assert user.command().count("--label") == 2
    user.follow("Classify a plate with it")
    expect(user.menu("Model or library")).to_contain_text("(Panel for Oxacillin, supported)")

    user.visit(f"{lab.address}result?path=results/drugs/panel-1")
    user.follow("Classify a plate with all")
    expect(user.menu("Model or library")).to_contain_text("(All panels: Oxacillin, Gentamicin)")
    calls = user.classify("few")
    expect(calls.get_by_role("heading", level=2)).to_have_text(["Oxacillin", "Gentamicin"])
    table = user.download("link", "Table for a spreadsheet")
    assert table == user.repeat(lab.root).read_bytes()
    table = pd.read_csv(io.BytesIO(table))
    assert list(table["label"]) == ["Oxacillin", "Gentamicin"] * 6
    shown = calls.locator("tr[id] td:nth-child(3)").all_inner_texts()
    assert shown == list(pd.concat([table[::2], table[1::2]])["prediction"].fillna("no call"))


def test_compare_and_its_plots_and_tables(lab, user, page):
    analyse(user, lab, "study", "Compare")
    user.choose("Column of classes", "stage")
    user.choose("Classes to compare", EARLY, FORMULA)
    user.choose("Control class", FORMULA)
    start(user)
    user.sees("The clearest peaks")
    ours, theirs = lab.root / "results/study/comparison-1", user.repeat(lab.root)
    assert (ours / "statistics.csv").read_text() == (theirs / "statistics.csv").read_text()
    result = ms.load_result(theirs)
    assert result.summary["class_sizes"] == {FORMULA: 8, EARLY: 4}
    expect(user.tile("With q")).to_have_text(str(result.n_significant))
    top = result.summary["top"][0]
    expect(page.get_by_role("row").nth(1)).to_contain_text(
        f"× {top['fold_change']['estimate']:.3g}"
    )
    user.press(f"m/z {top['mz']:.1f}")
    mean, *_ = user.curves(f"{FORMULA} (16)", f"{EARLY} (8)", "IV (8)")
    assert np.mean(mean["x"]) == pytest.approx(top["mz"], rel=0.01)
    user.press("Close")

    user.follow("Plots and tables")
    assert user.download("link", "statistics.csv") == (theirs / "statistics.csv").read_bytes()
    listed = pd.read_csv(io.BytesIO(user.download("button", "Top")), float_precision="round_trip")
    assert listed["fold_change_estimate"][0] == top["fold_change"]["estimate"]
    drawn = {path.stem for path in (ours / "report_figures").iterdir()}
    for kind in ("svg", "png"):
        links = page.locator(f"a[download$='.{kind}']").all()
        names = {link.get_attribute("download") for link in links}
        assert names == {f"comparison-1-{name}.{kind}" for name in drawn}
    picture = Image.open(io.BytesIO(user.download("link", "Volcano as PNG")))
    assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.1) and picture.width >= 1170
    drawing = ElementTree.fromstring(user.download("link", f"1. m/z {top['mz']:.1f} as SVG"))
    assert EARLY in "".join(drawing.itertext())
    page.wait_for_function("document.querySelector('.gallery img').naturalWidth")
    assert page.request.get(f"{lab.address}plot/results/study/comparison-1/no.png").status == 404


def test_adapt(lab, user, page):
    analyse(user, lab, "away", "Adapt a model")
    user.choose("Model", "home/model.h5")
    user.choose("Classes to compare", "R", "S")  # These are the classes of the model's label.
    start(user)
    user.sees("On the 20 local samples")
    expect(page.get_by_role("heading").first).to_have_text("Adapted model for Oxacillin")
    ours, theirs = lab.root / "results/away/adapted-1.h5", user.repeat(lab.root)
    calls = [ms.predict(model, lab.root / "away", jobs=1) for model in (ours, theirs)]
    pd.testing.assert_frame_equal(*calls)
    assert set(calls[0]["label"]) == {"Oxacillin"}
    result = ms.adapt(lab.root / "home", lab.root / "away", jobs=1)
    scores = [each.balanced_accuracy["estimate"] for each in (result.before, result.after)]
    assert scores[0] < scores[1]
    shown = page.get_by_role("row", name="Balanced accuracy").get_by_role("cell")
    expect(shown).to_contain_text([f"{score:.1%}" for score in scores])
    table = pd.read_csv(io.BytesIO(user.download("button", "Table for a spreadsheet")))
    assert list(table.query("score == 'balanced_accuracy'")["estimate"]) == pytest.approx(scores)
    user.follow("Classify a plate with it")
    expect(user.menu("Model or library")).to_contain_text("Adapted model for Oxacillin")


def test_a_library_is_made_changed_and_used(lab, user, page):
    path = lab.root / "results/strains/library-1.h5"

    def has(**samples):
        """On the screen and in the file."""
        rows = page.locator("tbody tr")
        expect(rows.locator("td:nth-child(1)")).to_have_text(list(samples))
        expect(rows.locator("td:nth-child(2)")).to_have_text(list(map(str, samples.values())))
        assert ms.load_library(path).entries["n_samples"].to_dict() == samples
        user.ready()

    def is_what_the_command_makes(earlier):
        ours = ms.load_library(path).identify(lab.root / "unknown")
        if earlier:
            path.write_bytes(earlier)
        theirs = ms.load_library(user.repeat(lab.root)).identify(lab.root / "unknown")
        pd.testing.assert_frame_equal(ours, theirs)
        return path.read_bytes()

    analyse(user, lab, "strains", "Library")
    user.choose("Column of classes", "species")
    user.choose("Higher ranks", "complex")
    start(user)
    has(A=3, B=3, C=3)
    expect(page.get_by_role("row", name="Remove C")).to_contain_text("CD")
    earlier = is_what_the_command_makes(None)

    user.press("Add entries")
    user.menu("From the study").click()
    page.get_by_role("option", name="more").click()
    user.press("Go on")
    user.sees("Analyse more")
    user.choose("Library", "Make a new one")
    user.choose("Library", "Add to results/strains/library-1.h5")
    expect(page.get_by_label("Name of the results")).to_be_hidden()
    start(user)
    has(A=5, B=3, C=3, D=2)
    earlier = is_what_the_command_makes(earlier)

    user.press("Replace A")
    user.menu("From the study").click()
    page.get_by_role("option", name="more").click()
    user.press("Replace it")
    has(A=2, B=3, C=3, D=2)
    earlier = is_what_the_command_makes(earlier)
    user.press("Replace B")
    user.menu("From the study").click()
    page.get_by_role("option", name="more").click()
    user.press("Replace it")
    user.sees("there is no 'B'")
    assert path.read_bytes() == earlier
    user.follow("Back to the library")
    user.press("Remove C")
    user.press("Remove it")
    has(A=2, B=3, D=2)
    earlier = is_what_the_command_makes(earlier)
    entries = pd.read_csv(io.BytesIO(user.download("button", "Table for a spreadsheet")))
    assert entries.iloc[-1].tolist() == ["D", 2, 2, "CD"]

    analyse(user, lab, "strains", "Library")
    user.fill("Name of the results", "library-1")
    user.press("Start")
    user.is_told("choose it under “Library” to add to it")
    assert path.read_bytes() == earlier

    user.follow("Results")
    user.follow("results/strains/library-1.h5")
    user.follow("Classify a plate with it")
    user.fill("Score needed", "0.55")
    calls = user.classify("unknown")
    expect(calls.get_by_text("The score needed was set to 0.55")).to_be_visible()
    shown = calls.locator("tr[id] td:nth-child(3)")
    expect(shown).to_have_text(["A", "B", "D", "mixture: A + B"])
    expect(calls.get_by_title("A4 mixed: mixture: A + B")).to_have_text("&")
    page.get_by_text("Download a mirror plot", exact=True).click()
    user.choose("Mirror plot of", "mixed")
    expect(page.get_by_alt_text("Mirror plot of mixed")).to_be_visible()
    assert b">Sample mixed<" in user.download("button", "Download the mirror plot as SVG")
    picture = imread(io.BytesIO(user.download("button", "Download the mirror plot as PNG")))
    assert picture.shape[1] == round(180 / 25.4 * 600)
    assert 0.5 < picture[..., :3].mean() < 1
    assert user.download("link", "Table for a spreadsheet") == user.repeat(lab.root).read_bytes()


def test_a_result_has_its_own_study_and_only_its_own_command(lab, user, page, run_here):
    options = {"label": "Oxacillin", "jobs": 1}
    command = Command(name="compare", input="away", out="results/away/own", options=options)
    run_here(lab.workspace, Job(title="Own", commands=[command], study="away"))
    section, line = page.locator("nav .section").first, page.locator(".command .line")
    user.visit(address := f"{lab.address}result?path={command.out}&study=drugs")
    expect(section).to_have_text("away")
    assert user.repeat(lab.root).name == "own-again"
    user.visit(address)
    assert user.repeat(lab.root).name == "own-again-2"
    expect(page.get_by_text("Changed since")).to_have_count(0)

    sheet = lab.root / "away/samples.csv"
    before = sheet.read_text()
    sheet.write_text(before.replace(",S\n", ",R\n", 1))
    user.visit(address)
    sheet.write_text(before)
    user.sees("Changed since this run: away/samples.csv.")

    out = lab.root / command.out
    ms.compare(lab.root / "drugs", out, label="Gentamicin", jobs=1, force=True, report=False)
    user.visit(address)
    user.sees("The app has no record of the command")
    expect(line).to_have_count(0)
    user.visit(f"{lab.address}result?path=home&study=drugs")
    expect(section).to_have_text("All studies")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("explore", {"trend": [f'stage=IV,"{EARLY}"', "class"], "identical": "replicates"}),
        (
            "discover",
            {
                "label": ["stage"],
                "merge": [f"IV={EARLY}"],
                "classes": f'"{EARLY}",{FORMULA}',
                "confounders": "none",
                "method": ["blend", "roc+lda"],
                "candidates": "masses.csv",
                "sensitivity": 0.9,
                "per_batch": True,
                "estimators": ["632+"],
                "seed": 0,
            },
        ),
    ],
)
def test_each_kind_of_field_gives_back_what_an_earlier_run_had(lab, user, name, options):
    command = Command(name=name, input="study", out=f"results/study/{name}", options=options)
    earlier = Run(lab.workspace, f"0-{name}")
    earlier.write("job", Job(title="Earlier", commands=[command], study="study"))
    user.visit(f"{lab.address}run?id={earlier.id}")
    user.follow("Change the options")
    with user.page.expect_navigation():
        user.press("Start")
    (started := runs.all_runs(lab.workspace)[0]).cancel()
    assert started.job.commands == [command]


def text_of(pdf):
    """Chromium writes the numbers of glyphs, and for each font a table of their letters."""
    streams = re.findall(rb"/FlateDecode[^>]*>> stream\n(.*?)\nendstream", pdf, re.DOTALL)
    content = "".join(zlib.decompress(stream).decode("latin-1") for stream in streams)
    letters = {}
    for table in re.findall(r"beginbf(?:char|range)\n(.*?)endbf", content, re.DOTALL):
        for row in table.splitlines():
            *glyphs, letter = (int(code[:4], 16) for code in re.findall(r"<(\w+)>", row))
            letters |= {g: chr(letter + g - glyphs[0]) for g in range(glyphs[0], glyphs[-1] + 1)}
    codes = "".join(re.findall(r"<(\w+)> Tj", content))
    return "".join(letters.get(int(code, 16), "?") for code in re.findall("....", codes))


def test_the_browsers_own_print_has_all_of_384_calls(lab, user, page, run_here):
    command = Command(
        name="predict",
        model="home/model.h5",
        input="plate",
        out="results/calls/full.csv",
        options={"report": True},
    )
    run = run_here(lab.workspace, Job(title="Full", commands=[command]))
    user.visit(f"{lab.address}calls?id={run.id}")
    page.locator(".printed").wait_for(state="attached")
    text = text_of(page.pdf(format="A4"))
    calls = pd.read_csv(lab.root / command.out).fillna({"prediction": "no call"})
    rows = re.findall(r"(isolate2x\d{3})([A-P]\d+)(R|S|no call)", text)
    assert rows == list(zip(calls["sample"], spots(384), calls["prediction"], strict=True))
    assert "Call for Oxacillin" in text and "Made by msclassify" in text
    assert "Next plate" not in text
