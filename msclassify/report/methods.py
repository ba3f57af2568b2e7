"""A methods section for a paper, from the settings that were used."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from msclassify.core.catalogue import OWN, entries
from msclassify.phrases import counted, joined

Facts: TypeAlias = Mapping[str, Any]

_SCHEME = {
    "k-fold": "{folds}-fold cross-validation, run {times}",
    "hold-out": "one hold-out of 1 in {folds} subjects",
    "repeated-hold-out": "a hold-out of 1 in {folds} subjects, drawn {times}",
    "leave-one-out": "leave-one-subject-out cross-validation",
    "leave-one-batch-out": "leave-one-batch-out cross-validation",
}
_ADJUSTMENT = {
    "sam": ", and by SAM (after Tusher, Tibshirani and Chu 2001)",
    "korn": ", and by permutation (after Korn et al. 2004)",
}
_INTERVALS = (
    "The 95% intervals count subjects: for the AUC after DeLong, DeLong and Clarke-Pearson (1988), "
    "for proportions after Wilson (1927), and for predictive values after Mercaldo, Lau and Zhou "
    "(2007)."
)


def methods_text(kind: str, facts: Facts) -> list[str]:
    """The paragraphs for the command ``kind``, whose results are ``facts``."""
    parts: list[Iterable[str]] = [
        {"evaluate": _evaluation, "labels": _labels}.get(kind, _input)(facts)
    ]
    if kind == "discover":
        parts += [
            [*_selection(facts), *_profile(facts)],
            _validation(facts),
            _glossary(facts["provenance"]["settings"]),
        ]
    versions = dict(facts["provenance"]["versions"])
    software = f"The analysis used msclassify {versions.pop('msclassify')}, with "
    parts.append([software + joined(f"{name} {v}" for name, v in versions.items()) + "."])
    return [" ".join(sentences) for sentences in parts]


def _input(facts: Facts) -> Iterator[str]:
    yield from facts["steps"]
    if excluded := len(facts["excluded"]):
        count = counted(excluded, "measurement was", "measurements were")
        yield f"{count} excluded, regardless of class."


def _selection(facts: Facts) -> Iterator[str]:
    used = facts["provenance"]["settings"]["discover"]
    chains = used["method"]
    if used["features"]:
        yield f"The panel of {counted(len(used['features']), 'feature')} was fixed beforehand."
    if len(chains) > 1:
        yield (
            f"An inner cross-validation compared the chains {joined(chains)} by log loss; "
            "the first "
            "was kept unless another beat it by 1.5 standard errors."
        )
    else:
        yield f"The chain of methods was {chains[0]}."
    if any(row["size"] for row in facts["error_by_size"]):
        yield f"The panel size, at most {used['max_panel']}, was chosen by inner cross-validation."
    yield "Scores of the inner folds were calibrated to probabilities (after Platt 1999)."
    for rate in ("sensitivity", "specificity"):
        if used[rate] != "auto":
            yield f"The threshold was set on those scores for a {rate} of {100 * used[rate]:g}%."
    yield (
        f"The final model, {facts['method']} on {counted(len(facts['panel']), 'feature')} of "
        f"{facts['n_features']:,}, was fitted on all {facts['n_subjects']:,} training subjects."
    )


def _profile(facts: Facts) -> Iterator[str]:
    if facts["profile"]:
        yield (
            "A whole-profile model blended the members of all panel sizes with ridge "
            "regression and "
            "extra trees on the best 120 features and on all, and was validated on the same splits."
        )


def _glossary(settings: Facts) -> Iterator[str]:
    chains = [chain for chain in settings["discover"]["method"] if not chain.startswith(OWN)]
    steps = {entry.name: entry for chain in chains for entry in entries(chain)}
    if len(chains) < len(settings["discover"]["method"]):
        yield f"A name that starts with “{OWN}” stands for the user's own scikit-learn estimator."
    if not steps:
        return
    yield "A plus sign joins the steps of a chain. The names stand for these methods."
    for name, entry in steps.items():
        given = [f"{key} = {value}" for key, value in settings["methods"].get(name, {}).items()]
        notes = "; ".join(filter(None, [entry.reference, *given]))
        yield f"“{name}”: {entry.summary}{f' ({notes})' if notes else ''}."


def _validation(facts: Facts) -> Iterator[str]:
    used = facts["provenance"]["settings"]["discover"]
    times = {1: "once", 2: "twice"}.get(used["repeats"], f"{used['repeats']} times")
    yield (
        f"Performance was estimated by {_SCHEME[used['validation']].format(times=times, **used)} "
        f"(seed {used['seed']}), with each subject's samples kept together. In each split, "
        f"{joined(facts['validation']['refitted'])} were fitted on the training subjects alone."
    )
    if source := facts["design"][0]["source"]:
        yield f"Subjects were told by {source}."
    if facts["within_batches"]:
        yield "Fitting was adjusted for batch, and subjects were compared within batches."
    if facts["test"]:
        yield f"A blind set of {counted(facts['test']['n_subjects'], 'subject')} was scored once."
    yield _INTERVALS
    if test := facts["permutation"]:
        shuffles, batches = len(test["null"]), len(facts["batches"]["subjects"]) > 1
        early = ", stopping early (Besag and Clifford 1991)" * (shuffles < used["permutations"])
        yield (
            f"The inner cross-validation{' of the blend' * (used['method'][0] == 'blend')}, "
            f"with all its choices, was repeated on {shuffles} "
            f"permutations of the subjects' labels{' within batches' * batches}{early}. This test "
            "used the feature table of all training subjects, which was made without labels."
        )
    yield (
        "P-values of single features were adjusted after Benjamini and Hochberg (1995)"
        f"{_ADJUSTMENT.get(used['multiplicity'], '')}."
    )
    if facts["stability"]:
        yield "The stability of selection is that of Nogueira, Sechidis and Brown (2018)."


def _labels(facts: Facts) -> Iterator[str]:
    yield (
        f"Each of {counted(len(facts['labels']), 'label')} was analysed on the samples that have "
        "it, as its own report describes. The permutation P values were adjusted over the labels "
        "after Benjamini and Hochberg (1995), for the panels and for the whole-profile models "
        "apart. A confounded label counted with a P of 1."
    )


def _evaluation(facts: Facts) -> Iterator[str]:
    model = facts["model"]
    yield (
        f"A frozen model ({facts['method']} on {counted(len(model['panel']), 'feature')}), made "
        f"from {counted(model['n_samples'], 'sample')} with msclassify "
        f"{model['provenance']['versions']['msclassify']}, was applied to "
        f"{counted(facts['n_subjects'], 'subject')}. Nothing was refitted."
    )
    if facts["within_batches"]:
        yield "Subjects were compared within batches."
    yield _INTERVALS
