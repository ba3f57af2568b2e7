"""Where each kind of study keeps its sheet, and that the commands then read the same."""

import json
import shutil

import pandas as pd
import pytest

import msclassify as ms
from msclassify.app import runs
from msclassify.app.earlier_sheets import has_second_sheet, settle_second_sheet, take_up_edits
from msclassify.app.sheet_editing import Editing
from msclassify.app.studies import all_studies, open_study
from msclassify.app.study_sheet import data_of, sheet_in_use
from msclassify.app.unlisted import new_spectra, unlisted
from msclassify.io.spreadsheet import write_xlsx


@pytest.fixture(autouse=True)
def quick(run_here, monkeypatch):
    monkeypatch.setattr(runs, "start", run_here)
    monkeypatch.setattr("msclassify.report.pictures.pictures_of", lambda drawings: [])


@pytest.fixture
def root(workspace):
    return workspace.root


def saved(study, change):
    editing = Editing(study)
    editing.change(change(editing.sheet), "Changed.")
    editing.save()
    return study.up_to_date()


def as_zip(root):
    shutil.make_archive(root / "plate", "zip", root / "study")


def as_table(root):
    ms.process(root / "study", root / "store", jobs=1, report=False)
    ms.export(root / "store", root / "peaks.csv")


def as_matrix(root):
    files = sorted((root / "study/spectra").glob("*_1.csv"))
    columns = {file.stem: pd.read_csv(file, index_col=0).iloc[:, 0] for file in files}
    (root / "matrix").mkdir()
    pd.DataFrame(columns).to_csv(root / "matrix/spectra.csv")


def as_workbook(root):
    sheet = pd.read_csv(root / "study/samples.csv")
    headers = {"file": "File name", "sample": "Sample ID"}
    write_xlsx(root / "study/list.xlsx", sheet.rename(columns=headers))


def beside_a_strangers_sheet(root):
    (root / "study/samples.csv").unlink()
    shutil.copytree(root / "study/spectra", root / "other")
    (root / "samples.csv").write_text("file,class\nother/S01_1.csv,x\n")


@pytest.mark.parametrize(
    ("prepare", "input", "written"),
    [
        (None, "study/spectra", "study/samples.csv"),
        (as_zip, "plate.zip", "plate.zip.samples.csv"),
        (as_table, "peaks.csv", "peaks.csv.samples.csv"),
        (as_table, "store", "store/spectra.h5.samples.csv"),
        (as_matrix, "matrix", "matrix/samples.csv"),
        (as_workbook, "study/list.xlsx", "study/list.xlsx"),
        (beside_a_strangers_sheet, "study", "study/samples.csv"),
    ],
)
def test_a_save_writes_one_file_and_the_commands_find_it(workspace, root, prepare, input, written):
    def files():
        own = (root / "results", root / ".msclassify-app")
        found = (p for p in root.rglob("*") if p.is_file() and not any(map(p.is_relative_to, own)))
        return {workspace.name(path): path.read_bytes() for path in found}

    if prepare:
        prepare(root)
    study, before = open_study(workspace, input), files()
    assert study.up_to_date() == study
    study = saved(study, lambda sheet: sheet.assign(**{"class": "new"}))
    assert [name for name, data in files().items() if before.get(name) != data] == [written]
    assert sheet_in_use(study) == root / written
    assert study.is_read
    for data in (data_of(study), ms.open_dataset(root / input, jobs=1)):
        assert set(data.sheet["class"]) == {"new"}


def test_guessed_subjects_stay_guesses(workspace, root):
    (root / "study/samples.csv").unlink()
    study = open_study(workspace, "study")
    assert "guessed from" in study.reading.ending.design[0]
    study = saved(study, lambda sheet: sheet.assign(note="seen"))
    assert pd.read_csv(root / "study/samples.csv")["subject"].isna().all()
    assert "guessed from" in study.reading.ending.design[0]


@pytest.mark.parametrize("input", ["study", "list.csv"])
def test_only_the_studys_new_spectra_are_offered(workspace, root, input):
    shutil.copytree(root / "study", root / "neighbour")
    sheet, path = pd.read_csv(root / "study/samples.csv"), root / "study/samples.csv"
    if input == "list.csv":
        sheet["file"], path = "study/" + sheet["file"], root / input
    files = list(sheet["file"])
    sheet[:-1].assign(file=sheet["file"].str.replace("/", "\\")).to_csv(path, index=False)
    study = saved(open_study(workspace, input), lambda sheet: sheet[1:].reset_index(drop=True))
    new, left_out = unlisted(study, Editing(study).sheet, path)
    assert (list(new["file"]), list(left_out["file"])) == (files[-1:], files[:1])
    assert new_spectra(study) == files[-1:]


def test_a_zip_offers_its_own_members(workspace, root):
    as_zip(root)
    study = saved(open_study(workspace, "plate.zip"), lambda sheet: sheet[:-1])
    new, left_out = unlisted(study, Editing(study).sheet, sheet_in_use(study))
    assert (list(new["file"]), list(left_out["file"])) == ([], ["spectra/S16_2.csv"])


@pytest.mark.parametrize("keep", [True, False])
def test_a_corrected_copy_of_an_earlier_release_is_used_until_it_is_settled(workspace, root, keep):
    first = (root / "study/samples.csv").read_text()
    (root / "study/samples_corrected.csv").write_text(second := first.replace("case", "ill"))
    study = open_study(workspace, "study").change(samples="study/samples_corrected.csv")
    assert has_second_sheet(study)
    assert "ill" in set(data_of(study.up_to_date()).sheet["class"])
    settle_second_sheet(study, keep)
    (study,) = all_studies(workspace)
    assert not has_second_sheet(study)
    assert (root / "study/samples.csv").read_text() == (second if keep else first)
    assert ("ill" in set(data_of(study.up_to_date()).sheet["class"])) == keep
    copies = {path.read_text() for path in root.glob("results/study/*-before-*.csv")}
    assert copies == {second, first if keep else second}


def test_unsaved_changes_of_an_earlier_release_join_those_on_disk(workspace, root):
    study = open_study(workspace, "study")
    draft = pd.read_csv(workspace.path(study.draft), dtype=str, keep_default_na=False)
    draft.loc[:1, "class"] = "typed"
    workspace.write(study.edits, json.dumps({"columns": [*draft], "data": draft.values.tolist()}))
    sheet = pd.read_csv(root / "study/samples.csv")
    sheet.loc[2:3, "class"] = "on disk"
    sheet.to_csv(root / "study/samples.csv", index=False)
    take_up_edits(study)
    editing = Editing(study)
    assert list(editing.sheet["class"][:4]) == ["typed", "typed", "on disk", "on disk"]
    assert list(editing.sheet) == list(sheet)
    assert study.history.is_unsaved
