"""Preparation, which all methods share: from two corpora to distinct documents as bags of terms."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from interlign.corpus.corpus import Corpus
from interlign.corpus.paging import is_paged
from interlign.documents.config import AutoConfig
from interlign.documents.model import DocumentModel
from interlign.documents.prepare.blocking import BlockingKeys, blocking_keys
from interlign.documents.prepare.boilerplate import trim_boilerplate
from interlign.documents.prepare.copies import Mask, find_copies
from interlign.documents.prepare.dedup import CandidateRange, DedupIndex, dedup_indexes
from interlign.documents.prepare.foreign import find_foreign
from interlign.documents.prepare.literals import find_literals
from interlign.execution.progress import stage
from interlign.execution.threads import parallel_map
from interlign.io.dictionaries import Dictionary
from interlign.lexicon.bags import (
    BagShards,
    TermBags,
    WordTerms,
    count_documents,
    prune,
    with_statistics,
)
from interlign.lexicon.builtin import Ranks, term_ranks
from interlign.lexicon.priors import (
    TermLinks,
    builtin_links,
    join_links,
    overrule,
    prior_links,
    same_word_links,
)
from interlign.lexicon.table import TranslationTable, expand_entries, prior_tables
from interlign.options.align import MatchOptions
from interlign.ragged import Ragged
from interlign.text.languages import detect_languages
from interlign.text.terms import Terms


@dataclass
class Prepared:
    corpora: tuple[Corpus, Corpus]
    keys: tuple[BlockingKeys, BlockingKeys]
    copies: tuple[Mask, Mask]
    foreign: tuple[Mask, Mask]
    indexes: tuple[DedupIndex, DedupIndex]
    vocabularies: tuple[WordTerms, WordTerms]
    bags: tuple[TermBags, TermBags]
    entries: TermLinks
    """Those of the dictionaries and of the built-in lexicon."""
    given_entries: TermLinks
    """Those of `dictionaries`, and of the dictionaries that a model was made with."""
    dictionaries: list[Dictionary]
    uses_lexicon: bool
    ranks: tuple[Ranks, Ranks]
    """Each term's rank by frequency, according to the lexicon."""
    config: AutoConfig | None
    threads: int

    @property
    def terms(self) -> tuple[Terms, Terms]:
        return self.vocabularies[0].terms, self.vocabularies[1].terms

    @cached_property
    def ranges(self) -> tuple[CandidateRange, CandidateRange]:
        source, target = self.indexes
        return source.candidate_range(target), target.candidate_range(source)

    @cached_property
    def undated_ranges(self) -> tuple[CandidateRange, CandidateRange]:
        source, target = self.indexes
        return source.undated_range(target), target.undated_range(source)

    @cached_property
    def literals(self) -> tuple[Ragged, Ragged]:
        return find_literals(self.corpora, self.vocabularies, self.indexes, self.threads)

    @cached_property
    def priors(self) -> tuple[TranslationTable, TranslationTable]:
        """The dictionaries as they are or, with a config, with all that they suggest."""
        links, config = [self.entries], (self.config or AutoConfig()).table
        if self.config:
            source, target = self.vocabularies
            links += expand_entries(self.entries, self.terms, self.bags, config)
            words, terms = (source.words, target.words), (source.word_terms, target.word_terms)
            links.append(same_word_links(words, terms))
        return prior_tables(links, self.bags, config)


def prepare(
    corpora: tuple[Corpus, Corpus],
    dictionaries: list[Dictionary],
    model: DocumentModel | None,
    options: MatchOptions,
    config: AutoConfig | None,
    threads: int,
    set_aside: tuple[Mask, Mask] | None = None,
) -> Prepared:
    """With a config, boilerplate is cut, terms are stems and sounds, and bags are bounded."""
    languages = model.languages if model else options.languages
    screens = config if set_aside is None else None  # The caller may have screened the documents.
    if screens:
        list(parallel_map(partial(trim_boilerplate, config=screens), corpora, threads))
    if set_aside is None and languages and languages[0] == languages[1]:
        set_aside = np.zeros(len(corpora[0]), bool), np.zeros(len(corpora[1]), bool)
    named, languages = bool(languages), languages or detect_languages(*map(Corpus.sample, corpora))
    copies = set_aside or find_copies(corpora, languages, config or AutoConfig())
    keys = blocking_keys(corpora, options)
    foreign = np.zeros(len(corpora[0]), bool), np.zeros(len(corpora[1]), bool)
    if screens:
        for side, (own, other) in enumerate([languages, languages[::-1]]):
            foreign[side][:] = (
                find_foreign(corpora[side], own, other, named, screens) & ~copies[side]
            )
    left_out = copies[0] | foreign[0], copies[1] | foreign[1]
    indexes = dedup_indexes(corpora, left_out, keys, options.window)

    with stage("Finding terms"):
        counts = [
            corpus.word_counts(index.rows) for corpus, index in zip(corpora, indexes, strict=True)
        ]
        if model is not None:
            terms = model.terms[0].copy(), model.terms[1].copy()
        else:
            stemmed = bool(config and config.stems)
            terms = Terms(languages[0], stemmed=stemmed), Terms(languages[1], stemmed=stemmed)
        source, target = (
            WordTerms(side, words, side.add_words(words), side_counts)
            for side, words, side_counts in zip(
                terms, map(Corpus.word_lines, corpora), counts, strict=True
            )
        )
        # The paper's methods keep to the user's entries.
        lexicon = not (options.no_lexicon or (dictionaries and not config and not model))
        given, entries, ranks = _entries(corpora, terms, dictionaries, model, lexicon)

        # Texts that are paged from disk are walked a side at a time, to halve the memory.
        at_once = 1 if any(is_paged(corpus.texts.ids) for corpus in corpora) else min(threads, 2)
        each, limits = threads // at_once, config.bags if config else None
        earlier = model.frequencies if model else (None, None)

        def bag(side: int) -> BagShards:
            own, other = ((source, target), (target, source))[side]
            unsounded = None
            if config and min(map(len, indexes)) > config.large_pool:
                links = entries.turned() if side else entries
                unsounded = _translatable(own, other, corpora[1 - side], links)
            return own.bags(corpora[side], indexes[side].rows, limits, each, unsounded)

        bags = list(parallel_map(bag, (0, 1), at_once))
        found = list(map(count_documents, bags, earlier))

        def finish(side: int) -> TermBags:
            if limits:
                bags[side] = prune(bags[side], found[side], found[1 - side], limits, each)
            return with_statistics(bags[side], terms[side], ranks[side], earlier[side])

        first, second = parallel_map(finish, (0, 1), at_once)
    return Prepared(
        corpora, keys, copies, foreign, indexes, (source, target), (first, second), entries, given,
        dictionaries, lexicon, ranks, config, threads,
    )  # fmt: skip


def _translatable(own: WordTerms, other: WordTerms, theirs: Corpus, links: TermLinks) -> Mask:
    """The words that the other side has, as they are or translated. Their sounds add only cost."""
    present, linked = np.zeros(len(other.terms), bool), np.zeros(len(own.terms), bool)
    present[other.word_terms] = True
    linked[links.source[present[links.target]]] = True
    return np.asarray(linked[own.word_terms] | (theirs.words.find(own.words) >= 0))


def _entries(
    corpora: tuple[Corpus, Corpus],
    terms: tuple[Terms, Terms],
    dictionaries: list[Dictionary],
    model: DocumentModel | None,
    lexicon: bool,
) -> tuple[TermLinks, TermLinks, tuple[Ranks, Ranks]]:
    """The user's links, all links, and the terms' ranks. A model brings its own lexicon."""
    known, vocabularies = list(map(len, terms)), (corpora[0].words, corpora[1].words)
    given = prior_links(dictionaries, terms, vocabularies, lexicon=False)
    if model:
        given = join_links([model.entries, given])
    entries = given
    if lexicon:
        built_in = model.built_in if model else builtin_links(terms, known)
        entries = join_links([given, overrule(built_in, given)])
    ranks = term_ranks(terms[0], lexicon and not model), term_ranks(terms[1], lexicon and not model)
    if model and lexicon:
        for own, stored in zip(ranks, model.ranks, strict=True):
            own[: len(stored)] = stored
    return given, entries, ranks
