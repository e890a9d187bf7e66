"""Cuts off the headers and footers that the pages of a site share."""

import numpy as np

from interlign._core import text as core
from interlign.corpus.corpus import Corpus
from interlign.corpus.paging import Pile
from interlign.documents.config import AutoConfig
from interlign.ragged import Ragged


def trim_boilerplate(corpus: Corpus, config: AutoConfig) -> None:
    texts = corpus.texts
    _, distinct, kind = np.unique(corpus.hashes, return_index=True, return_inverse=True)
    header, footer = (
        core.shared_ends(
            texts.ids,
            texts.offsets,
            distinct,
            from_end,
            config.boilerplate_documents - 1,
            config.boilerplate_words,
        )[kind]
        for from_end in (False, True)
    )
    left = texts.lengths - header - footer
    trimmed = (left >= config.least_words_left) & (left < texts.lengths)
    if trimmed.any():
        lengths = np.where(trimmed, left, texts.lengths)
        starts, ids = texts.offsets[:-1] + header * trimmed, Pile(np.int32)
        for part in np.array_split(np.arange(len(texts)), (len(texts.ids) >> 22) + 1):
            ids.append(core.gather(texts.ids, starts[part], lengths[part]))
        corpus.texts = Ragged.of_lengths(ids.joined(), lengths)
