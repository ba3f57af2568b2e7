import numpy as np
import pytest

import msclassify as ms


def test_a_spectrum_file(tmp_path):
    (tmp_path / "$a^$.csv").write_text("mz,intensity\n1000.5,3\n1001.25,-1\n1002,9\n")
    facts = ms.inspect(tmp_path / "$a^$.csv", plot := tmp_path / "a.png")
    assert (facts["points"], facts["m/z"], facts["intensity"]) == (
        "3",
        "1000.50 to 1002.00",
        "-1 to 9",
    )
    assert plot.read_bytes().startswith(b"\x89PNG")
    with pytest.raises(ms.InputError, match="--force"):
        ms.inspect(tmp_path / "$a^$.csv", plot)
    with pytest.raises(ms.InputError, match="must end in"):
        ms.inspect(tmp_path / "$a^$.csv", tmp_path / "a.doc")


def test_a_table(tmp_path):
    (tmp_path / "t.csv").write_text("sample,class,g1,g2\na,x,1,5\nb,x,,5\nc,y,3,5\n")
    facts = ms.inspect(tmp_path / "t.csv", tmp_path / "t.svg")
    assert (facts["features"], facts["missing values"], facts["classes"]) == (2, 1, "x (2), y (1)")
    assert "<svg" in (tmp_path / "t.svg").read_text(encoding="utf-8")


def test_a_study_and_its_results(tmp_path):
    rng, mz = np.random.default_rng(0), np.linspace(2000, 2700, 1401)
    shape = np.exp(-0.5 * ((mz - np.arange(2040, 2700, 65)[:, None]) / 1.7) ** 2).sum(axis=0)
    for i, name in enumerate("xxyyy"):
        (tmp_path / "study" / name).mkdir(parents=True, exist_ok=True)
        intensity = rng.poisson(100 + 600 * shape) * (i > 0)
        np.savetxt(tmp_path / f"study/{name}/s{i}.txt", np.column_stack([mz, intensity]), "%.1f")
    facts = ms.inspect(tmp_path / "study")
    assert (facts["spectra"], facts["classes"], facts["points"]) == (5, "x (2), y (3)", "1,401")
    ms.process(tmp_path / "study", tmp_path / "out")
    facts = ms.inspect(tmp_path / "out", tmp_path / "out.svg")
    assert (facts["holds"], facts["excluded"], facts["rows"]) == ("results", 1, 4)
    assert "y: mean of 3 spectra" in (tmp_path / "out.svg").read_text(encoding="utf-8")
    ms.build_library(tmp_path / "study", tmp_path / "library.h5")
    facts = ms.inspect(tmp_path / "library.h5", tmp_path / "library.svg")
    assert (facts["holds"], facts["names"], facts["measurements"]) == ("a library", "x, y", 4)
    assert "weight in the profile" in (tmp_path / "library.svg").read_text(encoding="utf-8")


def test_a_library_of_a_table(tmp_path):
    (tmp_path / "t.csv").write_text("sample,class,g1,g2\na,x,1,5\nb,x,2,5\nc,y,300,5\n")
    library = ms.build_library(tmp_path / "t.csv")
    facts = ms.inspect(library)
    assert (facts["entries"], facts["samples"], facts["feature names"]) == (2, 3, "g1, g2")
    with pytest.raises(ms.InputError, match="made from a table"):
        ms.inspect(library, tmp_path / "t.png")
