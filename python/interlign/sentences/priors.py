"""Translation probabilities before any sentence is aligned, from the links of lexicon/priors.py."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import search
from interlign.io.dictionaries import Dictionary
from interlign.lexicon import priors
from interlign.lexicon.priors import Matrix, TermLinks, join_links
from interlign.nn import Network
from interlign.sentences.corpus import SentenceCorpus
from interlign.sentences.features import Featuriser, SentenceBatch
from interlign.text.sounds import SOUND_TERMS

LINK_FEATURES = (
    "listed",
    "log_listed_weight",
    "built_in",
    "log_built_in_weight",
    "listed_and_built_in",
    "same_spelling",
    "cognate",
    "cognate_cosine",
    "log_frequency_ratio",
    "log_alternatives",
    "log_claim_share",
)

_COGNATE_SEARCH = (4, 8, 500)  # Results, shortlist and postings for each term.


class LinkKinds(NamedTuple):
    listed: TermLinks
    built_in: TermLinks
    same_spelling: TermLinks
    cognates: TermLinks


class TermLinkTable(NamedTuple):
    """What may translate each term of one side's text."""

    links: Matrix
    """A row for each term."""
    features: NDArray[np.float32]
    """[link, feature], as in LINK_FEATURES."""

    def probabilities(self, network: Network, surest: float) -> Matrix:
        """P(s translates t | t) in row t: a softmax over its links and a miss, which scores 0."""
        links, odds = self.links, np.exp(network(self.features))
        rows = np.repeat(np.arange(links.shape[0]), np.diff(links.indptr))
        totals = np.bincount(rows, odds)
        shares = (odds / np.maximum(1 + totals, totals / surest)[rows]).astype(np.float32)
        return sparse.csr_array((shares, links.indices, links.indptr), shape=links.shape)


def find_links(
    corpora: Sequence[SentenceCorpus],
    sides: Sequence[Featuriser],
    dictionaries: Sequence[Dictionary],
    lexicon: bool,
    least_cognate: float,
    threads: int,
) -> LinkKinds:
    """This adds the terms of the dictionaries and of the built-in lexicon to the sides."""
    (source, target), terms = corpora, (sides[0].terms, sides[1].terms)
    vocabularies = source.vocabulary.words, target.vocabulary.words
    listed = priors.prior_links(dictionaries, terms, vocabularies, lexicon=False)
    known = len(source.tables.terms), len(target.tables.terms)
    built_in = priors.builtin_links(terms, known) if lexicon else join_links([])
    words = [c.vocabulary.words.select(c.by_frequency) for c in corpora]
    word_terms = [c.tables.word_terms[c.by_frequency] for c in corpora]
    return LinkKinds(
        listed,
        priors.overrule(built_in, listed),
        priors.same_word_links((words[0], words[1]), (word_terms[0], word_terms[1])),
        _cognates(corpora, least_cognate, threads),
    )


def link_tables(
    sides: Sequence[Featuriser], kinds: LinkKinds, sample: Sequence[SentenceBatch]
) -> list[TermLinkTable]:
    """For each side."""
    links = join_links(kinds)
    kind = np.repeat(np.arange(len(kinds)), [len(own.weight) for own in kinds])
    ends, sizes = (links.source, links.target), [len(side.terms) for side in sides]
    # Of the sentences that hold each term, beside the one that is being aligned.
    counts = [
        np.maximum(batch.terms.counts(size) - 0.5, 0.5).astype(np.float32)
        for batch, size in zip(sample, sizes, strict=True)
    ]
    lengths = [float(batch.lengths.sum(dtype=float)) + 1 for batch in sample]

    def table(near: int, far: int) -> TermLinkTable:
        kept = sides[near].in_text[ends[near]] & (links.weight > 0)
        keys = ends[near][kept].astype(np.int64) * sizes[far] + ends[far][kept]
        keys, link = np.unique(keys, return_inverse=True)
        weights = np.zeros((len(kinds), len(keys)), np.float32)
        np.maximum.at(weights.ravel(), kind[kept] * len(keys) + link, links.weight[kept])
        listed, built_in, spelled, cosine = weights
        rows, columns = np.divmod(keys, max(sizes[far], 1))

        weight = np.maximum(weights[:3].max(axis=0), cosine**2)
        own, other = counts[near][rows], counts[far][columns]
        claims = np.bincount(columns, weight * own)[columns] / own
        features = {
            "listed": listed > 0,
            "log_listed_weight": np.log(np.where((listed > 0) & (spelled == 0), listed, 1)),
            "built_in": built_in > 0,
            "log_built_in_weight": np.log(
                np.where((built_in > 0) & (listed + spelled == 0), built_in, 1)
            ),
            "listed_and_built_in": (listed + spelled > 0) & (built_in > 0),
            "same_spelling": spelled,
            "cognate": cosine > 0,
            "cognate_cosine": cosine,
            # A term's usual translation is not much rarer than it, unless the text is shorter.
            "log_frequency_ratio": np.log(
                np.minimum(other / own * max(lengths[near] / lengths[far], 1), 1)
            ),
            # The term's other links, and its share of all terms' claims on this translation.
            "log_alternatives": np.log1p(
                np.bincount(rows, weight * sides[far].in_text[columns])[rows]
            ),
            "log_claim_share": np.log((weight + 0.05) / (claims + 0.05)),
        }
        offsets = np.searchsorted(rows, np.arange(sizes[near] + 1))
        matrix: Matrix = sparse.csr_array(
            (weight, columns, offsets), shape=(sizes[near], sizes[far])
        )
        columns_by_name = [features[name] for name in LINK_FEATURES]
        return TermLinkTable(matrix, np.stack(columns_by_name, axis=1, dtype=np.float32))

    return [table(0, 1), table(1, 0)]


def _cognates(corpora: Sequence[SentenceCorpus], least: float, threads: int) -> TermLinks:
    """Pairs of terms that sound alike, weighted by the IDF cosine of their n-grams."""
    grams = [corpus.phonetic_ngrams for corpus in corpora]
    n, m = (side.shape[0] for side in grams)
    holders = sum(np.bincount(side.indices, minlength=SOUND_TERMS) for side in grams)
    weights = np.log((n + m + 1000) / (holders + 1)).astype(np.float32)
    scales = [(1 / np.sqrt(side @ weights + 10)).astype(np.float32) for side in grams]
    queries = grams[0].copy()
    queries.data = weights[queries.indices] * np.repeat(scales[0], np.diff(queries.indptr))
    begins, ends = (np.full(n, end, np.int32) for end in (0, m))
    index = search.Index(grams[1], scales[1], threads)
    cosine, found, offsets = index.search(queries, begins, ends, *_COGNATE_SEARCH, threads)
    alike = cosine >= least
    source = np.repeat(np.arange(n, dtype=np.int32), np.diff(offsets))
    return TermLinks(source[alike], found[alike], np.minimum(cosine[alike], 1))
