"""Untranslated copies: documents that stand on the wrong language's side."""

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus

Mask = NDArray[np.bool_]

# A word speaks for a side if it is this much commoner there. The copies themselves lower the
# other side's lead, so less is asked of it.
_OWN, _FOREIGN = 2.5, 1.5
# A rarer word is on one side only by chance, unless the collection is too small for any to recur.
_LEAST_COUNT = 4
# A document is a copy if, a menu's few words aside, less than this share speaks for its own side.
_MENU, _LEAST_OWN_SHARE = 2.5, 0.1
# A word gives evidence of about 1; short documents have too little to judge by.
_LEAST_EVIDENCE = 7


def find_copies(source: Corpus, target: Corpus) -> tuple[Mask, Mask]:
    """Mark the documents of each side that repeat the other's, or are written in its language."""
    corpora = source, target
    twins = [
        np.isin(own.hashes, other.hashes) & (own.texts.lengths > 0)
        for own, other in (corpora, corpora[::-1])
    ]
    across = target.words.find(source.word_lines()), source.words.find(target.word_lines())
    copies = twins
    # The second pass judges by counts from which the first has removed most copies.
    for _ in range(2):
        counts = [c.word_counts(np.flatnonzero(~m)) for c, m in zip(corpora, copies, strict=True)]
        evidence = [
            _language_evidence(corpus, own, other, where)
            for corpus, own, other, where in zip(corpora, counts, counts[::-1], across, strict=True)
        ]
        copies = [
            (own < _MENU + _LEAST_OWN_SHARE * foreign) & (foreign > _LEAST_EVIDENCE)
            for own, foreign in evidence
        ]
        # Of two equal documents one is the copy: the target's, unless the language says not.
        own, foreign = evidence[0]
        copies[0] = np.where(twins[0], foreign > own, copies[0])
        copies[1] = np.where(twins[1], ~np.isin(target.hashes, source.hashes[copies[0]]), copies[1])
        if not any(mask.any() for mask in copies):
            break
    return copies[0], copies[1]


def _language_evidence(
    corpus: Corpus, own: NDArray[np.int64], other: NDArray[np.int64], across: NDArray[np.int32]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each document, the weight of its words that are typical of its side and of the other."""
    there = np.append(other, 0)[across]
    own_rate, other_rate = own / max(own.sum(), 1), there / max(other.sum(), 1)
    # Boilerplate, which may be translated around a copied text, stands in most documents.
    size = len(corpus)
    weight = 0.4 + np.log(size / np.clip(np.maximum(own, there), 1, size)) / 4
    weight *= own + there >= min(_LEAST_COUNT, 1 + size // 100)
    return (
        corpus.texts.sums(weight * (own_rate > _OWN * other_rate)),
        corpus.texts.sums(weight * (other_rate > _FOREIGN * own_rate)),
    )
