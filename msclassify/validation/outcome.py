"""A study taken through everything: outer folds, the final fit, the test and the verdict."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from msclassify.arrays import Floats, Ints
from msclassify.config.discovery import Discovery
from msclassify.parallel import Workers
from msclassify.validation.drift import RunOrder, check_run_order
from msclassify.validation.features import Features
from msclassify.validation.held_out import HeldOut
from msclassify.validation.nested import Analysis, Fold, held_out
from msclassify.validation.permutation import PermutationTest, permutation_test
from msclassify.validation.procedure import Trained
from msclassify.validation.splits import Split, outer_splits
from msclassify.validation.verdict import Verdict, confounded_by_batch, judge


@dataclass(frozen=True, eq=False)
class Outcome:
    """``features`` and ``trained`` are the final model's; ``folds`` say how good it is."""

    analysis: Analysis
    features: Features
    trained: Trained
    folds: list[Fold]
    blind: Fold | None
    test: PermutationTest | None
    order: RunOrder | None
    verdict: Verdict

    @cached_property
    def held(self) -> HeldOut:
        """The out-of-fold predictions behind the headline."""
        return held_out(self.folds)


def validate(
    analysis: Analysis,
    settings: Discovery,
    workers: Workers,
    order: Floats | None = None,
    blind: Ints | None = None,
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

    test, run_order = None, None
    if settings.permutations and not confounded_by_batch(design):
        observed = trained.trial.information
        test = permutation_test(
            analysis.procedure,
            features.train,
            design,
            observed,
            settings.permutations,
            seed,
            workers,
        )
    if order is not None:
        held = held_out(folds)
        contrasts = held.mean(np.concatenate([fold.contrasts for fold in folds]))
        run_order = check_run_order(order[held.samples], design.take(held.samples), contrasts)
    return Outcome(
        analysis, features, trained, folds, scored, test, run_order, judge(design, test, run_order)
    )
