"""Each program's table, with the same three proteins in two samples among all that it adds."""

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.errors import InputError

EXPECTED = [[100, 300, 500], [200, np.nan, 600]]


def tabs(text):
    return "".join(line.strip().replace("|", "\t") + "\n" for line in text.strip().splitlines())


MAXQUANT = tabs("""
    Protein IDs|Majority protein IDs|Gene names|Peptides a|Intensity|Intensity a|Intensity b|LFQ intensity a|LFQ intensity b|Reverse|Potential contaminant|Only identified by site|Peptide IDs
    P1;P9|P1|G1|2|3|1|2|100|200||||0;1
    P2;P8|P2;P8|G2;G8|2|7|3|4|300|0||||2
    REV__P4|REV__P4||1|2|1|1|7|7|+|||3
    P5;CON__P5|P5;CON__P5|KRT1|1|2|1|1|7|7||+||4
    P6|P6|G6|1|2|1|1|7|7|||+|5
    P3|P3|G3|2|11|5|6|500|600||||6
""")  # noqa: E501
DIA_NN = tabs(r"""
    Protein.Group|Protein.Names|Genes|First.Protein.Description|N.Sequences|N.Proteotypic.Sequences|D:\runs\a.raw|/runs/b.d
    P1|ONE|G1|"5' end|3|3|100|200
    P2;P8|TWO|G2;G8|Two|3|0|300|
    Cont_P5|KRT|KRT1|Keratin|3|3|7|7
    P3|THREE|G3|Three|3|3|500|600
""")
FRAGPIPE = tabs("""
    Protein|Protein ID|Gene|Protein Length|a Spectral Count|a Intensity|b Intensity|a Unique Intensity|a MaxLFQ Intensity|b MaxLFQ Intensity|a MaxLFQ Total Intensity
    sp_P1|P1|G1|90|4|1|2|9|100|200|9
    sp_P2|P2|G2|90|4|3|4|9|300|0.0|9
    contam_sp_P5|P5|KRT1|90|4|1|1|9|7|7|9
    rev_sp_P4|P4|G4|90|4|1|1|9|7|7|9
    sp_P3|P3|G3|90|4|5|6|9|500|600|9
""")  # noqa: E501
PIVOT = tabs("""
    PG.ProteinGroups|PG.Genes|PG.Qvalue|[1] a.raw.PG.NrOfPrecursorsIdentified|[1] a.raw.PG.Quantity|[2] b.raw.PG.Quantity
    P1|G1|0.001|4|100|200
    P2|G2|0.001|4|300|Filtered
    P3|G3|0.001|4|500|600
""")  # noqa: E501
REPORT = tabs("""
    R.Condition|R.FileName|PG.ProteinGroups|PG.Genes|PG.Quantity|EG.PrecursorId|EG.IsDecoy
    ill|a|P1|G1|100|AAK.2|False
    ill|a|P1|G1|100|CCK.2|False
    ill|a|P2|G2|300|DDK.2|False
    ill|a|P4|G4|7|KEE.2|True
    well|b|P3|G3|600|FFK.2|False
    well|b|P1|G1|200|AAK.2|False
    ill|a|P3|G3|500|FFK.2|False
""")
MZTAB = tabs("""
    COM|Made up
    MTD|mzTab-version|1.0.0
    MTD|ms_run[1]-location|file:///my%20runs/b.mzML
    MTD|ms_run[2]-location|file:///my%20runs/a.mzML
    MTD|assay[1]-ms_run_ref|ms_run[2]
    MTD|assay[2]-ms_run_ref|ms_run[1]
    MTD|study_variable[1]-assay_refs|assay[2]
    MTD|study_variable[1]-description|well
    MTD|study_variable[2]-assay_refs|assay[1]
    MTD|study_variable[2]-description|ill
    PRH|accession|description|protein_abundance_assay[1]|protein_abundance_assay[2]|protein_abundance_study_variable[1]|opt_global_cv_PRIDE:0000303_decoy_hit
    PRT|P1|One|100|200|9|0
    COM|A remark
    PRT|P2|null|300|null|9|0
    PRT|P4|null|7|7|9|1
    PRT|P3|Three|500|600|9|0
    PSH|sequence|PSM_ID
    PSM|AAK|1
""")
MZTAB_M = tabs("""
    MTD|mzTab-version|2.0.0-M
    MTD|assay[1]|a
    MTD|assay[2]|b
    MTD|study_variable[1]|ill
    MTD|study_variable[1]-assay_refs|assay[1]
    MTD|study_variable[2]|well
    MTD|study_variable[2]-assay_refs|assay[2]
    SMH|SML_ID|chemical_name|abundance_assay[1]|abundance_assay[2]|abundance_study_variable[1]
    SML|1|P1|100|200|9
    SML|2|null|300|0|9
    SML|3|P3|500|600|9
""")
MWTAB = tabs("""
    #METABOLOMICS WORKBENCH STUDY_ID:ST000000
    VERSION|1
    SUBJECT_SAMPLE_FACTORS  |m2|b|State:well ! Tissue:liver|Weight=21
    SUBJECT_SAMPLE_FACTORS  |m1|a|State:ill ! Tissue:liver|Weight=20
    MS_METABOLITE_DATA_START
    Samples|a|b
    Factors|State:ill|State:well
    P1|100|200
    P2|300|0
    P3|500|600
    MS_METABOLITE_DATA_END
    #END
""").replace("!", "|")
WIDE_NPX = """study;version 1;;;;;
NPX data;;;;;;
Panel;One;One;Two;Two;One;One
Assay;IL6;TNF;IL6;Inc Ctrl 1;Plate ID;QC Warning
Uniprot ID;P1;P2;P1;-;;
OlinkID;OID1;OID2;OID3;OID4;;
;;;;;;
a;1,5;0;-2,5;9;p1;Pass
b;2,5;No Data;3,5;9;p1;Warning
CONTROL_SAMPLE_AS 1;7;7;7;9;p1;Pass
a;1,25;0,5;-2;9;p2;Pass
;;;;;;
LOD;0,1;0,1;0,1;;;
Missing Data freq.;0%;5%;0%;;;
"""
LONG_NPX = """SampleID,SampleType,OlinkID,UniProt,Assay,AssayType,PlateID,SampleQC,LOD,NPX,Arm
a,SAMPLE,OID1,P1,IL6,assay,p1,PASS,0.1,1.5,drug
a,SAMPLE,OID2,P2,TNF,assay,p1,PASS,0.2,0,drug
a,SAMPLE,OID3,P1,IL6,assay,p1,PASS,0.3,-2.5,drug
a,SAMPLE,OID4,-,Control,inc_ctrl,p1,PASS,0.3,9,drug
b,SAMPLE,OID1,P1,IL6,assay,p1,WARN,0.1,2.5,sham
b,SAMPLE,OID2,P2,TNF,assay,p1,WARN,0.2,NA,sham
b,SAMPLE,OID3,P1,IL6,assay,p1,WARN,0.3,3.5,sham
pc,PLATE_CONTROL,OID1,P1,IL6,assay,p1,PASS,0.1,7,
a,SAMPLE,OID1,P1,IL6,assay,p2,PASS,0.1,1.25,drug
a,SAMPLE,OID2,P2,TNF,assay,p2,PASS,0.2,0.5,drug
a,SAMPLE,OID3,P1,IL6,assay,p2,PASS,0.3,-2,drug
"""


@pytest.mark.parametrize("name", ["table.txt", "table.csv", "table.mzTab", "table", "table.gct"])
@pytest.mark.parametrize(
    ("text", "said", "genes", "classes"),
    [
        (MAXQUANT, "1 decoy, 1 contaminant and 1 protein only identified by site", True, False),
        (
            DIA_NN,
            "DIA-NN: the runs' quantities of 3 features. Left out: 1 contaminant.",
            True,
            False,
        ),
        (
            FRAGPIPE,
            "MaxLFQ Intensity of 3 features. Left out: 1 contaminant and 1 decoy",
            True,
            False,
        ),
        (PIVOT, "Spectronaut: PG.Quantity", True, False),
        (REPORT, "Left out: 1 decoy", True, True),
        (MZTAB, "Left out: 1 decoy", False, True),
        (MZTAB_M, "mzTab", False, True),
        (MWTAB, "mwTab", False, True),
    ],
    ids=["maxquant", "dia_nn", "fragpipe", "pivot", "report", "mztab", "mztab_m", "mwtab"],
)
def test_the_right_values_whatever_the_suffix(tmp_path, name, text, said, genes, classes):
    (tmp_path / name).write_text(text)
    for input in (tmp_path / name, tmp_path)[: 1 + (name in ("table.txt", "table.mzTab"))]:
        data = ms.open_dataset(input)
        np.testing.assert_array_equal(data.X, EXPECTED)
        assert list(data.sheet["sample"]) == ["a", "b"]
        assert list(data.features.index[[0, 2]]) == ["P1", "P3"]
        assert not genes or data.features["gene"].iloc[2] == "G3"
        assert list(data.sheet.get("class", [])) == ["ill", "well"] * classes
        assert said in data.findings[0]["message"]
        assert "not detected: 1 of 6" in data.findings[0]["message"]


@pytest.mark.parametrize("text", [WIDE_NPX, LONG_NPX], ids=["wide", "long"])
def test_npx_keeps_its_zeros_and_loses_its_controls(read, text):
    table = read(text)
    np.testing.assert_array_equal(table.X, [[1.5, 0, -2.5], [2.5, np.nan, 3.5], [1.25, 0.5, -2]])
    assert list(table.features.index) == ["IL6_OID1", "TNF", "IL6_OID3"]
    assert list(table.samples["sample"]) == ["a", "b", "a"]
    assert list(table.samples.filter(like="Plate").iloc[:, 0]) == ["p1", "p1", "p2"]
    said = table.findings[0]["message"]
    assert "1 control assay and 1 control sample" in said and said.endswith("': b.")
    assert "LOD" not in table.samples and ("Arm" in table.samples) == (text is LONG_NPX)


@pytest.mark.parametrize(
    ("text", "unwanted", "expected"),
    [(MAXQUANT, "LFQ", [[1, 3, 5], [2, 4, 6]]), (FRAGPIPE, "MaxLFQ", [[1, 3, 5], [2, 4, 6]])],
)
def test_plain_intensities_stand_in_for_lfq(read, text, unwanted, expected):
    rows = [line.split("\t") for line in text.splitlines()]
    kept = [j for j, name in enumerate(rows[0]) if unwanted not in name]
    table = read("\n".join("\t".join(row[j] for j in kept) for row in rows))
    assert table.X.tolist() == expected and list(table.samples.index) == ["a", "b"]


def test_a_sheet_may_name_the_columns_as_they_are_headed(read):
    table = read(MAXQUANT, "sample,class\nIntensity b,y\nIntensity a,x")
    assert table.X.tolist() == [[1, 3, 5], [2, 4, 6]] and list(table.samples["class"]) == ["x", "y"]
    assert list(read(DIA_NN, "file,class\nb.d,y\na.raw,x").samples["class"]) == ["x", "y"]


def test_reporter_channels_of_experiments_and_not_their_sums(read):
    channel = "Reporter intensity corrected"
    table = read(
        tabs(f"Protein IDs|{channel} 1|{channel} 1 A|{channel} 1 B|Intensity A\nP1|3|1|2|9")
    )
    assert table.X.tolist() == [[1], [2]] and list(table.samples.index) == ["1 A", "1 B"]
    table = read(tabs("Index|NumberPSM|Gene|ReferenceIntensity|a|b\nP1|4|G1|20|0|1.5"))
    assert table.X.tolist() == [[0], [1.5]]


@pytest.mark.parametrize(("between", "mark", "point"), [("\t", ",", "."), (";", ".", ",")])
def test_the_other_columns_show_what_separates_thousands(read, between, mark, point):
    rows = [["Protein IDs", "Score", "iBAQ a", "iBAQ b"], ["", "-", "[au]", "[au]"]]
    rows += [["P1", f"86{point}6", f"511{mark}000", f"219{mark}500"]]
    assert read("\n".join(map(between.join, rows))).X.tolist() == [[511000], [219500]]


def test_long_cells_workbooks_and_headers_from_r(read, tmp_path):
    long = MAXQUANT.replace("0;1", ";".join(map(str, range(50_000))))
    np.testing.assert_array_equal(read(long).X, EXPECTED)
    header, *rows = (line.split("\t") for line in MAXQUANT.splitlines())
    frame = pd.DataFrame(rows, columns=[name.replace(" ", ".") for name in header])
    frame.to_excel(tmp_path / "saved.xlsx")
    np.testing.assert_array_equal(ms.read_table(tmp_path / "saved.xlsx").X, EXPECTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAXQUANT[:-12], "row 7 does not have the header's 13 cells"),
        (MAXQUANT.replace("300", "high"), "row 3, column 'LFQ intensity a': 'high' is not a"),
        (MAXQUANT.replace("P3\tP3", "P1\tP1"), "several rows for 'P1'"),
        (MAXQUANT.replace("Peptides a", "Ratio H/L a"), "SILAC"),
        (MWTAB[: MWTAB.index("P3")], "cut short"),
        (MZTAB.replace("abundance_assay", "count"), "without abundances"),
        (REPORT.replace("100\tCCK", "101\tCCK"), "row 2: a later row gives a another value of P1"),
        (REPORT.replace("PG.Quantity", "FG.Quantity"), "lacks PG.ProteinGroups or PG.Quantity"),
        (tabs("Run|Protein.Group|Precursor.Id|PG.MaxLFQ\na|P1|AAK2|5"), "pg_matrix.tsv"),
    ],
)
def test_what_cannot_be_read_right_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_group_is_known_by_its_leading_protein(read):
    assert list(read(MAXQUANT, features=["P1;P7", "P8", "P3"]).features.index) == [
        "P1;P7",
        "P8",
        "P3",
    ]
    # Two of the model's groups became one, which is neither of them.
    assert list(read(MAXQUANT, features=["P2", "P8"]).features.index) == ["P1", "P2;P8", "P3"]
