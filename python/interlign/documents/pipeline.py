"""The stages in order: prepare, run the method, and name the pairs."""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus
from interlign.documents.decode.members import pair_leftovers, pair_members, rank_members
from interlign.documents.edges import DocIds, Edges, is_in
from interlign.documents.explanation import Support, explain
from interlign.documents.methods import METHODS
from interlign.documents.methods.base import METHOD_OPTIONS, Method, Outcome
from interlign.documents.model import DocumentModel
from interlign.documents.near_duplicates import merge_near_duplicates
from interlign.documents.prepare import Prepared, prepare
from interlign.documents.result import Result, Run
from interlign.documents.summary import SideSummary, Summary, announce, summarise_side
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


@dataclass
class Matches:
    """Pairs of rows, best first, with those that the minimum score will turn away."""

    edges: Edges
    ranks: NDArray[np.int64] | None
    sides: list[SideSummary]


@dataclass
class WholeRun:
    """A run whose documents are all prepared at once."""

    prepared: Prepared
    outcome: Outcome

    @property
    def corpora(self) -> tuple[Corpus, Corpus]:
        return self.prepared.corpora

    def model(self) -> DocumentModel:
        return self.outcome.model()

    def dictionary(self) -> Dictionary:
        return self.outcome.dictionary() if self.outcome.dictionary else self.model().dictionary

    def explain(self, rows: DocIds, cols: DocIds) -> list[list[Support]]:
        tables, (source, target) = self.outcome.tables or self.prepared.priors, self._documents
        pairs = zip(source[rows].tolist(), target[cols].tolist(), strict=True)
        return [explain(self.prepared, tables, pair) if min(pair) >= 0 else [] for pair in pairs]

    @cached_property
    def _documents(self) -> list[NDArray[np.int64]]:
        """For each side, the distinct document of each row; -1 for empty documents and copies."""
        found = [np.full(len(corpus), -1) for corpus in self.corpora]
        for documents, index in zip(found, self.prepared.indexes, strict=True):
            documents[index.members.ids] = index.member_documents
        return found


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
    matches, run = match(corpora, dictionaries, options, runner, model, method)
    return make_result(matches, run, options, method)


def match(
    corpora: tuple[Corpus, Corpus],
    dictionaries: list[Dictionary],
    options: MatchOptions,
    runner: Runner,
    model: DocumentModel | None,
    method: Method,
) -> tuple[Matches, WholeRun]:
    options = portable(options)
    prepared = prepare(
        corpora, dictionaries, model, options, method.config(options), runner.threads
    )
    if prepared.config:
        prepared = merge_near_duplicates(prepared, prepared.config)
    outcome, ranks = method.run(prepared, model, options, runner), None
    if options.top is None:
        edges = pair_members(outcome.edges, prepared.indexes)
        if method.gives_probabilities and _threshold(options, method) < 0:
            edges = _pair_the_rest(edges, prepared, method, options)
    else:
        edges, ranks = rank_members(outcome.edges, prepared.indexes, options.top)
    sides = [summarise_side(prepared, side, 0) for side in (0, 1)]
    return Matches(edges, ranks, sides), WholeRun(prepared, outcome)


def make_result(matches: Matches, run: Run, options: MatchOptions, method: Method) -> Result:
    scores, threshold = matches.edges.scores, _threshold(options, method)
    written = scores >= threshold
    edges, ranks = matches.edges[written], None if matches.ranks is None else matches.ranks[written]
    source, target = (
        replace(side, unmatched=len(rows))
        for side, rows in zip(matches.sides, edges.others(*map(len, run.corpora)), strict=True)
    )
    summary = Summary(
        method.name, threshold if threshold >= -1 else None, len(edges), source, target
    )
    likely = np.count_nonzero(scores >= _LIKELY if method.gives_probabilities else scores > 0)
    announce(summary, int(likely), bool(options.fields))
    return Result(summary, scores, edges, ranks, run)


def portable(options: MatchOptions) -> MatchOptions:
    """Only what decides the pairs: no inputs, outputs or connections, so that it pickles."""
    kept = {field.name: getattr(options, field.name) for field in fields(MatchOptions)}
    kept.update(scheduler=None, work_dir=None, threads=None)
    return MatchOptions(**kept)


def _threshold(options: MatchOptions, method: Method) -> float:
    if options.min_score is None and options.top is None and method.gives_probabilities:
        return _LIKELY
    return options.min_score or -math.inf


def _pair_the_rest(
    pairs: Edges, prepared: Prepared, method: Method, options: MatchOptions
) -> Edges:
    """For a minimum score of 0: add what pairs can be made, at a score of 0.

    A page that is hardly translated is better paired with its original than with a stranger.
    One that repeats a document of the other side word for word stays unpaired even so.
    """
    corpora = prepared.corpora
    exact = [
        copied & is_in(own.hashes, other.hashes)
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
