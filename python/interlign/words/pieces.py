"""Cuts long pairs into short ones, since the work on a pair grows with the square of its length.

Tokens that are rare in the pair and translate each other are anchors. Cuts follow their longest
monotone chain (Hunt and Szymanski 1977). A pair whose anchors show reordered passages stays whole.
"""

from bisect import bisect_left
from itertools import pairwise
from typing import Any

import numpy as np

from interlign.words.arrays import BlockSide, Offsets, SparseTable, WordLinks, form_keys, owners

LONGEST_WHOLE, PIECE = 400, 100  # Tokens.
# For co-occurrence, whose table grows with that square too.
LONGEST_SAMPLED, SAMPLED_PIECE = 200, 30
_MOST_REPEATS = 3
_NEAR = 4  # An anchor is firm if another follows within this many tokens on both sides.
_LEAST_MONOTONE, _CHANCE_ANCHORS = 0.8, 10


def best_translations(links: SparseTable) -> Any:
    """For each source word, the target word with most links to it, or -1."""
    best, order = np.full(len(links.offsets) - 1, -1), np.argsort(links.values, kind="stable")
    best[links.rows()[order]] = links.columns[order]
    return best


def long_pairs(texts: list[BlockSide], longest: int) -> list[int]:
    lengths = [np.diff(text.offsets) for text in texts]
    return [
        *np.flatnonzero((np.maximum(*lengths) > longest) & (np.minimum(*lengths) > longest / 4))
    ]


def in_pieces(
    texts: list[BlockSide], pairs: list[int], best: Any = None
) -> tuple[list[BlockSide], Offsets]:
    """The same tokens with these pairs cut, and the number of each pair's first piece.

    Without `best` translations the pieces are for the sample: short, and cut in any case.
    """
    cuts, counts = [], np.ones(len(texts[0].offsets), np.int64)
    for pair in pairs:
        keys = [form_keys(t.forms[t.tokens[t.offsets[pair] : t.offsets[pair + 1]]]) for t in texts]
        keys[0][0] = -1 if best is None else best[keys[0][0]]
        own = _cuts(_firm_anchors(*keys), keys[0].shape[1], keys[1].shape[1], best is None)
        cuts += [(texts[0].offsets[pair] + i, texts[1].offsets[pair] + j) for i, j in own]
        counts[pair] += len(own)
    added = np.array(cuts, np.int64).reshape(-1, 2).T
    pieces = [
        t._replace(offsets=np.sort(np.append(t.offsets, a)))
        for t, a in zip(texts, added, strict=True)
    ]
    return pieces, np.cumsum(counts) - counts


def rejoined(links: WordLinks, pieces: list[BlockSide], firsts: Offsets) -> WordLinks:
    """The links of the pieces, as those of the whole pairs."""
    of_link, first_of_piece = owners(links.offsets), firsts[owners(firsts)]
    sources, targets = (
        ends + (text.offsets[:-1] - text.offsets[first_of_piece]).astype(np.int32)[of_link]
        for ends, text in zip(links[1:3], pieces, strict=True)
    )
    return WordLinks(links.offsets[firsts], sources, targets, links.values)


def _firm_anchors(source: Any, target: Any) -> list[tuple[int, int]]:
    """Each argument has a row for each kind of key; equal keys above 0 make an anchor."""
    width, found = target.shape[1] + _NEAR, []
    for own, other in zip(source, target, strict=True):
        order = np.argsort(other, kind="stable")
        first, last = (np.searchsorted(other[order], own, side) for side in ("left", "right"))
        for k in range(_MOST_REPEATS):
            rows = np.flatnonzero((own > 0) & (first + k < last) & (last - first <= _MOST_REPEATS))
            found.append(rows * width + order[first[rows] + k])
    anchors, steps = np.unique(np.concatenate(found)), np.arange(1, _NEAR + 1)
    following = anchors[:, None] + (steps[:, None] * width + steps).ravel()
    return [
        divmod(code, width) for code in anchors[np.isin(following, anchors).any(axis=1)].tolist()
    ]


def _cuts(anchors: list[tuple[int, int]], n: int, m: int, is_sample: bool) -> list[tuple[int, int]]:
    ends: list[int] = []
    chains: list[Any] = [None]  # For each length, the chain that ends earliest, as a linked list.
    for i, j in sorted(anchors, key=lambda anchor: (anchor[0], -anchor[1])):
        length = bisect_left(ends, j)
        ends[length : length + 1], chains[length + 1 : length + 2] = [j], [(i, j, chains[length])]
    if len(ends) + _CHANCE_ANCHORS < _LEAST_MONOTONE * len({i for i, _ in anchors}):
        if not is_sample:
            return []
        chains = [None]
    piece, stretch = (SAMPLED_PIECE, SAMPLED_PIECE) if is_sample else (PIECE, 2 * PIECE)
    points, chain = [(n, m)], chains[-1]
    while chain:
        i, j, chain = chain
        if min(points[-1][0] - i, points[-1][1] - j, 2 * i, 2 * j) >= piece:
            points.append((i + 1, j + 1))
    # A long stretch without anchors is cut along its diagonal.
    cuts = []
    for (i, j), (k, h) in pairwise([(0, 0), *points[::-1]]):
        count = min(k - i, h - j) // stretch or 1
        cuts += [(i + (k - i) * s // count, j + (h - j) * s // count) for s in range(count)]
    return cuts[1:]
