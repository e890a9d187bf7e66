"""The stages in order: store the pages, route them by language, pair them, align sentences."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.shuffle import Grouping, Shuffled, shuffle
from interlign.documents.edges import Edges
from interlign.documents.methods.named import NAMED
from interlign.documents.partitions import match_stored, read_stored
from interlign.documents.prepare.blocking import SPAN, UNDATED
from interlign.execution.progress import stage
from interlign.execution.runner import Runner
from interlign.io.collections import Collection
from interlign.io.dictionaries import Dictionary
from interlign.mining.inputs import Language
from interlign.mining.result import MinedPair, MiningResult
from interlign.mining.routing import Routes, route
from interlign.options.align import MatchOptions
from interlign.options.mine import MineOptions
from interlign.sentences import pipeline as sentences
from interlign.sentences.corpus import SentenceCorpus, split_corpus


def run(
    collection: Collection,
    grouping: Grouping,
    languages: Sequence[Language],
    dictionaries: Sequence[list[Dictionary]],
    options: MineOptions,
    runner: Runner,
) -> MiningResult:
    """`dictionaries` has a list for each language but the first."""
    pages = shuffle(collection, grouping, runner, prose=True)
    routes = route(pages, [language.locale for language in languages], runner)
    job = sentences.SentenceJob(
        min_score=options.min_score, no_lexicon=options.no_lexicon, seed=options.seed
    )
    with stage("Mining", 2 * len(dictionaries)) as advance:
        found = []
        for edges in _pair_pages(pages, routes, languages, dictionaries, options, runner):
            found.append(edges)
            advance(1)
        kept = [edges[edges.scores >= job.least_score] for edges in found]

        first_rows = np.unique(np.concatenate([edges.rows for edges in kept]))
        first, pairs = _split(pages, first_rows, languages[0], runner), []
        for language, own, edges, every in zip(
            languages[1:], dictionaries, kept, found, strict=True
        ):
            rows = np.sort(edges.cols)
            corpora = first, _split(pages, rows, language, runner)
            numbers = np.stack([first_rows.searchsorted(edges.rows), rows.searchsorted(edges.cols)])
            aligned = sentences.align_corpora(corpora, numbers, own, job, runner)
            pairs.append(MinedPair.of(pages.ids, edges, every.scores, aligned))
            advance(1)
    return MiningResult(pages, routes, [language.name for language in languages], pairs)


def _pair_pages(
    pages: Shuffled,
    routes: Routes,
    languages: Sequence[Language],
    dictionaries: Sequence[list[Dictionary]],
    options: MineOptions,
    runner: Runner,
) -> Iterator[Edges]:
    """For each language but the first, pairs of rows of `pages`, with those of too low a score."""
    groups = np.unique(pages.groups(), return_inverse=True)[1]
    keys, source_rows = groups * SPAN + UNDATED, routes.rows(0)
    source, read = pages.only(source_rows), lru_cache(2)(read_stored)
    for place, own in enumerate(dictionaries, 1):
        rows = routes.rows(place)
        if not np.isin(groups[rows], groups[source_rows]).any():
            yield Edges.none()
            continue
        pair = MatchOptions(
            languages=(languages[0].code, languages[place].code),
            min_score=options.min_score,
            no_lexicon=options.no_lexicon,
            seed=options.seed,
        )
        sides, blocks = (source, pages.only(rows)), (keys[source_rows], keys[rows])
        edges = match_stored(sides, blocks, own, pair, runner, None, NAMED, read)[0].edges
        yield Edges.of(source_rows[edges.rows], rows[edges.cols], edges.scores)


def _split(
    pages: Shuffled, rows: NDArray[np.integer], language: Language, runner: Runner
) -> SentenceCorpus:
    ids = (pages.ids[row] for row in rows.tolist())
    batches = (([next(ids) for _ in b.ids], b.prose) for b in pages.subset(rows).batches())
    return split_corpus(batches, language.code, language.name, False, runner)
