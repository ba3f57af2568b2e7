"""Studies as instruments and public collections lay them out."""

from contextlib import closing

import numpy as np
import pytest

from msclassify.io.study import find_study


def acquisition(folder, **changes):
    keys = {"BYTORDA": 0, "DELAY": 10000, "DW": 1000, "ML1": 1e6, "ML2": 0, "ML3": 0, "TD": 3}
    folder.mkdir(parents=True)
    (folder / "acqu").write_text("".join(f"##${k}= {v}\n" for k, v in (keys | changes).items()))
    np.array([1, 2, 3], "<i4").tofile(folder / "fid")


def found(path, samples=None, **options):
    with closing(find_study(path, samples, **options)) as study:
        return study.sheet, " ".join(finding["message"] for finding in study.findings)


@pytest.mark.parametrize("below", ["0_a{}/1/1SLin", "0_a{}/1/1slin", "0_A{}/1/1SLIN"])
def test_spots_in_any_case_are_replicates_of_their_folder(tmp_path, below):
    for folder in ("ill/A", "ill/B", "well/C"):
        for spot in (1, 2):
            acquisition(tmp_path / folder / below.format(spot))
    sheet, _ = found(tmp_path)
    assert list(sheet["sample"]) == list("AABBCC")
    assert list(sheet["class"]) == ["ill"] * 4 + ["well"] * 2
