"""Cuts off the headers and footers that the pages of a site share."""

import numpy as np
from numpy.typing import NDArray

from interlign._core import documents
from interlign._core import text as core
from interlign.corpus.corpus import Corpus
from interlign.corpus.paging import Pile
from interlign.documents.config import AutoConfig
from interlign.ragged import Ragged

Cuts = NDArray[np.int64]
"""The words to cut from the start and from the end, by document."""


def trim_boilerplate(corpus: Corpus, config: AutoConfig) -> None:
    texts, company = corpus.texts, config.boilerplate_documents - 1
    _, distinct, kind = np.unique(corpus.hashes, return_index=True, return_inverse=True)
    shared = np.array(
        [
            core.shared_ends(
                texts.ids, texts.offsets, distinct, end, company, config.boilerplate_words
            )
            for end in (False, True)
        ]
    )

    def allowed(cuts: Cuts) -> Cuts:
        left = texts.lengths[distinct] - cuts.sum(axis=0)
        return np.where(left >= config.least_words_left, cuts, 0)

    if not (cuts := allowed(shared)).any():
        return
    corpus.texts = _without(texts, cuts[:, kind])
    # Many pages of one template share a value, and with it a longer header. So pages that are
    # still alike after the cut lose only what all of them share.
    chosen = np.flatnonzero(shared.any(axis=0))
    rows, blocks = distinct[chosen], np.zeros(len(chosen), np.int64)
    alike = documents.similar_pairs(
        corpus.texts, len(corpus.words), rows, blocks, config.near_duplicate_jaccard, 1
    )
    families = documents.components(len(rows), *alike)
    members = np.flatnonzero(np.bincount(families)[families] > company)
    if len(members):
        heads = families[members]
        for end, lengths in enumerate(shared):
            common = core.common_ends(texts, rows[members], rows[heads], bool(end))
            least = texts.lengths[rows]
            np.minimum.at(least, heads, common)
            lengths[chosen[members]] = np.minimum(lengths[chosen[members]], least[heads])
        corpus.texts = _without(texts, allowed(shared)[:, kind])


def _without(texts: Ragged, cuts: Cuts) -> Ragged:
    starts, lengths = texts.offsets[:-1] + cuts[0], texts.lengths - cuts.sum(axis=0)
    ids = Pile(np.int32)
    for part in np.array_split(np.arange(len(texts)), (len(texts.ids) >> 22) + 1):
        ids.append(core.gather(texts.ids, starts[part], lengths[part]))
    return Ragged.of_lengths(ids.joined(), lengths)
