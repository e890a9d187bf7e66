"""Untranslated copies: documents that stand on the wrong language's side."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus
from interlign.documents.config import AutoConfig
from interlign.documents.edges import is_in
from interlign.text.languages import confusable

Mask = NDArray[np.bool_]

# A rarer word is on one side only by chance, unless the collection is too small for any to recur.
_LEAST_COUNT = 4


def find_copies(
    corpora: tuple[Corpus, Corpus], languages: Sequence[str], config: AutoConfig
) -> tuple[Mask, Mask]:
    """Mark the documents of each side that repeat the other's, or are written in its language."""
    copies = _by_word_rates(*corpora, config)
    if confusable(*languages):
        return copies
    # Where a side is translated only in part, its word rates make originals look like copies.
    for side, (own, other) in enumerate([corpora, corpora[::-1]]):
        if len(rows := np.flatnonzero(copies[side])):
            originals = rows[own.languages(rows).share_of(languages[side]) > 0.8]
            copies[side][originals] = False
            copies[1 - side][is_in(other.hashes, own.hashes[originals])] = True
    return copies


def _by_word_rates(source: Corpus, target: Corpus, config: AutoConfig) -> tuple[Mask, Mask]:
    corpora = source, target
    twins = [
        is_in(own.hashes, other.hashes) & (own.texts.lengths > 0)
        for own, other in (corpora, corpora[::-1])
    ]
    across = target.words.find(source.word_lines()), source.words.find(target.word_lines())
    copies = twins
    # The second pass judges by counts from which the first has removed most copies.
    for _ in range(2):
        counts = [c.word_counts(np.flatnonzero(~m)) for c, m in zip(corpora, copies, strict=True)]
        evidence = [
            _language_evidence(corpus, own, other, where, config)
            for corpus, own, other, where in zip(corpora, counts, counts[::-1], across, strict=True)
        ]
        copies = [
            (own < config.copy_menu_words + config.copy_own_share * foreign)
            & (foreign > config.copy_least_words)
            for own, foreign in evidence
        ]
        # Of two equal documents one is the copy: the target's, unless the language says not.
        own, foreign = evidence[0]
        copies[0] = np.where(twins[0], foreign > own, copies[0])
        copies[1] = np.where(twins[1], ~is_in(target.hashes, source.hashes[copies[0]]), copies[1])
        if not any(mask.any() for mask in copies):
            break
    return copies[0], copies[1]


def _language_evidence(
    corpus: Corpus,
    own: NDArray[np.int64],
    other: NDArray[np.int64],
    across: NDArray[np.int32],
    config: AutoConfig,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each document, the weight of its words that are typical of its side and of the other."""
    there = np.append(other, 0)[across]
    own_rate, other_rate = own / max(own.sum(), 1), there / max(other.sum(), 1)
    # Boilerplate, which may be translated around a copied text, stands in most documents.
    size = len(corpus)
    weight = 0.4 + np.log(size / np.clip(np.maximum(own, there), 1, size)) / 4
    weight *= own + there >= min(_LEAST_COUNT, 1 + size // 100)
    return (
        corpus.texts.sums(weight * (own_rate > config.copy_own_ratio * other_rate)),
        corpus.texts.sums(weight * (other_rate > config.copy_foreign_ratio * own_rate)),
    )
