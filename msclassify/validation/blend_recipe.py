"""The blend as validation fits it: every panel size and the profile at once, on shared folds."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.classification.blend import Effort, Mixing, count_members, fit_members
from msclassify.core.forms.base import Scorer
from msclassify.validation.recipe import Recipe, Stage
from msclassify.validation.trial import NEGLIGIBLE, Trial

BLEND, PROFILE = "blend", "profile"
# Inner folds have fewer subjects, which favours small panels, and their losses are noisy. So a
# smaller panel must beat the largest by this many standard errors, or leave next to no errors.
CLEARLY_BETTER, _NEARLY_SOLVED = 1.5, 0.2
# Weights can be judged with fewer trees than the final model should have.
_INNER, _FINAL = Effort(trees=40, sampled=True), Effort(trees=100)
# A test is valid with any statistic that treats real and shuffled labels alike. This one has to
# notice a difference between the classes, which takes less than making the most of it.
_TESTED = Effort(
    trees=12, ranking_trees=10, steps=(400, 80, 20, 5, 2), penalties=(1.0,), sampled=True
)
SMALL_PANELS = (2, 5)


@dataclass(frozen=True, eq=False)
class BlendRecipe(Recipe):
    """With ``profile``, its last candidate is the whole-profile model, which never competes."""

    seed: int = 0
    profile: bool = False
    inner: Effort = _INNER

    @property
    def candidates(self) -> list[tuple[str, int | None]]:
        return [*super().candidates, *[(PROFILE, None)] * self.profile]

    @property
    def n_fitted(self) -> int:
        return count_members(self.sizes, self.profile)

    def fit(self, start: Stage, final: bool = False) -> list[Scorer]:
        sizes = [size or start.data.X.shape[1] for size in self.sizes]
        eligible = None if self.sized is None else start.eligible
        rng, effort = np.random.default_rng(self.seed), _FINAL if final else self.inner
        return fit_members(start.data, sizes, self.profile, rng, effort, eligible)

    def combine(
        self, scores: Floats, y: Ints, weights: Floats
    ) -> tuple[Floats, Callable[[list[Scorer]], list[Scorer]]]:
        mixing = Mixing.of(scores, y, weights, self.profile)
        return mixing.scores, mixing.blends

    def choose(self, trial: Trial, among: Ints) -> int:
        loss, largest = trial.loss[among], among[-1]
        margin = trial.loss[largest] - loss
        clearly = margin >= CLEARLY_BETTER * trial.errors(among, largest)
        good = clearly & (loss - loss.min() <= max(margin.max() / 2, NEGLIGIBLE))
        good |= (loss < _NEARLY_SOLVED) & (loss - loss.min() <= 2 * NEGLIGIBLE)
        return int(among[good.argmax()] if good.any() else largest)

    def for_permutations(self) -> "BlendRecipe":
        """A lighter one, with small panels and the largest."""
        small = [size for size in self.sizes[:-1] if size in SMALL_PANELS]
        return replace(self, sizes=(*small, self.sizes[-1]), inner=_TESTED)
