"""Near-duplicates count as one document, unless the other side mirrors their differences.

Copies of a page differ in a time stamp that no translation shares. Pages of one template differ as
little, but each has a partner with the same difference.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import documents as core
from interlign._core import text as text_core
from interlign.corpus.paging import release
from interlign.documents.config import AutoConfig
from interlign.documents.edges import DocIds, Edges, is_in
from interlign.documents.prepare import Prepared
from interlign.documents.retrieve.lexical import search_from
from interlign.documents.rounds import Round
from interlign.execution.runner import Runner
from interlign.lexicon.bags import NUMBER
from interlign.lexicon.priors import Matrix
from interlign.ragged import Ragged

_PAIRS_AT_ONCE = 20_000
_LEAST_PROBABILITY = 0.05


def merge_near_duplicates(prepared: Prepared, config: AutoConfig) -> Prepared:
    indexes, bags = list(prepared.indexes), list(prepared.bags)
    for side, index in enumerate(prepared.indexes):
        pairs = _similar_pairs(prepared, side, config)
        if not len(pairs) or not len(prepared.indexes[1 - side]):
            continue
        incidental, mirrored = _judge_differences(prepared, side, pairs, config)
        groups = core.components(len(index), *pairs[incidental].ends)
        # The copy that the other side mirrors best stands for the rest, and is paired first.
        lengths = prepared.corpora[side].texts.lengths[index.rows]
        order = np.lexsort((lengths, -mirrored, groups))
        heads, ranks = order[np.searchsorted(groups[order], groups)], np.argsort(order)
        kept = np.unique(heads)
        if len(kept) < len(index):
            members = index.members.select(np.lexsort((ranks, heads))).ids
            sizes = np.bincount(heads, index.members.lengths)[kept].astype(int)
            indexes[side] = replace(
                index, members=Ragged.of_lengths(members, sizes), keys=index.keys[kept]
            )
            bags[side] = bags[side].subset(kept)
    if all(new is old for new, old in zip(indexes, prepared.indexes, strict=True)):
        return prepared
    return replace(prepared, indexes=(indexes[0], indexes[1]), bags=(bags[0], bags[1]))


def _similar_pairs(prepared: Prepared, side: int, config: AutoConfig) -> Edges:
    index, corpus = prepared.indexes[side], prepared.corpora[side]
    ends = core.similar_pairs(
        corpus.texts,
        len(corpus.words),
        index.rows,
        index.keys,
        config.near_duplicate_jaccard,
        prepared.threads,
    )
    release(corpus.texts.ids)
    return Edges(*ends, np.zeros(len(ends[0])))


def _counts(texts: Ragged, words: int) -> Matrix:
    ones = np.ones(len(texts.ids), np.float32)
    counts = sparse.csr_array((ones, texts.ids, texts.offsets), (len(texts), words), copy=True)
    counts.sum_duplicates()
    return counts


def _judge_differences(
    prepared: Prepared, side: int, pairs: Edges, config: AutoConfig
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Whether each pair's difference is incidental, and how far each document's is mirrored."""
    count, documents = len(prepared.indexes[side]), np.union1d(pairs.rows, pairs.cols)
    pools, runner = Edges.none().others(*map(len, prepared.bags)), Runner(prepared.threads)
    state = Round(
        "Near-duplicates",
        prepared,
        prepared.priors,
        pools,
        3,
        config,
        runner,
        lambda _: None,
        {},
        0,
        config.mirror_search_share,
    )
    found = search_from(state, side, documents).best(np.ones(len(documents), bool))
    best, ends = np.full(count, -1, np.int32), (found.rows, found.cols)
    best[ends[side]] = ends[1 - side]
    parts = (pairs[k : k + _PAIRS_AT_ONCE] for k in range(0, len(pairs), _PAIRS_AT_ONCE))
    measured = (_differences(prepared, side, part, best) for part in parts)
    difference = _Differences(*(np.concatenate(c, axis=-1) for c in zip(*measured, strict=True)))

    groups = core.components(count, *pairs.ends)
    mirrored = (difference.mirrored > 0.5).any(axis=0)
    slots = np.unique(difference.slot, return_inverse=True)[1]
    slot_groups = np.bincount(np.unique(slots << 32 | groups[pairs.rows]) >> 32)
    slot_mirrored = np.bincount(slots, mirrored) / np.bincount(slots)
    stamps = (slot_groups >= config.stamp_groups) & (slot_mirrored < config.stamp_mirrored_share)
    # A stamp is a few numbers or codes, and perhaps the name of a day or a month.
    stamp = stamps[slots] & (
        difference.words <= np.minimum(2 * difference.numbers + 2, config.stamp_words)
    )
    # What differs in the body is content, however little: stamps stand in headers and footers.
    in_footer = difference.length - difference.position <= config.margin_words
    stamp &= in_footer | (difference.position <= config.margin_words)
    slight = (
        ~mirrored
        & in_footer
        & (difference.untranslatable <= 0.5)
        & (difference.words <= config.incidental_share * difference.length)
        & (difference.position >= config.title_words)
        & (np.bincount(groups)[groups[pairs.rows]] <= config.most_copies)
    )
    shares = np.zeros(count)
    np.maximum.at(shares, [pairs.rows, pairs.cols], difference.mirrored)
    # The same words in another order say something else: "2-1" and "1-2".
    return stamp | (slight & ~difference.reordered), shares


class _Differences(NamedTuple):
    """By pair. A document's own words are those that the other of its pair lacks."""

    mirrored: NDArray[Any]
    """For each of the two, the share of its own words' IDF that its best candidate translates."""
    untranslatable: NDArray[Any]
    words: NDArray[Any]
    numbers: NDArray[Any]
    length: NDArray[Any]
    position: NDArray[Any]
    """Of the first word that differs."""
    slot: NDArray[Any]
    """The two words before it."""
    reordered: NDArray[Any]


def _differences(prepared: Prepared, side: int, pairs: Edges, best: DocIds) -> _Differences:
    corpus, bags, count = prepared.corpora[side], prepared.bags[side], len(pairs)
    documents = np.append(pairs.rows, pairs.cols)
    texts, size = corpus.texts.select(prepared.indexes[side].rows[documents]), len(corpus.words)
    counts = _counts(texts, size)
    first, second = counts[:count], counts[count:]
    own = sparse.vstack([(first > 0) > (second > 0), (second > 0) > (first > 0)], "coo")
    terms = prepared.vocabularies[side].word_terms[own.col]

    other = prepared.bags[1 - side].bags
    release(corpus.texts.ids)
    held = other.terms.select(best[documents].clip(0))
    release(other.indices)
    held_keys = np.repeat(np.arange(len(held)), held.lengths) * other.term_count + held.ids
    links = prepared.priors[side].probabilities[terms].tocoo()
    wanted = own.row[links.row].astype(np.int64) * other.term_count + links.col
    hits = is_in(wanted, held_keys) & (links.data >= _LEAST_PROBABILITY)
    mirrored = (np.bincount(links.row, hits, len(terms)) > 0) & (best[documents[own.row]] >= 0)
    translatable = bags.kinds == NUMBER
    translatable[(prepared.entries.source, prepared.entries.target)[side]] = True

    def sums(values: Any) -> NDArray[Any]:
        return np.bincount(own.row, values, 2 * count).reshape(2, count)

    idf, length = np.log1p(1 / bags.rates[terms]), texts.lengths.reshape(2, count).min(axis=0)
    position = text_core.common_ends(texts, np.arange(count), count + np.arange(count), False)
    before = position - np.array([[1], [2]])
    words_before = texts.ids[texts.offsets[:count] + before.clip(0)]
    context = np.where(before >= 0, words_before, size).astype(np.int64)
    return _Differences(
        sums(idf * mirrored) / (sums(idf) + 1e-9),
        sums(idf * ~translatable[terms]).sum(axis=0) / (sums(idf).sum(axis=0) + 1e-9),
        sums(None).max(axis=0),
        sums(bags.kinds[terms] == NUMBER).max(axis=0),
        length,
        position,
        context[0] * (size + 1) + context[1],
        abs(first - second).sum(axis=1) == 0,
    )
