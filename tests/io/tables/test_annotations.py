"""What stands among a table's values and is none: classes, notes on features, and totals."""

import numpy as np
import pytest

from msclassify.errors import InputError

VALUES = np.array([[11, 52, 33, 94], [25, 16, 87, 48], [79, 30, 61, 12], [43, 84, 25, 66]])


def lines(names, values=VALUES, tail=("",) * 9, between=","):
    rows = zip(names, values, tail, strict=False)
    return "".join(between.join([name, *map(str, row)]) + end + "\n" for name, row, end in rows)


@pytest.mark.parametrize("header", ["Groups", "Label", "class"])
@pytest.mark.parametrize("labels", ["fed,fed,fasted,fasted", "0,0,1,1"])
def test_a_row_of_groups_under_the_names(read, header, labels):
    table = read(f"Samples,k,l,m,n\n{header},{labels}\n" + lines("wxyz"))
    assert table.X.tolist() == VALUES.T.tolist()
    assert list(table.samples["class"]) == labels.split(",")


def test_a_label_is_the_class_if_it_recurs_and_nothing_else_is(read):
    text = "Sample,Label,w,x,y,z\n" + lines(["k,ill", "l,well", "m,ill", "n,well"])
    assert list(read(text).samples["class"]) == ["ill", "well"] * 2
    assert list(read(text, "sample,class\nk,a\nl,a\nm,b\nn,b").samples["class"]) == list("aabb")
    assert "class" not in read(text.replace("m,ill", "m,x").replace("n,well", "n,y")).samples


def test_a_class_of_peptides_is_no_class_of_samples(read):
    names = ["AAK,P1,9.5", "CCK,P1,8.5", "DDK,P2,7.5", "EEK,P2,6.5"]
    table = read("Sequence,Accession,Score,k,l,m,n,CLASS\n" + lines(names, tail=[",H", ",C"] * 2))
    assert table.X.tolist() == VALUES.T.tolist() and "class" not in table.samples
    assert list(table.features.index) == ["AAK", "CCK", "DDK", "EEK"]
    lipids = "Lipid,Class,k,l,m,n\n" + lines(["w,PC", "x,PC", "y,TG", "z,TG"])
    with pytest.raises(InputError, match="orientation"):
        read(lipids, annotations=["class"])
    assert read(lipids, orientation="samples-in-columns").X.tolist() == VALUES.T.tolist()


@pytest.mark.parametrize(
    ("name", "total"),
    [
        ("Grand Total", VALUES.sum(0)),
        ("Summe", VALUES.sum(0) + 0.01),
        ("TIC", [900, 800, 950, 990]),
    ],
)
def test_a_total_is_no_feature(read, name, total):
    values = np.vstack([VALUES, total])
    plain = "feature,k,l,m,n\n" + lines([*"wxyz", name], values)
    gct = "#1.2\n5\t4\nName\tDescription\tk\tl\tm\tn\n"
    gct += lines([f"{each}\tna" for each in [*"wxyz", name]], values, between="\t")
    for text in (plain, gct):
        table = read(text)
        assert table.X.tolist() == VALUES.T.tolist() and name in table.findings[0]["message"]
    assert name in read(plain, features=["w", name]).features.index  # An older model reads it.


def test_a_total_is_no_sample(read):
    values = np.column_stack([VALUES, VALUES.sum(1)])
    table = read(
        "feature,k,l,m,n,All\n" + lines([*"wxyz", "Both"], np.vstack([values, values.sum(0)]))
    )
    assert table.X.tolist() == VALUES.T.tolist()


def test_a_mistyped_attribute_is_refused(read):
    with pytest.raises(InputError, match="line 3: 'numric' is no type"):
        read("@relation r\n@attribute a real\n@attribute b numric\n@data\n1,2\n", name="t.arff")
