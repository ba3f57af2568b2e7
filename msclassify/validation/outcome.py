"""A study taken through everything: outer folds, the final fit, the test and the verdict."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from msclassify.arrays import Floats, Ints
from msclassify.config.discovery import Discovery
from msclassify.core.forms.rule import Rule
from msclassify.parallel import Workers
from msclassify.validation.confounding import BeyondConfounders, check_confounders
from msclassify.validation.drift import RunOrder, blocked_run, check_run_order
from msclassify.validation.features import Features
from msclassify.validation.held_out import HeldOut
from msclassify.validation.nested import Analysis, Fold, held_out, panel_of
from msclassify.validation.permutation import PermutationTest, permutation_test
from msclassify.validation.procedure import Trained
from msclassify.validation.splits import Split, outer_splits
from msclassify.validation.verdict import Verdict, flaw_in_design, judge


@dataclass(frozen=True, eq=False)
class Judged:
    """One of a run's models. ``held`` are its out-of-fold predictions, and ``blind`` its others."""

    rule: Rule
    held: HeldOut
    blind: HeldOut | None
    test: PermutationTest | None
    beyond: BeyondConfounders | None
    verdict: Verdict


@dataclass(frozen=True, eq=False)
class Outcome:
    """``features`` and ``trained`` are the final fit's; ``folds`` say how good it is."""

    analysis: Analysis
    features: Features
    trained: Trained
    folds: list[Fold]
    blind: Fold | None
    order: RunOrder | None
    panel: Judged
    profile: Judged | None


def validate(
    analysis: Analysis,
    settings: Discovery,
    workers: Workers,
    order: Floats | None = None,
    blind: Ints | None = None,
    confounders: pd.DataFrame | None = None,
) -> Outcome:
    """Run a study. ``blind`` rows of the source are scored once, by the final fit."""
    design, seed = analysis.design, settings.seed
    splits = outer_splits(design, settings)
    everyone = np.arange(len(design))
    # The final fit goes first: it fails early on a bad parameter, and compiles for the workers.
    final = Split(everyone, everyone[:0] if blind is None else blind, 0, (seed, 0))
    with threadpool_limits(1):
        features, trained = analysis.train(final)
        scored = analysis.score(final, features, trained) if len(final.test) else None
    folds = analysis.run(splits, workers)

    held, run_order = held_out(folds), None
    held_design = design.take(held.samples)
    if order is not None:
        contrasts = held.mean(np.concatenate([fold.contrasts for fold in folds]))
        run_order = blocked_run(order, design) or check_run_order(
            order[held.samples], held_design, contrasts, features.train[held.samples]
        )
    procedure, tests = analysis.procedure, []
    if settings.permutations and not flaw_in_design(design, run_order):
        tests = permutation_test(
            procedure, *features.to_learn_from(design), settings.permutations, seed, workers
        )
    if scored is not None:  # The blind samples are numbered from 0, as in their own design.
        scored = replace(scored, split=replace(final, test=np.arange(len(final.test))))

    def judged(candidate: int | None, test: PermutationTest | None) -> Judged:
        rule = trained.rule if candidate is None else trained.rules[candidate]
        own, beyond = held_out(folds, candidate), None
        if confounders is not None:
            beyond = check_confounders(
                confounders.iloc[held.samples], held_design, own.mean(own.probabilities)
            )
        verdict = judge(design, own, len(panel_of(rule, features)), test, run_order, beyond)
        return Judged(
            rule,
            own,
            None if scored is None else held_out([scored], candidate),
            test,
            beyond,
            verdict,
        )

    panel = judged(None, tests[0] if tests else None)
    profile = (
        None
        if procedure.profile is None
        else judged(procedure.profile, tests[-1] if tests else None)
    )
    return Outcome(analysis, features, trained, folds, scored, run_order, panel, profile)
