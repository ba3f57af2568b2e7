import shutil

import pytest
from pydantic import ValidationError

from msclassify.app import runs
from msclassify.app.command import Command
from msclassify.app.saved import all_saved
from msclassify.app.studies import open_study
from msclassify.app.workspace import STATE, Outside, Workspace, plain_name
from msclassify.errors import InputError


def check(workspace, **fields):
    Command(**{"name": "discover", "input": "study", "out": "out"} | fields).check(workspace)


def link(workspace, name, target):
    (path := workspace.root / name).parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(workspace.root.parent / "outside" / target)


@pytest.mark.parametrize("field", ["input", "out", "model", "samples", "config"])
def test_no_path_of_a_command_leaves_the_folder(workspace, field):
    link(workspace, "door", "study")
    absolute = str(workspace.root.parent / "outside")
    for name in ("../outside/study", absolute, "door", "door/new", "door/../study", "../lab2"):
        with pytest.raises(Outside):
            check(workspace, **{field: name})


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("study/spectra/S01_1.csv", "study/spectra/S01_1.csv"),
        ("study/deep/down/more", "study/spectra"),
        ("study/samples.csv", "study/samples.csv"),
        ("study/lost.csv", "nothing"),
        ("out/.unfinished", "study"),
        ("out/report_figures", "study"),
    ],
)
@pytest.mark.parametrize("input", ["study", "study/samples.csv"])
def test_a_link_within_the_input_or_output_is_refused(workspace, name, target, input):
    link(workspace, name, target)
    with pytest.raises(Outside, match=name):
        check(workspace, input=input)


def test_links_within_the_folder_are_followed(workspace):
    root = workspace.root
    link(workspace, "elsewhere", "study")
    (root / "opened").mkdir()
    (root / "study/more").symlink_to(root / "opened")
    (root / "opened/loop").symlink_to(root / "study")
    check(workspace, out="results/out")
    link(workspace, "opened/onward", "study")
    with pytest.raises(Outside, match="study/more/onward"):
        check(workspace, out="results/out")


@pytest.mark.parametrize(
    "file", ["../../outside/study", r"..\..\outside\study", "{}/outside/study", "../opened"]
)
def test_a_sheet_cannot_name_what_lies_outside(workspace, file):
    link(workspace, "opened/onward", "study")
    row = f"{file.format(workspace.root.parent)},X,case\n"
    sheet = workspace.root / "study/samples.csv"
    sheet.write_text(sheet.read_text() + row)
    for given in ({}, {"input": "study/samples.csv"}, {"samples": "study/samples.csv"}):
        with pytest.raises(Outside, match=r"row 34|opened/onward"):
            check(workspace, **given)


def test_the_sheet_beside_the_folder_is_not_read(workspace):
    with pytest.raises(Outside, match=r"samples\.csv that goes with"):
        open_study(Workspace.at(workspace.root / "study/spectra"), ".")


@pytest.mark.parametrize("own", [STATE, "results"])
def test_the_apps_own_folders_cannot_be_links_out(workspace, own):
    link(workspace, own, "study")
    before = set(workspace.root.parent.glob("outside/**/*"))
    with pytest.raises(Outside):
        open_study(workspace, "study")
    assert set(workspace.root.parent.glob("outside/**/*")) == before
    (workspace.root / own).unlink()
    assert runs.all_runs(workspace) == []


def test_results_behind_a_link_are_not_listed(workspace):
    (outside := workspace.root.parent / "outside/run").mkdir()
    (outside / "results.json").write_text('{"verdict": "supported"}')
    shutil.copytree(outside, workspace.root / "own")
    link(workspace, "linked", "run")
    link(workspace, "half/results.json", "run/results.json")
    assert [each.name for each in all_saved(workspace)] == ["own"]


def test_settings_cannot_name_a_file(workspace):
    (workspace.root / "own.toml").write_text('[discover]\nfeatures = "../outside/panel.csv"')
    with pytest.raises(InputError, match="may hold only"):
        check(workspace, config="own.toml")


@pytest.mark.parametrize("option", ["features", "candidates"])
def test_an_option_cannot_name_a_file_outside(workspace, option):
    check(workspace, options={"features": ",".join(["1234.5"] * 100)})
    link(workspace, "door.csv", "study/samples.csv")
    for name in ("../outside/study/samples.csv", "door.csv"):
        with pytest.raises(Outside):
            check(workspace, options={option: name})


@pytest.mark.parametrize("option", ["scheduler", "config", "samples", "peaks_from"])
def test_a_saved_job_cannot_bring_an_unchecked_option(option):
    with pytest.raises(ValidationError):
        Command(name="discover", input="a", out="b", options={option: "x"})


@pytest.mark.parametrize(
    "name", ["", " ", "..", "../a", "a/b", "a\\b", "C:a", ".a", "-o", "a" * 99]
)
def test_an_output_has_a_plain_name(name):
    with pytest.raises(InputError):
        plain_name(name)
