"""The blend as validation fits it: every panel size and the profile at once, on shared folds."""

from dataclasses import dataclass, replace

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.classification.blend import Mixing
from msclassify.core.classification.blend_members import Effort, count_members, fit_members
from msclassify.core.forms.base import Scorer
from msclassify.validation.recipe import Recipe, Stage
from msclassify.validation.trial import NEGLIGIBLE, Combined, Trial

BLEND, PROFILE = "blend", "profile"
ABOUT_AS_GOOD, CLEARLY_BETTER = 0.5, 1.5
"""In standard errors. Inner folds have fewer subjects, which favours small panels, and their losses
are noisy. So the smallest panel that is about as good as the best is taken only if the signal lies
in few features: if it clearly beats a ridge on all of them, or leaves next to no errors."""
_NEARLY_SOLVED = 0.2
# Weights can be judged with fewer trees than the final model should have.
_INNER, _FINAL = Effort(trees=40, sampled=True), Effort(trees=100)
# A test is valid with any statistic that treats real and shuffled labels alike. This one has to
# notice a difference between the classes, which takes less than making the most of it.
_TESTED = Effort(
    trees=12,
    ranking_trees=10,
    steps=(400, 80, 20, 5, 2),
    penalties=(1.0,),
    sampled=True,
    damped=False,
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
        return fit_members(start.data, start.relations, sizes, self.profile, rng, effort, eligible)

    def combine(self, scores: Floats, y: Ints, weights: Floats) -> Combined:
        mixing = Mixing.of(scores, y, weights, self.profile)
        return Combined(mixing.scores, mixing.blends, mixing.ridge_losses)

    def choose(self, trial: Trial, among: Ints, own: Combined) -> int:
        assert own.ridge_losses is not None
        loss, (lead, error) = trial.loss[among], trial.leads(among, own.ridge_losses)
        good = (loss < _NEARLY_SOLVED) & (loss - loss.min() <= 2 * NEGLIGIBLE)
        good |= (among == trial.first_good(among, ABOUT_AS_GOOD)) & (lead >= CLEARLY_BETTER * error)
        return int(among[good.argmax() if good.any() else -1])

    def for_permutations(self) -> "BlendRecipe":
        """A lighter one, with small panels and the largest."""
        small = [size for size in self.sizes[:-1] if size in SMALL_PANELS]
        return replace(self, sizes=(*small, self.sizes[-1]), inner=_TESTED)
