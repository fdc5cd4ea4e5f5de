"""dendrogram. matplotlib is imported on use."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from pcastat._core.arrays import Floats, Integers
from pcastat._errors import PcastatError
from pcastat._inputs.matrix import as_vector
from pcastat._inputs.options import as_count, as_number
from pcastat.matlab import _keywords
from pcastat.matlab._calling import is_omitted, keyword, name_values, output_count, outputs
from pcastat.matlab._linkage import Tree, read_tree

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_DEFAULTS = {"Orientation": "top", "Labels": None, "ColorThreshold": None, "Reorder": None}
_USUAL_LEAVES, _MOST_LEAVES = 30, 5_000
_USUAL_THRESHOLD = 0.7


def dendrogram(
    Z: Any,
    *arguments: Any,
    nargout: int | None = 1,
    ax: Axes | None = None,
    **keywords: Unpack[_keywords.Dendrogram],
) -> Any:
    """Draw the tree of `linkage`: dendrogram(Z, P, options). The outputs are H, T and outperm.

    At most P leaves are drawn, **30 by default**, with lower branches collapsed; P = 0 draws all.
    H holds one line a link, T the leaf of each row, and outperm the leaves from left to right.

    Options: Labels (one a row), Orientation ('top', 'bottom', 'left' or 'right'), Reorder (the
    rows from left to right) and ColorThreshold (a height, or 'default' for 70% of the greatest).

    >>> from pcastat.matlab import linkage
    >>> H, T, outperm = dendrogram(linkage([[1], [8], [2], [6], [11]]), nargout=3)
    >>> outperm
    array([1, 3, 2, 4, 5])
    """
    from pcastat._canvas.dialects import as_names, tree_lines

    count, whole = output_count(nargout, 3), read_tree(Z)
    has_size = bool(arguments) and (is_omitted(arguments[0]) or not isinstance(arguments[0], str))
    given = name_values("dendrogram", arguments[has_size:], keywords, _DEFAULTS)
    side = keyword(given["Orientation"], ("top", "bottom", "left", "right"), "an Orientation")
    labels = as_names(given["Labels"], "Labels", whole.leaves, "row")
    tree, leaf_of = _collapsed(whole, _leaf_count(arguments[0] if has_size else None, whole))
    order = _leaf_order(tree) if given["Reorder"] is None else _reordered(given["Reorder"], leaf_of)
    names = [_leaf_name(leaf, leaf_of, labels) for leaf in order]
    branches = _branches(tree, given["ColorThreshold"])
    lines = tree_lines(_corners(tree, order), branches, names, side, ax)
    return outputs((lines, leaf_of + 1, order + 1), count)


def _leaf_count(given: Any, tree: Tree) -> int:
    wanted = _USUAL_LEAVES if is_omitted(given) else as_count(given, "P", 0)
    count = min(max(wanted, 2), tree.leaves) if wanted else tree.leaves
    if count > _MOST_LEAVES:
        raise PcastatError(f"{count:,} leaves are past the limit of {_MOST_LEAVES:,}. Lower P.")
    return count


def _collapsed(tree: Tree, count: int) -> tuple[Tree, Integers]:
    """Return the tree of the last links, and the leaf of it in which each row lies.

    A leaf takes the number of its first row if that is low enough, and otherwise a spare one.
    """
    hidden = tree.leaves - count
    tops = tree.tops(np.arange(tree.leaves - 1) < hidden)[: tree.leaves]
    nodes, numbers = np.unique(tops, return_index=True)
    too_high = np.argsort(numbers)[np.count_nonzero(numbers < count) :]
    numbers[too_high] = np.setdiff1d(np.arange(count), numbers)
    renumbered = np.arange(2 * tree.leaves - 1) - 2 * hidden
    renumbered[nodes] = numbers
    return Tree(renumbered[tree.children[hidden:]], tree.heights[hidden:]), renumbered[tops]


def _leaf_order(tree: Tree) -> Integers:
    """At each link, the branch that holds the earlier link goes first, and a single leaf last."""
    earliest = [tree.leaves] * tree.leaves
    members = {leaf: [leaf] for leaf in range(tree.leaves)}
    for link, pair in enumerate(tree.children.tolist()):
        first, second = sorted(pair, key=earliest.__getitem__)
        members[tree.leaves + link] = members.pop(first) + members.pop(second)
        earliest.append(min(earliest[first], link))
    return np.array(members.popitem()[1])


def _reordered(given: Any, leaf_of: Integers) -> Integers:
    rows = as_vector(given, "Reorder", len(leaf_of), "row") - 1
    if not np.array_equal(np.sort(rows), np.arange(len(rows))):
        raise PcastatError(f"Reorder must hold each of the numbers 1 to {len(rows)} once.")
    return np.array(list(dict.fromkeys(leaf_of[rows.astype(np.intp)])))


def _leaf_name(leaf: int, leaf_of: Integers, labels: list[object] | None) -> object:
    rows = np.flatnonzero(leaf_of == leaf)
    if labels is None:
        return leaf + 1
    return labels[rows[0]] if len(rows) == 1 else f"({len(rows)} rows)"


def _corners(tree: Tree, order: Integers) -> Floats:
    """Return the four corners of each link, as places along the leaves and heights."""
    places = (np.argsort(order) + 1.0).tolist()
    for left, right in tree.children.tolist():
        places.append((places[left] + places[right]) / 2)
    feet = np.concatenate([np.zeros(tree.leaves), tree.heights])[tree.children]
    heights = np.column_stack([feet[:, 0], tree.heights, tree.heights, feet[:, 1]])
    return np.stack([np.array(places)[tree.children].repeat(2, axis=1), heights], axis=1)


def _branches(tree: Tree, threshold: Any) -> Integers:
    """Number each link's coloured branch from 0. Links above the threshold get -1."""
    branches = np.zeros(len(tree.heights), dtype=np.intp)
    if threshold is None:
        return branches
    if isinstance(threshold, str):
        keyword(threshold, ("default",), "a value of ColorThreshold")
        low = tree.heights < _USUAL_THRESHOLD * tree.heights.max()
    elif np.array_equal(threshold, 0):
        return branches
    else:
        low = tree.heights < as_number(threshold, "ColorThreshold")
    branches[low] = np.unique(tree.tops(low)[tree.leaves :][low], return_inverse=True)[1]
    branches[~low] = -1
    return branches
