"""What is inferred of a study's design, with no option given."""

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.analyses.discover.setup import set_up
from msclassify.config.file import load_config
from msclassify.design.durations import durations
from msclassify.design.rules import DesignRules
from msclassify.design.times import as_times
from msclassify.io.headers import meaning
from msclassify.simulation.tables import TablePopulation

QUICK = {"method": "roc+lda", "max_panel": 3, "repeats": 2, "permutations": 19, "jobs": 1}
SUBJECT = np.arange(60) // 3
CLASSES = np.array(["control", "case"])


def study(y, shared=None, strength=2.0, names=None, seed=0, **columns):
    """Noise, in which the samples of each ``shared`` code have a profile in common."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(len(y), 40))
    if shared is not None:
        X += strength * rng.normal(size=(shared.max() + 1, 40))[shared]
    names = [f"x{n}" for n in rng.permutation(len(y))] if names is None else names
    labels = CLASSES[y] if np.asarray(y).dtype.kind == "i" else y
    samples = pd.DataFrame({"class": labels, **columns}, index=names)
    return ms.FeatureTable(X, samples, pd.DataFrame(index=[f"f{j}" for j in range(40)]))


def inferred(table, **options):
    return set_up(ms.open_dataset(table), load_config(None, **options), None).training


def assert_subjects(table, truth, source, **options):
    samples = inferred(table, **options)
    truth = pd.Series(truth, table.samples.index)[samples.names]
    assert list(pd.factorize(samples.subject)[0]) == list(pd.factorize(truth)[0])
    assert source in samples.inferred[0]["source"]


@pytest.mark.parametrize(
    ("header", "meant"),
    [
        *[(h, "subject") for h in ("Patient_ID", "patientID", "mouse no.", "Donor #", "case id")],
        *[(h, "batch") for h in ("MALDI plate no.", "Chip", "centre", "Operator", "run_id")],
        *[(h, "date") for h in ("Date", "run date", "date_of_acquisition", "AcquisitionTime")],
        *[(h, "confounder") for h in ("Age (years)", "age at diagnosis", "SEX", "storage_days")],
        *[(h, "order") for h in ("run order", "InjectionOrder")],
        *[
            (h, None)
            for h in ("tumour site", "date of birth", "platelets", "stage", "PATE1", "AGER")
        ],
    ],
)
def test_headers(header, meant):
    assert meaning(header) == meant


def test_a_header_that_names_a_subject_is_enough():
    table = study(SUBJECT % 2, **{"Patient ID": SUBJECT})
    assert_subjects(table, SUBJECT, "Patient ID")
    assert_subjects(table, np.arange(60), "", group="none")


def test_any_other_column_counts_only_if_its_members_are_alike():
    tubes = {"tube": [f"T{n}" for n in SUBJECT]}
    assert_subjects(study(SUBJECT % 2, SUBJECT, 0.6, **tubes), SUBJECT, "tube")
    assert_subjects(study(SUBJECT % 2, **tubes), np.arange(60), "")


@pytest.mark.parametrize("form", ["m{}.A{}.1", "P{}_{}", "2024 run {1} - rat{0}", "S{0}{2}"])
def test_stems_of_names(form):
    names = [form.format(n // 3, n % 3 + 1, "abc"[n % 3]) for n in range(60)]
    assert_subjects(study(SUBJECT % 2, SUBJECT, 0.6, names), SUBJECT, "the sample names")


def test_spots_in_any_case():
    spots = [[f"A{n // 3 + 1}", f"a{n // 3 + 1}", f"A{n // 3 + 1:02}"][n % 3] for n in range(60)]
    assert_subjects(study(SUBJECT % 2, SUBJECT, 0.6, spot=spots), SUBJECT, "spots")


def test_pairs_under_an_unusual_header():
    pair = np.arange(40) // 2
    assert_subjects(study(np.arange(40) % 2, pair, 1, biopsy=pair), pair, "biopsy")


def test_likeness_alone_makes_look_alikes_which_stay_together_and_no_subjects():
    table = study(SUBJECT % 2, SUBJECT)
    result = ms.discover(table, **QUICK)
    assert result.n_subjects == 60
    told = result.design[-1]
    assert (told["what"], told["origin"]) == ("look_alikes", "guessed")
    truth = pd.Series(SUBJECT, table.samples.index)
    rows = result.predictions.set_index("sample")
    assert list(rows["subject"]) == list(rows.index)
    assert list(pd.factorize(rows["look_alikes"])[0]) == list(pd.factorize(truth[rows.index])[0])
    held = result.held_out.assign(mouse=lambda frame: frame["sample"].map(truth))
    assert held.groupby(["repeat", "mouse"])["split"].nunique().max() == 1
    assert "look_alikes" not in ms.discover(table, group="none", **QUICK).predictions


@pytest.mark.parametrize("told_by", ["nothing", "names", "order"])
@pytest.mark.parametrize(("effect", "verdict"), [(0, "not_supported"), (9, "supported")])
def test_each_patient_of_a_site_counts_but_the_model_must_work_at_another(told_by, effect, verdict):
    site = np.arange(144) // 12
    names = (
        [f"{'ABCDEFGHIJKL'[n // 12]}-{n:03}" for n in range(144)] if told_by == "names" else None
    )
    order = {"order": np.arange(144)} if told_by == "order" else {}
    table = study(site % 2, site, 1.5, names, **order)
    table.X[:, :3] += effect * (site % 2)[:, None]
    result = ms.discover(table, **QUICK)
    assert (result.n_subjects, result.predictions["look_alikes"].nunique()) == (144, 12)
    assert result.performance["auc"]["low"] > 0.5
    assert (result.without_look_alikes["auc"]["low"] > 0.5) == bool(effect)
    assert result.verdict in (verdict, "confounded" if order and not effect else verdict)


def test_sites_that_hold_both_classes_are_compared_within_themselves():
    site, rng = np.arange(160) // 40, np.random.default_rng(0)
    y = (rng.random(160) < np.where(site % 2, 0.8, 0.2)).astype(int)
    table = study(y, site, 1.5)
    assert ms.discover(table, **QUICK).verdict == "not_supported"
    table.X[:, :3] += 4 * y[:, None]
    assert ms.discover(table, **QUICK).verdict == "supported"


@pytest.mark.parametrize("header", ["strain", "cepa"])
def test_numbers_that_start_again_in_each_class_are_not_pairs(header):
    number, y = SUBJECT // 2, SUBJECT % 2
    assert_subjects(study(y, SUBJECT, **{header: number}), SUBJECT, header)
    if header == "strain":
        apart = inferred(study(y, SUBJECT, strain=number))
        assert "start again in each class" in apart.inferred[0]["message"]
        paired = study(y, number, strain=number)
        assert_subjects(paired, number, header)
        assert "is paired" in inferred(paired).inferred[0]["message"]


def test_a_stated_column_is_obeyed_and_may_be_several():
    table = study(SUBJECT % 2, SUBJECT, strain=SUBJECT // 2)
    assert_subjects(table, SUBJECT // 2, "strain", group="strain")
    assert "not alike" in inferred(table, group="strain").inferred[0]["message"]
    assert_subjects(table, SUBJECT, "'class' and 'strain'", group="class,strain")


def test_a_few_samples_with_similar_names_are_not_joined():
    site = np.arange(8) // 2
    names = [f"{['LC', 'HC', 'LT', 'HT'][n // 2]}{77 + 13 * n}" for n in range(8)]
    design = DesignRules().apply(ms.open_dataset(study(site // 2, site, 3, names)))
    assert (design.n_subjects, len(set(design.codes.subject))) == (8, 8)


@pytest.mark.parametrize(
    ("header", "cells", "years"),
    [
        ("age", ["6 mo", "2 y", "1y 6m", "73 days", "3"], [0.5, 2, 1.5, 73 / 365.25, 3]),
        ("Age (months)", ["6", "2 years", ">18", "1,5 yrs old", ""], [0.5, 2, 1.5, 1.5, np.nan]),
    ],
)
def test_ages_keep_their_units(header, cells, years):
    np.testing.assert_allclose(durations(pd.Series(cells), header), years)


def test_an_unknown_unit_is_refused_and_other_columns_are_no_durations():
    with pytest.raises(ms.InputError, match="unit of '4 moons'"):
        durations(pd.Series(["6 mo", "2 y", "4 moons"]), "age")
    for cells in (["61", "7.5"], ["F", "M"], ["40-49", "50-59"]):
        assert durations(pd.Series(cells), "age") is None


def test_infants_against_children_are_confounded_with_age():
    y, number = np.arange(60) % 2, np.random.default_rng(0).integers(2, 19, 60)
    table = study(
        y, age=[f"{n} {'mo' if case else 'y'}" for n, case in zip(number, y, strict=True)]
    )
    table.X[:, :4] += 1.5 * np.log(np.where(y, number / 12, number))[:, None]
    assert ms.discover(table, **QUICK).verdict == "confounded"


@pytest.mark.parametrize("header", ["grade", "kind"])
@pytest.mark.parametrize("in_controls", [False, True])
def test_a_few_broad_levels_are_biology(header, in_controls):
    y = np.arange(60) % 2
    level = np.where(y | in_controls, 1 + np.arange(60) // 20 + 3 * y, 0)
    assert_subjects(study(y, level, 0.6, **{header: level}), np.arange(60), "")


def test_too_few_inferred_subjects_are_explained():
    with pytest.raises(ms.InputError, match=r"too few.*'mouse'.*--group COLUMN\|none"):
        inferred(study(np.arange(60) // 30, mouse=np.arange(60) // 10))


def test_marks_of_a_gap_are_no_class_group_batch_or_role():
    y = np.array([*["1", "1.0", "0", "0.0"] * 6, "NA", "N/A", "NaN", "?", "-"])
    marks = np.resize(["NA", "?", "-", "n/a"], 29)
    table = study(y, names=["NA"] * 4 + [f"s{n}" for n in range(25)], patient=marks, role=marks)
    samples = set_up(
        ms.open_dataset(
            pd.concat([table.samples, pd.DataFrame(table.X, table.samples.index)], axis=1)
        ),
        load_config(None),
        None,
    ).training
    assert list(samples.codes.classes) == ["0", "1"]
    assert len(np.unique(samples.codes.subject)) == 24
    asked = inferred(study(np.resize(["NA", "EU"], 20)), classes="NA,EU")
    assert list(asked.codes.classes) == ["EU", "NA"]
    assert list(inferred(study(np.resize(["+", "-"], 20))).codes.classes) == ["+", "-"]


def test_the_batch_column_that_goes_with_class_is_the_one_that_counts():
    y, rng = np.arange(60) % 2, np.random.default_rng(0)
    chip = np.where(np.arange(60) < 50, y, 1 - y)
    table = study(y, batch=rng.integers(3, size=60), Chip=chip, operator=rng.integers(2, size=60))
    samples = inferred(table)
    assert (samples.batches.source, samples.codes.stratified) == ("Chip", True)
    assert inferred(table, batch="none").batches.source == ""
    assert ms.discover(study(y, y, plate=y), **QUICK).verdict == "confounded"


def test_a_subject_is_in_each_of_its_batches():
    sample, y = np.arange(40) // 2, np.arange(40) // 2 % 2
    plate = np.where(np.arange(40) % 2, np.where(y, "B", "C"), "A")
    result = ms.discover(study(y, sample=[f"S{n}" for n in sample], plate=plate), **QUICK)
    assert result.batches["subjects"] == {"A": [10, 10], "B": [0, 10], "C": [10, 0]}
    assert result.verdict == "confounded"


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-03-01", "2024-03-13"],
        ["01.03.2024", "13.03.2024"],
        ["1/3/2024", "13/3/2024"],
        ["3/1/2024", "3/13/2024"],
        ["1 Mar 2024", "13 Mar 2024"],
        ["20240301", "20240313"],
        ["2024-03-01T10:00:00+01:00", "2024-03-13 09:30"],
    ],
)
def test_dates_as_people_type_them(cells):
    assert list(as_times(pd.Series([*cells, "NA"])).dt.strftime("%m-%d").fillna("")) == [
        "03-01",
        "03-13",
        "",
    ]


def test_dates_give_the_order_unless_they_are_ambiguous():
    y = np.arange(20) % 2
    assert list(
        inferred(
            study(
                y,
                names=[f"s{n:02}" for n in range(20)],
                order=[f"2024-03-{20 - n:02}" for n in range(20)],
            )
        ).order
    ) == list(range(20, 0, -1))
    with pytest.raises(ms.InputError, match="day or the month first"):
        inferred(study(y, order=["01/02/2024", "02/01/2024"] * 10))


@pytest.mark.parametrize(("effect", "verdict"), [(0, "confounded"), (3, "supported")])
def test_a_panel_must_add_something_to_age(effect, verdict):
    y = np.arange(80) % 2
    age = np.random.default_rng(1).normal(50 + 15 * y, 8)
    table = study(
        y, age=[f"{years:.0f} y" for years in age], smoker=np.where(np.arange(80) < 70, y, 0)
    )
    table.X[:, :3] += (age[:, None] - 57) / 4
    table.X[:, 3:5] += effect * y[:, None]
    result = ms.discover(table, **QUICK)
    assert (result.verdict, result.confounders["columns"]) == (verdict, ["age"])
    assert "smoker" in next(f["message"] for f in result.findings if f["kind"] == "associated")
    assert ms.discover(table, confounders="none", **QUICK).verdict == "supported"


def test_the_class_in_numbers_and_clinical_columns_are_no_features(tmp_path):
    table = study(np.arange(30) % 2)
    frame = pd.DataFrame(table.X, table.samples.index.rename("sample"), table.features.index)
    case = np.arange(30) % 2
    more = {
        "class_code": case,
        "dx2": 5 - case,
        "Age (y)": 50 + np.arange(30),
        "OS_months": np.arange(30.0),
    }
    pd.concat([table.samples, frame.assign(**more)], axis=1).rename_axis("sample").to_csv(
        tmp_path / "t.csv"
    )
    result = ms.discover(tmp_path / "t.csv", **QUICK)
    assert list(result.statistics["feature"]) == list(table.features.index)


def test_a_perfect_marker_in_a_table_of_presence_stays():
    table = study(np.arange(30) % 2)
    table.X = (table.X > 0) * 1.0
    table.X[:, 7] = np.arange(30) % 2
    assert "f7" in list(ms.discover(table, **QUICK).panel["feature"])


def test_a_sheet_that_r_wrote(tmp_path):
    rows = "".join(f'"{n + 1}"\t"S{n}"\t"{CLASSES[n % 2]}"\n' for n in range(4))
    (tmp_path / "sheet.tsv").write_text('"sample"\t"class"\n' + rows)
    frame = pd.DataFrame(np.eye(4), [f"S{n}" for n in (1, 0, 3, 2)])
    data = ms.open_dataset(frame, tmp_path / "sheet.tsv")
    assert list(data.measurements["class"]) == ["case", "control"] * 2


def test_replicates_that_disagree_are_named():
    table = study(SUBJECT % 2, SUBJECT, 3, sample=[f"S{n}" for n in SUBJECT])
    table.X[0] = table.X[9] + 0.1
    result = ms.discover(table, **QUICK | {"permutations": 0})
    assert "replicates of S0 differ" in next(
        f["message"] for f in result.findings if f["kind"] == "replicates_disagree"
    )


def test_batches_that_are_turned_off_do_not_become_subjects():
    table = TablePopulation(disturbed=50, batch_effect=1.5).draw(40, 0, batches=10)
    options = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1}
    assert ms.discover(table, batch="none", **options).n_subjects == 80
