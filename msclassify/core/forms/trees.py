"""Decision trees, alone or summed, and their rules in words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from msclassify.arrays import Array, Floats, Ints
from msclassify.core.forms.base import Chain, Columns, Scorer, Standardize

LEAF = -1
_CELLS_PER_BLOCK = 1 << 21


@dataclass(frozen=True, eq=False)
class Trees(Scorer, kind="trees"):
    """The sum over trees of the ``value`` (nodes by classes) of the leaf that a row reaches.

    Nodes of all trees are numbered together, and each tree starts at one of ``roots``. A row goes
    to ``children[node, 0]`` if its ``feature`` is at most the ``threshold``, else to
    ``children[node, 1]``. A leaf's feature is -1.
    """

    roots: Ints
    feature: Ints
    threshold: Floats
    children: Ints
    value: Floats

    def leaves(self, X: Floats) -> Ints:
        """The node reached, rows by trees."""
        node = np.tile(self.roots, len(X))
        moving = np.flatnonzero(self.feature[node] != LEAF)
        while len(moving):
            at = node[moving]
            above = X[moving // len(self.roots), self.feature[at]] > self.threshold[at]
            node[moving] = at = self.children[at, above.view(np.uint8)]
            moving = moving[self.feature[at] != LEAF]
        return node.reshape(len(X), len(self.roots))

    def scores(self, X: Floats) -> Floats:
        scores = np.empty((len(X), self.value.shape[1]))
        step = max(_CELLS_PER_BLOCK // (len(self.roots) * self.value.shape[1]), 1)
        for start in range(0, len(X), step):
            block = slice(start, start + step)
            scores[block] = self.value[self.leaves(X[block])].sum(axis=1)
        return scores

    def used(self) -> Ints:
        """In order of first use: from the root down, and from the first tree on."""
        asked = self.feature[self.feature != LEAF]
        return np.array(list(dict.fromkeys(asked.tolist())), dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Tree(Trees, kind="tree"):
    """One tree, with each node's training ``counts`` and class ``probability``."""

    counts: Ints
    probability: Floats


@dataclass(frozen=True, eq=False)
class Stumps(Trees, kind="stumps"):
    """Trees of at most one split, each giving its share of the vote to some of the classes."""


def rules(
    scorer: Scorer, feature_names: Sequence[str], class_names: Sequence[str], max_stumps: int = 20
) -> list[str]:
    """One sentence for each leaf of a tree, or for the heaviest stumps. Otherwise none.

    Thresholds are in the units of the scorer's input.
    """
    trees = _on_input(scorer)
    if isinstance(trees, Tree):
        return [
            f"{_condition(box, feature_names)} {_verdict(trees, leaf, class_names)}"
            for leaf, box in _boxes(trees)
        ]
    if isinstance(trees, Stumps):
        return _stump_rules(trees, feature_names, class_names, max_stumps)
    return []


def _on_input(scorer: Scorer) -> Trees | None:
    """The same trees, asking about the chain's own input, if its steps can be undone."""
    if not isinstance(scorer, Chain):
        return scorer if isinstance(scorer, Trees) else None
    trees = _on_input(scorer.scorer)
    if trees is None:
        return None
    feature, threshold = trees.feature.copy(), trees.threshold.copy()
    split = feature != LEAF
    for step in reversed(scorer.steps):
        asked = feature[split]
        if isinstance(step, Columns):
            feature[split] = step.columns[asked]
        elif isinstance(step, Standardize):
            threshold[split] = threshold[split] * step.scale[asked] + step.centre[asked]
        else:
            return None
    return replace(trees, feature=feature, threshold=threshold)


_Box = dict[int, tuple[float, float]]


def _boxes(tree: Tree) -> Iterator[tuple[int, _Box]]:
    """Each leaf, with the interval (low, high] that its path allows each feature."""
    stack: list[tuple[int, _Box]] = [(int(tree.roots[0]), {})]
    while stack:
        node, box = stack.pop()
        feature, cut = int(tree.feature[node]), float(tree.threshold[node])
        if feature == LEAF:
            yield node, box
        else:
            low, high = box.get(feature, (-np.inf, np.inf))
            stack.append((tree.children[node, 1], box | {feature: (cut, high)}))
            stack.append((tree.children[node, 0], box | {feature: (low, cut)}))


def _condition(box: _Box, feature_names: Sequence[str]) -> str:
    parts = []
    for feature, (low, high) in box.items():
        name = feature_names[feature]
        if low == -np.inf:
            parts.append(f"{name} <= {high:.6g}")
        elif high == np.inf:
            parts.append(f"{name} > {low:.6g}")
        else:
            parts.append(f"{low:.6g} < {name} <= {high:.6g}")
    return f"if {' and '.join(parts)} then" if parts else "always"


def _verdict(tree: Tree, leaf: int, class_names: Sequence[str]) -> str:
    label = tree.value[leaf].argmax()
    counts = ", ".join(
        f"{count} {name}"
        for count, name in zip(tree.counts[leaf], class_names, strict=True)
        if count
    )
    return f"{class_names[label]} (training: {counts}; share {tree.probability[leaf, label]:.2f})"


def _stump_rules(
    stumps: Stumps, feature_names: Sequence[str], class_names: Sequence[str], limit: int
) -> list[str]:
    """Stumps that say the same are merged."""
    shares: dict[str, float] = {}
    for node in stumps.roots:
        if stumps.feature[node] == LEAF:
            votes = stumps.value[node]
            rule = f"always {_either(votes, class_names)}"
        else:
            low, high = votes = stumps.value[stumps.children[node]]
            both = (low > 0) & (high > 0)  # the cut says nothing about these classes
            below, above = _either(low * ~both, class_names), _either(high * ~both, class_names)
            name, cut = feature_names[stumps.feature[node]], stumps.threshold[node]
            rule = f"if {name} <= {cut:.6g} then {below}, else {above}"
            rule += f"; {_either(both, class_names)} either way" if both.any() else ""
        shares[rule] = shares.get(rule, 0.0) + votes.max()
    heaviest = sorted(shares.items(), key=lambda item: -item[1])
    lines = [f"{rule} ({share:.1%} of the vote)" for rule, share in heaviest[:limit]]
    if rest := [share for _, share in heaviest[limit:]]:
        lines.append(f"and {len(rest)} more ({sum(rest):.1%} of the vote)")
    return lines


def _either(votes: Array, class_names: Sequence[str]) -> str:
    return " or ".join(class_names[int(r)] for r in np.flatnonzero(votes)) or "no vote"
