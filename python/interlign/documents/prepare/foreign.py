"""Documents in a third language, which would otherwise pair by their names and numbers."""

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus
from interlign.documents.config import AutoConfig
from interlign.documents.prepare.copies import Mask
from interlign.text.languages import confusable, detectable

# The detector is slow. It sees a sample and, unless that is mixed, the least typical of the rest.
_SAMPLE, _MIXED_SHARE, _SUSPECT_SHARE = 1000, 0.01, 0.02
_FUNCTION_WORDS = 100


def find_foreign(
    corpus: Corpus, language: str, other: str, given: bool, config: AutoConfig
) -> Mask:
    """Mark the documents that are in neither side's language; `given` if the user named it.

    The detector must say so, and the words must agree, as it scatters a language that it lacks.
    """
    foreign = np.zeros(len(corpus), bool)
    if not detectable(language):
        return foreign
    by_content = np.argsort(corpus.hashes, kind="stable")
    rows = by_content[:_SAMPLE]
    codes, own = _third_languages(corpus, rows, language, other)
    if not own.any() or not (given or own.sum() >= 20 or own.mean() >= 0.6):
        return foreign
    typical = _function_word_shares(corpus, rows[own])
    usual, rest = np.median(typical[rows[own]]), by_content[_SAMPLE:]
    if np.mean(codes != "") < _MIXED_SHARE:
        rest = rest[np.argsort(typical[rest], kind="stable")[: int(_SUSPECT_SHARE * len(rest))]]
    if len(rest):
        codes = np.append(codes, _third_languages(corpus, rest, language, other)[0])
        rows = np.append(rows, rest)
    for code in np.unique(codes[codes != ""]):
        found = rows[codes == code]
        if np.median(typical[found]) > config.foreign_function_words * usual:
            continue
        if len(found) < config.foreign_share * len(corpus):
            found = found[corpus.texts.lengths[found] >= config.foreign_least_words]
        if code == "en":  # Pages in any language may be left in English in part.
            found = found[typical[found] < config.copy_own_share * usual]
        foreign[found] = True
    return foreign


def _third_languages(
    corpus: Corpus, rows: NDArray[np.intp], language: str, other: str
) -> tuple[NDArray[np.str_], Mask]:
    """Each document's third language or "", and whether it is mostly in the side's own."""
    found = corpus.languages(rows)
    own, codes = found.share_of(language), found.codes[:, 0]
    expected = [code for code in np.unique(codes) if code == "und" or confusable(code, other)]
    third = found.reliable & (own < 0.1) & (found.shares[:, 0] > 0.5) & ~np.isin(codes, expected)
    return np.where(third, codes, ""), own > 0.7


def _function_word_shares(corpus: Corpus, rows: NDArray[np.intp]) -> NDArray[np.float64]:
    """For each document, the share of its words that are among the commonest in these rows."""
    counts = corpus.texts.select(rows, 1000).counts(len(corpus.words))
    common = np.zeros(len(counts), np.float32)
    common[np.argsort(-counts, kind="stable")[:_FUNCTION_WORDS]] = 1
    return corpus.texts.sums(common * (counts > 0)) / np.maximum(corpus.texts.lengths, 1)
