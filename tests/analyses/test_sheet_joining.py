"""What ``sheet`` does in place of a script. Each draft must then work as a sheet."""

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.analyses.sheet.patterns import with_pattern
from msclassify.io.spectra.mzml_writer import write_mzml
from msclassify.simulation import Design, draw_population, draw_study

CLASSES = ["R", "S"] * 4
IDS = [290, 29, 7, 12, 300, 41, 55, 68]


def table(folder, names=None):
    values = np.random.default_rng(0).lognormal(5, 1, (8, 6)).round(1)
    frame = pd.DataFrame(values, names, [f"mz_{2000 + 100 * j}" for j in range(6)])
    frame.rename_axis("sample").to_csv(folder / "peaks.csv", index=names is not None)
    return folder / "peaks.csv"


def saved(path, **columns):
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def spectra(folder, names):
    design = Design(subjects=16, replicates=1, points=2000, resolution=200, peaks=40, markers=3)
    for name, spectrum in zip(names, draw_study(draw_population(design, 1)), strict=False):
        write_mzml(folder / f"{name}.mzML", [spectrum])
    return folder


def drafted(input, folder, **options):
    """The sheet as the next command reads it, and what was said."""
    draft = ms.draft_sheet(input, folder / "draft.csv", jobs=1, force=True, **options)
    sheet = ms.open_dataset(input, folder / "draft.csv", jobs=1).sheet
    said = " ".join(each["message"] for each in draft.attrs["findings"])
    return sheet.set_index("file" if "file" in sheet else "spectrum"), said


@pytest.mark.parametrize("name", ["labels.csv", "samples.csv"])
def test_a_match_is_proposed_and_what_is_left_is_shown(tmp_path, name):
    peaks = table(tmp_path, [f"KPN{n}" for n in IDS])
    labels = saved(tmp_path / name, sample=[999, *IDS[6::-1]], result=["R", *CLASSES[6::-1]])
    sheet, said = drafted(peaks, tmp_path, samples=labels)
    assert list(sheet["result"]) == [*CLASSES[:7], ""]
    assert "KPN290 = 290" in said
    assert "Left in the input: KPN68. Left in the sheet: 999." in said


def test_worksheets_are_joined_through_each_other(tmp_path):
    names, tubes = [f"s{n}" for n in IDS], [f"T-{n}" for n in "abcdefgh"]
    with pd.ExcelWriter(book := tmp_path / "study.xlsx") as writer:
        for title, columns in {
            "Read me": {"version": [1], "by": ["the lab"]},
            "cases": {"Barcode": tubes[:4], "age": [50, 51, 52, 53]},
            "controls": {"Barcode": tubes[4:], "age": [60, 61, 62, 63]},
            "lab": {"Run name": names[::-1], "Tube": tubes[::-1]},
        }.items():
            pd.DataFrame(columns).to_excel(writer, sheet_name=title, index=False)
    sheet, said = drafted(table(tmp_path, names), tmp_path, samples=book)
    assert list(sheet["worksheet"]) == ["cases"] * 4 + ["controls"] * 4
    assert list(sheet["age"]) == ["50", "51", "52", "53", "60", "61", "62", "63"]
    assert "[Read me] was not used" in said


def test_sheets_that_disagree_are_refused(tmp_path):
    peaks = table(tmp_path, [f"KPN{n}" for n in IDS])
    one = saved(tmp_path / "one.csv", id=IDS, result=CLASSES)
    other = saved(tmp_path / "other.csv", isolate=IDS, result=["S", *CLASSES[1:]])
    with pytest.raises(ms.InputError, match=r"KPN290 the result 'S', but .* 'R'"):
        ms.draft_sheet(peaks, samples=[one, other])
    twice = saved(tmp_path / "twice.csv", id=[*IDS, 290], result=[*CLASSES, "S"])
    with pytest.raises(ms.InputError, match="rows 2, 10: the id '290' has more than one result"):
        ms.draft_sheet(peaks, samples=twice)


def test_a_table_without_names_is_joined_by_position_only_when_asked(tmp_path):
    peaks, labels = table(tmp_path), tmp_path / "labels.csv"
    saved(labels, id=range(1, 9), Class=CLASSES)
    with pytest.raises(ms.InputError, match="--by-position"):
        ms.draft_sheet(peaks, samples=labels)
    sheet, said = drafted(peaks, tmp_path, samples=labels, by_position=True)
    assert list(sheet["class"]) == CLASSES and "by position" in said

    saved(labels, sample=list("aabbccdd"), Class=list("RRSSRRSS"))
    sheet, _ = drafted(peaks, tmp_path, samples=labels, by_position=True)
    assert list(sheet["sample"]) == list("aabbccdd")
    saved(labels, Class=CLASSES[:7])
    with pytest.raises(ms.InputError, match="7 rows below its header, for 8"):
        ms.draft_sheet(peaks, samples=labels, by_position=True)


def test_a_table_that_repeats_names_takes_its_own_draft(tmp_path):
    labels = saved(tmp_path / "labels.csv", sample=list("abcd"), Class=list("RRSS"))
    sheet, _ = drafted(table(tmp_path, list("abcdabcd")), tmp_path, samples=labels)
    assert list(sheet["class"]) == list("RRSSRRSS") and list(sheet["sample"]) == list("abcdabcd")


def test_position_may_not_contradict_names(tmp_path):
    labels = saved(tmp_path / "labels.csv", sample=list("bacdefgh"), Class=CLASSES)
    with pytest.raises(ms.InputError, match="'b' in another place"):
        ms.draft_sheet(table(tmp_path, list("abcdefgh")), samples=labels, by_position=True)


def test_a_split_makes_the_column_that_a_sheet_is_joined_by(tmp_path):
    peaks = table(tmp_path, [f"{who}_d{day}" for who in ("Ab", "Cd", "Ef", "Gh") for day in (0, 7)])
    clinic = saved(tmp_path / "clinic.csv", who=["Gh", "Ef", "Cd", "Ab"], info=["S/f", "R/m"] * 2)
    splits = ["sample={patient}_d{visit}", "info={class}/{sex}"]
    sheet, _ = drafted(peaks, tmp_path, samples=clinic, split=splits)
    assert sheet.loc["Cd_d7", ["patient", "visit", "class", "sex"]].tolist() == [
        "Cd",
        "7",
        "S",
        "f",
    ]
    assert list(sheet["class"]) == list("RRSSRRSS")
    for split, fault in [
        ("sample={a}-{b}", "does not fit Ab_d0"),
        ("x={a}", "no column 'x'"),
        ("{a}", "needs a column"),
    ]:
        with pytest.raises(ms.InputError, match=fault):
            ms.draft_sheet(peaks, split=split)


@pytest.mark.parametrize("below", ["", "/0_A1/1/1SLin/fid", "/1SLin/fid"])
def test_a_pattern_is_meant_for_the_sample_and_not_for_a_folder_that_fits_too(below):
    files = [f"run.2024.1/{name}{below}" for name in ("R.4.2", "S.4.1")]
    sheet = pd.DataFrame({"file": files, "spectrum": files, "sample": files})
    assert list(with_pattern(sheet, "{subject}.{subject}.{shot}")["subject"]) == ["R.4", "S.4"]


def test_one_field_is_built_from_several_parts(tmp_path):
    raw = spectra(
        tmp_path / "raw", [f"{c}.{n}.{shot}" for c in "RS" for n in (4, 5) for shot in (1, 2)]
    )
    sheet, _ = drafted(
        raw, tmp_path, pattern="{subject}.{subject}.{shot}.*", split="subject={class}.*"
    )
    assert sheet.loc["R.4.2.mzML", ["subject", "class", "shot"]].tolist() == ["R.4", "R", "2"]
    assert sheet["subject"].nunique() == 4


@pytest.mark.parametrize(
    ("folders", "pattern", "subjects"),
    [
        (("Bonn", "Kiel"), "{lab}/{class}/{subject}_*", 8),
        (("lab_A", "lab_B"), "{class}/{subject}_*", 8),
        (("lab_A", "lab_B"), "{batch}/{class}/{subject}_*", 4),
        (("monday", "tuesday"), "{class}/{subject}_*", 4),
    ],
)
def test_equal_names_are_kept_apart_between_labs_alone(tmp_path, folders, pattern, subjects):
    names = [
        f"{folder}/{n}_{shot}"
        for folder in folders
        for n in ("R/P1", "R/P2", "S/P3", "S/P4")
        for shot in "ab"
    ]
    sheet, said = drafted(spectra(tmp_path / "raw", names), tmp_path, pattern=pattern)
    assert sheet["subject"].nunique() == subjects
    assert ("kept apart" in said) == (subjects == 8)
    assert ("counts as one" in said) == ("monday" in folders)


@pytest.mark.parametrize("form", ["a sheet in each folder", "a column of labs"])
def test_each_lab_gets_its_own_labels(tmp_path, form):
    raw = spectra(
        tmp_path / "raw", [f"{lab}/KPN{n}" for lab in ("Bonn", "Kiel") for n in (1, 2, 3)]
    )
    if form == "a column of labs":
        labs = ["Bonn"] * 3 + ["Kiel"] * 3
        samples = saved(tmp_path / "all.csv", lab=labs, id=[1, 2, 3] * 2, Class=list("RRSSSR"))
    else:
        own = {"Bonn": "RRS", "Kiel": "SSR"}
        samples = [
            saved(raw / lab / "labels.csv", id=[1, 2, 3], Class=list(own[lab])) for lab in own
        ]
    sheet, _ = drafted(raw, tmp_path, samples=samples)
    assert list(sheet["class"]) == list("RRSSSR") and sheet["sample"].nunique() == 6
    with pytest.raises(ms.InputError, match="can be matched"):
        ms.draft_sheet(raw, samples=saved(tmp_path / "one.csv", id=[1, 2, 3], Class=list("RRS")))


def test_replicates_that_share_a_row_share_a_subject(tmp_path):
    raw = spectra(tmp_path / "raw", [f"KPN{n}_{shot}" for n in IDS[:4] for shot in (1, 2)])
    labels = saved(raw / "samples.csv", file=IDS[:4], Class=CLASSES[:4])
    sheet, _ = drafted(raw, tmp_path, samples=labels)
    assert sheet.loc["KPN29_2.mzML", ["class", "subject"]].tolist() == ["S", "29"]
    assert sheet["subject"].nunique() == 4


def test_zeros_that_a_spreadsheet_dropped_from_some_names_lose_no_spectrum(tmp_path):
    raw = spectra(tmp_path / "raw", [f"{n:02}" for n in IDS])
    labels = saved(tmp_path / "labels.csv", code=IDS, Class=CLASSES)
    sheet, said = drafted(raw, tmp_path, samples=labels)
    assert sheet.loc["07.mzML", "class"] == "R" and "07 = 7" in said


@pytest.mark.parametrize("name", ["draft.xls", "draft.ods", "draft.csv.gz"])
def test_only_real_formats_are_written(tmp_path, name):
    with pytest.raises(ms.InputError, match=r"\.csv, \.tsv, \.xlsx"):
        ms.draft_sheet(table(tmp_path), tmp_path / name)
    assert not (tmp_path / name).exists()
