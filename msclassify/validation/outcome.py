"""A study taken through everything: outer folds, the final fit, the test and the verdict."""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from msclassify import progress
from msclassify.arrays import Floats, Ints
from msclassify.config.discovery import Discovery
from msclassify.core.forms.class_profiles import ClassProfiles
from msclassify.core.forms.resemblance import Resemblance
from msclassify.core.forms.rule import Rule
from msclassify.parallel import Workers, one_blas_thread
from msclassify.validation.class_profiles import fit_class_profiles
from msclassify.validation.confounding import BeyondConfounders, check_confounders
from msclassify.validation.design import StudyDesign
from msclassify.validation.drift import RunOrder, blocked_run, check_run_order
from msclassify.validation.features import Features
from msclassify.validation.held_out import HeldOut
from msclassify.validation.look_alikes import check_look_alikes, group_splits
from msclassify.validation.nested import Analysis, Fold, held_out, panel_of
from msclassify.validation.performance import Headline, headline
from msclassify.validation.permutation import (
    Labelling,
    PermutationTest,
    labellings,
    permutation_tests,
)
from msclassify.validation.procedure import Procedure, Trained
from msclassify.validation.splits import Split, outer_splits
from msclassify.validation.verdict import Verdict, flaw_in_design, judge, with_blind_set

_COPIES_A_FOLD = 3
_MOST_COPIED = 100e6
"""In bytes. Threads share a larger table, and its arithmetic seldom holds the interpreter."""


@dataclass(frozen=True, eq=False)
class Judged:
    """One of a run's models. ``held`` are its out-of-fold predictions, and ``blind`` its others."""

    rule: Rule
    held: HeldOut
    blind: HeldOut | None
    test: PermutationTest | None
    beyond: BeyondConfounders | None
    without_look_alikes: Headline | None
    verdict: Verdict


@dataclass(frozen=True, eq=False)
class Outcome:
    """``features`` and ``trained`` are the final fit's; ``folds`` say how good it is.

    ``pairs`` are the features whose ratios it could choose.
    """

    analysis: Analysis
    features: Features
    trained: Trained
    folds: list[Fold]
    blind: Fold | None
    order: RunOrder | None
    panel: Judged
    profile: Judged | None
    resemblance: Resemblance | None
    class_profiles: ClassProfiles
    pairs: Ints

    def confounded_by(self, flaw: str) -> "Outcome":
        """With a flaw of the run that showed afterwards, unless the design has one already."""
        if not flaw or flaw_in_design(self.analysis.design, self.order):
            return self
        verdict = Verdict("confounded", flaw)
        panel = replace(self.panel, verdict=verdict, test=None)
        profile = self.profile and replace(self.profile, verdict=verdict, test=None)
        return replace(self, panel=panel, profile=profile)


def validate(
    analysis: Analysis,
    settings: Discovery,
    workers: Workers,
    order: Floats | None = None,
    blind: Ints | None = None,
    confounders: pd.DataFrame | None = None,
    look_alikes: Ints | None = None,
    blind_design: StudyDesign | None = None,
) -> Outcome:
    """Run a study. ``blind`` rows of the source are scored once, by the final fit.

    ``look_alikes`` has each sample's group, if the models are also to be scored on unseen groups.
    A ``blind_design`` lets the blind set contradict the validation.
    """
    design, seed = analysis.design, settings.seed
    splits = outer_splits(design, settings)
    wider = [] if look_alikes is None else group_splits(design, look_alikes, settings)
    everyone = np.arange(len(design))
    final = Split(everyone, everyone[:0] if blind is None else blind, 0, (seed, 0))
    with one_blas_thread():
        features = analysis.source.features(final.train, final.test)
        procedure = analysis.procedure.on(features)
    blocked = None if order is None else blocked_run(order, design)
    count = 0 if flaw_in_design(design, blocked) else settings.permutations
    # Folds and permutations are one queue, so that no core waits between them.
    tasks = [*splits, *wider, *(labellings(count, seed) if count else [])]
    rows = features.to_learn_from(design)
    work = partial(_work, analysis, procedure, *rows)
    if large := features.train.nbytes > _MOST_COPIED:
        workers = workers.within(_COPIES_A_FOLD * features.train.nbytes)
    # Threads share the warning filters that each fit sets and resets, so these are restored here.
    with (
        warnings.catch_warnings(action="ignore" if large else None),
        workers.begun(work, tasks, threads=large) as results,
    ):
        trained = procedure.train(*rows, np.random.default_rng(final.seed))
        described = (
            analysis.resemblance(final, features),
            fit_class_profiles(features.train, design),
        )
        scored = analysis.score(final, features, trained) if len(final.test) else None
        folds = list(progress.track(islice(results, len(splits)), "Validating", len(splits)))
        wider_folds = list(islice(results, len(wider)))
        tests = permutation_tests(results, count) if count else []

    held, run_order = held_out(folds), None
    held_design = design.take(held.samples)
    if order is not None:
        contrasts = held.mean(np.concatenate([fold.contrasts for fold in folds]))
        run_order = blocked or check_run_order(
            order[held.samples], held_design, contrasts, features.train[held.samples]
        )
    if flaw_in_design(design, run_order):
        tests = []
    if scored is not None:  # The blind samples are numbered from 0, as in their own design.
        scored = replace(scored, split=replace(final, test=np.arange(len(final.test))))

    def judged(candidate: int | None, test: PermutationTest | None) -> Judged:
        rule = trained.rule if candidate is None else trained.rules[candidate]
        own, beyond = held_out(folds, candidate), None
        if confounders is not None:
            beyond = check_confounders(
                confounders.iloc[held.samples], held_design, own.mean(own.probabilities)
            )
        unseen = None
        if look_alikes is not None and wider_folds:
            unseen = check_look_alikes(design, look_alikes, own, held_out(wider_folds, candidate))
        size = len(panel_of(rule, features))
        verdict = judge(design, own, size, test, run_order, beyond, unseen)
        later = None if scored is None else held_out([scored], candidate)
        if later is not None and blind_design is not None:
            verdict = with_blind_set(verdict, headline(own, design), later, blind_design)
        return Judged(
            rule,
            own,
            later,
            test,
            beyond,
            None if unseen is None else unseen.unseen,
            verdict,
        )

    panel = judged(None, tests[0] if tests else None)
    profile = (
        None
        if procedure.profile is None
        else judged(procedure.profile, tests[-1] if tests else None)
    )
    pairs = procedure.relations.pairs
    return Outcome(
        analysis, features, trained, folds, scored, run_order, panel, profile, *described, pairs
    )


def _work(
    analysis: Analysis, tested: Procedure, X: Floats, design: StudyDesign, task: Split | Labelling
) -> Any:
    if isinstance(task, Split):
        return analysis.fold(task)
    return task.statistics(tested, X, design)
