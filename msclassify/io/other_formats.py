"""Formats that labs have and msclassify does not read, each with the way to export it."""

from pathlib import Path

from msclassify.errors import InputError
from msclassify.io.stream import head
from msclassify.io.text import suffix

_MSCONVERT = "convert it to mzML with ProteoWizard's msconvert"
_FORMATS = {
    ".gctx": ("a GCTX file", "convert it to GCT with cmapPy's gctx2gct or cmapR's write_gct"),
    ".rds .rdata .rda": ("an R data file", "in R, save a table with write.csv, or spectra as mzML"),
    ".mat": ("a MATLAB file", "in MATLAB, save the table as CSV with writetable"),
    ".cel .chp": ("an Affymetrix array", "summarize the arrays, as with RMA, and save a CSV table"),
    ".idat": ("an Illumina array", "export a table of samples by probes from GenomeStudio"),
    ".loom": ("a Loom file", "read it with anndata and save it as .h5ad"),
    ".h5seurat": ("a Seurat file", "convert it to .h5ad with SeuratDisk"),
    ".mtx": ("a Matrix Market file", "read it with anndata, add the names and save it as .h5ad"),
    ".parquet .feather .arrow": ("an Arrow table", "read it with pandas and save it with to_csv"),
    ".npy .npz": ("a NumPy file", "give the array itself in Python, or save it as CSV"),
    ".pkl .pickle": ("a Python pickle", "load it yourself and save the table as CSV"),
    ".sav .dta .sas7bdat .jmp": ("a statistics program's file", "export it from there as CSV"),
    ".ods .xlsb .numbers": ("a kind of workbook", "save it as .xlsx or .csv"),
    ".pdf .doc .docx": ("a document", "copy the table into a spreadsheet and save it as .xlsx"),
    ".7z .rar": ("a kind of archive", "unpack it, or pack it again as .zip"),
    ".bz2 .xz .zst": ("a kind of compressed file", "unpack it, or compress it with gzip"),
    ".raw": ("Thermo or Waters raw data", _MSCONVERT),
    ".wiff .wiff2": ("SCIEX raw data", _MSCONVERT),
    ".t2d": ("a SCIEX TOF/TOF spectrum", "export it as text from Data Explorer"),
    ".d .baf .tdf .tsf .yep": ("Bruker or Agilent raw data", _MSCONVERT),
    ".lcd .run": ("Shimadzu raw data", "export it as mzXML or ASCII with Shimadzu's software"),
    ".btmsp": ("a Biotyper library", "give the raw spectra, which are folders with a file 'fid'"),
    ".mz5 .mzmlb": ("an HDF5 form of mzML", _MSCONVERT),
    ".cdf": ("an ANDI netCDF file", "export it as mzML with MZmine or MALDIquantForeign"),
    ".ibd": ("half of an imzML pair", "give the .imzML file beside it"),
}
_BY_SUFFIX = {ending: known for endings, known in _FORMATS.items() for ending in endings.split()}
_ALSO_OF_TEXT = (".raw", ".run", ".mat", ".d")


def advice(path: Path) -> str:
    """What ``path`` is and what to do with it, if it is in one of these formats; else ""."""
    if (ending := suffix(path)) not in _BY_SUFFIX:
        return ""
    if ending in _ALSO_OF_TEXT and path.is_file() and _two_lines_of_text(head(path, 2**12)):
        return ""
    what, how = _BY_SUFFIX[ending]
    return f"{path} is {what} ({ending}), which msclassify does not read; {how}"


def kind_of(path: Path) -> str:
    """What a file of this name is, if it is in one of these formats; else ""."""
    return _BY_SUFFIX.get(suffix(path), ("",))[0]


def refuse(path: Path) -> None:
    """Stop if ``path`` is in one of these formats."""
    if message := advice(path):
        raise InputError(message)


def _two_lines_of_text(data: bytes) -> bool:
    return b"\x00" not in data and len(data.splitlines()) > 1
