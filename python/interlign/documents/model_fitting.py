"""Makes a model from a finished run, without the words that could point to a single document."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign.documents.config import AutoConfig
from interlign.documents.edges import Edges
from interlign.documents.evidence.stats import CorpusStats
from interlign.documents.explanation import learned_dictionary
from interlign.documents.learn import AdaptedLexicon, learn
from interlign.documents.model import DocumentModel
from interlign.documents.prepare import Prepared
from interlign.documents.subspace import RANK, Projection, Weighting, shared_subspace
from interlign.execution.progress import stage
from interlign.io.dictionaries import Dictionary
from interlign.lexicon import builtin
from interlign.lexicon.bags import Frequencies, make_room
from interlign.lexicon.priors import TermLinks, builtin_links, join_links
from interlign.lexicon.table import ExpectedCounts, scale_rows
from interlign.lexicon.vectors import DIMENSIONS, MOST_DIMENSIONS, builtin_glossary
from interlign.options.align import MatchOptions
from interlign.text.sounds import SOUND_TERMS
from interlign.text.stem_rules import StemRules
from interlign.text.terms import Terms
from interlign.text.words import from_lines, normalise, split, to_lines

Mask = NDArray[np.bool_]

LEAST_DOCUMENTS = 5
"""A model keeps nothing that it learned about a word or a sound in fewer documents."""

# Bounds on the memory of the default method's subspace.
_SUBSPACE_WORDS, _SUBSPACE_PAIRS = 30_000, 50_000
_GLOSSED_RANK = 64
"""Beside the glosses. Vectors of at most RANK dimensions are the subspace alone."""
_DOCUMENTS_AT_ONCE = 5000


def fit_auto_model(
    prepared: Prepared,
    pairs: Edges,
    stats: CorpusStats,
    given: DocumentModel | None,
    options: MatchOptions,
) -> DocumentModel:
    if given:
        return extended(given, prepared)
    dimensions = min(options.rank or DIMENSIONS, MOST_DIMENSIONS)
    adapted, glossed = _adapted(prepared, pairs, stats), dimensions > RANK
    with stage("Subspace"):
        projections = _subspace(prepared, pairs, _GLOSSED_RANK if glossed else dimensions, options)
    model = make_model("auto", prepared, projections, adapted)
    if glossed:
        model.gloss_size = dimensions - model.dimensions
        if prepared.uses_lexicon and builtin.links_languages(model.languages):
            model.topics = builtin.lemma_vectors().astype(np.int8)
            model.topic_rows = _topic_rows(model.terms[0]), _topic_rows(model.terms[1])
    return model


def _topic_rows(terms: Terms) -> NDArray[np.int32]:
    """For each term, that of its likeliest English lemma."""
    glossary = builtin_glossary(terms.language)
    links = glossary.glosses.tocoo()
    order = np.lexsort((-links.data, links.row))
    best = order[np.diff(links.row[order], prepend=-1) > 0]
    rows = np.full(len(glossary.terms) + 1, -1, np.int32)
    rows[links.row[best]] = glossary.topic_rows[links.col[best]]
    return rows[glossary.terms.table.find(terms.lines())]


def fit_dictionary(
    prepared: Prepared, pairs: Edges, stats: CorpusStats, given: DocumentModel | None
) -> Dictionary:
    """All the translations that the pairs bear out, where a model has only the common words'."""
    if given:
        return given.dictionary
    words = [np.flatnonzero(side.word_counts) for side in prepared.vocabularies]
    return learned_dictionary(prepared, _adapted(prepared, pairs, stats), words)


def _adapted(prepared: Prepared, pairs: Edges, stats: CorpusStats) -> AdaptedLexicon:
    config = prepared.config or AutoConfig()
    return learn(prepared.priors, pairs, stats, config, prepared.threads)[0]


def make_model(
    method: str,
    prepared: Prepared,
    projections: tuple[Projection, Projection],
    adapted: AdaptedLexicon | None = None,
) -> DocumentModel:
    # The whole lexicon goes in: the part that the texts needed would give their words away.
    terms = prepared.terms[0].copy(), prepared.terms[1].copy()
    built_in = builtin_links(terms, whole=True) if prepared.uses_lexicon else join_links([])
    words = [_common_words(prepared, side) for side in (0, 1)]
    common, frequencies, ranks = [], [], []
    for side, seen in enumerate(bags.frequencies for bags in prepared.bags):
        common.append(seen.counts >= LEAST_DOCUMENTS)
        frequencies.append(Frequencies(seen.counts * common[-1], seen.documents))
        ranks.append(builtin.term_ranks(terms[side], prepared.uses_lexicon))
    dictionary = Dictionary([], [], np.empty(0, np.float32))
    if adapted:
        forward, backward = (_only(adapted.learned[k], common[k], common[1 - k]) for k in (0, 1))
        adapted = replace(adapted, learned=(forward, backward))
        dictionary = learned_dictionary(prepared, adapted, words)
    model = DocumentModel(
        method,
        terms,
        prepared.given_entries,
        built_in,
        (ranks[0], ranks[1]),
        (np.empty(0, np.int32), np.empty(0, np.int32)),
        np.empty((1, 0), np.int8),
        (frequencies[0], frequencies[1]),
        projections,
        adapted,
        dictionary,
    )
    model = _restricted(model, [np.flatnonzero(side[:-SOUND_TERMS]) for side in common])
    for side, kept in enumerate(model.terms):
        if kept.algorithm:
            kept.rules = _stem_rules(
                prepared, kept, prepared.corpora[side].words.select(words[side])
            )
    return model


def extended(model: DocumentModel, prepared: Prepared) -> DocumentModel:
    """The model that a run was given, with the run's further dictionaries."""
    if not prepared.dictionaries:
        return model
    wider = replace(model, terms=prepared.terms, entries=prepared.given_entries)
    return _restricted(wider, [np.arange(len(side)) for side in model.terms])


def _common_words(prepared: Prepared, side: int) -> NDArray[np.intp]:
    """The corpus's words that are, in that very form, in enough distinct documents."""
    corpus, rows = prepared.corpora[side], prepared.indexes[side].rows
    counts = np.zeros(len(corpus.words), np.int64)
    for start in range(0, len(rows), _DOCUMENTS_AT_ONCE):
        texts = corpus.texts.select(rows[start : start + _DOCUMENTS_AT_ONCE])
        arrays = np.ones(len(texts.ids), bool), texts.ids, texts.offsets
        # Transposing sorts by counting, which brings each document's repeats together.
        by_word = sparse.csr_array(arrays, shape=(len(texts), len(counts))).tocsc()
        by_word.sum_duplicates()
        counts += np.diff(by_word.indptr)
    return np.flatnonzero(counts >= LEAST_DOCUMENTS)


def _only(learned: ExpectedCounts, rows: Mask, columns: Mask) -> ExpectedCounts:
    counts = scale_rows(learned.counts, rows.astype(np.float32)).copy()
    counts.data *= columns[counts.indices]
    counts.eliminate_zeros()
    return ExpectedCounts(counts, learned.totals * rows)


def _stem_rules(prepared: Prepared, terms: Terms, common_words: bytes) -> StemRules:
    """Exact for the common words, the lexicon's and the dictionaries'."""
    columns = [column for d in prepared.dictionaries for column in (d.source, d.target)]
    given = b"".join(normalise(split(column, whole_runs=False).strings) for column in columns)
    found = terms.find_words(given) >= 0
    words = common_words + to_lines(np.array(from_lines(given), object)[found])
    if builtin.covers(terms.language):
        words += builtin.entries(terms.language, True).words
    words = to_lines(dict.fromkeys(from_lines(words)))
    return StemRules.fit(words, terms.stems(words))


def _restricted(model: DocumentModel, wanted: list[NDArray[np.intp]]) -> DocumentModel:
    """Keep these terms and those of the dictionaries, sorted: their order tells of the texts."""
    links = join_links([model.entries, model.built_in])
    terms, kept, numbers, sounded = [], [], [], []
    for old, ids, ends in zip(model.terms, wanted, (links.source, links.target), strict=True):
        ids = np.union1d(ids, ends)
        parts = old.parts(ids).ids
        ids = np.union1d(ids, parts[parts >= 0])
        kept.append(ids[np.argsort(np.array(from_lines(old.table.select(ids)), object))])
        terms.append(old.copy(kept[-1]))
        numbers.append(np.full(len(old), -1, np.int32))
        numbers[-1][kept[-1]] = np.arange(len(ids))
        sounded.append(np.concatenate([kept[-1], len(old) + np.arange(SOUND_TERMS)]))
    sizes = [len(old) + SOUND_TERMS for old in model.terms]

    def renumbered(links: TermLinks) -> TermLinks:
        source, target = numbers[0][links.source], numbers[1][links.target]
        order = np.lexsort((target, source))
        return TermLinks(source[order], target[order], links.weight[order])

    def by_term(values: Any, missing: float) -> Any:
        return tuple(
            np.append(v, v.dtype.type(missing))[ids.clip(max=len(v))]
            for v, ids in zip(values, kept, strict=True)
        )

    frequencies, projections, learned = [], [], []
    for side, (seen, project) in enumerate(zip(model.frequencies, model.projections, strict=True)):
        counts = make_room(seen.counts, sizes[side])[sounded[side]]
        frequencies.append(Frequencies(counts, seen.documents))
        new = numbers[side][project.weighting.terms]
        rows = np.argsort(new)[np.count_nonzero(new < 0) :]
        weighting = replace(project.weighting, terms=new[rows], idf=project.weighting.idf[rows])
        projections.append(replace(project, weighting=weighting, matrix=project.matrix[rows]))
        if model.adapted:
            wide = model.adapted.learned[side].widened((sizes[side], sizes[1 - side]))
            narrow = wide.counts[sounded[side]][:, sounded[1 - side]].sorted_indices()
            learned.append(ExpectedCounts(narrow, wide.totals[sounded[side]]))
    return replace(
        model,
        terms=(terms[0], terms[1]),
        entries=renumbered(model.entries),
        built_in=renumbered(model.built_in),
        ranks=by_term(model.ranks, builtin.UNLISTED_RANK),
        topic_rows=by_term(model.topic_rows, -1),
        frequencies=(frequencies[0], frequencies[1]),
        projections=(projections[0], projections[1]),
        adapted=model.adapted and replace(model.adapted, learned=(learned[0], learned[1])),
    )


def _subspace(
    prepared: Prepared, pairs: Edges, rank: int, options: MatchOptions
) -> tuple[Projection, Projection]:
    """The paper's subspace, from the default method's pairs."""
    pairs = pairs[pairs.scores > 0.5]
    pairs = pairs[:: len(pairs) // _SUBSPACE_PAIRS + 1]
    weightings, vectors = [], []
    for side, rows in zip(prepared.bags, (pairs.rows, pairs.cols), strict=True):
        found = side.frequencies.counts[: side.first_sound]
        ranked = np.argsort(-found, kind="stable")[: np.count_nonzero(found >= LEAST_DOCUMENTS)]
        size = len(ranked) if options.vocabulary == "all" else options.vocabulary
        terms = np.sort(ranked[: int(size or _SUBSPACE_WORDS)])
        idf = np.log((side.frequencies.documents + 1) / found[terms])
        weightings.append(Weighting(terms.astype(np.int32), idf.astype(np.float32), True))
        vectors.append(weightings[-1](side.bags.select(rows).counts()))
    factors = [vectors[0].T, scale_rows(vectors[1], pairs.scores)]
    u, v = shared_subspace(
        factors, rank, refinements=options.refine or 0, seed=options.seed, threads=prepared.threads
    )
    return Projection(weightings[0], u), Projection(weightings[1], v)
