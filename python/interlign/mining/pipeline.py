"""The stages in order: store the pages, route them by language, pair them, align sentences."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cache, partial
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus
from interlign.corpus.ids import Ids
from interlign.corpus.shuffle import Grouping, Shuffled, shuffle
from interlign.documents.edges import Edges
from interlign.documents.methods.named import NAMED
from interlign.documents.partitions import match_stored, read_stored
from interlign.documents.prepare.blocking import SPAN, UNDATED
from interlign.execution.progress import stage
from interlign.execution.runner import Runner
from interlign.execution.threads import parallel_map
from interlign.io.collections import Collection
from interlign.io.dictionaries import Dictionary
from interlign.mining.inputs import Language
from interlign.mining.result import MinedPair, MiningResult
from interlign.mining.routing import route
from interlign.options.align import MatchOptions
from interlign.options.mine import MineOptions
from interlign.sentences import pipeline as sentences
from interlign.sentences.corpus import SentenceCorpus, split_corpus

Found = TypeVar("Found")

SIDE_BY_SIDE_CHARACTERS = 100_000_000
"""Up to this size, the language pairs run side by side, as one pair cannot keep threads busy."""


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
    groups = np.unique(pages.groups(), return_inverse=True)[1]
    first = pages.only(first_rows := routes.rows(0))
    read_first, lock = cache(partial(read_stored, first, runner)), Lock()
    chosen: dict[str, Any] = {
        "min_score": options.min_score,
        "no_lexicon": options.no_lexicon,
        "seed": options.seed,
    }
    job = sentences.SentenceJob(**chosen)

    def read(side: Shuffled, runner: Runner) -> Corpus:
        if side is not first:
            return read_stored(side, runner)
        with lock:
            return read_first()

    def pair_pages(k: int, runner: Runner) -> Edges:
        """Pairs of rows of `pages`, with those whose score is too low."""
        rows, own = routes.rows(k + 1), dictionaries[k]
        if not np.isin(groups[rows], groups[first_rows]).any():
            return Edges.none()
        pair = MatchOptions(languages=(languages[0].code, languages[k + 1].code), **chosen)
        keys = tuple(groups[side] * SPAN + UNDATED for side in (first_rows, rows))
        found, _ = match_stored(
            (first, pages.only(rows)), keys, own, pair, runner, None, NAMED, read
        )
        return Edges.of(first_rows[found.edges.rows], rows[found.edges.cols], found.edges.scores)

    def align_sentences(k: int, runner: Runner) -> MinedPair:
        edges, rows = kept[k], np.sort(kept[k].cols)
        corpora = split_first, _split(pages, rows, languages[k + 1], runner)
        numbers = np.stack([paired.searchsorted(edges.rows), rows.searchsorted(edges.cols)])
        aligned = sentences.align_corpora(corpora, numbers, dictionaries[k], job, runner)
        return MinedPair.of(pages.ids, edges, found[k].scores, aligned)

    is_small = runner.cluster is None and pages.sizes().sum() <= SIDE_BY_SIDE_CHARACTERS
    each_pair = partial(_each_pair, len(dictionaries), runner, is_small)
    found = each_pair("Pairing pages", pair_pages)
    read_first.cache_clear()
    kept = [edges[edges.scores >= job.least_score] for edges in found]
    paired = np.unique(np.concatenate([edges.rows for edges in kept]))
    split_first = _split(pages, paired, languages[0], runner)
    pairs = each_pair("Pairing sentences", align_sentences)
    return MiningResult(pages, routes, [language.name for language in languages], pairs)


def _each_pair(
    count: int, runner: Runner, side_by_side: bool, name: str, task: Callable[[int, Runner], Found]
) -> list[Found]:
    results, threads = [], min(runner.threads, count) if side_by_side else 1
    with stage(name, count) as advance:
        for result in parallel_map(lambda k: task(k, copy(runner)), range(count), threads):
            results.append(result)
            advance(1)
    return results


def _split(
    pages: Shuffled, rows: NDArray[np.integer], language: Language, runner: Runner
) -> SentenceCorpus:
    ids = iter(Ids(pages.ids, rows))
    batches = (([next(ids) for _ in b.ids], b.prose) for b in pages.subset(rows).batches())
    return split_corpus(batches, language.code, language.name, False, runner)
