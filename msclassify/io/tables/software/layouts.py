"""What each program calls its columns. A new program is one more entry.

Every text here is a pattern for a whole header or cell, in any case. In a header, a space also
stands for the point or underscore that R and pandas put in its place.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Quantity(NamedTuple):
    """Columns of values. In a wide table, the first group of ``header`` is the sample's name."""

    name: str
    header: str
    log2: bool = False


class Drop(NamedTuple):
    """A row is left out as a ``what`` if it has this ``cell`` under such a ``header``."""

    what: str
    header: str
    cell: str


@dataclass(frozen=True)
class Layout:
    """A table is in this layout if it has all that it ``needs``, and one of the ``quantities``.

    The best of the ``quantities``, and of the headers of the ``feature``, come first. A long table
    has a column for the ``sample``; the columns ``repeat`` tell apart its measurements. In a wide
    one, values stand ``after`` the last such column. ``each_once`` is what to do if a feature has
    several rows, and ``key`` tells apart features of one name.
    """

    name: str
    needs: tuple[str, ...]
    feature: tuple[str, ...]
    quantities: tuple[Quantity, ...]
    about_features: Mapping[str, str] = field(default_factory=dict)
    drops: tuple[Drop, ...] = ()
    after: str = ""
    each_once: str = ""
    sample: str = ""
    key: str = ""
    repeat: str = ""
    about_samples: str = ""
    label: str = ""
    warning: str = ""


def headed(pattern: str, header: Iterable[str]) -> dict[int, re.Match[str]]:
    """The columns whose header fits, by position."""
    fits = re.compile(pattern.replace(" ", "[ ._]"), re.IGNORECASE).fullmatch
    return {j: match for j, name in enumerate(header) if pattern and (match := fits(name))}


def _tagged(header: str) -> tuple[Drop, ...]:
    """By the tag that the sequence database gives a group's leading protein."""
    return (
        Drop("decoy", header, r"(rev|reverse|decoy)_.*"),
        Drop("contaminant", header, r"(\w\w\|)?(con_|cont_|contam_|contaminant_|crap[-_]).*"),
    )


_RAW_FILE = r"\.(?:raw|d|wiff2?|mzml|mzxml|dia|htrms)"
RAW_SUFFIX = rf"(?i)(?:{_RAW_FILE})+$"
_SPECTRONAUT = {
    "gene": "PG Genes",
    "description": "PG ProteinDescriptions",
}
_SPECTRONAUT_GROUP = ("PG ProteinGroups", "PG ProteinAccessions")
_SPECTRONAUT_DROPS = (Drop("decoy", "EG IsDecoy", "true"), *_tagged("|".join(_SPECTRONAUT_GROUP)))
_SPECTRONAUT_QUANTITIES = ("Quantity", "MS2Quantity", "MS1Quantity")

OLINK = Layout(
    "Olink",
    needs=("Olink ?ID", "Assay"),
    feature=("Assay",),
    key="Olink ?ID",
    quantities=(Quantity("NPX", "NPX", log2=True), Quantity("concentrations", "Quantified ?value")),
    about_features={"olink_id": "Olink ?ID", "uniprot": "UniProt(?: ?ID)?", "panel": "Panel"},
    drops=(
        Drop("control assay", "Assay ?Type", ".*ctrl"),
        Drop("control assay", "Assay", r"(inc|ext|amp|det)\w* (ctrl|control)( \d+)?"),
        Drop("control sample", "Sample ?Type", ".*control"),
        Drop("control sample", "Sample ?ID", r"(control_sample|(neg|plate)\w*_(ctrl|control)).*"),
    ),
    sample="Sample ?ID",
    repeat="Plate ?ID|Well ?ID|Index",
    about_samples=(
        r"(?!Index|Well ?ID|Assay|Panel|Olink|UniProt|Missing|Normalization|Block|Count$|Unit$"
        r"|Sample ?Type|Quantified|QC Deviation|.*(?:LOD|LOQ|NPX|Version)$).+"
    ),
    warning="QC Warning|Sample ?QC",
)
MZTAB = Layout(
    "mzTab",
    needs=(),
    feature=("sequence", "accession", "chemical name", "identifier", "SML ID"),
    quantities=(Quantity("the assays' abundances", r"\w*abundance (assay\[\d+\])"),),
    about_features={"description": "description", "formula": "chemical formula"},
    drops=(
        Drop("decoy", "opt .*decoy.*", "1|true"),
        Drop("contaminant", "opt .*contaminant.*", "1|true"),
        # OpenMS lists each member of a group again, without abundances.
        Drop("member of a group", "opt global result type", "protein_details"),
        *_tagged("accession"),
    ),
)
MWTAB = Layout(
    "mwTab",
    needs=(),
    feature=("Samples",),
    quantities=(Quantity("the metabolite data", "(.+)"),),
    after="Samples",
)
#: Those that are known by their header alone.
LAYOUTS = (
    Layout(
        "MaxQuant",
        needs=("(?:Majority )?protein IDs|Leading razor protein",),
        feature=("Sequence", "Majority protein IDs", "Protein IDs"),
        quantities=(
            # Without an experiment's name, a channel is the sum over any experiments.
            Quantity("Reporter intensity corrected", r"Reporter intensity corrected (\d+ .+)"),
            Quantity("Reporter intensity corrected", r"Reporter intensity corrected (\d+)"),
            Quantity("LFQ intensity", "LFQ intensity (.+)"),
            Quantity("Intensity", "Intensity (.+)"),
            Quantity("iBAQ", "iBAQ (?!peptides$)(.+)"),
        ),
        about_features={"gene": "Gene names", "description": "Protein names"},
        drops=(
            Drop("decoy", "Reverse|Decoy", r"'?\+"),
            Drop("contaminant", "(?:Potential )?contaminant", r"'?\+"),
            Drop("protein only identified by site", "Only identified by site", r"'?\+"),
            *_tagged("Majority protein IDs|Protein IDs"),
        ),
        each_once="give proteinGroups.txt",
    ),
    Layout(
        "DIA-NN",
        needs=(r"Protein\.Group|N\.Sequences",),
        feature=(r"Precursor\.Id", r"Protein\.Group", "Genes"),
        quantities=(
            Quantity("the runs' quantities", f"(.+{_RAW_FILE})"),
            Quantity("the runs' quantities", "(.+)"),
        ),
        after=r"Protein\..*|Genes|First\.Protein\..*|N\..*Sequences|Precursor\..*",
        about_features={"gene": "Genes", "description": r"First\.Protein\.Description"},
        drops=_tagged(r"Protein\.Group"),
        each_once="give the file that ends in pg_matrix.tsv",
    ),
    Layout(
        "FragPipe",
        needs=("Protein", "Protein ID"),
        feature=("Modified Sequence", "(?:Peptide )?Sequence", "Protein ID"),
        quantities=(
            Quantity("MaxLFQ Intensity", "(.+) MaxLFQ(?: Razor)? Intensity"),
            Quantity("Razor Intensity", "(.+)(?<!MaxLFQ) Razor Intensity"),
            Quantity("Intensity", "(.+)(?<!Unique)(?<!Total)(?<!Razor)(?<!MaxLFQ) Intensity"),
        ),
        about_features={"gene": "Gene(?: Names?)?", "description": "(?:Protein )?Description"},
        drops=_tagged("Protein"),
        each_once="give combined_protein.tsv",
    ),
    Layout(
        "FragPipe's TMT-Integrator",
        needs=("Index", "ReferenceIntensity"),
        feature=("Index",),
        quantities=(Quantity("the channels' log2 values", "(.+)", log2=True),),
        after="ReferenceIntensity",
        about_features={"gene": "Gene"},
        drops=_tagged("Index|Protein"),
    ),
    Layout(
        "Spectronaut",
        needs=("|".join(_SPECTRONAUT_GROUP),),
        feature=_SPECTRONAUT_GROUP,
        quantities=tuple(
            Quantity(f"PG.{name}", rf"(?:\[\d+\] |X\.\d+\.\.)?(.+)\.PG\.{name}")
            for name in _SPECTRONAUT_QUANTITIES
        ),
        about_features=_SPECTRONAUT,
        drops=_SPECTRONAUT_DROPS,
        each_once="export a pivot report of proteins",
    ),
    Layout(
        "Spectronaut",
        needs=("|".join(_SPECTRONAUT_GROUP),),
        feature=_SPECTRONAUT_GROUP,
        quantities=tuple(Quantity(f"PG.{name}", f"PG {name}") for name in _SPECTRONAUT_QUANTITIES),
        about_features=_SPECTRONAUT,
        drops=_SPECTRONAUT_DROPS,
        sample="R FileName",
        about_samples="R Condition",
        label="R Condition",
    ),
    OLINK,
)
#: Other tables of these programs: their headers, what they are, and what to give instead.
REFUSED = (
    (
        ("Raw file", "Modified sequence", "Proteins"),
        "MaxQuant's list of single identifications",
        "give proteinGroups.txt",
    ),
    (
        ("Protein IDs", r"Ratio [HM][/.]L.*"),
        "a MaxQuant table of SILAC ratios",
        "save the column of proteins and those of the ratios that you want, under the samples' "
        "names",
    ),
    (
        ("Run", r"Protein\.Group", r"Precursor\.Id"),
        "DIA-NN's main report, whose rows have yet to be filtered",
        "give the file that ends in pg_matrix.tsv",
    ),
    (
        ("Protein ID", "Razor Intensity"),
        "FragPipe's table of one experiment",
        "give combined_protein.tsv",
    ),
    (
        ("R FileName", r"(?:PG|PEP|EG|FG|F)\..+"),
        "a Spectronaut report that lacks PG.ProteinGroups or PG.Quantity",
        "export it with both",
    ),
)
