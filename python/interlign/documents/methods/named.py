"""The default method with URLs and file names as further evidence. Only `mine` uses it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from interlign.documents.evidence.urls import order_duplicates, url_candidates, url_evidence
from interlign.documents.methods.auto import AutoMethod
from interlign.documents.methods.base import Outcome
from interlign.documents.model import DocumentModel
from interlign.documents.prepare import Prepared
from interlign.execution.runner import Runner
from interlign.options.align import MatchOptions


@dataclass(frozen=True)
class NamedMethod(AutoMethod):
    def run(
        self, prepared: Prepared, model: DocumentModel | None, options: MatchOptions, runner: Runner
    ) -> Outcome:
        if not all(any(corpus.urls) for corpus in prepared.corpora):
            return AutoMethod().run(prepared, model, options, runner)
        outcome = super().run(prepared, model, options, runner)
        order_duplicates(prepared, outcome.edges)
        return outcome

    def further_inputs(self, prepared: Prepared) -> Iterator[Any]:
        for corpus, index in zip(prepared.corpora, prepared.indexes, strict=True):
            yield from (repr((corpus.urls, corpus.alternates)), index.members.ids)


NAMED = NamedMethod((*AutoMethod.retrievers, url_candidates), (*AutoMethod.evidence, url_evidence))
