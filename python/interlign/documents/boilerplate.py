"""Cuts off the headers and footers that the pages of a site share."""

import numpy as np

from interlign._core import text as core
from interlign.corpus.corpus import Corpus
from interlign.ragged import Ragged

# Boilerplate is a run of at least so many words with which so many other documents begin or end.
_SHORTEST, _COMPANY = 20, 7
# A document that would keep fewer words is a variant of the others, and stays whole.
_LEAST_LEFT = 12


def trim_boilerplate(corpus: Corpus) -> None:
    texts = corpus.texts
    _, distinct, kind = np.unique(corpus.hashes, return_index=True, return_inverse=True)
    header, footer = (
        core.shared_ends(texts.ids, texts.offsets, distinct, from_end, _COMPANY, _SHORTEST)[kind]
        for from_end in (False, True)
    )
    left = texts.lengths - header - footer
    trimmed = (left >= _LEAST_LEFT) & (left < texts.lengths)
    if trimmed.any():
        lengths = np.where(trimmed, left, texts.lengths)
        ids = core.gather(texts.ids, texts.offsets[:-1] + header * trimmed, lengths)
        corpus.texts = Ragged.of_lengths(ids, lengths)
