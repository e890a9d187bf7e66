"""The stages in order: read, choose the entrants, make features, run the method, name the pairs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from interlign.corpus.corpus import Corpus, read_corpus
from interlign.documents import methods, paper
from interlign.documents.boilerplate import trim_boilerplate
from interlign.documents.copies import Mask, find_copies
from interlign.documents.edges import Edges
from interlign.documents.features import Features, make_features
from interlign.documents.members import pair_leftovers, pair_members, rank_members
from interlign.documents.model import DocumentModel
from interlign.documents.places import find_places
from interlign.documents.result import Pairs, Result
from interlign.documents.roster import Roster, make_rosters
from interlign.documents.settings import Settings
from interlign.documents.summary import Summary, announce, summarise_side
from interlign.errors import InputError
from interlign.execution.runner import Runner
from interlign.execution.threads import parallel_map
from interlign.io.collections import Collection
from interlign.io.dictionaries import Dictionary
from interlign.io.tables.pairs import read_pairs
from interlign.lexicon.priors import Matrix
from interlign.text.terms import Bagger

_LIKELY = 0.5

Training = tuple[Collection, Collection, Any]


def align_collections(
    collections: tuple[Collection, Collection],
    dictionaries: list[Dictionary],
    model: DocumentModel | None,
    training: Training | None,
    settings: Settings,
    runner: Runner,
) -> Result:
    auto = settings.method == "auto"
    corpora = read_corpus(collections[0], runner), read_corpus(collections[1], runner)
    if auto:
        list(parallel_map(trim_boilerplate, corpora, runner.threads))
    else:
        paper.check_size(settings.method, *map(len, corpora))
    if settings.languages and settings.languages[0] == settings.languages[1]:
        copies = np.zeros(len(corpora[0]), bool), np.zeros(len(corpora[1]), bool)
    else:
        copies = find_copies(*corpora)
    window = None if settings.window is None else int(settings.window)
    enrol = partial(make_rosters, corpora, places=find_places(corpora, settings), window=window)
    rosters = enrol(copies)
    if model is not None:
        model = model.facing(corpora)
    features = make_features(
        corpora, rosters, dictionaries, settings.languages, model, auto, runner.threads
    )
    if auto:
        outcome = methods.run_auto(features, model, settings, runner)
    else:
        counts = partial(_training_counts, training, features, runner)
        outcome = methods.run_complete(features, model, counts, settings)

    ranks = None
    if settings.top is None:
        edges = pair_members(outcome.edges, rosters)
        if auto and settings.threshold < 0:
            edges = _pair_the_rest(edges, features, copies, enrol, settings, runner)
    else:
        edges, ranks = rank_members(outcome.edges, rosters, settings.top)
    all_scores, written = edges.scores, edges.scores >= settings.threshold
    edges, ranks = edges[written], None if ranks is None else ranks[written]

    unmatched = edges.others(*map(len, corpora))
    source, target = (
        summarise_side(features, side, int(copies[side].sum()), len(unmatched[side]))
        for side in (0, 1)
    )
    threshold = settings.threshold if np.isfinite(settings.threshold) else None
    summary = Summary(settings.method, threshold, len(edges), source, target)
    likely = np.count_nonzero(all_scores >= _LIKELY if auto else all_scores > 0)
    announce(summary, int(likely), bool(settings.fields))
    return Result(
        Pairs(_ids(corpora[0], edges.rows), _ids(corpora[1], edges.cols), edges.scores, ranks),
        _ids(corpora[0], unmatched[0]),
        _ids(corpora[1], unmatched[1]),
        summary,
        all_scores,
        edges,
        features,
        outcome.directions,
        outcome.model,
    )


def _pair_the_rest(
    pairs: Edges,
    features: Features,
    copies: tuple[Mask, Mask],
    enrol: Callable[[tuple[Mask, Mask]], tuple[Roster, Roster]],
    settings: Settings,
    runner: Runner,
) -> Edges:
    """For a minimum score of 0: add what pairs can be made, at a score of 0.

    A page that is hardly translated is better paired with its original than with a stranger.
    One that repeats a document of the other side word for word stays unpaired even so.
    """
    corpora = features.corpora
    exact = [
        copied & np.isin(own.hashes, other.hashes)
        for copied, own, other in zip(copies, corpora, corpora[::-1], strict=True)
    ]
    near = [copied & ~same for copied, same in zip(copies, exact, strict=True)]
    if near[0].any() or near[1].any():
        likely = pairs[pairs.scores >= _LIKELY]
        exact[0][likely.rows] = exact[1][likely.cols] = True
        rosters = enrol((exact[0], exact[1]))
        languages = features.terms[0].language, features.terms[0].language
        rest = make_features(corpora, rosters, [], languages, None, True, runner.threads)
        found = pair_members(
            methods.run_auto(rest, None, settings, Runner(runner.threads)).edges, rosters
        )
        found = found[(found.scores >= _LIKELY) & (near[0][found.rows] | near[1][found.cols])]
        found.scores[:] = 0
        pairs = pairs[~np.isin(pairs.rows, found.rows) & ~np.isin(pairs.cols, found.cols)] + found
    return pairs + pair_leftovers(pairs, features.rosters)


def _ids(corpus: Corpus, rows: np.typing.NDArray[np.int32]) -> list[Any]:
    return list(map(corpus.ids.__getitem__, rows.tolist()))


def _training_counts(
    training: Training | None, features: Features, runner: Runner
) -> tuple[Matrix, Matrix]:
    """The term counts of the known pairs, a row for each."""
    assert training is not None
    gold = read_pairs(training[2])
    counts = []
    for collection, keys, terms in zip(
        training[:2], (gold.source, gold.target), features.terms, strict=True
    ):
        corpus = read_corpus(collection, runner)
        row_of = {str(key): row for row, key in enumerate(corpus.ids)}
        for key in keys:
            if key not in row_of:
                raise InputError(
                    f"{collection.name}: the training pairs name {key!r}, which is not here"
                )
        texts = corpus.texts.select(np.array([row_of[key] for key in keys], int))
        words = corpus.word_lines()
        counts.append(Bagger(terms, words, terms.table.find(words))(texts, runner.threads).counts())
    return counts[0], counts[1]
