"""Dictionaries as matrices between the terms of two languages."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import text as core
from interlign.io.dictionaries import Dictionary
from interlign.lexicon import builtin
from interlign.ragged import Ragged
from interlign.text.sounds import transliterate
from interlign.text.terms import Terms
from interlign.text.words import normalise, split, word_widths

Matrix: TypeAlias = "sparse.csr_array[np.float32]"

# A column fits its side badly if the side has this few of its entries for each of the other's.
_MISFIT = 0.15
# Fewer entries in the text than this say nothing about fit.
_ENOUGH_TO_JUDGE = 20
# What is left of a built-in link's weight where the user's dictionary translates either term.
_OVERRULED = 0.3
# Of the links through English, each term keeps those with this share of its best one's weight.
_PIVOT_SHARE = 0.25

_log = logging.getLogger("interlign")


@dataclass
class TermLinks:
    """Weighted pairs of terms; a pair may stand more than once."""

    source: NDArray[np.int32]
    target: NDArray[np.int32]
    weight: NDArray[np.float32]

    def turned(self) -> "TermLinks":
        return TermLinks(self.target, self.source, self.weight)


def join_links(parts: Sequence[TermLinks]) -> TermLinks:
    return TermLinks(
        np.concatenate([np.empty(0, np.int32), *(part.source for part in parts)]),
        np.concatenate([np.empty(0, np.int32), *(part.target for part in parts)]),
        np.concatenate([np.empty(0, np.float32), *(part.weight for part in parts)]),
    )


def link_matrix(parts: Sequence[TermLinks], shape: tuple[int, int]) -> Matrix:
    """Source terms by target terms. A pair that is linked twice keeps its higher weight."""
    links = join_links(parts)
    keys, weights = links.source.astype(np.int64) * shape[1] + links.target, links.weight
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    rows, cols = np.divmod(keys[order[firsts]], max(shape[1], 1))
    values = np.maximum.reduceat(weights[order], firsts)
    return sparse.csr_array((values, (rows.astype(np.int32), cols.astype(np.int32))), shape=shape)


class _Column:
    """One language's half of a dictionary."""

    def __init__(self, entries: Sequence[str]) -> None:
        cut = split(entries, whole_runs=False)
        self.words, self.entries, self.hashes = normalise(cut.strings), cut.texts, cut.hashes

    def count_in(self, vocabulary: core.StringTable, among: NDArray[np.bool_]) -> int:
        """How many of the column's distinct entries have all their words in a vocabulary."""
        found = among & (self.entries.sums(vocabulary.find(self.words) < 0) == 0)
        return int(np.count_nonzero(np.diff(np.sort(self.hashes[found]), prepend=0)))

    def add_to(self, terms: Terms) -> NDArray[np.int32]:
        word_terms = terms.add_words(self.words)
        return terms.add_phrases(Ragged(word_terms[self.entries.ids], self.entries.offsets))


def dictionary_links(
    dictionary: Dictionary,
    terms: tuple[Terms, Terms],
    vocabularies: tuple[core.StringTable, core.StringTable],
) -> TermLinks:
    """Add a dictionary's entries to the terms, turned if the texts' words show it the wrong way."""
    columns = [_Column(dictionary.source), _Column(dictionary.target)]
    # An entry that is the same in both languages shows neither.
    telling = columns[0].hashes != columns[1].hashes
    straight, turned = (
        [column.count_in(words, telling) for column, words in zip(order, vocabularies, strict=True)]
        for order in (columns, columns[::-1])
    )
    if sum(np.sqrt(turned)) > sum(np.sqrt(straight)):
        _log.info("%s runs from target to source, so it was turned round", dictionary.name)
        columns.reverse()
        straight = turned
    _check_fit(dictionary, terms, vocabularies, straight)

    source, target = (column.add_to(side) for column, side in zip(columns, terms, strict=True))
    kept = (source >= 0) & (target >= 0) & (dictionary.weight > 0)
    source, target, weight = source[kept], target[kept], dictionary.weight[kept]
    # Counts become shares of a word's highest; probabilities stay, unless all of them are small.
    highest = np.full(len(terms[0]), min(weight.max(initial=0), 1), np.float32)
    np.maximum.at(highest, source, weight)
    return TermLinks(source, target, weight / highest[source])


def _check_fit(
    dictionary: Dictionary,
    terms: tuple[Terms, Terms],
    vocabularies: tuple[core.StringTable, core.StringTable],
    found: list[int],
) -> None:
    sizes = [min(len(words), len(dictionary)) for words in vocabularies]
    shares = [count / max(size, 1) for count, size in zip(found, sizes, strict=True)]
    lopsided = max(found) >= _ENOUGH_TO_JUDGE and all(
        min(measure) < _MISFIT * max(measure) for measure in (found, shares)
    )
    foreign = min(sizes) > 0 and (max(found) == 0 or max(shares) < _MISFIT / 4)
    if lopsided or foreign:
        _log.warning(
            "%s does not fit these languages (%s and %s): %d of its entries occur in the source "
            "and %d in the target",
            dictionary.name,
            *(side.language for side in terms),
            *found,
        )


def _for_pivoting(english: Matrix) -> Matrix:
    """Rows of at most unit length, so that a product is at most a cosine."""
    scaled, norms = english.copy(), np.sqrt(english.power(2).sum(axis=1)).clip(1)
    scaled.data /= np.repeat(norms, np.diff(scaled.indptr))
    return scaled


def builtin_links(
    terms: tuple[Terms, Terms], known: Sequence[int] | None = None, *, whole: bool = False
) -> TermLinks:
    """The built-in links with an end among each side's first `known` terms, or the `whole` lot.

    A link's weight is the dot product of its two words' weights for the English lemmas.
    """
    pair = terms[0].language, terms[1].language
    if not builtin.links_languages(pair):
        return join_links([])
    sides = [builtin.entries(side.language, side.stemmed) for side in terms]
    sizes = known or map(len, terms)
    wanted = [e.within(t, n) | whole for e, t, n in zip(sides, terms, sizes, strict=True)]
    english = [side.english for side in sides]
    if builtin.PIVOT not in pair:
        english = list(map(_for_pivoting, english))
    found = []
    for near in (0, 1):
        rows = np.flatnonzero(wanted[near])
        product = (english[near][rows] @ english[1 - near].T).tocoo()
        ends: Any = rows[product.row], product.col
        weight = product.data
        kept = np.ones(len(weight), bool)
        if builtin.PIVOT not in pair:
            best = np.zeros(len(wanted[near]), np.float32)
            np.maximum.at(best, ends[0], weight)
            kept = weight >= _PIVOT_SHARE * best[ends[0]]
        elif near:
            kept = ~wanted[0][ends[1]]
        found.append(TermLinks(ends[near][kept], ends[1 - near][kept], weight[kept]))
    links = join_links(found)
    source, target = map(builtin.Entries.add_to, sides, terms, (links.source, links.target))
    kept = (source >= 0) & (target >= 0)
    shape = len(terms[0]), len(terms[1])
    matrix = link_matrix([TermLinks(source[kept], target[kept], links.weight[kept])], shape).tocoo()
    return TermLinks(matrix.row, matrix.col, matrix.data)


def overrule(built_in: TermLinks, given: TermLinks) -> TermLinks:
    """Weaken the built-in links of the terms that the user's entries translate."""
    listed = np.isin(built_in.source, given.source) | np.isin(built_in.target, given.target)
    weight = np.where(listed, _OVERRULED * built_in.weight, built_in.weight)
    return TermLinks(built_in.source, built_in.target, weight)


def prior_links(
    dictionaries: Sequence[Dictionary],
    terms: tuple[Terms, Terms],
    vocabularies: tuple[core.StringTable, core.StringTable],
    *,
    lexicon: bool = True,
) -> TermLinks:
    """The links of the user's dictionaries and of the built-in lexicon. This adds their terms.

    Add the texts' words to `terms` first: a built-in link is kept if either of its ends is there.
    """
    known = len(terms[0]), len(terms[1])
    given = join_links([dictionary_links(d, terms, vocabularies) for d in dictionaries])
    return join_links([given, overrule(builtin_links(terms, known), given)]) if lexicon else given


def same_word_links(
    words: tuple[bytes, bytes], word_terms: tuple[NDArray[np.int32], NDArray[np.int32]]
) -> TermLinks:
    """Link the terms of words that are spelled alike but for accents and script."""
    table = core.StringTable()
    spellings = []
    for lines in words:
        latin = table.add(transliterate(lines))
        # A lone character of a script without spaces sounds like too many others.
        spellings.append(np.where(word_widths(lines) == 1, table.add(lines), latin))
    source_word, target_word = np.full((2, len(table)), -1)
    # Of several words with one spelling, the first stands for the side.
    source_word[spellings[0][::-1]] = np.arange(len(spellings[0]))[::-1]
    target_word[spellings[1][::-1]] = np.arange(len(spellings[1]))[::-1]
    source = np.concatenate([np.arange(len(spellings[0])), source_word[spellings[1]]])
    target = np.concatenate([target_word[spellings[0]], np.arange(len(spellings[1]))])
    both = (source >= 0) & (target >= 0)
    source, target = word_terms[0][source[both]], word_terms[1][target[both]]
    return TermLinks(source, target, np.ones(len(source), np.float32))
