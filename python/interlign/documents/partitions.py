"""Groups past one machine's memory: fit a model on a sample, align each partition alone, merge.

The partitions follow from the groups' names and sizes alone, so the result does not depend on
the order of the input, its files, or where the tasks run.
"""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus, read_corpus
from interlign.corpus.shuffle import Shuffled, Subset, shuffle
from interlign.documents.edges import DocIds, Edges
from interlign.documents.explanation import Support
from interlign.documents.methods import METHODS
from interlign.documents.methods.base import Method, Outcome
from interlign.documents.model import DocumentModel
from interlign.documents.pipeline import (
    Matches,
    WholeRun,
    align_corpora,
    make_result,
    match,
    portable,
)
from interlign.documents.prepare import prepare
from interlign.documents.prepare.blocking import NOWHERE, SPAN, blocking_keys, group_key
from interlign.documents.result import Result, Run
from interlign.documents.summary import SideSummary
from interlign.execution.progress import hidden_stages, stage
from interlign.execution.runner import Arrays, Runner
from interlign.io.collections import Batch, Collection
from interlign.io.dictionaries import Dictionary
from interlign.options.align import MatchOptions

PARTITION_SIZE = 128_000_000
"""In characters, both sides together. A document counts for DOCUMENT_SIZE more."""
DOCUMENT_SIZE = 600
LEAST_PARTITIONS = 3
"""A smaller input is aligned whole."""
_BACKGROUND = 1000

_log = logging.getLogger("interlign")


@dataclass
class Partition:
    rows: list[DocIds]
    """Of each side, ascending."""
    size: int
    groups: int


@dataclass
class _Job:
    """What all partitions share."""

    dictionaries: list[Dictionary]
    options: MatchOptions
    model: DocumentModel | None
    method: Method


_Item = tuple[list[Subset], list[NDArray[np.int64]], int]
"""A partition's documents and blocking keys by side, and the threads for it."""


@dataclass
class PartitionedRun:
    corpora: tuple[Shuffled, Shuffled]
    frozen: DocumentModel
    sample: tuple[list[DocIds], list[NDArray[np.int64]]]
    """Its rows and their blocking keys."""
    job: _Job
    threads: int

    def model(self) -> DocumentModel:
        """The sample's, fitted again with the vectors that the partitions had no use for."""
        if self.job.model or not self.frozen.adapted:
            return self.frozen
        subsets = [
            side.subset(rows) for side, rows in zip(self.corpora, self.sample[0], strict=True)
        ]
        return _fit((subsets, self.sample[1], self.threads), self.job)[1]

    def dictionary(self) -> Dictionary:
        return self.frozen.dictionary

    def explain(self, rows: DocIds, cols: DocIds) -> list[list[Support]]:
        """These documents are prepared again, with enough others to show which words are rare."""
        source, target = (
            np.union1d(own, np.arange(min(len(side), _BACKGROUND)))
            for side, own in zip(self.corpora, (rows, cols), strict=True)
        )
        subsets = [self.corpora[0].subset(source), self.corpora[1].subset(target)]
        options, model = self.job.options, self.frozen
        none = np.zeros(len(source), bool), np.zeros(len(target), bool)
        with hidden_stages():
            corpora = _read((subsets, [side.astype(np.int64) for side in none], 1))
            prepared = prepare(
                corpora, [], model, options, self.job.method.config(options), 1, none
            )
        tables = model.adapted.applied_to(prepared.priors) if model.adapted else None
        run = WholeRun(prepared, Outcome(Edges.none(), tables, self.model))
        return run.explain(
            *(np.searchsorted(*r).astype(np.int32) for r in ((source, rows), (target, cols)))
        )


def align_collections(
    collections: tuple[Collection, Collection],
    dictionaries: list[Dictionary],
    options: MatchOptions,
    runner: Runner,
    model: DocumentModel | None = None,
    method: Method = METHODS["auto"],
) -> Result:
    """As `align_corpora`, but large inputs with groups are aligned in partitions."""
    if not (field := options.fields.get("group")):
        corpora = read_corpus(collections[0], runner), read_corpus(collections[1], runner)
        return align_corpora(corpora, dictionaries, options, runner, model, method)

    source, target = (shuffle(side, ByField(field), runner) for side in collections)
    keys = _blocking_keys((source, target), options)
    found = match_stored((source, target), keys, dictionaries, options, runner, model, method)
    del keys
    return make_result(*found, options, method)


@dataclass(frozen=True)
class ByField:
    name: str

    def __call__(self, batch: Batch) -> Iterator[str]:
        return map(group_key, batch.fields[self.name])


def read_stored(side: Shuffled, runner: Runner) -> Corpus:
    corpus = read_corpus(side.subset(np.arange(len(side))), runner)
    return replace(corpus, collection=side.collection, ids=list(side.ids))


def match_stored(
    sides: tuple[Shuffled, Shuffled],
    keys: tuple[NDArray[np.int64], ...],
    dictionaries: list[Dictionary],
    options: MatchOptions,
    runner: Runner,
    model: DocumentModel | None,
    method: Method,
    read: Callable[[Shuffled, Runner], Corpus] = read_stored,
) -> tuple[Matches, Run]:
    """As `match`; whole or in partitions. `read` may give a corpus that it has read before."""
    size = sum(int(side.sizes().sum()) + DOCUMENT_SIZE * len(side) for side in sides)
    partitions = plan(sides, keys) if size > LEAST_PARTITIONS * PARTITION_SIZE else []
    if len(partitions) < 2:
        source, target = (replace(read(sides[k], runner), keys=keys[k]) for k in (0, 1))
        model = model and model.facing((source, target))
        return match((source, target), dictionaries, options, runner, model, method)

    job = _Job(dictionaries, portable(options), model, method)
    _log.info("aligning in %d partitions", len(partitions))
    found, frozen = _align_partitions(sides, keys, partitions, job, runner)
    rows = [side.copy() for side in found[0][0].rows]
    sample = rows, [keys[k][rows[k]] for k in (0, 1)]
    return _merge(found, sides), PartitionedRun(sides, frozen, sample, job, runner.threads)


def plan(sides: tuple[Shuffled, Shuffled], keys: tuple[NDArray[np.int64], ...]) -> list[Partition]:
    """Largest first. Large groups stand alone, and the others are packed in the order of their
    hashes, which is that of the store. Groups that one side lacks are left out."""
    count = max(int(side.max()) for side in keys) // SPAN + 2
    groups = [np.where(side == NOWHERE, count - 1, side // SPAN) for side in keys]
    hashes, weights = np.zeros(count, np.uint64), []
    for side, own in zip(sides, groups, strict=True):
        hashes[own] = side.groups()
        weights.append(np.bincount(own, side.sizes() + DOCUMENT_SIZE, count).astype(np.int64))
    sizes = weights[0] + weights[1]
    order = np.flatnonzero((weights[0] * 1.0 * weights[1])[:-1])
    order = order[np.argsort(hashes[order], kind="stable")]
    large = sizes[order] > PARTITION_SIZE // 2
    small, total = order[~large], int(sizes[order[~large]].sum())
    bins = -(-total // PARTITION_SIZE)
    partition_of = np.full(count, -1, np.int32)
    partition_of[small] = (np.cumsum(sizes[small]) - sizes[small]) / max(total, 1) * bins
    partition_of[order[large]] = bins + np.arange(large.sum())

    rows = []
    for own in groups:
        numbers = partition_of[own]
        cuts = np.cumsum(np.bincount(numbers + 1, minlength=partition_of.max() + 2))
        rows.append(np.split(np.argsort(numbers, kind="stable").astype(np.int32), cuts)[1:-1])
    totals = np.bincount(partition_of[order], sizes[order]).astype(np.int64).tolist()
    members = np.bincount(partition_of[order]).tolist()
    partitions = map(Partition, map(list, zip(*rows, strict=True)), totals, members)
    return sorted((p for p in partitions if p.size), key=lambda partition: -partition.size)


def _blocking_keys(sides: tuple[Shuffled, Shuffled], options: MatchOptions) -> Any:
    """Made for the whole input, since it decides how dates are read and which groups are lone."""
    labels: Any = [
        SimpleNamespace(
            collection=side.collection, lines=side.lines, fields=side.fields(), keys=None
        )
        for side in sides
    ]
    return blocking_keys(labels, options)


def _align_partitions(
    sides: tuple[Shuffled, Shuffled],
    keys: tuple[NDArray[np.int64], ...],
    partitions: list[Partition],
    job: _Job,
    runner: Runner,
) -> tuple[list[tuple[Partition, Matches]], DocumentModel]:
    """The sample is the partition of most groups among those of a fair size. It comes first."""

    def items(chosen: list[Partition], threads: int) -> Iterator[_Item]:
        for rows in (partition.rows for partition in chosen):
            subsets = [sides[k].subset(rows[k], runner) for k in (0, 1)]
            yield subsets, [keys[k][rows[k]] for k in (0, 1)], threads

    fair = min(PARTITION_SIZE // 4, partitions[0].size)
    sample = max(partitions, key=lambda p: (p.size >= fair, p.groups, -p.size))
    threads = max(runner.cluster.workers().values()) if runner.cluster else runner.threads
    with stage("Aligning partitions", sum(p.size for p in partitions)) as advance:
        fit = job
        if job.method.gives_probabilities and not job.model:  # It aligns without the vectors.
            fit = replace(job, options=replace(job.options, rank=1))
        ((first, frozen),) = runner.with_threads(1).map(_fit, items([sample], threads), (fit,))
        found = [(sample, first)]
        advance(sample.size)
        job = replace(job, model=frozen, dictionaries=[])
        runner.identify(_inputs(sides, job))
        # To bound memory, partitions that one group makes large run one after the other.
        large = [p for p in partitions if p is not sample and p.size > 1.5 * PARTITION_SIZE]
        others = [p for p in partitions if p is not sample and p.size <= 1.5 * PARTITION_SIZE]
        for name, chosen, outer, inner in [
            ("large partition", large, runner.with_threads(1), threads),
            ("partition", others, runner, 1),
        ]:
            results = outer.map(_align, items(chosen, inner), (job,), name)
            for partition, arrays in zip(chosen, results, strict=True):
                found.append((partition, _restored(arrays, first)))
                advance(partition.size)
    return found, frozen


def _inputs(sides: tuple[Shuffled, Shuffled], job: _Job) -> Iterator[Any]:
    """All that decides the result."""
    yield from (side.digests() for side in sides)
    yield repr((job.options, job.method.name, PARTITION_SIZE))
    for dictionary in job.dictionaries:
        yield from (repr((dictionary.source, dictionary.target)), np.asarray(dictionary.weight))
    assert job.model
    with TemporaryDirectory() as folder:
        job.model.save(path := Path(folder, "model"))
        yield path.read_bytes()


def _read(item: _Item) -> tuple[Corpus, Corpus]:
    subsets, keys, threads = item
    source, target = (
        replace(read_corpus(subsets[k], Runner(threads)), keys=keys[k]) for k in (0, 1)
    )
    return source, target


def _fit(item: _Item, job: _Job) -> tuple[Matches, DocumentModel]:
    with hidden_stages():
        corpora, runner = _read(item), Runner(item[2])
        model = job.model and job.model.facing(corpora)
        matches, run = match(corpora, job.dictionaries, job.options, runner, model, job.method)
        return matches, run.model()


def _align(item: _Item, job: _Job) -> Arrays:
    with hidden_stages():
        runner = Runner(item[2])
        found, _ = match(_read(item), job.dictionaries, job.options, runner, job.model, job.method)
    sides = np.frombuffer(json.dumps(list(map(asdict, found.sides))).encode(), np.uint8)
    ranks = () if found.ranks is None else (found.ranks,)
    return sides, found.edges.rows, found.edges.cols, found.edges.scores, *ranks


def _restored(arrays: Arrays, like: Matches) -> Matches:
    sides = [SideSummary(**side) for side in json.loads(arrays[0].tobytes())]
    return Matches(Edges(*arrays[1:4]), None if like.ranks is None else arrays[4], sides)


def _merge(found: list[tuple[Partition, Matches]], sides: tuple[Shuffled, Shuffled]) -> Matches:
    edges = Edges(
        np.concatenate([p.rows[0][m.edges.rows] for p, m in found]),
        np.concatenate([p.rows[1][m.edges.cols] for p, m in found]),
        np.concatenate([m.edges.scores for _, m in found]),
    )
    ranked = [m.ranks for _, m in found if m.ranks is not None]
    ranks, best = np.concatenate(ranked) if ranked else None, edges.scores
    if ranks is not None:  # A document's candidates stay together, where its best one belongs.
        best = best[ranks == 1][np.cumsum(ranks == 1) - 1]
    order = np.argsort(-best, kind="stable")
    summaries = [_total([m.sides[k] for _, m in found], sides[k]) for k in (0, 1)]
    return Matches(edges[order], None if ranks is None else ranks[order], summaries)


def _total(parts: list[SideSummary], side: Shuffled) -> SideSummary:
    """Counts add up, and shares are averaged. All else is the sample's."""
    totals: dict[str, Any] = {}
    for name, first in vars(parts[0]).items():
        values = [getattr(part, name) for part in parts]
        if type(first) is int:
            totals[name] = sum(values)
        elif type(first) is float:
            totals[name] = float(np.average(values, weights=[part.documents for part in parts]))
        elif type(first) is list:
            totals[name] = [item for value in values for item in value]
        elif type(first) is dict:
            counts = sum(map(Counter, values), Counter[str]())
            totals[name] = dict(counts.most_common(max(map(len, values))))
    skipped, left_out = side.collection.skipped, len(side.collection.left_out)
    totals.update(documents=len(side), skipped=skipped, left_out=max(left_out - skipped, 0))
    return replace(parts[0], **totals)
