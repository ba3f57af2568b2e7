"""Libraries of planted strains: what is in one is found, and what is not is unknown."""

import re
import shutil
import sys
from base64 import b64decode
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import typer
from scipy.sparse import csr_array
from typer.testing import CliRunner

import msclassify as ms
from msclassify.analyses.library.build import build_library
from msclassify.analyses.library.identify import identify, load_library
from msclassify.analyses.library.mirror import ALONE, mirror_of
from msclassify.analyses.library.mirror_figure import ENTRY_COLOURS
from msclassify.cli import library as commands
from msclassify.record import fingerprint
from msclassify.results.call_list import identified_calls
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


def blend(frame, *parts):
    """A one-row table: these (sample, weight) of ``frame`` added up."""
    row = sum(weight * frame.drop(columns="class").loc[name] for name, weight in parts)
    return row.to_frame("+".join(name for name, _ in parts)).T


def spotted_together(*plates):
    """The sums of the plates' spectra, spot by spot."""
    spots = zip(*(plate["input"] for plate in plates), strict=True)
    sums = [sum(np.interp(s[0].mz, one.mz, one.intensity) for one in s) for s in spots]
    spectra = [ms.Spectrum(s.mz, y) for s, y in zip(plates[0]["input"], sums, strict=True)]
    return plates[0] | {"input": spectra}


@pytest.mark.parametrize("count", [1, 4])
def test_a_mixture_names_its_entries_strongest_first(count):
    library, new = build_library(peak_table("ABCDE", count)), peak_table("ABCDE", 2, seed=1)
    mixtures = [
        blend(new, ("A1-0", 1), ("B1-0", 8)),
        blend(new, ("A1-1", 8), ("B1-1", 1)),
        blend(new, ("C1-0", 1), ("D1-0", 1), ("E1-0", 1)),
    ]
    calls = library.identify(pd.concat(mixtures))
    assert list(calls["status"]) == ["mixture"] * 3
    assert calls["prediction"].isna().all()
    assert list(calls["components"][:2]) == ["B + A", "A + B"]
    assert sorted(calls["components"][2].split(" + ")) == list("CDE")
    assert list(calls["unexplained"]) == pytest.approx([0, 0, 0], abs=0.05)
    pure = library.identify(new)
    assert list(pure["prediction"]) == list(new["class"])
    assert pure["components"].isna().all()


def test_so_it_does_for_spectra_though_the_references_were_calibrated_apart(made):
    plate = spotted_together(cultures("AB", 1, seed=1), cultures("CC", 1, seed=2))
    one, other = cultures("AB"), cultures("C", shift_ppm=1500)
    apart = build_library(
        one["input"] + other["input"],
        samples=pd.concat([one["samples"], other["samples"]], ignore_index=True),
        jobs=1,
    )
    for library in (made, apart):
        calls = library.identify(**plate)
        assert [set(c.split(" + ")) for c in calls["components"]] == [{"A", "C"}, {"B", "C"}]


def relatives(names, count, seed):
    """All share 100 tall peaks. Each has 12 smaller ones of its own."""
    rng, common = np.random.default_rng(seed), np.random.default_rng(9).lognormal(7, 0.5, 100)
    rows = {
        f"{name}{seed}-{n}": np.r_[common, np.repeat([700 * (name == k) for k in "ABCDE"], 12)]
        * rng.lognormal(0, 0.2, 160)
        for name in names
        for n in range(count)
    }
    frame = pd.DataFrame.from_dict(rows, orient="index").add_prefix("bin")
    return frame.assign(**{"class": frame.index.str[0]}).rename_axis("sample")


@pytest.mark.parametrize("count", [1, 4])
def test_close_relatives_make_no_pure_culture_a_mixture(count):
    calls = build_library(relatives("ABCD", count, 0)).identify(relatives("ABCDE", 10, 1))
    assert "mixture" not in set(calls["status"])
    assert list(calls["match_1"][:40]) == list(calls["sample"].str[0][:40])


def test_replicates_show_a_mixture_of_close_relatives():
    new = blend(relatives("AB", 1, 1), ("A1-0", 1), ("B1-0", 1))
    library = build_library(relatives("ABCD", 4, 0))
    for min_score in (None, 0.5):  # Also where either alone would pass.
        call = library.identify(new, min_score=min_score).iloc[0]
        assert set(call["components"].split(" + ")) == {"A", "B"}


def test_an_entry_with_something_unknown_is_not_ok():
    old = pd.DataFrame([[1] * 20 + [0] * 22, [0] * 20 + [1] * 20 + [0, 0]], ["a", "b"]) * 1000
    library, new = build_library(old.add_prefix("f")), old[:1].add_prefix("f").assign(f41=20_000)
    call = library.identify(new).iloc[0]
    assert call["score_1"] > call["min_score"]
    assert (call["status"], call["unexplained"]) == ("unknown", pytest.approx(0.5, abs=1e-5))
    assert library.identify(new, min_score=0.7)["prediction"][0] == "a"


def test_without_replicates_close_entries_are_told_by_their_tall_peaks():
    mz, rng = np.arange(2000, 6000.0), np.random.default_rng(0)
    shapes = np.exp(-0.5 * ((mz - np.linspace(2100, 5900, 40)[:, None]) / 4) ** 2)

    def spectrum(heights):
        return ms.Spectrum(mz, rng.poisson(50 + heights @ shapes).astype(float))

    heights = np.tile([8000, 1000], 20)
    other = np.r_[heights[:24], np.zeros(16)]
    library = build_library([spectrum(heights), spectrum(other)], samples=["A", "B"], jobs=1)
    calls = library.identify([spectrum(heights), spectrum(heights[::-1])], jobs=1)
    assert (calls["score_1"] > 0.8).all()
    assert list(calls["status"]) == ["ok", "unknown"]
    assert calls["min_score"][1] > calls["score_1"][1]


def with_twins(**columns):
    """Half of the samples of A are called Z."""
    frame = pd.concat([peak_table("A", 8), peak_table("BCD", 4)])
    frame.loc[frame.index[4:8], "class"] = "Z"
    return frame.assign(**{name: frame["class"].map(groups) for name, groups in columns.items()})


def test_entries_that_cannot_be_told_apart_are_both_named():
    library = build_library(with_twins())
    calls = library.identify(peak_table("AB", 10, seed=1))
    assert set(calls["candidates"][:10].dropna()) <= {"A or Z", "Z or A"}
    assert (calls["status"][:10] == "ambiguous").sum() >= 8
    assert calls["prediction"][calls["status"] == "ambiguous"].isna().all()
    assert (calls["prediction"][10:] == "B").sum() >= 8
    assert calls["candidates"][10:].isna().all()
    assert library.confused[["entry", "other"]].to_numpy().tolist() == [["A", "Z"]]
    assert library.mislabelled.empty
    assert "A with Z" in library.findings[0]["message"]


def test_so_are_two_names_of_one_measurement():
    one = peak_table("A", 1)
    library = build_library(pd.concat([one, one.assign(**{"class": "Z"}).set_axis(["copy"])]))
    assert library.identify(peak_table("A", 1, seed=1))["candidates"][0] == "A or Z"


def test_the_answer_is_at_the_lowest_rank_that_is_sure():
    genus, order = (
        dict(zip("AZBCD", "pqrst", strict=True)),
        dict(zip("AZBCD", "xxyyz", strict=True)),
    )
    frame, new = with_twins(Genus=genus, clade=order), peak_table("ABQ", 1, seed=1)
    calls = build_library(frame, rank=["clade", "genus"]).identify(new)
    assert list(calls["status"]) == ["ambiguous", "ok", "unknown"]
    assert calls[["rank", "group"]][:2].to_numpy().tolist() == [["clade", "x"], ["Genus", "r"]]
    assert pd.isna(calls["group"][2])
    assert list(build_library(frame).groups) == ["genus"]


def test_a_stranger_of_a_known_genus_gets_the_genus():
    frame = peak_table("ABCD", 4)
    library = build_library(frame.assign(genus=frame["class"].str.lower()))
    new = peak_table("B", 1, seed=1)
    new.iloc[0, :30] = 0
    call = library.identify(new).iloc[0]
    assert (call["status"], call["rank"], call["group"]) == ("unknown", "genus", "b")


def test_groups_survive_updates_and_must_be_one_for_an_entry(tmp_path):
    out = tmp_path / "l.h5"
    build_library(peak_table("AB").assign(genus="Vibrio"), out)
    build_library(peak_table("C").assign(Genus="vibrio"), out, add=True)
    added = build_library(peak_table("D"), out, add=True, remove="A")
    assert load_library(out).groups["genus"].to_dict() == {"B": "Vibrio", "C": "Vibrio", "D": ""}
    assert "No genus is given for D." in [finding["message"] for finding in added.findings]
    torn = peak_table("AB").assign(genus=list("ppqrrr"))
    assert build_library(torn).groups.columns.empty
    with pytest.raises(ms.InputError, match="samples of A differ in the column 'genus'"):
        build_library(torn, rank="genus")
    with pytest.raises(ms.InputError, match="no column 'tribe'"):
        build_library(torn, rank="tribe")


def test_a_mislabelled_reference_is_named_by_library_and_inspect():
    frame = peak_table("ABCD", 4)
    clean = build_library(frame)
    assert (len(clean.mislabelled), len(clean.confused), clean.findings) == (0, 0, [])
    frame.loc["C0-2", "class"] = "A"
    library = build_library(frame)
    assert library.mislabelled[["sample", "entry", "resembles"]].to_numpy().tolist() == [
        ["C0-2", "A", "C"]
    ]
    facts = ms.inspect(library)
    assert facts["note 1"] == library.findings[0]["message"]
    assert "C0-2 of A resembles C" in facts["note 1"]
    assert facts["entry 3"] == "C: 3 samples, 3 measurements"


def test_so_is_one_beyond_those_that_the_noise_is_learned_from(monkeypatch):
    monkeypatch.setattr("msclassify.analyses.library.trials._MOST_STUDIED", 16)
    frame = peak_table("ABCD", 6)
    frame.loc["C0-2", "class"] = "A"
    assert list(build_library(frame).mislabelled["sample"]) == ["C0-2"]


@pytest.mark.parametrize("new_name", ["A", "A2"])
def test_a_replacement_that_fails_keeps_the_old_entry(new_name, tmp_path):
    out, new = tmp_path / "l.h5", peak_table("AB", 2, seed=1).replace({"class": {"A": new_name}})
    build_library(peak_table("ABC"), out)
    before = out.read_bytes()
    new.iloc[:2, :-1] = 0
    with pytest.raises(ms.InputError, match=f"no new measurement of {new_name} is usable"):
        build_library(new, out, add=True, remove="A")
    assert out.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_an_update_keeps_a_library_private(path):
    path.chmod(0o600)
    build_library(out=path, remove="A")
    assert path.stat().st_mode & 0o777 == 0o600


def test_each_peak_is_plotted_with_the_entry_that_explains_it(tmp_path):
    old = pd.DataFrame([[9, 9, 9, 0, 0, 0, 0, 0], [0, 0, 0, 9, 9, 9, 9, 0]], ["<a>", "b"])
    new = pd.DataFrame([[900, 800, 700, 300, 200, 100, 0, 150]], ["both"]).add_prefix("f")
    library = build_library(1000 * old.add_prefix("f"))
    mirror = mirror_of(library.frozen, csr_array(new.to_numpy() ** 0.25), np.arange(2), np.zeros(2))
    assert dict(zip(mirror.sample.position, mirror.sample.entry, strict=True)) == {
        **dict.fromkeys([1, 2, 3], 0),
        **dict.fromkeys([4, 5, 6], 1),
        8: ALONE,
    }
    assert (mirror.sample.names, mirror.entries.names) == (["f7"], ["f6"])
    library.identify(new, tmp_path / "calls.csv")
    page = (tmp_path / "calls.html").read_text()
    assert "mixture</b>: &lt;a&gt; + b" in page
    picture = b64decode(re.search('base64,([^"]+)', page)[1]).decode()
    for colour, name in zip(ENTRY_COLOURS, ["&lt;a&gt;", "b"], strict=False):
        assert f'{colour}"></i>{name}<' in page
        assert colour.lower() in picture


def test_the_plate_page_says_what_a_mixture_holds():
    new = blend(peak_table("AB", 1, seed=1), ("A1-0", 8), ("B1-0", 1))
    (call,) = identified_calls(build_library(peak_table("ABC")).identify(new)).values()
    assert (call.name, call.status) == (None, "mixture: A + B")
    assert "colony" in call.advice


def test_a_library_of_version_1_sees_mixtures_and_can_be_updated(tmp_path):
    """Release 0.2.0 made it of ``peak_table("ABCD")``, and gave these scores."""
    path = Path(shutil.copy(FROZEN / "replicated_library.h5", tmp_path))
    new = peak_table("ABE", 1, seed=1)
    plate = pd.concat([new.drop(columns="class"), blend(new, ("A1-0", 1), ("B1-0", 8))])
    for version in (1, 2):
        with h5py.File(path) as file:
            assert file.attrs["format_version"] == version
        calls = identify(path, plate)
        assert list(calls["status"]) == ["ok", "ok", "unknown", "mixture"]
        assert calls["components"][3] == "B + A"
        np.testing.assert_allclose(calls["score_1"][:3], [0.99796, 0.99529, 0.24056], atol=1e-4)
        assert list(load_library(path).entries["n_samples"]) == [3] * 4
        build_library(peak_table("A"), path, add=True)
