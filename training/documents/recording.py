"""Runs jobs with given weights, and keeps each round's candidates with their labels."""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from interlign.corpus.corpus import read_corpus
from interlign.documents.evidence.inputs import PairGraph
from interlign.documents.evidence.text import STATS, TextEvidence, pair_graph
from interlign.documents.methods import METHODS
from interlign.documents.pipeline import align_corpora
from interlign.execution.runner import Runner
from interlign.io.collections import open_collection
from interlign.io.dictionaries import read_dictionaries
from interlign.options.align import MatchOptions
from training.documents.jobs import Job, model_pairs, page


@dataclass
class Example:
    graph: PairGraph
    labels: np.ndarray


@dataclass(frozen=True)
class Recorder(TextEvidence):
    gold: tuple = ()
    examples: list = field(default_factory=list, repr=False)

    def __call__(self, state, edges):
        graph = pair_graph(state, edges)
        scores, stats = self.score(graph, 1)
        state.memory.setdefault(STATS, stats)
        kept = graph.best_edges(scores)
        self.examples.append(Example(graph.select(kept), self._labels(state.prepared, edges[kept])))
        return scores + graph.size_correction(slice(None))

    def _labels(self, prepared, edges):
        """Copies that stayed apart share their label."""
        documents = [{}, {}]
        for found, corpus, index in zip(documents, prepared.corpora, prepared.indexes, strict=True):
            for row, document in zip(
                index.members.ids.tolist(), index.member_documents.tolist(), strict=True
            ):
                found.setdefault(page(corpus.ids[row]), set()).add(document)
        gold = [
            a << 32 | b
            for s, t in self.gold
            for a in documents[0].get(s, ())
            for b in documents[1].get(t, ())
        ]
        true = np.isin(edges.rows.astype(np.int64) << 32 | edges.cols, gold)
        counts = [np.bincount(ends, true)[ends] for ends in (edges.rows, edges.cols)]
        return (true / np.maximum(np.maximum(*counts), 1)).astype(np.float32)


def run(job, text_evidence):
    """Align with this in place of the shipped text evidence."""
    auto, runner = METHODS["auto"], Runner(1)
    evidence = tuple(text_evidence if isinstance(e, TextEvidence) else e for e in auto.evidence)
    options = MatchOptions(rank=4, **job.options)
    corpora = tuple(
        read_corpus(
            open_collection(side, name="side", fields=list(options.fields.values())), runner
        )
        for side in job.sides()
    )
    dictionaries = read_dictionaries([job.dictionary] if job.dictionary else [])
    model = job.model_of and _model(job.model_of, text_evidence.weights)
    return align_corpora(
        corpora, dictionaries, options, runner, model, replace(auto, evidence=evidence)
    )


@cache
def _model(name, weights):
    return run(
        Job(model_pairs(name), {"languages": ("en", name[-2:])}), TextEvidence(weights)
    ).model


def record(job, weights):
    if not (job.task.source and job.task.target):
        return []
    recorder = Recorder(weights, tuple(job.task.gold))
    run(job, recorder)
    return [example for example in recorder.examples if len(example.labels)]
