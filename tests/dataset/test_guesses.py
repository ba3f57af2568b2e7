"""No guess averages measurements, or names a sample, class or entry, unless it is checked."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import msclassify as ms
from msclassify.cli.commands import app

QUICK = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1}
TIMES = 44721 + 12 * np.arange(2000)
MZ, PEAKS = (TIMES / 1000) ** 2, np.geomspace(2100, 4500, 40)
SHAPES = np.exp(-0.5 * ((MZ - PEAKS[:, None]) / (PEAKS[:, None] / 1000)) ** 2)
ACQU = f"BYTORDA= 0,DELAY= 44721,DW= 12,ML1= 1e6,ML2= 0,ML3= 0,TD= {len(MZ)}"
RNG = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def _seeded():
    RNG.bit_generator.state = np.random.default_rng(0).bit_generator.state


def patient(case=0):
    usual = np.random.default_rng(1).lognormal(7, 0.5, 40) * (1 + 2 * case * (np.arange(40) < 4))
    return usual * RNG.lognormal(0, 0.25, 40)


def species(number):
    rng = np.random.default_rng(number)
    return rng.lognormal(7, 0.5, 40) * (rng.random(40) < 0.6)


def shot(heights):
    return RNG.poisson(100 + (heights * RNG.lognormal(0, 0.08, 40)) @ SHAPES)


def text(path, heights):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.c_[MZ, shot(heights)], fmt="%.3f,%d")


def bruker(spot, heights):
    (folder := spot / "1/1SLin").mkdir(parents=True)
    shot(heights).astype("<i4").tofile(folder / "fid")
    (folder / "acqu").write_text("".join(f"##${line}\n" for line in ACQU.split(",")))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A model of patients, and a library of three species."""
    RNG.bit_generator.state = np.random.default_rng(5).bit_generator.state
    root = tmp_path_factory.mktemp("made")
    for n in range(20):
        text(root / f"study/{('control', 'case')[n % 2]}/t{n}.csv", patient(n % 2))
        text(root / f"species/kind{n % 3}/c{n}.csv", species(n % 3) * RNG.lognormal(0, 0.3, 40))
    return ms.discover(root / "study", **QUICK).model, ms.build_library(root / "species", jobs=1)


def samples_by_each_command(folder, made):
    model, library = made
    yield model.predict(folder, jobs=1)["sample"]
    yield library.identify(folder, jobs=1)["sample"]
    yield ms.process(folder, jobs=1).samples.index
    yield ms.draft_sheet(folder, jobs=1)["sample"].unique()


def kinds(findings):
    return {each["kind"] for each in findings}


@pytest.mark.parametrize("spots", [3, 12, 16])
def test_different_patients_under_a_run_folder_are_not_averaged(tmp_path, made, spots):
    for n in range(2 * spots):
        bruker(tmp_path / f"run{n % 2}/target/0_A{n // 2 + 1}", patient(n // 2 % 2))
    assert [len(each) for each in samples_by_each_command(tmp_path, made)] == [2 * spots] * 4


def test_spots_that_agree_are_one_sample_and_that_is_called_a_guess(tmp_path, made):
    for n in range(6):
        heights = patient(n % 2)
        for row in "AB":
            bruker(tmp_path / f"P{n}/0_{row}{n + 1}", heights)
    for row in "CDE":
        bruker(tmp_path / f"others/0_{row}1", patient())
    expected = [*(f"P{n}" for n in range(6)), "others/0_C1", "others/0_D1", "others/0_E1"]
    assert [sorted(each) for each in samples_by_each_command(tmp_path, made)] == [expected] * 4
    assert {"guessed", "not_replicates"} <= kinds(made[0].predict(tmp_path).attrs["findings"])
    assert list(made[0].predict(tmp_path / "P0")["sample"]) == ["P0"]
    assert len(made[0].predict(tmp_path / "others")) == 3


def test_one_folder_of_different_species_is_not_one_sample(tmp_path, made):
    for n in range(3):
        bruker(tmp_path / f"target/0_A{n + 1}", species(n))
    assert list(made[1].identify(tmp_path)["prediction"]) == ["kind0", "kind1", "kind2"]


@pytest.mark.parametrize("same_patients", [True, False])
def test_files_of_one_name_on_two_plates(tmp_path, same_patients):
    for case, n in np.ndindex(2, 13):
        heights = patient(case)
        for plate in "xy":
            text(tmp_path / f"{case}/{plate}/A{n}.csv", heights if same_patients else patient(case))
    assert ms.discover(tmp_path, **QUICK).n_samples == (26 if same_patients else 52)


def test_origins_survive_the_stores_until_a_sheet_states_the_facts(tmp_path):
    for n in range(10):
        heights = patient(n % 2)
        for row in "AB":
            bruker(tmp_path / f"raw/{('control', 'case')[n % 2]}/P{n}/0_{row}{n + 1}", heights)
    out = tmp_path / "out"
    result = ms.discover(tmp_path / "raw", out, **QUICK)
    assert "the folders give the classes (case, control)" in (out / "report.html").read_text(
        "utf-8"
    )
    assert "guessed" in kinds(result.findings)
    sheet = pd.DataFrame({"sample": [f"P{n}" for n in range(10)], "class": list("ab") * 5})
    for store in (out / "spectra.h5", out / "features.h5ad"):
        origins = ms.open_dataset(store).origins.drop_duplicates()
        assert origins[["sample", "class", "spot"]].values.tolist() == [
            ["guessed", "guessed", "recorded"]
        ]
        assert set(ms.open_dataset(store, sheet).origins["class"]) == {"stated"}
    assert "fact_origins" not in result.table.samples


def june_beside(tmp_path, names, **sheet):
    for name in names:
        text(tmp_path / f"june/{name}.csv", patient())
    columns = {"sample": [f"Patient{n}" for n in range(len(names))], "class": "case"}
    pd.DataFrame(sheet | columns).to_csv(tmp_path / "samples.csv", index=False)
    return tmp_path / "june"


@pytest.mark.parametrize("form", ["march/{}.csv", "C:\\lab\\march\\{}.csv", "{}.csv", "{}"])
@pytest.mark.parametrize("key", ["file", "spectrum"])
def test_last_months_sheet_names_nobody(tmp_path, made, form, key):
    spots = ["A1", "A2", "A3", "A4"]
    june = june_beside(tmp_path, spots, **{key: [form.format(spot) for spot in spots]})
    if key == "spectrum" and "march" in form:
        (tmp_path / "samples.csv").write_text("spectrum,sample\nA1,Patient0\nB7,Patient1\n")
    assert list(made[0].predict(june)["sample"]) == spots
    assert list(made[1].identify(june)["sample"]) == spots
    for command in (ms.evaluate, ms.adapt):
        with pytest.raises(ms.InputError, match=r"no classes|there are 4"):
            command(made[0], june)
    for command in (ms.discover, ms.explore, ms.process, ms.build_library, ms.draft_sheet):
        with pytest.raises(ms.InputError, match=r"samples\.csv"):
            command(june)


@pytest.mark.parametrize("form", ["june/{}.csv", "JUNE\\{}", "D:/lab/june/{}.csv", "{}.csv"])
def test_a_sheet_beside_the_study_is_used_if_it_describes_these_files(tmp_path, made, form):
    names = ["ab1041", "ab1187", "ab2290"]
    june = june_beside(tmp_path, names, file=[form.format(name) for name in names])
    calls = made[0].predict(june)
    assert list(calls["sample"]) == ["Patient0", "Patient1", "Patient2"]
    assert ("guessed" in kinds(calls.attrs["findings"])) == (form == "{}.csv")
    text(tmp_path / "march/ab1041.csv", patient())
    assert (list(made[0].predict(june)["sample"]) == names) == (form == "{}.csv")
    asked = made[0].predict(june, samples=tmp_path / "samples.csv")
    assert list(asked["sample"]) == ["Patient0", "Patient1", "Patient2"]


@pytest.mark.parametrize("folders", [("rep1", "rep2", "rep3"), ("monday", "tuesday", "friday")])
def test_folders_of_replicates_do_not_become_entries(tmp_path, made, folders):
    made[1].save(path := tmp_path / "library.h5")
    for name in folders:
        culture = species(7) * RNG.lognormal(0, 0.1, 40)
        for spot in "AB":
            text(tmp_path / f"Delta/{name}/{spot}{name}.csv", culture)
    with pytest.raises(ms.InputError, match="replicates"):
        ms.build_library(tmp_path / "Delta", path, add=True)
    assert len(ms.load_library(path)) == 3


def test_folders_of_plates_are_no_classes(tmp_path):
    for n in range(10):
        text(tmp_path / f"plate {n % 2}/s{n}.csv", patient())
    for command in (ms.discover, ms.build_library):
        with pytest.raises(ms.InputError, match="plate 0, plate 1 seem to be replicates or runs"):
            command(tmp_path)


def table(n, names=None):
    y = np.arange(n) % 2
    X = RNG.normal(size=(n, 30)) + 2.5 * np.outer(y, np.arange(30) < 4)
    return pd.DataFrame(X, names).add_prefix("f"), np.where(y, "case", "control")


def test_an_array_needs_the_columns_of_training():
    X, y = table(40)
    model = ms.discover(X.to_numpy(), samples=y, **QUICK).model
    library = ms.build_library(X.to_numpy(), samples=y)
    assert len(model.predict(X.to_numpy())) == 40
    for other in (np.c_[X, X], X.to_numpy()[:, :29], pd.DataFrame(np.c_[X, X])):
        for command in (model.predict, library.identify):
            with pytest.raises(ms.InputError, match="training had 30"):
                command(other)
        for command in (ms.evaluate, ms.adapt):
            with pytest.raises(ms.InputError, match="training had 30"):
                command(model, other, samples=y)


def test_repeated_row_numbers_are_no_replicates_and_repeated_names_are_told(tmp_path):
    X, y = table(40)
    model = ms.discover(X, samples=y, **QUICK).model
    days = pd.concat([table(10)[0], table(10)[0]])
    days.to_csv(tmp_path / "days.csv")
    assert len(model.predict(days)) == len(model.predict(tmp_path / "days.csv")) == 20
    assert ms.evaluate(model, days, samples=y[:20]).n_samples == 20
    assert ms.explore(days).n_samples == 20
    calls = model.predict(days.rename(index="p{}".format))
    assert len(calls) == 10
    assert "averaged as replicates: p0" in str(calls.attrs["findings"])


def test_the_sheet_of_an_earlier_table_names_nobody_in_the_next(tmp_path):
    rows = [f"row_{n}x" for n in range(20)]
    (march, y), (june, _) = table(20, rows), table(20, rows)
    march.to_csv(tmp_path / "march.csv")
    sheet = {"spectrum": rows, "sample": [f"Patient{n}" for n in range(20)], "class": y}
    pd.DataFrame(sheet).to_csv(tmp_path / "samples.csv", index=False)
    model = ms.discover(tmp_path / "march.csv", **QUICK).model
    assert ms.evaluate(model, tmp_path / "march.csv").n_samples == 20
    june.to_csv(tmp_path / "june.csv")
    assert list(model.predict(tmp_path / "june.csv")["sample"]) == rows


class TestSeveralSheets:
    def test_they_join_by_name_on_the_command_line(self, tmp_path):
        X, y = table(40, [f"p{n}" for n in range(40)])
        X.rename_axis("sample").to_csv(tmp_path / "table.csv")
        lab = pd.DataFrame({"sample": X.index, "batch": y})
        lab.to_csv(tmp_path / "lab.csv", index=False)
        clinic = pd.DataFrame({"Sample ID": X.index.str.upper(), "class": y})[::-1]
        clinic.to_excel(tmp_path / "clinic.xlsx", index=False)
        words = ["discover", tmp_path / "table.csv", "-o", tmp_path / "out", "--method", "lda"]
        words += ["--samples", tmp_path / "lab.csv", "--samples", tmp_path / "clinic.xlsx"]
        assert CliRunner().invoke(app, [*map(str, words), "--jobs", "1"]).exit_code == 0
        result = ms.load_result(tmp_path / "out")
        assert result.verdict == "confounded"
        assert result.predictions.set_index("sample")["class"].to_dict() == dict(lab.to_numpy())

    def test_files_and_samples(self, tmp_path):
        files = [f"raw/s{n}.csv" for n in range(4)]
        for file in files:
            text(tmp_path / file, patient())
        pd.DataFrame({"file": files, "sample": list("aabb")}).to_csv(
            tmp_path / "lab.csv", index=False
        )
        clinic = pd.DataFrame({"sample": list("bac"), "class": list("xyz"), "age": [3, 4, 5]})
        data = ms.open_dataset(tmp_path / "raw", [clinic, tmp_path / "lab.csv"])
        assert data.sheet[["class", "age"]].values.tolist() == [["y", "4"]] * 2 + [["x", "3"]] * 2
        by_plate = [pd.DataFrame({"file": files[n::2], "class": "pq"[n]}) for n in (0, 1)]
        assert list(data.with_samples(by_plate).sheet["class"]) == list("pqpq")

    @pytest.mark.parametrize(
        ("second", "message"),
        [
            ({"sample": list("abc"), "class": list("xxx")}, "disagree on the class of 'b'"),
            ({"sample": list("abd"), "age": list("123")}, "has c, and .* has d"),
            ({"code": list("pqr"), "age": list("123")}, "no sample in common"),
        ],
    )
    def test_a_conflict_is_an_error(self, second, message):
        first = pd.DataFrame({"sample": list("abc"), "class": ["X", "y", "NA"]})
        with pytest.raises(ms.InputError, match=message):
            ms.open_dataset(table(3, list("abc"))[0], [first, pd.DataFrame(second)])
