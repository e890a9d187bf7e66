"""What a method is given, and what it gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from interlign.documents.config import AutoConfig
from interlign.documents.edges import Edges
from interlign.documents.model import DocumentModel
from interlign.documents.prepare import Prepared
from interlign.execution.runner import Runner
from interlign.io.dictionaries import Dictionary
from interlign.lexicon.table import TranslationTable
from interlign.options.align import MatchOptions

METHOD_OPTIONS = ("capacity", "rank", "refine", "vocabulary", "regularisation", "train")


@dataclass
class Outcome:
    edges: Edges
    """Between distinct documents: a matching or, with `top`, candidates."""
    tables: tuple[TranslationTable, TranslationTable] | None
    """For explanations; None for the dictionaries as they are."""
    model: Callable[[], DocumentModel]
    """Called on first use. It must pickle."""
    dictionary: Callable[[], Dictionary] | None = None
    """All that was learned, if that is more than the model keeps."""


class Method(ABC):
    name: ClassVar[str]
    options: ClassVar[tuple[str, ...]]
    """Those of METHOD_OPTIONS that it reads."""
    gives_probabilities: ClassVar[bool] = False
    needs_dictionary: ClassVar[bool] = False

    def config(self, options: MatchOptions) -> AutoConfig | None:
        """How to prepare the documents. With None, terms are whole words and none is dropped."""
        return None

    @abstractmethod
    def run(
        self, prepared: Prepared, model: DocumentModel | None, options: MatchOptions, runner: Runner
    ) -> Outcome: ...
