"""The default method: retrieve, weigh and decode; freeze the sure pairs, learn, and go again."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from interlign.documents.config import AutoConfig
from interlign.documents.decode.posterior import decode
from interlign.documents.edges import DocIds, Edges
from interlign.documents.evidence import text
from interlign.documents.evidence.dates import date_evidence
from interlign.documents.evidence.stats import CorpusStats
from interlign.documents.learn import AdaptedLexicon, learn, with_pseudo_labels
from interlign.documents.methods.base import Method, Outcome
from interlign.documents.methods.cascade import pilot_labels, screen
from interlign.documents.model import DocumentModel
from interlign.documents.model_fitting import fit_auto_model, fit_dictionary
from interlign.documents.prepare import Prepared
from interlign.documents.retrieve import retrieve
from interlign.documents.retrieve.lexical import lexical_candidates
from interlign.documents.retrieve.literals import literal_candidates
from interlign.documents.retrieve.undated import undated_candidates
from interlign.documents.rounds import Evidence, Retriever, Round
from interlign.execution.progress import Advance, stage
from interlign.execution.runner import Runner
from interlign.options.align import MatchOptions


@dataclass(frozen=True)
class AutoMethod(Method):
    retrievers: tuple[Retriever, ...] = (lexical_candidates, undated_candidates, literal_candidates)
    evidence: tuple[Evidence, ...] = (date_evidence, text.TextEvidence())

    name = "auto"
    options = ("rank", "refine", "vocabulary")
    gives_probabilities = True

    def config(self, options: MatchOptions) -> AutoConfig:
        return options.config or AutoConfig()

    def run(
        self, prepared: Prepared, model: DocumentModel | None, options: MatchOptions, runner: Runner
    ) -> Outcome:
        rounds = _Rounds(
            self, prepared, model.adapted if model else None, self.config(options), runner
        )
        pairs = rounds.match()
        edges = pairs if options.top is None or not len(pairs) else rounds.rank(options.top)
        fit = partial(fit_auto_model, prepared, pairs, rounds.stats, model, options)
        dictionary = partial(fit_dictionary, prepared, pairs, rounds.stats, model)
        return Outcome(edges, rounds.tables, fit, dictionary)

    def further_inputs(self, prepared: Prepared) -> Iterable[Any]:
        """What added stages read besides the bags, so that a resumed job notices a change."""
        return ()


class _Rounds:
    def __init__(
        self,
        method: AutoMethod,
        prepared: Prepared,
        adapted: AdaptedLexicon | None,
        config: AutoConfig,
        runner: Runner,
    ) -> None:
        self._method, self._prepared, self._config, self._runner = method, prepared, config, runner
        self._adapted, self._learns = adapted, config.learns and adapted is None
        known = adapted and adapted.stats.at_most(config.model_pairs)
        self._memory: dict[str, Any] = {text.MODEL_STATS: known}
        self._sizes = len(prepared.bags[0]), len(prepared.bags[1])
        self.tables = adapted.applied_to(prepared.priors) if adapted else prepared.priors

    @property
    def stats(self) -> CorpusStats:
        return self._memory.get(text.STATS) or CorpusStats.none()

    def match(self) -> Edges:
        """The matching with the most right pairs to expect; scores are probabilities."""
        self._runner.identify(self._inputs())
        config, frozen, pairs = self._config, Edges.none(), Edges.none()
        learned_from, searched, first = 0, math.inf, 1
        if self._suits_cascade():
            pairs, is_final = self._cascade()
            if is_final:
                return pairs
            frozen = pairs[pairs.scores >= config.frozen_score]
            first = 2
        for number in range(first, config.rounds + 1):
            pools = frozen.others(*self._sizes)
            # Any first pairs are worth learning from, however few are sure.
            sure = int(np.count_nonzero(pairs.scores > config.sure_score)) + (len(pairs) > 0)
            grown = self._learns and sure > (1 + config.least_progress) * learned_from
            narrowed = sum(map(len, pools)) < (1 - 2 * config.least_progress) * searched
            if not all(map(len, pools)) or not (grown or narrowed):
                break
            large = min(map(len, pools)) > config.large_pool
            doubt = np.minimum(pairs.scores, 1 - pairs.scores).sum()
            if large and number > 2 and doubt < config.least_doubt * pairs.scores.sum():
                break
            if grown:
                self._learn(with_pseudo_labels(pairs, min(self._sizes), config))
                learned_from = sure
            count = config.large_pool_candidates if large else config.candidates
            fresh = self._round(f"Round {number}", pools, count)[1]
            pairs = frozen + fresh
            frozen += fresh[fresh.scores >= config.frozen_score]
            searched = sum(map(len, pools))
        return pairs

    def rank(self, count: int) -> Edges:
        """At least `count` candidates for each source document, with their probabilities."""
        pools = Edges.none().others(*self._sizes)
        return self._round("Ranking", pools, max(count, self._config.candidates))[0]

    def _suits_cascade(self) -> bool:
        """Other evidence may overrule the text, or pair documents that their text would not."""
        choices = [
            (ends - begins).sum() / max(len(ends), 1) for begins, ends in self._prepared.ranges
        ]
        undated = any((begins < ends).any() for begins, ends in self._prepared.undated_ranges)
        large = bool(min(choices) > self._config.large_pool)
        return large and not undated and self._method == AutoMethod()

    def _cascade(self) -> tuple[Edges, bool]:
        """The first round of large pools, and whether it leaves nothing for another."""
        config, pools = self._config, Edges.none().others(*self._sizes)
        count = config.cascade.candidates
        if self._learns:
            with stage("Pilot") as advance:
                labels = pilot_labels(self._start("Pilot", pools, count, advance))
            self._learn(labels)
        with stage("Screening", sum(self._sizes)) as advance:
            found = screen(self._start("Screening", pools, count, advance))
        pairs = self._round("Round 1", found.pools, count, found.candidates)[1]
        if (confirmed := found.confirmed(pairs, config)) is None:
            return pairs, False
        return confirmed, found.is_complete(pairs, config)

    def _learn(self, labels: Edges) -> None:
        self._adapted, self.tables = learn(
            self._prepared.priors, labels, self.stats, self._config, self._runner.threads
        )

    def _round(
        self, name: str, pools: tuple[DocIds, DocIds], count: int, *retrievers: Retriever
    ) -> tuple[Edges, Edges]:
        """The candidates with their probabilities, and the matching among them."""
        with stage(name, 2 * sum(map(len, pools))) as advance:
            state = self._start(name, pools, count, advance)
            edges = retrieve(state, retrievers or self._method.retrievers)
            if not len(edges):
                return Edges.none(), Edges.none()
            for evidence in self._method.evidence:
                edges.scores += evidence(state, edges)
            return decode(state, edges)

    def _start(
        self, name: str, pools: tuple[DocIds, DocIds], count: int, advance: Advance
    ) -> Round:
        learned = self._adapted.pairs if self._adapted else 0
        return Round(
            name, self._prepared, self.tables, pools, count, self._config, self._runner,
            advance, self._memory, learned,
        )  # fmt: skip

    def _inputs(self) -> Iterator[Any]:
        """All that decides the result."""
        stages = (*self._method.retrievers, *self._method.evidence)
        yield repr((self._config, [getattr(s, "__name__", type(s)) for s in stages]))
        yield text.WEIGHTS_FILE.read_bytes()
        yield from self._method.further_inputs(self._prepared)
        for table, ranges in zip(self.tables, self._prepared.ranges, strict=True):
            side = table.source
            for matrix in (side.bags, table.probabilities):
                yield from (matrix.data, matrix.indices, matrix.indptr)
            yield from (side.kinds, side.rates, side.sizes, table.support, *ranges)
            side.release()
        if self._adapted is not None:
            yield np.append(self._adapted.stats.sums, self._adapted.pairs)
