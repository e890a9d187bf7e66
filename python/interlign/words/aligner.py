"""Word alignment from start to end."""

import logging
from functools import lru_cache, partial
from typing import Any

import numpy as np

from interlign import _core
from interlign.corpus.store import Store
from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.execution.threads import thread_count
from interlign.io.collections.bitext import MAX_TOKENS
from interlign.io.dictionaries import dictionary_sources, read_dictionaries
from interlign.io.files import check_outputs, is_path, write_outputs
from interlign.io.languages import language_pair
from interlign.io.tables.links import links_of
from interlign.lexicon import builtin
from interlign.options.base import takes
from interlign.options.words import BitextOptions, WordOptions
from interlign.text.languages import detect_languages
from interlign.words import supervised
from interlign.words.arrays import Forms, WordLinks, texts_of
from interlign.words.assignment import Variant
from interlign.words.bitext import Bitext, PairBlock
from interlign.words.glossary import (
    NO_GLOSSARIES,
    Glossaries,
    builtin_glossaries,
    with_dictionaries,
)
from interlign.words.model import WordModel, load_model
from interlign.words.pieces import LONGEST_WHOLE
from interlign.words.result import WordAlignment, links_format
from interlign.words.scorer import MAX_LINEAR_TOKENS, UNTRAINED_WEIGHTS, LinkScorer, default_scorer
from interlign.words.statistics import BitextStatistics, learn_statistics, untrained_statistics
from interlign.words.unsupervised import SCHEDULE, SUBSAMPLED, WITH_HMM, WITHOUT_HMM

# How many of the core's features each of the paper's linear scorers takes.
PAPER_SCORERS = {
    "paper": _core.words.PAPER_FEATURES,
    "paper-hmm": _core.words.PAPER_FEATURES + _core.words.HMM_FEATURES,
}
_PAPER_SCHEDULES = {"paper": WITHOUT_HMM, "paper-hmm": WITH_HMM}
DEFAULT_VARIANT = Variant(fertility=4, has_pairs=True)
PAPER_VARIANT = Variant(fertility=2, has_pairs=True)
# From so few pairs, EM would only confirm its first guess.
MOST_UNTRAINED = 3

log = logging.getLogger("interlign")


@takes(WordOptions)
def align_words(options: WordOptions) -> WordAlignment:
    """Link the words of sentence pairs.

    `bitext` is a path with lines of `source ||| target`, a list of such lines, or a list of
    (source, target) whose sentences are strings or lists of tokens. With `target`, the two are
    parallel files or lists. Strings are split at spaces, unless `raw` is set. It may also be any
    output of align_sentences, which is raw. The aligner trains on the bitext itself, unless given
    a `model`, and starts from the built-in lexicon and any `dictionary`.

    `labelled` is (text, gold): a bitext and its links, as a path or a list, to fit the weights to.
    `variant` is "m" (matching), "mf" (with fertility), "mq" (with pairs of links) or "mfq", the
    default. `scorer` is "network", or the paper's linear "paper" or "paper-hmm", which need labels.
    `decoder` is "search" or the paper's "lp". `output` also writes the links, to standard output
    if it is "-".
    """
    model, labelled = options.model, options.labelled
    scorer, decoder, threads = options.scorer, options.decoder, thread_count(options.threads)
    if not (model is None or isinstance(model, WordModel) or is_path(model)):
        raise InputError(f"model must be a word model or its path, not a {type(model).__name__}")
    is_paper = scorer in PAPER_SCORERS
    if is_paper and labelled is None:
        raise InputError(f"the {scorer} scorer has no default weights: give --labelled TEXT GOLD")
    dictionaries = dictionary_sources(options.dictionary)
    check_outputs([options.output, options.save_model], [*options.inputs, *dictionaries])
    if model is not None and not isinstance(model, WordModel):
        model = load_model(model)
    usual = PAPER_VARIANT if is_paper else model.variant if model else DEFAULT_VARIANT
    terms = _variant(options.variant, options.max_fertility, usual)
    weights = model.scorer if model and not labelled else default_scorer()
    max_tokens = MAX_LINEAR_TOKENS if is_paper else weights.max_tokens

    if model and options.no_lexicon:
        raise InputError("a model keeps the lexicon that it was trained with; drop --no-lexicon")
    format = links_format(options.output, options.format)

    text, known = read_bitext(options, max_tokens, format == "jsonl"), None
    if labelled:
        reading: dict[str, Any] = options.reading | {"skip": False}
        known = Bitext(labelled[0], max_tokens=max_tokens, share=text, **reading)
        name = str(labelled[1]) if is_path(labelled[1]) else "the gold"
        links = supervised.gold_links(known, links_of(labelled[1], options.encoding), name)
    glossaries = glossaries_for(text, options, dictionaries, model, options.no_lexicon or is_paper)
    if not model and not known and text.size <= MOST_UNTRAINED:
        model = _untrained_model(glossaries, terms)
        weights = model.scorer
    if model:
        if glossaries != (old := model.statistics).glossaries:
            statistics = BitextStatistics(old.vocabularies, old.counts, old.dice, glossaries)
            model = WordModel(statistics, model.scorer, model.variant, model.longest_whole)
        statistics, forms = model.statistics, model.forms(text)
    else:
        schedule = _PAPER_SCHEDULES.get(scorer, SCHEDULE if known else SUBSAMPLED)
        teacher = weights.stages if known and not is_paper else None
        statistics, forms = learn_statistics(text, known, schedule, threads, glossaries, teacher)
    if known:
        gold = supervised.make_gold(statistics, known, forms, links)
        weights = _fit(gold, scorer, terms, decoder, options.seed, threads)
    if not model or model.scorer is not weights or model.variant != terms:
        longest_whole = model.longest_whole if model else LONGEST_WHOLE
        model = WordModel(statistics, weights, terms, longest_whole)

    result = align_bitext(text, forms, model, decoder, threads)
    write = partial(result.write, link_scores=options.link_scores, format=format)
    write_outputs((options.save_model, model.save), (options.output, write))
    return result


def read_bitext(
    options: BitextOptions, max_tokens: int = MAX_TOKENS, keep_texts: bool = False
) -> Bitext:
    language_pair(options.languages)
    with stage("Reading"):
        return Bitext(
            options.bitext,
            options.target,
            max_tokens=max_tokens,
            keep_texts=keep_texts,
            **options.reading,
        )


def glossaries_for(
    text: Bitext,
    options: BitextOptions,
    dictionaries: list[Any],
    model: WordModel | None,
    no_lexicon: bool,
) -> Glossaries:
    """The model's or the built-in lexicon's, and those of the dictionaries."""
    languages = language_pair(options.languages) or text.languages
    glossaries = model.statistics.glossaries if model else NO_GLOSSARIES
    if not model and not any(block.has_both_sides().any() for block in text.blocks):
        raise InputError(f"{text.name}: there is no pair of sentences to learn from")
    with_lexicon = not model and not no_lexicon
    if not with_lexicon and not dictionaries:
        return glossaries
    codes = languages or detect_languages(*text.samples)
    if with_lexicon:
        glossaries, lacking = builtin_glossaries(codes), builtin.lacking(codes)
        log.info(
            f"Languages: {codes[0]} and {codes[1]}"
            + f"; the built-in lexicon lacks {' and '.join(lacking)}" * bool(lacking)
        )
    if not dictionaries:
        return glossaries
    given = read_dictionaries(dictionaries, languages=languages, encoding=options.encoding)
    return with_dictionaries(glossaries, given, [text.strings(0), text.strings(1)], codes)


@lru_cache(maxsize=8)
def _untrained_model(glossaries: Glossaries, variant: Variant) -> WordModel:
    return WordModel(untrained_statistics(glossaries), default_scorer(UNTRAINED_WEIGHTS), variant)


def _variant(name: str | None, max_fertility: int | None, usual: Variant) -> Variant:
    fertility = int(max_fertility or usual.fertility)
    if name is None:
        return Variant(fertility, usual.has_pairs)
    if "f" in name:
        return Variant(fertility if max_fertility else max(fertility, 2), "q" in name)
    if (max_fertility or 1) > 1:
        raise InputError(f"variant {name} gives a word one link at most; use mf or mfq for more")
    return Variant(1, "q" in name)


def _fit(
    gold: supervised.GoldLinks, scorer: str, variant: Variant, decoder: str, seed: int, threads: int
) -> LinkScorer:
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

    # One BLAS thread, so that the weights do not depend on the number of cores.
    with stage("Fitting to the labels"), threadpool_limits(1):
        if scorer in PAPER_SCORERS:
            columns = list(range(PAPER_SCORERS[scorer]))
            return supervised.fit_paper(gold, columns, variant, decoder, threads)
        return supervised.fit_network(gold, default_scorer(), variant, decoder, seed, threads)


def align_bitext(
    text: Bitext, forms: list[Forms], model: WordModel, decoder: str, threads: int
) -> WordAlignment:
    links, count, one_sided = Store(WordLinks), 0, 0
    with stage("Aligning", text.size) as advance:
        for block in text.blocks:
            chosen = _block_links(block, forms, model, decoder, threads)
            links.append(chosen)
            count += len(chosen.values)
            one_sided += int(((block.lengths(0) > 0) != (block.lengths(1) > 0)).sum())
            advance(block.size)
    if one_sided:
        log.warning(f"{one_sided:,} of the sentence pairs have an empty side, and so no links")
    log.info(f"Made {count:,} links in {text.size:,} sentence pairs")
    return WordAlignment(text, links, model)


def _block_links(
    block: PairBlock, forms: list[Forms], model: WordModel, decoder: str, threads: int
) -> WordLinks:
    """Real corpora repeat many pairs, and each is aligned once."""
    if block.size <= MOST_UNTRAINED:
        return model.links(texts_of(block, forms), decoder, threads)
    _, firsts, copy_of = np.unique(block.fingerprints(), return_index=True, return_inverse=True)
    is_first = firsts[copy_of] == np.arange(block.size)
    links = model.links(texts_of(block.select(is_first), forms), decoder, threads)
    return links.of_pairs((np.cumsum(is_first) - 1)[firsts[copy_of]])
