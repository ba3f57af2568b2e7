import pandas as pd
import pytest

import msclassify as ms
from msclassify.io.spectra.mzml_writer import write_mzml
from msclassify.simulation import Design, draw_population, draw_study

DESIGN = Design(subjects=12, points=2000, resolution=200, peaks=40, markers=3, effect=3)


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    folder, study = tmp_path_factory.mktemp("sheet") / "raw", draw_study(draw_population(DESIGN, 1))
    for row, spectrum in enumerate(study):
        spectrum.metadata.update(acquired=f"2024-03-01T09:{row:02}:00", spot=f"A{row + 1}")
        name = f"{DESIGN.class_names[study.labels[row]]}/m{study.samples[row]}.{row % 2 + 1}.mzML"
        write_mzml(folder / name, [spectrum])
    return folder


def test_the_draft_is_the_sheet_that_would_be_used(raw, tmp_path):
    draft = ms.draft_sheet(raw, tmp_path / "draft.csv", jobs=1)
    assert list(draft) == ["file", "sample", "class", "subject", "acquired", "spot"]
    assert (draft["subject"].str.partition(".")[0] == draft["sample"].str.partition(".")[0]).all()
    assert draft["subject"].nunique() == 12
    options = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1}
    with_it, without = (ms.discover(input, **options) for input in (tmp_path / "draft.csv", raw))
    pd.testing.assert_frame_equal(with_it.held_out, without.held_out)

    (tmp_path / "draft.csv").write_text("corrected")
    with pytest.raises(ms.InputError):
        ms.draft_sheet(raw, tmp_path / "draft.csv", force=True)


def test_a_pattern_takes_columns_from_the_paths(raw):
    data = ms.open_dataset(raw, jobs=1)
    draft = ms.draft_sheet(data, pattern="{class}/{subject}.{shot}.*")
    assert list(draft["file"]) == [
        f"{c}/{s}.{n}.mzML" for c, s, n in draft[["class", "subject", "shot"]].to_numpy()
    ]
    with pytest.raises(ms.InputError, match="does not fit case/"):
        ms.draft_sheet(data, pattern="{class}/{day}/{subject}.*")
    with pytest.raises(ms.InputError, match="names in braces"):
        ms.draft_sheet(data, pattern="*/*")


def test_a_table_that_does_not_show_its_orientation_can_be_told_it(tmp_path):
    rows = [
        f"r{i}," + ",".join(str((i * 7 + j * 3) % 11 + 0.5) for j in range(4)) for i in range(4)
    ]
    (table := tmp_path / "table.csv").write_text("\n".join([",a,b,c,d", *rows]))
    with pytest.raises(ms.InputError, match="orientation"):
        ms.draft_sheet(table)
    assert list(ms.draft_sheet(table, orientation="samples-in-columns")["sample"]) == list("abcd")
