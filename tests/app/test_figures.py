"""What is read and sent, counted at 20,000 spectra of 100,000 points."""

import numpy as np
import pandas as pd
import pytest
from nicegui import json

import msclassify as ms
from msclassify.app.figures import Scatter, View, scatter_figure, spectra_figure, spectra_table
from msclassify.app.opened_spectra import OpenedSpectra, in_order
from msclassify.app.thinning import COLUMNS, MOST_DOTS, outline
from msclassify.app.workspace import Workspace
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.store.spectra import SpectraStore, row_crc, write_columns, write_sheet

ROWS, REAL = 20_000, 4


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A true store of four spectra, grown with flat rows that take no room on the disk."""
    root = tmp_path_factory.mktemp("large")
    ms.simulate(root / "raw", subjects=REAL, replicates=1, points=250_000, resolution=9000)
    ms.process(root / "raw", root / "store", jobs=1, report=False)
    with create_hdf5(root / "store/spectra.h5", update=True) as file:
        real, crc, starts = (file[name][()] for name in ("intensity", "crc32", "peak_start"))
        del file["intensity"]
        width = real.shape[1]
        file.create_dataset("intensity", (ROWS, width), "<f4", chunks=(1, width), fillvalue=1)
        file["intensity"][:REAL] = real
        flat = row_crc(np.ones(width), np.empty((0, 3)))
        more = (0, ROWS - REAL)
        write_columns(file, crc32=np.pad(crc, more, constant_values=flat))
        write_columns(file, peak_start=np.pad(starts, more, "edge"))
        for group in (file["quality"], file["source"]):
            for name in list(group):
                values, kind = np.resize(group[name][()], ROWS), group[name].dtype
                del group[name]
                group.create_dataset(name, data=values, dtype=kind)
        names = [f"S{row}" for row in range(ROWS)]
        sheet = pd.DataFrame({"file": names, "spectrum": names, "sample": names})
        write_sheet(file, sheet.assign(**{"class": ["a", "b"] * (ROWS // 2)}), [""] * ROWS, [])
    assert width >= 100_000
    return Workspace.at(root)


@pytest.fixture
def rows_read(monkeypatch):
    read, blocks = [], SpectraStore.blocks

    def counting(store, rows):
        read.extend(rows)
        return blocks(store, rows)

    monkeypatch.setattr(SpectraStore, "blocks", counting)
    return read


def lines(figure):
    return [trace for trace in figure["data"] if trace["mode"] == "lines"]


def test_a_look_reads_its_own_rows_once_and_sends_a_screenful(large, rows_read):
    opened = OpenedSpectra(large, "store")
    whole, _ = spectra_figure(opened, View([1, ROWS - 1]))
    assert [len(line["x"]) <= 2 * COLUMNS + 2 for line in lines(whole)] == [True, True]
    assert len(json.dumps(whole)) < 100_000
    mz, intensity = opened.browser.mz, opened.trace(1).intensity
    assert lines(whole)[0]["y"].max() == intensity.max()
    close, _ = spectra_figure(opened, View([1, ROWS - 1], "Mirror", (mz[5000], mz[5500])))
    assert np.array_equal(lines(close)[0]["y"], intensity[4999:5502])
    assert rows_read == [1, ROWS - 1]
    assert list(opened.matching("s1999 B")) == [1999, 19991, 19993, 19995, 19997, 19999]


def test_means_read_a_bounded_part_once_and_say_so(large, rows_read):
    opened = OpenedSpectra(large, "store")
    for span in (None, (3000, 4000)):
        figure, _ = spectra_figure(opened, View([], "Means", span, "class"))
        assert [line["name"] for line in lines(figure)] == [f"{c} (300 of 10,000)" for c in "ab"]
        assert len(json.dumps(figure)) < 100_000
    assert len(rows_read) == len(set(rows_read)) == 600
    assert max(rows_read) == ROWS - 1


def test_the_list_in_a_browser_is_one_page(large, page, serving):
    expect, received = pytest.importorskip("playwright.sync_api").expect, []
    state = large.root / ".msclassify-app"
    for name, text in {
        "studies/large/study.json": '{"input": "raw", "run": "1"}',
        "runs/1/ending.json": '{"state": "done"}',
    }.items():
        (state / name).parent.mkdir(parents=True)
        (state / name).write_text(text)
    (large.root / "results/large").mkdir(parents=True)
    (large.root / "results/large/processed").symlink_to(large.root / "store")
    page.on("websocket", lambda s: s.on("framereceived", lambda frame: received.append(len(frame))))
    with serving(large.root) as address:
        assert len(page.goto(address + "spectra").body()) < 150_000
        page.wait_for_function("window.did_handshake")
        page.get_by_role("button", name="Later spectra").click()
        expect(page.get_by_text("16–30 of 20,000")).to_be_visible()
        page.get_by_role("button", name="Zoom in").click()
        page.wait_for_function("document.querySelector('.plot').data?.[0].x[0] > 3000")
        assert 0 < sum(received) < 150_000


def test_means_and_peaks_are_those_of_the_exported_spectra(simulated, tmp_path):
    ms.process(simulated / "study", tmp_path / "store", jobs=1, report=False)
    ms.export(tmp_path / "store", tmp_path / "all.mzML")
    exported = np.array([each.intensity for each in ms.read_spectra(tmp_path / "all.mzML")])
    opened = OpenedSpectra(Workspace.at(tmp_path), "store")
    classes = pd.read_csv(simulated / "study/samples.csv")["class"].to_numpy()
    means = opened.means("class", tuple(opened.groups("class")))
    assert list(means) == ["control", "case"]
    for name, mean in means.items():
        assert mean.intensity == pytest.approx(exported[classes == name].mean(axis=0), abs=1e-3)
    marks = spectra_figure(opened, View([0]))[0]["data"][1]
    assert marks["x"][0] == pytest.approx(opened.browser.mz[exported[0].argmax()], rel=2e-3)


def test_each_of_many_classes_is_mirrored_against_its_own_mean(simulated, tmp_path):
    sheet = pd.read_csv(simulated / "study/samples.csv")[["file"]]
    sheet["sample"], sheet["class"] = range(32), [f"k{min(row, 30)}" for row in range(32)]
    ms.process(simulated / "study", tmp_path / "store", samples=sheet, jobs=1, report=False)
    opened = OpenedSpectra(Workspace.at(tmp_path), "store")
    assert opened.groupings[0] == "class"
    table = spectra_table(opened, View([31], "Mirror", grouping="class"))
    mean = (opened.trace(30).intensity + opened.trace(31).intensity) / 2
    assert table["Mean of k30"].to_numpy() == pytest.approx(mean, abs=1e-4)
    figure, caption = spectra_figure(opened, View([31], "Means", grouping="class"))
    assert lines(figure)[-1]["name"] == "k30 (2)"
    assert "These are 24 of 31" in caption


def test_an_outline_keeps_each_spike_where_it_is():
    x, y = np.linspace(1000, 2000, 100_000), np.random.default_rng(0).random(100_000)
    y[[1, 500, 77_777]], y[90_000], y[95_000:96_000] = [5, 6, 7], -3, np.nan
    kept_x, kept_y = outline(x, y, 0, 3000)
    assert list(kept_x[(kept_y > 1) | (kept_y < 0)]) == list(x[[1, 500, 77_777, 90_000]])
    assert (np.diff(kept_x) > 0).all()
    assert len(outline(x, y, 5000, 6000)[0]) == 1


def test_a_crowd_is_thinned_but_its_outlier_stays_and_zooming_shows_all():
    x, y = np.random.default_rng(0).normal(size=(2, ROWS))
    x[123], names = 8, [f"<b>{row}" for row in range(ROWS)]
    scatter = Scatter(x, y, names, pd.Series(["a", "b"] * (ROWS // 2)), ["x", "y"])
    figure, hidden = scatter_figure(scatter, scatter.window)
    shown = {
        i: text for t in figure["data"] for i, text in zip(t["customdata"], t["text"], strict=True)
    }
    assert ROWS - hidden == len(shown) <= MOST_DOTS
    assert shown[123] == "&lt;b&gt;123"
    figure, hidden = scatter_figure(scatter, (0, 0.3, 0, 0.3))
    inside = (x >= 0) & (x <= 0.3) & (y >= 0) & (y <= 0.3)
    assert (hidden, sum(len(trace["x"]) for trace in figure["data"])) == (0, inside.sum())


def test_groups_come_in_the_reports_order():
    assert in_order(["cancer", "healthy"]) == ["healthy", "cancer"]
    assert in_order(["day 10", "day 9", "blank"]) == ["blank", "day 9", "day 10"]
