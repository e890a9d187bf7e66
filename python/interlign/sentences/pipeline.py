"""From split corpora and their document pairs to sentence pairs: learn, then align batches."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.store import Selection
from interlign.execution.progress import stage
from interlign.execution.runner import Runner
from interlign.io.dictionaries import Dictionary
from interlign.io.languages import language_pair
from interlign.lexicon import builtin
from interlign.nn import Weights
from interlign.options.align import MatchOptions
from interlign.options.sentences import SentenceOptions
from interlign.sentences.cleaning import LanguageCheck, SeenHashes, Verdict, judge
from interlign.sentences.config import SentenceConfig
from interlign.sentences.corpus import SentenceCorpus
from interlign.sentences.features import Featuriser, SentenceBatch
from interlign.sentences.learning import Learner
from interlign.sentences.model import COMPARABLE, Beads, SentenceModel
from interlign.sentences.piles import is_ordered, match_sentences, rescore
from interlign.sentences.priors import LinkKinds, find_links, link_tables
from interlign.sentences.result import SPAN, BatchText, SentenceAlignment
from interlign.sentences.weights import default_weights

MIN_SCORE = 0.5
LEFT_OUT = {
    "low_score": "with a low score",
    "no_words": "without words",
    "copy": "untranslated copies",
    "wrong_language": "in the wrong language",
    "repeat": "repeats",
}
"""How the summary and the report name the keys of `SentenceAlignment.left_out`."""

_CHECKED_SENTENCES = 1500

_log = logging.getLogger("interlign")


@dataclass(frozen=True)
class SentenceJob:
    """The choices that shape a result; see SentenceOptions."""

    mode: str = "auto"
    min_score: float | None = None
    keep_all: bool = False
    no_lexicon: bool = False
    seed: int = 0
    monolingual: bool = False
    """Whether the user named one language twice, so that equal sides are pairs."""
    config: SentenceConfig = field(default_factory=SentenceConfig)
    weights: Weights | None = field(default=None, repr=False)
    """Default: the shipped ones."""

    @property
    def least_score(self) -> float:
        return MIN_SCORE if self.min_score is None else self.min_score

    @classmethod
    def of(cls, options: SentenceOptions) -> "SentenceJob":
        codes = language_pair(options.languages)
        chosen = options.mode, options.min_score, options.keep_all, options.no_lexicon
        return cls(*chosen, options.seed, codes is not None and codes[0] == codes[1])


class BatchAligner(NamedTuple):
    """All that a task needs beside its batch."""

    sides: list[Featuriser]
    model: SentenceModel | None
    """None if all pairs are piles."""
    checks: list[LanguageCheck]
    job: SentenceJob


def align_corpora(
    corpora: Sequence[SentenceCorpus],
    documents: NDArray[np.int64],
    dictionaries: Sequence[Dictionary],
    job: SentenceJob,
    runner: Runner,
) -> SentenceAlignment:
    """`documents` has, for each side and pair, the number of its document in the corpus."""
    result = SentenceAlignment(corpora, job.least_score)
    if not documents.size:
        return result
    counts = [corpus.sentence_counts(own) for corpus, own in zip(corpora, documents, strict=True)]
    result.sentence_counts = int(counts[0].sum()), int(counts[1].sum())
    sizes = np.add(*(corpora[k].texts.lengths("text", documents[k]) for k in (0, 1)))
    config, sides = job.config, list(map(Featuriser, corpora))
    with stage("Linking words"):
        links = find_links(
            corpora, sides, dictionaries, not job.no_lexicon, config.least_cognate, runner.threads
        )

    piles: dict[int, Beads] = {}
    large = (np.minimum(*counts) > config.pile_sentences) & (job.mode != "monotone")
    for pair in np.flatnonzero(large).tolist():
        own = documents[:, pair : pair + 1]
        if found := _mine_pile(corpora, own, sides, links, dictionaries, job, runner):
            piles[pair] = found

    with stage("Learning translations"):
        by_content = np.lexsort([np.take(corpora[k].hashes, documents[k]) for k in (0, 1)])
        order = np.random.default_rng(job.seed).permutation(by_content)
        order = order[~np.isin(order, list(piles))]
        chosen = order[np.cumsum(sizes[order]) - sizes[order] < config.sample_bytes]
        aligner = _learn(corpora, documents[:, chosen], sides, links, job, runner.threads)

    runner.identify(_fingerprint(corpora, documents, dictionaries, job))
    alone = np.isin(np.arange(len(sizes)), list(piles))
    full = np.diff((np.cumsum(sizes) - sizes) // config.batch_bytes) > 0
    cuts = np.flatnonzero(full | alone[1:] | alone[:-1]) + 1
    batches, seen = np.split(documents, cuts, axis=1), SeenHashes()
    threads = 1
    if runner.cluster is None and (len(batches) == 1 or sizes.max() > job.config.batch_bytes):
        # A long document gets every thread, and stays where Ctrl-C reaches it.
        runner = runner.local()
        threads, runner.threads = runner.threads, 1
    mined = map(piles.get, [0, *cuts.tolist()])
    items = zip((_select(corpora, batch, runner) for batch in batches), mined, strict=True)
    with stage("Aligning sentences", documents.shape[1]) as advance:
        aligned = runner.map(_align_batch, items, (aligner, threads), "sentences")
        for batch, (spans, hashes, kinds) in zip(batches, aligned, strict=True):
            if not job.keep_all:
                spans, kept = spans.copy(), np.flatnonzero(spans["verdict"] == Verdict.KEPT)
                spans["verdict"][kept[seen.add(hashes[kept])]] = Verdict.REPEAT
            result._append(batch, spans, kinds)
            advance(batch.shape[1])
    return result


def _mine_pile(
    corpora: Sequence[SentenceCorpus],
    documents: NDArray[np.int64],
    sides: list[Featuriser],
    links: LinkKinds,
    dictionaries: Sequence[Dictionary],
    job: SentenceJob,
    runner: Runner,
) -> Beads | None:
    """The pairs of one large document pair, unless its sentences are in order."""
    batches = [sides[k].read(corpora[k], documents[k]) for k in (0, 1)]
    ordered = job.mode == "auto" and is_ordered(sides, links, batches)
    if ordered:
        return None
    tables, weights = link_tables(sides, links, batches), job.weights or default_weights()
    config = replace(job.config, first_trust=job.config.pile_trust)
    learner = Learner(sides, tables, batches, weights, config, runner.threads)
    if ordered is None and learner.trial(job.mode)[2].kinds[0] != COMPARABLE:
        return None
    from interlign.documents.config import AutoConfig

    model = learner.estimate(Beads.none(), 0.0, config)
    texts = [
        list(filter(None, BatchText(c.texts.take("text", own), c.language).sentences))
        for c, own in zip(corpora, documents, strict=True)
    ]
    languages = [corpus.language for corpus in corpora]
    informed = len(links.built_in.weight) > 0
    search = AutoConfig(rounds=config.pile_rounds) if informed else None
    options = MatchOptions(
        languages=languages, no_lexicon=job.no_lexicon, seed=job.seed, config=search
    )
    return rescore(
        match_sentences(texts, dictionaries, options, runner), model, batches, runner.threads
    )


def _learn(
    corpora: Sequence[SentenceCorpus],
    documents: NDArray[np.int64],
    sides: list[Featuriser],
    links: LinkKinds,
    job: SentenceJob,
    threads: int,
) -> BatchAligner:
    """From a sample of the document pairs."""
    sample, model = [sides[k].read(corpora[k], documents[k]) for k in (0, 1)], None
    if documents.size:
        tables, weights = link_tables(sides, links, sample), job.weights or default_weights()
        model = Learner(sides, tables, sample, weights, job.config, threads).learn(job.mode)
    checks = [_language_check(corpora, k, documents[k], sample[k], job) for k in (0, 1)]
    return BatchAligner(sides, model, checks, job)


def _language_check(
    corpora: Sequence[SentenceCorpus],
    side: int,
    documents: NDArray[np.int64],
    sample: SentenceBatch,
    job: SentenceJob,
) -> LanguageCheck:
    corpus, count = corpora[side], len(sample.lengths)
    rows, texts = np.zeros(0, np.int64), []
    if count > 2 * _CHECKED_SENTENCES and not job.keep_all:
        rows = np.arange(0, count, count // _CHECKED_SENTENCES)
        text = BatchText(corpus.texts.take("text", documents), corpus.language)
        lines = (
            text.documents[np.searchsorted(sample.documents, rows, "right") - 1]
            + sample.numbers[rows]
        )
        texts = text.joined(lines, lines)
    return LanguageCheck.learn(corpus, corpora[1 - side], sample.words.select(rows), texts)


def _fingerprint(
    corpora: Sequence[SentenceCorpus],
    documents: NDArray[np.int64],
    dictionaries: Sequence[Dictionary],
    job: SentenceJob,
) -> Iterator[Any]:
    yield from (repr(job), documents)
    for corpus in corpora:
        yield from corpus.fingerprint()
    for dictionary in dictionaries:
        yield from ("\n".join(dictionary.source), "\n".join(dictionary.target), dictionary.weight)


def _select(
    corpora: Sequence[SentenceCorpus], documents: NDArray[np.int64], runner: Runner
) -> list[list[Selection]]:
    """For each side, the text, sentences and words of a batch."""
    sides = [
        [c.texts.select("text", own), *(c.tokens.select(n, own) for n in ("sentences", "words"))]
        for c, own in zip(corpora, documents, strict=True)
    ]
    return sides if runner.cluster is None else [[s.detached() for s in side] for side in sides]


def _align_batch(
    item: tuple[list[list[Selection]], Beads | None], aligner: BatchAligner, threads: int
) -> tuple[NDArray[Any], NDArray[np.uint64], NDArray[np.uint8]]:
    """The spans, a hash of each one's texts, and the kind of each document pair."""
    (selections, beads), job, checks = item, aligner.job, aligner.checks
    batches = [
        side(own[1].load(), own[2].load())
        for side, own in zip(aligner.sides, selections, strict=True)
    ]
    if beads is None:
        assert aligner.model is not None
        beads = aligner.model.align(batches, job.mode, threads)
    least = job.least_score
    # Unless the user sets a least score, a monotone alignment keeps its weak beads.
    beads = beads.select((beads.scores >= least) | (beads.in_order & (job.min_score is None)))
    spans, hashes = _spans(beads, batches), np.zeros(len(beads.scores), np.uint64)
    likely = beads.scores >= least
    spans["verdict"][~likely] = Verdict.LOW_SCORE
    if not job.keep_all:
        texts = [
            BatchText(selections[k][0].load(), checks[k].language).of_spans(spans[likely], k)
            for k in (0, 1)
        ]
        spans["verdict"][likely], hashes[likely] = judge(
            beads.select(likely), batches, texts, None if job.monolingual else checks
        )
    return spans, hashes, beads.kinds


def _spans(beads: Beads, batches: Sequence[SentenceBatch]) -> NDArray[Any]:
    spans = np.zeros(len(beads.scores), SPAN)
    spans["pair"], spans["score"] = beads.document, beads.scores
    for side, (starts, sizes) in enumerate(zip(beads.starts, beads.sizes, strict=True)):
        spans["first"][:, side] = batches[side].numbers[starts]
        spans["last"][:, side] = batches[side].numbers[starts + sizes - 1]
    return spans


def log_summary(result: SentenceAlignment, job: SentenceJob) -> None:
    counts, monotone, left_out = (
        result.sentence_counts,
        result.modes.count("monotone"),
        result.left_out,
    )
    _log.info(
        f"{len(result):,} sentence pairs from {counts[0]:,} ({result.languages[0]}) and "
        f"{counts[1]:,} ({result.languages[1]}) sentences; document pairs: {monotone:,} monotone, "
        f"{len(result.modes) - monotone:,} comparable"
    )
    if reasons := [f"{count:,} {LEFT_OUT[kind]}" for kind, count in left_out.items() if count]:
        _log.info("left out: %s", ", ".join(reasons))
    if not job.no_lexicon and all(counts) and (lacking := builtin.lacking(result.languages)):
        _log.info(
            "the built-in lexicon lacks %s; a dictionary (-d) would help", " and ".join(lacking)
        )
    if len(result):
        return
    commonest = max(left_out, key=left_out.__getitem__) if any(left_out.values()) else "low_score"
    if not result.modes:
        cause = "the list of document pairs is empty"
    elif not all(counts):
        cause = f"the {'target' if counts[0] else 'source'} has no sentences"
    elif commonest == "copy":
        cause = "all is untranslated; to align a language with itself, name it twice in --languages"
    elif commonest != "low_score":
        cause = f"the pairs are {LEFT_OUT[commonest]}; --keep-all writes them"
    else:
        cause = (
            "the documents do not look like translations of each other; try a dictionary (-d), "
            "--mode monotone or a lower --min-score"
        )
    _log.warning("no sentence pair was found: %s", cause)
