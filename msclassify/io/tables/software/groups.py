"""The same protein in two searches, which may put other proteins in its group."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from msclassify.finding import Finding
from msclassify.phrases import counted, listing
from msclassify.table import VALUE_KIND, FeatureTable


def named_as_known(table: FeatureTable, known: Sequence[str]) -> FeatureTable:
    """A group takes the name of a ``known`` one whose leading protein it holds.

    Neither may have a match of its own name, nor a second such partner.
    """
    if VALUE_KIND not in table.features or not known:
        return table
    own, wanted = set(table.features.index), set(known)
    holders: dict[str, list[str]] = {}
    for group in own - wanted:
        for protein in group.split(";"):
            holders.setdefault(protein, []).append(group)
    found = {name: holders.get(name.split(";")[0], []) for name in known if name not in own}
    claims = Counter(group for groups in found.values() for group in groups)
    new = {groups[0]: name for name, groups in found.items() if [*map(claims.get, groups)] == [1]}
    if not new:
        return table
    message = (
        f"Matched to the model's by the leading protein: {counted(len(new), 'protein group')} "
        f"({listing((f'{group} as {name}' for group, name in new.items()), 3)})."
    )
    findings = [*table.findings, Finding(kind="format", message=message)]
    return replace(table, features=table.features.rename(index=new), findings=findings)
