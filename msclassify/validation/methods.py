"""From what a user gives as ``method`` to the recipes that compete."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from msclassify.config.discovery import Discovery
from msclassify.estimator.protocol import Fittable
from msclassify.phrases import unique_names
from msclassify.validation.blend_recipe import BLEND, BlendRecipe
from msclassify.validation.own_estimator import OwnRecipe
from msclassify.validation.recipe import DEFAULT_CHAINS, Recipe

#: A chain's name, a scikit-learn classifier or pipeline, or several of these to compare.
Method: TypeAlias = str | Fittable | Sequence[str | Fittable]
MOST_COMPARED = 4
"""With more classes only the first two default chains are tried. The others are made for two
classes: they then take half of the time, and hardly ever win."""


def listed_methods(method: Any) -> list[Any]:
    """Names and estimators, in the order given."""
    if method is None:
        return []
    several = (
        isinstance(method, Iterable) and not isinstance(method, str) and not hasattr(method, "fit")
    )
    return [
        one
        for each in (method if several else [method])
        for one in (filter(str.strip, each.split(",")) if isinstance(each, str) else [each])
    ]


def recipes_for(
    method: Method | None, k: int, settings: Discovery, parameters: Mapping[str, Mapping[str, Any]]
) -> tuple[Recipe, ...]:
    """Failing a ``method``, that of the settings; failing that, the default."""
    compared = DEFAULT_CHAINS[:2] if k > MOST_COMPARED else DEFAULT_CHAINS
    default = ("logistic",) if settings.features else compared
    recipes = [
        Recipe.of(each, k, settings.max_panel, parameters, settings.seed, not settings.features)
        if isinstance(each, str)
        else OwnRecipe.wrapping(each, settings.seed)
        for each in listed_methods(method) or settings.method or default
    ]
    recipes = [
        BlendRecipe(r.name, r.steps, r.sized, r.sizes, r.cap, settings.seed)
        if r.name == BLEND and not r.steps[0].fixed
        else r
        for r in recipes
    ]
    distinct = list({r if isinstance(r, OwnRecipe) else r.name: r for r in recipes}.values())
    names = unique_names(recipe.name for recipe in distinct)
    return tuple(replace(recipe, name=name) for recipe, name in zip(distinct, names, strict=True))
