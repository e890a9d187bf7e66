"""Word alignment by quadratic assignment, and dictionaries from its statistics."""

from interlign.words.aligner import align_words
from interlign.words.model import WordModel, load_model
from interlign.words.pair import AlignedPair
from interlign.words.result import WordAlignment

__all__ = ["AlignedPair", "WordAlignment", "WordModel", "align_words", "load_model"]
