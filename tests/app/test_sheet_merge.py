import pandas as pd
import pytest

from msclassify.app.sheet_merge import Clash, differences, merged


def sheet(text):
    header, *rows = (line.replace("_", "").split(",") for line in text.split())
    return pd.DataFrame(rows, columns=header, dtype=object)


BASE = sheet("file,class a,x b,y")


@pytest.mark.parametrize(
    ("mine", "theirs", "both"),
    [
        ("file,class a,1 b,y", "file,class b,2 a,x", "file,class b,2 a,1"),
        ("file,class a,_ b,y", "file,class a,x b,y c,z", "file,class a,_ b,y c,z"),
        ("file,class b,y", "file,class a,x b,2", "file,class b,2"),
        (
            "file,class,age a,x,7 b,y,_",
            "file,class a,x c,z b,y",
            "file,class,age a,x,7 c,z,_ b,y,_",
        ),
        ("file,kind a,x b,y", "file,class a,1 b,y c,z", "file,kind a,1 b,y c,z"),
        ("file,class a,1 b,y", "file,kind a,x b,y", "file,kind a,1 b,y"),
        ("file a b", "file,class,age a,x,7 b,y,8", "file,age a,7 b,8"),
        ("file,class a,x b,y c,_", "file,class a,x b,y c,z", "file,class a,x b,y c,z"),
    ],
)
def test_changes_in_different_places_all_stay(mine, theirs, both):
    cells, clashes = merged(BASE, sheet(mine), sheet(theirs))
    pd.testing.assert_frame_equal(cells, sheet(both))
    assert clashes == []


@pytest.mark.parametrize(
    ("mine", "theirs", "clash"),
    [
        ("file,class a,1 b,y", "file,class a,2 b,y", Clash("a", "class", "1", "2")),
        ("file,class b,y", "file,class a,2 b,y", Clash("a", "", "(removed)", "(changed)")),
        ("file,class a,x b,1", "file,class a,x", Clash("b", "", "(changed)", "(removed)")),
        ("file a b", "file,class a,2 b,y", Clash("", "class", "(removed)", "(changed)")),
    ],
)
def test_changes_in_one_place_clash_and_either_can_be_kept(mine, theirs, clash):
    for keep_mine, kept in ((True, mine), (False, theirs)):
        cells, clashes = merged(BASE, sheet(mine), sheet(theirs), keep_mine)
        pd.testing.assert_frame_equal(cells, sheet(kept))
        assert clashes == [clash]


def test_a_sheet_without_rows_can_be_merged_and_compared():
    assert merged(BASE, BASE[:0], sheet("file,class a,x b,y c,z"))[0].equals(
        sheet("file,class c,z")
    )
    assert list(differences(BASE, BASE[:0])) == ["2 rows removed: a, b."]


def test_differences_are_told():
    assert list(differences(BASE, sheet("file,class,age c,z,1 a,w,2"))) == [
        "1 row removed: b.",
        "1 column added: age.",
        "1 row added: c.",
        "In class: “x” to “w” for a.",
    ]
