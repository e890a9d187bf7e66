"""Scores of predicted alignments against gold, with bootstrap intervals."""

from interlign.errors import InputError
from interlign.evaluation.documents import evaluate_documents
from interlign.evaluation.scores import Scores as Scores
from interlign.evaluation.sentences import evaluate_sentences
from interlign.evaluation.words import evaluate_words
from interlign.options.base import takes
from interlign.options.evaluate import EvaluateOptions

_KINDS = {"documents": evaluate_documents, "sentences": evaluate_sentences, "words": evaluate_words}


@takes(EvaluateOptions)
def evaluate(options: EvaluateOptions) -> Scores:
    """Score `predicted` against `gold`; each is a path, a result or Python values.

    - documents: rows of (source id, target id). Gives precision, recall and F1; with ranked
      candidates these are of rank 1, and `recall_at_K` is added.
    - sentences: beads as (source indices, target indices), or a list of documents to pool.
      Gives strict precision, recall and F1, and the same as `lax_f1` and so on.
    - words: for each sentence pair, a Pharaoh line or its (i, j) links. Gives AER, precision,
      recall and F1. With `one_based`, the gold counts from 1.
    """
    given = options.predicted, options.gold, options.seed, options.encoding
    if options.one_based and options.kind != "words":
        raise InputError("one_based is for words alone")
    return evaluate_words(*given, True) if options.one_based else _KINDS[options.kind](*given)
