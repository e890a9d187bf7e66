"""The public functions: options, inputs and outputs around the pipelines.

Each imports its own pipeline, so that none waits for another's.
"""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from interlign.errors import InputError
from interlign.execution.runner import open_runner
from interlign.io.archive import archive_kind
from interlign.io.collections import open_collection
from interlign.io.dictionaries import dictionary_format, dictionary_sources, read_dictionaries
from interlign.io.files import StrPath, check_outputs, write_outputs
from interlign.io.languages import language_pair
from interlign.io.writers.formats import output_format
from interlign.io.writers.pairs import pair_format
from interlign.io.writers.table import TABLE_FORMATS
from interlign.options.align import AlignOptions
from interlign.options.base import takes
from interlign.options.mine import MineOptions
from interlign.options.sentences import SentenceOptions

if TYPE_CHECKING:
    from interlign.documents.result import Result
    from interlign.mining.result import MiningResult
    from interlign.sentences.result import SentenceAlignment


@takes(AlignOptions)
def align(options: AlignOptions) -> "Result":
    """Find which documents of two collections correspond.

    A collection is a path, a list of texts, a mapping {id: text}, or a pandas or Arrow table. A
    dictionary is a path, pairs or a mapping; give a list for several. The options are those of
    `interlign align`; `method` is "auto" unless a model brings its own. Raises InputError.
    """
    from interlign.documents.model import DocumentModel
    from interlign.documents.model_file import load_model
    from interlign.documents.partitions import align_collections
    from interlign.documents.pipeline import choose_method

    model, sources = options.model, dictionary_sources(options.dictionary)
    saved = options.save_model, options.save_dictionary
    check_outputs(
        [options.output, options.unmatched, options.report, *saved],
        [options.source, options.target, model, *sources, *(options.train or ())],
    )
    pair_format(options.output, options.format)
    output_format(options.unmatched, None, TABLE_FORMATS)
    dictionary_format(options.save_dictionary)
    if model is not None and not isinstance(model, DocumentModel):
        model = load_model(model)
    codes = language_pair(options.languages)
    if model and codes and codes != model.languages:
        if codes[::-1] != model.languages:
            raise InputError(f"the model is only for the languages {' and '.join(model.languages)}")
        model = model.turned()
    languages = model.languages if model else codes
    options = replace(options, languages=languages)
    method = choose_method(options, model)
    if method.needs_dictionary and options.no_lexicon and not (model or sources):
        raise InputError(f"the method {method.name} needs a dictionary; only auto works without")
    if options.save_dictionary is not None and not method.gives_probabilities:
        raise InputError(f"the method {method.name} learns no dictionary to save; auto does")

    with open_runner(options.threads, options.work_dir, options.scheduler) as runner:
        fields, (first, second) = list(options.fields.values()), languages or (None, None)
        source, target = (
            open_collection(side, name=name, language=code, fields=fields, **options.reading)
            for side, name, code in [
                (options.source, "source", first),
                (options.target, "target", second),
            ]
        )
        dictionaries = read_dictionaries(sources, languages=languages, encoding=options.encoding)
        result = align_collections((source, target), dictionaries, options, runner, model, method)

    def report(path: StrPath) -> None:
        from interlign.report import write_report

        write_report(result, path)

    write_outputs(
        (options.output, partial(result.write, format=options.format, with_text=options.with_text)),
        (options.unmatched, result.write_unmatched),
        (options.save_model, lambda path: result.model.save(path)),
        (options.save_dictionary, lambda path: result.dictionary.write(path)),
        (options.report, report),
    )
    return result


@takes(SentenceOptions)
def align_sentences(options: SentenceOptions) -> "SentenceAlignment":
    """Find the sentences that translate each other in paired documents.

    Without `pairs`, `source` and `target` are one document each: a path or a list of lines. With
    `pairs` (a path, a result of `align`, or rows of two ids) they are collections, as for `align`.
    The options are those of `interlign sentences`. Raises InputError.
    """
    from interlign.sentences import pipeline, reading, writers

    sources, codes = dictionary_sources(options.dictionary), language_pair(options.languages)
    inputs = [options.source, options.target, options.pairs, *sources]
    format = writers.sentence_format(options.output, options.format)
    check_outputs([options.report, None if format == "moses" else options.output], inputs)
    dictionaries = read_dictionaries(sources, languages=codes, encoding=options.encoding)
    with open_runner(options.threads, options.work_dir, options.scheduler) as runner:
        corpora, documents = reading.read_corpora(options, runner)
        if format == "moses" and options.output is not None:
            paths = writers.moses_paths(options.output, [corpus.tag for corpus in corpora])
            check_outputs([options.report, *paths], inputs)
        job = pipeline.SentenceJob.of(options)
        result = pipeline.align_corpora(corpora, documents, dictionaries, job, runner)
    pipeline.log_summary(result, job)

    def report(path: StrPath) -> None:
        from interlign.report.sentences import write_sentence_report

        write_sentence_report(result, path)

    write_outputs((options.output, partial(result.write, format=format)), (options.report, report))
    return result


@takes(MineOptions)
def mine(options: MineOptions) -> "MiningResult":
    """Make parallel corpora from a crawl, or any collection, in mixed languages.

    `inputs` is a path, a list of paths, or a collection as for `align`. The first of `languages` is
    paired with each of the others. The options are those of `interlign mine`; without `output`,
    no file is written. Raises InputError.
    """
    from interlign.mining import inputs, outputs, pipeline, summary
    from interlign.report.mining import write_mining_report

    languages = inputs.checked_languages(options.languages)
    given, sources = inputs.as_paths(options.inputs), dictionary_sources(options.dictionary)
    outputs.check_outputs_of(options, [language.name for language in languages], [given, *sources])
    collection, grouping = inputs.open_inputs(given, options)
    dictionaries = inputs.dictionaries_for(sources, languages, options.encoding)
    with open_runner(options.threads, options.work_dir, options.scheduler) as runner:
        result = pipeline.run(collection, grouping, languages, dictionaries, options, runner)
    summary.log_summary(result, options.no_lexicon)

    def write(folder: StrPath) -> None:
        with outputs.drafted(folder) as draft:
            result.write(draft, format=options.format)
            write_mining_report(result, draft / outputs.REPORT)

    write_outputs((options.output, write), (options.unmatched, result.write_unmatched))
    return result


def load(path: StrPath) -> Any:
    """Open a model that `align` or `words` saved."""
    from interlign.documents import model, model_file

    if archive_kind(path) == model.KIND:
        return model_file.load_model(path)
    from interlign.words.model import load_model

    return load_model(path)
