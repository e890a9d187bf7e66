"""What is known of translations before any sentence is aligned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import search
from interlign.io.dictionaries import Dictionary
from interlign.lexicon.priors import (
    Matrix,
    TermLinks,
    dictionary_links,
    join_links,
    same_word_links,
)
from interlign.sentences.features import Side, Texts
from interlign.text.sounds import SOUND_TERMS, sound_terms

# Until a run shows otherwise, no term is likelier than this to be translated as expected. The
# weights come from literal translations, and would break up a free one.
_SUREST = 0.6

_LEAST_LIKENESS = 0.2
_SOUNDED_TERMS = 100_000
_COGNATE_SEARCH = (4, 8, 500)  # Results, shortlist and postings for each term.


class Choices(NamedTuple):
    """What may translate each term of one side's text."""

    links: Matrix  # A row for each term, with the dictionaries' weights.
    features: NDArray[np.float32]  # [feature, link]

    def probabilities(self, weights: NDArray[np.float32]) -> Matrix:
        """P(s translates t | t) in row t. A link's features give its odds against a miss."""
        links = self.links
        odds = links.data * np.exp((weights[:, None] * self.features).sum(axis=0))
        rows = np.repeat(np.arange(links.shape[0]), np.diff(links.indptr))
        totals = np.bincount(rows, odds)
        shares = (odds / np.maximum(1 + totals, totals / _SUREST)[rows]).astype(np.float32)
        return sparse.csr_array((shares, links.indices, links.indptr), shape=links.shape)


def find_links(
    sides: Sequence[Side], dictionaries: Sequence[Dictionary], threads: int
) -> list[TermLinks]:
    """The pairs of terms that are listed, spelled alike, and alike in sound.

    This adds the dictionaries' terms to the sides.
    """
    source, target = sides
    vocabularies = (source.store.vocabulary.words, target.store.vocabulary.words)
    listed = [dictionary_links(d, (source.terms, target.terms), vocabularies) for d in dictionaries]
    spelled = same_word_links((source.words, target.words), (source.word_terms, target.word_terms))
    return [join_links(listed), spelled, _cognates(sides, threads)]


def translation_choices(
    sides: Sequence[Side], kinds: Sequence[TermLinks], sample: Sequence[Texts]
) -> list[Choices]:
    """For each side, from the result of find_links."""
    links = join_links(kinds)
    kind = np.repeat(np.arange(len(kinds)), [len(own.weight) for own in kinds])
    ends, sizes = (links.source, links.target), [len(side.terms) for side in sides]
    # Of the sentences that hold each term, beside the one that is being aligned.
    counts = [
        np.maximum(texts.terms.counts(size) - 0.5, 0.5)
        for texts, size in zip(sample, sizes, strict=True)
    ]
    lengths = [texts.lengths.sum(dtype=float) + 1 for texts in sample]

    def choices(near: int, far: int) -> Choices:
        kept = sides[near].in_text[ends[near]]
        keys = ends[near][kept].astype(np.int64) * sizes[far] + ends[far][kept]
        keys, link = np.unique(keys, return_inverse=True)
        strengths = np.zeros((len(kinds), len(keys)), np.float32)
        np.maximum.at(strengths.ravel(), kind[kept] * len(keys) + link, links.weight[kept])
        listed, spelled, likeness = strengths
        rows, columns = np.divmod(keys, max(sizes[far], 1))

        strength = np.maximum(np.maximum(listed, spelled), likeness**2)
        own, other = counts[near][rows], counts[far][columns]
        features = [
            np.ones(len(keys)),
            listed > 0,
            spelled,
            likeness > 0,
            likeness,
            # A term's usual translation is not much rarer than it, unless the text is shorter.
            np.log(np.minimum(other / own * max(lengths[near] / lengths[far], 1), 1)),
            # The term's other choices, and its share of the claims on this one.
            np.log1p(np.bincount(rows, strength * sides[far].in_text[columns])[rows]),
            np.log(
                (strength + 0.05) / (np.bincount(columns, strength * own)[columns] / own + 0.05)
            ),
        ]
        weight = np.where((listed > 0) & (spelled == 0), np.maximum(listed, likeness), 1)
        offsets = np.searchsorted(rows, np.arange(sizes[near] + 1))
        matrix: Matrix = sparse.csr_array(
            (weight.astype(np.float32), columns, offsets), shape=(sizes[near], sizes[far])
        )
        return Choices(matrix, np.array(features, np.float32))

    return [choices(0, 1), choices(1, 0)]


def _cognates(sides: Sequence[Side], threads: int) -> TermLinks:
    """Pairs of terms that sound alike, weighted by the cosine of their n-grams."""
    terms, grams = zip(*map(_sounds, sides), strict=True)
    holders = sum(np.bincount(side.indices, minlength=SOUND_TERMS) for side in grams)
    weights = np.log((len(terms[0]) + len(terms[1]) + 1000) / (holders + 1)).astype(np.float32)
    scales = [1 / np.sqrt(side @ weights + 10) for side in grams]
    queries = grams[0].copy()
    queries.data = weights[queries.indices] * np.repeat(scales[0], np.diff(queries.indptr))
    begins, ends = (np.full(len(terms[0]), end, np.int32) for end in (0, len(terms[1])))
    index = search.Index(grams[1], scales[1], threads)
    likeness, found, offsets = index.search(queries, begins, ends, *_COGNATE_SEARCH, threads)
    alike = likeness >= _LEAST_LIKENESS
    source = np.repeat(terms[0], np.diff(offsets))
    return TermLinks(source[alike], terms[1][found[alike]], np.minimum(likeness[alike], 1))


def _sounds(side: Side) -> tuple[NDArray[np.int32], Matrix]:
    """The commonest terms, and the n-grams of the commonest word of each."""
    order = np.argsort(-side.store.word_counts, kind="stable")
    firsts = np.sort(np.unique(side.word_terms[order], return_index=True)[1])
    words = order[firsts[:_SOUNDED_TERMS]]
    grams = sound_terms(side.store.vocabulary.words.select(words))
    ones = np.ones(len(grams.ids), np.float32)
    matrix = sparse.csr_array((ones, grams.ids, grams.offsets), shape=(len(words), SOUND_TERMS))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return side.word_terms[words], matrix
