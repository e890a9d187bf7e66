"""The stages in order: prepare, run the method, and name the pairs."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from interlign.corpus.corpus import Corpus
from interlign.documents.decode.members import pair_leftovers, pair_members, rank_members
from interlign.documents.edges import DocIds, Edges
from interlign.documents.methods import METHODS
from interlign.documents.methods.base import METHOD_OPTIONS, Method
from interlign.documents.model import DocumentModel
from interlign.documents.prepare import Prepared, prepare
from interlign.documents.result import Pairs, Result
from interlign.documents.summary import Summary, announce, summarise_side
from interlign.errors import InputError
from interlign.execution.runner import Runner
from interlign.io.dictionaries import Dictionary
from interlign.options.align import MatchOptions

_LIKELY = 0.5


def choose_method(options: MatchOptions, model: DocumentModel | None) -> Method:
    """The method that the options name, if it has a use for all of them."""
    method = METHODS[options.method or (model.method if model else "auto")]
    if model and method.name != model.method:
        raise InputError(f"the model is of the method {model.method}, not {method.name}")
    for name in METHOD_OPTIONS:
        if getattr(options, name) is not None and (model or name not in method.options):
            users = ", ".join(other.name for other in METHODS.values() if name in other.options)
            raise InputError(f"{name} applies only to the methods {users}, without a model")
    if "train" in method.options and not (model or options.train):
        raise InputError(
            f"the method {method.name} needs train: a source, a target and their pairs"
        )
    if method.gives_probabilities and (options.min_score or 0) < 0:
        raise InputError(f"min_score must be a number from 0 to 1, not {options.min_score}")
    return method


def align_corpora(
    corpora: tuple[Corpus, Corpus],
    dictionaries: list[Dictionary],
    options: MatchOptions,
    runner: Runner,
    model: DocumentModel | None = None,
    method: Method = METHODS["auto"],
) -> Result:
    """`options.languages` are codes by now."""
    model = model and model.facing(corpora)
    prepared = prepare(
        corpora, dictionaries, model, options, method.config(options), runner.threads
    )
    outcome = method.run(prepared, model, options, runner)

    threshold = options.min_score or -math.inf
    if options.min_score is None and options.top is None and method.gives_probabilities:
        threshold = _LIKELY
    ranks = None
    if options.top is None:
        edges = pair_members(outcome.edges, prepared.indexes)
        if method.gives_probabilities and threshold < 0:
            edges = _pair_the_rest(edges, prepared, method, options)
    else:
        edges, ranks = rank_members(outcome.edges, prepared.indexes, options.top)
    all_scores, written = edges.scores, edges.scores >= threshold
    edges, ranks = edges[written], None if ranks is None else ranks[written]

    unmatched = edges.others(*map(len, corpora))
    source, target = (summarise_side(prepared, side, len(unmatched[side])) for side in (0, 1))
    summary = Summary(
        method.name, threshold if threshold >= -1 else None, len(edges), source, target
    )
    likely = np.count_nonzero(
        all_scores >= _LIKELY if method.gives_probabilities else all_scores > 0
    )
    announce(summary, int(likely), bool(options.fields))
    return Result(
        Pairs(_ids(corpora[0], edges.rows), _ids(corpora[1], edges.cols), edges.scores, ranks),
        _ids(corpora[0], unmatched[0]),
        _ids(corpora[1], unmatched[1]),
        summary,
        all_scores,
        edges,
        prepared,
        outcome,
    )


def _pair_the_rest(
    pairs: Edges, prepared: Prepared, method: Method, options: MatchOptions
) -> Edges:
    """For a minimum score of 0: add what pairs can be made, at a score of 0.

    A page that is hardly translated is better paired with its original than with a stranger.
    One that repeats a document of the other side word for word stays unpaired even so.
    """
    corpora = prepared.corpora
    exact = [
        copied & np.isin(own.hashes, other.hashes)
        for copied, own, other in zip(prepared.copies, corpora, corpora[::-1], strict=True)
    ]
    near = [copied & ~same for copied, same in zip(prepared.copies, exact, strict=True)]
    if near[0].any() or near[1].any():
        likely = pairs[pairs.scores >= _LIKELY]
        exact[0][likely.rows] = exact[1][likely.cols] = True
        options = replace(options, languages=(prepared.terms[0].language,) * 2, no_lexicon=True)
        threads = prepared.threads
        rest = prepare(corpora, [], None, options, prepared.config, threads, (exact[0], exact[1]))
        found = pair_members(method.run(rest, None, options, Runner(threads)).edges, rest.indexes)
        found = found[(found.scores >= _LIKELY) & (near[0][found.rows] | near[1][found.cols])]
        found.scores[:] = 0
        pairs = pairs[~np.isin(pairs.rows, found.rows) & ~np.isin(pairs.cols, found.cols)] + found
    return pairs + pair_leftovers(pairs, prepared.indexes)


def _ids(corpus: Corpus, rows: DocIds) -> list[Any]:
    return list(map(corpus.ids.__getitem__, rows.tolist()))
