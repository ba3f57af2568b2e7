import shutil
import unicodedata
from contextlib import closing

import pandas as pd
import pytest

from msclassify import InputError, Spectrum
from msclassify.io.origins import origins_of
from msclassify.io.spectra.mzml_writer import write_mzml
from msclassify.io.study import find_study

POINTS = "mz,intensity\n1000.5,1\n1001.5,2\n"


def lay(root, *files, **texts):
    """Names that end in a number of an acquisition become Bruker folders."""
    for file in files:
        path = root / file
        names = ("1SLin/fid", "1SLin/acqu") if path.name.isdigit() else ("",)
        for target in (path / name for name in names):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(POINTS)
    for name, text in texts.items():
        (root / f"{name}.csv").write_text(text, encoding="utf-8")
    return root


def plate(path, *metadata):
    write_mzml(path, [Spectrum([1, 2], [3, 4], known) for known in metadata])


def rows(input, *columns, samples=None, predicting=False):
    with closing(find_study(input, samples, predicting=predicting)) as study:
        return [" ".join(row) for row in study.sheet[list(columns)].to_numpy()]


def findings(input, kind, **options):
    with closing(find_study(input, **options)) as study:
        return " ".join(f["message"] for f in study.findings if f["kind"] == kind)


class TestWithoutSheet:
    def test_classes_come_from_folders_and_equal_names_are_different_samples(self, tmp_path):
        lay(tmp_path, "all/cancer/1.csv", "all/cancer/2.csv", "all/control/1.csv")
        assert rows(tmp_path, "sample", "class") == [
            "cancer/1 cancer",
            "2 cancer",
            "control/1 control",
        ]

    def test_a_flat_folder_has_no_classes(self, tmp_path):
        assert list(find_study(lay(tmp_path, "a.csv", "b.txt")).sheet) == [
            "file",
            "spectrum",
            "sample",
            "fact_origins",
        ]

    def test_files_in_a_subjects_folder_are_replicates(self, tmp_path):
        lay(tmp_path, "x/P1/r1.csv", "x/P1/r2.csv", "x/P2/r1.csv", "y/P3/r1.csv")
        assert rows(tmp_path, "sample", "class") == ["P1 x", "P1 x", "P2 x", "P3 y"]
        origins = origins_of(find_study(tmp_path).sheet, ["sample"])["sample"]
        assert sorted(origins) == ["guessed", "guessed", "recorded", "recorded"]

    def test_a_subject_measured_on_two_days_stays_whole(self, tmp_path):
        lay(tmp_path, *(f"{c}/day{d}/{c}{i}.csv" for c in "xy" for d in (1, 2) for i in range(13)))
        assert pd.Series(rows(tmp_path, "sample")).value_counts().tolist() == [2] * 26

    def test_all_spots_of_a_bruker_sample_are_replicates(self, tmp_path):
        lay(tmp_path, "x/P1/0_A1/1", "x/P1/0_A1/2", "x/P1/0_A2/1", "y/P1/0_A1/1", "y/P2/0_B1/1")
        assert rows(tmp_path, "sample", "class") == ["x/P1 x"] * 3 + ["y/P1 y", "P2 y"]
        assert len(set(rows(tmp_path, "spectrum"))) == 5

    def test_first_level_bruker_folders_of_few_spots_are_samples(self, tmp_path):
        lay(tmp_path, "P1/0_A1/1", "P1/0_A2/1", "P2/0_A3/1")
        assert rows(tmp_path, "sample") == ["P1", "P1", "P2"]
        assert "class" not in find_study(tmp_path).sheet
        for inner in ("", "0_A1", "0_A1/1/1SLin", "0_A1/1/1SLin/fid"):
            assert set(rows(tmp_path / "P1" / inner, "sample", predicting=True)) == {"P1"}

    def test_those_of_many_spots_are_classes(self, tmp_path):
        lay(tmp_path, *(f"{c}/0_A{i}/{n}" for c in "xy" for i in range(1, 6) for n in (1, 2)))
        assert rows(tmp_path, "sample", "class")[:3] == ["x/0_A1 x", "x/0_A1 x", "x/0_A2 x"]

    def test_notes_and_results_are_not_spectra_but_damaged_files_are(self, tmp_path):
        lay(tmp_path, "a.csv", "b.txt", "._a.csv", "__MACOSX/c.csv", "Thumbs.db", ".DS_Store")
        lay(
            tmp_path,
            empty="",
            junk="junk",
            panel="feature,mz\nmz_1,1\n",
            ids="sample,class\n1,0\n2,1\n",
        )
        (tmp_path / "notes.txt").write_text("Matrix mixed\n1 2\nthen dried\nfor an hour\n")
        (tmp_path / "run.xml").write_text("<runInfo/>")
        assert rows(tmp_path, "file") == ["a.csv", "b.txt", "empty.csv", "junk.csv"]
        assert "notes.txt" in findings(tmp_path, "ignored")

    def test_a_folder_without_spectra_is_refused(self, tmp_path):
        with pytest.raises(InputError, match="holds no spectra"):
            find_study(tmp_path)


class TestWithSheet:
    FILES = ("raw/x/a.csv", "raw/x/007.txt", "raw/y/Bé.csv")
    WANTED = ("raw/x/a.csv E1 Cancer", "raw/x/007.txt 007 Cancer", "raw/y/Bé.csv NA healthy")

    @pytest.mark.parametrize(
        "names",
        [
            FILES,
            ("raw\\x\\a.csv", ".\\raw\\x\\007.txt", " raw/y/Bé.csv "),
            ("a.csv", "007.txt", "y/Bé.csv"),
            ("A", "007", unicodedata.normalize("NFD", "bé")),
            tuple(f"D:\\lab\\{file}" for file in FILES),
        ],
    )
    @pytest.mark.parametrize("kind", ["csv", "xlsx"])
    def test_any_way_of_naming_the_files_gives_the_same_study(self, tmp_path, names, kind):
        classes = ["Cancer", "cancer ", "healthy"]
        sheet = pd.DataFrame({"File": names, " Sample": ["E1", "007", "NA"], "CLASS": classes})
        path = lay(tmp_path, *self.FILES) / f"samples.{kind}"
        sheet.to_excel(path, index=False) if kind == "xlsx" else sheet.to_csv(
            path, sep=";", index=False
        )
        for input in (tmp_path, path):
            found = rows(input, "file", "sample", "class")
            assert [row.lower() for row in found] == [row.lower() for row in self.WANTED]
            assert len(set(rows(input, "class"))) == 2

    @pytest.mark.parametrize(
        ("sheet", "message"),
        [
            ("file\nx/a.csv\nc.csv\nz/b.csv\n", r"not there: row 3 \(c.csv\), row 4 \(z/b.csv\)"),
            ("file,class\nx/a.csv,p\n,q\n", r"row 3 \(no file given\)"),
            ("file\nb\na\n", "row 3: 'a' fits x/a.csv, y/a.csv"),
            ("file,sample,class\nx/a,S,p\nb,S,q\n", r"S.*p.* \(row 2\).*q.* \(row 3\)"),
            ("file,sample,class\nb,S,p\nb,T,q\n", r"b.csv .*p \(row 2\).*q \(row 3\)"),
            ("class,age\np,1\n", "'file'"),
        ],
    )
    def test_errors_name_the_rows(self, tmp_path, sheet, message):
        with pytest.raises(InputError, match=message):
            find_study(lay(tmp_path, "x/a.csv", "y/a.csv", "y/b.csv", samples=sheet))

    def test_omitted_files_are_counted_and_rows_without_class_kept(self, tmp_path):
        lay(tmp_path, "a.csv", "b.csv", "c.csv", samples="file,class,age\nb,p,07\na,,\n")
        assert rows(tmp_path, "sample", "class", "age") == ["b p 07", "a  "]
        for input in (tmp_path, tmp_path / "samples.csv"):
            assert "omits 1 of the spectra or files: c.csv" in findings(input, "omitted")

    def test_a_row_may_name_a_bruker_sample(self, tmp_path):
        lay(tmp_path, "P1/0_A1/1", "P1/0_A2/1", "P2/0_A3/1")
        for key in ("file", "sample"):
            lay(tmp_path, samples=f"{key},class\nP2,p\nP1,q\n")
            assert rows(tmp_path, "sample", "class") == ["P2 p", "P1 q", "P1 q"]

    def test_spots_of_different_classes_are_not_one_sample(self, tmp_path):
        lay(
            tmp_path,
            "run/0_A1/1",
            "run/0_A1/2",
            "run/0_A2/1",
            samples="file,class\n0_A1,p\n0_A2,q\n",
        )
        assert rows(tmp_path, "sample", "class") == ["0_A1 p", "0_A1 p", "0_A2 q"]

    def test_a_sheet_beside_the_input_brings_in_no_other_folder(self, tmp_path):
        lay(
            tmp_path,
            "one/a.csv",
            "two/a.csv",
            "new/x/a.csv",
            samples="file,sample\none/a.csv,S\ntwo/a.csv,T\n",
        )
        assert rows(tmp_path / "two", "file", "sample") == ["a.csv T"]
        assert rows(tmp_path / "new", "sample") == ["a"]

    def test_the_originals_sheet_serves_a_copy(self, tmp_path):
        lay(tmp_path, "one/a.csv", "copy/a.csv")
        lay(tmp_path / "one", samples="file,sample\na.csv,S\n")
        study = find_study(tmp_path / "copy", tmp_path / "one/samples.csv")
        assert [source.path for source in study.sources] == [tmp_path / "copy/a.csv"]


class TestManySpectraInAFile:
    def test_the_sheet_names_spots(self, tmp_path):
        plate(tmp_path / "p.mzML", {"spot": "A1"}, {"spot": "E1"}, {"spot": "A3"})
        for sheet in ("file,spectrum,sample\np,E1,S\np,A1,T\n", "spectrum,sample\nE1,S\nA1,T\n"):
            study = find_study(lay(tmp_path, samples=sheet))
            assert [source.position for source in study.sources] == [1, 0]
            assert study.sheet["sample"].tolist() == ["S", "T"]
            assert "p.mzML (A3)" in study.findings[0]["message"]
        for sheet, message in [
            ("file,spectrum\np,B9\n", "row 2: p.mzML has no spectrum 'B9'; it has A1, E1, A3"),
            ("file,sample\np,S\np,T\n", "column 'spectrum'"),
        ]:
            with pytest.raises(InputError, match=message):
                find_study(lay(tmp_path, samples=sheet))

    def test_columns_of_a_table_are_samples(self, tmp_path):
        lay(tmp_path, table="mz,007,1E5\n1000.5,1,2\n1001.5,3,4\n")
        assert rows(tmp_path / "table.csv", "sample") == ["007", "1E5"]
        lay(tmp_path, samples="sample,class\n1E5,p\n007,q\n")
        assert rows(tmp_path / "table.csv", "spectrum", "class") == ["1E5 p", "007 q"]

    def test_nameless_scans_are_replicates_of_their_file(self, tmp_path):
        for name in "ab":
            plate(tmp_path / f"{name}.mzML", {}, {})
        assert rows(tmp_path, "sample") == ["a", "a", "b", "b"]

    def test_chromatography_is_refused(self, tmp_path):
        plate(tmp_path / "run.mzML", {"retention_time": 0.0}, {"retention_time": 1.5})
        (tmp_path / "trace.mzML").write_text("<mzML><run><chromatogram/></run></mzML>")
        for name in ("run.mzML", "trace.mzML"):
            with pytest.raises(InputError, match=f"{name}.*not a profiling study"):
                find_study(tmp_path / name)


class TestArchives:
    @pytest.mark.parametrize("kind", ["zip", "gztar"])
    def test_a_packed_study_is_the_same_study(self, tmp_path, kind):
        folder = lay(tmp_path / "study", "x/a.csv", "y/P1/0_A1/1")
        for _ in range(2):
            packed = shutil.make_archive(tmp_path / "packed", kind, tmp_path, "study")
            with closing(find_study(packed)) as study:
                assert study.sheet.equals(find_study(folder).sheet)
                assert study.sources[0].path.exists()
            assert not study.sources[0].path.exists()
            lay(folder, samples="file,class\nP1,p\nx/a.csv,q\n")

    def test_each_sample_may_be_packed_alone(self, tmp_path):
        lay(tmp_path, "one/a.csv", "two/0_A1/1", "two/0_A2/1", "study/y/c.csv")
        shutil.make_archive(tmp_path / "study/x/a.csv", "zip", tmp_path / "one")
        shutil.make_archive(tmp_path / "study/x/P2", "zip", tmp_path / "two")
        assert rows(tmp_path / "study", "sample", "class") == ["P2 x", "P2 x", "a x", "c y"]
        lay(tmp_path / "study", samples="file,sample\na.csv,S\nP2,T\n")
        assert rows(tmp_path / "study", "sample") == ["S", "T", "T"]


class TestPredicting:
    def test_a_sheet_nearby_applies_only_to_the_files_that_it_names(self, tmp_path):
        lay(tmp_path, "a.csv", "b.csv", "S.csv", samples="file,sample\na,S\nb,S\ngone.csv,T\n")
        assert rows(tmp_path, "sample", predicting=True) == ["S", "S", "S (not in the sheet)"]
        assert rows(tmp_path / "b.csv", "file", "sample", predicting=True) == ["b.csv S"]
        assert rows(tmp_path / "S.csv", "sample", predicting=True) == ["S"]

    def test_a_sheet_that_was_asked_for_must_be_right(self, tmp_path):
        lay(tmp_path, "a.csv", samples="file\na\ngone.csv\n")
        with pytest.raises(InputError, match=r"gone\.csv"):
            find_study(tmp_path, tmp_path / "samples.csv", predicting=True)

    def test_equal_titles_in_two_files_are_not_merged(self, tmp_path):
        for name in "ab":
            plate(tmp_path / f"{name}.mzML", {"name": "1"}, {"name": name * 2})
        assert rows(tmp_path, "sample", predicting=True) == ["a/1", "aa", "b/1", "bb"]

    def test_files_are_not_merged_on_a_guess(self, tmp_path):
        lay(tmp_path, "x/may/a.csv", "x/may/b.csv", "y/june/c.csv")
        assert rows(tmp_path, "sample", predicting=True) == ["a", "b", "c"]


def test_a_public_bruker_study_without_its_sheet(public_data, tmp_path):
    with_sheet = find_study(public_data / "studies/species").sheet.set_index("file")
    shutil.copytree(
        public_data / "studies/species", tmp_path / "s", ignore=lambda *_: ["samples.csv"]
    )
    without = find_study(tmp_path / "s").sheet.set_index("file").loc[with_sheet.index]
    assert without["class"].equals(with_sheet["class"])
    assert (without["sample"].factorize()[0] == with_sheet["sample"].factorize()[0]).all()
