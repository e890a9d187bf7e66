"""Align documents, sentences and words across languages, on a CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from interlign.errors import InputError as InputError

if TYPE_CHECKING:
    from interlign import report as report
    from interlign import solvers as solvers
    from interlign.api import align as align
    from interlign.api import align_sentences as align_sentences
    from interlign.api import load as load
    from interlign.api import mine as mine
    from interlign.documents.config import AutoConfig as AutoConfig
    from interlign.documents.model import DocumentModel as DocumentModel
    from interlign.documents.result import Pairs as Pairs
    from interlign.documents.result import Result as Result
    from interlign.evaluation import Scores as Scores
    from interlign.evaluation import evaluate as evaluate
    from interlign.io.collections import Document as Document
    from interlign.io.dictionaries import Dictionary as Dictionary
    from interlign.lexicon.vectors import embed as embed
    from interlign.mining.result import MinedPair as MinedPair
    from interlign.mining.result import MiningResult as MiningResult
    from interlign.sentences.result import DocumentPair as DocumentPair
    from interlign.sentences.result import SentenceAlignment as SentenceAlignment
    from interlign.sentences.result import SentencePair as SentencePair
    from interlign.words import AlignedPair as AlignedPair
    from interlign.words import WordAlignment as WordAlignment
    from interlign.words import WordModel as WordModel
    from interlign.words import align_words as align_words
    from interlign.words.dictionary import learn_dictionary as learn_dictionary

__version__ = "0.2.0"

# Public names load on first use, so that `import interlign` and `--help` do not wait for NumPy.
_HOMES: dict[str, str] = {
    "mine": "interlign.api",
    "MinedPair": "interlign.mining.result",
    "MiningResult": "interlign.mining.result",
    "align": "interlign.api",
    "load": "interlign.api",
    "AutoConfig": "interlign.documents.config",
    "DocumentModel": "interlign.documents.model",
    "Pairs": "interlign.documents.result",
    "Result": "interlign.documents.result",
    "embed": "interlign.lexicon.vectors",
    "evaluate": "interlign.evaluation",
    "Scores": "interlign.evaluation",
    "Document": "interlign.io.collections",
    "Dictionary": "interlign.io.dictionaries",
    "align_sentences": "interlign.api",
    "DocumentPair": "interlign.sentences.result",
    "SentenceAlignment": "interlign.sentences.result",
    "SentencePair": "interlign.sentences.result",
    "align_words": "interlign.words",
    "AlignedPair": "interlign.words",
    "WordAlignment": "interlign.words",
    "WordModel": "interlign.words",
    "learn_dictionary": "interlign.words.dictionary",
}
_MODULES = ("report", "solvers")

__all__ = ["InputError", *_HOMES]


if not TYPE_CHECKING:  # A type checker would accept any name.

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return import_module(f"interlign.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'interlign' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
