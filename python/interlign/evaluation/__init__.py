"""Scores of predicted alignments against gold, with bootstrap intervals."""

from typing import Any

from interlign.errors import InputError
from interlign.evaluation.documents import evaluate_documents
from interlign.evaluation.scores import Scores as Scores
from interlign.evaluation.sentences import evaluate_sentences
from interlign.evaluation.words import evaluate_words

_KINDS = {"documents": evaluate_documents, "sentences": evaluate_sentences, "words": evaluate_words}


def evaluate(
    kind: str, predicted: Any, gold: Any, *, seed: int = 0, encoding: str | None = None
) -> Scores:
    """Score `predicted` against `gold`; each is a path, a result or Python values.

    - documents: rows of (source id, target id). Gives precision, recall and F1; with ranked
      candidates these are of rank 1, and `recall_at_K` is added.
    - sentences: beads as (source indices, target indices), or a list of documents to pool.
      Gives strict precision, recall and F1, and the same as `lax_f1` and so on.
    - words: for each sentence pair, a Pharaoh line or its (i, j) links. Gives AER, precision,
      recall and F1.
    """
    if kind not in _KINDS:
        raise InputError(f"the kind must be one of {', '.join(_KINDS)}, not {kind!r}")
    return _KINDS[kind](predicted, gold, seed, encoding)
