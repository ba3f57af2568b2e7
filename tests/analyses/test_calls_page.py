import re
from html import escape, unescape

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import msclassify as ms
from msclassify.cli.commands import app
from msclassify.simulation.tables import TablePopulation

SCRIPT = "<script>alert(1)</script>"
QUICK = {"method": "roc+logistic", "repeats": 1, "permutations": 0, "jobs": 1, "report": False}


def drawn(per_class, seed):
    table = TablePopulation(markers=4, effect=2).draw(per_class, seed)
    table.X = 2 ** (table.X + 9)
    return table


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    ms.discover(drawn(20, 0), out := tmp_path_factory.mktemp("model"), **QUICK)
    return out / "model.h5"


@pytest.fixture
def plate():
    new = drawn(2, 1)
    new.X[0] = np.log2(new.X[0])
    new.samples["sample"] = [SCRIPT, "b", "c", "d"]
    new.samples["spot"] = ["A1", "A2", "B1", "H12"]
    return new


def rows_of(page):
    rows = re.findall(r'<tr id="call-.*?</tr>', page, re.DOTALL)
    cells = (re.findall(r"<td.*?>(.*?)</td>", row) for row in rows)
    return [[unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in cells]


def test_the_page_has_the_tables_calls_a_plate_map_and_the_reason(model, plate, tmp_path):
    calls = ms.predict(model, plate, tmp_path / "calls.csv", report=True)
    pd.testing.assert_frame_equal(calls, ms.predict(model, plate))
    page = (tmp_path / "calls.html").read_text(encoding="utf-8")
    declined, *called = rows_of(page)
    assert declined[:3] == [SCRIPT, "A1", "no call"]
    assert declined[4].startswith("unlike anything in training")
    assert [row[2] for row in called] == list(calls["prediction"][1:])
    shown = [float(row[3].removeprefix("> ")) for row in called]
    assert shown == pytest.approx(list(calls.filter(like="probability").max(axis=1)[1:]), abs=1e-3)
    assert re.findall(r'title="(\w+) ', page) == ["A1", "A2", "B1", "H12"]
    assert page.count("spot empty") == 92
    assert "verdict is untested" in page
    assert SCRIPT not in page and escape(SCRIPT) in page


def test_the_page_replaces_only_its_like_and_only_by_force(model, plate, tmp_path):
    out, page = tmp_path / "calls.csv", tmp_path / "calls.html"
    page.write_text("mine")
    with pytest.raises(ms.InputError, match="not written by msclassify"):
        ms.predict(model, plate, out, report=True, force=True)
    assert not out.exists()
    page.unlink()
    ms.predict(model, plate, out, report=True)
    out.unlink()
    with pytest.raises(ms.InputError, match="exists already"):
        ms.predict(model, plate, out, report=True)
    ms.predict(model, plate, out, report=True, force=True)
    with pytest.raises(ms.InputError, match="beside the table"):
        ms.predict(model, plate, report=True)


def test_several_labels_from_the_command_line(tmp_path):
    table = drawn(20, 0)
    table.samples["side"] = ["left", "right"] * 20
    ms.discover(table, tmp_path / "both", label=["class", "side"], **QUICK)
    new = drawn(2, 1)
    pd.DataFrame(new.X, new.samples.index, new.features.index).to_csv(tmp_path / "new.csv")
    arguments = [tmp_path / "both", tmp_path / "new.csv", "-o", tmp_path / "calls.csv", "--report"]
    assert CliRunner().invoke(app, ["predict", *map(str, arguments)]).exit_code == 0
    page = (tmp_path / "calls.html").read_text(encoding="utf-8")
    calls = pd.read_csv(tmp_path / "calls.csv").sort_values("label", kind="stable")
    assert [row[1] for row in rows_of(page)] == list(calls["prediction"].fillna("no call"))
    assert "There is no plate map" in page
