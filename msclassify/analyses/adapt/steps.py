"""A model adapted to another site, and how it does there on samples that did not adapt it."""

import json
from dataclasses import replace

import numpy as np

from msclassify.analyses.adapt.local_samples import LocalSamples
from msclassify.analyses.adapt.result import AdaptationResult, SiteScores
from msclassify.analyses.predict.model import Model, score
from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.core.forms.rule import INCONCLUSIVE
from msclassify.design.inference import OF_SUBJECTS
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.model import FrozenModel
from msclassify.model.training_hashes import among, content_hashes
from msclassify.phrases import counted, listing
from msclassify.results.calls import calls_frame
from msclassify.validation.held_out import HeldOut
from msclassify.validation.performance import headline
from msclassify.validation.verdict import fails

_FOLDS = 10


def adaptation_result(model: FrozenModel, local: LocalSamples) -> AdaptationResult:
    """Adapt in folds for the estimates, then on all samples for the model."""
    local = local.with_mix_found(model)
    before = score(model, local.data, local.design.rows, local.design.sample)
    shares, fold = _training_shares(model), _folds(local)
    adapted = local.adapted(model, fold >= 0, shares)
    probabilities, calls, status = before[0].copy(), before[1].copy(), before[2].copy()
    for number in np.unique(fold):
        held = fold == number
        probabilities[held], calls[held], status[held] = score(
            local.adapted(model, ~held, shares), local.data, *local.of(held)
        )
    if np.mean(_accepted(status)) < 0.5:
        raise InputError(
            "even when adapted, the model would call less than half of these samples "
            f"({status[~_accepted(status)][0]})",
            "check that they are of the kind that it was made for",
        )
    seen = np.union1d(model.seen, content_hashes(local.data.content[local.design.rows]))
    adapted = replace(adapted, seen=seen, adapted_on=len(local.design.names))
    old, new = _scores(model, local, *before), _scores(model, local, probabilities, calls, status)
    adapted, failure = _with_local_verdict(adapted, new)
    findings = [*failure, *_cautions(model, local, old, new), *local.data.findings]
    subjects = [each for each in local.design.inferred if each["what"] in OF_SUBJECTS]
    return AdaptationResult(Model(adapted), old, new, findings, local.data.excluded, subjects)


def _accepted(status: Array) -> Mask:
    return np.isin(status, ["ok", INCONCLUSIVE])


def _with_local_verdict(model: FrozenModel, local: SiteScores) -> tuple[FrozenModel, list[Finding]]:
    """What was supported at home is not, where it does not work."""
    known = model.validation
    at_home = (known["performance"] or {}).get("auc")
    if not (local.auc and at_home and fails(local.auc, at_home["estimate"])):
        return model, []
    reason = (
        "The adapted model does not work on the local samples. Its AUC there is {estimate:.2f} "
        "({low:.2f} to {high:.2f}), ".format(**local.auc)
        + f"where its own study gave {at_home['estimate']:.2f}."
    )
    failed = replace(model, verdict="not_supported", summary=json.dumps(known | {"reason": reason}))
    return failed, [Finding(kind="adaptation", message=reason)]


def _training_shares(model: FrozenModel) -> Floats:
    known = model.validation
    sizes: Array
    if model.class_sizes is not None:
        sizes = model.class_sizes
    elif _has_shares(model):
        sizes = np.array([known["prevalence"][name] for name in model.classes])
    else:
        sizes = np.ones(len(model.classes))
    return np.asarray(sizes / sizes.sum())


def _has_shares(model: FrozenModel) -> bool:
    """``prevalence`` holds the shares of training, unless the user gave one."""
    known = model.validation
    given = known["provenance"]["settings"]["discover"]["prevalence"]
    return model.class_sizes is not None or (bool(known["prevalence"]) and given in (None, "auto"))


def _folds(local: LocalSamples) -> Ints:
    """Subjects are dealt out class by class, so no fold takes all of a class."""
    _, first, subject = np.unique(
        local.design.codes.subject, return_index=True, return_inverse=True
    )
    order = np.arange(len(first)) if local.y is None else np.argsort(local.y[first], kind="stable")
    return np.asarray(np.argsort(order)[subject] % _FOLDS)


def _scores(
    model: FrozenModel, local: LocalSamples, probabilities: Floats, calls: Ints, status: Array
) -> SiteScores:
    frame = calls_frame(local.design.names, model.classes, probabilities, calls, status)
    frame["prediction"] = frame["prediction"].where(status == "ok")
    frame = frame.join(local.design.identities())
    called = float(np.mean(_accepted(status)))
    if local.y is None:
        return SiteScores(called, None, None, frame)
    frame.insert(1, "class", model.classes[local.y])
    design = replace(local.design.codes, batch=np.zeros_like(local.y))
    known = headline(HeldOut.once(probabilities, calls), design)
    return SiteScores(called, known["balanced_accuracy"], known["auc"], frame)


def _cautions(
    model: FrozenModel, local: LocalSamples, before: SiteScores, after: SiteScores
) -> list[Finding]:
    said = []
    if local.memberships is not None:
        shares = zip(model.classes, local.memberships.mean(axis=0), strict=True)
        mix = listing(f"{share:.0%} {name}" for name, share in shares)
        said.append(
            f"No classes were given. The samples seem to be {mix}, and the correction allows for "
            "that. Give classes to see the accuracy."
        )
    if not _has_shares(model):
        said.append(
            "The model does not hold the sizes of its classes, which were taken to be equal. If "
            "they were not, run discover again before adapting."
        )
    old, new = before.balanced_accuracy, after.balanced_accuracy
    if old and new and new["estimate"] < old["estimate"] and before.called >= after.called:
        said.append("On these samples the adapted model does less well than the given one.")
    if seen := among(local.data.content[local.design.rows], model.seen).sum():
        said.append(
            f"The model has already seen {counted(int(seen), 'measurement')} of these, so the "
            "estimates are too high."
        )
    return [Finding(kind="adaptation", message=message) for message in said]
