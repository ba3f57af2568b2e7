"""Settings of panel discovery and its validation."""

from dataclasses import dataclass
from typing import Literal

from msclassify.config.section import Section
from msclassify.errors import InputError

Scheme = Literal["k-fold", "hold-out", "repeated-hold-out", "leave-one-out", "leave-one-batch-out"]
Estimator = Literal[Scheme, "632+", "bias-corrected", "632", "resubstitution", "bolstered"]


def is_off(option: str | tuple[str, ...] | None) -> bool:
    """Whether an option that names columns is "none"."""
    return "".join(option or ()).strip().lower() == "none"


@dataclass(frozen=True)
class Discovery(Section):
    """The options of ``discover`` that bear on its results. docs/tutorial.md explains each."""

    label: str = "class"
    classes: tuple[str, ...] = ()
    merge: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    positive: str | None = None
    group: str = ""
    batch: str | None = None
    order: str | None = None
    confounders: tuple[str, ...] = ()
    test: str = ""
    method: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    covariates: tuple[str, ...] = ()
    max_panel: int = 20
    validation: Scheme = "k-fold"
    folds: int = 5
    repeats: int | None = None
    permutations: int = 99
    per_batch: bool = False
    estimators: tuple[Estimator, ...] = ()
    small_sample: bool = False
    sensitivity: float | None = None
    specificity: float | None = None
    prevalence: float | None = None
    multiplicity: Literal["bh", "sam", "korn"] = "bh"
    orientation: Literal["samples-in-rows", "samples-in-columns"] | None = None
    seed: int = 0

    @property
    def columns(self) -> list[str]:
        """The sheet's columns that the settings name."""
        named = [
            self.label,
            self.group,
            *self.group.split(","),
            *(self.batch or "").split(","),
            self.order,
        ]
        named += [self.test.partition("=")[0], *self.covariates, *self.confounders]
        return [name.strip() for name in named if name]

    @property
    def merged(self) -> dict[str, str]:
        """From a class that ``merge`` names, to the class that it counts as."""
        pairs = (each.partition("=") for each in self.merge)
        return {old.strip(): new.strip() for old, _, new in pairs}

    def __post_init__(self) -> None:
        old, new = (
            {name.casefold() for name in side} for side in (self.merged, self.merged.values())
        )
        if "" in old | new or old & new or len(old) < len(self.merge):
            raise InputError(
                "--merge takes A=B, such as I=R, with each A once and never as a B, not "
                f"{', '.join(self.merge)!r}",
                option="merge",
            )
        least = {"max_panel": 1, "folds": 2, "repeats": 1, "permutations": 0, "seed": 0}
        for name, bound in least.items():
            if (value := getattr(self, name)) is not None and value < bound:
                raise InputError(f"--{name.replace('_', '-')} must be {bound} or more, not {value}")
        for name in ("sensitivity", "specificity", "prevalence"):
            if (value := getattr(self, name)) is not None and not 0 < value < 1:
                raise InputError(f"--{name} must lie between 0 and 1 (0.9 for 90%), not {value}")
        if self.test and "=" not in self.test:
            raise InputError(
                f"--test must be COLUMN=VALUE, such as split=test, not {self.test!r}", option="test"
            )
