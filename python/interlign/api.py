"""align() and load(): options, inputs and outputs around the document pipeline."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from interlign.documents import model as document_model
from interlign.documents.model import DocumentModel
from interlign.documents.pipeline import align_collections
from interlign.documents.result import Result
from interlign.documents.settings import SUPERVISED, Settings
from interlign.errors import InputError
from interlign.execution.runner import open_runner
from interlign.io.archive import archive_kind
from interlign.io.collections import open_collection
from interlign.io.dictionaries import dictionary_sources, read_dictionaries
from interlign.io.files import StrPath, check_outputs
from interlign.io.languages import language_code
from interlign.io.writers.pairs import pair_format
from interlign.options.align import AlignOptions
from interlign.options.base import takes


@takes(AlignOptions)
def align(options: AlignOptions) -> Result:
    """Find which documents of two collections correspond.

    A collection is a path, a list of texts, a mapping {id: text}, or a pandas or Arrow table. A
    dictionary is a path, pairs or a mapping; give a list for several. The options are those of
    `interlign align`; `method` is "auto" unless a model brings its own. Raises InputError.
    """
    model = options.model
    dictionaries = dictionary_sources(options.dictionary)
    outputs = [
        options.output,
        options.unmatched,
        options.report,
        options.save_model,
        options.save_dictionary,
    ]
    check_outputs(
        outputs, [options.source, options.target, model, *dictionaries, *(options.train or ())]
    )
    pair_format(options.output, options.format)
    pair_format(options.unmatched)
    if model is not None and not isinstance(model, DocumentModel):
        model = document_model.load_model(model)
    codes = _language_codes(options.languages)
    if model and codes == model.languages[::-1] != model.languages:
        model = model.turned()
    settings = Settings(
        method=options.method or (model.method if model else "auto"),
        languages=codes or (model.languages if model else None),
        min_score=options.min_score,
        top=options.top,
        capacity=options.capacity or 0.6,
        rank=options.rank or 300,
        refine=options.refine or 0,
        vocabulary=options.vocabulary,
        regularisation=options.regularisation,
        group_by=options.group_by,
        date_field=options.date_field,
        window=options.window,
        skip_bad_records=options.on_error == "skip",
        seed=options.seed,
    )
    _check_needs(settings, model, dictionaries, options.train, options.save_dictionary)

    def collections(first: Any, second: Any, fields: Sequence[str]) -> Any:
        opened = partial(
            open_collection,
            input_format=options.input_format,
            id_field=options.id_field,
            text_field=options.text_field,
            encoding=options.encoding,
            on_error=options.on_error,
            fields=fields,
        )
        wanted = settings.languages or (None, None)
        return (
            opened(first, name="source", language=wanted[0]),
            opened(second, name="target", language=wanted[1]),
        )

    with open_runner(options.threads, options.work_dir, options.scheduler) as runner:
        result = align_collections(
            collections(options.source, options.target, list(settings.fields.values())),
            read_dictionaries(
                dictionaries, languages=settings.languages, encoding=options.encoding
            ),
            model,
            (*collections(options.train[0], options.train[1], ()), options.train[2])
            if options.train
            else None,
            settings,
            runner,
        )
    if options.output is not None:
        result.write(options.output, format=options.format, with_text=options.with_text)
    if options.unmatched is not None:
        result.write_unmatched(options.unmatched)
    if options.save_model is not None:
        result.model.save(options.save_model)
    if options.save_dictionary is not None:
        result.model.dictionary.write(options.save_dictionary)
    if options.report is not None:
        from interlign.report import write_report

        write_report(result, options.report)
    return result


def load(path: StrPath) -> Any:
    """Open a model that `align` or `words` saved."""
    if archive_kind(path) == document_model.KIND:
        return document_model.load_model(path)
    from interlign.words.model import load_model

    return load_model(path)


def _language_codes(languages: Sequence[str] | None) -> tuple[str, str] | None:
    if languages is None:
        return None
    if isinstance(languages, str) or len(languages) != 2:
        raise InputError(f"languages must be two codes, such as ('en', 'de'), not {languages!r}")
    return language_code(languages[0]), language_code(languages[1])


def _check_needs(
    settings: Settings,
    model: DocumentModel | None,
    dictionaries: list[Any],
    train: Sequence[Any] | None,
    save_dictionary: StrPath | None,
) -> None:
    method = settings.method
    if model and method != model.method:
        raise InputError(f"the model is of the method {model.method}, not {method}")
    if model and settings.languages != model.languages:
        raise InputError(f"the model is only for the languages {' and '.join(model.languages)}")
    if method in SUPERVISED and model is None:
        if train is None or len(train) != 3:
            raise InputError(f"the method {method} needs train: a source, a target and their pairs")
    elif train is not None:
        raise InputError("train applies only to the methods cca and opca, without a model")
    elif method != "auto" and model is None and not dictionaries:
        raise InputError(f"the method {method} needs a dictionary; only auto works without")
    if save_dictionary is not None and method != "auto":
        raise InputError(f"the method {method} learns no dictionary to save; auto does")
