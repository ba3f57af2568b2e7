"""UniProt's downloads. The entries are made up, in the layout of insulin's."""

import json

import pandas as pd
import pytest

from msclassify import InputError
from msclassify.io.candidates import read_candidates

SEQUENCE = "MALWA" + "FCGCHK" + "RR" + "GCCTCN"
FEATURES = [
    ("SIGNAL", "Signal", 1, 5, ""),
    ("PEPTIDE", "Peptide", 6, 11, "B chain"),
    ("PEPTIDE", "Peptide", 14, 19, "A chain"),
    ("CHAIN", "Chain", "?", 19, "Unsure"),
    ("DISULFID", "Disulfide bond", 7, 16, "Interchain (between B and A chains)"),
    ("DISULFID", "Disulfide bond", 15, 18, ""),
    ("DISULFID", "Disulfide bond", 16, 18, "Alternate"),
    ("HELIX", "Helix", 2, 9, ""),
]


def flat():
    lines = ["ID   MADE_UP    Reviewed;    19 AA.", "AC   P1; Q2;"]
    lines.append("DE   RecName: Full=Hormone {ECO:0000305};")
    for key, _, first, last, note in FEATURES:
        lines.append(f"FT   {key:<16}{first}..{last}")
        wrapped = note.replace(" ", f"\nFT{'':19}", 1)
        lines += [f'FT{"":19}/note="{wrapped}"'] * bool(note)
    lines += ["SQ   SEQUENCE   19 AA;", f"     {SEQUENCE[:10]} {SEQUENCE[10:]}", "//", ""]
    return "\r\n".join(lines)


def frame():
    row = {"Entry": "P1", "Protein names": "Hormone (HRM)", "Mass": "2,200", "Sequence": SEQUENCE}
    for key, name, first, last, note in FEATURES:
        text = f"{key} {first}..{last}" + f'; /note="{note}"' * bool(note) + '; /id="PRO_1"'
        row[name] = "; ".join(filter(None, [row.get(name), text]))
    return pd.DataFrame([row])


def tsv():
    return "\t".join(frame()) + "\n" + "\t".join(frame().iloc[0]) + "\n"


def xml():
    features = "".join(
        f'<feature type="{name.lower()}" description="{note}"><location>'
        + ('<begin status="unknown"/>' if first == "?" else f'<begin position="{first}"/>')
        + f'<end position="{last}"/></location></feature>'
        for _, name, first, last, note in FEATURES
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?><uniprot xmlns="http://uniprot.org/uniprot"><entry>'
        f"<accession>P1</accession>{features}<sequence>{SEQUENCE}</sequence></entry></uniprot>"
    )


def as_json():
    def place(at):
        return {"value": None, "modifier": "UNKNOWN"} if at == "?" else {"value": at}

    features = [
        {"type": name, "description": note, "location": {"start": place(a), "end": place(b)}}
        for _, name, a, b, note in FEATURES
    ]
    entry = {"primaryAccession": "P1", "features": features, "sequence": {"value": SEQUENCE}}
    return json.dumps({"results": [entry]})


def read(path, text=None):
    if text is not None:
        path.write_bytes(text.encode())
    return [(c.name, c.sequence, c.partner, c.disulfides) for c in read_candidates(path)]


EXPECTED = [
    ("P1 B chain", "FCGCHK", "", 0),
    ("P1 A chain", "GCCTCN", "", 1),
    ("P1 B chain + A chain", "FCGCHK", "GCCTCN", 2),
]


@pytest.mark.parametrize("text", [flat, tsv, xml, as_json])
def test_mature_chains_and_their_disulfides(tmp_path, text):
    assert read(tmp_path / "download.txt", text()) == EXPECTED


def test_as_a_spreadsheet_saves_it(tmp_path):
    frame().to_excel(tmp_path / "k.xlsx", index=False)
    frame().rename(columns=str.upper).to_csv(
        tmp_path / "k.csv", index=False, sep=";", encoding="utf-8-sig"
    )
    assert read(tmp_path / "k.xlsx") == read(tmp_path / "k.csv") == EXPECTED


def test_without_chains_the_leader_is_cut_and_the_rest_stays_as_it_begins(tmp_path):
    text = "Entry\tProtein names\tSequence\tSignal peptide\n"
    text += "P1\tOne (EC 1)\tMAAAMGGK\tSIGNAL 1..4\nP2\tTwo\tMGGK\t\nP3\tdeleted\t\t\n"
    assert read(path := tmp_path / "k.tsv", text) == [
        ("P1 One", "MGGK", "", 0),
        ("P2 Two", "MGGK", "", 0),
    ]
    assert [list(c.starts.values()) for c in read_candidates(path)] == [["MGGK"], ["MGGK", "GGK"]]


@pytest.mark.parametrize("text", [flat, xml, as_json])
def test_a_download_that_is_cut_short_is_refused(tmp_path, text):
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path / "download.txt", text()[:-12])
