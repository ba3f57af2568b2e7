"""Libraries of planted strains: what is in one is found, and what is not is unknown."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

import msclassify as ms
from msclassify.analyses.library.build import build_library
from msclassify.analyses.library.identify import identify, load_library
from msclassify.cli import library as commands
from msclassify.record import fingerprint
from msclassify.simulation import Design, draw_population, draw_study
from msclassify.store.lock import sole_use

DESIGN = Design(subjects=2, peaks=40, points=3000, mz_min=2000, mz_max=6000, markers=0)
FROZEN = Path(__file__).parents[1] / "store" / "version2"


def cultures(names, count=3, seed=0, shift_ppm=0):
    """Each letter is a species with peaks of its own. A culture is spotted twice."""
    spectra, rows = [], []
    for name in names:
        study = draw_study(draw_population(DESIGN, ord(name)), count, 100 * seed + ord(name))
        spectra += [ms.Spectrum(s.mz * (1 + 1e-6 * shift_ppm), s.intensity) for s in study]
        rows += [(f"{name}{seed}-{number}", name) for number in study.samples]
    return {"input": spectra, "samples": pd.DataFrame(rows, columns=["sample", "class"]), "jobs": 1}


def peak_table(names, count=3, seed=0):
    """Likewise, as a table in which most cells are 0."""
    rng, rows = np.random.default_rng(seed), {}
    for name in names:
        own = np.random.default_rng(ord(name))
        heights = own.lognormal(6, 1, 120) * (own.random(120) < 0.25)
        rows |= {f"{name}{seed}-{n}": heights * rng.lognormal(0, 0.3, 120) for n in range(count)}
    frame = pd.DataFrame.from_dict(rows, orient="index").add_prefix("bin")
    return frame.assign(**{"class": frame.index.str[0]}).rename_axis("sample")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return build_library(out=tmp_path_factory.mktemp("library") / "abc.h5", **cultures("ABC"))


@pytest.fixture
def path(made, tmp_path):
    return Path(shutil.copy(made.path, tmp_path))


def test_known_species_are_named_and_another_is_unknown(made):
    calls = identify(made.path, **cultures("ABCD", 4, seed=1))
    assert list(calls) == [
        *("sample", "prediction", "status"),
        *("match_1", "score_1", "match_2", "score_2", "match_3", "score_3", "min_score"),
        *("components", "candidates", "unexplained"),
    ]
    known, other = calls[:12], calls[12:]
    assert list(known["match_1"]) == list(known["sample"].str[0])
    assert (known["prediction"] == known["match_1"]).sum() >= 11
    assert set(other["status"]) == {"unknown"}
    assert other["prediction"].isna().all()
    assert other["match_3"].notna().all()
    assert (calls[["score_1", "score_2", "score_3"]].diff(axis=1).iloc[:, 1:] <= 0).all(axis=None)
    assert made.entries.loc["A"].to_dict() == {"n_samples": 3, "n_spectra": 6}


def test_a_plate_that_is_off_by_two_peak_widths_scores_the_same(made):
    true, off = (made.identify(**cultures("ABC", 1, 1, ppm)) for ppm in (0, 4000))
    np.testing.assert_allclose(off["score_1"], true["score_1"], atol=0.02)


def test_an_export_may_lack_the_ends_of_the_range_but_not_much_of_it(made):
    plate = cultures("ABC", 1, seed=1)

    def cut(low, high):
        kept = (plate["input"][0].mz > low) & (plate["input"][0].mz < high)
        spectra = [ms.Spectrum(s.mz[kept], s.intensity[kept]) for s in plate["input"]]
        return made.identify(**plate | {"input": spectra})

    assert list(cut(2050, 5800)["prediction"]) == list("ABC")
    assert cut(3000, 6000)["status"].str.startswith("m/z range not covered").all()


def test_a_sample_does_not_depend_on_its_plate(made):
    plate = ms.open_dataset(**cultures("DAB", 1, seed=1))
    alone = made.identify(**cultures("B", 1, seed=1))
    assert made.identify(plate)["score_1"].iloc[-1] == pytest.approx(alone["score_1"][0], abs=2e-6)


def test_one_spectrum_makes_a_library():
    library = build_library(cultures("A", 1)["input"][:1], samples=["A"], jobs=1)
    calls = library.identify(**cultures("AB", 1, seed=1))
    assert list(calls["status"]) == ["ok", "unknown"]
    assert calls["match_2"].isna().all()
    assert "guess" in library.findings[-1]["message"]


def test_an_added_species_is_found_and_removing_it_leaves_no_trace(made, path):
    assert len(build_library(out=path, add=True, **cultures("D"))) == 4
    assert list(identify(path, **cultures("D", 2, seed=1))["prediction"]) == ["D", "D"]
    build_library(out=path, remove="d")
    assert fingerprint(load_library(path).frozen) == fingerprint(made.frozen)


def test_adding_in_steps_gives_the_same_library_and_copies_are_left_out(tmp_path):
    frame, out = peak_table("ABC"), tmp_path / "l.h5"
    build_library(frame[4:], out)
    added = build_library(frame[:5].replace({"class": {"B": " b"}}), out, add=True)
    assert fingerprint(added.frozen) == fingerprint(build_library(frame).frozen)
    assert "B0-1" in added.findings[0]["message"]


def test_without_replicates_the_score_is_the_cosine_of_fourth_roots():
    library = build_library(pd.DataFrame([[16, 1, 0], [0, 0, 81]], ["a", "b"], list("xyz")))
    new = pd.DataFrame([[0, 1, 16], [0, 0, 0], [0, 7, 112]], ["p", "q", "r"], list("zxy"))
    calls = library.identify(new)
    np.testing.assert_allclose(calls["score_1"], [4 / 5, np.nan, 4 / 5], atol=1e-6)
    assert list(calls["score_2"][::2]) == [0, 0]
    assert calls["status"][1] == "failed quality control: no peaks"
    assert library.identify(new, min_score=0.81)["status"][0] == "unknown"


def test_what_varies_between_replicates_counts_less():
    """The strains differ in 3 peaks. 20 others come and go together, and were there for all B."""
    rng = np.random.default_rng(0)

    def row(strain, medium):
        own = [strain == "B"] * 3
        return np.r_[np.ones(20), own, np.full(20, medium)] * rng.lognormal(5, 0.05, 43)

    plan = [("A", 0), ("A", 0), ("A", 0), ("B", 1), ("B", 1), ("B", 1)]
    new = np.array([row("A", 1)])
    library = build_library(np.array([row(*p) for p in plan]), samples=[s for s, _ in plan])
    assert library.identify(new)["match_1"][0] == "B"
    plan += [("A", 1), ("B", 0)] * 2
    X = np.array([row(*p) for p in plan])
    assert build_library(X, samples=[s for s, _ in plan]).identify(new)["match_1"][0] == "A"


def test_logarithms_are_taken_back_and_another_scale_is_refused():
    old, new = (peak_table("ABC", seed=seed) for seed in (0, 1))
    linear = [frame.drop(columns="class") + 5 for frame in (old, new)]
    logged = build_library(np.log2(linear[0]), samples=old["class"])
    expected = build_library(linear[0], samples=old["class"]).identify(linear[1])
    np.testing.assert_allclose(
        logged.identify(np.log2(linear[1]))["score_2"], expected["score_2"], 1e-4
    )
    with pytest.raises(ms.InputError, match="made from logarithms"):
        logged.identify(linear[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"remove": ["A", "Z"]}, "no entry 'Z'"),
        ({"remove": list("ABC")}, "would leave no entry"),
        ({"add": True}, "give the spectra or table"),
        ({"input": peak_table("D")}, "extend it with --add"),
        ({"input": peak_table("D"), "add": True, "remove": "A"}, "made from spectra"),
        ({"input": [ms.Spectrum(np.arange(2e3, 6e3), np.ones(4000))], "add": True}, "is flat"),
    ],
)
def test_a_failed_update_leaves_the_library_whole(arguments, message, path):
    before = path.read_bytes()
    with pytest.raises(ms.InputError, match=message):
        build_library(out=path, jobs=1, **arguments)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_so_does_a_full_disk_or_a_second_update(path, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    before = path.read_bytes()
    with sole_use(path.parent), pytest.raises(ms.InputError, match="another run"):
        build_library(out=path, remove="A")
    monkeypatch.setattr("msclassify.analyses.library.file.write_record", fail)
    with pytest.raises(OSError, match="No space"):
        build_library(out=path, remove="A")
    assert path.read_bytes() == before


def test_input_of_the_wrong_kind_is_refused():
    library = build_library(peak_table("AB"))
    with pytest.raises(ms.InputError, match="made from a table"):
        library.identify(**cultures("A", 1))
    with pytest.raises(ms.InputError, match="lacks bin7 "):
        library.identify(peak_table("A").drop(columns="bin7"))


def test_other_files_are_never_replaced(tmp_path):
    library, frame = build_library(peak_table("AB"), tmp_path / "l.h5"), peak_table("A", 1)
    (tmp_path / "notes.html").write_text("mine")
    for name, message in (("notes.csv", "not written by msclassify"), ("l.h5", "input itself")):
        with pytest.raises(ms.InputError, match=message):
            library.identify(frame, tmp_path / name, force=True)
    assert sorted(p.name for p in tmp_path.iterdir()) == ["l.h5", "notes.html"]
    library.identify(frame, tmp_path / "calls.csv")
    with pytest.raises(ms.InputError, match="--force"):
        library.identify(frame, tmp_path / "calls.csv")
    library.identify(peak_table("B", 1), tmp_path / "calls.csv", force=True)
    assert "B0-0" in (tmp_path / "calls.html").read_text()


def test_the_commands_and_the_page(tmp_path, monkeypatch):
    app = typer.Typer()
    app.command()(commands.library)
    app.command()(commands.identify)

    def run(line):
        result = CliRunner().invoke(app, line.split())
        assert result.exit_code == 0, result.output
        return result.output

    monkeypatch.chdir(tmp_path)
    frame = peak_table("ABCD").rename(columns={"class": "strain"})
    frame["strain"] = frame["strain"].replace("A", "=<b>$A$")
    frame.assign(plate=[1] * 6 + [2] * 6).to_csv("old.csv")
    peak_table("ACD", 1, seed=1).to_csv("new.csv")
    assert "2 entries" in run("library old.csv -o l.h5 --label strain --where plate=1")
    assert "4 entries" in run("library old.csv -o l.h5 --add")
    assert "3 entries" in run("library -o l.h5 --remove D")
    assert "Unknown     1" in run("identify l.h5 new.csv -o calls.csv")
    assert list(pd.read_csv("calls.csv")["prediction"].fillna("")) == ["'=<b>$A$", "C", ""]
    page = Path("calls.html").read_text()
    assert page.count("<img ") == 3
    assert "=&lt;b&gt;$A$" in page
    assert "<b>$A$" not in page


def test_frozen_libraries_match_as_they_did():
    raw = FROZEN.parent / "version1" / "raw"
    calls = identify(FROZEN / "library.h5", raw, jobs=1)
    assert list(calls["match_1"]) == ["S1_1", "S2_1"]
    np.testing.assert_allclose(calls["score_1"], 1, atol=1e-4)
    new = pd.DataFrame([[1, 16, 0]], ["p"], list("xyz"))
    assert identify(FROZEN / "table_library.h5", new)["score_1"][0] == pytest.approx(4 / 5)


def test_a_newer_file_or_a_model_is_refused(path):
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(ms.InputError, match="upgrade msclassify"):
        load_library(path)
    with pytest.raises(ms.InputError, match="holds msclassify-model"):
        load_library(FROZEN.parent / "version1" / "model.h5")
