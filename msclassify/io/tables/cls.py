"""CLS (Broad Institute): the classes of a table's samples, by position."""

from pathlib import Path

from msclassify.errors import InputError
from msclassify.io.tables.grid import check_count
from msclassify.io.text import read_text


def read_cls(path: Path) -> list[str]:
    """Line 1 counts samples and classes, line 2 names the classes, and the labels follow."""
    content = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    counts = content[0].split() if content else []
    if len(content) < 3 or len(counts) != 3 or not "".join(counts).isdecimal():
        raise InputError(
            f"{path} is not a CLS file of classes, whose three lines are like '4 2 1', '# ALL "
            "AML' and '0 0 1 1'",
            file=path,
        )
    classes, labels = content[1].removeprefix("#").split(), " ".join(content[2:]).split()
    check_count(path, "samples", int(counts[0]), len(labels))
    check_count(path, "classes", int(counts[1]), len(classes))
    seen = list(dict.fromkeys(labels))
    if set(seen) <= set(classes):
        return labels
    codes = [str(code) for code in range(len(classes))]
    if set(seen) <= set(codes) and seen != codes[: len(seen)]:
        at = next(i for i, label in enumerate(seen) if label != codes[i])
        raise InputError(
            f"{path} is ambiguous: the label {seen[at]} means {classes[int(seen[at])]!r} to "
            f"GenePattern, which counts the names from 0, and {classes[at]!r} to GSEA, which "
            "takes them in order of appearance",
            "write the class names themselves on line 3",
            file=path,
        )
    if not set(seen) <= set(codes):
        check_count(path, "classes", len(classes), len(seen))
        if set(seen) & set(classes) or (
            all(map(str.isdecimal, seen)) and seen != sorted(seen, key=int)
        ):
            raise InputError(
                "it is unclear which class each label means",
                "write the class names themselves on line 3",
                file=path,
            )
        codes = seen  # other labels take the names in order of first appearance
    return [classes[codes.index(label)] for label in labels]
