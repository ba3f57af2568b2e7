"""A methods section for a paper, from the settings that were used."""

from collections.abc import Iterable, Iterator

from msclassify.analyses.scoring.methods_text import INTERVALS, design_sentences
from msclassify.core.catalogue import OWN, entries
from msclassify.core.classification.blend_members import MIDDLE_SIZE
from msclassify.core.solvers.joint_ranking import FOR_LINES, FOR_TREES
from msclassify.core.solvers.ratios import PARTNER_CORRELATION, RATIO_P
from msclassify.phrases import counted, joined
from msclassify.preprocessing.families import LEAST_CORRELATION
from msclassify.report.methods_text import Facts, input_sentences
from msclassify.validation.blend_recipe import ABOUT_AS_GOOD, CLEARLY_BETTER, SMALL_PANELS
from msclassify.validation.held_out import LEAVE_ONE_OUT_DEPENDENCE
from msclassify.validation.permutation import ALPHA, OBSERVED_SPLITS
from msclassify.validation.procedure import CHAIN_TOLERANCE, INNER_FOLDS, TESTED_FOLDS
from msclassify.validation.recipe import SIZE_TOLERANCE
from msclassify.validation.reliable import FALSE_DISCOVERIES, SHUFFLES
from msclassify.validation.spare_ions import CLEARLY_HELPS_P
from msclassify.validation.trial import NEGLIGIBLE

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


def discovery_methods(facts: Facts) -> list[Iterable[str]]:
    """Paragraphs of sentences."""
    settings = facts["provenance"]["settings"]
    return [
        input_sentences(facts),
        design_sentences(facts),
        _selection(facts),
        _validation(facts),
        _glossary(settings),
    ]


def _sizes(facts: Facts) -> dict[str, list[int]]:
    """The panel sizes that each chain was tried at, where there was a choice."""
    sizes: dict[str, list[int]] = {}
    for row in facts["error_by_size"]:
        sizes.setdefault(row["method"], []).extend(filter(None, [row["size"]]))
    return {method: tried for method, tried in sizes.items() if len(tried) > 1}


def _selection(facts: Facts) -> Iterator[str]:
    used, sizes = facts["provenance"]["settings"]["discover"], _sizes(facts)
    chains = used["method"]
    if used["features"]:
        yield f"The panel of {counted(len(used['features']), 'feature')} was fixed beforehand."
    if facts["within_batches"]:
        yield (
            "In each training set, batch effects were estimated with class in the model, and "
            "spread equally over the classes."
        )
    if any(each["kind"] == "replication" for each in facts["findings"]):
        yield "Replicate counts differed by class, so classifiers learned from single measurements."
    yield (
        f"{'The methods' if chains[1:] else 'The method'} {joined(chains)} "
        f"{'were' if chains[1:] else 'was'} scored by log loss in an inner cross-validation of up "
        f"to {INNER_FOLDS} folds, with the classes weighted equally. The inner scores were "
        "calibrated to probabilities (after Platt 1999)."
    )
    if "blend" in chains:
        yield (
            "The blend ranked the features by ridge weights, importance in extra trees (after "
            "Geurts, Ernst and Wehenkel 2006) and differences in spread. It averaged the "
            "calibrated log-probabilities of LDA, a two-sided ridge regression and extra trees on "
            "the best features, with more weight for a lower inner loss. Standardized values were "
            f"limited to ±{FOR_LINES.limit:g} for linear models and ±{FOR_TREES.limit:g} for trees."
        )
        yield (
            "Each feature's ratio to its closest correlate competed too, if they correlated by "
            f"more than {PARTNER_CORRELATION} and the ratio differed by class more than both "
            f"(P ≤ {RATIO_P} after Bonferroni)."
        )
    if sizes and any("family" in each for each in facts["panel"]):
        yield (
            "Peaks whose masses fit one molecule's ions, and which correlated by "
            f"{LEAST_CORRELATION} or more in the training set, were a family. A second ion was "
            f"eligible for the panel only if it added to the best one (P ≤ {CLEARLY_HELPS_P})."
        )
    if sizes:
        tried = joined(map(str, sorted({size for each in sizes.values() for size in each})))
        yield f"The panel had at most {used['max_panel']} features; sizes of {tried} were tried."
    if "blend" in sizes:
        yield (
            f"The blend kept its smallest panel within {ABOUT_AS_GOOD} standard errors of its "
            f"best, if that beat a ridge regression on all features by {CLEARLY_BETTER} standard "
            "errors or left next to no errors; otherwise it kept the largest."
        )
    if sizes.keys() - {"blend"}:
        yield (
            f"{'Any other' if 'blend' in sizes else 'A'} method kept its smallest panel whose loss "
            f"was within {SIZE_TOLERANCE} standard errors, or {NEGLIGIBLE}, of its best."
        )
    if chains[1:]:
        yield (
            f"Ties went to the first method, {chains[0]}: it was kept unless the best method's "
            f"loss was lower by more than {CHAIN_TOLERANCE} standard errors and by more than "
            f"{NEGLIGIBLE}."
        )
    for rate in ("sensitivity", "specificity"):
        if used[rate] != "auto":
            yield f"The inner scores set a threshold for a {rate} of {100 * used[rate]:g}%."
    yield (
        f"The final model, {facts['method']} on {counted(len(facts['panel']), 'feature')} of "
        f"{facts['n_features']:,}, came from this procedure on all {facts['n_subjects']:,} "
        "training subjects."
    )
    if any("reliable" in each for each in facts["panel"]):
        yield (
            f"Its features were marked reliable at a false discovery rate of "
            f"{FALSE_DISCOVERIES:.0%}, against the levels, spreads and ratios of all features in "
            f"{SHUFFLES} shuffles of the subjects' labels within batches."
        )
    if facts["profile"]:
        yield (
            "A second model used the whole profile. It blended the members of all panel sizes with "
            f"ridge regression and extra trees on the best {MIDDLE_SIZE} features and on all. "
            "Where there were replicates, the ridge damped the directions in which they differed. "
            "The model was validated on the same splits, and has its own test and verdict."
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
    if facts["without_look_alikes"]:
        yield (
            "Further splits held out whole groups of look-alikes, to test that the model did "
            "more than recognize them."
        )
    if facts["test"]:
        yield f"A blind set of {counted(facts['test']['n_subjects'], 'subject')} was scored once."
    yield INTERVALS
    yield (
        "They were widened because splits share their training subjects, and upwards, for the AUC "
        "and balanced accuracy, for the final model's larger training set."
    )
    if used["validation"] == "leave-one-out":
        yield (
            "Since no repeats show the dependence between splits, variances were multiplied by "
            f"{LEAVE_ONE_OUT_DEPENDENCE:g}."
        )
    yield from _permutations(facts)
    yield (
        "P-values of single features were adjusted after Benjamini and Hochberg (1995)"
        f"{_ADJUSTMENT.get(used['multiplicity'], '')}."
    )
    if facts["stability"]:
        yield "The stability of selection is that of Nogueira, Sechidis and Brown (2018)."


def _permutations(facts: Facts) -> Iterator[str]:
    if not (test := facts["permutation"]):
        yield "No permutation test was run."
        return
    used, sizes = facts["provenance"]["settings"]["discover"], _sizes(facts)
    shuffles, batches = len(test["null"]), len(facts["batches"]["subjects"]) > 1
    early = f" (of {used['permutations']} planned, stopping early after Besag and Clifford 1991)"
    folds, candidates = INNER_FOLDS, "every method and panel size"
    # A blend whose parameters were set is tested as it is, like any chain.
    if used["method"][0] == "blend" and not facts["provenance"]["settings"]["methods"].get("blend"):
        folds, candidates = TESTED_FOLDS, "a lighter blend (fewer trees, one ridge penalty)"
        if "blend" in sizes:
            *smaller, largest = sizes["blend"]
            tested = [*(size for size in smaller if size in SMALL_PANELS), largest]
            candidates += f" at {joined(map(str, tested))} features"
    yield (
        f"An inner cross-validation of up to {folds} folds, with selection and fitting in each, "
        f"was repeated on {shuffles} permutations of the subjects' labels"
        f"{' within batches' * batches}{early * (shuffles < used['permutations'])}. "
        "For real and permuted labels alike, the statistic was the lowest log loss, relative to "
        f"guessing, of {candidates}. That of the real labels was the mean of {OBSERVED_SPLITS} "
        "inner splits. This test used the feature table of all training subjects, which was made "
        "without labels."
    )
    yield (
        f"A model counted as supported if P was {ALPHA} or less, its held-out interval lay above "
        "guessing, and the checks of the design gave no other explanation."
    )
    if any(each["kind"] == "many_labels" for each in facts["findings"]):
        yield "P was first adjusted for the number of labels (Benjamini and Hochberg 1995)."


def labels_methods(facts: Facts) -> Iterator[str]:
    """The one paragraph of the summary of several labels."""
    yield (
        f"Each of {counted(len(facts['labels']), 'label')} was analysed on the samples that have "
        "it, as its own report describes. The permutation P values were adjusted over the labels "
        "after Benjamini and Hochberg (1995), for the panels and for the whole-profile models "
        "apart. A confounded label counted with a P of 1."
    )
