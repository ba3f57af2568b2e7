import errno
import gzip
import multiprocessing
import pickle
import shutil
from dataclasses import replace

import h5py
import numpy as np
import pandas as pd
import pytest

from msclassify import InputError, Spectrum, process
from msclassify.config.preprocessing import Preprocessing
from msclassify.dataset import ingest as module
from msclassify.dataset import reading
from msclassify.dataset.spectra import SpectraDataset
from msclassify.io.spectra.mzml_writer import write_mzml
from msclassify.parallel import Workers
from msclassify.preprocessing.instrument import Instrument
from msclassify.store import unfinished
from msclassify.store.spectra import SpectraStore

MZ = np.linspace(2000, 2700, 1401)
SETTINGS = Preprocessing().updated({"peak_width_da": 4.0, "mz_min": 2000})
COUNT = 10


def raw(seed):
    rng = np.random.default_rng(seed)
    centres = np.array([2040, 2095, 2170, 2210, 2300, 2385, 2440, 2530, 2590, 2660])
    peaks = rng.uniform(300, 900, 10) @ np.exp(-0.5 * ((MZ - centres[:, None]) / 1.7) ** 2)
    return Spectrum(MZ, rng.poisson(100 + peaks), {"name": f"s{seed}"})


def save(path, spectrum):
    path.parent.mkdir(exist_ok=True)
    points = zip(spectrum.mz.tolist(), spectrum.intensity.tolist(), strict=True)
    path.write_text("mz,intensity\n" + "".join(f"{x},{y}\n" for x, y in points))


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "SAMPLE_SIZE", 4)
    for i in range(COUNT):
        save(tmp_path / f"study/s{i}.csv", raw(i))
    return tmp_path / "study"


@pytest.fixture
def processed(monkeypatch):
    """The rows that were processed, and not reused."""
    rows, process = [], reading._process

    def counted(instrument, job):
        rows.extend([job.row] if job.spectrum else [])
        return process(instrument, job)

    monkeypatch.setattr(reading, "_process", counted)
    return rows


def run(study, stage="stage", **options):
    options = {"settings": SETTINGS, "workers": Workers(1)} | options
    return module.ingest(module.RawInput(study), study.parent / stage, **options)


def assert_holds(store, seeds):
    """The store's ``{row: seed}`` are these spectra, as its instrument processes them."""
    assert (store.quality["problem"][list(seeds)] == "").all()
    found = [
        one
        for b in store.blocks(np.array(list(seeds)))
        for one in zip(b.intensity, b.peaks, strict=True)
    ]
    for seed, (intensity, peaks) in zip(seeds.values(), found, strict=True):
        wanted = store.instrument.process(raw(seed))
        np.testing.assert_array_equal(intensity, wanted.intensity)
        np.testing.assert_array_equal(peaks, wanted.peaks)


ALL = {i: i for i in range(COUNT)}


def same_instrument(first, second):
    return np.array_equal(first.instrument.noise, second.instrument.noise)


def test_format_and_workers_change_nothing(study):
    write_mzml(study.parent / "plate.mzML", map(raw, reversed(range(COUNT))))
    from_text = run(study, workers=Workers(2))
    from_plate = run(study.parent / "plate.mzML", "other")
    assert_holds(from_text, ALL)
    assert_holds(from_plate, {i: COUNT - 1 - i for i in range(COUNT)})
    assert same_instrument(from_text, from_plate)
    assert from_text.quality["content"].tolist() == from_plate.quality["content"].tolist()[::-1]
    assert from_text.quality["measured"].sum() == 4
    np.testing.assert_array_equal(from_text.example.intensity, raw(1).intensity)


def test_a_large_study_is_shared_between_the_caller_and_another_process(
    study, processed, monkeypatch
):
    monkeypatch.setattr(module, "SPECTRA_FOR_PROCESSES", 5)
    monkeypatch.setattr(reading, "TASK_SIZE", 1)
    assert_holds(run(study, workers=Workers(2)), ALL)
    assert 0 < len(processed) < COUNT


def test_tasks_and_results_can_travel_to_other_processes(study):
    class Elsewhere(Workers):
        def map(self, function, items, threads=False):
            for item in items:
                sent, argument = pickle.loads(pickle.dumps((function, item)))
                yield pickle.loads(pickle.dumps(sent(argument)))

    columns = np.column_stack([MZ, raw(20).intensity, raw(21).intensity])
    np.savetxt(study / "table.csv", columns, "%.1f", ",", header="mz,t1,t2", comments="")
    store = pickle.loads(pickle.dumps(run(study, workers=Elsewhere(1))))
    assert_holds(store, ALL | {10: 20, 11: 21})


def test_a_bad_file_is_excluded_and_every_other_row_keeps_its_values(study):
    (study / "s0.csv").write_text("")
    (study / "s1.csv").write_bytes(gzip.compress((study / "s1.csv").read_bytes())[:-200])
    save(study / "s3.csv", Spectrum(MZ, 0 * MZ))
    save(study / "s4.csv", Spectrum(MZ[:300], raw(4).intensity[:300]))
    (study / "s9.csv").write_text((study / "s9.csv").read_text() + "2701,x\n")
    store = run(study)
    reasons = {0: "s0.csv is empty", 1: "cut short", 3: "flat", 4: "not covered", 9: "'x'"}
    assert all(reason in store.quality["problem"][row] for row, reason in reasons.items())
    assert not any(str(study) in problem for problem in store.quality["problem"])
    assert_holds(store, {i: i for i in range(COUNT) if i not in reasons})


def test_one_bad_spot_does_not_spoil_its_plate(study):
    write_mzml(path := study.parent / "plate.mzML", map(raw, range(4)))
    path.write_text(path.read_text().replace("<binary>", "<binary>AAAA", 1))
    store = run(path)
    assert store.quality["problem"][0].startswith("unreadable: plate.mzML is damaged")
    assert_holds(store, {1: 1, 2: 2, 3: 3})


def test_a_study_with_nothing_readable_is_refused(study):
    for path in study.iterdir():
        path.write_text("mz,intensity\n1,2\n3,4\n5,6\n7,x\n")
    with pytest.raises(InputError, match=r"none of the study's spectra.*'x'"):
        run(study)


def test_duplicates_count_once_within_a_sample_and_are_reported_across_two(study):
    write_mzml(study / "again.mzML", [raw(0)])
    shutil.copy(study / "s0.csv", study / "copy.csv")
    (study / "samples.csv").write_text("file,sample\ns0,A\nagain,A\ncopy,B\ns1,B\n")
    store = run(study)
    assert store.quality["problem"].tolist() == ["", "the same spectrum as s0", "", ""]
    assert store.quality["content"].factorize()[0].tolist() == [0, 0, 0, 1]
    assert "copy (sample B)" in store.findings[-1]["message"]
    assert store.findings[-1]["kind"] == "duplicate"

    (study / "later.csv").write_text("File;sample;class\nS1.csv;X;p\ncopy;Y;q\ns0;Y;q\n")
    later = pickle.loads(pickle.dumps(SpectraDataset(store).with_samples(study / "later.csv")))
    assert later.sheet[["sample", "class"]].to_numpy().tolist() == [
        ["Y", "q"],
        ["A", ""],
        ["Y", "q"],
        ["X", "p"],
    ]
    assert later.problems.tolist() == ["", "", "the same spectrum as s0", ""]
    assert [finding["kind"] for finding in later.findings] == ["omitted", "duplicate"]


def test_the_screen_comes_before_any_work(study, processed):
    def refuse(sheet):
        raise InputError(f"{len(sheet)} are too few")

    with pytest.raises(InputError, match="10 are too few"):
        run(study, screen=refuse)
    assert processed == []
    assert list((study.parent / "stage").iterdir()) == []


def test_forbidden_rows_never_reach_the_instrument(study):
    def screen(sheet):
        return ~sheet["sample"].isin(["s1", "s3"]).to_numpy()

    unscreened = run(study)
    assert unscreened.quality["measured"][[1, 3]].all()
    shutil.copy(unscreened.path, earlier := study.parent / "earlier.h5")
    first = run(study, screen=screen, earlier=earlier)
    assert not first.quality["measured"][[1, 3]].any()
    save(study / "s1.csv", Spectrum(MZ * 1.01, raw(50).intensity))
    (study / "s3.csv").write_text("")
    assert same_instrument(first, run(study, "other", screen=screen))
    assert not same_instrument(first, SpectraStore(earlier))


def test_a_frozen_instrument_is_used_as_it_is(study):
    frozen = replace(run(study).instrument, drift_ppm=123.0)
    store = run(study / "s4.csv", "other", instrument=frozen)
    assert (store.instrument.drift_ppm, store.quality["measured"].any()) == (123, False)
    assert_holds(store, {0: 4})


def test_adding_files_processes_only_those_and_the_changed(study, processed):
    first = run(study)
    save(study / "a.csv", raw(30))
    save(study / "s0.csv", raw(31))
    processed.clear()
    second = run(study, "other", earlier=first.path)
    assert processed == [0, 1]
    assert same_instrument(first, second)
    assert_holds(second, {0: 30, 1: 31} | {i + 1: i for i in range(1, COUNT)})


@pytest.mark.parametrize("change", ["settings", "measured file", "lost file", "damaged store"])
def test_earlier_work_that_no_longer_holds_is_not_used(study, processed, change):
    earlier, options = run(study).path, {}
    if change == "settings":
        options["settings"] = SETTINGS.updated({"mz_max": 2650})
    elif change == "measured file":
        save(study / "s1.csv", raw(40))
    elif change == "lost file":
        (study / "s9.csv").unlink()
    else:
        earlier.write_bytes(earlier.read_bytes()[:5000])
    processed.clear()
    store = run(study, "other", earlier=earlier, **options)
    assert processed == list(range(len(store)))


def test_a_finished_store_outlives_the_failure_of_a_later_step(study, processed):
    run(study).path.unlink()
    processed.clear()
    assert_holds(run(study), ALL)
    assert processed == []


@pytest.mark.parametrize(
    "harm", ["none", "torn part", "part never flushed", "row never flushed", "file changed"]
)
def test_a_run_that_fills_the_disk_carries_on(study, processed, monkeypatch, harm):
    monkeypatch.setattr(unfinished, "ROWS_PER_PART", 2)
    save_part, parts = np.savez, []

    def failing(path, **arrays):
        save_part(path, **arrays)
        parts.append(path)
        if len(parts) == 4:
            path.write_bytes(path.read_bytes()[:500])
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", failing)
        with pytest.raises(OSError, match="No space"):
            run(study)
    assert not (study.parent / "stage/spectra.h5").exists()
    again, seeds = [], ALL
    if harm == "torn part":
        parts[2].write_bytes(parts[2].read_bytes()[:-30] + bytes(99))
        again = [4, 5]
    elif harm == "part never flushed":
        with parts[1].open("r+b") as file:
            file.seek(300)
            file.write(b"\x01" * 64)
        again = [2, 3]
    elif harm == "row never flushed":
        with parts[0].with_name("intensity").open("r+b") as file:
            file.seek(3000)
            file.write(b"\x01" * 64)
        again = [0]
    elif harm == "file changed":
        save(study / "s0.csv", raw(60))
        again, seeds = [0], ALL | {0: 60}
    processed.clear()
    assert_holds(run(study), seeds)
    assert processed == [*again, 6, 7, 8, 9]


def test_a_run_that_dies_while_finishing_loses_nothing(study, processed, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(unfinished, "stamp", interrupt)
        with pytest.raises(KeyboardInterrupt):
            run(study)
    processed.clear()
    assert_holds(run(study), ALL)
    assert processed == []


def test_a_run_that_is_killed_while_finishing_loses_nothing(study, processed, monkeypatch):
    def kill(partial, _):
        with partial.open("r+b") as file:
            file.write(bytes(100))
            file.truncate(partial.stat().st_size - 3000)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(unfinished, "move_durably", kill)
        with pytest.raises(KeyboardInterrupt):
            run(study)
    processed.clear()
    assert_holds(run(study), ALL)
    assert processed == []


def test_any_rows_can_be_read_in_blocks(study, monkeypatch):
    monkeypatch.setattr("msclassify.store.spectra._BLOCK_BYTES", 13_000)
    store, rows = run(study), np.array([0, 2, 2, 3, 4, 7, 9])
    blocks = list(store.blocks(rows))
    assert [block.rows.tolist() for block in blocks] == [[0, 2, 2], [3, 4, 7], [9]]
    with h5py.File(store.path) as file:
        intensity, peaks, start = (file[name][()] for name in ("intensity", "peaks", "peak_start"))
    for block in blocks:
        np.testing.assert_array_equal(block.intensity, intensity[block.rows])
        for row, table in zip(block.rows, block.peaks, strict=True):
            np.testing.assert_array_equal(table, peaks[start[row] : start[row + 1]])


def test_a_store_that_is_replaced_while_open_is_not_read(study):
    store = run(study)
    save(study / "s0.csv", raw(60))
    run(study)
    with pytest.raises(InputError, match="changed since it was opened"):
        list(store.blocks(np.arange(COUNT)))


def test_the_sheets_text_is_stored_as_typed(study):
    cells = ["007", "1E5", "NA", "=1+1", "é 試 <b>", ""]
    text = "file,a/b,columns\n" + "".join(f"s{i},{cell},\n" for i, cell in enumerate(cells))
    (study / "samples.csv").write_text(text, encoding="utf-8")
    sheet = run(study).sheet
    assert list(sheet) == ["file", "spectrum", "sample", "a/b", "columns", "fact_origins"]
    assert sheet["a/b"].tolist() == cells


def test_a_damaged_store_is_refused_or_unharmed(study):
    def contents(path):
        store = SpectraStore(path)
        (block,) = store.blocks(np.arange(COUNT))
        assert isinstance(store.instrument, Instrument)
        arrays = [block.intensity, *block.peaks, store.mz, store.example.mz]
        return [a.tobytes() for a in arrays], store.sheet.to_csv(), store.quality.to_csv()

    sound, rng = run(study).path, np.random.default_rng(0)
    wanted, refused = contents(sound), 0
    for trial in range(12):
        data = bytearray(sound.read_bytes())
        at = rng.integers(len(data))
        data[at : len(data) if trial < 2 else at + 8] = rng.bytes(8)
        (path := study / f"{trial}.h5").write_bytes(data)
        try:
            assert contents(path) == wanted
        except InputError as error:
            refused += path.name in str(error)
    assert refused >= 4
    with h5py.File(sound, "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(InputError, match="upgrade msclassify"):
        SpectraStore(sound)


def test_neither_parts_nor_processes_change_the_table(study, monkeypatch):
    samples = pd.DataFrame({"file": [f"s{i}.csv" for i in range(COUNT)], "sample": [*"ABCABDEEAF"]})
    samples["role"] = np.where(samples["sample"].isin(["C", "F"]), "qc", "sample")
    given = {"samples": samples, "config": {"preprocessing": {"peak_width_da": 4.0}}}
    whole = process(study, jobs=1, **given)
    monkeypatch.setattr("msclassify.dataset.spectra.ROWS_AT_ONCE", 2)
    monkeypatch.setattr("msclassify.dataset.spectra._ROWS_FOR_PROCESSES", 5)
    monkeypatch.setattr("msclassify.analyses.process.command._LARGE_STUDY", 5)
    monkeypatch.setattr(module, "SPECTRA_FOR_PROCESSES", 5)
    monkeypatch.setattr(reading, "TASK_SIZE", 2)
    parted = process(study, jobs=2, **given)
    assert not multiprocessing.active_children()
    np.testing.assert_array_equal(parted.X, whole.X)
    np.testing.assert_array_equal(parted.origin["values"], whole.origin["values"])
    assert {"replicate_cv", "qc_cv"} < set(whole.features)
    pd.testing.assert_frame_equal(parted.features, whole.features, rtol=1e-12)
